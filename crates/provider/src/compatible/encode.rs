use prompt_core::{Api, ToolCall, Value};

use crate::body::Options;
use crate::openai::decode::Decoder;
use crate::openai::encode::{OpenAi, message};
use crate::response::Decode;
use crate::turn::{Turn, system_apart};
use crate::{Endpoint, Wire};

pub(crate) struct Compatible;

impl Wire for Compatible {
    fn endpoint(&self, model: &str, is_streamed: bool) -> Endpoint {
        Endpoint { home: None, provider: "openai_compatible", ..OpenAi.endpoint(model, is_streamed) }
    }

    /// Many chat templates take only one system message, and only at the start.
    fn turns<'m>(&self, turns: Vec<Turn<'m>>) -> Value<'m> {
        let (system, others) = system_apart(turns);
        let texts: Vec<&str> = system.iter().map(|turn| turn.message.content.as_str()).collect();
        let system = (!texts.is_empty()).then(|| map! { "role": "system", "content": texts.join("\n\n") });
        map! { "messages": system.into_iter().chain(others.iter().map(|turn| message(turn, signature))).collect::<Value<'m>>() }
    }

    fn options<'m>(&self, options: &Options<'m>) -> Value<'m> {
        let Value::Map(entries) = OpenAi.options(options) else { return Value::None };
        Value::map(entries.into_iter().map(|(key, value)| {
            (if key == "max_completion_tokens" { "max_tokens".into() } else { key }, value)
        }))
    }

    fn decoder(&self) -> Box<dyn Decode> {
        Box::new(Decoder::new(Api::OpenAiCompatible))
    }
}

/// Gemini's compatible endpoint wants a call's signature back here.
fn signature(call: &ToolCall) -> Value<'_> {
    call.signature
        .as_deref()
        .map(|signature| map! { "google": map! { "thought_signature": signature } })
        .into()
}
