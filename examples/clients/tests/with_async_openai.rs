//! A tool loop through async-openai, which posts our body as it is under its `byot` feature.

use async_openai::{Client, config::OpenAIConfig};
use prompt_runtime::reply::{Answer, response::Completion};
use prompt_runtime::{Api, Message};
use serde_json::value::RawValue;

use crate::{Result, prompts, run_tool};

pub async fn answer(client: &Client<OpenAIConfig>, question: &str) -> Result<String> {
    let mut request = prompts::Help { question }.request();
    loop {
        let body = RawValue::from_string(request.body(Api::OpenAi)?)?;
        let response: Box<RawValue> = client.chat().create_byot(body).await?;
        match request.accept(Completion::from_json(Api::OpenAi, response.get())?)? {
            Answer::Reply(reply) => return Ok(reply.answer),
            Answer::Calls(calls) => {
                for called in calls {
                    request.push(Message::tool_output(&called.call, run_tool(&called.tool)));
                }
            }
        }
    }
}
