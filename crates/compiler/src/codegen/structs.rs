//! Structs, and the Rust type of each field.

use std::borrow::Cow;

use prompt_core::program::types::{Field, Type};

use super::Generator;
use super::docs::{code, doc};
use super::writer::{FMT, Writer as _, commas};
use crate::naming::field_name;
use crate::types::own::owned;

/// Where serde is derived, makes it spell a variant or field as the set and the catalog do.
pub(super) fn serde_name(derives: &[&str], name: &str) -> String {
    let has_serde =
        derives.iter().any(|path| matches!(path.rsplit("::").next(), Some("Serialize" | "Deserialize")));
    if has_serde { format!("#[serde(rename = {name:?})]") } else { String::new() }
}

/// Whether `fields` hold one of the user's own types.
pub(super) fn has_own(fields: &[Field]) -> bool {
    fields.iter().any(|field| field.ty.contains(&Type::is_own))
}

impl Generator<'_> {
    /// The Rust type of a field of type `ty`, or where `is_item`, of an item.
    fn rust_type(&self, ty: &Type, is_item: bool) -> String {
        match ty {
            Type::Str | Type::Untrusted => "&'a str".to_owned(),
            Type::String => "__p::String".to_owned(),
            Type::Display => "&'a dyn __p::Displayable".to_owned(),
            Type::Bool | Type::Int(_) | Type::F32 | Type::F64 => ty.to_string(),
            Type::List(item) => format!("&'a [{}]", self.rust_type(item, true)),
            Type::Vec(item) => format!("__p::Vec<{}>", self.rust_type(item, true)),
            Type::Map(value) if self.set.is_owned => {
                format!("__p::Vec<(__p::String, {})>", self.rust_type(value, true))
            }
            Type::Map(value) => format!("&'a [(&'a str, {})]", self.rust_type(value, true)),
            Type::Own(own) if is_item || self.set.is_owned => self.own_type(&own.path),
            Type::Own(own) => format!("&'a {}", self.own_type(&own.path)),
            Type::Optional(inner) => format!("__p::Option<{}>", self.rust_type(inner, is_item)),
            Type::Struct(named) => format!("{}{}", named.name, if self.borrows(ty) { "<'a>" } else { "" }),
            Type::Enum(named) => named.name.clone(),
        }
    }

    /// How an `impl` names the struct of `prompt`.
    pub(super) fn target(&self, prompt: &crate::compilation::Prompt) -> String {
        let borrows = match &prompt.program.owner {
            Some(owner) => self.borrows(&Type::Own(owner.clone().into())),
            None => self.held(&prompt.program.variables).iter().any(|field| self.borrows(&field.ty)),
        };
        format!("{}{}", prompt.struct_name, if borrows { "<'_>" } else { "" })
    }

    fn borrows(&self, ty: &Type) -> bool {
        if self.set.is_owned {
            ty.contains(&|ty| matches!(ty, Type::Own(own) if own.path.contains("'a")))
        } else {
            ty.borrows()
        }
    }

    /// `fields`, with the types that a struct holds them as.
    pub(super) fn held<'f>(&self, fields: &'f [Field]) -> Cow<'f, [Field]> {
        if !self.set.is_owned {
            return fields.into();
        }
        fields.iter().map(|field| Field { ty: owned(&field.ty), ..field.clone() }).collect()
    }

    /// Writes the item for `ty`, if it is a struct or an enum.
    pub(super) fn named_type(&self, out: &mut String, ty: &Type) {
        if let Type::Enum(named) = ty {
            self.variable_enum(out, named);
        }
        if let Type::Struct(named) = ty {
            out.line(doc(None, "A value that prompts take."));
            let target = self.structure(out, &named.name, &self.held(&named.fields), false);
            if self.features.reload && !has_own(&named.fields) {
                out.implement(
                    "Reflect",
                    &target,
                    "fn value(&self) -> __p::Value<'_>",
                    reflection(&named.fields),
                );
            }
        }
    }

    pub(super) fn derives(&self, name: &str) -> bool {
        self.set.derives.iter().any(|path| path == name)
    }

    /// Writes a struct with its derives, and returns how an `impl` names it. A tuple has one field.
    pub(super) fn structure(&self, out: &mut String, name: &str, fields: &[Field], is_tuple: bool) -> String {
        let borrows = fields.iter().any(|field| self.borrows(&field.ty));
        let (target, lifetime) =
            if borrows { (format!("{name}<'_>"), "<'a>") } else { (name.to_owned(), "") };
        let member = |field: &Field| if is_tuple { "0".to_owned() } else { field_name(&field.name) };
        // Written out, `Debug` and `Clone` cost a fraction of what their derives do to check.
        let is_copy = |field: &Field| match field.ty.required() {
            Type::Map(_) | Type::Own(_) => !self.set.is_owned,
            ty => !matches!(ty, Type::String | Type::Struct(_) | Type::Vec(_)),
        };
        let is_copy = fields.iter().all(is_copy);
        let writes_clone = self.derives("Clone") && !self.derives("Copy") && (is_copy || has_own(fields));
        let is_derived = |path: &&str| *path != "Debug" && !(writes_clone && *path == "Clone");
        let derived: Vec<&str> = self.set.derives.iter().map(String::as_str).filter(is_derived).collect();
        if !derived.is_empty() {
            out.line(format_args!("#[derive({})]", derived.join(", ")));
        }
        if has_own(fields) {
            out.line("#[allow(private_interfaces)]");
        }
        match fields {
            [] => out.line(format_args!("pub struct {name};")),
            [only] if is_tuple => out
                .line(format_args!("pub struct {name}{lifetime}(pub {});", self.rust_type(&only.ty, false))),
            _ => out.block(format_args!("pub struct {name}{lifetime}"), |out| {
                fields.iter().for_each(|field| self.write_field(out, field, &derived))
            }),
        }
        if self.derives("Debug") {
            let names: Vec<&str> =
                [name].into_iter().chain(fields.iter().map(|field| field.name.as_str())).collect();
            // The user's type need not have `Debug`.
            let shown = |field: &Field| {
                if field.ty.contains(&Type::is_own) {
                    format!("__p::probe(&self.{}).debug()", member(field))
                } else {
                    format!("&self.{}", member(field))
                }
            };
            out.implement(
                "Debug",
                &target,
                FMT,
                format_args!("__p::debug(f, {:?}, &[{}])", names.join(" "), commas(fields.iter().map(shown))),
            );
        }
        if writes_clone && is_copy {
            let copy = if fields.is_empty() { "Self" } else { "Self { ..*self }" };
            out.implement("Clone", &target, "fn clone(&self) -> Self", copy);
        } else if writes_clone {
            // Nor need it have `Clone`. With `for`, a bound that does not hold is no error.
            let bounds = commas(
                fields
                    .iter()
                    .map(|field| format!("for<'x> {}: __p::Clone", self.rust_type(&field.ty, false))),
            );
            let clones = commas(
                fields.iter().map(|field| format!("{0}: __p::Clone::clone(&self.{0})", member(field))),
            );
            out.short_block(
                format_args!("impl{lifetime} __p::Clone for {name}{lifetime} where {bounds}"),
                format_args!("fn clone(&self) -> Self {{ Self {{ {clones} }} }}"),
            );
        }
        target
    }

    fn write_field(&self, out: &mut String, field: &Field, derived: &[&str]) {
        let name = field_name(&field.name);
        let about = match &field.default {
            Some(default) => format!("Fills in `{}`; `None` means {}.", field.name, code(&default.to_json())),
            None => format!("Fills in `{}`.", field.name),
        };
        if name != field.name {
            out.line(serde_name(derived, &field.name));
        }
        out.line(format_args!(
            "{} pub {name}: {},",
            doc(field.description.as_deref(), &about),
            self.rust_type(&field.ty, false)
        ));
    }
}

/// An expression for `self` as a run-time value.
pub(super) fn reflection(fields: &[Field]) -> String {
    let pairs = fields.iter().map(|field| format!("({:?}, &self.{})", field.name, field_name(&field.name)));
    format!("__p::reflect(&[{}])", commas(pairs))
}
