use std::borrow::Cow;

use prompt_core::{Api, ToolCall, Value};
use serde::Deserialize;

use crate::response::{Completion, Decode, Error, ErrorKind, Finish, Json, Lenient as _, Usage};

/// A whole response, or one event. This is the hot path of most streams, so it borrows.
#[derive(Deserialize)]
struct Chunk<'c> {
    #[serde(borrow)]
    id: Option<Text<'c>>,
    #[serde(borrow)]
    model: Option<Text<'c>>,
    #[serde(borrow)]
    choices: Option<Vec<Choice<'c>>>,
    usage: Option<Json>,
    error: Option<Json>,
}

#[derive(Deserialize)]
struct Text<'c>(#[serde(borrow)] Cow<'c, str>);

#[derive(Deserialize)]
struct Choice<'c> {
    index: Option<u64>,
    #[serde(borrow)]
    delta: Option<Delta<'c>>,
    #[serde(borrow)]
    message: Option<Delta<'c>>,
    finish_reason: Option<String>,
    error: Option<Box<Json>>,
}

#[derive(Deserialize)]
struct Delta<'c> {
    #[serde(borrow)]
    content: Option<Text<'c>>,
    refusal: Option<String>,
    reasoning_content: Option<String>,
    reasoning_details: Option<Vec<Json>>,
    tool_calls: Option<Vec<Json>>,
}

pub(crate) struct Decoder {
    api: Api,
    completion: Completion,
    /// The `index` of each call.
    indexes: Vec<Option<u64>>,
    refusal: String,
    reasoning: String,
    reasoning_details: Vec<Json>,
    reason: Option<String>,
}

impl Decoder {
    pub fn new(api: Api) -> Self {
        Self {
            api,
            completion: Completion::empty(),
            indexes: Vec::new(),
            refusal: String::new(),
            reasoning: String::new(),
            reasoning_details: Vec::new(),
            reason: None,
        }
    }

    /// Reads a chunk, and says whether it had a message.
    fn read(&mut self, data: &str, text: &mut String) -> Result<bool, Error> {
        let chunk: Chunk<'_> = serde_json::from_str(data).map_err(|_| Error::unreadable())?;
        if let Some(error) = chunk.error {
            return Err(Error::reported(None, &error));
        }
        for (own, given) in [(&mut self.completion.id, chunk.id), (&mut self.completion.model, chunk.model)] {
            if own.is_empty() {
                own.extend(given.map(|text| text.0));
            }
        }
        if let Some(usage) = chunk.usage {
            self.completion.usage = Usage {
                input_tokens: usage.count("prompt_tokens"),
                cached_tokens: usage.at("prompt_tokens_details").count("cached_tokens"),
                output_tokens: usage.count("completion_tokens"),
            };
        }
        let Some(choice) = chunk.choices.into_iter().flatten().find(|choice| choice.index.unwrap_or(0) == 0)
        else {
            return Ok(false);
        };
        if let Some(error) = choice.error {
            return Err(Error::reported(None, &error));
        }
        self.reason = choice.finish_reason.filter(|reason| !reason.is_empty()).or(self.reason.take());
        let is_whole = choice.delta.is_none();
        let Some(delta) = choice.delta.or(choice.message) else { return Ok(false) };
        if let Some(Text(content)) = delta.content {
            self.completion.message.content += &content;
            *text += &content;
        }
        self.refusal.extend(delta.refusal);
        self.reasoning.extend(delta.reasoning_content);
        self.reasoning_details.extend(delta.reasoning_details.into_iter().flatten());
        delta.tool_calls.iter().flatten().for_each(|part| self.add_to_call(part, is_whole));
        Ok(true)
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

impl Decode for Decoder {
    fn whole(mut self: Box<Self>, body: &str) -> Result<Completion, Error> {
        if self.read(body, &mut String::new())? { self.finish() } else { Err(Error::unreadable()) }
    }

    fn event(&mut self, data: &str, text: &mut String) -> Result<bool, Error> {
        match (data.trim(), &self.reason) {
            ("[DONE]", Some(_)) => Ok(true),
            ("[DONE]", None) => Err(Error::new(
                ErrorKind::BrokenStream,
                "the stream ended before it said why the model stopped",
            )),
            _ => self.read(data, text).map(|_| false),
        }
    }

    fn finish(self: Box<Self>) -> Result<Completion, Error> {
        let Self { api, mut completion, refusal, reasoning, reasoning_details, reason, .. } = *self;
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
            Some("length" | "model_length") => Finish::CutOff,
            Some("content_filter") => return Err(Error::stopped(ErrorKind::Filtered, "content_filter")),
            Some(other) => return Err(Error::stopped(ErrorKind::Unavailable, other)),
            None => Finish::Unknown,
        };
        // DeepSeek wants its reasoning back beside its calls, and OpenRouter always wants the details.
        if !reasoning.is_empty() && !completion.message.tool_calls.is_empty() {
            completion.message.echo(api, map! { "reasoning_content": reasoning }.to_json(), "");
        }
        if !reasoning_details.is_empty() {
            completion.message.echo(api, map! { "reasoning_details": reasoning_details }.to_json(), "");
        }
        Ok(completion)
    }
}
