//! A parser that reads a model's reply only if it has one meaning.
//!
//! Use it through `prompt_runtime::reply`, under that crate's `reply` feature.

// A reply goes through these in order: `scan` finds what may be the answer, `choose` picks it, `fit`
// holds it to the schema, and `build` makes the Rust value. `follow` keeps the partial value.
#[allow(missing_docs)]
mod build;
mod choose;
mod compiled;
mod echo;
mod error;
#[allow(missing_docs)]
mod fields;
#[allow(missing_docs)]
mod fit;
mod follow;
#[cfg(feature = "schemars")]
#[allow(missing_docs)]
mod own;
mod parser;
#[allow(missing_docs)]
mod partial;
mod position;
mod prose;
mod reasoning;
mod scan;

pub use error::{Error, ErrorKind, Problem, Repair, RepairKind};
pub use parser::{Calls, NoTools, Parsed, Parser, Stop};

/// Parsers for a schema that has no Rust type. Requests, `promptc` and the editor use them.
pub mod untyped {
    pub use crate::compiled::Compiled;
    pub use crate::parser::{
        check_reply, invalid, json_parser, printed_parser, schema_of, unknown_tool, value_parser,
    };
    pub use crate::reasoning::reply_in;
}

/// What generated code names.
#[doc(hidden)]
#[allow(missing_docs)]
pub mod __private {
    pub use std::boxed::Box;
    pub use std::collections::BTreeMap;
    pub use std::option::Option::{self, None, Some};
    pub use std::string::String;
    pub use std::vec::Vec;

    pub use serde;
    pub use serde_json::Value as Json;

    pub use crate::build::{Build, deserialize, serialize_choice};
    pub use crate::compiled::Lazy;
    pub use crate::fields::{deserialize_fields, serialize_fields, unless};
    pub use crate::fit::Fitted;
    #[cfg(feature = "schemars")]
    pub use crate::own::{format_of, json_of, own_parser};
    pub use crate::parser::{parse_arguments, parser, unknown_tool};
    pub use crate::partial::{Event, Partial, Step, begun};
    pub use crate::{Calls, Error, NoTools, Parser, Stop};
}
