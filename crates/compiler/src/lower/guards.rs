//! Conditions: their types, and which optionals they show to be present.

use prompt_core::Value;
use prompt_core::program::Expr;
use prompt_core::program::own::{OwnOp, Want};
use prompt_core::program::types::Type;
use prompt_core::value::scalar::Comparison;

use super::Lowerer;
use super::choice::logical;
use super::own::want_like;
use super::typed::{COUNT, Typed, folded};
use crate::diagnostics::{Checked, Code, Problem};
use crate::resolve::{self, ExprKind};
use crate::source::Span;
use crate::types::members::shape_of;

/// Among the present optionals, stands for all of them.
pub(super) const EVERYTHING: Expr = Expr::Const(Value::Bool(true));

/// A condition, with the optionals that are present when it is true, and when it is false.
pub(super) struct Test {
    pub expr: Expr,
    pub when_true: Vec<Expr>,
    pub when_false: Vec<Expr>,
}

/// An expression as a value, and as a condition.
pub(super) struct Judged {
    pub value: Typed,
    pub test: Test,
    pub span: Span,
}

impl Test {
    /// Stands for a test with an error.
    pub const UNKNOWN: Self =
        Self { expr: Expr::All(Vec::new()), when_true: Vec::new(), when_false: Vec::new() };

    pub const ALWAYS: Self =
        Self { expr: Expr::Const(Value::Bool(true)), when_true: Vec::new(), when_false: Vec::new() };

    pub fn new(expr: Expr, when_true: Vec<Expr>) -> Self {
        Self { expr: folded(expr), when_true, when_false: Vec::new() }
    }

    pub fn negated(self) -> Self {
        Self { expr: folded(Expr::Not(Box::new(self.expr))), ..self }.flipped()
    }

    fn flipped(self) -> Self {
        Self { when_true: self.when_false, when_false: self.when_true, ..self }
    }
}

