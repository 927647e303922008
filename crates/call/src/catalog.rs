//! Requests for prompts that are chosen at run time.

use prompt_core::catalog::contents;
use prompt_core::{Catalog, Error, Value};
use prompt_reply::NoTools;
use prompt_reply::untyped::value_parser;
use serde_json::Value as Json;

use crate::{AnyCall, Request, RequestData};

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
        let (entry, variant) = (contents::entry(self, id.as_ref())?, contents::variant(self)?);
        let program = entry.program();
        let rendered = program.conversation(variant, &contents::bind(self, program, values)?)?;
        Ok(Request::untyped(RequestData::built_in(entry, program, variant, rendered), value_parser))
    }
}
