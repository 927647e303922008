//! The Run button. The call is made here, so the page never has the key.

use std::sync::{Arc, Mutex, PoisonError};

use prompt_core::{Value, object};
use prompt_runtime::client::Caller;
use tokio::task::AbortHandle;

use super::rendering;
use super::watch::Watched;
use crate::output::Outcome;

type Json = Value<'static>;

/// The latest run, which the page asks about until it has ended.
#[derive(Default)]
pub struct Runner {
    pub caller: Option<Caller>,
    number: usize,
    progress: Arc<Mutex<Json>>,
    task: Option<AbortHandle>,
}

/// Starts a run, in place of any that is under way.
pub fn start(watched: &mut Watched, asked: &Json) -> Outcome<Json> {
    let mut request = rendering::request(watched, asked)?;
    let runner = &mut watched.runner;
    let caller = runner.caller.clone().ok_or("start `promptc preview` with --api to run a prompt")?;
    runner.task.iter().for_each(AbortHandle::abort);
    (runner.number, runner.progress) = (runner.number + 1, Arc::new(Mutex::new(object! { "text": "" })));
    let progress = runner.progress.clone();
    let report = move |json: Json| *progress.lock().unwrap_or_else(PoisonError::into_inner) = json;
    let task = tokio::spawn(async move {
        let show = |partial: &serde_json::Value| {
            report(object! { "text": partial.as_str().map_or_else(|| format!("{partial:#}"), str::to_owned) })
        };
        report(match caller.stream(&mut request, show).await {
            Ok(said) => object! { "text": crate::run::printed(&said), "summary": crate::run::summary(&said) },
            Err(error) => object! { "text": "", "error": error.to_string() },
        });
    });
    runner.task = Some(task.abort_handle());
    Ok(runner.number.into())
}

pub fn progress(watched: &Watched, asked: &Json) -> Outcome<Json> {
    let is_latest =
        matches!(asked.get("run"), Some(Value::Int(number)) if *number == watched.runner.number as i128);
    let progress = watched.runner.progress.lock().unwrap_or_else(PoisonError::into_inner);
    if is_latest { Ok(progress.clone()) } else { Err("a later run has taken the place of this one".into()) }
}
