use crate::{folder, run};

const PROMPT: &str = "---\nvariables: {n: u8, version: str}\nreply: {ok: bool}\n---\n{% if n > 1 %}Many{% else %}One{% endif %} {{ version }}{% if model == 'b' %}!{% endif %}";

#[test]
fn snapshots_cover_each_variant_and_the_reply() {
    let dir = folder(&[
        ("prompts.toml", "models = ['a', 'b']"),
        ("p.md", PROMPT),
        ("q.md", "Hi"),
        ("_examples/p.yml", "one:\n  vars: {n: 1, version: 1.50}\n  reply: '{ok: True}'\n"),
    ]);
    assert_eq!(run(&dir, "test .").0, 1);
    let (status, printed, _) = run(&dir, "test . --update");
    assert_eq!(status, 0);
    insta::assert_snapshot!(printed, @r"
    wrote _examples/p/_request.snap
    wrote _examples/p/one.reply.snap
    wrote _examples/p/one@a.snap
    wrote _examples/p/one@b.snap
    `q` has no example
    p.md:5: no example reaches the body of `{% if n > 1 %}`
    ");
    let snapshot = dir.path().join("_examples/p/one@b.snap");
    assert_eq!(std::fs::read_to_string(&snapshot).unwrap(), "=== user\nOne 1.50!\n");
    std::fs::write(&snapshot, "=== user\r\nOne 1.50!\r\n").unwrap();
    assert_eq!(run(&dir, "test .").0, 0);

    std::fs::write(dir.path().join("p.md"), PROMPT.replace("One", "A")).unwrap();
    let (status, printed, _) = run(&dir, "test .");
    assert!(status == 1 && printed.contains("-One 1.50!\n+A 1.50!"), "{printed}");
    std::fs::remove_file(dir.path().join("_examples/p.yml")).unwrap();
    assert!(run(&dir, "test . --update").1.contains("removed") && !snapshot.exists());
}

#[test]
fn each_branch_that_is_not_reached_is_named_as_written() {
    let unreached = |body: &str, value: &str| {
        let dir = folder(&[
            ("p.md", &format!("---\nvariables: {{m: enum(a|b|c)}}\n---\n{body}")),
            ("_examples/p.yml", &format!("one: {{vars: {{m: {value}}}}}")),
        ]);
        let printed = run(&dir, "test . --update").1;
        printed.lines().skip(1).map(|line| line.replace(" no example reaches the", "")).collect::<Vec<_>>()
    };
    let arms = "{% match m %}\n{% when 'a' %}A\n{% when 'b' %}B\n{% when 'c' %}C\n{% endmatch %}";
    let [a, b, c] = [(5, 'a'), (6, 'b'), (7, 'c')]
        .map(|(line, arm)| format!("p.md:{line}: body of `{{% when '{arm}' %}}`"));
    assert_eq!(unreached(arms, "a"), [&*b, &c]);
    assert_eq!(unreached(arms, "c"), [a, b]);
    let open = "{% match m %}\n{% when 'a' | 'b' %}A\n{% else %}C\n{% endmatch %}";
    assert_eq!(unreached(open, "b"), ["p.md:4: `else` of `{% match m %}`"]);
    assert_eq!(unreached(open, "c"), ["p.md:5: body of `{% when 'a' | 'b' %}`"]);
    let chain = "{% if m == 'a' %}A\n{% elif let B = m %}B\n{% endif %}";
    assert_eq!(unreached(chain, "a"), ["p.md:5: body of `{% elif let B = m %}`"]);
}

#[test]
fn a_change_to_a_control_character_is_a_change() {
    for (value, other, shown) in [(r"a\r\nb", r"a\nb", "-a‹CR›\n+a\n"), (r"a\0b", r"a\0c", "+a‹NUL›c")]
    {
        let examples = |value: &str| format!("one: {{vars: {{x: \"{value}\"}}}}");
        let dir = folder(&[("p.md", "{{ x }}"), ("_examples/p.yml", &examples(value))]);
        assert_eq!((run(&dir, "test . --update").0, run(&dir, "test .").0), (0, 0), "{value}");
        std::fs::write(dir.path().join("_examples/p.yml"), examples(other)).unwrap();
        let (status, printed, _) = run(&dir, "test .");
        assert!(status == 1 && printed.contains(shown), "{printed}");
    }
}

#[test]
fn check_reports_examples_that_do_not_fit() {
    let dir = folder(&[
        ("prompts.toml", "models = ['a', 'b']"),
        ("p.md", PROMPT),
        ("_examples/pp.yml", ""),
        ("_examples/p.yml", "one:\n  vars:\n    n: 300\n    versoin: a\n  reply: '{}'\n"),
    ]);
    let (status, _, said) = run(&dir, "check .");
    assert_eq!(status, 1);
    for wanted in [
        "p.yml:3:5: example: in `one`, `n`",
        "p.yml:4:5: example",
        "p.yml:5:3: example: cannot read the reply: `ok`: missing",
        "no prompt `pp`",
    ] {
        assert!(said.contains(wanted), "{wanted}: {said}");
    }
    assert_eq!(run(&dir, "render . p --sample --var version=2").1, "Many 2");
}

#[test]
fn a_sample_of_an_own_type_suits_every_use_in_any_order() {
    let uses = "{{ c.added }} {{ c.is_new }} {% if c.added > 2 and c.is_new == true %}big{% endif %}";
    let dir = folder(&[("p.md", &format!("---\nvariables: {{c: crate::Change}}\n---\n{uses}"))]);
    assert_eq!(run(&dir, "render . p --sample").1, "3 true big");
}

#[test]
fn a_misspelt_vars_is_one_error() {
    let dir = folder(&[("p.md", "{{ a }} {{ b }}"), ("_examples/p.yml", "one:\n  var: {a: x, b: y}\n")]);
    let (status, _, said) = run(&dir, "check .");
    assert!(status == 1 && said.contains("`vars`") && !said.contains("missing"), "{said}");
}

#[test]
fn fix_corrects_only_what_is_certain_and_keeps_line_ends() {
    let text = "\u{FEFF}---\r\nvariables: [issue, user_ip]\r\n---\r\né {{ isue | uper }} {{ user_ip }} {{ user_id }}\r\n{{ isue }}";
    let dir = folder(&[("p.md", text)]);
    assert_eq!(run(&dir, "check . --fix").0, 1);
    assert_eq!(
        std::fs::read_to_string(dir.path().join("p.md")).unwrap(),
        text.replace("isue", "issue").replace("uper", "upper")
    );
}

#[test]
fn fix_leaves_what_may_be_another_name_or_a_misspelt_declaration() {
    let near = "---\nvariables: [max_len, item1]\n---\n{{ min_len }} {{ item2 }}";
    let twice = "---\nvariables: [topc]\n---\n{{ topic }}";
    let local = "---\nvariables: {xs: [str], mode: str}\n---\n{% for note in xs %}{{ node }}{% endfor %}";
    let either = "---\nvariables: [best, rest]\n---\n{{ nest }}";
    let list = "---\nvariables: {items: [str]}\n---\nDo {{ item }}";
    let files =
        [("a.md", near), ("b.md", twice), ("c.md", twice), ("d.md", local), ("e.md", either), ("f.md", list)];
    let dir = folder(&files);
    assert_eq!(run(&dir, "check . --fix").0, 1);
    for (name, text) in files {
        assert_eq!(std::fs::read_to_string(dir.path().join(name)).unwrap(), text);
    }
}

#[test]
fn a_broken_registry_is_not_blamed_on_the_examples() {
    let dir = folder(&[("steps_registry.json", "{\"steps\": {"), ("_examples/p.yml", "a: {vars: {}}")]);
    let (status, output, error) = run(&dir, "check .");
    let text = output + &error;
    assert!(status == 1 && text.contains("steps_registry.json") && !text.contains("p.yml"), "{text}");
}

#[test]
fn the_projects_own_sets_are_as_recorded() {
    let sets = std::fs::read_dir("../../prompts").unwrap().map(|entry| entry.unwrap().path());
    for set in sets.chain(["assets/starter".into()]) {
        let output = crate::command(&set, "test .").output().unwrap();
        assert!(output.status.success() && output.stdout.is_empty(), "{set:?}: {output:?}");
    }
}

#[test]
fn a_snapshot_and_a_diff_cover_all_that_is_sent() {
    let config = "[request]\ntemperature = 0.1\ntools = ['r']\n[tools.r]\ndescription = 'Reads a file.'\nparams = {path = 'str'}";
    let prompt = "---\nreply: {ok: bool}\n---\n{% message 'user' %}Go.{% endmessage %}";
    for (old, new) in [
        ("Reads", "Deletes"),
        ("0.1", "0.9"),
        ("path", "file"),
        ("bool", "u8"),
        ("{% endmessage %}", "{% endmessage %}{% history %}"),
    ] {
        let (edited_config, edited_prompt) = (config.replace(old, new), prompt.replace(old, new));
        let dir = folder(&[
            ("a/prompts.toml", config),
            ("a/p.md", prompt),
            ("a/_examples/p.yml", "one:"),
            ("b/prompts.toml", &edited_config),
            ("b/p.md", &edited_prompt),
        ]);
        assert_eq!([run(&dir, "diff a b --exit-code").0, run(&dir, "test a --update").0], [1, 0], "{new}");
        std::fs::rename(dir.path().join("a/_examples"), dir.path().join("b/_examples")).unwrap();
        assert_eq!(run(&dir, "test b").0, 1, "{new}");
    }
}

#[test]
fn a_bad_example_is_reported_as_recorded() {
    let dir = folder(&[("p.md", "{{ issue }}"), ("_examples/p.yml", "one: {vars: {isue: 1}}")]);
    let (_, out, errors) = run(&dir, "check .");
    insta::assert_snapshot!(out + &errors);
}
