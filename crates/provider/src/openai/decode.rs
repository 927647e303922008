use prompt_core::{Api, ToolCall, Value};

use super::chunk::{Chunk, Content, Delta};
use crate::response::{Completion, Decode, Error, ErrorKind, Finish, Json, Lenient as _, Pieces, Usage};

/// The reasons for a reply that reached a limit, in OpenAI's words and in those of the providers behind a router.
const LIMITS: [&str; 5] = ["length", "model_length", "max_tokens", "max_output_tokens", "MAX_TOKENS"];

pub(crate) struct Decoder {
    api: Api,
    completion: Completion,
    /// The `index` of each call.
    indexes: Vec<Option<u64>>,
    /// How many of the calls have been announced.
    begun: usize,
    refusal: String,
    /// Whether the reasoning came as `reasoning_content`, which is the only form that goes back as text.
    has_reasoning_content: bool,
    reasoning_details: Vec<Json>,
    reason: Option<String>,
    usage: Option<Usage>,
}

impl Decoder {
    pub fn new(api: Api) -> Self {
        Self {
            api,
            completion: Completion::empty(),
            indexes: Vec::new(),
            begun: 0,
            refusal: String::new(),
            has_reasoning_content: false,
            reasoning_details: Vec::new(),
            reason: None,
            usage: None,
        }
    }

    /// Reads a chunk, and says whether it had a message.
    fn read(&mut self, data: &str, is_streamed: bool, pieces: &mut Pieces) -> Result<bool, Error> {
        let chunk: Chunk<'_> = serde_json::from_str(data).map_err(|_| Error::unreadable())?;
        if let Some(error) = chunk.error {
            return Err(Error::reported(None, &error));
        }
        for (own, given) in [(&mut self.completion.id, chunk.id), (&mut self.completion.model, chunk.model)] {
            if own.is_empty() {
                own.extend(given.map(|text| text.0));
            }
        }
        let counts = chunk.usage.as_ref().or(chunk.x_groq.as_ref().map(|more| more.at("usage")));
        self.usage = counts.and_then(usage).or(self.usage);
        let Some(choice) = chunk.choices.into_iter().flatten().find(|choice| choice.index.unwrap_or(0) == 0)
        else {
            return Ok(false);
        };
        if let Some(error) = choice.error {
            return Err(Error::reported(None, &error));
        }
        // OpenRouter says `tool_calls` even of a call that was cut off.
        let limit = choice.native_finish_reason.filter(|reason| LIMITS.contains(&reason.as_str()));
        self.reason =
            limit.or(choice.finish_reason).filter(|reason| !reason.is_empty()).or(self.reason.take());
        // Perplexity sends both. In a stream its `message` is all the text so far, and otherwise its `delta` is empty.
        match (choice.delta, choice.message) {
            (Some(delta), None) => self.add(delta, false, pieces),
            (Some(delta), Some(_)) if is_streamed => self.add(delta, false, pieces),
            (_, Some(message)) => self.add(*message, true, pieces),
            (None, None) => return Ok(false),
        }
        Ok(true)
    }

    fn add(&mut self, delta: Delta<'_>, is_whole: bool, pieces: &mut Pieces) {
        let (text_start, reasoning_start) = (pieces.text.len(), pieces.reasoning.len());
        match delta.content {
            Some(Content::Text(text)) => pieces.text += &text,
            Some(Content::Parts(parts)) => parts.iter().for_each(|part| add_part(part, pieces)),
            None => {}
        }
        // Some servers give the same reasoning under more than one of these keys.
        let details = delta.reasoning_details.unwrap_or_default();
        match (delta.reasoning_content.as_deref(), delta.reasoning.as_ref().and_then(Value::as_str)) {
            (Some(text), _) if !text.is_empty() => {
                self.has_reasoning_content = true;
                pieces.reasoning += text;
            }
            (_, Some(text)) if !text.is_empty() => pieces.reasoning += text,
            _ => pieces
                .reasoning
                .extend(details.iter().flat_map(|each| [each.text("text"), each.text("summary")])),
        }
        self.completion.message.content += &pieces.text[text_start..];
        self.completion.reasoning += &pieces.reasoning[reasoning_start..];
        self.refusal.extend(delta.refusal);
        for detail in details {
            match self.reasoning_details.last_mut().filter(|last| !is_whole && continues(last, &detail)) {
                Some(last) => merge(last, detail),
                None => self.reasoning_details.push(detail),
            }
        }
        delta.tool_calls.iter().flatten().for_each(|part| self.add_to_call(part, is_whole));
        while let Some(call) =
            self.completion.message.tool_calls.get(self.begun).filter(|call| !call.name.is_empty())
        {
            pieces.calls.push(ToolCall::new(&call.id, &call.name, ""));
            self.begun += 1;
        }
    }

