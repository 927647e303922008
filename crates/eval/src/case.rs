//! Cases that are written in Rust.

use std::error::Error;
use std::pin::Pin;

use prompt_call::Request;
use prompt_client::{Answer, Caller};

type Check<'c, T, C> = Box<dyn Fn(&Answer<T, C>) -> Result<(), String> + Send + Sync + 'c>;

/// One request, with a test of its answer.
pub struct Case<'c, T, P, C> {
    pub(crate) name: String,
    pub(crate) request: Request<T, P, C>,
    pub(crate) check: Check<'c, T, C>,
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
        Self::with_reason(name, request, move |answer| {
            check(answer).then_some(()).ok_or("the check gave `false`".to_owned())
        })
    }

    /// A case whose `check` gets the whole answer, and says why it failed. The report shows that.
    pub fn with_reason(
        name: impl Into<String>,
        request: Request<T, P, C>,
        check: impl Fn(&Answer<T, C>) -> Result<(), String> + Send + Sync + 'c,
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

type Running<'c> = Pin<Box<dyn Future<Output = Result<(), Box<dyn Error + Send + Sync>>> + Send + 'c>>;

/// A whole run of your real agent, with its real tools.
///
/// ```
/// # mod prompts { prompt_runtime::prompts!("../../prompt-runtime/prompts"); }
/// use prompt_runtime::eval::AgentCase;
///
/// let case = AgentCase::new("an empty main", |caller| async move {
///     let review = caller.reply(prompts::Review { diff: "+fn main() {}" }.request()).await?.value;
///     if review.summary.is_empty() { Err("there is no summary".into()) } else { Ok(()) }
/// });
/// ```
pub struct AgentCase<'c> {
    pub(crate) name: String,
    pub(crate) run: Box<dyn Fn(Caller) -> Running<'c> + Send + Sync + 'c>,
}

impl<'c> AgentCase<'c> {
    /// A case that passes if `run` gives `Ok`. Its error says why it failed.
    ///
    /// `run` must make every call through the caller that it is given, which records and replays them.
    pub fn new<F>(name: impl Into<String>, run: impl Fn(Caller) -> F + Send + Sync + 'c) -> Self
    where
        F: Future<Output = Result<(), Box<dyn Error + Send + Sync>>> + Send + 'c,
    {
        Self { name: name.into(), run: Box::new(move |caller| Box::pin(run(caller))) }
    }
}

impl std::fmt::Debug for AgentCase<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("AgentCase").field("name", &self.name).finish_non_exhaustive()
    }
}
