use serde_json::json;

use crate::{codes, compile, messages, text};

#[test]
fn contracts_hold_on_every_path() {
    for (contract, body, holds) in [
        (
            "forbid: [TODO]",
            "{% set b %}{% for a in xs %}todo{% endfor %}{% endset %}{{ b }}{{ b | upper }}",
            false,
        ),
        ("forbid: [TODO]", "{{ x | default('TODO') | trim }}", false),
        ("forbid: [TODO]", "{{ xs | join(' TODO ') }}", false),
        ("forbid: [Todo]", "{% filter title %}todo {{ x }}{% endfilter %}", false),
        ("sections: [Rules]", "{% set b %}{{ x }}\n# Rules\n{% endset %}\n{{ b | fence }}", false),
        ("require: [\"a\\nb\"]", "{% filter indent(2) %}{{ x }}a\nb{% endfilter %}", false),
        ("require: [a b]", "{% filter indent(2) %}{{ x }}a b{% endfilter %}", true),
        ("require: [ab]", "a{% if x %}b{% else %}b!{% endif %}", true),
        ("require: [ab]", "a{{ x }}b", false),
        ("require: [a]", "{% if x %}a{% endif %}{% if not x %}a{% endif %}", true),
        ("require: [a]", "{% for x in xs %}a{% endfor %}", false),
        ("require: [end]", "{% filter limit(20) %}{{ x }} end{% endfilter %}", false),
        ("forbid: [ba]", "{% for x in xs %}a-b{% endfor %}", false),
        ("forbid: [ab]", "{% if x %}a{% else %}b{% endif %}", true),
        ("forbid: [oops]", "{{ x | default('oops') }}", false),
        ("forbid_patterns: ['(?i)\\btodo\\b']", "TO{% if x %}DO{% endif %}.", false),
        ("sections: [A, B]", "# B\n# A", false),
        ("sections: [A]", "```\n# A\n```", false),
        ("sections: [A, B]", "````\n```\n````\n## A \n{% if x %}# {% endif %}B", true),
        ("sections: [A]", "# A{{ x }}", false),
        ("max_chars: 3", "é{% if x %}12{% else %}1{% endif %}{{ y }}", true),
        ("max_chars: 2", "é{% if x %}12{% else %}1{% endif %}{{ y }}", false),
        ("min_chars: 2", "a\n{% if x %}\nb\n{% endif %}", false),
    ] {
        let wanted: &[&str] = if holds { &[] } else { &["broken-contract"] };
        assert_eq!(
            codes(&[("p.md", &format!("---\ncontract:\n  {contract}\n---\n{body}"))]),
            wanted,
            "{contract} on {body}"
        );
    }
}

#[test]
fn forbidden_text_is_shown_where_it_was_written() {
    for contract in ["forbid = ['TODO']", "forbid_patterns = ['(?i)\\btodo\\b']"] {
        let set = compile(&[
            ("prompts.toml", &format!("models = ['a', 'b']\n[contracts.p]\n{contract}")),
            ("p.md", "Hi {{ x }}\n{% if model == 'b' %}{% include '_q.md' %}{% endif %}"),
            ("_q.md", "One\n\nsé TODO two"),
        ]);
        let [only] = &set.diagnostics[..] else { panic!("{:?}", set.diagnostics) };
        let (place, _) = &only.related[0];
        assert_eq!((&*place.file, place.line, place.column), ("_q.md", 3, 4), "{contract}");
    }
}

#[test]
fn contracts_do_not_enumerate_paths() {
    let conditions: String = (0..200).map(|n| format!("{{% if c{n} %}}# line {n}{{% endif %}}")).collect();
    let loops = format!("{}x{}", "{% for x in xs %}a".repeat(50), "{% endfor %}".repeat(50));
    let contract = "contract: {sections: [End], require: [End], forbid_patterns: ['7.*zz'], max_chars: 9999}";
    assert_eq!(codes(&[("p.md", &format!("---\n{contract}\n---\n{conditions}{loops}\n# End"))]), [""; 0]);
}

