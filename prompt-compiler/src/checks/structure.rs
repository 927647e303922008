//! Rules about where things stand in a composed template: messages, cache points, fences, the marker.

use prompt_core::filters::Filter;

use crate::diagnostics::Code;
use crate::diagnostics::Problem;
use crate::loader::Session;
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, FilterKind, Node};

/// Anthropic's limit on a request.
const MOST_CACHE_POINTS: usize = 4;

/// Checks one edition, and returns whether message tags divide it.
pub(crate) fn check(
    body: &[Node],
    suffix: Option<&[Node]>,
    marker: Option<&str>,
    session: &mut Session<'_>,
) -> bool {
    let has_messages = has_messages(body);
    let mut checker = Checker {
        session,
        chain: Vec::new(),
        stray_reported: false,
        marker: None,
        marker_found: None,
        cache_points: 0,
    };
    if let Some(suffix) = suffix {
        checker.marker = marker.map(|marker| (marker, None));
        checker.nodes(suffix, Within { message: true, ..Within::default() });
        checker.marker = marker.zip(checker.marker_found).map(|(marker, found)| (marker, Some(found)));
    }
    checker.nodes(body, Within { needs_message: has_messages, ..Within::default() });
    has_messages
}

fn has_messages(nodes: &[Node]) -> bool {
    nodes.iter().any(|node| match node {
        Node::Message(..) => true,
        Node::Text(_) | Node::Print(_) => false,
        other => other.children().into_iter().any(has_messages),
    })
}

#[derive(Clone, Copy, Default)]
struct Within {
    needs_message: bool,
    message: bool,
    filter: bool,
    repeat: bool,
}

/// What may stand at one end of a stretch of output, on any path.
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

struct Checker<'c, 's> {
    session: &'c mut Session<'s>,
    chain: Vec<Span>,
    stray_reported: bool,
    /// The marker to look for, and where the suffix has it once that is known.
    marker: Option<(&'c str, Option<Span>)>,
    marker_found: Option<Span>,
    cache_points: usize,
}

impl Checker<'_, '_> {
    fn raise(&mut self, code: Code, span: Span, message: &str, help: &str) {
        self.session.report.add(Problem::new(code, span, message, help).through(&self.chain));
    }

    fn nodes(&mut self, nodes: &[Node], within: Within) -> Ends {
        let mut all = Ends::EMPTY;
        for node in nodes {
            let next = self.node(node, within);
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
        if before.fence.is_none() && after.fence.is_none() {
            return;
        }
        for fence in
            [before.fence.filter(|_| after.text), after.fence.filter(|_| before.text)].into_iter().flatten()
        {
            self.raise(
                Code::Syntax,
                fence,
                "`fence` must stand alone on its line",
                "put it on a line of its own, with no indentation",
            );
        }
    }

    fn node(&mut self, node: &Node, within: Within) -> Ends {
        match node {
            Node::Text(span) => self.text(*span, within),
            Node::Print(expr) => {
                self.stray(expr.span, within);
                Ends::both(true, self.fence(expr, within))
            }
            Node::If(..) => {
                let (before, mut most) = (self.cache_points, 0);
                let branch = |body: &[Node]| {
                    self.cache_points = before;
                    let ends = self.nodes(body, within);
                    most = most.max(self.cache_points);
                    ends
                };
                let ends = node.children().into_iter().map(branch).reduce(Ends::or);
                self.cache_points = most;
                ends.unwrap_or(Ends::EMPTY)
            }
            Node::For(each) => {
                let body = self.nodes(&each.body, Within { repeat: true, ..within });
                self.adjoin(body.last, body.first);
                body.or(self.nodes(&each.otherwise, within))
            }
            Node::Filter(filters, body) => {
                let inner = self.nodes(body, Within { filter: true, ..within });
                let keeps_ends = filters
                    .iter()
                    .all(|call| !matches!(call.kind, FilterKind::Json | FilterKind::Text(Filter::Trim)));
                if keeps_ends { inner } else { Ends::both(true, None) }
            }
            Node::Message(span, _, body) => {
                if within.message || within.filter {
                    self.raise(
                        Code::Syntax,
                        *span,
                        "a message cannot stand inside a message, a filter or the suffix",
                        "end the outer block first",
                    );
                }
                self.stray_reported = false;
                self.nodes(body, Within { message: true, ..within });
                Ends::both(false, None)
            }
            Node::Cache(span) => {
                self.cache_points += 1;
                if within.repeat || within.filter {
                    self.raise(
                        Code::Syntax,
                        *span,
                        "`cache` cannot stand inside a loop or a filter",
                        "move it after the block",
                    );
                } else if self.cache_points > MOST_CACHE_POINTS {
                    self.raise(
                        Code::Syntax,
                        *span,
                        &format!("a prompt can have at most {MOST_CACHE_POINTS} cache points"),
                        "remove one",
                    );
                }
                Ends::EMPTY
            }
            Node::Included(tag, body) => {
                self.chain.push(*tag);
                let ends = self.nodes(body, within);
                self.chain.pop();
                ends
            }
            Node::Brace(_) | Node::Actions(..) | Node::Include(_) => Ends::EMPTY,
        }
    }

    fn text(&mut self, span: Span, within: Within) -> Ends {
        let source = self.session.sources.whole(span);
        let text = &source[span.range()];
        let start = span.start as usize;
        if within.needs_message && !text.trim_start().is_empty() {
            self.stray(span.at(span.end as usize - text.trim_start().len()..span.end as usize), within);
        }
        if let Some((marker, in_suffix)) = self.marker
            && let Some(found) = text.find(marker).map(|at| span.at(start + at..start + at + marker.len()))
        {
            self.marker_found = Some(found);
            if let Some(in_suffix) = in_suffix {
                let help = "remove it here, or set `suffix: false` in the frontmatter";
                let problem = Problem::new(
                    Code::MarkerInPrompt,
                    found,
                    "the suffix already adds the completion marker",
                    help,
                );
                self.session
                    .report
                    .add(problem.see(in_suffix, "the suffix has it here").through(&self.chain));
            }
        }
        let bytes = text.as_bytes();
        let first = End {
            text: bytes.iter().find(|byte| !matches!(byte, b' ' | b'\t')) != Some(&b'\n'),
            fence: None,
        };
        Ends {
            first,
            last: End { text: bytes.last() != Some(&b'\n'), fence: None },
            may_be_empty: text.is_empty(),
        }
    }

    /// Reports the first output of each stretch between messages.
    fn stray(&mut self, span: Span, within: Within) {
        if within.needs_message && !within.message && !std::mem::replace(&mut self.stray_reported, true) {
            self.raise(
                Code::TextOutsideMessage,
                span,
                "this is outside every message, so the model would not see it",
                "move it into a `{% message %}`, or make it a `{# comment #}`",
            );
        }
    }

    /// The place of the `fence` that `expr` ends with.
    fn fence(&mut self, expr: &Expr, within: Within) -> Option<Span> {
        let ExprKind::Filter(_, call) = &expr.kind else { return None };
        let span = matches!(call.kind, FilterKind::Text(Filter::Fence(_))).then_some(call.span)?;
        if within.filter {
            self.raise(
                Code::Syntax,
                span,
                "`fence` cannot stand inside a `filter` block, which could cut off its end",
                "filter the value instead, as in `x | limit(2000) | fence`",
            );
        }
        Some(span)
    }
}
