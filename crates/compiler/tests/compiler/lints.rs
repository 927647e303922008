//! What compiles, but is unlikely to be what the author meant.

use crate::{codes, compile, found};

fn lints(name: &str, text: &str) -> Vec<String> {
    found(&compile(&[(name, text), ("prompts.toml", "include = ['*.{md,prompt,prompty}']")]))
}

#[test]
fn frontmatter_below_the_top_is_reported() {
    for (above, keys, line) in [
        ("<!-- Licence -->\n", "name: n", Some(2)),
        ("<!--\nA licence\nof\nmany\nlines\n-->\n\n", "description: d", Some(8)),
        ("{# note #}\n# Title\n\n", "role: system", Some(4)),
        ("A plain title\n", "variables: [a]", Some(2)),
        ("Write a skill like this:\n", "name: n", None),
        ("# Title\n", "Note: this is prose", None),
        ("```\n", "variables: [a]", None),
    ] {
        let wanted = Vec::from_iter(line.map(|line| format!("loose-frontmatter p.md:{line}:1")));
        assert_eq!(lints("p.md", &format!("{above}---\n{keys}\n---\nHi")), wanted, "{above}");
    }
    assert_eq!(lints("p.md", "// x\n+++\nsuffix = false\n+++\nHi"), ["loose-frontmatter p.md:2:1"]);
}

#[test]
fn a_type_that_the_uses_do_not_settle_is_reported() {
    for (template, is_ambiguous) in [
        ("{{ a | length }}", true),
        ("{% if a and 'x' in a %}y{% endif %}", true),
        ("{% for x in a %}{{ x.tags | length }}{% endfor %}", true),
        ("{{ a.length }}", true),
        ("{{ a.b }} {{ a | json }}", true),
        ("{% for x in a %}{{ x.b }}{% endfor %}{{ a | json }}", true),
        ("{{ a | length }} {{ a }}", false),
        ("{{ a | length }} {{ a | join }} {{ a.length }} {{ a | json }}", false),
        ("{% if 1 in a %}y{% endif %}", false),
        ("---\nvariables: {a: str}\n---\n{{ a | length }} {{ a | json }}", false),
    ] {
        let found = lints("p.md", template);
        assert_eq!(found.len(), usize::from(is_ambiguous), "{template}");
        assert!(found.iter().all(|lint| lint.starts_with("ambiguous-type")), "{template}");
    }
}

#[test]
fn json_in_the_wrong_delimiters_is_reported() {
    for (template, is_wrong) in [
        (r#"{"a": "{{ s | json }}"} {{ u | xml }}"#, true),
        (r#"{"a": "{% filter json %}{{ s }}{{ u }}{% endfilter %}"}"#, true),
        ("<doc id=\"{{ s }}\">\n{{ u | trim | tojson }}\n</doc>", false),
        ("{{ u | xml }}\n```sh\n{{ s | fence }}\n```", true),
        ("```\n{{ s }}\n```\n{{ u | fence }}\n```\n```", false),
        (r#"{"a": {{ u | json }}} <doc>{{ s | json }}</doc>"#, false),
        ("<doc>{{ u | json | xml }}</doc> \"{{ s | xml }}\"", false),
    ] {
        let found = lints("p.md", &format!("---\nvariables: {{s: str, u: untrusted}}\n---\n{template}"));
        assert_eq!(found.len(), usize::from(is_wrong), "{template}");
        assert!(found.iter().all(|lint| lint.starts_with("wrong-escape")), "{template}");
    }
}

#[test]
fn another_tools_syntax_is_pointed_out() {
    assert_eq!(lints("p.md", "a {#to do#} b"), ["foreign-syntax p.md:1:3"]);
    assert_eq!(lints("p.md", "# A {#id} ${#xs} ${#} {# c #} {% raw %}{#d#}{% endraw %}\nuser:"), [""; 0]);
    assert_eq!(
        lints("p.prompty", "---\nname: n\n---\n\n# System:\na\nuser:\nb"),
        ["foreign-syntax p.prompty:5:1"]
    );
    assert_eq!(
        lints("p.prompt", "---\ninput:\n  schema: {a: integer}\n---\n{{a}}"),
        ["foreign-syntax p.prompt:2:1"]
    );
}

#[test]
fn a_limit_that_no_reply_would_be_held_to_is_reported() {
    for (keywords, is_ignored) in [
        (r#""maximum": "10""#, true),
        (r#""minLength": -1"#, true),
        (r#""required": true"#, true),
        (r#""enum": "a""#, true),
        (r#""items": {"anyOf": [{"pattern": 5}]}"#, true),
        (r#""maxItems": "3", "minimum": null, "exclusiveMaximum": true"#, false),
        (r#""example": {"maximum": "high"}, "default": {"required": true}"#, false),
        (r#""properties": {"required": {}, "pattern": {}}"#, false),
    ] {
        let schema = format!(r#"{{"properties": {{"a": {{{keywords}}}}}}}"#);
        let codes = codes(&[("p.md", "---\noutput_schema: s.json\n---\nHi"), ("s.json", &schema)]);
        assert_eq!(codes, Vec::from_iter(is_ignored.then_some("ignored-keyword")), "{keywords}");
    }
}
