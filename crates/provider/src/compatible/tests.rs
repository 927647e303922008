use prompt_core::{Api, Message, Role};
use serde_json::json;

use crate::response::Finish;
use crate::testing::{calling, sent, streamed, whole, with_results};

#[test]
fn each_row_is_found_by_its_api() {
    for server in &super::NAMED {
        let home = crate::wire(server.api).endpoint("m", false).home.unwrap();
        assert!(home.url.contains(server.api.as_str()) && Api::ALL.contains(&server.api));
    }
}

#[test]
fn a_message_beside_a_delta_is_read_once() {
    let choice = |delta: &str, all: &str| json!({"choices": [{"delta": {"content": delta}, "message": {"content": all}, "finish_reason": "stop"}]});
    assert_eq!(whole(Api::OpenAiCompatible, choice("", "ab")).unwrap().message.content, "ab");
    assert_eq!(
        streamed(Api::OpenAiCompatible, [choice("a", "a"), choice("b", "ab")]).unwrap().message.content,
        "ab"
    );
}

#[test]
fn mistral_has_parts_short_ids_and_its_own_keys() {
    let parts = json!([{"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}, {"type": "text", "text": "Yes."}]);
    let completion =
        whole(Api::Mistral, json!({"choices": [{"message": {"content": parts}, "finish_reason": "stop"}]}))
            .unwrap();
    assert_eq!((&*completion.reasoning, &*completion.message.content), ("Hm.", "Yes."));

    let messages = [with_results(calling("toolu_1")), vec![Message::new(Role::User, "More.")]].concat();
    let body = sent(Api::Mistral, &messages, |settings| settings.seed = Some(7)).unwrap();
    assert_eq!(
        (&body["random_seed"], &body["messages"][2]["tool_call_id"]),
        (&json!(7), &json!("c00000001"))
    );
    assert_eq!(body["messages"][3]["role"], "assistant");
    assert_eq!(
        crate::wire(Api::Mistral).endpoint("m", true).streamed(r#"{"a":1}"#),
        r#"{"a":1,"stream":true}"#
    );
}

#[test]
fn groq_has_null_arguments_and_reasoning_that_does_not_go_back() {
    let delta = json!({"reasoning": "Hm.", "tool_calls": [{"id": "c", "function": {"name": "list", "arguments": "null"}}]});
    let event = json!({"choices": [{"delta": delta, "finish_reason": "tool_calls"}], "x_groq": {"usage": {"prompt_tokens": 4}}});
    let completion = streamed(Api::Groq, [event]).unwrap();
    assert_eq!((&*completion.message.tool_calls[0].arguments, &*completion.reasoning), ("{}", "Hm."));
    assert_eq!((completion.message.echoes.len(), completion.usage.input_tokens), (0, 4));
}

#[test]
fn openrouter_has_its_providers_reason_and_reasoning_in_pieces() {
    let piece = |detail| json!({"choices": [{"delta": {"reasoning_details": [detail]}}]});
    let events = [
        piece(json!({"type": "reasoning.text", "index": 0, "text": "a", "signature": ""})),
        piece(json!({"type": "reasoning.text", "index": 0, "text": "b", "signature": "s"})),
        piece(json!({"type": "reasoning.encrypted", "index": 0, "data": "x"})),
        piece(json!({"type": "reasoning.encrypted", "index": 0, "data": "y"})),
        json!({"choices": [{"delta": {"content": "Hi"}, "finish_reason": "tool_calls", "native_finish_reason": "max_tokens"}]}),
    ];
    let completion = streamed(Api::OpenRouter, events).unwrap();
    assert_eq!((&completion.finish, &*completion.reasoning), (&Finish::CutOff, "ab"));
    let body = sent(Api::OpenRouter, &[completion.message], |_| ()).unwrap();
    let details = body["messages"][1]["reasoning_details"].as_array().unwrap();
    assert_eq!(
        (details.len(), &details[0]["text"], &details[0]["signature"]),
        (3, &json!("ab"), &json!("s"))
    );
}

#[test]
fn deepseek_has_a_thinking_mode() {
    let body =
        sent(Api::DeepSeek, &with_results(calling("c")), |settings| settings.reasoning = Some("none".into()))
            .unwrap();
    assert_eq!((&body["thinking"]["type"], &body["reasoning_effort"]), (&json!("disabled"), &json!(null)));
    assert_eq!(
        (&body["messages"][1]["content"], &body["messages"][1]["reasoning_content"]),
        (&json!(""), &json!(""))
    );
    let forced = sent(Api::DeepSeek, &[], |settings| settings.tool_choice = Some("required".into()));
    assert!(forced.unwrap_err().contains("while the model reasons"));
}
