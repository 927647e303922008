//! What only a real crate can show.

mod support;

use support::Consumer;

#[test]
fn every_file_triggers_a_rebuild_and_none_is_needed_to_run() {
    let user = Consumer::new("rebuilds", "renamed");
    let registry = |name: &str| format!(r#"{{"steps": {{"p": {{"name": "{name}", "path": "p.md"}}}}}}"#);
    user.write("src/main.rs", r#"mod set { renamed::prompts!("set"); } fn main() { print!("{}", set::P) }"#);
    user.write("set/steps_registry.json", &registry("a"));
    user.write("set/prompts/p.md", "{{STEP_NAME}} b {% include '_c.md' %}");
    user.write("set/prompts/_c.md", "c");
    user.write("set/prompts.toml", "suffix = 'd'");
    assert_eq!(user.cargo("run"), "a b c\n\nd");
    for (file, text, wanted) in [
        ("set/steps_registry.json", &*registry("A"), "A b c\n\nd"),
        ("set/prompts/p.md", "{{STEP_NAME}} B {% include '_c.md' %}", "A B c\n\nd"),
        ("set/prompts/_c.md", "C", "A B C\n\nd"),
        ("set/prompts.toml", "suffix = 'D'", "A B C\n\nD"),
    ] {
        user.write(file, text);
        assert_eq!(user.cargo("run"), wanted, "after editing {file}");
    }
    std::fs::remove_dir_all(user.path("set")).unwrap();
    assert_eq!(std::process::Command::new(user.binary("debug")).output().unwrap().stdout, b"A B C\n\nD");
    let (binary, folder) =
        (std::fs::read(user.binary("debug")).unwrap(), user.path("set").display().to_string());
    assert!(!binary.windows(folder.len()).any(|window| window == folder.as_bytes()));
}

#[test]
fn generated_code_is_clean_under_strict_lints() {
    let user = Consumer::new("strict", "prompt-runtime");
    user.write(
        "src/lib.rs",
        "//! Docs.\n#![deny(warnings, missing_docs, missing_debug_implementations, clippy::pedantic)]\n#![forbid(unsafe_code)]\n\
         /// Docs.\npub mod public { prompt_runtime::prompts!(\"set\"); }\nmod unused { prompt_runtime::prompts!(\"set\"); }",
    );
    for name in
        ["option", "string", "some", "none", "ok", "result", "debug", "clone", "prompt", "self", "日本"]
    {
        user.write(&format!("set/{name}.md"), "---\ndescription: \"    See [x] <b> http://a.example ```\"\n---\n```\npanic!()\n```\n\n    panic!()\n");
    }
    user.write(
        "set/prompts.toml",
        "models = ['a', 'b']\neditions = ['x']\nderive = ['Debug', 'Clone', 'PartialEq']\n[tools.stop]\ndescription = 'See [x] <b>'",
    );
    user.write(
        "set/all.md",
        "---\nvariables: {xs: [{type: 'enum(err|self|1)', d: display, s: 'String?'}], n: usize, f: {type: f32, default: 0.5}}\n---\n\
         {% for x in xs %}{{ x | json }}{% endfor %}{% for x in xs %}-{% endfor %}{% if n > 1 and model == 'a' %}{{ n }}{% endif %}{{ f }}",
    );
    user.write("set/all.x.md", "{% message 'user' %}\n{% if n %} {% endif %}{% cache %}{% endmessage %}");
    user.write("set/wide.json", include_str!("fixtures/replies/wide.json"));
    user.write("set/wide.md", "---\noutput_schema: wide.json\n---\nGo.");
    user.cargo("clippy");
    user.cargo("doc");
    let page = user.binary("doc").join("public/struct.All.html");
    assert!(std::fs::read_to_string(page).unwrap().contains("{% for item1 in xs %}"));
    assert!(!user.cargo("test").contains("running 1"));
}

#[test]
fn a_set_large_enough_to_be_divided_has_the_same_items() {
    let user = Consumer::new("large", "prompt-runtime");
    (0..130).for_each(|n| user.write(&format!("set/p{n}.md"), &format!("{n} {{{{ a }}}}")));
    user.write("set/p7.brief.md", "Brief {{ a }}");
    user.write(
        "set/prompts.toml",
        "editions = ['brief']\nmodels = ['m']\n[types]\nlevel = 'enum(low|high)'\nplace = {inner = {x = 'u8'}}\n\
         [structs.Owner]\nname = 'str'\nkind = 'enum(bot|user)'\n[functions]\nloud = 'crate::loud'\n[tools.stop]\ndescription = 'Stops.'",
    );
    for id in ["a", "z"] {
        let head =
            "variables: {owner: Owner, level: , place: , own: crate::Own, xs: [{n: u8}]}\nreply: {ok: bool}";
        let body = "{{ owner.kind }} {{ level }} {{ place.inner.x }} {{ loud(own.text) }} {{ xs | json }}";
        user.write(&format!("set/{id}.md"), &format!("---\n{head}\n---\n{body}"));
    }
    user.write("set/workflows/w.yml", "params: {n: {type: integer}}\nsteps: [{id: s, call: t}]");
    let main = r#"#![deny(warnings)]
        struct Own { text: &'static str }
        fn loud(text: &str) -> String { text.to_uppercase() }
        mod unused { prompt_runtime::prompts!("set"); }
        fn main() {
            prompt_runtime::prompts!("set");
            let (owner, place) = (Owner { name: "n", kind: OwnerKind::Bot }, ZPlace { inner: ZPlaceInner { x: 1 } });
            let z = Z { owner, level: ZLevel::Low, place, own: &Own { text: "hi" }, xs: &[ZXsItem { n: 2 }] };
            let by_id = catalog().render(StepId::P129.as_str(), [("a", "x")]).unwrap();
            print!("{z}|{}|{by_id}|{:?}", P7 { a: "y" }.edition(Edition::Brief), P7 { a: "y" });
        }"#;
    user.write("src/main.rs", main);
    assert_eq!(user.cargo("run"), r#"bot low 1 HI [{"n":2}]|Brief y|129 x|P7 { a: "y" }"#);
}

#[test]
fn a_release_binary_holds_each_reachable_text_once() {
    let user = Consumer::with_features("sizes", "prompt-runtime", &[]);
    let text = |name: &str| {
        format!("A passage that only the prompt called {name} has. ").repeat(3)
            + "It ends here, far past what a compiler would inline."
    };
    for name in ["used", "unused"] {
        user.write(&format!("set/{name}.md"), &format!("{} {{{{ a }}}}", text(name)));
    }
    // Without its feature, a reply type costs a build nothing.
    user.write("set/typed.md", "---\nreply: {a: u8}\nrequest: {model: m}\n---\n{{ REPLY_FORMAT }}");
    user.write("src/main.rs", "");
    let tree = user.cargo("tree --prefix none");
    assert!(
        ["prompt-reply", "serde_derive", "fancy-regex"].iter().all(|name| !tree.contains(name)),
        "{tree}"
    );
    for (calls, unused_copies) in
        [("", 0), (r#"println!("{:?}", set::catalog().render(&a, [("a", "b")]));"#, 1)]
    {
        let main = r#"let a = std::env::args().count().to_string(); let p = set::Used { a: &a }; println!("{p} {} {:?}", p.render(), p.info());"#;
        user.write("src/main.rs", &format!(r#"use prompt_runtime::Prompt; mod set {{ prompt_runtime::prompts!("set"); }} fn main() {{ {main} {calls} }}"#));
        user.cargo("build --release");
        let binary = String::from_utf8_lossy(&std::fs::read(user.binary("release")).unwrap()).into_owned();
        assert_eq!(["used", "unused"].map(|name| binary.matches(&text(name)).count()), [1, unused_copies]);
    }
}

#[test]
fn committed_code_from_another_release_gets_one_error_that_says_what_to_do() {
    let user = Consumer::with_features("stale", "prompt-runtime", &[]);
    let generated = "use ::prompt_runtime::__v2 as __p; pub struct P; impl __p::Prompt for P {} static SET: __p::Set = __p::Set::new();";
    user.write("src/lib.rs", &format!("pub mod prompts {{ {generated} }}"));
    let errors = user.errors();
    assert!(
        errors.contains("Run `promptc generate` again") && errors.contains("1 previous error"),
        "{errors}"
    );
}
