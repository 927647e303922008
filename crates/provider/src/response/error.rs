use std::fmt;
use std::time::Duration;

use prompt_core::Value;

use super::{Json, Lenient as _, MOST_BYTES};

/// Why a call gave no answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    status: Option<u16>,
    is_quota_spent: bool,
    is_unreachable: bool,
    wait: Option<Duration>,
}

/// The sorts of [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The model declined to answer.
    Refused,
    /// The provider's filter stopped the prompt or the reply.
    Filtered,
    /// The reply reached a limit before its end.
    CutOff,
    /// The request does not fit the model's context window.
    ContextTooLong,
    /// The reply or the calls could not be used.
    BadReply,
    /// There were too many requests, or the quota is spent.
    RateLimited,
    /// The server failed, or could not be reached.
    Unavailable,
    /// The key is missing or wrong, or may not do this.
    Unauthorized,
    /// The API refused the request, or would have.
    BadRequest,
    /// The stream ended before its final event.
    BrokenStream,
    /// The response did not end in time.
    Timeout,
}

impl ErrorKind {
    /// Its name, such as `cut-off`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Refused => "refused",
            Self::Filtered => "filtered",
            Self::CutOff => "cut-off",
            Self::ContextTooLong => "context-too-long",
            Self::BadReply => "bad-reply",
            Self::RateLimited => "rate-limited",
            Self::Unavailable => "unavailable",
            Self::Unauthorized => "unauthorized",
            Self::BadRequest => "bad-request",
            Self::BrokenStream => "broken-stream",
            Self::Timeout => "timeout",
        }
    }
}

impl Error {
    /// An error of your own, as from a transport.
    pub fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            message: message.into(),
            status: None,
            is_quota_spent: false,
            is_unreachable: false,
            wait: None,
        }
    }

    /// The error for a server that cannot be reached at all.
    pub fn unreachable(message: String) -> Self {
        Self { is_unreachable: true, ..Self::new(ErrorKind::Unavailable, message) }
    }

    /// Whether any request would fail alike: the key is refused, or the server cannot be reached.
    /// A 403 may be about this request alone.
    pub fn is_for_all_requests(&self) -> bool {
        self.is_unreachable || (self.kind == ErrorKind::Unauthorized && self.status != Some(403))
    }

    /// The error for a response whose status is no success.
    pub fn from_status(status: u16, body: &str) -> Self {
        let json = Value::from_json(body).unwrap_or_default();
        let json = json.as_list().and_then(<[_]>::first).unwrap_or(&json);
        let error = Self::reported(Some(status), json.get("error").unwrap_or(json));
        // The rest of a JSON body is left out, since validators such as FastAPI's put the request there.
        let detail = json.list("detail").first().map_or(json.text("detail"), |first| first.text("msg"));
        let plain = if matches!(json, Value::None) { body.trim() } else { "" };
        let reasons = [error.message.as_str(), detail, plain];
        let message =
            reasons.into_iter().find(|reason| !reason.is_empty()).unwrap_or("the server gave no reason");
        Self { message: message.to_owned(), ..error }
    }

    /// `error` is the provider's own account. With no `status`, it came inside a successful response.
    pub(crate) fn reported(status: Option<u16>, error: &Json) -> Self {
        let message = error.as_str().unwrap_or(error.text("message"));
        let names = [error.text("type"), error.text("code"), error.text("status")];
        let is_named = |known: &[&str]| names.iter().any(|name| known.contains(name));
        // Anthropic, Gemini and vLLM have no code for this, so only their words tell.
        let is_too_long = is_named(&["context_length_exceeded", "exceed_context_size_error"])
            || [
                "prompt is too long",
                "exceeds the maximum number of tokens",
                "maximum context length",
                "exceed context limit",
            ]
            .iter()
            .any(|words| message.contains(words));
        let is_quota_spent = is_named(&["insufficient_quota", "billing_error"]);
        let kind = match status.or(u16::try_from(error.count("code")).ok().filter(|code| *code >= 400)) {
            _ if is_too_long => ErrorKind::ContextTooLong,
            _ if is_quota_spent || is_named(&["rate_limit_error", "rate_limit_exceeded"]) => {
                ErrorKind::RateLimited
            }
            _ if is_named(&["content_filter", "content_policy_violation", "invalid_prompt"]) => {
                ErrorKind::Filtered
            }
            _ if error.list("details").iter().any(|detail| detail.text("reason") == "API_KEY_INVALID") => {
                ErrorKind::Unauthorized
            }
            Some(401 | 403) => ErrorKind::Unauthorized,
            Some(402 | 429) => ErrorKind::RateLimited,
            Some(408) => ErrorKind::Timeout,
            Some(409 | 500..) => ErrorKind::Unavailable,
            Some(_) => ErrorKind::BadRequest,
            None if is_named(&["invalid_request_error"]) => ErrorKind::BadRequest,
            None => ErrorKind::Unavailable,
        };
        let delays = error
            .list("details")
            .iter()
            .filter_map(|detail| detail.text("retryDelay").strip_suffix('s')?.parse().ok());
        let wait = delays.filter_map(|seconds| Duration::try_from_secs_f64(seconds).ok()).next();
        Self { kind, message: message.to_owned(), status, is_quota_spent, is_unreachable: false, wait }
    }

    pub(crate) fn unreadable() -> Self {
        Self::new(
            ErrorKind::Unavailable,
            "the response is not in this API's format; check the URL and the API",
        )
    }

    /// For a stop reason that gives no reply.
    pub(crate) fn stopped(kind: ErrorKind, reason: &str) -> Self {
        Self::new(kind, format!("the provider stopped the reply: {reason}"))
    }

    /// The error for a response of more than 64 MiB.
    pub fn too_large() -> Self {
        Self::new(ErrorKind::BadReply, format!("the response is larger than {} MiB", MOST_BYTES >> 20))
    }

    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What went wrong, in the provider's own words where it gave any.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The HTTP status, if that was no success.
    pub fn status(&self) -> Option<u16> {
        self.status
    }

    /// Whether the same request may succeed later.
    pub fn may_pass(&self) -> bool {
        matches!(self.status, Some(408 | 409 | 429 | 500..))
            && !self.is_quota_spent
            && self.kind != ErrorKind::ContextTooLong
    }

    /// How long the body of the response says to wait.
    pub fn wait(&self) -> Option<Duration> {
        self.wait
    }

    /// This error in other words, as when a secret is taken out of them.
    #[must_use]
    pub fn with_message(self, message: String) -> Self {
        Self { message, ..self }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.status {
            Some(status) => write!(f, "{} (HTTP {status}): {}", self.kind.as_str(), self.message),
            None => write!(f, "{}: {}", self.kind.as_str(), self.message),
        }
    }
}

impl std::error::Error for Error {}
