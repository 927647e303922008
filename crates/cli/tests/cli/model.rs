//! A stand-in model on the loopback address, which serves many calls at once.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

pub struct Model {
    /// The arguments that send `promptc` here.
    pub flags: String,
    calls: Arc<AtomicUsize>,
}

impl Model {
    /// `answer` gets the body, and gives the assistant's message. Its keys `status` and `model` are those of the response.
    pub fn start(answer: impl Fn(&str) -> Value + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let flags = format!("--api openai --url http://{}/v1", listener.local_addr().unwrap());
        let (calls, answer) = (Arc::new(AtomicUsize::new(0)), Arc::new(answer));
        let counted = calls.clone();
        std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let (calls, answer) = (counted.clone(), answer.clone());
                std::thread::spawn(move || serve(socket, &calls, &*answer));
            }
        });
        Self { flags, calls }
    }

    /// How many calls have come since this was last asked.
    pub fn calls(&self) -> usize {
        self.calls.swap(0, Ordering::SeqCst)
    }
}

fn serve(socket: TcpStream, calls: &AtomicUsize, answer: &dyn Fn(&str) -> Value) -> Option<()> {
    let mut socket = BufReader::new(socket);
    loop {
        let headers: Vec<String> =
            socket.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let mut body =
            vec![0; headers.iter().find_map(|line| line.strip_prefix("content-length: "))?.parse().ok()?];
        socket.read_exact(&mut body).ok()?;
        calls.fetch_add(1, Ordering::SeqCst);
        let message = answer(std::str::from_utf8(&body).ok()?);
        let json = json!({"model": message["model"], "choices": [{"message": message, "finish_reason": "stop"}], "usage": {"prompt_tokens": 7, "completion_tokens": 2}}).to_string();
        let response = format!(
            "HTTP/1.1 {} OK\r\ncontent-type: application/json\r\ncontent-length: {}\r\n\r\n{json}",
            message["status"].as_u64().unwrap_or(200),
            json.len()
        );
        socket.get_mut().write_all(response.as_bytes()).ok()?;
    }
}

pub fn says(text: &str) -> Value {
    json!({"content": text})
}
