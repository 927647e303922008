//! What a placeholder shows of the template's own text.

use std::borrow::Cow;
use std::collections::HashMap;

use prompt_core::filters::capacity;
use prompt_core::limits;
use prompt_core::program::{Expr, FilterCall, Node};
use prompt_core::value::scalar::{AsScalar as _, Scalar};

use super::cases::Case;
use super::paths::VALUE;

pub(super) enum Printed<'p> {
    /// Text that is known only at run time.
    Value,
    Literal(Cow<'p, str>),
    /// Values, with this between them.
    Joined(&'p str),
    OneOf(Vec<&'p Expr>),
    Nodes(&'p [Node]),
    /// What the slot holds.
    Local(usize, &'p Expr),
    Filtered(&'p Expr, &'p [FilterCall]),
}

/// What each slot is given.
pub(super) struct Slots<'p>(HashMap<usize, &'p Expr>);

impl<'p> Slots<'p> {
    pub fn of(nodes: &'p [Node]) -> Self {
        let (mut slots, mut pending) = (HashMap::new(), vec![nodes]);
        while let Some(nodes) = pending.pop() {
            for node in nodes {
                if let Node::Let(slot, value) = node {
                    slots.insert(*slot, value);
                }
                pending.extend(node.children());
                let mut exprs = node.operands();
                while let Some(expr) = exprs.pop() {
                    if let Expr::Block(inner) = expr {
                        pending.push(inner)
                    } else {
                        exprs.extend(expr.operands())
                    }
                }
            }
        }
        Self(slots)
    }

    pub fn printed(&self, expr: &'p Expr, case: &Case<'_>) -> Printed<'p> {
        match expr {
            Expr::Const(value) => Printed::Literal(value.scalar().printed()),
            Expr::Default(a, b) | Expr::Or(a, b) | Expr::And(a, b) => Printed::OneOf(vec![a, b]),
            Expr::Choose(test, yes, no) => Printed::OneOf(match case.decides(test) {
                Some(is_true) => vec![if is_true { yes } else { no }],
                None => vec![yes, no],
            }),
            Expr::Block(nodes) => Printed::Nodes(nodes),
            Expr::Local(slot) => {
                self.0.get(slot).map_or(Printed::Value, |value| Printed::Local(*slot, value))
            }
            Expr::Filter(input, calls) if !matches!(self.printed(input, case), Printed::Value) => {
                Printed::Filtered(input, calls)
            }
            Expr::Join(_, separator) => Printed::Joined(separator),
            Expr::Variable(_)
            | Expr::Item(_)
            | Expr::Key(_)
            | Expr::Loop(..)
            | Expr::Field(..)
            | Expr::Length(_)
            | Expr::Json(_)
            | Expr::Filter(..)
            | Expr::Defined(_)
            | Expr::Not(_)
            | Expr::All(_)
            | Expr::Any(_)
            | Expr::Compare(..)
            | Expr::In(..)
            | Expr::Apply(..)
            | Expr::Index(..)
            | Expr::Slice(..)
            | Expr::Reverse(_)
            | Expr::Select(..)
            | Expr::Project(..)
            | Expr::Own(_) => Printed::Value,
        }
    }
}

/// Finds the text of what has no branches, with `VALUE` for each value.
pub(super) struct Straight<'s, 'p> {
    slots: &'s Slots<'p>,
    case: &'s Case<'s>,
    text: &'s str,
    /// Locals can double at each level, so the search gives up after so many expressions.
    steps_left: usize,
}

impl<'s, 'p> Straight<'s, 'p> {
    pub fn new(slots: &'s Slots<'p>, case: &'s Case<'s>, text: &'s str) -> Self {
        Self { slots, case, text, steps_left: 256 }
    }

    pub fn nodes(&mut self, nodes: &'p [Node]) -> Option<String> {
        let text = |node: &'p Node| match node {
            Node::Text(from, to) => Some(self.text[*from..*to].to_owned()),
            Node::Print(expr) => self.print(expr),
            Node::Let(..) | Node::Probe(_) => Some(String::new()),
            _ => None,
        };
        nodes.iter().map(text).collect()
    }

    pub fn print(&mut self, expr: &'p Expr) -> Option<String> {
        self.steps_left = self.steps_left.checked_sub(1)?;
        match self.slots.printed(expr, self.case) {
            Printed::Value | Printed::Joined(_) => Some(VALUE.to_owned()),
            Printed::Literal(text) => Some(text.into_owned()),
            Printed::Nodes(nodes) => self.nodes(nodes),
            Printed::Local(_, value) => self.print(value),
            Printed::OneOf(_) | Printed::Filtered(..) => None,
        }
    }
}

/// Applies those of `calls` that are known at build time. Escapes can double at each level of nesting,
/// and past the limit the exact text is moot.
pub(super) fn apply<'c>(calls: impl Iterator<Item = &'c FilterCall>, text: &mut String) {
    for call in calls.filter_map(FilterCall::constant) {
        if capacity(&[call], text.len(), Scalar::Text(text)) <= limits::COMPOSED_BYTES {
            call.apply(text, 0);
        }
    }
}
