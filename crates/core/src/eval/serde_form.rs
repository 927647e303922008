//! Between the JSON that serde writes for a type whose shape is known, and what a template reads of it.
//!
//! An example may spell a name as serde does or as Rust does.

use crate::Value;
use crate::limits::NESTING;
use crate::names::is_same_in_any_case;
use crate::program::shape::{Definition, Layout, Member, Shape};
use crate::program::types::Type;

type Json = Value<'static>;

impl Shape {
    /// `json` with Rust's names and Rust's order, one level deep. An enum has its variant as its only key.
    pub fn as_rust(&self, json: &Value<'_>) -> Json {
        let mut json = json.clone().into_static();
        match (self, &mut json) {
            (Self::Option(inner), _) => return inner.as_rust(&json),
            (Self::Set(item), Value::List(items)) if matches!(**item, Self::Scalar(_)) => {
                items.sort_by_cached_key(|each| {
                    item.rank(&each.as_str().map_or_else(|| each.to_json(), str::to_owned))
                });
                items.dedup();
            }
            (Self::Map(key, _), Value::Map(entries)) if matches!(**key, Self::Scalar(_)) => {
                entries.sort_by_cached_key(|(name, _)| key.rank(name));
            }
            _ => {}
        }
        match self.definition() {
            Some(ty) if ty.is_enum => match ty.variant(&json) {
                Some((variant, _)) if variant.fields.is_empty() => variant.name.clone().into(),
                Some((variant, payload)) => {
                    Value::map([(variant.name.clone(), renamed(&variant.fields, payload))])
                }
                None => json,
            },
            // Serde writes a newtype as its content, which may itself be a list.
            Some(ty)
                if ty.layout == Layout::Usual && matches!(&ty.fields[..], [only] if only.name == "0") =>
            {
                Value::List(vec![json])
            }
            Some(ty) => renamed(&ty.fields, json),
            None => json,
        }
    }

    /// What sorts a key of this type as Rust does.
    fn rank(&self, key: &str) -> (Option<i128>, String) {
        let is_number = matches!(self, Self::Scalar(ty) if ty.is_number());
        (key.parse().ok().filter(|_| is_number), key.to_owned())
    }

    /// `json` just as serde would write that value.
    pub fn as_serde(&self, json: &Value<'_>) -> Json {
        self.written(json.clone().into_static(), 0)
    }

    fn written(&self, json: Json, depth: usize) -> Json {
        match (self, json) {
            (_, json) if depth > 2 * NESTING || json == Value::None => json,
            (Self::Option(inner), json) => inner.written(json, depth + 1),
            (Self::Scalar(ty), Value::Int(number)) if matches!(**ty, Type::F32 | Type::F64) => {
                Value::F64(number as f64)
            }
            (Self::Tuple(shapes), Value::List(items)) if shapes.len() == items.len() => {
                shapes.iter().zip(items).map(|(shape, item)| shape.written(item, depth + 1)).collect()
            }
            (Self::List(item) | Self::Set(item), json @ Value::List(_)) => {
                let sorted = self.as_rust(&json);
                sorted
                    .as_list()
                    .unwrap_or_default()
                    .iter()
                    .map(|each| item.written(each.clone(), depth + 1))
                    .collect()
            }
            (Self::Map(_, item), json @ Value::Map(_)) => {
                let Value::Map(entries) = self.as_rust(&json) else { return json };
                Value::map(entries.into_iter().map(|(key, each)| (key, item.written(each, depth + 1))))
            }
            (_, json) => match self.definition() {
                Some(ty) if ty.layout == Layout::Unknown => json,
                Some(ty) if ty.is_enum => match ty.variant(&json) {
                    Some((variant, payload)) => {
                        ty.tagged(variant, written_fields(&variant.fields, payload, depth))
                    }
                    None => json,
                },
                Some(ty) => written_fields(&ty.fields, json, depth),
                None => json,
            },
        }
    }
}

