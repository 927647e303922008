//! The user's own reply types, by way of schemars and serde.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use prompt_core::Value;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use crate::compiled::Compiled;
use crate::parser::Parser;

fn schema_of<T: JsonSchema + 'static>() -> Arc<Compiled> {
    static KNOWN: Mutex<BTreeMap<TypeId, Arc<Compiled>>> = Mutex::new(BTreeMap::new());
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    let compile = || {
        let of = |settings: SchemaSettings| settings.into_generator().into_root_schema_for::<T>().to_value();
        Compiled::new(&in_order(
            &of(SchemaSettings::draft2020_12()),
            &of(SchemaSettings::draft2020_12().for_serialize()),
        ))
    };
    known.entry(TypeId::of::<T>()).or_insert_with(compile).clone()
}

pub fn json_of<T: JsonSchema + 'static>() -> String {
    schema_of::<T>().json.to_json()
}

pub fn format_of<T: JsonSchema + 'static>() -> String {
    schema_of::<T>().schema.format()
}

pub fn own_parser<T: JsonSchema + DeserializeOwned + 'static>() -> Parser<T, Json> {
    Parser::typed(schema_of::<T>(), |value| {
        value.given().and_then(serde_json::from_value).map_err(|cause| cause.to_string())
    })
}

/// `schema` with its properties in the order of the Rust fields.
///
/// serde_json sorts an object's keys, but `required` is a list. In the schema for serializing, which
/// is `written`, it has the optional fields too.
fn in_order(schema: &Json, written: &Json) -> Value<'static> {
    match schema {
        Json::Array(items) => {
            items.iter().enumerate().map(|(at, item)| in_order(item, &written[at])).collect()
        }
        Json::Object(object) => Value::map(object.iter().map(|(key, value)| {
            let mut value = in_order(value, &written[key]);
            if let (Value::Map(properties), "properties") = (&mut value, key.as_str()) {
                let order: Vec<&Json> = [written, schema]
                    .into_iter()
                    .filter_map(|each| each["required"].as_array())
                    .flatten()
                    .collect();
                properties.sort_by_key(|(name, _)| {
                    order.iter().position(|known| known.as_str() == Some(name)).unwrap_or(usize::MAX)
                });
            }
            (key.clone(), value)
        })),
        scalar => Value::from(scalar).into_static(),
    }
}
