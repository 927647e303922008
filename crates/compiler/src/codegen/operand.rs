//! A value of a program, as generated code holds it.

use prompt_core::program::types::{Field, Type};

use crate::naming::field_name;

/// A Rust expression that can be repeated at no cost and with no effect.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Operand {
    pub code: String,
    pub form: Form,
    /// Whether `code` is an `Option` of a reference to what `form` describes.
    pub optional: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Form {
    /// A place with the Rust type of a field of this type.
    Stored(Type),
    /// A `Scalar`, which has its own way to be absent.
    Scalar,
    /// A place that is a slice, whose elements stand for the items of a computed list.
    Slice(Box<Element>),
}

/// How to read one element of a list or map. In each code, [`ELEMENT`] is a reference to it.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Element {
    pub item: Operand,
    pub key: Option<Operand>,
}

/// No generated code holds this character, since literals escape it.
pub(super) const ELEMENT: &str = "\0";
const ABSENT: &str = "__p::Scalar::None";

impl Element {
    /// This, where `reference` refers to the element.
    pub fn at(&self, reference: &str) -> Self {
        let fill =
            |operand: &Operand| Operand { code: operand.code.replace(ELEMENT, reference), ..operand.clone() };
        Self { item: fill(&self.item), key: self.key.as_ref().map(fill) }
    }
}

impl Operand {
    /// The Rust place `code`, whose type is `ty`.
    pub fn stored(code: String, ty: &Type) -> Self {
        let optional = ty.is_optional();
        let code = if optional { format!("{code}.as_ref()") } else { code };
        Self { code, form: Form::Stored(ty.required().clone()), optional }
    }

    pub fn of_scalar(code: String) -> Self {
        Self { code, form: Form::Scalar, optional: false }
    }

    pub fn absent() -> Self {
        Self::of_scalar(ABSENT.to_owned())
    }

    pub fn is_absent(&self) -> bool {
        self.code == ABSENT
    }

    /// The list in the `Vec` or slice `name`.
    pub fn of_elements(name: &str, element: Element) -> Self {
        Self { code: format!("{name}[..]"), form: Form::Slice(Box::new(element)), optional: false }
    }

    pub fn ty(&self) -> Option<&Type> {
        if let Form::Stored(ty) = &self.form { Some(ty) } else { None }
    }

    pub fn is_own(&self) -> bool {
        self.ty().is_some_and(Type::is_own)
    }

    pub fn is_scalar(&self) -> bool {
        self.form == Form::Scalar || self.ty().is_some_and(Type::is_scalar)
    }

    /// What `name` refers to after `if let Some(name) = …` on this optional.
    pub fn unwrapped(&self, name: &str) -> Self {
        Self { code: format!("(*{name})"), form: self.form.clone(), optional: false }
    }

    pub fn field(&self, field: &Field) -> Self {
        let name = field_name(&field.name);
        if !self.optional {
            return Self::stored(format!("{}.{name}", self.code), &field.ty);
        }
        let inner = Self::stored(format!("value.{name}"), &field.ty);
        Self { code: format!("{}.and_then(|value| {})", self.code, inner.option()), optional: true, ..inner }
    }

    /// An `Option` of a reference to it.
    pub fn option(&self) -> String {
        if self.optional { self.code.clone() } else { format!("__p::Some(&{})", self.code) }
    }

    pub fn scalar(&self) -> String {
        match self.form {
            Form::Scalar => self.code.clone(),
            Form::Stored(_) if self.optional => format!("__p::maybe({})", self.code),
            // It may be computed, and a `Scalar` that borrowed it could not be kept.
            Form::Stored(Type::Bool | Type::Int(_)) => format!("__p::copied({})", self.code),
            Form::Stored(_) => format!("__p::scalar(&{})", self.code),
            Form::Slice(_) => ABSENT.to_owned(),
        }
    }

    /// For a list: a slice of its items, of which an absent list has none.
    pub fn slice(&self) -> String {
        let code = &self.code;
        match (self.ty(), self.optional) {
            (Some(Type::List(_)), true) => format!("{code}.copied().unwrap_or_default()"),
            (Some(Type::List(_)), false) => code.clone(),
            (None, true) => format!("{code}.unwrap_or_default()"),
            (_, true) => format!("{code}.map(|list| &list[..]).unwrap_or_default()"),
            (_, false) => format!("(&{code}[..])"),
        }
    }

    /// For a list or a map.
    pub fn element(&self) -> Element {
        match &self.form {
            Form::Slice(element) => (**element).clone(),
            Form::Stored(Type::Map(value)) => Element {
                item: Self::stored(format!("{ELEMENT}.1"), value),
                key: Some(Self::of_scalar(format!("__p::scalar(&{ELEMENT}.0)"))),
            },
            Form::Stored(_) | Form::Scalar => Element {
                item: Self::stored(
                    format!("(*{ELEMENT})"),
                    self.ty().and_then(Type::item).unwrap_or(&Type::Str),
                ),
                key: None,
            },
        }
    }

    /// For a list: the item to which `name` refers.
    pub fn item(&self, name: &str) -> Self {
        self.element().at(name).item
    }

    /// An expression for whether it is present.
    pub fn is_defined(&self) -> String {
        if self.form == Form::Scalar {
            format!("{}.is_defined()", self.code)
        } else {
            format!("{}.is_some()", self.option())
        }
    }

    /// An expression for whether it is true.
    pub fn is_true(&self) -> String {
        match self.ty() {
            Some(Type::Struct(_)) => self.is_defined(),
            Some(Type::Bool) if !self.optional => self.code.clone(),
            _ if self.is_scalar() => format!("{}.is_true()", self.scalar()),
            _ => format!("!{}.is_empty()", self.slice()),
        }
    }
}
