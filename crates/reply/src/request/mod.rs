//! All that a model is sent.

mod body;
mod refusals;

use std::borrow::Borrow;
use std::fmt;
use std::marker::PhantomData;

use prompt_core::output::chat::Conversation;
use prompt_core::{Api, Message};

use crate::setup::{Setup, texts};
use crate::{Calls, Error, NoTools, Parser};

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
    /// The position of the first message of the history that is empty. Only the prompt's own may be left out.
    empty_history: Option<usize>,
    setup: Setup,
    marks_openai_cache: bool,
    parser: fn() -> Parser<T, P>,
    calls: PhantomData<fn() -> C>,
}

/// A request that its API would refuse.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RequestError {
    api: Api,
    cause: String,
}

impl Request {
    #[doc(hidden)]
    pub fn new(id: &str, conversation: Conversation, setup: Setup) -> Self {
        let history = conversation.history.unwrap_or_else(|| conversation.usual_history());
        let messages = conversation.messages;
        Self {
            id: id.to_owned(),
            messages,
            history,
            empty_history: None,
            setup,
            marks_openai_cache: false,
            parser: Parser::text,
            calls: PhantomData,
        }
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
        self.empty_history =
            self.empty_history.or((at..self.history).find(|at| self.messages[*at].is_empty()));
        self
    }

    /// Adds a message after all the others, such as the model's reply or a tool's output.
    pub fn push(&mut self, message: Message) {
        self.messages.push(message);
    }

    /// The same request, for the reply that `parser` reads, as in `.reply(prompts::Review::parser)`.
    /// With [`Parser::text`], no schema is sent.
    pub fn reply<U, Q>(mut self, parser: fn() -> Parser<U, Q>) -> Request<U, Q, C> {
        self.setup.schema = parser().schema();
        self.retyped(parser)
    }

    /// The same request, with its tool calls read as `D`.
    pub fn calls<D: Calls>(self) -> Request<T, P, D> {
        let parser = self.parser;
        self.retyped(parser)
    }

    fn retyped<U, Q, D>(self, parser: fn() -> Parser<U, Q>) -> Request<U, Q, D> {
        let Self { id, messages, history, empty_history, setup, marks_openai_cache, .. } = self;
        Request {
            id,
            messages,
            history,
            empty_history,
            setup,
            marks_openai_cache,
            parser,
            calls: PhantomData,
        }
    }

    /// A parser for one reply to this request.
    pub fn parser(&self) -> Parser<T, P> {
        (self.parser)()
    }

    /// The messages, with the history in place.
    pub fn messages(&self) -> &[Message] {
        &self.messages
    }

    /// The model's name, which Gemini takes in the URL rather than the body.
    pub fn model_name(&self) -> Option<&str> {
        self.setup.settings.model.as_deref()
    }

    /// Reads a call, which must be of a tool that this request offers.
    pub fn parse_call(&self, name: &str, arguments: &str) -> Result<C, Error>
    where
        C: Calls,
    {
        let offered: Vec<&str> = self.setup.settings.tools.iter().map(String::as_str).collect();
        if offered.contains(&name) {
            C::parse(name, arguments)
        } else {
            Err(crate::parser::unknown_tool(name, &offered))
        }
    }

    /// The JSON text to post to `api`, or why that would refuse it.
    pub fn body(&self, api: Api) -> Result<String, RequestError> {
        if let Some(at) = self.empty_history {
            let cause = format!(
                "message {} of the whole request comes from the history, and has no content; give it some, or remove it",
                at + 1
            );
            return Err(RequestError { api, cause });
        }
        let marks_cache = api == Api::Anthropic || self.marks_openai_cache;
        body::write(api, &self.id, &self.messages, &self.setup, marks_cache)
            .map_err(|cause| RequestError { api, cause })
    }
}

impl<T, P, C> Clone for Request<T, P, C> {
    fn clone(&self) -> Self {
        Self { id: self.id.clone(), messages: self.messages.clone(), setup: self.setup.clone(), ..*self }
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

impl fmt::Display for RequestError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` would refuse this request: {}", self.api, self.cause)
    }
}

impl std::error::Error for RequestError {}
