//! The completion marker, which a prompt must not hold where the suffix adds it.

use super::Context;
use crate::diagnostics::{Code, Problem};
use crate::resolve::Node;
use crate::source::Span;

pub(super) fn check(context: &mut Context<'_>, body: &[Node], suffix: &[Node], marker: &str) {
    let mut in_suffix = None;
    search(context, suffix, marker, &mut |_, found| in_suffix = Some(found));
    let Some(in_suffix) = in_suffix else { return };
    search(context, body, marker, &mut |context, found| {
        let help = "remove it here, or set `suffix: false` in the frontmatter";
        let problem =
            Problem::new(Code::MarkerInPrompt, found, "the suffix already adds the completion marker", help);
        context.report.add(problem.see(in_suffix, "the suffix has it here").through(&context.chain));
    });
}

fn search(
    context: &mut Context<'_>,
    nodes: &[Node],
    marker: &str,
    found: &mut dyn FnMut(&mut Context<'_>, Span),
) {
    for node in nodes {
        if let Node::Text(span) = node
            && let Some(at) = context.sources.text(*span).find(marker)
        {
            found(context, span.part(at..at + marker.len()));
        }
        let depth = context.chain.len();
        if let Node::Included { tag, .. } = node {
            context.chain.push(*tag);
        }
        for inner in node.children().into_iter().chain(node.captured()) {
            search(context, inner, marker, found);
        }
        context.chain.truncate(depth);
    }
}
