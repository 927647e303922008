use std::sync::{Arc, LazyLock};

use prompt_reply::untyped::{Compiled, json_parser};
use prompt_runtime::reply::Stop;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use serde_json::{Value, json};

use crate::prompts::{Review, Wide, replies};

/// The schemas as `promptc parse` has them.
static SCHEMAS: LazyLock<[Arc<Compiled>; 2]> = LazyLock::new(|| {
    let set = prompt_compiler::compile(
        &prompt_compiler::Disk::open("tests/fixtures/replies".as_ref()).unwrap(),
        &Default::default(),
    );
    ["review", "wide"].map(|id| {
        Compiled::new(
            set.prompts
                .iter()
                .find(|prompt| prompt.program.id == id)
                .unwrap()
                .reply
                .as_ref()
                .unwrap()
                .json()
                .unwrap(),
        )
    })
});

fn text() -> impl Strategy<Value = Value> {
    let piece = prop::sample::select(vec![
        "a", " ", "\"", "\\", "\n", "é", "😀", "{", "}", "[", "]", ",", ":", "'", "```", "<think>",
        "</think>", "//", "\u{1}", "”", "null", "1",
    ]);
    prop::collection::vec(piece, 0..6).prop_map(|pieces| pieces.concat().into())
}

fn float() -> impl Strategy<Value = Value> {
    prop_oneof![
        any::<f64>().prop_filter("finite", |number| number.is_finite()).prop_map(Value::from),
        any::<i64>().prop_map(Value::from)
    ]
}

fn map(value: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    prop::collection::vec((text(), value), 0..3).prop_map(|entries| {
        entries.into_iter().map(|(key, value)| (format!("k{}", key.as_str().unwrap()), value)).collect()
    })
}

fn list(item: impl Strategy<Value = Value>) -> impl Strategy<Value = Value> {
    prop::collection::vec(item, 0..4).prop_map(Value::from)
}

fn among(values: Value) -> BoxedStrategy<Value> {
    prop::sample::select(values.as_array().unwrap().clone()).boxed()
}

