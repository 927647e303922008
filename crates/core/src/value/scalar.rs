//! What a single value means in a test or a comparison, for both back ends.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;
use std::path::Path;

use crate::Value;
use crate::output::writer::Writer;

/// What a `display` field refers to. Every `Display + Sync` type has this trait.
pub trait Displayable: fmt::Display + Sync {}

impl<T: fmt::Display + Sync> Displayable for T {}

impl fmt::Debug for dyn Displayable + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(&self.to_string(), f)
    }
}

impl PartialEq for dyn Displayable + '_ {
    fn eq(&self, other: &Self) -> bool {
        self.to_string() == other.to_string()
    }
}

#[derive(Clone, Copy)]
pub enum Scalar<'a> {
    None,
    Bool(bool),
    Int(i128),
    U128(u128),
    F32(f32),
    F64(f64),
    Text(&'a str),
    Path(&'a Path),
    Shown(&'a dyn fmt::Display),
}

impl fmt::Debug for Scalar<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_value().fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
}

impl Comparison {
    pub fn is_equality(self) -> bool {
        matches!(self, Self::Eq | Self::Ne)
    }
}

impl<'a> Scalar<'a> {
    #[inline]
    pub fn text(self) -> Option<&'a str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// A `u128` past `i128::MAX` saturates.
    #[inline]
    pub fn integer(self) -> Option<i128> {
        match self {
            Self::Int(number) => Some(number),
            Self::U128(_) => Some(i128::MAX),
            _ => None,
        }
    }

    /// The text that it prints as.
    pub fn printed(self) -> Cow<'a, str> {
        self.text().map(Cow::Borrowed).unwrap_or_else(|| {
            let mut out = Writer::new(String::new());
            out.print(self);
            out.finish().into()
        })
    }

    /// Its text, if it is text or a value that stands for some.
    #[inline]
    pub fn wording(self) -> Option<Cow<'a, str>> {
        matches!(self, Self::Text(_) | Self::Path(_) | Self::Shown(_)).then(|| self.printed())
    }

    /// This value, owning its text.
    pub fn to_value(self) -> Value<'static> {
        match self {
            Self::None => Value::None,
            Self::Bool(flag) => Value::Bool(flag),
            Self::Int(number) => Value::Int(number),
            Self::U128(number) => Value::U128(number),
            Self::F32(number) => Value::F32(number),
            Self::F64(number) => Value::F64(number),
            Self::Text(text) => text.to_owned().into(),
            Self::Path(_) | Self::Shown(_) => self.printed().into_owned().into(),
        }
    }

    /// This number or boolean, for any lifetime. Text is absent.
    #[inline]
    pub fn detached(self) -> Scalar<'static> {
        match self {
            Self::Bool(flag) => Scalar::Bool(flag),
            Self::Int(number) => Scalar::Int(number),
            Self::U128(number) => Scalar::U128(number),
            Self::F32(number) => Scalar::F32(number),
            Self::F64(number) => Scalar::F64(number),
            Self::None | Self::Text(_) | Self::Path(_) | Self::Shown(_) => Scalar::None,
        }
    }

    /// This number as a count, or 0 if it is none.
    #[inline]
    pub fn count(self) -> usize {
        match self {
            Self::Int(number) => usize::try_from(number.max(0)).unwrap_or(usize::MAX),
            // A field of the user's own type may be any kind of number.
            other => other.float().map_or(0, |number| number as usize),
        }
    }

    #[inline]
    pub fn is_true(self) -> bool {
        match self {
            Self::None => false,
            Self::Bool(flag) => flag,
            Self::Int(number) => number != 0,
            Self::F32(number) => number != 0.0,
            Self::F64(number) => number != 0.0,
            Self::Text(text) => !text.is_empty(),
            Self::U128(_) | Self::Path(_) | Self::Shown(_) => true,
        }
    }

    #[inline]
    pub fn is_defined(self) -> bool {
        !matches!(self, Self::None)
    }

    #[inline]
    pub fn or(self, fallback: Self) -> Self {
        if self.is_defined() { self } else { fallback }
    }

    /// The number of characters in text.
    #[inline]
    pub fn length(self) -> usize {
        self.text().map_or(0, |text| text.chars().count())
    }

    #[inline]
    pub fn contains(self, part: Scalar<'_>) -> bool {
        self.text().zip(part.wording()).is_some_and(|(text, part)| text.contains(&*part))
    }

    #[inline]
    pub fn compare(self, comparison: Comparison, other: Scalar<'_>) -> bool {
        let order = self.order(other);
        match comparison {
            Comparison::Eq => order == Some(Ordering::Equal),
            Comparison::Ne => order != Some(Ordering::Equal),
            Comparison::Lt => order.is_some_and(Ordering::is_lt),
            Comparison::Le => order.is_some_and(Ordering::is_le),
            Comparison::Gt => order.is_some_and(Ordering::is_gt),
            Comparison::Ge => order.is_some_and(Ordering::is_ge),
        }
    }

    #[inline]
    fn order(self, other: Scalar<'_>) -> Option<Ordering> {
        match (self, other) {
            (Self::None, Scalar::None) => Some(Ordering::Equal),
            (Self::Bool(a), Scalar::Bool(b)) => Some(a.cmp(&b)),
            (Self::Int(a), Scalar::Int(b)) => Some(a.cmp(&b)),
            (Self::U128(a), Scalar::U128(b)) => Some(a.cmp(&b)),
            (Self::U128(_), Scalar::Int(_)) => Some(Ordering::Greater),
            (Self::Int(_), Scalar::U128(_)) => Some(Ordering::Less),
            (Self::Text(a), Scalar::Text(b)) => Some(a.cmp(b)),
            (Self::Path(_) | Self::Shown(_), _) | (_, Scalar::Path(_) | Scalar::Shown(_)) => {
                Some(self.wording()?.cmp(&other.wording()?))
            }
            // At the narrower precision, so that an `f32` of 0.1 equals the literal 0.1.
            (Self::F32(a), Scalar::F64(b)) => a.partial_cmp(&(b as f32)),
            (Self::F64(a), Scalar::F32(b)) => (a as f32).partial_cmp(&b),
            _ => self.float()?.partial_cmp(&other.float()?),
        }
    }

    #[inline]
    pub fn float(self) -> Option<f64> {
        match self {
            Self::Int(number) => Some(number as f64),
            Self::U128(number) => Some(number as f64),
            Self::F32(number) => Some(number.into()),
            Self::F64(number) => Some(number),
            _ => None,
        }
    }

    /// The most bytes that printing takes. For a `display` value it is a guess.
    #[inline]
    pub fn size(self) -> usize {
        match self {
            Self::None => 0,
            Self::Bool(_) => 5,
            Self::Int(0..=0xFFFF_FFFF) => 10,
            Self::Int(_) | Self::U128(_) => 40,
            Self::Text(text) => text.len(),
            Self::Path(path) => path.as_os_str().len(),
            Self::Shown(_) => 128,
            // `Display` never uses an exponent, so extreme floats are long.
            Self::F32(_) | Self::F64(_) => match self.float().map(f64::abs) {
                Some(size) if size == 0.0 || (1e-9..1e24).contains(&size) => 32,
                _ => 330,
            },
        }
    }
}

