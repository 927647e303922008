// A user's program that names every public item. `set` and `registry` come from whoever includes it.

use std::fmt::Write as _;
use std::sync::Arc;

use prompt_runtime::workflow::{
    self, DriverPrompt, Engine, FileStore, Instruction, Json, MemoryStore, Params, PlanRequest, Progress,
    Revision, Store, StoredRun, WorkflowInfo, Workflows, json,
};
use prompt_runtime::{
    Catalog, Displayable, Error, ErrorKind, Info, MarkerDetector, Message, NO_VALUES, Overrides, Prompt,
    ReloadDiagnostic, ReloadReport, Role, Value, ValueProblem, Variable, View, request,
};

macro_rules! show {
    ($out:expr, $($value:expr),+ $(,)?) => {{ $(writeln!($out, "{:?}", $value).unwrap();)+ }};
}

pub fn output() -> String {
    let mut out = String::new();
    structs(&mut out);
    choices(&mut out);
    catalog(&mut out);
    values(&mut out);
    overrides(&mut out);
    workflows(&mut out);
    out
}

fn describe(out: &mut String, prompt: &dyn Prompt) {
    let info: Info = prompt.info();
    let mut appended = "> ".to_owned();
    prompt.render_into(&mut appended);
    show!(out, (info.id(), info.name(), info.description()), info.fingerprint(), info.static_prefix());
    show!(out, info.frontmatter().to_json(), info.output_schema(), prompt.render(), appended);
    for Message { role, content, cache_points, .. } in prompt.messages() {
        show!(out, (role, content, cache_points));
    }
    for variable in info.variables() {
        let variable: Variable = variable;
        let about = (variable.is_required(), variable.default_value(), variable.description());
        show!(out, (variable.name(), variable.type_name(), about));
    }
}

fn structs(out: &mut String) {
    let shown: &dyn Displayable = &std::net::Ipv4Addr::LOCALHOST;
    #[rustfmt::skip]
    let numbers = set::ScalarsNumbers {
        a: u8::MAX, b: u16::MAX, c: u32::MAX, d: u64::MAX, e: u128::MAX, f: 6, g: i8::MIN,
        h: i16::MIN, i: i32::MIN, j: i64::MIN, k: i128::MIN, l: -12, m: 0.1, n: 2.0,
    };
    let scalars = set::Scalars {
        text: "é text",
        owned: "owned".to_owned(),
        shown,
        flag: true,
        numbers,
        level: set::ScalarsLevel::High,
        maybe: None,
        r#type: None,
        ratio: Some(1.25),
    };
    let rows = [
        set::Row { title: "a \"b\"", count: 1, note: None, tags: None, owners: None },
        set::Row { title: "c", count: 2, note: Some("n".to_owned()), tags: Some(&["x", "y"]), owners: Some(&[]) },
    ];
    let lists = set::Lists { rows: &rows, first: rows.first().cloned(), ids: Some(&[Some(7), None]), extra: None };
    let teams = [set::BarsTeamsItem { name: "core", members: &["ann", "bo"] }];
    let chat = set::Chat { turns: &["Hi", "Go"], now: "noon", intro: "" };
    show!(out, scalars, scalars.clone() == scalars, lists.clone(), scalars.to_string(), lists.render());
    let all: [&dyn Prompt; 12] = [
        &scalars,
        &lists,
        &set::Lists { rows: &[], first: None, ids: None, extra: Some(&["z"]) },
        &set::Filters { text: " Straße\nΟΔΟΣ ", log: "<a href=\"x\"> ``` & more text", mode: set::Mode::VerySlow },
        &set::Bars { teams: &teams, title: "Rust", size: 2 },
        &chat,
        &set::Chat { turns: &[], now: "noon", intro: "Hello" },
        &set::Plain,
        &set::TwoFactor { ticket: 7 },
        &registry::WorkFix { issue: "7", input_text: "log" },
        &registry::WorkFix { issue: "7", input_text: "log" }.edition(registry::Edition::Brief),
        &registry::System { who: "calm" },
    ];
    for prompt in all {
        describe(out, prompt);
    }
    let mut messages = chat.messages();
    messages.push(Message::new(Role::User, "More"));
    show!(out, request::openai(&messages).to_string(), request::anthropic(&messages).to_string());
    show!(out, request::gemini(&messages).to_string());
    show!(out, [Role::System, Role::User, Role::Assistant].map(|role| (role.as_str(), role.to_string())));
}

