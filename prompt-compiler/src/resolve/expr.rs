//! Expressions.

use prompt_core::Value;
use prompt_core::value::scalar::Comparison;

use super::{Expr, ExprKind, Resolver};
use crate::builtins::{self, Position};
use crate::diagnostics::{Checked, Code, Problem};
use crate::source::Span;
use crate::syntax;

impl Resolver<'_, '_> {
    pub(super) fn expr(&mut self, expr: &syntax::Expr) -> Expr {
        Expr { span: expr.span, kind: self.kind(expr).unwrap_or_else(ExprKind::Error) }
    }

    pub(super) fn boxed(&mut self, expr: &syntax::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    fn kind(&mut self, expr: &syntax::Expr) -> Checked<ExprKind> {
        let span = expr.span;
        Ok(match &expr.kind {
            syntax::ExprKind::Literal(value) => ExprKind::Literal(value.clone()),
            syntax::ExprKind::Name(written) => self.name(written, span)?,
            syntax::ExprKind::Context(up) => self.this(*up, span)?,
            syntax::ExprKind::LoopData(up, name) => self.loop_data(*up, name, span)?,
            syntax::ExprKind::Field(base, name) => self.field(base, &name.text, span)?,
            syntax::ExprKind::Index(base, index) => match index.literal() {
                Some(Value::Text(name)) => self.field(base, name, span)?,
                _ => self.invalid(
                    span,
                    "indexing is not supported",
                    "loop over the list, or pass the item as its own variable",
                )?,
            },
            syntax::ExprKind::Filter(input, call) => {
                self.builtin(Position::Filter, input, call, &call.arguments)?
            }
            syntax::ExprKind::Test(input, call) => {
                self.builtin(Position::Test, input, call, &call.arguments)?
            }
            syntax::ExprKind::Method(input, call) => {
                self.builtin(Position::Method, input, call, &call.arguments)?
            }
            syntax::ExprKind::Helper(call) => self.helper(call)?,
            syntax::ExprKind::Call(call) => {
                return Err(self.fail(builtins::unknown(Position::Function, call)));
            }
            syntax::ExprKind::Not(of) => ExprKind::Not(self.boxed(of)),
            syntax::ExprKind::All(parts) => ExprKind::All(parts.iter().map(|part| self.expr(part)).collect()),
            syntax::ExprKind::Any(parts) => ExprKind::Any(parts.iter().map(|part| self.expr(part)).collect()),
            syntax::ExprKind::Compare(left, comparison, right) => {
                compare(self.expr(left), *comparison, self.expr(right))
            }
            syntax::ExprKind::In(part, whole) => ExprKind::In(self.boxed(part), self.boxed(whole)),
        })
    }

    pub(super) fn invalid<T>(&mut self, span: Span, message: &str, help: &str) -> Checked<T> {
        Err(self.fail(Problem::new(Code::Syntax, span, message, help)))
    }
}

/// A comparison with `none` is a test of presence.
pub(super) fn compare(left: Expr, comparison: Comparison, right: Expr) -> ExprKind {
    match (comparison, right.literal()) {
        (Comparison::Eq, Some(Value::None)) => undefined(left),
        (Comparison::Ne, Some(Value::None)) => ExprKind::Defined(Box::new(left)),
        _ => ExprKind::Compare(Box::new(left), comparison, Box::new(right)),
    }
}

pub(super) fn undefined(of: Expr) -> ExprKind {
    ExprKind::Not(Box::new(Expr { span: of.span, kind: ExprKind::Defined(Box::new(of)) }))
}
