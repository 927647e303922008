//! All that a model is sent, with no Rust type for its answer.

use std::borrow::{Borrow, Cow};
use std::fmt;
use std::sync::Arc;

use prompt_core::catalog::embedded::{Entry, Set};
use prompt_core::eval::bind::Extra;
use prompt_core::output::chat::{Part, Rendered};
use prompt_core::program::{Program, Variant};
use prompt_core::{Api, Message, NO_VALUES, Role};
use prompt_provider::Settings;

use crate::{Counter, Setup};

/// A [`Request`](crate::Request) without its types. Code that treats all requests alike takes this, so that it is
/// compiled once.
#[derive(Clone)]
pub struct RequestData {
    /// The prompt's id.
    pub(crate) id: String,
    pub(crate) text_fingerprint: String,
    pub(crate) messages: Vec<Message>,
    /// One for each of `messages`.
    pub(crate) origins: Vec<Origin>,
    /// How many of the prompt's own messages stand before the history.
    pub(crate) before_history: usize,
    pub(crate) history_priority: f64,
    /// Whether the end of the history is a cache point.
    pub(crate) caches_history: bool,
    /// The request of the prompt that `summary` names, with no history yet.
    pub(crate) summariser: Option<Arc<Self>>,
    pub(crate) counter: Option<Counter>,
    pub(crate) setup: Setup,
    pub(crate) marks_openai_cache: bool,
}

/// How a message came to be in a request.
#[derive(Clone)]
pub(crate) enum Origin {
    /// The prompt wrote it. These parts of it may be dropped.
    Prompt(Vec<Part>),
    History,
    Pushed,
    /// This request is for a summary of it, so it may be shortened but never dropped.
    ToSummarise,
}

impl Origin {
    pub fn is_prompt(&self) -> bool {
        matches!(self, Self::Prompt(_))
    }
}

impl RequestData {
    /// The request for what `program` has `rendered` in `variant`.
    pub fn new(program: &Program, variant: Variant, rendered: Rendered, setup: Setup) -> Self {
        let before_history = rendered.history.unwrap_or_else(|| rendered.usual_history());
        let mut messages = rendered.messages;
        rendered.marked_for_history.into_iter().for_each(|at| _ = messages[at].cache_points.pop());
        let mut parts = rendered.parts.into_iter().peekable();
        let origin = |at: usize| {
            Origin::Prompt(std::iter::from_fn(|| parts.next_if(|part| part.message == at)).collect())
        };
        Self {
            id: program.id.clone(),
            text_fingerprint: program.body(variant).fingerprint.clone(),
            origins: (0..messages.len()).map(origin).collect(),
            messages,
            before_history,
            history_priority: rendered.history_priority,
            caches_history: rendered.caches_history,
            summariser: None,
            counter: None,
            setup,
            marks_openai_cache: false,
        }
    }

    /// The same for a prompt that is built into the program. `program` is that of `entry`, or its override.
    pub fn built_in(entry: &'static Entry, program: &Program, variant: Variant, rendered: Rendered) -> Self {
        let request = Self::new(program, variant, rendered, Setup::of(entry));
        request.with_summary_from(entry.set, variant, |summary| Cow::Borrowed(summary.program()))
    }

