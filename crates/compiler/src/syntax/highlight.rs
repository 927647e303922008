//! What each word of a template's tags is, for an editor to colour.

use std::ops::Range;

use super::tokens::{Kind, next_token};
use super::{Dialect, scan};
use crate::diagnostics::Report;
use crate::source::Span;

const KEYWORDS: [&str; 13] =
    ["and", "or", "not", "in", "is", "if", "else", "as", "import", "true", "false", "none", "let"];

/// A part of a tag.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Highlight {
    /// Its bytes.
    pub range: Range<usize>,
    /// What it is.
    pub class: Class,
}

/// The sorts of [`Highlight`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Class {
    Keyword,
    Variable,
    Property,
    Function,
    String,
    Number,
    Operator,
    Comment,
}

/// The bytes of each tag, with its delimiters.
pub(crate) fn tags(source: &str, body: Span, dialect: Dialect) -> Vec<Range<usize>> {
    let pieces = scan::scan(source, body, dialect, None, &mut Report::default());
    pieces.iter().map(|piece| piece.span.range()).filter(|range| !range.is_empty()).collect()
}

pub(crate) fn highlights(source: &str, body: Span, dialect: Dialect) -> Vec<Highlight> {
    let mut found = Vec::new();
    for range in tags(source, body, dialect) {
        let tag = &source[range.clone()];
        if ["{#", "{{!", "{{~!"].iter().any(|opener| tag.starts_with(opener)) {
            found.push(Highlight { range, class: Class::Comment });
        } else if tag.starts_with("{{") || tag.starts_with("{%") {
            words(tag, range.start, &mut found);
        }
    }
    found
}

fn words(tag: &str, offset: usize, found: &mut Vec<Highlight>) {
    let (mut at, mut last, mut is_first_name) = (0, "", true);
    while let Some(start) = tag[at..].find(|c: char| !c.is_whitespace()).map(|ahead| at + ahead) {
        let Some((kind, length)) = next_token(&tag[start..], last == ".") else { return };
        at = start + length;
        let text = &tag[start..at];
        let class = match kind {
            Kind::Name
                if std::mem::take(&mut is_first_name)
                    && (tag.starts_with("{%") || matches!(last, "#" | "/")) =>
            {
                Class::Keyword
            }
            Kind::Name if tag[at..].starts_with('(') || (matches!(last, "|" | "is") && text != "not") => {
                Class::Function
            }
            Kind::Name if last == "." => Class::Property,
            Kind::Name if KEYWORDS.contains(&text) => Class::Keyword,
            Kind::Name => Class::Variable,
            Kind::Number => Class::Number,
            Kind::String => Class::String,
            Kind::Symbol | Kind::End => Class::Operator,
        };
        found.push(Highlight { range: offset + start..offset + at, class });
        last = text;
    }
}
