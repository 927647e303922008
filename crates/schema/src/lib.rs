//! The shapes of replies, and how to write one in a subset of JSON Schema.
//!
//! Depend on `prompt-runtime` instead. The compiler and the parser share this crate, so that a
//! schema means the same at build time and at run time. It may change in any release.

#![allow(missing_docs)]

mod cycles;
mod format;
mod parts;
mod read;
mod rule;

mod shape;
mod subset;

pub use rule::{Bound, Counted, Rule};

pub use shape::{Field, Id, Kind, ROOT, Schema, Shape, Struct, Tag, Union, folded};
pub use subset::{Dialect, ENTRY_KEY, ENTRY_VALUE, JSON_KEY, Recursion, Subset, WRAPPER_KEY};

pub type Json = prompt_core::Value<'static>;
