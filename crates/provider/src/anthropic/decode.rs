use std::collections::BTreeMap;

use prompt_core::{Api, ToolCall, Value};

use crate::response::{
    Completion, Decode, Error, ErrorKind, Finish, Json, Lenient as _, Pieces, Usage, parse,
};

/// Puts a stream's events together into the blocks that a whole response has.
#[derive(Default)]
pub(super) struct Decoder {
    head: Json,
    /// By index.
    blocks: BTreeMap<u64, Block>,
    /// What holds `stop_reason`.
    stop: Json,
    usage: Json,
}

struct Block {
    json: Json,
    /// The pieces of a call's arguments.
    arguments: String,
}

/// The value under `key`, which is added if it is absent.
fn entry<'j>(object: &'j mut Json, key: &str) -> Option<&'j mut Json> {
    let Value::Map(entries) = object else { return None };
    if entries.iter().all(|(known, _)| known != key) {
        entries.push((key.to_owned().into(), "".into()));
    }
    entries.iter_mut().find(|(known, _)| known == key).map(|(_, value)| value)
}

impl Decode for Decoder {
    fn whole(&mut self, body: &str, _: &mut Pieces) -> Result<(), Error> {
        let head = parse(body)?;
        let blocks =
            head.list("content").iter().map(|json| Block { json: json.clone(), arguments: String::new() });
        let (blocks, stop, usage) = ((0..).zip(blocks).collect(), head.clone(), head.at("usage").clone());
        *self = Self { head, blocks, stop, usage };
        Ok(())
    }

    fn event(&mut self, data: &str, pieces: &mut Pieces) -> Result<bool, Error> {
        let event = parse(data)?;
        let (index, delta) = (event.count("index"), event.at("delta"));
        match event.text("type") {
            "message_start" => {
                (self.head, self.usage) =
                    (event.at("message").clone(), event.at("message").at("usage").clone())
            }
            "content_block_start" => {
                let block = event.at("content_block");
                pieces.text += block.text("text");
                pieces.reasoning += block.text("thinking");
                if block.text("type") == "tool_use" {
                    pieces.calls.push(ToolCall::new(block.text("id"), block.text("name"), ""));
                }
                self.blocks.insert(
                    index,
                    Block { json: event.at("content_block").clone(), arguments: String::new() },
                );
            }
            "content_block_delta" => {
                let block = self.blocks.get_mut(&index).ok_or_else(Error::unreadable)?;
                block.arguments += delta.text("partial_json");
                pieces.text += delta.text("text");
                pieces.reasoning += delta.text("thinking");
                for key in
                    ["text", "thinking", "signature"].into_iter().filter(|key| !delta.text(key).is_empty())
                {
                    if let Some(Value::Text(so_far)) = entry(&mut block.json, key) {
                        so_far.to_mut().push_str(delta.text(key));
                    }
                }
            }
            "message_delta" => {
                self.stop = delta.clone();
                // These counts are totals so far.
                let Value::Map(counts) = event.at("usage") else { return Ok(false) };
                for (key, count) in counts.iter().filter(|(_, count)| *count != Value::None) {
                    entry(&mut self.usage, key).into_iter().for_each(|own| own.clone_from(count));
                }
            }
            "message_stop" => return Ok(true),
            _ => {}
        }
        Ok(false)
    }

    fn may_end(&self) -> bool {
        !self.stop.text("stop_reason").is_empty()
    }

    fn usage(&self) -> Option<Usage> {
        let counts = &self.usage;
        let mut usage = Usage::new(counts.count_if_given("input_tokens")?, counts.count("output_tokens"));
        usage.cached_tokens = counts.count("cache_read_input_tokens");
        usage.cache_write_tokens = counts.count_if_given("cache_creation_input_tokens");
        usage.reasoning_tokens = counts.at("output_tokens_details").count_if_given("thinking_tokens");
        usage.input_tokens += usage.cached_tokens + usage.cache_write_tokens.unwrap_or(0);
        Some(usage)
    }

    fn finish(self: Box<Self>) -> Result<Completion, Error> {
        let mut completion = Completion::empty();
        completion.finish = match self.stop.text("stop_reason") {
            "end_turn" | "tool_use" => Finish::Done,
            "stop_sequence" => Finish::Unknown,
            "max_tokens" | "model_context_window_exceeded" => Finish::CutOff,
            "pause_turn" => Finish::Paused,
            "refusal" => {
                let explanation = self.stop.at("stop_details").at("explanation").as_str();
                return Err(Error::new(
                    ErrorKind::Refused,
                    explanation.unwrap_or("the model declined to answer"),
                ));
            }
            "" => return Err(Error::unreadable()),
            other => return Err(Error::stopped(ErrorKind::BadReply, other)),
        };
        let message = &mut completion.message;
        for Block { mut json, arguments } in self.blocks.into_values() {
            // Whole and streamed arguments then have one spelling.
            let input = Value::from_json(&arguments).ok();
            let is_broken = input.is_none() && !arguments.trim().is_empty();
            input.into_iter().for_each(|input| {
                entry(&mut json, "input").into_iter().for_each(|own| own.clone_from(&input))
            });
            completion.reasoning += json.text("thinking");
            match json.text("type") {
                "text" => message.content += json.text("text"),
                "tool_use" => {
                    let arguments = if is_broken {
                        arguments
                    } else {
                        json.get("input").map_or("{}".to_owned(), Value::to_json)
                    };
                    message.tool_calls.push(ToolCall::new(json.text("id"), json.text("name"), arguments));
                }
                _ => message.echo(Api::Anthropic, json.to_json(), ""),
            }
        }
        Ok(Completion {
            id: self.head.text("id").to_owned(),
            model: self.head.text("model").to_owned(),
            ..completion
        })
    }
}
