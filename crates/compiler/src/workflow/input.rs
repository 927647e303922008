//! The placeholders in a step's `input_template`.

use prompt_core::Value;
use prompt_core::program::workflow::{Input, Part, Placeholder};

use crate::builtins::{self, Meaning, Operation, Operator, Position};
use crate::diagnostics::Code;
use crate::formats::{Data, Kind};
use crate::loader::Loader;
use crate::source::Span;
use crate::syntax::{self, Dialect, Expr, ExprKind, Node, Whitespace};

/// A placeholder's path, for the checks that need the whole workflow.
pub(super) struct Reference {
    pub path: Vec<String>,
    pub span: Span,
    pub has_default: bool,
}

pub(super) fn read(loader: &mut Loader<'_>, data: &Data, references: &mut Vec<Reference>) -> Input {
    match &data.kind {
        Kind::List(items) => Input::List(items.iter().map(|item| read(loader, item, references)).collect()),
        Kind::Map(entries) => Input::Map(
            entries.iter().map(|entry| (entry.key.clone(), read(loader, &entry.value, references))).collect(),
        ),
        Kind::Scalar(text, _) if text.contains('{') => {
            Input::Template(text.clone(), parts(loader, text, data.span, references))
        }
        Kind::Scalar(..) => Input::Fixed(data.typed()),
    }
}

fn parts(loader: &mut Loader<'_>, text: &str, within: Span, references: &mut Vec<Reference>) -> Vec<Part> {
    let whole = loader.sources.embed(text, within);
    let mut parts = Vec::new();
    for node in syntax::parse(text, whole, Whitespace::Keep, Dialect::Mixed, None, &mut loader.report) {
        let unsupported = match node {
            Node::Text(span) | Node::Brace(span) | Node::Actions { span, .. } => {
                parts.push(Part::Text(text[span.range()].to_owned()));
                continue;
            }
            Node::Print(Expr { kind: ExprKind::Literal(Value::Text(literal)), .. }) => {
                parts.push(Part::Text(literal.into_owned()));
                continue;
            }
            Node::Print(expr) => match lookup(&expr, text) {
                Some(Lookup { path, default, reads_json }) => {
                    let from = text[..expr.span.start as usize].rfind("{{").unwrap_or(0);
                    let to = text[expr.span.end as usize..]
                        .find("}}")
                        .map_or(text.len(), |ahead| expr.span.end as usize + ahead + 2);
                    references.push(Reference {
                        path: path.clone(),
                        span: expr.span,
                        has_default: default.is_some(),
                    });
                    parts.push(Part::Placeholder(Placeholder {
                        written: text[from..to].to_owned(),
                        path,
                        default,
                        reads_json,
                    }));
                    continue;
                }
                None => expr.span,
            },
            Node::Error { .. } => continue,
            Node::If { .. }
            | Node::For(_)
            | Node::Filter { .. }
            | Node::Message { .. }
            | Node::Cache(_)
            | Node::History { .. }
            | Node::Priority { .. }
            | Node::Media(_)
            | Node::Include(_)
            | Node::Match { .. }
            | Node::Set { .. }
            | Node::Capture { .. }
            | Node::With(_)
            | Node::Macro(_)
            | Node::Block(_)
            | Node::Extends(_)
            | Node::Typing(_)
            | Node::Import { .. } => {
                text.find("{%").or(text.find("{{")).map_or(whole, |at| whole.at(at..at + 2))
            }
        };
        let help = "write `{{ name.path }}` or `{{ name.path | default(\"x\") }}`; put literal braces between `{% raw %}` and `{% endraw %}`";
        loader.report.raise(
            Code::Syntax,
            unsupported,
            "a workflow's strings take placeholders only, with no blocks, tests or filters but `default` and `from_json`",
            help,
        );
    }
    parts
}

/// What a placeholder reads.
#[derive(Default)]
struct Lookup {
    path: Vec<String>,
    default: Option<Value<'static>>,
    reads_json: bool,
}

fn lookup(expr: &Expr, source: &str) -> Option<Lookup> {
    let below = |base: &Expr, key: &str| {
        Some(Lookup {
            path: [lookup(base, source)?.path, vec![key.to_owned()]].concat(),
            ..Lookup::default()
        })
    };
    if let ExprKind::Name(name) = &expr.kind {
        Some(Lookup { path: vec![name.clone()], ..Lookup::default() })
    } else if let ExprKind::Field(base, name) = &expr.kind {
        below(base, &name.text)
    } else if let ExprKind::Index(base, index) = &expr.kind {
        match index.literal()? {
            Value::Text(key) => below(base, key),
            Value::Int(0..) => below(base, &source[index.span.range()]),
            _ => None,
        }
    } else if let ExprKind::Filter(input, call) = &expr.kind {
        let earlier = lookup(input, source)?;
        if call.name.text == "from_json" && call.arguments.is_empty() {
            // The default is used last, so text before this filter would not be read as JSON.
            return Some(Lookup { reads_json: true, ..earlier })
                .filter(|found| found.default.as_ref().and_then(Value::as_str).is_none());
        }
        let filter = builtins::find(Position::Filter, &call.name.text)?;
        filter.bind(call, &call.arguments).ok()?;
        match (filter.meaning, &call.arguments[..]) {
            (Meaning::Operator(Operator::Identity), []) => Some(earlier),
            (Meaning::Operation(Operation::Default), [default]) => {
                Some(Lookup { default: Some(default.value.literal()?.clone()), ..earlier })
            }
            _ => None,
        }
    } else {
        None
    }
}
