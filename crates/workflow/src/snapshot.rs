//! The results of steps. They stay JSON text, since a tree of small values takes many times the memory.

use std::fmt;

use prompt_core::limits;
use prompt_core::program::workflow::Step;
use serde::de::{DeserializeSeed, Deserializer, Error as _, MapAccess, SeqAccess, Visitor};
use serde_json::value::{RawValue, to_raw_value};

use crate::{Error, ErrorKind, Json};

const MOST_FAULTS: usize = 10;

pub(crate) fn too_large(what: &str) -> Error {
    let message = format!(
        "limit: {what} may have at most {} MiB and {} levels; send a summary",
        limits::FILE_BYTES >> 20,
        limits::NESTING
    );
    Error::new(ErrorKind::Limit, message)
}

/// `value` as text, if it is within the limits.
pub(crate) fn written(value: &Json, what: &str) -> Result<Box<RawValue>, Error> {
    let raw = Levels(limits::NESTING).deserialize(value).ok().and_then(|()| to_raw_value(value).ok());
    raw.filter(|raw| raw.get().len() <= limits::FILE_BYTES).ok_or_else(|| too_large(what))
}

/// `text` if it is JSON within the limits. It builds nothing.
pub(crate) fn checked<'t>(text: &'t str, what: &str) -> Result<&'t RawValue, Error> {
    if text.len() > limits::FILE_BYTES {
        return Err(too_large(what));
    }
    let read = Levels(limits::NESTING).deserialize(&mut serde_json::Deserializer::from_str(text));
    read.and_then(|()| serde_json::from_str(text)).map_err(|cause| match cause.is_data() {
        true => too_large(what),
        false => Error::new(ErrorKind::InvalidSnapshot, format!("cannot read {what}: {cause}")),
    })
}

pub(crate) fn parsed(raw: &RawValue) -> Option<Json> {
    serde_json::from_str(raw.get()).ok()
}

/// The JSON that `value` holds, if it is text that does.
pub(crate) fn held_in(value: &Json) -> Option<&RawValue> {
    checked(value.as_str()?, "").ok()
}

/// Whether `given` is the result that was recorded, perhaps as text that holds it.
pub(crate) fn is_repeat(recorded: &RawValue, given: &RawValue) -> bool {
    let is_equal = |(recorded, given): (Json, Json)| {
        recorded == given || held_in(&given).and_then(parsed) == Some(recorded)
    };
    recorded.get() == given.get() || parsed(recorded).zip(parsed(given)).is_some_and(is_equal)
}

/// What to record for `step`. Some clients send every result as text, so text that holds JSON is read as
/// that where the schema refuses the text, or speaks only of structure.
pub(crate) fn accepted(step: &Step, given: &RawValue) -> Result<Box<RawValue>, Error> {
    let Some(schema) =
        step.success_schema.as_deref().and_then(|text| serde_json::from_str::<Json>(text).ok())
    else {
        return Ok(given.to_owned());
    };
    let refusal = |faults: &[String]| {
        Error::new(
            ErrorKind::InvalidSnapshot,
            format!("the result of `{}` fails its `success_schema`: {}", step.id, faults.join("; ")),
        )
    };
    let validator = jsonschema::validator_for(&schema)
        .map_err(|cause| refusal(&[format!("the schema itself is invalid: {cause}")]))?;
    let faults_of = |value: &Json| -> Vec<String> {
        validator
            .iter_errors(value)
            .take(MOST_FAULTS)
            .map(|fault| format!("at `#{}`, {}", fault.instance_path(), fault.masked()))
            .collect()
    };
    let value = parsed(given).unwrap_or_default();
    let (mut kept, mut faults) = (given, faults_of(&value));
    let wants_structure = schema.get("type").is_none()
        && ["required", "properties", "items"].iter().any(|keyword| schema.get(keyword).is_some());
    if let Some(held) = held_in(&value)
        .filter(|held| !faults.is_empty() || (wants_structure && held.get().starts_with(['{', '['])))
    {
        (kept, faults) = (held, faults_of(&parsed(held).unwrap_or_default()));
    }
    if faults.is_empty() { Ok(kept.to_owned()) } else { Err(refusal(&faults)) }
}

/// Reads a value of at most this many levels, and keeps none of it.
#[derive(Clone, Copy)]
struct Levels(usize);

impl<'de> DeserializeSeed<'de> for Levels {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

macro_rules! scalars {
    ($($method:ident($($ty:ty)?)),*) => {$(
        fn $method<E>(self $(, _: $ty)?) -> Result<(), E> {
            Ok(())
        }
    )*};
}

impl<'de> Visitor<'de> for Levels {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    scalars!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64), visit_str(&str));

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let inner = Self(self.0.checked_sub(1).ok_or_else(|| A::Error::custom("too deep"))?);
        while items.next_element_seed(inner)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<(), A::Error> {
        let inner = Self(self.0.checked_sub(1).ok_or_else(|| A::Error::custom("too deep"))?);
        while entries.next_entry_seed(inner, inner)?.is_some() {}
        Ok(())
    }
}
