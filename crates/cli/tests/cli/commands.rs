use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Command;

use serde_json::{Value, json};

use crate::{command, folder, run};

#[test]
fn a_fenced_answer_with_a_misspelt_key_is_told_so() {
    let dir = folder(&[("p.md", "---\nreply: {answer: str, escalate: bool}\n---\nHi")]);
    let mut child = crate::command(dir.path(), "parse . p").spawn().unwrap();
    let reply = b"Sure!\n```json\n{\"answer\": \"hi\", \"escalte\": false}\n```";
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), reply).unwrap();
    let error = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(error.contains("did you mean `escalate`?"), "{error}");
}

#[test]
fn render_takes_values_in_every_way() {
    let dir = folder(&[
        ("s/p.md", "{{ a }} {{ b | join }} {{ c }} {{ input_text }}"),
        ("s/broken.md", "{{"),
        ("v.json", r#"{"A": "file", "c": 3}"#),
    ]);
    assert_eq!(
        run(&dir, r#"render s p --vars v.json --uv-a -x --var b=["1","2"]"#),
        (0, "-x 12 3 piped".into(), String::new())
    );
    assert_eq!(run(&dir, "--return s/p.md --uv-a=1 --uv-b [] --uv-c 3 --uv-extra 4").1, "1  3 piped");
    let (status, _, error) = run(&dir, "render s p --var z=1");
    assert!(status == 1 && error.contains("`z` is unknown") && error.contains("`c` is missing"), "{error}");
    assert!(run(&dir, "render s broken").2.starts_with("error: s/broken.md:1:1: syntax: "));
    assert_eq!(
        [run(&dir, "render s").0, run(&dir, "check s --uv-a 1").0, run(&dir, "check s --deny nope").0],
        [2; 3]
    );
}

#[test]
fn check_levels_and_formats() {
    let dir = folder(&[("s/p.md", "{{ a }} {a}")]);
    let statuses = ["", " --deny single-brace", " --deny single-brace --allow single-brace"]
        .map(|flags| run(&dir, &format!("check s{flags}")).0);
    assert_eq!(statuses, [0, 1, 0]);
    assert!(
        run(&dir, "check s --format github")
            .1
            .starts_with("::warning file=s/p.md,line=1,col=9,title=single-brace::")
    );
    let listed: Value = serde_json::from_str(&run(&dir, "list s --format json").1).unwrap();
    assert_eq!(listed["prompts"][0]["variables"], json!([{"name": "a", "type": "str"}]));
}

#[test]
fn watch_checks_again_after_a_change() {
    let dir = folder(&[("p.md", "fine")]);
    let mut child = command(dir.path(), "check . --watch").spawn().unwrap();
    let mut summaries = BufReader::new(child.stderr.take().unwrap())
        .lines()
        .map(Result::unwrap)
        .filter(|line| line.starts_with("checked"));
    let before = summaries.next();
    fs::write(dir.path().join("q.tmp"), "{{").unwrap();
    fs::rename(dir.path().join("q.tmp"), dir.path().join("q.md")).unwrap();
    let after = summaries.next();
    child.kill().and_then(|()| child.wait()).unwrap();
    assert_eq!(
        [before.unwrap(), after.unwrap()],
        ["checked 1 prompt: 0 errors, 0 warnings", "checked 2 prompts: 1 error, 0 warnings"]
    );
}

#[test]
fn a_closed_pipe_is_quiet() {
    let dir = folder(&[("p.md", &"x".repeat(1 << 20))]);
    let mut child = command(dir.path(), "render . p").spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), vec![]));
}

