//! A declared type as a JSON Schema, so that all later stages know one form.

use prompt_core::Value;
use prompt_core::program::types::{Field, Type};
use prompt_schema::Json;

type Entries = Vec<(&'static str, Json)>;

/// `None` if `ty` holds one of the user's own types.
pub(super) fn schema(ty: &Type) -> Option<Json> {
    entries(ty).map(Value::map)
}

fn entries(ty: &Type) -> Option<Entries> {
    let typed = |name: &'static str| ("type", Value::from(name));
    let title = |name: &str| Some(("title", name.to_owned().into())).filter(|_| !name.is_empty());
    Some(match ty {
        Type::Str | Type::Untrusted | Type::String | Type::Display => vec![typed("string")],
        Type::Bool => vec![typed("boolean")],
        Type::F32 => vec![typed("number"), ("format", "float".into())],
        Type::F64 => vec![typed("number")],
        Type::Int(int) => {
            let (sign, bits) = int.name().split_at(1);
            let format = format!("{}int{}", if sign == "u" { "u" } else { "" }, bits.replace("size", ""));
            // A model would pass only a small type's bounds.
            let is_small = int.max() <= u16::MAX.into();
            let minimum = (is_small || int.min() == 0).then(|| ("minimum", int.min().into()));
            let maximum = is_small.then(|| ("maximum", int.max().into()));
            [typed("integer"), ("format", format.into())].into_iter().chain(minimum).chain(maximum).collect()
        }
        Type::List(item) | Type::Vec(item) => vec![typed("array"), ("items", schema(item)?)],
        Type::Map(value) => vec![typed("object"), ("additionalProperties", schema(value)?)],
        Type::Optional(inner) => vec![("anyOf", Value::from([schema(inner)?, Value::map([typed("null")])]))],
        Type::Enum(named) => title(&named.name)
            .into_iter()
            .chain([typed("string"), ("enum", named.values.clone().into())])
            .collect(),
        Type::Struct(named) => {
            let key = |field: &Field| field.key().to_owned();
            let properties = named
                .fields
                .iter()
                .map(|field| Some((key(field), property(field)?)))
                .collect::<Option<Vec<_>>>()?;
            let required = named.fields.iter().filter(|field| !field.ty.is_optional()).map(key).collect();
            let object = [
                typed("object"),
                ("properties", Value::map(properties)),
                ("required", required),
                ("additionalProperties", false.into()),
            ];
            title(&named.name).into_iter().chain(object).collect()
        }
        Type::Own(_) => return None,
    })
}

fn property(field: &Field) -> Option<Json> {
    let mut entries = entries(field.ty.required())?;
    entries.extend(field.description.clone().map(|text| ("description", text.into())));
    entries.extend(field.default.clone().map(|value| ("default", value)));
    Some(Value::map(entries))
}
