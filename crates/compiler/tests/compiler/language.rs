use serde_json::json;

use crate::{codes, compile, found, text};

#[test]
fn templates_render() {
    for (template, values, wanted) in [
        ("{{ a }}\n\nB\n\n{{ b }}", json!({"a": "", "b": ""}), "B"),
        ("{{ a }}\n{% if b %}x{% endif %}", json!({"a": " a\n", "b": false}), " a\n"),
        ("A\n {% if a %} {# c #}{% if a %}\nB\n{% endif %}{% endif %}  \nC", json!({"a": true}), "A\nB\nC"),
        ("{\"a\":{{ a }}} {{{ a }}, 1}", json!({"a": "1"}), "{\"a\":1} {1, 1}"),
        ("{{ \"{{\" }} a {{- \" \" -}} b{{ ' ' }}", json!({}), "{{ a b "),
        ("{% if a in ['x', 'y'] and 'b' not in b %}Y{% endif %}", json!({"a": "y", "b": "c"}), "Y"),
        ("{% if a | lower == 'é' %}{{ a | length }}{% endif %}", json!({"a": "É"}), "1"),
        ("{% if not u %}none{% else %}{{ u.name }}{% endif %}", json!({}), "none"),
        ("{{ a | default(b) | upper }}", json!({"b": "b"}), "B"),
        (
            "{{ xs | json }}{% for x in xs %}{{ x.n }}{% endfor %}",
            json!({"xs": [{"n": "\""}]}),
            r#"[{"n":"\""}]""#,
        ),
        ("{% filter upper %}\n a{{ b }}\n{% endfilter %}", json!({"b": "b "}), "AB "),
        (
            "{{#each a as |x|}}{{x}}{{@root.b}}{{/each}} {{a.length}}",
            json!({"a": ["1", "2"], "b": "-"}),
            "1-2- 2",
        ),
        ("{{#each a as |x|}}{{x.b}}{{c}}{{../c}}{{/each}}", json!({"a": [{"b": 1, "c": 2}], "c": 3}), "123"),
        ("{{!-- }} --}} \\{{a}} {{a}}", json!({"a": "1"}), "{{a}} 1"),
        ("{{! c }}C:\\Users\\{{a}}\\{{a}}", json!({"a": "1"}), "C:\\Users\\1\\1"),
        ("C:\\{{ a }}", json!({"a": "d"}), "C:\\d"),
        ("{% raw %}{{#if}}{% endraw %} C:\\{{ a }}", json!({"a": "d"}), "{{#if}} C:\\d"),
        (
            "${{ !cancelled() && env.A == '}}' }} ${{ matrix.os }}",
            json!({}),
            "${{ !cancelled() && env.A == '}}' }} ${{ matrix.os }}",
        ),
        ("{% for job in jobs %}${{ job.cost }}{% endfor %}", json!({"jobs": [{"cost": "5"}]}), "$5"),
        ("{{ größe }} {uv-1st}", json!({"Größe": "a", "uv-1st": "b"}), "a b"),
    ] {
        assert_eq!(text(&[("p.md", template)], values), wanted, "{template}");
    }
}

#[test]
fn types_are_inferred_from_uses() {
    for (template, wanted) in [
        ("{% if count %}x{% endif %}", "bool"),
        ("{% if a %}{{ a }}{% endif %}", "str"),
        ("{% if a is defined %}{{ a }}{% endif %}", "str?"),
        ("{% if a > b and b > 1 %}x{% endif %}", "i64"),
        ("{% if a < b %}x{% endif %}", "i64"),
        ("{% if a < b and b > 'm' %}x{% endif %}", "str"),
        ("{% if a == b %}x{% endif %}", "str"),
        ("{% if a > 0.5 %}x{% endif %}", "f64"),
        ("{% if a %}{{ a.b }}{% endif %}", "{b: str}?"),
        (
            "{% for x in a %}{% if x.on %}{{ x.tags | join }}{% endif %}{% endfor %}",
            "[{on: bool, tags: [str]}]",
        ),
    ] {
        let set = compile(&[("p.md", template)]);
        assert_eq!(
            (found(&set), set.prompts[0].program.variables[0].ty.to_string()),
            (vec![], wanted.to_owned()),
            "{template}"
        );
    }
}

