//! Servers killed at random moments, and servers racing on one run.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{command, folder};

struct Client(ChildStdin, BufReader<ChildStdout>);

impl Client {
    fn start(mut command: Command) -> (Child, Self) {
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let mut client = Self(child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        client.request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}})).unwrap();
        writeln!(client.0, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"})).unwrap();
        (child, client)
    }

    /// `None` once the server is gone.
    fn request(&mut self, method: &str, params: Value) -> Option<Value> {
        self.0
            .write_all(
                format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
                    .as_bytes(),
            )
            .ok()?;
        let mut line = String::new();
        self.1.read_line(&mut line).ok()?;
        Some(serde_json::from_str::<Value>(&line).ok()?["result"].take())
    }

    fn plan(&mut self, fresh: bool) -> Option<usize> {
        let result = self.request("tools/call", json!({"name": "think_plan", "arguments": {"workflow": "w", "run_id": "r", "start_fresh": fresh}}))?;
        assert_eq!(result["isError"], false, "{result}");
        result["structuredContent"]["instruction"]["step_id"].as_str()?.parse().ok()
    }

    /// Whether the step was acknowledged.
    fn next(&mut self, step: usize, snapshot: Value) -> Option<bool> {
        let arguments = json!({"workflow": "w", "run_id": "r", "step_id": step, "result_snapshot": snapshot});
        Some(
            self.request("tools/call", json!({"name": "think.next", "arguments": arguments}))?["isError"]
                == false,
        )
    }
}

fn planned(steps: usize) -> TempDir {
    let dir = folder(&[(
        "workflows/w.yml",
        &format!("steps:\n{}", (0..steps).map(|id| format!("- {{id: {id}, call: t}}\n")).collect::<String>()),
    )]);
    with_server(&dir, |client| client.plan(true).unwrap());
    dir
}

fn with_server<T>(dir: &TempDir, work: impl FnOnce(&mut Client) -> T) -> T {
    let (mut child, mut client) = Client::start(command(dir.path(), "serve ."));
    let result = work(&mut client);
    drop(client);
    assert!(child.wait().unwrap().success());
    result
}

fn recorded(dir: &TempDir) -> Vec<Value> {
    let run: Value =
        serde_json::from_slice(&std::fs::read(dir.path().join(".promptc/state/w__r.json")).unwrap()).unwrap();
    run["steps"].as_array().unwrap().iter().map(|step| step["snapshot"].clone()).collect()
}

#[test]
fn no_acknowledged_step_is_lost_in_200_kills() {
    // More than the fastest disk takes before the kill.
    const STEPS: usize = 300;
    let (dir, mut random, mut interrupted) = (planned(400), 7_u64, 0);
    for _ in 0..200 {
        let (mut child, mut client) = Client::start(command(dir.path(), "serve ."));
        let first = client.plan(recorded(&dir).len() > 60).unwrap();
        // One step before the clock starts, so that a slow disk cannot leave the test with nothing to check.
        assert_eq!(client.next(first, json!(first)), Some(true));
        random = random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let killer = std::thread::spawn(move || {
            std::thread::sleep(Duration::from_micros((random >> 33) % 10_000));
            child.kill().and_then(|()| child.wait()).unwrap();
        });
        let acknowledged = (first + 1..first + STEPS)
            .take_while(|step| client.next(*step, json!(step)) == Some(true))
            .last()
            .unwrap_or(first)
            + 1;
        killer.join().unwrap();
        let steps = recorded(&dir);
        assert!(
            (acknowledged..=acknowledged + 1).contains(&steps.len()),
            "{acknowledged} acknowledged, {} on disk",
            steps.len()
        );
        assert!(steps.iter().enumerate().all(|(step, snapshot)| *snapshot == step));
        interrupted += usize::from(acknowledged < first + STEPS);
    }
    // A kill after the last step shows nothing, so most must have cut a call short.
    assert!(interrupted >= 100, "only {interrupted} kills came during a step");
}

#[test]
fn eight_racing_processes_record_each_step_once() {
    let (dir, barrier) = (&planned(200), &std::sync::Barrier::new(8));
    let race = |racer: usize| {
        with_server(dir, |client| {
            barrier.wait();
            let mut won = Vec::new();
            while let Some(step) = client.plan(false) {
                won.extend(client.next(step, json!(racer)).unwrap().then_some((step, racer)));
            }
            won
        })
    };
    let wins: Vec<(usize, usize)> = std::thread::scope(|scope| {
        let racers: Vec<_> = (0..8).map(|racer| scope.spawn(move || race(racer))).collect();
        racers.into_iter().flat_map(|racer| racer.join().unwrap()).collect()
    });
    assert_eq!(wins.len(), 200);
    assert_eq!(
        recorded(dir),
        wins.into_iter().collect::<BTreeMap<_, _>>().into_values().map(Value::from).collect::<Vec<_>>()
    );
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_leaves_the_run_whole() {
    let dir = planned(2);
    let mut limited = Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$0\" serve .", env!("CARGO_BIN_EXE_promptc")]);
    limited.current_dir(dir.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
    let (mut child, mut client) = Client::start(limited);
    assert_eq!(client.next(0, json!("x".repeat(100_000))), Some(false));
    assert_eq!(client.next(0, json!("small")), Some(true));
    drop(client);
    child.wait().unwrap();
    assert_eq!(recorded(&dir), ["small"]);
}
