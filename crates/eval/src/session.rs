//! One run of an eval. Each request is answered from its recording, or else by the model.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::Instant;

use futures_util::stream::{self, StreamExt as _};
use prompt_call::PrintedRequest;
use prompt_client::{Answer, Post, Sink, Transport};
use tokio::sync::OnceCell;

use crate::Eval;
use crate::recorder::Recorder;
use crate::recordings::{Recording, Recordings, host_of, is_scripted};
use crate::report::{CaseResult, Outcome, Report, Source, Trial};

type Call = Arc<OnceCell<Result<Recording, String>>>;

/// What all the cases of one run share, so that no request is paid for twice.
pub struct Session {
    pub(crate) eval: Eval,
    from_rust: bool,
    seen: Mutex<Seen>,
    /// A fault that every later call would meet too, so that none is made.
    fatal: OnceLock<String>,
}

/// What this run has met so far.
#[derive(Default)]
struct Seen {
    /// Two cases with the same request share one call, as they will share its recording.
    calls: HashMap<PathBuf, Call>,
    used: HashSet<PathBuf>,
    has_had_answer: bool,
    /// How many requests have gone to the model, and the most that may.
    sent: usize,
    most_sent: Option<usize>,
    /// For each model that was asked for, the one that the server says it is today.
    served_now: HashMap<String, String>,
    /// The same pairs, in the recordings that were replayed.
    served_before: HashSet<(String, String)>,
}

/// One case, as a report tells it from the others.
#[derive(Clone)]
pub(crate) struct Named {
    pub name: String,
    /// Equal for two cases that check the same.
    pub checks: String,
}

impl Named {
    /// Closures cannot be compared, so the name stands for the check.
    pub fn closure(name: &str) -> Self {
        Self { name: name.to_owned(), checks: name.to_owned() }
    }
}

