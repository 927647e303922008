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
    owned = {type = '[String]', default = ['e', 'f']}\n[functions]\ntwice = 'crate::twice'";
const VARIABLES: &str = "variables: {image: media, s: str,  o: 'str?', b: bool, n: i32, big: u128, f: f32, d: display, m: Mode, rows: [Row], r: 'Row?', xs: '[i64?]?', v: 'Vec<String>', g: 'map(Row)', j: crate::Job, js: [crate::Job], oj: 'crate::Job?'}";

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
        "{{ s | limit(n) }}{% filter limit(j.size) %}{{ s }}t{% endfilter %}",
        "{{ s | indent(2) | lower }}",
        "\n{{ s | fence }}\n",
        "{{ rows | json }}",
        "{{ r | json }}",
        "{{ xs | json }}",
        "{{ r.o | default(n) }}",
        "{{ r.tags | join(' ') }}",
        "{{ r.owned | join(' ') }}{% for x in r.owned %}{{ x }}{% endfor %}",
        "{% set a = s ~ n %}{{ a }}{{ a | upper }}",
        "{% set c %} {{ s }} {% endset %}{{ c }}",
        "{% if b %}{% set e = n + 1 %}{% elif o %}{% set e = o %}{% endif %}{{ e | default('-') }}",
        "{% set l = rows %}{% if b %}{% set l = rows | reverse %}{% elif s %}{% set l = rows[1:] %}{% endif %}{% for w in l %}{{ w.t }}{% endfor %}",
        "{{ (v if b else ['x']) | join('+') }}{{ ([1] if b else [2, 3]) | json }}",
        "{% macro say(x, y='d') %} {{ x }}{{ y }}{% endmacro %}{{ say(s) }}{{ say(n, y=m) | upper }}",
        "{{ o or s }}{{ (s and n) | upper }}{{ o | default('z', true) }}{{ (n if b else s) | lower }}",
        "{{ n * n - big }} {{ n / 2 }} {{ (7 // n) | default('-') }} {{ n % 3 }} {{ (f * 3) | round(1) }} {{ n | abs }}",
        "{{ s[1:] }}{{ s[-1] | default('-') }}{{ rows[0].t | default('-') }}{{ v | last | default('-') }}{{ rows[n].tags | json }}",
        "{% for w in rows if w.o %}{{ loop.index }}/{{ loop.length }}{{ w.o }}{% else %}none{% endfor %}",
        "{% for k, w in g if w.t %}{{ k }}{{ w.n }}{% endfor %}{{ g | json }}{{ g[s].t | default('-') }}{{ g | length }}",
        "{{ rows | map(attribute='t') | reverse | join(',') }}{{ g.keys() | join(',') }}{{ rows | map(attribute='tags') | json }}",
        "{{ s | replace('a', m) | title }}{{ s | reverse | capitalize }}{{ r | json(indent=2) }}{{ s | limit(13, keep='ends') }}",
        "{% match m %}{% when A %}1{% when 'b-c' %}2{% endmatch %}{% if let Some(x) = o %}{{ x }}{% endif %}",
        "{{ j.name }}{{ j.size + 1 }}{{ j.note | default('-') }}{% if j.note %}{{ j.note | upper }}{% endif %}{{ j.path }}",
        "{% for x in js if x.size > 1 %}{{ x.tags | join(',') }}{{ x.label() }}{{ x.name | length }}{% endfor %}",
        "{% for k, x in j.env %}{{ k }}={{ x }} {% endfor %}{% for k in j.env %}{{ k }}{% endfor %}{{ j.env | length }}",
        "{% if oj and oj.parent %}{{ oj.parent.name }}{{ oj.parent.label() }}{% endif %}{{ js | map(attribute='name') | join('/') }}",
        "{% match j.state %}{% when crate::State::Failed { why } %}{{ why }}{% when crate::State::Done(code) %}{{ code }}{% when crate::State::New %}new{% endmatch %}",
        "{% set y = j if b else js[0] %}{{ y.name | default('-') }}{{ j.note or j.name }}{{ j.tags | reverse | json }}",
        "{{ s | twice(2) }}{{ twice(o | default('x'), n % 3) | length }}{{ js | json }}{{ oj | json }}",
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
        "s in g",
        "n is odd",
        "s is startingwith('a')",
        "j.tags",
        "j.note == s",
        "s in j.tags",
        "'a' in j.name",
        "oj.size >= 2",
        "j.parent is none",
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
    let chat = (body(), body(), body(), select(vec!["", "{% history %}", "{% history priority=n %}"]), select(vec!["", "{% media image %} {{ s }}"])).prop_map(|(a, b, c, history, media)| {
        format!("{{% message 'system' %}}{a}{{% cache %}}{{% priority f %}}{b}{{% endpriority %}}{{% endmessage %}}\n{history}{{% for q in rows %}}{{% priority q.n %}}{{% message 'user' %}}{c}{media}{{% endmessage %}}{{% endpriority %}}{{% endfor %}}")
    });
    (prop_oneof![4 => body(), 1 => chat], any::<bool>())
        .prop_map(|(body, suffix)| format!("---\n{VARIABLES}\nsuffix: {suffix}\n---\n{body}"))
}

