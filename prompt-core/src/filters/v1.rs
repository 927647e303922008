//! Filters as version 1 of generated code and of the encoding names them. Frozen: add nothing.

use super::{AsCall, Call, table};
use crate::value::scalar::AsScalar as _;

#[derive(Clone, Debug, PartialEq)]
pub enum Filter<S> {
    Upper,
    Lower,
    Trim,
    Indent(usize),
    Xml,
    Quote,
    Fence(S),
    Limit(usize),
    LimitBlock(usize),
}

impl<S: AsRef<str>> AsCall for Filter<S> {
    fn call(&self) -> Call<'_> {
        match self {
            Self::Upper => table::UPPER.with(&[]),
            Self::Lower => table::LOWER.with(&[]),
            Self::Trim => table::TRIM.with(&[]),
            Self::Indent(width) => table::INDENT.with(&[width.scalar()]),
            Self::Xml => table::XML.with(&[]),
            Self::Quote => table::QUOTE.with(&[]),
            Self::Fence(language) => table::FENCE.with(&[language.as_ref().scalar()]),
            Self::Limit(length) => table::LIMIT.with(&[length.scalar()]),
            Self::LimitBlock(length) => table::LIMIT_BLOCK.with(&[length.scalar()]),
        }
    }
}
