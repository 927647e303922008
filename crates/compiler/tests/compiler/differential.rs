//! Where we take another tool's format, we must read it as that tool does.

use prompt_core::program::Variant;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::{compile, render, seeded, text};

/// `v` has no declared type, so it is text that may be given as any JSON scalar.
fn values() -> impl Strategy<Value = Value> {
    let untyped = prop::sample::select(vec![
        json!(0),
        json!(3),
        json!(false),
        json!(null),
        json!(""),
        json!("0"),
        json!("x\ny"),
    ]);
    (any::<bool>(), 0..3, prop::collection::vec("[a-c<]{1,2}", 0..3), untyped).prop_map(|(b, n, xs, v)| {
        let rows: Value = xs.iter().map(|x| json!({"s": x, "v": v, "tags": [x, "t"]})).collect();
        json!({"b": b, "n": n, "s": "S&", "xs": xs, "v": v, "rows": rows, "m": {"a": n, "b": 7}})
    })
}

fn spacing() -> impl Strategy<Value = String> {
    prop::sample::select(vec!["", "", " ", "\n", "\n", "\n  ", "t", "t\n", " \n", "\n\n", "\tt "])
        .prop_map(str::to_owned)
}

/// Templates made of `leaves` and `blocks`, where `tag` spells each tag with or without trim markers.
fn templates(
    leaves: &'static [&'static str],
    blocks: &'static [[&'static str; 3]],
    tag: fn(&str, u8) -> String,
) -> impl Strategy<Value = String> {
    let leaf = (spacing(), prop::sample::select(leaves), 0..12_u8, spacing())
        .prop_map(move |(a, leaf, marks, b)| a + &tag(leaf, marks) + &b);
    leaf.prop_recursive(3, 12, 3, move |inner| {
        let parts = (
            prop::sample::select(blocks),
            prop::array::uniform3(0..12_u8),
            inner.clone(),
            prop::option::of(inner),
            spacing(),
            spacing(),
        );
        parts.prop_map(move |([open, middle, close], marks, body, other, before, after)| {
            let other = other.map(|other| tag(middle, marks[1]) + &other).unwrap_or_default();
            format!("{before}{}{body}{other}{}{after}", tag(open, marks[0]), tag(close, marks[2]))
        })
    })
}

fn marked(tag: &str, marks: u8, marker: char) -> String {
    let mut tag = tag.to_owned();
    if matches!(marks, 0 | 1) {
        tag.insert(tag.len() - 2, marker);
    }
    if matches!(marks, 1 | 2) {
        tag.insert(2, marker);
    }
    tag
}

const TYPES: &str = "[types]\nb = 'bool'\nn = 'u8'\nxs = '[str]'\nm = 'map(u8)'";

const JINJA_LEAVES: &[&str] = &[
    "{{ s }}",
    "{{ n }}",
    "{# c #}",
    "{{ xs | join(',') | upper }}",
    "{{ xs | length }}",
    "{% raw %} {{ r }}\n{% endraw %}",
    "{% if v %}{{ v }}{% else %}no{% endif %}",
    "{% for r in rows %}{{ r.s }}{% if r.v %}{{ r.v }}{% endif %}{{ r.tags | join }}{% endfor %}",
    "{% include '_plain.md' %}",
    "{% include '_block.md' %}",
    "{% set t = s ~ n %}",
    // A value keeps the whitespace at its ends, which trimming the peer's whole text would drop.
    "{% set u %}< {{ s }}\n>{% endset %}{{ u | upper }}",
    "{% set w = 'w' %}{% if b %}{% set w = n * 2 - 1 %}{% endif %}{{ w }}",
    "{% for x in xs %}{% set n = loop.index %}{{ n }}{% endfor %}{{ n }}",
    "{{ (n - 5) // 2 }} {{ (n - 5) % 3 }} {{ (1 - n) | abs }}",
    "{{ 'odd' if n is odd else s | lower }}{{ (v or 'no') | upper }}",
    "{{ xs[1:] | join('-') }}{{ xs[-1] | default('-') }}{{ s[:1] }}{{ xs | reverse | first | default('-') }}",
    "{% for x in xs if x is startingwith('a') %}{{ loop.index }}{{ loop.length }}{{ x }}{% endfor %}",
    "{{ rows | map(attribute='s') | join(',') | replace('a', 'b c') | title }}",
    "{% for k, x in m | items %}{{ k }}{{ x }}{% endfor %}{{ m[s] | default('-') }}",
    "{% from '_macros.md' import say %}{{ say(s) }}{{ say(n, end='!') | lower }};{{ n }}",
    "{% include '_child.md' %}",
    "{{ (n + 6) // -2 }} {{ (n - 7) % -2 }} {{ (n - 7) // -3 }} {{ (n - 7) // 2 }}",
    "{{ '\\x41\\101\\u00e9\\ud83d\\ude00\\/\\d' }}",
    "{% with p = s, q = p ~ n %}{{ q }}{% endwith %}",
    "{% set Name = 'a' %}{% set name = s %}{{ Name }}{{ name }}",
    "{% include '_looped.md' %}",
];
const JINJA_BLOCKS: &[[&str; 3]] = &[
    ["{% if b %}", "{% else %}", "{% endif %}"],
    ["{% if n > 1 or 'a' in xs %}", "{% elif not b %}", "{% endif %}"],
    ["{% if model == 'big' %}", "{% elif model in ['small'] and b %}", "{% endif %}"],
    ["{% for s in xs %}", "{% else %}", "{% endfor %}"],
];
const JINJA_FILES: [(&str, &str); 6] = [
    ("_looped.md", "{% for x in xs %}{% block item %}{{ x }}{% endblock %}{% endfor %}"),
    ("_plain.md", "\n  - {{ s }}\n\n"),
    ("_block.md", "  {% if b %}\n  x\n{% endif %}\n"),
    ("_macros.md", "{% macro say(what, end='.') %}\n  Say {{ what }}{{ end }}\n{% endmacro %}\n"),
    ("_base.md", "<{% block a %}\n A{{ n }}{% endblock %}|{% block z %}Z{% endblock %}>\n"),
    ("_child.md", "{% extends '_base.md' %}\n{% block a %}{{ super() }}{{ s }}\n{% endblock %}\n"),
];
const PARTIALS: [(&str, &str); 4] = [
    ("given", "{{who}}"),
    ("lines", "- a\n- {{@root.s}}\n"),
    ("open", "o"),
    ("nested", "n\n  {{> lines}}\n"),
];