impl Session {
    /// `from_rust` says that the cases are a test's. `promptc` cannot see those, so it must not prune their recordings.
    pub fn new(eval: Eval, from_rust: bool) -> Arc<Self> {
        Arc::new(Self { eval, from_rust, seen: Mutex::default(), fatal: OnceLock::new() })
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sends no more than `most` requests to the model. A case that needs another gets no answer.
    pub fn limit_calls(&self, most: usize) {
        self.seen().most_sent = Some(most);
    }

    /// How many requests have gone to the model.
    pub fn calls(&self) -> usize {
        self.seen().sent
    }

    /// The reply to a request that is no case, recorded with the cases of `owner`. It is `None` if the model gave no usable reply.
    pub async fn ask(
        self: &Arc<Self>,
        owner: &str,
        request: &mut PrintedRequest,
    ) -> Result<Option<String>, String> {
        match Recorder::new(self, Some(owner), 1).ask(request).await {
            Ok(Answer::Reply(reply)) => Ok(Some(reply)),
            Err(Outcome::Error(cause)) => Err(cause),
            _ => Ok(None),
        }
    }

    /// The paths of the recordings that this run has read or written.
    pub fn used(&self) -> HashSet<PathBuf> {
        self.seen().used.clone()
    }

    /// Whether a call has shown that some replayed answers came from a model that has since been replaced.
    /// Scoring again then calls for those, and for nothing else.
    pub fn has_replayed_outdated(&self) -> bool {
        let seen = self.seen();
        seen.served_before
            .iter()
            .any(|(asked, served)| seen.served_now.get(asked).is_some_and(|now| now != served))
    }

    /// As `report`, and once more if that has replayed a model which the server no longer has.
    pub(crate) async fn settled_report<F: Future<Output = Trial>>(
        &self,
        named: Vec<Named>,
        trial: impl Fn(usize, u32) -> F,
    ) -> Report {
        let report = self.report(named.clone(), &trial).await;
        if self.has_replayed_outdated() { self.report(named, &trial).await } else { report }
    }

    /// Runs `trial` for each case's position and each repeat, with no more at once than the eval allows.
    pub(crate) async fn report<F: Future<Output = Trial>>(
        &self,
        named: Vec<Named>,
        trial: impl Fn(usize, u32) -> F,
    ) -> Report {
        let all = (0..named.len()).flat_map(|at| (1..=self.eval.repeat).map(move |repeat| (at, repeat)));
        let numbered = |(at, repeat): (usize, u32)| {
            let trial = trial(at, repeat);
            async move { (at, repeat, trial.await) }
        };
        let mut trials: Vec<(usize, u32, Trial)> =
            stream::iter(all.map(numbered)).buffer_unordered(self.eval.jobs).collect().await;
        trials.sort_by_key(|(at, repeat, _)| (*at, *repeat));
        let (mut cases, checks): (Vec<CaseResult>, Vec<String>) = named
            .into_iter()
            .map(|Named { name, checks }| (CaseResult { name, trials: Vec::new(), copy_of: None }, checks))
            .unzip();
        trials.into_iter().for_each(|(at, _, trial)| cases[at].trials.push(trial));
        Report::new(cases, &checks)
    }

    /// The response to `post` for a case of the prompt `owner`. `model` is asked if there is no recording.
    pub(crate) async fn recording(
        &self,
        owner: &str,
        post: &Post,
        repeat: u32,
        model: &dyn Transport,
    ) -> Result<(Recording, Source), String> {
        let path = self.eval.recordings.path(owner, post, repeat, is_scripted(post));
        let is_called = self.seen().calls.contains_key(&path);
        let replayed = if is_called { None } else { self.replayed(owner, post, repeat).await? };
        let is_called = replayed.is_none();
        let recording = match replayed {
            Some(recording) => recording,
            None if self.eval.is_offline => {
                return Err("there is no recording of this request; run this once with the model, and commit what it records".to_owned());
            }
            None => {
                let call = self.seen().calls.entry(path.clone()).or_default().clone();
                call.get_or_init(|| self.call(owner, post, model, repeat, &path)).await.clone()?
            }
        };
        let (asked_model, asked_host) = (recording.model.clone(), host_of(post));
        let (served_model, served_host) = (recording.served_model.clone(), recording.host.clone());
        Ok((
            recording,
            Source { request: path, is_called, asked_model, asked_host, served_model, served_host },
        ))
    }

    /// The recording that may stand for a call, if there is one.
    async fn replayed(&self, owner: &str, post: &Post, repeat: u32) -> Result<Option<Recording>, String> {
        let Eval { recordings, is_offline, is_fresh, .. } = &self.eval;
        let own = is_scripted(post).then(|| recordings.path(owner, post, repeat, true));
        for path in own.into_iter().chain([recordings.path(owner, post, repeat, false)]) {
            self.seen().used.insert(path.clone());
            let found = if *is_fresh && !is_offline { None } else { Recordings::read(&path)? };
            let Some(mut recording) = found.filter(|found| *is_offline || self.is_current(found, post))
            else {
                continue;
            };
            // A test has come to rely on what `promptc` recorded. An offline run changes no file, so it cannot say so.
            if self.from_rust && !is_offline && !std::mem::replace(&mut recording.from_rust, true) {
                self.write(&path, &recording).await?;
            }
            self.seen()
                .served_before
                .extend(recording.served_model.clone().map(|served| (recording.model.clone(), served)));
            return Ok(Some(recording));
        }
        Ok(None)
    }

    /// Whether `recording` came from what would answer `post` today, as far as we know.
    fn is_current(&self, recording: &Recording, post: &Post) -> bool {
        let is_same_host = recording.host.is_none() || recording.host == host_of(post);
        let seen = self.seen();
        let served = recording.served_model.as_ref().zip(seen.served_now.get(&recording.model));
        is_same_host && served.is_none_or(|(before, now)| before == now)
    }

    async fn call(
        &self,
        owner: &str,
        post: &Post,
        model: &dyn Transport,
        repeat: u32,
        path: &Path,
    ) -> Result<Recording, String> {
        if let Some(cause) = self.fatal.get() {
            return Err(cause.clone());
        }
        {
            let mut seen = self.seen();
            if Some(seen.sent) == seen.most_sent {
                return Err(format!("all {} calls are spent", seen.sent));
            }
            seen.sent += 1;
        }
        let from_rust =
            self.from_rust || Recordings::read(path).is_ok_and(|old| old.is_some_and(|old| old.from_rust));
        let start = Instant::now();
        let mut whole = post.clone();
        (whole.is_streamed, whole.is_recorded) = (false, true);
        let outcome = model.send(&whole, &Sink::default()).await;
        let recording =
            Recording::new(owner, post, repeat, from_rust, start.elapsed(), outcome).map_err(|error| {
                if error.is_for_all_requests() && !self.seen().has_had_answer {
                    self.fatal.get_or_init(|| error.to_string());
                }
                error.to_string()
            })?;
        self.seen().has_had_answer = true;
        if let Some(served) = recording.served_model.clone() {
            self.seen().served_now.entry(recording.model.clone()).or_insert(served);
        }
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
