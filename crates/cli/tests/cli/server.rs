//! `promptc serve --http` on loopback, and a client for it. The service benchmark uses them too.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

/// It is killed when dropped.
pub struct Server {
    pub child: Child,
    address: String,
}

/// What the server answered.
pub struct Response {
    pub status: u16,
    pub body: Value,
}

impl Server {
    /// Serves the set in `dir`, with at most `files` file descriptors.
    pub fn start(dir: &Path, store: Option<&str>, files: usize) -> Self {
        let script = format!("ulimit -n {files}; exec \"$0\" serve . --http 127.0.0.1:0 --no-token");
        let mut command = Command::new("sh");
        command.args(["-c", &script, env!("CARGO_BIN_EXE_promptc")]).current_dir(dir).stderr(Stdio::piped());
        let mut child = command
            .env_remove("PROMPTC_TOKEN")
            .env("PROMPTC_STORE", store.unwrap_or_default())
            .spawn()
            .unwrap();
        let mut log = BufReader::new(child.stderr.take().unwrap()).lines();
        let line = log.next().unwrap().unwrap();
        let address = line.split("http://").nth(1).expect(&line).trim_end_matches("/mcp").to_owned();
        std::thread::spawn(move || log.count());
        Self { child, address }
    }

    pub fn connect(&self) -> TcpStream {
        TcpStream::connect(&self.address).unwrap()
    }

    /// Sends a request, and does not wait for its response.
    pub fn send(&self, body: &str) -> TcpStream {
        let head = "POST /mcp HTTP/1.1\r\nhost: localhost\r\nconnection: close\r\ncontent-type: application/json\r\naccept: application/json, text/event-stream";
        let mut stream = self.connect();
        // A refusal may come before the end of the body.
        let _ =
            stream.write_all(format!("{head}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes());
        stream
    }

    pub fn post(&self, body: &str) -> Response {
        Response::read(self.send(body))
    }

    /// A figure from `/proc`, such as `VmHWM` in `status`.
    pub fn figure(&self, file: &str, name: &str) -> u64 {
        let text = std::fs::read_to_string(format!("/proc/{}/{file}", self.child.id())).unwrap();
        let line = text.lines().find(|line| line.starts_with(name)).unwrap();
        line.split_whitespace().nth(1).unwrap().parse().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

impl Response {
    pub fn read(mut stream: TcpStream) -> Self {
        let mut text = String::new();
        let _ = stream.read_to_string(&mut text);
        let (head, body) = text.split_once("\r\n\r\n").unwrap();
        Self {
            status: head[9..12].parse().unwrap(),
            body: serde_json::from_str(body).unwrap_or_else(|_| body.into()),
        }
    }

    pub fn is_success(&self) -> bool {
        self.status == 200 && self.body["result"]["isError"] == false
    }
}

/// The request that starts `run` of the workflow `w`.
pub fn plan(run: &str) -> String {
    call("think_plan", &json!({"workflow": "w", "run_id": run}).to_string())
}

/// The request that reports a step. `snapshot` is JSON.
pub fn next(run: &str, step: usize, snapshot: &str) -> String {
    call(
        "think_next",
        &format!(
            r#"{{"workflow": "w", "run_id": "{run}", "step_id": "{step}", "result_snapshot": {snapshot}}}"#
        ),
    )
}

fn call(tool: &str, arguments: &str) -> String {
    format!(
        r#"{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {{"name": "{tool}", "arguments": {arguments}}}}}"#
    )
}

/// About `size` bytes of JSON in small objects, which take the most memory once parsed.
pub fn small_objects(size: usize) -> String {
    format!("[{}0]", r#"{"a":1},"#.repeat(size / 8))
}

/// Reports one step of 1.6 MB in each of 50 runs at once, and returns the server's peak memory in MiB.
pub fn peak_under_load(server: &Server) -> u64 {
    let snapshot = &small_objects(1_600_000);
    let call = |run: String| {
        assert!(server.post(&plan(&run)).is_success());
        let mut responses = (0..30).map(|_| server.post(&next(&run, 0, snapshot)));
        assert!(responses.find(|response| response.status != 503).unwrap().is_success());
    };
    std::thread::scope(|scope| (0..50).for_each(|run| drop(scope.spawn(move || call(format!("load{run}"))))));
    server.figure("status", "VmHWM") >> 10
}
