//! Chat Completions as other servers take it: vLLM, Ollama, llama.cpp, DeepSeek, Groq and OpenRouter.

#[cfg(feature = "wire")]
mod encode;

use prompt_schema::Dialect;

#[cfg(feature = "wire")]
pub(crate) use self::encode::Compatible;
use crate::{Limits, openai};

pub(crate) const LIMITS: Limits = Limits {
    // llama.cpp refuses some patterns, and for others drops the whole schema without a word.
    dialect: Dialect { has_patterns: false, ..openai::LIMITS.dialect },
    most_stops: usize::MAX,
    models_without_sampling: None,
    ..openai::LIMITS
};
