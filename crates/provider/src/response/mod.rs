//! What a model sent back, read from the bytes of a response. There is no I/O here, so any HTTP client can use it.

mod error;

use std::num::NonZeroUsize;
use std::ops::AddAssign;

use prompt_core::{Api, Message, Role, Value};
use sse_core::{SseDecoder, SseEvent};

pub use self::error::{Error, ErrorKind};

/// A larger response is refused.
pub const MOST_BYTES: usize = 64 << 20;

/// One whole response.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Completion {
    /// The text, the tool calls, and all that the provider wants back.
    pub message: Message,
    /// Why the model stopped.
    pub finish: Finish,
    /// The model that served it, as the provider names it.
    pub model: String,
    /// The provider's id for it.
    pub id: String,
    /// What it cost.
    pub usage: Usage,
}

/// Why a model stopped, where that is no error.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Finish {
    /// It had finished its reply or its calls.
    Done,
    /// It reached one of the request's `stop` texts, or the API does not say.
    Unknown,
    /// It reached a limit.
    CutOff,
}

/// Counts of tokens, which mean the same for every API.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Usage {
    /// All that was sent, with the cached tokens.
    pub input_tokens: u64,
    /// The part of the input that was read from the provider's cache.
    pub cached_tokens: u64,
    /// All that the model wrote, with its reasoning.
    pub output_tokens: u64,
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
    }
}

impl From<Message> for Completion {
    fn from(message: Message) -> Self {
        Self {
            message,
            finish: Finish::Done,
            model: String::new(),
            id: String::new(),
            usage: Usage::default(),
        }
    }
}

impl Completion {
    /// Reads the body of a successful response that was not streamed.
    pub fn from_json(api: Api, body: &str) -> Result<Self, Error> {
        crate::wire(api).decoder().whole(body).map(Self::with_call_ids)
    }

    pub(crate) fn empty() -> Self {
        Message::new(Role::Assistant, "").into()
    }

    /// Gives each call an id of its own, which some servers do not.
    fn with_call_ids(mut self) -> Self {
        let mut taken = std::collections::HashSet::new();
        for (at, call) in self.message.tool_calls.iter_mut().enumerate() {
            while call.id.is_empty() || !taken.insert(call.id.clone()) {
                call.id = format!("{}_{}", if call.id.is_empty() { "call" } else { &call.id }, at + 1);
            }
        }
        self
    }
}

/// One API's reader of one response.
pub trait Decode: Send {
    fn whole(self: Box<Self>, body: &str) -> Result<Completion, Error>;
    /// Reads an event's data, and adds to `text` what it has of the reply. Gives `true` for the final event.
    fn event(&mut self, data: &str, text: &mut String) -> Result<bool, Error>;
    /// Whether the stream may end here, where no one event is its last.
    fn may_end(&self) -> bool {
        false
    }
    fn finish(self: Box<Self>) -> Result<Completion, Error>;
}

/// Reads a streamed response, wherever its chunks divide it.
///
/// ```
/// # use prompt_provider::response::Decoder;
/// let mut decoder = Decoder::new(prompt_core::Api::OpenAi);
/// let event = r#"data: {"choices": [{"delta": {"content": "Hi"}, "finish_reason": "stop"}]}"#;
/// assert_eq!(decoder.push(format!("{event}\n\ndata: [DONE]\n\n"))?, "Hi");
/// assert_eq!(decoder.finish()?.message.content, "Hi");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Decoder {
    events: SseDecoder,
    api: Box<dyn Decode>,
    /// The reply's text in the latest chunk.
    text: String,
    bytes: usize,
    has_ended: bool,
    failure: Option<Error>,
}

impl Decoder {
    /// A decoder for one response from `api`.
    pub fn new(api: Api) -> Self {
        let events = SseDecoder::with_limit(NonZeroUsize::MIN.saturating_add(MOST_BYTES));
        Self {
            events,
            api: crate::wire(api).decoder(),
            text: String::new(),
            bytes: 0,
            has_ended: false,
            failure: None,
        }
    }

    /// Takes the next bytes, and gives what they add to the reply's text.
    pub fn push(&mut self, chunk: impl AsRef<[u8]>) -> Result<&str, Error> {
        self.text.clear();
        if self.failure.is_none() {
            self.failure = self.read(chunk.as_ref()).err();
        }
        self.failure.clone().map_or(Ok(&self.text), Err)
    }

    fn read(&mut self, mut chunk: &[u8]) -> Result<(), Error> {
        self.bytes += chunk.len();
        if self.bytes > MOST_BYTES {
            return Err(Error::too_large());
        }
        while !self.has_ended
            && let Some(event) = self.events.next(&mut chunk)
        {
            if let SseEvent::Message(event) = event.map_err(|_| Error::too_large())?
                && !event.data.trim().is_empty()
            {
                self.has_ended = self.api.event(&event.data, &mut self.text)?;
            }
        }
        Ok(())
    }

    /// Whether the final event has arrived, so that there is no need to read on.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// The response, now that its bytes have ended. A stream without its final event is an error.
    pub fn finish(self) -> Result<Completion, Error> {
        match self.failure {
            Some(failure) => Err(failure),
            None if self.has_ended || self.api.may_end() => self.api.finish().map(Completion::with_call_ids),
            None => Err(Error::new(ErrorKind::BrokenStream, "the stream broke before the reply ended")),
        }
    }
}

impl std::fmt::Debug for Decoder {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Decoder").field("bytes", &self.bytes).finish_non_exhaustive()
    }
}

pub(crate) type Json = Value<'static>;

pub(crate) fn parse(text: &str) -> Result<Json, Error> {
    let json = Value::from_json(text).map_err(|_| Error::unreadable())?;
    match json.get("error").filter(|error| **error != Value::None) {
        Some(error) => Err(Error::reported(None, error)),
        None => Ok(json),
    }
}

/// Reads JSON in which any key may be absent.
pub(crate) trait Lenient {
    fn at(&self, key: &str) -> &Json;
    fn text(&self, key: &str) -> &str;
    fn count(&self, key: &str) -> u64;
    fn list(&self, key: &str) -> &[Json];
}

impl Lenient for Json {
    fn at(&self, key: &str) -> &Json {
        self.get(key).unwrap_or(&Value::None)
    }

    fn text(&self, key: &str) -> &str {
        self.at(key).as_str().unwrap_or_default()
    }

    fn count(&self, key: &str) -> u64 {
        if let Value::Int(count) = self.at(key) { u32::try_from(*count).map_or(0, u64::from) } else { 0 }
    }

    fn list(&self, key: &str) -> &[Json] {
        self.at(key).as_list().unwrap_or_default()
    }
}
