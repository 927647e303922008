//! Indents the lines of a value in quotes or brackets, for YAML that does not parse as it stands.
//!
//! YAML wants such a value indented below its key, and people often start it at the margin. Indenting
//! its lines changes no value: brackets ignore the spaces, and a string's folding drops them.

use std::borrow::Cow;

/// YAML text, and the way back from its positions to those of the original.
pub(super) struct Indented<'t> {
    pub text: Cow<'t, str>,
    insertions: Vec<Insertion>,
}

struct Insertion {
    /// Where it ends in the new text.
    end: usize,
    /// Where it is in the original.
    at: usize,
}

impl<'t> Indented<'t> {
    pub fn unchanged(original: &'t str) -> Self {
        Self { text: original.into(), insertions: Vec::new() }
    }

    /// `None` where no value in quotes or brackets spans lines.
    pub fn new(original: &str) -> Option<Self> {
        const DEEPEST: usize = 256;
        let (mut text, mut insertions) = (String::new(), Vec::new());
        // The value that is open: where it ends, and how far to indent its lines.
        let (mut at, mut value_end, mut depth) = (0, 0, 0);
        // The indentation of the key whose block scalar is open.
        let mut block: Option<usize> = None;
        for line in original.split_inclusive('\n') {
            let indent = line.len() - line.trim_start_matches([' ', '-']).len();
            let leading = line.len() - line.trim_start_matches(' ').len();
            let is_plain = line.trim().is_empty() || block.is_some_and(|key| leading > key);
            if !is_plain && at < value_end {
                text.extend(std::iter::repeat_n(' ', depth));
                insertions.push(Insertion { end: text.len(), at });
            } else if !is_plain {
                let value = value_start(line, indent);
                block = line[value..].starts_with(['|', '>']).then_some(if value > indent {
                    indent
                } else {
                    leading
                });
                // One that is never closed takes the rest, so that it is searched once.
                value_end =
                    flow_length(&original[at + value..]).map_or(original.len(), |length| at + value + length);
                depth = (indent + 1).min(DEEPEST);
            }
            text.push_str(line);
            at += line.len();
        }
        (!insertions.is_empty()).then(|| Self { text: text.into(), insertions })
    }

    pub fn original_offset(&self, offset: usize) -> usize {
        let passed = self.insertions.partition_point(|insertion| insertion.end <= offset);
        let before = passed.checked_sub(1).map(|last| &self.insertions[last]);
        let original = before.map_or(offset, |insertion| insertion.at + offset - insertion.end);
        self.insertions.get(passed).map_or(original, |next| original.min(next.at))
    }
}

/// Where the value on `line` starts: after any key, anchor and tag.
fn value_start(line: &str, indent: usize) -> usize {
    let mut rest = &line[indent..];
    let key = match rest.as_bytes().first() {
        Some(b'"' | b'\'') => quoted_length(rest.as_bytes()).filter(|end| rest[*end..].starts_with(':')),
        Some(b'[' | b'{' | b'#') => None,
        _ => rest.match_indices(':').map(|(at, _)| at).find(|at| rest[at + 1..].starts_with([' ', '\t'])),
    };
    rest = key.map_or(rest, |colon| &rest[colon + 1..]).trim_start();
    while rest.starts_with(['&', '!']) {
        rest = rest.trim_start_matches(|c: char| !c.is_whitespace()).trim_start();
    }
    line.len() - rest.len()
}

/// The length of the quotes or brackets that `text` starts with: 0 for neither, `None` if never closed.
fn flow_length(text: &str) -> Option<usize> {
    let bytes = text.as_bytes();
    if !matches!(bytes.first(), Some(b'"' | b'\'' | b'[' | b'{')) {
        return Some(0);
    }
    // A quote opens a string only where a value starts; elsewhere it is an apostrophe.
    let (mut at, mut open, mut starts_value) = (0, 0_usize, true);
    loop {
        let byte = *bytes.get(at)?;
        at += match byte {
            b'"' | b'\'' if starts_value => quoted_length(&bytes[at..])?,
            b'#' if bytes[at - 1].is_ascii_whitespace() => text[at..].find('\n')?,
            _ => 1,
        };
        match byte {
            b'[' | b'{' => open += 1,
            b']' | b'}' => open -= 1,
            _ => {}
        }
        if open == 0 {
            return Some(at);
        }
        if !byte.is_ascii_whitespace() && byte != b'#' {
            starts_value = matches!(byte, b'[' | b'{' | b',' | b':');
        }
    }
}

fn quoted_length(bytes: &[u8]) -> Option<usize> {
    let mut at = 1;
    loop {
        match (bytes[0], bytes.get(at..)?) {
            (_, []) => return None,
            (b'"', [b'\\', ..]) | (b'\'', [b'\'', b'\'', ..]) => at += 2,
            (quote, [next, ..]) if quote == *next => return Some(at + 1),
            _ => at += 1,
        }
    }
}
