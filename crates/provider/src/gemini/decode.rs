use prompt_core::{Api, ToolCall, Value};

use crate::response::{Completion, Decode, Error, ErrorKind, Finish, Lenient as _, Usage, parse};

const FILTERS: [&str; 7] =
    ["SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII", "MODEL_ARMOR"];

/// Each event of a stream has the form of a whole response, with only the new parts.
pub(super) struct Decoder {
    completion: Completion,
    reason: String,
}

impl Decoder {
    pub fn new() -> Self {
        Self { completion: Completion::empty(), reason: String::new() }
    }
}

impl Decode for Decoder {
    fn whole(mut self: Box<Self>, body: &str) -> Result<Completion, Error> {
        self.event(body, &mut String::new())?;
        self.finish()
    }

    fn event(&mut self, data: &str, text: &mut String) -> Result<bool, Error> {
        let (event, completion) = (parse(data)?, &mut self.completion);
        if let Some(reason) = event.at("promptFeedback").at("blockReason").as_str() {
            return Err(Error::new(
                ErrorKind::Filtered,
                format!("the provider blocked the prompt: {reason}"),
            ));
        }
        let candidate = event.list("candidates").first().unwrap_or(&Value::None);
        for (own, given) in [
            (&mut completion.id, event.text("responseId")),
            (&mut completion.model, event.text("modelVersion")),
            (&mut self.reason, candidate.text("finishReason")),
        ] {
            if !given.is_empty() {
                given.clone_into(own);
            }
        }
        if let Some(usage) = event.get("usageMetadata") {
            completion.usage = Usage {
                input_tokens: usage.count("promptTokenCount"),
                cached_tokens: usage.count("cachedContentTokenCount"),
                output_tokens: usage.count("candidatesTokenCount") + usage.count("thoughtsTokenCount"),
            };
        }
        for part in candidate.at("content").list("parts") {
            let (signature, message) = (part.at("thoughtSignature").as_str(), &mut completion.message);
            let said = if *part.at("thought") == Value::Bool(true) { "" } else { part.text("text") };
            *text += said;
            if let Some(function) = part.get("functionCall") {
                let arguments = function.get("args").map_or("{}".to_owned(), Value::to_json);
                let mut call = ToolCall::new(function.text("id"), function.text("name"), arguments);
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
