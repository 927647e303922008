//! An agent in one binary: it streams replies from an OpenAI-compatible server until the model
//! writes the completion marker, or the iterations run out.

use std::error::Error;
use std::io::{Write as _, stdout};
use std::process::ExitCode;

use async_openai::Client;
use async_openai::config::OpenAIConfig;
use async_openai::types::chat::{
    ChatCompletionRequestAssistantMessage, ChatCompletionRequestMessage, ChatCompletionRequestSystemMessage,
    ChatCompletionRequestUserMessage, CreateChatCompletionRequest,
};
use clap::Parser;
use futures_util::StreamExt as _;
use prompt_runtime::{MarkerDetector, Message, Prompt as _, Role};

mod prompts {
    prompt_runtime::prompts!("prompts");
}

/// Work on a task until the model says that it is done.
#[derive(Parser)]
struct Arguments {
    /// The API's base URL, such as `http://127.0.0.1:8080/v1`
    #[arg(long)]
    url: String,
    /// The model's name at that server
    #[arg(long)]
    model: String,
    /// The server's key, if it needs one
    #[arg(long, env = "AGENT_API_KEY", hide_env_values = true, default_value = "")]
    api_key: String,
    /// The most replies to ask for
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    max_iterations: u32,
    /// What to do
    task: String,
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    match run(Arguments::parse()).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            eprintln!("error: {cause}");
            ExitCode::FAILURE
        }
    }
}

async fn run(arguments: Arguments) -> Result<(), Box<dyn Error>> {
    // Set in full, so that no OpenAI credentials from the environment go to another server.
    let config = OpenAIConfig::new()
        .with_api_base(arguments.url.trim_end_matches('/'))
        .with_api_key(arguments.api_key);
    let client = Client::with_config(config.with_org_id("").with_project_id(""));
    let limit = arguments.max_iterations;
    let mut history = prompts::Initial { task: &arguments.task, limit }.messages();
    for iteration in 1..=limit {
        if iteration > 1 {
            history.extend(prompts::Continuation { iteration, limit }.messages());
        }
        let messages = history.iter().map(for_client).collect();
        let request =
            CreateChatCompletionRequest { model: arguments.model.clone(), messages, ..Default::default() };
        let mut stream = client.chat().create_stream(request).await?;
        let (mut reply, mut marker) = (String::new(), MarkerDetector::new(prompts::COMPLETION_MARKER));
        while let Some(chunk) = stream.next().await {
            for text in chunk?.choices.into_iter().filter_map(|choice| choice.delta.content) {
                write!(stdout(), "{text}").and_then(|()| stdout().flush())?;
                marker.push(&text);
                reply += &text;
            }
        }
        writeln!(stdout())?;
        if marker.found() {
            return Ok(());
        }
        history.push(Message::new(Role::Assistant, reply));
    }
    Err(format!("the task was not finished in {limit} iterations").into())
}

fn for_client(message: &Message) -> ChatCompletionRequestMessage {
    let text = message.content.as_str();
    match message.role {
        Role::System => ChatCompletionRequestSystemMessage::from(text).into(),
        Role::Assistant => ChatCompletionRequestAssistantMessage::from(text).into(),
        _ => ChatCompletionRequestUserMessage::from(text).into(),
    }
}
