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
    _set: TempDir,
}

impl Preview {
    fn start() -> Self {
        let set = folder(&[("p.md", "Hi {{ who }}")]);
        let mut child = command(set.path(), "preview . --port 0 --no-open").spawn().unwrap();
        let url = BufReader::new(child.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { child, address: url.trim_start_matches("http://").trim_end_matches('/').to_owned(), _set: set }
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_write_timeout(Some(PATIENCE)).unwrap();
        stream
    }

    /// Asks for a search, with `length` as the stated size of the body.
    fn post(&self, host: &str, length: usize, body: &[u8]) -> TcpStream {
        let head = format!(
            "POST /api/search HTTP/1.1\r\nhost: {host}\r\ncontent-type: application/json\r\ncontent-length: {length}\r\n\r\n"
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
            stream.write_all(b"GET /app.js HTTP/1.1\r\nhost: localhost\r\n\r\n").unwrap();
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
