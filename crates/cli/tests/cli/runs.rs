//! Cases that score a whole run.

use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::evals::{recordings, report};
use crate::model::{Model, says};
use crate::{command, folder, run};

fn set(cases: &str) -> TempDir {
    folder(&[
        (
            "prompts.toml",
            "[request]\nmodel = 'm'\n[tools.read]\ndescription = 'Reads.'\nparams = {path = 'str'}",
        ),
        ("p.md", "---\nrequest: {tools: [read]}\n---\n{{ task }}"),
        (
            "j.md",
            "---\nreply: {pass: bool}\n---\n{% history %}{% message 'user' %}Judge {{ output }} by {{ reference }}{% endmessage %}",
        ),
        (if cases.starts_with("task,") { "_examples/p.csv" } else { "_examples/p.yml" }, cases),
    ])
}

/// It reads the files 0, 1 and 2, and then replies.
fn agent(body: &str) -> Value {
    let round = body.matches("tool_call_id").count();
    let call = json!({"id": "c", "function": {"name": "read", "arguments": json!({"path": round.to_string()}).to_string()}});
    match round {
        _ if body.contains("Judge") => {
            says(&json!({"pass": body.contains("by right") && round == 3}).to_string())
        }
        0..3 => json!({"tool_calls": [call]}),
        _ => says("Done."),
    }
}

#[test]
fn each_check_of_a_run_fails_with_its_cause() {
    let model = Model::start(agent);
    for (checks, cause) in [
        (
            "tools: [{name: read, error: No.}], expect_calls: [{name: read, arguments: {path: '2'}}], expect: {$any: [A, Done.]}",
            None,
        ),
        (
            "tools: [{name: read, arguments: {path: {$any: ['0', '1']}}, output: {a: 1}}]",
            Some("no stub answers"),
        ),
        (
            "tools: [{name: read, output: A}], forbid_calls: [{name: read, arguments: {path: '1'}}]",
            Some("forbidden"),
        ),
        ("forbid_calls: [{name: read}]", Some("forbidden")),
        ("tools: [{name: read, output: A}], max_rounds: 3", Some("`max_rounds`, which is 3")),
        (
            "tools: [{name: read, output: A}], expect_calls: [{name: read, arguments: {path: '9'}}]",
            Some("`path`"),
        ),
    ] {
        let report = report(&set(&format!("one: {{vars: {{task: Go}}, {checks}}}")), &model.flags);
        let found = report["failures"][0]["cause"].as_str();
        assert!(
            found.is_some() == cause.is_some()
                && found.unwrap_or_default().contains(cause.unwrap_or_default()),
            "{checks}: {report}"
        );
    }
    let (_, printed, _) = run(
        &set("one: {vars: {task: Go}, tools: [{name: read, output: A}], expect: B}"),
        &format!("eval . {}", model.flags),
    );
    assert!(printed.contains("round 3: read({\"path\":\"2\"})\n    got: A\n  round 4: Done."), "{printed}");
}

#[test]
fn a_row_can_have_stubs_and_a_reference_for_its_judge() {
    let row = |reference| format!(r#"Go,"[{{""name"": ""read"", ""output"": ""A""}}]",j,{reference}"#);
    let report = report(
        &set(&["task,tools,judge,reference".to_owned(), row("right"), row("wrong")].join("\n")),
        &Model::start(agent).flags,
    );
    assert_eq!((&report["passed"], &report["failed"]), (&json!(1), &json!(1)), "{report}");
}

#[test]
fn a_check_that_cannot_work_is_an_error() {
    for (checks, cause) in [
        ("tools: [{name: read}]", "either an `output` or an `error`"),
        ("expect: A, max_rounds: 2", "has one round"),
        ("tools: [], max_rounds: 0", "from 1 to"),
        ("tools: [], expect_calls: []", "checks nothing"),
        ("expect: {$any: []}", "takes a list"),
        ("tools: {name: read}", "must be a list"),
    ] {
        let (status, printed, log) = run(&set(&format!("one: {{vars: {{task: Go}}, {checks}}}")), "check .");
        assert!(status == 1 && (printed + &log).contains(cause), "{checks}");
    }
}

#[test]
fn a_kill_loses_no_finished_round_and_pruning_keeps_them_all() {
    let model = Model::start(|body| {
        std::thread::sleep(Duration::from_millis(100));
        agent(body)
    });
    let dir = set("one: {vars: {task: Go}, tools: [{name: read, output: A}]}");
    let mut child = command(dir.path(), &format!("eval . {}", model.flags)).spawn().unwrap();
    while recordings(&dir).len() < 2 {
        assert!(child.try_wait().unwrap().is_none());
    }
    child.kill().unwrap();
    child.wait().unwrap();
    let kept = recordings(&dir).len();
    let resumed = report(&dir, &format!("--prune {}", model.flags));
    assert_eq!(
        (&resumed["replayed"], &resumed["called"], recordings(&dir).len()),
        (&json!(kept), &json!(4 - kept), 4)
    );
}
