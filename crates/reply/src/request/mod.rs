//! All that a model is sent.

mod answer;
mod blocks;
mod body;
mod catalog;
mod corrections;
mod counter;
mod fit;
mod tools;
mod turns;

use std::borrow::Borrow;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use prompt_core::output::chat::{Conversation, Part};
use prompt_core::{Api, Message};

pub use self::answer::{Answer, Called, Reading};
pub use self::catalog::{CatalogExt, JsonRequest};
pub use self::counter::Counter;
pub use self::fit::Dropped;
pub use self::tools::{AnyCall, RuntimeTool, ToolPrompt};
use crate::compiled::Compiled;
use crate::setup::{Setup, texts};
use crate::{Calls, NoTools, Parser, SchemaMode};

/// A prompt's messages, with its settings, tools and reply schema, and the conversation so far.
///
/// `T` is the type of the reply, `P` that of a partial one, and `C` that of the tool calls.
///
/// ```
/// # mod prompts { prompt_runtime::prompts!("../../prompt-runtime/prompts"); }
/// use prompt_runtime::Api;
///
/// let request = prompts::Review { diff: "+fn main() {}" }.request().model("my-model").max_tokens(300);
/// let body: String = request.body(Api::Anthropic)?;
/// assert!(body.starts_with(r#"{"model":"my-model""#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[must_use]
pub struct Request<T = String, P = String, C = NoTools> {
    /// The prompt's id.
    id: String,
    messages: Vec<Message>,
    /// Where in `messages` more history goes.
    history: usize,
    /// One for each of `messages`.
    origins: Vec<Origin>,
    history_priority: f64,
    counter: Option<Counter>,
    setup: Setup,
    marks_openai_cache: bool,
    parser: Maker<T, P>,
    calls: PhantomData<fn() -> C>,
    text_fingerprint: String,
    /// Whether the set's tools have no Rust types here.
    is_untyped: bool,
}

/// How a message came to be in a request.
#[derive(Clone)]
enum Origin {
    /// The prompt wrote it. These parts of it may be dropped.
    Prompt(Vec<Part>),
    History,
    Pushed,
    /// It is the model's own, or our answer to a bad reply. So it does not begin a turn.
    Exchange,
    /// The same, for a bad reply that the model has still to mend. Such messages are only ever at the end.
    Correction,
}

/// What makes a parser for each reply.
enum Maker<T, P> {
    Typed(fn() -> Parser<T, P>),
    FromSchema(fn(Option<Arc<Compiled>>) -> Parser<T, P>),
}

impl<T, P> Copy for Maker<T, P> {}

impl<T, P> Clone for Maker<T, P> {
    fn clone(&self) -> Self {
        *self
    }
}

/// A request that its API would refuse, or that cannot be fitted to its `max_input_tokens`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequestError {
    /// The API that would refuse it. A request that cannot be fitted has none.
    api: Option<Api>,
    is_too_long: bool,
    cause: String,
}

impl Request {
    #[doc(hidden)]
    pub fn new(id: &str, fingerprint: &str, conversation: Conversation, setup: Setup) -> Self {
        let history = conversation.history.unwrap_or_else(|| conversation.usual_history());
        let messages = conversation.messages;
        let mut parts = conversation.parts.into_iter().peekable();
        let origin = |at: usize| {
            Origin::Prompt(std::iter::from_fn(|| parts.next_if(|part| part.message == at)).collect())
        };
        Self {
            id: id.to_owned(),
            origins: (0..messages.len()).map(origin).collect(),
            messages,
            history,
            history_priority: conversation.history_priority,
            counter: None,
            setup,
            marks_openai_cache: false,
            parser: Maker::Typed(Parser::text),
            calls: PhantomData,
            text_fingerprint: fingerprint.to_owned(),
            is_untyped: false,
        }
    }

    /// The same request, for a caller that has the schemas but no Rust types for them.
    #[doc(hidden)]
    pub fn untyped<T, P>(
        self,
        parser: fn(Option<Arc<Compiled>>) -> Parser<T, P>,
    ) -> Request<T, P, AnyCall<NoTools>> {
        Self { is_untyped: true, ..self }.retyped(Maker::FromSchema(parser))
    }
}

impl<T, P, C> Request<T, P, C> {
    /// Sets the provider's name for the model.
    pub fn model(mut self, model: impl Into<String>) -> Self {
        self.setup.settings.model = Some(model.into());
        self
    }

    /// Sets the most tokens that the reply may have.
    pub fn max_tokens(mut self, count: u32) -> Self {
        self.setup.settings.max_tokens = Some(count);
        self
    }

    /// Sets the most tokens that are sent. [`fit`](Self::fit) says what is dropped to keep to it.
    pub fn max_input_tokens(mut self, count: u32) -> Self {
        self.setup.settings.max_input_tokens = Some(count);
        self
    }

    /// Sets how tokens are counted, in place of the set's tokenizer.
    pub fn counter(mut self, counter: &Counter) -> Self {
        self.counter = Some(counter.clone());
        self
    }

    /// Sets the temperature.
    pub fn temperature(mut self, temperature: f64) -> Self {
        self.setup.settings.temperature = Some(temperature);
        self
    }

