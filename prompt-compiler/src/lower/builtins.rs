//! The types of built-ins, and of their arguments.

use prompt_core::filters::table::QUOTE;
use prompt_core::filters::{ParamKind, capacity};
use prompt_core::program::types::Type;
use prompt_core::program::{Expr, FilterCall};
use prompt_core::value::scalar::AsScalar as _;
use prompt_core::{Value, limits, names};

use super::Lowerer;
use super::typed::{COUNT, Trust, Typed};
use crate::builtins::Operation;
use crate::diagnostics::{Checked, Code, Problem};
use crate::resolve::{self, Call};
use crate::source::Span;
use crate::types::literal_of;

impl Lowerer<'_> {
    pub(super) fn builtin(&mut self, input: &resolve::Expr, call: &Call) -> Checked<Typed> {
        let (value, span) = (self.expr(input)?, input.span);
        let mut arguments = self.arguments(call)?;
        let boxed = Box::new(value.expr.clone());
        let (expr, trust) = match call.operation {
            Operation::Default => return self.default(value, span, arguments.remove(0)),
            Operation::Length => return self.length(&value, span),
            // Text that is being written can be quoted in place.
            Operation::Json if matches!(*boxed, Expr::Filter(..) | Expr::Join(..)) => {
                (filtered(*boxed, FilterCall::bare(&QUOTE)), value.trust.filtered(true))
            }
            Operation::Json => (Expr::Json(boxed), value.trust.filtered(true)),
            Operation::Join => {
                self.joinable(&value, span)?;
                let separator = arguments[0].expr.constant().and_then(Value::as_str).unwrap_or_default();
                (Expr::Join(boxed, separator.to_owned()), value.trust)
            }
            Operation::Text(filter) => {
                self.printable(&value, span)?;
                let trust = arguments.iter().map(|argument| argument.trust).fold(value.trust, Trust::max);
                let arguments = arguments.into_iter().map(|argument| argument.expr).collect();
                (filtered(*boxed, FilterCall { filter, arguments }), trust.filtered(filter.row.escapes))
            }
        };
        self.spend(folding_cost(&expr), call.span)?;
        Ok(value.computed(expr, if trust == Trust::Unescaped { Type::Untrusted } else { Type::Str }, trust))
    }

    /// The call's arguments, each checked against its parameter.
    pub(super) fn arguments(&mut self, call: &Call) -> Checked<Vec<Typed>> {
        let mut arguments = Vec::new();
        for (param, written) in call.builtin.signature.params.iter().zip(&call.arguments) {
            let argument = self.expr(written)?;
            let constant = argument.expr.constant();
            let text = constant.and_then(Value::as_str);
            let fault = match param.kind {
                ParamKind::Value => None,
                ParamKind::Printable => self.printable(&argument, written.span).map(|()| None)?,
                ParamKind::Text => text.is_none().then(|| "must be text in quotes".to_owned()),
                ParamKind::InfoString => text
                    .is_none_or(|text| text.contains(['`', '\n', '\r']))
                    .then(|| "must be text in quotes, with no backtick or line break".to_owned()),
                ParamKind::Flag => (!matches!(constant, Some(Value::Bool(_))))
                    .then(|| "must be `true` or `false`".to_owned()),
                ParamKind::OneOf(words) => text
                    .is_none_or(|text| !words.contains(&text))
                    .then(|| format!("must be one of {}, in quotes", names::listed(words.iter().copied()))),
                ParamKind::Count { least, most } => match constant {
                    Some(Value::Int(count)) if *count < least as i128 => {
                        Some(format!("must be at least {least}"))
                    }
                    Some(Value::Int(count)) => {
                        (*count > most as i128).then(|| format!("must be at most {most}"))
                    }
                    _ => Some("must be a whole number that is known at build time".to_owned()),
                },
            };
            if let Some(fault) = fault {
                return Err(self.fail(call.builtin.misuse(call.span, param, &fault)));
            }
            arguments.push(argument);
        }
        Ok(arguments)
    }

    /// Counts `bytes` of text that is made at build time.
    fn spend(&mut self, bytes: usize, span: Span) -> Checked<()> {
        self.folded_bytes = self.folded_bytes.saturating_add(bytes);
        if self.folded_bytes > limits::COMPOSED_BYTES && self.too_large.is_none() {
            let message = "filters on literals make this prompt too large";
            let help = "use fewer filters, or pass the text as a value";
            self.too_large = Some(self.fail(Problem::new(Code::Limit, span, message, help)));
        }
        self.too_large.map_or(Ok(()), Err)
    }

    fn length(&mut self, value: &Typed, span: Span) -> Checked<Typed> {
        if !value.ty.is_text() && !matches!(value.ty, Type::List(_)) {
            return self.mismatch(value, span, "measured", "`length` takes a list or text");
        }
        self.require_present(value, span);
        Ok(value.computed(Expr::Length(Box::new(value.expr.clone())), COUNT, Trust::Trusted))
    }

    fn joinable(&mut self, value: &Typed, span: Span) -> Checked<()> {
        let Some(item) = value.ty.item().filter(|item| item.is_scalar()) else {
            return self.mismatch(
                value,
                span,
                "joined",
                "`join` takes a list of text or numbers; loop over any other",
            );
        };
        self.require_present(value, span);
        if item.is_optional() {
            let message = "the items of this list may be absent";
            self.fail(Problem::new(
                Code::UnguardedOptional,
                span,
                message,
                "loop over it, and test each item",
            ));
        }
        Ok(())
    }

    fn default(&mut self, value: Typed, span: Span, fallback: Typed) -> Checked<Typed> {
        let fitted = match fallback.expr.constant() {
            // As a number, "007" would lose its spelling.
            Some(Value::Text(_)) if value.ty.is_number() => None,
            constant => constant.and_then(|literal| literal_of(literal, &value.ty)),
        };
        let trust = value.trust.max(fallback.trust);
        let ty = match (&value.ty, &fallback.ty) {
            (ours, theirs) if fitted.is_some() || ours == theirs => ours.clone(),
            (ours, theirs) if !ours.is_scalar() || !theirs.is_scalar() => {
                let action = format!("given a default of type `{theirs}`");
                return self.mismatch(&value, span, &action, "give a default of the same type");
            }
            _ if trust == Trust::Unescaped => Type::Untrusted,
            (ours, theirs) if ours.is_text() && theirs.is_text() => Type::Str,
            (ours, theirs) if ours.is_number() && theirs.is_number() => ours.clone(),
            // As in `count | default("none")`: either can be printed, and no more.
            _ => Type::Display,
        };
        if value.needs.is_empty() {
            return Ok(value);
        }
        let is_certain = self.is_present(&fallback);
        let expr = Expr::Default(Box::new(value.expr), Box::new(fitted.map_or(fallback.expr, Expr::Const)));
        let needs = if is_certain { Vec::new() } else { vec![expr.clone()] };
        Ok(Typed { expr, ty, needs, trust, origin: value.origin })
    }
}

fn filtered(expr: Expr, call: FilterCall) -> Expr {
    if let Expr::Filter(input, mut calls) = expr {
        calls.push(call);
        Expr::Filter(input, calls)
    } else {
        Expr::Filter(Box::new(expr), vec![call])
    }
}

/// The most bytes that folding `expr` takes. Each `json` in a chain can double a literal.
fn folding_cost(expr: &Expr) -> usize {
    let Some(input) = expr.operands().first().and_then(|input| input.constant()) else { return 0 };
    let size = input.as_str().map_or(0, str::len);
    if let Expr::Filter(_, calls) = expr {
        capacity(&calls.iter().filter_map(FilterCall::constant).collect::<Vec<_>>(), size, input.scalar())
    } else if let Expr::Join(_, separator) = expr {
        input.as_list().unwrap_or_default().len().saturating_mul(separator.len())
    } else {
        capacity(&[QUOTE.with(&[])], size, input.scalar())
    }
}
