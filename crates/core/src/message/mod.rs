//! Chat messages, and the APIs that take them.

mod api;
#[cfg(feature = "json")]
mod json;
mod media;
mod usage;

use std::fmt;

pub use self::api::Api;
pub use self::media::{Attachment, Media};
pub use self::usage::{Author, Usage};

/// The tags between which models reason, each with its end.
pub const REASONING_TAGS: [(&str, &str); 14] = [
    ("<|channel>thought", "<channel|>"),
    ("<|START_THINKING|>", "<|END_THINKING|>"),
    ("<think>", "</think>"),
    ("<thinking>", "</thinking>"),
    ("<thought>", "</thought>"),
    ("<reasoning>", "</reasoning>"),
    ("<reflection>", "</reflection>"),
    ("<scratchpad>", "</scratchpad>"),
    ("<analysis>", "</analysis>"),
    ("<seed:think>", "</seed:think>"),
    ("◁think▷", "◁/think▷"),
    ("<|begin_of_thought|>", "<|end_of_thought|>"),
    ("[THINK]", "[/THINK]"),
    ("<|channel|>analysis<|message|>", "<|end|>"),
];

/// What is left round gpt-oss's reasoning when a server strips its markers. The first word starts the reply.
pub const BARE_REASONING: (&str, &str) = ("analysis", "assistantfinal");

/// Whether a reply that starts so is reasoning even if nothing ends it. In a word or a heading, `next` would differ.
pub fn follows_bare_opener(next: u8) -> bool {
    !next.is_ascii_whitespace() && !next.is_ascii_lowercase() && !b":.,_".contains(&next)
}

/// Who a chat message is from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Role {
    /// Instructions for the whole conversation.
    System,
    /// The person or program that asks.
    User,
    /// The model.
    Assistant,
    /// A tool that the model called.
    Tool,
}

impl Role {
    /// The roles that `{% message %}` takes.
    pub const IN_TEMPLATES: [Self; 3] = [Self::System, Self::User, Self::Assistant];

    /// The role as `{% message %}` spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::System => "system",
            Self::User => "user",
            Self::Assistant => "assistant",
            Self::Tool => "tool",
        }
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// One chat message, from a rendered prompt or a conversation's history.
///
/// Under the `json` feature it has serde, and `{"role": "user", "content": "Hi"}` is a whole one.
///
/// ```
/// use prompt_runtime::{Message, Role, ToolCall};
///
/// let call = ToolCall::new("c1", "read_file", r#"{"path": "a.rs"}"#);
/// let history = [
///     Message::new(Role::User, "What is in a.rs?"),
///     Message::new(Role::Assistant, "").with_tool_call(call.clone()),
///     Message::tool_output(&call, "fn main() {}"),
/// ];
/// assert_eq!(history[2].content, "fn main() {}");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
#[cfg_attr(
    feature = "json",
    derive(serde::Serialize, serde::Deserialize),
    serde(try_from = "json::Stored", into = "json::Stored")
)]
#[non_exhaustive]
pub struct Message {
    /// Who it is from.
    pub role: Role,
    /// Its text, or a tool's output.
    pub content: String,
    /// The byte offsets in `content` at which `{% cache %}` stood, in ascending order.
    pub cache_points: Vec<usize>,
    /// Its images and documents, in order.
    pub media: Vec<Attachment>,
    /// The tools that the model called.
    pub tool_calls: Vec<ToolCall>,
    /// The call that a `Tool` message answers.
    pub tool_result: Option<ToolResult>,
    /// What a provider wants back with this message, such as signed reasoning.
    pub echoes: Vec<Echo>,
    /// Why it is in the conversation.
    pub purpose: Purpose,
    /// The model that wrote it, if one did.
    pub author: Option<Box<Author>>,
    /// JSON of the program's own, which is stored with the message and never sent. It is null if there is none.
    #[cfg(feature = "json")]
    pub data: serde_json::Value,
}

/// Why a message is in a conversation. Only an ordinary message can be the user's task.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Purpose {
    /// Someone said it.
    #[default]
    Ordinary,
    /// It tells the model what was wrong with its reply or its calls.
    Feedback,
    /// It stands in for the messages before it, other than the system's and the user's current task.
    Summary {
        /// How many of the messages right before it are still sent.
        keeps: usize,
    },
}

/// A model's call of a tool.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[non_exhaustive]
pub struct ToolCall {
    /// The provider's id for the call.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// The arguments, as JSON text.
    #[cfg_attr(feature = "json", serde(deserialize_with = "json::json_text"))]
    pub arguments: String,
    /// Gemini's `thoughtSignature`, which it wants back.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Option::is_none"))]
    pub signature: Option<String>,
    /// The id of the call's own item in OpenAI's Responses, which wants it back beside its reasoning.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Option::is_none"))]
    pub item_id: Option<String>,
    /// Whether the provider gave no id, so that we made one up. Gemini is not sent such an id.
    #[cfg_attr(feature = "json", serde(default, skip_serializing_if = "std::ops::Not::not"))]
    pub is_id_made_up: bool,
}

/// Which call a message answers, and how that went.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[non_exhaustive]
pub struct ToolResult {
    /// The call's id.
    pub id: String,
    /// The tool's name.
    #[cfg_attr(feature = "json", serde(default))]
    pub name: String,
    /// Whether the message says why the call failed.
    #[cfg_attr(feature = "json", serde(default))]
    pub is_error: bool,
}

