//! The user's own Rust types and functions.
//!
//! The compiler knows such a type only by its name. A program says what it asks of each value, rustc
//! checks that in generated code, and the evaluator checks it against JSON.

use super::Expr;
use super::types::Type;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct OwnType {
    /// As Rust spells it. Empty for a value that is read from another, whose type only rustc knows.
    pub path: String,
    pub is_untrusted: bool,
    /// The names of the fields, at any depth, that are untrusted.
    pub untrusted_fields: Vec<String>,
    /// Its shape, and for a field of a prompt's one type, where a template first reads it.
    pub site: Site,
}

/// One thing that is asked of such a value, which is the first operand.
#[derive(Clone, Debug, PartialEq)]
pub struct Access {
    pub op: OwnOp,
    pub operands: Vec<Expr>,
    pub site: Site,
}

/// Where a template asks, for errors. It plays no part in what an expression means.
#[derive(Clone, Debug, Default)]
pub struct Site {
    pub written: String,
    /// `file:line:column`. Only the compiler has it.
    pub place: String,
    /// What the tools know of the value that is asked.
    pub shape: super::shape::Shape,
}

#[derive(Clone, Debug, PartialEq)]
pub enum OwnOp {
    Field(String),
    Method(String),
    /// The content of an `Option`. Any other value is its own.
    Unwrap,
    Truth,
    Scalar(Want),
    /// A list of its items.
    Items(View),
    Length,
    /// Whether it holds the second operand.
    Contains,
    Index,
    Slice,
    /// The value, for `json`.
    Serialize,
    Is(VariantPattern),
    /// The field with this name or position, if it is that variant.
    Payload(VariantPattern, String),
    /// That it is one of these variants, or with `true`, any other.
    Covers(Vec<VariantPattern>, bool),
    /// Every operand is an argument.
    Call(Function),
}

/// What a single value is wanted as.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    Printable,
    Text,
    Number,
    Flag,
}

/// What the items of a map are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Keys,
    Values,
    /// Pairs of a key and a value. A list must hold pairs itself.
    Entries,
    /// The same pairs, but a list gives each item with its index.
    Keyed,
}

#[derive(Clone, Debug, PartialEq)]
pub struct VariantPattern {
    /// As Rust spells it.
    pub path: String,
    /// How many fields it has, where they are all listed by position.
    pub arity: Option<usize>,
}

/// One of `[functions]`, as one call uses it.
#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub name: String,
    pub path: String,
    /// The type of each argument, or `None` for a literal number, whose type the function decides.
    pub arguments: Vec<Option<Type>>,
}

impl PartialEq for Site {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl OwnType {
    pub fn has_untrusted(&self) -> bool {
        self.is_untrusted || !self.untrusted_fields.is_empty()
    }

    /// Whether it is one of std's generic types with these `names`.
    pub(crate) fn is_one_of(&self, names: &[&str]) -> bool {
        let name = self
            .path
            .split('<')
            .next()
            .and_then(|path| path.trim_start_matches(':').strip_prefix("std::collections::"));
        name.is_some_and(|name| names.contains(&name))
    }

    fn first_argument(&self) -> &str {
        self.path.split(['<', ',', '>']).nth(1).unwrap_or_default().trim()
    }

    pub(crate) fn has_number_keys(&self) -> bool {
        super::types::IntType::all().any(|int| int.name() == self.first_argument())
    }

    pub(crate) fn has_text_keys(&self) -> bool {
        matches!(self.first_argument().rsplit([' ', ':']).next(), Some("String" | "str" | "char"))
    }
}

impl VariantPattern {
    pub fn name(&self) -> &str {
        self.path.rsplit("::").next().unwrap_or_default()
    }
}

impl OwnOp {
    /// What names this among the uses of one value. Fingerprints hold it, so it must not change.
    pub fn key(&self) -> String {
        match self {
            Self::Field(name) => format!(".{name}"),
            Self::Method(name) => format!(".{name}()"),
            Self::Unwrap => "?".to_owned(),
            Self::Truth => " is true".to_owned(),
            Self::Scalar(_) => " | string".to_owned(),
            Self::Items(View::Keys) => " | list".to_owned(),
            Self::Items(View::Values) => " | values".to_owned(),
            Self::Items(View::Entries) => " | items".to_owned(),
            Self::Items(View::Keyed) => " | keyed".to_owned(),
            Self::Length => " | length".to_owned(),
            Self::Contains => " is containing".to_owned(),
            Self::Index => " | get".to_owned(),
            Self::Slice => " | slice".to_owned(),
            Self::Serialize => " | serialize".to_owned(),
            Self::Is(variant) => format!(" is {}", variant.name()),
            Self::Payload(variant, field) => format!(".{}.{field}", variant.name()),
            Self::Covers(variants, is_open) => {
                let names = variants.iter().map(VariantPattern::name).chain(is_open.then_some("_"));
                format!(" is one of({})", names.collect::<Vec<&str>>().join(", "))
            }
            Self::Call(function) => {
                let spell = |ty: &Option<Type>| match ty {
                    Some(ty) if ty.is_scalar() && !ty.is_number() && *ty != Type::Bool => "str".to_owned(),
                    Some(ty) => ty.to_string(),
                    None => "number".to_owned(),
                };
                format!(
                    "{}({})",
                    function.name,
                    function.arguments.iter().map(spell).collect::<Vec<String>>().join(", ")
                )
            }
        }
    }
}

impl Function {
    /// Whether it can be called with values that are known only at run time.
    pub fn takes_scalars(&self) -> bool {
        self.arguments.iter().flatten().all(Type::is_scalar)
    }
}
