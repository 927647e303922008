//! `promptc serve` over HTTP: `.ci/with-postgres cargo bench -p prompt-cli --bench service`. It needs Linux.

#[path = "../tests/cli/server.rs"]
mod server;

use std::process::Command;
use std::time::Instant;

use server::{Server, next, peak_under_load, plan, small_objects};

const STEPS: usize = 200;
const RUNS: usize = 15;
const CLIENTS: usize = 8;

fn main() {
    let dir = tempfile::tempdir().expect("a temporary folder");
    let step = |id: usize| {
        let input = id.checked_sub(1).map(|last| format!(", input_template: '{{{{c{last}.id}}}}'"));
        format!("- {{id: {id}, call: t, capture_as: c{id}{}}}\n", input.unwrap_or_default())
    };
    let workflow = format!("steps:\n{}", (0..=STEPS).map(step).collect::<String>());
    std::fs::create_dir(dir.path().join("workflows")).expect("a folder");
    std::fs::write(dir.path().join("workflows/w.yml"), workflow).expect("a file");
    let start = |store: Option<&str>| Server::start(dir.path(), store, 512);

    let server = start(None);
    long_runs("files", &server, || server.figure("io", "wchar"));
    let server = start(None);
    println!("50 calls of 1.6 MB at once: {} MiB", peak_under_load(&server));
    let oversized = next("load0", 1, &small_objects(14_000_000));
    let clock = Instant::now();
    assert!(!server.post(&oversized).is_success());
    println!("a 14 MB snapshot is refused in {:.2?}", clock.elapsed());

    let url = std::env::var("TEST_POSTGRES").expect("the rest needs .ci/with-postgres");
    let servers = [start(Some(&url)), start(Some(&url))];
    long_runs("PostgreSQL", &servers[0], || log_position(&url));
    throughput(&servers[..1]);
    throughput(&servers);
}

/// How many bytes the database has written to its log.
fn log_position(url: &str) -> u64 {
    let output =
        Command::new("psql").args([url, "-Atc", "SELECT pg_current_wal_insert_lsn() - '0/0'"]).output();
    String::from_utf8_lossy(&output.expect("psql").stdout).trim().parse().expect("a number")
}

struct Cost {
    seconds: f64,
    bytes: f64,
}

fn median(costs: &[Cost], figure: fn(&Cost) -> f64) -> f64 {
    let mut figures: Vec<f64> = costs.iter().map(figure).collect();
    figures.sort_by(f64::total_cmp);
    figures[figures.len() / 2]
}

fn long_runs(store: &str, server: &Server, written: impl Fn() -> u64) {
    // Digits in no order, so that the database cannot compress them away.
    let noise: String = (0..3500_u64)
        .map(|at| format!("{:016x}", at.wrapping_mul(0x9E37_79B9_7F4A_7C15).wrapping_pow(3)))
        .collect();
    let snapshot = format!(r#"{{"id": 1, "text": "{noise}"}}"#);
    let (mut early, mut late) = (Vec::new(), Vec::new());
    for run in (0..RUNS).map(|run| format!("long{run}")) {
        assert!(server.post(&plan(&run)).is_success());
        for step in 0..STEPS {
            let report = || assert!(server.post(&next(&run, step, &snapshot)).is_success());
            if step + 1 != 10 && step + 1 != STEPS {
                report();
                continue;
            }
            let (before, clock) = (written(), Instant::now());
            report();
            let cost = Cost { seconds: clock.elapsed().as_secs_f64(), bytes: (written() - before) as f64 };
            if step + 1 == STEPS { late.push(cost) } else { early.push(cost) }
        }
    }
    let ratio = |figure: fn(&Cost) -> f64| median(&late, figure) / median(&early, figure);
    println!(
        "{store}: step {STEPS} takes {:.1} ms and writes {:.0} bytes; over step 10, {:.2} and {:.2}",
        median(&late, |cost| cost.seconds) * 1000.0,
        median(&late, |cost| cost.bytes),
        ratio(|cost| cost.seconds),
        ratio(|cost| cost.bytes),
    );
}

/// Each client sends its steps to the servers in turn.
fn throughput(servers: &[Server]) {
    let client = |number: usize| {
        let run = format!("client{number}of{}", servers.len());
        assert!(servers[0].post(&plan(&run)).is_success());
        for (step, server) in servers.iter().cycle().take(STEPS).enumerate() {
            assert!(server.post(&next(&run, step, r#"{"id": 1}"#)).is_success());
        }
    };
    let clock = Instant::now();
    std::thread::scope(|scope| (0..CLIENTS).for_each(|number| drop(scope.spawn(move || client(number)))));
    let rate = (CLIENTS * STEPS) as f64 / clock.elapsed().as_secs_f64();
    println!("{} on one database: {rate:.0} steps a second", servers.len());
}
