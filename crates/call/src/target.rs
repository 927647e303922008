//! Changes a request to suit the API and the model that it goes to. This comes before fitting, so that only what is
//! sent counts towards the budget.

use std::borrow::Cow;

use prompt_core::{Api, Echo, Message, Role};
use prompt_provider::{SchemaBesideTools, SchemaMode};

use crate::RequestData;
use crate::answer::MALFORMED_CALL;

/// Removes reasoning and signatures that `api` and the request's model did not make, or do not want back.
pub(crate) fn keep_own_reasoning(request: &mut Cow<'_, RequestData>, api: Api) {
    let has_tools = !request.settings().tools.is_empty();
    for at in 0..request.messages.len() {
        let message = &request.messages[at];
        let model = request.settings().model.as_deref().unwrap_or_default();
        // A message with no author was stored before messages had one, or was made by the program.
        let is_foreign =
            message.author.as_ref().is_some_and(|author| author.api != api || author.model != model);
        // DeepSeek, which began this key, wants it back only in a conversation with tools.
        let wants_plain_reasoning = has_tools || message.author.is_none() || !message.tool_calls.is_empty();
        let is_sent = |echo: &Echo| {
            !is_foreign
                && echo.api == api
                && (wants_plain_reasoning || !echo.json.starts_with(r#"{"reasoning_content":"#))
        };
        let is_signed = message.tool_calls.iter().any(|call| call.signature.is_some());
        if !message.echoes.iter().all(is_sent) || (is_foreign && is_signed) {
            let echoes = message.echoes.iter().filter(|echo| is_sent(echo)).cloned().collect();
            let message = &mut request.to_mut().messages[at];
            message.echoes = echoes;
            message.tool_calls.iter_mut().filter(|_| is_foreign).for_each(|call| call.signature = None);
        }
    }
}

/// Chooses between the tools and the reply's schema, for a server that cannot take both. A model that gets no schema
/// is told the reply's format in words.
pub(crate) fn suit_schema(request: &mut Cow<'_, RequestData>, api: Api) {
    let (limits, settings) = (prompt_provider::limits(api), request.settings());
    let Some(schema) = request.setup.schema.clone().filter(|_| settings.schema != SchemaMode::None) else {
        return;
    };
    let mut needs_words = !limits.takes_schema;
    if limits.schema_beside_tools != SchemaBesideTools::Works && !settings.tools.is_empty() {
        let is_about_reply =
            |last: &Message| last.is_feedback() && last.role == Role::User && last.content != MALFORMED_CALL;
        let follows_bad_reply = request.messages.last().is_some_and(is_about_reply);
        match settings.tool_choice.as_deref() {
            Some("none") if limits.schema_beside_tools == SchemaBesideTools::HidesTools => {}
            Some("none") => remove_tools(request.to_mut()),
            None | Some("auto") if follows_bad_reply => remove_tools(request.to_mut()),
            _ => (request.to_mut().setup.settings.schema, needs_words) = (SchemaMode::None, true),
        }
    }
    if needs_words {
        let format = schema.schema.format();
        // A tool's output is no instruction, even if it quotes the format.
        let has_format = |message: &Message| {
            matches!(message.role, Role::System | Role::User) && message.content.contains(&format)
        };
        if !request.messages.iter().any(has_format) {
            let when = if request.settings().tools.is_empty() {
                ""
            } else {
                "When you have no more tools to call: "
            };
            let at = request.messages.iter().take_while(|message| message.role == Role::System).count();
            request.to_mut().insert_history(at, vec![Message::new(Role::System, format!("{when}{format}"))]);
        }
    }
}

fn remove_tools(request: &mut RequestData) {
    request.setup.settings.tools.clear();
    request.setup.settings.tool_choice = None;
}