    /// Sets `top_p`.
    pub fn top_p(mut self, top_p: f64) -> Self {
        self.setup.settings.top_p = Some(top_p);
        self
    }

    /// Sets the texts at which the model stops.
    pub fn stop(mut self, stop: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.setup.settings.stop = texts(stop);
        self
    }

    /// Sets how hard the model thinks, in the API's own word, such as `low` or `high`.
    pub fn reasoning(mut self, effort: impl Into<String>) -> Self {
        self.setup.settings.reasoning = Some(effort.into());
        self
    }

    /// Sets whether the model calls a tool: `auto`, `none`, `required`, or a tool's name.
    pub fn tool_choice(mut self, choice: impl Into<String>) -> Self {
        self.setup.settings.tool_choice = Some(choice.into());
        self
    }

    /// Sets the seed for sampling.
    pub fn seed(mut self, seed: i64) -> Self {
        self.setup.settings.seed = Some(seed);
        self
    }

    /// Sets how the reply's type is asked for.
    pub fn schema(mut self, mode: SchemaMode) -> Self {
        self.setup.settings.schema = mode;
        self
    }

    /// Merges the object `json` into the body for `api`, at every depth. A null removes its key.
    pub fn extra(mut self, api: Api, json: serde_json::Value) -> Self {
        self.setup.settings.extra.push((api, json.to_string()));
        self
    }

    /// Sets which of the set's tools are on offer, by name.
    pub fn tools(mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.setup.settings.tools = texts(names);
        self
    }

    /// Whether OpenAI is sent the cache points, which only its newer models know. It is not by default.
    pub fn openai_cache_points(mut self, is_sent: bool) -> Self {
        self.marks_openai_cache = is_sent;
        self
    }

    /// Adds earlier messages at `{% history %}`, or else before the prompt's last `user` message.
    pub fn history(mut self, messages: impl IntoIterator<Item: Borrow<Message>>) -> Self {
        let (at, before) = (self.history, self.messages.len());
        self.messages.splice(at..at, messages.into_iter().map(|message| message.borrow().clone()));
        self.history += self.messages.len() - before;
        self.origins.splice(at..at, std::iter::repeat_n(Origin::History, self.history - at));
        self
    }

    /// Adds a message after all the others, such as the model's reply or a tool's output.
    pub fn push(&mut self, message: Message) {
        self.settle_corrections();
        self.messages.push(message);
        self.origins.push(Origin::Pushed);
    }

    /// Adds what the model said, with any feedback that it was given.
    #[doc(hidden)]
    pub fn record(&mut self, messages: Vec<Message>) {
        self.settle_corrections();
        self.messages.extend(messages);
        self.origins.resize(self.messages.len(), Origin::Exchange);
    }

    /// The same request, for the reply that `parser` reads, as in `.reply(prompts::Review::parser)`.
    /// With [`Parser::text`], no schema is sent.
    pub fn reply<U, Q>(mut self, parser: fn() -> Parser<U, Q>) -> Request<U, Q, C> {
        self.setup.schema = parser().schema();
        self.retyped(Maker::Typed(parser))
    }

    /// The same request, with its tool calls read as `D`.
    pub fn calls<D: Calls>(self) -> Request<T, P, D> {
        let parser = self.parser;
        self.retyped(parser)
    }

    fn retyped<U, Q, D>(self, parser: Maker<U, Q>) -> Request<U, Q, D> {
        Request {
            id: self.id,
            messages: self.messages,
            history: self.history,
            origins: self.origins,
            history_priority: self.history_priority,
            counter: self.counter,
            setup: self.setup,
            marks_openai_cache: self.marks_openai_cache,
            text_fingerprint: self.text_fingerprint,
            is_untyped: self.is_untyped,
            parser,
            calls: PhantomData,
        }
    }

    /// A parser for one reply to this request.
    pub fn parser(&self) -> Parser<T, P> {
        match self.parser {
            Maker::Typed(make) => make(),
            Maker::FromSchema(make) => make(self.setup.schema.clone()),
        }
    }

    /// The id of its prompt.
    pub fn id(&self) -> &str {
        &self.id
    }

    #[doc(hidden)]
    pub fn settings(&self) -> &prompt_provider::Settings {
        &self.setup.settings
    }

    #[doc(hidden)]
    pub fn has_reply_type(&self) -> bool {
        self.setup.schema.is_some()
    }

    /// The messages, with the history in place.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The model's name, which Gemini takes in the URL rather than the body.
    pub fn model_name(&self) -> Option<&str> {
        self.setup.settings.model.as_deref()
    }
}

impl<T, P, C> Clone for Request<T, P, C> {
    fn clone(&self) -> Self {
        Self {
            id: self.id.clone(),
            messages: self.messages.clone(),
            origins: self.origins.clone(),
            counter: self.counter.clone(),
            setup: self.setup.clone(),
            text_fingerprint: self.text_fingerprint.clone(),
            ..*self
        }
    }
}

impl<T, P, C> fmt::Debug for Request<T, P, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Request")
            .field("id", &self.id)
            .field("messages", &self.messages)
            .field("settings", &self.setup.settings)
            .finish_non_exhaustive()
    }
}

impl RequestError {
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
