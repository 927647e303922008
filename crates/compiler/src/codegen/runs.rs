//! Divides a long body. The time that rustc takes for a function grows faster than its length.

use std::ops::Range;

use prompt_core::program::Node;

use super::function::Function;
use super::writer::Writer as _;

/// About how many nodes, with all that are inside them, get a function of their own.
const RUN_WEIGHT: usize = 100;

fn weight(node: &Node) -> usize {
    1 + node.children().into_iter().flatten().map(weight).sum::<usize>()
}

/// Whether `node` fills a local that outlives it. A closure cannot do that, since the local may borrow from it.
fn fills_local(node: &Node) -> bool {
    match node {
        Node::Let(..) => true,
        Node::For(_, _, otherwise) => otherwise.iter().any(fills_local),
        _ => node.children().into_iter().flatten().any(fills_local),
    }
}

/// Consecutive nodes.
pub(super) struct Run {
    pub range: Range<usize>,
    pub is_outlined: bool,
}

/// All of `nodes`, in order. Those of an ordinary prompt are one run, which stays in place.
pub(super) fn runs(nodes: &[Node]) -> Vec<Run> {
    if nodes.len() < 2 || nodes.iter().map(weight).sum::<usize>() < 2 * RUN_WEIGHT {
        return vec![Run { range: 0..nodes.len(), is_outlined: false }];
    }
    let (mut runs, mut last_weight): (Vec<Run>, usize) = (Vec::new(), 0);
    for (at, node) in nodes.iter().enumerate() {
        let is_outlined = !fills_local(node);
        match runs.last_mut() {
            Some(last) if last.is_outlined == is_outlined && last_weight < RUN_WEIGHT => last.range.end += 1,
            _ => {
                runs.push(Run { range: at..at + 1, is_outlined });
                last_weight = 0;
            }
        }
        last_weight += weight(node);
    }
    runs
}

impl Function<'_> {
    /// Puts what `write` writes in a function of its own.
    pub fn outlined(&mut self, write: impl FnOnce(&mut Self)) {
        self.block("__p::outlined(||", write);
        self.line(");");
    }
}
