use prompt_core::Api;
use serde_json::json;

use crate::response::{ErrorKind, Finish};
use crate::testing::{streamed, whole};

#[test]
fn usage_has_its_details_or_is_unknown() {
    let choices = json!([{"message": {"content": "Hi"}, "finish_reason": "stop"}]);
    let counts = json!({"prompt_tokens": 9, "completion_tokens": 5, "total_tokens": 14, "completion_tokens_details": {"reasoning_tokens": 3}});
    let usage = whole(Api::OpenAi, json!({"choices": choices, "usage": counts})).unwrap().usage;
    assert_eq!((usage.output_tokens, usage.reasoning_tokens, usage.cache_write_tokens), (5, Some(3), None));
    assert!(whole(Api::OpenAi, json!({"choices": choices})).unwrap().usage.is_unknown());
}

#[test]
fn a_refusal_keeps_its_cost() {
    let choices = json!([{"message": {"refusal": "No."}, "finish_reason": "stop"}]);
    let error = whole(Api::OpenAi, json!({"choices": choices, "usage": {"prompt_tokens": 9}})).unwrap_err();
    assert_eq!((error.kind(), error.usage().input_tokens), (ErrorKind::Refused, 9));
}

#[test]
fn a_stream_may_end_once_it_has_a_reason() {
    let piece = json!({"choices": [{"delta": {"content": "Once"}}]});
    let error = streamed(Api::OpenAi, [piece.clone()]).unwrap_err();
    assert_eq!((error.kind(), error.text()), (ErrorKind::BrokenStream, Some("Once")));
    let end = json!({"choices": [{"delta": {}, "finish_reason": "length"}]});
    assert_eq!(streamed(Api::OpenAi, [piece, end]).unwrap().finish, Finish::CutOff);
}