#[test]
fn a_default_of_false_or_zero_tests_as_false() {
    for (head, name, wanted) in [
        ("variables: {a: {default: false}}", "a", "false no"),
        ("variables: {a: {default: False}}", "a", "false no"),
        ("variables: {a: {default: 0}}", "a", "0 no"),
        ("variables: {a: {default: '0'}}", "a", "0 yes"),
        ("variables: {a: {default: 00}}", "a", "00 yes"),
        ("variables: {s: {fields: {a: {default: 0}}}}", "s.a", "0 no"),
        ("a: 0", "a", "0 no"),
    ] {
        let body = format!("{{{{ {name} }}}} {{% if {name} %}}yes{{% else %}}no{{% endif %}}");
        let files = [("p.md", &*format!("---\n{head}\n---\n{body}")), ("prompts.toml", "bind = ['a']")];
        assert_eq!(text(&files, json!({"s": {}})), wanted, "{head}");
    }
}

#[test]
fn defaults_hold_wherever_a_value_is_absent() {
    let with = |variables: &str, body: &str| format!("---\nvariables: {variables}\n---\n{body}");
    let nested = with("{s: {fields: {a: {default: x}}}}", "{{ s | json }}");
    assert_eq!(text(&[("p.md", &nested)], json!({"s": {}})), r#"{"a":"x"}"#);
    assert_eq!(text(&[("p.md", &with("{a: {default: null}}", "{{ a is none }}"))], json!({})), "true");
    assert_eq!(codes(&[("p.md", &with("{a: {type: u8, default: x}}", "{{ a }}"))]), ["type-mismatch"]);
}

#[test]
fn each_mistake_is_one_error() {
    let declared = "---\nvariables: {n: u32, o: 'str?', xs: [{a: 'u8?', u: untrusted}], d: display}\n---\n";
    for (body, wanted) in [
        ("{{ n ** 2 }}", "syntax"),
        ("{{ n // n }}", "unguarded-optional"),
        ("{{ d + 1 }}", "type-mismatch"),
        ("{{ xs or n }}", "type-mismatch"),
        ("{{ n or o }}", "unguarded-optional"),
        ("{{ o | uper }}", "syntax"),
        ("{{ o | limit(5) }}", "syntax"),
        ("{% if n %}", "syntax"),
        ("{% if n > %}a{% else %}b{% endif %}", "syntax"),
        ("{% for x in xs %}{% endif %}", "syntax"),
        ("{% macro m() %}{% endmacro %}{{ m(1) }}", "syntax"),
        ("{% if n %}{% set a = 1 %}{% endif %}{{ a }}", "unguarded-optional"),
        ("{% match n %}{% when 1 %}a{% endmatch %}", "type-mismatch"),
        ("{{#with xs}}{{a}}{{/with}}", "type-mismatch"),
        ("{{ xs[0].u | xml }}", "unguarded-optional"),
        ("{% for x in xs %}{% set y = x.u ~ '' %}{{ y }}{% endfor %}", "unescaped-untrusted"),
        (
            "{% macro m(t) %}{{ t }}{% endmacro %}{% for x in xs %}{{ m(x.u) }}{% endfor %}",
            "unescaped-untrusted",
        ),
        ("{% for x in xs %}{{ (x.u | xml)[:3] }}{% endfor %}", "unescaped-untrusted"),
        ("{% for x in xs %}{{ 'a' | replace('a', x.u) }}{% endfor %}", "unescaped-untrusted"),
        ("{{ xs | map(attribute='u') | join(',') }}", "unescaped-untrusted"),
        ("{{ loop.index }}", "syntax"),
        ("Log: {{ n | fence }}", "syntax"),
        ("{% for x in xs %}{{ x.u | fence }}{% endfor %}", "syntax"),
        ("{{ xs }}", "type-mismatch"),
        ("{% if n == 'a' %}x{% endif %}", "type-mismatch"),
        ("{% if d %}x{% endif %}", "type-mismatch"),
        ("{% for x in xs %}{{ x.b }}{% endfor %}", "type-mismatch"),
        ("{% if o or n %}{{ o }}{% endif %}", "unguarded-optional"),
        ("{% if o %}{% else %}{{ o }}{% endif %}", "unguarded-optional"),
        ("{% for x in xs %}{{ x.a }}{% endfor %}", "unguarded-optional"),
        ("{{#each xs}}{{u}}{{/each}}", "unescaped-untrusted"),
        ("{% for x in xs %}{{ o | default(x.u) }}{% endfor %}", "unescaped-untrusted"),
        ("{{ xs | json | limit(99) }}", "unescaped-untrusted"),
    ] {
        let files =
            [("p.md", &*format!("{declared}{body}")), ("prompts.toml", "[lints]\nunused-variable = 'allow'")];
        assert_eq!(codes(&files), [wanted], "{body}");
    }
}

#[test]
fn a_partials_mistake_is_reported_once_and_breaks_only_its_users() {
    let set = compile(&[
        ("a.md", "{% include '_x.md' %}"),
        ("b.md", "{{> x}}"),
        ("c.md", "fine"),
        ("_x.md", "é {{ 1 +"),
    ]);
    assert_eq!(found(&set), ["syntax _x.md:1:3"]);
    assert_eq!(set.prompts.iter().map(|prompt| set.errors_in(prompt).count()).collect::<Vec<_>>(), [1, 1, 0]);
}

#[test]
fn a_mistyped_variable_does_not_hide_a_broken_contract() {
    let head = "---\nvariables: [topic]\ncontract: {require: [Rules]}\n---\n";
    assert_eq!(
        codes(&[("p.md", &format!("{head}On {{{{ topci }}}}"))]),
        ["broken-contract", "undeclared-variable"]
    );
    assert_eq!(codes(&[("p.md", &format!("{head}{{% include '_rules.md' %}}"))]), ["missing-file"]);
}

#[test]
fn a_partial_keeps_what_it_declares_untrusted() {
    let with = |head: &str| {
        let partial = "---\nvariables: {log: untrusted}\n---\n{{ log }}";
        codes(&[("p.md", &format!("{head}{{% include '_p.md' %}}")), ("_p.md", partial)])
    };
    assert_eq!(with(""), ["unescaped-untrusted"]);
    assert_eq!(with("---\nvariables: [log]\n---\n"), ["unescaped-untrusted"]);
    assert_eq!(with("---\nvariables: {log: str}\n---\n"), ["type-mismatch"]);
}

#[test]
fn likely_slips_get_the_right_advice() {
    for (file, text, code, advice) in [
        ("q.md", "{{ job.name }} costs ${{ job.cost }}", "single-brace", "declare `job`"),
        ("q.md", "{{#each files}}{{this}} in {{repo}}{{/each}}", "type-mismatch", "`../repo`"),
        ("q.md", "---\nvariables: {c: {type: str, desc: hi}}\n---\n{{ c }}", "frontmatter", "`description`"),
        (
            "q.md",
            "---\nvariables: {c: {type: str, descripton: hi}}\n---\n{{ c }}",
            "frontmatter",
            "`description`",
        ),
        ("plan.md", "{% include '_plan.md' %}", "missing-file", "create the file"),
        ("q.md", "{{.project}}", "syntax", "write `project`"),
        ("q.md", "{{ $input }}", "syntax", "write `input`"),
        ("q.md", "{{ a | e }}", "syntax", "mean `xml`"),
        ("q.md", "{% include policy %}", "syntax", "build time"),
        ("q.md", "{{role 'system'}}", "syntax", "endmessage"),
        ("q.md", "{{#system}}a{{/system}}", "syntax", "endmessage"),
        ("q.md", "{{#items}}a{{/items}}", "syntax", "`{{#each items}}`"),
        ("q.md", "{{ file name }}", "syntax", "`file_name`"),
        ("q.md", "{{ first name }}", "unguarded-optional", "`first_name`"),
        ("q.md", "{{ a | default: 'b' }}", "syntax", "parentheses"),
        ("q.md", "{% if a is string %}b{% endif %}", "syntax", "declare"),
        ("q.md", "{% unless a %}b{% endunless %}", "syntax", "`{% if not"),
        ("q.md", "{% include '_a.md' ignore missing %}", "syntax", "may be empty"),
        ("q.md", "{% for n in range(3) %}a{% endfor %}", "syntax", "[1, 2, 3]"),
        ("p.breif.md", "Hi", "orphan-file", "`p.brief`"),
    ] {
        let set = compile(&[("p.md", "Hi"), ("prompts.toml", "editions = ['brief']"), (file, text)]);
        let [only] = &set.diagnostics[..] else { panic!("{text}: {:?}", found(&set)) };
        assert!(only.code.as_str() == code && only.help.contains(advice), "{only:?}");
    }
}

#[test]
fn a_filter_after_an_escape_is_told_from_no_escape() {
    for (filters, advice) in [
        ("xml | upper", "move "),
        ("json | upper", "move "),
        ("trim | json | limit(99)", "move "),
        ("upper | trim", "end its filters"),
    ] {
        let set =
            compile(&[("p.md", &format!("---\nvariables: {{a: untrusted}}\n---\n{{{{ a | {filters} }}}}"))]);
        let [only] = &set.diagnostics[..] else { panic!("{filters}: {:?}", found(&set)) };
        assert!(only.code.as_str() == "unescaped-untrusted" && only.help.starts_with(advice), "{only:?}");
    }
}

#[test]
fn options_that_name_nothing_are_errors() {
    for config in [
        "whitespaec = 'keep'",
        "[rename]\nq = 'Q'",
        "[contracts.q]\nmax_chars = 1",
        "[types]\nisue_number = 'u8'",
        "[structs.A]\na = '[A]'",
        "[lints]\nsyntax = 'allow'",
    ] {
        assert_eq!(
            codes(&[("p.md", "{{ issue_number }}"), ("prompts.toml", config)]),
            ["config"],
            "{config}"
        );
    }
}

#[test]
fn each_built_in_does_what_its_example_says() {
    for [template, wanted] in prompt_compiler::builtin_examples() {
        let values = json!({"users": [{"name": "ann"}, {"name": "bo"}], "sizes": {"a": 1}});
        assert_eq!(text(&[("p.md", template)], values), wanted, "{template}");
    }
}

#[test]
fn an_enum_value_holds_no_data() {
    let with = |values: &str| {
        codes(&[("p.md", &format!("---\nvariables: {{e: \"enum({values})\"}}\n---\n{{{{ e }}}}"))])
    };
    for values in ["read{path: str}|shell", "read { a: str, b: str }", "wait|shell(str)"] {
        assert_eq!(with(values), ["frontmatter"], "{values}");
    }
    assert_eq!(with("gpt-4.1|a:b|large (slow)|'f(x)'"), [""; 0]);
}

#[test]
fn a_derive_that_a_field_cannot_have_is_reported() {
    for (derives, ty, can) in [
        ("'PartialEq', 'Eq'", "[{a: f32}]", false),
        ("'Hash'", "display?", false),
        ("'Default'", "display?", true),
        ("'Default'", "[{a: display}]", false),
        ("'Clone', 'Copy'", "[String]", true),
        ("'Clone', 'Copy'", "String?", false),
        ("'serde::Deserialize'", "[String]", false),
        ("'serde::Deserialize'", "{a: String}", true),
        ("'Ord'", "u8", false),
    ] {
        let prompt = format!("---\nvariables: {{a: '{ty}'}}\n---\n{{{{ a | json }}}}");
        let found = codes(&[("p.md", &prompt), ("prompts.toml", &format!("derive = [{derives}]"))]);
        assert!(found.is_empty() == can && found.iter().all(|code| *code == "config"), "{derives} {ty}");
    }
}

#[test]
fn contracts_see_through_locals_and_macros() {
    let with = |clause: &str, body: &str| {
        codes(&[("p.md", body), ("prompts.toml", &format!("[contracts.p]\n{clause}"))])
    };
    for body in [
        "{% set a = 'Never ' ~ x %}{{ a }}",
        "{% set a %}Never {{ x }}{% endset %}{{ a | trim }}",
        "{% macro m(y) %}{{ y }}{% endmacro %}{{ m('Never ' ~ x) }}",
    ] {
        assert_eq!(with("require = ['Never']", body), [""; 0], "{body}");
        assert_eq!(with("forbid = ['Never']", body), ["broken-contract"], "{body}");
        assert_eq!(with("max_chars = 3", body), ["broken-contract"], "{body}");
    }
    let one_path = "{% set a = 'Never' %}{% if x %}{% set a = 'Do' %}{% endif %}{{ a }}";
    assert_eq!(with("require = ['Never']", one_path), ["broken-contract"]);
}

#[test]
fn untrusted_follows_what_is_read_from_a_rust_value() {
    let with = |marks: &str, body: &str| {
        let file = format!("---\nvariables: {{d: {{type: crate::Doc, untrusted: {marks}}}}}\n---\n{body}");
        codes(&[("p.md", &file), ("prompts.toml", "[functions]\nf = 'crate::f'")])
    };
    for body in [
        "{{ d }}",
        "{{ d.body }}",
        "{{ d.summary() }}",
        "{{ d | f }}",
        "{{ d.meta.body[:9] }}",
        "{{ d.title or d.body }}",
        "{% for p in d.parts %}{{ p.body }}{% endfor %}",
        "{% for k, v in d.body %}{{ k }}{% endfor %}",
        "{{ d.parts | map(attribute='body') | join }}",
        "{{ d.meta | json | upper }}",
        "{% set x = d.title if d.ok else d.body %}{{ x }}",
        "{% match d %}{% when Text(t) %}{{ t }}{% endmatch %}",
    ] {
        assert_eq!(with("[body]", body), ["unescaped-untrusted"], "{body}");
    }
    assert_eq!(with("[body]", "{{ d.title | f }} {{ d.body | length }} {{ d.body | xml }}"), [""; 0]);
    assert_eq!(with("true", "{{ d.title }}"), ["unescaped-untrusted"]);
}

#[test]
fn only_a_type_can_be_declared_as_one() {
    let with = |ty: &str| codes(&[("p.md", &format!("---\nvariables:\n  a: \"{ty}\"\n---\n{{{{ a.b }}}}"))]);
    for ty in [
        "crate::A<'a, &'static str, [u8; 4], (a::B, u8)>",
        "::std::boxed::Box<dyn a::B + Send>",
        "a::r#type::B",
    ] {
        assert_eq!(with(ty), [""; 0], "{ty}");
    }
    for ty in ["crate::A; fn f() {}", "crate::A<", "super::A", "crate::", "a::fn", "a::B<'b>", "a::b!()"] {
        assert_eq!(with(ty), ["frontmatter"], "{ty}");
    }
}

#[test]
fn a_type_may_be_written_as_a_reference() {
    let head = "variables:\n  n: &u32 # x & y\n  s: {a: &str, b: [&untrusted]}\n  c: &crate::Change\n";
    let set = compile(&[("p.md", &format!("---\n{head}---\n{{{{ n }}}}{{{{ s | json }}}}{{{{ c }}}}"))]);
    let types: Vec<String> =
        set.prompts[0].program.variables.iter().map(|field| field.ty.to_string()).collect();
    assert_eq!([&types[0], &types[2]], ["u32", "crate::Change"]);
    assert!(set.prompts[0].program.variables[1].ty.has_untrusted());
}

#[test]
fn common_slips_get_advice_of_their_own() {
    for (config, front, body, wanted) in [
        ("", "variables: []\nreply: {a: 'enum(x, y)'}", "{{ REPLY_FORMAT }}", "write `enum(x|y)`"),
        ("", "variables: []", "{{ REPLY_FORMAT }}", "needs a `reply`"),
        ("", "variables: {a: {type: str, description: One thing, no more.}}", "{{ a }}", "a comma ends"),
        ("", "variables: {a: Option<String>}", "{{ a }}", "`str?`"),
        ("", "variables: {a: Change}", "{{ a }}", "`crate::Change`"),
        ("", "requst: {temperature: 0.1}", "a", "did you mean `request`?"),
        ("[types]\neditions = ['brief']", "name: a", "a", "above the first table"),
    ] {
        let set = compile(&[("prompts.toml", config), ("p.md", &format!("---\n{front}\n---\n{body}"))]);
        assert!(set.diagnostics.iter().any(|each| each.help.contains(wanted)), "{:#?}", set.diagnostics);
        assert_eq!(set.diagnostics.len(), 1 + usize::from(!config.is_empty()), "{:#?}", set.diagnostics);
    }
    let config = "[types]\na = {type = 'f64', default = 1_000.5}";
    assert_eq!(text(&[("prompts.toml", config), ("p.md", "{{ a }}")], json!({})), "1000.5");
}

#[test]
fn a_key_in_brackets_gives_a_field_that_rust_can_name() {
    let set = compile(&[("p.md", "{{ a['x\u{15}'] }}")]);
    let code = prompt_compiler::codegen::generate(&set, Default::default());
    assert!(code.contains("pub x_x15:") && !code.contains('\u{15}'), "{code}");
    let set = compile(&[("p.md", "{{ a | map(attribute='') | join }}")]);
    assert!(prompt_compiler::codegen::generate(&set, Default::default()).contains("pub _empty:"));
}
