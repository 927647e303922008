//! Nests tags into blocks.

use prompt_core::{Role, limits};

use super::scan::Piece;
use super::tokens::{error, unsupported};
use super::{Branch, Call, Expr, Loop, Node};
use crate::diagnostics::{Problem, Report, Reported};
use crate::source::Span;

/// What one pair of delimiters holds.
#[derive(Debug)]
pub(super) enum Tag {
    /// A node that needs no closing tag.
    Leaf(Node),
    Open(Opener, &'static str),
    ElseIf(Expr),
    Else,
    Close(String),
    Raw,
    /// A comment, or the end of the text.
    Nothing,
}

#[derive(Debug)]
pub(super) enum Opener {
    If(Expr),
    /// With an empty body.
    For(Box<Loop>),
    Filter(Vec<Call>),
    Message(Role),
    /// A block with an error, kept so that its closing tag is no second error.
    Invalid(Reported),
}

impl Tag {
    /// Stands for a tag with an error. One that `opens` a block still opens it.
    pub fn error(reported: Reported, opens: Option<&'static str>) -> Self {
        match opens {
            Some(name) => Self::Open(Opener::Invalid(reported), name),
            None => Self::Leaf(Node::Error { reported, body: Vec::new() }),
        }
    }
}

struct Block {
    span: Span,
    /// `if` or `#if`, as it was opened.
    name: &'static str,
    opener: Opener,
    /// The nodes before the block, to which it is added when it closes.
    outside: Vec<Node>,
    /// Finished parts, each with the test of the `elif` that ended it, or none for an `else`.
    parts: Vec<(Vec<Node>, Option<Expr>)>,
}

impl Block {
    fn closer(&self) -> String {
        self.name.strip_prefix('#').map_or_else(|| format!("end{}", self.name), |name| format!("/{name}"))
    }

    fn closing_tag(&self) -> String {
        if self.name.starts_with('#') {
            format!("`{{{{{}}}}}`", self.closer())
        } else {
            format!("`{{% {} %}}`", self.closer())
        }
    }

    /// Ends the block with its `last` part, and returns the nodes outside it.
    fn close(self, last: Vec<Node>) -> Vec<Node> {
        let Self { span, opener, mut outside, parts, .. } = self;
        let mut parts = parts.into_iter().chain([(last, None)]);
        let mut next_part = || parts.next().unwrap_or_default();
        match opener {
            Opener::If(first) => {
                let (mut branches, mut test) = (Vec::new(), Some(first));
                while let Some(current) = test {
                    let body;
                    (body, test) = next_part();
                    branches.push(Branch { test: current, body });
                }
                outside.push(Node::If { branches, otherwise: next_part().0 });
            }
            Opener::For(mut each) => {
                (each.body, each.otherwise) = (next_part().0, next_part().0);
                outside.push(Node::For(each));
            }
            Opener::Filter(calls) => outside.push(Node::Filter { calls, body: next_part().0 }),
            Opener::Message(role) => outside.push(Node::Message { span, role, body: next_part().0 }),
            Opener::Invalid(reported) => outside.push(Node::Error { reported, body: next_part().0 }),
        }
        outside
    }

    fn unclosed(&self, report: &mut Report) {
        if !matches!(self.opener, Opener::Invalid(_)) {
            report.add(*unsupported(
                self.span,
                format!("this `{}` is never closed", self.name),
                &format!("add {}", self.closing_tag()),
            ));
        }
    }
}

pub(super) fn nest(pieces: Vec<Piece>, report: &mut Report) -> Vec<Node> {
    let mut nodes: Vec<Node> = Vec::new();
    let mut open: Vec<Block> = Vec::new();
    for Piece { text, span, tag, .. } in pieces {
        if text.start < text.end {
            nodes.push(Node::Text(text));
        }
        match tag {
            Tag::Nothing | Tag::Raw => {}
            Tag::Leaf(node) => nodes.push(node),
            Tag::Open(..) if open.len() >= limits::NESTING => {
                let reported = report.fail(Problem::too_deep(span, "blocks"));
                return vec![Node::Error { reported, body: Vec::new() }];
            }
            Tag::Open(opener, name) => open.push(Block {
                span,
                name,
                opener,
                outside: std::mem::take(&mut nodes),
                parts: Vec::new(),
            }),
            Tag::Else => divide(open.last_mut(), &mut nodes, None, span, report),
            Tag::ElseIf(test) => divide(open.last_mut(), &mut nodes, Some(test), span, report),
            Tag::Close(closer) => {
                let matching = open.iter().rposition(|block| block.closer() == closer);
                match (matching, open.last()) {
                    (Some(_), _) | (None, Some(Block { opener: Opener::Invalid(_), .. })) => {}
                    (None, Some(block)) => {
                        let problem = error(
                            span,
                            format!("`{closer}` does not close `{}`", block.name),
                            format!("write {}", block.closing_tag()),
                        );
                        report.add(problem.see(block.span, "the block opens here"));
                    }
                    (None, None) => report.add(*unsupported(
                        span,
                        format!("`{closer}` closes nothing"),
                        "remove it, or add its opening tag",
                    )),
                }
                let keep = matching.unwrap_or(open.len().saturating_sub(1));
                for (inside, block) in open.drain(keep..).enumerate().rev() {
                    if inside > 0 {
                        block.unclosed(report);
                    }
                    nodes = block.close(nodes);
                }
            }
        }
    }
    while let Some(block) = open.pop() {
        block.unclosed(report);
        nodes = block.close(nodes);
    }
    nodes
}

fn divide(
    block: Option<&mut Block>,
    nodes: &mut Vec<Node>,
    test: Option<Expr>,
    span: Span,
    report: &mut Report,
) {
    let word = if test.is_some() { "elif" } else { "else" };
    let Some(block) = block else {
        return report.add(*unsupported(
            span,
            format!("`{word}` is outside any block"),
            "put it inside an `if`",
        ));
    };
    let after_else = block.parts.last().is_some_and(|(_, next)| next.is_none());
    let message = match (&block.opener, &test) {
        (Opener::Invalid(_), _) => return,
        _ if after_else => format!("`{word}` cannot follow `else`"),
        (Opener::If(_), _) | (Opener::For(..), None) => {
            return block.parts.push((std::mem::take(nodes), test));
        }
        _ => format!("`{}` takes no `{word}`", block.name),
    };
    report.add(
        error(span, message, format!("remove it, or first end the block with {}", block.closing_tag()))
            .see(block.span, "the block opens here"),
    );
}
