//! What the keywords that limit a value must hold themselves.

use prompt_core::Value;

use crate::formats::{Data, Kind};

pub(super) const ONE_SCHEMA: [&str; 10] = [
    "items",
    "additionalProperties",
    "contains",
    "propertyNames",
    "not",
    "if",
    "then",
    "else",
    "unevaluatedItems",
    "unevaluatedProperties",
];
pub(super) const SCHEMA_LISTS: [&str; 4] = ["allOf", "anyOf", "oneOf", "prefixItems"];
pub(super) const COUNTS: [&str; 8] = [
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minProperties",
    "maxProperties",
    "minContains",
    "maxContains",
];
const BOUNDS: [&str; 4] = ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum"];

pub(super) fn is_text(data: &Data) -> bool {
    matches!(data.kind, Kind::Scalar(..)) && matches!(data.typed(), Value::Text(_))
}

fn number(data: &Data) -> Option<f64> {
    match data.text().map(|_| data.typed()) {
        Some(Value::Int(number)) => Some(number as f64),
        Some(Value::F64(number)) => Some(number),
        _ => None,
    }
}

/// Whether it is the flag that draft 4 and OpenAPI 3.0 put beside a bound.
pub(super) fn is_exclusive_flag(key: &str, value: &Data) -> bool {
    matches!(key, "exclusiveMinimum" | "exclusiveMaximum") && value.flag().is_some()
}

/// What `value` should be instead, if `key` limits a value and cannot take it.
pub(super) fn wanted(key: &str, value: &Data) -> Option<&'static str> {
    let is_count = number(value).is_some_and(|count| count >= 0.0 && count.fract() == 0.0);
    Some(match key {
        _ if COUNTS.contains(&key) && !is_count => "a whole number, and not below 0",
        _ if BOUNDS.contains(&key) && number(value).is_none() => "a number",
        "multipleOf" if !number(value).is_some_and(|step| step > 0.0) => "a number above 0",
        "pattern" if !is_text(value) => "text, in quotes",
        "uniqueItems" if value.flag().is_none() => "true or false",
        "required" if !matches!(value.kind, Kind::List(_)) => "a list of names, beside `properties`",
        "enum" if !matches!(value.kind, Kind::List(_)) => "a list of values",
        _ => return None,
    })
}
