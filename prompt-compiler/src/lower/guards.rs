//! Conditions: their types, and which optionals they show to be present.

use prompt_core::Value;
use prompt_core::program::Expr;
use prompt_core::program::types::Type;
use prompt_core::value::scalar::Comparison;

use super::Lowerer;
use super::expr::{Typed, folded};
use crate::diagnostics::Code;
use crate::diagnostics::Problem;
use crate::source::Span;
use crate::syntax::{self, ExprKind};

/// Among the present optionals, stands for all of them.
pub(super) const EVERYTHING: Expr = Expr::Const(Value::None);

pub(super) struct Test {
    pub expr: Expr,
    pub when_true: Vec<Expr>,
    pub when_false: Vec<Expr>,
}

impl Test {
    pub const ALWAYS: Self =
        Self { expr: Expr::Const(Value::Bool(true)), when_true: Vec::new(), when_false: Vec::new() };

    fn new(expr: Expr, when_true: Vec<Expr>) -> Self {
        Self { expr: folded(expr), when_true, when_false: Vec::new() }
    }

    fn flipped(self) -> Self {
        Self { when_true: self.when_false, when_false: self.when_true, ..self }
    }
}

impl Lowerer<'_> {
    pub(super) fn test(&mut self, expr: &syntax::Expr) -> Option<Test> {
        match &expr.kind {
            ExprKind::Not(of) => {
                let inner = self.test(of)?;
                Some(Test { expr: folded(Expr::Not(Box::new(inner.expr))), ..inner }.flipped())
            }
            ExprKind::All(parts) => self.chain(parts, true),
            ExprKind::Any(parts) => self.chain(parts, false),
            ExprKind::Defined(of) => {
                let value = self.expr(of)?;
                Some(if value.needs.is_empty() {
                    Test::ALWAYS
                } else {
                    Test::new(Expr::Defined(Box::new(value.expr)), value.needs)
                })
            }
            ExprKind::Compare(left, comparison, right) => {
                let (a, b) = (self.expr(left), self.expr(right));
                let (a, b) = (a?, b?);
                self.comparable(
                    &a,
                    &b,
                    matches!(comparison, Comparison::Eq | Comparison::Ne),
                    expr.span,
                    right.span,
                )?;
                // Two absent values are equal, so only a comparison with a present one shows anything.
                let shown = if a.needs.is_empty() || b.needs.is_empty() {
                    [a.needs, b.needs].concat()
                } else {
                    Vec::new()
                };
                let test = Test::new(Expr::Compare(Box::new(a.expr), *comparison, Box::new(b.expr)), shown);
                Some(if *comparison == Comparison::Ne { test.flipped() } else { test })
            }
            ExprKind::In(part, whole) => {
                let (a, b) = (self.expr(part), self.expr(whole));
                let (a, b) = (a?, b?);
                match (&b.ty, &b.expr) {
                    (Type::List(item), Expr::Const(Value::List(items))) => {
                        for each in items {
                            self.comparable(
                                &a,
                                &Typed::new(Expr::Const(each.clone()), (**item).clone()),
                                true,
                                expr.span,
                                whole.span,
                            )?;
                        }
                    }
                    (Type::List(item), _) => {
                        self.comparable(&a, &b.part(Expr::Item(0), item), true, expr.span, part.span)?
                    }
                    (ty, _) if ty.is_text() => self.comparable(
                        &a,
                        &Typed::new(Expr::Item(0), Type::Str),
                        true,
                        expr.span,
                        part.span,
                    )?,
                    _ => return self.mismatch(&b, whole.span, "searched", "`in` takes a list or text"),
                }
                let shown = if matches!(b.expr, Expr::Const(_)) { a.needs } else { b.needs };
                Some(Test::new(Expr::In(Box::new(a.expr), Box::new(b.expr)), shown))
            }
            _ => match self.expr(expr)? {
                value if value.ty == Type::Display && value.needs.is_empty() => self.mismatch(
                    &value,
                    expr.span,
                    "tested",
                    "it can only be printed; declare it as `display?` or `str`",
                ),
                value => Some(Test::new(value.expr, value.needs)),
            },
        }
    }

    /// `and` where `all`, and otherwise `or`. Each part is reached only if those before did not decide.
    fn chain(&mut self, parts: &[syntax::Expr], all: bool) -> Option<Test> {
        let known = self.present.len();
        let (mut kept, mut decided, mut failed) = (Vec::new(), false, false);
        for part in parts {
            let Some(test) = self.test(part) else {
                failed = true;
                self.present.push(EVERYTHING);
                continue;
            };
            self.present.extend(if all { test.when_true } else { test.when_false });
            match test.expr {
                Expr::Const(_) => decided |= test.expr.holds() != all,
                expr => kept.push(expr),
            }
        }
        let shown = self.present.split_off(known);
        let expr = match all {
            _ if decided || kept.is_empty() => Expr::Const(Value::Bool(all != decided)),
            true => Expr::All(kept),
            false => Expr::Any(kept),
        };
        let test = Test::new(expr, shown);
        (!failed).then(|| if all { test } else { test.flipped() })
    }

    fn comparable(&mut self, a: &Typed, b: &Typed, equality: bool, span: Span, second: Span) -> Option<()> {
        for (value, other, at) in [(a, b, second), (b, a, span)] {
            if let (Type::Enum(named), Type::Str, Expr::Const(Value::Text(text))) =
                (&value.ty, &other.ty, &other.expr)
                && !named.values.iter().any(|known| known == text)
            {
                let help = self.report.hint(text, named.values.iter().map(String::as_str));
                self.raise(self.with_origin(
                    Problem::new(
                        Code::TypeMismatch,
                        at,
                        format!("`{}` has no value `{text}`", named.name),
                        help,
                    ),
                    value,
                ));
                return None;
            }
        }
        let fits = match (&a.ty, &b.ty) {
            (Type::Enum(_), other) | (other, Type::Enum(_)) => equality && (other.is_text() || a.ty == b.ty),
            (Type::Bool, Type::Bool) => equality,
            (a, b) => (a.is_number() && b.is_number()) || (a.is_text() && b.is_text()),
        };
        if !fits {
            let message = format!(
                "`{}` and `{}` cannot be compared{}",
                a.ty,
                b.ty,
                if equality { "" } else { " by size" }
            );
            let problem = Problem::new(
                Code::TypeMismatch,
                span,
                message,
                "compare numbers with numbers and text with text; a variable's type can be declared",
            );
            self.raise(self.with_origin(self.with_origin(problem, a), b));
        }
        fits.then_some(())
    }
}
