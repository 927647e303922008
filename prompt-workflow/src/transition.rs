//! `plan` and `next` as pure functions of a run. Storing the result is the engine's job.

use prompt_core::program::workflow::{Step, Workflow};
use prompt_core::{limits, names};
use serde_json::value::{RawValue, to_raw_value};

use crate::run::{Record, Run};
use crate::{Error, ErrorKind, Json};

/// The parameters with their defaults, or one error that lists all that is wrong with them.
pub(crate) fn check_params(workflow: &Workflow, given: &Json) -> Result<Json, Error> {
    bounded(given, "the parameters")?;
    let mut params = match given {
        Json::Object(params) => params.clone(),
        Json::Null => serde_json::Map::new(),
        _ => return Err(Error::new(ErrorKind::InvalidParams, "`params` must be an object")),
    };
    let known = workflow.params.iter().map(|param| param.name.as_str());
    let unknown = params.keys().filter(|name| !known.clone().any(|known| known == *name));
    let mut problems: Vec<String> = unknown
        .take(20)
        .map(|name| format!("`{name}` is unknown ({})", names::hint(name, known.clone())))
        .collect();
    for param in &workflow.params {
        match (params.get(&param.name).filter(|value| !value.is_null()), &param.default) {
            (Some(value), _) if !param.ty.accepts(&value.into()) => {
                problems.push(format!("`{}` must be of type {}", param.name, param.ty.name()))
            }
            (None, Some(default)) => drop(params.insert(param.name.clone(), default.into())),
            (None, None) if param.required => problems.push(format!("`{}` is missing", param.name)),
            _ => {}
        }
    }
    if !problems.is_empty() {
        return Err(Error::new(
            ErrorKind::InvalidParams,
            format!("bad params for `{}`: {}", workflow.id, problems.join("; ")),
        ));
    }
    Ok(Json::Object(params))
}

/// Records `snapshot` as the result of `step_id`. Returns `false` if this repeats the last step.
pub(crate) fn advance(
    workflow: &Workflow,
    run: &mut Run,
    step_id: &str,
    snapshot: &Json,
    now: u64,
) -> Result<bool, Error> {
    let raw = bounded(snapshot, "the snapshot")?;
    let waiting = workflow.steps.get(run.steps.len());
    if let Some(step) = waiting.filter(|step| step.id == step_id) {
        check_schema(step, snapshot)?;
        run.steps.push(Record { id: step.id.clone(), finished_at: now, snapshot: raw });
        return Ok(true);
    }
    let is_same = |recorded: &RawValue| {
        recorded.get() == raw.get()
            || serde_json::from_str::<Json>(recorded.get()).is_ok_and(|value| value == *snapshot)
    };
    let fault = match run.steps.last() {
        Some(last) if last.id == step_id && is_same(&last.snapshot) => return Ok(false),
        Some(last) if last.id == step_id => "is already recorded with another result",
        _ if run.steps.iter().any(|record| record.id == step_id) => "is already done",
        _ if workflow.steps.iter().any(|step| step.id == step_id) => "is out of order",
        _ => "is not in this workflow",
    };
    let state = waiting.map_or_else(
        || "is done".to_owned(),
        |step| format!("waits for `{}`; plan with `start_fresh: false` to see it", step.id),
    );
    Err(Error::new(ErrorKind::OutOfOrder, format!("the step `{step_id}` {fault}; the run {state}")))
}

fn bounded(value: &Json, what: &str) -> Result<Box<RawValue>, Error> {
    fn is_within(value: &Json, levels: usize) -> bool {
        match value {
            Json::Array(items) => levels > 0 && items.iter().all(|item| is_within(item, levels - 1)),
            Json::Object(fields) => levels > 0 && fields.values().all(|field| is_within(field, levels - 1)),
            _ => true,
        }
    }
    let raw = is_within(value, limits::NESTING).then(|| to_raw_value(value).ok()).flatten();
    raw.filter(|raw| raw.get().len() <= limits::FILE_BYTES).ok_or_else(|| {
        let message = format!(
            "limit: {what} may have at most {} MiB and {} levels; send a summary",
            limits::FILE_BYTES >> 20,
            limits::NESTING
        );
        Error::new(ErrorKind::Limit, message)
    })
}

fn check_schema(step: &Step, snapshot: &Json) -> Result<(), Error> {
    const MOST_FAULTS: usize = 10;
    let Some(schema) =
        step.success_schema.as_deref().and_then(|text| serde_json::from_str::<Json>(text).ok())
    else {
        return Ok(());
    };
    let faults: Vec<String> = match jsonschema::validator_for(&schema) {
        Ok(validator) => validator
            .iter_errors(snapshot)
            .take(MOST_FAULTS)
            .map(|fault| format!("at `#{}`, {}", fault.instance_path(), fault.masked()))
            .collect(),
        Err(cause) => vec![format!("the schema itself is invalid: {cause}")],
    };
    if faults.is_empty() {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::InvalidSnapshot,
        format!("the result of `{}` fails its `success_schema`: {}", step.id, faults.join("; ")),
    ))
}
