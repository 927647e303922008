//! The types that variables have.

use std::fmt;
use std::sync::Arc;

use super::own::OwnType;
use crate::Value;

const MEDIA_PATH: &str = "__p::Media";

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Str,
    Untrusted,
    String,
    Display,
    Bool,
    Int(IntType),
    F32,
    F64,
    List(Box<Type>),
    /// Pairs of a text key and a value, in order.
    Map(Box<Type>),
    /// A list that the struct owns.
    Vec(Box<Type>),
    Own(Arc<OwnType>),
    Optional(Box<Type>),
    Struct(Arc<StructType>),
    Enum(Arc<EnumType>),
}

/// One of Rust's integer types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct IntType(pub(crate) usize);

static INTEGERS: [(&str, i128, u128); 12] = [
    ("i64", i64::MIN as i128, i64::MAX as u128),
    ("usize", 0, usize::MAX as u128),
    ("i8", i8::MIN as i128, i8::MAX as u128),
    ("i16", i16::MIN as i128, i16::MAX as u128),
    ("i32", i32::MIN as i128, i32::MAX as u128),
    ("i128", i128::MIN, i128::MAX as u128),
    ("isize", isize::MIN as i128, isize::MAX as u128),
    ("u8", 0, u8::MAX as u128),
    ("u16", 0, u16::MAX as u128),
    ("u32", 0, u32::MAX as u128),
    ("u64", 0, u64::MAX as u128),
    ("u128", 0, u128::MAX),
];

impl IntType {
    pub const I64: Self = Self(0);
    pub const USIZE: Self = Self(1);

    pub fn all() -> impl Iterator<Item = Self> + Clone {
        (0..INTEGERS.len()).map(Self)
    }

