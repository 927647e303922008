//! Bytes to text, the same on every OS.

/// Why bytes are not text, and the text before the fault.
pub(crate) struct Undecodable {
    pub before: String,
    pub cause: String,
}

pub(crate) fn decode(bytes: Vec<u8>) -> Result<String, Undecodable> {
    let fail =
        |before: &str, cause: String| Err(Undecodable { before: unix_newlines(before.to_owned()), cause });
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    // Windows' tools sometimes add a second mark to a file that has one.
    let text = text.trim_start_matches('\u{FEFF}');
    match (text.find('\0'), text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_malformed)) {
        (Some(at), _) => fail(
            &text[..at],
            "a NUL byte; the file may be binary, UTF-32, or UTF-16 without a BOM".to_owned(),
        ),
        (None, Some(at)) => {
            fail(&text[..at], format!("this is not valid {}; the file may be Windows-1252", encoding.name()))
        }
        (None, None) => Ok(unix_newlines(text.to_owned())),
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
