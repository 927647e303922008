//! Programs and workflows as one string literal each, since tokens cost a build far more than bytes.
//!
//! Every atom ends in a space; text is its length followed by itself. Only the same release that
//! wrote a literal reads it, or one that still offers its version of the hidden module.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::sync::Arc;

use crate::filters::Filter;
use crate::program::types::{EnumType, Field, IntType, StructType, Type};
use crate::program::workflow::{Driver, Input, Library, Param, ParamType, Part, Placeholder, Step, Workflow};
use crate::program::{Body, Expr, LoopValue, Node, Program};
use crate::value::scalar::Comparison;
use crate::{Role, Value};

pub trait Codec: Sized {
    fn write(&self, out: &mut String);
    fn read(input: &mut &str) -> Option<Self>;

    fn encode(&self) -> String {
        let mut out = String::new();
        self.write(&mut out);
        out
    }

    fn decode(mut input: &str) -> Option<Self> {
        Self::read(&mut input)
    }
}

fn atom<'i>(input: &mut &'i str) -> Option<&'i str> {
    let atom;
    (atom, *input) = input.split_once(' ')?;
    Some(atom)
}

macro_rules! atoms {
    ($($ty:ty),*) => {$(
        impl Codec for $ty {
            fn write(&self, out: &mut String) {
                let _ = write!(out, "{self} ");
            }
            fn read(input: &mut &str) -> Option<Self> {
                atom(input)?.parse().ok()
            }
        }
    )*};
}

atoms!(usize, i128, u128, f32, f64, bool);

impl Codec for String {
    fn write(&self, out: &mut String) {
        self.len().write(out);
        out.push_str(self);
    }
    fn read(input: &mut &str) -> Option<Self> {
        let (length, text);
        length = usize::read(input)?;
        (text, *input) = input.split_at_checked(length)?;
        Some(text.to_owned())
    }
}

impl Codec for Cow<'static, str> {
    fn write(&self, out: &mut String) {
        self.to_string().write(out);
    }
    fn read(input: &mut &str) -> Option<Self> {
        String::read(input).map(Cow::Owned)
    }
}

impl Codec for IntType {
    fn write(&self, out: &mut String) {
        self.0.write(out);
    }
    fn read(input: &mut &str) -> Option<Self> {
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
    fn read(input: &mut &str) -> Option<Self> {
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
    fn read(input: &mut &str) -> Option<Self> {
        if atom(input)? == "+" { T::read(input).map(Some) } else { Some(None) }
    }
}

impl<A: Codec, B: Codec> Codec for (A, B) {
    fn write(&self, out: &mut String) {
        self.0.write(out);
        self.1.write(out);
    }
    fn read(input: &mut &str) -> Option<Self> {
        Some((A::read(input)?, B::read(input)?))
    }
}

macro_rules! pointers {
    ($($pointer:ident),*) => {$(
        impl<T: Codec> Codec for $pointer<T> {
            fn write(&self, out: &mut String) {
                T::write(self, out);
            }
            fn read(input: &mut &str) -> Option<Self> {
                T::read(input).map(Self::new)
            }
        }
    )*};
}

pointers!(Box, Arc);

macro_rules! structs {
    ($($ty:ty { $($field:ident),* $(; $skipped:ident)? })*) => {$(
        impl Codec for $ty {
            fn write(&self, out: &mut String) {
                $(self.$field.write(out);)*
            }
            fn read(input: &mut &str) -> Option<Self> {
                Some(Self { $($field: Codec::read(input)?,)* $($skipped: Default::default())? })
            }
        }
    )*};
}

structs! {
    // The text is embedded apart, where generated code shares it.
    Program { id, name, description, frontmatter, variables, output_schema, bodies; text }
    Body { edition, model, role, fingerprint, nodes }
    Field { name, ty, default, description, volatile }
    StructType { name, shared, fields }
    EnumType { name, shared, values }
    Library { workflows, drivers }
    Driver { version, hash, text }
    Workflow { id, name, description, version, driver_version, source, fingerprint, params, steps }
    Param { name, description, required, default, ty }
    Step { id, call, deps, input, capture_as, success_schema, rationale }
    Placeholder { written, path, default }
}

macro_rules! enums {
    ($($ty:ty { $($variant:ident $(($($part:ident),*))?),* })*) => {$(
        impl Codec for $ty {
            fn write(&self, out: &mut String) {
                match self {$(
                    Self::$variant $(($($part),*))? => {
                        out.push_str(concat!(stringify!($variant), " "));
                        $($($part.write(out);)*)?
                    }
                )*}
            }
            fn read(input: &mut &str) -> Option<Self> {
                match atom(input)? {
                    $(stringify!($variant) => {
                        $($(let $part = Codec::read(input)?;)*)?
                        Some(Self::$variant $(($($part),*))?)
                    })*
                    _ => None,
                }
            }
        }
    )*};
}

enums! {
    Value<'static> { None, Bool(a), Int(a), U128(a), F32(a), F64(a), Text(a), List(a), Map(a) }
    Type { Str, Untrusted, String, Display, Bool, Int(a), F32, F64, List(a), Optional(a), Struct(a), Enum(a) }
    Role { System, User, Assistant }
    Node { Text(a, b), Print(a), If(a, b), For(a, b, c), Filter(a, b), Trim(a), Message(a, b), Suffix(a), Cache }
    Expr {
        Const(a), Variable(a), Item(a), Loop(a, b), Field(a, b, c), Default(a, b), Length(a), Join(a, b),
        Json(a), Filter(a, b), Defined(a), Not(a), All(a), Any(a), Compare(a, b, c), In(a, b)
    }
    LoopValue { Index, Index0, First, Last, Length }
    Comparison { Eq, Ne, Lt, Le, Gt, Ge }
    Filter<String> { Upper, Lower, Trim, Indent(a), Xml, Quote, Fence(a), Limit(a), LimitBlock(a) }
    ParamType { Any, String, Integer, Number, Boolean, Array, Object }
    Input { Fixed(a), Template(a, b), List(a), Map(a) }
    Part { Text(a), Placeholder(a) }
}
