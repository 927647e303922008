//! What `set` and macro parameters hold.
//!
//! A constant or a plain place is put wherever the local is read. Anything else is computed once, into
//! a slot. A local that the branches of an `if` set differently becomes a choice after it: each such
//! branch fills a slot of its own as a marker, and the choice asks which marker is there.

use std::collections::HashMap;

use prompt_core::filters::capacity;
use prompt_core::program::own::OwnOp;
use prompt_core::program::{Expr, FilterCall, Node};
use prompt_core::value::scalar::{AsScalar as _, Scalar};
use prompt_core::{Value, limits};

use super::Lowerer;
use super::typed::{Typed, text_type};
use crate::diagnostics::{Checked, Code, Problem};
use crate::resolve::{self, Merge};
use crate::source::Span;

/// How long a chain of locals may be, in levels of expression. Contracts follow it by recursion.
const DEEPEST: usize = 512;
/// What a run-time value counts for, in bytes.
const VALUE_BYTES: usize = 8;

#[derive(Default)]
pub(super) struct Locals {
    /// By the number that resolution gave each.
    values: HashMap<usize, Local>,
    /// By slot.
    extents: Vec<Extent>,
}

#[derive(Clone)]
struct Local {
    value: Checked<Typed>,
    span: Span,
    is_volatile: bool,
}

/// One branch of an `if`.
pub(super) struct Outcome {
    pub nodes: Vec<Node>,
    /// What it leaves in each local that the `if` sets.
    values: Vec<Option<Local>>,
    marker: Option<usize>,
}

/// How large a value is with every local in it written out.
#[derive(Clone, Copy, Default)]
struct Extent {
    bytes: usize,
    depth: usize,
}

impl Lowerer<'_> {
    pub(super) fn set(&mut self, local: usize, written: &resolve::Expr, out: &mut Vec<Node>) {
        // A volatile value spoils the cache where it is printed, and not where it is named.
        let (before, reads) = (self.prefix.position(), self.volatile_reads);
        let value = self.expr(written).and_then(|value| self.store(value, written.span, out));
        self.prefix.rewind(before);
        self.locals
            .values
            .insert(local, Local { value, span: written.span, is_volatile: self.volatile_reads > reads });
    }

    pub(super) fn local(&mut self, local: usize, span: Span) -> Checked<Typed> {
        let Some(Local { value, is_volatile, .. }) = self.locals.values.get(&local).cloned() else {
            return Ok(Typed::absent());
        };
        if is_volatile {
            self.read_volatile(span);
        }
        let value = value?;
        // Each use has its own copy of a constant.
        self.spend(value.expr.constant().map_or(0, constant_bytes), span)?;
        Ok(value)
    }

    pub(super) fn read_volatile(&mut self, span: Span) {
        self.volatile_reads += 1;
        self.prefix.volatile(span, &self.chain);
    }

    fn store(&mut self, value: Typed, span: Span, out: &mut Vec<Node>) -> Checked<Typed> {
        let extent = self.locals.extent(&value.expr);
        if extent.bytes > limits::COMPOSED_BYTES || extent.depth > DEEPEST {
            let message = "this value is built from too many others";
            return Err(self.fail(Problem::new(
                Code::Limit,
                span,
                message,
                "compute it in Rust, and pass it as a variable",
            )));
        }
        if is_plain(&value.expr) {
            return Ok(value);
        }
        let is_present = self.is_present(&value);
        let slot = self.slot(extent);
        out.push(Node::Let(slot, value.expr));
        let kept = Typed { expr: Expr::Local(slot), needs: Vec::new(), ..value };
        Ok(if is_present { kept } else { kept.optional() })
    }

    /// A slot whose value is never printed.
    pub(super) fn unread_slot(&mut self) -> usize {
        self.slot(Extent::default())
    }

    fn slot(&mut self, extent: Extent) -> usize {
        self.locals.extents.push(extent);
        self.slots = self.slots.max(self.locals.extents.len());
        self.locals.extents.len() - 1
    }

    /// Lowers one branch, and then gives the locals that it set their earlier values again.
    pub(super) fn branch(&mut self, body: &[resolve::Node], merges: &[Merge]) -> Outcome {
        let earlier: Vec<Option<Local>> =
            merges.iter().map(|merge| self.locals.values.get(&merge.local).cloned()).collect();
        let nodes = if self.is_unreachable() { Vec::new() } else { self.nodes(body) };
        let restore = |(merge, earlier): (&Merge, Option<Local>)| {
            let mut left = self.locals.values.insert(merge.local, earlier?)?;
            if let Ok(value) = &mut left.value
                && self.is_present(value)
            {
                value.needs.clear();
            }
            Some(left)
        };
        Outcome { nodes, values: merges.iter().zip(earlier).map(restore).collect(), marker: None }
    }

    /// Gives each local the value that the branch taken left. Returns the nodes that must follow the `if`.
    pub(super) fn merge(&mut self, merges: &[Merge], outcomes: &mut [Outcome]) -> Vec<Node> {
        let mut after = Vec::new();
        let Some((last, others)) = outcomes.split_last_mut() else { return after };
        for (at, merge) in merges.iter().enumerate().filter(|(_, merge)| merge.is_read.get()) {
            let Some(mut merged) = last.values[at].take() else { continue };
            let fallback = merged.value.clone();
            for outcome in others.iter_mut().rev() {
                let Some(Local { value, span, is_volatile }) = outcome.values[at].take() else { continue };
                merged.is_volatile |= is_volatile;
                merged.value = merged.value.and_then(|rest| {
                    let value = value?;
                    if fallback.as_ref().is_ok_and(|same| {
                        same.expr == value.expr && (value.needs.is_empty() || !same.needs.is_empty())
                    }) {
                        return Ok(rest);
                    }
                    let was_taken = Expr::Defined(Box::new(Expr::Local(self.marker(outcome))));
                    let choice = self.choice(was_taken, value, rest, span)?;
                    self.store(choice, span, &mut after)
                });
            }
            self.locals.values.insert(merge.local, merged);
        }
        after
    }

    fn marker(&mut self, outcome: &mut Outcome) -> usize {
        *outcome.marker.get_or_insert_with(|| {
            let slot = self.unread_slot();
            outcome.nodes.push(Node::Let(slot, Expr::Const(true.into())));
            slot
        })
    }

    /// The text of `nodes`, as a value.
    pub(super) fn capture(&mut self, nodes: &[resolve::Node], span: Span) -> Checked<Typed> {
        let (expr, trust) = self.kept(|lowerer| lowerer.block(nodes, span));
        Ok(Typed { trust, ..Typed::new(expr?, text_type(trust)) })
    }

    /// The expression that gives the text of `nodes`.
    pub(super) fn block(&mut self, nodes: &[resolve::Node], span: Span) -> Checked<Expr> {
        let (before, reads) = (self.prefix.position(), self.volatile_reads);
        let outer = std::mem::replace(&mut self.is_in_value, true);
        let nodes = self.nodes(nodes);
        self.is_in_value = outer;
        self.prefix.rewind(before);
        if self.volatile_reads > reads {
            self.read_volatile(span);
        }
        if nodes.iter().any(|node| node.contains(&Node::is_mark)) {
            let message =
                "text that is kept as a value cannot hold a message, a cache point or a `priority` block";
            return Err(self.fail(Problem::new(
                Code::Syntax,
                span,
                message,
                "print it directly, with no filter or `set`",
            )));
        }
        let fixed = |node: &Node| match node {
            Node::Print(Expr::Const(value)) => Some(value.scalar().printed().into_owned()),
            other => self.text.fixed(std::slice::from_ref(other)),
        };
        let text: Option<String> = nodes.iter().map(fixed).collect();
        Ok(text.map_or(Expr::Block(nodes), |text| Expr::Const(text.into())))
    }
}

