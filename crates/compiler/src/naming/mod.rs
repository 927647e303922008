//! Rust names for ids, variables and values.

pub(crate) mod namespace;

use std::sync::Arc;

use prompt_core::names;
use prompt_core::program::types::Type;

/// `ALL` is here because each struct is also a variant of `StepId`.
pub(crate) const RESERVED: [&str; 5] = ["Self", "StepId", "Edition", "Model", "ALL"];

fn is_keyword(name: &str) -> bool {
    const KEYWORDS: &[&str] = &[
        "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
        "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let", "loop",
        "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return", "static",
        "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use", "virtual", "where",
        "while", "yield",
    ];
    KEYWORDS.binary_search(&name).is_ok()
}

pub(crate) fn pascal(name: &str) -> String {
    let spaced: String =
        name.chars().map(|c| if unicode_ident::is_xid_continue(c) { c } else { ' ' }).collect();
    let mut result = String::new();
    for word in names::words(&spaced) {
        let mut chars = word.chars();
        result.extend(chars.next().into_iter().flat_map(char::to_uppercase));
        result.push_str(&chars.as_str().to_lowercase());
    }
    result
}

fn starts_identifier(name: &str) -> bool {
    name.starts_with(unicode_ident::is_xid_start)
}

pub(crate) fn is_identifier(name: &str) -> bool {
    starts_identifier(name) && name.chars().all(unicode_ident::is_xid_continue)
}

/// Whether users may give a generated type this name.
pub(crate) fn is_type_name(name: &str) -> bool {
    is_identifier(name) && name.starts_with(char::is_uppercase) && name != "Self"
}

pub(crate) fn struct_name(id: &str) -> String {
    match pascal(id) {
        name if !starts_identifier(&name) => format!("Prompt{name}"),
        name if RESERVED.contains(&name.as_str()) => format!("{name}Prompt"),
        name => name,
    }
}

pub(crate) fn variant_name(value: &str) -> String {
    match pascal(value) {
        name if !starts_identifier(&name) => format!("V{name}"),
        name if name == "Self" || name == "ALL" => format!("{name}_"),
        name => name,
    }
}

/// The name of a variable or field, if `written` can be one.
pub(crate) fn variable_name(written: &str) -> Option<String> {
    let allowed = |c: char| unicode_ident::is_xid_continue(c) || matches!(c, '-' | ' ');
    Some(names::normalize(written)).filter(|name| !name.is_empty() && written.chars().all(allowed))
}

/// The Rust field for a normalized name.
pub(crate) fn field_name(name: &str) -> String {
    match name {
        "self" | "super" | "crate" => format!("{name}_"),
        "" => "_empty".to_owned(),
        _ if is_keyword(name) => format!("r#{name}"),
        // A key in brackets can hold anything.
        _ if !name.chars().all(unicode_ident::is_xid_continue) => {
            let spelt = |c: char| {
                if unicode_ident::is_xid_continue(c) {
                    c.to_string()
                } else {
                    format!("_x{:x}", u32::from(c))
                }
            };
            field_name(&name.chars().map(spelt).collect::<String>())
        }
        _ if starts_identifier(name) => name.to_owned(),
        _ => format!("_{name}"),
    }
}

/// Calls the unnamed struct or enum in `ty` `name`, and those inside it after their fields.
pub(crate) fn name_types(ty: &mut Type, name: &dyn Fn() -> String) {
    match ty {
        Type::Optional(inner) => name_types(inner, name),
        Type::List(item) | Type::Vec(item) | Type::Map(item) => {
            name_types(item, &|| format!("{}Item", name()))
        }
        Type::Enum(named) if named.name.is_empty() => Arc::make_mut(named).name = name(),
        Type::Struct(named) if named.name.is_empty() => {
            let named = Arc::make_mut(named);
            named.name = name();
            for field in &mut named.fields {
                name_types(&mut field.ty, &|| format!("{}{}", named.name, pascal(&field.name)));
            }
        }
        _ => {}
    }
}

/// The structs and enums that `ty` brings into being: all in it but those from `prompts.toml`.
pub(crate) fn generated_types<'t>(ty: &'t Type, found: &mut Vec<&'t Type>) {
    match ty {
        Type::Optional(inner) | Type::List(inner) | Type::Vec(inner) | Type::Map(inner) => {
            generated_types(inner, found)
        }
        Type::Enum(named) if !named.shared => found.push(ty),
        Type::Struct(named) if !named.shared => {
            found.push(ty);
            named.fields.iter().for_each(|field| generated_types(&field.ty, found));
        }
        _ => {}
    }
}

pub(crate) fn type_name(ty: &Type) -> &str {
    match ty {
        Type::Struct(named) => &named.name,
        Type::Enum(named) => &named.name,
        _ => "",
    }
}
