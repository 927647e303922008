//! Values, compiled programs and their evaluator. Nothing here does I/O.
//!
//! Depend on `prompt-runtime`, which re-exports the public items. The hidden modules serve the
//! other crates of this project and may change in any release.

#[doc(hidden)]
pub mod bind;
mod catalog;
mod error;
#[doc(hidden)]
pub mod eval;
mod info;
mod message;
#[cfg(feature = "json")]
mod serde_values;
mod value;

#[doc(hidden)]
pub mod chat;
#[doc(hidden)]
pub mod codec;
#[doc(hidden)]
pub mod edges;
#[doc(hidden)]
pub mod embedded;
#[doc(hidden)]
pub mod filters;
#[doc(hidden)]
pub mod limits;
#[doc(hidden)]
pub mod names;
#[doc(hidden)]
pub mod program;
#[doc(hidden)]
pub mod scalar;
#[doc(hidden)]
pub mod types;
#[doc(hidden)]
pub mod workflow;
#[doc(hidden)]
pub mod writer;

pub use catalog::{Catalog, NO_VALUES};
pub use error::{Error, ErrorKind, ValueProblem};
pub use info::{Info, Variable};
pub use message::{Message, Role};
pub use scalar::Displayable;
pub use value::Value;
