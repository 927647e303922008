//! The user's Rust types, as declarations spell them.

use std::sync::Arc;

use prompt_core::limits;
use prompt_core::program::own::{OwnType, Site};
use prompt_core::program::types::Type;

use super::Declarer;
use crate::diagnostics::Code;
use crate::formats::{Data, Kind};
use crate::naming;
use crate::source::Span;

const HELP: &str = "write a path from `crate::` or from a dependency, as in `std::collections::HashMap<String, crate::Tool<'a>>`";

/// A name in the `untrusted` list of a Rust type.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) struct Mark {
    pub path: String,
    pub name: String,
    pub span: Span,
}

/// Whether `data` is `{type, untrusted}` in meaning, and no struct with fields of those names.
pub(super) fn has_marks(data: &Data) -> bool {
    let is_own = data.get("type").is_some_and(spells_own);
    data.get("untrusted")
        .is_some_and(|marks| is_own || (marks.flag().is_some() && data.get("type").is_some()))
}

fn spells_own(data: &Data) -> bool {
    match &data.kind {
        Kind::Scalar(text, _) => text.contains("::"),
        Kind::List(items) => items.iter().any(spells_own),
        Kind::Map(_) => false,
    }
}

/// Whether `data`, the value of `variables`, names one type for the whole prompt.
pub(crate) fn is_owner(data: &Data) -> bool {
    data.text().is_some_and(|text| text.contains("::")) || (has_marks(data) && data.entries().len() == 2)
}

/// Whether `path` names an item such as a function.
pub(crate) fn is_path(path: &str) -> bool {
    let parts: Vec<&str> = path.strip_prefix("::").unwrap_or(path).split("::").collect();
    parts.len() > 1
        && !matches!(parts[0], "self" | "super" | "Self")
        && parts.iter().enumerate().all(|(at, part)| is_segment(part) || (at == 0 && *part == "crate"))
}

fn is_segment(word: &str) -> bool {
    let name = word.strip_prefix("r#").unwrap_or(word);
    name != "_" && naming::is_identifier(name) && naming::field_name(name) == word
}

impl Declarer<'_> {
    pub(super) fn own(&mut self, text: &str, span: Span) -> Option<Type> {
        if !is_type(text) {
            self.reader.raise(span, format!("`{text}` is not a Rust type that a prompt can name"), HELP);
            return None;
        }
        let path = text.split_whitespace().collect::<Vec<&str>>().join(" ");
        self.named.own_spans.entry(path.clone()).or_insert(span);
        let shape = self.named.rust.clone().map(|rust| rust.shape(&path)).unwrap_or_default();
        if let Some(cause) =
            self.named.rust.as_ref().filter(|_| !shape.is_known()).and_then(|rust| rust.exceeded_limit())
        {
            self.reader.report.raise(
                Code::Limit,
                span,
                format!("cannot read `{path}`: {cause}"),
                "simplify that code",
            );
        }
        Some(Type::Own(Arc::new(OwnType {
            path,
            site: Site { shape, ..Site::default() },
            ..OwnType::default()
        })))
    }

    /// The type that `data` names, where [`is_owner`] holds.
    pub fn owner(&mut self, data: &Data) -> Option<OwnType> {
        let written = data.get("type").unwrap_or(data);
        let mut ty = self.own(written.text().unwrap_or_default().trim(), written.span)?;
        self.mark(&mut ty, data);
        if let Type::Own(own) = ty { Some(Arc::unwrap_or_clone(own)) } else { None }
    }

    /// Applies the `untrusted` of the declaration `data`, if it has one.
    pub(super) fn mark(&mut self, ty: &mut Type, data: &Data) {
        let Some(marks) = data.get("untrusted") else { return };
        match ty {
            Type::List(inner) | Type::Vec(inner) | Type::Map(inner) | Type::Optional(inner) => {
                self.mark(inner, data)
            }
            Type::Own(own) => match marks.flag() {
                Some(all) => Arc::make_mut(own).is_untrusted = all,
                None => {
                    let listed = self.reader.texts(marks, "untrusted");
                    let mark = |(name, span): &(&str, Span)| Mark {
                        path: own.path.clone(),
                        name: (*name).to_owned(),
                        span: *span,
                    };
                    self.named
                        .marks
                        .extend(listed.iter().filter(|(name, _)| naming::is_identifier(name)).map(mark));
                    Arc::make_mut(own).untrusted_fields =
                        listed.into_iter().map(|(name, _)| name.to_owned()).collect();
                }
            },
            _ => self.reader.raise(
                marks.span,
                "the key `untrusted` is only for a Rust type",
                "for text, make `untrusted` the type",
            ),
        }
        if matches!(ty, Type::Own(own) if !own.untrusted_fields.iter().all(|name| naming::is_identifier(name)))
        {
            self.reader.raise(
                marks.span,
                "`untrusted` lists the names of fields",
                "give each name alone, with no `.`; it then holds at any depth",
            );
        }
    }
}

