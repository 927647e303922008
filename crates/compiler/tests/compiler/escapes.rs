//! An untrusted value stays inside the delimiters that the template shows.

use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::{codes, compile, errors, seeded, text};

fn file(body: &str) -> String {
    format!("---\nvariables: {{a: untrusted}}\n---\n{body}")
}

#[test]
fn an_untrusted_value_cannot_close_what_the_template_opened() {
    for body in [
        "```\n{{ a | xml }}\n```",
        "~~~html\n<p>\n{% if a %}{{ a | xml }}{% endif %}\n~~~",
        "{% if a %}\n```a\n{% else %}\n```b\n{% endif %}\n{{ a | xml }}\n```",
        "```\n{% filter xml %}{{ a }}{% endfilter %}\n```",
        "{% set b = a | xml %}```\n{{ b }}\n```",
        "{% macro m() %}{{ a | xml }}{% endmacro %}```\n{{ m() }}\n```",
        "```\nText.\n{{ a | fence }}\n```",
        "<p title='It's {{ a | xml }}'>",
        "Log: ```\n{{ a | xml }}\n```",
        "> ```\n> {{ a | xml }}\n> ```",
        "'''\n{{ a | xml }}\n'''",
        "<a>'{{ a | xml }}'</a>",
        "<a t='1 {{ a | xml }}'>",
        "<a t='one\ntwo {{ a | xml }}'>",
        "Say '{{ a | json }}'.",
        "Run `{{ a | xml }}`.",
        r#"{"a": "{{ a | xml }}"}"#,
        r#"{"a": "Hello {{ a | json }}"}"#,
        r#"Say "to {{ a | json }} now"."#,
        r#"<p title="{{ a | json }}">"#,
        "<p title={{ a | json }}>",
        "Review: 'It starts\n{{ a | xml }}'",
        "Review:\n\"\n{{ a | fence }}\n\"",
        "<!-- {{ a | json }} -->",
        "<![CDATA[\n{{ a | fence }}\n]]>",
        "\"\"\"\n{{ a | fence }}\n\"\"\"",
        "<p><{{ a | xml }}></p>",
        r#"{{ "'" ~ (a | xml) ~ "'" }}"#,
        "{% set q = '`' %}{{ q }}{{ a | xml }}{{ q }}",
        "{% filter limit(40) %}{{ a | json }}{% endfilter %}",
        "{% filter limit(40) %}<p>{{ a | xml }}</p>{% endfilter %}",
        "{% filter replace('&lt;', '<') %}{{ a | xml }}{% endfilter %}",
        "{% filter reverse %}{% filter json %}{{ a }}{% endfilter %}{% endfilter %}",
        "{% filter json | limit(40) %}{{ a }}{% endfilter %}",
        "{% filter json %}<p>{{ a }}</p>{% endfilter %}",
        "{% set b %}{% filter limit(40) %}{{ a | json }}{% endfilter %}{% endset %}{{ b }}",
    ] {
        assert_eq!(errors(&[("p.md", &file(body))]), ["unescaped-untrusted"], "{body}");
    }
    for body in [
        "Log: ```\nx\n```\n{{ a | xml }}",
        "<p>{% filter limit(40) %}{{ a | xml }}{% endfilter %}</p>",
        "{% filter indent(2) | upper %}<p>{{ a | xml }}</p>{% endfilter %}",
        "{% filter replace('a', 'b') | xml %}Page: {{ a }}{% endfilter %}",
        r#"<p title="{{ a | xml }}">A 5" disk, "one", {{ a | json }}</p>"#,
        "Ann <{{ a | xml }}>",
        "If x<y, explain {{ a | json }}",
        "Comments start with <!-- in HTML.\n\n{{ a | json }}",
        "Get 'em all.\n{{ a | json }} \"One\ntwo\" {{ a | json }}",
        "Use ``` for code.\n{{ a | xml }}",
        "```\nx\n```\n{{ a | xml }}",
        "```json\n{{ a | json }}\n```",
        "The users' 'own' `x`, in the '90s: {{ a | xml }}",
    ] {
        assert_eq!(codes(&[("p.md", &file(body))]), [""; 0], "{body}");
    }
    for body in ["{{ a | json }}", "{{ a | trim | json(2) }}", "{% filter json %}{{ a }}{% endfilter %}"] {
        assert_eq!(text(&[("p.md", &file(body))], json!({"a": "</p>"})), r#""<\/p>""#, "{body}");
    }
    assert_eq!(text(&[("p.md", "{{ a | json }}")], json!({"a": "</p>"})), r#""</p>""#);
}

#[test]
fn an_escape_is_completed_where_that_makes_it_safe() {
    for (body, value, wanted) in [
        (
            "<doc>\n{{ a | fence }}\n</doc>",
            "</p></doc>< / DOC ></docs>",
            "<doc>\n```\n</p><\\/doc><\\ / DOC ></docs>\n```\n</doc>",
        ),
        (
            "<doc>\nUp to </doc>:\n{{ a | fence }}\n</doc>",
            "</doc>",
            "<doc>\nUp to </doc>:\n```\n<\\/doc>\n```\n</doc>",
        ),
        ("<doc></doc>\n{{ a | fence }}", "</doc>", "<doc></doc>\n```\n</doc>\n```"),
        (
            "{% set b = a | fence %}<a><b>\n{{ b }}\n</b></a>",
            "</a></b>",
            "<a><b>\n```\n<\\/a><\\/b>\n```\n</b></a>",
        ),
        ("<n{{ a | length }}>\n{{ a | fence }}\n</n5>", "</n5>", "<n5>\n```\n<\\/n5>\n```\n</n5>"),
        (r#"a = "{{ a | xml }}""#, r"C:\a\", r#"a = "C:\a&#92;""#),
        (r#"<p a="{{ a | xml }}">"#, r"C:\a\", r#"<p a="C:\a\">"#),
        (r#"{"a": "{{ a | json }}"}"#, r#"", "b": "\"#, r#"{"a": "\", \"b\": \"\\"}"#),
    ] {
        assert_eq!(text(&[("p.md", &file(body))], json!({"a": value})), wanted, "{body}");
    }
}

/// What a template opens and closes, and how a reader finds the end of what `rest` is inside.
struct Pair {
    open: &'static str,
    close: &'static str,
    end: fn(&str) -> Option<usize>,
}

fn string_end(rest: &str, quotes: &str) -> Option<usize> {
    let mut is_escaped = false;
    rest.char_indices().find_map(|(at, c)| {
        let ends = !is_escaped && rest[at..].starts_with(quotes);
        is_escaped = !is_escaped && c == '\\';
        ends.then_some(at)
    })
}

const PAIRS: [Pair; 11] = [
    Pair { open: "<doc>", close: "</doc>", end: |rest| rest.find("</doc>") },
    Pair { open: "<page n=\"1\">\n", close: "\n</page>", end: |rest| rest.find("</page>").map(|at| at - 1) },
    Pair { open: "<item title=\"", close: "\"/>", end: |rest| rest.find('"') },
    Pair { open: "{\"key\": \"", close: "\"}", end: |rest| string_end(rest, "\"") },
    Pair { open: "said \"", close: "\".", end: |rest| string_end(rest, "\"") },
    Pair { open: "said '", close: "'.", end: |rest| rest.find('\'') },
    Pair { open: "run `", close: "`.", end: |rest| rest.find('`') },
    Pair { open: "\n```text\n", close: "\n```\n", end: |rest| rest.find("\n```") },
    Pair { open: "\n~~~text\n", close: "\n~~~\n", end: |rest| rest.find("\n~~~") },
    Pair {
        open: "note \"\"\"\n",
        close: "\n\"\"\"",
        end: |rest| string_end(rest, "\"\"\"").map(|at| at - 1),
    },
    Pair { open: "<!-- ", close: " -->", end: |rest| rest.find("-->").map(|at| at - 1) },
];

const BLOCKS: [(&str, &str); 13] = [
    ("{% filter xml %}", "{% endfilter %}"),
    ("{% filter json %}", "{% endfilter %}"),
    ("{% filter trim %}", "{% endfilter %}"),
    ("{% filter lower %}", "{% endfilter %}"),
    ("{% filter indent(1) %}", "{% endfilter %}"),
    ("{% filter reverse %}", "{% endfilter %}"),
    ("{% filter limit(24) %}", "{% endfilter %}"),
    ("{% filter limit(24, keep='end') %}", "{% endfilter %}"),
    ("{% filter replace('&lt;', '<') | replace('&gt;', '>') | replace('\\\\', '') %}", "{% endfilter %}"),
    ("{% if a %}", "{% endif %}"),
    ("{% for n in [1] %}", "{% endfor %}"),
    ("{% set b %}", "{% endset %}{{ b }}"),
    ("{% set b %}", "{% endset %}{{ b | xml }}"),
];

const HOSTILE: [&str; 15] = [
    "</doc>",
    "</page>",
    ">cod/<",
    "\"",
    "\\",
    "'",
    "`",
    "\n```\n",
    "\n~~~\n",
    "\"\"\"",
    "-->",
    "&lt;/doc&gt;",
    " ",
    "\n",
    "padding padding ",
];

proptest! {
    #![proptest_config(seeded(4000))]

    /// The template is `outer blocks, a pair, inner blocks, the value`. The outer blocks are those that leave the
    /// pair's own text readable, so that the test can tell where a reader would take it to end.
    #[test]
    fn whatever_compiles_keeps_the_value_inside(
        outer in prop::collection::vec(select(&[2, 3, 9, 10, 11][..]), 0..2),
        pair in 0..PAIRS.len(),
        inner in prop::collection::vec(0..BLOCKS.len(), 0..3),
        escapes in prop::collection::vec(select(&["xml", "json", "fence", "trim", "limit(20)"][..]), 0..3),
        parts in prop::collection::vec(select(&HOSTILE[..]), 1..6),
    ) {
        let wrap = |body: String, at: &usize| format!("{}{body}{}", BLOCKS[*at].0, BLOCKS[*at].1);
        let value = format!("{{{{ {} }}}}", ["a"].iter().chain(&escapes).copied().collect::<Vec<_>>().join(" | "));
        let Pair { open, close, end } = PAIRS[pair];
        let body = outer.iter().fold(format!("start {open}{}{close} end", inner.iter().fold(value, wrap)), wrap);
        let files = [("prompts.toml", "whitespace = 'keep'"), ("p.md", &*file(&body))];
        let set = compile(&files);
        prop_assert!(set.diagnostics.iter().all(|each| each.code.as_str() != "config"));
        if !set.has_errors() {
            let output = text(&files, json!({"a": parts.concat()}));
            let rest = output.strip_prefix(&format!("start {open}")).unwrap();
            let inside = rest.strip_suffix(&format!("{close} end")).unwrap();
            prop_assert_eq!(end(rest), Some(inside.len()), "{}\n{}", body, output);
        }
    }
}
