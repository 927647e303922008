//! Messages as the request bodies of model APIs. Add `model` and your other parameters to the result.
//!
//! ```
//! use prompt_runtime::{Message, Role, request};
//!
//! let mut body = request::openai(&[Message::new(Role::User, "Hello")]);
//! body["model"] = "my-model".into();
//! assert_eq!(body["messages"][0]["content"], "Hello");
//! ```

use serde_json::{Value, json};

use crate::{Message, Role};

/// For OpenAI's Chat Completions: `{"messages": [{role, content}]}`.
pub fn openai(messages: &[Message]) -> Value {
    json!({ "messages": messages.iter().map(|message| json!({ "role": message.role.as_str(), "content": message.content })).collect::<Value>() })
}

/// For Anthropic's Messages: `system` apart from `messages`, and `cache_control` at each cache point.
pub fn anthropic(messages: &[Message]) -> Value {
    let (system, turns) = split_system(messages);
    let content = |messages: &[&Message]| match messages {
        [only] if only.cache_points.is_empty() => json!(only.content),
        _ => messages.iter().flat_map(|message| text_blocks(message)).collect(),
    };
    let turns = turns.iter().map(|turn| json!({ "role": turn.role.as_str(), "content": content(&[turn]) }));
    let mut body = json!({ "messages": turns.collect::<Value>() });
    if !system.is_empty() {
        body["system"] = content(&system);
    }
    body
}

/// For Gemini's `generateContent`: `systemInstruction` apart from `contents`, where the assistant is `model`.
pub fn gemini(messages: &[Message]) -> Value {
    let (system, turns) = split_system(messages);
    let part = |message: &Message| json!({ "text": message.content });
    let turns = turns.iter().map(|turn| json!({ "role": if turn.role == Role::Assistant { "model" } else { "user" }, "parts": [part(turn)] }));
    let mut body = json!({ "contents": turns.collect::<Value>() });
    if !system.is_empty() {
        body["systemInstruction"] = json!({ "parts": system.into_iter().map(part).collect::<Value>() });
    }
    body
}

fn split_system(messages: &[Message]) -> (Vec<&Message>, Vec<&Message>) {
    messages.iter().partition(|message| message.role == Role::System)
}

/// The API refuses a block of whitespace alone, so such text joins its neighbour.
fn text_blocks(message: &Message) -> Vec<Value> {
    let (text, mut blocks, mut from) = (&message.content, Vec::new(), 0);
    let has_text = |part: Option<&str>| part.is_some_and(|part| !part.trim().is_empty());
    for &point in &message.cache_points {
        if has_text(text.get(from..point)) {
            let to = if has_text(text.get(point..)) { point } else { text.len() };
            blocks.push(
                json!({ "type": "text", "text": text[from..to], "cache_control": { "type": "ephemeral" } }),
            );
            from = to;
        }
    }
    if from < text.len() {
        blocks.push(json!({ "type": "text", "text": text[from..] }));
    }
    blocks
}
