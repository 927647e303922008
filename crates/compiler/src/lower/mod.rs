//! Checks a resolved template against its types, and turns it into a program for one model.
//!
//! Each expression becomes a [`Typed`]: its program form, with its type, what must be present for it to
//! have a value, and whether it is untrusted. Whatever is known at build time is folded. A program that
//! lowering accepts cannot fail when it runs.

mod builtins;
mod choice;
mod collections;
mod control;
mod errors;
mod escapes;
mod expr;
mod guards;
mod locals;
mod numbers;
mod own;
mod patterns;
mod print;
mod text;
mod trace;
mod typed;

use prompt_core::Role;
use prompt_core::program::types::Field;
use prompt_core::program::{Expr, Node};

use self::control::Pass;
use self::escapes::Output;
use self::locals::Locals;
use self::text::append;
pub(crate) use self::text::{Pieces, TextPool};
pub(crate) use self::trace::Notes;
pub use self::trace::ProbeKind;
use self::typed::Typed;
use crate::checks::caching::Prefix;
use crate::diagnostics::{Report, Reported};
use crate::resolve;
use crate::source::{Sources, Span};

/// A prompt's variables, typed.
#[derive(Default)]
pub(crate) struct Signature {
    pub fields: Vec<Field>,
    /// For each variable that resolution numbered, its field.
    pub slots: Vec<Option<usize>>,
    /// For each field.
    pub origins: Vec<TypeOrigin>,
    /// Why uses of undeclared names have no type.
    pub undeclared: Option<Reported>,
}

/// The place that gave a field its type.
#[derive(Clone, Copy)]
pub(crate) struct TypeOrigin {
    pub span: Span,
    pub is_inferred: bool,
}

pub(crate) struct Lowerer<'l> {
    sources: &'l Sources,
    report: &'l mut Report,
    signature: &'l Signature,
    models: &'l [String],
    model: usize,
    /// The fixed text of every body so far.
    pub text: TextPool,
    /// How many slots for locals the bodies so far need.
    pub slots: usize,
    loops: Vec<Pass>,
    locals: Locals,
    /// The value that the latest method was called on.
    receiver: Typed,
    output: Output,
    /// Whether the nodes are those of an `Expr::Block`.
    is_in_value: bool,
    /// How often a volatile value has been read.
    volatile_reads: usize,
    /// The include tags that lead here.
    chain: Vec<Span>,
    /// The optionals that the enclosing tests show to be present.
    present: Vec<Expr>,
    prefix: Prefix,
    /// What filters on literals have taken so far, and the error once that passes the limit.
    folded_bytes: usize,
    too_large: Option<Reported>,
    pub notes: Notes,
}

impl<'l> Lowerer<'l> {
    pub fn new(
        sources: &'l Sources,
        report: &'l mut Report,
        signature: &'l Signature,
        models: &'l [String],
    ) -> Self {
        Self {
            sources,
            report,
            signature,
            models,
            model: 0,
            text: TextPool::default(),
            slots: 0,
            loops: Vec::new(),
            locals: Locals::default(),
            receiver: Typed::absent(),
            output: Output::default(),
            is_in_value: false,
            volatile_reads: 0,
            chain: Vec::new(),
            present: Vec::new(),
            prefix: Prefix::default(),
            folded_bytes: 0,
            too_large: None,
            notes: Notes::default(),
        }
    }

    pub fn body(
        &mut self,
        body: &[resolve::Node],
        suffix: Option<&[resolve::Node]>,
        has_messages: bool,
        model: usize,
    ) -> Vec<Node> {
        self.model = model;
        self.locals = Locals::default();
        self.output = self.first_output([body, suffix.unwrap_or_default()]);
        let mut nodes = if has_messages { text::without_text(self.nodes(body)) } else { self.trimmed(body) };
        self.output = self.output.restarted();
        if let Some(suffix) = suffix.map(|suffix| self.trimmed(suffix)) {
            let is_user = |node: &Node| matches!(node, Node::Message(Role::User, _));
            match nodes.iter_mut().rev().find(|node| node.contains(&is_user)) {
                _ if !has_messages => nodes = self.text.joined(nodes, suffix),
                Some(Node::Message(_, last)) => *last = self.text.joined(std::mem::take(last), suffix),
                _ => nodes.push(Node::Suffix(suffix)),
            }
        }
        std::mem::take(&mut self.prefix).finish(self.sources, self.report);
        nodes
    }

    fn trimmed(&mut self, nodes: &[resolve::Node]) -> Vec<Node> {
        let nodes = self.nodes(nodes);
        if self.text.keeps_ends { nodes } else { vec![self.text.trimmed(nodes)] }
    }

    fn nodes(&mut self, nodes: &[resolve::Node]) -> Vec<Node> {
        let mut out = Vec::new();
        self.extend(nodes, &mut out);
        out
    }

    fn extend(&mut self, nodes: &[resolve::Node], out: &mut Vec<Node>) {
        for (at, node) in nodes.iter().enumerate() {
            self.probe_piece(node, out);
            let next = if let Some(resolve::Node::Text(text)) = nodes.get(at + 1) {
                self.sources.text(*text)
            } else {
                ""
            };
            match node {
                resolve::Node::Text(span) => {
                    self.prefix.text(span.range().len());
                    self.output.read(self.sources.text(*span));
                    append(out, self.text.piece(*span, self.sources.text(*span)));
                }
                // A placeholder with an error is left out, so that the rest is still checked.
                resolve::Node::Print(expr) => _ = self.print(expr, next, out),
                resolve::Node::If { branches, otherwise, merges, form } => {
                    self.branches(branches, otherwise, merges, form, out)
                }
                resolve::Node::Set { local, value } => self.set(*local, value, out),
                resolve::Node::Exhaustive { span, subject, patterns, is_open } => {
                    _ = self.exhaustive(*span, subject, patterns, *is_open, out)
                }
                resolve::Node::For(each) => self.each(each, out),
                resolve::Node::Filter { calls, body } => out.push(self.filter_block(calls, body, next)),
                resolve::Node::Message { role, body, .. } => {
                    self.output = self.output.restarted();
                    out.push(Node::Message(*role, self.trimmed(body)))
                }
                resolve::Node::Cache(_) => {
                    self.prefix.cache_point();
                    out.push(Node::Cache);
                }
                resolve::Node::History { priority, .. } => {
                    self.prefix.history();
                    let ranked = priority
                        .as_ref()
                        .map(|level| Node::Priority(self.priority(level), vec![Node::History]));
                    out.push(ranked.unwrap_or(Node::History));
                }
                resolve::Node::Priority { level, body, .. } => {
                    // The block may be dropped.
                    let without = self.output.delimiters.clone();
                    out.push(Node::Priority(self.priority(level), self.nodes(body)));
                    self.output.join(without);
                }
                resolve::Node::Media(media) => out.extend(self.media(media)),
                resolve::Node::Included { tag, indent, body } => {
                    self.chain.push(*tag);
                    match indent {
                        Some(indent) => self.indented(self.sources.text(*indent), body, out),
                        None => self.extend(body, out),
                    }
                    self.chain.pop();
                }
            }
        }
    }
}
