//! Messages as the request bodies of model APIs. Add `model` and your other parameters to the result.
//!
//! Blank messages are left out. For a whole body, with tools and a reply's schema, see the `reply` feature.
//!
//! ```
//! use prompt_runtime::{Message, Role, request};
//!
//! let mut body = request::openai(&[Message::new(Role::User, "Hello")]);
//! body["model"] = "my-model".into();
//! assert_eq!(body["messages"][0]["content"], "Hello");
//! ```

use serde_json::Value;

use crate::{Api, Message};

/// For OpenAI's Chat Completions: `{"messages": [{role, content}]}`.
pub fn openai(messages: &[Message]) -> Value {
    body(Api::OpenAi, messages)
}

/// For Anthropic's Messages: `system` apart from `messages`, and `cache_control` at the last four cache points.
pub fn anthropic(messages: &[Message]) -> Value {
    body(Api::Anthropic, messages)
}

/// For Gemini's `generateContent`: `systemInstruction` apart from `contents`, where the assistant is `model`.
pub fn gemini(messages: &[Message]) -> Value {
    body(Api::Gemini, messages)
}

fn body(api: Api, messages: &[Message]) -> Value {
    Value::from(&prompt_provider::body::messages(api, messages))
}
