//! What is offered at the cursor.

use crate::Editor;

#[test]
fn completion_knows_what_can_stand_at_the_cursor() {
    for (name, text, wanted) in [
        ("p.md", "HEAD{{ ‸", "issue_id users"),
        ("p.md", "HEAD{% set n = 1 %}{% for user in users %}{{ u‸ }}{% endfor %}", "loop n user issue_id"),
        ("p.md", "HEAD{% for user in users %}{% if user.‸\n{% endfor %}", "name role"),
        ("p.md", "HEAD{{ users[0].n‸ }}", "name role"),
        ("p.md", "HEAD{% for user in users if user.‸", "name role"),
        ("p.md", "HEAD{uv-‸", "issue_id users"),
        ("p.md", "{% from '_part.md' import ‸", "rule"),
        ("p.md", "{% import '_part.md' as m %}{{ m.‸", "rule"),
        ("p.md", "HEAD{% for user in users %}{{ loop.‸", "index index0"),
        ("p.hbs", "HEAD{{#each users}}{{‸}}{{/each}}", "loop name role"),
        ("p.md", "HEAD{% for user in users %}{% if user.role == \"‸\" %}", "admin guest"),
        ("p.md", "HEAD{% match users[0].role %}{% when ‸", "\"admin\" \"guest\""),
        (
            "p.md",
            "HEAD{% match users[0].role %}{% when 'admin' %}{% match issue_id %}{% else %}{% endmatch %}{% when ‸",
            "\"admin\"",
        ),
        ("p.md", "+++\n[variables]\na = \"‸\"\n+++\n", "str"),
        ("p.md", "HEAD{{ issue_id | ‸", "default"),
        ("p.md", "HEAD{% if issue_id is ‸", "defined"),
        ("p.md", "{% ‸", "if for"),
        ("p.md", "{% message \"‸", "system user assistant"),
        ("p.md", "{% include \"‸", "_part.md"),
        ("p.md", "---\nvar‸\n---\n", "variables"),
        ("p.md", "---\nvariables: {a: u32, b: {c: ‸}}\n---\n", "str"),
        ("p.md", "---\nrequest:\n  apis: [gemini, ‸]\n---\n", "openai"),
        ("prompts.toml", "whitespace = \"‸", "lines keep trim"),
        ("prompts.toml", "[request]\nm‸", "apis extra max_input_tokens max_tokens"),
        ("prompts.toml", "[‸", "bind"),
        ("_examples/q.yml", "plain:\n  vars:\n    ‸", "x"),
        ("workflows/w.yml", "steps:\n- id: a\n  call: t\n- id: b\n  deps: [‸]", "a"),
        (
            "workflows/w.yml",
            "steps:\n- {id: a, capture_as: got}\n- id: b\n  input_template: {x: '{{‸",
            "got params workflow",
        ),
        (
            "workflows/w.yml",
            "params:\n  key:\n    type: string\n  n: {}\nsteps:\n- input_template: '{{params.‸",
            "key n",
        ),
        ("p.md", "HEAD{% if users[0].role in [\"admin\", \"‸", "admin guest"),
        ("prompts.toml", "[contracts.‸", "q"),
        ("prompts.toml", "[rename]\n‸", "q"),
        ("prompts.toml", "fallback = \"‸", "_part.md q.md"),
        (
            "steps_registry.json",
            "{\n \"basePath\": \".\",\n \"steps\": {\n  \"a\": {\"path\": \"‸",
            "_part.md q.md",
        ),
        ("steps_registry.json", "{\n \"steps\": {\"a\": {\"path\": \"q.md\"}},\n \"entryStep\": \"‸\"}", "a"),
        ("p.md", "HEAD{{ users | map(attribute=\"‸", "name role"),
        ("workflows/w.yml", "FLOW- id: b\n  call: tr‸", "prompt.say tracker.get"),
        ("workflows/w.yml", "FLOW- id: b\n  call: t\n  input_template: {x: '{{got.‸", "title by"),
        ("workflows/w.yml", "FLOW- id: b\n  call: t\n  input_template: {x: '{{got.by.‸}}'}", "name"),
        ("workflows/w.yml", "steps:\n- id: a\n  ‸", "id call"),
    ] {
        let labels = Editor::open(&[
            ("_part.md", "{% macro rule() %}{% endmacro %}"),
            ("q.md", "{{ x }}"),
            (name, text),
        ])
        .labels()
        .join(" ");
        assert!(labels.starts_with(wanted), "{text}: {labels}");
    }
    assert_eq!(Editor::open(&[("p.md", "HEAD{{ issue_id }} and ‸")]).labels(), [""; 0]);
    let labels =
        Editor::open(&[("p.md", "{% for a in b %}{% if a %}{% set c = 1 %}{% endif %}{% end‸")]).labels();
    assert_eq!(labels.iter().filter(|label| label.starts_with("end")).collect::<Vec<_>>(), ["endfor"]);
}

#[test]
fn a_step_completes_and_mends_its_variables_as_it_spells_them() {
    let step = r#"{"steps": {"a": {"path": "p.md", "useStdin": true, "variables": ["uv-issue-number"]}}}"#;
    let open = |body: &str| Editor::open(&[("steps_registry.json", step), ("prompts/p.md", body)]);
    for (body, wanted) in [
        ("{uv-‸}", "{uv-issue-number}"),
        ("{uv-is‸}", "{uv-issue-number}"),
        ("{uv-issue-n‸}", "{uv-issue-number}"),
        ("{{ uv-is‸ }}", "{{ uv-issue-number }}"),
        ("{{ ‸ }}", "{{ uv-issue-number }}"),
        ("{{ inp‸ }}", "{{ input_text }}"),
        ("{input‸}", "{input_text}"),
    ] {
        let editor = open(body);
        let found = editor.workspace.completions(&editor.path, editor.at);
        let text = editor.text("prompts/p.md");
        let (before, after) = (&text[..found.range.start], &text[found.range.end..]);
        let results: Vec<_> =
            found.items.iter().map(|item| format!("{before}{}{after}", item.label)).collect();
        assert!(results.iter().any(|result| result == wanted), "{body}: {results:?}");
    }
    let mut editor = open("{uv-isue-‸number}");
    editor.apply(editor.workspace.fixes(&editor.path, editor.at..editor.at).remove(0).edits);
    assert_eq!(editor.text("prompts/p.md"), "{uv-issue_number}");
}

#[test]
fn an_include_is_completed_from_every_folder_that_is_searched() {
    for (text, wanted) in [
        ("{% include \"‸", "_near.md _top.md a/_near.md _far.md"),
        ("{{> ‸", "_near.md _top.md a/_near.md _far.md"),
        ("{% include \"../‸", "../_top.md ../a/_near.md"),
        ("{% include \"./‸", "./_near.md ./_top.md ./a/_near.md ./_far.md"),
        ("{% include \"a/_‸", "a/_near.md"),
        ("{% include \"../../‸", ""),
        ("{% from '_far.md' import ‸", "rule"),
    ] {
        let editor = Editor::open(&[
            ("prompts.toml", "root = 'set'\ninclude_paths = ['common']"),
            ("common/_far.md", "{% macro rule() %}{% endmacro %}"),
            ("set/_top.md", "t"),
            ("set/a/_near.md", "n"),
            ("set/a/p.md", text),
        ]);
        assert_eq!(editor.labels().join(" "), wanted, "{text}");
    }
}
