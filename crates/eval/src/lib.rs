//! Runs cases against a model, records its responses, and scores them.
//!
//! Use it through `prompt_runtime::eval`. The rest of what is public here serves `promptc`, and may change in any release.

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

use std::path::Path;

use prompt_call::Request;
use prompt_client::{Answer, Caller};
use prompt_reply::Calls;

pub use self::comparison::{Comparison, Verdict};
use self::recorder::Recorder;
use self::recordings::Recordings;
pub use self::report::{CaseResult, Outcome, Report, Shortfall, Trial};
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

type Check<'c, T, C> = Box<dyn Fn(&Answer<T, C>) -> bool + Send + Sync + 'c>;

/// One request, with a test of its answer.
pub struct Case<'c, T, P, C> {
    name: String,
    request: Request<T, P, C>,
    check: Check<'c, T, C>,
}

impl<'c, T, P, C> Case<'c, T, P, C> {
    /// A case that passes if the model replies, and `check` gives `true` for that reply.
    pub fn new(
        name: impl Into<String>,
        request: Request<T, P, C>,
        check: impl Fn(&T) -> bool + Send + Sync + 'c,
    ) -> Self {
        Self::with_calls(name, request, move |answer| matches!(answer, Answer::Reply(reply) if check(reply)))
    }

    /// A case whose `check` gets the whole answer, which is a reply or calls of tools.
    pub fn with_calls(
        name: impl Into<String>,
        request: Request<T, P, C>,
        check: impl Fn(&Answer<T, C>) -> bool + Send + Sync + 'c,
    ) -> Self {
        Self { name: name.into(), request, check: Box::new(check) }
    }
}

impl<T, P, C> std::fmt::Debug for Case<'_, T, P, C> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Case")
            .field("name", &self.name)
            .field("request", &self.request)
            .finish_non_exhaustive()
    }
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
            let recorder = Recorder::new(session, request.id(), repeat);
            let answer = recorder.ask(&mut request.clone()).await;
            recorder.trial(answer.and_then(|answer| {
                if check(&answer) {
                    Ok(())
                } else {
                    Err(Outcome::Failed("the check gave `false`".to_owned()))
                }
            }))
        };
        // Closures cannot be compared, so the name stands for the check.
        let named = || {
            cases.iter().map(|case| Named { name: case.name.clone(), checks: case.name.clone() }).collect()
        };
        let report = session.report(named(), trial).await;
        if session.has_replayed_outdated() { session.report(named(), trial).await } else { report }
    }
}
