//! Ways in which an eval could give a wrong score or verdict, or lose a recording, and exit with 0.

use std::fs;

use serde_json::{Value, json};

use crate::evals::{CAT, CONFIG, PROMPT, recordings, report, with_rows};
use crate::model::{Model, says};
use crate::{command, folder, run};

const TEXT: (&str, &str) = ("p.md", "{{ text }}");

fn served_by(name: &'static str) -> Model {
    Model::start(move |_| json!({"content": CAT, "model": name}))
}

fn rows(header: &str, count: usize, row: impl Fn(usize) -> String) -> String {
    format!("{header}\n{}", (0..count).map(|at| row(at) + "\n").collect::<String>())
}

#[test]
fn another_host_is_called_and_another_port_is_not() {
    let (dir, right, wrong) = (with_rows(3), served_by("m-1"), Model::start(|_| says("No.")));
    let first = report(&dir, &right.flags);
    assert_eq!(json!([first["called"], first["replayed"], first["served_model"]]), json!([3, 0, "m-1"]));
    assert_eq!(report(&dir, &wrong.flags)["replayed"], 3);
    let other_host = wrong.flags.replace("127.0.0.1", "localhost");
    assert_eq!((report(&dir, &other_host)["failed"].as_u64(), wrong.calls()), (Some(3), 3));

    report(&dir, &format!("{} --limit 1", right.flags));
    let mixed = report(&dir, "--offline");
    assert!(
        mixed["score"].is_null() && mixed["unanswered"][0]["cause"].to_string().contains("two hosts"),
        "{mixed}"
    );
}

#[test]
fn one_score_or_verdict_has_one_served_model() {
    let (dir, old, new) = (with_rows(3), served_by("m-1"), served_by("m-2"));
    report(&dir, &format!("{} --edition old", old.flags));
    report(&dir, &new.flags);
    let (status, printed, _) = run(&dir, "eval . --offline --against-edition old");
    assert!(status == 1 && printed.contains("no verdict: `m` was served by two models"), "{printed}");

    fs::write(dir.path().join("p.md"), PROMPT.1.replace("New", "Newer")).unwrap();
    let found = report(&dir, &format!("{} --against-edition old", new.flags));
    assert_eq!(
        json!([found["against"]["served_model"], found["against"]["called"], new.calls()]),
        json!(["m-2", 3, 9])
    );

    let changing = Model::start(|body| json!({"content": CAT, "model": body.contains("item 1").to_string()}));
    assert_eq!(report(&dir, &format!("{} --fresh", changing.flags))["errors"], 3);
}

#[test]
fn a_baseline_that_could_not_pass_gives_no_verdict() {
    let now = "---\nvariables: {text: str, hint: 'str?'}\nreply: {label: enum(cat|dog)}\n---\n{{ text }} {{ hint | default('') }}";
    let model = Model::start(|_| says(CAT));
    let compare = |old: &str| {
        let cases = rows("text,hint,expect.label", 8, |at| format!("{at},a,cat"));
        let dir = folder(&[
            ("new/prompts.toml", CONFIG.1),
            ("new/p.md", now),
            ("new/_examples/p.csv", &cases),
            ("old/prompts.toml", CONFIG.1),
            ("old/p.md", old),
        ]);
        run(&dir, &format!("eval new --against old {}", model.flags))
    };
    for (old, named) in [
        (now.replace("label", "animal"), "no field `label`"),
        (now.replace("cat|", "feline|"), "never be `cat`"),
        (now.replace("reply: {label: enum(cat|dog)}\n", ""), "no field `label`"),
        (now.replace("hint", "note"), "`note`"),
        (now.replace("enum(cat|dog)", "'[str]'"), "a list"),
    ] {
        let (status, printed, _) = compare(&old);
        assert!(
            status == 1
                && printed.contains("8 passed")
                && printed.contains(named)
                && !printed.contains("fixed"),
            "{printed}"
        );
    }
    let files = [
        ("new/prompts.toml", CONFIG.1),
        ("new/p.md", "---\nreply: {n: u8}\n---\nA"),
        ("new/_examples/p.csv", "expect.n\n5\n"),
        ("old/prompts.toml", CONFIG.1),
        ("old/p.md", "---\nreply: {n: str}\n---\nA"),
    ];
    assert!(
        run(&folder(&files), &format!("eval new --against old {}", model.flags))
            .1
            .contains("`n` has another type")
    );
    let (status, printed, _) =
        compare("---\nreply: {label: enum(cat|dog)}\nrequest: {seed: 1}\n---\n{{ text }}");
    assert!(
        status == 0 && printed.contains("only the prompt gets: hint\nsettings that differ: seed"),
        "{printed}"
    );
}

