//! Calls against a server that each test starts.

mod server;

use std::time::Duration;

use prompt_genai::genai::adapter::AdapterKind;
use prompt_genai::genai::resolver::{AuthData, Endpoint};
use prompt_genai::genai::{Client, ModelIden, ServiceTarget};
use prompt_genai::{Answer, Caller, Error};
use prompt_runtime::{Api, Message};
use serde_json::{Value, json};
use server::{Server, streamed, streamed_call};

mod prompts {
    prompt_runtime::prompts!("tests/prompts");
}

const GOOD: &str = r#"{"summary": "It builds.", "verdict": "approve"}"#;
const REVIEW: prompts::Review<'static> = prompts::Review { diff: "+x" };

fn caller(server: &Server, kind: AdapterKind) -> Caller {
    let target = ServiceTarget {
        endpoint: Endpoint::from_owned(server.url.clone()),
        auth: AuthData::from_single("key"),
        model: ModelIden::new(kind, "m"),
    };
    Caller::new(Client::builder().build().unwrap()).model(target)
}

#[tokio::test]
async fn each_api_is_sent_the_requests_own_body_and_gets_its_calls_back() {
    let arguments = json!({ "path": "a.rs" });
    let openai = |message: Value, reason: &str| json!({ "choices": [{ "message": message, "finish_reason": reason }] });
    let responses = |item: Value| json!({ "id": "r", "status": "completed", "model": "m", "output": [item] });
    let anthropic =
        |content: Value, reason: &str| json!({ "content": content, "stop_reason": reason, "usage": {} });
    let gemini =
        |part: Value| json!({ "candidates": [{ "content": { "parts": [part] }, "finishReason": "STOP" }] });
    for (kind, api, call, reply, echoed) in [
        (
            AdapterKind::OpenAI,
            Api::OpenAi,
            openai(
                json!({ "reasoning_content": "Look first.", "tool_calls": [{ "id": "c", "type": "function", "function": { "name": "read_file", "arguments": arguments.to_string() } }] }),
                "tool_calls",
            ),
            openai(json!({ "content": GOOD }), "stop"),
            r#""reasoning_content":"Look first.""#,
        ),
        (
            AdapterKind::OpenAIResp,
            Api::OpenAiResponses,
            responses(
                json!({ "type": "function_call", "call_id": "c", "name": "read_file", "arguments": arguments.to_string() }),
            ),
            responses(json!({ "type": "message", "content": [{ "type": "output_text", "text": GOOD }] })),
            r#""call_id":"c""#,
        ),
        (
            AdapterKind::Anthropic,
            Api::Anthropic,
            anthropic(
                json!([{ "type": "thinking", "thinking": "Look first.", "signature": "sig" }, { "type": "tool_use", "id": "c", "name": "read_file", "input": arguments }]),
                "tool_use",
            ),
            anthropic(json!([{ "type": "text", "text": GOOD }]), "end_turn"),
            r#"{"type":"thinking","thinking":"Look first.","signature":"sig"}"#,
        ),
        (
            AdapterKind::Gemini,
            Api::Gemini,
            gemini(
                json!({ "functionCall": { "name": "read_file", "args": arguments }, "thoughtSignature": "sig" }),
            ),
            gemini(json!({ "text": GOOD })),
            r#""thoughtSignature":"sig""#,
        ),
    ] {
        let server = Server::start(vec![call.to_string(), reply.to_string()]);
        let (caller, mut request) = (caller(&server, kind), REVIEW.request());
        let Answer::Calls(calls) = caller.ask(&mut request).await.unwrap() else { panic!("{api}") };
        let prompts::tools::Call::ReadFile(read) = &calls[0].tool;
        assert_eq!(read.path, "a.rs");
        request.push(Message::tool_output(&calls[0].call, "fn main() {}"));
        let wanted: Value = serde_json::from_str(&request.clone().model("m").body(api).unwrap()).unwrap();
        assert_eq!(
            caller.ask(&mut request).await.unwrap(),
            Answer::Reply(prompts::Review::parse(GOOD).unwrap())
        );

        let sent = &server.bodies()[1];
        for (key, value) in wanted.as_object().unwrap() {
            assert_eq!(sent[key].to_string(), value.to_string(), "{api}");
        }
        assert!(sent.to_string().contains(echoed) && !sent.to_string().contains(r#"".""#), "{sent}");
    }
}

#[tokio::test]
async fn a_stream_shows_partial_values_and_a_bad_reply_is_asked_again() {
    let server = Server::start(vec![
        streamed(r#"{"summary": "", "verdict": "maybe"}"#, Some("stop")),
        streamed(GOOD.trim_end_matches('}'), Some("stop")),
    ]);
    let mut shown = Vec::new();
    let answer = caller(&server, AdapterKind::OpenAI)
        .stream(&mut REVIEW.request(), |partial| shown.extend(partial.summary.clone()))
        .await;
    assert!(matches!(answer, Ok(Answer::Reply(review)) if review.summary == "It builds."));
    assert!(shown.contains(&"It".to_owned()), "{shown:?}");
    assert!(server.bodies()[1]["messages"][2]["content"].as_str().unwrap().contains("`verdict`: expected"));
}

#[tokio::test]
async fn bad_calls_are_answered_and_retries_are_bounded() {
    let server = Server::start(vec![
        streamed_call("read_file", "{}", "tool_calls"),
        streamed_call("remove", "{}", "tool_calls"),
    ]);
    let answer = caller(&server, AdapterKind::OpenAI).retries(1).stream(&mut REVIEW.request(), |_| {}).await;
    assert!(
        matches!(answer, Err(Error::BadReply(fault)) if fault.to_string().contains("no tool \"remove\""))
    );
    assert!(server.bodies()[1]["messages"][2]["content"].as_str().unwrap().contains("`path`: missing"));
}

#[tokio::test]
async fn what_ends_early_is_an_error() {
    let half = GOOD.trim_end_matches('}');
    for (response, wanted) in [
        (streamed(half, Some("length")), "CutOff"),
        (streamed_call("read_file", r#"{"path": "a"}"#, "length"), "CutOff"),
        (streamed(GOOD, None), "BrokenStream"),
        (streamed(GOOD, Some("content_filter")), "Stopped"),
        (String::new(), "TimedOut"),
    ] {
        let timeout = Duration::from_millis(if response.is_empty() { 50 } else { 60_000 });
        let (server, mut request) = (Server::start(vec![response]), REVIEW.request());
        let error = caller(&server, AdapterKind::OpenAI)
            .timeout(timeout)
            .stream(&mut request, |_| {})
            .await
            .unwrap_err();
        assert!(format!("{error:?}").starts_with(wanted), "{error:?}");
        assert_eq!(request.messages().len(), 1);
    }
}

#[tokio::test]
async fn a_call_can_be_spawned() {
    let server = Server::start(vec![streamed(GOOD, Some("stop"))]);
    let caller = caller(&server, AdapterKind::OpenAI);
    let task = tokio::spawn(async move { caller.stream(&mut REVIEW.request(), |_| {}).await });
    assert!(matches!(task.await.unwrap(), Ok(Answer::Reply(_))));
}
