//! The agent against a scripted server.

#[path = "../../../tests/loopback/mod.rs"]
mod server;

use std::process::{Command, Output};

use server::{Server, streamed, streamed_call};

fn run(server: &Server) -> Output {
    let outer = tempfile::tempdir().unwrap();
    let folder = outer.path().join("project");
    std::fs::create_dir(&folder).unwrap();
    std::fs::write(folder.join("notes.txt"), "first\nThe port is 8080.\n").unwrap();
    std::fs::write(outer.path().join("other.txt"), "not for the model").unwrap();
    let mut agent = Command::new(env!("CARGO_BIN_EXE_prompt-agent"));
    agent
        .args(["--url", &server.url, "--model", "m", "--turns", "4", "Which port?", "--folder"])
        .arg(folder)
        .output()
        .unwrap()
}

#[test]
fn it_calls_tools_until_the_marker_and_asks_again_for_a_bad_report() {
    let server = Server::start(vec![
        streamed_call("read_file", r#"{"path": "../other.txt"}"#, "tool_calls"),
        streamed("I will not write <task-complete/> yet.", Some("stop")),
        streamed_call("read_file", r#"{"path": "notes.txt", "first_line": "2"}"#, "tool_calls"),
        streamed("Found it.\n<task-complete/>\n", Some("stop")),
        streamed(r#"{"answer": "80", "sources": [], "confidence": "some"}"#, Some("stop")),
        streamed(
            r#"{"answer": "It is 8080.", "sources": [{"file": "notes.txt", "line": 2}], "confidence": "high"}"#,
            Some("stop"),
        ),
    ]);
    let output = run(&server);
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(
        printed.ends_with("\nIt is 8080.\nconfidence: high\nsource: notes.txt:2\n"),
        "{printed}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let last = |at: usize| {
        server.bodies()[at]["messages"].as_array().unwrap().last().unwrap()["content"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    assert_eq!(last(1), "that is outside the project");
    assert!(last(2).starts_with("Carry on. You have 2 more turns."));
    assert_eq!(last(3), "2: The port is 8080.");
    assert!(last(5).contains("`confidence`"));
}

#[test]
fn a_cut_off_or_broken_stream_is_an_error() {
    for (reason, cause) in [(Some("length"), "cut off"), (None, "stream broke")] {
        let output = run(&Server::start(vec![streamed("Done.\n<task-complete/>", reason)]));
        assert!(
            !output.status.success() && String::from_utf8_lossy(&output.stderr).contains(cause),
            "{output:?}"
        );
    }
}

#[test]
fn there_is_no_default_url() {
    let output = Command::new(env!("CARGO_BIN_EXE_prompt-agent"))
        .args(["--model", "m", "--folder", ".", "Why?"])
        .output()
        .unwrap();
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("--url"));
}
