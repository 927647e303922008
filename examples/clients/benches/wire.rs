//! Writing a body and reading a stream, each beside a peer: `cargo bench -p prompt-other-clients --features peers`.

use std::hint::black_box;
use std::time::Instant;

use async_openai::types::chat::CreateChatCompletionStreamResponse;
use prompt_runtime::reply::{RuntimeTool, response::Decoder};
use prompt_runtime::{Api, Message, Role, ToolCall};
use serde_json::{Value, json};

mod prompts {
    prompt_runtime::prompts!("prompts");
}

/// The two take turns, and each keeps its median.
fn compare(case: &str, mut ours: impl FnMut(), mut theirs: impl FnMut()) {
    let time = |run: &mut dyn FnMut()| {
        let start = Instant::now();
        run();
        start.elapsed().as_secs_f64() * 1000.0
    };
    let (mut left, mut right): (Vec<f64>, Vec<f64>) =
        (0..201).map(|_| (time(&mut ours), time(&mut theirs))).unzip();
    [&mut left, &mut right].into_iter().for_each(|times| times.sort_by(f64::total_cmp));
    println!(
        "{case:32} {:6.3} ms   peer {:6.3} ms   ratio {:.2}",
        left[100],
        right[100],
        left[100] / right[100]
    );
}

fn main() {
    let text =
        "The function \"parse\" reads one line of the file, and gives its fields to the caller.\n".repeat(24);
    let history =
        (0..200).map(|at| Message::new(if at % 2 == 0 { Role::User } else { Role::Assistant }, &text));
    let schema =
        json!({"type": "object", "properties": {"path": {"type": "string"}, "line": {"type": "integer"}}});
    let tools =
        (1..20).map(|at| RuntimeTool::new(format!("tool_{at}"), "Reads one line of a file.", &schema));
    let request = prompts::Help { question: "Why?" }.request().runtime_tools(tools);
    // Source code has a quote or a line break every 16 bytes.
    let code = "    let a = \"b\";\n    call(one, two, three, four);\n".repeat(80);
    let rounds = (0..100).flat_map(|at| {
        let call = ToolCall::new(format!("call_{at}"), "tool_1", r#"{"path": "src/main.rs", "line": 12}"#);
        [Message::new(Role::Assistant, "").with_tool_call(call.clone()), Message::tool_output(&call, &code)]
    });
    for (kind, request) in [("prose", request.clone().history(history)), ("code", request.history(rounds))] {
        for &api in Api::ALL {
            let json: Value = request.body(api).unwrap().parse().unwrap();
            compare(
                &format!("{kind} for {api}"),
                || drop(black_box(request.body(api))),
                || drop(black_box(serde_json::to_string(&json))),
            );
        }
    }

    let event = |reason: Option<&str>| {
        let choice = json!({"index": 0, "delta": {"content": " word"}, "finish_reason": reason});
        json!({"id": "chatcmpl-1", "object": "chat.completion.chunk", "created": 1, "model": "my-model", "choices": [choice]}).to_string()
    };
    let events: Vec<String> = (1..=5000).map(|at| event((at == 5000).then_some("stop"))).collect();
    let stream =
        events.iter().map(|event| format!("data: {event}\n\n")).collect::<String>() + "data: [DONE]\n\n";
    let ours = || {
        let mut decoder = Decoder::new(Api::OpenAi);
        decoder.push(&stream).unwrap();
        assert_eq!(decoder.finish().unwrap().message.content.len(), 25_000);
    };
    // The peer is given each event's JSON, so only we pay for finding the events.
    let theirs = || {
        let chunks = events
            .iter()
            .map(|event| serde_json::from_str::<CreateChatCompletionStreamResponse>(event).unwrap());
        assert_eq!(
            chunks.filter_map(|mut chunk| chunk.choices.remove(0).delta.content).collect::<String>().len(),
            25_000
        );
    };
    compare("a stream of 5,000 events", ours, theirs);
}
