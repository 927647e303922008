//! A JSON Schema as a graph of shapes, each of which has a Rust type.

use std::collections::HashMap;
use std::ops::Index;
use std::sync::Arc;

use prompt_core::program::types::IntType;

use crate::{Json, Rule};

pub type Id = usize;

pub const ROOT: Id = 0;

/// Generated code counts on the order of shapes, fields, arms and choices, so that cannot change.
#[derive(Clone, Debug)]
pub struct Schema {
    pub shapes: Vec<Shape>,
}

#[derive(Clone, Debug, Default)]
pub struct Shape {
    pub kind: Kind,
    /// What a value of that kind must also meet.
    pub rules: Vec<Rule>,
    pub title: Option<String>,
    pub description: Option<String>,
    pub format: Option<String>,
    /// For a titled shape that refers to no other, text that is the same wherever the shape is.
    pub identity: Option<String>,
    /// Every cycle of shapes has one with this set.
    pub is_recursive: bool,
}

#[derive(Clone, Debug, Default)]
pub enum Kind {
    #[default]
    Any,
    Never,
    Null,
    Bool,
    Integer(IntType),
    Number {
        is_single: bool,
    },
    Text,
    /// One of these scalars.
    Choice(Vec<Json>),
    Nullable(Id),
    List(Id),
    Map(Id),
    Struct(Struct),
    Union(Union),
}

#[derive(Clone, Debug)]
pub struct Struct {
    pub fields: Vec<Field>,
    /// The shape of other keys' values, where the schema asks to keep them.
    pub extra: Option<Id>,
    pub is_closed: bool,
    /// The positions of the fields, by their folded keys.
    by_key: HashMap<String, Vec<usize>>,
}

#[derive(Clone, Debug)]
pub struct Field {
    pub key: Arc<str>,
    /// See [`folded`].
    pub folded: String,
    pub shape: Id,
    pub is_required: bool,
    /// Only one that fits the shape.
    pub default: Option<Json>,
    pub description: Option<String>,
}

#[derive(Clone, Debug)]
pub struct Union {
    pub arms: Vec<Id>,
    pub tag: Option<Tag>,
    /// Whether it is a `oneOf`.
    pub is_exclusive: bool,
}

/// A key that has another fixed text in each arm.
#[derive(Clone, Debug)]
pub struct Tag {
    pub key: String,
    pub values: Vec<String>,
}

/// `name` without its case, or what separates its words. A sign, as in `A-` or `-1`, is kept.
pub fn folded(name: &str) -> String {
    let chars: Vec<char> = name.trim().chars().collect();
    let is_separator = |at: usize| {
        let is_inside = at > 0 && at + 1 < chars.len();
        matches!(chars[at], ' ' | '_' | '-')
            && is_inside
            && !(chars[at - 1].is_numeric() && chars[at + 1].is_numeric())
    };
    (0..chars.len()).filter(|at| !is_separator(*at)).flat_map(|at| chars[at].to_lowercase()).collect()
}

impl Index<Id> for Schema {
    type Output = Shape;

    fn index(&self, id: Id) -> &Shape {
        &self.shapes[id]
    }
}

impl Schema {
    /// The shape `id` without its leave to be null.
    pub fn present(&self, id: Id) -> Id {
        if let Kind::Nullable(inner) = self[id].kind { inner } else { id }
    }

    /// Whether it takes whatever JSON object it is given.
    pub fn is_free_object(&self, id: Id) -> bool {
        matches!(self[id].kind, Kind::Map(value) if matches!(self[value].kind, Kind::Any))
    }
}

impl Kind {
    /// The shapes directly inside this one.
    pub fn children(&self) -> Vec<Id> {
        match self {
            Self::Nullable(inner) | Self::List(inner) | Self::Map(inner) => vec![*inner],
            Self::Struct(object) => {
                object.fields.iter().map(|field| field.shape).chain(object.extra).collect()
            }
            Self::Union(union) => union.arms.clone(),
            Self::Any
            | Self::Never
            | Self::Null
            | Self::Bool
            | Self::Integer(_)
            | Self::Number { .. }
            | Self::Text
            | Self::Choice(_) => Vec::new(),
        }
    }

    /// Whether it is a struct or a union, whose Rust type can be boxed inside itself.
    pub fn is_compound(&self) -> bool {
        matches!(self, Self::Struct(_) | Self::Union(_))
    }
}

impl Struct {
    pub(crate) fn new(fields: Vec<Field>, extra: Option<Id>, is_closed: bool) -> Self {
        let mut by_key: HashMap<String, Vec<usize>> = HashMap::new();
        fields
            .iter()
            .enumerate()
            .for_each(|(at, field)| by_key.entry(field.folded.clone()).or_default().push(at));
        Self { fields, extra, is_closed, by_key }
    }

    /// The field that `key` spells exactly, or else the only one that it spells in another case.
    pub fn position(&self, key: &str) -> Option<usize> {
        // A search of a few fields is quicker than folding the key.
        const FEW: usize = 16;
        self.fields.iter().take(FEW).position(|field| *field.key == *key).or_else(|| {
            match &self.by_key.get(&folded(key))?[..] {
                [only] => Some(*only),
                alike => alike.iter().copied().find(|at| *self.fields[*at].key == *key),
            }
        })
    }
}
