//! The JSON Schema of a plain Rust type, as schemars would derive it. Only the tools need it.

use prompt_core::program::shape::{Definition, Layout, Member, Shape};
use prompt_core::program::types::Type;
use prompt_core::{Value, object};
use prompt_schema::Json;

/// `None` unless every part of `ty` is known.
pub(super) fn schema(ty: &Type) -> Option<Json> {
    let (shape, mut writer) = (shape_of(ty)?, Writer::default());
    let mut root = match (&shape, shape.definition()) {
        (Shape::Named(_, id), Some(ty)) => {
            writer.root = Some(*id);
            with(writer.definition(&ty)?, "title", ty.name.into())
        }
        _ => writer.shape(&shape)?,
    };
    writer.named.sort_by(|a, b| a.name.cmp(&b.name));
    if !writer.named.is_empty() {
        root = with(root, "$defs", Value::map(writer.named.into_iter().map(|each| (each.name, each.schema))));
    }
    Some(root)
}

fn shape_of(ty: &Type) -> Option<Shape> {
    match ty {
        Type::Own(own) => Some(own.site.shape.clone()),
        Type::List(item) | Type::Vec(item) => Some(Shape::List(shape_of(item)?.into())),
        Type::Optional(inner) => Some(Shape::Option(shape_of(inner)?.into())),
        _ => None,
    }
}

#[derive(Default)]
struct Writer {
    root: Option<usize>,
    named: Vec<Named>,
}

struct Named {
    id: usize,
    name: String,
    schema: Json,
}

fn with(mut schema: Json, key: &'static str, value: Json) -> Json {
    if let Value::Map(entries) = &mut schema {
        entries.retain(|(other, _)| other != key);
        entries.push((key.into(), value));
    }
    schema
}

fn described(schema: Json, docs: &str) -> Json {
    if docs.is_empty() { schema } else { with(schema, "description", docs.to_owned().into()) }
}

impl Writer {
    fn shape(&mut self, shape: &Shape) -> Option<Json> {
        Some(match shape {
            Shape::Scalar(ty) => scalar(ty),
            Shape::List(item) => object! { "type": "array", "items": self.shape(item)? },
            Shape::Set(item) => object! { "type": "array", "items": self.shape(item)?, "uniqueItems": true },
            Shape::Map(key, value) if matches!(&**key, Shape::Scalar(ty) if ty.is_text()) => {
                object! { "type": "object", "additionalProperties": self.shape(value)? }
            }
            Shape::Option(inner) => match self.shape(inner)? {
                schema if matches!(**inner, Shape::Option(_)) => schema,
                schema => match schema.get("type").cloned() {
                    Some(name) => with(schema, "type", [name, "null".into()].into()),
                    None => object! { "anyOf": [schema, object! { "type": "null" }] },
                },
            },
            Shape::Named(_, id) if self.root == Some(*id) => object! { "$ref": "#" },
            Shape::Named(_, id) => {
                let ty = shape.definition()?;
                // schemars would number two types of one name.
                match self.named.iter().find(|each| each.name == ty.name) {
                    Some(known) if known.id != *id => return None,
                    Some(_) => {}
                    None => {
                        let at = self.named.len();
                        self.named.push(Named { id: *id, name: ty.name.clone(), schema: Value::None });
                        self.named[at].schema = self.definition(&ty)?;
                    }
                }
                object! { "$ref": format!("#/$defs/{}", ty.name) }
            }
            Shape::Map(..) | Shape::Tuple(_) | Shape::Unknown => return None,
        })
    }

    fn definition(&mut self, ty: &Definition) -> Option<Json> {
        if !ty.has_plain_schema {
            return None;
        }
        if !ty.is_enum {
            return Some(described(self.fields(&ty.fields, None)?, &ty.docs));
        }
        // Variants with no fields and no comment share one arm, which comes first.
        let variants = ty.variants.iter().filter(|variant| !variant.is_skipped);
        let (bare, others): (Vec<&Member>, Vec<&Member>) = variants.partition(|variant| {
            ty.layout == Layout::Usual && variant.fields.is_empty() && variant.docs.is_empty()
        });
        let names = object! { "type": "string", "enum": bare.iter().map(|variant| variant.key.clone()).collect::<Json>() };
        if others.is_empty() {
            return Some(described(names, &ty.docs));
        }
        let mut arms = Vec::from_iter((!bare.is_empty()).then_some(names));
        for variant in others {
            let (key, name) =
                (variant.key.clone(), object! { "type": "string", "const": variant.key.clone() });
            let arm = match &ty.layout {
                Layout::Tagged { tag, .. } => self.fields(&variant.fields, Some((tag.clone(), name)))?,
                _ if variant.fields.is_empty() => name,
                _ => {
                    let properties = Value::map([(key.clone(), self.fields(&variant.fields, None)?)]);
                    object! { "type": "object", "properties": properties, "required": [key], "additionalProperties": false }
                }
            };
            arms.push(described(arm, &variant.docs));
        }
        Some(described(object! { "oneOf": arms }, &ty.docs))
    }

    /// `tag` is a property that comes before the fields.
    fn fields(&mut self, fields: &[Member], tag: Option<(String, Json)>) -> Option<Json> {
        match (fields, &tag) {
            ([only], None) if only.name == "0" => return self.shape(&only.shape),
            ([first, ..], _) if first.name == "0" => return None,
            ([], None) => return None,
            _ => {}
        }
        let mut required: Vec<String> = tag.iter().map(|(key, _)| key.clone()).collect();
        let mut properties = Vec::from_iter(tag);
        for field in fields.iter().filter(|field| !field.is_skipped) {
            properties.push((field.key.clone(), described(self.shape(&field.shape)?, &field.docs)));
            required.extend((!matches!(field.shape, Shape::Option(_))).then(|| field.key.clone()));
        }
        Some(object! { "type": "object", "properties": Value::map(properties), "required": required })
    }
}

fn scalar(ty: &Type) -> Json {
    match ty {
        Type::Bool => object! { "type": "boolean" },
        Type::F32 => object! { "type": "number", "format": "float" },
        Type::F64 => object! { "type": "number", "format": "double" },
        Type::Int(int) => {
            let bits = int.name()[1..].trim_start_matches("size");
            let schema = object! { "type": "integer", "format": format!("{}int{bits}", if int.min() == 0 { "u" } else { "" }) };
            // schemars gives both bounds only for the small types.
            match (int.max() <= u16::MAX.into(), int.min()) {
                (true, least) => {
                    with(with(schema, "minimum", Value::Int(least)), "maximum", Value::Int(int.max() as i128))
                }
                (false, 0) => with(schema, "minimum", 0.into()),
                (false, _) => schema,
            }
        }
        _ => object! { "type": "string" },
    }
}
