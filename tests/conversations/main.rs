//! Conversations, summaries, events and fallbacks, against scripts.

mod random;

use prompt_runtime::client::{
    Answer, Caller, Conversation, Error, ErrorKind, Event, Progress, Script, Usage,
};
use prompt_runtime::reply::Counter;
use prompt_runtime::{Api, Message, Role, ToolCall};
use serde_json::{Value, json};

mod prompts {
    prompt_runtime::prompts!("tests/fixtures/conversations/prompts");
}

/// Users have stored files like this one, so it must never change.
const STORED: &str = include_str!("../fixtures/conversations/stored.json");
const AGENT: prompts::Agent<'static> = prompts::Agent { todos: &[] };

fn said(text: &str) -> Message {
    Message::new(Role::Assistant, text)
}

fn call(id: &str) -> ToolCall {
    ToolCall::new(id, "read", r#"{"path": "a"}"#)
}

fn words() -> Counter {
    Counter::new(|text| text.split_whitespace().count())
}

fn sent(chat: &Conversation) -> Vec<String> {
    let post = AGENT.request().conversation(chat).post(Api::OpenAi).unwrap();
    post.request.messages()[1..].iter().map(|message| message.content.clone()).collect()
}

#[test]
fn stored_conversations_open_whole() {
    let mut chat: Conversation = serde_json::from_str(STORED).unwrap();
    assert_eq!(serde_json::to_value(&chat).unwrap(), serde_json::from_str::<Value>(STORED).unwrap());
    let [first, second] = &chat.usage()[..] else { panic!() };
    assert_eq!(
        (first.usage.input_tokens, first.usage.cache_write_tokens, second.usage.is_unknown()),
        (70, Some(4), true)
    );

    let [pending] = &chat.pending::<prompts::tools::Call>().unwrap()[..] else { panic!() };
    assert!(matches!(&pending.tool, prompts::tools::Call::Read(read) if read.path == "b"));
    chat.push(Message::tool_output(&pending.call, "B"));
    assert_eq!(
        sent(&chat),
        ["This is a summary of the earlier messages.\n\nOne is done.", "The second task.", "", "A", "B"]
    );

    for file in std::fs::read_dir("tests/compat/709bff7/messages").unwrap() {
        let text = std::fs::read_to_string(file.unwrap().path()).unwrap();
        let (chat, messages): (Conversation, Vec<Message>) =
            (serde_json::from_str(&text).unwrap(), serde_json::from_str(&text).unwrap());
        assert!(!messages.is_empty() && chat.messages() == messages);
    }
}

#[test]
fn an_interrupted_call_gets_a_result_and_a_late_one_moves_up() {
    let mut chat: Conversation =
        [Message::new(Role::User, "Go."), said("").with_tool_call(call("a")).with_tool_call(call("b"))]
            .into_iter()
            .collect();
    assert!(AGENT.request().conversation(&chat).body(Api::OpenAi).is_err());
    chat.say("Wait.");
    chat.push(Message::tool_output(&call("b"), "Late."));
    assert!(chat.pending::<prompts::tools::Call>().unwrap().is_empty());
    assert_eq!(sent(&chat), ["Go.", "", "Late.", "(interrupted)", "Wait."]);
}

#[test]
fn a_history_with_no_user_continues_the_prompts_question() {
    let round = [said("").with_tool_call(call("a")), Message::tool_output(&call("a"), "A")];
    let roles = |history: &[Message]| -> Vec<Role> {
        prompts::Asking { task: "Go." }
            .request()
            .history(history)
            .messages()
            .iter()
            .map(|message| message.role)
            .collect()
    };
    assert_eq!(roles(&round), [Role::System, Role::User, Role::Assistant, Role::Tool]);
    assert_eq!(roles(&[said("Hello!")]), [Role::System, Role::Assistant, Role::User]);
}

#[tokio::test]
async fn the_usual_loop_can_be_spawned() {
    fn run(prompts::tools::Call::Read(read): prompts::tools::Call, todos: &mut Vec<&'static str>) -> String {
        todos.push("test it");
        read.path
    }
    let script =
        Script::default().says(said("").with_tool_call(call("a"))).says(said(r#"{"answer": "done"}"#));
    let caller = Caller::new(Api::Anthropic).transport(script.clone());
    let agent = async move {
        let (mut chat, mut todos) = (Conversation::default(), Vec::new());
        chat.say("Mend the build.");
        let reply = loop {
            match caller.turn(prompts::Agent { todos: &todos }.request(), &mut chat).await?.value {
                Answer::Reply(reply) => break reply,
                Answer::Calls(calls) => {
                    for called in calls {
                        chat.push(Message::tool_output(&called.call, run(called.tool, &mut todos)));
                    }
                }
            }
        };
        Ok::<_, Error>((reply.answer, chat.messages().len()))
    };
    assert_eq!(tokio::spawn(agent).await.unwrap().unwrap(), ("done".to_owned(), 4));
    let last: Value = serde_json::from_str(&script.posts()[1].body).unwrap();
    assert_eq!(last["system"][0]["text"], "You mend builds. To do: test it");
    assert_eq!(last["messages"][2]["content"][0]["cache_control"], json!({"type": "ephemeral"}));
}

#[tokio::test]
async fn a_fallback_takes_over_only_in_an_outage_and_a_failed_turn_changes_nothing() {
    let failing = |kind| Caller::new(Api::OpenAi).transport(Script::default().fails(kind));
    let working = || {
        Caller::new(Api::Gemini)
            .model("other")
            .transport(Script::default().says_at_cost(said(r#"{"answer": "1"}"#), Usage::new(5, 2)))
    };
    let mut chat: Conversation = [Message::new(Role::User, "Go.")].into_iter().collect();

    let error =
        failing(ErrorKind::BadRequest).or(working()).turn(AGENT.request(), &mut chat).await.unwrap_err();
    assert_eq!((error.kind(), error.earlier().len()), (ErrorKind::BadRequest, 0));
    let error = failing(ErrorKind::Timeout)
        .or(failing(ErrorKind::RateLimited))
        .turn(AGENT.request(), &mut chat)
        .await
        .unwrap_err();
    assert!(error.to_string().contains("rate-limited") && error.to_string().contains("timeout"), "{error}");
    assert_eq!(chat.messages().len(), 1);

    let caller = failing(ErrorKind::Unavailable).or(failing(ErrorKind::BrokenStream).or(working()));
    let response = caller.turn(AGENT.request(), &mut chat).await.unwrap();
    assert_eq!((response.caller, response.api, &*chat.usage()[0].model), (2, Api::Gemini, "other"));
}

#[tokio::test]
async fn events_tell_of_a_summary_and_a_restart_and_wait_for_their_reader() {
    let long = [
        Message::new(Role::User, "word ".repeat(400)),
        said(&"word ".repeat(200)),
        Message::new(Role::User, "word ".repeat(100)),
    ];
    let script = ["Short.", r#"{"answr": 1}"#, r#"{"answer": "1"}"#]
        .map(said)
        .into_iter()
        .fold(Script::default(), Script::says);
    let (caller, mut chat) = (Caller::new(Api::OpenAi).transport(script.clone()), long.into_iter().collect());
    let mut events = caller.stream_turn(AGENT.request().counter(&words()), &mut chat);
    let mut seen = Vec::new();
    while let Some(event) = events.next().await {
        let kind = match event.unwrap() {
            Event::Progress(Progress::Summary) => "summary",
            Event::Progress(Progress::Restart { .. }) => "restart",
            Event::Progress(_) => "text",
            Event::Done(_) => "done",
        };
        seen.push(format!(
            "{kind} {} {}",
            script.posts().len(),
            events.partial().answer.as_deref().unwrap_or("-")
        ));
    }
    drop(events);
    assert_eq!(seen, ["summary 0 -", "text 2 -", "restart 2 -", "text 3 1", "done 3 1"]);
    assert!(chat.messages()[3].is_summary() && chat.messages().len() == 7);
}

#[tokio::test]
async fn a_long_stored_history_is_summarised_in_steps_and_never_dropped_unsummarised() {
    let turn =
        |number| [Message::new(Role::User, format!("Q{number}. {}", "word ".repeat(90))), said("Yes.")];
    let mut chat: Conversation = (0..30).flat_map(turn).collect();
    let request = prompts::Asking { task: "Go on." }.request().counter(&words());
    assert!(
        request.clone().conversation(&chat).body(Api::OpenAi).unwrap_err().to_string().contains("summary")
    );

    let failed =
        Caller::new(Api::OpenAi).script([said("S")]).turn(request.clone(), &mut chat).await.unwrap_err();
    assert!(
        failed.message().contains("could not make the summary") && chat.messages().len() == 60,
        "{failed}"
    );

    let script = (0..9).map(|number| said(&format!("S{number}."))).fold(Script::default(), Script::says);
    Caller::new(Api::OpenAi).transport(script.clone()).turn(request, &mut chat).await.unwrap();
    let bodies: Vec<String> = script.posts().into_iter().map(|post| post.body).collect();
    assert!(bodies.len() > 3 && (1..bodies.len()).all(|at| bodies[at].contains(&format!("S{}.", at - 1))));
    assert!((0..30).all(|number| bodies.concat().matches(&format!("Q{number}.")).count() == 1));
}

#[test]
fn no_order_of_events_leaves_a_conversation_that_cannot_be_sent() {
    let (user, asks, result) = (
        |text| Message::new(Role::User, text),
        said("").with_tool_call(call("a")),
        Message::tool_output(&call("a"), "A"),
    );
    let mut summary = user("S");
    summary.purpose = prompt_runtime::Purpose::Summary { keeps: 1 };
    for (messages, wanted) in [
        (
            vec![asks.clone(), user("Wait."), said("Yes."), result.clone()],
            &["", "(interrupted)", "Wait.", "Yes.", "", "A"][..],
        ),
        (vec![asks.clone(), result.clone(), result.clone()], &["", "A", "", "A"]),
        (vec![asks.clone(), Message::new(Role::System, "Note."), result.clone()], &["", "A", "Note."]),
        (vec![asks, result, summary], &["S", "", "A"]),
        (vec![said("Yes."), user(" "), user("Hello?")], &["Yes.", " ", "Hello?"]),
    ] {
        let chat: Conversation = [user("Go.")].into_iter().chain(messages).collect();
        assert_eq!(sent(&chat)[1..], *wanted);
        Api::ALL.iter().for_each(|api| drop(AGENT.request().conversation(&chat).body(*api).unwrap()));
    }
}

#[tokio::test]
async fn what_cannot_be_shortened_is_still_summarised_and_a_note_does_not_end_the_task() {
    let image = || prompt_runtime::Media::url("https://example.com/a.png");
    let calls: Vec<ToolCall> = (0..250).map(|at| call(&format!("c{at}"))).collect();
    let mut chat: Conversation = [
        Message::new(Role::User, "See.").with_media(image()),
        calls.iter().cloned().fold(said(""), Message::with_tool_call),
    ]
    .into_iter()
    .collect();
    chat.extend(calls.iter().map(|call| Message::tool_output(call, "Fine.")));
    chat.extend([said("Done."), Message::new(Role::User, "The task."), said("").with_tool_call(call("a"))]);
    chat.extend([
        Message::tool_output(&call("a"), "word ".repeat(900)).with_media(image()),
        Message::new(Role::System, "A note."),
    ]);
    let script =
        ["One.", "Two.", "Three.", "Four."].map(said).into_iter().fold(Script::default(), Script::says);
    let request = prompts::Asking { task: "Go on." }.request().counter(&words());
    Caller::new(Api::Anthropic).transport(script.clone()).turn(request, &mut chat).await.unwrap();
    let last = script.posts().pop().unwrap().body;
    assert!(last.contains("The task.") && last.contains("are left out"), "{last}");
}
