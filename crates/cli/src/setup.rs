//! What a request sends beside its messages, as text to compare.

use prompt_compiler::{Compilation, Prompt, ReplyType};
use prompt_core::{Value, object};
use prompt_runtime::reply::SchemaMode;

/// The settings, the tools and the reply's schema of `prompt`, or `None` if it has none of them.
pub fn described(set: &Compilation, prompt: &Prompt) -> Option<String> {
    let settings = &prompt.settings;
    let schema = |ty: &ReplyType| match ty {
        ReplyType::Schema { json, .. } => json.clone(),
        ReplyType::Own(path) => path.clone().into(),
    };
    let offered = settings.tools.iter().filter_map(|name| set.tools.iter().find(|tool| tool.name == *name));
    let tools = offered.map(|tool| object! { "name": &*tool.name, "description": &*tool.description, "params": schema(&tool.params) });
    let mut entries: Vec<(&str, Value<'_>)> = vec![
        ("model", settings.model.as_ref().into()),
        ("max_tokens", settings.max_tokens.into()),
        ("max_input_tokens", settings.max_input_tokens.into()),
        ("temperature", settings.temperature.into()),
        ("top_p", settings.top_p.into()),
        ("stop", settings.stop.iter().collect()),
        ("reasoning", settings.reasoning.as_ref().into()),
        ("tool_choice", settings.tool_choice.as_ref().into()),
        ("seed", settings.seed.into()),
        (
            "schema",
            SchemaMode::NAMED[1..]
                .iter()
                .find(|(_, mode)| *mode == settings.schema)
                .map(|(name, _)| *name)
                .into(),
        ),
        (
            "extra",
            settings
                .extra
                .iter()
                .map(|(api, json)| Value::map([(api.as_str(), Value::from_json(json).unwrap_or_default())]))
                .collect(),
        ),
        ("tools", tools.collect()),
        ("reply", prompt.reply.as_ref().map(schema).into()),
    ];
    entries
        .retain(|(_, value)| *value != Value::None && value.as_list().is_none_or(|items| !items.is_empty()));
    // The order of a schema's keys stays, since models write keys in that order.
    (!entries.is_empty()).then(|| Value::map(entries).to_indented_json(2) + "\n")
}
