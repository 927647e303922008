//! Whole requests, and a parser that reads a reply only if it has one meaning.
//!
//! Use it as `prompt_runtime::reply`, under that crate's `reply` feature.

// A reply goes through these in order: `scan` finds what may be the answer, `choose` picks it, `fit`
// holds it to the schema, and `build` makes the Rust value. `follow` keeps the partial value.
#[allow(missing_docs)]
mod build;
mod choose;
#[allow(missing_docs)]
mod compiled;
mod echo;
mod error;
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
mod request;
mod scan;
#[allow(missing_docs)]
mod setup;

pub use error::{Error, ErrorKind, Problem, Repair, RepairKind};
pub use parser::{Calls, NoTools, Parsed, Parser, Stop};
pub use prompt_core::Api;
pub use prompt_provider::SchemaMode;
pub use request::{
    Answer, AnyCall, Called, CatalogExt, Counter, Dropped, JsonRequest, Request, RequestError, RuntimeTool,
    ToolPrompt,
};

/// What a model sent back, for a program that has its own HTTP client. See [`Request::accept`].
pub mod response {
    pub use prompt_provider::response::{Completion, Decoder, Error, ErrorKind, Finish, Usage};
}

/// What generated code and `promptc` name.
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
    pub use crate::compiled::{Compiled, Lazy};
    pub use crate::fit::Fitted;
    #[cfg(feature = "schemars")]
    pub use crate::own::{format_of, json_of, own_parser};
    pub use crate::parser::{json_parser, parse_arguments, parser, printed_parser, unknown_tool};
    pub use crate::partial::{Event, Partial, Step, begun};
    pub use crate::request::Reading;
    pub use crate::setup::{Setup, Tool};
    pub use crate::{Api, Calls, Error, NoTools, Parser, Request, SchemaMode, Stop, ToolPrompt};
}
