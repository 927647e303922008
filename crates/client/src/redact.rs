//! Keeps the key and the prompt out of errors, since some servers quote both.

use std::collections::HashMap;

use prompt_core::{Message, Value};

use crate::Error;

const LONGEST_MESSAGE: usize = 1000;
/// So many bytes in a row from the prompt count as a quotation.
const QUOTE: usize = 16;

pub(crate) fn redacted(error: Error, secrets: &[String], messages: &[Message]) -> Error {
    let mut message = error.message().to_owned();
    let texts = quotable(messages);
    let short_texts = texts.iter().filter(|text| text.len() < QUOTE);
    for secret in secrets.iter().chain(short_texts).filter(|secret| secret.len() > 3) {
        message = message.replace(secret, "…");
    }
    let message: String = message
        .chars()
        .take(LONGEST_MESSAGE)
        .map(|c| if c.is_control() && c != '\n' { ' ' } else { c })
        .collect();

    let mut starts: HashMap<&[u8], Vec<usize>> = HashMap::new();
    for (at, part) in message.as_bytes().windows(QUOTE).enumerate() {
        starts.entry(part).or_default().push(at);
    }
    let mut is_quoted = vec![false; message.len()];
    for part in texts.iter().flat_map(|text| text.as_bytes().windows(QUOTE)) {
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

/// Takes the key out of a message that will be stored, in case a server has echoed it.
pub(crate) fn remove_secrets(message: &mut Message, secrets: &[String]) {
    // A shorter value is a placeholder such as `anything`, which a reply may well have as a word.
    const SHORTEST_KEY: usize = 16;
    let is_key = |secret: &&String| secret.len() >= SHORTEST_KEY;
    let texts = || message.echoes.iter().map(|echo| &echo.json).chain([&message.content]);
    // An echo is signed, and knows its place in the text, so it cannot outlast a change to either.
    if secrets.iter().filter(is_key).any(|secret| texts().any(|text| text.contains(secret))) {
        message.echoes.clear();
    }
    for text in message.tool_calls.iter_mut().map(|call| &mut call.arguments).chain([&mut message.content]) {
        for secret in secrets.iter().filter(is_key) {
            *text = text.replace(secret, "…");
        }
    }
}

/// The conversation's texts and arguments as a server may quote them: plain, in JSON, and in JSON kept to ASCII.
fn quotable(messages: &[Message]) -> Vec<String> {
    let mut texts = Vec::new();
    for message in messages {
        for text in message.tool_calls.iter().map(|call| &call.arguments).chain([&message.content]) {
            let quoted = Value::from(text.as_str()).to_json();
            let json = &quoted[1..quoted.len() - 1];
            let mut ascii = String::new();
            for unit in json.encode_utf16() {
                match u8::try_from(unit) {
                    Ok(byte) if byte.is_ascii() => ascii.push(byte.into()),
                    _ => ascii += &format!("\\u{unit:04x}"),
                }
            }
            texts.extend([text.clone(), json.to_owned(), ascii]);
        }
    }
    texts.dedup();
    texts
}

#[cfg(test)]
mod tests {
    use prompt_core::{Role, ToolCall};

    use super::*;

    #[test]
    fn a_quotation_is_taken_out_however_it_is_spelt() {
        let call = ToolCall::new("c", "open", r#"{"pin": "4455-4455"}"#);
        for (text, quotation) in [
            ("pw is hunter2", "pw is hunter2"),
            ("name: Ann\npin: 4455", r"name: Ann\npin: 4455"),
            ("秘密です", r"\u79d8\u5bc6\u3067\u3059"),
            ("", r#"{\"pin\": \"4455-4455\"}"#),
        ] {
            let error = Error::new(crate::ErrorKind::BadRequest, format!("Bad input <{quotation}>"));
            let message = Message::new(Role::Assistant, text).with_tool_call(call.clone());
            assert_eq!(redacted(error, &[], &[message]).message(), "Bad input <…>");
        }
    }
}
