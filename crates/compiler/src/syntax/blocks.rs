//! Nests tags into blocks.

use std::rc::Rc;

use prompt_core::{Role, limits, names};

use super::scan::Piece;
use super::tokens::{error, unsupported};
use super::{Arm, Branch, Call, Expr, Loop, Macro, Name, Node, Pattern, Typing, Wanted, With};
use crate::diagnostics::{Help, Problem, Report, Reported};
use crate::source::Span;

/// What one pair of delimiters holds.
#[derive(Debug)]
pub(super) enum Tag {
    /// A node that needs no closing tag.
    Leaf(Node),
    Open(Opener, &'static str),
    Divide(Divider),
    /// `{% endcall %}`, which askama has after a call, and may leave out.
    EndCall,
    Close(String),
    Raw,
    /// A comment, or the end of the text.
    Nothing,
}

#[derive(Debug)]
pub(super) enum Opener {
    /// With an empty body, like all that follow.
    If(Box<Branch>),
    For(Box<Loop>),
    Filter(Vec<Call>),
    Message(Role),
    Priority(Expr),
    Match(Expr),
    Capture(Name),
    With(Box<With>),
    Macro(Box<Macro>),
    Block(Box<Macro>),
    /// A block with an error, kept so that its closing tag is no second error.
    Invalid(Reported),
}

/// A tag that ends one part of a block, and begins the next.
#[derive(Debug)]
pub(super) enum Divider {
    ElseIf(Box<Branch>),
    Else,
    When(Vec<Pattern>),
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
    /// The bodies that are finished. Each was ended by the divider at the same position.
    bodies: Vec<Vec<Node>>,
    dividers: Vec<Divider>,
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

    /// Ends the block with its `last` body, at the tag `end`, and returns the nodes outside it.
    fn close(self, last: Vec<Node>, end: Span) -> Vec<Node> {
        let Self { span, opener, mut outside, bodies, dividers, .. } = self;
        let mut bodies = bodies.into_iter().chain([last]);
        let body = bodies.next().unwrap_or_default();
        let (mut later_branches, mut arms, mut otherwise) = (Vec::new(), Vec::new(), Vec::new());
        for (divider, body) in dividers.into_iter().zip(bodies) {
            match divider {
                Divider::ElseIf(branch) => later_branches.push(Branch { body, ..*branch }),
                Divider::When(patterns) => arms.push(Arm { patterns, body }),
                Divider::Else if matches!(opener, Opener::Match(_)) => {
                    arms.push(Arm { patterns: Vec::new(), body })
                }
                Divider::Else => otherwise = body,
            }
        }
        outside.push(match opener {
            Opener::If(first) => Node::If {
                branches: [Branch { body, ..*first }].into_iter().chain(later_branches).collect(),
                otherwise,
            },
            Opener::For(each) => Node::For(Box::new(Loop { body, otherwise, ..*each })),
            Opener::Filter(calls) => Node::Filter { calls, body },
            Opener::Message(role) => Node::Message { span, role, body },
            Opener::Priority(level) => Node::Priority { span, level, body },
            Opener::Match(subject) => Node::Match { span, subject, arms },
            Opener::Capture(name) => Node::Capture { name, body },
            Opener::With(with) => Node::With(Box::new(With { body, otherwise, ..*with })),
            Opener::Macro(head) => Node::Macro(Rc::new(Macro { span: span.to(end), body, ..*head })),
            Opener::Block(head) => Node::Block(Rc::new(Macro { span: span.to(end), body, ..*head })),
            Opener::Invalid(reported) => Node::Error { reported, body },
        });
        outside
    }

