//! The workflow tools.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::json;

use super::ordered;
use crate::{Engine, Json, PlanRequest, snapshot};

/// A name, a JSON type (empty for any), whether it is required, and a description.
type Argument = (&'static str, &'static str, bool, &'static str);
/// A result is JSON text.
type Outcome = Result<String, Box<dyn std::error::Error>>;

struct Definition {
    /// With underscores, since model APIs refuse dots.
    name: &'static str,
    about: &'static str,
    arguments: &'static [Argument],
    /// The JSON Schema of its result.
    output: fn() -> Json,
    effect: Effect,
    run: fn(&Engine, &Arguments) -> Outcome,
}

#[derive(Clone, Copy, PartialEq)]
enum Effect {
    None,
    /// It adds to a run, and a repeat adds nothing.
    Adds,
    /// It can start a run again.
    Replaces,
}

/// Some clients send an argument that has no type as a string.
const ANY_TYPE: [&str; 6] = ["object", "array", "string", "number", "boolean", "null"];

const WORKFLOW: Argument = ("workflow", "string", true, "The workflow's id, from think_workflows_list.");

const TOOLS: [Definition; 6] = [
    Definition {
        name: "think_plan",
        about: "Start or resume a run of a workflow. Returns its run_id and the first instruction to carry out.",
        arguments: &[
            WORKFLOW,
            ("params", "object", false, "The workflow's parameters."),
            ("run_id", "string", false, "A name for the run, from A-Z a-z 0-9 _ . - (default: generated)."),
            ("start_fresh", "boolean", false, "false resumes the run with this run_id (default: true)."),
        ],
        output: progress_schema,
        effect: Effect::Replaces,
        run: plan,
    },
    Definition {
        name: "think_next",
        about: "Record the result of the current instruction. Returns the next one, or done: true.",
        arguments: &[
            WORKFLOW,
            ("run_id", "string", true, "From think_plan."),
            ("step_id", "string", true, "From the instruction that was carried out."),
            ("result_snapshot", "", false, "The result, as any JSON."),
        ],
        output: progress_schema,
        effect: Effect::Adds,
        run: |engine, given| {
            let snapshot = given.json("result_snapshot", "the snapshot")?;
            Ok(ordered::json(&engine.answer_next(
                &given.required("workflow"),
                &given.required("run_id"),
                &given.required("step_id"),
                snapshot,
            )?))
        },
    },
    Definition {
        name: "think_driver_prompt",
        about: "Get the driver prompt: the rules for carrying out a run.",
        arguments: &[(
            "version",
            "string",
            false,
            "The driver's version (default: stable, or else the last).",
        )],
        output: || object_schema(&[("version", "string"), ("hash", "string"), ("prompt_md", "string")]),
        effect: Effect::None,
        run: |engine, given| {
            Ok(json!(engine.workflows().driver_prompt(given.text("version").as_deref())?).to_string())
        },
    },
    Definition {
        name: "think_workflows_list",
        about: "List the workflows, with their parameters.",
        arguments: &[(
            "filter",
            "string",
            false,
            "Only those whose id, name or description holds this text.",
        )],
        output: || object_schema(&[("workflows", "array")]),
        effect: Effect::None,
        run: |engine, given| {
            let filter = given.required("filter").to_lowercase();
            let mut workflows = engine.workflows().list();
            workflows.retain(|each| {
                [&each.id, &each.name]
                    .into_iter()
                    .chain(&each.description)
                    .any(|text| text.to_lowercase().contains(&filter))
            });
            Ok(json!({ "workflows": workflows }).to_string())
        },
    },
    Definition {
        name: "think_workflows_read",
        about: "Read a workflow's YAML.",
        arguments: &[WORKFLOW],
        output: || object_schema(&[("workflow_yaml", "string")]),
        effect: Effect::None,
        run: |engine, given| {
            Ok(json!({ "workflow_yaml": engine.workflows().source(&given.required("workflow"))? })
                .to_string())
        },
    },
    Definition {
        name: "prompt_say",
        about: "Show a message to the user.",
        arguments: &[("text", "string", true, "The message.")],
        output: || object_schema(&[("message", "string"), ("display", "boolean")]),
        effect: Effect::None,
        run: |_, given| Ok(json!({ "message": given.required("text"), "display": true }).to_string()),
    },
];

fn plan(engine: &Engine, given: &Arguments) -> Outcome {
    let plan = PlanRequest::new(given.required("workflow"))
        .params(snapshot::parsed(given.json("params", "the parameters")?).unwrap_or_default());
    let plan = match (given.text("run_id"), given.0.get("start_fresh").and_then(Json::as_bool)) {
        (Some(run_id), Some(false)) => plan.resume(run_id),
        (None, Some(false)) => return Err("`start_fresh: false` needs the `run_id` to resume".into()),
        (Some(run_id), _) => plan.run_id(run_id),
        (None, _) => plan,
    };
    Ok(ordered::json(&engine.answer_plan(plan)?))
}

/// An object that has all these keys, each with a value of its type.
fn object_schema(fields: &[(&str, &str)]) -> Json {
    let properties: Json = fields.iter().map(|(name, ty)| (*name, json!({ "type": ty }))).collect();
    json!({ "type": "object", "properties": properties, "required": fields.iter().map(|(name, _)| *name).collect::<Json>() })
}

fn progress_schema() -> Json {
    let mut instruction =
        object_schema(&[("step_id", "string"), ("call", "string"), ("unresolved", "array")]);
    for (name, types) in [
        ("input", &ANY_TYPE[..]),
        ("input_template", &ANY_TYPE),
        ("capture_as", &["string", "null"]),
        ("rationale", &["string", "null"]),
        ("success_schema", &["object", "boolean", "null"]),
    ] {
        instruction["properties"][name] = json!({ "type": types });
    }
    let mut progress = object_schema(&[("run_id", "string"), ("done", "boolean")]);
    (progress["properties"]["instruction"], progress["properties"]["summary"]) =
        (instruction, json!({ "type": "string" }));
    progress
}

/// Arguments that have passed [`Definition::faults`].
struct Arguments(JsonObject);

impl Arguments {
    fn text(&self, name: &str) -> Option<String> {
        self.0
            .get(name)
            .filter(|value| !value.is_null())
            .map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }

    /// One of the arguments that the transport passes as text.
    fn json(&self, name: &str, what: &str) -> Result<&serde_json::value::RawValue, crate::Error> {
        match self.0.get(name).and_then(Json::as_str).unwrap_or("null") {
            "" => Err(snapshot::too_large(what)),
            text => snapshot::checked(text, what),
        }
    }

    fn required(&self, name: &str) -> String {
        self.text(name).unwrap_or_default()
    }
}

impl Definition {
    fn faults(&self, given: &JsonObject) -> Vec<String> {
        let names = self.arguments.iter().map(|(name, ..)| *name);
        let unknown = given.keys().filter(|key| !names.clone().any(|name| name == *key)).take(20);
        let mut faults: Vec<String> = unknown
            .map(|key| format!("unknown argument `{key}` ({})", prompt_core::names::hint(key, names.clone())))
            .collect();
        for (name, ty, required, _) in self.arguments {
            match (*ty, given.get(*name).unwrap_or(&Json::Null)) {
                (_, Json::Null) if *required => faults.push(format!("`{name}` is missing")),
                // A step's id may be a number, and a lone placeholder keeps its value's type.
                _ if *name == "text" || super::envelope::AS_TEXT.contains(name) => {}
                (_, Json::Null)
                | ("string", Json::String(_) | Json::Number(_))
                | ("boolean", Json::Bool(_)) => {}
                _ => faults.push(format!("`{name}` must be of type {ty}")),
            }
        }
        faults
    }
}

pub(super) fn list() -> Vec<Tool> {
    let describe = |tool: &Definition| {
        let property = |(name, ty, _, about): &Argument| {
            (
                *name,
                if ty.is_empty() {
                    json!({ "type": ANY_TYPE, "description": about })
                } else {
                    json!({ "type": ty, "description": about })
                },
            )
        };
        let required = tool.arguments.iter().filter(|(_, _, required, _)| *required).map(|(name, ..)| *name);
        let schema = [
            ("type", json!("object")),
            ("properties", tool.arguments.iter().map(property).collect()),
            ("required", required.collect()),
        ];
        let schema: JsonObject = schema.into_iter().map(|(key, value)| (key.to_owned(), value)).collect();
        let hints = ToolAnnotations::new()
            .read_only(tool.effect == Effect::None)
            .destructive(tool.effect == Effect::Replaces)
            .idempotent(tool.effect != Effect::Replaces);
        let output = (tool.output)().as_object().cloned().unwrap_or_default();
        Tool::new(tool.name, tool.about, schema)
            .with_raw_output_schema(output.into())
            .with_annotations(hints.open_world(false))
    };
    TOOLS.iter().map(describe).collect()
}

fn find(name: &str) -> Option<&'static Definition> {
    TOOLS.iter().find(|tool| tool.name == name.replace('.', "_"))
}

pub(super) fn uses_store(name: &str) -> bool {
    find(name).is_some_and(|tool| tool.effect != Effect::None)
}

/// `None` if there is no such tool.
pub(super) fn call(engine: &Engine, name: &str, arguments: JsonObject) -> Option<Result<String, String>> {
    let tool = find(name)?;
    let faults = tool.faults(&arguments);
    Some(if faults.is_empty() {
        (tool.run)(engine, &Arguments(arguments)).map_err(|cause| cause.to_string())
    } else {
        Err(faults.join("; "))
    })
}
