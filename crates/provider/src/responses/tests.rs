use prompt_core::Api;
use serde_json::json;

use crate::response::ErrorKind;
use crate::testing::{sent, streamed, whole, with_results};

#[test]
fn reasoning_goes_back_as_it_was_finished_with_its_calls_own_id() {
    let reasoning = |data: &str| json!({"type": "reasoning", "id": "rs", "summary": [{"text": "Hm."}], "encrypted_content": data});
    let call =
        json!({"type": "function_call", "id": "fc", "call_id": "c", "name": "read", "arguments": "{}"});
    let events = [
        json!({"type": "response.output_item.done", "item": reasoning("first")}),
        json!({"type": "response.completed", "response": {"status": "completed", "output": [reasoning("second"), call]}}),
    ];
    let completion = streamed(Api::OpenAiResponses, events).unwrap();
    assert_eq!(completion.reasoning, "Hm.");
    let mut messages = with_results(completion.message);
    let body = sent(Api::OpenAiResponses, &messages, |_| ()).unwrap();
    assert_eq!(
        (&body["input"][1]["encrypted_content"], &body["input"][2]["id"]),
        (&json!("first"), &json!("fc"))
    );
    messages[0].echoes.clear();
    assert_eq!(sent(Api::OpenAiResponses, &messages, |_| ()).unwrap()["input"][1].get("id"), None);
}

#[test]
fn nothing_is_stored_unless_extra_says_so() {
    let store = |extra: &str| {
        let body = sent(Api::OpenAiResponses, &[], |settings| {
            settings.extra.push((Api::OpenAiResponses, extra.into()))
        });
        body.unwrap().get("store").cloned()
    };
    assert_eq!(
        [store("{}"), store(r#"{"store": true}"#), store(r#"{"store": null}"#)],
        [Some(json!(false)), Some(json!(true)), None]
    );
}

#[test]
fn a_failed_response_has_the_kind_of_its_code() {
    use ErrorKind::{BadRequest, Filtered, Unavailable};
    for (code, kind) in [
        ("bio_policy", Filtered),
        ("image_content_policy_violation", Filtered),
        ("invalid_image", BadRequest),
        ("server_error", Unavailable),
    ] {
        let failed = json!({"status": "failed", "error": {"code": code, "message": "No."}});
        assert_eq!(whole(Api::OpenAiResponses, failed).unwrap_err().kind(), kind, "{code}");
    }
}