/// A key that ends in `?` is sometimes left out.
fn object(fields: Vec<(&'static str, BoxedStrategy<Value>)>) -> BoxedStrategy<Value> {
    let entries: Vec<_> = fields.into_iter().map(|(key, value)| (Just(key), value, any::<bool>())).collect();
    let kept = |(key, value, is_given): (&str, Value, bool)| {
        (is_given || !key.ends_with('?')).then(|| (key.trim_end_matches('?').to_owned(), value))
    };
    entries.prop_map(move |entries| entries.into_iter().filter_map(kept).collect()).boxed()
}

fn review() -> BoxedStrategy<Value> {
    let finding = object(vec![
        ("file", text().boxed()),
        ("line", any::<u32>().prop_map(Value::from).boxed()),
        ("note?", text().boxed()),
    ]);
    object(vec![
        ("reasoning", text().boxed()),
        ("verdict", among(json!(["approve", "reject"]))),
        ("score", float().boxed()),
        ("findings", list(finding).boxed()),
        ("labels?", list(text()).boxed()),
        ("counts?", map(any::<i64>().prop_map(Value::from)).boxed()),
        ("isFinal?", among(json!([true, false]))),
        ("unknown?", text().boxed()),
    ])
}

fn wide() -> BoxedStrategy<Value> {
    let free = prop_oneof![text(), float(), among(json!([null, true]))]
        .prop_recursive(3, 8, 3, |inner| prop_oneof![list(inner.clone()), map(inner)])
        .boxed();
    let step = prop_oneof![
        Just(json!({ "op": "stop" })),
        text().prop_map(|text| json!({ "op": "say", "text": text }))
    ];
    let tree = text().prop_map(|name| json!({ "name": name })).prop_recursive(2, 4, 2, |inner| {
        object(vec![("name", text().boxed()), ("next?", inner.clone()), ("kids?", list(inner).boxed())])
    });
    object(vec![
        ("type", among(json!([1, -1, 2.5, true, "1", "<", ">", "Self"]))),
        (
            "step",
            step.prop_recursive(2, 3, 1, |of| of.prop_map(|of| json!({ "op": "twice", "of": of }))).boxed(),
        ),
        ("self?", among(json!(["7", 7, null]))),
        ("@id?", among(json!(["a_1"]))),
        ("id?", any::<u64>().prop_map(Value::from).boxed()),
        ("2 words?", among(json!([["a", 1], []]))),
        ("tree?", tree.boxed()),
        ("nest?", among(json!([[], [[], [[]]]]))),
        ("free?", free.clone()),
        ("args?", map(free).boxed()),
        ("nothing?", among(json!([null]))),
        ("level?", among(json!(["high", null]))),
        ("ratio?", among(json!([0.5, 3]))),
        ("open?", among(json!([{ "a": 1, "b": "c" }, { "A": "x" }, {}]))),
        ("edit?", among(json!([{ "path": "a" }, { "path": "a", "size": 1 }, [true, null]]))),
    ])
}

fn written(value: impl Strategy<Value = Value>) -> impl Strategy<Value = String> {
    (value, 0..3).prop_map(|(value, style)| match style {
        0 => value.to_string(),
        1 => format!("{value:#}"),
        _ => value.to_string().replace('é', "\\u00e9").replace('😀', "\\ud83d\\ude00"),
    })
}

/// A reply with a few slips, which may or may not leave it readable.
fn damaged(value: impl Strategy<Value = Value>) -> impl Strategy<Value = String> {
    let slip = prop::sample::select(vec![
        "", "", "\"", "'", ",", "\n", " ", "\\", "}", "]", "{", "[", "// c\n", "/* c */", "```", "<think>",
        "</think>", "“", "...", "x",
    ]);
    let round = prop::sample::select(vec![
        ("", ""),
        ("```json\n", "\n```"),
        ("See [1]: ", " {ok}"),
        ("<think>{</think>", "<|end|>"),
        ("{\"result\": ", "}"),
        ("[", "]"),
    ]);
    (written(value), prop::collection::vec((any::<prop::sample::Index>(), slip), 0..3), round, any::<bool>())
        .prop_map(|(text, slips, (before, after), is_python)| {
            let mut chars: Vec<String> =
                text.chars().map(|c| if is_python && c == '"' { '\'' } else { c }.to_string()).collect();
            for (at, slip) in slips {
                let character = at.get_mut(&mut chars);
                *character = if slip.is_empty() { String::new() } else { format!("{slip}{character}") };
            }
            format!("{before}{}{after}", chars.concat())
        })
}

/// Whether all that `partial` shows is in `whole`.
fn is_within(partial: &Value, whole: &Value) -> bool {
    match (partial, whole) {
        (Value::String(start), Value::String(text)) => text.starts_with(start),
        (Value::Array(some), Value::Array(all)) => {
            some.len() <= all.len() && some.iter().zip(all).all(|(a, b)| is_within(a, b))
        }
        (Value::Object(some), Value::Object(all)) => {
            some.iter().all(|(key, value)| is_within(value, all.get(key).unwrap_or(&Value::Null)))
        }
        _ => partial == whole,
    }
}

macro_rules! properties {
    ($module:ident, $prompt:ident, $index:literal) => {
        mod $module {
            use super::*;

            proptest! {
                #![proptest_config(Config { cases: 600, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..Config::default() })]

                #[test]
                fn valid_json_gives_what_serde_json_gives(text in written($module())) {
                    prop_assert_eq!($prompt::parse(&text), Ok(serde_json::from_str::<replies::$prompt>(&text).unwrap()));
                }

                #[test]
                fn no_proper_prefix_is_accepted(text in written($module())) {
                    for (end, _) in text.char_indices() {
                        prop_assert!($prompt::parse(&text[..end]).is_err(), "{}", &text[..end]);
                    }
                }

                #[test]
                fn chunks_change_nothing_and_promptc_agrees(text in damaged($module()), size in 1_usize..9, stop in prop::sample::select(vec![Stop::Finished, Stop::CutOff])) {
                    let (mut whole, mut split, mut promptc) = ($prompt::parser(), $prompt::parser(), json_parser(SCHEMAS[$index].clone()));
                    whole.push(&text);
                    promptc.push(&text);
                    text.as_bytes().chunks(size).for_each(|chunk| split.push(chunk));
                    let result = whole.finish_with_repairs(stop);
                    prop_assert_eq!(&split.finish_with_repairs(stop), &result);
                    let typed = |json: String| serde_json::from_str::<replies::$prompt>(&json).unwrap();
                    let ours = result.map(|parsed| typed(serde_json::to_string(&parsed.value).unwrap()));
                    prop_assert_eq!(promptc.finish(stop).map(typed), ours);
                }

                #[test]
                fn a_partial_value_takes_nothing_back(text in prop_oneof![written($module()), damaged($module())], size in 1_usize..9) {
                    let (mut parser, mut shown) = ($prompt::parser(), Vec::new());
                    for chunk in text.as_bytes().chunks(size) {
                        parser.push(chunk);
                        shown.push(json!(parser.partial()));
                    }
                    // A lone `</think>` makes all before it a draft, and what follows a new candidate.
                    if let Ok(whole) = parser.finish(Stop::Finished) && (!text.contains("</think>") || serde_json::from_str::<Value>(&text).is_ok()) {
                        let whole = json!(whole);
                        prop_assert!(shown.iter().all(|partial| is_within(partial, &whole)), "{:?}", shown.last());
                    }
                }
            }
        }
    };
}

properties!(review, Review, 0);
properties!(wide, Wide, 1);

#[test]
fn chunks_do_not_change_which_of_two_faults_is_reported() {
    let reply = [&[b'['; 100][..], b"\xFF"].concat();
    let [whole, split] = [reply.len(), 1].map(|size| {
        let mut parser = Review::parser();
        reply.chunks(size).for_each(|chunk| parser.push(chunk));
        parser.finish(Stop::Finished).unwrap_err()
    });
    assert_eq!(whole, split);
}
