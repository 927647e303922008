//! `promptc request` and `promptc parse`.

use std::io::{self, IsTerminal as _, Read as _};
use std::path::Path;

use clap::Args;
use prompt_core::{Message, Value};
use prompt_eval::files::{request_of, schema_of};
use prompt_reply::untyped::json_parser;
use prompt_runtime::reply::{AnyCall, Conversation, Dropped, NoTools, Request, RuntimeTool, Stop};

use crate::arguments;
use crate::output::{self, Outcome};
use crate::render::{self, Chosen};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    pub conversation: arguments::Conversation,
    /// openai, openai-responses, anthropic, gemini, deepseek, mistral, groq, openrouter or openai-compatible
    #[arg(long, env = "PROMPTC_API")]
    pub api: prompt_core::Api,
    /// The provider's name for the model, in place of the prompt's
    #[arg(long, value_name = "NAME")]
    pub api_model: Option<String>,
}

/// A request whose reply is its text, or its JSON as text.
pub type Printed = Request<String, serde_json::Value, AnyCall<NoTools>>;

pub fn request(arguments: &Arguments, flags: Vec<(String, String)>) -> Outcome {
    let (request, history) = from_arguments(&arguments.conversation, flags)?;
    let mut request = arguments.api_model.iter().fold(request.conversation(&history), Request::model);
    if let Some(summary) = request.summary(arguments.api)? {
        output::log(&format!(
            "a call would first have `{}` summarise the oldest messages; here they are dropped",
            summary.request.id()
        ));
        log_dropped(&request.fit()?);
    }
    let post = request.post(arguments.api)?;
    log_dropped(&post.dropped);
    output::print(&(Value::from_json(&post.body)?.to_indented_json(2) + "\n"))
}

/// The prompt's request, and the conversation that it goes on with.
pub fn from_arguments(
    arguments: &arguments::Conversation,
    flags: Vec<(String, String)>,
) -> Outcome<(Printed, Conversation)> {
    let filled = &arguments.prompt;
    let set = render::open(&filled.set, true)?;
    let Chosen { prompt, inputs } = render::choose(&set, filled, flags)?;
    let example = prompt.examples.iter().find(|example| Some(&example.name) == filled.example.as_ref());
    let history: Vec<Message> = match (&arguments.history, example) {
        (None, Some(example)) => example.history.clone(),
        (path, _) => list(path.as_deref(), "messages")?,
    };
    let tools: Vec<RuntimeTool> = list(arguments.tools.as_deref(), "tools")?;
    let request = request_of(&set.compiled, prompt, &inputs)?.runtime_tools(tools).calls();
    Ok((
        arguments.max_input_tokens.into_iter().fold(request, Request::max_input_tokens),
        history.into_iter().collect(),
    ))
}

/// Each thing that was dropped, as its kind and its text. The kind is a message's role, `block` or `shortened`.
pub fn dropped_texts(dropped: &Dropped) -> impl Iterator<Item = (&'static str, &str)> {
    fn text(message: &Message) -> &str {
        message
            .tool_calls
            .first()
            .filter(|_| message.content.is_empty())
            .map_or(&message.content, |call| &call.name)
    }
    let history = dropped.history.iter().map(|message| (message.role.as_str(), text(message)));
    let blocks = dropped.blocks.iter().map(|block| ("block", block.as_str()));
    history.chain(blocks).chain(dropped.shortened.iter().map(|message| ("shortened", text(message))))
}

pub fn log_dropped(dropped: &Dropped) {
    if dropped.is_empty() {
        return;
    }
    output::log(&format!("dropped {dropped}, to fit `max_input_tokens`:"));
    for (kind, text) in dropped_texts(dropped) {
        let start: String = text.chars().take(60).collect();
        output::log(&format!("  {kind}: {start:?}{}", if start.len() < text.len() { "…" } else { "" }));
    }
}

fn list<T: serde::de::DeserializeOwned>(path: Option<&Path>, what: &str) -> Outcome<Vec<T>> {
    let Some(path) = path else { return Ok(Vec::new()) };
    Ok(serde_json::from_str(&render::read(path)?)
        .map_err(|cause| format!("cannot read `{}` as a list of {what}: {cause}", path.display()))?)
}

pub fn parse(set: &Path, id: &str, stop: Option<arguments::Stop>) -> Outcome {
    let set = render::open(set, false)?;
    let reply = render::find(&set, id)?.reply.as_ref();
    let reply = reply.ok_or_else(|| {
        format!("`{id}` has no reply type; give it `reply` or `output_schema` in its frontmatter")
    })?;
    let mut parser = json_parser(schema_of(reply)?);
    if io::stdin().is_terminal() {
        output::log("reading the reply from standard input; end it with Ctrl-D");
    }
    // The parser refuses anything near this long, so there is no need to read more.
    let mut bytes = Vec::new();
    io::stdin()
        .take(32 << 20)
        .read_to_end(&mut bytes)
        .map_err(|cause| format!("cannot read standard input: {cause}"))?;
    parser.push(bytes);
    let parsed = parser.finish_with_repairs(match stop {
        Some(arguments::Stop::Finished) => Stop::Finished,
        Some(arguments::Stop::CutOff) => Stop::CutOff,
        None => Stop::Unknown,
    })?;
    parsed.repairs.iter().for_each(|repair| output::log(&format!("repair: {repair}")));
    output::print_foreign(&(parsed.value + "\n"))
}
