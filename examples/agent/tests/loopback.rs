//! The agent against a server on loopback that streams scripted replies.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::process::{Command, Output};
use std::sync::mpsc;

use serde_json::{Value, json};

fn run(replies: &'static [&'static [&'static str]], limit: &str) -> (Output, Vec<Value>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1", listener.local_addr().unwrap());
    let (sender, requests) = mpsc::channel();
    std::thread::spawn(move || {
        for chunks in replies {
            let mut reader = BufReader::new(listener.accept().unwrap().0);
            let head: Vec<String> =
                reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
            assert_eq!(head[0], "POST /v1/chat/completions HTTP/1.1");
            let length = head
                .iter()
                .find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
            let mut body = vec![0; length.unwrap()];
            reader.read_exact(&mut body).unwrap();
            sender.send(serde_json::from_slice(&body).unwrap()).unwrap();
            let mut stream = reader.into_inner();
            write!(stream, "HTTP/1.1 200 OK\r\ncontent-type: text/event-stream\r\nconnection: close\r\n\r\n")
                .unwrap();
            for text in *chunks {
                let choices = json!([{"index": 0, "delta": {"content": text}}]);
                write!(stream, "data: {}\n\n", json!({"id": "c", "object": "chat.completion.chunk", "created": 0, "model": "m", "choices": choices})).unwrap();
            }
            write!(stream, "data: [DONE]\n\n").unwrap();
        }
    });
    let arguments = ["--url", &url, "--model", "m", "--max-iterations", limit, "Sort the list."];
    let output = Command::new(env!("CARGO_BIN_EXE_prompt-agent"))
        .args(arguments)
        .env("NO_PROXY", "127.0.0.1")
        .output()
        .unwrap();
    (output, requests.try_iter().collect())
}

#[test]
fn stops_at_a_marker_split_between_chunks() {
    let (output, requests) = run(&[&["Half ", "done."], &["Sorted. <task-", "complete/>"]], "5");
    assert!(output.status.success(), "{output:?}");
    assert_eq!(String::from_utf8_lossy(&output.stdout), "Half done.\nSorted. <task-complete/>\n");
    let suffix = "\n\nWhen nothing is left to do, end your reply with <task-complete/>.";
    let wanted = json!([
        {"role": "system", "content": "You finish one task over at most 5 replies. Make real progress in each."},
        {"role": "user", "content": format!("The task:\n\n```text\nSort the list.\n```{suffix}")},
        {"role": "assistant", "content": "Half done."},
        {"role": "user", "content": format!("This is reply 2 of 5. Carry on from where you stopped.{suffix}")},
    ]);
    assert_eq!((requests.len(), &requests[1]["messages"]), (2, &wanted));
}

#[test]
fn stops_at_the_iteration_limit() {
    let (output, requests) = run(&[&["a"], &["b"], &["c"]], "2");
    assert_eq!((output.status.code(), requests.len()), (Some(1), 2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("not finished in 2 iterations"));
}

#[test]
fn has_no_default_server() {
    let output =
        Command::new(env!("CARGO_BIN_EXE_prompt-agent")).args(["--model", "m", "task"]).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
}
