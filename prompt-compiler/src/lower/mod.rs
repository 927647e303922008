//! Checks a composed template against its types, and turns it into a program for one model.

mod expr;
mod filters;
mod guards;

use std::collections::{HashMap, HashSet};

use prompt_core::filters::Filter;
use prompt_core::output::chat::SEPARATOR;
use prompt_core::program::types::{Field, Type};
use prompt_core::program::{Expr, Node};
use prompt_core::{Role, Value};

use self::expr::Typed;
use crate::diagnostics::Code;
use crate::diagnostics::{Problem, Report};
use crate::source::{Sources, Span};
use crate::syntax::{self, ExprKind};

/// Fixed text after a volatile value that is worth caching.
const CACHEABLE_BYTES: usize = 4096;

/// A prompt's variables, typed.
#[derive(Default)]
pub(crate) struct Signature {
    pub fields: Vec<Field>,
    /// For each variable that composition numbered, its field.
    pub slots: Vec<Option<usize>>,
    /// For each field, the place that gave it its type, and whether by inference.
    pub origins: Vec<(Span, bool)>,
}

/// Where each piece of source went in a program's text, so that variants share it.
pub(crate) type Pieces = HashMap<Span, usize>;

/// How far a body has got, for the `volatile-prefix` lint.
#[derive(Clone, Copy, Default)]
struct Progress {
    fixed_bytes: usize,
    cache_points: usize,
}