    fn unclosed(&self, report: &mut Report) {
        if !matches!(self.opener, Opener::Invalid(_)) {
            report.add(*unsupported(
                self.span,
                format!("this `{}` is never closed", self.name),
                format!("add {}", self.closing_tag()),
            ));
        }
    }
}

pub(super) fn nest(pieces: Vec<Piece>, source: &str, report: &mut Report) -> Vec<Node> {
    let mut nodes: Vec<Node> = Vec::new();
    let mut open: Vec<Block> = Vec::new();
    let mut end = None;
    for Piece { text, span, tag, .. } in pieces {
        let follows_call = matches!(nodes.last(), Some(Node::Print(_))) && is_blank(source, text);
        end = Some(span);
        if text.start < text.end && !(follows_call && matches!(tag, Tag::EndCall)) {
            nodes.push(Node::Text(text));
        }
        match tag {
            Tag::Nothing | Tag::Raw => {}
            Tag::Leaf(Node::Typing(typing)) => place_cursor(*typing, open.last_mut(), &mut nodes),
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
                bodies: Vec::new(),
                dividers: Vec::new(),
            }),
            Tag::EndCall if follows_call => {}
            Tag::EndCall => {
                let help = "capture the text with `{% set text %}…{% endset %}`, and pass it as an argument";
                report.add(*error(span, "a `call` with a body is not supported", help));
            }
            Tag::Divide(divider) => divide(open.last_mut(), &mut nodes, divider, span, source, report),
            Tag::Close(closer) => {
                let matching = open.iter().rposition(|block| block.closer() == closer);
                match (matching, open.last()) {
                    (Some(_), _) | (None, Some(Block { opener: Opener::Invalid(_), .. })) => {}
                    (None, Some(block)) => {
                        let help = match names::closest_within(&closer, [block.closer().as_str()], 1) {
                            Some(near) => Help::near(&closer, near),
                            None => format!("write {}", block.closing_tag()).into(),
                        };
                        let problem =
                            error(span, format!("`{closer}` does not close `{}`", block.name), help);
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
                    nodes = block.close(nodes, span);
                }
            }
        }
    }
    while let Some(block) = open.pop() {
        block.unclosed(report);
        let end = end.unwrap_or(block.span);
        nodes = block.close(nodes, end);
    }
    nodes
}

/// Adds what only the innermost open `block` can say about the cursor.
fn place_cursor(mut typing: Typing, block: Option<&mut Block>, nodes: &mut Vec<Node>) {
    let place = match (&typing.wanted, block) {
        (Wanted::Tag(_), Some(block)) if !block.name.starts_with('#') => {
            typing.wanted = Wanted::Tag(Some(block.closer()));
            // What stands before a match's first arm is dropped.
            &mut block.outside
        }
        (Wanted::Choice, Some(Block { opener: Opener::Match(subject), outside, .. }))
            if typing.subject.is_none() =>
        {
            typing.subject = Some(subject.clone());
            outside
        }
        _ => nodes,
    };
    place.push(Node::Typing(Box::new(typing)));
}

fn is_blank(source: &str, span: Span) -> bool {
    source[span.range()].trim().is_empty()
}

fn divide(
    block: Option<&mut Block>,
    nodes: &mut Vec<Node>,
    divider: Divider,
    span: Span,
    source: &str,
    report: &mut Report,
) {
    let (word, home) = match divider {
        Divider::ElseIf(_) => ("elif", "an `if`"),
        Divider::Else => ("else", "an `if`"),
        Divider::When(_) => ("when", "a `match`"),
    };
    let Some(block) = block else {
        return report.add(*unsupported(
            span,
            format!("`{word}` is outside any block"),
            format!("put it inside {home}"),
        ));
    };
    let fits = match (&block.opener, &divider) {
        (Opener::Invalid(_), _) => return,
        (Opener::With(with), Divider::Else) => with.context.is_some(),
        (Opener::If(_), Divider::ElseIf(_) | Divider::Else)
        | (Opener::For(_), Divider::Else)
        | (Opener::Match(_), Divider::When(_) | Divider::Else) => true,
        _ => false,
    };
    let has_output = || nodes.iter().any(|node| !matches!(node, Node::Text(text) if is_blank(source, *text)));
    let message = if matches!(block.dividers.last(), Some(Divider::Else)) {
        format!("`{word}` cannot follow `else`")
    } else if !fits {
        format!("`{}` takes no `{word}`", block.name)
    } else {
        if matches!(block.opener, Opener::Match(_)) && block.bodies.is_empty() && has_output() {
            report.add(*error(
                block.span,
                "the text before the first `when` would be lost",
                "move it above `match`, or into an arm",
            ));
        }
        block.bodies.push(std::mem::take(nodes));
        return block.dividers.push(divider);
    };
    let help = format!("remove it, or first end the block with {}", block.closing_tag());
    report.add(error(span, message, help).see(block.span, "the block opens here"));
}
