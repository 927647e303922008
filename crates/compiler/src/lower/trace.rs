//! What lowering notes for an editor, and the probes that it adds for the preview and for `promptc test`.

use prompt_core::program::Node;
use prompt_core::program::types::Type;

use super::Lowerer;
use crate::resolve;
use crate::source::Span;

/// Each list is `None` unless it is asked for.
#[derive(Default)]
pub(crate) struct Notes {
    /// The type of each expression.
    pub types: Option<Vec<(Span, Type)>>,
    /// What each `Node::Probe` stands for.
    pub probes: Option<Vec<(Span, ProbeKind)>>,
}

/// What follows a probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum ProbeKind {
    /// The template's own text.
    Text,
    /// A placeholder's value.
    Value,
    /// The branch of this test, or the body of the loop over this list.
    Branch,
    /// The `else` after this test or list.
    Otherwise,
}

impl Lowerer<'_> {
    pub(super) fn probe(&mut self, span: Span, kind: ProbeKind) -> Option<Node> {
        let probes = self.notes.probes.as_mut()?;
        probes.push((span, kind));
        Some(Node::Probe(probes.len() - 1))
    }

    /// Text that is kept as a value has no place of its own in the output, and a probe would keep it from folding.
    pub(super) fn probe_piece(&mut self, node: &resolve::Node, out: &mut Vec<Node>) {
        if self.notes.probes.is_none() || self.is_in_value {
            return;
        }
        let piece = match node {
            resolve::Node::Text(span) | resolve::Node::Included { tag: span, indent: Some(_), .. } => {
                Some((*span, ProbeKind::Text))
            }
            resolve::Node::Print(expr) => Some((expr.span, ProbeKind::Value)),
            resolve::Node::Filter { calls, .. } => calls.first().map(|call| (call.span, ProbeKind::Text)),
            _ => None,
        };
        out.extend(piece.and_then(|(span, kind)| self.probe(span, kind)));
    }
}