pub(crate) struct Lowerer<'l> {
    sources: &'l Sources,
    report: &'l mut Report,
    signature: &'l Signature,
    models: &'l [String],
    model: usize,
    /// The fixed text of every body so far.
    pub text: String,
    pub pieces: Pieces,
    loops: Vec<Option<Typed>>,
    chain: Vec<Span>,
    /// The optionals that the enclosing tests show to be present.
    present: Vec<Expr>,
    /// Whether the outermost filter block ends by escaping its content.
    in_escaping_block: Option<bool>,
    progress: Progress,
    volatile_uses: Vec<(Span, Progress, Vec<Span>)>,
    /// What filters on literals have taken so far, and the one with which that passed the limit.
    folded_bytes: usize,
    folded_too_much: Option<Span>,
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
            text: String::new(),
            pieces: HashMap::new(),
            loops: Vec::new(),
            chain: Vec::new(),
            present: Vec::new(),
            in_escaping_block: None,
            progress: Progress::default(),
            volatile_uses: Vec::new(),
            folded_bytes: 0,
            folded_too_much: None,
        }
    }

    pub fn body(
        &mut self,
        body: &[syntax::Node],
        suffix: Option<&[syntax::Node]>,
        has_messages: bool,
        model: usize,
    ) -> Vec<Node> {
        (self.model, self.progress) = (model, Progress::default());
        let mut nodes = if has_messages { without_text(self.nodes(body)) } else { self.trimmed(body) };
        if let Some(suffix) = suffix.map(|suffix| self.trimmed(suffix)) {
            let is_user = |node: &Node| matches!(node, Node::Message(Role::User, _));
            match nodes.iter_mut().rev().find(|node| node.holds(&is_user)) {
                _ if !has_messages => nodes = self.joined(nodes, suffix),
                Some(Node::Message(_, last)) => *last = self.joined(std::mem::take(last), suffix),
                _ => nodes.push(Node::Suffix(suffix)),
            }
        }
        self.report_volatile_prefix();
        nodes
    }

    /// Two trimmed texts with a blank line between, which goes if either is empty.
    fn joined(&mut self, mut first: Vec<Node>, second: Vec<Node>) -> Vec<Node> {
        first.push(self.own_text(SEPARATOR));
        first.extend(second);
        vec![Node::Trim(first)]
    }

    fn raise(&mut self, problem: Problem) {
        self.report.add(problem.through(&self.chain));
    }

    fn own_text(&mut self, text: &str) -> Node {
        self.text.push_str(text);
        Node::Text(self.text.len() - text.len(), self.text.len())
    }

    /// Trims now what can be, so that little is left for run time.
    fn trimmed(&mut self, nodes: &[syntax::Node]) -> Vec<Node> {
        let mut nodes = self.nodes(nodes);
        let is_blank = |node: &Node| matches!(node, Node::Text(from, to) if self.text[*from..*to].trim_start().is_empty());
        nodes.truncate(nodes.len() - nodes.iter().rev().take_while(|node| is_blank(node)).count());
        nodes.drain(..nodes.iter().take_while(|node| is_blank(node)).count());
        if let Some(Node::Text(from, to)) = nodes.first_mut() {
            *from = *to - self.text[*from..*to].trim_start().len();
        }
        if let Some(Node::Text(from, to)) = nodes.last_mut() {
            *to = *from + self.text[*from..*to].trim_end().len();
        }
        vec![Node::Trim(nodes)]
    }

    fn nodes(&mut self, nodes: &[syntax::Node]) -> Vec<Node> {
        let mut out = Vec::new();
        self.extend(nodes, &mut out);
        out
    }

    fn extend(&mut self, nodes: &[syntax::Node], out: &mut Vec<Node>) {
        for node in nodes {
            match node {
                syntax::Node::Text(span) => {
                    let text = self.sources.text(*span);
                    let from = *self.pieces.entry(*span).or_insert(self.text.len());
                    if from == self.text.len() {
                        self.text.push_str(text);
                    }
                    self.progress.fixed_bytes += text.len();
                    append(out, Node::Text(from, from + text.len()));
                }
                syntax::Node::Print(expr) => self.print(expr).into_iter().for_each(|node| append(out, node)),
                syntax::Node::If(branches, otherwise) => self.branches(branches, otherwise, out),
                syntax::Node::For(each) => out.extend(self.each(each)),
                syntax::Node::Filter(calls, body) => {
                    let filters = self.block_filters(calls);
                    let outer = self.in_escaping_block;
                    self.in_escaping_block
                        .get_or_insert(matches!(filters.last(), Some(Filter::Xml | Filter::Quote)));
                    out.push(Node::Filter(filters, self.nodes(body)));
                    self.in_escaping_block = outer;
                }
                syntax::Node::Message(_, role, body) => out.push(Node::Message(*role, self.trimmed(body))),
                syntax::Node::Cache(_) => {
                    self.progress.cache_points += 1;
                    out.push(Node::Cache);
                }
                syntax::Node::Included(tag, body) => {
                    self.chain.push(*tag);
                    self.extend(body, out);
                    self.chain.pop();
                }
                syntax::Node::Brace(_) | syntax::Node::Actions(..) | syntax::Node::Include(_) => {}
            }
        }
    }

    fn print(&mut self, expr: &syntax::Expr) -> Option<Node> {
        if matches!(expr.kind, ExprKind::All(_) | ExprKind::Any(_)) {
            // Jinja would print one of the operands, so printing `true` would be a silent misread.
            self.raise(Problem::new(
                Code::Syntax,
                expr.span,
                "printing `and` or `or` is not supported",
                "use `{% if %}`, or `a | default(b)`",
            ));
            return None;
        }
        let value = self.expr(expr)?;
        self.printable(&value, expr.span)?;
        if value.is_tainted() && self.in_escaping_block != Some(true) {
            let help =
                "end its filters with `fence`, `xml` or `json`, so that it cannot close its delimiters";
            let problem = Problem::new(
                Code::UnescapedUntrusted,
                expr.span,
                format!("`{}` prints untrusted text unescaped", self.sources.text(expr.span)),
                help,
            );
            self.raise(self.with_origin(problem, &value));
        }
        let printed = match value.expr {
            Expr::Const(fixed @ (Value::Int(_) | Value::Bool(_))) => Expr::Const(fixed.to_json().into()),
            expr => expr,
        };
        Some(match printed {
            // A literal's own whitespace is deliberate, so one that has any at its ends stays a value.
            Expr::Const(Value::Text(text)) if !text.is_empty() && text.trim() == text => {
                self.progress.fixed_bytes += text.len();
                self.own_text(&text)
            }
            expr => Node::Print(expr),
        })
    }

    /// Branches that build-time values rule out are checked like the rest, then dropped.
    fn branches(
        &mut self,
        branches: &[(syntax::Expr, Vec<syntax::Node>)],
        otherwise: &[syntax::Node],
        out: &mut Vec<Node>,
    ) {
        let known = self.present.len();
        let (mut kept, mut last) = (Vec::new(), None);
        for (test, body) in
            branches.iter().map(|(test, body)| (Some(test), &body[..])).chain([(None, otherwise)])
        {
            let before = (self.progress, self.volatile_uses.len());
            let test = test.map_or(Some(guards::Test::ALWAYS), |test| self.test(test));
            let outer = self.present.len();
            // After an error in a test, what it guards is unknown; assume the best.
            self.present.extend(
                test.as_ref().map_or_else(|| vec![guards::EVERYTHING], |test| test.when_true.clone()),
            );
            let body = self.nodes(body);
            self.present.truncate(outer);
            let Some(test) = test else { continue };
            self.present.extend(test.when_false);
            match test.expr {
                Expr::Const(_) if last.is_none() && test.expr.holds() => last = Some(body),
                expr if last.is_none() && !matches!(expr, Expr::Const(_)) => kept.push((expr, body)),
                _ => {
                    self.progress = before.0;
                    self.volatile_uses.truncate(before.1);
                }
            }
        }
        self.present.truncate(known);
        let last = last.unwrap_or_default();
        if kept.is_empty() {
            last.into_iter().for_each(|node| append(out, node))
        } else {
            out.push(Node::If(kept, last))
        }
    }

    fn each(&mut self, each: &syntax::Loop) -> Option<Node> {
        let list = self.expr(&each.list);
        let item = list.as_ref().and_then(|list| match &list.ty {
            Type::List(item) => Some(list.part(Expr::Item(self.loops.len()), item)),
            _ => self.mismatch(list, each.list.span, "looped over", "loop over a list"),
        });
        let known = self.present.len();
        self.present.extend(list.iter().flat_map(|list| list.needs.clone()));
        self.loops.push(item);
        let body = self.nodes(&each.body);
        self.loops.pop();
        self.present.truncate(known);
        let otherwise = self.nodes(&each.otherwise);
        Some(Node::For(list?.expr, body, otherwise))
    }

    fn report_volatile_prefix(&mut self) {
        let mut reported = HashSet::new();
        for (span, at, chain) in std::mem::take(&mut self.volatile_uses) {
            let after = self.progress.fixed_bytes - at.fixed_bytes;
            let (what, help) = match self.progress.cache_points {
                0 if after > CACHEABLE_BYTES => (
                    "more than 4 KiB of fixed text",
                    "move it after the fixed text, so that providers can cache that",
                ),
                points if points > at.cache_points => {
                    ("`{% cache %}`", "move it after `{% cache %}`, or the cache will never be hit")
                }
                _ => continue,
            };
            let name = self.sources.text(span);
            if reported.insert(name) {
                self.report.add(
                    Problem::new(
                        Code::VolatilePrefix,
                        span,
                        format!("`{name}` is volatile, but comes before {what}"),
                        help,
                    )
                    .through(&chain),
                );
            }
        }
    }
}

fn append(out: &mut Vec<Node>, node: Node) {
    match (out.last_mut(), node) {
        (Some(Node::Text(_, end)), Node::Text(from, to)) if *end == from => *end = to,
        (_, node) => out.push(node),
    }
}

/// Drops the whitespace between messages.
fn without_text(nodes: Vec<Node>) -> Vec<Node> {
    let keep = |node: Node| match node {
        Node::If(branches, otherwise) => Some(Node::If(
            branches.into_iter().map(|(test, body)| (test, without_text(body))).collect(),
            without_text(otherwise),
        )),
        Node::For(list, body, otherwise) => {
            Some(Node::For(list, without_text(body), without_text(otherwise)))
        }
        Node::Message(..) | Node::Cache => Some(node),
        _ => None,
    };
    nodes.into_iter().filter_map(keep).collect()
}
