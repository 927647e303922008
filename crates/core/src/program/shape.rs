//! What the tools have read of the user's own types, from the crate's source.
//!
//! The macro reads no source, so there every shape is unknown. A shape changes nothing in a program but
//! how the evaluator reads a value's JSON.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use super::own::View;
use super::types::Type;

/// A Rust type, without the references and smart pointers round it.
#[derive(Clone, Debug, Default)]
pub enum Shape {
    #[default]
    Unknown,
    /// Text, a number or `bool`.
    Scalar(Box<Type>),
    Option(Arc<Shape>),
    List(Arc<Shape>),
    /// A hash set or an ordered one. A template sees it sorted.
    Set(Arc<Shape>),
    /// The key and the value of one of std's maps. A template sees it sorted.
    Map(Arc<Shape>, Arc<Shape>),
    Tuple(Vec<Shape>),
    /// A struct or an enum. It is looked up only when needed, since it may hold itself.
    Named(Arc<dyn RustTypes>, usize),
}

/// The source of a crate.
pub trait RustTypes: fmt::Debug + Send + Sync {
    /// The type that a declaration spells as `path`.
    fn shape(self: Arc<Self>, path: &str) -> Shape;
    /// Why some of the source that `shape` needed was too much to read, if any was.
    fn exceeded_limit(&self) -> Option<String>;
    /// The type behind a [`Shape::Named`].
    fn definition(self: Arc<Self>, id: usize) -> Definition;
}

#[derive(Clone, Debug, Default)]
pub struct Definition {
    pub name: String,
    pub docs: String,
    pub fields: Vec<Member>,
    /// Those that take `self` and nothing else.
    pub methods: Vec<Member>,
    pub variants: Vec<Member>,
    pub is_enum: bool,
    /// Whether it can have no field beyond `fields`. `Deref` and macros can add some.
    pub has_all_fields: bool,
    /// The names of all else that could be called on it, or `None` where a macro or a trait may add more.
    pub other_methods: Option<Vec<String>>,
    /// Whether an import may bring in a trait that gives a method to every type.
    pub may_be_extended: bool,
    pub layout: Layout,
    /// Whether no attribute changes its JSON Schema in a way that this does not record.
    pub has_plain_schema: bool,
}

/// How serde writes a type.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Layout {
    /// A struct is an object, and a variant stands under its name.
    #[default]
    Usual,
    /// `tag`, and perhaps `content`.
    Tagged { tag: String, content: Option<String> },
    /// Its JSON is up to code or attributes that we do not follow.
    Unknown,
}

/// A field, a method or a variant.
#[derive(Clone, Debug, Default)]
pub struct Member {
    /// As Rust names it. A field of a tuple has its position.
    pub name: String,
    /// As serde names it.
    pub key: String,
    pub shape: Shape,
    /// Its type, as the source spells it.
    pub written: String,
    pub docs: String,
    pub file: PathBuf,
    /// The bytes of its name in `file`.
    pub range: Range<usize>,
    /// A variant's fields.
    pub fields: Vec<Member>,
    pub is_skipped: bool,
    /// Whether serde leaves it out when it is `None` or empty.
    pub is_skipped_if_empty: bool,
}

impl Shape {
    pub fn is_known(&self) -> bool {
        !matches!(self, Self::Unknown)
    }

    pub fn definition(&self) -> Option<Definition> {
        if let Self::Named(source, id) = self { Some(source.clone().definition(*id)) } else { None }
    }

    /// The content of an `Option`. Any other type is its own.
    pub fn unwrapped(&self) -> Self {
        if let Self::Option(inner) = self { (**inner).clone() } else { self.clone() }
    }

    /// What a loop gives.
    pub fn item(&self, view: View) -> Self {
        match (self, view) {
            (Self::List(item) | Self::Set(item), View::Keys | View::Values | View::Entries)
            | (Self::Map(item, _), View::Keys)
            | (Self::Map(_, item), View::Values) => (**item).clone(),
            (Self::Map(key, value), _) => Self::Tuple(vec![(**key).clone(), (**value).clone()]),
            _ => Self::Unknown,
        }
    }
}

/// The member that Rust calls `name`.
pub fn find<'m>(members: &'m [Member], name: &str) -> Option<&'m Member> {
    members.iter().find(|member| member.name == name)
}
