//! The compiler behind `prompts!`, `promptc` and overrides: files in; programs and diagnostics out.
//!
//! Depend on `prompt-runtime` instead. This crate serves the others of this project, which pin its
//! exact version, and it may change in any release.

mod build;
mod canonical;
mod code;
mod compilation;
mod compose;
mod config;
mod contract;
mod data;
mod declare;
mod diagnostic;
mod document;
mod encoding;
mod files;
mod frontend;
mod frontmatter;
mod glob;
mod infer;
mod lower;
mod namespace;
mod naming;
mod overriding;
mod plan;
mod report;
pub mod rust;
mod schema;
mod session;
mod set;
mod source;
mod structure;
mod syntax;

pub use code::{Code, Level};
pub use compilation::{BuiltIn, Compilation, Composed, Options, Prompt, Transition};
pub use config::OPTIONS;
pub use contract::size::{Size, Tokenizer};
pub use diagnostic::{Diagnostic, Place};
pub use files::{DirEntry, Disk, Files, Memory, join as join_path};

/// The file that holds a set's options.
pub const CONFIG_FILE: &str = "prompts.toml";
/// The file that makes a folder a registry set.
pub const REGISTRY_FILE: &str = "steps_registry.json";

/// Compiles the set in `files`. Whatever is wrong, the result holds all that was understood.
pub fn compile(files: &dyn Files, options: &Options) -> Compilation {
    set::compile(session::Session::new(files, options))
}

/// The text of a file, in any encoding that a set's files may have.
pub fn decode(bytes: Vec<u8>) -> Result<String, String> {
    encoding::decode(bytes).map_err(|fault| fault.cause)
}
