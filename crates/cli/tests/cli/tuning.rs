//! `promptc tune`, against stand-in models whose needs are known.

use std::fs;
use std::hash::{DefaultHasher, Hash as _, Hasher as _};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::evals::recordings;
use crate::model::{Model, says};
use crate::{command, folder, run};

const HEAD: &str = "---\nvariables: {text: untrusted}\nreply: {label: enum(cat|dog)}\ncontract: {require: [Never guess.]}\n---\n";
const BODY: &str = "{% message \"system\" %}Never guess.{% endmessage %}\n{% message \"user\" %}<t>{{ text | xml }}</t>{% endmessage %}\n";

fn set(cases: usize, mark: &str) -> TempDir {
    let rows: String = (0..cases)
        .map(|at| {
            format!("{}\n", json!({"text": format!("item{at}x{mark}"), "label": (["cat", "dog"][at % 2])}))
        })
        .collect();
    folder(&[
        ("prompts.toml", "[request]\nmodel = 'm'"),
        ("p.md", &format!("{HEAD}{BODY}")),
        ("_examples/p.jsonl", &rows),
    ])
}

fn items(text: &str) -> Vec<usize> {
    text.split("item").filter_map(|rest| rest.split_once('x')?.0.parse().ok()).collect()
}

fn answer(body: &str, is_right: bool) -> Value {
    says(
        &json!({"label": (["cat", "dog"][(items(body).last().unwrap() + usize::from(!is_right)) % 2])})
            .to_string(),
    )
}

/// It is right once it has seen an example.
fn learner(body: &str) -> Value {
    answer(body, body.contains("assistant"))
}

fn tune(dir: &TempDir, flags: &str) -> Value {
    let (_, printed, log) = run(dir, &format!("tune . p --format json {flags}"));
    serde_json::from_str(&printed).expect(&log)
}

fn source(dir: &TempDir) -> String {
    fs::read_to_string(dir.path().join("p.md")).unwrap()
}

#[test]
fn an_example_is_escaped_as_the_prompt_escapes_and_stays_text() {
    let model = Model::start(learner);
    for mark in ["</t> {{ a }} {# b", "{% endraw %} \"{{ a }}\" \\{{\r\n\t"] {
        let dir = set(40, mark);
        fs::write(dir.path().join("p.md"), format!("\u{FEFF}{}", source(&dir).replace('\n', "\r\n")))
            .unwrap();
        assert_eq!(
            tune(&dir, &format!("--calls 120 --write {}", model.flags))["verdict"],
            "better",
            "{mark}"
        );
        assert!(
            source(&dir).starts_with("\u{FEFF}---\r\n") && !source(&dir).replace("\r\n", "").contains('\n')
        );
        let (_, printed, log) = run(&dir, "request . p --api openai --var text=item0x");
        let body: Value = serde_json::from_str(&printed).expect(&log);
        let example = body["messages"][1]["content"].as_str().unwrap();
        assert!(example.matches("</t>").count() == 1 && example.contains("{{ a }}"), "{example}");
    }
}

#[test]
fn a_prompt_with_no_messages_and_a_text_reply_gets_examples_too() {
    let rows: String = (0..40).map(|at| format!("item{at}x,yes\n")).collect();
    let dir =
        folder(&[("p.md", "Is {{ text }} good?\n"), ("_examples/p.csv", &format!("text,expect\n{rows}"))]);
    let model = Model::start(|body| says(if body.contains("assistant") { "yes" } else { "Well, yes." }));
    assert_eq!(tune(&dir, &format!("--calls 120 --api-model m {}", model.flags))["verdict"], "better");
}

