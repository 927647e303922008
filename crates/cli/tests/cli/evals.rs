//! `promptc eval`, and the check of its cases.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::model::{Model, says};
use crate::{command, folder, run};

pub const CONFIG: (&str, &str) = ("prompts.toml", "editions = ['old']\n[request]\nmodel = 'm'");
pub const PROMPT: (&str, &str) = ("p.md", "---\nreply: {label: enum(cat|dog)}\n---\nNew {{ text }}");
pub const CAT: &str = r#"{"label": "cat"}"#;

pub fn with_rows(count: usize) -> TempDir {
    let rows: String = (0..count).map(|number| format!("item {number},cat\n")).collect();
    folder(&[
        CONFIG,
        PROMPT,
        ("p.old.md", "Old {{ text }}"),
        ("_examples/p.csv", &format!("text,expect.label\n{rows}")),
    ])
}

pub fn report(dir: &TempDir, flags: &str) -> Value {
    let (_, printed, log) = run(dir, &format!("eval . p --format json {flags}"));
    serde_json::from_str::<Value>(&printed).expect(&log)["prompts"][0].take()
}

pub fn recordings(dir: &TempDir) -> Vec<PathBuf> {
    let all = fs::read_dir(dir.path().join("_examples/_recordings/p"))
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path());
    all.filter(|path| path.extension().is_some_and(|end| end == "json")).collect()
}

#[test]
fn a_kill_keeps_what_was_recorded_and_two_runs_share_the_rest() {
    let model = Model::start(|_| {
        std::thread::sleep(Duration::from_millis(5));
        says(CAT)
    });
    let dir = with_rows(300);
    let start = || command(dir.path(), &format!("eval . {}", model.flags)).spawn().unwrap();
    for least in [1, 20, 40, 60] {
        let mut child = start();
        while recordings(&dir).len() < least {
            assert!(child.try_wait().unwrap().is_none());
        }
        child.kill().unwrap();
        child.wait().unwrap();
        assert_eq!(report(&dir, "--offline")["passed"], recordings(&dir).len());
    }
    let left = 300 - recordings(&dir).len();
    model.calls();
    assert!([start(), start()].iter_mut().all(|child| child.wait().unwrap().success()));
    assert!((left..=2 * left).contains(&model.calls()));
    assert_eq!((report(&dir, "--offline")["passed"].as_u64(), recordings(&dir).len()), (Some(300), 300));
}

#[test]
fn pruning_keeps_every_edition_model_and_repeat() {
    let (dir, model) = (with_rows(3), Model::start(|_| says(CAT)));
    report(&dir, &format!("{} --against-edition old --repeat 2", model.flags));
    report(&dir, &format!("{} --api-model other", model.flags));
    report(&dir, "--offline --prune --limit 1");
    assert_eq!((model.calls(), recordings(&dir).len()), (15, 15));
    fs::write(dir.path().join("p.old.md"), "Older {{ text }}").unwrap();
    report(&dir, "--offline --prune --edition old");
    assert_eq!(recordings(&dir).len(), 15);
    report(&dir, &format!("{} --prune --fresh", model.flags));
    assert_eq!((model.calls(), recordings(&dir).len()), (3, 9));
}

