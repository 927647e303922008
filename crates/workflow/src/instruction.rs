//! What a run asks for next, with its placeholders filled in.

use std::borrow::Cow;
use std::collections::HashMap;

use prompt_core::limits;
use prompt_core::program::workflow::{Input, Part, Placeholder, Step, Workflow};
use serde::Serialize;

use crate::run::Run;
use crate::{Error, Json, snapshot};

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

/// A `Progress` with its step, which knows the order that the keys were written in.
pub(crate) struct Answer {
    pub progress: Progress,
    #[cfg_attr(not(feature = "mcp"), expect(dead_code))]
    pub step: Option<Step>,
}

impl Answer {
    /// For a run of which the first `count` steps are done.
    pub fn of(workflow: &Workflow, run: &mut Run<'_>, count: usize) -> Result<Self, Error> {
        let step = workflow.steps.get(count);
        let mut filler = Filler {
            workflow,
            run,
            count,
            roots: HashMap::new(),
            unresolved: Vec::new(),
            filled_bytes: 0,
            failure: None,
        };
        let instruction = step.map(|step| Instruction {
            step_id: step.id.clone(),
            call: step.call.clone(),
            input_template: (&step.input.written()).into(),
            input: filler.fill(&step.input),
            unresolved: std::mem::take(&mut filler.unresolved),
            capture_as: step.capture_as.clone(),
            success_schema: step.success_schema.as_deref().and_then(|text| serde_json::from_str(text).ok()),
            rationale: step.rationale.clone(),
        });
        filler.failure.map_or(Ok(()), Err)?;
        let done = instruction.is_none();
        let summary = done
            .then(|| format!("The workflow `{}` is done: {count} of {count} steps recorded.", workflow.id));
        Ok(Self {
            progress: Progress { run_id: run.head.run_id.clone(), done, instruction, summary },
            step: step.cloned(),
        })
    }
}

struct Filler<'f, 's> {
    workflow: &'f Workflow,
    run: &'f mut Run<'s>,
    /// How many steps are done.
    count: usize,
    roots: HashMap<&'f str, Option<Json>>,
    unresolved: Vec<String>,
    filled_bytes: usize,
    /// Why a capture could not be read.
    failure: Option<Error>,
}

impl<'f> Filler<'f, '_> {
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
            let found = self.lookup(&placeholder.path).and_then(|found| match found {
                Json::String(_) if placeholder.reads_json => {
                    snapshot::held_in(&found).and_then(snapshot::parsed)
                }
                _ => Some(found),
            });
            match (found, &placeholder.default) {
                (None | Some(Json::Null), Some(default)) => Some(default.into()),
                (found, _) => found,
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

    fn lookup(&mut self, path: &'f [String]) -> Option<Json> {
        let (root, rest) = path.split_first()?;
        let root = self.roots.entry(root).or_insert_with(|| match root.as_str() {
            "params" => snapshot::parsed(&self.run.head.params),
            "workflow" => Some(self.workflow.id.as_str().into()),
            _ => {
                let index = self.workflow.steps[..self.count]
                    .iter()
                    .rposition(|step| step.capture_as.as_ref() == Some(root))?;
                snapshot::parsed(
                    &self.run.step(index).map_err(|error| self.failure = Some(error)).ok()?.snapshot,
                )
            }
        });
        let mut value = Cow::Borrowed(root.as_ref()?);
        for key in rest {
            // A path goes on into the JSON that a text holds.
            if let Some(held) = snapshot::held_in(&value).and_then(snapshot::parsed) {
                value = Cow::Owned(held);
            }
            value = match value {
                Cow::Borrowed(whole) => Cow::Borrowed(member(whole, key)?),
                Cow::Owned(whole) => Cow::Owned(member(&whole, key)?.clone()),
            };
        }
        Some(value.into_owned())
    }
}

fn member<'v>(value: &'v Json, key: &str) -> Option<&'v Json> {
    value.get(key).or_else(|| value.get(key.parse::<usize>().ok()?))
}
