//! Any `Serialize` as a [`Value`], shaped as `serde_json` would write it.
//!
//! Going through `serde_json` would lose the order of fields, or keep that of a hash map, which
//! differs on every run.

use std::borrow::Cow;

use serde::ser::{self, Serialize};
use serde_json::Error;

use crate::Value;
use crate::value::scalar::AsScalar as _;

type Outcome = Result<Value<'static>, Error>;

/// `value` as serde describes it.
pub fn from_serde(value: &(impl Serialize + ?Sized)) -> Outcome {
    value.serialize(Serializer::<false>)
}

/// With `IS_FOR_ORDER`, the result is only a key to sort by, in which a variant is its position.
struct Serializer<const IS_FOR_ORDER: bool>;

impl<const IS_FOR_ORDER: bool> Serializer<IS_FOR_ORDER> {
    fn variant(position: u32, name: &'static str, content: Option<Value<'static>>) -> Value<'static> {
        match content {
            _ if IS_FOR_ORDER => Value::from([position.into(), Value::from(content)]),
            Some(content) => Value::map([(name, content)]),
            None => name.into(),
        }
    }
}

/// A list or a map under construction.
#[derive(Default)]
struct Parts<const IS_FOR_ORDER: bool> {
    /// That of the variant.
    position: u32,
    /// The variant or struct that they belong to.
    name: &'static str,
    keys: Vec<Value<'static>>,
    values: Vec<Value<'static>>,
}

impl<const IS_FOR_ORDER: bool> Parts<IS_FOR_ORDER> {
    fn of_variant(position: u32, name: &'static str) -> Result<Self, Error> {
        Ok(Self { position, name, ..Self::default() })
    }

    fn in_variant(self, content: fn(Self) -> Outcome) -> Outcome {
        Ok(Serializer::<IS_FOR_ORDER>::variant(self.position, self.name, Some(content(self)?)))
    }

    fn named(name: &'static str) -> Result<Self, Error> {
        Ok(Self { name, ..Self::default() })
    }

    fn map(self) -> Outcome {
        let key = |key: Value<'static>| match key {
            Value::None | Value::List(_) | Value::Map(_) => {
                Err(ser::Error::custom("a map's key must be text or a number"))
            }
            key => Ok(Cow::Owned(key.scalar().printed().into_owned())),
        };
        self.keys
            .into_iter()
            .zip(self.values)
            .map(|(name, value)| Ok((key(name)?, value)))
            .collect::<Result<_, _>>()
            .map(Value::Map)
    }
}

/// Serde hands a collection over whole, so its type tells whether its order means anything.
fn is_hashed<T>() -> bool {
    let name = std::any::type_name::<T>().split('<').next().unwrap_or_default();
    name.ends_with("::HashMap") || name.ends_with("::HashSet")
}

/// `items` in the order in which a template loops over them, if `C` is a collection with none of its own.
fn ordered<C: IntoIterator>(items: C, key: impl Fn(&C::Item) -> Outcome) -> Result<Vec<C::Item>, Error> {
    if !is_hashed::<C>() {
        return Ok(items.into_iter().collect());
    }
    let mut keyed: Vec<_> =
        items.into_iter().map(|item| Ok((key(&item)?, item))).collect::<Result<_, Error>>()?;
    keyed.sort_by(|(a, _), (b, _)| a.order(b));
    Ok(keyed.into_iter().map(|(_, item)| item).collect())
}

macro_rules! scalars {
    ($($method:ident($ty:ty)),*) => {$(
        fn $method(self, value: $ty) -> Outcome {
            Ok(value.scalar().to_value())
        }
    )*};
}

impl<const IS_FOR_ORDER: bool> ser::Serializer for Serializer<IS_FOR_ORDER> {
    type Ok = Value<'static>;
    type Error = Error;
    type SerializeSeq = Parts<IS_FOR_ORDER>;
    type SerializeTuple = Parts<IS_FOR_ORDER>;
    type SerializeTupleStruct = Parts<IS_FOR_ORDER>;
    type SerializeTupleVariant = Parts<IS_FOR_ORDER>;
    type SerializeMap = Parts<IS_FOR_ORDER>;
    type SerializeStruct = Parts<IS_FOR_ORDER>;
    type SerializeStructVariant = Parts<IS_FOR_ORDER>;

