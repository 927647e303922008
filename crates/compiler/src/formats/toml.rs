//! TOML with positions.

use prompt_core::limits;
use toml::de::{DeTable, DeValue};

use super::{Data, Entry, Kind};
use crate::diagnostics::Code;
use crate::diagnostics::{Checked, Problem, Report};
use crate::source::Span;

/// Parses the part of `source` that `span` covers.
pub(crate) fn parse(source: &str, span: Span, code: Code, report: &mut Report) -> Checked<Data> {
    let converter = Converter { source, span };
    let data = match DeTable::parse(&source[span.range()]) {
        Ok(table) => converter
            .table(table.get_ref(), 1)
            .map(|kind| Data { span, kind })
            .map_err(|at| Problem::too_deep(at, "TOML")),
        Err(error) => {
            let at = converter.span(error.span().unwrap_or(0..0));
            // The parser has a limit of its own on depth, above ours. For dotted keys it gives no place.
            let before = source.get(span.range().start..at.range().start).unwrap_or_default();
            let depth = before.matches(['[', '{']).count().saturating_sub(before.matches([']', '}']).count());
            Err(if depth >= limits::NESTING || error.span().is_none() {
                Problem::too_deep(at, "TOML")
            } else {
                Problem::new(
                    code,
                    at,
                    format!("invalid TOML: {}", error.message()),
                    "correct the TOML here; text needs quotes",
                )
            })
        }
    };
    data.map_err(|problem| report.fail(super::pasted::cause(problem, source, span)))
}

struct Converter<'s> {
    source: &'s str,
    span: Span,
}

impl Converter<'_> {
    fn span(&self, range: std::ops::Range<usize>) -> Span {
        let offset = self.span.start as usize;
        self.span.at(offset + range.start..offset + range.end)
    }

    fn table(&self, table: &DeTable<'_>, depth: usize) -> Result<Kind, Span> {
        let mut entries = Vec::new();
        for (key, value) in table {
            entries.push(Entry {
                key: key.get_ref().to_string(),
                key_span: self.span(key.span()),
                value: self.value(value, depth)?,
            });
        }
        entries.sort_unstable_by_key(|entry| entry.key_span);
        Ok(Kind::Map(entries))
    }

    fn value(&self, value: &toml::Spanned<DeValue<'_>>, depth: usize) -> Result<Data, Span> {
        let span = self.span(value.span());
        let kind = match value.get_ref() {
            DeValue::Array(_) | DeValue::Table(_) if depth >= limits::NESTING => return Err(span),
            DeValue::Array(items) => {
                Kind::List(items.iter().map(|item| self.value(item, depth + 1)).collect::<Result<_, _>>()?)
            }
            DeValue::Table(table) => self.table(table, depth + 1)?,
            DeValue::String(text) => Kind::Scalar(text.to_string(), false),
            DeValue::Integer(number) if number.radix() == 10 => {
                Kind::Scalar(number.as_str().to_owned(), true)
            }
            DeValue::Float(number) => Kind::Scalar(number.as_str().to_owned(), true),
            _ => Kind::Scalar(self.source.get(span.range()).unwrap_or_default().to_owned(), true),
        };
        Ok(Data { span, kind })
    }
}