impl Lowerer<'_> {
    pub(super) fn test(&mut self, expr: &resolve::Expr) -> Checked<Test> {
        self.judge(expr, false).map(|judged| judged.test)
    }

    /// The value of `and` and `or` is worked out only if it `is_wanted`.
    pub(super) fn judge(&mut self, expr: &resolve::Expr, is_wanted: bool) -> Checked<Judged> {
        let test = match &expr.kind {
            ExprKind::All(parts) => return self.chain(parts, true, is_wanted, expr.span),
            ExprKind::Any(parts) => return self.chain(parts, false, is_wanted, expr.span),
            ExprKind::Not(of) => self.test(of)?.negated(),
            ExprKind::Defined(of) => self.expr(of).map(|value| self.defined(value, of.span))?,
            ExprKind::Method(method) => {
                return match self.method(method, expr.span)? {
                    Ok(value) => self.judged(self.guarded(value, expr.span), expr.span),
                    Err(builtin) => self.judge(builtin, is_wanted),
                };
            }
            ExprKind::Compare(left, comparison, right) => {
                let (a, b) = (self.expr(left), self.expr(right));
                self.compared(a?, *comparison, b?, left.span, right.span)?
            }
            ExprKind::In(part, whole) => self.search(part, whole, expr.span)?,
            ExprKind::Matches(subject, pattern) => self.matches(subject, pattern)?,
            ExprKind::Literal(_)
            | ExprKind::Variable(_)
            | ExprKind::Item(_)
            | ExprKind::Key { .. }
            | ExprKind::Local(_)
            | ExprKind::Loop(..)
            | ExprKind::Model
            | ExprKind::Block(_)
            | ExprKind::Conditional { .. }
            | ExprKind::Arithmetic(..)
            | ExprKind::Index(..)
            | ExprKind::Slice { .. }
            | ExprKind::Payload(..)
            | ExprKind::Field(..)
            | ExprKind::Builtin(..)
            | ExprKind::Receiver
            | ExprKind::Function { .. }
            | ExprKind::Undeclared
            | ExprKind::Error(_) => {
                let value = self.expr(expr)?;
                return self.judged(value, expr.span);
            }
        };
        Ok(Judged { value: Typed::new(test.expr.clone(), Type::Bool), test, span: expr.span })
    }

    fn judged(&mut self, value: Typed, span: Span) -> Checked<Judged> {
        Ok(Judged { test: self.truth(value.clone(), span)?, value: self.settled(value), span })
    }

    pub(super) fn defined(&mut self, value: Typed, span: Span) -> Test {
        let value = self.unwrapped(value, span);
        if value.needs.is_empty() {
            Test::ALWAYS
        } else {
            Test::new(Expr::Defined(Box::new(value.expr)), value.needs)
        }
    }

    fn truth(&mut self, value: Typed, span: Span) -> Checked<Test> {
        // A choice between a number and text has this type too, and either has a truth.
        let is_choice =
            matches!(value.expr, Expr::Local(_) | Expr::Choose(..) | Expr::Or(..) | Expr::And(..));
        if value.ty == Type::Display && value.needs.is_empty() && !is_choice {
            return self.mismatch(
                &value,
                span,
                "tested",
                "it can only be printed; declare it as `display?` or `str`",
            );
        }
        // A struct with no fields is an empty map to the evaluator, and yet true.
        if matches!(&value.ty, Type::Struct(named) if named.fields.is_empty()) {
            return Ok(self.defined(value, span));
        }
        if value.ty.is_own() {
            let value = self.ask(self.unwrapped(value, span), OwnOp::Truth, Type::Bool, span);
            return Ok(Test::new(value.expr, value.needs));
        }
        Ok(Test::new(value.expr, value.needs))
    }

    /// `first` and `second` are where `a` and `b` were written.
    pub(super) fn compared(
        &mut self,
        a: Typed,
        comparison: Comparison,
        b: Typed,
        first: Span,
        second: Span,
    ) -> Checked<Test> {
        let are_own = a.ty.is_own() && b.ty.is_own();
        // Two Rust values are in order only as numbers.
        let (like_a, like_b) =
            if are_own && !comparison.is_equality() { (COUNT, COUNT) } else { (a.ty.clone(), b.ty.clone()) };
        let (a, b) = (self.single_like(a, &like_b, first), self.single_like(b, &like_a, second));
        if !are_own {
            self.comparable(&a, &b, comparison.is_equality(), first.to(second), second)?;
        }
        // Two absent values are equal, so only a comparison with a present one shows anything.
        let shown =
            if a.needs.is_empty() || b.needs.is_empty() { [a.needs, b.needs].concat() } else { Vec::new() };
        let test = Test::new(Expr::Compare(Box::new(a.expr), comparison, Box::new(b.expr)), shown);
        Ok(if comparison == Comparison::Ne { test.flipped() } else { test })
    }

    fn search(&mut self, part: &resolve::Expr, whole: &resolve::Expr, span: Span) -> Checked<Test> {
        let (a, b) = (self.expr(part), self.expr(whole));
        let (a, mut b) = (a?, b?);
        if b.ty.is_own() {
            let (a, b) = (self.single_like(a, &Type::Display, part.span), self.unwrapped(b, whole.span));
            if !a.ty.is_scalar() {
                return self.mismatch(&a, part.span, "looked for", "look for text or a number");
            }
            return Ok(Test::new(
                self.access(shape_of(&b.ty), OwnOp::Contains, vec![b.expr, a.expr], whole.span),
                b.needs,
            ));
        }
        if b.ty.is_list() && b.ty.item().is_some_and(|item| item.required().is_own()) {
            b = self.singles(b, if a.ty.is_own() { Want::Text } else { want_like(&a.ty) }, whole.span);
        }
        let a = self.single_like(
            a,
            b.ty.item().filter(|_| b.ty.is_list()).map_or(&Type::Str, Type::required),
            part.span,
        );
        match (b.ty.item().filter(|_| b.ty.is_list()), b.expr.constant().and_then(Value::as_list)) {
            (Some(item), Some(items)) => {
                for each in items {
                    self.comparable(
                        &a,
                        &Typed::new(Expr::Const(each.clone()), item.clone()),
                        true,
                        span,
                        whole.span,
                    )?;
                }
            }
            (Some(item), None) => self.comparable(&a, &b.part(Expr::Item(0), item), true, span, part.span)?,
            (None, _) if b.is_absent() => {}
            (None, _) if b.ty.is_text() || matches!(b.ty, Type::Map(_)) => {
                self.comparable(&a, &Typed::new(Expr::Item(0), Type::Str), true, span, part.span)?
            }
            (None, _) => {
                return self.mismatch(&b, whole.span, "searched", "`in` takes a list, a map or text");
            }
        }
        let shown = if b.expr.constant().is_some() && !b.is_absent() { a.needs } else { b.needs };
        Ok(Test::new(Expr::In(Box::new(a.expr), Box::new(b.expr)), shown))
    }

    /// `and` where `all`, and otherwise `or`. Each part is reached only if those before did not decide.
    fn chain(&mut self, parts: &[resolve::Expr], all: bool, is_wanted: bool, span: Span) -> Checked<Judged> {
        let known = self.present.len();
        let (mut kept, mut decided, mut outcome) = (Vec::new(), false, Ok(()));
        let mut values = Vec::new();
        for part in parts {
            if self.is_unreachable() {
                break;
            }
            match self.judge(part, is_wanted) {
                Ok(Judged { value, test, span }) => {
                    if is_wanted {
                        // An operand that another follows may be an `Option`.
                        let value =
                            if values.len() + 1 < parts.len() { self.unwrapped(value, span) } else { value };
                        values.push(self.single(value, Want::Printable, span));
                    }
                    self.present.extend(if all { test.when_true } else { test.when_false });
                    match test.expr.constant() {
                        Some(_) => decided |= test.expr.is_true() != all,
                        None => kept.push(test.expr),
                    }
                }
                Err(error) => {
                    outcome = Err(error);
                    self.present.push(EVERYTHING);
                }
            }
        }
        let shown = self.present.split_off(known);
        let expr = match all {
            _ if decided || kept.is_empty() => Expr::Const(Value::Bool(all != decided)),
            true => Expr::All(kept),
            false => Expr::Any(kept),
        };
        let test = Test::new(expr, shown);
        let value = logical(values, all, test.expr.clone());
        outcome.map(|()| Judged { value, span, test: if all { test } else { test.flipped() } })
    }

    /// `span` covers the comparison, and `second` the place to blame for a misspelt value in `b`.
    fn comparable(&mut self, a: &Typed, b: &Typed, equality: bool, span: Span, second: Span) -> Checked<()> {
        for (value, other, at) in [(a, b, second), (b, a, span)] {
            if let (Type::Enum(named), Type::Str, Some(Value::Text(text))) =
                (&value.ty, &other.ty, other.expr.constant())
                && !named.values.iter().any(|known| known == text)
            {
                let help = self.report.hint(text, named.values.iter().map(String::as_str));
                let message = format!("`{}` has no value `{text}`", named.name);
                return Err(self.fail_about(value, Problem::new(Code::TypeMismatch, at, message, help)));
            }
        }
        let fits = match (&a.ty, &b.ty) {
            _ if a.is_absent() || b.is_absent() => true,
            _ if a.is_test_only || b.is_test_only => false,
            (Type::Enum(_), other) | (other, Type::Enum(_)) => equality && (other.is_text() || a.ty == b.ty),
            (Type::Bool, Type::Bool) => equality,
            (a, b) => (a.is_number() && b.is_number()) || (a.is_text() && b.is_text()),
        };
        if fits {
            return Ok(());
        }
        let message =
            format!("`{}` and `{}` cannot be compared{}", a.ty, b.ty, if equality { "" } else { " by size" });
        let help = "compare numbers with numbers and text with text; a variable's type can be declared";
        Err(self.fail_about(b, self.with_origin(Problem::new(Code::TypeMismatch, span, message, help), a)))
    }
}
