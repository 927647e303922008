//! Which contracts each variant of a prompt answers to.

use std::ops::Range;

use prompt_core::program::Program;

use super::prompt::{Builder, Edition};
use crate::compilation::Composed;
use crate::contracts::{Contract, Subject};
use crate::diagnostics::Problem;
use crate::discover::plan::{Kind, Plan};
use crate::lower::Pieces;
use crate::source::Span;

/// Where `range` of the program's text was written.
fn source_of(range: Range<usize>, pieces: &Pieces) -> Option<Span> {
    pieces.iter().find_map(|(piece, from)| {
        let start = piece.start as usize + range.start.checked_sub(*from)?;
        piece.range().contains(&start).then(|| piece.at(start..start + range.len()))
    })
}

impl Builder<'_, '_> {
    /// The contracts in the editions' frontmatter, each with its edition's number.
    pub(super) fn own_contracts(&mut self, editions: &[Edition]) -> Vec<(usize, Contract)> {
        let read = |edition: &Edition| {
            let written = edition.document.frontmatter.get("contract")?;
            Some((edition.number, Contract::read(&mut self.reader(), written)))
        };
        editions.iter().filter_map(read).collect()
    }

    /// An edition answers to its own contract, that of the prompt's own file, and the set's.
    pub(super) fn check_contracts(
        &mut self,
        plan: &Plan,
        program: &Program,
        own: &[(usize, Contract)],
        editions: &[Edition],
        variants: &[Composed],
        pieces: &Pieces,
    ) {
        let config = self.config;
        let numbers =
            if plan.kind == Kind::UnknownIds { Vec::new() } else { config.contracted.matching(&plan.id) };
        let shared: Vec<&Contract> = numbers.into_iter().map(|number| &config.contracts[number].1).collect();
        for (body, variant) in program.bodies.iter().zip(variants) {
            let Some(edition) = editions.iter().find(|edition| edition.number == body.edition) else {
                continue;
            };
            let start = edition.document.body.start as usize;
            let span = edition.document.body.at(start..start + 1);
            let applying = own
                .iter()
                .filter(|(number, _)| *number == 0 || *number == body.edition)
                .map(|(_, contract)| contract);
            let subject = Subject { program, nodes: &body.nodes, tokenizer: &config.tokenizer };
            for breach in applying.chain(shared.iter().copied()).flat_map(|contract| contract.check(&subject))
            {
                let message = format!("`{}` {}", variant.label(&plan.id), breach.message);
                let mut problem = Problem::new(breach.code, span, message, breach.help);
                if let Some(found) = breach.found.and_then(|range| source_of(range, pieces)) {
                    problem = problem.see(found, "the forbidden text is here");
                }
                self.loader.report.add(problem.see(breach.clause, "the contract says so here"));
            }
        }
    }
}
