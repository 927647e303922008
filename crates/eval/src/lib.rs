//! Runs cases against a model, records its responses, and scores them.
//!
//! Use it through `prompt_runtime::eval`. The rest of what is public here serves `promptc`, and may change in any release.

mod case;
mod comparison;
#[cfg(feature = "files")]
pub mod files;
mod recorder;
mod recordings;
mod report;
mod session;
#[cfg(test)]
mod simulations;
mod statistics;
mod text;

use std::path::Path;

use prompt_client::Caller;
use prompt_reply::Calls;

pub use self::case::{AgentCase, Case};
pub use self::comparison::{Comparison, Verdict};
use self::recorder::Recorder;
use self::recordings::Recordings;
pub use self::report::{CaseResult, Outcome, Report, Round, Shortfall, Trial};
use self::session::Named;
pub use self::session::Session;

/// Where an eval's calls go, and where they are recorded.
#[derive(Clone, Debug)]
#[must_use]
pub struct Eval {
    caller: Caller,
    recordings: Recordings,
    is_offline: bool,
    is_fresh: bool,
    jobs: usize,
    repeat: u32,
}

impl Eval {
    /// An eval that keeps its recordings below `examples`, which is a set's `_examples` folder.
    ///
    /// It calls the model only for a request that has no recording there.
    pub fn new(caller: Caller, examples: impl AsRef<Path>) -> Self {
        Self {
            caller,
            recordings: Recordings::below(examples.as_ref()),
            is_offline: false,
            is_fresh: false,
            jobs: 4,
            repeat: 1,
        }
    }

    /// Sets whether to call nothing. A missing recording is then an error.
    pub fn offline(self, is_offline: bool) -> Self {
        Self { is_offline, ..self }
    }

    /// Sets whether to call again for a request that has a recording. An offline eval still calls nothing.
    pub fn fresh(self, is_fresh: bool) -> Self {
        Self { is_fresh, ..self }
    }

    /// Sets the most calls in flight. The default is 4, and 0 means 1.
    pub fn jobs(self, jobs: usize) -> Self {
        Self { jobs: jobs.max(1), ..self }
    }

    /// Sets how many times each case is asked. The default is 1, and 0 means 1.
    pub fn repeat(self, repeat: u32) -> Self {
        Self { repeat: repeat.max(1), ..self }
    }

    /// Asks and checks every case. A case that gets no answer is an error in the report.
    pub async fn run<'c, T, P, C: Calls>(
        &self,
        cases: impl IntoIterator<Item = Case<'c, T, P, C>>,
    ) -> Report {
        let cases: Vec<Case<'c, T, P, C>> = cases.into_iter().collect();
        let (session, cases) = (&Session::new(self.clone(), true), &cases);
        let trial = move |at: usize, repeat: u32| async move {
            let Case { request, check, .. } = &cases[at];
            let recorder = Recorder::new(session, Some(request.id()), repeat);
            let answer = recorder.ask(&mut request.clone()).await;
            recorder.trial(answer.and_then(|answer| check(&answer).map_err(Outcome::Failed)))
        };
        session.settled_report(cases.iter().map(|case| Named::closure(&case.name)).collect(), trial).await
    }

    /// Runs your agent for every case. Each request is recorded by itself, so after an edit you pay only for the
    /// rounds that have changed. A case in which any request got no answer is an error in the report.
    pub async fn run_agent<'c>(&self, cases: impl IntoIterator<Item = AgentCase<'c>>) -> Report {
        let cases: Vec<AgentCase<'c>> = cases.into_iter().collect();
        let (session, cases) = (&Session::new(self.clone(), true), &cases);
        let trial = move |at: usize, repeat: u32| async move {
            let recorder = Recorder::new(session, None, repeat);
            let checked = (cases[at].run)(recorder.caller()).await;
            recorder.trial(checked.map_err(|cause| Outcome::Failed(cause.to_string())))
        };
        session.settled_report(cases.iter().map(|case| Named::closure(&case.name)).collect(), trial).await
    }
}
