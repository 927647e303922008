//! Programs and workflows as one string literal each, since tokens cost a build far more than bytes.
//!
//! A literal is a series of atoms that each end in a space. Text is its length followed by itself, a
//! list is its length followed by its items, a struct is its fields in order, and an enum is a tag
//! followed by its parts. `layout` gives the fields and tags.
//!
//! A stored run holds its workflow in this encoding, so the layout of workflows must stay readable.
//! The first atom names the version, as in `v2`.

mod layout;

use std::borrow::Cow;
use std::fmt::Write as _;
use std::sync::Arc;

use crate::Api;
use crate::program::types::IntType;

/// The version that is written. A change to the layout of workflows needs a new one, and a reader for this.
pub const VERSION: usize = 2;

pub trait Codec: Sized {
    fn write(&self, out: &mut String);
    fn read(input: &mut Reader<'_>) -> Option<Self>;

    fn encode(&self) -> String {
        let mut out = format!("v{VERSION} ");
        self.write(&mut out);
        out
    }

    /// `None` for what no release up to this one wrote.
    fn decode(code: &str) -> Option<Self> {
        let mut input = Reader { rest: code.strip_prefix(&format!("v{VERSION} "))? };
        Self::read(&mut input).filter(|_| input.rest.is_empty())
    }
}

pub struct Reader<'i> {
    rest: &'i str,
}

impl<'i> Reader<'i> {
    fn atom(&mut self) -> Option<&'i str> {
        let atom;
        (atom, self.rest) = self.rest.split_once(' ')?;
        Some(atom)
    }
}

macro_rules! atoms {
    ($($ty:ty),*) => {$(
        impl Codec for $ty {
            fn write(&self, out: &mut String) {
                let _ = write!(out, "{self} ");
            }
            fn read(input: &mut Reader<'_>) -> Option<Self> {
                input.atom()?.parse().ok()
            }
        }
    )*};
}

atoms!(usize, u32, i64, i128, u128, f32, f64, bool);

impl Codec for String {
    fn write(&self, out: &mut String) {
        self.len().write(out);
        out.push_str(self);
    }
    fn read(input: &mut Reader<'_>) -> Option<Self> {
        let (length, text);
        length = usize::read(input)?;
        (text, input.rest) = input.rest.split_at_checked(length)?;
        Some(text.to_owned())
    }
}

impl Codec for Cow<'static, str> {
    fn write(&self, out: &mut String) {
        self.to_string().write(out);
    }
    fn read(input: &mut Reader<'_>) -> Option<Self> {
        String::read(input).map(Cow::Owned)
    }
}

impl Codec for Api {
    fn write(&self, out: &mut String) {
        out.extend([self.as_str(), " "]);
    }
    fn read(input: &mut Reader<'_>) -> Option<Self> {
        input.atom()?.parse().ok()
    }
}

impl Codec for IntType {
    fn write(&self, out: &mut String) {
        self.0.write(out);
    }
    fn read(input: &mut Reader<'_>) -> Option<Self> {
        Self::all().nth(usize::read(input)?)
    }
}

impl<T: Codec> Codec for Vec<T> {
    fn write(&self, out: &mut String) {
        self.len().write(out);
        for item in self {
            item.write(out);
        }
    }
    fn read(input: &mut Reader<'_>) -> Option<Self> {
        let mut items = Vec::new();
        for _ in 0..usize::read(input)? {
            items.push(T::read(input)?);
        }
        Some(items)
    }
}

impl<T: Codec> Codec for Option<T> {
    fn write(&self, out: &mut String) {
        out.push_str(if self.is_some() { "+ " } else { "- " });
        if let Some(value) = self {
            value.write(out);
        }
    }
    fn read(input: &mut Reader<'_>) -> Option<Self> {
        if input.atom()? == "+" { T::read(input).map(Some) } else { Some(None) }
    }
}

impl<A: Codec, B: Codec> Codec for (A, B) {
    fn write(&self, out: &mut String) {
        self.0.write(out);
        self.1.write(out);
    }
    fn read(input: &mut Reader<'_>) -> Option<Self> {
        Some((A::read(input)?, B::read(input)?))
    }
}

macro_rules! pointers {
    ($($pointer:ident),*) => {$(
        impl<T: Codec> Codec for $pointer<T> {
            fn write(&self, out: &mut String) {
                T::write(self, out);
            }
            fn read(input: &mut Reader<'_>) -> Option<Self> {
                T::read(input).map(Self::new)
            }
        }
    )*};
}

pointers!(Box, Arc);

#[cfg(test)]
mod tests {
    use super::{Codec as _, VERSION};

    #[test]
    fn only_known_versions_are_read() {
        assert_eq!(String::decode("v2 2 ab").as_deref(), Some("ab"));
        assert_eq!(String::decode(&"ab".to_owned().encode()).as_deref(), Some("ab"));
        assert_eq!(String::decode(&format!("v{} 2 ab", VERSION + 1)), None);
        assert_eq!(String::decode("v2 2 abc"), None);
    }
}
