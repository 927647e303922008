//! Runs a workflow to its end, playing the client's part.

use prompt_runtime::workflow::{Engine, Error, MemoryStore, json};

mod triage {
    prompt_runtime::prompts!("prompts/triage");
}

fn main() -> Result<(), Error> {
    let engine = Engine::new(triage::workflows(), MemoryStore::new());
    let mut progress = engine.plan(triage::TriageIssueParams { issue: 42, similar: None })?;
    while let Some(step) = progress.instruction {
        println!("{}: {} {}", step.step_id, step.call, step.input);
        let result = match step.call.as_str() {
            "tracker.get_issue" => json!({"title": "Crash on empty input", "body": "It panics."}),
            "tracker.search" => json!([7, 19]),
            "analysis.classify" => json!({"kind": "bug", "priority": 1}),
            _ => json!({}),
        };
        progress = engine.next("triage_issue", &progress.run_id, &step.step_id, &result)?;
    }
    println!("{}", progress.summary.unwrap_or_default());
    Ok(())
}
