//! Runs workflows one step at a time: [`Engine::plan`] gives the first instruction, and
//! [`Engine::next`] records its result and gives the one after.
//!
//! Reach it as `prompt_runtime::workflow`, under that crate's `workflow` or `mcp` feature.

mod engine;
mod error;
mod instruction;
#[cfg(feature = "mcp")]
mod mcp;
mod request;
mod run;
mod runs;
mod snapshot;
mod store;
mod transition;
mod workflows;

pub use engine::Engine;
pub use error::{Error, ErrorKind};
pub use instruction::{Instruction, Progress};
#[cfg(feature = "mcp")]
pub use mcp::{HttpOptions, Server};
#[cfg(feature = "tools")]
pub use mcp::{Token, connections};
pub use request::{Params, PlanRequest};
pub use runs::{RunInfo, RunState, Runs};
/// Any JSON: `serde_json::Value`.
pub use serde_json::Value as Json;
#[doc(no_inline)]
pub use serde_json::json;
#[cfg(feature = "postgres")]
pub use store::PostgresStore;
pub use store::{FileStore, MemoryStore, Revision, Store, StoredRun};
pub use workflows::{DriverPrompt, WorkflowInfo, Workflows};