/// Whether `text` is a type, and no more. It goes into generated code, so it may hold no comment, macro or block.
fn is_type(text: &str) -> bool {
    let is_plain =
        |c: char| unicode_ident::is_xid_continue(c) || c.is_whitespace() || "&'()[]<>:;,+#".contains(c);
    // syn recurses once for each of these.
    let depth = text.matches(['&', '(', '[', '<']).count();
    text.chars().all(is_plain)
        && depth < limits::NESTING
        && syn::parse_str(text).is_ok_and(|ty| can_name(&ty, true))
}

/// Whether generated code can name `ty`. It stands in a module of its own, and has only the lifetime `'a`.
fn can_name(ty: &syn::Type, is_outermost: bool) -> bool {
    let is_known = |lifetime: &syn::Lifetime| lifetime.ident == "a" || lifetime.ident == "static";
    let is_argument = |argument: &syn::GenericArgument| match argument {
        syn::GenericArgument::Type(ty) => can_name(ty, false),
        syn::GenericArgument::Lifetime(lifetime) => is_known(lifetime),
        other => matches!(other, syn::GenericArgument::Const(syn::Expr::Lit(_))),
    };
    let is_reachable = |path: &syn::Path| {
        let names: Vec<String> = path.segments.iter().map(|segment| segment.ident.to_string()).collect();
        let has_plain_arguments = path.segments.iter().all(|segment| match &segment.arguments {
            syn::PathArguments::AngleBracketed(given) => given.args.iter().all(is_argument),
            other => other.is_none(),
        });
        has_plain_arguments
            && (is_path(&names.join("::")) || (!is_outermost && names.len() == 1 && is_segment(&names[0])))
    };
    match ty {
        syn::Type::Path(named) => named.qself.is_none() && is_reachable(&named.path),
        syn::Type::Reference(to) => {
            to.mutability.is_none() && to.lifetime.as_ref().is_some_and(is_known) && can_name(&to.elem, false)
        }
        syn::Type::Tuple(tuple) => tuple.elems.iter().all(|item| can_name(item, false)),
        syn::Type::Paren(inner) => can_name(&inner.elem, false),
        syn::Type::Slice(slice) => can_name(&slice.elem, false),
        syn::Type::Array(array) => matches!(array.len, syn::Expr::Lit(_)) && can_name(&array.elem, false),
        syn::Type::TraitObject(object) => object.bounds.iter().all(|bound| match bound {
            syn::TypeParamBound::Trait(bound) => is_reachable(&bound.path),
            other => matches!(other, syn::TypeParamBound::Lifetime(lifetime) if is_known(lifetime)),
        }),
        _ => false,
    }
}

/// `ty` as a struct holds it under `owned = true`.
pub(crate) fn owned(ty: &Type) -> Type {
    match ty {
        Type::Str | Type::Untrusted | Type::Display => Type::String,
        Type::List(item) | Type::Vec(item) => Type::Vec(Box::new(owned(item))),
        Type::Map(value) => Type::Map(Box::new(owned(value))),
        Type::Optional(inner) => owned(inner).optional(),
        Type::Struct(named) => {
            let mut named = (**named).clone();
            named.fields.iter_mut().for_each(|field| field.ty = owned(&field.ty));
            Type::Struct(Arc::new(named))
        }
        Type::String | Type::Bool | Type::Int(_) | Type::F32 | Type::F64 | Type::Enum(_) | Type::Own(_) => {
            ty.clone()
        }
    }
}
