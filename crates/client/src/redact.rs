//! Keeps the key and the prompt out of errors, since some servers quote both.

use std::collections::HashMap;

use prompt_core::Message;

use crate::Error;

const LONGEST_MESSAGE: usize = 1000;
/// So many bytes in a row from the prompt count as a quotation.
const QUOTE: usize = 16;

pub(crate) fn redacted(error: Error, secrets: &[String], messages: &[Message]) -> Error {
    let mut message = error.message().to_owned();
    for secret in secrets.iter().filter(|secret| secret.len() > 3) {
        message = message.replace(secret, "…");
    }
    let message: String = message
        .chars()
        .take(LONGEST_MESSAGE)
        .map(|c| if c.is_control() && c != '\n' { ' ' } else { c })
        .collect();

    // Our own account of a bad reply names the schema's values, which the prompt has too.
    let mut starts: HashMap<&[u8], Vec<usize>> = HashMap::new();
    if !matches!(error.kind(), crate::ErrorKind::BadReply) {
        message
            .as_bytes()
            .windows(QUOTE)
            .enumerate()
            .for_each(|(at, part)| starts.entry(part).or_default().push(at));
    }
    let mut is_quoted = vec![false; message.len()];
    for part in messages.iter().flat_map(|message| message.content.as_bytes().windows(QUOTE)) {
        starts.remove(part).into_iter().flatten().for_each(|at| is_quoted[at..at + QUOTE].fill(true));
    }
    let mut kept = String::new();
    for (at, c) in message.char_indices() {
        match is_quoted[at] {
            true if kept.ends_with('…') => {}
            true => kept.push('…'),
            false => kept.push(c),
        }
    }
    error.with_message(kept)
}
