//! Who the HTTP server admits. Every request goes to the test's own server on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use crate::{command, folder, run};

#[test]
fn host_origin_token_and_size_are_checked() {
    let dir = folder(&[("p.md", "Hi")]);
    let mut server = command(dir.path(), "serve . --http 127.0.0.1:0").spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines();
    let line = log.next().unwrap().unwrap();
    let address = line.split("http://").nth(1).unwrap().trim_end_matches("/mcp");
    let status = |headers: &str, padding: usize| {
        let body = format!(r#"{{"jsonrpc":"2.0","id":1,"method":"tools/list"}}{}"#, " ".repeat(padding));
        let fixed = "POST /mcp HTTP/1.1\r\ncontent-type: application/json\r\naccept: application/json, text/event-stream";
        let mut stream = TcpStream::connect(address).unwrap();
        let _ = stream.write_all(
            format!("{fixed}\r\n{headers}\r\ncontent-length: {}\r\n\r\n{body}", body.len()).as_bytes(),
        );
        BufReader::new(stream).lines().next().unwrap().unwrap()[9..12].to_owned()
    };
    let notice = log.next().unwrap().unwrap();
    let secret = notice.split("Bearer ").nth(1).unwrap().trim_end_matches('`');
    let admitted = &format!("host: localhost\r\nauthorization: Bearer {secret}");
    let statuses = [
        status(admitted, 0),
        status(&format!("{admitted}\r\norigin: http://localhost:3000"), 0),
        status(&admitted.replace(secret, "guess"), 0),
        status("host: localhost", 0),
        status(&admitted.replace("localhost", "other.example"), 0),
        status(&format!("{admitted}\r\norigin: https://other.example"), 0),
        status(admitted, 16 << 20),
    ];
    server.kill().and_then(|()| server.wait()).unwrap();
    assert_eq!(statuses, ["200", "200", "401", "401", "403", "403", "413"]);
}

#[test]
fn an_open_address_needs_a_token() {
    let (status, _, error) = run(&folder(&[("p.md", "Hi")]), "serve . --http 0.0.0.0:0 --no-token");
    assert!(status == 1 && error.contains("needs a bearer token"), "{error}");
}
