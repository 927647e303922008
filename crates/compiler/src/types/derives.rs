//! Whether the derives in `prompts.toml` can be had. rustc would find out too, but not at the prompt.

use prompt_core::program::types::{Field, Type};

use crate::diagnostics::{Code, Report};
use crate::source::Span;

/// The derives that `derive` cannot do without.
pub(crate) fn supertraits(derive: &str) -> &'static [&'static str] {
    match derive {
        "Copy" => &["Clone"],
        "Eq" | "PartialOrd" => &["PartialEq"],
        "Ord" => &["Eq", "PartialOrd"],
        _ => &[],
    }
}

/// Reports each of `derives` that `field`, which is declared at `span`, cannot have.
pub(crate) fn check(derives: &[String], is_owned: bool, field: &Field, span: Span, report: &mut Report) {
    let ty = if is_owned { super::own::owned(&field.ty) } else { field.ty.clone() };
    for derive in derives {
        if let Some(reason) = obstacle(derive.rsplit("::").next().unwrap_or(derive), &ty)
            .filter(|_| !(is_owned && derive.ends_with("Deserialize")))
        {
            let message = format!("`{}` cannot derive `{derive}`, since {reason}", field.name);
            report.raise(
                Code::Config,
                span,
                message,
                format!("change its type, or take `{derive}` out of `derive` in prompts.toml"),
            );
        }
    }
}

/// Why a field of type `ty` cannot have `derive`. A struct from `prompts.toml` is checked where it is defined.
fn obstacle(derive: &str, ty: &Type) -> Option<&'static str> {
    match (derive, ty) {
        ("Eq" | "Ord" | "Hash", Type::F32 | Type::F64) => Some("floats lack it"),
        ("Eq" | "Ord" | "PartialOrd" | "Hash" | "Default" | "Serialize" | "Deserialize", Type::Display) => {
            Some("a `display` value lacks it")
        }
        ("Copy", Type::Vec(_)) => Some("`Vec` lacks it"),
        ("Copy", Type::String) => Some("`String` lacks it"),
        ("Deserialize", Type::List(item)) if !matches!(**item, Type::Int(int) if int.name() == "u8") => {
            Some("a list is borrowed")
        }
        ("Deserialize", Type::Map(_)) => Some("a map is borrowed"),
        ("Deserialize", Type::Struct(_)) if ty.borrows() => Some("its struct borrows text or lists"),
        // A slice is a reference and can be empty, and an option can be absent, whatever they hold.
        ("Copy" | "Default", Type::List(_) | Type::Map(_))
        | ("Default", Type::Optional(_) | Type::Vec(_)) => inner_structs(derive, ty),
        (_, Type::List(inner) | Type::Vec(inner) | Type::Map(inner) | Type::Optional(inner)) => {
            obstacle(derive, inner)
        }
        (_, Type::Struct(named)) if !named.shared => {
            named.fields.iter().find_map(|field| obstacle(derive, &field.ty))
        }
        (
            _,
            Type::Str
            | Type::Untrusted
            | Type::String
            | Type::Display
            | Type::Bool
            | Type::Int(_)
            | Type::F32
            | Type::F64
            | Type::Struct(_)
            | Type::Own(_)
            | Type::Enum(_),
        ) => None,
    }
}

/// Every generated struct gets the derive, even where what holds it does not need that.
fn inner_structs(derive: &str, ty: &Type) -> Option<&'static str> {
    match ty.required().item() {
        Some(item) => inner_structs(derive, item),
        None => {
            Some(ty.required()).filter(|ty| matches!(ty, Type::Struct(_))).and_then(|ty| obstacle(derive, ty))
        }
    }
}
