//! From a fitted value to a Rust one.

use std::collections::BTreeMap;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::compiled::Compiled;
use crate::fit::{Fitted, Fitter, Path};
use crate::scan::tape::Tokens;

/// `None` only if the type was not generated from the schema.
pub trait Build: Sized {
    fn build(value: Fitted<'_>) -> Option<Self>;
}

/// The values of a struct's fields, in turn.
#[derive(Debug)]
pub struct Fields<'s>(std::vec::IntoIter<Fitted<'s>>);

impl<'s> Fitted<'s> {
    #[inline]
    pub fn fields(self) -> Option<Fields<'s>> {
        if let Self::Struct(_, values) = self { Some(Fields(values.into_vec().into_iter())) } else { None }
    }

    #[inline]
    pub fn arm(self) -> Option<(usize, Self)> {
        if let Self::Arm(at, value) = self { Some((at, *value)) } else { None }
    }

    #[inline]
    pub fn choice(&self) -> Option<usize> {
        if let Self::Choice(at, _) = self { Some(*at) } else { None }
    }
}

impl Fields<'_> {
    #[inline]
    pub fn take<T: Build>(&mut self) -> Option<T> {
        T::build(self.0.next()?)
    }

    #[inline]
    pub fn take_or<T: Build>(&mut self, default: fn() -> T) -> Option<T> {
        match self.0.next()? {
            Fitted::Absent => Some(default()),
            value => T::build(value),
        }
    }

    /// Passes a union's tag, which the variant stands for.
    #[inline]
    pub fn skip(&mut self) {
        self.0.next();
    }
}

macro_rules! builds {
    ($($($ty:ty),*: $pattern:pat => $built:expr;)*) => {$($(
        impl Build for $ty {
            #[inline]
            fn build(value: Fitted<'_>) -> Option<Self> {
                if let $pattern = value { $built } else { None }
            }
        }
    )*)*};
}

builds! {
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, isize: Fitted::Integer(number) => number.try_into().ok();
    i128: Fitted::Integer(number) => Some(number);
    f32: Fitted::Float(number) => Some(number as f32);
    f64: Fitted::Float(number) => Some(number);
    bool: Fitted::Bool(flag) => Some(flag);
    String: Fitted::Text(text) => Some(text);
    (): Fitted::Null => Some(());
}

impl Build for serde_json::Value {
    fn build(value: Fitted<'_>) -> Option<Self> {
        value.given().ok()
    }
}

impl<T: Build> Build for Option<T> {
    #[inline]
    fn build(value: Fitted<'_>) -> Option<Self> {
        if matches!(value, Fitted::Absent | Fitted::Null) { Some(None) } else { T::build(value).map(Some) }
    }
}

impl<T: Build> Build for Box<T> {
    fn build(value: Fitted<'_>) -> Option<Self> {
        T::build(value).map(Self::new)
    }
}

impl<T: Build> Build for Vec<T> {
    fn build(value: Fitted<'_>) -> Option<Self> {
        let Fitted::List(items) = value else { return None };
        let mut built = Self::with_capacity(items.len());
        for item in items {
            built.push(T::build(item)?);
        }
        Some(built)
    }
}

impl<T: Build> Build for BTreeMap<String, T> {
    fn build(value: Fitted<'_>) -> Option<Self> {
        let Fitted::Map(entries) = value else { return None };
        entries.into_iter().map(|(key, value)| Some((key, T::build(value)?))).collect()
    }
}

/// `Deserialize` for the shape `id`. Serde's untagged enums take the first arm that will do, and drop
/// the keys that it lacks, so a union is read as the parser reads it.
pub fn deserialize<'de, T: Build, D: Deserializer<'de>>(
    deserializer: D,
    compiled: &Compiled,
    id: usize,
) -> Result<T, D::Error> {
    let source = serde_json::Value::deserialize(deserializer)?.to_string();
    let mut fitter = Fitter::new(compiled, source.len());
    let built = crate::scan::read_whole(&source).and_then(|(tape, _)| {
        let tokens = Tokens { tape: &tape, source: &source };
        T::build(fitter.fit(tokens.get(0)?, id, &Path::Root)?)
    });
    built.filter(|_| !fitter.gave_up).ok_or_else(|| {
        D::Error::custom(
            fitter.problems.first().map_or("the value is nested too deeply".to_owned(), ToString::to_string),
        )
    })
}

/// `Serialize` for a choice that is no text, given as JSON.
pub fn serialize_choice<S: Serializer>(json: &str, serializer: S) -> Result<S::Ok, S::Error> {
    json.parse::<serde_json::Value>().map_err(serde::ser::Error::custom)?.serialize(serializer)
}
