//! The connections of `promptc preview`. The page itself is tested in `tests/preview`.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;
use std::time::Duration;

use tempfile::TempDir;

use super::{command, folder};

/// Only so that a hang fails the test.
const PATIENCE: Duration = Duration::from_secs(30);

/// It is killed when dropped.
struct Preview {
    child: Child,
    address: String,
    token: String,
    set: TempDir,
}

impl Preview {
    fn start() -> Self {
        Self::with(|set| command(set, "preview . --port 0 --no-open"))
    }

    fn with(command: impl FnOnce(&std::path::Path) -> std::process::Command) -> Self {
        let set = folder(&[("p.md", "Hi {{ who }}"), ("_examples/p.yml", "one: {vars: {who: Ann}}\n")]);
        let mut child =
            command(set.path()).current_dir(&set).stdout(std::process::Stdio::piped()).spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let parts: Vec<&str> = url.split('/').collect();
        Self { child, address: parts[2].to_owned(), token: parts[3].to_owned(), set }
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_write_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    /// Asks for a search, with `length` as the stated size of the body.
    fn post(&self, host: &str, length: usize, body: &[u8]) -> TcpStream {
        self.post_to(&format!("/{}/api/search", self.token), host, length, body)
    }

    fn post_to(&self, path: &str, host: &str, length: usize, body: &[u8]) -> TcpStream {
        let head = format!(
            "POST {path} HTTP/1.1\r\nhost: {host}\r\ncontent-type: application/json\r\ncontent-length: {length}\r\n\r\n"
        );
        let mut stream = self.connect();
        stream.write_all(&[head.as_bytes(), body].concat()).unwrap();
        stream
    }
}

impl Drop for Preview {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

fn status(mut stream: &TcpStream) -> u16 {
    let mut start = [0; "HTTP/1.1 200".len()];
    stream.read_exact(&mut start).expect("no response came");
    str::from_utf8(&start[9..]).unwrap().parse().unwrap()
}

/// A browser opens several at once, and keeps them all open.
#[test]
fn every_connection_of_a_burst_is_answered() {
    for _ in 0..20 {
        let preview = Preview::start();
        let streams: Vec<_> = (0..8).map(|_| preview.connect()).collect();
        for mut stream in &streams {
            stream
                .write_all(
                    format!("GET /{}/app.js HTTP/1.1\r\nhost: localhost\r\n\r\n", preview.token).as_bytes(),
                )
                .unwrap();
        }
        assert_eq!(streams.iter().map(status).collect::<Vec<_>>(), [200; 8]);
    }
}

#[test]
fn a_body_that_stalls_holds_up_no_other_request() {
    let preview = Preview::start();
    let mut stalled = preview.post("localhost", 5000, b"{");
    for _ in 0..3 {
        assert_eq!(status(&preview.post("localhost", 2, b"{}")), 200);
    }
    stalled.write_all(format!("{:>4999}", "}").as_bytes()).unwrap();
    assert_eq!(status(&stalled), 200);
}

#[test]
fn a_refusal_reaches_a_client_that_sends_everything_first() {
    let preview = Preview::start();
    let large = vec![b' '; 64 << 20];
    assert_eq!(status(&preview.post("localhost", large.len(), &large)), 413);
    assert_eq!(status(&preview.post("elsewhere.example", 2, b"{}")), 403);
    assert_eq!(status(&preview.post("localhost", 2, b"\xff}")), 422);
}

#[test]
fn a_body_past_the_limit_is_refused_before_it_comes() {
    let preview = Preview::start();
    assert_eq!(status(&preview.post("localhost", (32 << 20) + 1, b"{")), 413);
}

#[cfg(unix)]
#[test]
fn a_save_needs_the_token_and_keeps_the_file_if_it_fails() {
    let preview = Preview::with(|_| crate::writes::on_full_disk("preview . --port 0 --no-open"));
    let saved = || std::fs::read_to_string(preview.set.path().join("_examples/p.yml")).unwrap();
    let save = |token: &str, length: usize| {
        let body = format!(r#"{{"id": "p", "name": "two", "values": {{"who": "{}"}}}}"#, "a".repeat(length));
        status(&preview.post_to(&format!("{token}/api/save"), "localhost", body.len(), body.as_bytes()))
    };
    let (before, token) = (saved(), format!("/{}", preview.token));
    assert_eq!([save("", 1), save("/0123", 1), save(&token, 5000)], [401, 401, 422]);
    assert_eq!(saved(), before);
    assert_eq!(save(&token, 1), 200);
}
