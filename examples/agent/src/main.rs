//! An agent in one binary. It answers a question about a folder: the model reads files through typed
//! tools until it writes the completion marker, and then gives a typed report.

mod project;

use std::error::Error;
use std::io::{Write as _, stdout};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use prompt_runtime::client::{Answer, Caller};
use prompt_runtime::{Api, MarkerDetector, Message, Prompt as _};

use crate::project::Project;

mod prompts {
    prompt_runtime::prompts!("prompts");
}

/// Answer a question about the files in a folder.
#[derive(Parser)]
struct Arguments {
    /// The API's base URL, such as `http://127.0.0.1:8080/v1`
    #[arg(long)]
    url: String,
    /// openai, openai-compatible, openai-responses, anthropic or gemini. The key is read from PROMPTC_API_KEY
    #[arg(long, default_value = "openai-compatible")]
    api: Api,
    /// The model's name at that server
    #[arg(long)]
    model: String,

    /// The folder whose files the model may read
    #[arg(long)]
    folder: PathBuf,
    /// The most turns before the report
    #[arg(long, default_value_t = 10)]
    turns: u32,
    /// The most tokens in one response
    #[arg(long, default_value_t = 4000)]
    max_tokens: u32,
    /// How many seconds one response may take
    #[arg(long, default_value_t = 120)]
    timeout: u64,
    /// What to find out
    question: String,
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
    let caller = Caller::new(arguments.api)
        .url(&arguments.url)
        .model(&arguments.model)
        .timeout(Duration::from_secs(arguments.timeout));
    let project = Project::open(&arguments.folder)?;
    let history = investigate(&caller, &project, &arguments).await?;

    let mut request = prompts::Report.request().history(history).max_tokens(arguments.max_tokens);
    let mut printer = Printer::default();
    let Answer::Reply(report) = caller
        .stream(&mut request, |partial| printer.show(partial.answer.as_deref().unwrap_or_default()))
        .await?
        .value
    else {
        return Err("the model called a tool in place of its report".into());
    };
    writeln!(stdout(), "\nconfidence: {}", report.confidence)?;
    for source in report.sources {
        writeln!(stdout(), "source: {}:{}", source.file, source.line.unwrap_or(1))?;
    }
    Ok(())
}

/// The conversation, once the model says that it knows enough.
async fn investigate(
    caller: &Caller,
    project: &Project,
    arguments: &Arguments,
) -> Result<Vec<Message>, Box<dyn Error>> {
    let mut request = prompts::Investigate { question: &arguments.question, turns: arguments.turns }
        .request()
        .max_tokens(arguments.max_tokens);
    for turns_left in (0..arguments.turns).rev() {
        let mut printer = Printer::default();
        match caller.stream(&mut request, |text| printer.show(text)).await?.value {
            Answer::Calls(calls) => {
                for called in calls {
                    request.push(match project.run(&called.tool) {
                        Ok(output) => Message::tool_output(&called.call, output),
                        Err(cause) => Message::tool_error(&called.call, cause.to_string()),
                    });
                }
            }
            Answer::Reply(text) => {
                writeln!(stdout())?;
                if MarkerDetector::last_line(prompts::COMPLETION_MARKER).push(text) {
                    return Ok(request.messages().to_vec());
                }
                prompts::CarryOn { turns_left }
                    .messages()
                    .into_iter()
                    .for_each(|message| request.push(message));
            }
        }
    }
    Err(format!("the model did not finish in {} turns", arguments.turns).into())
}

/// Prints a text as it grows.
#[derive(Default)]
struct Printer {
    shown: String,
}

impl Printer {
    fn show(&mut self, text: &str) {
        // The text starts again when the model is asked again.
        let more = text.strip_prefix(&self.shown).map_or_else(|| format!("\n{text}"), str::to_owned);
        // A closed pipe is reported by the next line that is written.
        let _ = write!(stdout(), "{more}").and_then(|()| stdout().flush());
        text.clone_into(&mut self.shown);
    }
}
