use prompt_core::{ToolCall, Value};

use super::Server;
use crate::body::Options;
use crate::openai::decode::Decoder;
use crate::openai::encode::{OpenAi, message};
use crate::response::Decode;
use crate::turn::{Turn, system_apart};
use crate::{Endpoint, Wire};

impl Wire for Server {
    fn endpoint(&self, model: &str, is_streamed: bool) -> Endpoint {
        let usual = OpenAi.endpoint(model, is_streamed);
        let stream_keys = if self.takes_stream_options { usual.stream_keys } else { r#""stream":true"# };
        Endpoint { home: self.home, provider: self.provider, stream_keys, ..usual }
    }

    /// Many chat templates take only one system message, and only at the start.
    fn turns<'m>(&self, turns: Vec<Turn<'m>>) -> Value<'m> {
        let (system, others) = system_apart(turns);
        let texts: Vec<&str> = system.iter().map(|turn| turn.message.content.as_str()).collect();
        let system = (!texts.is_empty()).then(|| map! { "role": "system", "content": texts.join("\n\n") });
        map! { "messages": system.into_iter().chain(others.iter().map(|turn| self.message(turn))).collect::<Value<'m>>() }
    }

    fn options<'m>(&self, options: &Options<'m>) -> Value<'m> {
        let Value::Map(mut entries) = OpenAi.options(options) else { return Value::None };
        for (key, value) in &mut entries {
            if let Some((_, name)) = self.renamed.iter().find(|(usual, _)| key == usual) {
                *key = (*name).into();
            } else if key == "response_format" && !self.limits.takes_schema {
                *value = map! { "type": "json_object" };
            } else if key == "reasoning_effort" && self.has_thinking_mode && value.as_str() == Some("none") {
                (*key, *value) = ("thinking".into(), map! { "type": "disabled" });
            }
        }
        Value::Map(entries)
    }

    fn decoder(&self) -> Box<dyn Decode> {
        Box::new(Decoder::new(self.api))
    }
}

impl Server {
    fn message<'m>(&self, turn: &Turn<'m>) -> Value<'m> {
        let mut message = message(turn, signature);
        if self.has_thinking_mode && !turn.message.tool_calls.is_empty() {
            for key in ["content", "reasoning_content"] {
                if let (None, Value::Map(entries)) = (message.get(key).map(drop), &mut message) {
                    entries.push((key.into(), "".into()));
                }
            }
        }
        message
    }
}

/// Gemini's compatible endpoint wants a call's signature back here.
fn signature(call: &ToolCall) -> Value<'_> {
    call.signature
        .as_deref()
        .map(|signature| map! { "google": map! { "thought_signature": signature } })
        .into()
}
