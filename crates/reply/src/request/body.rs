//! A request in each API's own words.

use prompt_core::message::wire::{self, Entries};
use prompt_core::{Api, Message, Role, Value, names, object};
use prompt_schema::{Json, Settings, Subset};

use super::refusals;
use crate::setup::{Setup, Tool};

pub(super) fn write(
    api: Api,
    id: &str,
    messages: &[Message],
    setup: &Setup,
    marks_cache: bool,
) -> Result<String, String> {
    let settings = &setup.settings;
    settings.check(api)?;
    refusals::check(api, settings, messages)?;
    let reply = setup
        .schema
        .as_ref()
        .map(|compiled| compiled.schema.subset(api).map_err(|cause| format!("in the reply, {cause}")))
        .transpose()?;
    if api == Api::Anthropic
        && reply.is_some()
        && messages.last().is_some_and(|last| last.role == Role::Assistant && !last.content.trim().is_empty())
    {
        return Err("a reply's schema cannot follow an `assistant` message; end with a `user` one".to_owned());
    }
    let mut tools: Vec<&Tool> = Vec::new();
    for name in &settings.tools {
        let known = setup.tools.iter().map(|tool| &*tool.name);
        let tool = setup
            .tools
            .iter()
            .find(|tool| tool.name == *name)
            .ok_or_else(|| format!("there is no tool `{name}`; {}", names::hint(name, known)))?;
        tools.extend(tools.iter().all(|other| other.name != *name).then_some(tool));
    }
    let subset = |tool: &&Tool| {
        tool.schema.schema.subset(api).map_err(|cause| format!("in the tool `{}`, {cause}", tool.name))
    };
    let parameters: Vec<Subset> = tools.iter().map(subset).collect::<Result<_, _>>()?;
    prompt_schema::check_together(api, reply.as_ref(), &parameters.iter().collect::<Vec<&Subset>>())?;

    let mut body: Entries = vec![("model", settings.model.clone().filter(|_| api != Api::Gemini).into())];
    body.extend(wire::turns(api, messages, marks_cache));
    let declared: Json =
        tools.into_iter().zip(parameters).map(|(tool, subset)| declaration(api, tool, subset.json)).collect();
    if !settings.tools.is_empty() {
        body.push((
            "tools",
            if api == Api::Gemini {
                Value::from([object! { "functionDeclarations": declared }])
            } else {
                declared
            },
        ));
    }
    let mut options = sampling(api, settings);
    options.extend(reply.into_iter().flat_map(|subset| output(api, id, subset.json)));
    options.retain(|(_, value)| *value != Value::None);
    if api == Api::Gemini && !options.is_empty() {
        options = vec![("generationConfig", Value::map(options))];
    }
    Ok(Value::map(body.into_iter().filter(|(_, value)| *value != Value::None).chain(options)).to_json())
}

fn sampling(api: Api, settings: &Settings) -> Entries {
    let [max_tokens, top_p, stop] = match api {
        Api::Anthropic => ["max_tokens", "top_p", "stop_sequences"],
        Api::Gemini => ["maxOutputTokens", "topP", "stopSequences"],
        Api::OpenAiResponses => ["max_output_tokens", "top_p", "stop"],
        _ => ["max_completion_tokens", "top_p", "stop"],
    };
    let texts = Some(settings.stop.clone()).filter(|texts| !texts.is_empty());
    vec![
        (max_tokens, settings.max_tokens.into()),
        ("temperature", settings.temperature.into()),
        (top_p, settings.top_p.into()),
        (stop, texts.into()),
    ]
}

fn declaration(api: Api, tool: &Tool, schema: Json) -> Json {
    let (name, description) = (&*tool.name, &*tool.description);
    match api {
        Api::Anthropic => {
            object! { "name": name, "description": description, "input_schema": schema, "strict": true }
        }
        Api::Gemini => object! { "name": name, "description": description, "parametersJsonSchema": schema },
        Api::OpenAiResponses => {
            object! { "type": "function", "name": name, "description": description, "parameters": schema, "strict": true }
        }
        _ => {
            object! { "type": "function", "function": object! { "name": name, "description": description, "parameters": schema, "strict": true } }
        }
    }
}

fn output(api: Api, id: &str, schema: Json) -> Entries {
    let name: String =
        id.chars().map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' }).take(64).collect();
    match api {
        Api::Anthropic => {
            vec![("output_config", object! { "format": object! { "type": "json_schema", "schema": schema } })]
        }
        Api::Gemini => vec![("responseMimeType", "application/json".into()), ("responseJsonSchema", schema)],
        Api::OpenAiResponses => vec![(
            "text",
            object! { "format": object! { "type": "json_schema", "name": name, "schema": schema, "strict": true } },
        )],
        _ => vec![(
            "response_format",
            object! { "type": "json_schema", "json_schema": object! { "name": name, "schema": schema, "strict": true } },
        )],
    }
}