fn jinja_templates() -> impl Strategy<Value = String> {
    templates(JINJA_LEAVES, JINJA_BLOCKS, |tag, marks| marked(tag, marks, '-'))
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn keep_and_trim_match_minijinja(
        editions in [jinja_templates(), jinja_templates()],
        (edition, model) in (0..2_usize, 0..3_usize),
        mut values in values(),
        trim: bool,
    ) {
        let config = format!("whitespace = '{}'\neditions = ['brief']\nmodels = ['big', 'small', 'other']\n{TYPES}", if trim { "trim" } else { "keep" });
        let own = [("p.md", &*editions[0]), ("p.brief.md", &editions[1]), ("prompts.toml", &config)];
        let set = compile(&[&own[..], &JINJA_FILES].concat());
        let ours = render(&set, Variant { edition: edition * 2, model }, &values);

        let mut jinja = minijinja::Environment::new();
        jinja.set_syntax(minijinja::syntax::SyntaxConfig::builder().trim_blocks(trim).lstrip_blocks(trim).build().unwrap());
        for (name, text) in JINJA_FILES {
            jinja.add_template(name, text).unwrap();
        }
        values["model"] = set.models[model].as_str().into();
        let wanted = jinja.render_str(&editions[edition], minijinja::value::Serde(&values)).unwrap();
        prop_assert_eq!(ours, wanted.trim());
    }

    #[test]
    fn handlebars_spellings_match_the_handlebars_crate(
        template in templates(
            &["{{@root.s}}", "{{@root.n}}", "t{{! c }}", "\n{{! c }}\n", "t{{#each @root.xs}}{{@index}}{{{this}}}{{#unless @last}},{{/unless}}{{/each}}",
              "t{{#each @root.rows as |r|}}{{s}}{{r.s}}{{#if v}}{{v}}{{/if}}{{#each tags as |t|}}{{t}}{{../s}}{{@../index}}{{/each}}{{/each}}",
              "t{{#if @root.v}}{{@root.v}}{{else}}no{{/if}}", "\n{{> lines}}\nt", "\n  {{> lines}}\nt", "\n {{> nested}}\nt", "t:{{> lines}} t", "t{{> open}}t",
              "t{{#each @root.m}}{{@key}}{{this}}{{/each}}{{len @root.xs}}", "t{{#with @root.m}}{{#if a}}{{a}}{{/if}}{{/with}}",
              "t{{#if (lookup @root.xs 1)}}{{lookup @root.xs 1}}{{/if}}", "t{{> given who=@root.s}}t"],
            &[
                ["\n{{#if @root.b}}\n", "\n {{else}} \n", "\n{{/if}}\n"],
                ["<{{#unless (and @root.b (gt @root.n 1))}}", "|{{else}}", ">{{/unless}}"],
                ["<{{#if (eq @root.n 2)}}", "|{{else if @root.xs}}", ">{{/if}}"],
                ["\n  {{#each @root.xs}}\n", "\n{{else}}\n", "\n{{/each}}\n"],
            ],
            |tag, marks| if tag.starts_with("{{@") { marked(tag, marks, '~') } else { tag.to_owned() },
        ),
        values in values(),
    ) {
        let mut handlebars = handlebars::Handlebars::new();
        handlebars.register_escape_fn(handlebars::no_escape);
        let names = PARTIALS.map(|(name, _)| format!("_{name}.hbs"));
        let mut files = vec![("p.md", &*template), ("prompts.toml", TYPES)];
        for ((name, text), file) in PARTIALS.into_iter().zip(&names) {
            handlebars.register_partial(name, text).unwrap();
            files.push((file, text));
        }
        let wanted = handlebars.render_template(&template, &values).unwrap();
        prop_assert_eq!(text(&files, values), wanted.trim());
    }

    #[test]
    fn ordinary_frontmatter_matches_gray_matter(
        entries in prop::collection::btree_map("k[a-z_-]{1,6}", prop::sample::select(vec![
            " plain words", " \"quoted: \\\"x\\\"\"", " 'it''s'", " [a, b]", "\n  - a\n  - b c", "\n  x: y\n  z: [w]", " |\n  one\n  two\nend_@: x",
            " >-\n  one\n  two", " é 日本 # note", " a\n  continued",
        ]), 1..5),
        body in "[A-Z][a-z #\n]{4,20}[a-z]",
    ) {
        let yaml: String = entries.iter().map(|(key, value)| format!("{key}:{}\n", value.replace('@', key))).collect();
        let file = format!("---\n{yaml}---\n{body}\n");
        let wanted = gray_matter::Matter::<gray_matter::engine::YAML>::new().parse::<Value>(&file).unwrap();
        prop_assert_eq!(Some(Value::from(&compile(&[("p.md", &file)]).prompts[0].program.frontmatter)), wanted.data);
        prop_assert_eq!(text(&[("p.md", &file)], json!({})), wanted.content.trim());
    }
}
