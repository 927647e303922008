//! serde for generated structs, without serde's derives.
//!
//! The derives run unoptimised, and write far more code than the struct has, so they would take most of each rebuild.
//! A struct gives its fields here as a nested pair, such as `(a, (b, ()))`, and gets what the derives would do.

use std::fmt;
use std::marker::PhantomData;

use serde::de::{self, DeserializeSeed, IgnoredAny, MapAccess, SeqAccess, Visitor};
use serde::ser::SerializeStruct;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

type Keys = &'static [&'static str];

/// Fields to write. One that is `None` is left out.
pub trait Written {
    fn count(&self) -> usize;
    fn write<S: SerializeStruct>(&self, out: &mut S, keys: Keys) -> Result<(), S::Error>;
}

impl Written for () {
    fn count(&self) -> usize {
        0
    }

    fn write<S: SerializeStruct>(&self, _: &mut S, _: Keys) -> Result<(), S::Error> {
        Ok(())
    }
}

impl<T: Serialize, Rest: Written> Written for (Option<&T>, Rest) {
    fn count(&self) -> usize {
        usize::from(self.0.is_some()) + self.1.count()
    }

    fn write<S: SerializeStruct>(&self, out: &mut S, keys: Keys) -> Result<(), S::Error> {
        match self.0 {
            Some(value) => out.serialize_field(keys[0], value)?,
            None => out.skip_field(keys[0])?,
        }
        self.1.write(out, &keys[1..])
    }
}

pub fn serialize_fields<S: Serializer>(
    serializer: S,
    name: &'static str,
    keys: Keys,
    fields: impl Written,
) -> Result<S::Ok, S::Error> {
    let mut out = serializer.serialize_struct(name, fields.count())?;
    fields.write(&mut out, keys)?;
    out.end()
}

/// `field`, unless it is absent.
pub fn unless<T>(field: &T, is_absent: bool) -> Option<&T> {
    (!is_absent).then_some(field)
}

/// Fields to read.
pub trait Read<'de>: Sized {
    /// The same pairs, with an `Option` round each field.
    type Slots: Default;
    fn fill<A: MapAccess<'de>>(
        slots: &mut Self::Slots,
        key: Key,
        keys: Keys,
        map: &mut A,
    ) -> Result<(), A::Error>;
    fn from_slots<E: de::Error>(slots: Self::Slots, keys: Keys) -> Result<Self, E>;
    fn from_items<A: SeqAccess<'de>>(items: &mut A, keys: Keys) -> Result<Self, A::Error>;
}

/// A field's position. Any other key has one past the last.
type Key = usize;

impl<'de> Read<'de> for () {
    type Slots = ();

    fn fill<A: MapAccess<'de>>(_: &mut (), _: Key, _: Keys, map: &mut A) -> Result<(), A::Error> {
        map.next_value::<IgnoredAny>().map(drop)
    }

    fn from_slots<E>((): (), _: Keys) -> Result<(), E> {
        Ok(())
    }

    fn from_items<A: SeqAccess<'de>>(_: &mut A, _: Keys) -> Result<(), A::Error> {
        Ok(())
    }
}

impl<'de, T: Deserialize<'de>, Rest: Read<'de>> Read<'de> for (T, Rest) {
    type Slots = (Option<T>, Rest::Slots);

    fn fill<A: MapAccess<'de>>(
        slots: &mut Self::Slots,
        key: Key,
        keys: Keys,
        map: &mut A,
    ) -> Result<(), A::Error> {
        match key.checked_sub(1) {
            Some(later) => Rest::fill(&mut slots.1, later, &keys[1..], map),
            None => slots
                .0
                .replace(map.next_value()?)
                .map_or(Ok(()), |_| Err(de::Error::duplicate_field(keys[0]))),
        }
    }

    fn from_slots<E: de::Error>((slot, rest): Self::Slots, keys: Keys) -> Result<Self, E> {
        Ok((or_absent(slot, keys[0])?, Rest::from_slots(rest, &keys[1..])?))
    }

    fn from_items<A: SeqAccess<'de>>(items: &mut A, keys: Keys) -> Result<Self, A::Error> {
        Ok((or_absent(items.next_element()?, keys[0])?, Rest::from_items(items, &keys[1..])?))
    }
}

