//! A value that fits its schema, on its way to a Rust type.

use prompt_core::Value;
use prompt_schema::{Json, Struct};
use serde::ser::{Serialize, SerializeMap as _, Serializer};

/// With a tag of a whole word, a value is moved in aligned pieces, which is much quicker.
#[derive(Clone, Debug)]
#[repr(u64)]
pub enum Fitted<'s> {
    /// An optional field that was not given.
    Absent,
    Null,
    Bool(bool),
    Integer(i128),
    Float(f64),
    Text(String),
    /// The position of a choice, and its value.
    Choice(usize, &'s Json),
    List(Vec<Self>),
    Map(Vec<(String, Self)>),
    /// A value for each field, and then a `Map` of the other keys if the struct keeps them.
    Struct(&'s Struct, Box<[Self]>),
    /// The position of a union's arm.
    Arm(usize, Box<Self>),
}

/// A value as serde sees it.
#[derive(Clone, Copy)]
pub(crate) struct Written<'f, 's> {
    value: &'f Fitted<'s>,
    /// Whether it is written as its generated type would be: with defaults, and no null for an optional.
    is_as_built: bool,
}

impl<'s> Fitted<'s> {
    /// The value as the model gave it, once repaired. It fails for an integer of more than 64 bits.
    pub(crate) fn given(&self) -> serde_json::Result<serde_json::Value> {
        serde_json::to_value(Written { value: self, is_as_built: false })
    }

    pub(crate) fn as_built(&self) -> Written<'_, 's> {
        Written { value: self, is_as_built: true }
    }

    /// Whether the two would build the same value.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        match [self, other].map(|value| serde_json::to_value(value.as_built())) {
            [Ok(ours), Ok(theirs)] => ours == theirs,
            _ => format!("{self:?}") == format!("{other:?}"),
        }
    }
}

impl Serialize for Written<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let inner = |value| Written { value, ..*self };
        match self.value {
            Fitted::Absent | Fitted::Null => serializer.serialize_unit(),
            Fitted::Bool(flag) => flag.serialize(serializer),
            Fitted::Integer(number) => number.serialize(serializer),
            Fitted::Float(number) => number.serialize(serializer),
            Fitted::Text(text) => text.serialize(serializer),
            Fitted::Choice(_, Value::Text(text)) => text.serialize(serializer),
            Fitted::Choice(_, value) => serde_json::Value::from(*value).serialize(serializer),
            Fitted::List(items) => serializer.collect_seq(items.iter().map(inner)),
            Fitted::Map(entries) => {
                serializer.collect_map(entries.iter().map(|(key, value)| (key, inner(value))))
            }
            Fitted::Arm(_, value) => inner(value).serialize(serializer),
            Fitted::Struct(shape, values) => {
                let mut map = serializer.serialize_map(None)?;
                for (field, value) in shape.fields.iter().zip(values) {
                    match (value, &field.default) {
                        (Fitted::Absent, Some(default)) if self.is_as_built => {
                            map.serialize_entry(&*field.key, &serde_json::Value::from(default))?
                        }
                        (Fitted::Absent, _) => {}
                        (Fitted::Null, None) if self.is_as_built && !field.is_required => {}
                        _ => map.serialize_entry(&*field.key, &inner(value))?,
                    }
                }
                if let Some(Fitted::Map(others)) = values.get(shape.fields.len()) {
                    others.iter().try_for_each(|(key, value)| map.serialize_entry(key, &inner(value)))?;
                }
                map.end()
            }
        }
    }
}
