//! `promptc run`.

use std::io::Write as _;

use clap::{Args, ValueEnum};
use prompt_core::{Value, object};
use prompt_runtime::client::{Answer, Error, Progress, Response, Usage};
use prompt_runtime::reply::{AnyCall, NoTools};

use crate::arguments::{Conversation, Provider};
use crate::output::{self, Failure, Outcome};

#[derive(Args)]
pub struct Run {
    #[command(flatten)]
    pub conversation: Conversation,
    #[command(flatten)]
    pub provider: Provider,
    /// Stream the response
    #[arg(long)]
    pub stream: bool,
    #[arg(long, value_enum, default_value = "text")]
    pub format: RunFormat,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum RunFormat {
    Text,
    Json,
    /// One JSON object on each line, as things happen. It implies --stream
    Events,
}

pub type Said = Response<Answer<String, AnyCall<NoTools>>>;

pub fn run(arguments: &Run, flags: Vec<(String, String)>) -> Outcome {
    let caller = arguments.provider.caller().ok_or("name the API with --api, or in PROMPTC_API")?;
    let (request, mut chat) = crate::reply::from_arguments(&arguments.conversation, flags)?;
    let (before, is_typed) = (chat.messages().len(), request.data().has_reply_type());

    // Text goes out as it comes. A typed reply is printed once it is whole and has been checked.
    let (prints_early, mut shown) = (arguments.stream && !is_typed && arguments.format == RunFormat::Text, 0);
    let show = |progress: Progress, partial: &serde_json::Value| {
        let more = if arguments.format == RunFormat::Events {
            event(&progress, Some(partial).filter(|_| is_typed))
                .map(|event| event.to_json() + "\n")
                .unwrap_or_default()
        } else {
            let text = partial.as_str().filter(|_| prints_early).unwrap_or_default();
            text.get(std::mem::replace(&mut shown, text.len())..).unwrap_or("\n").to_owned()
        };
        // A closed pipe is reported by the last line that is printed.
        let _ = output::print_foreign(&more).map(|()| std::io::stdout().flush());
    };
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let outcome = runtime.block_on(async {
        if arguments.stream || arguments.format == RunFormat::Events {
            caller.stream_turn(request, &mut chat).watch(show).await
        } else {
            caller.turn(request, &mut chat).await
        }
    });
    let print_json = |kind: &'static str, entries: Vec<(&'static str, Value<'_>)>| {
        output::print_foreign(&match arguments.format {
            RunFormat::Events => {
                Value::map([("event", kind.into())].into_iter().chain(entries)).to_json() + "\n"
            }
            _ => Value::map(entries).to_indented_json(2) + "\n",
        })
    };

    match (outcome, arguments.format) {
        (Ok(said), RunFormat::Json | RunFormat::Events) => {
            let dropped = crate::reply::dropped_texts(&said.dropped)
                .map(|(kind, text)| object! { "kind": kind, "text": text });
            let entries = vec![
                answer(&said, is_typed),
                ("reasoning", Some(&*said.reasoning).filter(|text| !text.is_empty()).into()),
                ("usage", usage(said.usage)),
                ("requests", said.requests.into()),
                ("repairs", said.repairs.iter().map(ToString::to_string).collect()),
                ("dropped", dropped.collect()),
                ("messages", Value::from_json(&serde_json::to_string(&chat.messages()[before..])?)?),
            ];
            print_json("done", entries)
        }
        (Ok(said), RunFormat::Text) => {
            output::print_foreign(&match &said.value {
                // A reply that might have been reasoning is held back until its end.
                Answer::Reply(text) if prints_early => format!("{}\n", text.get(shown..).unwrap_or_default()),
                _ => printed(&said) + "\n",
            })?;
            said.repairs
                .iter()
                .for_each(|repair| output::log(&format!("repair: {}", output::visible(&repair.to_string()))));
            crate::reply::log_dropped(&said.dropped);
            output::log(&summary(&said));
            Ok(())
        }
        (Err(error), RunFormat::Json | RunFormat::Events) => {
            print_json("error", vec![("error", failure(&error))]).and(Err(Failure::Reported))
        }
        (Err(error), RunFormat::Text) => Err(error.into()),
    }
}

/// `None` for a wait, which is logged.
fn event(progress: &Progress, partial: Option<&serde_json::Value>) -> Option<Value<'static>> {
    let event = match progress {
        Progress::Text(text) if partial.is_some() => {
            object! { "event": "text", "text": &**text, "partial": partial }
        }
        Progress::Text(text) => object! { "event": "text", "text": &**text },
        Progress::Reasoning(text) => object! { "event": "reasoning", "text": &**text },
        Progress::Call { id, name } => object! { "event": "call", "id": &**id, "name": &**name },
        Progress::Restart { cause } => object! { "event": "restart", "cause": cause.to_string() },
        Progress::Summary => object! { "event": "summary" },
        _ => return None,
    };
    Some(event)
}

/// The reply or the calls, for a person to read.
pub fn printed(said: &Said) -> String {
    if let Answer::Reply(text) = &said.value {
        text.clone()
    } else {
        answer(said, false).1.to_indented_json(2)
    }
}

pub fn summary(said: &Said) -> String {
    format!("{}, in {}", said.usage, output::counted(said.requests as usize, "request"))
}

/// The key `reply` or `calls`, with its value.
fn answer(said: &Said, is_typed: bool) -> (&'static str, Value<'static>) {
    match &said.value {
        Answer::Reply(text) => {
            ("reply", Value::from_json(text).ok().filter(|_| is_typed).unwrap_or_else(|| text.clone().into()))
        }
        Answer::Calls(calls) => {
            let calls = calls.iter().map(|called| match &called.tool {
                AnyCall::Runtime { name, arguments } => {
                    object! { "id": &*called.call.id, "name": &**name, "arguments": arguments }
                }
                AnyCall::Typed(never) => match *never {},
            });
            ("calls", calls.collect())
        }
    }
}

/// A count that the server did not report is null.
pub fn usage(usage: Usage) -> Value<'static> {
    let known = |count: u64| (!usage.is_unknown()).then_some(count);
    object! {
        "input_tokens": known(usage.input_tokens),
        "cached_tokens": known(usage.cached_tokens),
        "output_tokens": known(usage.output_tokens),
        "cache_write_tokens": usage.cache_write_tokens,
        "reasoning_tokens": usage.reasoning_tokens,
        "unreported": usage.unreported,
    }
}

fn failure(error: &Error) -> Value<'static> {
    object! {
        "kind": error.kind().as_str(),
        "message": error.message(),
        "usage": usage(error.usage()),
        "text": error.text(),
        "request_id": error.request_id(),
    }
}
