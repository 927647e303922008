//! The Run tab. The call is made here, so the page never has the key.

use std::hash::{DefaultHasher, Hash as _, Hasher as _};

use prompt_core::{Message, Role, Value, object};
use prompt_reply::untyped::reply_in;
use prompt_runtime::client::{Answer, Conversation, Progress};

use super::watch::Watched;
use super::{rendering, text};
use crate::output::Outcome;
use crate::reply::Printed;

type Json = Value<'static>;

/// A text that changes whenever the request would, so that the page can tell an old reply from a current one.
pub fn signature(watched: &Watched, asked: &Json) -> Outcome<Json> {
    watched.sound(text(asked, "id"))?;
    let request = rendering::request(watched, asked)?;
    let mut hasher = DefaultHasher::new();
    (request.fingerprint(), serde_json::to_string(request.messages())?).hash(&mut hasher);
    Ok(hasher.finish().to_string().into())
}

/// The messages that have been added since the author pressed Run.
fn said_since(asked: &Json) -> Outcome<Vec<Message>> {
    Ok(asked.get("run").map_or(Ok(Vec::new()), |run| serde_json::from_str(&run.to_json()))?)
}

/// Whether the prompt ends with a question of its own, which the run must then follow.
fn asks_itself(request: &Printed) -> bool {
    request.messages().last().is_some_and(|last| last.role == Role::User)
}

pub fn start(watched: &mut Watched, asked: &Json) -> Outcome<Json> {
    let caller = watched.provider.caller().ok_or("start `promptc preview` with --api to run a prompt")?;
    let (signature, mut request) =
        (signature(watched, asked)?, rendering::request_without_history(watched, asked)?);
    let (history, run, mut chat) = (rendering::history(asked)?, said_since(asked)?, Conversation::default());
    if asks_itself(&request) && !run.is_empty() {
        request = request.history(history);
        run.into_iter().for_each(|message| request.push(message));
    } else {
        chat.extend(history.into_iter().chain(run));
    }
    let model = watched.provider.api_model.as_deref().or(request.model_name()).unwrap_or_default().to_owned();
    let job = watched.jobs.start(object! { "text": "", "reasoning": "" }, |state| async move {
        let (before, mut reasoning, mut so_far) = (chat.messages().len(), String::new(), String::new());
        let show = |progress: Progress, partial: &serde_json::Value| {
            match progress {
                Progress::Reasoning(more) => reasoning += &more,
                Progress::Restart { .. } => reasoning.clear(),
                _ => {}
            }
            so_far = partial.as_str().map_or_else(|| if partial.is_null() { String::new() } else { format!("{partial:#}") }, str::to_owned);
            state.set(object! { "text": &*so_far, "reasoning": &*reasoning });
        };
        let outcome = caller.stream_turn(request, &mut chat).watch(show).await;
        let added = serde_json::to_string(&chat.messages()[before..]).unwrap_or_default();
        state.set(match outcome {
            Ok(said) => {
                let calls = if let Answer::Calls(calls) = &said.value { &calls[..] } else { &[] };
                object! {
                    "text": crate::run::printed(&said),
                    "reasoning": &*said.reasoning,
                    "repairs": said.repairs.iter().map(ToString::to_string).collect::<Json>(),
                    "summary": format!("{} {} · {}", said.api, if said.model.is_empty() { &model } else { &said.model }, crate::run::summary(&said)),
                    "calls": calls.iter().map(|called| object! { "id": &*called.call.id, "name": &*called.call.name }).collect::<Json>(),
                    "messages": Value::from_json(&added).unwrap_or_default(),
                }
            }
            Err(error) => object! { "text": error.text().unwrap_or(&so_far), "reasoning": reasoning, "error": error.to_string() },
        });
    });
    Ok(object! { "job": job, "signature": signature })
}

/// A run, as the parts of a case.
pub struct Case {
    /// What the user and the model said before the last turn.
    pub history: Vec<Message>,
    /// The lines for `tools`, `expect_calls` and `expect`.
    pub checks: String,
}

/// The last turn of the run as a case. The results that the author typed are its stubs.
pub fn as_case(watched: &Watched, asked: &Json) -> Outcome<Case> {
    let (mut history, request) = (said_since(asked)?, rendering::request_without_history(watched, asked)?);
    let turn = history.split_off(history.iter().rposition(Message::is_from_user).map_or(0, |at| at + 1));
    if !history.is_empty() && asks_itself(&request) {
        return Err("not saved: a case ends with the prompt's own question, so it cannot hold a later message; save the run before you send one".into());
    }
    let (mut stubs, mut calls) = (String::new(), String::new());
    for (at, asking) in turn.iter().enumerate() {
        for call in &asking.tool_calls {
            let answers =
                |message: &&Message| message.tool_result.as_ref().is_some_and(|result| result.id == call.id);
            let Some(result) = turn[at..].iter().find(answers).filter(|result| !result.is_feedback()) else {
                continue;
            };
            let arguments = Value::from_json(&call.arguments).unwrap_or_else(|_| object! {}).to_json();
            let called = format!("name: {}, arguments: {arguments}", call.name);
            let key = if result.tool_result.as_ref().is_some_and(|result| result.is_error) {
                "error"
            } else {
                "output"
            };
            stubs += &format!("    - {{{called}, {key}: {}}}\n", Value::from(&*result.content).to_json());
            calls += &format!("    - {{{called}}}\n");
        }
    }
    let last = turn.last().filter(|last| last.role == Role::Assistant && last.tool_calls.is_empty());
    let last = last.ok_or("not saved: the model has not replied yet")?;
    let expected = if request.data().has_reply_type() {
        Value::from_json(&request.parser().parse(&last.content, prompt_reply::Stop::Finished)?)?
    } else {
        reply_in(&last.content).trim().to_owned().into()
    };
    let run =
        if stubs.is_empty() { String::new() } else { format!("  tools:\n{stubs}  expect_calls:\n{calls}") };
    Ok(Case { history, checks: format!("{run}  expect: {}\n", expected.to_json()) })
}
