//! Mistakes about the user's own types: what rustc says of them, and what the tools say.

#[expect(dead_code)]
mod support;

use prompt_compiler::{Compilation, Disk, Inputs};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;
use support::Consumer;

const TYPES: &str = "
mod prompts { prompt_runtime::prompts!(\"set\"); }
prompt_runtime::prompt! { struct Inline = \"Hi,
{{ name | uper }}\"; }
pub mod model {
    pub struct Tool { pub name: String, pub note: Option<String>, pub calls: u32, pub tags: Vec<String>, secret: u8 }
    impl Tool { pub fn summary(&self) -> u8 { self.secret } }
}
pub use model::Tool;
pub enum Action { Read { path: String }, Wait }
fn shout(text: &str) -> String { text.to_uppercase() }
fn main() {}";

fn with_types(user: &Consumer) -> Compilation {
    let folder = user.path("set");
    prompt_compiler::compile(&Disk::at(&folder), &prompt_ide::options_with_types(&folder))
}

fn mistaken(name: &'static str) -> Consumer {
    let user = Consumer::with_features(name, "prompt-runtime", &[]);
    user.write("src/main.rs", TYPES);
    for file in std::fs::read_dir("tests/ui/sets/own").unwrap().map(|entry| entry.unwrap()) {
        user.write(
            &format!("set/{}", file.file_name().display()),
            &std::fs::read_to_string(file.path()).unwrap(),
        );
    }
    user
}

/// trybuild cannot hold these, since they name a file among the build's outputs.
#[test]
fn rustc_shows_the_place_of_each_mistake() {
    let user = mistaken("places");
    // An incremental build prints the same errors, but its closing count includes more repeats that are not printed.
    user.write(".cargo/config.toml", "build.incremental = false");
    let errors = user.errors();
    let kept = |line: &&str| {
        line.starts_with("error")
            || line.starts_with("help:")
            || line.contains(" // ") && !line.contains("__p::")
    };
    let lines = errors.lines().filter(kept).map(|line| line.split_once(" | ").map_or(line, |(_, code)| code));
    let lines = lines.map(|line| line.trim_start_matches(|c: char| c.is_ascii_digit() || c == ' '));
    insta::assert_snapshot!(lines.collect::<Vec<_>>().join("\n"));
    for error in errors.split("\nerror").filter(|error| !error.starts_with(": could not compile")).skip(1) {
        assert!(error.contains(".md:") || error.contains("main.rs:4:11"), "{error}");
    }
}

#[test]
fn the_tools_find_them_in_the_source() {
    let set = with_types(&mistaken("places-tools"));
    insta::assert_snapshot!(
        set.diagnostics.iter().map(|each| each.render("", false) + "\n\n").collect::<String>()
    );
}

#[test]
fn the_tools_say_nothing_where_rustc_may_accept() {
    for (is_reported, source) in [
        (true, "pub struct T { pub title: u8 }"),
        (true, "mod a { pub struct U { pub title: u8 } } pub type T = Box<a::U>;"),
        (true, "mod a { pub mod b { pub struct T<X> { pub title: X } } pub use self::b::*; } use a::*;"),
        (false, "pub struct T(U); impl std::ops::Deref for T { type Target = U; }"),
        (false, "#[derive(derive_more::Deref)] pub struct T(U);"),
        (false, "#[pin_project] pub struct T { pub title: u8 }"),
        (false, "pub struct T(U); deref!(T);"),
        (false, "#[cfg(unix)] pub struct T { pub title: u8 } #[cfg(windows)] pub struct T { pub titel: u8 }"),
        (false, "pub struct T(U); const _: () = { impl core::ops::Deref for T {} };"),
        (false, "pub struct T(U); type Other = T; deref!(Other);"),
        (false, "pub struct T(U); const _: () = { deref!(T); };"),
        (false, "mod a { struct T { title: u8 } } use a::*; use other::*;"),
        (false, "pub use serde_json::Value as T;"),
        (false, "pub struct T { pub title: u8 } mod missing;"),
    ] {
        let user = Consumer::with_features("unsure", "prompt-runtime", &[]);
        user.write("src/main.rs", source);
        user.write("set/p.md", "---\nvariables: {t: crate::T}\n---\n{{ t.titel }}{{ t.nothing() }}");
        assert_eq!(with_types(&user).diagnostics.len(), 2 * usize::from(is_reported), "{source}");
    }
}

/// A field's type, and a use of it in a template, where `@` is the field.
const FIELDS: [(&str, &str); 13] = [
    ("Names", "{{ @.0 | length }}{{ @.0 | join('+') }}"),
    ("String", "{{ @ | upper }}"),
    ("u8", "{{ @ + 1 }}"),
    ("f64", "{{ @ | fixed(2) }}"),
    ("bool", "{% if @ %}y{% endif %}"),
    ("Option<i64>", "{{ @ | default(0) }}"),
    ("Option<String>", "{% if @.is_some() %}{{ @.as_ref().unwrap() }}{% endif %}"),
    ("Vec<Inner>", "{% for x in @ %}{{ x.first_name }}{% endfor %}"),
    ("Box<Inner>", "{{ @.first_name }}"),
    ("Option<Inner>", "{% if @ %}{{ @.first_name }}{% endif %}"),
    ("BTreeMap<String, u32>", "{% for k, v in @ %}{{ k }}={{ v }}{% endfor %}"),
    ("Level", "{% match @ %}{% when crate::mN::Level::VeryHigh %}1{% else %}2{% endmatch %}"),
    (
        "Step",
        "{% match @ %}{% when crate::mN::Step::ReadFile { file_path } %}{{ file_path }}{% else %}2{% endmatch %}",
    ),
];

/// A module of types, and the body of a template over `t`.
fn case() -> impl Strategy<Value = (String, String)> {
    let rules = [
        "lowercase",
        "UPPERCASE",
        "PascalCase",
        "camelCase",
        "snake_case",
        "SCREAMING_SNAKE_CASE",
        "kebab-case",
    ];
    let rule = || {
        prop::option::of(select(rules.to_vec()))
            .prop_map(|rule| rule.map(|rule| format!("#[serde(rename_all = {rule:?})]")).unwrap_or_default())
    };
    let field =
        (select(FIELDS.to_vec()), select(vec!["", "", "#[serde(rename = \"otherAT\")]", "/// About AT.\n"]));
    let tag = select(vec!["", "#[serde(tag = \"kind\")]", "#[serde(rename_all_fields = \"camelCase\")]"]);
    (prop::collection::vec(field, 1..6), [rule(), rule(), rule(), rule()], tag).prop_map(
        |(fields, [a, b, c, d], tag)| {
            let (mut declared, mut body) = (String::new(), "{{ t | json }}".to_owned());
            for (at, ((ty, used), attribute)) in fields.iter().enumerate() {
                declared +=
                    &format!("{} pub the_field{at}: {ty},\n", attribute.replace("AT", &at.to_string()));
                body += &used.replace('@', &format!("t.the_field{at}"));
            }
            let derive = "#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]";
            let types = format!(
                "#![allow(unused)] use std::collections::BTreeMap;
            {derive} {a} pub struct T {{ {declared} #[serde(skip)] pub hidden: u8 }}
            /// A person.\n{derive} {b} pub struct Inner {{ pub first_name: String }}
                        {derive} pub struct Names(pub Vec<String>);
{derive} {c} pub enum Level {{ Low, #[serde(rename = \"top\")] VeryHigh }}
            {derive} {d} {tag} pub enum Step {{ Wait, /// Reads.\n ReadFile {{ file_path: String }} }}"
            );
            (types, body)
        },
    )
}

#[test]
fn the_tools_render_what_rust_renders() {
    const CASES: usize = 40;
    let user = Consumer::new("shapes", "prompt-runtime");
    let manifest = std::fs::read_to_string(user.path("Cargo.toml")).unwrap();
    user.write(
        "Cargo.toml",
        &format!(
            "{manifest}serde = {{ version = '1', features = ['derive'] }}\nserde_json = '1'\nschemars = '1'"
        ),
    );
    let (mut runner, mut items) =
        (TestRunner::deterministic(), "mod set { prompt_runtime::prompts!(\"set\"); }\n".to_owned());
    for number in 0..CASES {
        let (types, body) = case().new_tree(&mut runner).unwrap().current();
        let front = "---\nvariables: {t: crate::mN::T}\nreply: crate::mN::T\n---\n";
        user.write(
            &format!("set/p{number:02}.md"),
            &format!("{front}{body}{{{{ REPLY_FORMAT }}}}").replace("::mN::", &format!("::m{number}::")),
        );
        user.write(&format!("src/m{number}.rs"), &types);
        items += &format!("mod m{number};\n");
    }
    user.write("src/main.rs", &items);

    let (set, mut main, mut expected) = (with_types(&user), String::new(), Vec::new());
    assert_eq!(set.diagnostics, []);
    for (number, prompt) in set.prompts.iter().enumerate() {
        let (program, values) = (&prompt.program, prompt_compiler::sample(&prompt.program).unwrap());
        expected.push(Inputs::example(&program.bodies[0], &values).text(program).unwrap());
        main += &format!(
            "print!(\"{{}}\\0\", set::P{number:02} {{ t: &serde_json::from_str({:?}).unwrap() }});\n",
            values[0].1.to_json()
        );
    }
    user.write("src/main.rs", &format!("{items}fn main() {{ {main} }}"));
    let rendered = user.cargo("run");
    assert_eq!(rendered.split_terminator('\0').count(), CASES);
    rendered.split('\0').zip(&expected).for_each(|(rust, tools)| assert_eq!(rust, tools));
}
