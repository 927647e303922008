//! The agent against a scripted server.

#[path = "../../../tests/loopback/mod.rs"]
mod server;

use std::io::Write as _;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use server::{Server, streamed, streamed_call};

fn project() -> tempfile::TempDir {
    let outer = tempfile::tempdir().unwrap();
    std::fs::create_dir(outer.path().join("project")).unwrap();
    std::fs::write(outer.path().join("project/notes.txt"), "first\nThe port is 8080.\n").unwrap();
    std::fs::write(outer.path().join("other.txt"), "not for the model").unwrap();
    outer
}

fn chat(outer: &Path, server: &Server, more: &[&str], lines: &str) -> Output {
    let mut agent = Command::new(env!("CARGO_BIN_EXE_prompt-agent"));
    agent
        .args(["--url", &server.url, "--model", "m", "--folder", "project", "--chat", "chat.json"])
        .args(more);
    let mut agent = agent
        .current_dir(outer)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    agent.stdin.take().unwrap().write_all(lines.as_bytes()).unwrap();
    agent.wait_with_output().unwrap()
}

fn last_sent(server: &Server, at: usize) -> String {
    server.bodies()[at]["messages"].as_array().unwrap().last().unwrap()["content"]
        .as_str()
        .unwrap()
        .to_owned()
}

#[test]
fn it_calls_tools_inside_its_folder_until_it_can_reply() {
    let server = Server::start(vec![
        streamed_call("read_file", r#"{"path": "../other.txt"}"#, "tool_calls"),
        streamed_call("read_file", r#"{"path": "notes.txt", "first_line": "2"}"#, "tool_calls"),
        streamed("It is 8080.", Some("stop")),
    ]);
    let output = chat(project().path(), &server, &[], "Which port?\n");
    assert_eq!(String::from_utf8_lossy(&output.stdout), "It is 8080.\n", "{output:?}");
    assert_eq!(
        [last_sent(&server, 1), last_sent(&server, 2)],
        ["that is outside the project", "2: The port is 8080."]
    );
}

#[test]
fn it_resumes_an_unfinished_turn_and_falls_back_when_a_stream_breaks() {
    let outer = project();
    let call = streamed_call("read_file", r#"{"path": "notes.txt"}"#, "tool_calls");
    let output = chat(
        outer.path(),
        &Server::start(vec![call, streamed("It is", Some("length"))]),
        &[],
        "Which port?\n",
    );
    assert!(
        !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("cut off"),
        "{output:?}"
    );

    let (broken, fallback) =
        (Server::start(vec![streamed("It", None)]), Server::start(vec![streamed("8080.", Some("stop"))]));
    let output = chat(outer.path(), &broken, &["--fallback", &fallback.url], "");
    assert!(output.status.success() && output.stdout.ends_with(b"8080.\n"), "{output:?}");
    assert_eq!(last_sent(&fallback, 0), "1: first\n2: The port is 8080.");
}

#[test]
fn there_is_no_default_url() {
    let output = Command::new(env!("CARGO_BIN_EXE_prompt-agent"))
        .args(["--model", "m", "--folder", "."])
        .output()
        .unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("--url"));
}
