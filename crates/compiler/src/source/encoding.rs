//! Bytes to text, the same on every OS.

/// Why bytes are not text, and the text before the fault.
pub(crate) struct Undecodable {
    pub before: String,
    pub cause: String,
}

pub(crate) fn decode(bytes: Vec<u8>) -> Result<String, Undecodable> {
    let fail =
        |before: &str, cause: String| Err(Undecodable { before: unix_newlines(before.to_owned()), cause });
    let text = match bytes.as_slice() {
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => return fail("", "the file is UTF-32".to_owned()),
        [first @ 0xFF, 0xFE, rest @ ..] | [first @ 0xFE, 0xFF, rest @ ..] => {
            let unit = if *first == 0xFF { u16::from_le_bytes } else { u16::from_be_bytes };
            let (pairs, odd) = rest.as_chunks::<2>();
            let mut text = String::new();
            for decoded in char::decode_utf16(pairs.iter().map(|pair| unit(*pair))) {
                match decoded {
                    Ok(next) => text.push(next),
                    Err(_) => return fail(&text, "this is not valid UTF-16".to_owned()),
                }
            }
            if !odd.is_empty() {
                return fail(&text, "this UTF-16 ends in the middle of a character".to_owned());
            }
            text
        }
        _ => match String::from_utf8(bytes) {
            Ok(text) if text.starts_with('\u{FEFF}') => text.trim_start_matches('\u{FEFF}').to_owned(),
            Ok(text) => text,
            Err(error) => {
                let (before, rest) = error.as_bytes().split_at(error.utf8_error().valid_up_to());
                let cause = format!("byte 0x{:02X} is not UTF-8; the file may be Windows-1252", rest[0]);
                return fail(&String::from_utf8_lossy(before), cause);
            }
        },
    };
    match text.find('\0') {
        Some(at) => {
            fail(&text[..at], "a NUL byte; the file may be binary, or UTF-16 without a BOM".to_owned())
        }
        None => Ok(unix_newlines(text)),
    }
}

fn unix_newlines(text: String) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// The first character on each line that a reader cannot see but a model can, with what it is.
pub(crate) fn hidden_characters(text: &str) -> Vec<(usize, char, &'static str)> {
    const FLAG: char = '\u{1F3F4}';
    const LONGEST_FLAG: usize = 7;
    let mut found = Vec::new();
    // As many characters as bytes means ASCII, and counting is fast even in an unoptimised macro.
    if text.chars().count() == text.len() {
        return found;
    }
    let (mut flag_tags, mut line_reported) = (0, false);
    for (at, character) in text.char_indices() {
        let kind = match character {
            '\u{061C}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => {
                "a bidirectional control"
            }
            '\u{200B}' | '\u{2060}' | '\u{FEFF}' => "a zero-width space",
            // The flags of England, Scotland and Wales are spelt with tags.
            '\u{E0000}'..='\u{E007F}' if flag_tags > 0 => {
                flag_tags = if character == '\u{E007F}' { 0 } else { flag_tags - 1 };
                continue;
            }
            '\u{E0000}'..='\u{E007F}' => "a tag character",
            _ => {
                flag_tags = if character == FLAG { LONGEST_FLAG } else { 0 };
                line_reported &= character != '\n';
                continue;
            }
        };
        if !std::mem::replace(&mut line_reported, true) {
            found.push((at, character, kind));
        }
    }
    found
}
