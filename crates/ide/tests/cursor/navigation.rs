//! Hover, definitions, references and symbols.

use crate::Editor;

#[test]
fn hover_gives_types_descriptions_and_sizes() {
    for (name, text, wanted) in [
        ("p.md", "HEAD{{ iss‸ue_id }}", "issue_id: u32\n```\n\nThe \\*ticket\\*."),
        ("p.md", "HEAD{% for user in users %}{{ user.ro‸le }}{% endfor %}", "user.role: enum(admin|guest)"),
        ("p.md", "{% if by %}{{ by.na‸me }}{% endif %}", "by.name: str\n"),
        ("p.md", "{{ a | up‸per }}", "gives"),
        ("p.md", "{% include \"_pa‸rt.md\" %}", "2 tokens as written"),
        ("p.md", "# Ti‸tle", "p: 2 tokens of fixed text"),
        ("prompts.toml", "suf‸fix = 'a'", "prompt"),
        ("workflows/w.yml", "FLOW- input_template: '{{params.k‸ey}}'", "key:\n  type: string\n```"),
        ("workflows/w.yml", "FLOW- input_template: '{{g‸ot}}'", "this step:\n\n```\n- call: tracker.get\n"),
    ] {
        let editor = Editor::open(&[("_part.md", "Be brief"), (name, text)]);
        let hover = editor.workspace.hover(&editor.path, editor.at).unwrap_or_else(|| panic!("{text}"));
        assert!(hover.markdown.contains(wanted), "{text}: {}", hover.markdown);
    }
}

#[test]
fn definitions_and_references_cross_files() {
    let editor =
        Editor::open(&[("p.md", "HEAD{{ ISSUE_ID }}{% include '_a.md' %}"), ("_a.md", "{{ issue‸Id }}")]);
    assert_eq!(editor.shown(editor.workspace.definitions(&editor.path, editor.at)), ["p.md:issue_id"]);
    assert_eq!(
        editor.shown(editor.workspace.references(&editor.path, editor.at, false)),
        ["_a.md:issueId", "p.md:ISSUE_ID"]
    );
    for (name, text, wanted) in [
        ("p.md", "{% include '_a‸.md' %}", "_a.md:"),
        ("p.md", "{% from '_a.md' import rule %}{{ ru‸le() }}", "_a.md:rule"),
        ("p.md", "{% set count = 1 %}{{ cou‸nt }}", "p.md:count"),
        ("workflows/w.yml", "steps:\n- id: get\n- deps: [g‸et]", "workflows/w.yml:get"),
        (
            "workflows/w.yml",
            "steps:\n- capture_as: got\n- input_template: '{{g‸ot.a}}'",
            "workflows/w.yml:got",
        ),
        ("workflows/w.yml", "FLOW- id: b\n  deps:\n  - g‸et", "workflows/w.yml:get"),
        ("p.md", "HEAD{% for user in users %}{{ user.ro‸le }}{% endfor %}", "p.md:role"),
        ("prompts.toml", "fallback = '_‸a.md'", "_a.md:"),
        ("prompts.toml", "[types]\nby = 'Per‸son'\n[structs.Person]\nname = 'str'", "prompts.toml:Person"),
        ("prompts.toml", "[contracts.fix‸_issue]", "fix_issue.md:"),
        (
            "steps_registry.json",
            r#"{"basePath": ".", "steps": {"a": {"path": "fix_‸issue.md"}}}"#,
            "fix_issue.md:",
        ),
        ("src/main.rs", "fn main() { prompts::Fix‸Issue.render(); }", "fix_issue.md:"),
    ] {
        let editor = Editor::open(&[
            ("_a.md", "{% macro rule() %}a{% endmacro %}"),
            ("fix_issue.md", "a"),
            (name, text),
        ]);
        assert_eq!(editor.shown(editor.workspace.definitions(&editor.path, editor.at)), [wanted]);
    }
}

#[test]
fn symbols_list_declarations_macros_and_headings() {
    let editor =
        Editor::open(&[("p.md", "HEAD‸# Rules\n~~~\n```\n# code\n~~~\n{% macro item() %}{% endmacro %}")]);
    assert_eq!(
        editor.workspace.symbols(&editor.path).iter().map(|symbol| &*symbol.name).collect::<Vec<_>>(),
        ["issue_id", "users", "Rules", "item"]
    );
}
