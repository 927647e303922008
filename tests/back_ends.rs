//! Generated Rust and the evaluator must give the same bytes for random templates and values.

#[expect(dead_code)]
mod support;

use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

const PROMPTS: usize = 150;
const CONFIG: &str = "[lints]\nunused-variable = 'allow'\n[enums]\nMode = ['a', 'b-c']\n\
    [structs.Row]\nt = 'str'\nn = 'u64'\no = 'String?'\ntags = {type = '[str]', default = ['d']}\n\
    owned = {type = '[String]', default = ['e', 'f']}";
const VARIABLES: &str = "variables: {s: str, o: 'str?', b: bool, n: i32, big: u128, f: f32, d: display, m: Mode, rows: [Row], r: 'Row?', xs: '[i64?]?'}";

fn body() -> impl Strategy<Value = String> {
    let leaves = select(vec![
        "",
        " ",
        "\n",
        "\n\n",
        "t",
        " é ",
        "{# c #}",
        "{{ s }}",
        "{{ s }}",
        "{{- s -}}",
        "{{ n }}",
        "{{ big }}",
        "{{ f }}",
        "{{ d | upper }}",
        "{{ m }}",
        "{{ b }}",
        "{{ ' ' }}",
        "{{ o | default(s) }}",
        "{{ s | trim | xml }}",
        "{{ s | limit(12) | json }}",
        "{{ s | indent(2) | lower }}",
        "\n{{ s | fence }}\n",
        "{{ rows | json }}",
        "{{ r | json }}",
        "{{ xs | json }}",
        "{{ r.o | default(n) }}",
        "{{ r.tags | join(' ') }}",
        "{{ r.owned | join(' ') }}{% for x in r.owned %}{{ x }}{% endfor %}",
        "{{ s | length }}",
        "{{ n < 0 }}",
        "{% if r %}{{ r.n }}{% endif %}",
        "{% for x in xs %}{{ x | default('-') }}{% endfor %}",
        "{% for x in [1, 2] %}{{ x }}{% endfor %}",
        "{% for w in rows %}{{ loop.index }}/{{ loop.length }}{{ w.t }}{% if not loop.last %} {% endif %}{{ w.n }}{% endfor %}",
    ]);
    let tests = select(vec![
        "b",
        "s",
        "o",
        "n",
        "f",
        "rows",
        "xs",
        "r.o",
        "not r",
        "o is none",
        "m == 'a'",
        "n >= 7 or f == 0.1",
        "big > 5 and o != s",
        "'a' in s",
        "n in xs",
        "s | trim",
        "'d' in r.tags",
        "rows | length > 1",
    ]);
    leaves.prop_map(str::to_owned).prop_recursive(4, 24, 4, move |inner| {
        let filters = select(vec!["upper", "trim", "limit(14)", "indent(1)", "json", "xml | limit(20)"]);
        prop_oneof![
            3 => prop::collection::vec(inner.clone(), 2..5).prop_map(|parts| parts.concat()),
            2 => (tests.clone(), inner.clone(), tests.clone(), inner.clone()).prop_map(|(a, x, b, y)| format!("{{% if {a} %}}{x}{{% elif {b} %}}{y}{{% endif %}}")),
            1 => (inner.clone(), inner.clone()).prop_map(|(x, y)| format!("{{% for q in rows %}}{x}{{% else %}}{y}{{% endfor %}}")),
            1 => (filters, inner).prop_map(|(filter, x)| format!("{{% filter {filter} %}}{}{{% endfilter %}}", x.replace(" | fence", ""))),
        ]
    })
}

fn template() -> impl Strategy<Value = String> {
    let chat = (body(), body(), body()).prop_map(|(a, b, c)| {
        format!("{{% message 'system' %}}{a}{{% cache %}}{b}{{% endmessage %}}\n{{% for q in rows %}}{{% message 'user' %}}{c}{{% endmessage %}}{{% endfor %}}")
    });
    (prop_oneof![4 => body(), 1 => chat], any::<bool>())
        .prop_map(|(body, suffix)| format!("---\n{VARIABLES}\nsuffix: {suffix}\n---\n{body}"))
}

const MAIN: &str = r#"
mod set { prompt_runtime::prompts!("set"); }
use prompt_runtime::{Prompt, Value};
use set::*;

fn compare(prompt: &dyn Prompt) {
    let (id, values) = (prompt.info().id(), prompt.__values());
    let Value::Map(pairs) = values.clone() else { panic!() };
    let text = catalog().render(id, pairs.clone()).unwrap();
    assert_eq!(prompt.render(), text, "{id} {values:?}");
    assert_eq!(prompt.messages(), catalog().messages(id, pairs).unwrap(), "{id} {values:?}");
    assert!(text.starts_with(&prompt.info().static_prefix()), "{id} {values:?}");
    let mut appended = " ".to_owned();
    prompt.render_into(&mut appended);
    assert_eq!(appended, format!(" {text}"), "{id} {values:?}");
}

fn main() {
    let mut state = 7_u64;
    let mut pick = |n: usize| { state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407); (state >> 33) as usize % n };
    let texts = ["", " ", "a", "\n a\n", "É<\"`\nlong enough to be cut\n", "\u{2003}x"];
    let (owned, mut compared) = (["g".to_owned()], 0);
    for _ in 0..60 {
        let rows: Vec<Row> = (0..pick(3)).map(|_| Row {
            t: texts[pick(6)], n: u64::MAX >> pick(64), o: texts.get(pick(8)).map(|text| text.to_string()), tags: texts.get(..pick(9)), owned: owned.get(..pick(3)),
        }).collect();
        let (s, o, b, m) = (texts[pick(6)], texts.get(pick(8)).copied(), pick(2) == 0, Mode::ALL[pick(2)]);
        let (n, big, f) = ([0, 7, -100, i32::MIN][pick(4)], [0, 9, u128::MAX][pick(3)], [0.0, 0.1, -1e30, f32::NAN][pick(4)]);
        let (d, r, xs) = (&texts[pick(6)], rows.get(pick(2)), [Some(7), None, Some(i64::MIN)].get(..pick(5)));
        macro_rules! all { ($($name:ident)*) => {$( compare(&$name { s, o, b, n, big, f, d, m, rows: &rows, r: r.cloned(), xs }); compared += 1; )*} }
        all!(NAMES);
    }
    print!("{compared}");
}"#;

#[test]
fn generated_rust_and_the_evaluator_agree() {
    let user = support::Consumer::new("back-ends", "prompt-runtime");
    let mut runner = TestRunner::deterministic();
    let mut names = String::new();
    for number in 0..PROMPTS {
        let file = template().new_tree(&mut runner).unwrap().current();
        // Random trim markers and blocks can put text beside a fence, which is an error.
        let is_sound = |file: &str| {
            !prompt_compiler::compile(
                &prompt_compiler::Memory::from_iter([("p.md", file), ("prompts.toml", CONFIG)]),
                &Default::default(),
            )
            .has_errors()
        };
        user.write(
            &format!("set/p{number}.md"),
            &if is_sound(&file) { file } else { file.replace(" | fence", "") },
        );
        names += &format!("P{number} ");
    }
    user.write("set/prompts.toml", &format!("suffix = '{{% if b %}}End {{{{ s }}}}{{% endif %}}'\n{CONFIG}"));
    user.write("src/main.rs", &MAIN.replace("NAMES", &names));
    assert_eq!(user.cargo("run"), (PROMPTS * 60).to_string());
}
