//! Messages as each API takes them. No message or block of text in the result is blank.

use super::{Api, Media, Message, Role, ToolCall};
use crate::{Value, object};

type Json = Value<'static>;
pub type Entries = Vec<(&'static str, Json)>;

/// Anthropic's limit on a request, and OpenAI's.
const MOST_CACHE_POINTS: usize = 4;

enum Piece<'m> {
    Text { text: &'m str, ends_cache: bool },
    Media(&'m Media),
}

struct Turn<'m> {
    message: &'m Message,
    pieces: Vec<Piece<'m>>,
    echoes: Vec<Json>,
}

/// The entries of a body that hold `messages`. Without `marks_cache`, cache points are left out.
pub fn turns(api: Api, messages: &[Message], marks_cache: bool) -> Entries {
    let turn = |message| Turn::new(message, api, marks_cache && api != Api::Gemini);
    let mut turns: Vec<Turn<'_>> = messages.iter().map(turn).filter(|turn| !turn.is_blank()).collect();
    if matches!(api, Api::Anthropic | Api::Gemini) {
        turns.sort_by_key(|turn| turn.message.role != Role::System);
    }
    let marked = turns.iter_mut().flat_map(|turn| &mut turn.pieces).filter_map(|piece| match piece {
        Piece::Text { ends_cache, .. } if *ends_cache => Some(ends_cache),
        Piece::Text { .. } | Piece::Media(_) => None,
    });
    marked.rev().skip(MOST_CACHE_POINTS).for_each(|ends_cache| *ends_cache = false);
    match api {
        Api::OpenAi => vec![("messages", turns.iter().map(Turn::for_chat).collect())],
        Api::OpenAiResponses => vec![("input", turns.iter().flat_map(Turn::for_responses).collect())],
        Api::Anthropic => anthropic(turns),
        Api::Gemini => gemini(&turns),
    }
}

fn with(mut object: Json, key: &'static str, value: Option<Json>) -> Json {
    if let Value::Map(entries) = &mut object {
        entries.extend(value.map(|value| (key.into(), value)));
    }
    object
}

fn is_document(media: &Media) -> bool {
    media.media_type().is_some_and(|media_type| !media_type.starts_with("image/"))
}

/// Arguments that are no JSON object are kept as text, so that the model can see its mistake.
fn arguments(call: &ToolCall) -> Json {
    match Value::from_json(&call.arguments) {
        Ok(object @ Value::Map(_)) => object,
        _ if call.arguments.trim().is_empty() => object! {},
        _ => object! { "invalid_arguments": &*call.arguments },
    }
}

/// Cuts `message` at its media and cache points. Whitespace joins the text beside it, if there is any.
fn pieces(message: &Message, marks_cache: bool) -> Vec<Piece<'_>> {
    let content = message.content.as_str();
    let has_text = |part: Option<&str>| part.is_some_and(|part| !part.trim().is_empty());
    let (mut pieces, mut from) = (Vec::new(), 0);
    for attachment in message.media.iter().map(Some).chain([None]) {
        let end = attachment
            .map(|each| each.offset)
            .filter(|end| *end >= from && content.is_char_boundary(*end))
            .unwrap_or(content.len());
        for &point in message.cache_points.iter().filter(|point| marks_cache && **point <= end) {
            if has_text(content.get(from..point)) {
                let to = if has_text(content.get(point..end)) { point } else { end };
                pieces.push(Piece::Text { text: &content[from..to], ends_cache: true });
                from = to;
            }
        }
        if has_text(content.get(from..end)) {
            pieces.push(Piece::Text { text: &content[from..end], ends_cache: false });
        }
        pieces.extend(attachment.map(|each| Piece::Media(&each.media)));
        from = end;
    }
    pieces
}

impl<'m> Turn<'m> {
    fn new(message: &'m Message, api: Api, marks_cache: bool) -> Self {
        let echoes = message
            .echoes
            .iter()
            .filter(|echo| echo.api == api)
            .filter_map(|echo| Value::from_json(&echo.json).ok());
        Self { message, pieces: pieces(message, marks_cache), echoes: echoes.collect() }
    }

