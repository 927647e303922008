//! Quick fixes.

use crate::Editor;

#[test]
fn a_name_like_one_in_use_is_no_certain_typo() {
    let editor =
        Editor::open(&[("code_examples/p.md", "---\nvariables: [name]\n---\n{{ name }} {{ game }}")]);
    assert_eq!(editor.workspace.certain_edits(), []);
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
            "Change to `key`",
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
