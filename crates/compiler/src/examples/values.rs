//! An example's values, read by the types of the variables. For the user's own types, that is the Rust type.

use prompt_core::eval::bind::coerce;
use prompt_core::program::shape::{Definition, Layout, Member, Shape};
use prompt_core::program::types::{Field, Type};
use prompt_core::{Value, names};

use super::exact::TypeUses;
use crate::formats::{Data, Entry, Kind, Reader};

type Json = Value<'static>;

pub(super) struct ValueReader<'r, 'x> {
    pub reader: &'r mut Reader<'x>,
    pub type_uses: &'r TypeUses,
    /// A field that the prompt writes as JSON, and that the values leave out.
    pub missing_field: Option<String>,
}

/// The declared type that reads a value as `ty` does, where `ty` is a Rust type that holds one value.
pub(super) fn plain_type(ty: &Type) -> Type {
    fn of_shape(shape: &Shape) -> Option<Type> {
        match shape {
            Shape::Scalar(ty) => Some((**ty).clone()),
            Shape::Option(inner) => Some(of_shape(inner).unwrap_or_else(Type::opaque).optional()),
            _ => None,
        }
    }
    match ty {
        Type::Own(own) => of_shape(&own.site.shape).unwrap_or_else(|| ty.clone()),
        Type::Optional(inner) => plain_type(inner).required().clone().optional(),
        _ => ty.clone(),
    }
}

/// The whole number that `data` spells, as `10`, `"10"` and `10.0` all do.
pub(super) fn whole_number(data: &Data) -> Option<Json> {
    let text = data.text()?.trim();
    let digits = text.split_once('.').filter(|(_, zeros)| zeros.bytes().all(|digit| digit == b'0'));
    // A spreadsheet may write `1.2E+03`. Past 15 digits, such a number has been rounded.
    let scientific = || {
        text.parse::<f64>()
            .ok()
            .filter(|number| text.contains(['e', 'E']) && number.fract() == 0.0 && number.abs() < 1e15)
    };
    digits
        .map_or(text, |(whole, _)| whole)
        .parse()
        .ok()
        .or_else(|| Some(scientific()? as i128))
        .map(Value::Int)
}

/// `data` as if it had no quotes, so that `"0.5"` is a number and `"true"` a boolean.
pub(super) fn unquoted(data: &Data) -> Json {
    match data.text().filter(|text| !text.trim().is_empty()) {
        Some(text) => Data { span: data.span, kind: Kind::Scalar(text.trim().to_owned(), true) }.typed(),
        None => data.typed(),
    }
}

impl ValueReader<'_, '_> {
    pub fn field(&mut self, entry: &Entry, fields: &[Field]) -> Json {
        let name = names::normalize(&entry.key);
        match fields.iter().find(|field| field.name == name && !field.is_tested_text) {
            Some(field) => self.declared(&entry.value, &field.ty),
            None => entry.value.typed(),
        }
    }

    /// Binding checks a value against a declared type, so nothing is reported here.
    fn declared(&mut self, data: &Data, ty: &Type) -> Json {
        match (&data.kind, ty.required()) {
            (Kind::List(items), Type::List(item) | Type::Vec(item)) => {
                items.iter().map(|each| self.declared(each, item)).collect()
            }
            (Kind::Map(entries), Type::Map(item)) => {
                Value::map(entries.iter().map(|entry| (entry.key.clone(), self.declared(&entry.value, item))))
            }
            (Kind::Map(entries), Type::Struct(named)) => {
                Value::map(entries.iter().map(|entry| (entry.key.clone(), self.field(entry, &named.fields))))
            }
            // Text keeps its spelling, so that `1.50` and `no` are as they were written.
            (_, Type::Str | Type::Untrusted | Type::String | Type::Display | Type::Enum(_)) => data.spelt(),
            (_, Type::Int(_)) => whole_number(data).unwrap_or_else(|| data.typed()),
            (_, Type::Own(own)) => self.rust(data, &own.site.shape),
            _ => data.typed(),
        }
    }

    fn rust(&mut self, data: &Data, shape: &Shape) -> Json {
        match (shape, &data.kind) {
            (Shape::Unknown, _) => data.typed(),
            _ if data.is_null() => Value::None,
            (Shape::Option(inner), _) => self.rust(data, inner),
            (Shape::Scalar(ty), _) => {
                let value = self.declared(data, ty);
                coerce(value, ty).unwrap_or_else(|| self.mistyped(data, &format!("`{ty}`")))
            }
            (Shape::List(item) | Shape::Set(item), Kind::List(items)) => {
                items.iter().map(|each| self.rust(each, item)).collect()
            }
            (Shape::Map(_, item), Kind::Map(entries)) => {
                Value::map(entries.iter().map(|entry| (entry.key.clone(), self.rust(&entry.value, item))))
            }
            (Shape::Tuple(shapes), Kind::List(items)) if shapes.len() == items.len() => {
                items.iter().zip(shapes).map(|(each, shape)| self.rust(each, shape)).collect()
            }
            (Shape::List(_) | Shape::Set(_), _) => self.mistyped(data, "a list"),
            (Shape::Map(..), _) => self.mistyped(data, "a map"),
            (Shape::Tuple(shapes), _) => self.mistyped(data, &format!("a list of {}", shapes.len())),
            (Shape::Named(..), kind) => match shape.definition().filter(|ty| ty.layout != Layout::Unknown) {
                Some(ty) if matches!(kind, Kind::Scalar(..)) && self.type_uses.printed.contains(&ty.name) => {
                    data.typed()
                }
                Some(ty) if ty.is_enum => self.variant(data, &ty),
                Some(ty) => self.members(data, &ty.fields, &ty),
                None => data.typed(),
            },
        }
    }