    fn is_blank(&self) -> bool {
        self.pieces.is_empty() && self.message.tool_calls.is_empty() && self.message.tool_result.is_none()
    }

    /// A call needs its result, even if the tool printed nothing.
    fn output(&self) -> &str {
        if self.message.content.trim().is_empty() { "(no output)" } else { &self.message.content }
    }

    /// Plain text where that is all that there is, and otherwise a list of what `part` gives.
    fn content(&self, part: impl Fn(&Piece<'_>) -> Json) -> Json {
        match self.pieces[..] {
            [] => Value::None,
            [Piece::Text { text, ends_cache: false }] => text.to_owned().into(),
            _ => self.pieces.iter().map(part).collect(),
        }
    }

    fn for_chat(&self) -> Json {
        if let Some(result) = &self.message.tool_result {
            return object! { "role": "tool", "tool_call_id": &*result.id, "content": self.output() };
        }
        let content = self.content(|piece| match piece {
            Piece::Text { text, ends_cache } => openai_text("text", text, *ends_cache),
            Piece::Media(media) if is_document(media) => object! { "type": "file", "file": object! { "filename": "document.pdf", "file_data": media.as_url() } },
            Piece::Media(media) => object! { "type": "image_url", "image_url": object! { "url": media.as_url() } },
        });
        let call = |call: &ToolCall| object! { "id": &*call.id, "type": "function", "function": object! { "name": &*call.name, "arguments": &*call.arguments } };
        let calls = &self.message.tool_calls;
        let turn = with(
            object! { "role": self.message.role.as_str() },
            "content",
            Some(content).filter(|content| *content != Value::None),
        );
        let mut turn =
            with(turn, "tool_calls", (!calls.is_empty()).then(|| calls.iter().map(call).collect()));
        for echo in &self.echoes {
            if let (Value::Map(entries), Value::Map(more)) = (&mut turn, echo) {
                entries.extend(more.iter().cloned());
            }
        }
        turn
    }

    fn for_responses(&self) -> Vec<Json> {
        if let Some(result) = &self.message.tool_result {
            return vec![
                object! { "type": "function_call_output", "call_id": &*result.id, "output": self.output() },
            ];
        }
        let role = self.message.role;
        let content = self.content(|piece| match piece {
            Piece::Text { text, ends_cache } => openai_text("input_text", text, *ends_cache),
            Piece::Media(media) if !is_document(media) => {
                object! { "type": "input_image", "image_url": media.as_url(), "detail": "auto" }
            }
            Piece::Media(media) if media.base64().is_none() => {
                object! { "type": "input_file", "file_url": media.as_url() }
            }
            Piece::Media(media) => {
                object! { "type": "input_file", "filename": "document.pdf", "file_data": media.as_url() }
            }
        });
        // The model's own turn takes no input parts.
        let content = if role == Role::Assistant { self.message.content.clone().into() } else { content };
        let text = (!self.pieces.is_empty()).then(|| object! { "role": role.as_str(), "content": content });
        let call = |call: &ToolCall| object! { "type": "function_call", "call_id": &*call.id, "name": &*call.name, "arguments": &*call.arguments };
        self.echoes.iter().cloned().chain(text).chain(self.message.tool_calls.iter().map(call)).collect()
    }

    fn for_anthropic(&self) -> Vec<Json> {
        let blocks = self.pieces.iter().map(anthropic_block);
        if let Some(result) = &self.message.tool_result {
            let content = if self.message.media.is_empty() {
                self.output().to_owned().into()
            } else {
                blocks.collect::<Json>()
            };
            let block = object! { "type": "tool_result", "tool_use_id": &*result.id, "content": content };
            return vec![with(block, "is_error", result.is_error.then_some(true.into()))];
        }
        let call = |call: &ToolCall| object! { "type": "tool_use", "id": &*call.id, "name": &*call.name, "input": arguments(call) };
        self.echoes.iter().cloned().chain(blocks).chain(self.message.tool_calls.iter().map(call)).collect()
    }

    fn for_gemini(&self) -> Vec<Json> {
        if let Some(result) = &self.message.tool_result {
            let response = if result.is_error {
                object! { "error": self.output() }
            } else {
                object! { "output": self.output() }
            };
            return vec![
                object! { "functionResponse": object! { "id": &*result.id, "name": &*result.name, "response": response } },
            ];
        }
        let part = |piece: &Piece<'_>| match piece {
            Piece::Text { text, .. } => object! { "text": *text },
            Piece::Media(media) => match media.base64() {
                Some(data) => {
                    object! { "inlineData": object! { "mimeType": media.media_type(), "data": data } }
                }
                None => {
                    object! { "fileData": with(object! { "fileUri": media.as_url() }, "mimeType", media.media_type().map(|name| name.to_owned().into())) }
                }
            },
        };
        let call = |call: &ToolCall| {
            let part = object! { "functionCall": object! { "id": &*call.id, "name": &*call.name, "args": arguments(call) } };
            with(part, "thoughtSignature", call.signature.clone().map(Value::from))
        };
        self.echoes
            .iter()
            .cloned()
            .chain(self.pieces.iter().map(part))
            .chain(self.message.tool_calls.iter().map(call))
            .collect()
    }

