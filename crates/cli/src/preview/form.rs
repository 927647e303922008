//! Values as the page's form holds them.
//!
//! JavaScript would round a long number, and move a key such as `"2"` to the front of its object. So a
//! number is text there, a map is a list of pairs, and a value of the user's own type is JSON in a string.

use prompt_core::program::types::{Field, Type};
use prompt_core::{Value, names};

use crate::output::Outcome;
use prompt_compiler::Values;

type Json = Value<'static>;

/// `values` under the fields' own names.
pub fn filled(values: &Json, fields: &[Field]) -> Json {
    let Value::Map(entries) = values else { return values.clone() };
    let of_field = |field: &Field| {
        let (_, value) =
            entries.iter().find(|(key, _)| key == field.key() || names::normalize(key) == field.name)?;
        Some((field.name.clone(), to_form(value, &field.ty)))
    };
    Value::map(fields.iter().filter_map(of_field))
}

pub fn to_form(value: &Json, ty: &Type) -> Json {
    match (value, ty.required()) {
        (Value::None, _) => Value::None,
        (Value::List(items), Type::List(item) | Type::Vec(item)) => {
            items.iter().map(|each| to_form(each, item)).collect()
        }
        (Value::Map(entries), Type::Map(item)) => entries
            .iter()
            .map(|(key, each)| Json::from(vec![key.to_string().into(), to_form(each, item)]))
            .collect(),
        (_, Type::Struct(named)) => filled(value, &named.fields),
        (_, own @ Type::Own(_)) if !own.is_media() => value.to_indented_json(2).into(),
        (Value::Int(_) | Value::U128(_) | Value::F64(_), ty) if ty.is_number() => value.to_json().into(),
        _ => value.clone(),
    }
}

/// The values in a question from the page.
pub fn values(asked: &Json, fields: &[Field]) -> Outcome<Values> {
    asked.get("values").map_or(Ok(Values::new()), |values| members(values, fields, ""))
}

fn members(values: &Json, fields: &[Field], prefix: &str) -> Outcome<Values> {
    let mut members = Values::new();
    for Field { name, ty, .. } in fields {
        if let Some(value) = values.get(name) {
            members.push((name.clone(), from_form(value, ty, &format!("{prefix}{name}"))?));
        }
    }
    Ok(members)
}

/// `path` names the value as the form does.
fn from_form(value: &Json, ty: &Type, path: &str) -> Outcome<Json> {
    match (value, ty.required()) {
        (Value::List(items), Type::List(item) | Type::Vec(item)) => items
            .iter()
            .enumerate()
            .map(|(at, each)| from_form(each, item, &format!("{path}[{at}]")))
            .collect(),
        (Value::List(pairs), Type::Map(item)) => {
            let mut entries = Values::new();
            for (at, pair) in pairs.iter().enumerate() {
                if let Value::List(pair) = pair
                    && let [Value::Text(key), each] = &pair[..]
                {
                    entries.push((key.to_string(), from_form(each, item, &format!("{path}[{at}]"))?));
                }
            }
            Ok(Value::map(entries))
        }
        (Value::Map(_), Type::Struct(named)) => {
            Ok(Value::map(members(value, &named.fields, &format!("{path}."))?))
        }
        // Binding reads a declared number from text, but not one inside a Rust value.
        (Value::Text(text), ty) if ty.is_number() => {
            let number = Value::from_json(text)
                .ok()
                .filter(|json| matches!(json, Value::Int(_) | Value::U128(_) | Value::F64(_)));
            Ok(number.unwrap_or_else(|| value.clone()))
        }
        (Value::Text(json), own @ Type::Own(_)) if !own.is_media() => {
            Value::from_json(json).map_err(|cause| {
                format!("`{path}` is not JSON: {cause}; write it as serde would, with text in double quotes")
                    .into()
            })
        }
        _ => Ok(value.clone()),
    }
}
