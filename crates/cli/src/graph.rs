//! `promptc graph`.

use std::collections::HashMap;
use std::path::Path;

use prompt_compiler::Transition;
use prompt_core::names;
use prompt_core::program::workflow::Workflow;

use crate::output::{self, Outcome};
use crate::set::Set;

/// What `promptc graph` and the preview both draw.
#[derive(Default)]
pub struct Diagram {
    pub steps: Vec<Step>,
    pub arrows: Vec<Arrow>,
}

pub struct Step {
    pub name: String,
    /// The tool, for a step of a workflow.
    pub call: String,
    /// Whether it stands for the start or the end.
    is_terminal: bool,
}

pub struct Arrow {
    pub from: usize,
    pub to: usize,
    pub label: String,
}

pub fn run(path: &Path, id: Option<&str>) -> Outcome {
    let set = Set::open(path)?;
    let (workflows, transitions) = (&set.compiled.library.workflows, &set.compiled.transitions);
    let ids = workflows.iter().map(|workflow| workflow.id.as_str());
    let lines = match (id, workflows.as_slice()) {
        (Some(id), _) => workflows
            .iter()
            .find(|each| each.id == id)
            .map(Diagram::of_workflow)
            .ok_or_else(|| format!("unknown workflow `{id}`; {}", names::hint(id, ids))),
        (None, _) if !transitions.is_empty() => Ok(Diagram::of_transitions(transitions)),
        (None, [only]) => Ok(Diagram::of_workflow(only)),
        (None, []) => Err("the set has no workflows or transitions to draw".to_owned()),
        (None, _) => Err(format!("name a workflow: {}", names::listed(ids))),
    };
    let lines = lines.inspect_err(|_| drop(set.require_sound()))?.mermaid();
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

impl Diagram {
    pub fn of_workflow(workflow: &Workflow) -> Self {
        let mut diagram = Self::default();
        for (to, step) in workflow.steps.iter().enumerate() {
            diagram.steps.push(Step { name: step.id.clone(), call: step.call.clone(), is_terminal: false });
            diagram.arrows.extend(step.deps.iter().map(|from| Arrow {
                from: *from,
                to,
                label: String::new(),
            }));
        }
        diagram
    }

    pub fn of_transitions(transitions: &[Transition]) -> Self {
        let (mut diagram, mut positions) = (Self::default(), HashMap::new());
        for Transition { from, label, to, .. } in transitions {
            let [from, to] = [(from, "start"), (to, "end")].map(|(step, terminal)| {
                let (name, is_terminal) = (step.as_deref().unwrap_or(terminal), step.is_none());
                *positions.entry((name, is_terminal)).or_insert_with(|| {
                    diagram.steps.push(Step { name: name.to_owned(), call: String::new(), is_terminal });
                    diagram.steps.len() - 1
                })
            });
            diagram.arrows.push(Arrow { from, to, label: label.clone() });
        }
        diagram
    }

    fn mermaid(&self) -> Vec<String> {
        let steps = self.steps.iter().enumerate().map(|(at, step)| {
            match (escaped(&step.name), escaped(&step.call)) {
                (name, _) if step.is_terminal => format!("s{at}([\"{name}\"])"),
                (name, call) if call.is_empty() => format!("s{at}[\"{name}\"]"),
                (name, call) => format!("s{at}[\"{name}<br/>{call}\"]"),
            }
        });
        let arrows = self.arrows.iter().map(|Arrow { from, to, label }| match escaped(label) {
            label if label.is_empty() => format!("s{from} --> s{to}"),
            label => format!("s{from} -->|\"{label}\"| s{to}"),
        });
        steps.chain(arrows).collect()
    }
}
