//! The bounds of the HTTP server. Every request goes to the test's own server on loopback.

use std::fs::File;
use std::process::Command;

use tempfile::TempDir;

use crate::folder;
use crate::server::{Response, Server, next, peak_under_load, plan, small_objects};

fn set() -> TempDir {
    folder(&[("workflows/w.yml", "steps: [{id: 0, call: t}, {id: 1, call: t}]")])
}

/// Takes the lock that starting the run `held` needs.
fn hold_lock(dir: &TempDir) -> File {
    let work = dir.path().join(".promptc/state/.work");
    std::fs::create_dir_all(&work).unwrap();
    let lock = File::create(work.join("w__held.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

#[test]
#[ignore = "takes a minute in a debug build"]
fn fifty_large_calls_at_once_stay_under_256_mib() {
    // The placeholder has each snapshot parsed.
    let dir = folder(&[(
        "workflows/w.yml",
        "steps: [{id: 0, call: t, capture_as: a}, {id: 1, call: t, input_template: '{{a.0}}'}]",
    )]);
    let server = Server::start(dir.path(), None, 512);
    assert!(server.post(&plan("r")).is_success());
    let oversized = server.post(&next("r", 0, &small_objects(14_000_000)));
    assert!(!oversized.is_success() && oversized.body.to_string().contains("8 MiB"), "{}", oversized.body);
    let peak = peak_under_load(&server);
    assert!(peak < 256, "{peak} MiB");
}

#[test]
fn more_idle_connections_than_files_keep_no_client_out() {
    let dir = set();
    let server = Server::start(dir.path(), None, 64);
    let _idle: Vec<_> = (0..200).map(|_| server.connect()).collect();
    assert!(server.post(&plan("r")).is_success());
}

#[test]
fn a_held_lock_fails_its_own_calls_only() {
    let dir = set();
    let (server, _lock) = (Server::start(dir.path(), None, 512), hold_lock(&dir));
    let waiting: Vec<_> = (0..40).map(|_| server.send(&plan("held"))).collect();
    assert!(server.post(&plan("free")).is_success());
    for response in waiting.into_iter().map(Response::read) {
        assert!(!response.is_success() && response.body.to_string().contains("lock"), "{}", response.body);
    }
}

#[test]
fn sigterm_lets_a_call_finish() {
    let dir = set();
    let (mut server, lock) = (Server::start(dir.path(), None, 512), hold_lock(&dir));
    let waiting = server.send(&plan("held"));
    assert!(server.post(&plan("free")).is_success());
    assert!(
        Command::new("sh").args(["-c", &format!("kill {}", server.child.id())]).status().unwrap().success()
    );
    std::thread::sleep(std::time::Duration::from_millis(100));
    drop(lock);
    assert!(Response::read(waiting).is_success());
    assert!(server.child.wait().unwrap().success());
}

#[test]
fn a_batch_is_answered() {
    let dir = set();
    let server = Server::start(dir.path(), None, 512);
    let answers =
        server.post(&format!(r#"[{}, {{"jsonrpc": "2.0", "id": 2, "method": "none"}}]"#, plan("r"))).body;
    assert!(answers[0]["result"]["isError"] == false && answers[1]["error"]["code"] == -32601, "{answers}");
}
