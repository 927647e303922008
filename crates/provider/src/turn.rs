//! Messages, cut into the parts that the encoders write. No turn or text in them is blank.

use prompt_core::{Api, Echo, Media, Message, ToolCall, Value};

/// Anthropic's limit on a request, and OpenAI's.
const MOST_CACHE_POINTS: usize = 4;

pub enum Piece<'m> {
    Text { text: &'m str, ends_cache: bool },
    Media(&'m Media),
}

/// A part of what the model said.
pub enum Part<'t, 'm> {
    Piece(&'t Piece<'m>),
    Text(&'m str),
    Call(&'m ToolCall),
    Echo(Value<'m>),
}

pub struct Turn<'m> {
    pub message: &'m Message,
    pub pieces: Vec<Piece<'m>>,
    /// Those that this API gave.
    echoes: Vec<&'m Echo>,
}

/// Without `marks_cache`, cache points are left out.
pub fn turns(api: Api, messages: &[Message], marks_cache: bool) -> Vec<Turn<'_>> {
    let turn = |message| Turn::new(message, api, marks_cache);
    let mut turns: Vec<Turn<'_>> = messages.iter().map(turn).collect();
    // A turn that the server paused may be nothing but its own blocks.
    let paused = turns.pop_if(|last| api == Api::Anthropic && last.has_echoes());
    turns.retain(|turn| !turn.is_blank());
    turns.extend(paused);
    let marked = turns.iter_mut().flat_map(|turn| &mut turn.pieces).filter_map(|piece| match piece {
        Piece::Text { ends_cache, .. } if *ends_cache => Some(ends_cache),
        Piece::Text { .. } | Piece::Media(_) => None,
    });
    marked.rev().skip(MOST_CACHE_POINTS).for_each(|ends_cache| *ends_cache = false);
    turns
}

/// The system turns, and the others.
pub fn system_apart(turns: Vec<Turn<'_>>) -> (Vec<Turn<'_>>, Vec<Turn<'_>>) {
    turns.into_iter().partition(|turn| turn.message.role == prompt_core::Role::System)
}

/// Each turn alone, but with the results of one turn's calls together.
pub fn grouped<'t, 'm>(turns: &'t [Turn<'m>]) -> impl Iterator<Item = &'t [Turn<'m>]> {
    turns.chunk_by(|a, b| a.message.tool_result.is_some() && b.message.tool_result.is_some())
}

pub fn is_document(media: &Media) -> bool {
    media.media_type().is_some_and(|media_type| !media_type.starts_with("image/"))
}

/// Arguments that are no JSON object are kept as text, so that the model can see its mistake.
pub fn arguments(call: &ToolCall) -> Value<'_> {
    match Value::from_json(&call.arguments) {
        Ok(object @ Value::Map(_)) => object,
        _ if call.arguments.trim().is_empty() => Value::Map(Vec::new()),
        _ => map! { "invalid_arguments": &*call.arguments },
    }
}

/// The same as JSON text, which is the model's own where that is valid.
pub fn arguments_text(call: &ToolCall) -> Value<'_> {
    if is_object(&call.arguments) { (&*call.arguments).into() } else { arguments(call).to_json().into() }
}

pub fn is_object(json: &str) -> bool {
    json.trim_start().starts_with('{') && serde_json::from_str::<serde::de::IgnoredAny>(json).is_ok()
}

/// Cuts `message` at its media and cache points. Whitespace joins the text beside it, if there is any.
fn pieces(message: &Message, marks_cache: bool) -> Vec<Piece<'_>> {
    let content = message.content.as_str();
    let has_text = |part: Option<&str>| part.is_some_and(|part| !part.trim().is_empty());
    let (mut pieces, mut from) = (Vec::new(), 0);
    for attachment in message.media.iter().map(Some).chain([None]) {
        let end =
            attachment.map(|each| each.offset).filter(|end| *end >= from && content.is_char_boundary(*end));
        let end = end.unwrap_or(content.len());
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
        let echoes = message.echoes.iter().filter(|echo| echo.api == api).collect();
        Self { message, pieces: pieces(message, marks_cache), echoes }
    }

    fn is_blank(&self) -> bool {
        self.pieces.is_empty() && self.message.tool_calls.is_empty() && self.message.tool_result.is_none()
    }

    pub fn has_echoes(&self) -> bool {
        !self.echoes.is_empty()
    }

    pub fn is_text_alone(&self) -> bool {
        self.echoes.is_empty() && self.message.tool_calls.is_empty() && self.message.tool_result.is_none()
    }

    pub fn ends_cache(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Text { ends_cache: true, .. }))
    }

    /// A call needs its result, even if the tool printed nothing.
    pub fn output(&self) -> &'m str {
        if self.message.content.trim().is_empty() { "(no output)" } else { &self.message.content }
    }

    /// Plain text where that is all that there is, and otherwise a list of what `part` gives.
    pub fn content(&self, part: impl Fn(&Piece<'m>) -> Value<'m>) -> Value<'m> {
        match self.pieces[..] {
            [] => Value::None,
            [Piece::Text { text, ends_cache: false }] => text.into(),
            _ => self.pieces.iter().map(part).collect(),
        }
    }

    /// Its text, calls and echoes, in the order in which the model gave them.
    pub fn parts(&self) -> Vec<Part<'_, 'm>> {
        let (content, calls) = (&self.message.content, &self.message.tool_calls);
        let text = |text: Option<&'m str>| text.filter(|text| !text.trim().is_empty()).map(Part::Text);
        let (mut parts, mut read, mut called) = (Vec::new(), 0, 0);
        for echo in &self.echoes {
            let calls_before = echo.calls_before.clamp(called, calls.len());
            parts.extend(text(content.get(read..echo.offset)));
            parts.extend(calls[called..calls_before].iter().map(Part::Call));
            parts.extend(Value::from_json(&echo.json).ok().map(Part::Echo));
            (read, called) = (read.max(echo.offset.saturating_add(echo.length)), calls_before);
        }
        if read == 0 {
            parts.extend(self.pieces.iter().map(Part::Piece));
        } else {
            parts.extend(text(content.get(read..)));
        }
        parts.extend(calls[called..].iter().map(Part::Call));
        parts
    }
}
