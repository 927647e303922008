//! All that a model is sent, with no Rust type for its answer.

use std::borrow::Borrow;
use std::fmt;

use prompt_core::catalog::embedded::Entry;
use prompt_core::output::chat::{Part, Rendered};
use prompt_core::program::{Program, Variant};
use prompt_core::{Api, Message};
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
        let messages = rendered.messages;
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
            counter: None,
            setup,
            marks_openai_cache: false,
        }
    }

    /// The same for a prompt that is built into the program. `program` is that of `entry`, or its override.
    pub fn built_in(entry: &'static Entry, program: &Program, variant: Variant, rendered: Rendered) -> Self {
        Self::new(program, variant, rendered, Setup::of(entry))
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
        self.insert_history(self.history_end(), messages);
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
