//! What a request sends beside its messages, as text to compare.

use prompt_compiler::{Compilation, Prompt, ReplyType};
use prompt_core::{Api, Value, object};

/// The settings, the tools and the reply's schema of `prompt`, or `None` if it has none of them.
pub fn described(set: &Compilation, prompt: &Prompt) -> Option<String> {
    let settings = &prompt.settings;
    let schema = |ty: &ReplyType| match ty {
        ReplyType::Schema { json, .. } => json.clone(),
        ReplyType::Own(path) => path.clone().into(),
    };
    let offered = settings.tools.iter().filter_map(|name| set.tools.iter().find(|tool| tool.name == *name));
    let tools = offered.map(|tool| object! { "name": &*tool.name, "description": &*tool.description, "params": schema(&tool.params) });
    let mut entries = settings.entries();
    entries.retain(|(name, _)| !["tokenizer", "tools"].contains(name));
    for (_, value) in entries.iter_mut().filter(|(name, _)| *name == "extra") {
        let parsed = |(api, json): &(Api, String)| {
            Value::map([(api.as_str(), Value::from_json(json).unwrap_or_default())])
        };
        *value = settings.extra.iter().map(parsed).collect();
    }
    entries.extend([("tools", tools.collect()), ("reply", prompt.reply.as_ref().map(schema).into())]);
    entries
        .retain(|(_, value)| *value != Value::None && value.as_list().is_none_or(|items| !items.is_empty()));
    // The order of a schema's keys stays, since models write keys in that order.
    (!entries.is_empty()).then(|| Value::map(entries).to_indented_json(2) + "\n")
}
