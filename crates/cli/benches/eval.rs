//! `promptc eval`: its rate against a model that takes 100 ms, and how a replay grows. It needs GNU time. Run it with `--profile release`, which is what users install.

#[path = "../tests/cli/model.rs"]
mod model;

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use model::{Model, says};
use serde_json::json;
use tempfile::TempDir;

const LATENCY: Duration = Duration::from_millis(100);
const JOBS: usize = 32;

fn set(cases: usize) -> TempDir {
    let dir = tempfile::tempdir().expect("a temporary folder");
    let rows: String =
        (0..cases).map(|number| format!("item {number},{}\n", ["cat", "dog"][number % 2])).collect();
    std::fs::create_dir(dir.path().join("_examples")).expect("a folder");
    std::fs::write(dir.path().join("_examples/p.csv"), format!("text,expect.label\n{rows}")).expect("a file");
    std::fs::write(
        dir.path().join("p.md"),
        "---\nreply: {label: enum(cat|dog)}\nrequest: {model: m}\n---\n{{ text }}",
    )
    .expect("a file");
    dir
}

/// Cases whose stub answers every call.
fn runs(cases: usize) -> TempDir {
    let dir = set(0);
    let case = |number| {
        format!("run {number}: {{vars: {{text: item {number}}}, tools: [{{name: read, output: Text.}}]}}\n")
    };
    std::fs::remove_file(dir.path().join("_examples/p.csv")).expect("a file");
    for (name, text) in [
        ("_examples/p.yml", (0..cases).map(case).collect::<String>()),
        ("prompts.toml", "[tools.read]\ndescription = 'Reads.'\nparams = {}".to_owned()),
        ("p.md", "---\nrequest: {model: m, tools: [read]}\n---\n{{ text }}".to_owned()),
    ] {
        std::fs::write(dir.path().join(name), text).expect("a file");
    }
    dir
}

/// The seconds and the peak kilobytes of one run.
fn measure(set: &Path, flags: &str) -> [f64; 2] {
    let mut command = Command::new("time");
    command
        .args(["-f", "%M", env!("CARGO_BIN_EXE_promptc"), "eval"])
        .arg(set)
        .args(flags.split(' '))
        .stdout(Stdio::null());
    let start = Instant::now();
    let output = command.output().expect("GNU time");
    assert!(output.status.success(), "{output:?}");
    [start.elapsed().as_secs_f64(), String::from_utf8_lossy(&output.stderr).trim().parse().expect("a size")]
}

fn main() {
    let answer = || says(r#"{"label": "cat"}"#);
    let slow = Model::start(move |_| {
        std::thread::sleep(LATENCY);
        answer()
    });
    let cases = 100 * JOBS;
    let [seconds, _] = measure(set(cases).path(), &format!("{} --jobs {JOBS}", slow.flags));
    let ideal = LATENCY.as_secs_f64() * (slow.calls() / JOBS) as f64;
    println!("{cases} cases with --jobs {JOBS}: {:.1}% of the ideal rate", 100.0 * ideal / seconds);

    let agent = Model::start(|body| {
        std::thread::sleep(LATENCY);
        let call = json!({"id": "c", "function": {"name": "read", "arguments": "{}"}});
        if body.matches("tool_call_id").count() < 4 { json!({"tool_calls": [call]}) } else { says("Done.") }
    });
    let [seconds, _] =
        measure(runs(20 * JOBS).path(), &format!("{} --jobs {JOBS} --min-score 1", agent.flags));
    let ideal = LATENCY.as_secs_f64() * (agent.calls() / JOBS) as f64;
    println!("{} runs of five rounds: {:.1}% of the ideal rate", 20 * JOBS, 100.0 * ideal / seconds);

    let quick = Model::start(move |_| answer());
    let [small, large] = [1_000, 10_000].map(|cases| {
        let dir = set(cases);
        measure(dir.path(), &format!("{} --jobs {JOBS}", quick.flags));
        let mut runs = [(); 5].map(|()| measure(dir.path(), "--api openai --offline"));
        runs.sort_by(|a, b| a[0].total_cmp(&b[0]));
        println!("a replay of {cases} cases: {:.3} s, {:.0} MiB", runs[2][0], runs[2][1] / 1024.0);
        runs[2]
    });
    println!("ten times the cases: time ×{:.1}, memory ×{:.1}", large[0] / small[0], large[1] / small[1]);
}
