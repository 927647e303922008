//! Reads a provider's own account of an error.

use std::time::Duration;

use prompt_core::Value;

use super::{Error, ErrorKind, Json, Lenient as _};

/// Most servers have no code for a request that is too long, so only their words tell.
const TOO_LONG: [&str; 12] = [
    "prompt is too long",
    "input is too long",
    "exceeds the maximum number of tokens",
    "context length",
    "exceed context limit",
    "context window",
    "available context size",
    "maximum prompt length",
    "maximum model length",
    "too large for model",
    "reduce the length of the messages",
    "exceeded model token limit",
];
const WRONG_KEY: [&str; 3] = ["incorrect api key", "invalid api key", "api key not valid"];
const FILTERS: [&str; 5] = [
    "content_filter",
    "content_policy_violation",
    "invalid_prompt",
    "bio_policy",
    "image_content_policy_violation",
];
/// The server itself found the model's call or its JSON to be malformed.
const SLIPS: [&str; 3] = ["tool_use_failed", "json_validate_failed", "output_parse_failed"];

impl Error {
    /// The error for a response whose status is no success.
    pub fn from_status(status: u16, body: &str) -> Self {
        let json = Value::from_json(body).unwrap_or_else(|_| body.trim().to_owned().into());
        let json = json.as_list().and_then(<[_]>::first).unwrap_or(&json);
        Self::reported(Some(status), json.get("error").unwrap_or(json))
            .with_request_id(json.text("request_id"))
    }

    /// `error` is the provider's own account. With no `status`, it came inside a successful response.
    pub(crate) fn reported(status: Option<u16>, error: &Json) -> Self {
        let message = reason(error, 0).unwrap_or_else(|| "the server gave no reason".to_owned());
        let lowercase = message.to_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lowercase.contains(phrase));
        let names = [error.text("type"), error.text("code"), error.text("status")];
        let is_named = |known: &[&str]| names.iter().any(|name| known.contains(name));
        let numbers = ["code", "status_code"].map(|key| error.text(key).parse().unwrap_or(error.count(key)));
        let inner_status = numbers.into_iter().find(|code| (400..600).contains(code)).map(|code| code as u16);
        let code = status.or(inner_status);
        let is_quota_spent = is_named(&["insufficient_quota", "billing_error"]) || code == Some(402);
        let is_wrong_key =
            error.list("details").iter().any(|detail| detail.text("reason") == "API_KEY_INVALID");
        let kind = match code {
            _ if is_named(&["context_length_exceeded", "exceed_context_size_error"]) => {
                ErrorKind::ContextTooLong
            }
            _ if is_quota_spent
                || is_named(&["rate_limit_error", "rate_limit_exceeded", "too_many_requests"]) =>
            {
                ErrorKind::RateLimited
            }
            Some(429) => ErrorKind::RateLimited,
            _ if says(&TOO_LONG) => ErrorKind::ContextTooLong,
            _ if is_named(&FILTERS) => ErrorKind::Filtered,
            _ if is_named(&SLIPS) => ErrorKind::BadReply,
            _ if is_named(&["overloaded_error", "server_is_overloaded"]) => ErrorKind::Unavailable,
            Some(401 | 403) => ErrorKind::Unauthorized,
            _ if is_wrong_key
                || says(&WRONG_KEY)
                || is_named(&["authentication_error", "permission_error"]) =>
            {
                ErrorKind::Unauthorized
            }
            Some(408) => ErrorKind::Timeout,
            Some(409 | 500..) => ErrorKind::Unavailable,
            Some(_) => ErrorKind::BadRequest,
            None if names.iter().any(|name| name.starts_with("invalid_") || name.contains("image")) => {
                ErrorKind::BadRequest
            }
            None if is_named(&["not_found_error", "request_too_large"]) => ErrorKind::BadRequest,
            None => ErrorKind::Unavailable,
        };
        let delays = error
            .list("details")
            .iter()
            .filter_map(|detail| detail.text("retryDelay").strip_suffix('s')?.parse().ok());
        let mut found = Self::new(kind, message).with_text(error.text("failed_generation"));
        found.0.wait = delays.filter_map(|seconds| Duration::try_from_secs_f64(seconds).ok()).next();
        (found.0.status, found.0.is_lasting) = (status, is_quota_spent);
        found
    }
}

/// The deepest reason in `error`. A router puts its provider's whole response inside its own, often as text.
///
/// Only these keys are read, since validators such as FastAPI's put the request under others.
fn reason(error: &Json, depth: usize) -> Option<String> {
    const DEEPEST: usize = 16;
    let inner = |inner: &Json| if depth < DEEPEST { reason(inner, depth + 1) } else { None };
    match error {
        Value::Text(text) => match Value::from_json(text) {
            Ok(json @ (Value::Map(_) | Value::List(_))) => inner(&json),
            _ => Some(text.to_string()).filter(|text| !text.trim().is_empty()),
        },
        Value::List(errors) => errors.iter().find_map(inner),
        Value::Map(_) => {
            let keys = ["error", "message", "detail", "msg"];
            let found = [error.at("metadata").at("raw")]
                .into_iter()
                .chain(keys.map(|key| error.at(key)))
                .find_map(inner)?;
            let place: Vec<&str> = error.list("loc").iter().filter_map(Value::as_str).collect();
            Some(if place.is_empty() { found } else { format!("{found} (at `{}`)", place.join(".")) })
        }
        _ => None,
    }
}
