//! One run of an eval. Each request is answered from its recording, or else by the model.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::Instant;

use futures_util::stream::{self, StreamExt as _};
use prompt_client::{Answer, ErrorKind, Post};
use prompt_core::Message;
use prompt_reply::{Calls, Request};
use tokio::sync::OnceCell;

use crate::Eval;
use crate::recordings::{Recording, Recordings};
use crate::report::{CaseResult, Outcome, Report, Trial};

type Call = Arc<OnceCell<Result<Recording, String>>>;

pub struct Session {
    eval: Eval,
    from_rust: bool,
    /// The calls of this run. Two cases with the same request share one, as they will share its recording.
    calls: Mutex<HashMap<PathBuf, Call>>,
    used: Mutex<HashSet<PathBuf>>,
    /// A fault that every later call would meet too, so that none is made.
    fatal: OnceLock<String>,
}

/// A request's answer, which nothing has checked yet.
pub struct Asked<T, C> {
    /// It has passed so far if there is an answer.
    pub trial: Trial,
    pub answer: Option<Answer<T, C>>,
}

impl Session {
    pub fn new(eval: Eval, from_rust: bool) -> Self {
        Self { eval, from_rust, calls: Mutex::default(), used: Mutex::default(), fatal: OnceLock::new() }
    }

    /// The paths of the recordings that this run has read or written.
    pub fn into_used(self) -> HashSet<PathBuf> {
        self.used.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs `trial` for each case's position and each repeat, with no more at once than the eval allows.
    pub async fn report<F: Future<Output = Trial>>(
        &self,
        names: Vec<String>,
        trial: impl Fn(usize, u32) -> F,
    ) -> Report {
        let all = (0..names.len()).flat_map(|at| (1..=self.eval.repeat).map(move |repeat| (at, repeat)));
        let numbered = |(at, repeat): (usize, u32)| {
            let trial = trial(at, repeat);
            async move { (at, repeat, trial.await) }
        };
        let mut trials: Vec<(usize, u32, Trial)> =
            stream::iter(all.map(numbered)).buffer_unordered(self.eval.jobs).collect().await;
        trials.sort_by_key(|(at, repeat, _)| (*at, *repeat));
        let mut cases: Vec<CaseResult> =
            names.into_iter().map(|name| CaseResult { name, trials: Vec::new() }).collect();
        trials.into_iter().for_each(|(at, _, trial)| cases[at].trials.push(trial));
        Report { cases }
    }

    /// Asks `request` for a case of the prompt `owner`. A bad reply is not asked for again, since it is what we measure.
    pub async fn ask<T, P, C: Calls>(
        &self,
        owner: &str,
        request: &Request<T, P, C>,
        repeat: u32,
    ) -> Asked<T, C> {
        let unanswered = |cause: String| Asked { trial: Trial::unanswered(cause), answer: None };
        let post = match self.eval.caller.post(request) {
            Ok(post) => post,
            Err(error) => return unanswered(error.to_string()),
        };
        let recording = match self.recording(owner, &post, request.messages(), repeat).await {
            Ok(recording) => recording,
            Err(cause) => return unanswered(cause),
        };
        let (usage, latency, completion) = (recording.usage(), recording.latency(), recording.completion());
        let said = completion.as_ref().map(|completion| shown(&completion.message)).unwrap_or_default();
        let answer = completion.and_then(|completion| {
            request.read(completion).and_then(|reading| reading.answer).map_err(|error| error.to_string())
        });
        let outcome =
            answer.as_ref().map_or_else(|cause| Outcome::Failed(cause.clone()), |_| Outcome::Passed);
        Asked {
            trial: Trial { outcome, said, usage, latency, is_trimmed: post.is_trimmed },
            answer: answer.ok(),
        }
    }

    async fn recording(
        &self,
        owner: &str,
        post: &Post,
        messages: &[Message],
        repeat: u32,
    ) -> Result<Recording, String> {
        let Eval { recordings, is_offline, is_fresh, .. } = &self.eval;
        let path = recordings.path(owner, post, repeat);
        self.used.lock().unwrap_or_else(PoisonError::into_inner).insert(path.clone());
        if let Some(mut recording) = if *is_fresh && !is_offline { None } else { Recordings::read(&path)? } {
            // A test has come to rely on what `promptc` recorded. An offline run changes no file, so it cannot say so.
            if self.from_rust && !is_offline && !std::mem::replace(&mut recording.from_rust, true) {
                self.write(&path, &recording).await?;
            }
            return Ok(recording);
        }
        if *is_offline {
            return Err("there is no recording of this request; run the eval once with the model, and commit what it records".to_owned());
        }
        let call = self
            .calls
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .entry(path.clone())
            .or_default()
            .clone();
        call.get_or_init(|| self.call(owner, post, messages, repeat, &path)).await.clone()
    }

    async fn call(
        &self,
        owner: &str,
        post: &Post,
        messages: &[Message],
        repeat: u32,
        path: &Path,
    ) -> Result<Recording, String> {
        if let Some(cause) = self.fatal.get() {
            return Err(cause.clone());
        }
        let from_rust =
            self.from_rust || Recordings::read(path).is_ok_and(|old| old.is_some_and(|old| old.from_rust));
        let start = Instant::now();
        let outcome = self.eval.caller.send(post, messages).await;
        let recording =
            Recording::new(owner, post, repeat, from_rust, start.elapsed(), outcome).map_err(|error| {
                match error.kind() {
                    ErrorKind::Unauthorized => self.fatal.get_or_init(|| error.to_string()).clone(),
                    _ => error.to_string(),
                }
            })?;
        self.write(path, &recording).await.map(|()| recording)
    }

    /// The write waits for the disk, and the other calls must not wait with it.
    async fn write(&self, path: &Path, recording: &Recording) -> Result<(), String> {
        let (file, copy) = (path.to_owned(), recording.clone());
        let written = tokio::task::spawn_blocking(move || Recordings::write(&file, &copy)).await;
        let failed = |cause| {
            self.fatal
                .get_or_init(|| format!("cannot write the recording `{}`: {cause}", path.display()))
                .clone()
        };
        written.unwrap_or_else(|cause| Err(cause.into())).map_err(failed)
    }
}

/// The text, and then a line for each call.
fn shown(message: &Message) -> String {
    let calls = message.tool_calls.iter().map(|call| format!("{}({})", call.name, call.arguments));
    let text = Some(message.content.clone()).filter(|text| !text.is_empty());
    text.into_iter().chain(calls).collect::<Vec<String>>().join("\n")
}
