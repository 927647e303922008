//! Values that are one of several: `a if c else b`, `a or b` and `a and b`.

use prompt_core::Value;
use prompt_core::program::Expr;
use prompt_core::program::own::{OwnType, View, Want};
use prompt_core::program::types::{IntType, Type};

use super::Lowerer;
use super::guards::Test;
use super::typed::{Trust, Typed, folded, text_type};
use crate::diagnostics::{Checked, Code, Problem};
use crate::resolve;
use crate::source::Span;

impl Lowerer<'_> {
    pub(super) fn conditional(
        &mut self,
        test: &resolve::Expr,
        value: &resolve::Expr,
        otherwise: &resolve::Expr,
        span: Span,
    ) -> Checked<Typed> {
        let Test { expr: test, when_true, when_false } = self.test(test)?;
        let mut side =
            |shown: Vec<Expr>, expr: &resolve::Expr| self.assuming(shown, |lowerer| lowerer.reachable(expr));
        let (value, otherwise) = (side(when_true, value), side(when_false, otherwise));
        self.choice(test, value?, otherwise?, span)
    }

    /// The value of `expr`, which needs no test again where the present ones show it to be there.
    fn reachable(&mut self, expr: &resolve::Expr) -> Checked<Typed> {
        if self.is_unreachable() {
            return Ok(Typed::absent());
        }
        self.expr(expr).map(|value| self.settled(value))
    }

    pub(super) fn settled(&self, value: Typed) -> Typed {
        if self.is_present(&value) { Typed { needs: Vec::new(), ..value } } else { value }
    }

    /// `yes` if `test` is true, and otherwise `no`.
    pub(super) fn choice(&mut self, test: Expr, yes: Typed, no: Typed, span: Span) -> Checked<Typed> {
        if test.constant().is_some() {
            return Ok(if test.is_true() { yes } else { no });
        }
        let (yes, no) = match (yes, no) {
            (yes, no) if yes.ty.is_own() == no.ty.is_own() || yes.is_absent() || no.is_absent() => (yes, no),
            (yes, no) if yes.ty.is_list() || no.ty.is_list() => {
                (self.listed(yes, View::Keys, span), self.listed(no, View::Keys, span))
            }
            (yes, no) => {
                let want =
                    if yes.ty.is_number() || no.ty.is_number() { Want::Number } else { Want::Printable };
                (self.single(yes, want, span), self.single(no, want, span))
            }
        };
        let is_optional = !yes.needs.is_empty() || !no.needs.is_empty();
        let make = |yes, no| Expr::Choose(Box::new(test), yes, no);
        let message = format!("this is a `{}` in one case, and a `{}` in another", yes.ty, no.ty);
        either(yes, no, make, is_optional).ok_or_else(|| {
            self.fail(Problem::new(Code::TypeMismatch, span, message, "give both the same type"))
        })
    }
}

/// The value of `and` where `all`, and otherwise of `or`. `test` is its truth.
pub(super) fn logical(operands: Vec<Typed>, all: bool, test: Expr) -> Typed {
    let flag = Typed::new(test, Type::Bool);
    if operands.iter().all(|operand| operand.ty == Type::Bool && !operand.is_test_only) {
        return flag;
    }
    joined(operands, all).unwrap_or(Typed { is_test_only: true, ..flag })
}

/// Halving keeps the tree shallow however many operands there are.
pub(super) fn joined(mut operands: Vec<Typed>, all: bool) -> Option<Typed> {
    if operands.len() < 2 {
        return operands.pop();
    }
    let second = joined(operands.split_off(operands.len() / 2), all)?;
    let first = joined(operands, all)?;
    if first.expr.constant().is_some() {
        return Some(if first.expr.is_true() == all { second } else { first });
    }
    let is_optional = !second.needs.is_empty() || (all && !first.needs.is_empty());
    either(first, second, if all { Expr::And } else { Expr::Or }, is_optional)
}

/// What `make` builds from two values, if one type covers both.
fn either(
    a: Typed,
    b: Typed,
    make: impl FnOnce(Box<Expr>, Box<Expr>) -> Expr,
    is_optional: bool,
) -> Option<Typed> {
    let trust = a.trust.max(b.trust);
    let is_empty_list =
        |value: &Typed| value.expr.constant().and_then(Value::as_list).is_some_and(<[_]>::is_empty);
    let fits_any =
        |value: &Typed, other: &Typed| value.is_absent() || (is_empty_list(value) && other.ty.is_list());
    let ty = match (&a, &b) {
        (any, other) | (other, any) if fits_any(any, other) => other.ty.clone(),
        _ => common_type(&a.ty, &b.ty, trust)?,
    };
    let expr = folded(make(Box::new(a.expr), Box::new(b.expr)));
    let value = Typed {
        trust,
        origin: a.origin.or(b.origin),
        is_test_only: a.is_test_only || b.is_test_only,
        ..Typed::new(expr, ty)
    };
    Some(if is_optional { value.optional() } else { value })
}

fn common_type(a: &Type, b: &Type, trust: Trust) -> Option<Type> {
    let is_textual = |ty: &Type| ty.is_text() || matches!(ty, Type::Enum(_));
    if let Some((ours, theirs)) = a.item().zip(b.item()).filter(|_| a.is_list() && b.is_list()) {
        let item = common_type(ours.required(), theirs.required(), trust)
            .filter(|item| item.is_scalar() || ours == theirs)?;
        return Some(Type::List(Box::new(if ours.is_optional() || theirs.is_optional() {
            item.optional()
        } else {
            item
        })));
    }
    Some(match (a, b) {
        _ if a == b => a.clone(),
        (Type::Own(a), Type::Own(b)) => {
            let path = if a.path == b.path { a.path.clone() } else { String::new() };
            Type::Own(
                OwnType {
                    path,
                    site: Default::default(),
                    is_untrusted: a.is_untrusted || b.is_untrusted,
                    untrusted_fields: {
                        let mut both = [&a.untrusted_fields[..], &b.untrusted_fields].concat();
                        both.sort_unstable();
                        both.dedup();
                        both
                    },
                }
                .into(),
            )
        }
        (Type::Int(_), Type::Int(_)) => Type::Int(IntType::I64),
        _ if a.is_number() && b.is_number() => Type::F64,
        _ if !a.is_scalar() || !b.is_scalar() => return None,
        _ if is_textual(a) && is_textual(b) => text_type(trust),
        _ => Type::Display,
    })
}
