//! Values, compiled programs and their evaluator. Nothing here does I/O.
//!
//! Depend on `prompt-runtime`, which re-exports the public items. The modules serve generated code and the
//! other crates of this project, and may change in any release.

#[doc(hidden)]
pub mod catalog;
#[doc(hidden)]
pub mod codec;
mod error;
#[doc(hidden)]
pub mod eval;
#[doc(hidden)]
pub mod filters;
pub mod limits;
pub mod markdown;
pub mod message;
pub mod names;
#[doc(hidden)]
pub mod output;
#[doc(hidden)]
pub mod program;
pub mod tokens;
#[doc(hidden)]
pub mod value;

pub use catalog::{Catalog, Info, NO_VALUES, Variable};
pub use error::{Error, ErrorKind, ValueProblem};
pub use message::{
    Api, Attachment, Author, Echo, Media, Message, Purpose, Role, ToolCall, ToolResult, Usage,
};
pub use value::Value;
pub use value::scalar::Displayable;
