//! `promptc explain` and `promptc schema`.

use clap::ValueEnum;
use prompt_compiler::Code;
use prompt_core::names;

use crate::output::{self, Outcome};

#[derive(Clone, Copy, ValueEnum)]
pub enum SchemaOf {
    /// prompts.toml
    Config,
    /// steps_registry.json
    Registry,
}

/// The manual's page on diagnostics.
const DIAGNOSTICS: &str = include_str!("../assets/diagnostics.md");

pub fn explain(code: &str) -> Outcome {
    let section = DIAGNOSTICS.split("\n## ").find(|section| section.lines().next() == Some(code));
    let unknown = || {
        format!("unknown code `{code}`; {}", names::hint(code, Code::ALL.iter().map(|code| code.as_str())))
    };
    output::print(&format!("{}\n", section.ok_or_else(unknown)?.trim_end()))
}

pub fn schema(file: SchemaOf) -> Outcome {
    output::print(match file {
        SchemaOf::Config => prompt_ide::CONFIG_SCHEMA,
        SchemaOf::Registry => prompt_ide::REGISTRY_SCHEMA,
    })
}
