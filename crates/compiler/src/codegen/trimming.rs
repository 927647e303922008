//! Where trimming can reach, so that generated code tracks only the values that could stop it.

use prompt_core::program::Node;

/// The ends of its region from which trimming could reach a node.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reachable {
    From {
        start: bool,
        end: bool,
    },
    /// In a filter block, which needs to know of every value.
    Always,
}

impl Reachable {
    pub const NEVER: Self = Self::From { start: false, end: false };
    pub const BOTH_ENDS: Self = Self::From { start: true, end: true };
}

/// Holds the program's text.
pub(super) struct Trimming<'t>(pub &'t str);

impl Trimming<'_> {
    /// For each of `nodes`, which are reachable as `outer`. Visible text shields all that lies behind it.
    pub fn reachable(&self, nodes: &[Node], outer: Reachable) -> Vec<Reachable> {
        let Reachable::From { start, end } = outer else { return vec![outer; nodes.len()] };
        let is_visible = |node: &Node| (start || end) && self.is_visible(node);
        let (first, last) = (nodes.iter().position(is_visible), nodes.iter().rposition(is_visible));
        let of_node = |at: usize| Reachable::From {
            start: start && first.is_none_or(|first| at <= first),
            end: end && last.is_none_or(|last| at >= last),
        };
        (0..nodes.len()).map(of_node).collect()
    }

    /// Whether `node` writes something other than whitespace on every path.
    pub fn is_visible(&self, node: &Node) -> bool {
        match node {
            Node::Text(from, to) => !self.0[*from..*to].trim_start().is_empty(),
            Node::If(..) | Node::For(..) | Node::Trim(_) | Node::Priority(..) => {
                node.children().into_iter().all(|body| body.iter().any(|node| self.is_visible(node)))
            }
            Node::Print(_)
            | Node::Filter(..)
            | Node::Message(..)
            | Node::Suffix(_)
            | Node::Cache
            | Node::History
            | Node::Media(_)
            | Node::Probe(_)
            | Node::Let(..) => false,
        }
    }

    /// Whether `nodes` may begin or end with whitespace that has to go.
    pub fn needs_trimming(&self, nodes: &[Node]) -> bool {
        let nodes: Vec<&Node> = nodes.iter().filter(|node| !matches!(node, Node::Let(..))).collect();
        let stops_trimming = |node: Option<&Node>, trim: fn(&str) -> &str| match node {
            Some(Node::Text(from, to)) => from < to && trim(&self.0[*from..*to]).len() == to - from,
            Some(inner @ Node::Trim(_)) => self.is_visible(inner),
            _ => nodes.is_empty(),
        };
        let is_trimmed = stops_trimming(nodes.first().copied(), str::trim_start)
            && stops_trimming(nodes.last().copied(), str::trim_end);
        !is_trimmed && !matches!(nodes[..], [Node::Print(_)])
    }
}
