//! Finds the parts of a template that no case reaches. A change there would always tie, though nothing has tested it.

use std::collections::HashSet;

use prompt_compiler::{Example, Probe};
use prompt_eval::files::Side;

use crate::candidate::Guard;

/// Refuses the file `new`, unless all that none of `cases` reaches is as it is in the file `old`.
pub(crate) fn keeps_untested(
    guard: &Guard<'_>,
    old: &str,
    new: &str,
    cases: &[&Example],
) -> Result<(), String> {
    let (old, new) = (untested(guard, old, cases), untested(guard, new, cases));
    let same = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    match old.get(same).or(new.get(same)) {
        Some(part) => Err(format!("no case reaches {part:?}, so do not add, change, move or remove it")),
        None => Ok(()),
    }
}

/// The source of each text, value and test of a branch that no case takes, in order.
fn untested(guard: &Guard<'_>, source: &str, cases: &[&Example]) -> Vec<String> {
    let set = guard.compile_with_traces(source);
    let Some(prompt) = set.prompt(&guard.original.prompt.program.id) else { return Vec::new() };
    let Some(traced) = &prompt.traced else { return Vec::new() };
    let side = Side { set: &set, prompt, ..guard.original };
    let rendered = cases.iter().filter_map(|case| side.inputs(case).conversation(&traced.program).ok());
    let reached: HashSet<&Probe> =
        rendered.flat_map(|each| each.reached).map(|at| &traced.probes[at]).collect();
    let written = |Probe { region, .. }: &Probe| {
        let (_, text) = set.files.iter().find(|(path, _)| **path == *region.file)?;
        Some(text.as_ref()?.get(region.range.clone())?.trim().to_owned()).filter(|text| !text.is_empty())
    };
    traced
        .probes_of(side.variant)
        .into_iter()
        .filter(|probe| !reached.contains(probe))
        .filter_map(written)
        .collect()
}
