//! Each feature at a cursor, which the texts mark with `‸`.

use std::path::{Path, PathBuf};

use prompt_ide::{Edit, Location, Workspace};

const HEAD: &str = "---\nvariables:\n  issue_id: {type: u32, description: The *ticket*.}\n  users: [{name: str, role: 'enum(admin|guest)'}]\n---\n";

const FLOW: &str = "params:\n  key:\n    type: string\nsteps:\n- call: tracker.get\n  id: get\n  capture_as: got\n  success_schema: {required: [title], properties: {by: {required: [name]}}}\n";

struct Editor {
    folder: tempfile::TempDir,
    workspace: Workspace,
    /// The file with the cursor, and its offset.
    path: PathBuf,
    at: usize,
}

impl Editor {
    /// In a text, `HEAD` and `FLOW` stand for those constants.
    fn open(files: &[(&str, &str)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let (mut path, mut at) = (PathBuf::new(), 0);
        for (name, text) in [("prompts.toml", "")].iter().chain(files) {
            let (file, text) = (folder.path().join(name), text.replace("HEAD", HEAD).replace("FLOW", FLOW));
            if let Some(cursor) = text.find('‸') {
                (path, at) = (file.clone(), cursor);
            }
            std::fs::create_dir_all(file.parent().unwrap()).unwrap();
            std::fs::write(file, text.replace('‸', "")).unwrap();
        }
        Self { workspace: Workspace::new(vec![folder.path().to_owned()]), folder, path, at }
    }

    fn labels(&self) -> Vec<String> {
        self.workspace.completions(&self.path, self.at).items.into_iter().map(|item| item.label).collect()
    }

    fn shown(&self, locations: Vec<Location>) -> Vec<String> {
        let show = |location: Location| {
            format!(
                "{}:{}",
                location.path.strip_prefix(self.folder.path()).unwrap().display(),
                &self.workspace.text(&location.path)[location.range]
            )
        };
        locations.into_iter().map(show).collect()
    }

    fn apply(&mut self, mut edits: Vec<Edit>) {
        edits.sort_by_key(|edit| std::cmp::Reverse(edit.location.range.start));
        for Edit { location, text } in edits {
            let mut whole = self.workspace.text(&location.path).to_string();
            whole.replace_range(location.range, &text);
            self.workspace.edit(&location.path, &whole);
        }
    }

    fn text(&self, name: &str) -> String {
        self.workspace.text(&self.folder.path().join(name)).to_string()
    }
}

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
        ("prompts.toml", "[request]\nm‸", "apis max_tokens"),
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

#[test]
fn a_name_like_one_in_use_is_no_certain_typo() {
    let editor =
        Editor::open(&[("code_examples/p.md", "---\nvariables: [name]\n---\n{{ name }} {{ game }}")]);
    assert_eq!(editor.workspace.certain_edits(), []);
}

#[test]
fn a_half_typed_placeholder_is_one_problem() {
    let editor = Editor::open(&[("p.md", "{{ ‸\n{{ code | fence }}\n")]);
    assert_eq!(editor.workspace.problems()[&editor.path].len(), 1);
}

#[test]
fn every_escape_that_is_offered_compiles() {
    for body in [
        "{{ ‸a }}",
        "{{ ‸a ~ 'x' }}",
        "{{ 'x' ~ ‸a }}",
        "See {{ ‸a }}",
        "{{upper ‸a}}",
        "{{ ‸a | upper }}",
        "{{ (‸a ~ 'x') | upper }}",
        "{{ ‸a or 'x' }}",
        "```\n{{ ‸a ~ 'x' }}\n```",
    ] {
        let open = || Editor::open(&[("p.md", &format!("---\nvariables: {{a: untrusted}}\n---\n{body}"))]);
        let fixes = |editor: &Editor| editor.workspace.fixes(&editor.path, editor.at..editor.at);
        let count = fixes(&open()).len();
        assert!(count > 0, "{body}");
        for position in 0..count {
            let mut editor = open();
            editor.apply(fixes(&editor).remove(position).edits);
            assert_eq!(editor.workspace.problems(), Default::default(), "{}", editor.text("p.md"));
        }
    }
}

#[test]
fn each_fix_mends_its_problem() {
    let step = r#"{"steps": {"p": {"path": "p.md", "uvVariables": ["a"]}}}"#;
    for (files, title, name, wanted) in [
        (
            &[("p.md", "---\nvariables: [issue]\n---\n{{ is‸ue }}")][..],
            "Change to `issue`",
            "p.md",
            "{{ issue }}",
        ),
        (&[("p.md", "{% for a in b %}{{ a }}{% end‸forr %}")], "Change to `endfor`", "p.md", "{% endfor %}"),
        (
            &[("p.md", "{{ issue }}"), ("_examples/p.yml", "one: {vars: {is‸ue: 1}}")],
            "Change to `issue`",
            "_examples/p.yml",
            "{issue: 1}",
        ),
        (
            &[("p.md", "---\nvariables: {a: str?}\n---\nSee {{ ‸a | upper }}.")],
            "Write it only if `a` is defined",
            "p.md",
            "See {% if a is defined %}{{ a | upper }}{% endif %}.",
        ),
        (
            &[(
                "p.md",
                "---\nvariables:\n  a:\n    type: str\n  ‸b:\n    type: str\n\n  # Why.\n    default: x\n---\n{{ a }}",
            )],
            "Remove the declaration",
            "p.md",
            "    type: str\n---",
        ),
        (
            &[
                ("p.md", "---\nvariables: {a: str, ‸b: str}\n---\n{{ a }}"),
                (
                    "_examples/p.yml",
                    "one:\n  vars: {\"b\": 'x, y', a: q}\ntwo:\n  vars:\n    b: |\n      x\n\n      y\n    a: q\n",
                ),
            ],
            "Remove the declaration",
            "_examples/p.yml",
            "one:\n  vars: {a: q}\ntwo:\n  vars:\n    a: q\n",
        ),
        (
            &[("p.md", "---\nvariables: {}\n---\n{% if ‸on %}!{% endif %}")],
            "Declare `on`",
            "p.md",
            "{on: bool}",
        ),
        (&[("p.md", "---\nvariables: {}\n---\n{{ ‸user.name }}")], "Declare `user`", "p.md", "{user: {}}"),
        (
            &[("p.md", "+++\n[variables]\na = 'u8'\n+++\n{{ a }}{{ ‸other }}")],
            "Declare `other`",
            "p.md",
            "]\nother = \"str\"\na",
        ),
        (&[("p.md", "{{ a }} {‸a}")], "Make it a placeholder", "p.md", "{{ a }} {{ a }}"),
        (
            &[("p.md", "---\nvariables: {a: untrusted}\n---\nSee\n```sh\n{{ ‸a }}\n```\nEnd")],
            "Escape it with `fence`",
            "p.md",
            "See\n{{ a | fence(\"sh\") }}\nEnd",
        ),
        (
            &[("p.md", "---\nvariables: {a: untrusted}\n---\n[\"{{ ‸a }}\"]")],
            "Escape it with `json`",
            "p.md",
            "[{{ a | json }}]",
        ),
        (
            &[("p.md", "{% for a in b %}{{ a }}{{ loop.id‸nex }}{% endfor %}")],
            "Change to `index`",
            "p.md",
            "{{ loop.index }}",
        ),
        (
            &[("p.md", "HEAD{{ issue_id }}{% for row in users %}{{ r‸wo.name }}{% endfor %}")],
            "Change to `row`",
            "p.md",
            "{{ row.name }}",
        ),
        (&[("p.md", "---\nvariables: {a: u4‸6}\n---\n{{ a }}")], "Change to `u64`", "p.md", "{a: u64}"),
        (
            &[("a/p.md", "{% include '_w‸oh.md' %}"), ("_who.md", "a")],
            "Change to `_who.md`",
            "a/p.md",
            "'_who.md'",
        ),
        (
            &[("p.md", "{{ by.name }}"), ("_examples/p.yml", "one: {vars: {by: {nm‸ae: A}}}")],
            "Change to `name`",
            "_examples/p.yml",
            "{name: A}",
        ),
        (
            &[("workflows/w.yml", "FLOW  input_template: {a: '{{params.k‸ye}}', b: '{{params.key}}'}")],
            "Change to `params.key`",
            "workflows/w.yml",
            "a: '{{params.key}}'",
        ),
        (
            &[("workflows/w.yml", "FLOW  input_template: {a: '{{params.re‸po}}', b: '{{params.key}}'}")],
            "Declare `repo`",
            "workflows/w.yml",
            "params:\n  repo: {}\n  key:",
        ),
        (&[("p.md", "{{ a | up‸er }}")], "Change to `upper`", "p.md", "{{ a | upper }}"),
        (
            &[("p.md", "---\nvariables: {u: {name: str}}\n---\n{{ u.nm‸ae }}")],
            "Change to `name`",
            "p.md",
            "{{ u.name }}",
        ),
        (
            &[("p.md", "a"), ("prompts.toml", "suf‸ix = 'a'")],
            "Change to `suffix`",
            "prompts.toml",
            "suffix = 'a'",
        ),
        (
            &[("p.md", "{% include '_ru‸le.md' %}"), ("_rules.md", "a")],
            "Change to `_rules.md`",
            "p.md",
            "'_rules.md'",
        ),
        (
            &[
                ("p.md", "---\nvariables:\n  a: u8\n---\n{{ a }}{% include '_b.md' %}"),
                ("_b.md", "{{ ‸other }}"),
            ],
            "Declare `other`",
            "p.md",
            "variables:\n  other: str\n  a: u8",
        ),
        (&[("p.md", "---\nvariables: {}\n---\n{{ ‸other }}")], "Declare `other`", "p.md", "{other: str}"),
        (
            &[("steps_registry.json", step), ("prompts/p.md", "{{ a }}{{ ‸other }}")],
            "Declare `other`",
            "steps_registry.json",
            r#"["other", "a"]"#,
        ),
        (
            &[("p.md", "---\nvariables:\n  ‸b:\n    type: u8\n  a: u8\n---\n{{ a }}")],
            "Remove the declaration",
            "p.md",
            "variables:\n  a: u8\n",
        ),
        (
            &[("p.md", "---\nvariables: {a: u8, ‸b: {c: str, d: str}}\n---\n{{ a }}")],
            "Remove the declaration",
            "p.md",
            "{a: u8}\n",
        ),
        (
            &[("p.md", "---\nvariables: {a: untrusted}\n---\n<a>{{upper ‸a}}</a>")],
            "Escape it with `xml`",
            "p.md",
            "{{xml (upper a)}}",
        ),
        (
            &[("p.hbs", "---\nvariables: {a: untrusted}\n---\n<a>{{upper ‸a}}</a>")],
            "Escape it with `xml`",
            "p.hbs",
            "{{xml (upper a)}}",
        ),
        (
            &[("p.md", "---\nvariables: {a: untrusted}\n---\n```sh\n{{trim ‸a}}\n```")],
            "Escape it with `fence`",
            "p.md",
            "{{fence (trim a) \"sh\"}}",
        ),
        (
            &[("p.md", "---\nvariables: {a: untrusted}\n---\n<a>{{ ‸a ~ '!' }}</a>")],
            "Escape it with `xml`",
            "p.md",
            "{{ a | xml ~ '!' }}",
        ),
        (
            &[("p.md", "---\nvariables: {a: untrusted}\n---\n<a>{{ ‸a or 'none' }}</a>")],
            "Escape it with `xml`",
            "p.md",
            "{{ (a or 'none') | xml }}",
        ),
        (
            &[("p.md", "---\nvariables: {a: untrusted}\n---\n<a>{{ ‸a }}</a>")],
            "Escape it with `xml`",
            "p.md",
            "{{ a | xml }}",
        ),
    ] {
        let mut editor = Editor::open(files);
        let fixes = editor.workspace.fixes(&editor.path, editor.at..editor.at);
        editor.apply(
            fixes
                .iter()
                .find(|fix| fix.title == title)
                .unwrap_or_else(|| panic!("{files:?}: {fixes:?}"))
                .edits
                .clone(),
        );
        assert!(editor.text(name).contains(wanted), "{}", editor.text(name));
        assert_eq!(editor.workspace.problems(), Default::default());
    }
}

#[test]
fn unsaved_prompts_are_checked_in_folders_that_are_not_on_disk() {
    let mut editor = Editor::open(&[("p.md", "Hi")]);
    let paths = ["new/a.md", "new/deeper/b.md"].map(|name| editor.folder.path().join(name));
    paths.iter().for_each(|path| editor.workspace.edit(path, "{{ a | uper }}"));
    let problems = editor.workspace.problems();
    assert!(problems.keys().eq(&paths) && problems.values().all(|each| each.len() == 1), "{problems:?}");
    paths.iter().for_each(|path| editor.workspace.close(path));
    assert_eq!(editor.workspace.problems(), Default::default());
}

#[test]
fn no_fix_lets_a_value_close_the_fence_round_it() {
    for (body, wanted) in [
        ("```sh\n$ run\n{{ ‸a }}\n```", &["json"][..]),
        ("```\nname = \"{{ ‸a }}\"\n```", &["json"]),
        ("```\n<a>{{ ‸a }}</a>\n```", &[]),
        ("```\nx\n```\n<a>{{ ‸a }}</a>", &["xml"]),
    ] {
        let editor = Editor::open(&[("p.md", &format!("---\nvariables: {{a: untrusted}}\n---\n{body}"))]);
        let fixes = editor.workspace.fixes(&editor.path, editor.at..editor.at);
        let filters: Vec<_> = fixes.iter().map(|fix| fix.title.split('`').nth(1).unwrap()).collect();
        assert_eq!(filters, wanted, "{body}");
    }
}

#[test]
fn a_guard_leaves_the_whitespace_as_it_was() {
    for (mode, body, wanted) in [
        ("lines", "x {{ ‸o -}} y", "x {% if o is defined %}{{ o -}}{% endif -%} y"),
        ("lines", "x {{- ‸o }} y", "x {%- if o is defined %}{{- o }}{% endif %} y"),
        ("lines", "x {{~‸o~}} y", "x {%- if o is defined %}{{~o~}}{% endif -%} y"),
        ("lines", "x {{{‸o}}} y", "x {% if o is defined %}{{{o}}}{% endif %} y"),
        ("lines", "x\n {{ ‸o }}\ny", "x\n {% if o is defined %}{{ o }}{% endif %}\ny"),
        ("trim", "x\n {{ ‸o }}\ny", "x\n {%+ if o is defined %}{{ o }}{% endif +%}\ny"),
    ] {
        let head = "---\nvariables: {o: str?}\n---\n";
        let config = format!("whitespace = '{mode}'");
        let mut editor = Editor::open(&[("prompts.toml", &config), ("p.md", &format!("{head}{body}"))]);
        let fix = editor.workspace.fixes(&editor.path, editor.at..editor.at).pop().expect(body);
        editor.apply(fix.edits);
        assert_eq!(editor.text("p.md"), format!("{head}{wanted}"));
        assert_eq!(editor.workspace.problems(), Default::default(), "{body}");
    }
}

#[test]
fn no_fix_escapes_a_value_twice() {
    for (value, is_offered) in [
        ("‸a | xml | upper", false),
        ("‸a | fence | upper", false),
        ("upper (xml ‸a)", false),
        ("‸a | upper", true),
        ("‸a | replace('xml', 'json')", true),
    ] {
        let text = format!("---\nvariables: {{a: untrusted}}\n---\n<a>{{{{ {value} }}}}</a>");
        let editor = Editor::open(&[("p.md", &text)]);
        let message = if is_offered { "prints untrusted text" } else { "changes untrusted text" };
        let problems = format!("{:?}", editor.workspace.problems());
        assert!(problems.contains("UnescapedUntrusted") && problems.contains(message), "{value}: {problems}");
        let fixes = editor.workspace.fixes(&editor.path, editor.at..editor.at);
        assert_eq!(!fixes.is_empty(), is_offered, "{value}: {fixes:?}");
    }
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

#[test]
fn line_ends_are_those_of_the_buffer_or_else_of_the_saved_file() {
    let Editor { mut workspace, path, folder: _folder, .. } = Editor::open(&[("p.md", "‸a\r\nb")]);
    assert_eq!(workspace.line_end(&path), "\r\n");
    for end in ["\n", "\r\n", "\n"] {
        workspace.edit(&path, &format!("a{end}b"));
        assert_eq!(workspace.line_end(&path), end);
    }
    workspace.close(&path);
    assert_eq!(workspace.line_end(&path), "\r\n");
}

#[test]
fn a_set_is_found_by_its_macro_and_other_markdown_is_left_alone() {
    let mut editor = Editor::open(&[
        ("Cargo.toml", ""),
        ("src/lib.rs", "prompts!(\"texts\");"),
        ("texts/p.md", "{{ a"),
        ("docs/note.md", "{{ ‸a"),
    ]);
    std::fs::remove_file(editor.folder.path().join("prompts.toml")).unwrap();
    editor.workspace.touch(&editor.folder.path().join("prompts.toml"));
    editor.workspace.edit(&editor.path, "{{ a");
    assert_eq!(
        editor.workspace.problems().into_keys().collect::<Vec<PathBuf>>(),
        [editor.folder.path().join("texts/p.md")]
    );
    assert!(editor.labels().is_empty() && editor.workspace.highlights(&editor.path).is_empty());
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

#[test]
fn nothing_panics_at_any_position_of_any_prefix() {
    let real = |name: &str| {
        std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("../prompts").join(name)).unwrap()
    };
    let dense = "---\nvariables: {é: {ß: 'enum(a|b)'}, xs: [u8]}\n---\n😀{{#each xs}}{{../é.ß}}{{/each}}{% match é.ß %}{% when 'a' %}{{- xs[0] | default(1) -}}{% endmatch %}{uv-é}${{ a }}{{> _p}}{# c #}";
    let config = real("coordination/prompts.toml");
    for (name, whole) in [
        ("p.md", real("../prompt-cli/assets/starter/review.md")),
        ("p.md", real("coding-agent/task.md")),
        ("p.md", dense.to_owned()),
        ("prompts.toml", config.clone()),
        ("steps_registry.json", r#"{"steps": {"é": {"path": "p.md", "uvVariables": ["a"]}}}"#.to_owned()),
        ("workflows/w.yml", "params:\n é: {}\nsteps:\n- {id: é, call: t, capture_as: ß}\n- id: b\n  deps:\n  - é\n  \u{A0}- é\n  x: '{{ß.é}}{{params.é}}'\n".to_owned()),
        ("_examples/p.yml", "é:\n  vars: {a: [1]}\n  reply: x\n".to_owned()),
    ] {
        let mut editor = Editor::open(&[("p.md", "{{ a }}"), ("_style.md", "{{ title }}"), (name, "‸")]);
        let ends = || whole.char_indices().map(|(at, _)| at).chain([whole.len()]);
        for end in ends() {
            editor.workspace.edit(&editor.path, &whole[..end]);
            let (workspace, path) = (&editor.workspace, &editor.path);
            let _ = (
                workspace.problems(),
                workspace.symbols(path),
                workspace.highlights(path),
                workspace.certain_edits(),
            );
            for at in ends().take_while(|at| *at <= end) {
                let hovered = workspace.hover(path, at).map(|hover| hover.range);
                let fixed = workspace
                    .fixes(path, at..at)
                    .into_iter()
                    .flat_map(|fix| fix.edits)
                    .map(|edit| edit.location);
                let places = [workspace.definitions(path, at), workspace.references(path, at, true)]
                    .concat()
                    .into_iter()
                    .chain(fixed);
                let completed = workspace.completions(path, at).range;
                let _ = workspace.rename(path, at, "new_name");
                let own = hovered
                    .into_iter()
                    .chain([completed])
                    .map(|range| Location { path: path.clone(), range });
                assert!(
                    places.chain(own).all(|place| workspace.text(&place.path).get(place.range).is_some()),
                    "{:?} at {at}",
                    &whole[..end]
                );
            }
        }
    }
}
