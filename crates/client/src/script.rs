//! A transport for tests.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use prompt_core::Message;

use crate::{Completion, Error, ErrorKind, Post, Sending, Server, Sink, Transport, Usage};

/// Answers each request with the next of its steps, and keeps the requests. Clones share both.
///
/// ```
/// use prompt_runtime::client::{Caller, ErrorKind, Script};
/// use prompt_runtime::{Api, Message, Role};
///
/// let script = Script::default().fails(ErrorKind::RateLimited).says(Message::new(Role::Assistant, "Hello."));
/// let caller = Caller::new(Api::OpenAi).transport(script.clone());
/// // Run your agent with `caller`, and then look at what it sent.
/// assert!(script.posts().is_empty());
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Script {
    state: Arc<Mutex<State>>,
}

#[derive(Debug, Default)]
struct State {
    steps: VecDeque<Result<Completion, Error>>,
    /// All the steps that it ever had, as text.
    text: String,
    posts: Vec<Post>,
}

impl Script {
    /// Adds a step that answers with `message`.
    pub fn says(self, message: Message) -> Self {
        self.says_at_cost(message, Usage::default())
    }

    /// Adds a step that answers with `message`, and reports `usage`.
    pub fn says_at_cost(self, message: Message, usage: Usage) -> Self {
        let mut completion = Completion::from(message);
        completion.usage = usage;
        self.then(Ok(completion))
    }

    /// Adds a step that fails. It stands for a server whose retries are used up.
    pub fn fails(self, kind: ErrorKind) -> Self {
        self.then(Err(Error::new(kind, "the script says so")))
    }

    /// The requests so far, oldest first.
    pub fn posts(&self) -> Vec<Post> {
        self.state().posts.clone()
    }

    fn then(self, step: Result<Completion, Error>) -> Self {
        let mut state = self.state();
        state.text +=
            &format!("{:?}", step.as_ref().map(|completion| &completion.message).map_err(Error::kind));
        state.steps.push_back(step);
        drop(state);
        self
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Transport for Script {
    fn send<'a>(&'a self, post: &'a Post, _: &'a Sink) -> Sending<'a> {
        Box::pin(async move {
            let mut state = self.state();
            state.posts.push(post.clone());
            let ended = || Err(Error::new(ErrorKind::Unavailable, "the script has no more messages"));
            state.steps.pop_front().unwrap_or_else(ended)
        })
    }

    fn server(&self) -> Server {
        Server::Script(self.state().text.clone())
    }
}