impl Definition {
    /// The variant that `json` is, and the JSON of its fields.
    pub fn variant(&self, json: &Json) -> Option<(&Member, Json)> {
        let (name, payload) = match (&self.layout, json) {
            (Layout::Tagged { tag, content }, Value::Map(entries)) if json.get(tag).is_some() => {
                let others = || Value::Map(entries.iter().filter(|(key, _)| key != tag).cloned().collect());
                let payload =
                    content.as_ref().map_or_else(others, |key| json.get(key).cloned().unwrap_or_default());
                (json.get(tag)?.as_str()?, payload)
            }
            (_, Value::Map(only)) if only.len() == 1 => (&*only[0].0, only[0].1.clone()),
            _ => (json.as_str()?, Value::None),
        };
        Some((member_for(&self.variants, name)?, payload))
    }

    /// The JSON of `variant`, whose fields have the JSON `payload`.
    pub fn tagged(&self, variant: &Member, payload: Json) -> Json {
        let (name, is_unit) = (Value::from(variant.key.clone()), variant.fields.is_empty());
        match (&self.layout, payload) {
            (Layout::Tagged { tag, .. }, _) if is_unit => Value::map([(tag.clone(), name)]),
            (Layout::Tagged { tag, content: Some(key) }, payload) => {
                Value::map([(tag.clone(), name), (key.clone(), payload)])
            }
            (Layout::Tagged { tag, .. }, Value::Map(entries)) => {
                Value::Map([(tag.clone().into(), name)].into_iter().chain(entries).collect())
            }
            _ if is_unit => name,
            (_, payload) => Value::map([(variant.key.clone(), payload)]),
        }
    }
}

fn member_for<'m>(members: &'m [Member], key: &str) -> Option<&'m Member> {
    let by_key = members.iter().find(|member| member.key == key);
    by_key.or_else(|| members.iter().find(|member| is_same_in_any_case(&member.name, key)))
}

/// An object with each key under its field's Rust name. Any other key may stand for a method, and stays.
fn renamed(fields: &[Member], json: Json) -> Json {
    let Value::Map(entries) = json else { return json };
    let name = |key: &str| member_for(fields, key).map_or(key, |field| &field.name).to_owned();
    let mut entries: Vec<(String, Json)> =
        entries.into_iter().map(|(key, value)| (name(&key), value)).collect();
    for field in fields.iter().filter(|field| field.is_skipped_if_empty) {
        let empty = match &field.shape {
            _ if entries.iter().any(|(name, _)| *name == field.name) => continue,
            Shape::List(_) | Shape::Set(_) => Value::List(Vec::new()),
            Shape::Map(..) => Value::Map(Vec::new()),
            Shape::Scalar(_) => "".into(),
            _ => continue,
        };
        entries.push((field.name.clone(), empty));
    }
    Value::map(entries)
}

fn written_fields(fields: &[Member], json: Json, depth: usize) -> Json {
    match fields {
        [] => json,
        [only] if only.name == "0" => only.shape.written(json, depth + 1),
        [first, ..] if first.name == "0" => {
            Shape::Tuple(fields.iter().map(|field| field.shape.clone()).collect()).written(json, depth + 1)
        }
        _ if !matches!(json, Value::Map(_)) => json,
        _ => {
            let json = renamed(fields, json);
            let entry = |field: &Member| {
                let is_optional = matches!(field.shape, Shape::Option(_));
                let value = json.get(&field.name).cloned().or(is_optional.then_some(Value::None))?;
                let is_empty = value == Value::None || (!is_optional && !super::expr::is_true(&value));
                let is_left_out = field.is_skipped || (field.is_skipped_if_empty && is_empty);
                (!is_left_out).then(|| (field.key.clone(), field.shape.written(value, depth + 1)))
            };
            Value::map(fields.iter().filter_map(entry))
        }
    }
}
