//! `promptc graph`.

use std::collections::HashMap;
use std::path::Path;

use prompt_compiler::Transition;
use prompt_core::names;
use prompt_core::program::workflow::Workflow;

use crate::output::{self, Outcome};
use crate::set::Set;

pub fn run(path: &Path, id: Option<&str>) -> Outcome {
    let set = Set::open(path)?;
    let (workflows, transitions) = (&set.compiled.library.workflows, &set.compiled.transitions);
    let ids = workflows.iter().map(|workflow| workflow.id.as_str());
    let lines = match (id, workflows.as_slice()) {
        (Some(id), _) => workflows
            .iter()
            .find(|each| each.id == id)
            .map(steps)
            .ok_or_else(|| format!("unknown workflow `{id}`; {}", names::hint(id, ids))),
        (None, _) if !transitions.is_empty() => Ok(moves(transitions)),
        (None, [only]) => Ok(steps(only)),
        (None, []) => Err("the set has no workflows or transitions to draw".to_owned()),
        (None, _) => Err(format!("name a workflow: {}", names::listed(ids))),
    };
    let lines = lines.inspect_err(|_| drop(set.require_sound()))?;
    output::print(&format!(
        "flowchart TD\n{}",
        lines.iter().map(|line| format!("    {line}\n")).collect::<String>()
    ))?;
    set.require_sound()
}

fn escaped(text: &str) -> String {
    text.chars()
        .map(|c| {
            if matches!(c, '"' | '#' | '<' | '>' | '&' | '`' | '|' | '\n') {
                format!("#{};", u32::from(c))
            } else {
                c.to_string()
            }
        })
        .collect()
}

fn steps(workflow: &Workflow) -> Vec<String> {
    let numbered = || workflow.steps.iter().enumerate();
    let nodes =
        numbered().map(|(at, step)| format!("s{at}[\"{}<br/>{}\"]", escaped(&step.id), escaped(&step.call)));
    nodes
        .chain(numbered().flat_map(|(at, step)| step.deps.iter().map(move |dep| format!("s{dep} --> s{at}"))))
        .collect()
}

fn moves(transitions: &[Transition]) -> Vec<String> {
    let (mut lines, mut nodes) = (Vec::new(), HashMap::new());
    for Transition { from, label, to, .. } in transitions {
        let [from, to] = [(from, "start"), (to, "end")].map(|(step, terminal)| {
            let shape = step
                .as_ref()
                .map_or_else(|| format!("([\"{terminal}\"])"), |id| format!("[\"{}\"]", escaped(id)));
            let next = nodes.len();
            *nodes.entry(shape).or_insert_with_key(|shape| {
                lines.push(format!("s{next}{shape}"));
                next
            })
        });
        lines.push(if label.is_empty() {
            format!("s{from} --> s{to}")
        } else {
            format!("s{from} -->|\"{}\"| s{to}", escaped(label))
        });
    }
    lines
}
