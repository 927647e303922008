//! Requests for prompts that are chosen at run time.

use prompt_core::{Catalog, Error, Value};
use serde_json::Value as Json;

use super::{AnyCall, Request};
use crate::setup::Setup;
use crate::{NoTools, Parser};

/// A request whose reply and tool calls are checked against their schemas, and given as JSON.
///
/// The reply of a prompt that has no reply type is a JSON string.
pub type JsonRequest = Request<Json, Json, AnyCall<NoTools>>;

/// Gives a [`Catalog`] the method `request`.
pub trait CatalogExt {
    /// The request of the prompt `id`, with `values` as [`Catalog::render`] takes them.
    fn request<'a, K: AsRef<str>, V: Into<Value<'a>>>(
        &self,
        id: impl AsRef<str>,
        values: impl IntoIterator<Item = (K, V)>,
    ) -> Result<JsonRequest, Error>;
}

impl CatalogExt for Catalog {
    fn request<'a, K: AsRef<str>, V: Into<Value<'a>>>(
        &self,
        id: impl AsRef<str>,
        values: impl IntoIterator<Item = (K, V)>,
    ) -> Result<JsonRequest, Error> {
        let (entry, variant) = (self.entry(id.as_ref())?, self.variant()?);
        let program = entry.program();
        let conversation = program.conversation(variant, &self.bind(program, values)?)?;
        Ok(Request::new(entry.id, &program.body(variant).fingerprint, conversation, Setup::of(entry))
            .untyped(Parser::json))
    }
}
