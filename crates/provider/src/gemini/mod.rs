//! Gemini's `generateContent`.

#[cfg(feature = "wire")]
mod decode;
#[cfg(feature = "wire")]
mod encode;
#[cfg(all(test, feature = "wire"))]
mod tests;

use prompt_core::Role;
use prompt_schema::{Dialect, Recursion};

#[cfg(feature = "wire")]
pub(crate) use self::encode::Gemini;
use crate::{CallIds, Limits, SchemaBesideTools};

pub(crate) const LIMITS: Limits = Limits {
    dialect: Dialect {
        has_open_objects: true,
        requires_all_fields: false,
        has_nullable_optionals: true,
        recursion: Recursion::ThroughOptionalFields,
        has_bounds: true,
        has_exact_bounds: false,
        has_patterns: false,
        has_uri_format: false,
        takes_line_break_in_enum: true,
        most_levels: usize::MAX,
        most_fields: usize::MAX,
        most_choices: usize::MAX,
    },
    needs_model_in_body: false,
    needs_max_tokens: false,
    fewest_tokens: 1,
    hottest: 2.0,
    most_stops: 5,
    takes_blank_stop: true,
    has_seed: true,
    has_json_mode: true,
    most_tools: usize::MAX,
    most_strict_tools: usize::MAX,
    most_optional_fields: usize::MAX,
    most_unions: usize::MAX,
    call_ids: CallIds::ItsOwn,
    takes_schema: true,
    schema_beside_tools: SchemaBesideTools::Works,
    forces_calls_while_reasoning: true,
    takes_user_after_results: true,
    needs_user_first: true,
    needs_result_names: true,
    takes_schema_after_assistant: true,
    marks_cache: false,
    media_roles: &[Role::User, Role::Assistant],
    media_types: &[],
    refused_media: &["image/gif"],
    needs_media_type: true,
    takes_pdf_url: true,
    models_without_sampling: None,
    models_without_tools_and_schema: Some("models before Gemini 3"),
};
