use crate::codes;

#[test]
fn deep_nesting_is_a_limit_error() {
    let deep = |open: &str, close: &str| format!("{}{}", open.repeat(20_000), close.repeat(20_000));
    for (name, content) in [
        ("p.md", deep("{% if a %}", "{% endif %}")),
        ("p.md", format!("{{{{ {} }}}}", deep("(", ")"))),
        ("p.md", format!("{{% if {} a %}}{{% endif %}}", deep("not ", ""))),
        ("p.md", format!("{{{{ a{} }}}}", deep(".b", ""))),
        ("p.md", format!("{{{{ a{} }}}}", deep("|trim", ""))),
        ("p.md", format!("{{{{#if {} }}}}{{{{/if}}}}", deep("(not ", ")"))),
        ("p.md", format!("---\nx: {}\n---\n", deep("[", "]"))),
        ("p.md", format!("---\nx:\n {}1\n---\n", deep("- ", ""))),
        ("p.md", format!("---\nvariables: {{a: '{}'}}\n---\n{{{{a}}}}", deep("[", "]"))),
        ("p.md", format!("+++\nx = {}\n+++\n", deep("[", "]"))),
        ("steps_registry.json", deep("[", "]")),
        ("p.md", "x".repeat((8 << 20) + 1)),
    ] {
        assert_eq!(codes(&[(name, &content)]), ["limit"], "{}", &content[..40]);
    }
}

#[test]
fn nesting_up_to_the_limit_compiles() {
    let blocks =
        format!("{}{{{{ a{} }}}}{}", "{% if a %}".repeat(64), "|trim".repeat(60), "{% endif %}".repeat(64));
    let mut files: Vec<(String, String)> =
        (0..63).map(|n| (format!("_{n}.md"), format!("{{% include '_{}.md' %}}", n + 1))).collect();
    files.extend([("_63.md".to_owned(), blocks), ("p.md".to_owned(), "{% include '_0.md' %}".to_owned())]);
    assert_eq!(owned(&files), [""; 0]);
}

fn owned(files: &[(String, String)]) -> Vec<&'static str> {
    codes(&files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>())
}

#[test]
fn doubling_is_refused_before_it_is_expanded() {
    let mut files: Vec<_> =
        (0..60).map(|n| (format!("_{n}.md"), format!("{{% include '_{}.md' %}}", n + 1).repeat(2))).collect();
    files.extend([
        ("_60.md".to_owned(), String::new()),
        ("p.md".to_owned(), "{% include '_0.md' %}".to_owned()),
    ]);
    assert_eq!(owned(&files), ["limit"]);

    assert_eq!(codes(&[("p.md", &format!("{{{{ '\"'{} }}}}", "|json".repeat(60)))]), ["limit"]);

    let aliases: String = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1)).collect();
    assert_eq!(codes(&[("p.md", &format!("---\na0: &a0 x\n{aliases}---\n"))]), ["limit"]);

    let structs: String =
        (0..40).map(|n| format!("[structs.S{n}]\na = 'S{0}'\nb = 'S{0}'\n", n + 1)).collect();
    assert!(
        codes(&[("p.md", "Hi"), ("prompts.toml", &format!("{structs}[structs.S40]\na = 'u8'"))])
            .contains(&"limit")
    );
}

#[test]
fn too_many_prompts_is_a_limit_error() {
    assert_eq!(
        owned(&(0..=50_000).map(|n| (format!("p{n}.md"), String::new())).collect::<Vec<_>>()),
        ["limit"]
    );
}

#[test]
fn macros_and_locals_that_double_are_refused() {
    let macros = |body: &str, count: usize| -> String {
        let levels: String = (1..=count)
            .map(|n| {
                format!("{{% macro m{n}(x) %}}{}{{% endmacro %}}", body.replace('@', &format!("m{}", n - 1)))
            })
            .collect();
        format!("{{% macro m0(x) %}}{{{{ x }}}}{{% endmacro %}}{levels}{{{{ m{count}(a) }}}}")
    };
    let locals = |first: &str, next: &str, count: usize| {
        format!("{{% set b = {first} %}}{}{{{{ b }}}}", format!("{{% set b = {next} %}}").repeat(count))
    };
    for template in [
        macros("{{ @(x) }}{{ @(x) }}", 28),
        macros("{{ @(x) }}{{ @(x) }}", 60),
        macros("{{ @(x ~ x) }}", 28),
        macros("{{ @(x ~ x) }}", 60),
        locals("a", "b ~ b", 60),
        locals("'a'", "b ~ b", 60),
        locals("'a'", "b | replace('a', 'aaaa')", 60),
        locals("a", "b | upper", 20_000),
    ] {
        assert_eq!(codes(&[("p.md", &template)]), ["limit"], "{}", &template[..80]);
    }
}

#[test]
fn too_many_tags_are_refused_in_a_file_a_prompt_and_a_set() {
    assert_eq!(codes(&[("p.md", &"{{a}} ".repeat(260_000))]), ["limit"]);
    let partial = "{{a}} ".repeat(20_000);
    assert_eq!(codes(&[("_a.md", &partial), ("p.md", &"{% include '_a.md' %}".repeat(10))]), ["limit"]);
    let models = format!("models = {:?}", (0..40).map(|n| format!("m{n}")).collect::<Vec<_>>());
    assert_eq!(codes(&[("prompts.toml", &models), ("p.md", &(partial + "{{ model }}"))]), ["limit"]);
}
