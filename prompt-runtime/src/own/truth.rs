//! What `{% if %}` makes of a Rust value.
//!
//! There are several rules, and the first that fits the type applies. Each is a `truth` method of a
//! struct that derefs to the struct of the next, since Rust passes over a method whose bounds fail.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::ops::Deref;
use std::sync::{Mutex, OnceLock, PoisonError, RwLock, atomic};

use super::Probe;

/// A type whose truth is known all the way in.
pub trait Truth {
    fn is_true(&self) -> bool;
}

/// A type that holds at most one value, and is tested as that value.
pub trait Holder {
    type Content: ?Sized;

    /// What `test` says of the content, or `false` if there is none to see.
    fn test(&self, test: impl FnOnce(&Self::Content) -> bool) -> bool;
}

macro_rules! truths {
    ($($value:ident => $test:expr, for $([$($parameter:tt)*] $ty:ty),*;)*) => {$($(
        impl<$($parameter)*> Truth for $ty {
            #[inline]
            fn is_true(&self) -> bool {
                let $value = self;
                $test
            }
        }
    )*)*};
}

truths! {
    text => !text.is_empty(), for [] std::ffi::OsStr, [] std::ffi::OsString, [] std::ffi::CStr, [] std::ffi::CString;
        items => !items.is_empty(), for
        [T] [T], [T] Vec<T>, [T] VecDeque<T>, [T] BTreeSet<T>, [K, T] BTreeMap<K, T>, [T, S] HashSet<T, S>, [K, T, S] HashMap<K, T, S>;
    result => result.is_ok(), for [T, E] Result<T, E>;
range => !range.is_empty(), for [T: PartialOrd] std::ops::Range<T>, [T: PartialOrd] std::ops::RangeInclusive<T>;
    weak => weak.strong_count() > 0, for [T: ?Sized] std::rc::Weak<T>, [T: ?Sized] std::sync::Weak<T>;
    shared => shared.load(atomic::Ordering::SeqCst).is_true(), for
        [] atomic::AtomicBool, [] atomic::AtomicU8, [] atomic::AtomicU16, [] atomic::AtomicU32, [] atomic::AtomicUsize,
        [] atomic::AtomicI8, [] atomic::AtomicI16, [] atomic::AtomicI32, [] atomic::AtomicIsize;
    pointer => (**pointer).is_true(), for
        [T: Truth + ?Sized] &T, [T: Truth + ?Sized] Box<T>, [T: Truth + ?Sized] std::rc::Rc<T>,
        [T: Truth + ?Sized] std::sync::Arc<T>, [T: Truth + ToOwned + ?Sized] std::borrow::Cow<'_, T>;
}

#[cfg(target_has_atomic = "64")]
truths! { shared => shared.load(atomic::Ordering::SeqCst) != 0, for [] atomic::AtomicU64, [] atomic::AtomicI64; }

macro_rules! holders {
    ($([$($bounds:tt)*] $ty:ty: $value:ident, $test:ident => $result:expr;)*) => {$(
        impl<T: $($bounds)*> Holder for $ty {
            type Content = T;

            #[inline]
            fn test(&self, $test: impl FnOnce(&T) -> bool) -> bool {
                let $value = self;
                $result
            }
        }

        truths! { holder => holder.test(T::is_true), for [T: Truth + $($bounds)*] $ty; }
    )*};
}

holders! {
    [] Option<T>: option, test => option.as_ref().is_some_and(test);
    [Copy] Cell<T>: cell, test => test(&cell.get());
    [?Sized] RefCell<T>: cell, test => cell.try_borrow().is_ok_and(|content| test(&content));
    [] OnceCell<T>: cell, test => cell.get().is_some_and(test);
    [] OnceLock<T>: cell, test => cell.get().is_some_and(test);
    [?Sized] Mutex<T>: lock, test => test(&lock.lock().unwrap_or_else(PoisonError::into_inner));
    [?Sized] RwLock<T>: lock, test => test(&lock.read().unwrap_or_else(PoisonError::into_inner));
    [] std::num::Wrapping<T>: number, test => test(&number.0);
    [] std::num::Saturating<T>: number, test => test(&number.0);
}

pub struct Known<'a, T: ?Sized>(Counted<'a, T>, &'a T);
pub struct Counted<'a, T: ?Sized>(Present<'a, T>, &'a T);
pub struct Present<'a, T: ?Sized>(Collection<'a, T>, &'a T);
pub struct Collection<'a, T: ?Sized>(Other, &'a T);
pub struct Other;

impl<'a, O, T: ?Sized> Probe<'a, O, T> {
    #[inline]
    pub fn tested(self) -> Known<'a, T> {
        let value = self.value;
        Known(Counted(Present(Collection(Other, value), value), value), value)
    }
}

impl<T: Truth + ?Sized> Known<'_, T> {
    #[inline]
    pub fn truth(&self) -> bool {
        self.1.is_true()
    }
}

/// A holder of a collection, an `Option` or a `Result`.
impl<T: Holder + ?Sized> Counted<'_, T>
where
    for<'c> &'c T::Content: IntoIterator<IntoIter: ExactSizeIterator>,
{
    #[inline]
    pub fn truth(&self) -> bool {
        self.1.test(|content| content.into_iter().len() > 0)
    }
}

/// A holder of anything else.
impl<T: Holder + ?Sized> Present<'_, T> {
    #[inline]
    pub fn truth(&self) -> bool {
        self.1.test(|_| true)
    }
}

/// Any crate's collection. A `Result` is one too, with an item if it is `Ok`. An iterator of unknown
/// length does not count, since that of a channel would block.
impl<'a, T: ?Sized> Collection<'a, T>
where
    &'a T: IntoIterator<IntoIter: ExactSizeIterator>,
{
    #[inline]
    pub fn truth(&self) -> bool {
        self.1.into_iter().len() > 0
    }
}

impl Other {
    #[inline]
    pub fn truth(&self) -> bool {
        true
    }
}

macro_rules! next_rules {
    ($($rule:ident => $next:ty),*) => {$(
        impl<'a, T: ?Sized> Deref for $rule<'a, T> {
            type Target = $next;

            #[inline]
            fn deref(&self) -> &$next {
                &self.0
            }
        }
    )*};
}

next_rules!(Known => Counted<'a, T>, Counted => Present<'a, T>, Present => Collection<'a, T>, Collection => Other);
