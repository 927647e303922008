//! The words of the language, and how one file is laid out. An editor offers these, and colours by them.

use prompt_core::filters::Signature;
use prompt_core::program::types::IntType;

use crate::builtins::{self, Position};
use crate::diagnostics::Report;
pub use crate::formats::editing::{KeyPath, Tree};
use crate::formats::frontmatter;
use crate::source::Span;
pub use crate::syntax::Wanted;
use crate::syntax::{self, Dialect, Highlight};
use crate::{expand, reply, types, workflow};
pub use prompt_core::markdown::Fence;

/// The tags that open a block, which `end` and the same word closes.
pub const BLOCK_TAGS: &[&str] = &syntax::BLOCKS;
/// The tags that stand alone.
pub const OTHER_TAGS: &[&str] = &syntax::OTHER_TAGS;
/// The keys of a declaration.
pub const DECLARATION_KEYS: &[&str] = &types::DECLARATION_KEYS;
/// The keys of `request`.
pub const REQUEST_KEYS: &[&str] = &reply::REQUEST_KEYS;
/// The keys at the top of a workflow.
pub const WORKFLOW_KEYS: &[&str] = &workflow::TOP_KEYS;
/// The keys of a workflow's step.
pub const STEP_KEYS: &[&str] = &workflow::STEP_KEYS;

/// The keys of frontmatter that have an effect.
pub fn frontmatter_keys() -> impl Iterator<Item = &'static str> {
    frontmatter::INTERPRETED.into_iter().chain(["name", "description", "role"])
}

/// The names of the built-in types.
pub fn type_names() -> impl Iterator<Item = &'static str> {
    types::SCALARS.into_iter().map(|(name, _)| name).chain(IntType::all().map(IntType::name)).chain(["media"])
}

/// Every filter, or with `are_tests`, every test.
pub fn filters(are_tests: bool) -> impl Iterator<Item = &'static Signature> {
    let position = if are_tests { Position::Test } else { Position::Filter };
    builtins::all().filter(move |builtin| builtin.position == position).map(|builtin| builtin.signature)
}

/// Whether the file at `path` has only Handlebars' tags.
pub fn is_handlebars(path: &str) -> bool {
    expand::dialect(path) == Dialect::Handlebars
}

fn body(text: &str) -> Span {
    frontmatter::split(text, Span { file: 0, start: 0, end: text.len() as u32 }, &mut Report::default()).1
}

/// Where a template's text starts, below its frontmatter.
pub fn body_start(text: &str) -> usize {
    body(text).start as usize
}

/// The parts of each tag in the template at `path`, in order.
pub fn highlights(path: &str, text: &str) -> Vec<Highlight> {
    syntax::highlights(text, body(text), expand::dialect(path))
}

/// The bytes of the tag that holds the byte `at`, in the template at `path`.
pub fn tag_at(path: &str, text: &str, at: usize) -> Option<std::ops::Range<usize>> {
    syntax::tags(text, body(text), expand::dialect(path)).into_iter().find(|tag| tag.contains(&at))
}

/// What is being typed in a tag.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Typing {
    /// What could stand there.
    pub wanted: Wanted,
    /// Whether a string is open.
    pub is_in_quotes: bool,
}

/// What is being typed at `at` in the template at `path`, if that is in a tag.
pub fn typing(path: &str, text: &str, at: usize) -> Option<Typing> {
    let (mode, dialect) = (syntax::Whitespace::Keep, expand::dialect(path));
    let nodes = syntax::parse(text, body(text), mode, dialect, Some(at), &mut Report::default());
    syntax::find_typing(&nodes)
        .map(|typing| Typing { wanted: typing.wanted.clone(), is_in_quotes: typing.is_in_quotes })
}
