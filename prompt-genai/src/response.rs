//! From what genai read to a message that can be sent back.

use genai::chat::{ContentPart, MessageContent, StopReason};
use prompt_runtime::reply::Stop;
use prompt_runtime::{Api, Message, Role, ToolCall};
use serde_json::json;

use crate::Error;

pub(crate) struct Response {
    pub message: Message,
    pub stop: Stop,
}

impl Response {
    pub fn new(
        api: Api,
        content: MessageContent,
        reasoning: Option<String>,
        reason: Option<StopReason>,
    ) -> Result<Self, Error> {
        let stop = match reason {
            Some(StopReason::Completed(_) | StopReason::ToolCall(_)) => Stop::Finished,
            Some(StopReason::MaxTokens(_)) => Stop::CutOff,
            // A stop sequence can fall inside the answer.
            Some(StopReason::StopSequence(_)) | None => Stop::Unknown,
            Some(StopReason::ContentFilter(reason) | StopReason::Other(reason)) => {
                return Err(Error::Stopped(reason));
            }
        };
        let (mut message, mut signatures) = (Message::new(Role::Assistant, ""), Vec::new());
        let mut parts = content.into_parts().into_iter().peekable();
        while let Some(part) = parts.next() {
            match part {
                ContentPart::Text(text) => message.content += &text,
                ContentPart::ToolCall(call) => {
                    // Arguments that genai could not read come as a string, which our parser may still read.
                    let arguments = call
                        .fn_arguments
                        .as_str()
                        .map_or_else(|| call.fn_arguments.to_string(), str::to_owned);
                    let mut own = ToolCall::new(call.call_id, call.fn_name, arguments);
                    let given = call.thought_signatures.and_then(|all| all.into_iter().next());
                    own.signature = given.or(signatures.pop()).filter(|_| api == Api::Gemini);
                    message = message.with_tool_call(own);
                }
                ContentPart::ThoughtSignature(signature) if api == Api::Anthropic => {
                    let next = parts.next_if(|part| matches!(part, ContentPart::ReasoningContent(_)));
                    let thinking = if let Some(ContentPart::ReasoningContent(text)) = next {
                        text
                    } else {
                        String::new()
                    };
                    message = message.with_echo(
                        api,
                        json!({ "type": "thinking", "thinking": thinking, "signature": signature })
                            .to_string(),
                    );
                }
                ContentPart::ThoughtSignature(signature) => signatures.push(signature),
                ContentPart::Custom(block) if block.data["type"] == "redacted_thinking" => {
                    message = message.with_echo(api, block.data.to_string())
                }
                _ => {}
            }
        }
        // DeepSeek wants its reasoning back beside its calls.
        if let Some(reasoning) =
            reasoning.filter(|text| api == Api::OpenAi && !text.is_empty() && !message.tool_calls.is_empty())
        {
            message = message.with_echo(api, json!({ "reasoning_content": reasoning }).to_string());
        }
        Ok(Self { message, stop })
    }
}
