// A program that follows the manual's pages on calling a model, the context window and evals.

use std::fmt::Write as _;

use prompt_runtime::client::{Answer, Caller, ErrorKind};
use prompt_runtime::eval::{Case, Eval, Verdict};
use prompt_runtime::reply::Counter;
use prompt_runtime::reply::response::{Completion, Decoder};
use prompt_runtime::{Api, Message, Role, ToolCall};

mod prompts {
    prompt_runtime::prompts!("tests/compat/709bff7/prompts");
}

pub const APIS: [Api; 5] = [Api::OpenAi, Api::OpenAiResponses, Api::Anthropic, Api::Gemini, Api::OpenAiCompatible];

type Outcome = Result<(), Box<dyn std::error::Error>>;

fn said(text: &str) -> Message {
    Message::new(Role::Assistant, text)
}

async fn calls(out: &mut String) -> Outcome {
    let good = r#"{verdict: 'Reject', reason: 'It never ends.'}"#;
    let caller = Caller::new(Api::Anthropic)
        .url("http://127.0.0.1:1/v1")
        .key("unused")
        .model("other")
        .header("x-team", "docs")
        .retries(1)
        .http_retries(0)
        .timeout(std::time::Duration::from_secs(5))
        .script([said("No."), said(good), said(good)]);
    let response = caller.reply(prompts::Review { diff: "+loop {}" }.request()).await?;
    let tokens: [u64; 3] = [response.usage.input_tokens, response.usage.cached_tokens, response.usage.output_tokens];
    let names: [&String; 2] = [&response.model, &response.id];
    writeln!(out, "{} {} {} {tokens:?} {}", response.value.verdict, response.requests, response.repairs.len(), names[1])?;
    writeln!(out, "{}", response.dropped.is_empty())?;

    let (mut request, mut shown) = (prompts::Review { diff: "+loop {}" }.request(), None);
    let answer = caller.stream(&mut request, |partial| shown = partial.reason.clone()).await?.value;
    writeln!(out, "{shown:?} {} {}", matches!(answer, Answer::Reply(_)), request.messages().len())?;
    let error = caller.ask(&mut request).await.unwrap_err();
    writeln!(out, "{} {:?} {}", error.kind() == ErrorKind::Unavailable, error.status(), error.message())?;

    let call = ToolCall::new("c1", "read_file", r#"{"path": "port.txt"}"#);
    let caller = Caller::new(Api::OpenAi).script([said("").with_tool_call(call), said("It is 8080.")]);
    let mut request = prompts::Help { question: "Which port?" }.request();
    let reply = loop {
        match caller.ask(&mut request).await?.value {
            Answer::Reply(reply) => break reply,
            Answer::Calls(calls) => {
                for called in calls {
                    let prompts::tools::Call::ReadFile(read) = called.tool;
                    request.push(Message::tool_output(&called.call, format!("{} says 8080", read.path)));
                }
            }
        }
    };
    Ok(writeln!(out, "{reply}\n{}", request.body(Api::OpenAi)?)?)
}

fn another_client(out: &mut String) -> Outcome {
    let mut request = prompts::Help { question: "Which port?" }.request();
    let whole = r#"{"choices": [{"message": {"content": "One."}, "finish_reason": "stop"}]}"#;
    writeln!(out, "{:?}", request.accept(Completion::from_json(Api::OpenAi, whole)?)?)?;
    let mut decoder = Decoder::new(Api::OpenAi);
    let event = r#"data: {"choices": [{"delta": {"content": "Two."}, "finish_reason": "stop"}]}"#;
    writeln!(out, "{}", decoder.push(format!("{event}\n\ndata: [DONE]\n\n"))?)?;
    Ok(writeln!(out, "{:?}", request.accept(decoder.finish()?)?)?)
}

fn budgets(out: &mut String) -> Outcome {
    let words = Counter::new(|text| text.split_whitespace().count()).media_tokens(800);
    let (first, second) = ("one ".repeat(25), "two ".repeat(25));
    let history = [Message::new(Role::User, "Hello."), said("Hello to you.")];
    let request = prompts::Answer { docs: &[&first, &second], question: "Which port?" }.request();
    let mut request = request.history(&history).counter(&words);
    writeln!(out, "{} {}", request.input_tokens()?, request.body(Api::Gemini)?)?;
    let dropped = request.fit()?;
    writeln!(out, "{} {:?} {}", dropped.history.len(), dropped.blocks, request.input_tokens()?)?;
    Ok(writeln!(out, "{}", request.max_input_tokens(5).fit().unwrap_err().is_too_long())?)
}

fn stored_messages(out: &mut String) -> Outcome {
    for stored_by in APIS {
        let json = std::fs::read_to_string(format!("tests/compat/709bff7/messages/{stored_by}.json"))?;
        let history: Vec<Message> = serde_json::from_str(&json)?;
        writeln!(out, "{}", serde_json::to_string(&history)?)?;
        for api in APIS {
            writeln!(out, "{api} {}", prompts::Help { question: "Go on." }.request().history(&history).body(api)?)?;
        }
    }
    Ok(())
}

async fn evals(out: &mut String) -> Outcome {
    for api in APIS {
        let eval = Eval::new(Caller::new(api), "tests/compat/709bff7/prompts/_examples").offline(true).jobs(2).repeat(1);
        let cases = |edition| {
            [("+let n = 1 / 0;", "reject"), ("+// Adds two numbers.", "approve")].map(|(diff, verdict)| {
                let request = prompts::Review { diff }.edition(edition).request();
                Case::new(diff, request, move |reply| reply.verdict.to_string() == verdict)
            })
        };
        let (report, baseline) = (eval.run(cases(prompts::Edition::Default)).await, eval.run(cases(prompts::Edition::Brief)).await);
        report.require(0.9)?;
        let comparison = report.compare(&baseline)?;
        writeln!(out, "{:?} {:?} {:?} {}", report.score(), baseline.score(), comparison.fixed, comparison.verdict == Verdict::Unclear)?;
        let request = prompts::Help { question: "Which port?" }.request();
        let report = eval.run([Case::with_calls("reads", request, |answer| matches!(answer, Answer::Calls(_)))]).await;
        writeln!(out, "{} {}", report.passed(), report.usage().input_tokens)?;
    }
    Ok(())
}

pub async fn output() -> Result<String, Box<dyn std::error::Error>> {
    let mut out = String::new();
    calls(&mut out).await?;
    another_client(&mut out)?;
    budgets(&mut out)?;
    stored_messages(&mut out)?;
    evals(&mut out).await?;
    Ok(out)
}
