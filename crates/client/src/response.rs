//! What a call gives.

use prompt_call::Dropped;
use prompt_reply::Repair;

use crate::Usage;

/// What a call gave, and what it cost.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Response<V> {
    /// The reply, or the [`Answer`].
    pub value: V,
    /// What was mended to read the reply.
    pub repairs: Vec<Repair>,
    /// The model that served the last request, as the provider names it.
    pub model: String,
    /// The provider's id for the last response.
    pub id: String,
    /// The tokens of all the call's requests.
    pub usage: Usage,
    /// How often the model answered: once, and once more for each bad reply.
    pub requests: u32,
    /// What the last request left out to keep to `max_input_tokens`.
    pub dropped: Dropped,
}

impl<V> Response<V> {
    /// The same response, with what `change` makes of its value.
    pub(crate) fn try_map<W, E>(self, change: impl FnOnce(V) -> Result<W, E>) -> Result<Response<W>, E> {
        let Self { value, repairs, model, id, usage, requests, dropped } = self;
        Ok(Response { value: change(value)?, repairs, model, id, usage, requests, dropped })
    }
}
