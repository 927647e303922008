//! What `104f9c1` documented and stored.

use std::path::Path;

use prompt_runtime::workflow::{Engine, FileStore, PlanRequest, RunState, Runs, json};

#[allow(dead_code, unused_imports, clippy::all)]
mod released {
    pub mod samples {
        include!("104f9c1/samples.rs");
    }
    include!("104f9c1/program.rs");
}

#[test]
fn the_documented_program_gives_the_released_output() {
    // The release sent Gemini a call with no signature, which Gemini 3 refuses.
    let call = r#"\"args\":{\"path\":\"a\"}}"#;
    let signed = format!(r#"{call},\"thoughtSignature\":\"skip_thought_signature_validator\""#);
    super::assert_same_lines(&released::output(), &include_str!("104f9c1/output.txt").replace(call, &signed));
}

fn copy(from: &Path, to: &Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in from.read_dir().unwrap().map(Result::unwrap) {
        let target = to.join(entry.file_name());
        if entry.path().is_dir() {
            copy(&entry.path(), &target)
        } else {
            _ = std::fs::copy(entry.path(), target).unwrap()
        }
    }
}

#[test]
fn runs_in_format_2_open_whole_and_carry_on() {
    for layout in ["apart", "whole"] {
        let folder = tempfile::tempdir().unwrap();
        copy(&Path::new("tests/compat/104f9c1/runs").join(layout), folder.path());
        let store = || FileStore::new(folder.path());
        let (engine, runs) =
            (Engine::new(released::samples::workflows::prompts::workflows(), store()), Runs::new(store()));
        let states: Vec<_> =
            runs.list().unwrap().into_iter().map(|run| (run.state, run.steps_done)).collect();
        assert_eq!(states, [(RunState::Finished, 2), (RunState::Open, 0), (RunState::Open, 1)], "{layout}");

        let resume = |run: &str| engine.plan(PlanRequest::new("summarize").resume(run)).unwrap();
        assert_eq!(resume("new").instruction.unwrap().input, json!({"key": "A-1"}));
        assert_eq!(resume("open").instruction.unwrap().input, json!({"text": "A-1: Crash é"}));
        let before = runs.show("summarize__open").unwrap();
        assert!(engine.next("summarize", "open", "say", &json!("said")).unwrap().done);
        assert!(engine.next("summarize", "finished", "say", &json!("said")).unwrap().done);
        let after = runs.show("summarize__open").unwrap();
        for kept in ["/params", "/started_at", "/fingerprint", "/steps/0"] {
            assert_eq!(after.pointer(kept).unwrap(), before.pointer(kept).unwrap(), "{layout}: {kept}");
        }
        assert_eq!(after["steps"][1]["snapshot"], "said");
    }
}
