//! The branches of templates that no example takes.

use std::collections::{BTreeSet, HashSet};

use prompt_compiler::{Inputs, Probe, ProbeKind, Prompt, join_path, language};

use crate::output::Outcome;
use crate::set::Set;

/// What has been rendered so far. Prompts that share a partial share its branches.
#[derive(Default)]
pub struct Coverage<'s> {
    reached: HashSet<&'s Probe>,
}

impl<'s> Coverage<'s> {
    pub fn add(&mut self, prompt: &'s Prompt, inputs: &Inputs) -> Outcome {
        if let Some(traced) = &prompt.traced {
            self.reached.extend(
                inputs.conversation(&traced.program)?.reached.into_iter().map(|probe| &traced.probes[probe]),
            );
        }
        Ok(())
    }

    /// A line for each of `probes` that is a branch, and that no `noun` has reached.
    pub fn unreached<'p>(
        &self,
        set: &Set,
        probes: impl Iterator<Item = &'p Probe>,
        noun: &str,
    ) -> Vec<String> {
        let missed = probes.filter(|probe| {
            matches!(probe.kind, ProbeKind::Branch | ProbeKind::Otherwise) && !self.reached.contains(probe)
        });
        let missed: BTreeSet<(&str, usize, ProbeKind)> =
            missed.map(|Probe { region, kind, .. }| (&*region.file, region.range.start, *kind)).collect();
        let line = |(file, start, kind): (&str, usize, ProbeKind)| {
            let text = set.text(file)?;
            let line = text.get(..start)?.matches('\n').count() + 1;
            let part = if kind == ProbeKind::Branch { "body" } else { "`else`" };
            let tag = text[language::tag_at(file, text, start)?].lines().next()?;
            Some(format!("{}:{line}: no {noun} reaches the {part} of `{tag}`", join_path(&set.base, file)))
        };
        missed.into_iter().filter_map(line).collect()
    }
}
