//! Mistakes that would otherwise change what the model is sent, and say nothing.

use prompt_core::program::Variant;
use serde_json::json;

use crate::{codes, compile, errors, render, text};

#[test]
fn locals_differ_by_case_and_variables_do_not() {
    let template =
        "{% set Name = 'Dr' %}{% for Item in items %}{{ Name }} {{ Item }} {{ NAME }} {{ item }}{% endfor %}";
    assert_eq!(text(&[("p.md", template)], json!({"items": ["a"], "name": "Bo", "item": "b"})), "Dr a Bo b");
}

#[test]
fn division_rounds_down() {
    let template =
        "{{ 7 // -2 }} {{ 7 % -2 }} {{ -7 // 2 }} {{ -7 % 2 }} {{ 7.5 // -2 }} {{ 7.5 % -2 }} {{ -6 // -2 }}";
    assert_eq!(text(&[("p.md", template)], json!({})), "-4 -1 -4 1 -4 -0.5 3");
}

#[test]
fn the_ends_can_be_kept() {
    let kept = |options: &str, template: &str| {
        let set = compile(&[("prompts.toml", &format!("trim_ends = false\n{options}")), ("p.md", template)]);
        (
            render(&set, Variant::default(), &json!({"a": "B"})),
            set.prompts[0].program.bodies[0].fingerprint.clone(),
        )
    };
    assert_eq!(kept("", "\n## {{ a }}\n\n").0, "\n## B\n");
    assert_eq!(kept("", "---\nname: n\n---\n\n {{ a }} \n").0, "\n B ");
    assert_eq!(kept("suffix = 'End.'", " {{ a }}\n").0, " B\n\nEnd.");
    assert_eq!(kept("", "{% message 'user' %} {{ a }} {% endmessage %}\n").0, " B ");
    assert_ne!(kept("", " {{ a }}").1, kept("", "{{ a }}").1);
    let branching = "{% if a %} {{ a }} {% endif %}";
    assert_ne!(
        kept("", branching).1,
        compile(&[("p.md", branching)]).prompts[0].program.bodies[0].fingerprint
    );
}

#[test]
fn what_another_tool_would_read_is_not_ignored_in_silence() {
    let licence = "Copyright 2026 Example Ltd\n\nYou may not\nuse this file\nexcept so.\n";
    for header in ["# Copyright 2026 Example Ltd\n", "<!-- Ours. -->\n", licence] {
        assert_eq!(codes(&[("p.md", &format!("{header}\n---\nmodel: m\n---\nHi."))]), ["loose-frontmatter"]);
    }
    assert_eq!(codes(&[("p.md", "# Title\n\n---\nNote: mind this.\n---\nHi.")]), [""; 0]);
    let dotprompt = "---\nconfig: {temperature: 0.2}\noutput: {format: json}\n---\nHi.";
    assert_eq!(
        codes(&[("prompts.toml", "include = ['*.prompt']"), ("p.prompt", dotprompt)]),
        ["foreign-syntax"; 2]
    );
    assert_eq!(codes(&[("p.hbs", "{{json this}}")]), ["syntax"]);
    assert_eq!(text(&[("p.md", "---\nvariables: [this]\n---\n{{ this }}")], json!({"this": "a"})), "a");
}

#[test]
fn a_number_keeps_its_spelling_where_text_is_wanted() {
    let template =
        "---\nvariables: {a: str, b: [{c: map(str)}], d: f64}\n---\n{{ a }} {{ b | json }} {{ d }}";
    let set = compile(&[("p.md", template)]);
    let (program, list) = (&set.prompts[0].program, r#"[{"c": {"k": 2.50}}]"#);
    let values = program.values_from_json(&format!(r#"{{"A": 1.10, "b": {list}, "d": 1.10}}"#)).unwrap();
    assert_eq!(values.to_json(), r#"{"A":"1.10","b":[{"c":{"k":"2.50"}}],"d":1.1}"#);
    assert_eq!(Some(&program.read_argument("b", list.into())), values.get("b"));
}

#[test]
fn untrusted_in_the_wrong_place_or_spelling_is_an_error() {
    for front in [
        "untrusted: [page]",
        "untrustd: page",
        "untrusted_variables: [page]",
        "page: untrusted",
        "varaibles: {page: untrusted}",
        "vars: ['page: untrusted']",
        "input: {schema: {page: {type: untrusted}}}",
        "variables: {page: {type: str, untrusted: true}}",
        "variables: {page: untrustd}",
    ] {
        assert_eq!(
            errors(&[("p.md", &format!("---\n{front}\n---\n<p>{{{{ page }}}}</p>"))]).len(),
            1,
            "{front}"
        );
    }
    assert_eq!(errors(&[("p.md", "---\nsource: untrusted\n---\n{{ page }}")]), [""; 0]);

    let partial = ("_q.md", "---\nuntrusted: [page]\n---\n{{ page }}");
    assert_eq!(errors(&[("p.md", "{% include '_q.md' %}"), partial]), ["frontmatter"]);
    for name in ["pgae", "document"] {
        assert_eq!(
            errors(&[("prompts.toml", &format!("[types]\n{name} = 'untrusted'")), ("p.md", "{{ page }}")]),
            ["config"]
        );
    }
    let owned = "---\nvariables: crate::Inputs\n---\n{{ page }}";
    assert_eq!(
        errors(&[("prompts.toml", "[types]\npage = 'untrusted'"), ("p.md", owned)]),
        ["unescaped-untrusted"]
    );
    let registry = r#"{"steps": {"p": {"path": "p.md", "variables": ["page"], "untrusted": ["page"]}}}"#;
    assert_eq!(errors(&[("steps_registry.json", registry), ("prompts/p.md", "{{ page }}")]), ["registry"]);
    for name in ["bdy", "Body"] {
        let template = format!(
            "---\nvariables: {{doc: {{type: crate::Doc, untrusted: [{name}]}}}}\n---\n{{{{ doc.page.body }}}}"
        );
        assert_eq!(errors(&[("p.md", &template)]), ["type-mismatch"]);
    }
}
