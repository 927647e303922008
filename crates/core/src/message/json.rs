//! Messages as JSON, in the format of `--history`.
//!
//! An unknown key is refused, since what it holds would not reach the model.

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value as Json;

use super::{Api, Attachment, Author, Echo, Media, Message, Purpose, Role, ToolCall, ToolResult};

impl Serialize for Media {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Media {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::url)
    }
}

impl Serialize for Api {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Api {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

/// A message as it is stored. A list may be null, and the content may be left out beside calls or media.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a message, with `role` and `content`")]
pub(super) struct Stored {
    role: Role,
    content: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    cache_points: Option<Vec<usize>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    media: Option<Vec<StoredMedia>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_calls: Option<Vec<ToolCall>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    tool_result: Option<ToolResult>,
    #[serde(skip_serializing_if = "Option::is_none")]
    echoes: Option<Vec<Echo>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    feedback: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    author: Option<Box<Author>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<StoredSummary>,
    #[serde(default, skip_serializing_if = "Json::is_null")]
    data: Json,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredSummary {
    keeps: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct StoredMedia {
    /// The end of the content, if it is left out.
    offset: Option<usize>,
    url: Media,
}

impl From<Message> for Stored {
    fn from(message: Message) -> Self {
        fn unless_empty<T>(items: Vec<T>) -> Option<Vec<T>> {
            (!items.is_empty()).then_some(items)
        }
        let media =
            message.media.into_iter().map(|each| StoredMedia { offset: Some(each.offset), url: each.media });
        Self {
            role: message.role,
            content: Some(message.content),
            cache_points: unless_empty(message.cache_points),
            media: unless_empty(media.collect()),
            tool_calls: unless_empty(message.tool_calls),
            tool_result: message.tool_result,
            echoes: unless_empty(message.echoes),
            feedback: (message.purpose == Purpose::Feedback).then_some(true),
            author: message.author,
            summary: if let Purpose::Summary { keeps } = message.purpose {
                Some(StoredSummary { keeps })
            } else {
                None
            },
            data: message.data,
        }
    }
}

impl TryFrom<Stored> for Message {
    type Error = String;

    fn try_from(stored: Stored) -> Result<Self, String> {
        let (lacks_content, content) = (stored.content.is_none(), stored.content.unwrap_or_default());
        let attach =
            |each: StoredMedia| Attachment { offset: each.offset.unwrap_or(content.len()), media: each.url };
        let message = Self {
            role: stored.role,
            cache_points: stored.cache_points.unwrap_or_default(),
            media: stored.media.into_iter().flatten().map(attach).collect(),
            tool_calls: stored.tool_calls.unwrap_or_default(),
            tool_result: stored.tool_result,
            echoes: stored.echoes.unwrap_or_default(),
            purpose: match (stored.summary, stored.feedback) {
                (Some(StoredSummary { keeps }), _) => Purpose::Summary { keeps },
                (None, Some(true)) => Purpose::Feedback,
                (None, _) => Purpose::Ordinary,
            },
            data: stored.data,
            author: stored.author,
            content,
        };
        if lacks_content && message.is_empty() {
            return Err(format!(
                "a message from the {} has no content; give it some, or remove it",
                message.role
            ));
        }
        Ok(message)
    }
}

/// JSON, given as itself or as text.
pub(super) fn json_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Json::deserialize(deserializer).map(|json| json.as_str().map_or_else(|| json.to_string(), str::to_owned))
}

pub(super) fn is_zero(count: &usize) -> bool {
    *count == 0
}
