//! What a model's message cost, and who wrote it.

use std::ops::AddAssign;

use super::Api;

/// Counts of tokens, which mean the same for every API. Add two with `+=`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize), serde(default))]
#[non_exhaustive]
pub struct Usage {
    /// All that was sent, with the cached tokens.
    pub input_tokens: u64,
    /// The part of the input that was read from the provider's cache.
    pub cached_tokens: u64,
    /// All that the model wrote, with its reasoning.
    pub output_tokens: u64,
    /// The part of the input that was written to the provider's cache, if the server said.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Option::is_none"))]
    pub cache_write_tokens: Option<u64>,
    /// The part of the output that was reasoning, if the server said.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "Option::is_none"))]
    pub reasoning_tokens: Option<u64>,
    /// How many responses came with no usage. The counts leave those out, so they are then too low.
    #[cfg_attr(feature = "json", serde(skip_serializing_if = "super::json::is_zero"))]
    pub unreported: usize,
}

impl Usage {
    /// The usage of one response, with nothing cached.
    pub fn new(input_tokens: u64, output_tokens: u64) -> Self {
        Self { input_tokens, output_tokens, ..Self::default() }
    }

    /// The usage of one response whose server gave none.
    pub fn unknown() -> Self {
        Self { unreported: 1, ..Self::default() }
    }

    /// Whether there were responses, and none of them gave its usage.
    pub fn is_unknown(&self) -> bool {
        self.unreported > 0 && self.input_tokens == 0 && self.output_tokens == 0
    }
}

impl AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        let sum = |a: Option<u64>, b: Option<u64>| a.into_iter().chain(b).reduce(u64::saturating_add);
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.cached_tokens = self.cached_tokens.saturating_add(other.cached_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cache_write_tokens = sum(self.cache_write_tokens, other.cache_write_tokens);
        self.reasoning_tokens = sum(self.reasoning_tokens, other.reasoning_tokens);
        self.unreported = self.unreported.saturating_add(other.unreported);
    }
}

impl std::fmt::Display for Usage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        if self.is_unknown() {
            return f.write_str("no usage reported");
        }
        let least = if self.unreported > 0 { "at least " } else { "" };
        write!(
            f,
            "{least}{} tokens in ({} cached), {} out",
            self.input_tokens, self.cached_tokens, self.output_tokens
        )
    }
}

/// The model that wrote a message. Its reasoning and its signatures go back only to the same API and model.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "json", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Author {
    /// The API that was called.
    pub api: Api,
    /// The model that was asked for. A server may name the one that answered differently.
    pub model: String,
    /// What the response cost.
    #[cfg_attr(feature = "json", serde(default = "Usage::unknown"))]
    pub usage: Usage,
}

impl Author {
    /// `model` on `api`, whose response cost `usage`.
    pub fn new(api: Api, model: impl Into<String>, usage: Usage) -> Self {
        Self { api, model: model.into(), usage }
    }
}
