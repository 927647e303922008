//! What stands between the wire and the SDK, for both transports.
//!
//! The SDK builds several trees of a request, and sorts the keys of a result. So the arguments that can
//! be large reach it as text, and a result's structured content is put back in the order of its text.

use std::collections::BTreeMap;

use prompt_core::limits;
use rmcp::model::{ClientJsonRpcMessage, ErrorCode, RequestId};
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};

/// The one version of the protocol that has batches.
pub(super) const BATCHING_VERSION: &str = "2025-03-26";
const MOST_IN_BATCH: usize = 100;
/// The arguments that tools get as JSON text. Past the limit on size, that text is empty.
pub(super) const AS_TEXT: [&str; 2] = ["result_snapshot", "params"];

type Object<'t> = BTreeMap<String, &'t RawValue>;

pub(super) enum Incoming {
    Message(Box<ClientJsonRpcMessage>),
    /// With the response that says why.
    Refused(String),
    /// It cannot be read, and is no request. To answer it could go back and forth.
    Ignored,
}

/// One line, or one body.
pub(super) enum Received {
    One(Incoming),
    Batch(Vec<Incoming>),
}

pub(super) fn receive(bytes: &[u8], takes_batches: bool) -> Received {
    let bytes = bytes.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(bytes);
    let whole: &RawValue = match serde_json::from_slice(bytes) {
        Ok(whole) => whole,
        Err(cause) => return Received::One(refuse(None, ErrorCode::PARSE_ERROR, &cause.to_string())),
    };
    let invalid = |cause: &str| Received::One(refuse(None, ErrorCode::INVALID_REQUEST, cause));
    match serde_json::from_str::<Vec<&RawValue>>(whole.get()) {
        Err(_) => Received::One(message(whole)),
        Ok(_) if !takes_batches => {
            invalid(&format!("only version {BATCHING_VERSION} of the protocol has batches"))
        }
        Ok(all) if all.is_empty() || all.len() > MOST_IN_BATCH => {
            invalid(&format!("a batch has from 1 to {MOST_IN_BATCH} messages"))
        }
        Ok(all) => Received::Batch(all.into_iter().map(message).collect()),
    }
}

fn object(raw: &RawValue) -> Option<Object<'_>> {
    serde_json::from_str(raw.get()).ok()
}

fn message(raw: &RawValue) -> Incoming {
    let fields = object(raw).unwrap_or_default();
    let text = |key: &str| serde_json::from_str::<String>(fields.get(key)?.get()).ok();
    let id: Option<RequestId> = fields.get("id").and_then(|id| serde_json::from_str(id.get()).ok());
    let (method, is_response) =
        (text("method"), fields.contains_key("result") || fields.contains_key("error"));
    if !is_response
        && (method.is_none()
            || text("jsonrpc").as_deref() != Some("2.0")
            || (id.is_none() && fields.contains_key("id")))
    {
        return refuse(
            id,
            ErrorCode::INVALID_REQUEST,
            "it needs `jsonrpc: \"2.0\"`, a `method`, and an `id` that is text or a whole number",
        );
    }
    let lighter = with_text_arguments(&fields).filter(|_| method.as_deref() == Some("tools/call"));
    match (serde_json::from_str(lighter.as_deref().unwrap_or(raw).get()), id) {
        (Ok(message), _) => Incoming::Message(message),
        (Err(cause), Some(id)) if !is_response => refuse(
            Some(id),
            if cause.is_data() { ErrorCode::INVALID_PARAMS } else { ErrorCode::PARSE_ERROR },
            &cause.to_string(),
        ),
        (Err(_), _) => Incoming::Ignored,
    }
}

/// `object` with `value` under `key`.
fn with(object: &Object<'_>, key: &str, value: &RawValue) -> Option<Box<RawValue>> {
    let mut object = object.clone();
    object.insert(key.to_owned(), value);
    to_raw_value(&object).ok()
}

fn with_text_arguments(request: &Object<'_>) -> Option<Box<RawValue>> {
    let params = object(request.get("params")?)?;
    let mut arguments = object(params.get("arguments")?)?;
    let as_text = |key: &str| {
        arguments
            .get(key)
            .map(|value| value.get())
            .and_then(|json| to_raw_value(if json.len() > limits::FILE_BYTES { "" } else { json }).ok())
    };
    let texts = AS_TEXT.map(as_text);
    arguments.extend(
        AS_TEXT.iter().zip(&texts).filter_map(|(key, text)| Some(((*key).to_owned(), text.as_deref()?))),
    );
    with(request, "params", &with(&params, "arguments", &to_raw_value(&arguments).ok()?)?)
}

pub(super) fn refusal(id: Option<RequestId>, code: ErrorCode, cause: &str) -> String {
    let message = format!("cannot take the request: {cause}; nothing has changed");
    tracing::warn!(cause, "refused");
    json!({ "jsonrpc": "2.0", "id": id, "error": { "code": code, "message": message } }).to_string()
}

fn refuse(id: Option<RequestId>, code: ErrorCode, cause: &str) -> Incoming {
    Incoming::Refused(refusal(id, code, cause))
}

/// The response `json`, with any structured content in the order of its text.
pub(super) fn in_order(json: String) -> String {
    let ordered = || {
        let response: Object<'_> = serde_json::from_str(&json).ok()?;
        let result =
            object(response.get("result")?).filter(|result| result.contains_key("structuredContent"))?;
        let content: Vec<BTreeMap<String, String>> =
            serde_json::from_str(result.get("content")?.get()).ok()?;
        with(
            &response,
            "result",
            &with(&result, "structuredContent", serde_json::from_str(content.first()?.get("text")?).ok()?)?,
        )
    };
    ordered().map_or(json, |ordered| Box::<str>::from(ordered).into())
}
