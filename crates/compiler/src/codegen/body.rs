//! The statements that write a prompt's text.

use prompt_core::program::own::OwnOp;
use prompt_core::program::types::Type;
use prompt_core::program::{Expr, Node};

use super::function::Function;
use super::operand::Operand;
use super::runs::{Run, runs};
use super::trimming::{Reachable, Trimming};
use super::writer::Writer as _;

/// Past this, `else if` would nest deeper than rustc likes.
const LONGEST_CHAIN: usize = 32;
/// Each is a variable that lives through the whole function, which a very long prompt is divided to avoid.
const MOST_BOUND: usize = 32;

/// Whether `nodes` have messages or cache points, whose places the caller may ask for.
pub(super) fn uses_marks(nodes: &[Node]) -> bool {
    nodes.iter().any(|node| node.contains(&Node::is_mark))
}

/// Whether `expr` is a field of a Rust value as a scalar or a list, and so can be read before its place.
pub(super) fn is_field_read(expr: &Expr) -> bool {
    let mut steps = std::iter::successors(Some(expr), |expr| expr.operands().first().copied());
    matches!(steps.next().and_then(Expr::own_op), Some(OwnOp::Scalar(_) | OwnOp::Items(_)))
        && steps.all(|step| {
            matches!(step, Expr::Variable(_))
                || matches!(step.own_op(), Some(OwnOp::Field(_) | OwnOp::Unwrap))
        })
}

