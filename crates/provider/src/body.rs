//! A whole request as the body that one API takes.

use std::borrow::Cow;

use prompt_core::{Api, Message, Role, Value};
use prompt_schema::{Json, Subset};

pub use crate::turn::is_object;
use crate::{Settings, history, limits, turn, wire};

pub struct Request<'r> {
    /// The prompt's id, which names its schema.
    pub id: &'r str,
    pub messages: Cow<'r, [Message]>,
    pub settings: &'r Settings,
    /// The schema to send for the reply.
    pub reply: Option<&'r Subset>,
    pub tools: Vec<Tool<'r>>,
    /// Whether to send cache points to an API that is not sent them unasked.
    pub marks_cache: bool,
}

pub struct Tool<'r> {
    pub name: &'r str,
    pub description: &'r str,
    /// Its schema as it was given, and in the API's strict subset if that can carry it.
    pub schema: &'r Json,
    pub strict: Option<&'r Subset>,
}

/// All that an encoder writes beside the messages.
pub struct Options<'r> {
    pub settings: &'r Settings,
    pub reply: Option<&'r Json>,
    pub reply_name: String,
    pub tools: Vec<Declared<'r>>,
}

pub struct Declared<'r> {
    pub name: &'r str,
    pub description: &'r str,
    pub schema: Value<'r>,
    pub is_strict: bool,
}

impl<'r> Options<'r> {
    pub fn stop(&self) -> Value<'r> {
        unless_empty(self.settings.stop.iter().map(|text| Value::from(text.as_str())).collect())
    }

    pub fn tools(&self, declare: impl Fn(&Declared<'r>) -> Value<'r>) -> Value<'r> {
        unless_empty(self.tools.iter().map(declare).collect())
    }
}

pub(crate) fn unless_empty(value: Value<'_>) -> Value<'_> {
    match &value {
        Value::List(items) if items.is_empty() => Value::None,
        Value::Map(entries) if entries.is_empty() => Value::None,
        _ => value,
    }
}

/// A copy of `json` that borrows its text.
pub(crate) fn borrowed(json: &Json) -> Value<'_> {
    match json {
        Value::Text(text) => (&**text).into(),
        Value::List(items) => items.iter().map(borrowed).collect(),
        Value::Map(entries) => Value::map(entries.iter().map(|(key, value)| (&**key, borrowed(value)))),
        scalar => scalar.clone(),
    }
}

/// Only the entries that hold `messages`.
pub fn messages(api: Api, messages: &[Message]) -> Value<'_> {
    wire(api).turns(turn::turns(api, messages, limits(api).marks_cache))
}

/// A request's JSON.
pub struct Body {
    pub json: String,
    /// The bytes of the API's safe default, which never changes the answer.
    pub safe_default: std::ops::Range<usize>,
}

/// The body's JSON, or why the API would refuse the request.
pub fn write(api: Api, request: Request<'_>) -> Result<Body, String> {
    let (limits, settings) = (limits(api), request.settings);
    limits.check(settings)?;
    check_settings(api, settings)?;
    let messages = history::mended(api, request.messages)?;
    let ends_with_prefill = messages.last().is_some_and(|last| {
        last.role == Role::Assistant && last.echoes.is_empty() && !last.content.trim().is_empty()
    });
    if request.reply.is_some() && ends_with_prefill && !limits.takes_schema_after_assistant {
        return Err("a reply's schema cannot follow an `assistant` message; end with a `user` one".to_owned());
    }

    // Tools past what strict mode can carry are sent without it.
    let mut strict = Vec::from_iter(request.reply);
    limits.check_together(&strict)?;
    let mut tools: Vec<Declared<'_>> = Vec::new();
    for tool in &request.tools {
        let has_room = tools.iter().filter(|tool| tool.is_strict).count() < limits.most_strict_tools;
        let subset = tool
            .strict
            .filter(|subset| has_room && limits.check_together(&[&strict[..], &[*subset]].concat()).is_ok());
        strict.extend(subset);
        let schema = borrowed(subset.map_or(tool.schema, |subset| &subset.json));
        tools.push(Declared {
            name: tool.name,
            description: tool.description,
            schema,
            is_strict: subset.is_some(),
        });
    }

    let reply_name = request
        .id
        .chars()
        .map(|c| if c.is_ascii_alphanumeric() || c == '-' { c } else { '_' })
        .take(64)
        .collect();
    let options = Options { settings, reply: request.reply.map(|subset| &subset.json), reply_name, tools };
    let mut body = map! { "model": settings.model.as_deref().filter(|_| limits.needs_model_in_body) };
    for part in [
        wire(api).turns(turn::turns(api, &messages, limits.marks_cache || request.marks_cache)),
        wire(api).options(&options),
    ] {
        if let (Value::Map(entries), Value::Map(more)) = (&mut body, part) {
            entries.extend(more);
        }
    }
    let mut safe_default = wire(api).safe_default();
    for (_, extra) in settings.extra.iter().filter(|(own, _)| *own == api) {
        let extra = Value::from_json(extra).ok().filter(|json| matches!(json, Value::Map(_)));
        let extra = extra.ok_or("`extra` must be a JSON object")?;
        safe_default = safe_default.filter(|(key, _)| extra.get(key).is_none());
        merge(&mut body, extra);
    }
    // Escapes and keys add a little to the text.
    let size: usize = messages.iter().map(|message| message.content.len() + 128).sum();
    let mut out = prompt_core::output::writer::Writer::new(String::with_capacity(
        size + size / 8 + 1024 * request.tools.len(),
    ));
    body.write_json(&mut out);
    let mut json = out.finish();
    let end = json.len() - "}".len();
    let added = safe_default.map(|(key, value)| format!(",\"{key}\":{value}")).unwrap_or_default();
    json.insert_str(end, &added);
    Ok(Body { json, safe_default: end..end + added.len() })
}

fn check_settings(api: Api, settings: &Settings) -> Result<(), String> {
    let lacks_model = limits(api).needs_model_in_body && settings.model.as_ref().is_none_or(String::is_empty);
    let missing = match (lacks_model, limits(api).needs_max_tokens && settings.max_tokens.is_none()) {
        (true, true) => Some("`model` and `max_tokens` are"),
        (true, false) => Some("`model` is"),
        (false, true) => Some("`max_tokens` is"),
        (false, false) => None,
    };
    if let Some(missing) = missing {
        return Err(format!(
            "{missing} not set; use `[request]` in prompts.toml, or in Rust the request's method of that name"
        ));
    }
    match settings.chosen_tool() {
        Some(name) if settings.tools.iter().all(|tool| tool != name) => {
            Err(format!("`tool_choice` names `{name}`, which is not on offer"))
        }
        None if settings.tools.is_empty() && settings.tool_choice.as_deref() == Some("required") => {
            Err("`tool_choice` requires a call, and no tool is on offer".to_owned())
        }
        _ => Ok(()),
    }
}

/// Merges `patch` into `target`, as RFC 7396 does: at every depth, and a null removes its key.
fn merge<'v>(target: &mut Value<'v>, patch: Value<'v>) {
    let Value::Map(changes) = patch else { return *target = patch };
    if !matches!(target, Value::Map(_)) {
        *target = Value::Map(Vec::new());
    }
    let Value::Map(entries) = target else { return };
    for (key, value) in changes {
        let at = entries.iter().position(|(known, _)| *known == key).unwrap_or_else(|| {
            entries.push((key, Value::None));
            entries.len() - 1
        });
        if value == Value::None { drop(entries.remove(at)) } else { merge(&mut entries[at].1, value) }
    }
}