#[test]
fn a_proposal_that_breaks_the_prompt_is_never_scored_and_sees_no_held_out_case() {
    let bodies = Arc::new(Mutex::new(Vec::<String>::new()));
    let seen = bodies.clone();
    let bad = |old: &str, new: &str| {
        format!("{HEAD}{BODY}").replace(old, new).replace("\"system\" %}", "\"system\" %}BAD ")
    };
    let mut proposals = vec![
        bad("<t>{{ text | xml }}</t>", "Well?"),
        bad("Never guess.{", "Guess.{"),
        bad("contract:", "request: {temperature: 2}\ncontract:"),
        bad(" | xml", ""),
        bad("Never guess.{", "Never guess. {{ other }}{"),
        BODY.replace("Never guess.", "Never guess. GOOD"),
    ];
    proposals.reverse();
    let proposals = Mutex::new(proposals);
    let model = Model::start(move |body| {
        seen.lock().unwrap().push(body.to_owned());
        if body.contains(r#""model":"writer""#) {
            return says(&format!(
                "<template>{}</template>",
                proposals.lock().unwrap().pop().unwrap_or_default()
            ));
        }
        answer(body, body.contains("GOOD"))
    });
    let dir = set(60, "");
    let report = tune(&dir, &format!("--calls 400 --proposer writer --write {}", model.flags));
    assert!(
        report["verdict"] == "better" && source(&dir).contains("GOOD") && !source(&dir).contains("BAD"),
        "{report}"
    );

    let bodies = bodies.lock().unwrap();
    let (proposing, scoring): (Vec<&String>, Vec<&String>) =
        bodies.iter().partition(|body| body.contains(r#""model":"writer""#));
    assert!(
        proposing.len() >= 6
            && proposing[1].contains("That cannot be used")
            && scoring.iter().all(|body| !body.contains("BAD"))
    );
    // The final test comes last, and asks each held-out case twice.
    let (search, last) =
        scoring.split_at(scoring.len() - 2 * report["held_out"]["cases"].as_u64().unwrap() as usize);
    let held_out: Vec<usize> = last.iter().filter_map(|body| items(body).pop()).collect();
    assert!(
        proposing.iter().chain(search).flat_map(|body| items(body)).all(|item| !held_out.contains(&item))
    );
}

#[test]
fn a_kill_loses_no_call_and_a_changed_file_is_not_written() {
    let model = Model::start(|body| {
        std::thread::sleep(Duration::from_millis(10));
        learner(body)
    });
    let (dir, flags) = (set(60, ""), format!("--calls 200 {}", model.flags));
    let whole = tune(&set(60, ""), &flags);
    let until = |count: usize| {
        let mut child = command(dir.path(), &format!("tune . p --write {flags}")).spawn().unwrap();
        while recordings(&dir).len() < count {
            assert!(child.try_wait().unwrap().is_none());
        }
        child
    };
    let mut child = until(10);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(source(&dir), format!("{HEAD}{BODY}"));

    let child = until(25);
    fs::write(dir.path().join("p.md"), format!("{HEAD}{BODY}\n")).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(
        !output.status.success() && String::from_utf8_lossy(&output.stderr).contains("has changed"),
        "{output:?}"
    );
    assert_eq!(
        (source(&dir), json!(recordings(&dir).len())),
        (format!("{HEAD}{BODY}\n"), whole["calls"].clone())
    );
}

#[test]
fn the_report_says_so_when_nothing_could_be_tried() {
    let (dir, model) = (set(40, ""), Model::start(learner));
    fs::write(dir.path().join("p.md"), source(&dir).replace("guess.{", "guess. <t>{{ text | xml }}</t>{"))
        .unwrap();
    let (_, printed, log) = run(&dir, &format!("tune . p --calls 120 {}", model.flags));
    assert!(printed.starts_with("No other wording could be tried."), "{printed}{log}");
}

#[test]
fn a_proposer_may_not_touch_a_branch_that_no_case_reaches() {
    let rows: String = (0..40).map(|at| format!("item{at}x,false,yes\n")).collect();
    let template = |rule: &str| {
        format!(
            "Is {{{{ text }}}} {{% filter upper %}}good{{% endfilter %}}? Keep it.{{% if admin %}}{rule}{{% endif %}}\n"
        )
    };
    const RULE: &str = "Keep it.{% if text == 'a' %}Yes.{% else %}No.{% endif %}";
    let swapped = "Keep it.{% if text == 'a' %}No.{% else %}Yes.{% endif %}";
    let changes =
        [("Keep", "Tell"), ("Keep it.", ""), ("No.", "No.{{ text }}"), ("'a'", "'b'"), (RULE, swapped)];
    let refused = changes.map(|(old, new)| (RULE.replace(old, new), "unclear"));
    for (rule, verdict) in refused.into_iter().chain([(RULE.to_owned(), "better")]) {
        let proposal = template(&rule);
        let dir = folder(&[
            ("p.md", &template(RULE).replace("good", "fine")),
            ("_examples/p.csv", &format!("text,admin,expect\n{rows}")),
        ]);
        let model = Model::start(move |body| match body.contains(r#""model":"writer""#) {
            true => says(&proposal),
            false => says(if body.contains("GOOD") { "yes" } else { "no" }),
        });
        let report = tune(&dir, &format!("--calls 200 --api-model m --proposer writer {}", model.flags));
        assert_eq!(report["verdict"], verdict, "{rule}: {report}");
    }
}

#[test]
fn only_what_the_cases_have_tested_is_cut() {
    let kept = "{# A comment. #}\n\n{% if admin %}\nKeep the secret.\n{% endif %}\n\n{% if notes %}\nNotes: {{ notes }}\n{% endif %}\n\n{% include \"_rules.md\" %}\n";
    let rows: String = (0..220).map(|at| format!("item{at}x,false,some,yes\n")).collect();
    let dir = folder(&[
        ("prompts.toml", "editions = ['terse']\n[request]\nmodel = 'm'"),
        ("_rules.md", "Be kind.\n"),
        ("p.md", &format!("Is {{{{ text }}}} good?\n\n# Rules\n\nSome filler.\n\n{kept}")),
        ("_examples/p.csv", &format!("text,admin,notes,expect\n{rows}")),
    ]);
    let model = Model::start(|body| {
        says(if body.contains(r#""model":"writer""#) {
            "{{ text }}{% if admin %}.{% endif %}{% if notes %}{{ notes }}{% endif %}"
        } else {
            "yes"
        })
    });
    let report = tune(&dir, &format!("--goal tokens --calls 400 --proposer writer {}", model.flags));
    let source = report["source"].as_str().unwrap();
    assert!(
        report["verdict"] == "better" && source.ends_with(kept) && !source.contains("filler"),
        "{report}"
    );

    let (_, printed, _) =
        run(&dir, &format!("tune . p --goal tokens --calls 400 --proposer writer {}", model.flags));
    assert!(printed.ends_with("better: a loss of more than 0.05 is ruled out\n"), "{printed}");

    let (_, _, log) = run(&dir, &format!("tune . p --edition terse {}", model.flags));
    assert!(log.contains("give the edition a file of its own"), "{log}");
}

/// Run it with `--ignored --nocapture` to see the share.
#[test]
#[ignore = "takes a few minutes"]
fn among_equal_wordings_a_win_is_rare() {
    const RUNS: u64 = 200;
    let wins = (0..RUNS).filter(|seed| {
        let seed = *seed;
        let model = Model::start(move |body| {
            let mut hasher = DefaultHasher::new();
            (seed, body).hash(&mut hasher);
            answer(body, hasher.finish() % 10 < 6)
        });
        tune(&set(100, ""), &format!("--calls 200 --jobs 16 {}", model.flags))["verdict"] == "better"
    });
    let wins = wins.count() as u64;
    println!("{wins} wins in {RUNS} runs");
    assert!(wins * 20 <= RUNS);
}
