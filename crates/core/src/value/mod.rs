//! Values known only at run time.

#[cfg(feature = "json")]
mod deserialize;
#[cfg(feature = "json")]
mod json;
pub mod operation;
pub mod scalar;
#[cfg(feature = "json")]
mod serialize;
#[cfg(feature = "json")]
mod spelling;

use std::borrow::Cow;
use std::cmp::Ordering;

#[cfg(feature = "json")]
pub use serde::Serialize;

#[cfg(feature = "json")]
pub use self::serialize::from_serde;

use crate::output::writer::Writer;
use crate::value::scalar::AsScalar;

/// A value known only at run time, for [`Catalog`](crate::Catalog) and for frontmatter.
///
/// Text, numbers, booleans, options, vectors, slices and arrays all convert with `into()`. Use
/// [`Value::map`] for a struct.
///
/// ```
/// use prompt_runtime::Value;
///
/// let user = Value::map([("name", Value::from("Ada")), ("issues", vec![3, 17].into())]);
/// assert_eq!(user.to_json(), r#"{"name":"Ada","issues":[3,17]}"#);
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value<'a> {
    /// An absent optional.
    #[default]
    None,
    /// A boolean.
    Bool(bool),
    /// An integer.
    Int(i128),
    /// An integer above `i128::MAX`.
    U128(u128),
    /// A single-precision number, which prints with fewer digits than the same `f64`.
    F32(f32),
    /// A double-precision number.
    F64(f64),
    /// Text. It also serves for a number, a boolean or an enum that it spells.
    Text(Cow<'a, str>),
    /// A list.
    List(Vec<Value<'a>>),
    /// A struct's fields, in order.
    Map(Vec<(Cow<'a, str>, Value<'a>)>),
    #[doc(hidden)]
    Object(Box<Object<'a>>),
}

/// A value that answers for itself: a description of a Rust value, or one whose truth does not
/// follow from what it prints.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Object<'a> {
    pub shown: Value<'a>,
    pub is_true: bool,
    /// What each use gives, by `OwnOp::key`.
    pub members: Vec<(Cow<'static, str>, Value<'static>)>,
    /// Unless this is empty, the value has not been read yet. See `eval::lazy`.
    pub ticket: Vec<usize>,
}

impl<'a> Value<'a> {
    /// A struct, from its fields' names and values.
    pub fn map<K: Into<Cow<'a, str>>, V: Into<Self>>(fields: impl IntoIterator<Item = (K, V)>) -> Self {
        Self::Map(fields.into_iter().map(|(k, v)| (k.into(), v.into())).collect())
    }

    /// The value under `key`, if this is a map that has it.
    pub fn get(&self, key: &str) -> Option<&Self> {
        match self {
            Self::Map(fields) => fields.iter().find(|(k, _)| k == key).map(|(_, v)| v),
            _ => None,
        }
    }

    /// The text, if this is text.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The items, if this is a list.
    pub fn as_list(&self) -> Option<&[Self]> {
        match self {
            Self::List(items) => Some(items),
            _ => None,
        }
    }

    /// This value as compact JSON.
    pub fn to_json(&self) -> String {
        let mut out = Writer::new(String::new());
        self.write_json(&mut out);
        out.finish()
    }

    /// The order that a derived `Ord` gives the Rust values that these two stand for.
    pub(crate) fn order(&self, other: &Self) -> Ordering {
        fn in_turn<T>(a: &[T], b: &[T], order: impl Fn(&T, &T) -> Ordering) -> Ordering {
            a.iter()
                .zip(b)
                .map(|(a, b)| order(a, b))
                .find(|order| order.is_ne())
                .unwrap_or(a.len().cmp(&b.len()))
        }
        let rank = |value: &Self| match value {
            Self::None => 0,
            Self::Bool(_) => 1,
            Self::Int(_) => 2,
            Self::U128(_) => 3,
            Self::F32(_) | Self::F64(_) => 4,
            Self::Text(_) | Self::Object(_) => 5,
            Self::List(_) => 6,
            Self::Map(_) => 7,
        };
        match (self, other) {
            (Self::List(a), Self::List(b)) => in_turn(a, b, Self::order),
            (Self::Map(a), Self::Map(b)) => in_turn(a, b, |a, b| a.0.cmp(&b.0).then_with(|| a.1.order(&b.1))),
            (Self::Text(a), Self::Text(b)) => a.cmp(b),
            (Self::Int(a), Self::Int(b)) => a.cmp(b),
            (Self::U128(a), Self::U128(b)) => a.cmp(b),
            (Self::Bool(a), Self::Bool(b)) => a.cmp(b),
            _ => {
                let number = |value: &Self| value.scalar().float().unwrap_or_default();
                rank(self).cmp(&rank(other)).then(number(self).total_cmp(&number(other)))
            }
        }
    }

    /// This value with nothing borrowed, so that it can outlive what it was made from.
    pub fn into_static(self) -> Value<'static> {
        match self {
            Self::None => Value::None,
            Self::Bool(flag) => Value::Bool(flag),
            Self::Int(number) => Value::Int(number),
            Self::U128(number) => Value::U128(number),
            Self::F32(number) => Value::F32(number),
            Self::F64(number) => Value::F64(number),
            Self::Text(text) => text.into_owned().into(),
            Self::Object(object) => Value::Object(Box::new(Object {
                shown: object.shown.into_static(),
                is_true: object.is_true,
                members: object.members,
                ticket: object.ticket,
            })),
            Self::List(items) => items.into_iter().map(Self::into_static).collect(),
            Self::Map(fields) => {
                Value::map(fields.into_iter().map(|(key, value)| (key.into_owned(), value.into_static())))
            }
        }
    }

    /// This value as JSON, with each level indented by `width` more spaces.
    pub fn to_indented_json(&self, width: usize) -> String {
        let mut json = self.to_json();
        crate::filters::indent_json(&mut json, 0, width);
        json
    }

    #[doc(hidden)]
    pub fn write_json(&self, out: &mut Writer) {
        match self {
            Self::List(items) => {
                out.push("[");
                for (index, item) in items.iter().enumerate() {
                    out.separate(index, ",");
                    item.write_json(out);
                }
                out.push("]");
            }
            Self::Map(fields) => {
                out.push("{");
                for (index, (name, value)) in fields.iter().enumerate() {
                    out.separate(index, ",");
                    out.json(name.as_ref().scalar());
                    out.push(":");
                    value.write_json(out);
                }
                out.push("}");
            }

            scalar => out.json(scalar.scalar()),
        }
    }
}

