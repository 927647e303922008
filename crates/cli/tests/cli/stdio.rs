use std::io::Write;

use serde_json::{Value, json};

use crate::{command, folder};

#[test]
fn an_unreadable_request_is_answered_and_the_server_goes_on() {
    let dir = folder(&[("workflows/w.yml", "steps: [{id: a, call: t}]")]);
    let mut child = command(dir.path(), "serve .").spawn().unwrap();
    let mut input = child.stdin.take().unwrap();
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}});
    writeln!(
        input,
        "\u{FEFF}{}\r",
        json!({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello})
    )
    .unwrap();
    writeln!(input, "{}\n\nnot json", json!({"jsonrpc": "2.0", "method": "notifications/initialized"}))
        .unwrap();
    let deep = "[".repeat(200) + &"]".repeat(200);
    for (id, text) in (1..).zip([r#""cut \ud83d""#, &deep, "1e999", r#""fine""#]) {
        let params = format!(r#"{{"name": "prompt_say", "arguments": {{"text": {text}}}}}"#);
        writeln!(input, r#"{{"method": "tools/call", "params": {params}, "jsonrpc": "2.0", "id": {id}}}"#)
            .unwrap();
    }
    drop(input);
    let output = child.wait_with_output().unwrap();
    let replies =
        serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>().map(Result::unwrap);
    assert_eq!(
        replies.map(|reply| json!([reply["id"], reply["error"]["code"]])).collect::<Value>(),
        json!([[0, null], [null, -32700], [1, -32700], [2, -32700], [3, -32700], [4, null]])
    );
}
