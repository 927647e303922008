use prompt_core::{Role, Value};

use crate::body::{Options, borrowed, unless_empty};
use crate::response::Decode;
use crate::turn::{Part, Piece, Turn, arguments, grouped, system_apart};
use crate::{Endpoint, Home, SchemaMode, Wire};

/// Gemini 3 refuses a turn whose first call has no signature. This is Google's stand-in for one.
const NO_SIGNATURE: &str = "skip_thought_signature_validator";

pub(crate) struct Gemini;

impl Wire for Gemini {
    fn endpoint(&self, model: &str, is_streamed: bool) -> Endpoint {
        let method = if is_streamed { "streamGenerateContent" } else { "generateContent" };
        Endpoint {
            home: Some(Home {
                url: "https://generativelanguage.googleapis.com/v1beta",
                key_variables: &["GOOGLE_API_KEY", "GEMINI_API_KEY"],
            }),
            path: vec!["models".into(), format!("{}:{method}", model.trim_start_matches("models/"))],
            query: is_streamed.then_some(("alt", "sse")),
            key_header: Some("x-goog-api-key"),
            headers: &[],
            stream_keys: "",
            provider: "gcp.gen_ai",
            operation: "generate_content",
        }
    }

    fn turns<'m>(&self, turns: Vec<Turn<'m>>) -> Value<'m> {
        let all_parts = |turns: &[Turn<'m>]| turns.iter().flat_map(parts).collect::<Value<'m>>();
        let (system, others) = system_apart(turns);
        let content = |group: &[Turn<'m>]| {
            map! { "role": if group[0].message.role == Role::Assistant { "model" } else { "user" }, "parts": all_parts(group) }
        };
        map! {
            "systemInstruction": (!system.is_empty()).then(|| map! { "parts": all_parts(&system) }),
            "contents": grouped(&others).map(content).collect::<Value<'m>>(),
        }
    }

    fn options<'m>(&self, options: &Options<'m>) -> Value<'m> {
        let settings = options.settings;
        let declared = options.tools(|tool| map! { "name": tool.name, "description": tool.description, "parametersJsonSchema": tool.schema.clone() });
        let choice = settings.tool_choice.as_deref().filter(|_| !options.tools.is_empty()).map(|choice| {
            let mode = match choice {
                "auto" => "AUTO",
                "none" => "NONE",
                _ => "ANY",
            };
            map! { "functionCallingConfig": map! { "mode": mode, "allowedFunctionNames": settings.chosen_tool().map(|name| [name]) } }
        });
        let is_json = options.reply.is_some() || settings.schema == SchemaMode::Json;
        map! {
            "tools": (!options.tools.is_empty()).then(|| [map! { "functionDeclarations": declared }]),
            "toolConfig": choice,
            "generationConfig": unless_empty(map! {
                "maxOutputTokens": settings.max_tokens,
                "temperature": settings.temperature,
                "topP": settings.top_p,
                "stopSequences": options.stop(),
                "seed": settings.seed,
                "thinkingConfig": settings.reasoning.as_deref().map(thinking),
                "responseMimeType": is_json.then_some("application/json"),
                "responseJsonSchema": options.reply.map(borrowed),
            }),
        }
    }

    fn decoder(&self) -> Box<dyn Decode> {
        Box::new(super::decode::Decoder::new())
    }
}

fn thinking<'m>(effort: &str) -> Value<'m> {
    // There is no level for none, but a budget of zero means the same.
    if effort.eq_ignore_ascii_case("none") {
        map! { "thinkingBudget": 0 }
    } else {
        map! { "thinkingLevel": effort.to_uppercase() }
    }
}

fn unless_blank(id: &str) -> Option<&str> {
    Some(id).filter(|id| !id.is_empty())
}

fn parts<'m>(turn: &Turn<'m>) -> Vec<Value<'m>> {
    if let Some(result) = &turn.message.tool_result {
        let response = if result.is_error {
            map! { "error": turn.output() }
        } else {
            map! { "output": turn.output() }
        };
        return vec![
            map! { "functionResponse": map! { "id": unless_blank(&result.id), "name": &*result.name, "response": response } },
        ];
    }
    let mut stand_in =
        turn.message.tool_calls.first().filter(|first| first.signature.is_none()).map(|_| NO_SIGNATURE);
    let write = |part: Part<'_, 'm>| match part {
        Part::Text(text) | Part::Piece(&Piece::Text { text, .. }) => map! { "text": text },
        Part::Piece(Piece::Media(media)) => match media.base64() {
            Some(data) => map! { "inlineData": map! { "mimeType": media.media_type(), "data": data } },
            None => map! { "fileData": map! { "fileUri": media.as_url(), "mimeType": media.media_type() } },
        },
        Part::Call(call) => map! {
            "functionCall": map! { "id": unless_blank(&call.id), "name": &*call.name, "args": arguments(call) },
            "thoughtSignature": call.signature.as_deref().or(stand_in.take()),
        },
        Part::Echo(part) => part,
    };
    turn.parts().into_iter().map(write).collect()
}