macro_rules! conversions {
    ($($source:ty, $value:ident => $result:expr;)*) => {$(
        impl<'a> From<$source> for Value<'a> {
            #[inline]
            fn from($value: $source) -> Self {
                $result
            }
        }
    )*};
}

macro_rules! copied {
    ($($source:ty),* => $convert:expr) => {$(
        conversions! {
            $source, value => $convert(value as _);
            &'a $source, value => Self::from(*value);
        }
    )*};
}

copied!(u8, u16, u32, u64, usize, i8, i16, i32, i64, i128, isize => Self::Int);
copied!(u128 => |n: u128| i128::try_from(n).map_or(Self::U128(n), Self::Int));
copied!(bool => Self::Bool);
copied!(f32 => Self::F32);
copied!(f64 => Self::F64);

conversions! {
    &'a str, text => Self::Text(Cow::Borrowed(text));
    &'a &str, text => Self::Text(Cow::Borrowed(text));
    &'a String, text => Self::Text(Cow::Borrowed(text));
    String, text => Self::Text(Cow::Owned(text));
    Cow<'a, str>, text => Self::Text(text);

    &'a Value<'_>, value => match value {
        Value::None => Self::None,
        Value::Bool(flag) => Self::Bool(*flag),
        Value::Int(number) => Self::Int(*number),
        Value::U128(number) => Self::U128(*number),
        Value::F32(number) => Self::F32(*number),
        Value::F64(number) => Self::F64(*number),
        Value::Text(text) => Self::Text(Cow::Borrowed(text)),
        Value::List(items) => Self::List(borrowed_list(items)),
        Value::Map(fields) => Self::Map(borrowed_map(fields)),
        Value::Object(object) => Self::Object(object.clone()),
    };
}

// The recursion is kept here, so that converting a scalar can be inlined.
#[inline(never)]
fn borrowed_list<'a>(items: &'a [Value<'_>]) -> Vec<Value<'a>> {
    items.iter().map(Value::from).collect()
}

#[inline(never)]
fn borrowed_map<'a>(fields: &'a [(Cow<'_, str>, Value<'_>)]) -> Vec<(Cow<'a, str>, Value<'a>)> {
    fields.iter().map(|(name, value)| (name.as_ref().into(), value.into())).collect()
}

impl<'a, T: Into<Value<'a>>> From<Option<T>> for Value<'a> {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::None, Into::into)
    }
}

impl<'a, T: Into<Value<'a>>> FromIterator<T> for Value<'a> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}

impl<'a, T: Into<Value<'a>>> From<Vec<T>> for Value<'a> {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<'a, T: Into<Value<'a>>, const N: usize> From<[T; N]> for Value<'a> {
    fn from(items: [T; N]) -> Self {
        items.into_iter().collect()
    }
}

impl<'a, T: Into<Value<'a>> + Clone> From<&[T]> for Value<'a> {
    fn from(items: &[T]) -> Self {
        items.iter().cloned().collect()
    }
}

/// A JSON object that keeps its order.
#[macro_export]
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        $crate::Value::Map(vec![$(($key.into(), $crate::Value::from($value).into_static())),*])
    };
}
