//! What an API would refuse in a request's messages, or that a body could not carry.

use prompt_core::{Api, Media, Message, Role, Value};
use prompt_schema::Settings;

const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];

pub(super) fn check(api: Api, settings: &Settings, messages: &[Message]) -> Result<(), String> {
    let lacks_model = api != Api::Gemini && settings.model.as_ref().is_none_or(|model| model.is_empty());
    let lacks_limit = api == Api::Anthropic && settings.max_tokens.is_none();
    let missing = match (lacks_model, lacks_limit) {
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
    let is_sent = |message: &&Message| {
        !message.content.trim().is_empty() || !message.media.is_empty() || !message.tool_calls.is_empty()
    };
    let takes_system_alone = matches!(api, Api::OpenAi | Api::OpenAiResponses);
    if !messages.iter().filter(is_sent).any(|message| message.role != Role::System || takes_system_alone) {
        return Err("it has no message to answer; add a `user` message with some text".to_owned());
    }
    let mut unanswered: Vec<&str> = Vec::new();
    for (at, message) in messages.iter().enumerate() {
        let within = |cause: String| format!("in message {} of the whole request, {cause}", at + 1);
        one(api, message).map_err(within)?;
        if let Some(result) = &message.tool_result {
            let call = unanswered.iter().position(|id| *id == result.id);
            unanswered.remove(
                call.ok_or_else(|| within(format!("no call `{}` is waiting for this result", result.id)))?,
            );
        } else if is_sent(&message) {
            answered(&unanswered)?;
            unanswered.extend(message.tool_calls.iter().map(|call| call.id.as_str()));
        }
    }
    answered(&unanswered)
}

fn answered(waiting: &[&str]) -> Result<(), String> {
    waiting.first().map_or(Ok(()), |id| {
        Err(format!("the call `{id}` has no result; put a `tool` message right after it"))
    })
}

fn one(api: Api, message: &Message) -> Result<(), String> {
    let role = message.role;
    if (role == Role::Tool) != message.tool_result.is_some() {
        return Err("the role `tool` and `tool_result` go together".to_owned());
    }
    if api == Api::Gemini && message.tool_result.as_ref().is_some_and(|result| result.name.is_empty()) {
        return Err("`tool_result` needs the tool's `name`".to_owned());
    }
    if role != Role::Assistant && !(message.tool_calls.is_empty() && message.echoes.is_empty()) {
        return Err("only an `assistant` message has tool calls or echoes".to_owned());
    }
    let is_odd =
        |id: &str| id.is_empty() || !id.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-');
    if let Some(call) = message.tool_calls.iter().find(|call| api == Api::Anthropic && is_odd(&call.id)) {
        return Err(format!("the id `{}` may have only letters, digits, `_` and `-`", call.id));
    }
    if message.echoes.iter().any(|echo| !matches!(Value::from_json(&echo.json), Ok(Value::Map(_)))) {
        return Err("an echo is not a JSON object".to_owned());
    }
    if !message.media.is_empty() {
        prompt_schema::check_media_role(api, role)?;
    }
    message.media.iter().try_for_each(|attachment| media(api, &attachment.media))
}

fn media(api: Api, media: &Media) -> Result<(), String> {
    let (has_bytes, url) = (media.base64().is_some(), media.as_url());
    if !has_bytes && url.split_once("://").is_none_or(|(scheme, _)| scheme == "file") {
        return Err(format!(
            "{} is neither a URL nor bytes; give a file as a `data:` URL, or with `Media::bytes`",
            crate::error::excerpt(url)
        ));
    }
    match media.media_type() {
        _ if media.base64() == Some("") => Err("some media has no bytes".to_owned()),
        Some("application/pdf") if api == Api::OpenAi && !has_bytes => {
            Err("a PDF cannot be sent by its URL; send its bytes".to_owned())
        }
        Some(name) if api != Api::Gemini && name != "application/pdf" && !IMAGE_TYPES.contains(&name) => {
            Err(format!("`{name}` cannot be sent; use PNG, JPEG, GIF, WebP or PDF"))
        }
        _ => Ok(()),
    }
}
