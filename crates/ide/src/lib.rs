//! What an editor asks about prompt sets, with no protocol. It serves `promptc`, and may change in any release.
//!
//! A position is a byte offset in a file's text as the compiler reads it, with no BOM and Unix line ends.
//! Each answer comes from compiling the whole set, with unsaved text in place of the files.

mod compiled;
mod complete;
mod declarations;
mod discover;
mod fixes;
mod hover;
mod keys;
mod navigate;
mod rename;
mod rust;
mod stamps;
mod symbols;
mod typos;
mod workflow;
mod workspace;

use std::ops::Range;
use std::path::{Path, PathBuf};

pub use complete::{Completion, CompletionKind, Completions};
pub use fixes::Fix;
pub use hover::Hover;
use prompt_compiler::Options;
pub use rename::NOT_RENAMABLE;
pub use rust::RustSource;
pub use stamps::StampedDisk;
pub use symbols::{Symbol, SymbolKind};
use unicode_normalization::UnicodeNormalization as _;
pub use workspace::{Problem, Workspace};

/// The JSON Schema of `prompts.toml`.
pub const CONFIG_SCHEMA: &str = include_str!("../assets/prompts.schema.json");
/// The JSON Schema of `steps_registry.json`.
pub const REGISTRY_SCHEMA: &str = include_str!("../assets/steps_registry.schema.json");

/// A part of a file.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Location {
    /// The file.
    pub path: PathBuf,
    /// Its bytes.
    pub range: Range<usize>,
}

/// New text for a part of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// What it replaces.
    pub location: Location,
    /// The new text.
    pub text: String,
}

/// The options with which a tool compiles a set as the macro does.
pub fn options() -> Options {
    let mut options = Options::default();
    options.to_nfc = Some(|name| name.nfc().collect());
    options
}

/// The same for the set in `folder`, with the types of the crate that holds it.
pub fn options_with_types(folder: &Path) -> Options {
    let mut options = options();
    options.rust = Some(RustSource::of_set(folder));
    options
}

/// The same, with the set's examples read and checked.
pub fn options_with_examples(folder: &Path) -> Options {
    let mut options = options_with_types(folder);
    options.examples = Some(prompt_reply::untyped::check_reply);
    options
}

fn is_name_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The word that touches `at`. Its characters pass `is_part`.
fn word_at(text: &str, at: usize, is_part: impl Fn(char) -> bool + Copy) -> Range<usize> {
    let (before, after) = text.split_at_checked(at).unwrap_or((text, ""));
    before.trim_end_matches(is_part).len()..text.len() - after.trim_start_matches(is_part).len()
}

/// The start of the line that `at` is in.
fn line_start(text: &str, at: usize) -> usize {
    text[..at].rfind('\n').map_or(0, |at| at + 1)
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start_matches(' ').len()
}
