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
//! | `tokens` | `max_tokens` in contracts |
//! | `reload` | the generated `overrides()`, and its `Overrides` handle |
//! | `workflow` | the generated `workflows()`, and the `workflow` module |
//! | `mcp` | `workflow::Server` |

mod marker;
#[cfg(feature = "reload")]
mod overrides;
mod prompt;
#[cfg(feature = "json")]
pub mod request;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __v1;

pub use marker::MarkerDetector;
#[cfg(feature = "reload")]
pub use overrides::{Overrides, ReloadDiagnostic, ReloadReport};
pub use prompt::{Prompt, View};
pub use prompt_core::{
    Catalog, Displayable, Error, ErrorKind, Info, Message, NO_VALUES, Role, Value, ValueProblem, Variable,
};
#[cfg(feature = "workflow")]
#[doc(inline)]
pub use prompt_workflow as workflow;

/// Compiles a set of prompts into `pub` items, in place.
///
/// The argument is a folder, its `steps_registry.json`, or a `prompts.toml`, relative to the
/// crate's `Cargo.toml`. `$NAME` in it expands from the build's environment. Every option lives in
/// the set's `prompts.toml`. Give each set a module of its own.
///
/// | Item | What it is |
/// |---|---|
/// | a struct for each prompt | its variables as fields, with `render()`, `Display` and [`Prompt`] |
/// | `StepId`, `Edition`, `Model` | enums with `ALL`, `as_str()` and `FromStr` |
/// | `catalog()` | a [`Catalog`], to render by id |
/// | `COMPLETION_MARKER` | the set's `completion_marker`, if it has one |
/// | `overrides(folder)` | under the `reload` feature |
/// | `workflows()`, and a `…Params` struct for each | under the `workflow` feature |
#[cfg(feature = "macros")]
#[macro_export]
macro_rules! prompts {
    ($path:literal $(,)?) => {
        $crate::__v1::expand! { $crate $path }
    };
}
