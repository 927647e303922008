//! Rules about where things stand in a resolved template, which hold whatever its types.

pub(crate) mod caching;
pub(crate) mod delimiters;
mod fences;
mod marker;
mod messages;

use crate::diagnostics::{Code, Problem, Report};
use crate::loader::Loader;
use crate::resolve::Node;
use crate::source::{Sources, Span};

/// Checks one edition, and returns whether message tags divide it.
pub(crate) fn edition(
    body: &[Node],
    suffix: Option<&[Node]>,
    marker: Option<&str>,
    loader: &mut Loader<'_>,
) -> bool {
    let context = &mut Context { sources: &loader.sources, report: &mut loader.report, chain: Vec::new() };
    for nodes in [body].into_iter().chain(suffix) {
        fences::check(context, nodes);
    }
    if let Some((suffix, marker)) = suffix.zip(marker) {
        marker::check(context, body, suffix, marker);
    }
    messages::check(context, body, suffix)
}

struct Context<'c> {
    sources: &'c Sources,
    report: &'c mut Report,
    /// The include tags that lead to the node being checked.
    chain: Vec<Span>,
}

impl Context<'_> {
    fn raise(&mut self, code: Code, span: Span, message: &str, help: &str) {
        self.report.add(Problem::new(code, span, message, help).through(&self.chain));
    }
}