fn choices(out: &mut String) {
    let prompt = set::TwoFactor { ticket: 7 };
    let view: View<'_, set::Edition, set::Model, _, _> = prompt.edition(set::Edition::Brief).model(set::Model::Large);
    show!(out, view.render(), view.to_string(), prompt.model(set::Model::Small).edition(set::Edition::Brief).render());
    describe(out, &view);
    show!(out, set::StepId::ALL, set::Edition::ALL, set::Model::ALL, set::Mode::ALL);
    show!(out, set::StepId::TwoFactor.as_str(), set::Mode::VerySlow.to_string(), "chat".parse::<set::StepId>());
    show!(out, "x".parse::<set::Model>().unwrap_err().kind(), set::StepId::TwoFactor < set::StepId::Chat);

    let mut detector = MarkerDetector::new(set::COMPLETION_MARKER);
    show!(out, detector.push("I will not write <do"), detector.push(b"ne/> yet"), detector.found());
    detector.reset();
    show!(out, detector.found());
}

fn catalog(out: &mut String) {
    let catalog: Catalog = set::catalog();
    show!(out, catalog.ids().collect::<Vec<_>>(), catalog.info(set::StepId::Chat).unwrap().id());
    show!(out, catalog.render("plain", NO_VALUES), catalog.messages("2fa", [("ticket", 7)]).unwrap()[0].content);
    show!(out, catalog.clone().edition("brief").model(set::Model::Large).render("2fa", [("TICKET", "8")]));
    show!(out, catalog.clone().ignore_extra().render("plain", [("unused", true)]));
    show!(out, catalog.render_or_fallback("ship", "Shipping", NO_VALUES));
    let numbers: Vec<(String, Value<'_>)> = ('a'..='n').map(|name| (name.to_string(), 1.into())).collect();
    let numbers = Json::from(&Value::map(numbers));
    for (id, values) in [
        ("scalars", json!({"text": "t", "owned": 5, "shown": "s", "flag": "false", "numbers": numbers, "level": "low", "maybe": "m"})),
        ("filters", json!({"text": " a\nb ", "log": "<x> ``` and more than sixteen", "mode": "fast"})),
        ("lists", json!({"rows": [{"title": "t", "count": 1}], "first": {"title": "f", "count": 2}, "ids": [7, null]})),
        ("bars", json!({"teams": [{"name": "n", "members": ["a", "b"]}], "title": "T", "size": 3})),
        ("chat", json!({"turns": ["Hi"], "now": "noon", "intro": ""})),
    ] {
        show!(out, catalog.render_serde(id, &values), catalog.messages_serde(id, &values).unwrap().len());
    }

    let error: Error = catalog.render("chat", [("turns", "x"), ("nwo", "a"), ("intro", "b"), ("INTRO", "c")]).unwrap_err();
    let _: &dyn std::error::Error = &error;
    show!(out, error.kind() == ErrorKind::InvalidValues);
    for problem in error.problems() {
        match problem {
            ValueProblem::Missing { name, expected, .. } => show!(out, (name, expected)),
            ValueProblem::Unknown { name, suggestion, .. } => show!(out, (name, suggestion)),
            ValueProblem::Duplicate { name, .. } => show!(out, name),
            ValueProblem::Mistyped { name, expected, found, .. } => show!(out, (name, expected, found)),
            _ => unreachable!(),
        }
    }
    show!(out, catalog.info("x").unwrap_err().kind() == ErrorKind::UnknownPrompt);
    show!(out, catalog.clone().edition("x").info("chat").unwrap_err().kind() == ErrorKind::UnknownEdition);
    show!(out, catalog.model("x").info("chat").unwrap_err().kind() == ErrorKind::UnknownModel);
}

fn values(out: &mut String) {
    let all = Value::List(vec![
        Value::None,
        Value::Bool(true),
        Value::Int(-1),
        Value::U128(u128::MAX),
        Value::F32(0.1),
        Value::F64(0.5),
        Value::Text("t".into()),
        Value::Map(vec![("k".into(), Value::default())]),
        Some(1_u8).into(),
        vec!["a".to_owned()].into(),
        [1.5].into(),
        (&[true][..]).into(),
        (1..3).collect(),
    ]);
    let map = Value::map([("k", "v")]);
    show!(out, all.to_json(), all.as_list().map(<[_]>::len), map.get("k").and_then(Value::as_str));
    show!(out, Value::from(&json!({"k": "v"})) == map, Value::from(&map));
}

fn overrides(out: &mut String) {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("2fa.md"), "Mine: {{ ticket }} {{ output | upper }}").unwrap();
    std::fs::write(folder.path().join("_style.md"), "Stay {{ mode | upper }}.").unwrap();
    std::fs::write(folder.path().join("chat.md"), "Rules {{ intro }} {{ now }} {{ turns | join }} {{ nope }}").unwrap();
    let handle: Overrides = set::overrides(folder.path());
    let ReloadReport { changed, diagnostics, .. } = handle.reload();
    show!(out, changed, handle.is_overridden("2fa"), handle.is_overridden("chat"));
    for ReloadDiagnostic { is_error, code, file, line, column, message, .. } in &diagnostics {
        show!(out, (is_error, code, file, line, column, message.is_empty()));
    }
    show!(out, diagnostics[0].to_string().is_empty(), handle.render(&set::TwoFactor { ticket: 7 }));
    show!(out, handle.messages(&set::Filters { text: "t", log: "l", mode: set::Mode::Fast })[0].content);
}

