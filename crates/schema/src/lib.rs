//! The shapes of replies, and what each model API accepts.
//!
//! Depend on `prompt-runtime` instead. The compiler and the parser share this crate, so that a
//! schema means the same at build time and at run time. It may change in any release.

#![allow(missing_docs)]

mod cycles;
mod format;
mod parts;
mod read;
mod rule;
mod settings;
mod shape;
mod subset;

pub use rule::{Bound, Counted, Rule};
pub use settings::{Settings, check_media_role, is_tool_name};
pub use shape::{Field, Id, Kind, ROOT, Schema, Shape, Struct, Tag, Union, folded};
pub use subset::{ENTRY_KEY, ENTRY_VALUE, JSON_KEY, Subset, WRAPPER_KEY, check_together};

pub type Json = prompt_core::Value<'static>;