#[test]
fn diff_shows_every_prompt_that_a_partial_changed() {
    let dir = folder(&[
        ("s/a.md", "A\n{% include '_p.md' %}"),
        ("s/d/b.md", "{% include '../_p.md' %}"),
        ("s/c.md", "C"),
        ("s/_p.md", "old"),
    ]);
    for arguments in [
        "init -q",
        "add .",
        "-c user.name=t -c user.email=t@example.com -c commit.gpgsign=false commit -qm t",
    ] {
        assert!(
            Command::new("git")
                .args(arguments.split(' '))
                .current_dir(dir.path())
                .status()
                .unwrap()
                .success()
        );
    }
    assert_eq!(run(&dir, "diff HEAD:s s --exit-code"), (0, "no changes\n".into(), String::new()));
    fs::write(dir.path().join("s/_p.md"), "new").unwrap();
    assert_eq!(
        run(&dir, "diff HEAD:s s").1,
        "changed a\n@@ -1,2 +1,2 @@\n A\n-old\n+new\n\nchanged d/b\n@@ -1 +1 @@\n-old\n+new\n\n2 changed\n"
    );
}

#[test]
fn no_prompts_are_counted_as_checked_while_the_config_cannot_be_read() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("prompts.toml"), "editions = [").unwrap();
    fs::write(dir.path().join("a.md"), "A").unwrap();
    let (_, _, log) = run(&dir, "check .");
    assert!(log.contains("checked only prompts.toml: 1 error"), "{log}");
}

#[test]
fn diff_shows_a_type_that_changed() {
    let prompt = |ty: &str| format!("---\nvariables: {{runs: [{{log: {ty}}}]}}\n---\n{{{{ runs | json }}}}");
    let dir = folder(&[("a/p.md", &prompt("untrusted")), ("b/p.md", &prompt("str"))]);
    assert_eq!(
        run(&dir, "diff a b").1,
        "changed p (variables)\n@@ -1 +1 @@\n-runs[].log: untrusted\n+runs[].log: str\n\n1 changed\n"
    );
}

#[test]
fn diff_shows_a_role_that_changed() {
    let dir = folder(&[("a/p.md", "Hi"), ("b/p.md", "---\nrole: system\n---\nHi")]);
    assert_eq!(run(&dir, "diff a b").1, "changed p (role)\n@@ -1 +1 @@\n-user\n+system\n\n1 changed\n");
}

#[test]
fn diff_never_says_no_changes_of_a_new_default_model_or_a_broken_prompt() {
    let text = "{% if model == 'x' %}X{% endif %}";
    let dir = folder(&[
        ("a/p.md", text),
        ("a/prompts.toml", "models = ['x', 'y']"),
        ("b/p.md", text),
        ("b/prompts.toml", "models = ['y', 'x']"),
        ("c/p.md", "{{"),
    ]);
    assert_eq!(run(&dir, "diff a b").1, "changed default model\n@@ -1 +1 @@\n-x\n+y\n\n1 changed\n");
    assert_eq!(run(&dir, "diff a c").1, "1 with errors, not compared\n");
}

