//! Where trimming can reach, so that generated code tracks only the values that could stop it.

use prompt_core::program::Node;

pub(super) struct Reach<'t>(pub &'t str);

impl Reach<'_> {
    /// Whether `node` writes something other than whitespace on every path.
    pub fn is_solid(&self, node: &Node) -> bool {
        match node {
            Node::Text(from, to) => !self.0[*from..*to].trim_start().is_empty(),
            Node::If(..) | Node::For(..) | Node::Trim(_) => {
                node.children().into_iter().all(|body| body.iter().any(|node| self.is_solid(node)))
            }
            _ => false,
        }
    }

    /// Whether `nodes` may begin or end with whitespace that has to go.
    pub fn needs_trimming(&self, nodes: &[Node]) -> bool {
        let is_firm = |node: Option<&Node>, trim: fn(&str) -> &str| match node {
            Some(Node::Text(from, to)) => from < to && trim(&self.0[*from..*to]).len() == to - from,
            Some(inner @ Node::Trim(_)) => self.is_solid(inner),
            _ => nodes.is_empty(),
        };
        let has_firm_ends = is_firm(nodes.first(), str::trim_start) && is_firm(nodes.last(), str::trim_end);
        !has_firm_ends && !matches!(nodes, [Node::Print(_)])
    }
}