/// A field that is absent is `None` if it is an `Option`, and otherwise an error.
fn or_absent<'de, T: Deserialize<'de>, E: de::Error>(slot: Option<T>, key: &'static str) -> Result<T, E> {
    slot.map_or_else(|| T::deserialize(Absent(key, PhantomData)), Ok)
}

struct Absent<E>(&'static str, PhantomData<E>);

impl<'de, E: de::Error> Deserializer<'de> for Absent<E> {
    type Error = E;

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, E> {
        Err(E::missing_field(self.0))
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, E> {
        visitor.visit_none()
    }

    serde::forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map struct enum identifier ignored_any
    }
}

struct KeyIn(Keys);

impl<'de> DeserializeSeed<'de> for KeyIn {
    type Value = Key;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Key, D::Error> {
        deserializer.deserialize_identifier(self)
    }
}

impl Visitor<'_> for KeyIn {
    type Value = Key;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("field identifier")
    }

    fn visit_u64<E>(self, position: u64) -> Result<Key, E> {
        Ok(usize::try_from(position).unwrap_or(usize::MAX))
    }

    fn visit_str<E: de::Error>(self, key: &str) -> Result<Key, E> {
        self.visit_bytes(key.as_bytes())
    }

    fn visit_bytes<E>(self, key: &[u8]) -> Result<Key, E> {
        Ok(self.0.iter().position(|known| known.as_bytes() == key).unwrap_or(self.0.len()))
    }
}

struct StructVisitor<F> {
    name: &'static str,
    keys: Keys,
    fields: PhantomData<F>,
}

impl<'de, F: Read<'de>> Visitor<'de> for StructVisitor<F> {
    type Value = F;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "struct {}", self.name)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<F, A::Error> {
        let mut slots = F::Slots::default();
        while let Some(key) = map.next_key_seed(KeyIn(self.keys))? {
            F::fill(&mut slots, key, self.keys, &mut map)?;
        }
        F::from_slots(slots, self.keys)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<F, A::Error> {
        F::from_items(&mut items, self.keys)
    }
}

pub fn deserialize_fields<'de, D: Deserializer<'de>, F: Read<'de>>(
    deserializer: D,
    name: &'static str,
    keys: Keys,
) -> Result<F, D::Error> {
    deserializer.deserialize_struct(name, keys, StructVisitor { name, keys, fields: PhantomData })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fields_are_read_as_the_derive_reads_them() {
        #[derive(Deserialize)]
        struct Derived {
            a: u8,
            #[serde(default)]
            b: Option<String>,
        }
        for json in [
            r#"{"a": 1}"#,
            r#"{"c": [], "b": "x", "a": 1}"#,
            r#"{"b": null}"#,
            r#"[1, "x"]"#,
            "[1]",
            r#"{"a": "1"}"#,
            "3",
        ] {
            let ours =
                deserialize_fields(&mut serde_json::Deserializer::from_str(json), "Derived", &["a", "b"]);
            let derived = serde_json::from_str(json).map(|Derived { a, b }| (a, (b, ())));
            assert_eq!(
                ours.map_err(|cause| cause.to_string()),
                derived.map_err(|cause| cause.to_string()),
                "{json}"
            );
        }
        let twice = deserialize_fields::<_, (u8, ())>(
            &mut serde_json::Deserializer::from_str(r#"{"a": 1, "a": 2}"#),
            "A",
            &["a"],
        );
        assert!(twice.unwrap_err().to_string().contains("duplicate field `a`"));
    }
}
