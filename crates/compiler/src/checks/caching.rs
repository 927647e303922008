//! The `volatile-prefix` lint. It needs to know which values are volatile, so lowering feeds it.

use std::collections::HashSet;

use crate::diagnostics::{Code, Problem, Report};
use crate::source::{Sources, Span};

/// Fixed text after a volatile value that is worth caching.
const CACHEABLE_BYTES: usize = 4096;

/// Follows one body from its start.
#[derive(Default)]
pub(crate) struct Prefix {
    position: Position,
    uses: Vec<VolatileUse>,
}

/// How far a body has got.
#[derive(Clone, Copy, Default)]
pub(crate) struct Position {
    fixed_bytes: usize,
    cache_points: usize,
    has_history: bool,
    uses: usize,
}

struct VolatileUse {
    span: Span,
    position: Position,
    chain: Vec<Span>,
}

impl Prefix {
    pub fn text(&mut self, bytes: usize) {
        self.position.fixed_bytes += bytes;
    }

    pub fn cache_point(&mut self) {
        self.position.cache_points += 1;
    }

    pub fn history(&mut self) {
        self.position.has_history = true;
    }

    pub fn volatile(&mut self, span: Span, chain: &[Span]) {
        self.uses.push(VolatileUse { span, position: self.position, chain: chain.to_vec() });
        self.position.uses += 1;
    }

    pub fn position(&self) -> Position {
        self.position
    }

    /// Forgets all since `position`, for a branch that is never taken.
    pub fn rewind(&mut self, position: Position) {
        self.position = position;
        self.uses.truncate(position.uses);
    }

    pub fn finish(self, sources: &Sources, report: &mut Report) {
        let (end, mut reported) = (self.position, HashSet::new());
        for VolatileUse { span, position, chain } in self.uses {
            let (what, help) = if end.cache_points > position.cache_points {
                ("`{% cache %}`", "move it after `{% cache %}`, or the cache will never be hit")
            } else if end.has_history && !position.has_history {
                ("`{% history %}`", "move it after `{% history %}`, or the history will never be cached")
            } else if end.cache_points == 0 && end.fixed_bytes - position.fixed_bytes > CACHEABLE_BYTES {
                (
                    "more than 4 KiB of fixed text",
                    "move it after the fixed text, so that providers can cache that",
                )
            } else {
                continue;
            };
            let name = sources.text(span);
            if reported.insert(name) {
                let message = format!("`{name}` is volatile, but comes before {what}");
                report.add(Problem::new(Code::VolatilePrefix, span, message, help).through(&chain));
            }
        }
    }
}
