//! Requests for a set that was compiled at run time, and so has no generated code.

use std::sync::Arc;

use prompt_call::{PrintedRequest, RequestData, Setup, Tool};
use prompt_compiler::{Compilation, Inputs, Prompt, ReplyType};
use prompt_reply::untyped::Compiled;

/// The request that the generated code would make of `inputs`.
pub fn request_of(set: &Compilation, prompt: &Prompt, inputs: &Inputs) -> Result<PrintedRequest, String> {
    let request = data_of(set, prompt, inputs)?;
    let Some(summary) = set.summary_of(prompt) else { return Ok(request.into()) };
    if summary.broken {
        return Err(format!("`{}` makes the summary, and has errors", summary.program.id));
    }
    let no_values = Inputs { values: Vec::new(), ..inputs.clone() };
    Ok(request.with_summariser(data_of(set, summary, &no_values)?).into())
}

fn data_of(set: &Compilation, prompt: &Prompt, inputs: &Inputs) -> Result<RequestData, String> {
    let program = &prompt.program;
    let offered = set.tools_of(prompt);
    let tools = offered.map(|tool| {
        Ok(Tool::new(tool.name.clone(), description(set, tool, inputs)?, schema_of(&tool.params)?))
    });
    let setup = Setup::new(
        prompt.settings.clone(),
        prompt.reply.as_ref().map(schema_of).transpose()?,
        tools.collect::<Result<_, String>>()?,
    );
    let rendered = inputs.conversation(program).map_err(|cause| cause.to_string())?;
    Ok(RequestData::new(program, inputs.variant, rendered, setup))
}

/// A prompt that describes a tool takes its values from its first example. Beside stand-ins, a sample will do.
fn description(set: &Compilation, tool: &prompt_compiler::Tool, inputs: &Inputs) -> Result<String, String> {
    let Some(id) = tool.prompt.as_ref().filter(|_| tool.description.is_empty()) else {
        return Ok(tool.description.clone());
    };
    let sound = set.prompt(id).filter(|prompt| !prompt.broken);
    let Prompt { program, examples, .. } = sound
        .ok_or_else(|| format!("`{id}` describes the tool `{}`, and is missing or has errors", tool.name))?;
    let values = examples
        .first()
        .map(|example| example.values.clone())
        .or_else(|| inputs.has_stand_ins.then(|| prompt_compiler::sample(program).ok()).flatten());
    let values = values.ok_or_else(|| {
        format!("`{id}` describes the tool `{}`, and needs values; give it an example", tool.name)
    })?;
    Inputs::example(program.body(Default::default()), &values)
        .text(program)
        .map_err(|cause| cause.to_string())
}

/// The schema of a reply or of a tool's arguments.
pub fn schema_of(ty: &ReplyType) -> Result<Arc<Compiled>, String> {
    match ty {
        ReplyType::Schema { json, .. } => Ok(Compiled::new(json)),
        ReplyType::Own(path) => {
            Err(format!("the schema of `{path}` cannot be told from its source alone, so do this in Rust"))
        }
    }
}
