//! Structs, and the Rust type of each field.

use prompt_core::program::types::{Field, Type};

use super::Generator;
use super::docs::{code, doc};
use super::writer::{FMT, Writer as _, commas};
use crate::naming::field_name;

/// Where serde is derived, makes it spell a variant or field as the set and the catalog do.
pub(super) fn serde_name(derives: &[&str], name: &str) -> String {
    let has_serde =
        derives.iter().any(|path| matches!(path.rsplit("::").next(), Some("Serialize" | "Deserialize")));
    if has_serde { format!("#[serde(rename = {name:?})]") } else { String::new() }
}

fn rust_type(ty: &Type) -> String {
    match ty {
        Type::Str | Type::Untrusted => "&'a str".to_owned(),
        Type::String => "__p::String".to_owned(),
        Type::Display => "&'a dyn __p::Displayable".to_owned(),
        Type::Bool | Type::Int(_) | Type::F32 | Type::F64 => ty.to_string(),
        Type::List(item) => format!("&'a [{}]", rust_type(item)),
        Type::Map(value) => format!("&'a [(&'a str, {})]", rust_type(value)),
        Type::Optional(inner) => format!("__p::Option<{}>", rust_type(inner)),
        Type::Struct(named) => format!("{}{}", named.name, if ty.borrows() { "<'a>" } else { "" }),
        Type::Enum(named) => named.name.clone(),
    }
}

impl Generator<'_> {
    /// Writes the item for `ty`, if it is a struct or an enum.
    pub(super) fn named_type(&self, out: &mut String, ty: &Type) {
        if let Type::Enum(named) = ty {
            self.variable_enum(out, named);
        }
        if let Type::Struct(named) = ty {
            out.line(doc(None, "A value that prompts take."));
            let target = self.structure(out, &named.name, &named.fields);
            if self.features.reload {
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

    /// Writes a struct with its derives, and returns how an `impl` names it.
    pub(super) fn structure(&self, out: &mut String, name: &str, fields: &[Field]) -> String {
        let borrows = fields.iter().any(|field| field.ty.borrows());
        let target = format!("{name}{}", if borrows { "<'_>" } else { "" });
        // Written out, `Debug` and `Clone` cost a fraction of what their derives do to check.
        let is_copy = |field: &Field| !matches!(field.ty.required(), Type::String | Type::Struct(_));
        let writes_clone = self.derives("Clone") && !self.derives("Copy") && fields.iter().all(is_copy);
        let is_derived = |path: &&str| *path != "Debug" && !(writes_clone && *path == "Clone");
        let derived: Vec<&str> = self.set.derives.iter().map(String::as_str).filter(is_derived).collect();
        if !derived.is_empty() {
            out.line(format_args!("#[derive({})]", derived.join(", ")));
        }
        if fields.is_empty() {
            out.line(format_args!("pub struct {name};"));
        } else {
            out.block(format_args!("pub struct {name}{}", if borrows { "<'a>" } else { "" }), |out| {
                for field in fields {
                    write_field(out, field, &derived);
                }
            });
        }
        if self.derives("Debug") {
            let names: Vec<&str> =
                [name].into_iter().chain(fields.iter().map(|field| field.name.as_str())).collect();
            let values = commas(fields.iter().map(|field| format!("&self.{}", field_name(&field.name))));
            out.implement(
                "Debug",
                &target,
                FMT,
                format_args!("__p::debug(f, {:?}, &[{values}])", names.join(" ")),
            );
        }
        if writes_clone {
            let copy = if fields.is_empty() { "Self" } else { "Self { ..*self }" };
            out.implement("Clone", &target, "fn clone(&self) -> Self", copy);
        }
        target
    }
}

fn write_field(out: &mut String, field: &Field, derived: &[&str]) {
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
        rust_type(&field.ty)
    ));
}

/// An expression for `self` as a run-time value.
pub(super) fn reflection(fields: &[Field]) -> String {
    let pairs = fields.iter().map(|field| format!("({:?}, &self.{})", field.name, field_name(&field.name)));
    format!("__p::reflect(&[{}])", commas(pairs))
}