#[test]
fn pruning_leaves_the_recordings_of_a_prompt_that_it_did_not_score() {
    let cases = "text,expect\na,yes\n";
    let dir = folder(&[
        CONFIG,
        ("猫.md", TEXT.1),
        ("犬.md", TEXT.1),
        TEXT,
        ("_examples/猫.csv", cases),
        ("_examples/犬.csv", cases),
        ("_examples/p.csv", cases),
    ]);
    let model = Model::start(|_| says("yes"));
    run(&dir, &format!("eval . 猫 {}", model.flags));
    run(&dir, &format!("eval . {}", model.flags));
    fs::write(dir.path().join("猫.md"), "Edited {{ text }}").unwrap();
    fs::remove_file(dir.path().join("_examples/p.csv")).unwrap();
    for id in [" 猫", ""] {
        assert_eq!(run(&dir, &format!("eval .{id} --prune {}", model.flags)).0, 0);
        assert_eq!((run(&dir, "eval . 犬 --offline").0, recordings(&dir).len()), (0, 1));
    }
    fs::remove_file(dir.path().join("p.md")).unwrap();
    run(&dir, "eval . --prune --offline");
    assert_eq!(recordings(&dir).len(), 0);
}

#[test]
fn copies_count_once_and_a_limit_is_fair() {
    let model = Model::start(|body| says(if body.contains("Old") { "No." } else { CAT }));
    let dir = with_rows(1);
    let cases = rows("case,text,expect.label", 10, |at| format!("c{at},one,cat")) + "other,one,dog\n";
    fs::write(dir.path().join("_examples/p.csv"), cases).unwrap();
    let found = report(&dir, &format!("{} --against-edition old", model.flags));
    assert_eq!(
        json!([found["cases"], found["copies"], found["score"], found["against"]["fixed"]]),
        json!([2, 9, 0.5, 1])
    );

    let sorted =
        rows("text,expect.label", 1200, |at| format!("{at},{}", if at < 600 { "cat" } else { "dog" }));
    fs::write(dir.path().join("_examples/p.csv"), sorted).unwrap();
    let score = report(&dir, &format!("{} --limit 60", model.flags))["score"].as_f64().unwrap();
    assert!((0.35..0.65).contains(&score), "{score}");
    let (status, printed, _) = run(&dir, "eval . --offline --limit 40");
    assert!(status == 0 && printed.contains("40 of 1,200"), "{printed}");
}

#[test]
fn one_error_rate_holds_for_the_run_and_junit_shows_each_cause_of_failure() {
    let cases = rows("text,expect", 6, |at| format!("{at},yes"));
    let dir = folder(&[
        CONFIG,
        ("p.md", "Bad {{ text }}"),
        ("p.old.md", TEXT.1),
        ("q.md", TEXT.1),
        ("_examples/p.csv", &cases),
        ("_examples/q.csv", &cases),
    ]);
    let model = Model::start(|body| says(if body.contains("Bad") { "no" } else { "yes" }));
    let (status, printed, _) = run(&dir, &format!("eval . --against-edition old {}", model.flags));
    assert!(status == 0 && printed.contains("unclear: 0 fixed, 6 broken, p = 0.031 (p = 0.06"), "{printed}");
    for (flags, cause) in
        [("p --against-edition old", "is worse"), ("p --min-score 0.5", "under 0.5"), ("none", "none")]
    {
        let (status, xml, _) = run(&dir, &format!("eval . {flags} --offline --format junit"));
        let failure = xml.lines().find(|line| line.contains("(the whole eval)\"><failure"));
        assert!(status == 1 && failure.is_some_and(|line| line.contains(cause)), "{xml}");
    }
}

