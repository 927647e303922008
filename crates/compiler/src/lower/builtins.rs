//! The types of built-ins, and of their arguments.

use prompt_core::filters::table::{ESCAPE_TAGS, INDENT_JSON, QUOTE, REVERSE_TEXT};
use prompt_core::filters::{ParamKind, capacity};
use prompt_core::program::own::{OwnOp, View, Want};
use prompt_core::program::types::Type;
use prompt_core::program::{Expr, FilterCall};
use prompt_core::value::scalar::AsScalar as _;
use prompt_core::{Value, limits, names};

use super::Lowerer;
use super::choice::joined;
use super::own::want_like;
use super::typed::{COUNT, Trust, Typed, folded, text_type};
use crate::builtins::Operation;
use crate::diagnostics::{Checked, Code, Problem};
use crate::resolve::{self, Call};
use crate::source::Span;
use crate::types::literal_of;
use crate::types::members::shape_of;

impl Lowerer<'_> {
    pub(super) fn builtin(&mut self, input: &resolve::Expr, call: &Call) -> Checked<Typed> {
        let (value, span) = (self.expr(input)?, input.span);
        let mut arguments = self.arguments(call)?;
        let value = match call.operation {
            Operation::Text(_) => self.single(value, Want::Printable, span),
            Operation::Join => self.singles(self.listed(value, View::Keys, span), Want::Printable, span),
            Operation::Json => self.serializable(value, span),
            Operation::Default if value.ty.is_own() => {
                let (value, fallback) = (self.unwrapped(value, span), arguments.remove(0));
                arguments.insert(0, self.single(fallback, Want::Printable, call.span));
                match want_like(&arguments[0].ty) {
                    _ if arguments[0].ty.is_list() => self.listed(value, View::Keys, span),
                    Want::Text => self.single(value, Want::Printable, span),
                    want => self.single(value, want, span),
                }
            }
            Operation::Default => {
                let fallback = arguments.remove(0);
                arguments.insert(0, self.single(fallback, want_like(&value.ty), call.span));
                value
            }
            Operation::Length
            | Operation::Apply(_)
            | Operation::Reverse
            | Operation::Attribute
            | Operation::Keys
            | Operation::Values => value,
        };
        let boxed = Box::new(value.expr.clone());
        let (expr, trust) = match call.operation {
            Operation::Default if arguments[1].expr.is_true() => {
                let operands = vec![value.clone(), self.settled(arguments.remove(0))];
                return joined(operands, false).map_or_else(
                    || self.mismatch(&value, span, "given this default", "give a default of the same type"),
                    Ok,
                );
            }
            Operation::Default => return self.default(value, span, arguments.remove(0)),
            Operation::Length => return self.length(&value, span),
            Operation::Apply(op) => return self.apply(op, value, span, arguments),
            Operation::Attribute | Operation::Keys | Operation::Values => {
                return self.project(&value, span, call);
            }
            Operation::Reverse if !value.ty.is_text() => return self.reverse(&value, span),
            Operation::Reverse => {
                self.require_present(&value, span);
                (filtered(*boxed, FilterCall::bare(&REVERSE_TEXT)), value.trust.changed())
            }
            Operation::Json if value.is_test_only => return self.printable(&value, span).map(|()| value),
            Operation::Json => {
                let json = json(*boxed, arguments.remove(0).expr);
                let is_trusted = value.trust == Trust::Trusted;
                (
                    if is_trusted { json } else { filtered(json, FilterCall::bare(&ESCAPE_TAGS)) },
                    value.trust.after(&QUOTE),
                )
            }
            Operation::Join => {
                self.joinable(&value, span)?;
                let separator = arguments[0].expr.constant().and_then(Value::as_str).unwrap_or_default();
                (Expr::Join(boxed, separator.to_owned()), value.trust)
            }
            Operation::Text(filter) => {
                self.printable(&value, span)?;
                let trust = arguments.iter().map(|argument| argument.trust).fold(value.trust, Trust::max);
                let arguments = arguments.into_iter().map(|argument| argument.expr).collect();
                (filtered(*boxed, FilterCall { filter, arguments }), trust.after(filter))
            }
        };
        self.spend(folding_cost(&expr), call.span)?;
        Ok(value.computed(expr, text_type(trust), trust))
    }

    /// The call's arguments, each checked against its parameter.
    pub(super) fn arguments(&mut self, call: &Call) -> Checked<Vec<Typed>> {
        let mut arguments = Vec::new();
        for (param, written) in call.builtin.signature.params.iter().zip(&call.arguments) {
            let argument = self.expr(written)?;
            let argument = match param.kind {
                ParamKind::Printable => self.single(argument, Want::Printable, written.span),
                ParamKind::Length { .. } if argument.expr.constant().is_none() => {
                    self.number(argument, written.span)?
                }
                _ => argument,
            };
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
                ParamKind::Length { least } => match constant {
                    Some(Value::Int(count)) => {
                        (*count < least as i128).then(|| format!("must be at least {least}"))
                    }
                    None if matches!(argument.ty, Type::Int(_)) || argument.expr.own_op().is_some() => None,
                    _ => Some("must be a whole number".to_owned()),
                },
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
    pub(super) fn spend(&mut self, bytes: usize, span: Span) -> Checked<()> {
        self.folded_bytes = self.folded_bytes.saturating_add(bytes);
        if self.folded_bytes > limits::COMPOSED_BYTES && self.too_large.is_none() {
            let message = "text that is computed from literals makes this prompt too large";
            let help = "compute less, or pass the text as a value";
            self.too_large = Some(self.fail(Problem::new(Code::Limit, span, message, help)));
        }
        self.too_large.map_or(Ok(()), Err)
    }

    /// `value`, with each Rust value in it as data.
    fn serializable(&self, value: Typed, span: Span) -> Typed {
        if !value.ty.contains(&Type::is_own) {
            return value;
        }
        let trust = if value.ty.has_untrusted() { Trust::Unescaped } else { value.trust };
        let ty = value.ty.clone();
        Typed { trust, ..self.ask(value, OwnOp::Serialize, ty, span) }
    }

    fn length(&mut self, value: &Typed, span: Span) -> Checked<Typed> {
        if value.ty.is_own() {
            self.require_present(value, span);
            return Ok(value.computed(
                self.access(shape_of(&value.ty), OwnOp::Length, vec![value.expr.clone()], span),
                COUNT,
                Trust::Trusted,
            ));
        }
        if !value.ty.is_text() && value.ty.item().is_none() {
            return self.mismatch(value, span, "measured", "`length` takes a list, a map or text");
        }
        self.require_present(value, span);
        Ok(value.computed(Expr::Length(Box::new(value.expr.clone())), COUNT, Trust::Trusted))
    }

    fn joinable(&mut self, value: &Typed, span: Span) -> Checked<()> {
        let Some(item) = value.ty.item().filter(|item| value.ty.is_list() && item.is_scalar()) else {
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
        if value.is_absent() {
            return Ok(fallback);
        }
        if fallback.is_absent() {
            return Ok(value);
        }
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
        let expr =
            Expr::Default(Box::new(value.expr.clone()), Box::new(fitted.map_or(fallback.expr, Expr::Const)));
        let needs = if is_certain { Vec::new() } else { vec![expr.clone()] };
        Ok(Typed { expr, ty, needs, trust, ..value })
    }
}

fn json(value: Expr, indent: Expr) -> Expr {
    // Text that is being written can be quoted in place.
    if matches!(value, Expr::Filter(..) | Expr::Join(..)) {
        return filtered(value, FilterCall::bare(&QUOTE));
    }
    let compact = Expr::Json(Box::new(value));
    if indent.is_true() {
        filtered(folded(compact), FilterCall { filter: &INDENT_JSON, arguments: vec![indent] })
    } else {
        compact
    }
}

pub(super) fn filtered(expr: Expr, call: FilterCall) -> Expr {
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
