//! What `promptc stats` shows.

use prompt_core::program::{Body, Program};

use super::cases::{self, Case};
use super::size::{Path, path};
use super::{Subject, Tokenizer};
use prompt_core::markdown::Fence;

/// The figures that `promptc stats` shows for one variant: its own text, longest path, loops once.
#[derive(Debug)]
#[non_exhaustive]
pub struct Size {
    /// Characters.
    pub chars: usize,
    /// Tokens.
    pub tokens: usize,
    /// Markdown headings outside code fences.
    pub sections: Vec<String>,
    /// Characters before the first value or condition.
    pub prefix_chars: usize,
    /// Tokens before the first value or condition.
    pub prefix_tokens: usize,
}

impl Size {
    /// Measures one of `program`'s bodies.
    pub fn of(program: &Program, body: &Body, tokenizer: &Tokenizer) -> Self {
        let subject = Subject { program, nodes: &body.nodes, tokenizer: "" };
        let cases = Some(cases::all(&subject))
            .filter(|cases| cases.len() > 1)
            .unwrap_or_else(|| vec![Case::default()]);
        let longest = |measure: &dyn Fn(&str) -> usize| {
            let texts = cases.iter().map(|case| path(&subject, case, Path::Longest, measure));
            texts.max_by_key(|text| measure(text)).unwrap_or_default()
        };
        let (text, prefix) = (longest(&|text| text.chars().count()), program.static_prefix(body));
        let mut fence = Fence::default();
        let headings = text.lines().filter(|line| fence.is_prose(line) && line.starts_with('#'));
        Self {
            chars: text.chars().count(),
            tokens: tokenizer.count(&longest(&|text| tokenizer.count(text))),
            sections: headings
                .filter_map(|line| Some(line.trim_start_matches('#').strip_prefix(' ')?.trim().to_owned()))
                .collect(),
            prefix_chars: prefix.chars().count(),
            prefix_tokens: tokenizer.count(&prefix),
        }
    }
}
