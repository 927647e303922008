//! That a value's escape suits the delimiters that the template has opened round it.
//!
//! It needs to know which values are untrusted, so lowering calls it. It follows every path through the
//! template, and keeps the few different things that may be open at each point.

use std::collections::HashSet;

use prompt_core::filters::table::{FENCE, XML};
use prompt_core::markdown::Fence;

use super::Context;
use crate::builtins::Operation;
use crate::diagnostics::{Code, Report};
use crate::resolve::{Call, ExprKind, Node};
use crate::source::{Sources, Span};

/// Real templates have one or two.
const MOST_PATHS: usize = 32;
/// Enough of a line to tell whether it is a fence.
const LONGEST_LINE: usize = 100;

/// What the template's own text has left open on one path.
#[derive(Clone, Default, PartialEq)]
struct Open {
    fence: Fence,
    /// The line so far if it may be a fence, and otherwise a letter that stands for it.
    line: String,
    /// A single quote or a backtick that is open in this line.
    quote: Option<char>,
    /// Whether that quote is round an attribute's value, which may go on in the next line.
    is_attribute: bool,
    /// Three backticks or single quotes that are open, and that Markdown would not take for a fence.
    triple: Option<char>,
    /// The last character, where that is punctuation, or else `a` or a space.
    last: Option<char>,
}

impl Open {
    /// If `text` starts with three of `mark` that open or close a block, reads them and gives the rest.
    fn triple<'t>(&mut self, mark: char, text: &'t str) -> Option<&'t str> {
        let rest = text.strip_prefix("```").or(text.strip_prefix("'''"))?.trim_start_matches(mark);
        // Only a language may follow the marks that open a block. Otherwise the sentence is about them.
        let ends_line =
            rest.trim_start_matches(char::is_alphanumeric).trim_start_matches(' ').starts_with('\n');
        let is_fence = self.fence.is_open() || (mark == '`' && !self.line.starts_with('a'));
        self.triple = match self.triple {
            Some(open) if open == mark => None,
            None if !is_fence && self.quote.is_none() && (ends_line || rest.is_empty()) => Some(mark),
            _ => return None,
        };
        self.line.push('a');
        Some(rest)
    }

    fn read(&mut self, text: &str) {
        let mut rest = text;
        while let Some(next) = rest.chars().next() {
            if let Some(after) = self.triple(next, rest) {
                rest = after;
                continue;
            }
            rest = &rest[next.len_utf8()..];
            if next == '\n' {
                self.fence.is_prose(&self.line);
                *self = Self {
                    line: String::new(),
                    quote: self.quote.filter(|_| self.is_attribute),
                    last: None,
                    ..*self
                };
                continue;
            }
            match self.line.chars().next() {
                None if matches!(next, '`' | '~') => self.line.push(next),
                None if !next.is_whitespace() => self.line.push('a'),
                Some('`' | '~') if self.line.len() < LONGEST_LINE => self.line.push(next),
                _ => {}
            }
            // An apostrophe, as in "it's" or "the '90s", opens nothing.
            let starts_word =
                self.last.is_none_or(|last| " =([{:,".contains(last) || (rest.is_empty() && last != 'a'));
            let is_year = self.last != Some('=') && rest.starts_with(|after: char| after.is_ascii_digit());
            let ends_word = !rest.starts_with(char::is_alphanumeric);
            if self.quote.is_none() {
                self.is_attribute = next == '\'' && self.last == Some('=');
            }
            self.quote = match (self.quote, next) {
                (_, '`') if self.last == Some('`') => self.quote,
                (None, '`') => Some(next),
                (None, '\'') if starts_word && !is_year => Some(next),
                (Some('`'), '`') => None,
                (Some('\''), '\'') if ends_word => None,
                (quote, _) => quote,
            };
            self.last = Some(match next {
                _ if next.is_ascii_punctuation() => next,
                _ if next.is_whitespace() => ' ',
                _ => 'a',
            });
        }
    }
}

/// `untrusted` has the place of each placeholder that prints untrusted text, and of the last filter of each block that does.
pub(crate) fn check(nodes: &[Node], untrusted: &HashSet<Span>, sources: &Sources, report: &mut Report) {
    if !untrusted.is_empty() || has_filter(nodes) {
        let context = Context { sources, report, chain: Vec::new() };
        Checker { context, untrusted }.nodes(nodes, vec![Open::default()]);
    }
}

struct Checker<'c> {
    context: Context<'c>,
    untrusted: &'c HashSet<Span>,
}

