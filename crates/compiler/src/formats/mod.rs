//! YAML, JSON and TOML as one tree that keeps order, spelling and positions.

#[cfg(feature = "tools")]
pub(crate) mod editing;
pub(crate) mod frontmatter;
pub(crate) mod json;
mod mask;
mod pasted;
pub(crate) mod toml;
pub(crate) mod yaml;

use std::collections::HashMap;

use prompt_core::{Value, names};

use crate::diagnostics::Code;
use crate::diagnostics::{Help, Problem, Report, Reported};
use crate::source::Span;

#[derive(Clone, Debug)]
pub(crate) struct Data {
    pub span: Span,
    pub kind: Kind,
}

#[derive(Clone, Debug)]
pub(crate) enum Kind {
    /// The spelling, and whether it was unquoted and so may be a number, a boolean or null.
    Scalar(String, bool),
    List(Vec<Data>),
    Map(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub key: String,
    pub key_span: Span,
    pub value: Data,
}

impl Data {
    pub fn empty_map(span: Span) -> Self {
        Self { span, kind: Kind::Map(Vec::new()) }
    }

    pub fn is_null(&self) -> bool {
        matches!(&self.kind, Kind::Scalar(text, true) if matches!(text.as_str(), "" | "~" | "null" | "Null" | "NULL"))
    }

    /// The spelling of any scalar but null.
    pub fn text(&self) -> Option<&str> {
        match &self.kind {
            Kind::Scalar(text, _) if !self.is_null() => Some(text),
            _ => None,
        }
    }

    pub fn flag(&self) -> Option<bool> {
        match &self.kind {
            Kind::Scalar(text, true) if matches!(text.as_str(), "true" | "True" | "TRUE") => Some(true),
            Kind::Scalar(text, true) if matches!(text.as_str(), "false" | "False" | "FALSE") => Some(false),
            _ => None,
        }
    }

    pub fn items(&self) -> &[Self] {
        if let Kind::List(items) = &self.kind { items } else { &[] }
    }

    pub fn entries(&self) -> &[Entry] {
        if let Kind::Map(entries) = &self.kind { entries } else { &[] }
    }

    pub fn is_map(&self) -> bool {
        matches!(self.kind, Kind::Map(_))
    }

    /// The entry for `key`, unless it is absent or null.
    pub fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries().iter().find(|entry| entry.key == key && !entry.value.is_null())
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entry(key).map(|entry| &entry.value)
    }

    /// The tree with every scalar as the text that spells it.
    pub fn spelt(&self) -> Value<'static> {
        self.convert(&|scalar| scalar.text().map(str::to_owned).into())
    }

    /// The tree with numbers and booleans as such. `007` stays text, since the zeros would be lost.
    pub fn typed(&self) -> Value<'static> {
        self.convert(&|scalar| match (&scalar.kind, scalar.flag()) {
            (_, Some(flag)) => flag.into(),
            (Kind::Scalar(text, true), _) if json::is_number(text) => {
                text.parse::<i128>().map_or_else(|_| text.parse::<f64>().ok().into(), Value::Int)
            }
            _ => scalar.spelt(),
        })
    }

    /// An unquoted boolean or whole number, which as text would be true even when `false` or `0`.
    pub fn flag_or_integer(&self) -> Option<Value<'static>> {
        let text = self.text()?;
        Some(self.typed()).filter(|value| match value {
            Value::Bool(_) => true,
            Value::Int(number) => i64::try_from(*number).is_ok() && number.to_string() == text,
            _ => false,
        })
    }

    fn convert(&self, scalar: &dyn Fn(&Self) -> Value<'static>) -> Value<'static> {
        match &self.kind {
            Kind::Scalar(..) => scalar(self),
            Kind::List(items) => items.iter().map(|item| item.convert(scalar)).collect(),
            Kind::Map(entries) => {
                Value::map(entries.iter().map(|entry| (entry.key.clone(), entry.value.convert(scalar))))
            }
        }
    }
}

/// Keeps the first entry for each key, and reports the others.
fn without_duplicates(mut entries: Vec<Entry>, code: Code, problems: &mut Vec<Problem>) -> Kind {
    let mut seen: HashMap<String, Span> = HashMap::new();
    if entries.len() > 1 {
        entries.retain(|entry| {
            let first = seen.get(&entry.key).copied();
            match first {
                Some(first) => {
                    let problem = Problem::new(
                        code,
                        entry.key_span,
                        format!("`{}` is defined twice", entry.key),
                        "remove or rename one of them",
                    );
                    problems.push(problem.see(first, "first defined here"));
                }
                None => drop(seen.insert(entry.key.clone(), entry.key_span)),
            }
            first.is_none()
        });
    }
    Kind::Map(entries)
}

