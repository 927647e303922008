//! Loops, indexes and slices. What lies in one run of memory is read in place, and anything else
//! is first gathered as references.

use std::collections::{BTreeMap, HashMap, HashSet, VecDeque};
use std::ops::Deref;

use prompt_core::value::operation::{Op, position, range};
use prompt_core::value::scalar::{Comparison, Scalar};

use super::scalars::Primitive;
use super::{Answer, Probe, Retry, answer, kind};

macro_rules! slices {
    ($([$($parameter:tt)*] $ty:ty),*) => {$(
        impl<'a, O, $($parameter)*> Probe<'a, O, $ty> {
            #[inline]
            pub fn elements(self) -> Answer<$ty, kind::List, &'a [T]> {
                answer(&self.value[..])
            }

            #[inline]
            pub fn at(self, index: Scalar<'_>) -> Answer<$ty, kind::Fit, Option<&'a T>> {
                answer(position(index, self.value.len()).map(|at| &self.value[at]))
            }

            #[inline]
            pub fn sliced(self, from: Scalar<'_>, to: Scalar<'_>) -> Answer<$ty, kind::Fit, &'a [T]> {
                answer(&self.value[range(from, to, self.value.len())])
            }
        }
    )*};
}

slices! { [T] [T], [T, const N: usize] [T; N], [T] Vec<T> }

macro_rules! texts {
    ($($ty:ty),*) => {$(
        impl<'a, O> Probe<'a, O, $ty> {
            pub fn at(self, index: Scalar<'_>) -> Answer<$ty, kind::Fit, Option<&'a str>> {
                answer(Op::Character.apply(Scalar::Text(self.value), index, Scalar::None).text())
            }

            pub fn sliced(self, from: Scalar<'_>, to: Scalar<'_>) -> Answer<$ty, kind::Fit, &'a str> {
                answer(Op::Substring.apply(Scalar::Text(self.value), from, to).text().unwrap_or_default())
            }
        }
    )*};
}

texts!(str, String);

macro_rules! maps {
    ($([$($parameter:tt)*] $ty:ty),*) => {$(
        impl<'a, O, $($parameter)*> Probe<'a, O, $ty> {
            /// The bound is the method's, so that keys with no order are an error, and never come out unsorted.
            pub fn elements(self) -> Answer<$ty, kind::Map, Vec<(&'a K, &'a V)>>
            where
                K: Ord,
            {
                let mut entries: Vec<(&K, &V)> = self.value.iter().collect();
                entries.sort_unstable_by_key(|(key, _)| *key);
                answer(entries)
            }

            pub fn at(self, key: Scalar<'_>) -> Answer<$ty, kind::Fit, Option<&'a V>>
            where
                K: Key,
            {
                answer(self.value.iter().find(|(own, _)| own.key().compare(Comparison::Eq, key)).map(|(_, value)| value))
            }
        }
    )*};
}

maps! { [K, V] BTreeMap<K, V>, [K, V, S] HashMap<K, V, S> }

#[diagnostic::on_unimplemented(
    message = "a prompt cannot look up a key of type `{Self}`, only text or a number"
)]
pub trait Key {
    fn key(&self) -> Scalar<'_>;
}

impl<T: Primitive> Key for T {
    fn key(&self) -> Scalar<'_> {
        self.primitive()
    }
}

impl<'a, O, T, S> Probe<'a, O, HashSet<T, S>> {
    pub fn elements(self) -> Answer<HashSet<T, S>, kind::List, Vec<&'a T>>
    where
        T: Ord,
    {
        let mut items: Vec<&T> = self.value.iter().collect();
        items.sort_unstable();
        answer(items)
    }
}

impl<'a, O, T> Probe<'a, O, VecDeque<T>> {
    pub fn at(self, index: Scalar<'_>) -> Answer<VecDeque<T>, kind::Fit, Option<&'a T>> {
        answer(position(index, self.value.len()).map(|at| &self.value[at]))
    }
}

impl<'a, O, T: ?Sized> Retry<'a, O, T>
where
    &'a T: IntoIterator,
{
    pub fn or_iterated(self) -> Answer<T, kind::List, Vec<<&'a T as IntoIterator>::Item>> {
        answer(self.0.value.into_iter().collect())
    }
}

impl<T: ?Sized, K, V> Answer<T, kind::Map, Vec<(K, V)>> {
    pub fn keys(self) -> Answer<T, kind::Map, Vec<K>> {
        answer(self.value.into_iter().map(|(key, _)| key).collect())
    }

    pub fn values(self) -> Answer<T, kind::Map, Vec<V>> {
        answer(self.value.into_iter().map(|(_, value)| value).collect())
    }

    pub fn entries(self) -> Self {
        self
    }

    pub fn keyed(self) -> Self {
        self
    }
}

macro_rules! lists {
    ($($kind:ident),*) => {$(
        impl<T: ?Sized, E, L: Deref<Target = [E]> + IntoIterator> Answer<T, kind::$kind, L> {
            #[inline]
            pub fn keys(self) -> Self {
                self
            }

            #[inline]
            pub fn values(self) -> Self {
                self
            }

            #[inline]
            pub fn entries(self) -> Self {
                self
            }

            pub fn keyed(self) -> Answer<T, kind::$kind, Vec<(usize, L::Item)>> {
                answer(self.value.into_iter().enumerate().collect())
            }
        }
    )*};
}

lists!(List, Unfit);
