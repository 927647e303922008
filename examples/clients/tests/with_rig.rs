//! A tool loop through rig's client, with its URL, key and HTTP stack.

use prompt_runtime::reply::{Answer, response::Completion};
use prompt_runtime::{Api, Message};
use rig_core::http_client::{self, HttpClientExt as _};
use rig_core::providers::openai::Client;

use crate::{Result, prompts, run_tool};

pub async fn answer(client: &Client, question: &str) -> Result<String> {
    let mut request = prompts::Help { question }.request();
    loop {
        let post = client.post("/chat/completions")?.body(request.body(Api::OpenAi)?.into_bytes())?;
        let response = http_client::text(client.send(post).await?).await?;
        match request.accept(Completion::from_json(Api::OpenAi, &response)?)? {
            Answer::Reply(reply) => return Ok(reply.answer),
            Answer::Calls(calls) => {
                for called in calls {
                    request.push(Message::tool_output(&called.call, run_tool(&called.tool)));
                }
            }
        }
    }
}
