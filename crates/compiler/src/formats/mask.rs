//! Hides from the YAML parser what it forbids, though it has one meaning: the control characters of a
//! pasted log, and the `>` or `|` that starts a bare value in brackets, as in `[>=, <]`.
//!
//! Each becomes one private-use character, so positions stay as they are.

const FIRST_MASK: u32 = 0x10_FF00;

/// `None` if `text` has a mask of its own.
pub(super) fn masked(text: &str) -> Option<String> {
    let is_hidden = |at: usize, c: char| match c {
        '\t' | '\n' | '\r' | '\u{85}' => false,
        '>' | '|' => !ends_header(&text[at + 1..]),
        _ => c.is_control(),
    };
    let mask = |(at, c): (usize, char)| match u32::from(c) {
        FIRST_MASK.. => None,
        code if is_hidden(at, c) => char::from_u32(FIRST_MASK + code),
        _ => Some(c),
    };
    text.char_indices().map(mask).collect()
}

pub(super) fn unmasked(text: &str) -> String {
    let original = |c: char| u32::from(c).checked_sub(FIRST_MASK).and_then(char::from_u32).unwrap_or(c);
    text.chars().map(original).collect()
}

/// Whether `rest` is the end of a block scalar's first line, such as `-` after `|`.
fn ends_header(rest: &str) -> bool {
    let rest = rest.trim_start_matches(|c: char| c.is_ascii_digit() || "+- \t".contains(c));
    rest.is_empty() || rest.starts_with(['\n', '\r', '#'])
}
