//! Types written as strings, such as `[{id: u32, tags: [str]?}]`.

use prompt_core::program::types::Type;

use super::Declarer;
use crate::formats::{Data, Kind};
use crate::naming;
use crate::source::Span;

impl Declarer<'_> {
    pub(super) fn spelt(&mut self, text: &str, span: Span, depth: usize) -> Option<Type> {
        // Whether a field borrows follows from its type, so `&` adds nothing.
        let text = text.trim().trim_start_matches('&');
        let inside = |open: &str, close: char| text.strip_prefix(open)?.strip_suffix(close);
        let scalar = |text: &str| Data { span, kind: Kind::Scalar(text.to_owned(), false) };
        if text.ends_with('?') {
            self.spelt(text.trim_end_matches(|c: char| c == '?' || c.is_whitespace()), span, depth)
                .map(Type::optional)
        } else if let Some(item) = inside("[", ']') {
            Some(Type::List(Box::new(self.ty(&scalar(item), depth + 1)?)))
        } else if let Some(value) = inside("map(", ')') {
            Some(Type::Map(Box::new(self.ty(&scalar(value), depth + 1)?)))
        } else if let Some(item) = inside("Vec<", '>') {
            Some(Type::Vec(Box::new(self.ty(&scalar(item), depth + 1)?)))
        } else if let Some(fields) = inside("{", '}') {
            let fields = split_fields(fields).into_iter().map(scalar).collect();
            Some(self.structure(&Data { span, kind: Kind::List(fields) }, depth))
        } else if let Some(values) = inside("enum(", ')') {
            if let Some(value) = values.split('|').map(str::trim).find(|value| has_data(value)) {
                let help = "an enum value is a plain word, as in `enum(read|shell)`, and holds no data; put that in fields beside it";
                self.reader.raise(span, format!("`{value}` cannot be an enum value"), help);
                return None;
            }
            if values.contains(',') && !values.contains('|') {
                self.reader.raise(
                    span,
                    "an enum's values are separated by `|`",
                    format!("write `enum({})`", values.replace(", ", ",").replace(',', "|")),
                );
                return None;
            }
            let values: Vec<(&str, Span)> =
                values.split('|').map(|value| (value.trim().trim_matches(['"', '\'']), span)).collect();
            self.enumeration("", &values, span)
        } else if text.contains("::") {
            self.own(text, span)
        } else {
            self.named_type(text, span, depth)
        }
    }
}

/// Whether `value` is written like a Rust variant with fields. In quotes, it is only text.
fn has_data(value: &str) -> bool {
    let is_tuple = value.split_once('(').is_some_and(|(name, _)| naming::is_identifier(name));
    !value.starts_with(['"', '\'']) && (is_tuple || value.contains(['{', '}']))
}

/// Splits at the commas that no brackets enclose.
fn split_fields(text: &str) -> Vec<&str> {
    let (mut open, mut angles) = (0_isize, 0_isize);
    let at_top_level = |c: char| {
        open += isize::from(matches!(c, '[' | '{' | '(')) - isize::from(matches!(c, ']' | '}' | ')'));
        // An enum's value, which stands in parentheses, may hold a lone `<`.
        if open == angles {
            let step = isize::from(c == '<') - isize::from(c == '>');
            (open, angles) = (open + step, angles + step);
        }
        c == ',' && open == 0
    };
    text.split(at_top_level).filter(|field| !field.trim().is_empty()).collect()
}
