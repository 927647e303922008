//! The compiler behind `prompts!`, `promptc` and overrides: files in; programs and diagnostics out.
//!
//! Depend on `prompt-runtime` instead. This crate serves the others of this project, which pin its
//! exact version, and it may change in any release.
//!
//! `docs/architecture.md` describes the stages. Each module below imports only those above it, and a
//! test keeps it so.

// Every user builds this crate for the macro, so what only the tools or a feature need is behind a feature. Their
// small helpers stay beside the code that they serve. rustc makes no machine code for those, and checks with all features find real dead code.
#![cfg_attr(
    not(all(feature = "tools", feature = "tokens")),
    allow(dead_code, unused_imports, unused_variables, unused_mut)
)]

// Files, paths, encodings and positions.
mod source;

// Problems, and their codes.
mod diagnostics;

// YAML, TOML, JSON and frontmatter, with positions.
mod formats;

// Reads each file once.
mod loader;

// Rust names.
mod naming;

// Text to a syntax tree.
mod syntax;

// Filters, tests and helpers.
mod builtins;

// Declarations.
mod types;

// JSON Schemas.
mod schema;

// Reply types, tools and the settings of requests.
mod reply;

// What must be true of a program on every path.
mod contracts;

// The one spelling of a program.
mod fingerprint;

// `prompts.toml`.
mod config;

// A folder or a registry to a plan for each prompt.
mod discover;

// YAML to the workflow library.
mod workflow;

// Template files, and what they include.
mod expand;

// Syntax trees to a resolved tree.
mod resolve;

// Types for variables that declare none.
mod infer;

// Where messages, fences and cache points may stand.
mod checks;

// The resolved tree, typed, to a program.
mod lower;

// What programs ask of the user's own types.
mod usage;

// How a tool renders a program.
mod inputs;

// Examples, the cases of evals, and made-up values.
#[cfg(feature = "tools")]
mod examples;

// What an editor asks about a prompt.
#[cfg(feature = "tools")]
mod outline;

// The words of the language.
#[cfg(feature = "tools")]
pub mod language;

// Options and results.
mod compilation;

// Programs to Rust.
pub mod codegen;

// Runs the stages.
mod driver;

#[cfg(test)]
mod snapshots;

pub use compilation::{BuiltIn, Compilation, Composed, Options, Prompt, ReplyCheck};
pub use diagnostics::{Code, Diagnostic, Fix, Level};
pub use discover::Transition;
pub use loader::Cursor;
pub use reply::{ReplyType, Tool};
pub use source::files::{DirEntry, Disk, Files, Memory};
pub use source::paths::join as join_path;
pub use source::{Place, Region};
#[cfg(feature = "tools")]
pub use {
    builtins::{examples as builtin_examples, manual as builtin_manual},
    config::OPTIONS,
    contracts::{Size, Tokenizer},
    examples::{
        CASE_KEYS, Checks, EXAMPLES_FOLDER, Example, Expect, ExpectedCall, JUDGED, RECORDINGS_FOLDER, Run,
        Stub,
    },
    examples::{form_fields, inexact_because, is_example_name, sample},
    inputs::{Inputs, Values},
    lower::ProbeKind,
    outline::{AtCursor, Link, Outline, Probe, Site, Traced, Typed},
    syntax::{Class, Highlight},
};

/// The file that holds a set's options.
pub const CONFIG_FILE: &str = "prompts.toml";
/// The file that makes a folder a registry set.
pub const REGISTRY_FILE: &str = "steps_registry.json";

/// Compiles the set in `files`. Whatever is wrong, the result holds all that was understood.
pub fn compile(files: &dyn Files, options: &Options) -> Compilation {
    driver::compile(files, options)
}

/// The text of a file, in any encoding that a set's files may have.
pub fn decode(bytes: Vec<u8>) -> Result<String, String> {
    source::encoding::decode(bytes).map_err(|fault| fault.cause)
}
