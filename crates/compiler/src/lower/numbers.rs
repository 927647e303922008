//! Arithmetic, and the built-ins that compute one value from another.

use prompt_core::program::Expr;
use prompt_core::program::own::Want;
use prompt_core::program::types::{IntType, Type};
use prompt_core::value::operation::Op;

use super::Lowerer;
use super::typed::{Trust, Typed};
use crate::diagnostics::Checked;
use crate::resolve;
use crate::source::Span;

impl Lowerer<'_> {
    pub(super) fn arithmetic(
        &mut self,
        left: &resolve::Expr,
        op: Op,
        right: &resolve::Expr,
    ) -> Checked<Typed> {
        let mut side = |expr: &resolve::Expr| self.expr(expr).and_then(|value| self.number(value, expr.span));
        let (a, b) = (side(left), side(right));
        let (a, b) = (a?, b?);
        let is_whole = op != Op::Divide && matches!((&a.ty, &b.ty), (Type::Int(_), Type::Int(_)));
        let may_be_zero = b.expr.constant().is_none() || !b.expr.is_true();
        let ty = if is_whole { Type::Int(IntType::I64) } else { Type::F64 };
        let value = a.computed(Expr::Apply(op, vec![a.expr.clone(), b.expr]), ty, Trust::Trusted);
        Ok(if may_be_zero && matches!(op, Op::FloorDivide | Op::Remainder) {
            value.optional()
        } else {
            value
        })
    }

    /// `value`, which was written at `span` and must be a number that is present.
    pub(super) fn number(&mut self, value: Typed, span: Span) -> Checked<Typed> {
        let value = self.single(value, Want::Number, span);
        if !value.ty.is_number() && !value.is_absent() {
            return self.mismatch(
                &value,
                span,
                "used as a number",
                "declare it as a number; to join texts, use `~`",
            );
        }
        self.require_present(&value, span);
        Ok(value)
    }

    /// The number of a `priority`. After an error it is 0, so that the block is still checked.
    pub(super) fn priority(&mut self, level: &resolve::Expr) -> Expr {
        let value = self.expr(level).and_then(|value| self.number(value, level.span));
        value.map_or(Expr::Const(0.into()), |value| value.expr)
    }

    /// A built-in that is `op`.
    pub(super) fn apply(
        &mut self,
        op: Op,
        value: Typed,
        span: Span,
        arguments: Vec<Typed>,
    ) -> Checked<Typed> {
        let is_test = matches!(op, Op::StartsWith | Op::EndsWith);
        let arguments: Vec<Typed> =
            arguments.into_iter().map(|argument| self.single(argument, Want::Text, span)).collect();
        let value =
            if is_test { self.single_like(value, &Type::Str, span) } else { self.number(value, span)? };
        let is_text = |value: &&Typed| {
            value.ty.is_text() || value.expr.own_op().is_some() || matches!(value.ty, Type::Enum(_))
        };
        if let Some(other) = [&value].into_iter().chain(&arguments).find(|each| is_test && !is_text(each)) {
            return self.mismatch(other, span, "searched like this", "this test takes text on both sides");
        }
        let operands =
            [value.expr.clone()].into_iter().chain(arguments.into_iter().map(|argument| argument.expr));
        let ty = if is_test { Type::Bool } else { value.ty.clone() };
        Ok(value.computed(Expr::Apply(op, operands.collect()), ty, Trust::Trusted))
    }
}