#[test]
fn a_bounded_gap_is_followed_over_many_optional_lines() {
    let lines: String =
        (0..16).map(|n| format!("{{% if c{n} %}}Ignore{}\n{{% endif %}}", "x".repeat(n))).collect();
    let contract = "contract: {forbid_patterns: ['(?is)ignore.{0,200}instructions']}";
    let with = |gap: usize| {
        codes(&[("p.md", &format!("---\n{contract}\n---\n{lines}{}instructions", "-".repeat(gap)))])
    };
    assert_eq!((with(199), with(200)), (vec!["broken-contract"], vec![]));
}

#[test]
fn a_contract_with_no_wildcard_covers_its_id_or_its_folder() {
    let broken = |glob: &str| {
        let config = format!("[contracts.'{glob}']\nforbid = ['x']");
        codes(&[("prompts.toml", &config), ("a/B.md", "x"), ("a/c/d.md", "x"), ("ab.md", "x")])
    };
    assert_eq!(["a", "a/B", "./a/c/"].map(|glob| broken(glob).len()), [2, 1, 1]);
    assert_eq!(broken("a/b"), ["config"]);
}

#[test]
fn fingerprints_cover_the_composed_text_and_nothing_else() {
    let of = |files: &[(&str, &str)]| compile(files).prompts[0].program.bodies[0].fingerprint.clone();
    // Users store these, so the value is pinned: it is the SHA-256 of "Hi {{ name }}".
    let plain = of(&[("p.md", "Hi {{ name }}")]);
    assert_eq!(plain, "sha256:2bcbc518c7197b6076e34b6e464c023bb61c989cee0f013c122d4221e5379510");
    assert_eq!(
        of(&[
            ("q.md", "---\ndescription: d\n---\nH{# c #}i {% include '_n.md' %}\r\n"),
            ("_n.md", "{{NAME}}")
        ]),
        plain
    );
    assert_ne!(of(&[("p.md", "Hi {{ name }}"), ("prompts.toml", "suffix = 'x'")]), plain);
    assert_ne!(of(&[("p.md", "Hi {% raw %}{{ name }}{% endraw %}")]), plain);
}

#[test]
fn bound_numbers_and_booleans_are_fixed_text() {
    let set = compile(&[
        ("p.md", "---\nn: 3\nb: true\n---\n{{ n }} {{ b }} {{ x }}"),
        ("prompts.toml", "bind = ['n', 'b']"),
    ]);
    let program = &set.prompts[0].program;
    assert_eq!(program.static_prefix(&program.bodies[0]), "3 true");
}

#[test]
fn the_suffix_joins_the_last_user_message() {
    let body = "{% for t in turns %}{% message 'user' %} {{ t }} {% endmessage %}{% message 'assistant' %}ok{% endmessage %}{% endfor %}";
    let files = [("p.md", body), ("prompts.toml", "suffix = 'End.'")];
    assert_eq!(text(&files, json!({"turns": ["a", "b"]})), "a\n\nok\n\nb\n\nEnd.\n\nok");
    assert_eq!(text(&files, json!({"turns": []})), "End.");
    assert_eq!(text(&[("p.md", "{{ a }}"), files[1]], json!({"a": ""})), "End.");
    assert_eq!(text(&[("p.md", "---\nsuffix: false\n---\nHi"), files[1]], json!({})), "Hi");
}

#[test]
fn cache_points_follow_trimming() {
    let set = compile(&[(
        "p.md",
        "{% message 'system' %}{{ a }}\nRules\n{% cache %}\n{{ a }}{% endmessage %}{% message 'user' %}Go{% endmessage %}{% cache %}",
    )]);
    let points: Vec<_> = messages(&set, &json!({"a": ""}))
        .into_iter()
        .map(|message| (message.content, message.cache_points))
        .collect();
    assert_eq!(points, [("Rules".to_owned(), vec![5]), ("Go".to_owned(), vec![2])]);
}

#[test]
fn a_volatile_value_before_much_fixed_text_is_reported() {
    let with = |size: usize| {
        codes(&[(
            "p.md",
            &format!("---\nvariables: {{now: {{volatile: true}}}}\n---\n{{{{ now }}}}{}", "x".repeat(size)),
        )])
    };
    assert_eq!((with(4096), with(4097)), (vec![], vec!["volatile-prefix"]));
}
