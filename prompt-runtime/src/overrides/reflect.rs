//! A generated struct's fields as run-time values.

use crate::{Displayable, Value};

pub trait Reflect {
    fn value(&self) -> Value<'_>;
}

pub fn reflect<'a>(fields: &[(&'static str, &'a dyn Reflect)]) -> Value<'a> {
    Value::map(fields.iter().map(|(name, field)| (*name, field.value())))
}

macro_rules! convertible {
    ($($ty:ty),*) => {$(
        impl Reflect for $ty {
            fn value(&self) -> Value<'_> {
                self.into()
            }
        }
    )*};
}

convertible!(u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64, bool, &str, String);

impl Reflect for &dyn Displayable {
    fn value(&self) -> Value<'_> {
        self.to_string().into()
    }
}

impl<T: Reflect> Reflect for Option<T> {
    fn value(&self) -> Value<'_> {
        self.as_ref().map(T::value).into()
    }
}

impl<T: Reflect> Reflect for &[T] {
    fn value(&self) -> Value<'_> {
        self.iter().map(T::value).collect()
    }
}

/// An entry of a map, which the catalog also takes as a list of pairs.
impl<K: Reflect, T: Reflect> Reflect for (K, T) {
    fn value(&self) -> Value<'_> {
        [self.0.value(), self.1.value()].into()
    }
}

impl<T: Reflect> Reflect for Vec<T> {
    fn value(&self) -> Value<'_> {
        self.iter().map(T::value).collect()
    }
}
