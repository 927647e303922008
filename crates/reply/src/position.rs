//! Where a value stands in its line, which tells an answer from a mention in any language.
//!
//! An answer ends its line. It also starts the line, or follows a colon or a finished sentence. A
//! fence or a tag counts as a line of its own.

use prompt_core::message::REASONING_TAGS;

/// No tag that models write is longer.
const LONGEST_TAG: usize = 64;

/// What stands before a value in its line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Lead {
    /// Nothing, a colon or a finished sentence.
    Line,
    Tag,
    /// The `>` of a Markdown quote.
    Quote,
    /// The same, inside a fence.
    QuotedFence,
    Sentence,
}

/// `before` is the text before a value, back to the end of any reasoning.
pub(crate) fn lead_of(before: &str) -> Lead {
    // Bold, italics and inline code do not take a value out of its sentence.
    let lead = before.trim_end_matches([' ', '\t', '*', '_', '`', '\u{A0}', '\u{FEFF}']);
    let starts_line = |text: &str| text.is_empty() || text.ends_with(['\n', '\r']);
    if starts_line(lead) || lead.ends_with([':', '：']) || ends_sentence(lead) {
        Lead::Line
    } else if !lead.ends_with('>') {
        Lead::Sentence
    } else if starts_line(lead.trim_end_matches([' ', '>'])) {
        Lead::Quote
    } else if lead.bytes().rev().skip(1).take(LONGEST_TAG).find(|byte| b"<>\n".contains(byte)) == Some(b'<') {
        Lead::Tag
    } else {
        Lead::Sentence
    }
}

fn ends_sentence(text: &str) -> bool {
    // As in "e.g." and "z.B.", or an ellipsis.
    let goes_on = matches!(text.as_bytes(), [.., b'.', b'A'..=b'z', b'.'] | [.., b'.', b'.']);
    text.ends_with(['.', '!', '?', '。', '！', '？', '؟', '।']) && !goes_on
}

/// Whether a value that has `after` behind it ends its line. A full stop may follow it.
pub(crate) fn ends_line(after: &str) -> bool {
    let mut rest = after.trim_start_matches([' ', '\t', '}', ']']);
    if !rest.starts_with("```") {
        rest = rest.trim_start_matches([' ', '\t', '*', '_', '`', '.', '。', ';', '\u{A0}']);
    }
    let is_tag = after_tag(rest).is_some();
    rest.is_empty()
        || is_tag
        || rest.starts_with(['\n', '\r'])
        || rest.starts_with("```")
        || REASONING_TAGS.iter().any(|(open, _)| rest.starts_with(open))
}

/// What follows the tag that `text` starts with.
fn after_tag(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('<').filter(|inside| !inside.starts_with([' ', '-', '=']))?;
    inside.bytes().take(LONGEST_TAG).position(|byte| byte == b'>').map(|end| &inside[end + 1..])
}

/// Whether a tag or backticks only mark a value up, in a sentence that goes on at both sides of them.
pub(crate) fn is_marked_up(before: &str, after: &str) -> bool {
    let before = before.trim_end_matches(' ');
    let tag = before.ends_with('>').then(|| before.rfind('<')).flatten();
    let after = after.trim_start_matches([' ', '`']);
    !before.ends_with("<answer>")
        && lead_of(&before[..tag.unwrap_or(before.len())]) == Lead::Sentence
        && !ends_line(after_tag(after).unwrap_or(after))
}
