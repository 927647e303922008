//! Whether a Rust type has the field, method or variant that a template names. Where that is not sure, it has.

use prompt_core::names;
use prompt_core::program::shape::{Member, Shape, find};
use prompt_core::program::types::Type;

use crate::diagnostics::{Code, Help, Problem};
use crate::source::Span;

/// The shape of a member, or why there is no such member.
pub(crate) type Found = Result<Shape, Box<Problem>>;

pub(crate) fn shape_of(ty: &Type) -> Shape {
    match ty {
        // The tools hold media as its URL.
        _ if ty.is_media() => Shape::Scalar(Type::String.into()),
        Type::Own(own) => own.site.shape.clone(),
        Type::List(item) | Type::Vec(item) if item.is_own() => Shape::List(shape_of(item).into()),
        Type::Optional(inner) if inner.is_own() => Shape::Option(shape_of(inner).into()),
        _ => Shape::Unknown,
    }
}

fn missing(owner: &str, what: &str, name: &str, known: &[Member], span: Span) -> Found {
    let help = Help::hint(name, known.iter().map(|member| member.name.as_str()));
    Err(Problem::new(Code::UnknownField, span, format!("`{owner}` has no {what} `{name}`"), help).into())
}

pub(crate) fn field(owner: &Shape, name: &str, span: Span) -> Found {
    if let (Shape::Tuple(items), Ok(at)) = (owner, name.parse::<usize>()) {
        return Ok(items.get(at).cloned().unwrap_or_default());
    }
    let Some(ty) = owner.definition() else { return Ok(Shape::Unknown) };
    match find(&ty.fields, name) {
        Some(field) => Ok(field.shape.clone()),
        None if !ty.has_all_fields => Ok(Shape::Unknown),
        None if find(&ty.methods, name).is_some() => {
            let help = Help::near(name, &format!("{name}()"));
            Err(Problem::new(
                Code::UnknownField,
                span,
                format!("`{name}` is a method of `{}`", ty.name),
                help,
            )
            .into())
        }
        None => missing(&ty.name, "field", name, &ty.fields, span),
    }
}

pub(crate) fn method(owner: &Shape, name: &str, span: Span) -> Found {
    let Some(ty) = owner.definition() else { return Ok(Shape::Unknown) };
    if let Some(method) = find(&ty.methods, name) {
        return Ok(method.shape.clone());
    }
    let is_absent = ty.other_methods.is_some_and(|others| others.iter().all(|other| other != name));
    // A trait from elsewhere would hardly have a method that is one slip from the type's own.
    let is_slip =
        names::closest_within(name, ty.methods.iter().map(|method| method.name.as_str()), 1).is_some();
    if is_absent && (is_slip || !ty.may_be_extended) {
        missing(&ty.name, "method", name, &ty.methods, span)
    } else {
        Ok(Shape::Unknown)
    }
}

/// Checks the variant `name`, and gives the shape of its `field`, if one is asked for.
pub(crate) fn variant(owner: &Shape, name: &str, field: Option<&str>, span: Span) -> Found {
    let Some(ty) = owner.definition().filter(|ty| ty.is_enum && ty.has_all_fields) else {
        return Ok(Shape::Unknown);
    };
    match (find(&ty.variants, name), field) {
        (None, None) => missing(&ty.name, "variant", name, &ty.variants, span),
        (Some(variant), Some(field)) => match find(&variant.fields, field) {
            Some(field) => Ok(field.shape.clone()),
            None => missing(&format!("{}::{name}", ty.name), "field", field, &variant.fields, span),
        },
        _ => Ok(Shape::Unknown),
    }
}
