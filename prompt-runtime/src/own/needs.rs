//! The errors for a Rust value that cannot be used as a prompt uses it.
//!
//! They cannot name the prompt. rustc quotes the generated line, and a comment there has the place.

use std::fmt::Display;

use super::{Answer, kind};

#[diagnostic::on_unimplemented(
    message = "a prompt prints a value of type `{Self}`, which cannot be printed",
    label = "the comment has its place in the prompt",
    note = "put an `Option` inside `{{% if %}}`, or add `| default(\"…\")`; loop over a list, or `join` it; any other type needs `Display`"
)]
pub trait Printable: Display {}

#[diagnostic::do_not_recommend]
impl<T: Display> Printable for T {}

/// Gives [`Answer`] a method for each need. It takes the value out, if the answer's kind is one of those listed.
///
/// The result `R` is then the value's own type. Otherwise rustc cannot infer it, and so says nothing about its later uses.
macro_rules! needs {
    ($($method:ident: $name:ident for [$($kind:ident)*], $message:tt, $note:tt;)*) => {$(
        #[diagnostic::on_unimplemented(message = $message, label = "the comment has its place in the prompt", note = $note)]
        pub trait $name<K, V, R> {
            fn met(value: V) -> R;
        }

        $(#[diagnostic::do_not_recommend] impl<T: ?Sized, V> $name<kind::$kind, V, V> for T {
            #[inline]
            fn met(value: V) -> V {
                value
            }
        })*

        impl<T: ?Sized, K, V> Answer<T, K, V> {
            #[inline]
            pub fn $method<R>(self) -> R
            where
                T: $name<K, V, R>,
            {
                T::met(self.value)
            }
        }
    )*};
}

needs! {
    for_text: Text for [Text Shown Dynamic],
        "a prompt uses a value of type `{Self}`, which cannot be taken as text",
        "compare a number with a number; any other type needs `Display`, and an enum can use `{{% match %}}`";
    for_number: Number for [Number Dynamic],
        "a prompt uses a value of type `{Self}`, which cannot be used as a number",
        "test an `Option` first; to join texts, use `~`";
    for_flag: Flag for [Flag Dynamic],
        "a prompt uses a value of type `{Self}`, which cannot be taken as true or false",
        "test it by itself, as in `{{% if a %}}`";
    for_items: Items for [List Map],
        "a prompt uses a value of type `{Self}`, which cannot be taken as a list",
        "a reference to it must be `IntoIterator`; have a method return a `Vec` or a slice";
    for_index: Indexed for [Fit],
        "a prompt uses a value of type `{Self}`, which cannot be indexed",
        "an index takes a slice, a `Vec`, a `VecDeque`, text or one of std's maps; a field is written `a.b`";
    for_slice: Sliced for [Fit],
        "a prompt uses a value of type `{Self}`, which cannot be sliced",
        "a slice is taken of a slice, a `Vec` or text";
    for_json: Json for [Fit],
        "a prompt uses a value of type `{Self}`, which cannot be written as JSON",
        "it needs `Serialize`, and prompt-runtime needs its `json` feature";
}
