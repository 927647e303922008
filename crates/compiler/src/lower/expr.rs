//! The types of variables, fields and literals.

use std::sync::Arc;

use prompt_core::Value;
use prompt_core::program::types::{EnumType, Field, Type};
use prompt_core::program::{Expr, LoopValue};

use super::Lowerer;
use super::typed::{COUNT, Trust, Typed, literal_type};
use crate::diagnostics::{Checked, Code, Problem};
use crate::resolve::{self, ExprKind, FieldName};
use crate::source::Span;

impl Lowerer<'_> {
    pub(super) fn expr(&mut self, expr: &resolve::Expr) -> Checked<Typed> {
        let value = self.unguarded(expr).map(|value| self.guarded(value, expr.span))?;
        let is_present = self.notes.types.is_some() && self.is_present(&value);
        if let Some(types) = &mut self.notes.types {
            types.push((expr.span, if is_present { value.ty.clone() } else { value.ty.clone().optional() }));
        }
        Ok(value)
    }

    fn unguarded(&mut self, expr: &resolve::Expr) -> Checked<Typed> {
        let span = expr.span;
        match &expr.kind {
            ExprKind::Variable(index) => self.variable(self.signature.slots[*index], span),
            ExprKind::Undeclared => self.variable(None, span),
            ExprKind::Literal(value) => self.literal(value, span),
            ExprKind::Item(depth) => self.loops[*depth].item.clone(),
            ExprKind::Key { depth, .. } => self.loops[*depth].key.clone(),
            ExprKind::Local(local) => self.local(*local, span),
            ExprKind::Block(nodes) => self.capture(nodes, span),
            ExprKind::Conditional { test, value, otherwise } => {
                self.conditional(test, value, otherwise, span)
            }
            ExprKind::Arithmetic(left, op, right) => self.arithmetic(left, *op, right),
            ExprKind::Index(of, key) => {
                let (whole, position) = (self.expr(of), self.expr(key));
                self.index(whole?, of.span, position?, key.span)
            }
            ExprKind::Slice { of, from, to } => self.slice(of, from, to),
            ExprKind::Payload(subject, pattern, field) => self.payload(subject, pattern, field),
            ExprKind::Loop(depth, value) => {
                let ty = if matches!(value, LoopValue::First | LoopValue::Last) { Type::Bool } else { COUNT };
                Ok(Typed::new(Expr::Loop(*depth, *value), ty))
            }
            ExprKind::Model => {
                let models =
                    EnumType { name: "Model".to_owned(), shared: false, values: self.models.to_vec() };
                Ok(Typed::new(
                    Expr::Const(self.models[self.model].clone().into()),
                    Type::Enum(Arc::new(models)),
                ))
            }
            ExprKind::Field(base, name) => {
                self.expr(base).and_then(|owner| self.field(owner, base.span, name, span))
            }
            ExprKind::Method(method) => self.method(method, span)?.or_else(|builtin| self.expr(builtin)),
            ExprKind::Receiver => Ok(self.receiver.clone()),
            ExprKind::Function { name, path, arguments } => self.function(name, path, arguments, span),
            ExprKind::Builtin(input, call) => self.builtin(input, call),
            ExprKind::All(_) | ExprKind::Any(_) => self.judge(expr, true).map(|judged| judged.value),
            ExprKind::Defined(_)
            | ExprKind::Not(_)
            | ExprKind::Compare(..)
            | ExprKind::In(..)
            | ExprKind::Matches(..) => Ok(Typed::new(self.test(expr)?.expr, Type::Bool)),
            ExprKind::Error(reported) => Err(*reported),
        }
    }

    pub(super) fn literal(&mut self, value: &Value<'static>, span: Span) -> Checked<Typed> {
        match literal_type(value) {
            Some(ty) => Ok(Typed::new(Expr::Const(value.clone()), ty)),
            None if *value == Value::None => Ok(Typed::absent()),
            None => Err(self.fail(Problem::new(
                Code::TypeMismatch,
                span,
                "this list has no usable type",
                "a list holds one kind of value: text, numbers or booleans",
            ))),
        }
    }

    /// The variable that is the prompt's field at `slot`. Only an undeclared one has none.
    fn variable(&mut self, slot: Option<usize>, span: Span) -> Checked<Typed> {
        let Some(slot) = slot else {
            let problem = Problem::new(Code::UndeclaredVariable, span, "this is not declared", "declare it");
            return Err(self.signature.undeclared.unwrap_or_else(|| self.fail(problem)));
        };
        let root = Typed { origin: Some(slot), ..Typed::new(Expr::Variable(slot), Type::Str) };
        Ok(self.read(&root, Expr::Variable(slot), &self.signature.fields[slot], span))
    }

    /// The value of `field`, which lies at `place` in `owner`.
    fn read(&mut self, owner: &Typed, place: Expr, field: &Field, span: Span) -> Typed {
        if field.volatile {
            self.read_volatile(span);
        }
        if let Some(default) = &field.default {
            let expr = Expr::Default(Box::new(place), Box::new(Expr::Const(default.clone())));
            return owner.part(expr, field.ty.required());
        }
        let mut value = owner.part(place, &field.ty);
        value.needs.extend(owner.needs.iter().cloned());
        value
    }

    /// The field that `span` asks of `owner`, which was written at `base`.
    pub(super) fn field(
        &mut self,
        owner: Typed,
        base: Span,
        field: &FieldName,
        span: Span,
    ) -> Checked<Typed> {
        if owner.ty.is_own() {
            return self.own_field(owner, base, field, span);
        }
        let name = &field.name;
        let key = match field.position() {
            Some(position) if owner.ty.is_list() => Some(Value::Int(position)),
            _ => matches!(owner.ty, Type::Map(_)).then(|| field.written.clone().into()),
        };
        if let Some(key) = key {
            let key = self.literal(&key, span)?;
            return self.index(owner, base, key, span);
        }
        if owner.is_absent() {
            return Ok(owner);
        }
        // A bare name inside `#each` has no base of its own in the text.
        let is_bare = base == span;
        let outer_help = format!("for the prompt's own variable, write `../{name}`");
        let Type::Struct(named) = &owner.ty else {
            if owner.ty.is_list() && name == "length" {
                return Ok(owner.computed(Expr::Length(Box::new(owner.expr.clone())), COUNT, Trust::Trusted));
            }
            if is_bare {
                let message =
                    format!("inside `#each`, `{name}` is a field of the item, which is a `{}`", owner.ty);
                return Err(self.fail(Problem::new(Code::TypeMismatch, span, message, outer_help)));
            }
            return self.mismatch(
                &owner,
                base,
                &format!("asked for the field `{name}`"),
                "only structs have fields",
            );
        };
        let Some(index) = named.fields.iter().position(|field| field.name == *name) else {
            let hint = self.report.hint(name, named.fields.iter().map(|field| field.name.as_str()));
            let help = if is_bare { hint.reworded(|hint| format!("{hint}\n{outer_help}")) } else { hint };
            let message = format!("`{}` has no field `{name}`", named.name);
            return Err(self.fail_about(&owner, Problem::new(Code::TypeMismatch, span, message, help)));
        };
        let place = Expr::Field(Box::new(owner.expr.clone()), index, name.clone());
        Ok(self.read(&owner, place, &named.fields[index], span))
    }
}
