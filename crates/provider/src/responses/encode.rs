use prompt_core::{Role, Value};

use crate::body::{Options, borrowed};
use crate::openai::encode::{OpenAi, text_part};
use crate::response::Decode;
use crate::turn::{Part, Piece, Turn, arguments_text, is_document};
use crate::{Endpoint, SchemaMode, Wire};

pub(crate) struct Responses;

impl Wire for Responses {
    fn endpoint(&self, model: &str, is_streamed: bool) -> Endpoint {
        Endpoint {
            path: vec!["responses".into()],
            stream_keys: r#""stream":true"#,
            ..OpenAi.endpoint(model, is_streamed)
        }
    }

    fn turns<'m>(&self, turns: Vec<Turn<'m>>) -> Value<'m> {
        map! { "input": turns.iter().flat_map(items).collect::<Value<'m>>() }
    }

    fn options<'m>(&self, options: &Options<'m>) -> Value<'m> {
        let settings = options.settings;
        let choice = match settings.chosen_tool() {
            Some(name) => map! { "type": "function", "name": name },
            None => settings.tool_choice.as_deref().filter(|_| !options.tools.is_empty()).into(),
        };
        let format = match options.reply {
            Some(schema) => Some(
                map! { "type": "json_schema", "name": options.reply_name.clone(), "schema": borrowed(schema), "strict": true },
            ),
            None => (settings.schema == SchemaMode::Json).then(|| map! { "type": "json_object" }),
        };
        map! {
            // Here a tool is strict unless it says otherwise.
            "tools": options.tools(|tool| map! {
                "type": "function", "name": tool.name, "description": tool.description, "parameters": tool.schema.clone(), "strict": tool.is_strict,
            }),
            "tool_choice": choice,
            "max_output_tokens": settings.max_tokens,
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            "reasoning": settings.reasoning.as_deref().map(|effort| map! { "effort": effort }),
            "text": format.map(|format| map! { "format": format }),
        }
    }

    /// Otherwise OpenAI keeps every prompt.
    fn safe_default(&self) -> Option<(&'static str, &'static str)> {
        Some(("store", "false"))
    }

    fn decoder(&self) -> Box<dyn Decode> {
        Box::new(super::decode::Decoder::default())
    }
}

fn items<'m>(turn: &Turn<'m>) -> Vec<Value<'m>> {
    if let Some(result) = &turn.message.tool_result {
        let output = if turn.ends_cache() {
            [text_part("input_text", turn.output(), true)].into()
        } else {
            Value::from(turn.output())
        };
        return vec![map! { "type": "function_call_output", "call_id": &*result.id, "output": output }];
    }
    if turn.message.role != Role::Assistant {
        return vec![map! { "role": turn.message.role.as_str(), "content": turn.content(input_part) }];
    }
    // The model's own turn takes no input parts, and llama.cpp needs its type.
    let said = |text: &'m str| map! { "type": "message", "role": "assistant", "content": text };
    let item = |part: Part<'_, 'm>| match part {
        Part::Text(text) | Part::Piece(&Piece::Text { text, .. }) => Some(said(text)),
        Part::Piece(Piece::Media(_)) => None,
        // The item's id and its reasoning must come together, or not at all.
        Part::Call(call) => Some(
            map! { "type": "function_call", "id": call.item_id.as_deref().filter(|_| turn.has_echoes()), "call_id": &*call.id, "name": &*call.name, "arguments": arguments_text(call) },
        ),
        Part::Echo(item) => Some(item),
    };
    turn.parts().into_iter().filter_map(item).collect()
}

fn input_part<'m>(piece: &Piece<'m>) -> Value<'m> {
    match piece {
        Piece::Text { text, ends_cache } => text_part("input_text", text, *ends_cache),
        Piece::Media(media) if !is_document(media) => {
            map! { "type": "input_image", "image_url": media.as_url(), "detail": "auto" }
        }
        Piece::Media(media) if media.base64().is_none() => {
            map! { "type": "input_file", "file_url": media.as_url() }
        }
        Piece::Media(media) => {
            map! { "type": "input_file", "filename": "document.pdf", "file_data": media.as_url() }
        }
    }
}
