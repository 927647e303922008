//! All that generated code names, so that it works beside items called `Option` or `String`.
//!
//! Users commit the output of `promptc generate`. When a change here or to the encoding would give
//! that code another meaning, raise the number in this module's name, so that it fails to build.

use std::fmt;

pub use std::boxed::Box;
pub use std::clone::Clone;
pub use std::convert::AsRef;
pub use std::default::Default;
pub use std::fmt::{Debug, Display, Formatter, Result as Formatted};
pub use std::option::Option::{self, None, Some};
pub use std::path::Path;
pub use std::result::Result;
pub use std::str::FromStr;
pub use std::string::String;
pub use std::sync::LazyLock;
pub use std::vec::Vec;

#[cfg(feature = "reply")]
pub use crate::Typed;
pub use prompt_core::catalog::embedded::{Entry, Set};
pub use prompt_core::filters::{capacity as filter_capacity, table as filters};
pub use prompt_core::output::chat::Chat;
pub use prompt_core::output::edges::Edges;
pub use prompt_core::output::writer::Writer;
pub use prompt_core::program::{Variant, position};
use prompt_core::value::operation;
pub use prompt_core::value::operation::Op;
pub use prompt_core::value::scalar::{AsScalar, Comparison, Scalar, maybe};
#[cfg(feature = "macros")]
pub use prompt_macros::{expand, expand_inline};
#[cfg(feature = "workflow")]
pub use prompt_workflow::{Json, Params, Workflows};

pub use crate::fill::{fill, fill_long};
#[cfg(feature = "reload")]
pub use crate::overrides::{
    Overrides, overrides,
    reflect::{Reflect, reflect},
};
pub use crate::own::{self, Fallback as OwnFallback, probe};
pub use crate::{Catalog, Displayable, Error, ErrorKind, Media, Prompt, Role, Value, View};
pub use prompt_core::eval::Callable;
pub use prompt_core::eval::lazy::Lazy;

#[cfg(feature = "reply")]
pub mod reply {
    pub use prompt_call::{Request, ToolPrompt};
    pub use prompt_reply::__private::*;
}

pub const NO_FILTERS: &[prompt_core::filters::Call<'static>] = &[];

pub type Marking<'m> = Option<&'m mut prompt_core::output::chat::Marks>;

/// A set's `Edition` or `Model`.
pub trait Choice: Copy {
    fn index(self) -> usize;
}

/// Runs one part of a long prompt, which rustc then optimises apart from the rest.
#[inline(never)]
pub fn outlined(part: impl FnOnce()) {
    part();
}

#[inline]
pub fn render(prompt: &impl Prompt) -> String {
    prompt.render()
}

#[inline]
pub fn view<E: Choice, M: Choice>(prompt: &(dyn Prompt + Sync)) -> View<'_, E, M> {
    View::new(prompt)
}

#[inline]
pub fn view_of<E: Choice, M: Choice, P: Prompt, R>(prompt: &P) -> View<'_, E, M, P, R> {
    View::new(prompt)
}

#[inline]
pub fn display(prompt: &impl Prompt, f: &mut Formatter<'_>) -> fmt::Result {
    f.pad(&prompt.render())
}

/// `names` holds the struct's name and then its fields', with spaces between.
pub fn debug(f: &mut Formatter<'_>, names: &str, fields: &[&dyn Debug]) -> fmt::Result {
    let mut names = names.split(' ');
    let mut shown = f.debug_struct(names.next().unwrap_or_default());
    for (name, field) in names.zip(fields) {
        shown.field(name, field);
    }
    shown.finish()
}

pub fn debug_variant(f: &mut Formatter<'_>, names: &str, position: usize) -> fmt::Result {
    f.write_str(names.split(' ').nth(position).unwrap_or_default())
}

#[inline]
pub fn scalar(value: &impl AsScalar) -> Scalar<'_> {
    value.scalar()
}

/// The scalar of a number or a boolean, which borrows nothing.
#[inline]
pub fn copied(value: impl AsScalar) -> Scalar<'static> {
    value.scalar().detached()
}

#[inline]
pub fn sum(sizes: &[usize]) -> usize {
    // A plain loop leaves the optimiser less to do in each prompt than an iterator does.
    let (mut total, mut at) = (0, 0);
    while at < sizes.len() {
        total += sizes[at];
        at += 1;
    }
    total
}

#[inline]
pub fn item<'l, T>(list: &'l [T], index: Scalar<'_>) -> Option<&'l T> {
    list.get(operation::position(index, list.len())?)
}

#[inline]
pub fn slice<'l, T>(list: &'l [T], from: Scalar<'_>, to: Scalar<'_>) -> &'l [T] {
    &list[operation::range(from, to, list.len())]
}

pub fn json_capacity(value: Scalar<'_>) -> usize {
    filter_capacity(&[filters::QUOTE.with(&[])], value.size(), value)
}

#[cfg(feature = "workflow")]
pub fn params<const N: usize>(values: [(&str, Json); N]) -> Json {
    Json::Object(
        values
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(name, value)| (name.to_owned(), value))
            .collect(),
    )
}
