//! OpenAI's Responses.

#[cfg(feature = "wire")]
mod decode;
#[cfg(feature = "wire")]
mod encode;
#[cfg(all(test, feature = "wire"))]
mod tests;

#[cfg(feature = "wire")]
pub(crate) use self::encode::Responses;
use crate::{CallIds, Limits, openai};

pub(crate) const LIMITS: Limits = Limits {
    fewest_tokens: 16,
    most_stops: 0,
    has_seed: false,
    most_tools: usize::MAX,
    call_ids: CallIds::UpTo(64),
    takes_pdf_url: true,
    ..openai::LIMITS
};
