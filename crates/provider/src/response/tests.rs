use serde_json::json;

use super::Error;
use super::ErrorKind::*;

#[test]
fn an_error_has_its_kind_and_its_deepest_reason() {
    let routed = json!({"error": {"message": "Inner."}}).to_string();
    for (status, body, kind, may_pass, message) in [
        (
            400,
            json!({"error": {"message": "Outer.", "metadata": {"raw": routed}}}),
            BadRequest,
            false,
            "Inner.",
        ),
        (
            422,
            json!({"message": {"detail": [{"msg": "No.", "loc": ["body", "seed"], "input": "x"}]}}),
            BadRequest,
            false,
            "No. (at `body.seed`)",
        ),
        (
            400,
            json!({"code": "Bad argument", "error": "Incorrect API key provided"}),
            Unauthorized,
            false,
            "Incorrect API key provided",
        ),
        (400, json!({"error": {"code": "tool_use_failed", "message": "No."}}), BadReply, false, "No."),
        (500, json!({"error": "Over the Context Window"}), ContextTooLong, false, "Over the Context Window"),
        (400, json!({"error": {"type": "overloaded_error", "message": "Busy."}}), Unavailable, true, "Busy."),
        (
            429,
            json!({"error": {"code": "insufficient_quota", "message": "Pay."}}),
            RateLimited,
            false,
            "Pay.",
        ),
        (503, json!({"unknown": "secret"}), Unavailable, true, "the server gave no reason"),
    ] {
        let error = Error::from_status(status, &body.to_string());
        assert_eq!((error.kind(), error.may_pass(), error.message()), (kind, may_pass, message));
    }
}
