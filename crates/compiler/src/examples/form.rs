//! The user's own types as declared ones, so that a form can be made for them.

use std::sync::Arc;

use prompt_core::program::Program;
use prompt_core::program::own::OwnOp;
use prompt_core::program::shape::{Layout, Member, Shape};
use prompt_core::program::types::{EnumType, Field, StructType, Type};

use crate::usage::Usage;

/// A type that holds itself would make a form without end.
const DEEPEST: usize = 4;

/// The variables of `program`, with each Rust type spelt out as far as it is known and a form can hold it.
pub fn form_fields(program: &Program) -> Vec<Field> {
    let usage = Usage::of(program);
    let steps = usage.parts.iter().flat_map(|part| &part.steps).filter_map(|step| step.access);
    let methods: Vec<&str> = steps
        .filter_map(|access| if let OwnOp::Method(name) = &access.op { Some(name.as_str()) } else { None })
        .collect();

    program
        .variables
        .iter()
        .map(|field| Field { ty: spelt_out(&field.ty, &methods), ..field.clone() })
        .collect()
}

fn spelt_out(ty: &Type, methods: &[&str]) -> Type {
    match ty {
        Type::Own(own) if own.site.shape.is_known() => of_shape(&own.site.shape, methods, 0),
        Type::List(item) | Type::Vec(item) => Type::Vec(spelt_out(item, methods).into()),
        Type::Map(item) => Type::Map(spelt_out(item, methods).into()),
        Type::Optional(inner) => spelt_out(inner, methods).optional(),
        other => other.clone(),
    }
}

/// `methods` are those that the prompt calls. A form has a field for the result of each.
fn of_shape(shape: &Shape, methods: &[&str], depth: usize) -> Type {
    let inner = |shape: &Shape| of_shape(shape, methods, depth);
    match (shape, shape.definition().filter(|ty| depth < DEEPEST && ty.layout == Layout::Usual)) {
        (Shape::Scalar(ty), _) => (**ty).clone(),
        (Shape::Option(content), _) => inner(content).optional(),
        (Shape::List(item) | Shape::Set(item), _) => Type::Vec(inner(item).into()),
        (Shape::Map(_, value), _) => Type::Map(inner(value).into()),
        (_, Some(ty))
            if ty.methods.iter().any(|method| ty.is_enum && methods.contains(&method.name.as_str())) =>
        {
            Type::opaque()
        }
        (_, Some(ty)) if ty.is_enum && ty.variants.iter().all(|variant| variant.fields.is_empty()) => {
            let values = ty.variants.into_iter().map(|variant| variant.key).collect();
            Type::Enum(Arc::new(EnumType { name: ty.name, shared: false, values }))
        }
        (_, Some(ty)) if ty.fields.first().is_some_and(|first| first.name != "0") => {
            let called = ty.methods.iter().filter(|method| {
                methods.contains(&method.name.as_str())
                    && ty.fields.iter().all(|field| field.name != method.name)
            });
            let field = |member: &Member| Field {
                description: Some(member.docs.clone()).filter(|docs| !docs.is_empty()),
                ..Field::new(member.name.clone(), of_shape(&member.shape, methods, depth + 1))
                    .spelt(&member.key)
            };
            let fields = ty.fields.iter().chain(called).map(field).collect();
            Type::Struct(Arc::new(StructType { name: ty.name, shared: false, fields }))
        }
        _ => Type::opaque(),
    }
}
