//! One trial's calls. They go through a transport that answers from the recordings, and that keeps a tally.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use prompt_call::Request;
use prompt_client::{Answer, Caller, Error, ErrorKind, Post, Sending, Sink, Transport};
use prompt_core::{Message, Role};
use prompt_reply::Calls;

use crate::recordings::is_the_models_fault;
use crate::report::{Outcome, Round, Trial};
use crate::session::Session;

#[derive(Clone)]
pub(crate) struct Recorder {
    session: Arc<Session>,
    /// The id of the prompt whose case this is. With none, each response is filed under its own prompt.
    owner: Option<String>,
    repeat: u32,
    /// Its outcome is an error once a request has gone unanswered.
    tally: Arc<Mutex<Trial>>,
}

/// The transport.
struct Replay {
    recorder: Recorder,
    inner: Arc<dyn Transport>,
}

impl Recorder {
    pub fn new(session: &Arc<Session>, owner: Option<&str>, repeat: u32) -> Self {
        let tally = Arc::new(Mutex::new(Trial::new(Outcome::Passed)));
        Self { session: session.clone(), owner: owner.map(str::to_owned), repeat, tally }
    }

    /// The eval's caller, with each of its requests recorded or replayed.
    pub fn caller(&self) -> Caller {
        let recorder = self.clone();
        self.session.eval.caller.clone().wrap(move |inner| Replay { recorder: recorder.clone(), inner })
    }

    /// Asks once. A bad reply is not asked for again, since it is what we measure.
    pub async fn ask<T, P, C: Calls>(&self, request: &mut Request<T, P, C>) -> Result<Answer<T, C>, Outcome> {
        self.ask_through(self.caller(), request).await
    }

    /// The same through `caller`, which must come from [`caller`](Self::caller).
    pub async fn ask_through<T, P, C: Calls>(
        &self,
        caller: Caller,
        request: &mut Request<T, P, C>,
    ) -> Result<Answer<T, C>, Outcome> {
        let outcome = caller.retries(0).ask(request).await;
        outcome.map(|response| response.value).map_err(|error| match &self.tally().outcome {
            Outcome::Error(cause) => Outcome::Error(cause.clone()),
            _ if is_the_models_fault(&error) => Outcome::Failed(error.to_string()),
            _ => Outcome::Error(error.to_string()),
        })
    }

    /// The trial that these calls make up. If any went unanswered, it has no score, whatever `checked` says.
    pub fn trial(&self, checked: Result<(), Outcome>) -> Trial {
        let mut trial = self.tally().clone();
        if let (Outcome::Passed, Err(outcome)) = (&trial.outcome, checked) {
            trial.outcome = outcome;
        }
        trial
    }

    fn tally(&self) -> MutexGuard<'_, Trial> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Transport for Replay {
    fn send<'a>(&'a self, post: &'a Post, _: &'a Sink) -> Sending<'a> {
        Box::pin(async move {
            let Recorder { session, owner, repeat, .. } = &self.recorder;
            // The trial has no score now, so no more is spent on it, and no fallback answers for another model.
            if let Outcome::Error(cause) = &self.recorder.tally().outcome {
                return Err(Error::new(ErrorKind::Unavailable, cause));
            }
            let found = session
                .recording(owner.as_deref().unwrap_or(post.request.id()), post, *repeat, &*self.inner)
                .await;
            let mut tally = self.recorder.tally();
            let (recording, source) = found.map_err(|cause| {
                tally.outcome = Outcome::Error(cause.clone());
                Error::new(ErrorKind::Unavailable, cause)
            })?;
            tally.usage += recording.usage();
            tally.latency += recording.latency();
            tally.is_trimmed |= !post.dropped.is_empty();
            tally.sources.push(source);
            let since_last =
                post.request.messages().iter().rev().take_while(|message| message.role != Role::Assistant);
            if let Some(last) = tally.rounds.last_mut().filter(|last| last.results.is_empty()) {
                last.results = since_last
                    .filter(|message| message.role == Role::Tool)
                    .map(|result| result.content.clone())
                    .collect();
                last.results.reverse();
            }
            let completion = recording.completion();
            let said = completion.as_ref().map(|completion| shown(&completion.message)).unwrap_or_default();
            tally.rounds.push(Round { said: said.clone(), results: Vec::new() });
            tally.said = said;
            completion
        })
    }
}

/// The text, and then a line for each call.
fn shown(message: &Message) -> String {
    let calls = message.tool_calls.iter().map(|call| format!("{}({})", call.name, call.arguments));
    let text = Some(message.content.clone()).filter(|text| !text.is_empty());
    text.into_iter().chain(calls).collect::<Vec<String>>().join("\n")
}
