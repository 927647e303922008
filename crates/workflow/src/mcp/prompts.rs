//! A set's prompts as MCP prompts.

use prompt_core::eval::bind::Extra;
use prompt_core::program::types::{Field, Type};
use prompt_core::program::{Program, Variant, position};
use prompt_core::{Error, ErrorKind};
use rmcp::model::{GetPromptResult, JsonObject, Prompt, PromptArgument, PromptMessage, Role};

pub(super) fn describe(program: &Program) -> Prompt {
    let argument = |field: &Field| {
        let ty = if field.ty.is_scalar() { field.ty.to_string() } else { format!("JSON: {}", field.ty) };
        let description =
            field.description.as_ref().map_or_else(|| ty.clone(), |about| format!("{about} ({ty})"));
        PromptArgument::new(&field.name).with_description(description).with_required(!field.ty.is_optional())
    };
    Prompt::new(
        &program.id,
        program.description.as_ref(),
        Some(program.variables.iter().map(argument).collect()),
    )
    .with_title(&program.name)
}

pub(super) fn render(
    programs: &[Program],
    variant: Variant,
    id: &str,
    arguments: &JsonObject,
) -> Result<GetPromptResult, Error> {
    let ids: Vec<&str> = programs.iter().map(|program| program.id.as_str()).collect();
    let program = &programs[position(ErrorKind::UnknownPrompt, id, &ids)?];
    // A client's form sends a box that was left empty as empty text.
    let is_blank = |name: &str, value: &serde_json::Value| {
        let takes_none = |field: &Field| {
            field.ty.is_optional() && !field.ty.required().is_text() && *field.ty.required() != Type::Display
        };
        value.as_str().is_some_and(|text| text.trim().is_empty())
            && program
                .variables
                .iter()
                .any(|field| field.name == prompt_core::names::normalize(name) && takes_none(field))
    };
    let values = arguments
        .iter()
        .filter(|(name, value)| !is_blank(name, value))
        .map(|(name, value)| (name, program.read_argument(name, value.into())));
    let bound = program.bind(values, Extra::Refuse)?;
    // MCP has no system role.
    let messages = program.messages(variant, &bound)?.into_iter().map(|message| {
        PromptMessage::new_text(
            if message.role == prompt_core::Role::Assistant { Role::Assistant } else { Role::User },
            message.content,
        )
    });
    Ok(program
        .description
        .iter()
        .fold(GetPromptResult::new(messages.collect()), GetPromptResult::with_description))
}