/// Reads typed values out of a tree, and reports those of the wrong shape under one code.
pub(crate) struct Reader<'r> {
    pub report: &'r mut Report,
    pub code: Code,
}

impl Reader<'_> {
    pub fn raise(&mut self, span: Span, message: impl Into<String>, help: impl Into<Help>) {
        self.report.raise(self.code, span, message, help);
    }

    fn expected<T>(
        &mut self,
        found: Option<T>,
        data: &Data,
        name: &str,
        shape: &str,
        example: &str,
    ) -> Option<T> {
        if found.is_none() {
            self.raise(data.span, format!("`{name}` must be {shape}"), format!("write it like {example}"));
        }
        found
    }

    pub fn fail(&mut self, span: Span, message: impl Into<String>, help: impl Into<Help>) -> Reported {
        self.report.fail(Problem::new(self.code, span, message, help))
    }

    pub fn text<'d>(&mut self, data: &'d Data, name: &str) -> Option<&'d str> {
        self.expected(data.text(), data, name, "text", "`\"…\"`, in quotes")
    }

    /// The text under `key`, if there is such a key.
    pub fn text_at<'d>(&mut self, map: &'d Data, key: &str) -> Option<&'d str> {
        self.text(map.get(key)?, key)
    }

    pub fn flag_at(&mut self, map: &Data, key: &str) -> Option<bool> {
        let data = map.get(key)?;
        self.expected(data.flag(), data, key, "true or false", "`true`, without quotes")
    }

    pub fn count_at(&mut self, map: &Data, key: &str) -> Option<(usize, Span)> {
        let data = map.get(key)?;
        let count = data.text().and_then(|text| text.replace('_', "").parse().ok());
        self.expected(count.map(|count| (count, data.span)), data, key, "a whole number", "`4000`")
    }

    pub fn map<'d>(&mut self, data: &'d Data, name: &str) -> Option<&'d [Entry]> {
        self.expected(
            data.is_map().then(|| data.entries()),
            data,
            name,
            "a map",
            "a table of names and values",
        )
    }

    pub fn map_at<'d>(&mut self, map: &'d Data, key: &str) -> &'d [Entry] {
        map.get(key).and_then(|data| self.map(data, key)).unwrap_or_default()
    }

    /// A list of text, or one text standing for a list of one.
    pub fn texts<'d>(&mut self, data: &'d Data, name: &str) -> Vec<(&'d str, Span)> {
        let items =
            if matches!(data.kind, Kind::List(_)) { data.items() } else { std::slice::from_ref(data) };
        let mut one =
            |item: &'d Data| self.expected(item.text(), item, name, "a list of text", "`[\"a\", \"b\"]`");
        items.iter().filter_map(|item| Some((one(item)?, item.span))).collect()
    }

    pub fn texts_at<'d>(&mut self, map: &'d Data, key: &str) -> Vec<(&'d str, Span)> {
        map.get(key).map(|data| self.texts(data, key)).unwrap_or_default()
    }

    /// Reports every key that is not `known`.
    pub fn only_keys(&mut self, map: &Data, known: &[&str], what: &str) {
        for entry in map.entries().iter().filter(|entry| !known.contains(&entry.key.as_str())) {
            let help = if entry.value.is_null() && entry.key.contains([' ', '.']) {
                "inside `{…}` a comma ends a value, so put text that has one in quotes".into()
            } else {
                Help::hint(&entry.key, known.iter().copied())
            };
            self.raise(entry.key_span, format!("unknown {what} `{}`", entry.key), help);
        }
    }

    /// For formats that other tools extend: reports only the keys that nearly spell a `known` one.
    /// The result has them corrected, so that one slip gives one error.
    pub fn correct_keys(&mut self, map: &Data, known: &[&str]) -> Data {
        let mut map = map.clone();
        let Kind::Map(entries) = &mut map.kind else { return map };
        for entry in entries.iter_mut().filter(|entry| !known.contains(&entry.key.as_str())) {
            let within = |edits: usize, shortest: usize| {
                names::closest_within(
                    &entry.key,
                    known.iter().copied().filter(|key| key.len() >= shortest),
                    edits,
                )
            };
            if let Some(near) = within(0, 0).or_else(|| within(1, 4)).or_else(|| within(2, 9)) {
                self.raise(
                    entry.key_span,
                    format!("unknown key `{}`", entry.key),
                    Help::near(&entry.key, near),
                );
                entry.key = near.to_owned();
            }
        }
        map
    }
}
