//! Looks for a phrase.

use super::paths::{Scanner, Search};

pub(super) struct Phrase<'p>(pub &'p str);

impl Scanner for Phrase<'_> {
    /// How much of the phrase the text ends with, or all of it once it has been seen.
    type State = usize;

    fn feed(&mut self, matched: &usize, text: &str) -> usize {
        let phrase = self.0;
        let text = format!("{}{text}", &phrase[..*matched]);
        if text.contains(phrase) {
            return phrase.len();
        }
        (0..phrase.len().min(text.len() + 1))
            .rev()
            .find(|length| phrase.get(..*length).is_some_and(|start| text.ends_with(start)))
            .unwrap_or(0)
    }
}

impl Search for Phrase<'_> {
    fn found(&mut self, matched: &usize) -> bool {
        *matched == self.0.len()
    }
}
