//! What a run asks for next, with its placeholders filled in.

use std::collections::HashMap;

use prompt_core::limits;
use prompt_core::program::workflow::{Input, Part, Placeholder, Workflow};
use serde::Serialize;

use crate::Json;
use crate::run::Run;

/// Where a run stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// The run's id.
    pub run_id: String,
    /// Whether every step is done.
    pub done: bool,
    /// What to do next, unless the run is done.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instruction: Option<Instruction>,
    /// A sentence on the finished run.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub summary: Option<String>,
}

/// One step for the client to carry out.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Instruction {
    /// What to report the result under.
    pub step_id: String,
    /// The tool to call.
    pub call: String,
    /// The tool's input as the workflow has it.
    pub input_template: Json,
    /// The tool's input, filled in.
    pub input: Json,
    /// The paths that the data lacks. Their placeholders stay as written in `input`.
    pub unresolved: Vec<String>,
    /// The name under which later steps read the result.
    pub capture_as: Option<String>,
    /// The JSON Schema that the result must meet.
    pub success_schema: Option<Json>,
    /// Why the step is there.
    pub rationale: Option<String>,
}

impl Progress {
    pub(crate) fn of(workflow: &Workflow, run: &Run) -> Self {
        let instruction = workflow.steps.get(run.steps.len()).map(|step| {
            let mut filler =
                Filler { workflow, run, roots: HashMap::new(), unresolved: Vec::new(), filled_bytes: 0 };
            Instruction {
                step_id: step.id.clone(),
                call: step.call.clone(),
                input_template: (&step.input.written()).into(),
                input: filler.fill(&step.input),
                unresolved: filler.unresolved,
                capture_as: step.capture_as.clone(),
                success_schema: step
                    .success_schema
                    .as_deref()
                    .and_then(|text| serde_json::from_str(text).ok()),
                rationale: step.rationale.clone(),
            }
        });
        let done = instruction.is_none();
        let summary = done.then(|| {
            format!(
                "The workflow `{}` is done: {} of {} steps recorded.",
                workflow.id,
                run.steps.len(),
                workflow.steps.len()
            )
        });
        Self { run_id: run.run_id.clone(), done, instruction, summary }
    }
}

struct Filler<'f> {
    workflow: &'f Workflow,
    run: &'f Run,
    roots: HashMap<&'f str, Option<Json>>,
    unresolved: Vec<String>,
    filled_bytes: usize,
}

impl<'f> Filler<'f> {
    fn fill(&mut self, input: &'f Input) -> Json {
        match input {
            Input::Fixed(value) => value.into(),
            Input::List(items) => items.iter().map(|item| self.fill(item)).collect(),
            Input::Map(fields) => {
                fields.iter().map(|(key, field)| (key.as_str(), self.fill(field))).collect()
            }
            Input::Template(_, parts) => match parts.as_slice() {
                [Part::Placeholder(only)] => self.value(only),
                _ => parts.iter().map(|part| self.text(part)).collect::<String>().into(),
            },
        }
    }

    fn text(&mut self, part: &'f Part) -> String {
        match part {
            Part::Text(text) => text.clone(),
            Part::Placeholder(placeholder) => match self.value(placeholder) {
                Json::String(text) => text,
                other => other.to_string(),
            },
        }
    }

    fn value(&mut self, placeholder: &'f Placeholder) -> Json {
        // Many uses of one large capture could otherwise exhaust memory.
        let found = (self.filled_bytes <= limits::COMPOSED_BYTES).then(|| {
            match (self.lookup(&placeholder.path), &placeholder.default) {
                (None | Some(Json::Null), Some(default)) => Some(default.into()),
                (found, _) => found.cloned(),
            }
        });
        let Some(value) = found.flatten() else {
            let path = placeholder.path.join(".");
            if !self.unresolved.contains(&path) {
                self.unresolved.push(path);
            }
            return placeholder.written.as_str().into();
        };
        self.filled_bytes += value.as_str().map_or_else(|| value.to_string().len(), str::len);
        value
    }

    fn lookup(&mut self, path: &'f [String]) -> Option<&Json> {
        let (root, rest) = path.split_first()?;
        let (workflow, run) = (self.workflow, self.run);
        let root = self.roots.entry(root).or_insert_with(|| match root.as_str() {
            "params" => Some(run.params.clone()),
            "workflow" => Some(workflow.id.as_str().into()),
            _ => {
                let (_, record) = workflow
                    .steps
                    .iter()
                    .zip(&run.steps)
                    .rfind(|(step, _)| step.capture_as.as_ref() == Some(root))?;
                serde_json::from_str(record.snapshot.get()).ok()
            }
        });
        rest.iter().try_fold(root.as_ref()?, |value, key| {
            value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?))
        })
    }
}
