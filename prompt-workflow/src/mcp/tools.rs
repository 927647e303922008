//! The workflow tools.

use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::json;

use crate::{Engine, Json, PlanRequest};

/// A name, a JSON type (empty for any), whether it is required, and a description.
type Argument = (&'static str, &'static str, bool, &'static str);
type Outcome = Result<Json, Box<dyn std::error::Error>>;

struct Definition {
    /// With underscores, since model APIs refuse dots.
    name: &'static str,
    about: &'static str,
    arguments: &'static [Argument],
    read_only: bool,
    run: fn(&Engine, &Arguments) -> Outcome,
}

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
        read_only: false,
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
        read_only: false,
        run: |engine, given| {
            let snapshot = given.0.get("result_snapshot").unwrap_or(&Json::Null);
            Ok(json!(engine.next(
                &given.required("workflow"),
                &given.required("run_id"),
                &given.required("step_id"),
                snapshot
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
        read_only: true,
        run: |engine, given| Ok(json!(engine.workflows().driver_prompt(given.text("version").as_deref())?)),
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
        read_only: true,
        run: |engine, given| {
            let filter = given.required("filter").to_lowercase();
            let mut workflows = engine.workflows().list();
            workflows.retain(|each| {
                [&each.id, &each.name]
                    .into_iter()
                    .chain(&each.description)
                    .any(|text| text.to_lowercase().contains(&filter))
            });
            Ok(json!({ "workflows": workflows }))
        },
    },
    Definition {
        name: "think_workflows_read",
        about: "Read a workflow's YAML.",
        arguments: &[WORKFLOW],
        read_only: true,
        run: |engine, given| {
            Ok(json!({ "workflow_yaml": engine.workflows().source(&given.required("workflow"))? }))
        },
    },
    Definition {
        name: "prompt_say",
        about: "Show a message to the user.",
        arguments: &[("text", "string", true, "The message.")],
        read_only: true,
        run: |_, given| Ok(json!({ "message": given.required("text"), "display": true })),
    },
];

fn plan(engine: &Engine, given: &Arguments) -> Outcome {
    let plan = PlanRequest::new(given.required("workflow"))
        .params(given.0.get("params").cloned().unwrap_or_default());
    let plan = match (given.text("run_id"), given.0.get("start_fresh").and_then(Json::as_bool)) {
        (Some(run_id), Some(false)) => plan.resume(run_id),
        (None, Some(false)) => return Err("`start_fresh: false` needs the `run_id` to resume".into()),
        (Some(run_id), _) => plan.run_id(run_id),
        (None, _) => plan,
    };
    Ok(json!(engine.plan(plan)?))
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
                _ if *name == "text" => {}
                (_, Json::Null)
                | ("", _)
                | ("string", Json::String(_) | Json::Number(_))
                | ("object", Json::Object(_))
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
                    json!({ "description": about })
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
        Tool::new(tool.name, tool.about, schema).with_annotations(
            ToolAnnotations::new().read_only(tool.read_only).destructive(false).open_world(false),
        )
    };
    TOOLS.iter().map(describe).collect()
}

/// `None` if there is no such tool.
pub(super) fn call(engine: &Engine, name: &str, arguments: JsonObject) -> Option<Result<Json, String>> {
    let tool = TOOLS.iter().find(|tool| tool.name == name.replace('.', "_"))?;
    let faults = tool.faults(&arguments);
    Some(if faults.is_empty() {
        (tool.run)(engine, &Arguments(arguments)).map_err(|cause| cause.to_string())
    } else {
        Err(faults.join("; "))
    })
}
