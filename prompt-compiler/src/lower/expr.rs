//! The types of values. `None` everywhere here means that an error has been reported.

use std::sync::Arc;

use prompt_core::Value;
use prompt_core::program::types::{EnumType, Field, IntType, Type};
use prompt_core::program::{Expr, LoopValue};

use super::{Lowerer, guards};
use crate::diagnostics::Code;
use crate::diagnostics::Problem;
use crate::source::Span;
use crate::syntax::{self, ExprKind};

pub(super) const COUNT: Type = Type::Int(IntType::USIZE);

#[derive(Clone, Debug)]
pub(super) struct Typed {
    pub expr: Expr,
    /// Never optional: see `needs`.
    pub ty: Type,
    /// The optionals that must be present for this to have a value.
    pub needs: Vec<Expr>,
    /// The field of the prompt that it comes from.
    pub origin: Option<usize>,
}

impl Typed {
    pub fn new(expr: Expr, ty: Type) -> Self {
        Self { expr, ty, needs: Vec::new(), origin: None }
    }

    /// An item of this value, or something computed from it.
    pub fn part(&self, expr: Expr, ty: &Type) -> Self {
        let needs = if ty.is_optional() { vec![expr.clone()] } else { Vec::new() };
        Self { expr, ty: ty.required().clone(), needs, origin: self.origin }
    }

    pub fn is_tainted(&self) -> bool {
        self.ty == Type::Untrusted
    }
}

/// `expr`, or its value where all its `operands` are constants.
pub(super) fn folded(expr: Expr) -> Expr {
    let is_constant = |expr: &Expr| matches!(expr, Expr::Const(_));
    let foldable = match &expr {
        Expr::Length(a)
        | Expr::Join(a, _)
        | Expr::Json(a)
        | Expr::Filter(a, _)
        | Expr::Defined(a)
        | Expr::Not(a) => is_constant(a),
        Expr::Compare(a, _, b) | Expr::In(a, b) => is_constant(a) && is_constant(b),
        _ => false,
    };
    if foldable { Expr::Const(expr.evaluate()) } else { expr }
}

fn literal_type(value: &Value<'_>) -> Option<Type> {
    Some(match value {
        Value::Bool(_) => Type::Bool,
        Value::Int(_) | Value::U128(_) => Type::Int(IntType::I64),
        Value::F32(_) | Value::F64(_) => Type::F64,
        Value::Text(_) => Type::Str,
        Value::List(items) => {
            let item = items.first().map_or(Some(Type::Str), literal_type).filter(Type::is_scalar)?;
            items
                .iter()
                .all(|each| literal_type(each).as_ref() == Some(&item))
                .then(|| Type::List(Box::new(item)))?
        }
        _ => return None,
    })
}

