//! Calls, against scripts in memory, recorded streams and servers on loopback.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use prompt_runtime::client::{Answer, Caller, ErrorKind, Post, Sending, Sink, Transport};
use prompt_runtime::reply::response::{Completion, Decoder, Error};
use prompt_runtime::reply::{AnyCall, CatalogExt as _, RuntimeTool};
use prompt_runtime::{Api, Message, Role, ToolCall};
use proptest::prelude::*;
use proptest::test_runner::TestRunner;
use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt as _, AsyncReadExt as _, AsyncWriteExt as _, BufReader};
use tokio::net::{TcpListener, TcpStream};

mod prompts {
    prompt_runtime::prompts!("tests/fixtures/client");
}

const ASK: prompts::Ask<'static> = prompts::Ask { question: "What is the secret port number?" };

fn said(text: &str) -> Message {
    Message::new(Role::Assistant, text)
}

fn stream(api: Api) -> Vec<u8> {
    let read = |api: Api| std::fs::read(format!("tests/fixtures/streams/{api}.sse"));
    read(api).or_else(|_| read(Api::OpenAiCompatible)).unwrap()
}

fn decoded<'b>(api: Api, chunks: impl IntoIterator<Item = &'b [u8]>) -> Result<(String, Completion), Error> {
    let (mut decoder, mut shown) = (Decoder::new(api), String::new());
    for chunk in chunks {
        shown += decoder.push(chunk)?;
    }
    Ok((shown, decoder.finish()?))
}

