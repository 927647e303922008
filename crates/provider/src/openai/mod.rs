//! OpenAI's Chat Completions.

#[cfg(feature = "wire")]
mod chunk;
#[cfg(feature = "wire")]
pub(crate) mod decode;
#[cfg(feature = "wire")]
pub(crate) mod encode;
#[cfg(all(test, feature = "wire"))]
mod tests;

use prompt_core::Role;
use prompt_schema::Dialect;

#[cfg(feature = "wire")]
pub(crate) use self::encode::OpenAi;
use crate::{CallIds, Limits, SchemaBesideTools};

pub(crate) const LIMITS: Limits = Limits {
    dialect: Dialect {
        has_open_objects: false,
        requires_all_fields: true,
        has_nullable_optionals: true,
        recursion: prompt_schema::Recursion::Any,
        has_bounds: true,
        has_exact_bounds: true,
        has_patterns: true,
        has_uri_format: false,
        takes_line_break_in_enum: false,
        most_levels: 10,
        most_fields: 5000,
        most_choices: 1000,
    },
    needs_model_in_body: true,
    needs_max_tokens: false,
    fewest_tokens: 1,
    hottest: 2.0,
    most_stops: 4,
    takes_blank_stop: true,
    has_seed: true,
    has_json_mode: true,
    most_tools: 128,
    most_strict_tools: usize::MAX,
    most_optional_fields: usize::MAX,
    most_unions: usize::MAX,
    call_ids: CallIds::UpTo(40),
    takes_schema: true,
    schema_beside_tools: SchemaBesideTools::Works,
    forces_calls_while_reasoning: true,
    takes_user_after_results: true,
    needs_user_first: false,
    needs_result_names: false,
    takes_schema_after_assistant: true,
    marks_cache: false,
    media_roles: &[Role::User],
    media_types: &["image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"],
    refused_media: &[],
    needs_media_type: false,
    takes_pdf_url: false,
    models_without_sampling: Some("reasoning models"),
    models_without_tools_and_schema: None,
};
