//! Rust names for ids, variables and values, and the check that no two types share one.

use std::collections::HashMap;
use std::sync::Arc;

use prompt_core::names;
use prompt_core::types::Type;

use crate::Code;
use crate::report::{Problem, Report};
use crate::source::Span;

const RESERVED: [&str; 4] = ["Self", "StepId", "Edition", "Model"];

fn is_keyword(name: &str) -> bool {
    matches!(
        name,
        "abstract"
            | "as"
            | "async"
            | "await"
            | "become"
            | "box"
            | "break"
            | "const"
            | "continue"
            | "do"
            | "dyn"
            | "else"
            | "enum"
            | "extern"
            | "false"
            | "final"
            | "fn"
            | "for"
            | "gen"
            | "if"
            | "impl"
            | "in"
            | "let"
            | "loop"
            | "macro"
            | "match"
            | "mod"
            | "move"
            | "mut"
            | "override"
            | "priv"
            | "pub"
            | "ref"
            | "return"
            | "static"
            | "struct"
            | "trait"
            | "true"
            | "try"
            | "type"
            | "typeof"
            | "unsafe"
            | "unsized"
            | "use"
            | "virtual"
            | "where"
            | "while"
            | "yield"
    )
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
        name if name == "Self" => "Self_".to_owned(),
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
        _ if is_keyword(name) => format!("r#{name}"),
        _ if starts_identifier(name) => name.to_owned(),
        _ => format!("_{name}"),
    }
}

/// Calls the unnamed struct or enum in `ty` `name`, and those inside it after their fields.
pub(crate) fn name_types(ty: &mut Type, name: &dyn Fn() -> String) {
    match ty {
        Type::Optional(inner) => name_types(inner, name),
        Type::List(item) => name_types(item, &|| format!("{}Item", name())),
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
pub(crate) fn own_types<'t>(ty: &'t Type, found: &mut Vec<&'t Type>) {
    match ty {
        Type::Optional(inner) | Type::List(inner) => own_types(inner, found),
        Type::Enum(named) if !named.shared => found.push(ty),
        Type::Struct(named) if !named.shared => {
            found.push(ty);
            named.fields.iter().for_each(|field| own_types(&field.ty, found));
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

/// The names taken in one Rust namespace.
#[derive(Default)]
pub(crate) struct Namespace(HashMap<String, (String, Span)>);

impl Namespace {
    /// Takes the type name `name` for `owner`. Returns whether it was free.
    pub fn claim_type(&mut self, name: &str, owner: &str, span: Span, report: &mut Report) -> bool {
        if RESERVED.contains(&name) {
            report.raise(
                Code::NameCollision,
                span,
                format!("{owner} would be called `{name}`, which every set generates"),
                "choose another name",
            );
            return false;
        }
        self.claim(
            name,
            owner,
            span,
            "give a prompt another name under `[rename]` in prompts.toml, as `\"<id>\" = \"NewName\"`",
            report,
        )
    }

    /// Takes the enum variant for `value`. Returns whether it was free.
    pub fn claim_variant(&mut self, value: &str, span: Span, report: &mut Report) -> bool {
        self.claim(&variant_name(value), &format!("`{value}`"), span, "remove or respell one of them", report)
    }

    pub fn claim(&mut self, name: &str, owner: &str, span: Span, help: &str, report: &mut Report) -> bool {
        let Some((first_owner, first)) = self.0.get(name) else {
            return self.0.insert(name.to_owned(), (owner.to_owned(), span)).is_none();
        };
        let problem = Problem::new(
            Code::NameCollision,
            span,
            format!("{owner} and {first_owner} would both be called `{name}`"),
            help,
        );
        report.add(problem.see(*first, format!("{first_owner} is here")));
        false
    }
}
