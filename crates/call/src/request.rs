//! A request, with the Rust types of its answer.

use std::borrow::Borrow;
use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use prompt_core::{Api, Message};
use prompt_provider::SchemaMode;
use prompt_reply::untyped::{Compiled, printed_parser, schema_of};
use prompt_reply::{Calls, NoTools, Parser};

use crate::{AnyCall, Conversation, Counter, Dropped, Post, RequestData, RequestError, Summary};

/// A request whose reply is its text, or its JSON as text. Tools use it, since they have no Rust types for a set.
pub type PrintedRequest = Request<String, serde_json::Value, AnyCall<NoTools>>;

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
    pub(crate) data: RequestData,
    parser: Maker<T, P>,
    calls: PhantomData<fn() -> C>,
    /// Whether the set's tools have no Rust types here.
    pub(crate) is_untyped: bool,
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

impl From<RequestData> for Request {
    fn from(data: RequestData) -> Self {
        Self { data, parser: Maker::Typed(Parser::text), calls: PhantomData, is_untyped: false }
    }
}

impl From<RequestData> for PrintedRequest {
    fn from(data: RequestData) -> Self {
        Self::untyped(data, printed_parser)
    }
}

impl<T, P> Request<T, P, AnyCall<NoTools>> {
    /// For a caller that has the schemas, but no Rust types for them.
    pub(crate) fn untyped(data: RequestData, parser: fn(Option<Arc<Compiled>>) -> Parser<T, P>) -> Self {
        Self { data, parser: Maker::FromSchema(parser), calls: PhantomData, is_untyped: true }
    }
}

impl<T, P, C> Request<T, P, C> {
    /// Sets the provider's name for the model.
    pub fn model(mut self, model: impl Into<String>) -> Self {
        self.data.setup.settings.model = Some(model.into());
        self
    }

    /// Sets the most tokens that the reply may have.
    pub fn max_tokens(mut self, count: u32) -> Self {
        self.data.setup.settings.max_tokens = Some(count);
        self
    }

    /// Sets the most tokens that are sent. [`fit`](Self::fit) says what is dropped to keep to it.
    pub fn max_input_tokens(mut self, count: u32) -> Self {
        self.data.setup.settings.max_input_tokens = Some(count);
        self
    }

    /// Sets how tokens are counted, in place of the set's tokenizer.
    pub fn counter(mut self, counter: &Counter) -> Self {
        self.data.counter = Some(counter.clone());
        self
    }

    /// Sets the temperature.
    pub fn temperature(mut self, temperature: f64) -> Self {
        self.data.setup.settings.temperature = Some(temperature);
        self
    }

    /// Sets `top_p`.
    pub fn top_p(mut self, top_p: f64) -> Self {
        self.data.setup.settings.top_p = Some(top_p);
        self
    }

    /// Sets the texts at which the model stops.
    pub fn stop(mut self, stop: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.data.setup.settings.stop = texts(stop);
        self
    }

    /// Sets how hard the model thinks, in the API's own word, such as `low` or `high`.
    pub fn reasoning(mut self, effort: impl Into<String>) -> Self {
        self.data.setup.settings.reasoning = Some(effort.into());
        self
    }

    /// Sets whether the model calls a tool: `auto`, `none`, `required`, or a tool's name.
    pub fn tool_choice(mut self, choice: impl Into<String>) -> Self {
        self.data.setup.settings.tool_choice = Some(choice.into());
        self
    }

    /// Sets the seed for sampling.
    pub fn seed(mut self, seed: i64) -> Self {
        self.data.setup.settings.seed = Some(seed);
        self
    }

    /// Sets how the reply's type is asked for.
    pub fn schema(mut self, mode: SchemaMode) -> Self {
        self.data.setup.settings.schema = mode;
        self
    }

    /// Merges the object `json` into the body for `api`, at every depth. A null removes its key.
    pub fn extra(mut self, api: Api, json: serde_json::Value) -> Self {
        self.data.setup.settings.extra.push((api, json.to_string()));
        self
    }

    /// Sets which of the set's tools are on offer, by name.
    pub fn tools(mut self, names: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.data.setup.settings.tools = texts(names);
        self
    }

    /// Whether OpenAI is sent the cache points, which only its newer models know. It is not by default.
    pub fn openai_cache_points(mut self, is_sent: bool) -> Self {
        self.data.marks_openai_cache = is_sent;
        self
    }

    /// Adds earlier messages at `{% history %}`, or else before the prompt's last `user` message.
    pub fn history(mut self, messages: impl IntoIterator<Item: Borrow<Message>>) -> Self {
        self.data.add_history(messages);
        self
    }

