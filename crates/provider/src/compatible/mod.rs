//! Chat Completions as other servers take it. Each server is one row of data.
#![cfg_attr(not(feature = "wire"), allow(dead_code, reason = "only the encoder reads most of a row"))]

#[cfg(feature = "wire")]
mod encode;
#[cfg(all(test, feature = "wire"))]
mod tests;

use prompt_core::Api;
use prompt_schema::Dialect;

use crate::{CallIds, Home, Limits, SchemaBesideTools, openai};

pub(crate) struct Server {
    api: Api,
    home: Option<Home>,
    /// OpenTelemetry's name for it.
    provider: &'static str,
    pub limits: Limits,
    /// Each key of OpenAI's body that has another name here, with that name.
    renamed: &'static [(&'static str, &'static str)],
    /// Whether a stream reports its usage only when `stream_options` asks for it.
    takes_stream_options: bool,
    /// Whether it has DeepSeek's thinking mode. `thinking` turns that off, and while it is on, each message with calls
    /// needs a `content` and a `reasoning_content`.
    has_thinking_mode: bool,
}

/// The row for `api`, which is the general one unless it has its own.
pub(crate) fn server(api: Api) -> &'static Server {
    NAMED.iter().find(|server| server.api == api).unwrap_or(&ANY)
}

const MAX_TOKENS: (&str, &str) = ("max_completion_tokens", "max_tokens");

/// vLLM, Ollama, llama.cpp, and any other that has no row.
const ANY: Server = Server {
    api: Api::OpenAiCompatible,
    home: None,
    provider: "openai_compatible",
    limits: Limits {
        // llama.cpp refuses some patterns, and for others drops the whole schema without a word.
        dialect: Dialect { has_patterns: false, ..openai::LIMITS.dialect },
        most_stops: usize::MAX,
        schema_beside_tools: SchemaBesideTools::HidesTools,
        models_without_sampling: None,
        ..openai::LIMITS
    },
    renamed: &[MAX_TOKENS],
    takes_stream_options: true,
    has_thinking_mode: false,
};

static NAMED: [Server; 4] = [
    Server {
        api: Api::DeepSeek,
        home: Some(Home { url: "https://api.deepseek.com", key_variables: &["DEEPSEEK_API_KEY"] }),
        provider: "deepseek",
        limits: Limits {
            // No reply's schema is sent, so maps and optional fields need no other form.
            dialect: Dialect { has_open_objects: true, requires_all_fields: false, ..ANY.limits.dialect },
            most_stops: 16,
            // Only its beta URL has strict tools.
            most_strict_tools: 0,
            takes_schema: false,
            schema_beside_tools: SchemaBesideTools::Works,
            forces_calls_while_reasoning: false,
            media_roles: &[],
            ..ANY.limits
        },
        has_thinking_mode: true,
        ..ANY
    },
    Server {
        api: Api::Mistral,
        home: Some(Home { url: "https://api.mistral.ai/v1", key_variables: &["MISTRAL_API_KEY"] }),
        provider: "mistral_ai",
        limits: Limits {
            hottest: 1.5,
            call_ids: CallIds::NineCharacters,
            schema_beside_tools: SchemaBesideTools::Works,
            takes_user_after_results: false,
            ..ANY.limits
        },
        renamed: &[MAX_TOKENS, ("seed", "random_seed")],
        takes_stream_options: false,
        ..ANY
    },
    Server {
        api: Api::Groq,
        home: Some(Home { url: "https://api.groq.com/openai/v1", key_variables: &["GROQ_API_KEY"] }),
        provider: "groq",
        limits: Limits { most_stops: 4, schema_beside_tools: SchemaBesideTools::Refused, ..ANY.limits },
        renamed: &[],
        ..ANY
    },
    Server {
        api: Api::OpenRouter,
        home: Some(Home { url: "https://openrouter.ai/api/v1", key_variables: &["OPENROUTER_API_KEY"] }),
        provider: "openrouter",
        limits: Limits { schema_beside_tools: SchemaBesideTools::Works, ..ANY.limits },
        ..ANY
    },
];
