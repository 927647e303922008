//! The `json` filter on any `Serialize`, and `serde_json::Value` as the data that it holds.

use std::borrow::Cow;

use prompt_core::Value;
use prompt_core::value::Serialize;
use prompt_core::value::operation::position;
use prompt_core::value::scalar::{AsScalar as _, Scalar};
use serde_json::Value as Json;

use super::scalars::Primitive;
use super::truth::Truth;
use super::{Answer, Optional, Probe, answer, kind};

type Entry<'a> = (Cow<'a, Json>, Cow<'a, Json>);

impl<O, T: Serialize + ?Sized> Probe<'_, O, T> {
    /// Rendering cannot fail, so a value that refuses to be JSON gives the reason in its place.
    pub fn serialized(self) -> Answer<T, kind::Fit, Value<'static>> {
        answer(
            prompt_core::value::from_serde(self.value)
                .unwrap_or_else(|cause| format!("[not JSON: {cause}]").into()),
        )
    }
}

impl Primitive for Json {
    type Kind = kind::Dynamic;

    fn primitive(&self) -> Scalar<'_> {
        match self {
            Self::String(text) => Scalar::Text(text),
            Self::Bool(_) | Self::Number(_) => Value::from(self).scalar().detached(),
            Self::Null | Self::Array(_) | Self::Object(_) => Scalar::Shown(self),
        }
    }
}

impl Truth for Json {
    fn is_true(&self) -> bool {
        match self {
            Self::Null => false,
            Self::Array(items) => !items.is_empty(),
            Self::Object(entries) => !entries.is_empty(),
            Self::Bool(_) | Self::Number(_) | Self::String(_) => self.primitive().is_true(),
        }
    }
}

impl Optional for Json {
    type Content = Self;

    fn content(&self) -> Option<&Self> {
        Some(self).filter(|value| !value.is_null())
    }
}

impl<'a, O> Probe<'a, O, Json> {
    pub fn at(self, key: Scalar<'_>) -> Answer<Json, kind::Fit, Option<&'a Json>> {
        answer(match self.value {
            Json::Array(items) => position(key, items.len()).map(|at| &items[at]),
            other => other.get(&*key.printed()),
        })
    }

    pub fn elements(self) -> Answer<Json, kind::Dynamic, &'a Json> {
        answer(self.value)
    }
}

impl<'a> Answer<Json, kind::Dynamic, &'a Json> {
    pub fn keyed(self) -> Answer<Json, kind::Map, Vec<Entry<'a>>> {
        let items =
            self.value.as_array().into_iter().flatten().enumerate().map(|(at, item)| (Json::from(at), item));
        let entries = self
            .value
            .as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| (Json::from(key.as_str()), value));
        answer(items.chain(entries).map(|(key, value)| (Cow::Owned(key), Cow::Borrowed(value))).collect())
    }

    pub fn entries(self) -> Answer<Json, kind::Map, Vec<Entry<'a>>> {
        self.keyed()
    }

    pub fn values(self) -> Answer<Json, kind::Map, Vec<Cow<'a, Json>>> {
        self.keyed().values()
    }

    pub fn keys(self) -> Answer<Json, kind::Map, Vec<Cow<'a, Json>>> {
        if self.value.is_array() { self.values() } else { self.keyed().keys() }
    }
}