    /// Puts `conversation` at `{% history %}`. Any history that the request has already stays in front of it, whole.
    ///
    /// `Caller::turn` does this for you. Use it with your own HTTP client.
    pub fn conversation(mut self, conversation: &Conversation) -> Self {
        self.data.fix_messages();
        self.history(conversation.recent())
    }

    /// The summary that must be made before this request fits `api`, if its prompt names a `summary` and it needs one.
    /// Push that summary's message, and ask this again.
    pub fn summary(&self, api: Api) -> Result<Option<Summary>, RequestError> {
        self.data.summary(api)
    }

    /// Adds a message after all the others, such as the model's reply or a tool's output.
    pub fn push(&mut self, message: Message) {
        self.data.push(message);
    }

    /// The same request, for the reply that `parser` reads, as in `.reply(prompts::Review::parser)`.
    /// With [`Parser::text`], no schema is sent.
    pub fn reply<U, Q>(mut self, parser: fn() -> Parser<U, Q>) -> Request<U, Q, C> {
        self.data.setup.schema = schema_of(parser());
        Request {
            data: self.data,
            parser: Maker::Typed(parser),
            calls: PhantomData,
            is_untyped: self.is_untyped,
        }
    }

    /// The same request, with its tool calls read as `D`.
    pub fn calls<D: Calls>(self) -> Request<T, P, D> {
        self.with_calls()
    }

    pub(crate) fn with_calls<D>(self) -> Request<T, P, D> {
        Request { data: self.data, parser: self.parser, calls: PhantomData, is_untyped: self.is_untyped }
    }

    /// A parser for one reply to this request.
    pub fn parser(&self) -> Parser<T, P> {
        match self.parser {
            Maker::Typed(make) => make(),
            Maker::FromSchema(make) => make(self.data.setup.schema.clone()),
        }
    }

    /// The request without its types.
    pub fn data(&self) -> &RequestData {
        &self.data
    }

    /// The id of its prompt.
    pub fn id(&self) -> &str {
        self.data.id()
    }

    /// The messages, with the history in place.
    pub fn messages(&self) -> &[Message] {
        self.data.messages()
    }

    /// The model's name, which Gemini takes in the URL rather than the body.
    pub fn model_name(&self) -> Option<&str> {
        self.data.settings().model.as_deref()
    }

    /// The JSON text to post to `api`, or why that would refuse it.
    ///
    /// Under `max_input_tokens`, the body holds what [`fit`](Self::fit) would keep. [`post`](Self::post) also says what goes.
    pub fn body(&self, api: Api) -> Result<String, RequestError> {
        self.data.body(api)
    }

    /// The body for `api`, with the messages that it holds and those that were dropped to fit.
    pub fn post(&self, api: Api) -> Result<Post, RequestError> {
        self.data.post(api)
    }

    /// A hash of all but the values and the history: the prompt's fingerprint, the settings, the tools and the schema.
    pub fn fingerprint(&self) -> String {
        self.data.fingerprint()
    }

    /// The size of the request as it stands: its messages with their overhead, its tools and its schema.
    pub fn input_tokens(&self) -> Result<usize, RequestError> {
        self.data.input_tokens()
    }

    /// Removes history and `priority` blocks until the request is within `max_input_tokens`, and returns them.
    ///
    /// The lowest priority goes first. History loses its oldest turns, and about a third of the budget at
    /// a time, so that the provider's cache lasts. If what must stay is too large, a tool's output is shortened. If that is not enough, nothing is changed.
    ///
    /// ```
    /// # mod prompts { prompt_runtime::prompts!("../../prompt-runtime/prompts"); }
    /// use prompt_runtime::{Message, Role, reply::Counter};
    ///
    /// let history = [Message::new(Role::User, "log ".repeat(5000)), Message::new(Role::Assistant, "Noted.")];
    /// let words = Counter::new(|text| text.split_whitespace().count());
    /// let mut request = prompts::Review { diff: "+fn main() {}" }.request().history(&history).counter(&words).max_input_tokens(1000);
    /// assert_eq!(request.fit()?.history, history);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn fit(&mut self) -> Result<Dropped, RequestError> {
        self.data.fit()
    }
}

impl<T, P, C> Clone for Request<T, P, C> {
    fn clone(&self) -> Self {
        Self { data: self.data.clone(), ..*self }
    }
}

impl<T, P, C> fmt::Debug for Request<T, P, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.data.fmt(f)
    }
}

fn texts(all: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    all.into_iter().map(|text| text.as_ref().to_owned()).collect()
}
