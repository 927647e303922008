//! The names in a workflow. They are read from its text, since a half-typed one does not compile.

use std::ops::Range;

use crate::{indent, is_name_part, line_start, word_at};

fn is_id_part(c: char) -> bool {
    is_name_part(c) || c == '-'
}

/// The word after the key that ends at `end`.
fn value_after(text: &str, end: usize) -> Range<usize> {
    word_at(text, text.len() - text[end..].trim_start_matches([' ', '"', '\'']).len(), is_id_part)
}

/// Where each step gives its id.
pub(crate) fn step_ids(text: &str) -> impl Iterator<Item = Range<usize>> {
    let starts =
        text.match_indices("id:").filter(|(at, _)| text[..*at].trim_end_matches([' ', '{']).ends_with('-'));
    starts.map(|(at, key)| value_after(text, at + key.len())).filter(|id| !id.is_empty())
}

fn captures(text: &str) -> impl Iterator<Item = Range<usize>> {
    text.match_indices("capture_as:")
        .map(|(at, key)| value_after(text, at + key.len()))
        .filter(|name| !name.is_empty())
}

/// The keys of the `params` block, where each has a line of its own.
fn params(text: &str) -> impl Iterator<Item = Range<usize>> {
    let start = format!("\n{text}").find("\nparams:").unwrap_or(text.len());
    let lines = text[start..].match_indices('\n').map(move |(at, _)| start + at + 1);
    let line = |at: usize| text[at..].split('\n').next().unwrap_or_default();
    let filled = lines.filter(|at| !line(*at).trim().is_empty() && !line(*at).trim().starts_with('#'));
    let block: Vec<usize> = filled.take_while(|at| indent(line(*at)) > 0).collect();
    let depth = block.first().map(|at| indent(line(*at)));
    block.into_iter().filter(move |at| Some(indent(line(*at))) == depth).map(|at| value_after(text, at))
}

/// The ids of the steps, but for the one that `at` is in.
pub(crate) fn other_steps(text: &str, at: usize) -> impl Iterator<Item = &str> {
    let own = step_ids(text).take_while(|id| id.start < at).last();
    step_ids(text).filter(move |id| Some(id) != own.as_ref()).map(|id| &text[id])
}

pub(crate) fn is_in_placeholder(text: &str, at: usize) -> bool {
    text[line_start(text, at)..at].rsplit_once("{{").is_some_and(|(_, inside)| !inside.contains("}}"))
}

/// Where each name is declared that a placeholder can have at `start`.
fn declarations(text: &str, start: usize) -> Vec<Range<usize>> {
    match text[..start].trim_end() {
        before if before.ends_with("{{") => captures(text).collect(),
        before if before.strip_suffix("params.").is_some_and(|rest| rest.trim_end().ends_with("{{")) => {
            params(text).collect()
        }
        _ => Vec::new(),
    }
}

/// What can stand at `start`, in a placeholder.
pub(crate) fn names(text: &str, start: usize) -> Vec<&str> {
    let before = text[..start].trim_end();
    let fixed: &[&str] = match before.chars().next_back() {
        Some('{') => &["params", "workflow"],
        Some('|') => &["default", "from_json"],
        _ => &[],
    };
    declarations(text, start).into_iter().map(|name| &text[name]).chain(fixed.iter().copied()).collect()
}

/// Where the capture, param or step that is named at `at` is declared.
pub(crate) fn definition(text: &str, at: usize) -> Option<Range<usize>> {
    let word = word_at(text, at, is_id_part);
    let declared =
        if is_in_placeholder(text, at) { declarations(text, word.start) } else { step_ids(text).collect() };
    declared.into_iter().find(|name| text[name.clone()] == text[word.clone()])
}
