//! Structs and enums.

use prompt_core::Value;
use prompt_core::program::types::{Field, Type};

use super::{Generator, code, doc, emit};
use crate::naming::{field_name, variant_name};

const ON_EVERY_ENUM: [&str; 6] = ["Debug", "Clone", "Copy", "PartialEq", "Eq", "Hash"];

/// Where serde is derived, makes it spell a variant or field as the set, `json` and the catalog do.
fn serde_name(derives: &[&str], name: &str) -> String {
    let has_serde =
        derives.iter().any(|path| matches!(path.rsplit("::").next(), Some("Serialize" | "Deserialize")));
    if has_serde { format!("#[serde(rename = {name:?})]") } else { String::new() }
}

fn borrows(ty: &Type) -> bool {
    ty.holds(&|ty| matches!(ty, Type::Str | Type::Untrusted | Type::Display | Type::List(_)))
}

pub(super) fn rust_type(ty: &Type) -> String {
    match ty {
        Type::Str | Type::Untrusted => "&'a str".to_owned(),
        Type::String => "__p::String".to_owned(),
        Type::Display => "&'a dyn __p::Displayable".to_owned(),
        Type::Bool | Type::Int(_) | Type::F32 | Type::F64 => ty.to_string(),
        Type::List(item) => format!("&'a [{}]", rust_type(item)),
        Type::Optional(inner) => format!("__p::Option<{}>", rust_type(inner)),
        Type::Struct(named) => format!("{}{}", named.name, if borrows(ty) { "<'a>" } else { "" }),
        Type::Enum(named) => named.name.clone(),
    }
}

/// `value` as Rust. With a type, that is the type of the result; without, numbers keep their full width.
pub(super) fn literal(value: &Value<'_>, ty: Option<&Type>) -> String {
    let float = |number: f64, digits: String, name: &str| match number {
        _ if number.is_nan() => format!("{name}::NAN"),
        f64::INFINITY => format!("{name}::INFINITY"),
        f64::NEG_INFINITY => format!("{name}::NEG_INFINITY"),
        _ => format!("({digits}{name})"),
    };
    match (value, ty) {
        (Value::Text(text), Some(Type::Enum(named))) => format!("{}::{}", named.name, variant_name(text)),
        (Value::Text(text), Some(Type::Display)) => format!("(&{text:?} as &dyn __p::Displayable)"),
        (Value::Text(text), _) => format!("{text:?}"),
        (Value::Int(number), Some(Type::Int(int))) => format!("({number}{})", int.name()),
        (Value::Int(number), _) => format!("({number}i128)"),
        (Value::U128(number), _) => format!("{number}u128"),
        (Value::F32(number), _) => float((*number).into(), format!("{number:?}"), "f32"),
        (Value::F64(number), _) => float(*number, format!("{number:?}"), "f64"),
        // A `String` cannot be a constant.
        (Value::List(items), Some(Type::List(item))) if **item == Type::String && !items.is_empty() => {
            format!(
                "{{ static LIST: __p::LazyLock<[__p::String; {}]> = __p::LazyLock::new(|| [{}].map(__p::String::from)); &LIST[..] }}",
                items.len(),
                items.iter().map(|each| literal(each, None)).collect::<Vec<String>>().join(", ")
            )
        }
        (Value::List(items), _) => {
            let item = if let Some(Type::List(item)) = ty { Some(&**item) } else { None };
            let items: Vec<String> = items.iter().map(|each| literal(each, item)).collect();
            let untyped_and_empty = items.is_empty() && item.is_none();
            format!("(&[{}] as &[{}])", items.join(", "), if untyped_and_empty { "&str" } else { "_" })
        }
        _ => value.to_json(),
    }
}

