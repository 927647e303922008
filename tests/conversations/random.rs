//! Random conversations, with parallel calls, huge outputs, bad replies, outages and changes of API.

use std::cell::Cell;
use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use prompt_runtime::client::{
    Answer, Caller, Completion, Conversation, Error, ErrorKind, Post, Sending, Sink, Transport, Usage,
};
use prompt_runtime::reply::Request;
use prompt_runtime::{Api, Message, Role, ToolCall};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;

use crate::{AGENT, said, words};

#[derive(Clone, Debug)]
struct Step {
    apis: [Api; 2],
    /// How many words the user says first, if any. The user always speaks after a reply.
    speaks: Option<usize>,
    /// How many of the first caller's responses come before an outage.
    outage: Option<usize>,
    has_bad_reply: bool,
    /// The size of each call's output. With none, the model replies.
    outputs: Vec<usize>,
    /// The size of the model's text, and of its calls' arguments.
    size: usize,
    loses_last_result: bool,
    reloads: bool,
}

fn step() -> impl Strategy<Value = Step> {
    use proptest::bool::weighted;
    use proptest::option::weighted as maybe;
    let size = || prop_oneof![12 => 1..60_usize, 1 => 600..3000_usize];
    let apis = [select(Api::ALL), select(Api::ALL)];
    let outputs = prop::collection::vec(size(), 0..4);
    (
        apis,
        maybe(0.1, 1..80_usize),
        maybe(0.15, 0..2_usize),
        weighted(0.2),
        outputs,
        size(),
        weighted(0.1),
        weighted(0.3),
    )
        .prop_map(|(apis, speaks, outage, has_bad_reply, outputs, size, loses_last_result, reloads)| {
            Step { apis, speaks, outage, has_bad_reply, outputs, size, loses_last_result, reloads }
        })
}

/// A text that starts with a mark, by which the test finds it.
fn marked(mark: String, size: usize) -> String {
    format!("<{mark}> {}", "word ".repeat(size))
}

fn marks(message: &Message) -> impl Iterator<Item = String> {
    message.content.split('<').skip(1).filter_map(|rest| Some(rest.split_once('>')?.0.to_owned()))
}

fn is_for_summary(post: &Post) -> bool {
    post.request.id() == "summarise"
}

struct Model {
    number: usize,
    step: Step,
    is_fallback: bool,
    /// Those that were answered.
    posts: Arc<Mutex<Vec<Post>>>,
}

impl Model {
    fn answer(&self, post: &Post) -> Result<Completion, Error> {
        let (mut posts, Self { number, step, .. }) = (self.posts.lock().unwrap(), self);
        if !self.is_fallback && step.outage == Some(posts.len()) {
            return Err(Error::new(ErrorKind::Unavailable, "It is down."));
        }
        let text = marked(format!("A{number}-{}", posts.len()), step.size);
        let message = if is_for_summary(post) {
            said(&marked(format!("S{number}-{}", posts.len()), 25))
        } else if step.has_bad_reply && posts.iter().all(is_for_summary) {
            said(&text)
        } else if step.outputs.is_empty() || post.request.settings().tools.is_empty() {
            said(&serde_json::json!({ "answer": text }).to_string())
        } else {
            let arguments = serde_json::json!({ "path": "word ".repeat(step.size) }).to_string();
            let calls = (0..step.outputs.len()).map(|at| ToolCall::new(format!("c{at}"), "read", &arguments));
            calls.fold(
                said(&text).with_echo(post.api, r#"{"signed": "by its maker"}"#),
                Message::with_tool_call,
            )
        };
        posts.push(post.clone());
        let mut completion = Completion::from(message);
        completion.usage = Usage::new(1, 1);
        Ok(completion)
    }
}

impl Transport for Model {
    fn send<'a>(&'a self, post: &'a Post, _: &'a Sink) -> Sending<'a> {
        Box::pin(std::future::ready(self.answer(post)))
    }
}