/// A store of the user's own, with just the methods that this release asks for.
#[derive(Default)]
struct OwnStore(std::sync::Mutex<std::collections::HashMap<String, StoredRun>>);

impl Store for OwnStore {
    fn load(&self, name: &str) -> std::io::Result<Option<StoredRun>> {
        Ok(self.0.lock().unwrap().get(name).cloned())
    }

    fn save(&self, name: &str, expected: Option<Revision>, bytes: &[u8]) -> std::io::Result<bool> {
        let mut runs = self.0.lock().unwrap();
        if runs.get(name).map(|run| run.revision) != expected {
            return Ok(false);
        }
        let revision = Revision(expected.map_or(0, |Revision(number)| number + 1));
        runs.insert(name.to_owned(), StoredRun::new(bytes.to_vec(), revision));
        Ok(true)
    }
}

fn workflows(out: &mut String) {
    let all: Workflows = set::workflows();
    for WorkflowInfo { id, name, description, version, driver_version, params, .. } in all.list() {
        show!(out, (id, name, description, version, driver_version, params.to_string()));
    }
    let DriverPrompt { version, hash, prompt_md, .. } = all.driver_prompt(None).unwrap();
    show!(out, (version, hash, prompt_md), all.source("triage").unwrap().len());
    show!(out, all.driver_prompt(Some("x")).unwrap_err().kind() == workflow::ErrorKind::UnknownVersion);

    let (folder, own) = (tempfile::tempdir().unwrap(), Arc::new(OwnStore::default()));
    run(out, &Engine::new(all.clone(), MemoryStore::new()));
    run(out, &Engine::new(all.clone(), FileStore::new(folder.path())));
    run(out, &Engine::new(all, own.clone()));
    show!(out, own.load("triage__r").unwrap().is_some_and(|run| !run.bytes.is_empty()));
}

fn run(out: &mut String, engine: &Engine) {
    use workflow::ErrorKind as Kind;

    let params = set::TriageParams {
        key: "A-1",
        depth: None,
        weight: Some(0.5),
        loud: Some(true),
        labels: Some(&[json!("bug")]),
        context: Some(json!({})),
        other: None,
    };
    show!(out, set::TriageParams::WORKFLOW, params.clone().into_json().to_string(), engine.workflows().list().len());
    let mut progress: Progress = engine.plan(PlanRequest::from(params).run_id("r")).unwrap();
    while let Some(instruction) = progress.instruction {
        let Instruction { step_id, call, input_template, input, unresolved, capture_as, success_schema, rationale, .. } =
            instruction;
        show!(out, (&step_id, call, input_template.to_string(), input.to_string(), unresolved, capture_as));
        show!(out, (success_schema.as_ref().map(Json::to_string), rationale));
        if success_schema.is_some() {
            show!(out, engine.next("triage", "r", &step_id, &json!({})).unwrap_err().kind() == Kind::InvalidSnapshot);
            show!(out, engine.next("triage", "r", "say", &json!({})).unwrap_err().kind() == Kind::OutOfOrder);
        }
        progress = engine.next("triage", &progress.run_id, &step_id, &json!({"title": "Crash"})).unwrap();
    }
    show!(out, progress.done, progress.summary.is_some(), engine.plan(PlanRequest::new("triage").resume("r")).unwrap().done);
    for request in [
        PlanRequest::new("x"),
        PlanRequest::new("triage").params(json!({"key": []})),
        PlanRequest::new("triage").resume("x"),
        PlanRequest::new("triage").run_id("../x"),
    ] {
        let error: workflow::Error = engine.plan(request).unwrap_err();
        show!(out, (error.kind(), error.to_string().is_empty()));
    }
    show!(out, [Kind::UnknownWorkflow, Kind::InvalidParams, Kind::UnknownRun, Kind::InvalidRunId]);
    show!(out, [Kind::Limit, Kind::DamagedRun, Kind::WorkflowChanged, Kind::Store]);
}

/// Compiled but not run, since serving never returns.
#[cfg(feature = "mcp")]
#[expect(dead_code)]
fn serve(address: std::net::SocketAddr) -> Result<(), Box<dyn std::error::Error>> {
    let server = || workflow::Server::new(Engine::new(set::workflows(), MemoryStore::new())).with_prompts(&set::catalog());
    server()?.serve_stdio()?;
    Ok(server()?.serve_http(workflow::HttpOptions::new(address).token("secret").allow_host("agent.example"))?)
}
