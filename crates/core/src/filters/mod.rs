//! Text filters. Each is a row in `table` and a function in `text`, and nothing else names it.
//!
//! A filter rewrites the end of the output in place, so none needs a buffer of its own.

mod json;
mod json_string;
pub mod table;
mod text;
mod truncate;

pub use self::json::indent_json;
pub(crate) use self::json_string::push_json_string;
pub use self::text::fence_length;
pub use self::truncate::TRUNCATED;
use crate::value::scalar::Scalar;

/// No filter takes more.
pub const MOST_ARGUMENTS: usize = 3;

/// One value for each of a filter's parameters, in order.
pub type Arguments<'a> = [Scalar<'a>; MOST_ARGUMENTS];

/// What the manual and the compiler know of a filter, test or method.
#[derive(Debug)]
pub struct Signature {
    /// Our name, then those that other engines have for the same thing.
    pub names: &'static [&'static str],
    pub params: &'static [Param],
    pub doc: &'static str,
    /// A template, and the text that it gives.
    pub example: [&'static str; 2],
}

#[derive(Debug)]
pub struct Param {
    /// Our name, then those that other engines have.
    pub names: &'static [&'static str],
    pub kind: ParamKind,
    /// `None` where the argument is required.
    pub default: Option<Constant>,
}

/// What an argument may be. All but the first two must be literals.
#[derive(Clone, Copy, Debug)]
pub enum ParamKind {
    Value,
    Printable,
    Text,
    /// Text with no backtick or line break.
    InfoString,
    Count {
        least: usize,
        most: usize,
    },
    /// A whole number, which may be known only at run time. A literal one must be at least `least`.
    Length {
        least: usize,
    },
    Flag,
    OneOf(&'static [&'static str]),
}

#[derive(Clone, Copy, Debug)]
pub enum Constant {
    Text(&'static str),
    Count(usize),
    Flag(bool),
}

impl From<Constant> for crate::Value<'static> {
    fn from(constant: Constant) -> Self {
        match constant {
            Constant::Text(text) => text.into(),
            Constant::Count(count) => count.into(),
            Constant::Flag(flag) => flag.into(),
        }
    }
}

#[derive(Debug)]
pub struct TextFilter {
    /// The name of its static, by which generated code and encoded programs refer to it.
    pub id: &'static str,
    pub row: Row,
}

#[derive(Debug)]
pub struct Row {
    pub signature: Signature,
    /// Whether no input can close the delimiters that this filter is meant for.
    pub escapes: bool,
    pub effect: Effect,
    pub growth: Growth,
    /// Filters `out[start..]`.
    pub apply: fn(out: &mut String, start: usize, arguments: &Arguments<'_>),
}

/// What becomes of the template's own text in a filter, as far as contracts must know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// Each character changes by itself, so pieces can be filtered one at a time.
    PerCharacter,
    /// The words stay, though whitespace and delimiters may not.
    KeepsWords,
    /// Text longer than the first argument is cut.
    Truncates,
    /// Any of it may change.
    Rewrites,
}

/// The most bytes that a filter adds to a text.
#[derive(Clone, Copy, Debug)]
pub enum Growth {
    None,
    InPlace(fn(&str, &Arguments<'_>) -> usize),
    /// It holds the old and the new text side by side while it works.
    Copying(fn(&str, &Arguments<'_>) -> usize),
}

impl PartialEq for TextFilter {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl TextFilter {
    pub fn name(&self) -> &'static str {
        self.row.signature.names[0]
    }

    #[inline]
    pub fn with<'a>(&'static self, given: &[Scalar<'a>]) -> Call<'a> {
        let mut arguments = [Scalar::None; MOST_ARGUMENTS];
        for (slot, argument) in arguments.iter_mut().zip(given) {
            *slot = *argument;
        }
        Call { filter: self, arguments }
    }
}

/// A filter with the values of its arguments.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub(crate) filter: &'static TextFilter,
    arguments: Arguments<'a>,
}

impl Call<'_> {
    /// Filters `out[start..]`.
    #[inline]
    pub fn apply(&self, out: &mut String, start: usize) {
        (self.filter.row.apply)(out, start, &self.arguments);
    }
}

/// The capacity needed to run `filters` on `size` bytes. `sample` is the text, if that is known yet.
#[inline]
pub fn capacity(filters: &[Call<'_>], size: usize, sample: Scalar<'_>) -> usize {
    let (mut grown, mut copies) = (size, 1);
    for Call { filter, arguments } in filters {
        let (Growth::InPlace(growth) | Growth::Copying(growth)) = filter.row.growth else { continue };
        let added = sample.text().map_or(size / 2 + 16, |text| growth(text, arguments));
        grown = grown.saturating_add(added);
        if added > 0 && matches!(filter.row.growth, Growth::Copying(_)) {
            copies = 2;
        }
    }
    grown.saturating_mul(copies)
}

pub(crate) fn leading_space(text: &str) -> usize {
    text.len() - text.trim_start().len()
}
