//! Values on their way to the user's functions, and from Rust to the evaluator.

use std::str::FromStr;

use prompt_core::Value;
use prompt_core::value::Object;
use prompt_core::value::scalar::Scalar;

use super::Probe;

/// What goes to a function other than by plain reference.
pub trait Argument {
    type Passed<'a>
    where
        Self: 'a;

    fn passed(&self) -> Self::Passed<'_>;
}

macro_rules! arguments {
    ($($($ty:ty),* => $passed:ty, $value:ident => $code:expr;)*) => {$($(
        impl Argument for $ty {
            type Passed<'a> = $passed;

            #[inline]
            fn passed(&self) -> Self::Passed<'_> {
                let $value = self;
                $code
            }
        }
    )*)*};
}

arguments! {
    u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64, bool => Self, value => *value;
    str, String => &'a str, text => text;
}

impl<'a, O, T: Argument + ?Sized> Probe<'a, O, T> {
    #[inline]
    pub fn argument(self) -> T::Passed<'a> {
        self.value.passed()
    }
}

/// A computed whole number, as near as its type allows.
#[inline]
pub fn integer<T: TryFrom<i128>>(number: Scalar<'_>, least: T, most: T) -> T {
    let number = number.integer().unwrap_or(0);
    T::try_from(number).unwrap_or(if number < 0 { least } else { most })
}

/// `value` as a number or boolean of the type of `_sample`, which may be a literal whose type is still open.
pub fn like<T: FromStr>(_sample: T, value: Scalar<'_>) -> Option<T> {
    value.printed().parse().ok()
}

/// What each use of a Rust value gives, or a ticket for it.
#[derive(Default)]
pub struct Members(Object<'static>);

impl Members {
    pub fn add(&mut self, key: &'static str, value: impl Into<Value<'static>>) {
        self.0.members.push((key.into(), value.into()));
    }

    pub fn finish(self) -> Value<'static> {
        Value::Object(Box::new(self.0))
    }
}

pub fn fields<const N: usize>(fields: [(&'static str, Value<'static>); N]) -> Value<'static> {
    Value::map(fields)
}

/// What `in` looks through: `text` if there is any, or else `parts`.
pub fn searched<'a>(text: Scalar<'_>, parts: impl Iterator<Item = Scalar<'a>>) -> Value<'static> {
    if text.is_defined() { text.to_value() } else { parts.map(Scalar::to_value).collect() }
}