impl Locals {
    fn extent(&self, expr: &Expr) -> Extent {
        if let Expr::Local(slot) = expr {
            return self.extents[*slot];
        }
        if let Expr::Block(nodes) = expr {
            return self.nodes(nodes);
        }
        let inner = expr
            .operands()
            .into_iter()
            .map(|operand| self.extent(operand))
            .fold(Extent::default(), Extent::or);
        let bytes = if let Expr::Filter(_, calls) = expr {
            grown(calls, inner.bytes)
        } else {
            expr.constant().map_or(inner.bytes.max(VALUE_BYTES), constant_bytes)
        };
        Extent { bytes, depth: inner.depth + 1 }
    }

    fn nodes(&self, nodes: &[Node]) -> Extent {
        let of_node = |node: &Node| match node {
            Node::Text(from, to) => Extent { bytes: to - from, depth: 0 },
            Node::Print(expr) => self.extent(expr),
            _ => node.children().into_iter().map(|body| self.nodes(body)).fold(Extent::default(), Extent::or),
        };
        nodes.iter().map(of_node).fold(Extent::default(), |sum, each| Extent {
            bytes: sum.bytes.saturating_add(each.bytes),
            depth: sum.depth.max(each.depth + 1),
        })
    }
}

impl Extent {
    fn or(self, other: Self) -> Self {
        Self { bytes: self.bytes.max(other.bytes), depth: self.depth.max(other.depth) }
    }
}

/// The size of plain text of `bytes` after `calls`. What they could make of the worst text would soon pass any limit.
fn grown(calls: &[FilterCall], bytes: usize) -> usize {
    let calls: Vec<_> = calls.iter().filter_map(FilterCall::constant).collect();
    capacity(&calls, 0, Scalar::None).saturating_add(bytes)
}

fn constant_bytes(value: &Value<'_>) -> usize {
    value.as_list().map_or(value.scalar().size(), |items| {
        items.iter().map(|item| constant_bytes(item) + VALUE_BYTES).sum()
    })
}

/// Whether reading `expr` again costs no more than reading a slot.
fn is_plain(expr: &Expr) -> bool {
    let is_read = matches!(
        expr,
        Expr::Const(_)
            | Expr::Variable(_)
            | Expr::Item(_)
            | Expr::Key(_)
            | Expr::Loop(..)
            | Expr::Local(_)
            | Expr::Field(..)
    );
    let is_declared_default = matches!(expr, Expr::Default(_, fallback) if fallback.constant().is_some());
    let is_own_read = matches!(expr.own_op(), Some(OwnOp::Field(_) | OwnOp::Unwrap | OwnOp::Payload(..)));
    (is_read || is_own_read || is_declared_default) && expr.operands().into_iter().all(is_plain)
}
