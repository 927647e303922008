use prompt_core::Api;
use serde_json::{Value, json};

use crate::response::ErrorKind;
use crate::testing::{sent, streamed, whole, with_results};

fn event(parts: Value, reason: Option<&str>) -> Value {
    json!({"candidates": [{"content": {"parts": parts}, "finishReason": reason}]})
}

#[test]
fn usage_counts_thoughts_and_the_prompts_of_tools() {
    let mut body = event(json!([{"text": "Hm.", "thought": true}, {"text": "Hi"}]), Some("STOP"));
    body["usageMetadata"] = json!({"promptTokenCount": 1, "toolUsePromptTokenCount": 20, "candidatesTokenCount": 3, "thoughtsTokenCount": 40});
    let completion = whole(Api::Gemini, body).unwrap();
    assert_eq!(
        (completion.usage.input_tokens, completion.usage.output_tokens, &*completion.reasoning),
        (21, 43, "Hm.")
    );
}

#[test]
fn a_stop_in_the_middle_is_not_the_end() {
    let [first, more, last] =
        [Some("STOP"), None, Some("STOP")].map(|reason| event(json!([{"text": "a"}]), reason));
    assert_eq!(
        streamed(Api::Gemini, [first.clone(), more.clone()]).unwrap_err().kind(),
        ErrorKind::BrokenStream
    );
    assert_eq!(streamed(Api::Gemini, [first, more, last]).unwrap().message.content, "aaa");
}

#[test]
fn only_its_own_ids_go_back_and_results_without_them_are_in_order() {
    let back = |parts: Value| {
        let message = whole(Api::Gemini, event(parts, Some("STOP"))).unwrap().message;
        sent(Api::Gemini, &with_results(message), |_| ()).unwrap()["contents"][2]["parts"][0]["functionResponse"].clone()
    };
    let first = back(json!([{"functionCall": {"name": "a"}}, {"functionCall": {"name": "b"}}]));
    assert_eq!((first.get("id"), &first["name"]), (None, &json!("a")));
    assert_eq!(back(json!([{"functionCall": {"id": "given", "name": "a"}}]))["id"], "given");
}

#[test]
fn no_reasoning_is_a_budget_of_zero() {
    let body = sent(Api::Gemini, &[], |settings| settings.reasoning = Some("none".into())).unwrap();
    assert_eq!(body["generationConfig"]["thinkingConfig"], json!({"thinkingBudget": 0}));
}
