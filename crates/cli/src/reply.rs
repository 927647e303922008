//! `promptc request` and `promptc parse`.

use std::io::{self, IsTerminal as _, Read as _};
use std::path::Path;
use std::sync::Arc;

use prompt_compiler::{Compilation, Inputs, Prompt, ReplyType};

use prompt_core::{Message, Value};
use prompt_runtime::reply::__private::{Compiled, Setup, Tool, json_parser};
use prompt_runtime::reply::{Request, Stop};

use crate::arguments;
use crate::output::{self, Outcome};
use crate::render::{self, Chosen};

pub fn request(arguments: &arguments::Request, flags: Vec<(String, String)>) -> Outcome {
    let filled = &arguments.prompt;
    let set = render::open(&filled.set, filled.example.is_some())?;

    let Chosen { prompt, inputs } = render::choose(&set, filled, flags)?;

    let history = arguments.history.as_deref().map(history).transpose()?.unwrap_or_default();
    let body = request_of(&set.compiled, prompt, &inputs)?.history(history).body(arguments.api)?;
    output::print(&(Value::from_json(&body)?.to_indented_json(2) + "\n"))
}

/// The request that the generated code would make of `inputs`.
pub fn request_of(set: &Compilation, prompt: &Prompt, inputs: &Inputs) -> Outcome<Request> {
    let conversation = inputs.conversation(&prompt.program)?;
    let offered = set.tools.iter().filter(|tool| prompt.settings.tools.contains(&tool.name));
    let tools =
        offered.map(|tool| Ok(Tool::new(tool.name.clone(), tool.description.clone(), schema(&tool.params)?)));
    let setup =
        Setup::new(prompt.reply.as_ref().map(schema).transpose()?, tools.collect::<Result<_, String>>()?);
    Ok(Request::new(&prompt.program.id, conversation, setup.with_settings(prompt.settings.clone())))
}

pub fn schema(ty: &ReplyType) -> Result<Arc<Compiled>, String> {
    match ty {
        ReplyType::Schema { json, .. } => Ok(Compiled::new(json)),
        ReplyType::Own(path) => {
            Err(format!("the schema of `{path}` cannot be told from its source alone, so do this in Rust"))
        }
    }
}

fn history(path: &Path) -> Outcome<Vec<Message>> {
    Ok(serde_json::from_str(&render::read(path)?)
        .map_err(|cause| format!("cannot read `{}` as a list of messages: {cause}", path.display()))?)
}

pub fn parse(set: &Path, id: &str, stop: Option<arguments::Stop>) -> Outcome {
    let set = render::open(set, false)?;
    let reply = render::find(&set, id)?.reply.as_ref();
    let reply = reply.ok_or_else(|| {
        format!("`{id}` has no reply type; give it `reply` or `output_schema` in its frontmatter")
    })?;
    let mut parser = json_parser(schema(reply)?);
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
    output::print(&(parsed.value + "\n"))
}