impl Lowerer<'_> {
    pub(super) fn expr(&mut self, expr: &syntax::Expr) -> Option<Typed> {
        match &expr.kind {
            ExprKind::Variable(index) => {
                let slot = (*self.signature.slots.get(*index)?)?;
                let root = Typed { origin: Some(slot), ..Typed::new(Expr::Variable(slot), Type::Str) };
                Some(self.read(&root, Expr::Variable(slot), &self.signature.fields[slot], expr.span))
            }
            ExprKind::Literal(value) => {
                let ty = literal_type(value);
                if ty.is_none() {
                    self.raise(Problem::new(
                        Code::TypeMismatch,
                        expr.span,
                        "this value has no usable type",
                        "a list holds one kind of value; test for `none` with `is none`",
                    ));
                }
                Some(Typed::new(Expr::Const(value.clone()), ty?))
            }
            ExprKind::Item(depth) => self.loops.get(*depth)?.clone(),
            ExprKind::Loop(depth, value) => Some(Typed::new(
                Expr::Loop(*depth, *value),
                if matches!(value, LoopValue::First | LoopValue::Last) { Type::Bool } else { COUNT },
            )),
            ExprKind::Model => {
                let ty = Type::Enum(Arc::new(EnumType {
                    name: "Model".to_owned(),
                    shared: false,
                    values: self.models.to_vec(),
                }));
                Some(Typed::new(Expr::Const(self.models.get(self.model)?.clone().into()), ty))
            }
            ExprKind::Field(base, name) => self.field(base, name, expr.span),
            ExprKind::Filter(value, call) => self.filter(value, call),
            ExprKind::Defined(_)
            | ExprKind::Not(_)
            | ExprKind::All(_)
            | ExprKind::Any(_)
            | ExprKind::Compare(..)
            | ExprKind::In(..) => Some(Typed::new(self.test(expr)?.expr, Type::Bool)),
            ExprKind::Name(_) | ExprKind::Context(_) | ExprKind::LoopData(..) | ExprKind::Invalid => None,
        }
    }

    /// The value of `field`, which lies at `place` in `owner`.
    fn read(&mut self, owner: &Typed, place: Expr, field: &Field, span: Span) -> Typed {
        if field.volatile {
            self.volatile_uses.push((span, self.progress, self.chain.clone()));
        }
        let mut value = match &field.default {
            Some(default) => owner.part(
                Expr::Default(Box::new(place), Box::new(Expr::Const(default.clone()))),
                field.ty.required(),
            ),
            None => owner.part(place, &field.ty),
        };
        value.needs.extend(owner.needs.iter().filter(|_| field.default.is_none()).cloned());
        value
    }

    fn field(&mut self, base: &syntax::Expr, name: &str, span: Span) -> Option<Typed> {
        let owner = self.expr(base)?;
        let named = match &owner.ty {
            Type::Struct(named) => named.clone(),
            Type::List(_) if name == "length" => {
                return Some(owner.part(folded(Expr::Length(Box::new(owner.expr.clone()))), &COUNT));
            }
            _ if base.span == span => {
                let message =
                    format!("inside `#each`, `{name}` is a field of the item, which is a `{}`", owner.ty);
                self.raise(Problem::new(
                    Code::TypeMismatch,
                    span,
                    message,
                    format!("for the prompt's own variable, write `../{name}`"),
                ));
                return None;
            }
            _ => {
                return self.mismatch(
                    &owner,
                    base.span,
                    &format!("asked for the field `{name}`"),
                    "only structs have fields",
                );
            }
        };
        let Some(index) = named.fields.iter().position(|field| field.name == name) else {
            let mut help = self.report.hint(name, named.fields.iter().map(|field| field.name.as_str()));
            if base.span == span {
                help.push_str(&format!("\nfor the prompt's own variable, write `../{name}`"));
            }
            self.raise(self.with_origin(
                Problem::new(
                    Code::TypeMismatch,
                    span,
                    format!("`{}` has no field `{name}`", named.name),
                    help,
                ),
                &owner,
            ));
            return None;
        };
        Some(self.read(
            &owner,
            Expr::Field(Box::new(owner.expr.clone()), index, name.to_owned()),
            &named.fields[index],
            span,
        ))
    }

    pub(super) fn with_origin(&self, problem: Problem, value: &Typed) -> Problem {
        let Some((field, (span, inferred))) =
            value.origin.map(|slot| (&self.signature.fields[slot], self.signature.origins[slot]))
        else {
            return problem;
        };
        let how = if inferred { "is inferred from this use" } else { "is declared here" };
        if span == problem.span {
            problem
        } else {
            problem.see(span, format!("the type of `{}` {how}", field.name))
        }
    }

    pub(super) fn mismatch<T>(&mut self, value: &Typed, span: Span, action: &str, help: &str) -> Option<T> {
        let ty =
            if matches!(value.ty, Type::Struct(_)) { "struct".to_owned() } else { format!("`{}`", value.ty) };
        let message = format!("`{}` has type {ty}, and cannot be {action}", self.sources.text(span));
        self.raise(self.with_origin(Problem::new(Code::TypeMismatch, span, message, help), value));
        None
    }

    pub(super) fn printable(&mut self, value: &Typed, span: Span) -> Option<()> {
        match value.ty {
            Type::List(_) => {
                self.mismatch(value, span, "printed", "loop over it, or use `| join(\", \")` or `| json`")
            }
            Type::Struct(ref named) if matches!(self.sources.text(span), "this" | ".") => {
                let name = named.fields.first().map_or("name", |field| &field.name);
                let help = format!(
                    "inside `#each`, a bare `{name}` is a field of the item; for the prompt's own variable, write `../{name}`"
                );
                self.mismatch(value, span, "printed", &help)
            }
            Type::Struct(_) => {
                self.mismatch(value, span, "printed", "print one of its fields, or use `| json`")
            }
            _ => {
                self.require_present(value, span);
                Some(())
            }
        }
    }

    pub(super) fn require_present(&mut self, value: &Typed, span: Span) {
        if !value.needs.iter().all(|needed| self.present.contains(needed))
            && !self.present.contains(&guards::EVERYTHING)
        {
            let written = self.sources.text(span);
            let help = format!("put it inside `{{% if {written} is defined %}}`, or add `| default(\"…\")`");
            self.raise(self.with_origin(
                Problem::new(Code::UnguardedOptional, span, format!("`{written}` may be absent here"), help),
                value,
            ));
        }
    }
}