impl Generator<'_> {
    pub(super) fn named_type(&self, out: &mut String, ty: &Type) {
        match ty {
            Type::Struct(named) => {
                out.push_str(&doc(None, "A value that prompts take."));
                let target = self.structure(out, &named.name, &named.fields);
                if self.features.reload {
                    emit!(
                        *out,
                        "impl __p::Reflect for {target} {{ fn value(&self) -> __p::Value<'_> {{ {} }} }}\n",
                        reflection(&named.fields)
                    );
                }
            }
            Type::Enum(named) => {
                let name = &named.name;
                let values = named.values.iter().map(|value| (variant_name(value), value.as_str()));
                let extra: Vec<&str> = self
                    .set
                    .derives
                    .iter()
                    .map(String::as_str)
                    .filter(|path| !ON_EVERY_ENUM.contains(path) && *path != "Default")
                    .collect();
                enumeration(out, name, "A choice that prompts take.", "InvalidValues", values, &extra);
                emit!(
                    *out,
                    "impl __p::AsScalar for {name} {{ fn scalar(&self) -> __p::Scalar<'_> {{ __p::Scalar::Text(self.as_str()) }} }}\n"
                );
                if self.features.reload {
                    emit!(
                        *out,
                        "impl __p::Reflect for {name} {{ fn value(&self) -> __p::Value<'_> {{ self.as_str().into() }} }}\n"
                    );
                }
                if self.derives("Default") {
                    emit!(
                        *out,
                        "impl __p::Default for {name} {{ fn default() -> Self {{ Self::ALL[0] }} }}\n"
                    );
                }
            }
            _ => {}
        }
    }

    fn derives(&self, name: &str) -> bool {
        self.set.derives.iter().any(|path| path == name)
    }

    /// Writes a struct with its derives, and returns how an `impl` names it.
    pub(super) fn structure(&self, out: &mut String, name: &str, fields: &[Field]) -> String {
        let has_lifetime = fields.iter().any(|field| borrows(&field.ty));
        let target = format!("{name}{}", if has_lifetime { "<'_>" } else { "" });
        // Written out, these two cost a fraction of what their derives do to check.
        let is_plain = |ty: &Type| !matches!(ty.required(), Type::String | Type::Struct(_));
        let own_clone =
            self.derives("Clone") && !self.derives("Copy") && fields.iter().all(|field| is_plain(&field.ty));
        let derived = self
            .set
            .derives
            .iter()
            .map(String::as_str)
            .filter(|path| *path != "Debug" && !(own_clone && *path == "Clone"));
        let derived: Vec<&str> = derived.collect();
        if !derived.is_empty() {
            emit!(*out, "#[derive({})]", derived.join(", "));
        }
        emit!(*out, "pub struct {name}{}", if has_lifetime { "<'a>" } else { "" });
        let (mut names, mut references) = (name.to_owned(), String::new());
        out.push_str(if fields.is_empty() { ";\n" } else { " {\n" });
        for field in fields {
            let rust_name = field_name(&field.name);
            let about = match &field.default {
                Some(default) => {
                    format!("Fills in `{}`; `None` means {}.", field.name, code(&default.to_json()))
                }
                None => format!("Fills in `{}`.", field.name),
            };
            if rust_name != field.name {
                out.push_str(&serde_name(&derived, &field.name));
            }
            emit!(
                *out,
                "{} pub {rust_name}: {},\n",
                doc(field.description.as_deref(), &about),
                rust_type(&field.ty)
            );
            emit!(names, " {}", field.name);
            emit!(references, "&self.{rust_name}, ");
        }
        out.push_str(if fields.is_empty() { "" } else { "}\n" });
        if self.derives("Debug") {
            emit!(
                *out,
                "impl __p::Debug for {target} {{ fn fmt(&self, f: &mut __p::Formatter<'_>) -> __p::Formatted {{ __p::debug(f, {names:?}, &[{references}]) }} }}\n"
            );
        }
        if own_clone {
            emit!(
                *out,
                "impl __p::Clone for {target} {{ fn clone(&self) -> Self {{ {} }} }}\n",
                if fields.is_empty() { "Self" } else { "Self { ..*self }" }
            );
        }
        target
    }
}

/// An expression for `self` as a run-time value.
pub(super) fn reflection(fields: &[Field]) -> String {
    let pairs: String = fields
        .iter()
        .map(|field| format!("({:?}, &self.{}), ", field.name, field_name(&field.name)))
        .collect();
    format!("__p::reflect(&[{pairs}])")
}

/// An enum of `values`, each a variant's name and its text. Tables stand in for `match`, whose
/// checking takes more than linear time.
pub(super) fn enumeration<'v>(
    out: &mut String,
    name: &str,
    about: &str,
    error: &str,
    values: impl Iterator<Item = (String, &'v str)>,
    derives: &[&str],
) {
    let (mut variants, mut all, mut texts, mut names) =
        (String::new(), String::new(), String::new(), String::new());
    for (variant, text) in values {
        emit!(variants, "{}{} {variant},\n", doc(None, &code(text)), serde_name(derives, text));
        emit!(all, "Self::{variant}, ");
        emit!(texts, "{text:?}, ");
        emit!(names, "{variant} ");
    }
    let (text, position) = if names.is_empty() {
        ("match *self {}", "0")
    } else {
        ("Self::NAMES_[*self as usize]", "*self as usize")
    };
    let derives: String = derives.iter().map(|path| format!(", {path}")).collect();
    emit!(
        *out,
        "{} #[derive(Clone, Copy, PartialEq, Eq, Hash{derives})] pub enum {name} {{ {variants} }}
        impl {name} {{
            /// Every value, in order.
            pub const ALL: &'static [Self] = &[{all}];
            const NAMES_: &'static [&'static str] = &[{texts}];
            /// The value as the set spells it.
            #[must_use] pub const fn as_str(&self) -> &'static str {{ {text} }}
        }}
        impl __p::AsRef<str> for {name} {{ fn as_ref(&self) -> &str {{ self.as_str() }} }}
        impl __p::Debug for {name} {{ fn fmt(&self, f: &mut __p::Formatter<'_>) -> __p::Formatted {{ __p::debug_variant(f, {names:?}, {position}) }} }}
        impl __p::Display for {name} {{ fn fmt(&self, f: &mut __p::Formatter<'_>) -> __p::Formatted {{ f.pad(self.as_str()) }} }}
        impl __p::FromStr for {name} {{
            type Err = __p::Error;
            fn from_str(text: &str) -> __p::Result<Self, __p::Error> {{
                __p::position(__p::ErrorKind::{error}, text, Self::NAMES_).map(|index| Self::ALL[index])
            }}
        }}\n",
        doc(None, about),
    );
}
