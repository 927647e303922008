//! Which contracts each variant of a prompt answers to.

use std::ops::Range;

use prompt_core::program::Program;
use prompt_core::tokens::{Tokenizer, summary_size, tool_size};
use prompt_provider::SchemaMode;

use super::prompt::{Builder, Edition};
use crate::compilation::{Compilation, Composed};
use crate::contracts::{Budget, Contract, Measure, Subject};
use crate::diagnostics::{Problem, Report};
use crate::discover::plan::{Kind, Plan};
use crate::lower::Pieces;
use crate::reply::ReplyType;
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

/// Checks each prompt's `max_input_tokens`. This comes last, since another prompt may describe a tool.
#[cfg(feature = "tokens")]
pub(super) fn check_budgets(report: &mut Report, set: &Compilation, encoding: &str) {
    // The schema of the user's own type is known only at run time.
    let schema = |ty: &ReplyType| ty.json().map(|json| json.to_json()).unwrap_or_default();
    for prompt in &set.prompts {
        let (program, settings) = (&prompt.program, &prompt.settings);
        let Some((most, [file, setting])) = settings.max_input_tokens.zip(prompt.budget) else { continue };
        // A `max_tokens` that is the whole budget has been reported already.
        let summary =
            set.summary_of(prompt).filter(|own| own.settings.max_tokens.is_some_and(|size| size < most));
        let problems = |measure: Measure| -> Vec<Problem> {
            let count = |text: &str| measure.of(text);
            let sizes = set
                .tools_of(prompt)
                .map(|tool| tool_size(&tool.name, &tool.description, &schema(&tool.params), count));
            let reply = prompt.reply.as_ref().filter(|_| settings.schema == SchemaMode::Strict);
            let taken = sizes.sum::<usize>() + reply.map_or(0, |ty| count(&schema(ty)));
            let reserved =
                summary.and_then(|own| own.settings.max_tokens).map_or(0, |size| summary_size(size, count));
            let mut problems = Vec::new();
            // The summary's own request holds the summary before it.
            for (each, taken) in [(prompt, taken)].into_iter().chain(summary.map(|summary| (summary, 0))) {
                let contract =
                    Contract::budget(Budget { most: most as usize, taken, reserved, measure }, setting);
                for (body, variant) in each.program.bodies.iter().zip(&each.variants) {
                    let subject = Subject { program: &each.program, nodes: &body.nodes, tokenizer: encoding };
                    for breach in contract.check(&subject) {
                        let message = format!("`{}` {}", variant.label(&each.program.id), breach.message);
                        let problem = Problem::new(breach.code, file, message, breach.help);
                        problems.push(problem.see(setting, "the limit is set here"));
                    }
                }
            }
            problems
        };
        if problems(Measure::Bytes).is_empty() {
            continue;
        }
        let Some(tokenizer) = Tokenizer::new(encoding) else { return };
        report.prompt = Some(program.id.clone());
        problems(Measure::Tokens(tokenizer)).into_iter().for_each(|problem| report.add(problem));
        report.prompt = None;
    }
}