    scalars! {
        serialize_bool(bool), serialize_i8(i8), serialize_i16(i16), serialize_i32(i32), serialize_i64(i64),
        serialize_i128(i128), serialize_u8(u8), serialize_u16(u16), serialize_u32(u32), serialize_u64(u64),
        serialize_u128(u128), serialize_f32(f32), serialize_f64(f64), serialize_str(&str)
    }

    fn serialize_char(self, value: char) -> Outcome {
        Ok(value.to_string().into())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Outcome {
        Ok(bytes.iter().copied().collect())
    }

    fn serialize_none(self) -> Outcome {
        Ok(Value::None)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Outcome {
        Ok(Value::None)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Outcome {
        Ok(Value::None)
    }

    fn serialize_unit_variant(self, _: &'static str, position: u32, variant: &'static str) -> Outcome {
        Ok(Self::variant(position, variant, None))
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Outcome {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        position: u32,
        variant: &'static str,
        value: &T,
    ) -> Outcome {
        Ok(Self::variant(position, variant, Some(value.serialize(self)?)))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Parts<IS_FOR_ORDER>, Error> {
        Parts::named("")
    }

    fn serialize_tuple(self, _: usize) -> Result<Parts<IS_FOR_ORDER>, Error> {
        Parts::named("")
    }

    fn serialize_tuple_struct(self, name: &'static str, _: usize) -> Result<Parts<IS_FOR_ORDER>, Error> {
        Parts::named(name)
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        position: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Parts<IS_FOR_ORDER>, Error> {
        Parts::of_variant(position, variant)
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Parts<IS_FOR_ORDER>, Error> {
        Parts::named("")
    }

    fn serialize_struct(self, name: &'static str, _: usize) -> Result<Parts<IS_FOR_ORDER>, Error> {
        Parts::named(name)
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        position: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Parts<IS_FOR_ORDER>, Error> {
        Parts::of_variant(position, variant)
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Outcome {
        let items = ordered(items, |item| item.serialize(Serializer::<true>))?;
        items.iter().map(|item| item.serialize(Self)).collect()
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(self, entries: I) -> Outcome {
        let entry = |(key, value): (K, V)| Ok((key.serialize(Self)?, value.serialize(Self)?));
        let entries = ordered(entries, |(key, _)| key.serialize(Serializer::<true>))?;
        let (keys, values) = entries.into_iter().map(entry).collect::<Result<_, Error>>()?;
        Parts::<IS_FOR_ORDER> { keys, values, ..Parts::default() }.map()
    }
}

macro_rules! collectors {
    ($($name:ident::$add:ident($($key:ident)?), $parts:ident => $end:expr;)*) => {$(
        impl<const IS_FOR_ORDER: bool> ser::$name for Parts<IS_FOR_ORDER> {
            type Ok = Value<'static>;
            type Error = Error;

            fn $add<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<(), Error> {
                $(self.keys.push($key.into());)?
                value.serialize(Serializer::<IS_FOR_ORDER>).map(|value| self.values.push(value))
            }

            fn end(self) -> Outcome {
                let $parts = self;
                $end
            }
        }
    )*};
}

collectors! {
    SerializeSeq::serialize_element(), parts => Ok(Value::List(parts.values));
    SerializeTuple::serialize_element(), parts => Ok(Value::List(parts.values));
    SerializeTupleStruct::serialize_field(), parts => Ok(Value::List(parts.values));
    SerializeTupleVariant::serialize_field(), parts => parts.in_variant(|parts| Ok(Value::List(parts.values)));
    SerializeStructVariant::serialize_field(key), parts => parts.in_variant(Self::map);
    SerializeStruct::serialize_field(key), parts => match &parts.values[..] {
        // This is how `serde_json` passes on a raw value, or a number of any precision.
        [Value::Text(json)] if parts.name.starts_with("$serde_json::") => Value::from_json(json),
        _ => parts.map(),
    };
}

impl<const IS_FOR_ORDER: bool> ser::SerializeMap for Parts<IS_FOR_ORDER> {
    type Ok = Value<'static>;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        key.serialize(Serializer::<IS_FOR_ORDER>).map(|key| self.keys.push(key))
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        ser::SerializeSeq::serialize_element(self, value)
    }

    fn end(self) -> Outcome {
        self.map()
    }
}
