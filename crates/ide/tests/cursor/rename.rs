//! Renames, and when they are refused.

use crate::Editor;

#[test]
fn rename_keeps_each_spelling_and_follows_shared_partials() {
    let mut editor = Editor::open(&[
        ("prompts.toml", "editions = ['brief']\n[types]\nissue_id = 'u32'"),
        ("p.md", "---\nvariables: [issue_id]\n---\n{{ issue‸_id }}{% include '_a.md' %}"),
        ("p.brief.md", "{{ ISSUE_ID }} {uv-issue-id}"),
        ("_a.md", "{{ issueId }}"),
        ("q.md", "---\nvariables: [\"issue_id: u64\"]\n---\n{% include '_a.md' %}"),
        ("_examples/p.yml", "one: {vars: {issue_id: 1}}"),
    ]);
    let edits = editor.workspace.rename(&editor.path, editor.at, "ticket_no").unwrap();
    editor.apply(edits);
    assert_eq!(
        [editor.text("p.brief.md"), editor.text("_a.md")],
        ["{{ TICKET_NO }} {uv-ticket-no}", "{{ ticketNo }}"]
    );
    assert!(
        ["q.md", "prompts.toml", "_examples/p.yml"]
            .iter()
            .all(|name| editor.text(name).contains("ticket_no"))
    );
    assert_eq!(editor.workspace.problems().len(), 0);

    let editor = Editor::open(&[("p.md", "{% for item in list %}{{ item }}{{ ‸a }}{% endfor %}")]);
    for refused in ["item", "list", "1st", "true", "a b"] {
        assert!(editor.workspace.rename(&editor.path, editor.at, refused).is_err(), "{refused}");
    }
}

#[test]
fn rename_is_refused_while_a_broken_file_may_hide_a_use() {
    let rename_beside = |other: (&str, &str)| {
        let config = ("prompts.toml", "editions = ['brief']");
        let editor = Editor::open(&[config, ("p.md", "{{ ‸goal }}"), ("q.md", "{{ goal }}"), other]);
        editor.workspace.rename(&editor.path, editor.at, "aim")
    };
    for hiding in [
        ("_examples/p.yml", "one: {vars: {goal: a}}\nx: ["),
        ("_examples/p.yml", "one: {vars: {goal: a}}\ntwo: {vasr: {goal: a}}"),
        ("p.brief.md", "{{ goal | }}"),
        ("p.brief.md", "---\nvariables: {goal: [\n---\n{{ goal }}"),
    ] {
        assert!(rename_beside(hiding).is_err_and(|cause| cause.contains(hiding.0)), "{hiding:?}");
    }
    for harmless in [
        ("_examples/p.yml", "one: {vars: {goal: a, extra: b}}"),
        ("_examples/q.yml", "one: {vars: {goal: a}}\nx: ["),
        ("p.brief.md", "{{ goal }} {{ | }}"),
    ] {
        assert!(rename_beside(harmless).is_ok(), "{harmless:?}");
    }
}

#[test]
fn a_local_is_renamed_unless_another_has_the_name() {
    let mut editor = Editor::open(&[(
        "p.md",
        "{% set n = 1 %}{% for a in b %}{{ ‸a.x }}{{ n }}{{ a.y }}{% endfor %}{{ n }}",
    )]);
    assert!(editor.workspace.rename(&editor.path, editor.at, "n").is_err());
    editor.apply(editor.workspace.rename(&editor.path, editor.at, "row").unwrap());
    assert_eq!(
        editor.text("p.md"),
        "{% set n = 1 %}{% for row in b %}{{ row.x }}{{ n }}{{ row.y }}{% endfor %}{{ n }}"
    );
}

