use prompt_core::{Api, ToolCall, Value};

use crate::response::{Completion, Decode, Error, ErrorKind, Finish, Lenient as _, Pieces, Usage, parse};

const FILTERS: [&str; 7] =
    ["SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR"];

/// Each event of a stream has the form of a whole response, with only the new parts.
pub(super) struct Decoder {
    completion: Completion,
    reason: String,
    usage: Option<Usage>,
}

impl Decoder {
    pub fn new() -> Self {
        Self { completion: Completion::empty(), reason: String::new(), usage: None }
    }
}

impl Decode for Decoder {
    fn whole(&mut self, body: &str, pieces: &mut Pieces) -> Result<(), Error> {
        self.event(body, pieces).map(drop)
    }

    fn event(&mut self, data: &str, pieces: &mut Pieces) -> Result<bool, Error> {
        let (event, completion) = (parse(data)?, &mut self.completion);
        if let Some(reason) = event.at("promptFeedback").at("blockReason").as_str() {
            return Err(Error::new(
                ErrorKind::Filtered,
                format!("the provider blocked the prompt: {reason}"),
            ));
        }
        let candidate = event.list("candidates").first().unwrap_or(&Value::None);
        // A `STOP` may come in the middle of a stream. If more follows, the model has to stop again.
        let says_more =
            |part: &Value<'static>| !part.text("text").is_empty() || part.get("functionCall").is_some();
        if self.reason == "STOP" && candidate.at("content").list("parts").iter().any(says_more) {
            self.reason.clear();
        }
        for (own, given) in [
            (&mut completion.id, event.text("responseId")),
            (&mut completion.model, event.text("modelVersion")),
            (&mut self.reason, candidate.text("finishReason")),
        ] {
            if !given.is_empty() {
                given.clone_into(own);
            }
        }
        let counts = event.at("usageMetadata");
        if let Some(input) = counts.count_if_given("promptTokenCount") {
            let output = counts.count("candidatesTokenCount") + counts.count("thoughtsTokenCount");
            let usage =
                self.usage.insert(Usage::new(input + counts.count("toolUsePromptTokenCount"), output));
            usage.cached_tokens = counts.count("cachedContentTokenCount");
            usage.reasoning_tokens = counts.count_if_given("thoughtsTokenCount");
        }
        for part in candidate.at("content").list("parts") {
            let (signature, message) = (part.at("thoughtSignature").as_str(), &mut completion.message);
            let is_thought = *part.at("thought") == Value::Bool(true);
            let (said, thought) = if is_thought { ("", part.text("text")) } else { (part.text("text"), "") };
            pieces.text += said;
            pieces.reasoning += thought;
            completion.reasoning += thought;
            if let Some(function) = part.get("functionCall") {
                let arguments = function.get("args").map_or("{}".to_owned(), Value::to_json);
                let mut call = ToolCall::new(function.text("id"), function.text("name"), arguments);
                pieces.calls.push(ToolCall::new(&call.id, &call.name, ""));
                call.signature = signature.map(str::to_owned);
                message.tool_calls.push(call);
            } else if signature.is_some() {
                message.echo(Api::Gemini, part.to_json(), said);
            } else {
                message.content += said;
            }
        }
        // The usage may still follow the reason.
        Ok(false)
    }

    fn may_end(&self) -> bool {
        !self.reason.is_empty()
    }

    fn usage(&self) -> Option<Usage> {
        self.usage
    }

    fn finish(self: Box<Self>) -> Result<Completion, Error> {
        let finish = match self.reason.as_str() {
            "STOP" => Finish::Done,
            "MAX_TOKENS" | "CONTINUATION" => Finish::CutOff,
            "" => return Err(Error::unreadable()),
            reason if FILTERS.contains(&reason) || reason.starts_with("IMAGE_") => {
                return Err(Error::stopped(ErrorKind::Filtered, reason));
            }
            reason @ "MISSING_THOUGHT_SIGNATURE" => {
                return Err(Error::stopped(ErrorKind::BadRequest, reason));
            }
            reason => return Err(Error::stopped(ErrorKind::BadReply, reason)),
        };
        Ok(Completion { finish, ..self.completion })
    }
}
