//! JSON for a prompt's variables, in which a number keeps its spelling wherever text is wanted.

use std::collections::HashMap;

use serde_json::value::RawValue;

use crate::program::Program;
use crate::program::types::{Field, Type};
use crate::value::scalar::AsScalar as _;
use crate::{Value, names};

impl Program {
    /// The values in a JSON object such as `{"version": 1.10}`.
    pub fn values_from_json(&self, json: &str) -> serde_json::Result<Value<'static>> {
        let mut values = Value::from_json(json)?;
        respell_fields(&mut values, json, &self.variables);
        Ok(values)
    }

    /// Command lines and MCP give only text, so a list or a struct arrives as JSON inside it.
    pub fn read_argument<'a>(&self, name: &str, given: Value<'a>) -> Value<'a> {
        let field = field_named(&self.variables, name).filter(|field| !field.ty.is_scalar());
        let read = given.as_str().zip(field).and_then(|(json, field)| {
            let mut value = Value::from_json(json).ok()?;
            respell(&mut value, json, &field.ty, field.is_tested_text);
            // Where a Rust type may be text, `1.50` must keep its spelling.
            (!matches!(value, Value::F64(_)) || value.to_json() == json).then_some(value)
        });
        read.unwrap_or(given)
    }
}

fn field_named<'f>(fields: &'f [Field], key: &str) -> Option<&'f Field> {
    let name = names::normalize(key);
    fields.iter().find(|field| field.name == name)
}

/// `value` was read from `json`. With `is_tested`, a zero stays a number, since as text it would be true.
fn respell(value: &mut Value<'_>, json: &str, ty: &Type, is_tested: bool) {
    let is_false = is_tested && !value.scalar().is_true();
    match (ty.required(), &mut *value) {
        (Type::Str | Type::Untrusted | Type::String | Type::Display | Type::Enum(_), Value::F64(_))
            if !is_false =>
        {
            *value = json.trim().to_owned().into();
        }
        (Type::List(item) | Type::Vec(item), Value::List(items)) => {
            let written: Vec<&RawValue> = serde_json::from_str(json).unwrap_or_default();
            items.iter_mut().zip(written).for_each(|(each, json)| respell(each, json.get(), item, is_tested));
        }
        (Type::Map(item), _) => each_entry(value, json, |_, each, json| respell(each, json, item, is_tested)),
        (Type::Struct(named), _) => respell_fields(value, json, &named.fields),
        _ => {}
    }
}

fn respell_fields(value: &mut Value<'_>, json: &str, fields: &[Field]) {
    each_entry(value, json, |key, each, json| {
        if let Some(field) = field_named(fields, key) {
            respell(each, json, &field.ty, field.is_tested_text);
        }
    });
}

/// Visits each key of a map, with its value and the JSON that the value was read from.
fn each_entry<'v>(map: &mut Value<'v>, json: &str, visit: impl Fn(&str, &mut Value<'v>, &str)) {
    let Value::Map(entries) = map else { return };
    let written: HashMap<String, &RawValue> = serde_json::from_str(json).unwrap_or_default();
    for (key, value) in entries {
        if let Some(json) = written.get(&**key) {
            visit(key, value, json.get());
        }
    }
}
