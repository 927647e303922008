//! The edit that mends a misspelt name.

use std::ops::Range;

use prompt_core::names::{self, VARIABLE_PREFIX};

use super::{Code, Problem};
use crate::source::Sources;

/// An edit to the file that a diagnostic is in.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Fix {
    /// The bytes to replace.
    pub range: Range<usize>,
    /// What goes in their place.
    pub text: String,
    /// Whether nothing else could have been meant at this place.
    pub is_certain: bool,
}

impl Fix {
    /// The respelling that `problem` suggests, if the wrong word is at its place.
    pub(super) fn of(problem: &Problem, is_error: bool, sources: &Sources) -> Option<Self> {
        let respelling = problem.help.respelling.as_ref()?;
        let written = sources.text(problem.span);
        // The place may be more than the word, as in `user.nmae`, and a variable may be in another case there.
        let words = written.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-'));
        let mut spellings = words.filter(|word| names::normalize(word) == respelling.wrong);
        let wrong = spellings.next_back().unwrap_or(&respelling.wrong);
        let start = written.rfind(wrong).filter(|_| !wrong.is_empty())?;

        let is_variable = problem.code == Code::UndeclaredVariable;
        // Between single braces, only the prefix makes it a placeholder.
        let prefix = if is_variable && wrong.starts_with(VARIABLE_PREFIX) { VARIABLE_PREFIX } else { "" };
        let is_mendable = is_variable || (is_error && matches!(problem.code, Code::Syntax | Code::Config));
        Some(Self {
            range: sources.region(problem.span.part(start..start + wrong.len())).range,
            text: format!("{prefix}{}", respelling.right),
            is_certain: is_mendable && !respelling.is_guess && is_slip(wrong, &respelling.right),
        })
    }
}

/// Whether one key makes the difference. `item2` is no slip for `item1`.
fn is_slip(wrong: &str, right: &str) -> bool {
    let digits = |name: &str| name.matches(char::is_numeric).collect::<String>();
    names::closest_within(wrong, [right], 1).is_some() && digits(wrong) == digits(right)
}
