//! Token counts. The check of a budget at build time and the fitting of a request share these rules.

/// What an API adds round each message, tool and call. OpenAI states 3 or 4, and the others are close.
pub const OVERHEAD: usize = 4;

/// The size of a tool's declaration, with its schema as JSON.
pub fn tool_size(name: &str, description: &str, schema: &str, count: impl Fn(&str) -> usize) -> usize {
    OVERHEAD + count(name) + count(description) + count(schema)
}

/// Counts tokens in one encoding.
#[derive(Clone, Copy)]
pub struct Tokenizer(fn(&str) -> usize);

impl Tokenizer {
    /// The default comes first.
    pub const ENCODINGS: [&str; 4] = ["o200k_base", "cl100k_base", "p50k_base", "r50k_base"];

    /// `None` for an unknown encoding, and for all without the `tokens` feature.
    pub fn new(encoding: &str) -> Option<Self> {
        #[cfg(feature = "tokens")]
        let counters: &[fn(&str) -> usize] = &[
            |text| tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len(),
            |text| tiktoken_rs::cl100k_base_singleton().encode_ordinary(text).len(),
            |text| tiktoken_rs::p50k_base_singleton().encode_ordinary(text).len(),
            |text| tiktoken_rs::r50k_base_singleton().encode_ordinary(text).len(),
        ];
        #[cfg(not(feature = "tokens"))]
        let counters: &[fn(&str) -> usize] = &[];
        Self::ENCODINGS
            .iter()
            .zip(counters)
            .find(|(name, _)| **name == encoding)
            .map(|(_, count)| Self(*count))
    }

    /// The number of tokens in `text`.
    pub fn count(&self, text: &str) -> usize {
        // The tokenizer's regex overflows on a very long run of one kind of character, so those are cut.
        const LONGEST_RUN: usize = 16 << 10;
        let (mut count, mut counted, mut run_start, mut in_space) = (0, 0, 0, false);
        for (at, c) in text.char_indices() {
            if std::mem::replace(&mut in_space, c.is_whitespace()) != in_space {
                run_start = at;
            } else if at - run_start >= LONGEST_RUN {
                count += (self.0)(&text[counted..at]);
                (counted, run_start) = (at, at);
            }
        }
        count + (self.0)(&text[counted..])
    }
}

/// What a summary starts with, so that a model does not take it for the user's words.
pub const SUMMARY_HEADING: &str = "This is a summary of the earlier messages.\n\n";

/// The most that a summary can take of a request, if its prompt has this `max_tokens`.
pub fn summary_size(max_tokens: u32, count: impl Fn(&str) -> usize) -> usize {
    OVERHEAD + count(SUMMARY_HEADING) + max_tokens as usize
}
