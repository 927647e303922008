//! The compiler, on sets held in memory.

mod compose;
mod differential;
mod escapes;
mod files;
mod language;
mod limits;
mod lints;
mod partials;
mod properties;
mod registry;
mod safety;
mod stages;
mod values;

use prompt_compiler::{Compilation, Memory, Options};
use prompt_core::eval::bind::Extra;
use prompt_core::program::Variant;
use prompt_core::{Message, Value};
use proptest::test_runner::{Config, RngSeed};
use serde_json::Value as Json;

fn compile(files: &[(&str, &str)]) -> Compilation {
    prompt_compiler::compile(&files.iter().copied().collect::<Memory>(), &Options::default())
}

/// Each diagnostic as `code file:line:column`.
fn found(set: &Compilation) -> Vec<String> {
    set.diagnostics
        .iter()
        .map(|d| format!("{} {}:{}:{}", d.code.as_str(), d.place.file, d.place.line, d.place.column))
        .collect()
}

fn codes(files: &[(&str, &str)]) -> Vec<&'static str> {
    compile(files).diagnostics.iter().map(|d| d.code.as_str()).collect()
}

fn errors(files: &[(&str, &str)]) -> Vec<&'static str> {
    compile(files).diagnostics.iter().filter(|each| each.is_error).map(|each| each.code.as_str()).collect()
}

fn messages(set: &Compilation, values: &Json) -> Vec<Message> {
    assert!(!set.has_errors(), "{:#?}", set.diagnostics);
    let program = &set.prompts[0].program;
    let values = values.as_object().unwrap().iter().map(|(name, value)| (name, Value::from(value)));
    program.messages(Variant::default(), &program.bind(values, Extra::Ignore).unwrap()).unwrap()
}

fn render(set: &Compilation, variant: Variant, values: &Json) -> String {
    assert!(!set.has_errors(), "{:#?}", set.diagnostics);
    let program = &set.prompts[0].program;
    program.render(variant, &program.bind(values.as_object().unwrap(), Extra::Ignore).unwrap()).unwrap()
}

fn text(files: &[(&str, &str)], values: Json) -> String {
    messages(&compile(files), &values)
        .into_iter()
        .map(|message| message.content)
        .collect::<Vec<_>>()
        .join("\n\n")
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}
