//! Lays out compact JSON.

/// Gives each item and key of the compact JSON in `out[start..]` a line, indented `width` spaces a level.
pub fn indent_json(out: &mut String, start: usize, width: usize) {
    let (end, mut at, mut depth) = (out.len(), start, 0_usize);
    let new_line = |out: &mut String, depth: usize| {
        out.push('\n');
        out.extend(std::iter::repeat_n(' ', depth * width));
    };
    while at < end {
        let rest = &out.as_bytes()[at..end];
        let (first, length) = (rest[0], token_length(rest));
        if matches!(first, b']' | b'}') {
            depth = depth.saturating_sub(1);
            new_line(out, depth);
        }
        out.extend_from_within(at..at + length);
        at += length;
        match (first, length) {
            (b'[' | b'{', 1) => {
                depth += 1;
                new_line(out, depth);
            }
            (b',', _) => new_line(out, depth),
            (b':', _) => out.push(' '),
            _ => {}
        }
    }
    out.drain(start..end);
}

/// An empty list or map counts as one token.
fn token_length(json: &[u8]) -> usize {
    let is_punctuation = |byte: &u8| b"[]{},:".contains(byte);
    match json {
        [b'[', b']', ..] | [b'{', b'}', ..] => 2,
        [b'"', ..] => {
            let mut at = 1;
            while at < json.len() && json[at] != b'"' {
                at += if json[at] == b'\\' { 2 } else { 1 };
            }
            (at + 1).min(json.len())
        }
        _ => json.iter().position(is_punctuation).unwrap_or(json.len()).max(1),
    }
}