#[test]
fn values_are_read_by_their_rust_types_and_an_unknown_text_is_not_scored() {
    let source = "pub struct User { pub vip: bool, pub version: String, pub nick: Option<String>, pub tier: Tier, pub price: Price, pub at: other::Time }\n\
                  pub enum Tier { Gold, Level { n: u8 } }\npub struct Price(u32);\nfn main() { prompt_runtime::prompts!(\"set\"); }";
    let model = Model::start(|body| {
        says(serde_json::from_str::<Value>(body).unwrap()["messages"][0]["content"].as_str().unwrap())
    });
    let score = |template: &str, cases: &str| {
        let prompt = format!("---\nvariables: crate::User\n---\n{template}");
        let files = [
            ("Cargo.toml", "[package]\nname = 'app'"),
            ("src/main.rs", source),
            ("set/prompts.toml", CONFIG.1),
            ("set/p.md", &prompt),
            ("set/_examples/p.csv", cases),
        ];
        let (status, printed, log) = run(&folder(&files), &format!("eval set --min-score 1 {}", model.flags));
        (status, printed + &log)
    };
    let known = "{% if vip %}VIP {% endif %}{{ version }} {{ nick | default('-') }} {{ version | length }}\
                 {% match tier %}{% when crate::Tier::Level { n } %} {{ n }}{% else %}{% endmatch %}";
    let header = "vip,version,nick,tier,expect\n";
    let good = format!(
        "{header}FALSE,1.10,,Gold,1.10 - 4\ntrue,no,007,\"{{\"\"Level\"\": {{\"\"n\"\": 2.0}}}}\",VIP no 007 2 2\n"
    );
    let (status, said) = score(known, &good);
    assert_eq!(status, 0, "{said}");
    model.calls();
    for (template, cases, cause) in [
        (known, &*format!("{header}no,1,,Gold,a\n"), "is `bool`"),
        (known, &format!("{header}true,1,,Glod,a\n"), "did you mean `Gold`"),
        ("{{ tier | json }}", "tier,expect\n\"{\"\"Level\"\": {}}\",a\n", "`Tier.n` has no value"),
        ("{{ price }}", "price,expect\n1999,a\n", "`eval` feature"),
        ("{{ at }}", "at,expect\n9:00,a\n", "`eval` feature"),
    ] {
        let (status, said) = score(template, cases);
        assert!(status == 1 && said.contains(cause) && model.calls() == 0, "{said}");
    }
}

#[test]
fn rust_types_without_bounds_are_refused() {
    let deep = format!("pub struct S0 {{ pub a: u8, pub b: {}u8{} }}", "Vec<".repeat(5000), ">".repeat(5000));
    let doubling: String = (0..50)
        .map(|at| format!("pub struct S{at} {{ pub a: u8, pub b: S{0}, pub c: S{0} }}", at + 1))
        .collect();
    for source in [deep, doubling] {
        let dir = folder(&[
            ("Cargo.toml", "[package]\nname = 'app'"),
            ("src/main.rs", &source),
            ("set/p.md", "---\nvariables: crate::S0\n---\n{{ a }} {{ b | json }}"),
        ]);
        let (status, _, log) = run(&dir, "render set p --sample");
        assert!(status == 1 && log.contains("limit: "), "{log}");
    }
}

