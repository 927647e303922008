#![no_main]

use std::sync::{Arc, LazyLock};

use prompt_reply::untyped::{Compiled, json_parser};
use prompt_reply::Stop;

static SCHEMAS: LazyLock<[Arc<Compiled>; 5]> = LazyLock::new(|| {
    let list = r#"{"type": "array", "items": {"type": "string"}}"#;
    let note = r#"{"properties": {"text": {"type": "string"}, "size": {"type": "integer"}, "tags": {"type": "array", "items": {"enum": ["a", 1]}}}}"#;
    let wide = include_str!("../../fixtures/replies/wide.json");
    ["{}", r#"{"enum": ["a", 1]}"#, list, note, wide].map(|text| Compiled::new(&prompt_core::Value::from_json(text).unwrap()))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let stop = [Stop::Finished, Stop::CutOff, Stop::Unknown][bytes.len() % 3];
    for (at, schema) in SCHEMAS.iter().enumerate() {
        let [whole, split] = [bytes.len().max(1), 1 + bytes.len() % 4].map(|size| {
            let mut parser = json_parser(schema.clone());
            bytes.chunks(size).for_each(|chunk| parser.push(chunk));
            parser.finish_with_repairs(stop)
        });
        assert_eq!(whole, split);
        if let (0, Ok(ours), Ok(theirs)) = (at, whole, serde_json::from_slice::<serde_json::Value>(bytes))
            && !String::from_utf8_lossy(bytes).contains("__")
        {
            let printed = serde_json::to_string_pretty(&theirs).unwrap();
            assert_eq!(ours.value.parse::<serde_json::Value>().unwrap(), printed.parse::<serde_json::Value>().unwrap());
        }
    }
    // Any JSON is some schema.
    if let Ok(json) = prompt_core::Value::from_json(&String::from_utf8_lossy(bytes)) {
        let mut parser = json_parser(Compiled::new(&json));
        parser.push(bytes);
        let _ = parser.finish(stop);
    }
});
