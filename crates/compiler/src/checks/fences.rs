//! That a `fence` stands alone on its line, on every path.
//!
//! Each node is summed up by what may stand at its two ends. Where two nodes meet, a fence at the end
//! of one and text at the start of the other is the error.

use std::collections::HashMap;

use prompt_core::Value;
use prompt_core::filters::table::{FENCE, TRIM};

use super::Context;
use crate::builtins::Operation;
use crate::diagnostics::Code;
use crate::resolve::{Call, Expr, ExprKind, Node};
use crate::source::Span;

pub(super) fn check(context: &mut Context<'_>, nodes: &[Node]) {
    Checker { context, in_filter: false, locals: HashMap::new() }.nodes(nodes);
}

/// What may stand at one end of some output, on any path.
#[derive(Clone, Copy, Default)]
struct End {
    /// Something other than a line break.
    text: bool,
    fence: Option<Span>,
}

impl End {
    fn or(self, other: Self) -> Self {
        Self { text: self.text || other.text, fence: self.fence.or(other.fence) }
    }
}

#[derive(Clone, Copy)]
struct Ends {
    first: End,
    last: End,
    may_be_empty: bool,
}

impl Ends {
    const EMPTY: Self = Self { may_be_empty: true, ..Self::both(false, None) };

    const fn both(text: bool, fence: Option<Span>) -> Self {
        Self { first: End { text, fence }, last: End { text, fence }, may_be_empty: false }
    }

    fn or(self, other: Self) -> Self {
        Self {
            first: self.first.or(other.first),
            last: self.last.or(other.last),
            may_be_empty: self.may_be_empty || other.may_be_empty,
        }
    }
}

struct Checker<'c, 'x> {
    context: &'c mut Context<'x>,
    in_filter: bool,
    /// For each local, the ends of any value that it has been given.
    locals: HashMap<usize, Ends>,
}

impl Checker<'_, '_> {
    fn nodes(&mut self, nodes: &[Node]) -> Ends {
        let mut all = Ends::EMPTY;
        for node in nodes {
            let next = self.node(node);
            self.adjoin(all.last, next.first);
            all = Ends {
                first: if all.may_be_empty { all.first.or(next.first) } else { all.first },
                last: if next.may_be_empty { all.last.or(next.last) } else { next.last },
                may_be_empty: all.may_be_empty && next.may_be_empty,
            };
        }
        all
    }

    fn adjoin(&mut self, before: End, after: End) {
        for (side, other) in [(before, after), (after, before)] {
            if let Some(fence) = side.fence
                && other.text
            {
                let help = "put it on a line of its own, with no indentation";
                self.context.raise(Code::Syntax, fence, "`fence` must stand alone on its line", help);
            }
        }
    }

    fn node(&mut self, node: &Node) -> Ends {
        match node {
            Node::Text(span) => text(self.context.sources.text(*span)),
            Node::Print(expr) => self.print(expr),
            Node::If { .. } | Node::Priority { .. } => node
                .children()
                .into_iter()
                .map(|body| self.nodes(body))
                .reduce(Ends::or)
                .unwrap_or(Ends::EMPTY),
            Node::For(each) => {
                let body = self.nodes(&each.body);
                self.adjoin(body.last, body.first);
                body.or(self.nodes(&each.otherwise))
            }
            Node::Filter { calls, body } => {
                let outer = std::mem::replace(&mut self.in_filter, true);
                let inner = self.nodes(body);
                self.in_filter = outer;
                let changes_ends =
                    |call: &Call| [Operation::Json, Operation::Text(&TRIM)].contains(&call.operation);
                if calls.iter().any(changes_ends) { Ends::both(true, None) } else { inner }
            }
            Node::Message { body, .. } => {
                self.nodes(body);
                Ends::both(false, None)
            }
            Node::Cache(_) | Node::History { .. } | Node::Media(_) | Node::Exhaustive { .. } => Ends::EMPTY,
            Node::Set { local, value } => {
                let ends = self.value(value);
                self.locals.entry(*local).and_modify(|earlier| *earlier = earlier.or(ends)).or_insert(ends);
                Ends::EMPTY
            }
            Node::Included { tag, body, .. } => {
                self.context.chain.push(*tag);
                let ends = self.nodes(body);
                self.context.chain.pop();
                ends
            }
        }
    }

    fn print(&mut self, expr: &Expr) -> Ends {
        let ends = self.value(expr);
        if let Some(fence) = ends.first.fence.or(ends.last.fence)
            && self.in_filter
        {
            let message = "`fence` cannot stand inside a `filter` block, which could cut off its end";
            let help = "filter the value instead, as in `x | limit(2000) | fence`";
            self.context.raise(Code::Syntax, fence, message, help);
        }
        ends
    }

    /// The ends of the text that `expr` prints.
    fn value(&mut self, expr: &Expr) -> Ends {
        const TEXT: Ends = Ends::both(true, None);
        match &expr.kind {
            ExprKind::Builtin(_, call) if call.operation == Operation::Text(&FENCE) => {
                Ends::both(true, Some(call.span))
            }
            ExprKind::Block(nodes) => self.nodes(nodes),
            ExprKind::Local(local) => self.locals.get(local).copied().unwrap_or(TEXT),
            ExprKind::Conditional { value, otherwise, .. } => self.value(value).or(self.value(otherwise)),
            ExprKind::All(parts) | ExprKind::Any(parts) => {
                parts.iter().map(|part| self.value(part)).fold(TEXT, Ends::or)
            }
            ExprKind::Literal(Value::Text(literal)) if literal.contains('\n') || literal.is_empty() => {
                text(literal)
            }
            ExprKind::Literal(_)
            | ExprKind::Variable(_)
            | ExprKind::Item(_)
            | ExprKind::Loop(..)
            | ExprKind::Key { .. }
            | ExprKind::Model
            | ExprKind::Arithmetic(..)
            | ExprKind::Index(..)
            | ExprKind::Slice { .. }
            | ExprKind::Matches(..)
            | ExprKind::Payload(..)
            | ExprKind::Method(_)
            | ExprKind::Receiver
            | ExprKind::Function { .. }
            | ExprKind::Field(..)
            | ExprKind::Builtin(..)
            | ExprKind::Defined(_)
            | ExprKind::Not(_)
            | ExprKind::Compare(..)
            | ExprKind::In(..)
            | ExprKind::Undeclared => TEXT,
            // A tag that is never closed may have swallowed a line break, and has its own error.
            ExprKind::Error(_) => Ends::both(false, None),
        }
    }
}

fn text(text: &str) -> Ends {
    Ends {
        first: End { text: !text.trim_start_matches([' ', '\t']).starts_with('\n'), fence: None },
        last: End { text: !text.ends_with('\n'), fence: None },
        may_be_empty: text.is_empty(),
    }
}
