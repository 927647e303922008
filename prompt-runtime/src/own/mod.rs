//! How generated code reads the user's own types, of which it knows nothing.
//!
//! Rust prefers an inherent method to a trait's, but only if the bounds of its `impl` hold. So each
//! question is an inherent method of [`Probe`] for the types that can answer it, and a method of
//! [`Fallback`] for all others. An [`Answer`] has a kind among its type's parameters, and
//! `needs` turns the wrong kind into an error in our words. All this is settled at build time.

mod collections;
#[cfg(feature = "json")]
mod json;
mod needs;
mod passing;
mod scalars;
mod truth;

use std::borrow::Cow;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::rc::Rc;
use std::sync::Arc;

use prompt_core::Value;
use prompt_core::value::scalar::Scalar;

pub use self::passing::{Members, fields, integer, like, searched};

/// The sorts of [`Answer`].
pub mod kind {
    pub struct Number;
    pub struct Flag;
    pub struct Text;
    pub struct Shown;
    /// JSON, whose sort is known only at run time.
    pub struct Dynamic;
    pub struct List;
    pub struct Map;
    pub struct Fit;
    pub struct Unfit;
}

/// A value of type `O`, and the `T` behind its pointers.
pub struct Probe<'a, O, T: ?Sized> {
    original: &'a O,
    pub value: &'a T,
}

/// A probe that the first question did not fit, for a second.
pub struct Retry<'a, O, T: ?Sized>(Probe<'a, O, T>);

pub struct Answer<T: ?Sized, K, V> {
    pub value: V,
    about: PhantomData<fn(K, &T)>,
}

#[inline]
pub fn probe<O>(value: &O) -> Probe<'_, O, O> {
    Probe { original: value, value }
}

/// [`probe`] as a method.
pub trait Probed: Sized {
    #[inline]
    fn __probe(&self) -> Probe<'_, Self, Self> {
        probe(self)
    }
}

impl<O> Probed for O {}

#[inline]
fn answer<T: ?Sized, K, V>(value: V) -> Answer<T, K, V> {
    Answer { value, about: PhantomData }
}

/// Std's pointers. Another type that derefs may have a `Display` or fields of its own.
pub trait Pointer: std::ops::Deref {}

impl<T: ?Sized> Pointer for &T {}
impl<T: ?Sized> Pointer for &mut T {}
impl<T: ?Sized> Pointer for Box<T> {}
impl<T: ?Sized> Pointer for Rc<T> {}
impl<T: ?Sized> Pointer for Arc<T> {}
impl<T: ?Sized + ToOwned> Pointer for Cow<'_, T> {}
impl<T: ?Sized> Pointer for std::cell::Ref<'_, T> {}
impl<T: ?Sized> Pointer for std::sync::MutexGuard<'_, T> {}
impl<T: ?Sized> Pointer for std::sync::RwLockReadGuard<'_, T> {}
impl<T, F: FnOnce() -> T> Pointer for std::cell::LazyCell<T, F> {}
impl<T, F: FnOnce() -> T> Pointer for std::sync::LazyLock<T, F> {}

impl<'a, O, T: Pointer> Probe<'a, O, T> {
    #[inline]
    pub fn through(self) -> Probe<'a, O, T::Target> {
        Probe { original: self.original, value: self.value }
    }
}

/// A trait and not two methods, which rustc would call ambiguous after an error in the value.
pub trait Optional {
    type Content;

    fn content(&self) -> Option<&Self::Content>;
}

impl<T> Optional for Option<T> {
    type Content = T;

    #[inline]
    fn content(&self) -> Option<&T> {
        self.as_ref()
    }
}

impl<'a, O, T: Optional> Probe<'a, O, T> {
    #[inline]
    pub fn option(self) -> Option<&'a T::Content> {
        self.value.content()
    }
}

impl<'a, O: Debug, T: ?Sized> Probe<'a, O, T> {
    pub fn debug(self) -> &'a dyn Debug {
        self.original
    }
}

/// The answers for a type that has no better.
pub trait Fallback<'a, O: 'a, T: ?Sized + 'a>: Sized {
    fn probe(self) -> Probe<'a, O, T>;

    #[inline]
    fn through(self) -> Probe<'a, O, T> {
        self.probe()
    }

    #[inline]
    fn option(self) -> Option<&'a O> {
        Some(self.probe().original)
    }

    fn debug(self) -> &'a dyn Debug {
        &(..)
    }

    #[inline]
    fn scalar(self) -> Retry<'a, O, T> {
        Retry(self.probe())
    }

    /// `scalar`, `or_shown` and the check in one call, since printing is by far the commonest use.
    #[inline]
    fn printable(self) -> Scalar<'a>
    where
        O: needs::Printable,
    {
        Scalar::Shown(self.probe().original)
    }

    fn or_shown(self) -> Answer<T, kind::Unfit, Scalar<'a>> {
        answer(Scalar::None)
    }

    #[inline]
    fn text(self) -> Scalar<'a> {
        Scalar::None
    }

    #[inline]
    fn unless_text(self) -> Probe<'a, O, T> {
        self.probe()
    }

    #[inline]
    fn elements(self) -> Retry<'a, O, T> {
        Retry(self.probe())
    }

    fn or_iterated(self) -> Answer<T, kind::Unfit, &'a [()]> {
        answer(&[])
    }

    fn at(self, _: Scalar<'_>) -> Answer<T, kind::Unfit, Option<&'a str>> {
        answer(None)
    }

    fn sliced(self, _: Scalar<'_>, _: Scalar<'_>) -> Answer<T, kind::Unfit, &'a str> {
        answer("")
    }

    fn serialized(self) -> Answer<T, kind::Unfit, Value<'static>> {
        answer(Value::None)
    }

    #[inline]
    fn argument(self) -> &'a O {
        self.probe().original
    }
}

impl<'a, O, T: ?Sized> Fallback<'a, O, T> for Probe<'a, O, T> {
    #[inline]
    fn probe(self) -> Self {
        self
    }
}

impl<'a, O, T: ?Sized> Fallback<'a, O, T> for Retry<'a, O, T> {
    #[inline]
    fn probe(self) -> Probe<'a, O, T> {
        self.0
    }
}
