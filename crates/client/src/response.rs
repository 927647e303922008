//! What a call gives.

use prompt_call::Dropped;
use prompt_core::Api;
use prompt_reply::Repair;

use crate::{Completion, Error, Post, Usage};

/// What a call gave, and what it cost.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Response<V> {
    /// The reply, or the `Answer`.
    pub value: V,
    /// The reasoning that the server showed for the last request. Many show none, or only a summary.
    pub reasoning: String,
    /// What was mended to read the reply.
    pub repairs: Vec<Repair>,
    /// Which caller answered: 0 for the first, 1 for its first fallback, and so on.
    pub caller: usize,
    /// That caller's API.
    pub api: Api,
    /// The model that served the last request, as the provider names it.
    pub model: String,
    /// The provider's id for the last response.
    pub id: String,
    /// The tokens of all the call's requests.
    pub usage: Usage,
    /// How often the model answered: once, and once more for each bad reply and each summary.
    pub requests: u32,
    /// What the last request left out to keep to `max_input_tokens`.
    pub dropped: Dropped,
}

impl Response<()> {
    /// All that is known of a call before its last `outcome` has been read.
    pub(crate) fn of(outcome: &Result<Completion, Error>, post: &Post, usage: Usage, requests: u32) -> Self {
        let text =
            |field: fn(&Completion) -> &String| outcome.as_ref().map(field).cloned().unwrap_or_default();
        Self {
            value: (),
            reasoning: text(|completion| &completion.reasoning),
            repairs: Vec::new(),
            caller: 0,
            api: post.api,
            model: text(|completion| &completion.model),
            id: text(|completion| &completion.id),
            usage,
            requests,
            dropped: post.dropped.clone(),
        }
    }
}

impl<V> Response<V> {
    /// The same response, with what `change` makes of its value.
    pub(crate) fn try_map<W, E>(self, change: impl FnOnce(V) -> Result<W, E>) -> Result<Response<W>, E> {
        let Self { value, reasoning, repairs, caller, api, model, id, usage, requests, dropped } = self;
        Ok(Response {
            value: change(value)?,
            reasoning,
            repairs,
            caller,
            api,
            model,
            id,
            usage,
            requests,
            dropped,
        })
    }
}
