// A user's program that names each item that the manual describes outside its samples.

use std::fmt::Write as _;
use std::time::Duration;

use prompt_runtime::reply::{Parser, RepairKind, Stop};
use prompt_runtime::workflow::{Engine, MemoryStore, PlanRequest, Revision, Runs, Store, StoredRun, json};
use prompt_runtime::{Api, MarkerDetector, Media, Message, NO_VALUES, Prompt, Role, ToolCall, Value, request};

use self::samples::{composing, own_types, replies, requests, rust, sets, workflows};

type Outcome = Result<(), Box<dyn std::error::Error>>;

macro_rules! show {
    ($out:expr, $($value:expr),+ $(,)?) => {{ $(writeln!($out, "{:?}", $value)?;)+ }};
}

pub fn output() -> String {
    let mut out = String::new();
    samples::run().unwrap();
    for part in [structs, catalog, overrides, reading, bodies, runs] {
        part(&mut out).unwrap();
    }
    out
}

fn structs(out: &mut String) -> Outcome {
    use sets::prompts::{Edition, FixIssue, Model, StepId};

    let fix = FixIssue { issue_number: 7 };
    let view = fix.model(Model::Deepseek).edition(Edition::Brief);
    let diagnose = composing::prompts::Diagnose { log: "a ``` b" };
    for prompt in [&fix as &dyn Prompt, &view, &diagnose, &composing::prompts::Judge] {
        let info = prompt.info();
        show!(out, prompt.render(), prompt.messages(), (info.id(), info.name(), info.description()));
        show!(out, info.frontmatter().to_json(), info.fingerprint(), info.static_prefix(), info.output_schema());
        for variable in info.variables() {
            show!(out, (variable.name(), variable.type_name(), variable.is_required()));
        }
    }
    show!(out, fix, fix.to_string(), StepId::ALL, Edition::ALL, Model::ALL, Model::Gemini.to_string());
    show!(out, ("triage".parse::<StepId>()?, "brief".parse::<Edition>()?.as_str(), "x".parse::<Model>().is_err()));
    show!(out, MarkerDetector::new(composing::prompts::COMPLETION_MARKER).push("Fixed. <done/>"));
    Ok(())
}

fn catalog(out: &mut String) -> Outcome {
    let catalog = sets::prompts::catalog();
    let chosen = catalog.clone().ignore_extra().edition("brief").model("deepseek");
    show!(out, chosen.render("fix_issue", [("issue_number", Value::from(7)), ("other", "x".into())])?);
    show!(out, catalog.render_serde("triage", &json!({"issueNumber": 3}))?);
    show!(out, catalog.render("triage", NO_VALUES).unwrap_err().problems().len());
    let step = own_types::prompts::catalog().render_serde("step", &json!({"action": {"Read": {"path": "a"}}}))?;
    show!(out, step);
    Ok(())
}

fn overrides(out: &mut String) -> Outcome {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("greet.md"), "{{ unread }} for {{ name }}.")?;
    let handle = rust::prompts::overrides(folder.path());
    let (report, greet) = (handle.reload(), rust::prompts::Greet { name: "Ada", unread: 2 });
    show!(out, report.changed, report.diagnostics.len(), handle.render(&greet), handle.request(&greet).messages());

    std::fs::write(folder.path().join("status.md"), "{{ job.label() }}!{% for k, v in job.env %} {{ k }}{{ v }}{% endfor %}")?;
    let handle = own_types::prompts::overrides(folder.path());
    let job = crate::Job { id: 2, parent: None, env: [("A".into(), 1)].into() };
    show!(out, handle.reload().changed, handle.render(&own_types::prompts::Status { job: &job }));
    Ok(())
}

