//! A chat with the agent. Each line of standard input is one message.

use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use atomic_write_file::AtomicWriteFile;
use clap::Parser;
use prompt_agent::{Agent, Failure, Project};
use prompt_runtime::client::{Caller, Conversation, Progress};
use prompt_runtime::{Api, Role};

/// Chat about the files in a folder. Each line of standard input is one message.
#[derive(Parser)]
struct Arguments {
    /// The API's base URL, such as `http://127.0.0.1:8080/v1`
    #[arg(long)]
    url: String,
    /// The API's name, such as anthropic. The key is read from PROMPTC_API_KEY
    #[arg(long, default_value = "openai-compatible")]
    api: Api,
    /// The model's name at that server
    #[arg(long)]
    model: String,
    /// Another server with the same API and model, for an outage
    #[arg(long, value_name = "URL")]
    fallback: Option<String>,

    /// The folder whose files the model may read
    #[arg(long)]
    folder: PathBuf,
    /// Where the conversation is kept. If the file is there, the chat goes on from it
    #[arg(long, value_name = "FILE")]
    chat: PathBuf,
    /// The most tokens in one response
    #[arg(long, default_value_t = 4000)]
    max_tokens: u32,
    /// The model's context window, which holds a request and its response
    #[arg(long, default_value_t = 128_000)]
    window: u32,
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

async fn run(arguments: Arguments) -> Result<(), Failure> {
    let at = |url: &String| Caller::new(arguments.api).url(url).model(&arguments.model);
    let caller = arguments.fallback.iter().map(at).fold(at(&arguments.url), Caller::or);
    let agent = Agent::new(caller, Project::open(&arguments.folder)?, arguments.window, arguments.max_tokens);
    let (mut chat, save) = (load(&arguments.chat)?, |chat: &Conversation| save(&arguments.chat, chat));

    let is_unfinished = chat
        .messages()
        .last()
        .is_some_and(|last| last.role != Role::Assistant || !last.tool_calls.is_empty());
    if is_unfinished {
        agent.reply(&mut chat, show, save).await?;
        writeln!(io::stdout())?;
    }
    for line in io::stdin().lines().filter(|line| !line.as_ref().is_ok_and(|line| line.trim().is_empty())) {
        chat.say(line?);
        agent.reply(&mut chat, show, save).await?;
        writeln!(io::stdout())?;
    }
    chat.usage().iter().for_each(|total| eprintln!("{}: {}", total.model, total.usage));
    Ok(())
}

fn load(path: &Path) -> Result<Conversation, Failure> {
    Ok(if path.exists() { serde_json::from_slice(&std::fs::read(path)?)? } else { Conversation::default() })
}

fn save(path: &Path, chat: &Conversation) -> Result<(), Failure> {
    let mut file = AtomicWriteFile::open(path)?;
    file.write_all(&serde_json::to_vec(chat)?)?;
    Ok(file.commit()?)
}

fn show(progress: Progress) {
    match progress {
        // A closed pipe is reported by the next line that is written.
        Progress::Text(text) => _ = write!(io::stdout(), "{text}").and_then(|()| io::stdout().flush()),
        Progress::Call { name, .. } => eprintln!("[{}]", name.escape_debug()),
        Progress::Restart { cause } => eprintln!("\n[starting again: {cause}]"),
        Progress::Summary => eprintln!("[summarising]"),
        _ => {}
    }
}
