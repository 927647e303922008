//! A whole response of Chat Completions, or one event. This is the hot path of most streams, so it borrows.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Deserializer, SeqAccess, Visitor};

use crate::response::Json;

#[derive(Deserialize)]
pub(super) struct Chunk<'c> {
    #[serde(borrow)]
    pub id: Option<Text<'c>>,
    #[serde(borrow)]
    pub model: Option<Text<'c>>,
    #[serde(borrow)]
    pub choices: Option<Vec<Choice<'c>>>,
    pub usage: Option<Json>,
    /// Groq puts a stream's usage here.
    pub x_groq: Option<Json>,
    pub error: Option<Json>,
}

#[derive(Deserialize)]
pub(super) struct Text<'c>(#[serde(borrow)] pub Cow<'c, str>);

#[derive(Deserialize)]
pub(super) struct Choice<'c> {
    pub index: Option<u64>,
    #[serde(borrow)]
    pub delta: Option<Delta<'c>>,
    #[serde(borrow)]
    pub message: Option<Box<Delta<'c>>>,
    pub finish_reason: Option<String>,
    /// The reason that a router's provider gave.
    pub native_finish_reason: Option<String>,
    pub error: Option<Box<Json>>,
}

#[derive(Deserialize)]
pub(super) struct Delta<'c> {
    #[serde(borrow)]
    pub content: Option<Content<'c>>,
    pub refusal: Option<String>,
    pub reasoning: Option<Json>,
    pub reasoning_content: Option<String>,
    pub reasoning_details: Option<Vec<Json>>,
    pub tool_calls: Option<Vec<Json>>,
}

pub(super) enum Content<'c> {
    Text(Cow<'c, str>),
    /// Mistral's reasoning models give parts of the types `thinking` and `text`.
    Parts(Vec<Json>),
}

/// serde's `untagged` would copy every piece of text before it looked at it.
impl<'de: 'c, 'c> Deserialize<'de> for Content<'c> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(ContentVisitor)
    }
}

struct ContentVisitor;

impl<'de> Visitor<'de> for ContentVisitor {
    type Value = Content<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text, or a list of parts")
    }

    fn visit_borrowed_str<E>(self, text: &'de str) -> Result<Self::Value, E> {
        Ok(Content::Text(text.into()))
    }

    fn visit_str<E>(self, text: &str) -> Result<Self::Value, E> {
        Ok(Content::Text(text.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, parts: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(parts)).map(Content::Parts)
    }
}