/// Takes one step, and gives the requests that it made.
async fn take(number: usize, step: &Step, chat: &mut Conversation) -> Vec<Post> {
    let is_due = chat.messages().last().is_none_or(|last| last.role == Role::Assistant)
        || !chat.pending::<crate::prompts::tools::Call>().unwrap().is_empty();
    if let Some(size) = step.speaks.or(is_due.then_some(9)) {
        chat.say(marked(format!("U{number}"), size));
    }
    let posts = Arc::default();
    let [first, second] = [0, 1].map(|at| {
        let model = Model { number, step: step.clone(), is_fallback: at == 1, posts: Arc::clone(&posts) };
        Caller::new(step.apis[at]).transport(model)
    });
    let response = first.or(second).turn(AGENT.request().counter(&words()), chat).await.unwrap();
    assert!(response.dropped.history.is_empty());
    if let Answer::Calls(calls) = response.value {
        for (at, called) in calls.iter().enumerate().take(calls.len() - usize::from(step.loses_last_result)) {
            chat.push(Message::tool_output(
                &called.call,
                marked(format!("T{number}-{at}"), step.outputs[at]),
            ));
        }
    }
    std::mem::take(&mut posts.lock().unwrap())
}

async fn check(steps: &[Step]) -> usize {
    let (mut live, mut reloaded) = (Conversation::default(), Conversation::default());
    let (mut summarised, mut summaries) = (HashSet::new(), 0);
    for (number, step) in steps.iter().enumerate() {
        if step.reloads {
            reloaded = serde_json::from_str(&serde_json::to_string(&reloaded).unwrap()).unwrap();
        }
        let before: Vec<String> = live.messages().iter().flat_map(marks).collect();
        let posts = take(number, step, &mut live).await;
        let bodies = |posts: &[Post]| posts.iter().map(|post| post.body.clone()).collect::<Vec<String>>();
        assert_eq!(bodies(&posts), bodies(&take(number, step, &mut reloaded).await));
        let task = live.messages().iter().rfind(|message| message.is_from_user()).unwrap();
        for post in &posts {
            let request = <Request>::from(post.request.clone());
            assert!(request.input_tokens().unwrap() <= 700);
            let unbounded = request.max_input_tokens(u32::MAX);
            Api::ALL.iter().for_each(|api| drop(unbounded.body(*api).unwrap()));
            let messages = post.request.messages();
            assert!(messages.iter().flat_map(|message| &message.echoes).all(|echo| echo.api == post.api));
            let sent: HashSet<String> = messages.iter().flat_map(marks).collect();
            if is_for_summary(post) {
                summarised.extend(sent);
                summaries += 1;
            } else {
                assert!(
                    messages.iter().any(|message| message.content == task.content),
                    "the task is missing"
                );
                let lost: Vec<&String> = before
                    .iter()
                    .filter(|mark| !sent.contains(*mark) && !summarised.contains(*mark))
                    .collect();
                assert!(lost.is_empty(), "{lost:?} were neither sent nor summarised");
            }
        }
        // The short cut that a conversation takes gives what its whole list would.
        live.say("More.");
        let body = |request: Request<_, _, _>| {
            request.max_input_tokens(u32::MAX).counter(&words()).body(step.apis[0]).unwrap()
        };
        assert_eq!(body(AGENT.request().conversation(&live)), body(AGENT.request().history(live.messages())));
        live = live.messages()[..live.messages().len() - 1].iter().cloned().collect();
    }
    summaries
}

#[test]
fn nothing_overflows_nothing_is_lost_and_storing_changes_nothing() {
    let (runtime, summaries) = (tokio::runtime::Builder::new_current_thread().build().unwrap(), Cell::new(0));
    let config = ProptestConfig { cases: 40, max_shrink_iters: 200, ..ProptestConfig::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRunner::deterministic().new_rng());
    let outcome = runner.run(&prop::collection::vec(step(), 1..30), |steps| {
        summaries.set(summaries.get() + runtime.block_on(check(&steps)));
        Ok(())
    });
    outcome.unwrap();
    assert!(summaries.get() > 100, "{summaries:?}");
}
