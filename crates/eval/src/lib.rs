//! Runs cases against a model, records its responses, and scores them.
//!
//! Use it as `prompt_runtime::eval`, under that crate's `eval` feature. It needs a tokio runtime.
//!
//! ```no_run
//! # mod prompts { prompt_runtime::prompts!("../../prompt-runtime/prompts"); }
//! use prompt_runtime::eval::{Case, Eval};
//! use prompt_runtime::{Api, client::Caller};
//!
//! # async fn run() -> Result<(), Box<dyn std::error::Error>> {
//! let caller = Caller::new(Api::OpenAiCompatible).url("http://127.0.0.1:8080/v1").model("my-model");
//! let request = prompts::Review { diff: "+fn main() {}" }.request();
//! let case = Case::new("an empty main", request, |review| review.verdict.to_string() == "approve");
//! Eval::new(caller, "prompts/_examples").run([case]).await.require(0.9)?;
//! # Ok(()) }
//! ```

mod comparison;
#[allow(missing_docs)]
mod recordings;
mod report;
#[allow(missing_docs)]
mod session;
#[cfg(test)]
mod simulations;
mod statistics;

use std::path::Path;

use prompt_client::{Answer, Caller};
use prompt_reply::{Calls, Request};

pub use self::comparison::{Comparison, Verdict};
use self::recordings::Recordings;
pub use self::report::{CaseResult, Outcome, Report, Shortfall, Trial};
use self::session::{Named, Session};

/// What `promptc` builds its own cases on.
#[doc(hidden)]
pub mod __private {
    pub use crate::recordings::{Recording, Recordings};
    pub use crate::session::{Asked, Named, Session};
}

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
            let asked = session.ask(request.id(), request, repeat).await;
            let fault = asked.answer.as_ref().filter(|answer| !check(answer));
            asked.trial.failing(fault.map(|_| "the check gave `false`".to_owned()))
        };
        // Closures cannot be compared, so the name stands for the check.
        let named = || {
            cases.iter().map(|case| Named { name: case.name.clone(), checks: case.name.clone() }).collect()
        };
        let report = session.report(named(), trial).await;
        if session.has_replayed_outdated() { session.report(named(), trial).await } else { report }
    }
}
