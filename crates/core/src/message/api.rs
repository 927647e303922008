use std::fmt;
use std::str::FromStr;

use crate::{Error, ErrorKind};

/// A shape of request that model providers take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Api {
    /// OpenAI's Chat Completions.
    OpenAi,
    /// OpenAI's Responses.
    OpenAiResponses,
    /// Anthropic's Messages.
    Anthropic,
    /// Gemini's `generateContent`.
    Gemini,
    /// Chat Completions as other servers take it, such as vLLM, Ollama, llama.cpp and Perplexity.
    OpenAiCompatible,
    /// DeepSeek's Chat Completions.
    DeepSeek,
    /// Mistral's Chat Completions.
    Mistral,
    /// Groq's Chat Completions.
    Groq,
    /// OpenRouter's Chat Completions.
    OpenRouter,
}

impl Api {
    /// Every API.
    pub const ALL: &[Self] = &[
        Self::OpenAi,
        Self::OpenAiResponses,
        Self::Anthropic,
        Self::Gemini,
        Self::OpenAiCompatible,
        Self::DeepSeek,
        Self::Mistral,
        Self::Groq,
        Self::OpenRouter,
    ];

    /// The name as `apis` and `--api` spell it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::OpenAi => "openai",
            Self::OpenAiResponses => "openai-responses",
            Self::Anthropic => "anthropic",
            Self::Gemini => "gemini",
            Self::OpenAiCompatible => "openai-compatible",
            Self::DeepSeek => "deepseek",
            Self::Mistral => "mistral",
            Self::Groq => "groq",
            Self::OpenRouter => "openrouter",
        }
    }
}

impl FromStr for Api {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.iter().copied().find(|api| api.as_str() == name).ok_or_else(|| {
            let hint = crate::names::hint(name, Self::ALL.iter().map(|api| api.as_str()));
            Error::new(ErrorKind::InvalidValues, format!("unknown API `{name}`; {hint}"))
        })
    }
}

impl fmt::Display for Api {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