#[test]
fn no_division_of_a_stream_changes_it_and_no_cut_is_a_success() {
    for &api in Api::ALL {
        let bytes = stream(api);
        let whole = decoded(api, [&bytes[..]]).unwrap();
        let Completion { message, usage, .. } = &whole.1;
        assert_eq!(
            (&*whole.0, &*message.content, &*message.tool_calls[0].arguments),
            ("Voilà.", "Voilà.", r#"{"path":"a"}"#)
        );
        assert_eq!((usage.input_tokens, usage.output_tokens), (9, 4));
        let divided =
            TestRunner::deterministic().run(&prop::collection::vec(0..bytes.len(), 0..40), |mut cuts| {
                cuts.extend([0, bytes.len()]);
                cuts.sort_unstable();
                assert_eq!(
                    decoded(api, cuts.windows(2).map(|pair| &bytes[pair[0]..pair[1]])).unwrap(),
                    whole
                );
                Ok(())
            });
        divided.unwrap();
        for end in 0..bytes.len() {
            let mut decoder = Decoder::new(api);
            decoder.push(&bytes[..end]).unwrap();
            assert!(!decoder.has_ended(), "{api} {end}");
            assert_eq!(decoder.broken().kind(), ErrorKind::BrokenStream, "{api} {end}");
            // A clean end is a success only once the model has said why it stopped, and the message is then whole.
            match decoded(api, [&bytes[..end]]) {
                Ok((_, Completion { message: early, .. })) => {
                    assert_eq!(
                        (&early.content, &early.tool_calls, &early.echoes),
                        (&message.content, &message.tool_calls, &message.echoes)
                    );
                }
                Err(error) => assert_eq!(error.kind(), ErrorKind::BrokenStream, "{api} {end}"),
            }
        }
    }
}

#[test]
fn what_a_provider_wants_back_is_sent_once_and_in_its_order() {
    for &api in Api::ALL {
        let mut request = ASK.request();
        let Answer::Calls(calls) = request.accept(decoded(api, [&stream(api)[..]]).unwrap().1).unwrap()
        else {
            panic!()
        };
        request.push(Message::tool_output(&calls[0].call, "8080"));
        let body = request.body(api).unwrap();
        assert_eq!([body.matches("kept").count(), body.matches("Voilà.").count()], [1, 1], "{body}");
        assert_eq!(body.find("kept") < body.find("Voilà."), api == Api::OpenAiResponses, "{body}");
        assert_eq!(body.contains("Looking."), api == Api::OpenAiResponses);
    }
}

#[tokio::test]
async fn a_bad_reply_is_asked_for_again_and_an_edition_keeps_its_types() {
    let script = [
        said("Say this:\n{\"answer\": \"1\"}"),
        said("{}"),
        said("<think>Hm.</think>```json\n{\"answer\": \"8080\"}\n```"),
    ];
    let mut request = ASK.edition(prompts::Edition::Brief).request();
    let response = Caller::new(Api::OpenAi).script(script.clone()).ask(&mut request).await.unwrap();
    assert_eq!(
        (response.value, response.requests),
        (Answer::Reply(prompts::replies::Ask { answer: "8080".into() }), 3)
    );
    assert_eq!(request.messages().len(), 6);
    assert_ne!(request.fingerprint(), ASK.request().fingerprint());
    assert_ne!(ASK.request().seed(1).fingerprint(), ASK.request().fingerprint());

    let mut request = prompts::overrides("none").request(&ASK);
    let error = Caller::new(Api::OpenAi).script(script).retries(1).ask(&mut request).await.unwrap_err();
    assert_eq!((error.kind(), request.messages().len()), (ErrorKind::BadReply, 1));
}

#[tokio::test]
async fn tools_come_from_prompts_and_from_run_time() {
    let search = RuntimeTool::new(
        "search",
        "Searches.",
        &json!({"type": "object", "properties": {"q": {"type": "integer"}}}),
    );
    let mut request =
        ASK.request().tool(prompts::ToolsList { folder: "src" }).runtime_tools([search.clone()]);
    let body: Value = request.body(Api::Anthropic).unwrap().parse().unwrap();
    assert_eq!(body["tools"][1]["description"], "Lists the files in src.");
    assert_eq!((&body["tools"][2]["strict"], &body["metadata"]["user_id"]), (&Value::Null, &json!("u")));

    let call = |arguments: &str| said("").with_tool_call(ToolCall::new("c", "search", arguments));
    let caller =
        Caller::new(Api::Anthropic).script([call(r#"{"q": "x"}"#), call(r#"{"q": 1, "more": true}"#)]);
    let Answer::Calls(calls) = caller.ask(&mut request).await.unwrap().value else { panic!() };
    assert_eq!(
        calls[0].tool,
        AnyCall::Runtime { name: "search".into(), arguments: json!({"q": 1, "more": true}) }
    );

    assert!(
        ASK.request().tools(["list"]).body(Api::OpenAi).unwrap_err().to_string().contains("Request::tool")
    );
    assert!(request.runtime_tools([search]).body(Api::OpenAi).unwrap_err().to_string().contains("two tools"));
}

#[tokio::test]
async fn the_catalog_makes_the_same_request() {
    let request = prompts::catalog().request("ask", [("question", ASK.question)]).unwrap();
    assert_eq!(
        (request.body(Api::Gemini), request.fingerprint()),
        (ASK.request().body(Api::Gemini), ASK.request().fingerprint())
    );
    let caller = Caller::new(Api::Gemini).script([said("{answer: '1'}")]);
    assert_eq!(caller.reply(request).await.unwrap().value, json!({"answer": "1"}));
}

/// Reads one request, and gives its first message's text.
async fn question(socket: &mut BufReader<TcpStream>) -> String {
    let (mut line, mut length) = (String::new(), 0);
    while socket.read_line(&mut line).await.unwrap() > "\r\n".len() {
        length = line.strip_prefix("content-length: ").map_or(length, |count| count.trim().parse().unwrap());
        line.clear();
    }
    let mut body = vec![0; length];
    socket.read_exact(&mut body).await.unwrap();
    serde_json::from_slice::<Value>(&body).unwrap()["messages"][0]["content"].as_str().unwrap().to_owned()
}

async fn listen() -> (TcpListener, Caller) {
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let caller =
        Caller::new(Api::OpenAi).url(format!("http://{}/v1", socket.local_addr().unwrap())).key("our-key");
    (socket.listen(2048).unwrap(), caller)
}

/// `answer` gives the status with any headers, and the body.
async fn serve(answer: impl Fn(String) -> (&'static str, Value) + Send + Sync + 'static) -> Caller {
    let ((listener, caller), answer) = (listen().await, Arc::new(answer));
    tokio::spawn(async move {
        while let Ok((socket, _)) = listener.accept().await {
            let answer = answer.clone();
            tokio::spawn(async move {
                let mut socket = BufReader::new(socket);
                let (status, body) = answer(question(&mut socket).await);
                socket
                    .write_all(format!("HTTP/1.1 {status}\r\nconnection: close\r\n\r\n{body}").as_bytes())
                    .await
                    .unwrap();
            });
        }
    });
    caller
}

#[tokio::test]
async fn a_thousand_calls_at_once_lose_no_reply_and_mix_none_up() {
    // Each call holds two sockets in this one process.
    let _ = rlimit::increase_nofile_limit(4096);
    let posts = Arc::new(AtomicU64::new(0));
    let counted = posts.clone();
    let caller = serve(move |question| {
        match counted.fetch_add(1, Ordering::Relaxed).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 32 {
            random if random % 5 == 0 => ("503 No\r\nretry-after-ms: 5", json!({})),
            _ => (
                "200 OK",
                json!({"choices": [{"message": {"content": json!({"answer": question}).to_string()}, "finish_reason": "stop"}]}),
            ),
        }
    });
    let (caller, mut calls) = (caller.await.http_retries(12), tokio::task::JoinSet::new());
    for number in 0..1000 {
        let (caller, request) = (caller.clone(), prompts::Ask { question: &number.to_string() }.request());
        calls.spawn(async move {
            assert_eq!(caller.reply(request).await.unwrap().value.answer, number.to_string())
        });
    }
    assert_eq!(calls.join_all().await.len(), 1000);
    assert!(posts.load(Ordering::Relaxed) > 1150);
}

#[tokio::test]
async fn dropping_a_call_closes_its_connection_and_leaves_the_request() {
    let ((listener, caller), mut request) = (listen().await, ASK.request());
    let arrived = async {
        let mut socket = BufReader::new(listener.accept().await.unwrap().0);
        question(&mut socket).await;
        socket
    };
    let mut socket = tokio::select! {
        socket = arrived => socket,
        ended = caller.ask(&mut request) => panic!("{ended:?}"),
    };
    assert_eq!((socket.read(&mut [0]).await.unwrap(), request.messages().len()), (0, 1));
    let error = caller.timeout(Duration::from_millis(20)).reply(request).await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout);
}

#[tokio::test]
async fn an_error_has_its_kind_and_neither_the_prompt_nor_the_key() {
    for (status, code, kind) in [
        ("400 No", "context_length_exceeded", ErrorKind::ContextTooLong),
        ("429 No\r\nretry-after: 100", "insufficient_quota", ErrorKind::RateLimited),
        ("429 No\r\nretry-after: 9999", "", ErrorKind::RateLimited),
        ("307 No\r\nlocation: /elsewhere", "", ErrorKind::BadRequest),
    ] {
        let caller = serve(move |question| {
            (status, json!({"error": {"code": code, "message": format!("Bad: {question} with our-key")}}))
        });
        let error = caller.await.reply(ASK.request()).await.unwrap_err();
        let told = format!("{error} {error:?}");
        assert!(error.kind() == kind && !told.contains("secret") && !told.contains("our-key"), "{told}");
    }
}

#[test]
fn a_server_s_slips_lose_no_call_and_give_no_half_reply() {
    let call = |arguments: Value| json!({"choices": [{"delta": {"tool_calls": [{"function": {"name": "f", "arguments": arguments}}]}}]});
    let end = json!({"choices": [{"delta": {}, "finish_reason": "tool_calls"}]});
    for arguments in [json!({"a": 1}), json!(r#"{"a": 1}"#)] {
        let call = call(arguments);
        let events = format!("data: {call}\n\ndata: {call}\n\ndata: {end}\n\ndata: [DONE]\n\n");
        let (_, completion) = decoded(Api::OpenAiCompatible, [events.as_bytes()]).unwrap();
        assert_eq!(completion.message.tool_calls.len(), 2);
    }
    for choice in [
        json!({"message": {"content": "half"}, "error": {"message": "Lost."}}),
        json!({"message": {"content": "Let me look."}, "finish_reason": "tool_calls"}),
    ] {
        assert!(
            Completion::from_json(Api::OpenAiCompatible, &json!({"choices": [choice]}).to_string()).is_err()
        );
    }
    let echo = json!({"detail": [{"msg": "Field required", "input": "secret"}]}).to_string();
    assert_eq!(Error::from_status(422, &echo).message(), "Field required");
}

#[test]
fn a_call_that_tool_choice_rules_out_is_a_bad_reply() {
    for (choice, is_allowed) in [("none", false), ("other", false), ("search", true), ("required", true)] {
        let search = RuntimeTool::new("search", "Searches.", &json!({"type": "object"}));
        let mut request = ASK.request().runtime_tools([search]).tool_choice(choice);
        let message = said("").with_tool_call(ToolCall::new("c", "search", "{}"));
        assert_eq!(request.accept(message.into()).is_ok(), is_allowed, "{choice}");
    }
}

#[test]
fn text_is_escaped_as_serde_json_escapes_it() {
    let compare = |text: String| {
        prop_assert_eq!(prompt_runtime::Value::from(&text).to_json(), json!(text).to_string());
        Ok(())
    };
    TestRunner::deterministic().run(&r#"[\x00-\x24\[-\]a\x7fé¢😀]{0,40}"#, compare).unwrap();
}

/// A server that answers each connection with the next of `responses`, which it writes as they are.
async fn serve_raw(responses: Vec<String>) -> Caller {
    let (listener, caller) = listen().await;
    tokio::spawn(async move {
        for response in responses {
            let mut socket = BufReader::new(listener.accept().await.unwrap().0);
            question(&mut socket).await;
            socket.write_all(response.as_bytes()).await.unwrap();
        }
    });
    caller
}

#[tokio::test]
async fn a_stream_is_retried_only_until_it_has_shown_something_and_a_break_is_never_an_end() {
    let events = |data: &str, more_bytes: usize| {
        let length = data.len() + more_bytes;
        format!(
            "HTTP/1.1 200 OK\r\nx-request-id: r7\r\nretry-after-ms: 1\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{data}"
        )
    };
    let busy = format!("data: {}\n\n", json!({"error": {"code": 503, "message": "Busy."}}));
    let whole = format!(
        "data: {}\n\n",
        json!({"choices": [{"delta": {"content": "{\"answer\": \"1\"}"}, "finish_reason": "stop"}]})
    );

    let caller = serve_raw(vec![events(&busy, 0), events(&whole, 0)]).await;
    let response = caller.stream(&mut ASK.request(), |_| ()).await.unwrap();
    assert!(response.usage.is_unknown(), "{:?}", response.usage);

    let caller = serve_raw(vec![events(&whole, 9), events(&whole, 0)]).await;
    let error = caller.stream(&mut ASK.request(), |_| ()).await.unwrap_err();
    assert_eq!(
        (error.kind(), error.text(), error.request_id()),
        (ErrorKind::BrokenStream, Some(r#"{"answer": "1"}"#), Some("r7"))
    );
    assert!(!format!("{error} {error:?}").contains("answer"));
}

struct Pauses(AtomicU64);

impl Transport for Pauses {
    fn send<'a>(&'a self, post: &'a Post, _: &'a Sink) -> Sending<'a> {
        let (text, reason) = [(r#"{"answer": "#, "pause_turn"), (r#""1"}"#, "end_turn")]
            [self.0.fetch_add(1, Ordering::Relaxed) as usize];
        assert_eq!(post.body.contains("server_tool_use"), reason == "end_turn");
        let content = json!([{"type": "server_tool_use", "id": "s"}, {"type": "text", "text": text}]);
        let body = json!({"content": content, "stop_reason": reason, "usage": {"input_tokens": 5, "output_tokens": 2}});
        Box::pin(async move { Completion::from_json(Api::Anthropic, &body.to_string()) })
    }
}

#[tokio::test]
async fn a_paused_turn_is_sent_back_and_becomes_one_message() {
    let mut request = ASK.request();
    let response =
        Caller::new(Api::Anthropic).retries(0).transport(Pauses(0.into())).ask(&mut request).await.unwrap();
    let [_, message] = request.messages() else { panic!("{request:?}") };
    assert_eq!((&*message.content, message.echoes.len(), response.requests), (r#"{"answer": "1"}"#, 2, 2));
    assert_eq!(message.author.as_ref().unwrap().usage, response.usage);
}

#[test]
fn a_server_that_takes_no_schema_beside_tools_gets_one_or_the_other() {
    for api in [Api::OpenAiCompatible, Api::Groq] {
        let mut request = ASK.request().runtime_tools([RuntimeTool::new(
            "search",
            "Searches.",
            &json!({"type": "object"}),
        )]);
        let has = |body: String| ["tools", "response_format"].map(|key| body.contains(&format!("\"{key}\"")));
        assert!(request.body(api).unwrap().contains("Answer in JSON"));
        assert_eq!(has(request.body(api).unwrap()), [true, false]);
        request.accept(said("It is 80.").into()).unwrap_err();
        assert_eq!(has(request.body(api).unwrap()), [false, true]);
    }
}

#[test]
fn a_tool_that_quotes_the_format_does_not_stand_in_for_the_instruction() {
    let request =
        ASK.request().runtime_tools([RuntimeTool::new("search", "Searches.", &json!({"type": "object"}))]);
    let first_message = |body: String| body.parse::<Value>().unwrap()["messages"][0].clone();
    let instruction = first_message(request.body(Api::Groq).unwrap());
    assert_eq!(instruction["role"], "system");

    let call = ToolCall::new("c1", "search", "{}");
    let quotation = Message::tool_output(&call, instruction["content"].as_str().unwrap());
    let request = request.history([Message::new(Role::Assistant, "").with_tool_call(call), quotation]);
    assert_eq!(first_message(request.body(Api::Groq).unwrap()), instruction);
}
