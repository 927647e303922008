//! The Run button. The call is made here, so the page never has the key.

use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash as _, Hasher as _};
use std::sync::{Arc, Mutex, PoisonError};

use prompt_core::{Value, object};
use prompt_runtime::client::Caller;

use super::watch::Watched;
use super::{rendering, text};
use crate::output::Outcome;

type Json = Value<'static>;

/// How many runs can still be asked about. Each tab of the browser has one at a time.
const MOST_RUNS: usize = 32;

/// The latest runs, each of which a page asks about until it has ended.
#[derive(Default)]
pub struct Runner {
    pub caller: Option<Caller>,
    /// By number.
    runs: BTreeMap<usize, Arc<Mutex<Json>>>,
}

/// A text that changes whenever the request would, so that the page can tell an old reply from a current one.
pub fn signature(watched: &Watched, asked: &Json) -> Outcome<Json> {
    watched.sound(text(asked, "id"))?;
    let request = rendering::request(watched, asked)?;
    let mut hasher = DefaultHasher::new();
    (request.fingerprint(), serde_json::to_string(request.messages())?).hash(&mut hasher);
    Ok(hasher.finish().to_string().into())
}

pub fn start(watched: &mut Watched, asked: &Json) -> Outcome<Json> {
    let (signature, mut request) = (signature(watched, asked)?, rendering::request(watched, asked)?);
    let runner = &mut watched.runner;
    let caller = runner.caller.clone().ok_or("start `promptc preview` with --api to run a prompt")?;
    let number = runner.runs.last_key_value().map_or(0, |(last, _)| last + 1);
    runner.runs.retain(|earlier, _| earlier + MOST_RUNS > number);
    let progress = runner.runs.entry(number).or_insert(Arc::new(Mutex::new(object! { "text": "" }))).clone();
    let report = move |json: Json| *progress.lock().unwrap_or_else(PoisonError::into_inner) = json;
    tokio::spawn(async move {
        let show = |partial: &serde_json::Value| {
            report(object! { "text": partial.as_str().map_or_else(|| format!("{partial:#}"), str::to_owned) })
        };
        report(match caller.stream(&mut request, show).await {
            Ok(said) => object! { "text": crate::run::printed(&said), "summary": crate::run::summary(&said) },
            Err(error) => object! { "text": "", "error": error.to_string() },
        });
    });
    Ok(object! { "number": number, "signature": signature })
}

pub fn progress(watched: &Watched, asked: &Json) -> Outcome<Json> {
    let number =
        if let Some(Value::Int(number)) = asked.get("run") { usize::try_from(*number).ok() } else { None };
    let run =
        number.and_then(|number| watched.runner.runs.get(&number)).ok_or("this run is no longer known")?;
    Ok(run.lock().unwrap_or_else(PoisonError::into_inner).clone())
}
