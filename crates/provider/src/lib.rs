//! What each model API takes and gives: its limits, its subset of JSON Schema, its encoder and its decoder.
//!
//! Depend on `prompt-runtime` instead. This crate does no I/O, and may change in any release.
#![allow(missing_docs)]

/// A JSON object that keeps its order and borrows its text. An entry whose value is `None` is left out.
#[cfg(feature = "wire")]
macro_rules! map {
    ($($key:literal: $value:expr),* $(,)?) => {
        prompt_core::Value::Map([$(($key.into(), prompt_core::Value::from($value))),*]
            .into_iter()
            .filter(|(_, value)| !matches!(value, prompt_core::Value::None))
            .collect())
    };
}

mod anthropic;
#[cfg(feature = "wire")]
pub mod body;
mod compatible;
mod gemini;
#[cfg(feature = "wire")]
mod history;
mod limits;
mod openai;
#[cfg(feature = "wire")]
pub mod response;
mod responses;
mod settings;
#[cfg(all(test, feature = "wire"))]
mod testing;
#[cfg(feature = "wire")]
mod turn;

use prompt_core::Api;

pub use self::limits::{CallIds, Limits, SchemaBesideTools, is_tool_name};
pub use self::settings::{SchemaMode, Settings};

pub fn limits(api: Api) -> &'static Limits {
    match api {
        Api::OpenAi => &openai::LIMITS,
        Api::OpenAiResponses => &responses::LIMITS,
        Api::Anthropic => &anthropic::LIMITS,
        Api::Gemini => &gemini::LIMITS,
        _ => &compatible::server(api).limits,
    }
}

#[cfg(feature = "wire")]
pub fn wire(api: Api) -> &'static dyn Wire {
    match api {
        Api::OpenAi => &openai::OpenAi,
        Api::OpenAiResponses => &responses::Responses,
        Api::Anthropic => &anthropic::Anthropic,
        Api::Gemini => &gemini::Gemini,
        _ => compatible::server(api),
    }
}

/// One API's formats.
#[cfg(feature = "wire")]
pub trait Wire: Sync {
    fn endpoint(&self, model: &str, is_streamed: bool) -> Endpoint;
    /// The entries of a body that hold the messages.
    fn turns<'m>(&self, turns: Vec<turn::Turn<'m>>) -> prompt_core::Value<'m>;
    /// The other entries.
    fn options<'m>(&self, options: &body::Options<'m>) -> prompt_core::Value<'m>;
    /// A key that ends the body, with its value as JSON, unless `extra` has that key. It never changes the answer.
    fn safe_default(&self) -> Option<(&'static str, &'static str)> {
        None
    }
    fn decoder(&self) -> Box<dyn response::Decode>;
}

/// Where and how a body is posted.
#[derive(Clone, Debug)]
pub struct Endpoint {
    /// The provider's own URL, and the variable that usually holds its key.
    pub home: Option<Home>,
    /// What follows the base URL, one segment at a time.
    pub path: Vec<String>,
    pub query: Option<(&'static str, &'static str)>,
    /// The header for the key. With none, the key is a bearer token.
    pub key_header: Option<&'static str>,
    pub headers: &'static [(&'static str, &'static str)],
    /// The keys that a streamed request adds to its body, as JSON with no braces.
    stream_keys: &'static str,
    /// OpenTelemetry's names for the provider and the operation.
    pub provider: &'static str,
    pub operation: &'static str,
}

impl Endpoint {
    /// `body`, which is a JSON object, with the keys that ask for a stream.
    pub fn streamed(&self, body: &str) -> String {
        match body.strip_suffix('}').filter(|_| !self.stream_keys.is_empty()) {
            Some(open) => format!("{open},{}}}", self.stream_keys),
            None => body.to_owned(),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Home {
    pub url: &'static str,
    /// The first that is set is used.
    pub key_variables: &'static [&'static str],
}
