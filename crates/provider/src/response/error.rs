//! Why a call gave no answer.

use std::fmt;
use std::time::Duration;

use prompt_core::Usage;

use super::MOST_BYTES;

/// Why a call gave no answer, with what it cost and what the model had said by then.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(pub(super) Box<Details>);

#[derive(Clone, PartialEq, Eq)]
pub(super) struct Details {
    pub kind: ErrorKind,
    pub message: String,
    pub status: Option<u16>,
    /// Whether the same request would fail again, though errors of this kind often pass. A spent quota is one.
    pub is_lasting: bool,
    pub is_unreachable: bool,
    pub wait: Option<Duration>,
    pub usage: Usage,
    pub request_id: Option<String>,
    pub text: Option<String>,
    pub earlier: Vec<Error>,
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
        Self(Box::new(Details {
            kind,
            message: message.into(),
            status: None,
            is_lasting: false,
            is_unreachable: false,
            wait: None,
            usage: Usage::default(),
            request_id: None,
            text: None,
            earlier: Vec::new(),
        }))
    }

    /// The error for a server that cannot be reached at all.
    pub fn unreachable(message: String) -> Self {
        let mut error = Self::new(ErrorKind::Unavailable, message);
        error.0.is_unreachable = true;
        error
    }

    /// The error for a response of more than 64 MiB.
    pub fn too_large() -> Self {
        Self::new(ErrorKind::BadReply, format!("the response is larger than {} MiB", MOST_BYTES >> 20))
            .lasting()
    }

    pub(crate) fn unreadable() -> Self {
        Self::new(
            ErrorKind::Unavailable,
            "the response is not in this API's format; check the URL and the API",
        )
        .lasting()
    }

    /// For a stop reason that gives no reply.
    pub(crate) fn stopped(kind: ErrorKind, reason: &str) -> Self {
        Self::new(kind, format!("the provider stopped the reply: {reason}"))
    }

    fn lasting(mut self) -> Self {
        self.0.is_lasting = true;
        self
    }

    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// What went wrong, in the provider's own words where it gave any.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The HTTP status, if that was no success.
    pub fn status(&self) -> Option<u16> {
        self.0.status
    }

    /// The tokens of the call's requests that were paid for.
    pub fn usage(&self) -> Usage {
        self.0.usage
    }

    /// The provider's id for the request that failed, which its support will ask for.
    pub fn request_id(&self) -> Option<&str> {
        self.0.request_id.as_deref()
    }

    /// What the model had said, after `cut-off`, `bad-reply` and `broken-stream`. `Display` and `Debug` leave it out.
    pub fn text(&self) -> Option<&str> {
        self.0.text.as_deref()
    }

    /// The errors of the callers that were tried before the last, in order. It is empty if there was no fallback.
    pub fn earlier(&self) -> &[Self] {
        &self.0.earlier
    }

    /// This error, as that of a fallback which took over after the `earlier` ones.
    #[must_use]
    pub fn after(mut self, earlier: Vec<Self>) -> Self {
        self.0.earlier = earlier;
        self
    }

    /// Whether the server is at fault and not the request, so that another server may answer.
    pub fn is_an_outage(&self) -> bool {
        use ErrorKind::{BrokenStream, RateLimited, Timeout, Unavailable};
        matches!(self.kind(), RateLimited | Unavailable | BrokenStream | Timeout)
    }

    /// Whether the same request may succeed later.
    pub fn may_pass(&self) -> bool {
        self.is_an_outage() && !self.0.is_lasting
    }

    /// Whether the model slipped, so that it may do better if it is asked again.
    pub fn is_a_slip(&self) -> bool {
        self.kind() == ErrorKind::BadReply && !self.0.is_lasting
    }

    /// Whether any request would fail alike: the key is refused, or the server cannot be reached.
    /// A 403 may be about this request alone.
    pub fn is_for_all_requests(&self) -> bool {
        self.0.is_unreachable || (self.kind() == ErrorKind::Unauthorized && self.status() != Some(403))
    }

    /// How long the body of the response says to wait.
    pub fn wait(&self) -> Option<Duration> {
        self.0.wait
    }

    /// This error in other words, as when a secret is taken out of them.
    #[must_use]
    pub fn with_message(mut self, message: String) -> Self {
        self.0.message = message;
        self
    }

    /// This error, with what it cost.
    #[must_use]
    pub fn with_usage(mut self, usage: Usage) -> Self {
        self.0.usage = usage;
        self
    }

    /// This error, with the provider's id for the request. An empty id changes nothing.
    #[must_use]
    pub fn with_request_id(mut self, id: &str) -> Self {
        self.0.request_id = Some(id.to_owned()).filter(|id| !id.is_empty()).or(self.0.request_id.take());
        self
    }

    /// This error, with what the model had said. A reply that was refused or filtered is not kept.
    #[must_use]
    pub fn with_text(mut self, text: &str) -> Self {
        if !matches!(self.kind(), ErrorKind::Refused | ErrorKind::Filtered) && !text.is_empty() {
            self.0.text = Some(text.to_owned());
        }
        self
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Error")
            .field("kind", &self.0.kind)
            .field("message", &self.0.message)
            .field("status", &self.0.status)
            .field("request_id", &self.0.request_id)
            .field("earlier", &self.0.earlier)
            .finish_non_exhaustive()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0.status {
            Some(status) => write!(f, "{} (HTTP {status}): {}", self.0.kind.as_str(), self.0.message),
            None => write!(f, "{}: {}", self.0.kind.as_str(), self.0.message),
        }?;
        self.earlier()
            .iter()
            .zip(1..)
            .try_for_each(|(error, number)| write!(f, "; caller {number} had failed with {error}"))
    }
}

impl std::error::Error for Error {}
