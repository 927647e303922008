//! The patterns of `match` and `if let`.

use prompt_core::program::own::{OwnOp, VariantPattern};
use prompt_core::program::types::Type;
use prompt_core::program::{Expr, Node};
use prompt_core::value::scalar::Comparison;
use prompt_core::{Value, names};

use super::Lowerer;
use super::guards::Test;
use super::typed::Typed;
use crate::diagnostics::{Checked, Code, Problem};
use crate::naming::variant_name;
use crate::resolve;
use crate::source::Span;
use crate::syntax::{Pattern, PatternKind};

impl Lowerer<'_> {
    pub(super) fn matches(&mut self, subject: &resolve::Expr, pattern: &Pattern) -> Checked<Test> {
        let value = self.expr(subject)?;
        if let Some(is_some) = pattern.is_some() {
            let test = self.defined(value, subject.span);
            return Ok(if is_some { test } else { test.negated() });
        }
        if let Some(variant) = self.own_variant(&value, pattern)? {
            let value =
                self.ask(self.unwrapped(value, subject.span), OwnOp::Is(variant), Type::Bool, subject.span);
            return Ok(Test::new(value.expr, value.needs));
        }
        let Some(literal) = self.matched_value(&value, subject.span, pattern)? else {
            return Ok(Test::ALWAYS);
        };
        let literal = self.literal(&literal, pattern.span)?;
        self.compared(value, Comparison::Eq, literal, pattern.span, pattern.span)
    }

    /// The variant of a Rust enum that `pattern` names, if it is one.
    fn own_variant(&mut self, value: &Typed, pattern: &Pattern) -> Checked<Option<VariantPattern>> {
        match &pattern.kind {
            PatternKind::Variant { path, arity, .. } if value.ty.is_own() && pattern.is_some().is_none() => {
                self.variant(value, path, *arity, pattern.span).map(Some)
            }
            PatternKind::Variant { .. } | PatternKind::Literal(_) | PatternKind::Wildcard => Ok(None),
        }
    }

    /// The one value that `pattern` stands for, or `None` for `_`.
    fn matched_value(
        &mut self,
        value: &Typed,
        span: Span,
        pattern: &Pattern,
    ) -> Checked<Option<Value<'static>>> {
        match (&pattern.kind, &value.ty) {
            (PatternKind::Wildcard, _) => Ok(None),
            (PatternKind::Literal(literal), _) => Ok(Some(literal.clone())),
            (PatternKind::Variant { path, .. }, Type::Enum(named)) => {
                let name = path.last().map_or("", String::as_str);
                let known = named.values.iter().find(|known| *known == name || variant_name(known) == name);
                Ok(Some(known.map_or(name, String::as_str).to_owned().into()))
            }
            (PatternKind::Variant { .. }, _) => self.mismatch(
                value,
                span,
                "matched with a variant",
                "declare it as an enum, or match text in quotes",
            ),
        }
    }

    /// The field of `subject` that a pattern names.
    pub(super) fn payload(
        &mut self,
        subject: &resolve::Expr,
        pattern: &Pattern,
        field: &str,
    ) -> Checked<Typed> {
        let value = self.expr(subject)?;
        let value = self.unwrapped(value, subject.span);
        if let Some(variant) = self.own_variant(&value, pattern)? {
            let payload = self.member(value, OwnOp::Payload(variant, field.to_owned()), field, pattern.span);
            return Ok(Typed { needs: Vec::new(), ..payload });
        }
        if pattern.is_some() == Some(true) && field == "0" {
            // The last arm of a `match` has no test of its own to show this.
            return Ok(if value.is_absent() { value } else { Typed { needs: Vec::new(), ..value } });
        }
        self.mismatch(
            &value,
            subject.span,
            "taken apart like this",
            "only `Some(x)` and the variants of a Rust enum hold data",
        )
    }

    pub(super) fn exhaustive(
        &mut self,
        span: Span,
        subject: &resolve::Expr,
        patterns: &[Pattern],
        is_open: bool,
        out: &mut Vec<Node>,
    ) -> Checked<()> {
        let value = self.expr(subject)?;
        let (mut covered, mut variants) = (Vec::new(), Vec::new());
        for pattern in patterns {
            self.matches(subject, pattern)?;
            if let Some(variant) = self.own_variant(&value, pattern)? {
                variants.push(variant);
            } else if pattern.is_some().is_none() {
                covered.extend(self.matched_value(&value, subject.span, pattern)?);
            }
        }
        let has = |is_some: bool| patterns.iter().any(|pattern| pattern.is_some() == Some(is_some));
        // `None` beside variants, or `else`, allows for an `Option` of the enum.
        let value =
            if has(false) || has(true) || is_open { self.unwrapped(value, subject.span) } else { value };
        let has_variants = !variants.is_empty();
        if has_variants {
            let check = self.access(
                crate::types::members::shape_of(&value.ty),
                OwnOp::Covers(variants, is_open || has(true)),
                vec![value.expr.clone()],
                subject.span,
            );
            out.push(Node::Let(self.unread_slot(), check));
        }
        let possible: Option<Vec<Value<'_>>> = match &value.ty {
            _ if has(true) || has_variants || value.expr == Expr::ABSENT => Some(Vec::new()),
            Type::Enum(named) => Some(named.values.iter().map(Value::from).collect()),
            Type::Own(_) if covered.iter().any(|each| matches!(each, Value::Bool(_))) => {
                Some(vec![true.into(), false.into()])
            }
            Type::Bool => Some(vec![true.into(), false.into()]),
            _ => None,
        };
        let mut missing: Vec<String> = match possible {
            Some(values) => {
                values.iter().filter(|each| !covered.contains(each)).map(Value::to_json).collect()
            }
            None => vec!["_".to_owned()],
        };
        if !self.is_present(&value) && !has(false) {
            missing.push("None".to_owned());
        }
        if is_open || missing.is_empty() {
            return Ok(());
        }
        let message =
            format!("this `match` has no arm for {}", names::listed(missing.iter().map(String::as_str)));
        Err(self.fail_about(
            &value,
            Problem::new(Code::TypeMismatch, span, message, "add `{% when … %}` for each, or `{% else %}`"),
        ))
    }
}
