//! Mends a conversation for an API where it has one meaning, and otherwise says why the API would refuse it.

use std::borrow::Cow;
use std::collections::HashSet;

use prompt_core::{Api, Media, Message, Role};

use crate::{CallIds, Limits};

/// `messages`, with ids that the API takes, and with a message from the user before a first call.
pub fn mended(api: Api, mut messages: Cow<'_, [Message]>) -> Result<Cow<'_, [Message]>, String> {
    let limits = crate::limits(api);
    if !messages
        .iter()
        .any(|message| !message.is_empty() && (message.role != Role::System || !limits.needs_user_first))
    {
        return Err("it has no message to answer; add a `user` message with some text".to_owned());
    }
    let mut taken: HashSet<String> = HashSet::with_capacity(messages.len() / 2);
    // The calls that have no result yet, each by its own id and then by the one that is sent.
    let mut waiting: Vec<(String, String)> = Vec::new();
    for at in 0..messages.len() {
        let within = |cause: String| format!("in message {} of the whole request, {cause}", at + 1);
        check(limits, &messages[at]).map_err(within)?;
        if let Some(result) = &messages[at].tool_result {
            let call = waiting.iter().position(|(id, _)| *id == result.id);
            let (id, sent) = waiting.remove(
                call.ok_or_else(|| within(format!("no call `{}` is waiting for this result", result.id)))?,
            );
            if id != sent {
                messages.to_mut()[at].tool_result.iter_mut().for_each(|result| result.id.clone_from(&sent));
            }
        } else if !messages[at].is_empty() {
            answered(&waiting)?;
        }
        for number in 0..messages[at].tool_calls.len() {
            let id = messages[at].tool_calls[number].id.clone();
            let fits = limits.call_ids.takes(&id);
            // A new id depends only on the calls before it, so a longer conversation still starts the same.
            let fresh = (taken.len() + 1..).map(|count| limits.call_ids.numbered(count));
            let sent = fits
                .then(|| id.clone())
                .into_iter()
                .chain(fresh)
                .find(|each| !taken.contains(each))
                .unwrap_or_default();
            if sent != id {
                messages.to_mut()[at].tool_calls[number].id.clone_from(&sent);
            }
            taken.insert(sent.clone());
            waiting.push((id, sent));
        }
    }
    answered(&waiting)?;
    if limits.call_ids == CallIds::ItsOwn {
        remove_foreign_ids(api, &mut messages);
    }
    if !limits.takes_user_after_results {
        answer_results(&mut messages);
    }
    let first = messages.iter().position(|message| message.role != Role::System && !message.is_empty());
    if let Some(at) = first.filter(|at| limits.needs_user_first && !messages[*at].tool_calls.is_empty()) {
        messages.to_mut().insert(at, Message::new(Role::User, "(start)"));
    }
    Ok(messages)
}

/// Blanks the ids that `api` did not give. It then pairs results with calls by their order, so those are sorted.
fn remove_foreign_ids(api: Api, messages: &mut Cow<'_, [Message]>) {
    for at in 0..messages.len() {
        let calls = &messages[at].tool_calls;
        let is_another_apis = messages[at].author.as_ref().is_some_and(|author| author.api != api);
        if !calls.iter().any(|call| is_another_apis || call.is_id_made_up) {
            continue;
        }
        let Some((asking, later)) = messages.to_mut()[at..].split_first_mut() else { continue };
        let count = later.iter().take_while(|each| each.tool_result.is_some() || each.is_empty()).count();
        later[..count].sort_by_key(|each| {
            asking
                .tool_calls
                .iter()
                .position(|call| each.tool_result.as_ref().is_some_and(|own| own.id == call.id))
        });
        later[..count].iter_mut().flat_map(|each| &mut each.tool_result).for_each(|result| result.id.clear());
        asking.tool_calls.iter_mut().for_each(|call| call.id.clear());
    }
}

/// Puts a word from the model between a tool's result and a message from the user.
fn answer_results(messages: &mut Cow<'_, [Message]>) {
    let mut next = None;
    for at in (0..messages.len()).rev() {
        let role = messages[at].role;
        if role == Role::System || messages[at].is_empty() {
            continue;
        }
        if role == Role::Tool && next == Some(Role::User) {
            messages.to_mut().insert(at + 1, Message::new(Role::Assistant, "(noted)"));
        }
        next = Some(role);
    }
}

fn answered(waiting: &[(String, String)]) -> Result<(), String> {
    waiting.first().map_or(Ok(()), |(id, _)| {
        Err(format!("the call `{id}` has no result; put a `tool` message right after it"))
    })
}

fn check(limits: &Limits, message: &Message) -> Result<(), String> {
    let role = message.role;
    if (role == Role::Tool) != message.tool_result.is_some() {
        return Err("the role `tool` and `tool_result` go together".to_owned());
    }
    if limits.needs_result_names && message.tool_result.as_ref().is_some_and(|result| result.name.is_empty())
    {
        return Err("`tool_result` needs the tool's `name`".to_owned());
    }
    if role != Role::Assistant && !(message.tool_calls.is_empty() && message.echoes.is_empty()) {
        return Err("only an `assistant` message has tool calls or echoes".to_owned());
    }
    if !message.echoes.iter().all(|echo| crate::turn::is_object(&echo.json)) {
        return Err("an echo is not a JSON object".to_owned());
    }
    if message
        .echoes
        .iter()
        .any(|echo| message.content.get(echo.offset..echo.offset.saturating_add(echo.length)).is_none())
    {
        return Err("its text was changed, and an echo no longer fits it; remove its echoes".to_owned());
    }
    if !message.media.is_empty() {
        limits.check_media_role(role)?;
    }
    message.media.iter().try_for_each(|attachment| check_media(limits, &attachment.media))
}

fn check_media(limits: &Limits, media: &Media) -> Result<(), String> {
    let (has_bytes, url) = (media.base64().is_some(), media.as_url());
    if !has_bytes && url.split_once("://").is_none_or(|(scheme, _)| scheme == "file") {
        let start: String = url.chars().take(40).collect();
        return Err(format!(
            "{start:?} is neither a URL nor bytes; give a file as a `data:` URL, or with `Media::bytes`"
        ));
    }
    let is_refused = |name: &&str| {
        limits.refused_media.contains(name)
            || !(limits.media_types.is_empty() || limits.media_types.contains(name))
    };
    match media.media_type() {
        _ if media.base64() == Some("") => Err("some media has no bytes".to_owned()),
        None if limits.needs_media_type => {
            Err("some media has no known type; use `Media::url_with_type`".to_owned())
        }
        Some("application/pdf") if !limits.takes_pdf_url && !has_bytes => {
            Err("a PDF cannot be sent by its URL; send its bytes".to_owned())
        }
        Some(name) if is_refused(&name) => {
            Err(format!("`{name}` cannot be sent; use PNG, JPEG, WebP or PDF"))
        }
        _ => Ok(()),
    }
}