impl Function<'_> {
    pub fn body(&mut self, nodes: &[Node]) {
        self.bound.clear();
        self.inline_scope(|function| function.bind(nodes));
        self.reserve(nodes);
        if uses_marks(nodes) {
            self.line("let mut chat = __p::Chat::new(marks);");
        }
        self.untrimmed(nodes);
    }

    /// Reads each Rust value that `nodes` always print or loop over. Sizing and writing then share the one reading.
    fn bind(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Trim(body) | Node::Message(_, body) => self.bind(body),
                Node::Print(expr) | Node::For(expr, ..)
                    if is_field_read(expr) && self.bound.len() < MOST_BOUND =>
                {
                    let mut value = self.operand(expr);
                    if value.is_scalar() && self.bound.iter().all(|(known, _)| known != expr) {
                        let name = self.fresh("own");
                        self.line(format_args!("let {name} = {};", value.scalar()));
                        value = Operand::of_scalar(name);
                    }
                    self.bound.push((expr.clone(), value));
                }
                _ => {}
            }
        }
    }

    /// Writes `nodes` with locals of their own.
    pub fn untrimmed(&mut self, nodes: &[Node]) {
        self.frame(|function| function.nodes(nodes, Reachable::NEVER));
    }

    fn nodes(&mut self, nodes: &[Node], outer: Reachable) {
        let all: Vec<(&Node, Reachable)> =
            nodes.iter().zip(Trimming(&self.program.text).reachable(nodes, outer)).collect();
        for Run { range, is_outlined } in runs(nodes) {
            if is_outlined {
                self.outlined(|function| function.run(&all[range]));
            } else {
                self.run(&all[range]);
            }
        }
    }

    fn run(&mut self, mut nodes: &[(&Node, Reachable)]) {
        while let [(node, reachable), rest @ ..] = nodes {
            let reachable = *reachable;
            nodes = rest;
            // Most of a prompt is such pairs, and one call for each is less for rustc to check.
            if let Node::Text(from, to) = node
                && let [(Node::Print(value @ Expr::Variable(at)), next), rest @ ..] = rest
                && *next == Reachable::NEVER
                && matches!(self.fields[*at].ty, Type::Str | Type::Untrusted)
            {
                let value = self.operand(value).code;
                self.line(format_args!("out.text_and(text, {from}, {to}, {value});"));
                nodes = rest;
            } else if let Node::Text(from, to) = node
                && let [(Node::Print(expr), next), rest @ ..] = rest
                && *next == Reachable::NEVER
                && let Some((_, value)) = self.bound.iter().find(|(known, _)| known == expr)
            {
                let value = value.scalar();
                self.line(format_args!("out.text_and_scalar(text, {from}, {to}, {value});"));
                nodes = rest;
            } else if reachable != Reachable::NEVER && matches!(node, Node::Print(_) | Node::Trim(_)) {
                self.block("", |function| {
                    function.line("let from = out.position();");
                    function.node(node, reachable);
                    let edges = function.regions;
                    function.line(format_args!("edges{edges}.value(from, out.position());"));
                });
            } else {
                self.node(node, reachable);
            }
        }
    }

    fn node(&mut self, node: &Node, reachable: Reachable) {
        let write = |function: &mut Self, body: &[Node]| function.nodes(body, reachable);
        match node {
            Node::Text(from, to) => self.line(format_args!("out.text(text, {from}, {to});")),
            Node::Print(expr) => self.print(expr),
            Node::If(branches, otherwise) => self.branches(branches, otherwise, &write),
            Node::For(list, body, otherwise) => self.each(list, body, otherwise, &write),
            Node::Filter(calls, body) if reachable == Reachable::NEVER => {
                self.scope(|function| function.filtered(calls, |function| write(function, body)));
            }
            Node::Filter(calls, body) => self.region(body, Reachable::Always, |function, edges| {
                let calls = function.filter_calls(calls);
                function
                    .line(format_args!("edges{edges}.filter(&mut out, {calls}, &mut edges{});", edges - 1));
            }),
            Node::Trim(body) if !Trimming(&self.program.text).needs_trimming(body) => {
                self.nodes(body, Reachable::NEVER)
            }
            Node::Trim(body) => self.region(body, Reachable::BOTH_ENDS, |function, edges| {
                if uses_marks(body) {
                    function.line(format_args!("let removed = edges{edges}.close(&mut out);"));
                    function.line(format_args!("chat.trimmed(edges{edges}.start, removed, out.position());"));
                } else {
                    function.line(format_args!("edges{edges}.close(&mut out);"));
                }
            }),
            Node::Message(role, body) => {
                self.line("chat.open(&mut out);");
                self.nodes(body, Reachable::NEVER);
                self.line(format_args!("chat.close(__p::Role::{role:?}, out.position());"));
            }
            Node::Suffix(body) => self.block("", |function| {
                function.line("let start = out.position();");
                function.nodes(body, Reachable::NEVER);
                function.line("chat.suffix(&mut out, start);");
            }),
            Node::Let(slot, value) => self.keep(*slot, value),
            Node::Priority(level, body) => {
                self.scope(|function| {
                    let level = function.operand(level).scalar();
                    function.line(format_args!("chat.open_block(out.position(), {level});"));
                });
                write(self, body);
                self.line("chat.close_block(out.position());");
            }
            Node::Cache => self.line("chat.cache(out.position());"),
            Node::Probe(_) => {}
            Node::History => self.line("chat.history();"),
            Node::Media(media) => self.scope(|function| {
                let media = function.operand(media).scalar();
                function.line(format_args!("chat.media(out.position(), {media});"));
            }),
        }
    }

    /// Writes `body` with `Edges` of its own, and then has `close` end those, given their number.
    fn region(&mut self, body: &[Node], reachable: Reachable, close: impl FnOnce(&mut Self, usize)) {
        self.regions += 1;
        let edges = self.regions;
        self.block("", |function| {
            function.line(format_args!("let mut edges{edges} = __p::Edges::open(&out);"));
            function.nodes(body, reachable);
            function.scope(|function| close(function, edges));
        });
        self.regions -= 1;
    }

    pub fn branches(
        &mut self,
        branches: &[(Expr, Vec<Node>)],
        otherwise: &[Node],
        write: &dyn Fn(&mut Self, &[Node]),
    ) {
        if branches.len() > LONGEST_CHAIN {
            return self.block("'chain:", |function| {
                for (test, body) in branches {
                    let test = function.test(test);
                    function.block(format_args!("if {test}"), |function| {
                        write(function, body);
                        function.line("break 'chain;");
                    });
                }
                write(function, otherwise);
            });
        }
        for (at, (test, body)) in branches.iter().enumerate() {
            let test = self.test(test);
            self.block(format_args!("{}if {test}", if at > 0 { "else " } else { "" }), |function| {
                write(function, body)
            });
        }
        if !otherwise.is_empty() {
            self.block("else", |function| write(function, otherwise));
        }
    }

    pub fn each(
        &mut self,
        list: &Expr,
        body: &[Node],
        otherwise: &[Node],
        write: &dyn Fn(&mut Self, &[Node]),
    ) {
        self.scope(|function| {
            let (list, depth) = (function.operand(list), function.loops.len());
            function.block("", |function| {
                function.line(format_args!("let list{depth} = {};", list.slice()));
                function.loops.push(list.element().at(&format!("item{depth}")));
                function.block(
                    format_args!("for (index{depth}, item{depth}) in list{depth}.iter().enumerate()"),
                    |function| function.frame(|function| write(function, body)),
                );
                function.loops.pop();
                if !otherwise.is_empty() {
                    function.block(format_args!("if list{depth}.is_empty()"), |function| {
                        write(function, otherwise)
                    });
                }
            });
        });
    }
}
