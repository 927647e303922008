//! The whitespace round includes and partials.

use serde_json::json;

use crate::{compile, messages, text};

#[test]
fn a_handlebars_partial_is_placed_as_handlebars_places_it() {
    for (template, partial, wanted) in [
        ("a\n  {{> r}}\nz", "- 1\n\n- 2\n", "a\n  - 1\n  \n  - 2\nz"),
        ("a\n\t{{> r}}  \nz", "{{v}}\n", "a\n\tone\n\ttwo\nz"),
        ("a\n{{> r}}\nz", "b", "a\nbz"),
        ("a {{> r}} z", "b\n", "a b\n z"),
        ("a\n  {{> r}}\nz", "{{#if no}}b{{/if}}", "a\nz"),
        ("a\n {{> r}}\nz", "---\nname: r\n---\n\nb\n", "a\n b\nz"),
    ] {
        for mode in ["lines", "keep", "trim"] {
            let files = [
                ("p.hbs", template),
                ("_r.hbs", partial),
                ("prompts.toml", &format!("whitespace = '{mode}'")),
            ];
            assert_eq!(text(&files, json!({"v": "one\ntwo", "no": false})), wanted, "{template:?} {mode}");
        }
    }
}

#[test]
fn an_indented_partial_may_hold_messages() {
    let set = compile(&[
        ("p.md", "{{#if a}}\n  {{> r}}\n{{/if}}"),
        ("_r.md", "{% message 'user' %}a\nb{% endmessage %}\n"),
    ]);
    assert_eq!(messages(&set, &json!({"a": true}))[0].content, "a\nb");
}

#[test]
fn an_include_keeps_what_its_mode_says() {
    for (mode, wanted) in [("lines", "a\n  - b\nz"), ("keep", "a\n\n  - b\n\nz"), ("trim", "a\n\n  - b\nz")] {
        let config = format!("whitespace = '{mode}'");
        let files =
            [("p.md", "a\n{% include '_r.md' %}\nz"), ("_r.md", "\n  - b\n\n"), ("prompts.toml", &config)];
        assert_eq!(text(&files, json!({})), wanted, "{mode}");
    }
}