const MAIN: &str = r#"
mod set { prompt_runtime::prompts!("set"); }
use prompt_core::catalog::contents;
use prompt_core::eval::lazy::{Lazy, Tree};
use prompt_runtime::{Message, Prompt, Value, reply::Request};
use set::*;
use std::collections::HashMap;

#[derive(serde::Serialize)]
pub struct Job { name: String, size: u8, note: Option<String>, tags: Vec<&'static str>, path: std::path::PathBuf, env: HashMap<u8, f32>, parent: Option<Box<Job>>, state: State }
#[derive(serde::Serialize)]
pub enum State { New, Done(i8), Failed { why: String } }
impl Job { fn label(&self) -> String { format!("<{}>", self.name) } }
fn twice(text: &str, count: i64) -> String { text.repeat(count as usize) }

fn job(pick: &mut dyn FnMut(usize) -> usize, texts: &[&'static str]) -> Job {
    Job {
        name: texts[pick(6)].into(), size: pick(4) as u8, note: texts.get(pick(8)).map(|text| text.to_string()), tags: texts[..pick(4)].to_vec(),
        path: texts[pick(6)].into(), env: (0..pick(4) as u8).map(|key| (key * 7, 0.1)).collect(), parent: (pick(2) == 0).then(|| Box::new(job(pick, texts))),
        state: match pick(3) { 0 => State::New, 1 => State::Done(-1), _ => State::Failed { why: texts[pick(6)].into() } },
    }
}

fn compare(prompt: &dyn Prompt) {
        // The evaluator gets the values as an override does.
    let lazy = Lazy::root(Tree::Variables);
    let (id, values) = (prompt.info().id(), prompt.__values(&lazy));
    let Value::Map(pairs) = values.clone() else { panic!() };
    let program = contents::programs(&catalog()).find(|program| program.id == id).unwrap();
    let mut arguments = contents::bind(&catalog(), program, pairs).unwrap();
    arguments.lazy = Some(&lazy);
    let text = program.render(Default::default(), &arguments).unwrap();
    assert_eq!(prompt.render(), text, "{id} {values:?}");
    assert_eq!(prompt.messages(), program.messages(Default::default(), &arguments).unwrap(), "{id} {values:?}");
    let request = prompt.request().history([Message::new(prompt_runtime::Role::User, "before")]);
    let conversation = program.conversation(Default::default(), &arguments).unwrap();
    let evaluated = <Request>::from(prompt_runtime::reply::RequestData::built_in(prompt.__entry(), program, Default::default(), conversation)).history([Message::new(prompt_runtime::Role::User, "before")]);
    assert_eq!(request.messages(), evaluated.messages(), "{id} {values:?}");
    let bytes = prompt_runtime::reply::Counter::new(str::len).media_tokens(1);
    let most = request.clone().counter(&bytes).input_tokens().unwrap() as u32 * 3 / 4;
    let fit = |request: Request| request.counter(&bytes).max_input_tokens(most).fit();
    assert_eq!(fit(request), fit(evaluated), "{id} {values:?}");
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
        let g: Vec<(&str, Row)> = texts.iter().copied().zip(rows.iter().cloned()).collect();
        let v: Vec<String> = texts[..pick(3)].iter().map(|text| text.to_string()).collect();
        let (j, js) = (&job(&mut pick, &texts), (0..pick(3)).map(|_| job(&mut pick, &texts)).collect::<Vec<Job>>());
        macro_rules! all { ($($name:ident)*) => {$( compare(&$name { image: &prompt_runtime::Media::url("https://example.com/a.png"), s,  o, b, n, big, f, d, m, rows: &rows, r: r.cloned(), xs, v: v.clone(), g: &g, j, js: &js, oj: js.last() }); compared += 1; )*} }
        all!(NAMES);
    }
    print!("{compared}");
}"#;

#[test]
fn generated_rust_and_the_evaluator_agree() {
    let user = support::Consumer::new("back-ends", "prompt-runtime");
    let manifest = std::fs::read_to_string(user.path("Cargo.toml")).unwrap();
    let core = format!("prompt-core = {{ path = '{}/crates/core' }}", env!("CARGO_MANIFEST_DIR"));
    user.write(
        "Cargo.toml",
        &format!("{manifest}serde = {{ version = '1', features = ['derive'] }}\n{core}"),
    );
    let mut runner = TestRunner::deterministic();
    let mut names = String::new();
    for number in 0..PROMPTS {
        let mut file = template().new_tree(&mut runner).unwrap().current();
        // The back end divides a long body.
        if number % 50 == 0 && !file.contains("endmessage") {
            (0..40).for_each(|_| file += &body().new_tree(&mut runner).unwrap().current());
        }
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
