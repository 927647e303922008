use std::fmt;
use std::time::Duration;

use prompt_runtime::reply;

/// Why a call gave no answer.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// Neither the request nor the caller names a model.
    NoModel,
    /// genai speaks to this provider in none of the four APIs that a request can be written for.
    UnsupportedProvider(genai::adapter::AdapterKind),
    /// The API would refuse the request, so it was not sent.
    Request(reply::RequestError),
    /// genai could not send it, or the server gave an error.
    Client(Box<genai::Error>),
    /// The response did not end in this time.
    TimedOut(Duration),
    /// The stream ended before the server said why the model stopped.
    BrokenStream,
    /// The model reached its limit of tokens before the end of its answer.
    CutOff,
    /// The provider stopped the reply, for the reason that it gave.
    Stopped(String),
    /// The last reply was still bad, after every retry.
    BadReply(reply::Error),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoModel => f.write_str(
                "no model is named; set `model` under `[request]`, on the request or on the caller",
            ),
            Self::UnsupportedProvider(kind) => write!(
                f,
                "cannot write a request for {kind}; if it has an OpenAI-compatible endpoint, use that with `AdapterKind::OpenAI`"
            ),
            Self::Request(cause) => cause.fmt(f),
            Self::Client(cause) => cause.fmt(f),
            Self::TimedOut(limit) => write!(f, "the response did not end within {limit:?}"),
            Self::BrokenStream => f.write_str("the stream broke before the reply ended"),
            Self::CutOff => f.write_str("the reply was cut off; raise `max_tokens`"),
            Self::Stopped(reason) => write!(f, "the provider stopped the reply: {reason:?}"),
            Self::BadReply(cause) => cause.fmt(f),
        }
    }
}

impl std::error::Error for Error {}

impl From<genai::Error> for Error {
    fn from(cause: genai::Error) -> Self {
        Self::Client(Box::new(cause))
    }
}
