//! Where messages and cache points may stand, and that no text is outside every message.

use super::Context;
use crate::diagnostics::Code;
use crate::resolve::Node;
use crate::source::Span;

/// Anthropic's limit on a request.
const MOST_CACHE_POINTS: usize = 4;

/// Returns whether message tags divide `body`.
pub(super) fn check(context: &mut Context<'_>, body: &[Node], suffix: Option<&[Node]>) -> bool {
    let needs_message = has_messages(body);
    let mut checker = Checker { context, stray_reported: false, cache_points: 0, has_history: false };
    checker.nodes(suffix.unwrap_or_default(), Within { message: true, suffix: true, ..Within::default() });
    checker.nodes(body, Within { needs_message, ..Within::default() });
    needs_message
}

fn has_messages(nodes: &[Node]) -> bool {
    nodes
        .iter()
        .any(|node| matches!(node, Node::Message { .. }) || node.children().into_iter().any(has_messages))
}

#[derive(Clone, Copy, Default)]
struct Within {
    needs_message: bool,
    message: bool,
    suffix: bool,
    filter: bool,
    repeat: bool,
    priority: bool,
}

struct Checker<'c, 'x> {
    context: &'c mut Context<'x>,
    stray_reported: bool,
    /// The most on any path so far.
    cache_points: usize,
    /// Whether any path so far has it.
    has_history: bool,
}

impl Checker<'_, '_> {
    fn nodes(&mut self, nodes: &[Node], within: Within) {
        for node in nodes {
            match node {
                Node::Text(span) => {
                    let visible = self.context.sources.text(*span).trim_start().len();
                    if visible > 0 {
                        self.output(span.at(span.end as usize - visible..span.end as usize), within);
                    }
                }
                Node::Print(expr) => self.output(expr.span, within),
                Node::Set { .. } | Node::Exhaustive { .. } => {}
                Node::If { .. } => {
                    let (before, mut most) = (self.cache_points, 0);
                    let (had_history, mut has_history) = (self.has_history, false);
                    for body in node.children() {
                        (self.cache_points, self.has_history) = (before, had_history);
                        self.nodes(body, within);
                        most = most.max(self.cache_points);
                        has_history |= self.has_history;
                    }
                    (self.cache_points, self.has_history) = (most, has_history);
                }
                Node::For(each) => {
                    self.nodes(&each.body, Within { repeat: true, ..within });
                    self.nodes(&each.otherwise, within);
                }
                Node::Filter { body, .. } => self.nodes(body, Within { filter: true, ..within }),
                Node::Message { span, body, .. } => {
                    if within.message || within.filter {
                        let message = "a message cannot stand inside a message, a filter or the suffix";
                        self.context.raise(Code::Syntax, *span, message, "end the outer block first");
                    }
                    self.stray_reported = false;
                    self.nodes(body, Within { message: true, ..within });
                }
                Node::Cache(span) => self.cache_point(*span, within),
                Node::History { span, .. } => self.history(*span, within),
                Node::Priority { span, body, .. } => {
                    self.priority(*span, within);
                    self.nodes(body, Within { priority: true, ..within });
                }
                Node::Media(media) if within.filter || within.suffix => {
                    self.context.raise(
                        Code::Syntax,
                        media.span,
                        "`media` cannot stand inside a filter or the suffix",
                        "move it into a message",
                    );
                }
                Node::Media(media) => self.output(media.span, within),
                Node::Included { tag, body, .. } => {
                    self.context.chain.push(*tag);
                    self.nodes(body, within);
                    self.context.chain.pop();
                }
            }
        }
    }

    fn cache_point(&mut self, span: Span, within: Within) {
        self.cache_points += 1;
        if within.repeat || within.filter {
            let message = "`cache` cannot stand inside a loop or a filter";
            self.context.raise(Code::Syntax, span, message, "move it after the block");
        } else if self.cache_points > MOST_CACHE_POINTS {
            let message = format!("a prompt can have at most {MOST_CACHE_POINTS} cache points");
            self.context.raise(Code::Syntax, span, &message, "remove one");
        }
    }

    fn priority(&mut self, span: Span, within: Within) {
        if within.priority {
            let help = "end the outer block first, and give each block its own priority";
            self.context.raise(Code::Syntax, span, "`priority` blocks cannot be nested", help);
        } else if within.filter || within.suffix {
            let message = "`priority` cannot stand inside a filter or the suffix";
            self.context.raise(
                Code::Syntax,
                span,
                message,
                "put the filter inside the block, or move the block into the prompt",
            );
        }
    }

    fn history(&mut self, span: Span, within: Within) {
        if within.priority {
            let message = "`history` cannot stand inside a `priority` block";
            self.context.raise(
                Code::Syntax,
                span,
                message,
                "write `{% history priority=1 %}` in place of the block",
            );
        } else if !within.needs_message || within.message || within.repeat || within.filter {
            let help = "put it between two `{% message %}` blocks, outside any loop; without it, the history goes before the last `user` message";
            self.context.raise(Code::Syntax, span, "`history` can stand only between messages", help);
        } else if std::mem::replace(&mut self.has_history, true) {
            self.context.raise(Code::Syntax, span, "a prompt can have `history` only once", "remove one");
        }
    }

    /// Reports the first output in each gap between messages.
    fn output(&mut self, span: Span, within: Within) {
        if within.needs_message && !within.message && !std::mem::replace(&mut self.stray_reported, true) {
            let message = "this is outside every message, so the model would not see it";
            let help = "move it into a `{% message %}`, or make it a `{# comment #}`";
            self.context.raise(Code::TextOutsideMessage, span, message, help);
        }
    }
}
