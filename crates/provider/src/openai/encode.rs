use prompt_core::{Api, ToolCall, Value};

use super::decode::Decoder;
use crate::body::{Options, borrowed, unless_empty};
use crate::response::Decode;
use crate::turn::{Part, Piece, Turn, arguments_text, is_document};
use crate::{Endpoint, Home, SchemaMode, Wire};

pub(crate) struct OpenAi;

impl Wire for OpenAi {
    fn endpoint(&self, _: &str, _: bool) -> Endpoint {
        Endpoint {
            home: Some(Home { url: "https://api.openai.com/v1", key_variables: &["OPENAI_API_KEY"] }),
            path: vec!["chat".into(), "completions".into()],
            query: None,
            key_header: None,
            headers: &[],
            stream_keys: r#""stream":true,"stream_options":{"include_usage":true}"#,
            provider: "openai",
            operation: "chat",
        }
    }

    fn turns<'m>(&self, turns: Vec<Turn<'m>>) -> Value<'m> {
        map! { "messages": turns.iter().map(|turn| message(turn, |_| Value::None)).collect::<Value<'m>>() }
    }

    fn options<'m>(&self, options: &Options<'m>) -> Value<'m> {
        let (settings, has_tools) = (options.settings, !options.tools.is_empty());
        let choice = match settings.chosen_tool() {
            Some(name) => map! { "type": "function", "function": map! { "name": name } },
            None => settings.tool_choice.as_deref().filter(|_| has_tools).into(),
        };
        let format = match options.reply {
            Some(schema) => {
                let named =
                    map! { "name": options.reply_name.clone(), "schema": borrowed(schema), "strict": true };
                map! { "type": "json_schema", "json_schema": named }
            }
            None => (settings.schema == SchemaMode::Json).then(|| map! { "type": "json_object" }).into(),
        };
        map! {
            "tools": options.tools(|tool| map! {
                "type": "function",
                "function": map! { "name": tool.name, "description": tool.description, "parameters": tool.schema.clone(), "strict": tool.is_strict.then_some(true) },
            }),
            "tool_choice": choice,
            "max_completion_tokens": settings.max_tokens,
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            "stop": options.stop(),
            "seed": settings.seed,
            "reasoning_effort": settings.reasoning.as_deref(),
            "response_format": format,
        }
    }

    fn decoder(&self) -> Box<dyn Decode> {
        Box::new(Decoder::new(Api::OpenAi))
    }
}

pub(crate) fn text_part<'m>(kind: &'static str, text: &'m str, ends_cache: bool) -> Value<'m> {
    map! { "type": kind, "text": text, "prompt_cache_breakpoint": ends_cache.then(|| map! { "mode": "explicit" }) }
}

/// `extra_content` gives what a call has under that key.
pub(crate) fn message<'m>(turn: &Turn<'m>, extra_content: fn(&'m ToolCall) -> Value<'m>) -> Value<'m> {
    if let Some(result) = &turn.message.tool_result {
        let content = if turn.ends_cache() {
            [text_part("text", turn.output(), true)].into()
        } else {
            Value::from(turn.output())
        };
        return map! { "role": "tool", "tool_call_id": &*result.id, "content": content };
    }
    let content = turn.content(|piece| match piece {
        Piece::Text { text, ends_cache } => text_part("text", text, *ends_cache),
        Piece::Media(media) if is_document(media) => {
            map! { "type": "file", "file": map! { "filename": "document.pdf", "file_data": media.as_url() } }
        }
        Piece::Media(media) => map! { "type": "image_url", "image_url": map! { "url": media.as_url() } },
    });
    let call = |call: &'m ToolCall| {
        map! {
            "id": &*call.id,
            "type": "function",
            "function": map! { "name": &*call.name, "arguments": arguments_text(call) },
            "extra_content": extra_content(call),
        }
    };
    let calls = unless_empty(turn.message.tool_calls.iter().map(call).collect());
    let mut message = map! { "role": turn.message.role.as_str(), "content": content, "tool_calls": calls };
    for part in if turn.message.echoes.is_empty() { Vec::new() } else { turn.parts() } {
        if let (Value::Map(entries), Part::Echo(Value::Map(more))) = (&mut message, part) {
            entries.extend(more);
        }
    }
    message
}
