//! JSON with order, duplicates and positions, by way of `serde_json`'s raw values.

use std::fmt;

use prompt_core::limits;
use serde_core::de::{Deserializer as _, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::{Data, Entry, Kind, without_duplicates};
use crate::diagnostics::Code;
use crate::diagnostics::{Checked, Problem, Report};
use crate::source::Span;

/// Parses the file `text`, whose span is `file`.
pub(crate) fn parse(text: &str, file: Span, code: Code, report: &mut Report) -> Checked<Data> {
    let mut parser = Parser { text, file, code, problems: Vec::new() };
    let data = parser.load(text).and_then(|raw| parser.value(raw, 0));
    let data = data.map_err(|problem| report.fail(super::pasted::cause(*problem, text, file)));
    parser.problems.into_iter().for_each(|problem| report.add(problem));
    data
}

struct Parser<'t> {
    text: &'t str,
    file: Span,
    code: Code,
    problems: Vec<Problem>,
}

impl<'t> Parser<'t> {
    fn offset(&self, part: &str) -> usize {
        part.as_ptr().addr() - self.text.as_ptr().addr()
    }

    fn load<T: serde_core::Deserialize<'t>>(&self, part: &'t str) -> Result<T, Box<Problem>> {
        serde_json::from_str(part).map_err(|error| self.explain(part, &error))
    }

    fn value(&mut self, raw: &'t RawValue, depth: usize) -> Result<Data, Box<Problem>> {
        let part = raw.get();
        let span = self.file.at(self.offset(part)..self.offset(part) + part.len());
        let kind = match part.as_bytes().first() {
            Some(b'[' | b'{') if depth >= limits::NESTING => {
                return Err(Problem::too_deep(span, "JSON").into());
            }
            Some(b'[') => {
                let items: Vec<&RawValue> = self.load(part)?;
                Kind::List(
                    items.into_iter().map(|item| self.value(item, depth + 1)).collect::<Result<_, _>>()?,
                )
            }
            Some(b'{') => {
                let pairs = serde_json::Deserializer::from_str(part).deserialize_map(Pairs);
                let mut entries = Vec::new();
                for (key, value) in pairs.map_err(|error| self.explain(part, &error))? {
                    let key_span = self.value(key, depth)?.span;
                    entries.push(Entry {
                        key: self.load(key.get())?,
                        key_span,
                        value: self.value(value, depth + 1)?,
                    });
                }
                without_duplicates(entries, self.code, &mut self.problems)
            }
            Some(b'"') => Kind::Scalar(self.load(part)?, false),
            _ => Kind::Scalar(part.to_owned(), true),
        };
        Ok(Data { span, kind })
    }

    fn explain(&self, part: &str, error: &serde_json::Error) -> Box<Problem> {
        let line_start: usize =
            part.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        let rough = (self.offset(part) + line_start + error.column().saturating_sub(1)).min(self.text.len());
        let mut at = (0..=rough).rev().find(|at| self.text.is_char_boundary(*at)).unwrap_or(0);
        let (before, rest) = (self.text[..at].trim_end(), &self.text[at..]);
        let reason = error.to_string();
        let reason = reason.split(" at line ").next().unwrap_or_default();
        let (message, help) = if self.text.trim().is_empty() {
            ("the file is empty", "write a JSON object")
        } else if rest.starts_with("//") || rest.starts_with("/*") || rest.starts_with('#') {
            ("JSON has no comments", "remove the comment")
        } else if before.ends_with(',') && rest.starts_with([']', '}']) {
            at = before.len() - 1;
            ("JSON allows no trailing comma", "remove this comma")
        } else if rest.starts_with(['\'', '“', '”', '‘']) {
            ("JSON strings need straight double quotes", "use `\"`")
        } else if reason.contains("escape") {
            (reason, "write a backslash as `\\\\`; paths can use `/`")
        } else {
            (reason, "correct the JSON here")
        };
        Problem::new(self.code, self.file.at(at..at + 1), format!("invalid JSON: {message}"), help).into()
    }
}

struct Pairs;

impl<'t> Visitor<'t> for Pairs {
    type Value = Vec<(&'t RawValue, &'t RawValue)>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'t>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}