#[test]
fn a_damaged_or_newer_recording_is_an_error_and_is_left_alone() {
    let (dir, model) = (with_rows(1), Model::start(|_| says(CAT)));
    report(&dir, &model.flags);
    for (text, cause) in [("<<<<<<< HEAD", "cannot read the recording"), (r#"{"format": 2}"#, "has format 2")]
    {
        fs::write(&recordings(&dir)[0], text).unwrap();
        let found = report(&dir, &format!("{} --prune", model.flags));
        assert!(found["unanswered"][0]["cause"].as_str().unwrap().contains(cause), "{found}");
        assert_eq!(fs::read_to_string(&recordings(&dir)[0]).unwrap(), text);
    }
}

#[test]
fn a_bad_or_refused_reply_fails_and_is_not_asked_for_again() {
    let model = Model::start(|body| {
        if body.contains("item 0") { json!({"refusal": "No."}) } else { says("<b>\u{1b}[2J</b>") }
    });
    let dir = with_rows(2);
    assert_eq!((report(&dir, &model.flags)["failed"].as_u64(), model.calls()), (Some(2), 2));
    let (text, xml) = (run(&dir, "eval . --offline").1, run(&dir, "eval . --offline --format junit").1);
    assert!(text.contains(r"said: <b>\u{1b}[2J</b>"), "{text}");
    assert!(xml.contains("failures=\"2\"") && xml.contains("&lt;b&gt;") && !xml.contains('\u{1b}'), "{xml}");
}

#[test]
fn text_is_sent_as_written_a_drop_is_reported_and_an_echoed_key_is_not_kept() {
    let prompt = "---\nrequest: {max_input_tokens: 20}\n---\n{% if note %}[{{ note }}]{% endif %}{% priority 1 %}{{ more }}{% endpriority %}";
    let rows = format!("note,more,expect\n1.50,,null\n\" a \",{},null\nkey,,null", "word ".repeat(30));
    let dir = folder(&[CONFIG, ("p.md", prompt), ("_examples/p.tsv", &rows.replace(',', "\t"))]);
    let model = Model::start(|body| {
        says(if body.contains("[1.50]") || body.contains("[ a ]") {
            "null\n"
        } else {
            "Bearer sk-made-up-0123456789"
        })
    });
    let output = command(dir.path(), &format!("eval . {}", model.flags))
        .env("PROMPTC_API_KEY", "sk-made-up-0123456789")
        .output()
        .unwrap();
    let printed = String::from_utf8(output.stdout).unwrap();
    assert!(
        ["2 passed", "in 1 of the cases", "said: Bearer …"].iter().all(|part| printed.contains(part)),
        "{printed}"
    );
    assert!(
        recordings(&dir)
            .iter()
            .all(|path| !fs::read_to_string(path).unwrap().contains("sk-made-up-0123456789"))
    );
}

#[test]
fn a_judge_sees_the_case_and_the_answer() {
    let cases = "good: {vars: {text: a}, judge: j, history: [{role: user, content: 1}, {role: assistant, content: 2}]}\n\
                 bad: {vars: {text: b}, judge: j}\nmute: {vars: {text: c}, judge: j}";
    let judge = "---\nreply: {pass: bool}\nrequest: {model: wise}\n---\nJudge {{ text }} {{ output }}";
    let dir = folder(&[
        CONFIG,
        ("p.md", "{{ text }}{% if loud %}!{% endif %}"),
        ("j.md", judge),
        ("_examples/p.yml", &cases.replace("vars: {", "vars: {loud: false, ")),
    ]);
    let model = Model::start(|body| match body {
        _ if !body.contains("wise") => says(if body.contains("assistant") { "remembered" } else { "forgot" }),
        _ if body.contains("Judge c") => says("Hm."),
        _ => says(&json!({"pass": body.contains("Judge a remembered")}).to_string()),
    });
    let found = report(&dir, &format!("{} --api-model small", model.flags));
    assert_eq!([&found["passed"], &found["failed"], &found["errors"]], [1, 1, 1], "{found}");
    assert!(run(&dir, "request . p --api openai --example good").1.contains("assistant"));
    assert_eq!(found["unreached"], json!(["p.md:1: no case reaches the body of `{% if loud %}`"]));
}

#[test]
fn matchers_and_calls_are_scored() {
    let reply = "---\nreply: {n: f64, tags: [str], note: 'str?', id: str}\n---\nGo.";
    let model = Model::start(|_| says(r#"{"n": 2, "tags": ["a", "bc"], "id": "1.50"}"#));
    let passing = [
        "n: 2.0",
        "n: {$min: 2, $max: 2.5}",
        "tags: [a, bc]",
        "tags: {$contains: {$matches: '^b'}}",
        "note: null",
        "id: 1.50",
        "note: {$not: {$contains: x}}",
    ];
    let failing = [
        "n: 3",
        "n: {$min: 2.1}",
        "n: {$max: 1}",
        "tags: [a]",
        "tags: {$contains: b}",
        "note: ''",
        "id: 1.5",
        "id: {$not: '1.50'}",
    ];
    let cases: String = passing
        .iter()
        .chain(&failing)
        .enumerate()
        .map(|(at, field)| format!("c{at}: {{expect: {{{field}}}}}\n"))
        .collect();
    let found = report(&folder(&[CONFIG, ("p.md", reply), ("_examples/p.yml", &cases)]), &model.flags);
    let failed: Vec<&str> =
        found["failures"].as_array().unwrap().iter().map(|each| each["case"].as_str().unwrap()).collect();
    assert_eq!(failed, (7..15).map(|at| format!("c{at}")).collect::<Vec<_>>());
    assert_eq!(model.calls(), 1);

    let tools = "[request]\nmodel = 'm'\ntools = ['read']\n[tools.read]\ndescription = 'Reads.'\nparams = {path = 'str'}";
    let call = |path: &str| json!({"id": path, "function": {"name": "read", "arguments": json!({"path": path}).to_string()}});
    let model = Model::start(move |_| json!({"tool_calls": [call("a"), call("b")]}));
    let cases = "any order: {expect_calls: [{name: read}, {name: read, arguments: {path: a}}]}\ntoo few: {expect_calls: [{name: read}]}\n\
                 twice: {expect_calls: [{name: read, arguments: {path: a}}, {name: read, arguments: {path: a}}]}\na reply: {expect: Done.}";
    let found = report(
        &folder(&[("prompts.toml", tools), ("p.md", "Go."), ("_examples/p.yml", cases)]),
        &model.flags,
    );
    assert_eq!((&found["passed"], &found["failures"][0]["case"]), (&json!(1), &json!("too few")), "{found}");
}

#[test]
fn a_prompt_that_calls_rust_is_refused_before_any_call() {
    let config = "[request]\nmodel = 'm'\n[functions]\nshout = 'crate::shout'";
    let dir = folder(&[
        ("prompts.toml", config),
        ("p.md", "{{ shout(text) }}"),
        ("_examples/p.csv", "text,expect\na,b"),
    ]);
    let model = Model::start(|_| says("b"));
    let (status, _, log) = run(&dir, &format!("eval . {}", model.flags));
    assert!(status == 1 && model.calls() == 0 && log.contains("`eval` feature"), "{log}");
}

#[test]
fn a_spreadsheets_file_asks_what_the_clean_one_does() {
    let prompt = (
        "p.md",
        "---\nvariables: {text: str, count: u8, tags: '[str]?'}\nreply: {ok: bool}\n---\n{{ text }} {{ count }} {{ tags | json }}",
    );
    let dir = folder(&[
        CONFIG,
        prompt,
        (
            "_examples/p.csv",
            "text,count,tags,expect.ok\n\"a, \"\"b\"\"\nc\",1,,true\nnull,2,\"[\"\"x\"\"]\",false\n",
        ),
    ]);
    let model = Model::start(|_| says(r#"{"ok": true}"#));
    report(&dir, &model.flags);
    for (name, text) in [
        (
            "p.csv",
            "\u{FEFF}sep=;\r\nText;Count;tags;Expect.ok;\r\n\"a, \"\"b\"\"\r\nc\";1;;TRUE;\r\n;;;;\r\nnull; 2 ;\"[\"\"x\"\"]\";FALSE;\r\n",
        ),
        (
            "p.csv",
            "Cases\n\nexpect.ok\ttext\tcount\ttags\tnotes\ntrue\t\"a, \"\"b\"\"\nc\"\t1\nfalse\tnull\t2\t[\"x\"]\tmine",
        ),
        (
            "p.jsonl",
            "{\"text\": \"a, \\\"b\\\"\\nc\", \"count\": 1, \"expect\": {\"ok\": true}}\r\n\r\n{\"text\": \"null\", \"count\": 2, \"tags\": [\"x\"], \"expect.ok\": false}",
        ),
    ] {
        fs::remove_file(dir.path().join("_examples/p.csv")).unwrap();
        fs::write(dir.path().join("_examples").join(name), text).unwrap();
        let found = report(&dir, "--offline");
        assert_eq!([&found["passed"], &found["failed"], &found["errors"]], [1, 1, 0], "{text}");
    }
}

#[test]
fn a_bad_case_is_reported_at_its_line() {
    let mut reported = String::new();
    for (name, text) in [
        ("p.csv", "text,expect.lable\na,cat\nb,cat\n"),
        ("p.csv", "text,expect.label,notes\n\"a\nb\",cat\n\nc,cta\n"),
        ("p.csv", "expect.label,text\ncat,a, b\n"),
        ("p.csv", "expect.label,text\ncat,\"a\ncat,b\n"),
        ("p.csv", "text,expect.label\n\"a\" b,cat\n"),
        ("p.csv", "text,expect.label\na,\n"),
        ("p.csv", "text,Text,expect.label\n"),
        ("p.csv", "txt,expect.label\na,cat\n"),
        ("p.csv", "text,kind\na,cat\n"),
        ("p.csv", "text,expect.label\n"),
        ("p.csv", "text,judge,expect.label\na,p"),
        ("p.tsv", "text\tlabel\n\"Well\tcat\nb\tdog\nit ended\"\tcat\n"),
        ("p.xlsx", "PK"),
        ("p.csv.txt", "text,label\na,cat\n"),
        ("p.yml", "# Later.\n"),
        ("p.csv", "expect.label, text\ncat, \"a\"\n"),
        ("p.jsonl", "[\n{}\n]"),
        (
            "p.yml",
            "a: {vars: {text: a}, expect: {}}\nb: {vars: {text: a}, expect: {label: {$not: {$contains: cta}}}}",
        ),
        (
            "p.jsonl",
            "{\"text\": \"a\", \"expect.label\": \"cat\"}\n{\"text\": \"b\",\n[]\n{\"expect.label\": \"cat\"}",
        ),
        (
            "p.yml",
            "a: {vars: {text: a}, expect: {label: {$min: 1}}}\nb: {vars: {text: a}, expect: {label: {$matches: '('}}}",
        ),
        (
            "p.yml",
            "a: {vars: {text: a}, judge: p}\nb: {vars: {text: a}, expect_calls: [{name: read}]}\nc: {vars: {text: a}, expect: }",
        ),
    ] {
        let dir = folder(&[PROMPT, (&format!("_examples/{name}"), text)]);
        let (status, printed, log) = run(&dir, "check .");
        assert_eq!(status, 1);
        reported += &format!("=== {text:?}\n{printed}{log}");
    }
    insta::assert_snapshot!(reported);
}

#[test]
fn every_released_recording_opens() {
    let set = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/fixtures/recordings/format-1");
    let output = command(set.as_ref(), "eval . --offline --api openai").output().unwrap();
    insta::assert_snapshot!(String::from_utf8(output.stdout).unwrap());
}

#[test]
fn the_sample_set_replays_with_no_key() {
    let set = concat!(env!("CARGO_MANIFEST_DIR"), "/../../prompts/commit-kind");
    let output = command(set.as_ref(), "eval . --offline --against-edition terse")
        .env_remove("PROMPTC_API")
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
    insta::assert_snapshot!(String::from_utf8(output.stdout).unwrap());
}

#[test]
fn the_sample_tuning_replays_with_no_key() {
    let set = concat!(env!("CARGO_MANIFEST_DIR"), "/../../prompts/commit-kind");
    let output =
        command(set.as_ref(), "tune . kind --offline --calls 60").env_remove("PROMPTC_API").output().unwrap();
    assert!(output.status.success(), "{output:?}");
    insta::assert_snapshot!(String::from_utf8(output.stdout).unwrap());
}

#[test]
fn released_recordings_are_found_on_every_api() {
    let set = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/compat/709bff7/prompts");
    for api in ["openai", "openai-responses", "anthropic", "gemini", "openai-compatible"] {
        let flags = format!("eval . --offline --api {api} --against-edition brief --format json");
        let output = command(set.as_ref(), &flags).output().unwrap();
        assert!(output.status.success(), "{output:?}");
        let printed: Value = serde_json::from_slice(&output.stdout).unwrap();
        let figures = |report: &Value| json!([report["id"], report["passed"], report["against"]["fixed"]]);
        assert_eq!(
            printed["prompts"].as_array().unwrap().iter().map(figures).collect::<Value>(),
            json!([["answer", 1, 0], ["help", 2, 0], ["review", 3, 2]])
        );
    }
}
