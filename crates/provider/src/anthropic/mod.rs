//! Anthropic's Messages.

#[cfg(feature = "wire")]
mod decode;
#[cfg(feature = "wire")]
mod encode;
#[cfg(all(test, feature = "wire"))]
mod tests;

use prompt_core::Role;
use prompt_schema::{Dialect, Recursion};

#[cfg(feature = "wire")]
pub(crate) use self::encode::Anthropic;
use crate::{CallIds, Limits, SchemaBesideTools};

pub(crate) const LIMITS: Limits = Limits {
    dialect: Dialect {
        has_open_objects: false,
        requires_all_fields: false,
        // A nullable field would count towards the few unions that a request may have.
        has_nullable_optionals: false,
        recursion: Recursion::None,
        has_bounds: false,
        has_exact_bounds: false,
        has_patterns: true,
        has_uri_format: true,
        takes_line_break_in_enum: true,
        most_levels: usize::MAX,
        most_fields: usize::MAX,
        most_choices: usize::MAX,
    },
    needs_model_in_body: true,
    needs_max_tokens: true,
    fewest_tokens: 1,
    hottest: 1.0,
    most_stops: usize::MAX,
    takes_blank_stop: false,
    has_seed: false,
    has_json_mode: false,
    most_tools: usize::MAX,
    most_strict_tools: 20,
    // Its documented limits are 24 and 16, but it refuses a schema that reaches them.
    most_optional_fields: 23,
    most_unions: 15,
    call_ids: CallIds::Plain,
    takes_schema: true,
    schema_beside_tools: SchemaBesideTools::Works,
    forces_calls_while_reasoning: true,
    takes_user_after_results: true,
    needs_user_first: true,
    needs_result_names: false,
    takes_schema_after_assistant: false,
    marks_cache: true,
    media_roles: &[Role::User, Role::Tool],
    media_types: &["image/png", "image/jpeg", "image/gif", "image/webp", "application/pdf"],
    refused_media: &[],
    needs_media_type: false,
    takes_pdf_url: true,
    models_without_sampling: Some("newer models"),
    models_without_tools_and_schema: None,
};
