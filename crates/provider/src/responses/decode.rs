use prompt_core::{Api, ToolCall, Value};

use crate::response::{
    Completion, Decode, Error, ErrorKind, Finish, Json, Lenient as _, Pieces, Usage, parse,
};

/// The final event holds the whole response, so the others serve only to show the text early.
#[derive(Default)]
pub(super) struct Decoder {
    /// The indexes of the messages that are commentary.
    commentary: Vec<u64>,
    /// The finished items. Some servers' final event leaves them out, and OpenAI's has other encrypted reasoning.
    items: Vec<Json>,
    response: Json,
}

impl Decode for Decoder {
    fn whole(&mut self, body: &str, _: &mut Pieces) -> Result<(), Error> {
        self.response = parse(body)?;
        Ok(())
    }

    fn event(&mut self, data: &str, pieces: &mut Pieces) -> Result<bool, Error> {
        let event = parse(data)?;
        match event.text("type") {
            "error" => return Err(Error::reported(None, &event)),
            "response.output_item.added" if event.at("item").text("phase") == "commentary" => {
                self.commentary.push(event.count("output_index"))
            }
            "response.output_item.added" if event.at("item").text("type") == "function_call" => {
                pieces.calls.push(ToolCall::new(
                    event.at("item").text("call_id"),
                    event.at("item").text("name"),
                    "",
                ));
            }
            "response.reasoning_summary_text.delta" | "response.reasoning_text.delta" => {
                pieces.reasoning += event.text("delta")
            }
            "response.output_item.done" => self.items.push(event.at("item").clone()),
            "response.output_text.delta" if !self.commentary.contains(&event.count("output_index")) => {
                pieces.text += event.text("delta")
            }
            "response.completed" | "response.incomplete" | "response.failed" => {
                self.response = event.at("response").clone();
                return Ok(true);
            }
            _ => {}
        }
        Ok(false)
    }

    fn may_end(&self) -> bool {
        false
    }

    fn usage(&self) -> Option<Usage> {
        let counts = self.response.at("usage");
        let mut usage = Usage::new(counts.count_if_given("input_tokens")?, counts.count("output_tokens"));
        usage.cached_tokens = counts.at("input_tokens_details").count("cached_tokens");
        usage.cache_write_tokens = counts.at("input_tokens_details").count_if_given("cache_write_tokens");
        usage.reasoning_tokens = counts.at("output_tokens_details").count_if_given("reasoning_tokens");
        Some(usage)
    }

    fn finish(self: Box<Self>) -> Result<Completion, Error> {
        let (response, mut completion) = (&self.response, Completion::empty());
        completion.finish = match (response.text("status"), response.at("incomplete_details").text("reason"))
        {
            _ if *response.at("error") != Value::None => {
                return Err(Error::reported(None, response.at("error")));
            }
            ("completed", _) => Finish::Done,
            ("incomplete", "content_filter") => {
                return Err(Error::stopped(ErrorKind::Filtered, "content_filter"));
            }
            ("incomplete", _) => Finish::CutOff,
            ("", _) => return Err(Error::unreadable()),
            (other, _) => return Err(Error::stopped(ErrorKind::Unavailable, other)),
        };
        let (items, message) = (
            Some(response.list("output")).filter(|items| !items.is_empty()).unwrap_or(&self.items),
            &mut completion.message,
        );
        let has_reasoning = items.iter().any(|item| item.text("type") == "reasoning");
        for item in items {
            let parts = item.list("content");
            match item.text("type") {
                "function_call" => {
                    let mut call =
                        ToolCall::new(item.text("call_id"), item.text("name"), item.text("arguments"));
                    call.item_id = item.at("id").as_str().filter(|_| has_reasoning).map(str::to_owned);
                    message.tool_calls.push(call);
                }
                "reasoning" => {
                    let is_finished =
                        |own: &&Json| own.text("type") == "reasoning" && own.get("id") == item.get("id");
                    let finished = self
                        .items
                        .iter()
                        .find(is_finished)
                        .filter(|own| !own.text("encrypted_content").is_empty());
                    completion
                        .reasoning
                        .extend(item.list("summary").iter().chain(parts).map(|part| part.text("text")));
                    message.echo(Api::OpenAiResponses, finished.unwrap_or(item).to_json(), "");
                }
                "message" => {
                    if let Some(refusal) = parts.iter().find(|part| part.text("type") == "refusal") {
                        return Err(Error::new(ErrorKind::Refused, refusal.text("refusal")));
                    }
                    let text: String = parts
                        .iter()
                        .filter(|_| item.text("phase") != "commentary")
                        .map(|part| part.text("text"))
                        .collect();
                    // Reasoning must be followed by the very item that it led to.
                    if has_reasoning || !item.text("phase").is_empty() {
                        message.echo(Api::OpenAiResponses, item.to_json(), &text);
                    } else {
                        message.content += &text;
                    }
                }
                _ => message.echo(Api::OpenAiResponses, item.to_json(), ""),
            }
        }
        Ok(Completion {
            id: response.text("id").to_owned(),
            model: response.text("model").to_owned(),
            ..completion
        })
    }
}
