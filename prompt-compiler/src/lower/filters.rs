//! The types of filters. Untrusted text stays `untrusted` through all but those that escape it.

use prompt_core::filters::{Filter, room};
use prompt_core::program::Expr;
use prompt_core::program::types::Type;
use prompt_core::value::scalar::Scalar;
use prompt_core::{Value, limits};

use super::Lowerer;
use super::expr::{COUNT, Typed, folded};
use crate::diagnostics::Code;
use crate::diagnostics::Problem;
use crate::source::Span;
use crate::syntax::{self, FilterCall, FilterKind};
use crate::types::literal_of;

fn text_type(tainted: bool) -> &'static Type {
    if tainted { &Type::Untrusted } else { &Type::Str }
}

fn filtered(expr: Expr, filter: Filter<String>) -> Expr {
    match expr {
        Expr::Filter(inner, filters) => Expr::Filter(inner, [filters, vec![filter]].concat()),
        other => Expr::Filter(Box::new(other), vec![filter]),
    }
}

/// The most bytes that folding `expr` takes. Each `json` in a chain can double a literal.
fn folding_room(expr: &Expr) -> usize {
    let (Expr::Filter(input, _) | Expr::Json(input) | Expr::Join(input, _)) = expr else { return 0 };
    match (expr, &**input) {
        (Expr::Filter(_, filters), Expr::Const(Value::Text(text))) => {
            room(filters, text.len(), Scalar::Text(text))
        }
        (Expr::Json(_), Expr::Const(Value::Text(text))) => {
            room(&[Filter::<&str>::Quote], text.len(), Scalar::Text(text))
        }
        (Expr::Join(_, separator), Expr::Const(Value::List(items))) => {
            items.len().saturating_mul(separator.len())
        }
        _ => 0,
    }
}