    fn add_to_call(&mut self, part: &Json, is_whole: bool) {
        let (calls, id) = (&mut self.completion.message.tool_calls, part.text("id"));
        // Some servers give every call the same index, or none. A new id then starts a new call.
        let index = part.get("index").map(|_| part.count("index"));
        let known = self.indexes.iter().rposition(|own| *own == index);
        // With no id either, a name after whole arguments starts one.
        let is_named = id.is_empty() && !part.at("function").text("name").is_empty();
        let is_ended =
            |call: &ToolCall| call.arguments.ends_with('}') && Value::from_json(&call.arguments).is_ok();
        let has_arguments = !matches!(part.at("function").at("arguments").as_str(), Some(""));
        let at = known
            .filter(|at| !(is_named && (has_arguments || index.is_none()) && is_ended(&calls[*at])))
            .filter(|at| !is_whole && (id.is_empty() || calls[*at].id.is_empty() || calls[*at].id == id))
            .unwrap_or_else(|| {
                self.indexes.push(index);
                calls.push(ToolCall::new("", "", ""));
                calls.len() - 1
            });
        let (call, function) = (&mut calls[at], part.at("function"));
        for (own, given) in [(&mut call.id, id), (&mut call.name, function.text("name"))] {
            if own.is_empty() {
                *own += given;
            }
        }
        match function.at("arguments") {
            Value::Text(piece) => call.arguments += piece,
            Value::None => {}
            object => call.arguments = object.to_json(),
        }
        let signature = part.at("extra_content").at("google").at("thought_signature").as_str();
        call.signature = signature.map(str::to_owned).or(call.signature.take());
    }
}

fn add_part(part: &Json, pieces: &mut Pieces) {
    match part.at("thinking") {
        Value::List(thoughts) => pieces.reasoning.extend(thoughts.iter().map(|each| each.text("text"))),
        Value::Text(thought) => pieces.reasoning += thought,
        _ => pieces.text += part.as_str().unwrap_or(part.text("text")),
    }
}

/// Whether `piece` is more of the reasoning in `last`. Encrypted reasoning always comes whole.
fn continues(last: &Json, piece: &Json) -> bool {
    let is_same = |key: &str| last.at(key) == piece.at(key);
    let begins_another = !last.text("signature").is_empty() && !piece.text("text").is_empty();
    is_same("type") && is_same("index") && piece.text("data").is_empty() && !begins_another
}

/// A signature holds only for the whole text, so the pieces are joined before they go back.
fn merge(last: &mut Json, piece: Json) {
    let (Value::Map(entries), Value::Map(more)) = (last, piece) else { return };
    for (key, value) in
        more.into_iter().filter(|(_, value)| *value != Value::None && value.as_str() != Some(""))
    {
        match entries.iter_mut().find(|(known, _)| *known == key) {
            Some((_, Value::Text(text))) if key == "text" || key == "summary" => {
                text.to_mut().push_str(value.as_str().unwrap_or_default());
            }
            Some((_, own)) => *own = value,
            None => entries.push((key, value)),
        }
    }
}

fn usage(counts: &Json) -> Option<Usage> {
    let details = counts.at("prompt_tokens_details");
    let mut usage = Usage::new(counts.count_if_given("prompt_tokens")?, counts.count("completion_tokens"));
    usage.cached_tokens =
        details.count_if_given("cached_tokens").unwrap_or(counts.count("prompt_cache_hit_tokens"));
    usage.cache_write_tokens = details.count_if_given("cache_write_tokens");
    usage.reasoning_tokens = counts.at("completion_tokens_details").count_if_given("reasoning_tokens");
    // xAI counts the reasoning only in the total.
    let reasoning = usage.reasoning_tokens.unwrap_or(0);
    if counts.count("total_tokens") == usage.input_tokens + usage.output_tokens + reasoning {
        usage.output_tokens += reasoning;
    }
    Some(usage)
}

impl Decode for Decoder {
    fn whole(&mut self, body: &str, pieces: &mut Pieces) -> Result<(), Error> {
        self.read(body, false, pieces)?.then_some(()).ok_or_else(Error::unreadable)
    }

    fn event(&mut self, data: &str, pieces: &mut Pieces) -> Result<bool, Error> {
        match (data.trim(), &self.reason) {
            ("[DONE]", Some(_)) => Ok(true),
            ("[DONE]", None) => Err(Error::new(
                ErrorKind::BrokenStream,
                "the stream ended before it said why the model stopped",
            )),
            _ => self.read(data, true, pieces).map(|_| false),
        }
    }

    fn may_end(&self) -> bool {
        self.reason.is_some()
    }

    fn usage(&self) -> Option<Usage> {
        self.usage
    }

    fn finish(self: Box<Self>) -> Result<Completion, Error> {
        let Self { api, mut completion, refusal, has_reasoning_content, reasoning_details, reason, .. } =
            *self;
        if !refusal.is_empty() {
            return Err(Error::new(ErrorKind::Refused, refusal));
        }
        completion.finish = match reason.as_deref() {
            Some("tool_calls" | "function_call") if completion.message.tool_calls.is_empty() => {
                return Err(Error::new(
                    ErrorKind::BadReply,
                    "the model stopped to call a tool, but no call came",
                ));
            }
            Some("stop" | "tool_calls" | "function_call" | "eos" | "eos_token" | "end_turn") => Finish::Done,
            Some(reason) if LIMITS.contains(&reason) => Finish::CutOff,
            Some("content_filter") => return Err(Error::stopped(ErrorKind::Filtered, "content_filter")),
            Some(other) => return Err(Error::stopped(ErrorKind::Unavailable, other)),
            None => Finish::Unknown,
        };
        if has_reasoning_content {
            completion.message.echo(api, map! { "reasoning_content": &*completion.reasoning }.to_json(), "");
        }
        if !reasoning_details.is_empty() {
            completion.message.echo(api, map! { "reasoning_details": reasoning_details }.to_json(), "");
        }
        Ok(completion)
    }
}
