//! An agent in one binary. It answers a question about a folder: the model reads files through typed
//! tools until it writes the completion marker, and then gives a typed report.

mod project;

use std::error::Error;
use std::fs::File;
use std::io::{Write as _, stdout};
use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use prompt_runtime::client::{Answer, Caller};
use prompt_runtime::reply::{Counter, Request};
use prompt_runtime::{Api, MarkerDetector, Message, Prompt as _, Role, ToolCall};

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
    /// The model's context window, which holds a request and its response
    #[arg(long, default_value_t = 128_000)]
    window: u32,
    /// The sampling temperature
    #[arg(long)]
    temperature: Option<f64>,
    /// Files that the model must see. It is shown one at each turn, so that none is dropped unread
    #[arg(long, value_name = "FILE", value_delimiter = ',')]
    read: Vec<String>,
    /// Write the messages that no longer fit the window to this file
    #[arg(long, value_name = "FILE")]
    dropped: Option<PathBuf>,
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
    let mut request = investigate(&caller, &project, &arguments).await?;

    // The report is one more turn of the same conversation, with a reply type and no more calls.
    prompts::Report.messages().into_iter().for_each(|message| request.push(message));
    let mut request = request.tool_choice("none").reply(prompts::Report::parser);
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

type Conversation = Request<String, String, prompts::tools::Call>;

/// The conversation, once the model says that it knows enough or its turns are used up.
async fn investigate(
    caller: &Caller,
    project: &Project,
    arguments: &Arguments,
) -> Result<Conversation, Box<dyn Error>> {
    // We do not have this model's tokenizer, so we count a token for every two bytes, which is too many for most
    // text. A tenth of the window is a margin for what the server adds, such as its instructions about tools.
    let counter = Counter::new(|text| text.len().div_ceil(2));
    let budget = (arguments.window - arguments.window / 10).saturating_sub(arguments.max_tokens);
    let request = prompts::Investigate { question: &arguments.question, turns: arguments.turns }
        .request()
        .max_tokens(arguments.max_tokens)
        .max_input_tokens(budget)
        .counter(&counter);
    let mut request = arguments.temperature.into_iter().fold(request, Request::temperature);
    // The latest round of calls is never dropped, so its outputs get a third of the budget between them.
    let round_bytes = budget as usize / 3 * 2;

    let mut log = arguments.dropped.as_ref().map(File::create).transpose()?;

    let mut unread = arguments.read.iter();
    for turns_left in (0..arguments.turns).rev() {
        if let Some(path) = unread.next() {
            let call = ToolCall::new(
                format!("read_{turns_left}"),
                "read_file",
                serde_json::json!({ "path": path }).to_string(),
            );
            let tool = request.parse_call(&call.name, &call.arguments)?;
            request.push(Message::new(Role::Assistant, "").with_tool_call(call.clone()));
            request.push(Message::tool_output(&call, project.run(&tool, round_bytes)?));
        }
        // An agent with a longer task would summarise what was dropped, and push the summary.
        for message in request.fit()?.history {
            log.iter_mut().try_for_each(|log| writeln!(log, "{}: {}", message.role, message.content))?;
        }
        let mut printer = Printer::default();
        match caller.stream(&mut request, |text| printer.show(text)).await?.value {
            Answer::Calls(calls) => {
                for called in &calls {
                    request.push(match project.run(&called.tool, round_bytes / calls.len()) {
                        Ok(output) => Message::tool_output(&called.call, output),
                        Err(cause) => Message::tool_error(&called.call, cause.to_string()),
                    });
                }
            }
            Answer::Reply(text) => {
                writeln!(stdout())?;
                let is_done = MarkerDetector::last_line(prompts::COMPLETION_MARKER).push(text);
                if (is_done && unread.len() == 0) || turns_left == 0 {
                    break;
                }
                prompts::CarryOn { turns_left }
                    .messages()
                    .into_iter()
                    .for_each(|message| request.push(message));
            }
        }
    }
    Ok(request)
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
