//! What each text filter does to `out[start..]`.

use super::json_string::{needs_json_escape, push_json_escape};
use super::truncate::truncate;
use super::{Arguments, leading_space};

const SHORTEST_FENCE: usize = 3;

pub(super) fn upper(out: &mut String, start: usize, _: &Arguments<'_>) {
    if out[start..].is_ascii() {
        out[start..].make_ascii_uppercase();
    } else {
        map_chars(out, start, |out, next| out.extend(next.to_uppercase()));
    }
}

pub(super) fn lower(out: &mut String, start: usize, _: &Arguments<'_>) {
    if out[start..].is_ascii() {
        out[start..].make_ascii_lowercase();
    } else if out[start..].contains('Σ') {
        // Only this letter's lower case depends on its neighbours.
        let lower = out[start..].to_lowercase();
        out.replace_range(start.., &lower);
    } else {
        map_chars(out, start, |out, next| out.extend(next.to_lowercase()));
    }
}

pub(super) fn capitalize(out: &mut String, start: usize, arguments: &Arguments<'_>) {
    let Some(first) = out[start..].chars().next() else { return };
    lower(out, start + first.len_utf8(), arguments);
    out.drain(start..start + first.len_utf8());
    for upper in first.to_uppercase().rev() {
        out.insert(start, upper);
    }
}

pub(super) fn title(out: &mut String, start: usize, _: &Arguments<'_>) {
    let mut starts_word = true;
    map_chars(out, start, |out, next| {
        if starts_word {
            out.extend(next.to_uppercase());
        } else {
            out.extend(next.to_lowercase());
        }
        starts_word = matches!(next, '-' | '(' | '{' | '[' | '<') || next.is_whitespace();
    });
}

pub(super) fn reverse(out: &mut String, start: usize, _: &Arguments<'_>) {
    let (mut at, end) = (out.len(), out.len());
    while let Some(last) = out[start..at].chars().next_back() {
        at -= last.len_utf8();
        out.push(last);
    }
    out.drain(start..end);
}

pub(super) fn replace(out: &mut String, start: usize, [old, new, _]: &Arguments<'_>) {
    let replaced = out[start..].replace(&*old.printed(), &new.printed());
    out.replace_range(start.., &replaced);
}

pub(super) fn replace_growth(text: &str, [old, new, _]: &Arguments<'_>) -> usize {
    let matches = old.text().map_or(text.len(), |old| text.matches(old).count());
    matches.saturating_mul(new.size())
}

pub(super) fn json_lines(out: &mut String, start: usize, [width, ..]: &Arguments<'_>) {
    super::indent_json(out, start, width.count());
}

pub(super) fn case_growth(text: &str, _: &Arguments<'_>) -> usize {
    // For a short text, the worst case costs less than a look at it.
    2 * if text.len() <= 16 { text.len() } else { count(text, |byte| !byte.is_ascii()) }
}

pub(super) fn trim(out: &mut String, start: usize, _: &Arguments<'_>) {
    if let [first, .., last] = out.as_bytes()[start..]
        && first.is_ascii_graphic()
        && last.is_ascii_graphic()
    {
        return;
    }
    out.truncate(start + out[start..].trim_end().len());
    out.drain(start..start + leading_space(&out[start..]));
}

pub(super) fn indent(out: &mut String, start: usize, [width, ..]: &Arguments<'_>) {
    rewrite(out, start, starts_line, |out, _| {
        out.push('\n');
        out.extend(std::iter::repeat_n(' ', width.count()));
    });
}

pub(super) fn fixed(out: &mut String, start: usize, [decimals, ..]: &Arguments<'_>) {
    if let Ok(number) = out[start..].parse::<f64>() {
        out.replace_range(start.., &format!("{number:.*}", decimals.count()));
    }
}

pub(super) fn indent_partial(out: &mut String, start: usize, [prefix, ..]: &Arguments<'_>) {
    let prefix = prefix.text().unwrap_or_default();
    rewrite(out, start, |rest| matches!(rest, [b'\n', _, ..]), |out, _| out.extend(["\n", prefix]));
    if out.len() > start {
        out.insert_str(start, prefix);
    }
}

pub(super) fn xml(out: &mut String, start: usize, _: &Arguments<'_>) {
    rewrite(out, start, |rest| xml_entity(rest[0]).is_some(), |out, byte| out.extend(xml_entity(byte)));
}

pub(super) fn escape_tags(out: &mut String, start: usize, _: &Arguments<'_>) {
    rewrite(out, start, |rest| rest.starts_with(b"</"), |out, _| out.push_str("<\\"));
}

/// A model reads a tag in any case, and with spaces in it, so those spellings are escaped too.
pub(super) fn escape_closing_tags(out: &mut String, start: usize, [names, ..]: &Arguments<'_>) {
    let names = names.text().unwrap_or_default();
    let closes = |rest: &[u8]| {
        let Some(rest) = rest.strip_prefix(b"<").and_then(|rest| rest.trim_ascii_start().strip_prefix(b"/"))
        else {
            return false;
        };
        let rest = rest.trim_ascii_start();
        names.split(' ').any(|name| {
            let ends_name = name.is_empty() || !rest.get(name.len()).is_some_and(u8::is_ascii_alphanumeric);
            ends_name
                && rest.get(..name.len()).is_some_and(|found| found.eq_ignore_ascii_case(name.as_bytes()))
        })
    };
    rewrite(out, start, closes, |out, _| out.push_str("<\\"));
}

/// Whitespace after the backslash does not count, since a block may trim it.
pub(super) fn escape_last_backslash(out: &mut String, start: usize, _: &Arguments<'_>) {
    if let Some(before) = out[start..].trim_end().strip_suffix('\\') {
        let at = start + before.len();
        out.replace_range(at..=at, "&#92;");
    }
}