impl Lowerer<'_> {
    pub(super) fn filter(&mut self, input: &syntax::Expr, call: &FilterCall) -> Option<Typed> {
        let value = self.expr(input)?;
        let boxed = Box::new(value.expr.clone());
        let (expr, ty) = match (&call.kind, &value.ty) {
            (FilterKind::Default(fallback), _) => return self.default(value, input.span, fallback),
            // Text that is being written can be quoted in place.
            (FilterKind::Json, _) if matches!(*boxed, Expr::Filter(..) | Expr::Join(..)) => {
                (filtered(*boxed, Filter::Quote), &Type::Str)
            }
            (FilterKind::Json, _) => (Expr::Json(boxed), &Type::Str),
            (FilterKind::Length, ty) if ty.is_text() || matches!(ty, Type::List(_)) => {
                self.require_present(&value, input.span);
                (Expr::Length(boxed), &COUNT)
            }
            (FilterKind::Length, _) => {
                return self.mismatch(&value, input.span, "measured", "`length` takes a list or text");
            }
            (FilterKind::Join(separator), Type::List(item)) if item.is_scalar() => {
                self.require_present(&value, input.span);
                if item.is_optional() {
                    self.raise(Problem::new(
                        Code::UnguardedOptional,
                        input.span,
                        "the items of this list may be absent",
                        "loop over it, and test each item",
                    ));
                }
                (Expr::Join(boxed, separator.clone()), text_type(*item.required() == Type::Untrusted))
            }
            (FilterKind::Join(_), _) => {
                return self.mismatch(
                    &value,
                    input.span,
                    "joined",
                    "`join` takes a list of text or numbers; loop over any other",
                );
            }
            (FilterKind::Text(filter), _) => {
                self.printable(&value, input.span)?;

                // What was escaped is untrusted again once another filter has changed it.
                let tainted = value.is_tainted() || self.reads_untrusted(input);

                (
                    filtered(*boxed, filter.clone()),
                    text_type(tainted && !matches!(filter, Filter::Xml | Filter::Fence(_))),
                )
            }
        };
        self.folded_bytes = self.folded_bytes.saturating_add(folding_room(&expr));
        if self.folded_bytes > limits::COMPOSED_BYTES {
            let message = "filters on literals make this prompt too large";
            let first = *self.folded_too_much.get_or_insert(call.span);
            self.raise(Problem::new(
                Code::Limit,
                first,
                message,
                "use fewer filters, or pass the text as a value",
            ));
            return None;
        }
        Some(value.part(folded(expr), ty))
    }

    /// Whether the text that `expr` gives holds untrusted text, escaped or not.
    fn reads_untrusted(&mut self, mut expr: &syntax::Expr) -> bool {
        while let syntax::ExprKind::Filter(inner, call) = &expr.kind {
            match call.kind {
                FilterKind::Length => return false,
                FilterKind::Default(_) => break,
                _ => expr = inner,
            }
        }
        let volatile_uses = self.volatile_uses.len();
        let source = match &expr.kind {
            // Lowering a `default` again would double the work at each level of a chain.
            syntax::ExprKind::Filter(inner, call) => {
                return self.reads_untrusted(inner)
                    || matches!(&call.kind, FilterKind::Default(fallback) if self.reads_untrusted(fallback));
            }
            syntax::ExprKind::Variable(_) | syntax::ExprKind::Item(_) | syntax::ExprKind::Field(..) => {
                self.expr(expr)
            }
            _ => None,
        };
        self.volatile_uses.truncate(volatile_uses);
        source.is_some_and(|source| source.ty.holds(&|ty| *ty == Type::Untrusted))
    }

    fn default(&mut self, value: Typed, span: Span, written: &syntax::Expr) -> Option<Typed> {
        let fallback = self.expr(written)?;
        let fitted = match &fallback.expr {
            // As a number, "007" would lose its spelling.
            Expr::Const(Value::Text(_)) if value.ty.is_number() => None,
            Expr::Const(literal) => literal_of(literal, &value.ty),
            _ => None,
        };
        let ty = match (&value.ty, &fallback.ty) {
            (ty, _) if fitted.is_some() => ty.clone(),
            (ours, theirs) if ours == theirs => ours.clone(),
            (ours, theirs) if !ours.is_scalar() || !theirs.is_scalar() => {
                return self.mismatch(
                    &value,
                    span,
                    &format!("given a default of type `{theirs}`"),
                    "give a default of the same type",
                );
            }
            _ if value.is_tainted() || fallback.is_tainted() => Type::Untrusted,
            (ours, theirs) if ours.is_text() && theirs.is_text() => Type::Str,
            (ours, theirs) if ours.is_number() && theirs.is_number() => ours.clone(),
            // As in `count | default("none")`: either can be printed, and no more.
            _ => Type::Display,
        };
        if value.needs.is_empty() {
            return Some(value);
        }
        let expr = Expr::Default(Box::new(value.expr), Box::new(fitted.map_or(fallback.expr, Expr::Const)));
        let is_certain = fallback.needs.iter().all(|needed| self.present.contains(needed));
        let needs = if is_certain { Vec::new() } else { vec![expr.clone()] };
        Some(Typed { expr, ty, needs, origin: value.origin })
    }

    pub(super) fn block_filters(&mut self, calls: &[FilterCall]) -> Vec<Filter<String>> {
        let lower = |call: &FilterCall| match &call.kind {
            FilterKind::Json => Some(Filter::Quote),
            FilterKind::Text(Filter::Limit(most)) => Some(Filter::LimitBlock(*most)),
            FilterKind::Text(filter) if !matches!(filter, Filter::Fence(_)) => Some(filter.clone()),
            _ => {
                let message = format!("`{}` cannot filter a block", self.sources.text(call.span));
                self.raise(Problem::new(Code::Syntax, call.span, message, "apply it to a value; a block takes `limit`, `indent`, `trim`, `upper`, `lower`, `xml` or `json`"));
                None
            }
        };
        calls.iter().filter_map(lower).collect()
    }
}