#[test]
fn a_judge_keeps_its_model_sees_the_history_and_loses_nothing() {
    let cases = "a: {vars: {text: a}, judge: j, history: [{role: user, content: A tortoise.}, {role: assistant, content: Nice.}]}";
    let prompt = ("p.md", "---\nvariables: {text: untrusted}\n---\n{{ text | xml }}");
    let model = Model::start(|body| match body.contains("Judge") {
        true => {
            says(&json!({"pass": body.contains("tortoise") && body.contains(r#""model":"m""#)}).to_string())
        }
        false => says(&"word ".repeat(200)),
    });
    let judged = |settings: &str, text: &str| {
        let judge = format!("---\nreply: {{pass: bool}}\nrequest: {{model: m{settings}}}\n---\nJudge {text}");
        let dir = folder(&[CONFIG, prompt, ("j.md", &judge), ("_examples/p.yml", cases)]);
        let (status, printed, log) =
            run(&dir, &format!("eval . --min-score 1 --api-model small {}", model.flags));
        (status, printed + &log)
    };
    for text in [
        "{{ output }} {{ text }}",
        "in <verdict> tags: {{ output }}",
        "<a>{{ output | xml }}</a>",
        "\n{{ output | fence }}",
    ] {
        assert_eq!(judged("", text).0, 0, "{text}");
    }
    for (settings, text, cause) in [
        ("", "{{ output | limit(20) }}", "so it gives no score"),
        ("", "<a>{{ output }}</a>", "`output` can close"),
        ("", "\n```\n{{ output | xml }}\n```", "`output` can close"),
        ("", "<a>\n{{ output | fence }}\n</a>", "`output` can close"),
        ("", "<q>{{ text }}</q> {{ output }}", "`text` can close"),
        (", max_input_tokens: 150", "{% priority 1 %}{{ output }}{% endpriority %}", "so it gives no score"),
    ] {
        let (status, said) = judged(settings, text);
        assert!(status == 1 && said.contains(cause), "{text}: {said}");
    }
}

#[test]
fn what_has_one_meaning_is_read_and_scored_as_meant() {
    let typed = ("p.md", "---\nvariables: {n: u8}\nreply: {count: u32, city: str}\n---\n{{ n }}");
    let model = Model::start(|body| {
        says(if body.contains("json_schema") {
            "{\"count\": 10, \"city\": \"São\"}"
        } else {
            "<think>Porto?</think>\nanything\nelse"
        })
    });
    for (prompt, name, text) in [
        (typed, "p.csv", "N,EXPECT.COUNT\n1.0,10.0\n2,1.0E+01\n"),
        (typed, "p.csv", "City\n\nn,Count,city\n1,10,Sa\u{303}o\n"),
        (typed, "p.csv", "n,count,expect.city\n1,99,São\n"),
        (typed, "p.json", r#"[{"n": "1", "count": "10"}]"#),
        (typed, "p.yml", "a:\n  vars: {n: 1}\n  expect:\n    count: {$min: '9'}\n    city: |\n      São\n"),
        (TEXT, "p.yml", "a:\n  vars: {text: a}\n  expect: |\n    anything\n    else\n"),
        (TEXT, "p.yml", "a: {vars: {text: a}, expect: {$not: {$contains: Porto}}}"),
    ] {
        let dir = folder(&[CONFIG, prompt, (&format!("_examples/{name}"), text)]);
        let output = command(dir.path(), &format!("eval . --min-score 1 {}", model.flags))
            .env("PROMPTC_API_KEY", "anything")
            .output()
            .unwrap();
        assert!(output.status.success(), "{text}: {output:?}");
    }
}

#[test]
fn only_a_fault_of_every_request_ends_the_run_early() {
    let refusing = |status: u16, is_refused: fn(&str) -> bool| {
        let model = Model::start(
            move |body| json!({"content": CAT, "status": if is_refused(body) { status } else { 200 }}),
        );
        let found = report(&with_rows(5), &format!("{} --jobs 1", model.flags));
        json!([found["passed"], model.calls()])
    };
    assert_eq!(refusing(403, |body| body.contains("item 0")), json!([4, 5]));
    assert_eq!(refusing(401, |body| body.contains("item 1")), json!([4, 5]));
    assert_eq!(refusing(401, |_| true), json!([0, 1]));
}

#[test]
fn run_refuses_prose_in_json_mode_and_lists_its_repairs_and_drops() {
    let prompt = "---\nreply: {label: str}\nrequest: {schema: json, max_input_tokens: 200}\n---\n{% priority 1 %}{{ text }}{% endpriority %} JSON?";
    let model = Model::start(|body| {
        says(if body.contains("careless") {
            "{label: 'cat'}"
        } else {
            "A careless reader says:\n{\"label\": \"dog\"}\nI do not."
        })
    });
    let (_, printed, log) = run(
        &folder(&[CONFIG, ("p.md", prompt)]),
        &format!("run . p --var text={} --format json {}", "a,".repeat(400), model.flags),
    );
    let said: Value = serde_json::from_str(&printed).expect(&log);
    assert_eq!(
        json!([said["reply"], said["requests"], said["dropped"][0]["kind"]]),
        json!([{"label": "cat"}, 2, "block"])
    );
    assert!(!said["repairs"].as_array().unwrap().is_empty());
}
