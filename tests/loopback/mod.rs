//! A server on the loopback address that gives scripted responses, and keeps the bodies that it is sent.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

pub struct Server {
    pub url: String,
    bodies: Arc<Mutex<Vec<Value>>>,
}

impl Server {
    /// A response that starts with `{` is JSON, and any other a stream of events. An empty one never comes.
    pub fn start(responses: Vec<String>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server =
            Self { url: format!("http://{}/v1/", listener.local_addr().unwrap()), bodies: Arc::default() };
        let bodies = server.bodies.clone();
        std::thread::spawn(move || {
            for (response, socket) in responses.into_iter().zip(listener.incoming()) {
                let mut socket = BufReader::new(socket.unwrap());
                let headers: Vec<String> = socket
                    .by_ref()
                    .lines()
                    .map(|line| line.unwrap().to_lowercase())
                    .take_while(|line| !line.is_empty())
                    .collect();
                let length = headers.iter().find_map(|line| line.strip_prefix("content-length: ")).unwrap();
                let mut body = vec![0; length.parse().unwrap()];
                socket.read_exact(&mut body).unwrap();
                bodies.lock().unwrap().push(serde_json::from_slice(&body).unwrap());
                if response.is_empty() {
                    let _ = socket.read(&mut [0]);
                    continue;
                }
                let kind = if response.starts_with('{') { "application/json" } else { "text/event-stream" };
                write!(
                    socket.get_mut(),
                    "HTTP/1.1 200 OK\r\ncontent-type: {kind}\r\nconnection: close\r\n\r\n{response}"
                )
                .unwrap();
            }
        });
        server
    }

    pub fn bodies(&self) -> Vec<Value> {
        self.bodies.lock().unwrap().clone()
    }
}

fn events(deltas: impl Iterator<Item = Value>, reason: Option<&str>) -> String {
    let event = |delta: Value, reason: Option<&str>| {
        format!(
            "data: {}\n\n",
            json!({ "choices": [{ "index": 0, "delta": delta, "finish_reason": reason }] })
        )
    };
    let end = reason.map(|reason| event(json!({}), Some(reason)) + "data: [DONE]\n\n");
    deltas.map(|delta| event(delta, None)).chain(end).collect()
}

/// OpenAI's stream of `text`. With no `reason`, it breaks off.
pub fn streamed(text: &str, reason: Option<&str>) -> String {
    events(
        text.as_bytes().chunks(5).map(|chunk| json!({ "content": std::str::from_utf8(chunk).unwrap() })),
        reason,
    )
}

pub fn streamed_call(name: &str, arguments: &str, reason: &str) -> String {
    let call = json!({ "index": 0, "id": "call_1", "type": "function", "function": { "name": name, "arguments": arguments } });
    events([json!({ "tool_calls": [call] })].into_iter(), Some(reason))
}