pub(super) fn inside_quotes(out: &mut String, start: usize, arguments: &Arguments<'_>) {
    if !out[start..].starts_with('"') {
        quote(out, start, arguments);
    }
    out.pop();
    out.drain(start..out.len().min(start + 1));
}

pub(super) fn quote(out: &mut String, start: usize, _: &Arguments<'_>) {
    rewrite(out, start, |rest| needs_json_escape(rest[0]), push_json_escape);
    out.insert(start, '"');
    out.push('"');
}

pub(super) fn fence(out: &mut String, start: usize, [language, ..]: &Arguments<'_>) {
    const TICKS: &str = "````````````````````````````````";
    let length = fence_length(&out[start..]);
    out.insert(start, '\n');
    out.insert_str(start, language.text().unwrap_or_default());
    match TICKS.get(..length) {
        Some(ticks) => out.insert_str(start, ticks),
        None => out.insert_str(start, &"`".repeat(length)),
    }
    out.push('\n');
    out.extend_from_within(start..start + length);
}

pub(super) fn limit(out: &mut String, start: usize, [length, keep, _]: &Arguments<'_>) {
    truncate(out, start, length.count(), keep.text(), "");
}

pub(super) fn limit_block(out: &mut String, start: usize, [length, keep, _]: &Arguments<'_>) {
    let ending = if out[start..].ends_with('\n') { "\n" } else { "" };
    truncate(out, start, length.count(), keep.text(), ending);
}

pub(super) fn count(text: &str, is_counted: impl Fn(u8) -> bool) -> usize {
    text.bytes().filter(|byte| is_counted(*byte)).count()
}

fn map_chars(out: &mut String, start: usize, mut write: impl FnMut(&mut String, char)) {
    let (mut at, end) = (start, out.len());
    while let Some(next) = out[at..end].chars().next() {
        at += next.len_utf8();
        write(out, next);
    }
    out.drain(start..end);
}

/// Replaces each ASCII byte at which the rest of the text is `special`.
///
/// The new text is appended after the old, which is then removed. That needs no second buffer.
fn rewrite(
    out: &mut String,
    start: usize,
    special: impl Fn(&[u8]) -> bool,
    replace: impl Fn(&mut String, u8),
) {
    let end = out.len();
    let find = |out: &str, from: usize| (from..end).find(|at| special(&out.as_bytes()[*at..end]));
    let Some(first) = find(out, start) else { return };
    let mut copied = first;
    while let Some(at) = find(out, copied) {
        out.extend_from_within(copied..at);
        replace(out, out.as_bytes()[at]);
        copied = at + 1;
    }
    out.extend_from_within(copied..end);
    out.drain(first..end);
}

/// A newline before a line that is not empty.
fn starts_line(rest: &[u8]) -> bool {
    matches!(rest, [b'\n', next, ..] if !matches!(next, b'\n' | b'\r'))
}

pub(super) fn xml_entity(byte: u8) -> Option<&'static str> {
    match byte {
        b'&' => Some("&amp;"),
        b'<' => Some("&lt;"),
        b'>' => Some("&gt;"),
        b'"' => Some("&quot;"),
        _ => None,
    }
}

/// The number of backticks in a fence that `text` cannot close.
pub fn fence_length(mut text: &str) -> usize {
    let mut length = SHORTEST_FENCE;
    while let Some(at) = text.find('`') {
        let rest = text[at..].trim_start_matches('`');
        length = length.max(text.len() - at - rest.len() + 1);
        text = rest;
    }
    length
}

#[cfg(test)]
mod tests {
    use crate::filters::Call;
    use crate::filters::table::*;
    use crate::value::scalar::Scalar::{Int, Text};

    fn run(filter: Call<'_>, text: &str) -> String {
        let mut out = format!("<é>{text}");
        filter.apply(&mut out, "<é>".len());
        out.strip_prefix("<é>").unwrap().to_owned()
    }

    #[test]
    fn each_filter_rewrites_only_its_own_text() {
        assert_eq!(run(UPPER.with(&[]), "straße"), "STRASSE");
        assert_eq!(run(LOWER.with(&[]), "ΟΔΟΣ É"), "οδος é");
        assert_eq!(run(TRIM.with(&[]), " \n a b\t"), "a b");
        assert_eq!(run(INDENT.with(&[Int(2)]), "a\nb\n\nc\n"), "a\n  b\n\n  c\n");
        assert_eq!(run(XML.with(&[]), "é<a b=\"&\">'"), "é&lt;a b=&quot;&amp;&quot;&gt;'");
        assert_eq!(run(QUOTE.with(&[]), "a\"\\\n\u{1f}"), r#""a\"\\\n\u001f""#);
        assert_eq!(run(FENCE.with(&[Text("rs")]), "a ``` b"), "````rs\na ``` b\n````");
    }

    #[test]
    fn limit_prefers_a_line_end() {
        assert_eq!(run(LIMIT.with(&[Int(20)]), "one\ntwo\nthree\nfour\nfive"), "one\ntwo\n[truncated]");
        assert_eq!(run(LIMIT.with(&[Int(21)]), "one\nand a long second line"), "one\nand a [truncated]");
        assert_eq!(run(LIMIT.with(&[Int(13)]), "ééééééééééééééé"), "éé[truncated]");
        assert_eq!(run(LIMIT.with(&[Int(12)]), "éééééééééééé"), "éééééééééééé");
        assert_eq!(run(LIMIT_BLOCK.with(&[Int(16)]), "one\ntwo\nthree\nfour\n"), "one\n[truncated]\n");
    }
}
