//! A program's fixed text, and the trimming that can be done at build time.

use std::collections::HashMap;

use prompt_core::output::chat::SEPARATOR;
use prompt_core::program::Node;

use crate::source::Span;

/// Where each piece of source went in a program's text.
pub(crate) type Pieces = HashMap<Span, usize>;

/// The fixed text of all a prompt's variants, which share each piece of source.
#[derive(Default)]
pub(crate) struct TextPool {
    pub all: String,
    pub pieces: Pieces,
    /// Whether nothing is trimmed, as under `trim_ends = false`.
    pub keeps_ends: bool,
}

impl TextPool {
    /// The node for `text`, which was written at `span`.
    pub(super) fn piece(&mut self, span: Span, text: &str) -> Node {
        let from = *self.pieces.entry(span).or_insert(self.all.len());
        if from == self.all.len() {
            self.all.push_str(text);
        }
        Node::Text(from, from + text.len())
    }

    /// The node for text that the compiler made.
    pub(super) fn add(&mut self, text: &str) -> Node {
        self.all.push_str(text);
        Node::Text(self.all.len() - text.len(), self.all.len())
    }

    /// The text of `nodes`, if they are nothing else.
    pub(super) fn fixed(&self, nodes: &[Node]) -> Option<String> {
        nodes
            .iter()
            .map(|node| if let Node::Text(from, to) = node { Some(&self.all[*from..*to]) } else { None })
            .collect()
    }

    /// Two trimmed texts with a blank line between, which goes if either is empty.
    pub(super) fn joined(&mut self, mut first: Vec<Node>, second: Vec<Node>) -> Vec<Node> {
        first.push(self.add(SEPARATOR));
        first.extend(second);
        if self.keeps_ends { first } else { vec![Node::Trim(first)] }
    }

    /// Trims now what can be, so that little is left for run time.
    pub(super) fn trimmed(&self, mut nodes: Vec<Node>) -> Node {
        let is_blank = |node: &Node| matches!(node, Node::Text(from, to) if self.all[*from..*to].trim_start().is_empty());
        let writes = |node: &Node| !is_blank(node) && !matches!(node, Node::Let(..) | Node::Probe(_));
        let first = nodes.iter().position(writes).unwrap_or(nodes.len());
        let last = nodes.iter().rposition(writes).unwrap_or(0);
        if let Some(Node::Text(from, to)) = nodes.get_mut(first) {
            *from = *to - self.all[*from..*to].trim_start().len();
        }
        if let Some(Node::Text(from, to)) = nodes.get_mut(last) {
            *to = *from + self.all[*from..*to].trim_end().len();
        }
        let mut positions = 0..;
        nodes.retain(|node| {
            positions.next().is_some_and(|at| (first..=last).contains(&at))
                || matches!(node, Node::Let(..) | Node::Probe(_))
        });
        Node::Trim(nodes)
    }
}

pub(super) fn append(out: &mut Vec<Node>, node: Node) {
    match (out.last_mut(), node) {
        (Some(Node::Text(_, end)), Node::Text(from, to)) if *end == from => *end = to,
        (_, node) => out.push(node),
    }
}

/// Drops the whitespace between messages.
pub(super) fn without_text(nodes: Vec<Node>) -> Vec<Node> {
    let keep = |node: Node| match node {
        Node::If(branches, otherwise) => Some(Node::If(
            branches.into_iter().map(|(test, body)| (test, without_text(body))).collect(),
            without_text(otherwise),
        )),
        Node::For(list, body, otherwise) => {
            Some(Node::For(list, without_text(body), without_text(otherwise)))
        }
        Node::Priority(level, body) => Some(Node::Priority(level, without_text(body))),
        Node::Message(..) | Node::Cache | Node::History | Node::Media(_) | Node::Probe(_) | Node::Let(..) => {
            Some(node)
        }
        Node::Text(..) | Node::Print(_) | Node::Filter(..) | Node::Trim(_) | Node::Suffix(_) => None,
    };
    nodes.into_iter().filter_map(keep).collect()
}
