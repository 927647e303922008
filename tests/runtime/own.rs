//! The user's own types and functions, through the struct, the catalog and overrides.

use std::collections::{HashMap, HashSet, VecDeque};
use std::fs;
use std::sync::Arc;

use prompt_runtime::{Prompt, ValueProblem};
use serde::{Deserialize, Serialize};
use serde_json::json;

mod set {
    prompt_runtime::prompts!("tests/fixtures/own");
}
mod owned {
    prompt_runtime::prompts!("tests/fixtures/owned");
}

#[derive(Serialize)]
pub struct Team {
    name: Box<str>,
    members: Vec<Member>,
    lead: Option<Box<Member>>,
    scores: HashMap<String, f32>,
    tags: HashSet<&'static str>,
    queue: VecDeque<u8>,
    pair: (usize, char),
    extra: serde_json::Value,
}

#[derive(Serialize, Deserialize)]
pub struct Member {
    name: String,
    age: u8,
    nick: Option<String>,
}

#[derive(Serialize)]
pub enum Role {
    Guest,
    Owner(Vec<String>),
    Range(u8, u8),
    Bot { model: String },
}

pub fn repeat(text: &str, count: usize) -> String {
    text.repeat(count)
}

pub fn shout(text: &str) -> Arc<str> {
    format!("{text}!").into()
}

pub fn split<'t>(text: &'t str, separator: &str) -> Vec<&'t str> {
    text.split(separator).collect()
}

pub fn size(team: &Team) -> usize {
    team.members.len()
}

fn team() -> Team {
    let member =
        |name: &str, age, nick: Option<&str>| Member { name: name.into(), age, nick: nick.map(String::from) };
    Team {
        name: "Äce".into(),
        members: vec![member("ann", 40, Some("a")), member("bo", 255, Some("")), member("cy", 0, None)],
        lead: Some(member("di", 9, None).into()),
        scores: [("c", 0.1), ("a", 1.0), ("b", 2.5)].map(|(key, score)| (key.to_owned(), score)).into(),
        tags: ["z", "x", "y"].into(),
        queue: [3, 1].into(),
        pair: (2, 'p'),
        extra: json!({"n": 4, "o": [null]}),
    }
}

#[derive(Serialize)]
struct Values<'t> {
    team: &'t Team,
}

#[test]
fn the_struct_and_the_catalog_give_the_same_text() {
    let team = &team();
    let cases: [(&dyn Prompt, &str); 4] = [
        (&set::Plain { team }, "Äce: ann 40 (a); bo 255; cy 0;"),
        (&set::Parts { team }, "ann 1 Äc 2.5\nbo+cy 2p x,y,z 3,1\nannbo true true 4"),
        (&set::Handlebars { team }, "a=1 b=2.5 c=0.1 0ann1bo2cy di"),
        (
            &set::Json { team },
            r#"{"a":1,"b":2.5,"c":0.1} ["x","y","z"] {"name":"di","age":9,"nick":null} n4o[null] 8"#,
        ),
    ];
    for (prompt, wanted) in cases {
        assert_eq!(prompt.render(), wanted);
        assert_eq!(set::catalog().render_serde(prompt.info().id(), &Values { team }).unwrap(), wanted);
    }
    assert_eq!(set::Whole(team).render(), "Äce has 3, led by di.");
    assert_eq!(set::catalog().render_serde("whole", team).unwrap(), "Äce has 3, led by di.");
}

#[test]
fn variants_are_matched_as_serde_writes_them() {
    let roles = [
        Role::Guest,
        Role::Owner(vec!["a".into(), "b".into()]),
        Role::Range(5, 3),
        Role::Bot { model: "m".into() },
    ];
    let wanted = "guest;owns a&b;-2;other;";
    assert_eq!(set::Roles { roles: &roles }.render(), wanted);
    assert_eq!(set::catalog().render_serde("roles", &json!({"roles": roles})).unwrap(), wanted);
}

#[test]
fn json_that_does_not_fit_is_an_error() {
    let error = |team| set::catalog().render_serde("plain", &json!({"team": team})).unwrap_err().to_string();
    assert!(error(json!({"members": []})).contains("`team.name` is missing"));
    assert!(error(json!({"name": "a", "members": 3})).contains("`team.members` takes `list|map`, not 3"));
    assert!(error(json!({"name": ["a"]})).contains("`team.name` takes `text|number`, not a list"));
}

#[test]
fn the_catalog_calls_a_function_that_takes_scalars() {
    let wanted = "a-ba-b a-b! a b";
    assert_eq!(set::Functions { word: "a-b" }.render(), wanted);
    assert_eq!(set::catalog().render("functions", [("word", "a-b")]).unwrap(), wanted);

    let team = &team();
    assert_eq!(set::ByReference { team }.render(), "3 ÄceÄce");
    let error = set::catalog().render_serde("by-reference", &Values { team }).unwrap_err();
    assert!(matches!(error.problems(), [ValueProblem::Function { name, .. }] if name == "size"), "{error}");
}

#[test]
fn an_override_uses_what_the_built_prompt_used() {
    let (dir, team) = (tempfile::tempdir().unwrap(), &team());
    let handle = set::overrides(dir.path());
    let with = |file: &str, text: &str| {
        fs::write(dir.path().join(file), text).unwrap();
        handle.reload().diagnostics.iter().map(|each| each.message.clone()).collect::<String>()
    };
    let good = "{% if team.name %}{{ team.name | lower }}{% endif %}{% for m in team.members %} {{ m.nick | default(m.age) }}{% endfor %}";
    assert_eq!(with("plain.md", good), "");
    assert_eq!(handle.render(&set::Plain { team }), "äce a  0");
    assert!(
        with("plain.md", "{{ team.pair.0 }}")
            .contains("`team.pair` at plain.md:1:4 uses a Rust value in a way")
    );
    assert_eq!(handle.render(&set::Plain { team }), "äce a  0");

    with("functions.md", "{{ repeat(word ~ '.', 3) }}");
    assert_eq!(handle.render(&set::Functions { word: "a" }), "a.a.a.");
    with("whole.md", "{{ members | length }} {{ name }} {{ lead.name }}");
    assert_eq!(handle.render(&set::Whole(team)), "3 Äce di");
}

#[test]
fn plain_fields_render_with_one_allocation() {
    let team = &team();
    assert_eq!(allocation_counter::measure(|| drop(set::Plain { team }.render())).count_total, 1);
}

#[test]
fn an_owned_struct_is_read_from_json_and_crosses_a_thread() {
    let values = json!({"title": "T", "log": "<", "sizes": [["a", 1]], "files": [{"path": "p"}, {"path": "q"}], "lead": {"name": "di", "age": 1}});
    let task: owned::Task = serde_json::from_value(values).unwrap();
    assert!(format!("{task:?}").ends_with("lead: .. }"), "{task:?}");
    let text = std::thread::spawn(move || task.render()).join().unwrap();
    assert_eq!(text, r#"T &lt; none {"a":1} [{"path":"p"}] di"#);
}
