//! Strict JSON, with order, duplicates and positions.
//!
//! `serde_json` gives no positions, and would add a quarter to every user's first build. A test holds
//! this reader to its results.

use prompt_core::limits;

use super::{Data, Entry, Kind, without_duplicates};
use crate::diagnostics::Code;
use crate::diagnostics::{Checked, Problem, Report};
use crate::source::Span;

/// Parses the file `text`, whose span is `file`.
pub(crate) fn parse(text: &str, file: Span, code: Code, report: &mut Report) -> Checked<Data> {
    let mut parser = Parser { text, at: 0, file, code, problems: Vec::new() };
    let data = parser.document().map_err(|problem| report.fail(super::pasted::cause(*problem, text, file)));
    parser.problems.into_iter().for_each(|problem| report.add(problem));
    data
}

/// Parses the part `span` of the file `text`, such as one of its lines.
#[cfg(feature = "tools")]
pub(crate) fn parse_within(text: &str, span: Span, code: Code, report: &mut Report) -> Checked<Data> {
    let mut parser = Parser {
        text: &text[..span.range().end],
        at: span.range().start,
        file: span,
        code,
        problems: Vec::new(),
    };
    let data = parser.document().map_err(|problem| report.fail(*problem));
    parser.problems.into_iter().for_each(|problem| report.add(problem));
    data
}

/// Whether `text` is a JSON number that an `f64` can come near.
pub(super) fn is_number(text: &str) -> bool {
    spells_number(text) && text.parse().is_ok_and(f64::is_finite)
}

fn spells_number(text: &str) -> bool {
    let is_digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, "0"));
    [whole, fraction, exponent.strip_prefix(['+', '-']).unwrap_or(exponent)].into_iter().all(is_digits)
        && (whole == "0" || !whole.starts_with('0'))
}

type Parsed<T> = Result<T, Box<Problem>>;

struct Parser<'t> {
    text: &'t str,
    at: usize,
    file: Span,
    code: Code,
    problems: Vec<Problem>,
}

impl Parser<'_> {
    fn document(&mut self) -> Parsed<Data> {
        let data = self.value(0)?;
        if self.peek().is_some() { Err(self.expected("the end of the file")) } else { Ok(data) }
    }

    /// The next byte that is not whitespace.
    fn peek(&mut self) -> Option<u8> {
        let bytes = self.text.as_bytes();
        while self.at < bytes.len() && matches!(bytes[self.at], b' ' | b'\t' | b'\n' | b'\r') {
            self.at += 1;
        }
        bytes.get(self.at).copied()
    }

    fn takes(&mut self, mark: u8) -> bool {
        let is_next = self.peek() == Some(mark);
        self.at += usize::from(is_next);
        is_next
    }

    fn value(&mut self, depth: usize) -> Parsed<Data> {
        let (first, start) = (self.peek(), self.at);
        let kind = match first {
            Some(b'[' | b'{') if depth >= limits::NESTING => {
                return Err(Problem::too_deep(self.file.at(start..start + 1), "JSON").into());
            }
            Some(b'[') => Kind::List(self.separated(b']', |parser| parser.value(depth + 1))?),
            Some(b'{') => {
                let entries = self.separated(b'}', |parser| parser.entry(depth + 1))?;
                without_duplicates(entries, self.code, &mut self.problems)
            }
            Some(b'"') => Kind::Scalar(self.string()?, false),
            _ => Kind::Scalar(self.word()?, true),
        };
        Ok(Data { span: self.file.at(start..self.at), kind })
    }

    /// The parts from the opening bracket to `closer`.
    fn separated<T>(&mut self, closer: u8, part: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        self.at += 1;
        let mut parts = Vec::new();
        while !self.takes(closer) {
            if !parts.is_empty() && !self.takes(b',') {
                return Err(self.expected(&format!("`,` or `{}`", char::from(closer))));
            }
            parts.push(part(self)?);
        }
        Ok(parts)
    }

    fn entry(&mut self, depth: usize) -> Parsed<Entry> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a key in double quotes"));
        }
        let (start, key) = (self.at, self.string()?);
        let key_span = self.file.at(start..self.at);
        if !self.takes(b':') {
            return Err(self.expected("`:`"));
        }
        Ok(Entry { key, key_span, value: self.value(depth)? })
    }

    fn word(&mut self) -> Parsed<String> {
        let rest = &self.text[self.at..];
        let after = rest.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+-.".contains(c));
        let word = &rest[..rest.len() - after.len()];
        if !matches!(word, "true" | "false" | "null") && !spells_number(word) {
            return Err(self.expected("a value"));
        }
        self.at += word.len();
        Ok(word.to_owned())
    }

    fn string(&mut self) -> Parsed<String> {
        let (bytes, mut text) = (self.text.as_bytes(), String::new());
        self.at += 1;
        loop {
            let start = self.at;
            while self.at < bytes.len() && !matches!(bytes[self.at], b'"' | b'\\' | ..b' ') {
                self.at += 1;
            }
            text.push_str(&self.text[start..self.at]);
            match bytes.get(self.at) {
                Some(b'"') => break,
                Some(b'\\') => {
                    let help = "write a backslash as `\\\\`; paths can use `/`";
                    let (character, length) = escape(&self.text[self.at..])
                        .ok_or_else(|| self.problem(self.at, "invalid escape", help))?;
                    text.push(character);
                    self.at += length;
                }
                _ => {
                    let help = "close the string; write a line break as `\\n`, and a tab as `\\t`";
                    let message = "a string cannot hold a control character, or go on past its line";
                    return Err(self.problem(self.at, message, help));
                }
            }
        }
        self.at += 1;
        Ok(text)
    }

    /// Names the likeliest cause, where something other than `wanted` comes next.
    fn expected(&self, wanted: &str) -> Box<Problem> {
        let (before, rest) = (self.text[..self.at].trim_end(), &self.text[self.at..]);
        if before.is_empty() && rest.is_empty() {
            self.problem(0, "the file is empty", "write a JSON object")
        } else if rest.is_empty() {
            self.problem(before.len(), "the file ends too soon", &format!("add {wanted}"))
        } else if rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#') {
            self.problem(self.at, "JSON has no comments", "remove the comment")
        } else if before.ends_with(',') && rest.starts_with([']', '}']) {
            self.problem(before.len() - 1, "JSON allows no trailing comma", "remove this comma")
        } else if rest.starts_with(['\'', '“', '”', '‘']) {
            self.problem(self.at, "JSON strings need straight double quotes", "use `\"`")
        } else {
            self.problem(self.at, &format!("expected {wanted}"), "correct the JSON here")
        }
    }

    fn problem(&self, at: usize, message: &str, help: &str) -> Box<Problem> {
        Problem::new(self.code, self.file.at(at..at + 1), format!("invalid JSON: {message}"), help).into()
    }
}

/// The character of the escape that `rest` starts with, and the escape's length.
fn escape(rest: &str) -> Option<(char, usize)> {
    let unit = |at: usize| {
        let digits = rest.get(at..at + 6)?.strip_prefix("\\u").filter(|digits| !digits.starts_with('+'))?;
        u16::from_str_radix(digits, 16).ok()
    };
    let character = match *rest.as_bytes().get(1)? {
        letter @ (b'"' | b'\\' | b'/') => letter.into(),
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'b' => '\u{8}',
        b'f' => '\u{C}',
        _ => {
            let character = char::decode_utf16([unit(0)?, unit(6).unwrap_or(0)]).next()?.ok()?;
            return Some((character, 6 * character.len_utf16()));
        }
    };
    Some((character, 2))
}
