//! What the tests in each API's folder share.

use prompt_core::{Api, Message, Role, ToolCall};
use serde_json::Value;

use crate::Settings;
use crate::body::{self, Request};
use crate::response::{Completion, Decoder, Error};

pub fn whole(api: Api, body: Value) -> Result<Completion, Error> {
    Completion::from_json(api, &body.to_string())
}

/// The response to a stream of `events` that then closes cleanly.
pub fn streamed(api: Api, events: impl IntoIterator<Item = Value>) -> Result<Completion, Error> {
    let mut decoder = Decoder::new(api);
    for event in events {
        decoder.push(format!("data: {event}\n\n"))?;
    }
    decoder.finish()
}

/// The body for a question and then `messages`, with the settings that `change` makes.
pub fn sent(api: Api, messages: &[Message], change: impl FnOnce(&mut Settings)) -> Result<Value, String> {
    let mut settings = Settings { model: Some("m".into()), max_tokens: Some(99), ..Settings::default() };
    change(&mut settings);
    let messages = [&[Message::new(Role::User, "Go.")], messages].concat().into();
    let request = Request {
        id: "p",
        messages,
        settings: &settings,
        reply: None,
        tools: Vec::new(),
        marks_cache: false,
    };
    Ok(serde_json::from_str(&body::write(api, request)?.json).unwrap())
}

/// `message`, and then a result for each of its calls, in reverse order.
pub fn with_results(message: Message) -> Vec<Message> {
    let results: Vec<Message> =
        message.tool_calls.iter().rev().map(|call| Message::tool_output(call, &call.name)).collect();
    [vec![message], results].concat()
}

pub fn calling(id: &str) -> Message {
    Message::new(Role::Assistant, "").with_tool_call(ToolCall::new(id, "read", "{}"))
}