    /// Gives it the prompt of `set` that its `summary` names, if it names one. `program` gives that prompt's text.
    #[must_use]
    pub fn with_summary_from(
        self,
        set: &'static Set,
        variant: Variant,
        program: impl Fn(&'static Entry) -> Cow<'static, Program>,
    ) -> Self {
        let named = set.summaries.iter().find(|entry| self.settings().summary.as_deref() == Some(entry.id));
        let request = named.and_then(|entry| {
            let program = program(entry);
            let rendered =
                program.conversation(variant, &program.bind(NO_VALUES, Extra::Refuse).ok()?).ok()?;
            Some(Self::new(&program, variant, rendered, Setup::of(entry)))
        });
        request.into_iter().fold(self, Self::with_summariser)
    }

    /// Gives it the request of the prompt that its `summary` names.
    #[must_use]
    pub fn with_summariser(self, summariser: Self) -> Self {
        Self { summariser: Some(Arc::new(summariser)), ..self }
    }

    /// The id of its prompt.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The settings, which mean the same for every API.
    pub fn settings(&self) -> &Settings {
        &self.setup.settings
    }

    /// Whether the reply is held to a schema.
    pub fn has_reply_type(&self) -> bool {
        self.setup.schema.is_some()
    }

    /// The messages, with the history in place.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The position at which more history goes.
    pub(crate) fn history_end(&self) -> usize {
        let mut own = 0;
        let is_after = |origin: &Origin| {
            own += usize::from(origin.is_prompt());
            own > self.before_history || matches!(origin, Origin::Pushed)
        };
        self.origins.iter().position(is_after).unwrap_or(self.origins.len())
    }

    pub(crate) fn add_history(&mut self, messages: impl IntoIterator<Item: Borrow<Message>>) {
        let messages: Vec<Message> = messages.into_iter().map(|message| message.borrow().clone()).collect();
        // With no message from the user, the model's messages answer the prompt's own. A greeting that the program
        // wrote is no such answer.
        let is_answer = |message: &Message| {
            message.author.is_some()
                || message.role == Role::Tool
                || !message.tool_calls.is_empty()
                || message.is_feedback()
        };
        let continues = !messages.iter().any(Message::is_from_user) && messages.iter().any(is_answer);
        let is_question = |at: &usize| self.origins[*at].is_prompt() && self.messages[*at].role == Role::User;
        if let Some(question) = (0..self.messages.len()).rfind(is_question).filter(|_| continues) {
            let own = self.origins[..=question].iter().filter(|origin| origin.is_prompt()).count();
            self.before_history = self.before_history.max(own);
        }
        self.insert_history(self.history_end(), messages);
    }

    /// Makes all the messages so far the prompt's own, so that none is dropped or summarised.
    pub(crate) fn fix_messages(&mut self) {
        self.before_history = self.history_end();
        self.origins
            .iter_mut()
            .filter(|origin| !origin.is_prompt())
            .for_each(|origin| *origin = Origin::Prompt(Vec::new()));
    }

    /// Puts a cache point at the end of the history, and of what has been pushed right after it.
    pub(crate) fn mark_history(&mut self) {
        let start = self.history_end();
        let end = start + self.origins[start..].iter().take_while(|origin| !origin.is_prompt()).count();
        if let Some(last) =
            self.messages[..end].iter_mut().rfind(|message| !message.content.trim().is_empty())
        {
            last.cache_points.push(last.content.len());
            last.cache_points.dedup();
        }
    }

    pub(crate) fn insert_history(&mut self, at: usize, messages: Vec<Message>) {
        self.origins.splice(at..at, std::iter::repeat_n(Origin::History, messages.len()));
        self.messages.splice(at..at, messages);
    }

    pub(crate) fn push(&mut self, message: Message) {
        self.messages.push(message);
        self.origins.push(Origin::Pushed);
    }
}

impl fmt::Debug for RequestData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("id", &self.id)
            .field("messages", &self.messages)
            .field("settings", &self.setup.settings)
            .finish_non_exhaustive()
    }
}

/// A request that its API would refuse, or that cannot be fitted to its `max_input_tokens`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequestError {
    /// The API that would refuse it. A request that cannot be fitted has none.
    pub(crate) api: Option<Api>,
    pub(crate) is_too_long: bool,
    pub(crate) cause: String,
}

impl RequestError {
    pub(crate) fn new(cause: String) -> Self {
        Self { api: None, is_too_long: false, cause }
    }

    pub(crate) fn refused_by(api: Api, cause: String) -> Self {
        Self { api: Some(api), is_too_long: false, cause }
    }

    /// Whether what cannot be dropped is larger than `max_input_tokens`.
    pub fn is_too_long(&self) -> bool {
        self.is_too_long
    }
}

impl fmt::Display for RequestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.api {
            Some(api) => write!(f, "`{api}` would refuse this request: {}", self.cause),
            None => f.write_str(&self.cause),
        }
    }
}

impl std::error::Error for RequestError {}

impl From<RequestError> for prompt_provider::response::Error {
    fn from(cause: RequestError) -> Self {
        use prompt_provider::response::ErrorKind::{BadRequest, ContextTooLong};
        Self::new(if cause.is_too_long { ContextTooLong } else { BadRequest }, cause.to_string())
    }
}