fn reading(out: &mut String) -> Outcome {
    use replies::prompts::replies::{Review, partial};

    let text = "Here it is:\n```json\n{\"summary\": \"Fine.\", \"verdict\": \"approve\", \"findings\": []}\n```";
    let mut parser = replies::prompts::Review::parser();
    parser.push(text.as_bytes());
    let so_far: &partial::Review = parser.partial();
    show!(out, so_far.summary);
    let parsed = parser.finish_with_repairs(Stop::Unknown)?;
    show!(out, parsed.value.clone(), parsed.repairs[0].kind == RepairKind::Surroundings);
    show!(out, serde_json::from_str::<Review>(&serde_json::to_string(&parsed.value)?)? == parsed.value);
    for stop in [Stop::Finished, Stop::CutOff, Stop::Unknown] {
        let mut parser = replies::prompts::Act::parser();
        parser.push(r#"{"tool": "wait""#);
        show!(out, parser.finish(stop).ok());
    }
    show!(out, requests::prompts::tools::Call::parse("read_file", "{path: 'a'}")?);
    Ok(())
}

fn bodies(out: &mut String) -> Outcome {
    

    let history: Vec<Message> = serde_json::from_str(include_str!("requests/history.json"))?;
    show!(out, serde_json::from_str::<Vec<Message>>(&serde_json::to_string(&history)?)? == history);
    let call: &ToolCall = &history[1].tool_calls[0];
    show!(out, (&call.signature, &history[1].echoes, requests::prompts::tools::Call::parse(&call.name, "{}").is_err()));
    let help = requests::prompts::Help { question: "Why?" };
    let request = help.request().history(&history).model("m").max_tokens(99).temperature(0.5).top_p(0.9);
    for api in [Api::OpenAi, Api::OpenAiResponses, Api::Anthropic, Api::Gemini] {
        show!(out, request.body(api)?);
    }
    show!(out, request.model_name(), request.clone().stop(["END"]).tools([""; 0]).reply(Parser::text).body(Api::OpenAi)?);

    let answer = composing::prompts::Answer { manual: "Be kind.", now: "9:00" };
    show!(out, answer.request().model("m").openai_cache_points(true).body(Api::OpenAi)?);
    let photo = Media::url("https://example.com/a.png");
    show!(out, requests::prompts::Describe { photo: &photo }.request().body(Api::Anthropic)?);
    let messages = [Message::new(Role::System, "Be brief."), Message::new(Role::User, "Hi.")];
    for body in [request::openai, request::anthropic, request::gemini] {
        show!(out, body(&messages).to_string());
    }
    Ok(())
}

/// A store for another database, with all that listing and pruning need.
struct Database(std::sync::Arc<MemoryStore>);

impl Store for Database {
    fn load(&self, name: &str) -> std::io::Result<Option<StoredRun>> {
        self.0.load(name)
    }

    fn save(&self, name: &str, expected: Option<Revision>, bytes: &[u8]) -> std::io::Result<bool> {
        self.0.save(name, expected, bytes)
    }

    

    fn names(&self) -> std::io::Result<Vec<String>> {
        self.0.names()
    }

    fn remove(&self, name: &str, expected: Revision) -> std::io::Result<bool> {
        self.0.remove(name, expected)
    }
}

fn runs(out: &mut String) -> Outcome {
    let rows = std::sync::Arc::new(MemoryStore::new());
    let engine = Engine::new(workflows::prompts::workflows(), Database(rows.clone()));
    engine.plan(PlanRequest::from(workflows::prompts::SummarizeParams { key: "A-1" }).run_id("a1"))?;
    engine.next("summarize", "a1", "fetch", &json!({"title": "Crash"}))?;
    show!(out, engine.next("summarize", "a1", "say", &json!(null))?.done);
    let runs = Runs::new(Database(rows));
    show!(out, runs.list()?[0].state, runs.show("summarize__a1")?["steps"][0]["snapshot"].to_string());
    show!(out, runs.prune(Duration::ZERO)?.len(), runs.list()?.len());
    Ok(())
}

/// Compiled but not run, since it needs a server.
#[cfg(feature = "postgres")]
fn shared(url: &str) -> std::io::Result<Engine> {
    Ok(Engine::new(workflows::prompts::workflows(), prompt_runtime::workflow::PostgresStore::connect(url)?))
}
