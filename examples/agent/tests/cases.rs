//! The agent's whole runs, replayed from the recordings in `prompts/_examples`.

use std::path::Path;

use prompt_agent::{Agent, Failure, Project, prompts};
use prompt_runtime::client::{Answer, Caller, Conversation, Post, Sending, Sink, Transport};
use prompt_runtime::eval::{AgentCase, Eval};
use prompt_runtime::{Api, Message, Role, ToolCall};

const QUESTION: &str = "Which port does the server use?";

/// It lists the folder, reads the first file, and repeats that.
struct StandIn;

impl Transport for StandIn {
    fn send<'a>(&'a self, post: &'a Post, _: &'a Sink) -> Sending<'a> {
        let last = post.request.messages().last().unwrap();
        let call = |id, name, path: &str| {
            Message::new(Role::Assistant, "").with_tool_call(ToolCall::new(
                id,
                name,
                serde_json::json!({"path": path}).to_string(),
            ))
        };
        let message = match last.tool_result.as_ref().map(|result| &*result.name) {
            None => call("c1", "list_folder", "."),
            Some("list_folder") => call("c2", "read_file", &last.content),
            Some(_) => Message::new(Role::Assistant, last.content.trim_start_matches("1: ")),
        };
        Box::pin(std::future::ready(Ok(message.into())))
    }
}

fn caller() -> Caller {
    Caller::new(Api::OpenAiCompatible).model("stand-in").transport(StandIn)
}

fn eval() -> Eval {
    Eval::new(caller(), "prompts/_examples").offline(std::env::var_os("RECORD").is_none())
}

fn agent(caller: Caller) -> Result<Agent, Failure> {
    Ok(Agent::new(caller, Project::open(Path::new("tests/project"))?, 128_000, 4000))
}

fn has_port(reply: &str) -> Result<(), Failure> {
    if reply.contains("8080") { Ok(()) } else { Err(format!("the reply has no port: {reply}").into()) }
}

#[tokio::test]
async fn the_real_agent_finds_the_port() {
    let case = AgentCase::new("finds the port", |caller| async move {
        let mut chat = Conversation::default();
        chat.say(QUESTION);
        has_port(&agent(caller)?.reply(&mut chat, drop, |_| Ok(())).await?)
    });
    eval().run_agent([case]).await.require(1.0).unwrap();
}

#[tokio::test]
async fn the_cases_in_the_file_pass() {
    #[derive(serde::Deserialize)]
    struct NoVariables {}
    let request = agent(caller()).unwrap().request;
    eval()
        .run_files("prompts", "chat", |NoVariables {}| request.clone())
        .await
        .unwrap()
        .require(1.0)
        .unwrap();
}

#[tokio::test]
async fn a_broken_loop_fails_its_case() {
    // One loop gives up after its first round, and the other sends the model something else than the tool printed.
    let broken = |rounds: usize| {
        AgentCase::new("finds the port", move |caller| async move {
            let (agent, mut chat) = (agent(caller)?, Conversation::default());
            chat.say(QUESTION);
            for _ in 0..rounds {
                if let Answer::Reply(reply) = agent.caller.turn(agent.request.clone(), &mut chat).await?.value
                {
                    return has_port(&reply);
                }
                for called in chat.pending::<prompts::tools::Call>()? {
                    chat.push(Message::tool_output(&called.call, "(lost)"));
                }
            }
            has_port("")
        })
    };
    let report = eval().offline(true).run_agent([broken(1), broken(5)]).await;
    assert_eq!((report.passed(), report.failed(), report.errors()), (0, 1, 1), "{report}");
}
