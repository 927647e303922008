//! What released versions produced, which every later commit must go on accepting.
//!
//! Each folder here is named after a release and was written by it. Never edit one to suit new code.

// The samples define types that they only partly use.
#![allow(dead_code)]

mod calling;
mod documented;

use std::fs;

use prompt_compiler::{Memory, Options};
use prompt_core::eval::bind::Extra;
use prompt_core::program::Variant;
use prompt_runtime::workflow::{Engine, FileStore, PlanRequest, json};
use serde_json::Value as Json;

include!("104f9c1/items.rs");

/// The released program, on what the macro makes of its sets today.
mod rebuilt {
    pub mod set {
        prompt_runtime::prompts!("tests/compat/fed1c6a/set");
    }
    mod registry {
        prompt_runtime::prompts!("tests/compat/fed1c6a/registry");
    }
    include!("fed1c6a/program.rs");
}

/// The wrong results that the release recorded, each with the right one.
const CORRECTED: [(&str, &str); 2] = [
    // `MarkerDetector::new` fired on "I will not write <done/> yet".
    ("\nfalse\ntrue\ntrue\nfalse\n", "\nfalse\nfalse\nfalse\nfalse\n"),
    // `limit(20)` kept three characters, to cut at a line end.
    (r"\n a\n[truncated]\n", r"\n a\nb , an[truncated]\n"),
];

fn assert_released_output(output: &str) {
    let mut released = include_str!("fed1c6a/output.txt").to_owned();
    for (wrong, right) in CORRECTED {
        assert_eq!(released.matches(wrong).count(), 1, "{wrong}");
        released = released.replace(wrong, right);
    }
    assert_same_lines(output, &released);
}

fn assert_same_lines(output: &str, released: &str) {
    // The releases did not tell OpenAI's Responses to forget the prompt.
    let output = output.replace(r#","store":false"#, "").replace(r#",\"store\":false"#, "");
    for (number, (line, wanted)) in output.lines().zip(released.lines()).enumerate() {
        assert_eq!(line, wanted, "line {} of output.txt", number + 1);
    }
    assert_eq!(output.len(), released.len());
}

#[test]
fn the_macro_gives_the_released_output() {
    assert_released_output(&rebuilt::output());
}

fn compile_unchecked(files: &Json) -> prompt_compiler::Compilation {
    let files = files.as_object().unwrap().iter().map(|(path, text)| (path, text.as_str().unwrap()));
    prompt_compiler::compile(&files.collect::<Memory>(), &Options::default())
}

fn compile(files: &Json) -> prompt_compiler::Compilation {
    let set = compile_unchecked(files);
    assert!(!set.has_errors(), "{:#?}", set.diagnostics);
    set
}

fn cases(lines: &str) -> impl Iterator<Item = Json> {
    lines.lines().map(|line| serde_json::from_str(line).unwrap())
}

#[test]
fn prompts_keep_their_fingerprints_types_and_text() {
    for case in cases(include_str!("fed1c6a/prompts.jsonl")) {
        // The release let this block cut off the closing quote of an untrusted value.
        if case["files"].to_string().contains("{% filter limit(4000) %}{{ u | tojson }}") {
            let found = compile_unchecked(&case["files"]).diagnostics;
            assert!(found.iter().any(|each| each.code.as_str() == "unescaped-untrusted"), "{case}");
            continue;
        }
        let set = compile(&case["files"]);
        let program = &set.prompts[0].program;
        let fingerprints = program.bodies.iter().map(|body| body.fingerprint.as_str());
        assert_eq!(fingerprints.collect::<Json>(), case["fingerprints"], "{case}");
        let variables = program.variables.iter().map(|field| format!("{}: {}", field.name, field.ty));
        assert_eq!(variables.collect::<Json>(), case["variables"], "{case}");
        let arguments = program.bind(case["values"].as_object().unwrap(), Extra::Ignore).unwrap();
        assert_eq!(program.render(Variant::default(), &arguments).unwrap(), case["text"], "{case}");
    }
}

#[test]
fn workflows_keep_their_fingerprints() {
    for case in cases(include_str!("fed1c6a/workflows.jsonl")) {
        assert_eq!(compile(&case["files"]).library.workflows[0].fingerprint, case["fingerprint"], "{case}");
    }
}

#[test]
fn stored_runs_open_and_carry_on() {
    let folder = tempfile::tempdir().unwrap();
    for entry in fs::read_dir("tests/compat/fed1c6a/runs").unwrap() {
        let entry = entry.unwrap();
        fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
    }
    let engine = Engine::new(rebuilt::set::workflows(), FileStore::new(folder.path()));
    let resume = |run: &str| engine.plan(PlanRequest::new("triage").resume(run)).unwrap();
    assert_eq!(resume("new").instruction.unwrap().step_id, "__driver_bootstrap");
    assert_eq!(resume("open").instruction.unwrap().input, json!({"text": "triage Crash é ui ann"}));
    assert!(engine.next("triage", "open", "say", &json!(null)).unwrap().done);
    assert!(resume("open").done && resume("finished").done);
}
