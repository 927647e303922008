use prompt_core::Api;
use serde_json::json;

use crate::response::Finish;
use crate::testing::{sent, streamed, whole};

#[test]
fn the_input_counts_what_the_cache_read_and_wrote() {
    let counts = json!({"input_tokens": 1, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 300, "output_tokens": 4});
    let content =
        json!([{"type": "thinking", "thinking": "Hm.", "signature": "s"}, {"type": "text", "text": "Hi"}]);
    let completion =
        whole(Api::Anthropic, json!({"content": content, "stop_reason": "end_turn", "usage": counts}))
            .unwrap();
    assert_eq!(
        (completion.usage.input_tokens, completion.usage.cache_write_tokens, &*completion.reasoning),
        (321, Some(300), "Hm.")
    );
}

#[test]
fn an_overload_in_a_stream_may_pass_and_keeps_its_cost() {
    let start = json!({"type": "message_start", "message": {"usage": {"input_tokens": 7}}});
    let busy = json!({"type": "error", "error": {"type": "overloaded_error", "message": "Busy."}});
    let error = streamed(Api::Anthropic, [start, busy]).unwrap_err();
    assert!(error.may_pass() && error.usage().input_tokens == 7, "{error:?}");
}

#[test]
fn a_paused_turn_goes_back_though_it_has_no_text() {
    let paused = json!({"content": [{"type": "server_tool_use", "id": "s"}], "stop_reason": "pause_turn"});
    let completion = whole(Api::Anthropic, paused).unwrap();
    assert_eq!(completion.finish, Finish::Paused);
    assert_eq!(
        sent(Api::Anthropic, &[completion.message], |_| ()).unwrap()["messages"][1]["content"][0]["id"],
        "s"
    );
}