impl Checker<'_> {
    /// Takes what may be open before `nodes`, and gives what may be open after them.
    fn nodes(&mut self, nodes: &[Node], mut paths: Vec<Open>) -> Vec<Open> {
        for (at, node) in nodes.iter().enumerate() {
            paths = match node {
                Node::Text(span) => after(self.context.sources.text(*span), paths),
                Node::Print(expr) => match &expr.kind {
                    ExprKind::Block(inner) => self.nodes(inner, paths),
                    _ => self.value(node, expr.span, nodes.get(at + 1), paths),
                },
                Node::Filter { calls, body } => match calls.last() {
                    Some(last) if [Operation::Json, Operation::Text(&XML)].contains(&last.operation) => {
                        self.value(node, last.span, nodes.get(at + 1), paths)
                    }
                    _ => self.nodes(body, paths),
                },
                Node::If { .. } | Node::For(_) | Node::Priority { .. } => {
                    let bodies = node.children().into_iter();
                    distinct(bodies.flat_map(|body| self.nodes(body, paths.clone())))
                }
                Node::Message { body, .. } => {
                    self.nodes(body, vec![Open::default()]);
                    paths
                }
                Node::Included { tag, body, .. } => {
                    self.context.chain.push(*tag);
                    let paths = self.nodes(body, paths);
                    self.context.chain.pop();
                    paths
                }
                Node::Set { value, .. } => {
                    if let ExprKind::Block(inner) = &value.kind {
                        self.nodes(inner, vec![Open::default()]);
                    }
                    paths
                }
                Node::Cache(_) | Node::History { .. } | Node::Media(_) | Node::Exhaustive { .. } => paths,
            };
        }
        paths
    }

    fn value(&mut self, node: &Node, span: Span, next: Option<&Node>, paths: Vec<Open>) -> Vec<Open> {
        let (filter, is_untrusted) = (last_filter(node), self.untrusted.contains(&span));
        let is = |operation: Operation| filter.is_some_and(|call| call.operation == operation);
        let closes_quotes =
            matches!(next, Some(Node::Text(text)) if self.context.sources.text(*text).starts_with('"'));
        for open in &paths {
            let (code, message, help) = match open
                .quote
                .or(open.triple.filter(|mark| *mark == '\'' || !is(Operation::Json)))
            {
                _ if open.fence.is_open() && is(Operation::Text(&FENCE)) => (
                    if is_untrusted { Code::UnescapedUntrusted } else { Code::WrongEscape },
                    "`fence` writes its own backticks, which close the template's and leave the value outside",
                    "remove the lines of backticks round it",
                ),
                // JSON has no line that starts with a backtick.
                _ if open.fence.is_open() && is_untrusted && !is(Operation::Json) => (
                    Code::UnescapedUntrusted,
                    "this untrusted text can close the template's code fence",
                    "remove the template's fence, and end the value's filters with `fence`",
                ),
                Some('\'') if is_untrusted => (
                    Code::UnescapedUntrusted,
                    "this untrusted text can close the single quotes round it",
                    "write double quotes round `xml`, or no quotes round `json`",
                ),
                Some(_) if is_untrusted => (
                    Code::UnescapedUntrusted,
                    "this untrusted text can close the backticks round it",
                    "remove the backticks, or put the value on a line of its own with `fence`",
                ),
                _ if is(Operation::Json) && open.last == Some('"') && closes_quotes => (
                    Code::WrongEscape,
                    "`json` writes its own quotes, so these make broken JSON",
                    "remove the quotes round it",
                ),
                _ => continue,
            };
            self.context.raise(code, filter.map_or(span, |call| call.span), message, help);
        }
        after("a", paths)
    }
}

fn after(text: &str, mut paths: Vec<Open>) -> Vec<Open> {
    paths.iter_mut().for_each(|open| open.read(text));
    distinct(paths.into_iter())
}

fn distinct(paths: impl Iterator<Item = Open>) -> Vec<Open> {
    let mut kept = Vec::new();
    for open in paths {
        if kept.len() < MOST_PATHS && !kept.contains(&open) {
            kept.push(open);
        }
    }
    kept
}

fn has_filter(nodes: &[Node]) -> bool {
    nodes.iter().any(|node| last_filter(node).is_some() || node.children().into_iter().any(has_filter))
}

fn last_filter(node: &Node) -> Option<&Call> {
    if let Node::Filter { calls, .. } = node {
        calls.last()
    } else if let Node::Print(expr) = node
        && let ExprKind::Builtin(_, call) = &expr.kind
    {
        Some(call)
    } else {
        None
    }
}