    fn variant(&mut self, data: &Data, ty: &Definition) -> Json {
        let Some((variant, _)) = ty.variant(&data.spelt()) else {
            let is_method = |entry: &Entry| {
                ty.methods.iter().any(|method| entry.key.trim_end_matches("()") == method.name)
            };
            if data.entries().iter().any(is_method) {
                return data.typed();
            }
            let tag = if let Layout::Tagged { tag, .. } = &ty.layout {
                data.get(tag).and_then(Data::text)
            } else {
                None
            };
            let name =
                tag.or(data.text()).or(data.entries().first().map(|entry| &*entry.key)).unwrap_or_default();
            let help = names::hint(name, ty.variants.iter().map(|variant| variant.key.as_str()));
            self.reader.raise(data.span, format!("`{}` has no variant `{name}`", ty.name), help);
            return Value::None;
        };
        let payload = match (&ty.layout, data.entries()) {
            (Layout::Tagged { tag, content: None }, entries) if data.get(tag).is_some() => {
                let others = entries.iter().filter(|entry| entry.key != *tag).cloned().collect();
                Some(Data { span: data.span, kind: Kind::Map(others) })
            }
            (Layout::Tagged { tag, content: Some(key) }, _) if data.get(tag).is_some() => {
                data.get(key).cloned()
            }
            (_, entries) => entries.first().map(|entry| entry.value.clone()),
        };
        match payload.filter(|_| !variant.fields.is_empty()) {
            Some(payload) => ty.tagged(variant, self.members(&payload, &variant.fields, ty)),
            None => data.spelt(),
        }
    }

    /// The fields of a struct or a variant, as serde writes them.
    fn members(&mut self, data: &Data, fields: &[Member], ty: &Definition) -> Json {
        let find = |members: &'_ [Member], key: &str| {
            members
                .iter()
                .position(|member| member.key == key || names::is_same_in_any_case(&member.name, key))
        };
        let is_method = |entry: &Entry| find(&ty.methods, entry.key.trim_end_matches("()")).is_some();
        match (fields, &data.kind) {
            ([first, ..], Kind::Map(entries)) if first.name == "0" && entries.iter().any(is_method) => {
                data.typed()
            }
            ([only], _) if only.name == "0" => self.newtype(data, &only.shape),
            ([first, ..], _) if first.name == "0" => {
                self.rust(data, &Shape::Tuple(fields.iter().map(|field| field.shape.clone()).collect()))
            }
            (_, Kind::Map(entries)) => {
                let is_absent =
                    |at: &usize| entries.iter().all(|entry| find(fields, &entry.key) != Some(*at));
                let absent: Vec<&str> =
                    (0..fields.len()).filter(is_absent).map(|at| fields[at].key.as_str()).collect();
                let is_written = |field: &&Member| {
                    !field.is_skipped
                        && !field.is_skipped_if_empty
                        && !matches!(field.shape, Shape::Option(_))
                };
                let missing =
                    fields.iter().filter(is_written).find(|field| absent.contains(&field.key.as_str()));
                if let Some(field) = missing.filter(|_| self.type_uses.serialized.contains(&ty.name)) {
                    self.missing_field = Some(format!("{}.{}", ty.name, field.name));
                }
                let value = |entry: &Entry| {
                    let method =
                        find(&ty.methods, entry.key.trim_end_matches("()")).map(|at| &ty.methods[at]);
                    let member = find(fields, &entry.key).map(|at| &fields[at]).or(method);
                    // Any other key may be one that `Deref` or a trait gives.
                    if let Some(near) = names::closest_within(&entry.key, absent.iter().copied(), 1)
                        .filter(|_| member.is_none())
                    {
                        let message = format!("`{}` has no field `{}`", ty.name, entry.key);
                        self.reader.raise(entry.key_span, message, format!("did you mean `{near}`?"));
                    }
                    (
                        entry.key.clone(),
                        member.map_or_else(
                            || entry.value.typed(),
                            |member| self.rust(&entry.value, &member.shape),
                        ),
                    )
                };
                Value::map(entries.iter().map(value))
            }
            _ => data.typed(),
        }
    }

    /// A newtype takes none of the data, so one that holds itself would never end.
    fn newtype(&mut self, data: &Data, content: &Shape) -> Json {
        let mut shape = content.clone();
        for _ in 0..prompt_core::limits::NESTING {
            match shape
                .unwrapped()
                .definition()
                .filter(|ty| ty.layout == Layout::Usual)
                .map(|ty| ty.fields)
                .as_deref()
            {
                Some([only]) if only.name == "0" => shape = only.shape.clone(),
                _ => return self.rust(data, &shape),
            }
        }
        data.typed()
    }

    fn mistyped(&mut self, data: &Data, wanted: &str) -> Json {
        let found: String = data.typed().to_json().chars().take(40).collect();
        self.reader.raise(
            data.span,
            format!("the Rust type here is {wanted}, which {found} is not"),
            "correct the value",
        );
        Value::None
    }
}
