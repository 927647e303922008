//! `plan` and `next` as pure functions of a run. Storing the result is the engine's job.

use prompt_core::names;
use prompt_core::program::workflow::Workflow;
use serde_json::value::RawValue;

use crate::run::Record;
use crate::{Error, ErrorKind, Json, snapshot};

/// The parameters with their defaults, or one error that lists all that is wrong with them.
pub(crate) fn check_params(workflow: &Workflow, given: &Json) -> Result<Json, Error> {
    snapshot::written(given, "the parameters")?;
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

/// What to write for the result of `step_id`, and at which index: `done`, or if this repeats the `last` step, one less.
pub(crate) fn advance(
    workflow: &Workflow,
    done: usize,
    last: Option<&Record>,
    step_id: &str,
    given: &RawValue,
    now: u64,
) -> Result<(usize, Record), Error> {
    let waiting = workflow.steps.get(done);
    if let Some(step) = waiting.filter(|step| step.id == step_id) {
        return Ok((
            done,
            Record { id: step.id.clone(), finished_at: now, snapshot: snapshot::accepted(step, given)? },
        ));
    }
    let fault = match (workflow.steps.iter().position(|step| step.id == step_id), last) {
        (Some(index), Some(last)) if index + 1 == done && snapshot::is_repeat(&last.snapshot, given) => {
            return Ok((index, last.clone()));
        }
        (Some(index), _) if index + 1 == done => "is already recorded with another result",
        (Some(index), _) if index < done => "is already done",
        (Some(_), _) => "is out of order",
        (None, _) => "is not in this workflow",
    };
    let state = waiting.map_or_else(
        || "is done".to_owned(),
        |step| format!("waits for `{}`; plan with `start_fresh: false` to see it", step.id),
    );
    Err(Error::new(ErrorKind::OutOfOrder, format!("the step `{step_id}` {fault}; the run {state}")))
}