/// A block, item or part of a response that goes back unchanged, at its place in its message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(deny_unknown_fields))]
#[non_exhaustive]
pub struct Echo {
    /// The API that gave it. No other is sent it.
    pub api: Api,
    /// A JSON object. For `Api::OpenAi`, its keys are added to the message.
    #[cfg_attr(feature = "json", serde(deserialize_with = "json::json_text"))]
    pub json: String,
    /// How many bytes of the message's text stand before it.
    #[cfg_attr(feature = "json", serde(default, skip_serializing_if = "json::is_zero"))]
    pub offset: usize,
    /// How many bytes of that text it holds itself.
    #[cfg_attr(feature = "json", serde(default, skip_serializing_if = "json::is_zero"))]
    pub length: usize,
    /// How many of the message's calls stand before it.
    #[cfg_attr(feature = "json", serde(default, skip_serializing_if = "json::is_zero"))]
    pub calls_before: usize,
}

impl Message {
    /// A message of text alone, such as a model's reply.
    pub fn new(role: Role, content: impl Into<String>) -> Self {
        Self {
            role,
            content: content.into(),
            cache_points: Vec::new(),
            media: Vec::new(),
            tool_calls: Vec::new(),
            tool_result: None,
            echoes: Vec::new(),
            purpose: Purpose::Ordinary,
            author: None,
            #[cfg(feature = "json")]
            data: serde_json::Value::Null,
        }
    }

    /// Whether it has nothing for a model to read, so that no body would hold it.
    pub fn is_empty(&self) -> bool {
        self.content.trim().is_empty()
            && self.media.is_empty()
            && self.tool_calls.is_empty()
            && self.tool_result.is_none()
    }

    /// Whether the user said it. Feedback and summaries have the same role, and are not the user's.
    pub fn is_from_user(&self) -> bool {
        self.role == Role::User && self.purpose == Purpose::Ordinary
    }

    /// Whether it tells the model what was wrong with its reply or its calls.
    pub fn is_feedback(&self) -> bool {
        self.purpose == Purpose::Feedback
    }

    /// Whether it stands in for earlier messages.
    pub fn is_summary(&self) -> bool {
        matches!(self.purpose, Purpose::Summary { .. })
    }

    /// This message with JSON of your own, which is stored with it and never sent.
    #[cfg(feature = "json")]
    #[must_use]
    pub fn with_data(self, data: serde_json::Value) -> Self {
        Self { data, ..self }
    }

    /// This message as feedback, so that it is never taken for the user's task.
    #[must_use]
    pub fn into_feedback(self) -> Self {
        Self { purpose: Purpose::Feedback, ..self }
    }

    /// The output of `call`.
    pub fn tool_output(call: &ToolCall, output: impl Into<String>) -> Self {
        Self::answer(call, output.into(), false)
    }

    /// Why `call` failed.
    pub fn tool_error(call: &ToolCall, cause: impl Into<String>) -> Self {
        Self::answer(call, cause.into(), true)
    }

    fn answer(call: &ToolCall, content: String, is_error: bool) -> Self {
        let result = ToolResult { id: call.id.clone(), name: call.name.clone(), is_error };
        Self { tool_result: Some(result), ..Self::new(Role::Tool, content) }
    }

    /// This message with `media` after its text so far.
    #[must_use]
    pub fn with_media(mut self, media: Media) -> Self {
        self.media.push(Attachment { offset: self.content.len(), media });
        self
    }

    /// This message with one more call of a tool.
    #[must_use]
    pub fn with_tool_call(mut self, call: ToolCall) -> Self {
        self.tool_calls.push(call);
        self
    }

    /// This message with one more JSON object for `api` to get back.
    #[must_use]
    pub fn with_echo(mut self, api: Api, json: impl Into<String>) -> Self {
        self.echoes.push(Echo { api, json: json.into(), offset: 0, length: 0, calls_before: 0 });
        self
    }

    /// Puts `start` before all that this message has, for a turn that the server paused and then went on with.
    pub fn continue_from(&mut self, start: Self) {
        for echo in &mut self.echoes {
            echo.offset += start.content.len();
            echo.calls_before += start.tool_calls.len();
        }
        self.content.insert_str(0, &start.content);
        self.echoes.splice(0..0, start.echoes);
        self.tool_calls.splice(0..0, start.tool_calls);
        if let Some((author, earlier)) = self.author.as_mut().zip(start.author) {
            author.usage += earlier.usage;
        }
    }

    /// Adds an echo after all that the message has so far. `text` is what it holds of the reply.
    pub fn echo(&mut self, api: Api, json: String, text: &str) {
        self.echoes.push(Echo {
            api,
            json,
            offset: self.content.len(),
            length: text.len(),
            calls_before: self.tool_calls.len(),
        });
        self.content += text;
    }
}

impl ToolCall {
    /// A call with no signature.
    pub fn new(id: impl Into<String>, name: impl Into<String>, arguments: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            name: name.into(),
            arguments: arguments.into(),
            signature: None,
            item_id: None,
            is_id_made_up: false,
        }
    }
}

/// Most messages are text alone, so the other fields are shown only where they hold something.
impl fmt::Debug for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("Message");
        shown
            .field("role", &self.role)
            .field("content", &self.content)
            .field("cache_points", &self.cache_points);
        let others: [(&str, bool, &dyn fmt::Debug); 6] = [
            ("media", self.media.is_empty(), &self.media),
            ("tool_calls", self.tool_calls.is_empty(), &self.tool_calls),
            ("tool_result", self.tool_result.is_none(), &self.tool_result),
            ("echoes", self.echoes.is_empty(), &self.echoes),
            ("purpose", self.purpose == Purpose::Ordinary, &self.purpose),
            ("author", self.author.is_none(), &self.author),
        ];
        for (name, _, value) in others.into_iter().filter(|(_, is_empty, _)| !is_empty) {
            shown.field(name, value);
        }
        #[cfg(feature = "json")]
        if !self.data.is_null() {
            shown.field("data", &self.data);
        }
        shown.finish()
    }
}
