//! Prompt files, checked at build time and compiled into typed structs.
//!
//! With `Fix issue #{{ issue_number }}.` in `prompts/fix_issue.md`, and that variable declared a `u64`:
//!
//! ```
//! # #[cfg(feature = "macros")] {
//! mod prompts {
//!     prompt_runtime::prompts!("prompts");
//! }
//!
//! assert_eq!(prompts::FixIssue { issue_number: 123 }.render(), "Fix issue #123.");
//! # }
//! ```
//!
//! Rendering does no I/O and cannot fail; a mistake in a prompt is a compile error at its line.
//!
//! | Feature | Adds |
//! |---|---|
//! | `macros` (default) | `prompts!` |
//! | `json` | serde values for [`Catalog`], and the `request` module |
//! | `reply` | the generated `request()`, `parse()` and `parser()`, and the `reply` module |
//! | `client` | the `client` module, which sends a request and gives the typed reply |
//! | `eval` | the `eval` module, which scores cases against a model |
//! | `schemars` | your own types as replies and as tools' arguments |
//! | `tokens` | OpenAI's tokenizers, for `max_tokens` in contracts and `max_input_tokens` in requests |
//! | `reload` | the generated `overrides()`, and its `Overrides` handle |
//! | `workflow` | the generated `workflows()`, and the `workflow` module |
//! | `postgres` | `workflow::PostgresStore` |
//! | `mcp` | `workflow::Server` |

#[cfg(feature = "eval")]
pub mod eval;
mod fill;
#[cfg(feature = "macros")]
mod macros;
mod marker;
#[cfg(feature = "reload")]
mod overrides;
#[doc(hidden)]
#[allow(missing_docs, missing_debug_implementations)]
pub mod own;
mod prompt;
#[cfg(feature = "reply")]
pub mod reply;
#[cfg(feature = "json")]
pub mod request;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __v4;

// Committed code from an earlier release fails at its one import of the hidden module. rustc then
// quotes the line of the item that is configured out, so that line says what to do.
#[rustfmt::skip] #[cfg(false)] pub use {__v4 as __v1, __v4 as __v2, __v4 as __v3}; // Run `promptc generate` again.

pub use marker::MarkerDetector;
#[cfg(feature = "reload")]
pub use overrides::{Overrides, ReloadDiagnostic, ReloadReport};
#[cfg(feature = "reply")]
pub use prompt::Typed;
pub use prompt::{Prompt, View};
#[cfg(feature = "client")]
#[doc(inline)]
pub use prompt_client as client;
pub use prompt_core::{
    Api, Attachment, Author, Catalog, Displayable, Echo, Error, ErrorKind, Info, Media, Message, NO_VALUES,
    Purpose, Role, ToolCall, ToolResult, Value, ValueProblem, Variable,
};
#[cfg(feature = "workflow")]
#[doc(inline)]
pub use prompt_workflow as workflow;
