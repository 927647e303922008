use prompt_core::{Role, Value};

use crate::body::{Options, borrowed, unless_empty};
use crate::response::Decode;
use crate::turn::{Part, Piece, Turn, arguments, grouped, is_document, system_apart};
use crate::{Endpoint, Home, Wire};

pub(crate) struct Anthropic;

impl Wire for Anthropic {
    fn endpoint(&self, _: &str, _: bool) -> Endpoint {
        Endpoint {
            home: Some(Home { url: "https://api.anthropic.com/v1", key_variables: &["ANTHROPIC_API_KEY"] }),
            path: vec!["messages".into()],
            query: None,
            key_header: Some("x-api-key"),
            // The later version refuses `temperature` and `top_p` for every model.
            headers: &[("anthropic-version", "2023-06-01")],
            stream_keys: r#""stream":true"#,
            provider: "anthropic",
            operation: "chat",
        }
    }

    fn turns<'m>(&self, turns: Vec<Turn<'m>>) -> Value<'m> {
        let (system, mut others) = system_apart(turns);
        if let Some(last) = others.last_mut().filter(|last| last.message.role == Role::Assistant)
            && let Some(Piece::Text { text, .. }) = last.pieces.last_mut()
        {
            *text = text.trim_end();
        }
        let content = |turns: &[Turn<'m>]| match turns {
            [only] if only.is_text_alone() => only.content(block),
            _ => unless_empty(turns.iter().flat_map(blocks).collect()),
        };
        let message = |group: &[Turn<'m>]| {
            map! { "role": if group[0].message.role == Role::Assistant { "assistant" } else { "user" }, "content": content(group) }
        };
        map! { "system": content(&system), "messages": grouped(&others).map(message).collect::<Value<'m>>() }
    }

    fn options<'m>(&self, options: &Options<'m>) -> Value<'m> {
        let settings = options.settings;
        let choice =
            settings.tool_choice.as_deref().filter(|_| !options.tools.is_empty()).map(
                |choice| match choice {
                    "auto" | "none" => map! { "type": choice },
                    "required" => map! { "type": "any" },
                    name => map! { "type": "tool", "name": name },
                },
            );
        let effort = settings.reasoning.as_deref().filter(|effort| *effort != "none");
        let format = options.reply.map(|schema| map! { "type": "json_schema", "schema": borrowed(schema) });
        map! {
            "tools": options.tools(|tool| map! {
                "name": tool.name, "description": tool.description, "input_schema": tool.schema.clone(), "strict": tool.is_strict.then_some(true),
            }),
            "tool_choice": choice,
            "max_tokens": settings.max_tokens,
            "temperature": settings.temperature,
            "top_p": settings.top_p,
            "stop_sequences": options.stop(),
            "thinking": settings.reasoning.as_ref().map(|_| map! { "type": if effort.is_some() { "adaptive" } else { "disabled" } }),
            "output_config": unless_empty(map! { "effort": effort, "format": format }),
        }
    }

    fn decoder(&self) -> Box<dyn Decode> {
        Box::new(super::decode::Decoder::default())
    }
}

fn cache_control<'m>(ends_cache: bool) -> Option<Value<'m>> {
    ends_cache.then(|| map! { "type": "ephemeral" })
}

fn blocks<'m>(turn: &Turn<'m>) -> Vec<Value<'m>> {
    if let Some(result) = &turn.message.tool_result {
        let unmarked = |piece: &Piece<'m>| match piece {
            Piece::Text { text, .. } => map! { "type": "text", "text": *text },
            Piece::Media(_) => block(piece),
        };
        let content = if turn.message.media.is_empty() {
            turn.output().into()
        } else {
            turn.pieces.iter().map(unmarked).collect::<Value<'m>>()
        };
        return vec![map! {
            "type": "tool_result",
            "tool_use_id": &*result.id,
            "content": content,
            "is_error": result.is_error.then_some(true),
            "cache_control": cache_control(turn.ends_cache()),
        }];
    }
    let write = |part: Part<'_, 'm>| match part {
        Part::Piece(piece) => block(piece),
        Part::Text(text) => map! { "type": "text", "text": text },
        Part::Call(call) => {
            map! { "type": "tool_use", "id": &*call.id, "name": &*call.name, "input": arguments(call) }
        }
        Part::Echo(block) => block,
    };
    turn.parts().into_iter().map(write).collect()
}

fn block<'m>(piece: &Piece<'m>) -> Value<'m> {
    match piece {
        Piece::Text { text, ends_cache } => {
            map! { "type": "text", "text": *text, "cache_control": cache_control(*ends_cache) }
        }
        Piece::Media(media) => {
            let source = match media.base64() {
                Some(data) => map! { "type": "base64", "media_type": media.media_type(), "data": data },
                None => map! { "type": "url", "url": media.as_url() },
            };
            map! { "type": if is_document(media) { "document" } else { "image" }, "source": source }
        }
    }
}
