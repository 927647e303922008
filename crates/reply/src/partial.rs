//! Values that grow while a reply streams.

use std::collections::BTreeMap;

use prompt_schema::{Id, Kind, Schema};
use serde_json::Value as Json;

use crate::build::Build;
use crate::fit::Fitted;

/// One step from a value to a part of it.
#[derive(Clone, Debug)]
pub enum Step {
    /// A field's position, and the shape of its struct.
    Field(usize, Id),
    Item(usize),
    /// A map's key.
    Key(Box<str>),
    /// A union's arm.
    Arm(usize),
}

impl Step {
    fn key<'k>(&'k self, schema: &'k Schema) -> Option<&'k str> {
        match self {
            Self::Field(at, id) => match &schema[*id].kind {
                Kind::Struct(shape) => Some(&shape.fields.get(*at)?.key),
                _ => None,
            },
            Self::Key(key) => Some(key),
            Self::Item(_) | Self::Arm(_) => None,
        }
    }
}

/// What has become known of the value at a path. To be told the same twice changes nothing.
#[derive(Clone, Copy, Debug)]
pub struct Event<'e> {
    pub(crate) part: Part<'e>,
    pub(crate) schema: &'e Schema,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Part<'e> {
    List,
    Object,
    /// All of a string so far.
    Text(&'e str),
    /// Any other scalar, or a value that has no shape.
    Whole(&'e Fitted<'e>),
}

pub trait Partial: Sized {
    /// The value, from the first event at or inside it.
    fn begin(path: &[Step], event: Event<'_>) -> Option<Self>;

    fn grow(&mut self, _path: &[Step], _event: Event<'_>) {}
}

/// `begin` for a type that starts empty.
pub fn begun<T: Partial + Default>(path: &[Step], event: Event<'_>) -> Option<T> {
    let mut value = T::default();
    value.grow(path, event);
    Some(value)
}

impl Event<'_> {
    /// `begin` for a type that is shown only once it is whole.
    pub fn whole<T: Build>(self) -> Option<T> {
        if let Part::Whole(value) = self.part { T::build(value.clone()) } else { None }
    }
}

macro_rules! whole {
    ($($ty:ty),*) => {$(
        impl Partial for $ty {
            #[inline]
            fn begin(_: &[Step], event: Event<'_>) -> Option<Self> {
                event.whole()
            }
        }
    )*};
}

whole!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64, bool, ());

impl Partial for String {
    #[inline]
    fn begin(path: &[Step], event: Event<'_>) -> Option<Self> {
        // Most texts arrive in a few chunks, and with this much room are never moved.
        let mut text = Self::with_capacity(56);
        text.grow(path, event);
        Some(text)
    }

    #[inline]
    fn grow(&mut self, _: &[Step], event: Event<'_>) {
        if let Part::Text(text) = event.part {
            self.push_str(text.get(self.len()..).unwrap_or_default());
        }
    }
}

impl<T: Partial> Partial for Option<T> {
    fn begin(path: &[Step], event: Event<'_>) -> Option<Self> {
        begun(path, event)
    }

    #[inline]
    fn grow(&mut self, path: &[Step], event: Event<'_>) {
        match (&mut *self, path, event.part) {
            (Some(value), ..) => value.grow(path, event),
            (None, [], Part::Whole(Fitted::Null)) => {}
            (None, ..) => *self = T::begin(path, event),
        }
    }
}

impl<T: Partial> Partial for Box<T> {
    fn begin(path: &[Step], event: Event<'_>) -> Option<Self> {
        T::begin(path, event).map(Self::new)
    }

    fn grow(&mut self, path: &[Step], event: Event<'_>) {
        T::grow(self, path, event);
    }
}

impl<T: Partial> Partial for Vec<T> {
    fn begin(path: &[Step], event: Event<'_>) -> Option<Self> {
        begun(path, event)
    }

    #[inline]
    fn grow(&mut self, path: &[Step], event: Event<'_>) {
        let [Step::Item(at), rest @ ..] = path else { return };
        if *at == self.len() {
            self.extend(T::begin(rest, event));
        } else if let Some(item) = self.get_mut(*at) {
            item.grow(rest, event);
        }
    }
}

impl<T: Partial> Partial for BTreeMap<String, T> {
    fn begin(path: &[Step], event: Event<'_>) -> Option<Self> {
        begun(path, event)
    }

    fn grow(&mut self, path: &[Step], event: Event<'_>) {
        let [Step::Key(key), rest @ ..] = path else { return };
        match self.get_mut(&**key) {
            Some(value) => value.grow(rest, event),
            None => self.extend(T::begin(rest, event).map(|value| (key.to_string(), value))),
        }
    }
}

impl Partial for Json {
    fn begin(path: &[Step], event: Event<'_>) -> Option<Self> {
        begun(path, event)
    }

    fn grow(&mut self, path: &[Step], event: Event<'_>) {
        if self.is_null() {
            *self = match (path.first(), event.part) {
                (Some(Step::Arm(_)), _) => Self::Null,
                (Some(Step::Item(_)), _) | (None, Part::List) => Self::Array(Vec::new()),
                (Some(Step::Field(..) | Step::Key(_)), _) | (None, Part::Object) => {
                    Self::Object(serde_json::Map::new())
                }
                (None, Part::Text(_)) => Self::String(String::new()),
                (None, Part::Whole(_)) => event.whole().unwrap_or_default(),
            };
        }
        match (self, path) {
            (value, [Step::Arm(_), rest @ ..]) => value.grow(rest, event),
            (Self::String(text), _) => text.grow(path, event),
            (Self::Array(items), _) => items.grow(path, event),
            (Self::Object(object), [step, rest @ ..]) => {
                let Some(key) = step.key(event.schema) else { return };
                match object.get_mut(key) {
                    Some(value) => value.grow(rest, event),
                    None => object.extend(Self::begin(rest, event).map(|value| (key.to_string(), value))),
                }
            }
            _ => {}
        }
    }
}
