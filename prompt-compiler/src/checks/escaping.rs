//! The `wrong-escape` lint. It needs to know which values are untrusted, so lowering calls it.

use prompt_core::filters::table::FENCE;

use crate::builtins::Operation;
use crate::diagnostics::{Code, Problem};
use crate::formats::markdown::Fence;
use crate::resolve::{Call, ExprKind, Node};
use crate::source::Sources;

/// What is wrong with the delimiters round `nodes[at]`, if it ends in `json`.
pub(crate) fn json_delimiters(
    nodes: &[Node],
    at: usize,
    is_untrusted: bool,
    sources: &Sources,
) -> Option<Problem> {
    let span = last_filter(&nodes[at]).filter(|call| call.operation == Operation::Json)?.span;
    let text =
        |at: usize| if let Node::Text(span) = nodes.get(at)? { Some(sources.text(*span)) } else { None };
    let (before, after) = (text(at.checked_sub(1)?)?, text(at + 1)?);
    let (message, help) = if before.ends_with('"') && after.starts_with('"') {
        ("`json` writes its own quotes, so these make broken JSON", "remove the quotes round it")
    } else if is_untrusted && before.trim_end().ends_with('>') && after.trim_start().starts_with("</") {
        (
            "`json` leaves `</` as it is, so this untrusted text can close its tag",
            "end its filters with `xml`",
        )
    } else {
        return None;
    };
    Some(Problem::new(Code::WrongEscape, span, message, help))
}

/// The problem with `nodes[at]`, if it ends in `fence` and the template has opened a fence just before it.
pub(crate) fn double_fence(nodes: &[Node], at: usize, sources: &Sources) -> Option<Problem> {
    // Whether a line of backticks opens or closes depends on all before it, so a very long list is let off.
    const MOST_NODES: usize = 1000;
    let span = last_filter(&nodes[at]).filter(|call| call.operation == Operation::Text(&FENCE))?.span;
    let text = |node: &Node| if let Node::Text(span) = node { sources.text(*span) } else { "" };
    let ends_in_opener = Fence::after(text(nodes[..at].last()?).lines().next_back()).is_open();
    let is_inside = || Fence::after(nodes[..at].iter().flat_map(|node| text(node).lines())).is_open();
    let message = "`fence` writes its own backticks, which close the template's and leave the value outside";
    (ends_in_opener && at <= MOST_NODES && is_inside())
        .then(|| Problem::new(Code::WrongEscape, span, message, "remove the lines of backticks round it"))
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
