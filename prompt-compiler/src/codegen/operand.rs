//! A value of a program, as generated code holds it.

use prompt_core::program::types::{Field, Type};

use crate::naming::field_name;

/// A Rust expression that can be repeated at no cost and with no effect.
#[derive(Clone, Debug)]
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

    pub fn ty(&self) -> Option<&Type> {
        if let Form::Stored(ty) = &self.form { Some(ty) } else { None }
    }

    pub fn is_scalar(&self) -> bool {
        self.ty().is_none_or(Type::is_scalar)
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
            Form::Stored(_) => format!("__p::scalar(&{})", self.code),
        }
    }

    /// For a list: a slice of its items, of which an absent list has none.
    pub fn slice(&self) -> String {
        if self.optional { format!("{}.copied().unwrap_or_default()", self.code) } else { self.code.clone() }
    }

    /// For a list: the item to which `name` refers.
    pub fn item(&self, name: &str) -> Self {
        Self::stored(format!("(*{name})"), self.ty().and_then(Type::item).unwrap_or(&Type::Str))
    }
}