    pub fn name(self) -> &'static str {
        INTEGERS[self.0].0
    }

    #[inline]
    pub fn holds(self, number: i128) -> bool {
        number >= self.min() && u128::try_from(number).map_or(true, |number| number <= self.max())
    }

    #[inline]
    pub fn min(self) -> i128 {
        INTEGERS[self.0].1
    }

    #[inline]
    pub fn max(self) -> u128 {
        INTEGERS[self.0].2
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct StructType {
    pub name: String,
    /// Named in `prompts.toml`, rather than after the prompt and field that hold it.
    pub shared: bool,
    pub fields: Vec<Field>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct EnumType {
    pub name: String,
    pub shared: bool,
    pub values: Vec<String>,
}

/// A variable of a prompt, or a field of a struct.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub default: Option<Value<'static>>,
    pub description: Option<String>,
    pub volatile: bool,
    /// Its text, or that of its items, is inferred and also tested. It then takes `0`, `false` and
    /// `null` at run time, which are false.
    pub is_tested_text: bool,
    /// The name as its author wrote it, where that is not `name`.
    pub spelling: Option<String>,
}

impl Field {
    pub fn new(name: String, ty: Type) -> Self {
        Self {
            name,
            ty,
            default: None,
            description: None,
            volatile: false,
            is_tested_text: false,
            spelling: None,
        }
    }

    #[must_use]
    pub fn spelt(self, written: &str) -> Self {
        Self { spelling: (written != self.name).then(|| written.to_owned()), ..self }
    }

    /// Its key in JSON.
    pub fn key(&self) -> &str {
        self.spelling.as_deref().unwrap_or(&self.name)
    }
}

impl Type {
    pub fn optional(self) -> Self {
        if self.is_optional() { self } else { Self::Optional(Box::new(self)) }
    }

    pub fn is_optional(&self) -> bool {
        matches!(self, Self::Optional(_))
    }

    /// This type without its `?`.
    pub fn required(&self) -> &Self {
        match self {
            Self::Optional(inner) => inner,
            other => other,
        }
    }

    /// The type of a list's items, or of a map's values.
    pub fn item(&self) -> Option<&Self> {
        if let Self::List(item) | Self::Vec(item) | Self::Map(item) = self { Some(item) } else { None }
    }

    pub fn is_list(&self) -> bool {
        matches!(self, Self::List(_) | Self::Vec(_))
    }

    pub fn is_own(&self) -> bool {
        matches!(self, Self::Own(_))
    }

    /// `media` is a Rust type like any of the user's, which generated code names by this path.
    pub fn media() -> Self {
        Self::Own(Arc::new(OwnType { path: MEDIA_PATH.to_owned(), ..OwnType::default() }))
    }

    pub fn is_media(&self) -> bool {
        matches!(self, Self::Own(own) if own.path == MEDIA_PATH)
    }

    /// The type of what is read from a Rust value.
    pub fn opaque() -> Self {
        Self::Own(Arc::default())
    }

    pub fn has_untrusted(&self) -> bool {
        self.contains(&|ty| *ty == Self::Untrusted || matches!(ty, Self::Own(own) if own.has_untrusted()))
    }

    pub fn is_text(&self) -> bool {
        matches!(self, Self::Str | Self::Untrusted | Self::String)
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Int(_) | Self::F32 | Self::F64)
    }

    pub fn is_scalar(&self) -> bool {
        !matches!(
            self.required(),
            Self::List(_) | Self::Vec(_) | Self::Map(_) | Self::Struct(_) | Self::Own(_)
        )
    }

    /// Whether its Rust type has a lifetime.
    pub fn borrows(&self) -> bool {
        match self {
            Self::Str | Self::Untrusted | Self::Display | Self::List(_) | Self::Map(_) | Self::Own(_) => true,
            // A list holds its items by value.
            Self::Vec(item) => {
                if let Self::Own(own) = item.required() {
                    own.path.contains("'a")
                } else {
                    item.borrows()
                }
            }
            Self::Optional(inner) => inner.borrows(),
            Self::Struct(named) => named.fields.iter().any(|field| field.ty.borrows()),
            Self::String | Self::Bool | Self::Int(_) | Self::F32 | Self::F64 | Self::Enum(_) => false,
        }
    }

    /// Whether it is written the same as `other`. The names of unnamed structs and enums play no part.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::List(a), Self::List(b))
            | (Self::Vec(a), Self::Vec(b))
            | (Self::Map(a), Self::Map(b))
            | (Self::Optional(a), Self::Optional(b)) => a.is_like(b),
            (Self::Enum(a), Self::Enum(b)) if !a.shared && !b.shared => a.values == b.values,
            (Self::Struct(a), Self::Struct(b)) if !a.shared && !b.shared => {
                let is_like = |(a, b): (&Field, &Field)| a.name == b.name && a.ty.is_like(&b.ty);
                a.fields.len() == b.fields.len() && a.fields.iter().zip(&b.fields).all(is_like)
            }
            _ => self == other,
        }
    }

    /// Whether this type, or one anywhere inside it, passes `test`.
    pub fn contains(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::List(inner) | Self::Vec(inner) | Self::Map(inner) | Self::Optional(inner) => {
                    inner.contains(test)
                }
                Self::Struct(named) => named.fields.iter().any(|field| field.ty.contains(test)),
                Self::Str
                | Self::Untrusted
                | Self::String
                | Self::Display
                | Self::Bool
                | Self::Int(_)
                | Self::F32
                | Self::F64
                | Self::Own(_)
                | Self::Enum(_) => false,
            }
    }
}

/// By its values, whether or not it has a name.
impl fmt::Display for EnumType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "enum({})", self.values.join("|"))
    }
}

/// The type as a declaration spells it.
impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Str => f.write_str("str"),
            Self::Untrusted => f.write_str("untrusted"),
            Self::String => f.write_str("String"),
            Self::Display => f.write_str("display"),
            Self::Bool => f.write_str("bool"),
            Self::Int(int) => f.write_str(int.name()),
            Self::F32 => f.write_str("f32"),
            Self::F64 => f.write_str("f64"),
            Self::List(item) => write!(f, "[{item}]"),
            Self::Vec(item) => write!(f, "Vec<{item}>"),
            Self::Own(_) if self.is_media() => f.write_str("media"),
            Self::Own(own) if own.path.is_empty() => f.write_str("Rust value"),
            Self::Own(own) => f.write_str(&own.path),
            Self::Map(value) => write!(f, "map({value})"),
            Self::Optional(inner) => write!(f, "{inner}?"),
            Self::Struct(named) if named.shared => f.write_str(&named.name),
            Self::Enum(named) if named.shared => f.write_str(&named.name),
            Self::Enum(named) => write!(f, "{named}"),
            Self::Struct(named) => {
                let fields: Vec<String> =
                    named.fields.iter().map(|field| format!("{}: {}", field.name, field.ty)).collect();
                write!(f, "{{{}}}", fields.join(", "))
            }
        }
    }
}