    fn is_text_alone(&self) -> bool {
        self.echoes.is_empty() && self.message.tool_calls.is_empty() && self.message.tool_result.is_none()
    }
}

fn openai_text(kind: &'static str, text: &str, ends_cache: bool) -> Json {
    with(
        object! { "type": kind, "text": text },
        "prompt_cache_breakpoint",
        ends_cache.then(|| object! { "mode": "explicit" }),
    )
}

fn anthropic_block(piece: &Piece<'_>) -> Json {
    match piece {
        Piece::Text { text, ends_cache } => with(
            object! { "type": "text", "text": *text },
            "cache_control",
            ends_cache.then(|| object! { "type": "ephemeral" }),
        ),
        Piece::Media(media) => {
            let source = match media.base64() {
                Some(data) => object! { "type": "base64", "media_type": media.media_type(), "data": data },
                None => object! { "type": "url", "url": media.as_url() },
            };
            object! { "type": if is_document(media) { "document" } else { "image" }, "source": source }
        }
    }
}

/// The system turns, which come first, and the others. The results of one turn's calls go in one group.
fn grouped<'t, 'm>(turns: &'t [Turn<'m>]) -> (&'t [Turn<'m>], impl Iterator<Item = &'t [Turn<'m>]>) {
    let (system, others) = turns.split_at(turns.partition_point(|turn| turn.message.role == Role::System));
    (system, others.chunk_by(|a, b| a.message.role == Role::Tool && b.message.role == Role::Tool))
}

fn anthropic(mut turns: Vec<Turn<'_>>) -> Entries {
    if let Some(last) = turns.last_mut().filter(|last| last.message.role == Role::Assistant)
        && let Some(Piece::Text { text, .. }) = last.pieces.last_mut()
    {
        *text = text.trim_end();
    }
    let content = |turns: &[Turn<'_>]| match turns {
        [only] if only.is_text_alone() => only.content(anthropic_block),
        _ => turns.iter().flat_map(Turn::for_anthropic).collect(),
    };
    let (system, groups) = grouped(&turns);
    let turn = |group: &[Turn<'_>]| object! { "role": if group[0].message.role == Role::Assistant { "assistant" } else { "user" }, "content": content(group) };
    let system = (!system.is_empty()).then(|| ("system", content(system)));
    system.into_iter().chain([("messages", groups.map(turn).collect())]).collect()
}

fn gemini(turns: &[Turn<'_>]) -> Entries {
    let parts = |turns: &[Turn<'_>]| turns.iter().flat_map(Turn::for_gemini).collect::<Json>();
    let (system, groups) = grouped(turns);
    let turn = |group: &[Turn<'_>]| object! { "role": if group[0].message.role == Role::Assistant { "model" } else { "user" }, "parts": parts(group) };
    let system = (!system.is_empty()).then(|| ("systemInstruction", object! { "parts": parts(system) }));
    system.into_iter().chain([("contents", groups.map(turn).collect())]).collect()
}
