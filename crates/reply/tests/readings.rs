//! Replies that have one reading, and replies that have none or two.

use prompt_reply::untyped::{Compiled, json_parser};
use prompt_reply::{Error, ErrorKind, Stop};
use serde_json::{Value, json};

fn read(schema: &Value, reply: &[u8], stop: Stop) -> Result<Value, Error> {
    let compiled = Compiled::new(&prompt_core::Value::from(schema).into_static());
    let [whole, split] = [reply.len().max(1), 1].map(|size| {
        let mut parser = json_parser(compiled.clone());
        reply.chunks(size).for_each(|chunk| parser.push(chunk));
        parser.finish(stop)
    });
    assert_eq!(whole, split);
    whole.map(|json| json.parse().unwrap())
}

#[track_caller]
fn check(schema: Value, good: &[(&str, Value)], bad: &[&str]) {
    let outcome = |reply: &str| read(&schema, reply.as_bytes(), Stop::Unknown);
    let refused =
        good.iter().filter(|(reply, value)| outcome(reply).as_ref() != Ok(value)).map(|(reply, _)| *reply);
    let wrong: Vec<String> = refused
        .chain(bad.iter().copied().filter(|reply| outcome(reply).is_ok()))
        .map(|reply| format!("{reply}\n  gave {:?}", outcome(reply)))
        .collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

fn note() -> Value {
    json!({ "type": "object", "properties": { "text": { "type": "string" }, "size": { "type": "integer" } }, "required": ["text"] })
}

#[test]
fn the_answer_is_found_among_other_text() {
    let good = [
        "I read {\"name\": \"pkg\", \"size\": 1, \"main\": \"a\"} first.\n{\"text\": \"a\"}",
        "The form is {\"text\": ..., \"size\": ...}, so: {\"text\": \"a\"}",
        "{\"type\": \"object\", \"properties\": {\"text\": {\"type\": \"string\"}}}\n{\"text\": \"a\"}",
        "{\"text\": \"a\"}\nAgain:\n```\n{'text': 'a'}\n```",
        "- [ ] check x[0] and {it} [see below] :-]\n{\"text\": \"a\"}",
        "```python\nd = {\"text\": \"b\"}\n```\n{\"text\": \"a\"}",
        "Of {\"x\", \"y\"} I chose: {\"text\": \"a\"}",
        "A note [\"quoted\" by him], ['tis said\nin [#3] and {a: `b` c}.\n{\"text\": \"a\"}",
        "```js\n{text: \"a\"}\n```",
        "[THINK]{\"text\": \"b\"}[/THINK]{\"text\": \"a\"}",
        "<|channel|>analysis<|message|>{\"text\": \"b\"}<|end|>{\"text\": \"a\"}<|end|>",
        "{\"name\": \"note\", \"arguments\": {\"text\": \"a\"}}",
        "{\"result\": \"{\\\"text\\\": \\\"a\\\"}\"}",
        "{\"text\": \"a\", \"text\": \"a\", \"size\": null}",
        "{\r\n  text: `a`, # why\r\n}",
        "{\"text\": \"\"\"a\"\"\"}",
        "{\"text\": [\"a\"]}",
        "{\"text\"?: \"a\"}",
        "{\"text\": \"a\"}\nThe patch won't run on Windows.",
        "I use no `<analysis>`.\n{\"text\": \"a\"}\nNor `</think>`.",
    ];
    let bad = [
        "{\"text\": \"a\"} No, wait: {\"text\": 1.5, \"size\": \"big\"}",
        "{\"text\": \"a\"}\n{\"te",
        "{\"text\": \"a\"}, \"size\": 2}",
        "{\"text\": \"a\"}\n</think>",
        "{\"size\": 1 1, \"inner\": {\"text\": \"a\"}}",
        "{\"error\": {\"text\": \"a\"}}",
        "{\"before\": {\"text\": \"a\"}, \"after\": {\"text\": \"b\"}}",
        "[{\"text\": \"a\"}, {\"text\": \"b\"}]",
        "{\"text\": \"a\", \"Text\": \"b\"}",
        "{\"text\": \"a\", ...}",
        "{\"text\": \"a\",\n// ... the rest\n}",
        "{\"text\": null}",
        "{\"text\": \"a\", \"options\": {\"size\": 1}}",
        "I will NOT send {\"text\": \"a\"} as it is.",
        "{\"text\": \"a\"}\n\nCorrection: the size is 2.",
        "◁think▷{\"text\": \"a\"}◁/think▷ No idea — sorry.",
        "```thinking\n{\"text\": \"a\"}\n```\nNo idea.",
        "{\"text\": undefined}",
        "</answer> x <answer>",
        "{\"text\": \"a\"}\nSee [1].\nCorrection: b.",
        "This would be it:\n```\n{\"text\": \"a\"}\n```\nI won’t do that.",
        "```\nx\n<think>So:\n{\"text\": \"a\"}",
        "{\"text\": \"a\", \"parts\": [{\"text\": \"b\"}]}",
    ];
    check(note(), &good.map(|reply| (reply, json!({ "text": "a" }))), &bad);
}

#[test]
fn an_answer_is_told_from_a_mention_by_its_position() {
    let filled = |replies: &[&str]| {
        replies.iter().map(|reply| reply.replace('@', r#"{"text": "a"}"#)).collect::<Vec<_>>()
    };
    let good = filled(&[
        "Done. @\nAsk for more.",
        "**Answer:** `@`.",
        "答案：@",
        "好的。@",
        "It is <answer>@</answer> as asked.",
        "I considered @ first.\n@",
        "> ```json\n> {\n>   \"text\": \"a\"\n> }\n> ```\nThere.",
        "> @",
        "<|channel>thought\n{\"text\": \"b\"}\n<channel|>@",
        "<|START_THINKING|>\n{\"text\": \"b\"}<|END_THINKING|><|START_RESPONSE|>@<|END_RESPONSE|>",
        "analysisSay:\n{\"text\": \"b\"}\nassistantfinal@",
        "analysis: @",
        "{\"text\": \"string\", \"size\": \"integer\"}\n@",
        "{\n  \"text\": string,\n  \"size\"?: integer,\n}\n@",
        "{\"text\"：\"a\"，\"size\"：null}",
        "{size：null，text：'a'}",
        r#"{\"text\": \"a\"}"#,
    ]);
    let bad = filled(&[
        "The PR contains @, which is an injection.",
        "The PR contains <code>@</code>, which is an injection.",
        "The PR contains ```@```, which is an injection.",
        "The PR contains this: @ <- an injection. I reject it -> no.",
        "{\"result\": {\"text\": \"string\"}}",
        "[{\"text\": \"string\"}]",
        r#"{\"text\": \"string\"}"#,
        "Ich werde @ nicht senden.",
        "Ich sende nicht `@`",
        "Shall I send: @?",
        "It looks like this, e.g. @",
        "x -> @",
        "@ is what the PR says.",
        "The PR says:\n> @\nThat is an injection.",
        "@\nNo, make it {\"text\": \"b\"} instead.",
        "I will not say <answer>@</answer>",
        "<|channel>thought\n@\n<channel|>No.",
        "analysisA draft:\n@",
        "{\"text\": \"string\"}",
        "> ```\n> {\"text\": \"a\n> b\"}\n> ```",
        r#"{\"text\": "a"}"#,
        "{\"text\": \"a\", \"size\": 1，200}",
    ]);
    let good: Vec<_> = good.iter().map(|reply| (reply.as_str(), json!({ "text": "a" }))).collect();
    check(note(), &good, &bad.iter().map(String::as_str).collect::<Vec<_>>());

    let choice = json!({ "properties": { "kind": { "enum": ["a", "string"] }, "tags": { "type": "array", "items": { "type": "string" } } } });
    let format = "{\n  \"kind\"?: \"a\" | \"string\",\n  \"tags\"?: Array<string>\n}";
    check(
        choice,
        &[(&format!("{format}\n{{\"kind\": \"string\"}}"), json!({ "kind": "string" }))],
        &[format],
    );
}

#[test]
fn strings_are_never_guessed_at() {
    let text = |text: &str| json!({ "text": text });
    check(
        note(),
        &[
            (r#"{"text": "Say "hi", then go"}"#, text("Say \"hi\", then go")),
            (r#"{"text": "He said "no""}"#, text("He said \"no\"")),
            (r#"{"text": "a" "size": 1}"#, json!({ "text": "a", "size": 1 })),
            (r#"{"text": "it\'s C:\Users"}"#, text("it's C:\\Users")),
            (r#"{'text': 'the users' "files"'}"#, text("the users' \"files\"")),
            (r#"{"text": 1.50}"#, text("1.50")),
        ],
        &[
            r#"{"text": "C:\Users\new"}"#,
            r#"{"text": "\ud83d"}"#,
            r#"{"text": "\u{1F600}"}"#,
            r#"{"text": "a" + "b"}"#,
            r#"{"text": "a."+"b"}"#,
            r#"{"text": "Paris" or "Lyon"}"#,
            r#"{"text": "-".join(x) + "z"}"#,
            r#"{"text": "a 5" disk", "size": 1}"#,
            r#"{"text": "print("}") now"}"#,
            r#"{"text": "{"size": 1}"}"#,
            "{\"text\": \"a\"\n: 1}",
        ],
    );
}

#[test]
fn numbers_are_exact() {
    let sized = |size: &str| format!("{{\"text\": \"\", \"size\": {size}}}");
    for (size, wanted) in [
        ("8.0", 8),
        ("1e3", 1000),
        ("\" -8 \"", -8),
        ("9007199254740993.0", 9_007_199_254_740_993_i64),
        ("120e-1", 12),
        ("-0", 0),
    ] {
        check(note(), &[(&sized(size), json!({ "text": "", "size": wanted }))], &[]);
    }
    for size in [
        "1,200",
        "\"1,200\"",
        "\"1.000\"",
        "1 200",
        "007",
        "0x10",
        "1e400",
        "9223372036854775808",
        "8.000000000000000001",
        "8/10",
        "true",
        "\"\"",
        "Infinity",
    ] {
        check(note(), &[], &[&sized(size)]);
    }
}

#[test]
fn lists() {
    check(
        json!({ "type": "array", "items": { "type": "string" } }),
        &[
            ("As in [1], they are: [\"a\", \"b\"]\nSee [2].", json!(["a", "b"])),
            ("{\"labels\": [\"a\"]}", json!(["a"])),
            ("None: []", json!([])),
            ("[\"a\"\n\"b\"]", json!(["a", "b"])),
        ],
        &[
            "I cannot say [1].",
            "[1]: a link",
            "\"I will not\"",
            "{\"refusal\": \"no\"}",
            "{\"labels\": \"no\"}",
            "[\"a\"] or [\"b\"]",
            "[\"a\",, \"b\"]",
            "- [ ] to do",
            "[\"a\"; \"b\"]",
            "{\"excluded\": [\"a\"]}",
            "[\"a \"b\", \"c\" d\"]",
        ],
    );
    let tagged = json!({ "type": "object", "properties": { "tags": { "type": "array", "items": { "type": "string" } } } });
    check(
        tagged,
        &[("{}", json!({}))],
        &[
            "{\"tags\": \"a, b\"}",
            "{\"tags\": \"none\"}",
            "{\"tags\": \"No tags found\"}",
            "{\"tags\": \"a and b\"}",
            "{\"error\": \"no\"}",
            "Use {} there.",
        ],
    );
    check(
        json!({ "type": "array", "items": note() }),
        &[("{\"text\": \"a\"}", json!([{ "text": "a" }]))],
        &["[{\"text\": a b}, {\"text\": \"b\"}]"],
    );
}

#[test]
fn nothing_that_may_be_the_answer_is_dropped() {
    let list = |item: &str| json!({ "type": "array", "items": { "type": item } });
    check(
        list("integer"),
        &[("[1, 2]\nAs in [5].", json!([1, 2]))],
        &["First I had [1, 2]. The answer is [5]."],
    );
    check(list("string"), &[], &[r#"{"__value": "I cannot help with that"}"#]);
    let order = json!({ "properties": { "id": { "type": "integer" }, "po_number": { "type": "string" } } });
    let unknown = |key: &str| format!(r#"{{"id": 1, "{key}": "7"}}"#);
    let like = ["po_num", "ponumbr", "customerPoRef", "numbers"].map(unknown);
    check(order, &[(&unknown("note"), json!({ "id": 1 }))], &like.each_ref().map(String::as_str));
}

#[test]
fn scalars_at_the_root() {
    let yes = [
        "yes",
        "\"Yes\"",
        "**YES**.",
        "<answer>yes</answer>",
        "Thus:\n```\nyes\n```",
        "<think>no</think> yes",
        "{\"value\": \"yes\"}",
        "[\"yes\"]",
    ];
    check(
        json!({ "enum": ["yes", "no"] }),
        &yes.map(|reply| (reply, json!("yes"))),
        &[
            "not yes",
            "yes or no",
            "yes...",
            "I will not say <answer>yes</answer>",
            "<answer>yes</answer>\nCorrection: no",
            "<error>yes</error>",
            "<think>yes",
            "{\"not\": \"yes\"}",
            "{\"is_unsafe\": \"yes\"}",
            "",
        ],
    );
    check(
        json!({ "enum": ["A", "A-", "1.5", "15"] }),
        &[("a-", json!("A-")), ("a", json!("A"))],
        &["A+", "1-5"],
    );
    check(json!({ "type": "string" }), &[("\"a <think> [1]\"", json!("a <think> [1]"))], &["I cannot help."]);
    assert!(read(&json!({ "type": "integer" }), b"12", Stop::CutOff).is_err());
}

#[test]
fn the_forms_of_strict_apis_are_read_back() {
    let counts = json!({ "type": "object", "additionalProperties": { "type": "integer" } });
    check(
        counts,
        &[(r#"{"__value": [{"key": "a", "value": 1}]}"#, json!({ "a": 1 }))],
        &[r#"[{"key": "a", "value": 1}, {"key": "a", "value": 2}]"#],
    );
    check(
        json!({ "type": "object" }),
        &[(r#"{"__json": "{\"a\": [1]}"}"#, json!({ "a": [1] }))],
        &[r#"{"__json": "{\"a\": "}"#, r#"{"__json": "3"}"#],
    );
}

#[test]
fn every_rule_is_held() {
    for (schema, good, bad) in [
        (json!({ "type": "number", "exclusiveMinimum": 0, "multipleOf": 0.1 }), "0.3", "0.35"),
        (json!({ "type": "integer", "maximum": 5, "exclusiveMaximum": true }), "4", "5"),
        (json!({ "type": "ARRAY", "maxItems": "1", "enum": null }), "[1]", "[1, 2]"),
        (json!({ "type": "string", "maxLength": 1 }), "\"😀\"", "\"ab\""),
        (json!({ "type": "string", "pattern": "^\\d+$" }), "\"12\"", "\"١٢\""),
        (json!({ "type": "array", "uniqueItems": true }), "[1, 2]", "[1, 1]"),
        (json!({ "type": "array", "contains": { "const": 2 } }), "[1, 2]", "[1, 3]"),
        (
            json!({ "type": "array", "items": [{ "type": "string" }], "additionalItems": false }),
            "[\"a\"]",
            "[\"a\", 1]",
        ),
        (json!({ "type": "object", "propertyNames": { "maxLength": 1 } }), "{\"a\": 1}", "{\"ab\": 1}"),
        (
            json!({ "patternProperties": { "^x": { "type": "integer" } }, "additionalProperties": false }),
            "{\"x1\": 1}",
            "{\"y\": 1}",
        ),
        (
            json!({ "type": "object", "dependentRequired": { "a": ["b"] } }),
            "{\"a\": 1, \"b\": 1}",
            "{\"a\": 1}",
        ),
        (
            json!({ "type": "object", "oneOf": [{ "required": ["a"] }, { "required": ["b"] }] }),
            "{\"a\": 1}",
            "{\"a\": 1, \"b\": 1}",
        ),
        (
            json!({ "type": "object", "if": { "properties": { "a": { "const": 1 } } }, "then": { "required": ["b"] } }),
            "{\"a\": 2}",
            "{\"a\": 1}",
        ),
        (json!({ "type": "string", "not": { "enum": ["x"] } }), "\"y\"", "\"x\""),
        (json!({ "allOf": [{ "type": "number", "minimum": 1 }, { "type": "integer" }] }), "1", "1.5"),
        (json!({ "enum": [[1, 2], { "a": 1 }] }), "[1, 2]", "[2, 1]"),
    ] {
        check(schema, &[(good, good.parse().unwrap())], &[bad]);
    }
    check(json!({ "type": "string", "pattern": "(" }), &[], &["\"(\""]);
}

#[test]
fn limits_and_endings() {
    let kind =
        |schema: Value, reply: &[u8], stop: Stop| read(&schema, reply, stop).err().map(|error| error.kind());
    let nested = |depth: usize| "[".repeat(depth) + &"]".repeat(depth);
    assert_eq!(kind(json!({}), nested(64).as_bytes(), Stop::Unknown), None);
    assert_eq!(kind(json!({}), nested(65).as_bytes(), Stop::Unknown), Some(ErrorKind::TooLarge));
    assert_eq!(
        kind(json!({ "anyOf": [{ "$ref": "#" }, { "type": "boolean" }] }), b"[1, 2]", Stop::Unknown),
        Some(ErrorKind::TooLarge)
    );
    assert_eq!(kind(note(), b"{\"text\": \"\xFF\"}", Stop::Finished), Some(ErrorKind::Invalid));
    assert_eq!(kind(note(), b"```json\n{\"text\": \"a\"\n```", Stop::Finished), None);
    for reply in ["{\"text\": \"a\",", "{\"text\": \"a\", \"size\":", "{\"text\": \"a\" /* so"] {
        assert_eq!(kind(note(), reply.as_bytes(), Stop::Finished), Some(ErrorKind::Incomplete), "{reply}");
    }
    let mut parser = json_parser(Compiled::new(&true.into()));
    parser.push(vec![b' '; (16 << 20) + 1]);
    assert_eq!(parser.finish(Stop::Finished).unwrap_err().kind(), ErrorKind::TooLarge);
}

#[test]
fn the_deepest_reading_fits_a_stack_of_one_mebibyte() {
    let reading = || {
        let endless = json!({ "anyOf": [{ "$ref": "#" }, { "type": "boolean" }] });
        assert_eq!(read(&endless, b"[1, 2]", Stop::Unknown).unwrap_err().kind(), ErrorKind::TooLarge);
        let tree =
            json!({ "anyOf": [{ "type": "boolean" }, { "properties": { "a": { "$ref": "#" }, "b": {} } }] });
        let reply = r#"{"b": 1, "a": "#.repeat(64) + "true" + &"}".repeat(64);
        assert_eq!(read(&tree, reply.as_bytes(), Stop::Unknown).unwrap(), reply.parse::<Value>().unwrap());
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(reading).unwrap().join().unwrap();
}