#[test]
fn a_name_that_is_set_again_is_renamed_as_one() {
    for text in [
        "{% set X = 'a' %}{% if b %}{% set X = 'b' %}{% endif %}{{ X }}",
        "{% set X = 'a' %}{% set X = X | upper %}{{ X }}",
        "{% if b %}{% set X = 'a' %}{% else %}{% set X %}b{% endset %}{% endif %}{{ X }}",
        "{% set X = 'a' %}{% for c in d %}{% if c %}{% set X = 'b' %}{% endif %}{{ X }}{% endfor %}{{ X }}",
        "{% for X in d %}{% if b %}{% set X = 'b' %}{% endif %}{{ X }}{% endfor %}",
        "{% macro m(X) %}{% if b %}{% set X = 'b' %}{% endif %}{{ X }}{% endmacro %}{{ m(X='a') }}",
        "---\nvariables: {X: str, b: bool}\n---\n{% if b %}{% set X = 'b' %}{% endif %}{{ X }}",
        "---\nvariables: {e: crate::E}\n---\n{% set X = 1 %}{% match e %}{% when A(tone) %}{{ tone }}{% else %}{{ X }}{% endmatch %}{{ X }}",
        "---\nvariables: {e: crate::E}\n---\n{% match e %}{% when A(tone) %}{{ tone }}{% when B(X) %}{{ X }}{% endmatch %}",
    ] {
        for (at, _) in text.match_indices('X') {
            let marked = format!("{}‸{}", &text[..at], &text[at..]).replace('X', "tone");
            let mut editor = Editor::open(&[("p.md", &marked)]);
            editor.apply(editor.workspace.rename(&editor.path, editor.at, "voice").expect(&marked));
            assert_eq!(editor.text("p.md"), text.replace('X', "voice"), "{marked}");
        }
    }
}

#[test]
fn a_renamed_binding_reads_the_same_field() {
    for (body, wanted) in [
        (
            "{% match e %}{% when Read { path, n } %}{{ ‸path }}{% endmatch %}",
            "{ path: file, n } %}{{ file }}",
        ),
        ("{% if let Read { ‸path, .. } = e %}{{ path }}{% endif %}", "{ path: file, .. } = e %}{{ file }}"),
        ("{% match e %}{% when Read { path: p } %}{{ ‸p }}{% endmatch %}", "{ path: file } %}{{ file }}"),
    ] {
        let mut editor = Editor::open(&[("p.md", &format!("---\nvariables: {{e: crate::E}}\n---\n{body}"))]);
        editor.apply(editor.workspace.rename(&editor.path, editor.at, "file").unwrap());
        assert!(editor.text("p.md").contains(wanted), "{}", editor.text("p.md"));
    }
}

#[test]
fn an_imported_macro_and_its_parameter_are_renamed() {
    for (call, wanted) in [
        ("ru‸le(what=a)", "import law %}{{ law(what=a) }}"),
        ("rule(wh‸at=a)", "import rule %}{{ rule(law=a) }}"),
    ] {
        let mut editor = Editor::open(&[
            ("_m.md", "{% macro rule(what) %}{{ what }}{% endmacro %}"),
            ("p.md", &format!("{{% from '_m.md' import rule %}}{{{{ {call} }}}}")),
            ("q.md", "{% import '_m.md' as m %}{% from '_m.md' import rule as r %}{{ m.rule(1) }}{{ r(2) }}"),
        ]);
        editor.apply(editor.workspace.rename(&editor.path, editor.at, "law").unwrap());
        assert!(editor.text("p.md").ends_with(wanted), "{}", editor.text("p.md"));
        assert_eq!(editor.workspace.problems(), Default::default());
    }
}

#[test]
fn a_workflow_name_is_renamed_wherever_it_is_used() {
    let second = "- id: say\n  call: t\n  deps: [get]\n  input_template: {id: get, deps: [get], text: 'got {{ got.title }} {{params.key}}'}\n";
    for (old, times) in [("[get", 2), ("{{ got", 2), ("params.key", 2)] {
        let text = format!("FLOW{}", second.replacen(old, &format!("{old}‸"), 1));
        let mut editor = Editor::open(&[("workflows/w.yml", &text)]);
        assert_eq!(editor.workspace.references(&editor.path, editor.at, true).len(), times, "{old}");
        editor.apply(editor.workspace.rename(&editor.path, editor.at, "fresh").unwrap());
        assert_eq!(editor.text("workflows/w.yml").matches("fresh").count(), times, "{old}");
        assert_eq!(editor.workspace.problems(), Default::default());
    }
    let editor = Editor::open(&[("workflows/w.yml", &format!("FLOW{}", second.replace("say", "s‸ay")))]);
    assert!(editor.workspace.rename(&editor.path, editor.at, "get").is_err());
}
