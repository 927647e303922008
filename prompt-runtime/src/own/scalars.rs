//! Printing and comparing.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use prompt_core::value::scalar::{AsScalar, Scalar};

use super::truth::Truth;
use super::{Answer, Pointer, Probe, Retry, answer, kind};

/// Numbers, booleans, text and paths, behind any pointers.
pub trait Primitive {
    type Kind;

    fn primitive(&self) -> Scalar<'_>;
}

macro_rules! primitives {
    ($($kind:ident: $($ty:ty),*;)*) => {$($(
        impl Primitive for $ty {
            type Kind = kind::$kind;

            #[inline]
            fn primitive(&self) -> Scalar<'_> {
                AsScalar::scalar(self)
            }
        }

        impl Truth for $ty {
            #[inline]
            fn is_true(&self) -> bool {
                self.primitive().is_true()
            }
        }
    )*)*};
}

primitives! {
    Number: u8, u16, u32, u64, u128, usize, i8, i16, i32, i64, i128, isize, f32, f64;
    Flag: bool;
    Text: str, String, Path, PathBuf;
}

impl<T: Pointer<Target: Primitive>> Primitive for T {
    type Kind = <T::Target as Primitive>::Kind;

    #[inline]
    fn primitive(&self) -> Scalar<'_> {
        (**self).primitive()
    }
}

impl<'a, O, T: Primitive + ?Sized> Probe<'a, O, T> {
    #[inline]
    pub fn printable(self) -> Scalar<'a> {
        self.value.primitive()
    }

    #[inline]
    pub fn scalar(self) -> Answer<T, T::Kind, Scalar<'a>> {
        answer(self.value.primitive())
    }

    /// Its text, which is absent for anything else.
    #[inline]
    pub fn text(self) -> Scalar<'a> {
        self.value.primitive().text().map_or(Scalar::None, Scalar::Text)
    }
}

impl<'a, O, T: Primitive<Kind = kind::Text> + ?Sized> Probe<'a, O, T> {
    /// Text as a list with no items, so that `length` and `in` can ask both ways.
    #[inline]
    pub fn unless_text(self) -> Probe<'a, O, [&'a str]> {
        Probe { original: self.original, value: &[] }
    }
}

impl<'a, O: Display, T: ?Sized> Retry<'a, O, T> {
    #[inline]
    pub fn or_shown(self) -> Answer<T, kind::Shown, Scalar<'a>> {
        answer(Scalar::Shown(self.0.original))
    }
}

impl<T: ?Sized, K, V> Answer<T, K, V> {
    #[inline]
    pub fn or_shown(self) -> Self {
        self
    }

    #[inline]
    pub fn or_iterated(self) -> Self {
        self
    }
}