#[test]
fn a_number_that_json_rounded_is_refused() {
    let digits = "123456789012345678901234567890";
    let (bare, quoted) = (format!(r#"{{"n": {digits}}}"#), format!(r#"{{"n": "{digits}"}}"#));
    let dir = folder(&[
        ("p.md", "---\nvariables: {n: u128}\n---\n{{ n }}"),
        ("a.json", &bare),
        ("b.json", &quoted),
    ]);
    assert!(run(&dir, "render . p --vars a.json").2.contains("rounded"));
    assert_eq!(run(&dir, "render . p --vars b.json").1, digits);
}

#[test]
fn stats_and_graph() {
    let dir = folder(&[
        ("p.md", "# One two\n{{ a }}!"),
        ("workflows/w.yml", "steps:\n- {id: 'a\"', call: t}\n- {id: b, call: t, deps: ['a\"']}"),
    ]);
    let stats: Value = serde_json::from_str(&run(&dir, "stats . --format json").1).unwrap();
    let variant = &stats["variants"][0];
    assert_eq!(
        (&variant["chars"], &variant["prefix_tokens"], &variant["sections"]),
        (&json!(11), &json!(3), &json!(["One two"]))
    );
    assert_eq!(
        run(&dir, "graph .").1,
        "flowchart TD\n    s0[\"a#34;<br/>t\"]\n    s1[\"b<br/>t\"]\n    s0 --> s1\n"
    );
}

#[test]
fn init_overwrites_nothing_and_generate_notices_staleness() {
    let dir = folder(&[("Cargo.toml", "[package]\nname = 'a'"), ("build.rs", "fn main() {}")]);
    assert!(run(&dir, "init").1.contains("cargo::rerun-if-changed=prompts"));
    assert_eq!(
        [run(&dir, "generate prompts -o p.rs").0, run(&dir, "generate prompts -o p.rs --check").0],
        [0, 0]
    );
    fs::write(dir.path().join("prompts/_style.md"), "Mine").unwrap();
    assert_eq!(
        [
            run(&dir, "init").0,
            run(&dir, "generate prompts -o p.rs --check").0,
            run(&dir, "generate prompts -o build.rs").0
        ],
        [0, 1, 1]
    );
    assert_eq!(
        ["build.rs", "prompts/_style.md"].map(|name| fs::read_to_string(dir.path().join(name)).unwrap()),
        ["fn main() {}", "Mine"]
    );
}

#[test]
fn every_code_is_explained_and_every_option_is_in_the_schema() {
    let dir = folder(&[]);
    for code in prompt_compiler::Code::ALL {
        assert!(run(&dir, &format!("explain {}", code.as_str())).1.lines().count() > 2, "{code:?}");
    }
    let schema: Value = serde_json::from_str(&run(&dir, "schema config").1).unwrap();
    let mut options = prompt_compiler::OPTIONS;
    options.sort_unstable();
    assert_eq!(schema["properties"].as_object().unwrap().keys().collect::<Vec<_>>(), options);
    let lints = prompt_compiler::Code::ALL
        .iter()
        .filter(|code| code.lint_level().is_some())
        .map(|code| code.as_str());
    assert_eq!(schema["properties"]["lints"]["propertyNames"]["enum"], lints.collect::<Value>());
    assert!(
        serde_json::from_str::<Value>(&run(&dir, "schema registry").1).unwrap()["properties"]["steps"]
            .is_object()
    );
    assert!(run(&dir, "completions bash").1.contains("--state-dir"));
}

#[test]
fn names_that_rustc_takes_for_one_are_reported() {
    for files in [
        &[("p.md", "{{ caf\u{e9} }} {{ cafe\u{301} }}")][..],
        &[("p.md", "{{ a.caf\u{e9} }} {{ a.cafe\u{301} }}")],
        &[("p.md", "---\nvariables: {e: enum(\u{e9}|e\u{301})}\n---\n{{ e }}")],
        &[("caf\u{e9}.md", "a"), ("cafe\u{301}_.md", "b")],
    ] {
        assert!(run(&folder(files), "check .").2.contains("name-collision"), "{files:?}");
    }
}

#[test]
fn generated_comments_hold_no_bidirectional_control() {
    let variables = "{e: {type: \"enum(a\\u202Eb)\", description: \"c\\u2066\"}}";
    let dir = folder(&[(
        "p\u{202A}.md",
        &format!("---\ndescription: \"d\\u202E\"\nvariables: {variables}\n---\n{{{{ e }}}}\u{202E}"),
    )]);
    assert_eq!(run(&dir, "generate . -o p.rs --features reload").0, 0);
    let code = fs::read_to_string(dir.path().join("p.rs")).unwrap();
    assert!(code.contains("dU+202E") && !code.contains(['\u{202A}', '\u{202E}', '\u{2066}']));
}

#[test]
fn diff_shows_reordered_schema_properties() {
    let prompt = "---\noutput_schema: s.json\n---\nGo";
    let dir = folder(&[
        ("a/p.md", prompt),
        ("a/s.json", r#"{"properties": {"why": {}, "answer": true}}"#),
        ("b/p.md", prompt),
        ("b/s.json", r#"{"properties": {"answer": true, "why": {}}}"#),
    ]);
    let (status, shown, _) = run(&dir, "diff a b --exit-code");
    assert!(status == 1 && shown.contains("-      \"why\": {},\n"), "{shown}");
}
