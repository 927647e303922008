//! Servers killed at random moments, and servers racing on one run.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Barrier, Once};
use std::time::Duration;

use prompt_runtime::workflow::{FileStore, PostgresStore, Runs};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{command, database, folder};

struct Client {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// How often a call to plan has found the database down.
    outages: usize,
}

impl Client {
    fn start(mut command: Command) -> (Child, Self) {
        let mut child = command.stderr(Stdio::null()).spawn().unwrap();
        let mut client = Self {
            input: child.stdin.take().unwrap(),
            output: BufReader::new(child.stdout.take().unwrap()),
            outages: 0,
        };
        client.request("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}})).unwrap();
        writeln!(client.input, "{}", json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
            .unwrap();
        (child, client)
    }

    /// `None` once the server is gone.
    fn request(&mut self, method: &str, params: Value) -> Option<Value> {
        self.input
            .write_all(
                format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
                    .as_bytes(),
            )
            .ok()?;
        let mut line = String::new();
        self.output.read_line(&mut line).ok()?;
        Some(serde_json::from_str::<Value>(&line).ok()?["result"].take())
    }

    fn plan(&mut self, fresh: bool) -> Option<usize> {
        let result = self.request("tools/call", json!({"name": "think_plan", "arguments": {"workflow": "w", "run_id": "r", "start_fresh": fresh}}))?;
        if result["isError"] == true && result.to_string().contains("PostgreSQL") {
            std::thread::sleep(Duration::from_millis(50));
            self.outages += 1;
            assert!(self.outages < 600, "{result}");
            return self.plan(fresh);
        }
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

/// A set with one planned run, in its folder or in a database.
struct Planned {
    dir: TempDir,
    url: Option<String>,
}

impl Planned {
    fn new(steps: usize, url: Option<String>) -> Self {
        let steps: String = (0..steps).map(|id| format!("- {{id: {id}, call: t}}\n")).collect();
        let planned = Self { dir: folder(&[("workflows/w.yml", &format!("steps:\n{steps}"))]), url };
        planned.with_server(|client| client.plan(true).unwrap());
        planned
    }

    fn start(&self) -> (Child, Client) {
        let mut serve = command(self.dir.path(), "serve .");
        serve.envs(self.url.iter().map(|url| ("PROMPTC_STORE", url)));
        Client::start(serve)
    }

    fn with_server<T>(&self, work: impl FnOnce(&mut Client) -> T) -> T {
        let (mut child, mut client) = self.start();
        let result = work(&mut client);
        drop(client);
        assert!(child.wait().unwrap().success());
        result
    }

    fn recorded(&self) -> Vec<Value> {
        let runs = match &self.url {
            Some(url) => Runs::new(PostgresStore::connect(url).unwrap()),
            None => Runs::new(FileStore::new(self.dir.path().join(".promptc/state"))),
        };
        runs.show("w__r").unwrap()["steps"]
            .as_array()
            .unwrap()
            .iter()
            .map(|step| step["snapshot"].clone())
            .collect()
    }

    /// Stops the database as a crash would, and starts it again.
    fn restart_database(&self) {
        if self.url.is_some() {
            let restart = std::env::var("TEST_POSTGRES_RESTART").unwrap();
            assert!(Command::new("sh").args(["-c", &restart]).status().unwrap().success());
        }
    }
}

#[test]
fn no_acknowledged_step_is_lost_in_200_kills() {
    kill(&Planned::new(400, None));
}

#[test]
#[ignore = "needs .ci/with-postgres"]
fn no_acknowledged_step_is_lost_in_200_kills_on_postgres() {
    kill(&Planned::new(400, Some(database("kills"))));
}

#[test]
fn eight_racing_processes_record_each_step_once() {
    race(&Planned::new(200, None));
}

#[test]
#[ignore = "needs .ci/with-postgres"]
fn eight_racing_processes_record_each_step_once_while_postgres_restarts() {
    let outages = race(&Planned::new(200, Some(database("races"))));
    assert!(outages > 0, "no server met the restart");
}

fn kill(run: &Planned) {
    // More than the fastest disk takes before the kill.
    const STEPS: usize = 300;
    let (mut random, mut interrupted, mut stored) = (7_u64, 0, 0);
    for round in 0..200 {
        let (mut child, mut client) = run.start();
        let first = client.plan(stored > 60).unwrap();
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
        if round == 100 {
            run.restart_database();
        }
        let steps = run.recorded();
        stored = steps.len();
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

/// Returns how often a racer found the database down.
fn race(run: &Planned) -> usize {
    let (barrier, restart, outages) = (Barrier::new(8), Once::new(), AtomicUsize::new(0));
    let race = |racer: usize| {
        run.with_server(|client| {
            barrier.wait();
            let mut won = Vec::new();
            while let Some(step) = client.plan(false) {
                if racer == 0 && step >= 60 {
                    restart.call_once(|| run.restart_database());
                }
                won.extend(client.next(step, json!(racer)).unwrap().then_some((step, racer)));
            }
            outages.fetch_add(client.outages, Ordering::Relaxed);
            won
        })
    };
    let wins: Vec<(usize, usize)> = std::thread::scope(|scope| {
        let racers: Vec<_> = (0..8).map(|racer| scope.spawn(move || race(racer))).collect();
        racers.into_iter().flat_map(|racer| racer.join().unwrap()).collect()
    });
    let (recorded, winners) = (run.recorded(), BTreeMap::from_iter(wins.iter().copied()));
    assert_eq!((recorded.len(), winners.len()), (200, wins.len()), "a step is missing, or was won twice");
    assert!(winners.iter().all(|(step, racer)| recorded[*step] == *racer));
    // Only the crash can swallow an acknowledgement, and then one for each racer.
    assert!(wins.len() >= if run.url.is_some() { 192 } else { 200 }, "{} acknowledged", wins.len());
    outages.into_inner()
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_leaves_the_run_whole() {
    let run = Planned::new(2, None);
    let mut limited = Command::new("sh");
    limited.args(["-c", "trap '' XFSZ; ulimit -f 8; exec \"$0\" serve .", env!("CARGO_BIN_EXE_promptc")]);
    limited
        .env_remove("PROMPTC_STORE")
        .current_dir(run.dir.path())
        .stdin(Stdio::piped())
        .stdout(Stdio::piped());
    let (mut child, mut client) = Client::start(limited);
    assert_eq!(client.next(0, json!("x".repeat(100_000))), Some(false));
    assert_eq!(client.next(0, json!("small")), Some(true));
    drop(client);
    child.wait().unwrap();
    assert_eq!(run.recorded(), ["small"]);
}