pub trait AsScalar {
    fn scalar(&self) -> Scalar<'_>;
}

macro_rules! scalars {
    ($($($source:ty),+ : $value:ident => $result:expr;)*) => {$($(
        impl AsScalar for $source {
            #[inline]
            fn scalar(&self) -> Scalar<'_> {
                let $value = self;
                $result
            }
        }
    )+)*};
}

scalars! {
    u8, u16, u32, u64, usize, i8, i16, i32, i64, i128, isize: n => Scalar::Int(*n as _);
    u128: n => i128::try_from(*n).map_or(Scalar::U128(*n), Scalar::Int);
    bool: flag => Scalar::Bool(*flag);
    f32: n => Scalar::F32(*n);
    f64: n => Scalar::F64(*n);
    str, &str, String: text => Scalar::Text(text);
    &dyn Displayable: shown => Scalar::Shown(shown);
    Path, std::path::PathBuf: path => path.to_str().map_or(Scalar::Path(path), Scalar::Text);
    Value<'_>: value => match value {
        Value::Bool(flag) => Scalar::Bool(*flag),
        Value::Int(number) => Scalar::Int(*number),
        Value::U128(number) => Scalar::U128(*number),
        Value::F32(number) => Scalar::F32(*number),
        Value::F64(number) => Scalar::F64(*number),
        Value::Text(text) => Scalar::Text(text),
        Value::Object(object) => object.shown.scalar(),
        Value::None | Value::List(_) | Value::Map(_) => Scalar::None,
    };
}

/// The scalar in a place that may be absent.
#[inline]
pub fn maybe<T: AsScalar>(value: Option<&T>) -> Scalar<'_> {
    value.map_or(Scalar::None, T::scalar)
}
