//! JSON Schemas, as JSON text that refers to no other file.

mod cycles;
mod embed;
mod inline;
mod keywords;

use prompt_core::names::percent_decoded;

pub(crate) use self::embed::embed;
pub(crate) use self::inline::inline;
use crate::diagnostics::{Code, Help, Problem};
use crate::formats::Data;
use crate::source::Span;

/// Keywords whose value maps names of the user's choosing to schemas.
const NAMED_SCHEMAS: [&str; 6] =
    ["properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"];
/// Keywords whose value is data, where `$ref` means nothing.
const DATA: [&str; 4] = ["const", "enum", "default", "examples"];
const TYPES: [&str; 7] = ["object", "array", "string", "number", "integer", "boolean", "null"];

fn is_schema(data: &Data) -> bool {
    data.is_map() || data.flag().is_some()
}

fn unknown_type(name: &str, span: Span) -> Problem {
    let help = Help::hint(name, TYPES.into_iter());
    Problem::new(Code::Schema, span, format!("unknown JSON Schema type `{name}`"), help)
}

fn follow<'d>(data: &'d Data, pointer: &str) -> Option<&'d Data> {
    if pointer.is_empty() {
        return Some(data);
    }
    percent_decoded(pointer).strip_prefix('/')?.split('/').try_fold(data, |data, part| {
        data.get(&part.replace("~1", "/").replace("~0", "~"))
            .or_else(|| data.items().get(part.parse::<usize>().ok()?))
    })
}
