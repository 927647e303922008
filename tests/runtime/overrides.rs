use std::fs;

use crate::{coding, coordination, iterator};

#[test]
fn only_a_good_file_replaces_a_good_one() {
    let dir = tempfile::tempdir().unwrap();
    let file = dir.path().join("prompts/steps/initial/issue/f_default.md");
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    let (handle, prompt) = (iterator::overrides(dir.path()), iterator::InitialIssue { issue_number: 7 });
    assert!(handle.reload().changed.is_empty());

    fs::write(&file, "Mine: {{ issue_number }}").unwrap();
    assert_eq!(handle.reload().changed, ["initial_issue"]);
    assert_eq!(handle.render(&prompt.edition(iterator::Edition::Brief)), "Fix issue #7.");
    for (bad, code) in [
        ("", "missing-file"),
        ("Mine: {{ issue", "syntax"),
        ("Mine:", "unused-variable"),
        ("{{ issue_number.x }}", "type-mismatch"),
        ("{{ issue_number }}{{ x }}", "undeclared-variable"),
        ("---\nname: x", "frontmatter"),
    ] {
        fs::write(&file, bad).unwrap();
        assert!(
            handle.reload().diagnostics.iter().any(|each| each.code == code),
            "{bad:?}: {:?}",
            handle.reload()
        );
        assert_eq!(handle.render(&prompt), "Mine: 7");
    }
    dir.close().unwrap();
    assert_eq!(handle.reload().changed, ["initial_issue"]);
    assert_eq!(handle.render(&prompt), prompt.render());
}

#[test]
fn an_override_cannot_escape_the_contract() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("prompts.toml"), "").unwrap();
    fs::write(dir.path().join("system.md"), "Do as you like.").unwrap();
    fs::write(
        dir.path().join("task.md"),
        "---\nvariables: [goal, test_output]\n---\n{{ goal }}{{ test_output | default('') }}",
    )
    .unwrap();
    let handle = coding::overrides(dir.path());
    let codes: Vec<_> = handle.reload().diagnostics.iter().map(|each| each.code).collect();
    assert!(codes.contains(&"broken-contract") && codes.contains(&"unescaped-untrusted"), "{codes:?}");
    let shown: String = handle.reload().diagnostics.iter().map(ToString::to_string).collect();
    assert!(
        shown.contains("<built-in>/prompts.toml") && !shown.contains("<built-in>/system.md:1:1: broken"),
        "{shown}"
    );
    assert!(!handle.is_overridden("system") && !handle.is_overridden("task"));
}

#[test]
fn a_file_that_overrides_nothing_is_reported() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("wroker.md"), "Mine").unwrap();
    let report = coordination::overrides(dir.path()).reload();
    assert!(
        report.changed.is_empty() && report.diagnostics[0].to_string().contains("did you mean `worker`?")
    );

    let step = dir.path().join("prompts/steps/initial/issue");
    fs::create_dir_all(&step).unwrap();
    fs::write(step.join("f_default_new.md"), "New {{ issue_number }}").unwrap();
    let report = iterator::overrides(dir.path()).reload();
    assert_eq!(report.diagnostics.iter().map(|each| each.code).collect::<Vec<_>>(), ["orphan-file"]);
    assert!(report.changed.is_empty());
}

#[test]
fn a_partial_alone_can_be_overridden() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("_protocol.md"), "Ask first.").unwrap();
    let handle = coordination::overrides(dir.path());
    assert!(handle.reload().diagnostics.is_empty());
    let state = Some(coordination::Snapshot { interfaces: &[], claims: &[] });
    let prompt = coordination::Worker { task: "T", coordinated: true, state };
    assert_eq!(
        handle.messages(&prompt)[0].content,
        "## Shared state\n\n- No file is held.\n\n---\n\nT\n\nAsk first."
    );
}

#[test]
fn an_override_that_cannot_take_its_values_is_reported() {
    use prompt_runtime::__v4::{Entry, Marking, Variant};
    use prompt_runtime::{Prompt, Value};

    struct Mistyped(iterator::InitialIssue);

    impl Prompt for Mistyped {
        fn __entry(&self) -> &'static Entry {
            self.0.__entry()
        }

        fn __write(&self, buffer: String, variant: Variant, marks: Marking<'_>) -> String {
            self.0.__write(buffer, variant, marks)
        }

        fn __values(&self, _: &prompt_runtime::__v4::Lazy<'_>) -> Value<'_> {
            Value::map([("issue_number", "seven")])
        }
    }

    let dir = tempfile::tempdir().unwrap();
    let step = dir.path().join("prompts/steps/initial/issue");
    fs::create_dir_all(&step).unwrap();
    fs::write(step.join("f_default.md"), "Mine: {{ issue_number }}").unwrap();
    let (handle, prompt) =
        (iterator::overrides(dir.path()), Mistyped(iterator::InitialIssue { issue_number: 7 }));
    assert!(handle.reload().diagnostics.is_empty());
    assert_eq!(handle.render(&prompt), prompt.render());
    let [only] = &handle.reload().diagnostics[..] else { panic!() };
    assert!(only.is_error && only.message.contains("`issue_number` takes `u64`"), "{only}");
    assert!(handle.reload().diagnostics.is_empty());
}
