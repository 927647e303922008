//! The compiler behind `prompts!`, `promptc` and overrides: files in; programs and diagnostics out.
//!
//! Depend on `prompt-runtime` instead. This crate serves the others of this project, which pin its
//! exact version, and it may change in any release.

mod checks;
pub mod codegen;
mod compilation;
mod config;
mod contracts;
mod diagnostics;
mod discover;
mod driver;
mod expand;
mod fingerprint;
mod formats;
mod infer;
mod loader;
mod lower;
mod naming;
mod resolve;
mod schema;
mod source;
mod syntax;
mod types;
mod workflow;

pub use compilation::{BuiltIn, Compilation, Composed, Options, Prompt, Transition};
pub use config::OPTIONS;
pub use contracts::size::{Size, Tokenizer};
pub use diagnostics::diagnostic::Place;
pub use diagnostics::{Code, Diagnostic, Level};
pub use source::files::{DirEntry, Disk, Files, Memory, join as join_path};

/// The file that holds a set's options.
pub const CONFIG_FILE: &str = "prompts.toml";
/// The file that makes a folder a registry set.
pub const REGISTRY_FILE: &str = "steps_registry.json";

/// Compiles the set in `files`. Whatever is wrong, the result holds all that was understood.
pub fn compile(files: &dyn Files, options: &Options) -> Compilation {
    driver::compile(loader::Session::new(files, options))
}

/// The text of a file, in any encoding that a set's files may have.
pub fn decode(bytes: Vec<u8>) -> Result<String, String> {
    source::encoding::decode(bytes).map_err(|fault| fault.cause)
}
