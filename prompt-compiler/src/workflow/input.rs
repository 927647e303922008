//! The placeholders in a step's `input_template`.

use prompt_core::Value;
use prompt_core::program::workflow::{Input, Part, Placeholder};

use crate::diagnostics::Code;
use crate::formats::{Data, Kind};
use crate::loader::Session;
use crate::source::Span;
use crate::syntax::{self, Expr, ExprKind, FilterKind, Node, Whitespace};

/// A placeholder's path, for the checks that need the whole workflow.
pub(super) struct Reference {
    pub path: Vec<String>,
    pub span: Span,
    pub has_default: bool,
}

pub(super) fn read(session: &mut Session<'_>, data: &Data, references: &mut Vec<Reference>) -> Input {
    match &data.kind {
        Kind::List(items) => Input::List(items.iter().map(|item| read(session, item, references)).collect()),
        Kind::Map(entries) => Input::Map(
            entries
                .iter()
                .map(|entry| (entry.key.clone(), read(session, &entry.value, references)))
                .collect(),
        ),
        Kind::Scalar(text, _) if text.contains('{') => {
            Input::Template(text.clone(), parts(session, text, data.span, references))
        }
        Kind::Scalar(..) => Input::Fixed(data.typed()),
    }
}

fn parts(session: &mut Session<'_>, text: &str, within: Span, references: &mut Vec<Reference>) -> Vec<Part> {
    let whole = session.sources.embed(text, within);
    let mut parts = Vec::new();
    for node in syntax::parse(text, whole, Whitespace::Keep, false, &mut session.report) {
        let unsupported = match node {
            Node::Text(span) | Node::Brace(span) | Node::Actions(span, ..) => {
                parts.push(Part::Text(text[span.range()].to_owned()));
                continue;
            }
            Node::Print(Expr { kind: ExprKind::Literal(Value::Text(literal)), .. }) => {
                parts.push(Part::Text(literal.into_owned()));
                continue;
            }
            Node::Print(expr) => match lookup(&expr) {
                Some((path, default)) => {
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
                    }));
                    continue;
                }
                None => expr.span,
            },
            _ => text.find("{%").or(text.find("{{")).map_or(whole, |at| whole.at(at..at + 2)),
        };
        let help = "write `{{ name.path }}` or `{{ name.path | default(\"x\") }}`; put literal braces between `{% raw %}` and `{% endraw %}`";
        session.report.raise(
            Code::Syntax,
            unsupported,
            "a workflow's strings take placeholders only, with no blocks, tests or filters but `default`",
            help,
        );
    }
    parts
}

/// The path that `expr` reads, and its default.
fn lookup(expr: &Expr) -> Option<(Vec<String>, Option<Value<'static>>)> {
    match &expr.kind {
        ExprKind::Name(name) => Some((vec![name.clone()], None)),
        ExprKind::Field(base, name) => {
            lookup(base).map(|(path, _)| ([path, vec![name.clone()]].concat(), None))
        }
        ExprKind::Filter(value, call) => match &call.kind {
            FilterKind::Default(Expr { kind: ExprKind::Literal(default), .. }) => {
                lookup(value).map(|(path, _)| (path, Some(default.clone())))
            }
            _ => None,
        },
        _ => None,
    }
}
