//! What a model sent back, read from the bytes of a response. There is no I/O here, so any HTTP client can use it.

mod error;
mod reported;
#[cfg(test)]
mod tests;

use std::collections::HashSet;
use std::num::NonZeroUsize;

pub use prompt_core::Usage;
use prompt_core::{Api, Author, Message, Role, ToolCall, Value};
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
    /// The reasoning that the server showed. Many show none, or only a summary.
    pub reasoning: String,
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
    /// The server paused a long turn. It goes on when it is sent the message back.
    Paused,
}

impl From<Message> for Completion {
    fn from(message: Message) -> Self {
        Self {
            message,
            reasoning: String::new(),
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
        let (mut decoder, mut pieces) = (crate::wire(api).decoder(), Pieces::default());
        decoder.whole(body, &mut pieces)?;
        finished(api, decoder, &pieces.text)
    }

    pub(crate) fn empty() -> Self {
        Message::new(Role::Assistant, "").into()
    }

    /// Notes on the message that `model` on `api` wrote it, and what that cost.
    pub fn sign(&mut self, api: Api, model: &str) {
        self.message.author = Some(Box::new(Author::new(api, model, self.usage)));
    }
}

/// The response that `decoder` has read. `text` is the reply so far, which an error keeps.
fn finished(api: Api, decoder: Box<dyn Decode>, text: &str) -> Result<Completion, Error> {
    let usage = decoder.usage().unwrap_or_else(Usage::unknown);
    let mut completion = decoder.finish().map_err(|error| error.with_usage(usage).with_text(text))?;
    let mut taken = HashSet::new();
    for call in &mut completion.message.tool_calls {
        name_call(call, &mut taken);
        // Groq says so for a tool that has no parameters.
        if call.arguments.trim() == "null" {
            "{}".clone_into(&mut call.arguments);
        }
    }
    completion.usage = usage;
    // Only the request knows which model was asked for.
    completion.sign(api, "");
    Ok(completion)
}

/// Gives `call` an id of its own, which some servers do not. `taken` has the ids of the calls before it.
fn name_call(call: &mut ToolCall, taken: &mut HashSet<String>) {
    let number = taken.len() + 1;
    while call.id.is_empty() || !taken.insert(call.id.clone()) {
        call.id = format!("{}_{number}", if call.id.is_empty() { "call" } else { &call.id });
        call.is_id_made_up = true;
    }
}

/// What some bytes of a stream add to the response.
#[derive(Default)]
pub struct Pieces {
    pub text: String,
    pub reasoning: String,
    /// The calls that have begun, without their arguments.
    pub calls: Vec<ToolCall>,
}

/// One API's reader of one response.
pub trait Decode: Send + Sync {
    /// Reads a response that was not streamed.
    fn whole(&mut self, body: &str, pieces: &mut Pieces) -> Result<(), Error>;
    /// Reads an event's data. Gives `true` for the final event.
    fn event(&mut self, data: &str, pieces: &mut Pieces) -> Result<bool, Error>;
    /// Whether the model has said why it stopped, so that a clean end of the stream is the end of the response.
    fn may_end(&self) -> bool;
    /// `None` until the server has reported any.
    fn usage(&self) -> Option<Usage>;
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
    api: Api,
    reader: Box<dyn Decode>,
    /// What the latest chunk added.
    latest: Pieces,
    /// The reply so far, for an error to keep.
    text: String,
    call_ids: HashSet<String>,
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
            api,
            reader: crate::wire(api).decoder(),
            latest: Pieces::default(),
            call_ids: HashSet::new(),
            text: String::new(),
            bytes: 0,
            has_ended: false,
            failure: None,
        }
    }

    /// Takes the next bytes, and gives what they add to the reply's text.
    pub fn push(&mut self, chunk: impl AsRef<[u8]>) -> Result<&str, Error> {
        self.latest.text.clear();
        self.latest.reasoning.clear();
        self.latest.calls.clear();
        if self.failure.is_none() {
            let outcome = self.read(chunk.as_ref());
            self.text += &self.latest.text;
            self.latest.calls.iter_mut().for_each(|call| name_call(call, &mut self.call_ids));
            self.failure = outcome.err().map(|error| self.with_cost(error));
        }
        self.failure.clone().map_or(Ok(&self.latest.text), Err)
    }

    /// What the latest bytes added to the model's reasoning.
    pub fn reasoning(&self) -> &str {
        &self.latest.reasoning
    }

    /// The calls that began in the latest bytes. They have no arguments yet.
    pub fn calls(&self) -> &[ToolCall] {
        &self.latest.calls
    }

    fn with_cost(&self, error: Error) -> Error {
        let unknown = if self.text.is_empty() { Usage::default() } else { Usage::unknown() };
        error.with_usage(self.reader.usage().unwrap_or(unknown)).with_text(&self.text)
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
                self.has_ended = self.reader.event(&event.data, &mut self.latest)?;
            }
        }
        Ok(())
    }

    /// Whether the final event has arrived, so that there is no need to read on.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// The response, now that its stream has closed cleanly. It is an error if the model had not said why it stopped.
    pub fn finish(self) -> Result<Completion, Error> {
        if self.failure.is_none() && (self.has_ended || self.reader.may_end()) {
            return finished(self.api, self.reader, &self.text);
        }
        Err(self.broken())
    }

    /// The error for a connection that broke before the final event. Call this in place of `finish`, since some
    /// servers say why the model stopped and then send more.
    pub fn broken(mut self) -> Error {
        let failure = self.failure.take();
        failure.unwrap_or_else(|| {
            self.with_cost(Error::new(ErrorKind::BrokenStream, "the stream broke before the reply ended"))
        })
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
        Some(error) => Err(Error::reported(None, error).with_request_id(json.text("request_id"))),
        None => Ok(json),
    }
}

/// Reads JSON in which any key may be absent.
pub(crate) trait Lenient {
    fn at(&self, key: &str) -> &Json;
    fn text(&self, key: &str) -> &str;
    fn count(&self, key: &str) -> u64;
    fn count_if_given(&self, key: &str) -> Option<u64>;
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
        self.count_if_given(key).unwrap_or(0)
    }

    fn count_if_given(&self, key: &str) -> Option<u64> {
        if let Value::Int(count) = self.at(key) { u32::try_from(*count).ok().map(u64::from) } else { None }
    }

    fn list(&self, key: &str) -> &[Json] {
        self.at(key).as_list().unwrap_or_default()
    }
}
