//! Indexes and slices, and the built-ins that make one list from another.

use prompt_core::program::Expr;
use prompt_core::program::own::{OwnOp, View, Want};
use prompt_core::program::types::Type;
use prompt_core::value::operation::Op;

use super::Lowerer;
use super::own::{inner_type, with_shape};
use super::typed::{Typed, folded, text_type};
use crate::builtins::Operation;
use crate::diagnostics::Checked;
use crate::resolve::{self, Call};
use crate::source::Span;
use crate::types::members::shape_of;

impl Lowerer<'_> {
    /// `whole[key]`, where `whole` was written at `span`.
    pub(super) fn index(&mut self, whole: Typed, span: Span, key: Typed, key_span: Span) -> Checked<Typed> {
        if whole.is_absent() {
            return Ok(whole);
        }
        if !key.ty.is_scalar() && !key.ty.is_own() {
            return self.mismatch(&key, key_span, "an index", "use a number or text");
        }
        if whole.ty.is_own() {
            return Ok(self.own_index(whole, key, span, key_span));
        }
        let key = self.single(
            key,
            if matches!(whole.ty, Type::Map(_)) { Want::Text } else { Want::Number },
            key_span,
        );
        if whole.ty.item().is_none() && !whole.ty.is_text() {
            return self.mismatch(
                &whole,
                span,
                "indexed",
                "an index takes a list, a map or text; a field is written `a.b`",
            );
        }
        if !matches!(whole.ty, Type::Map(_)) {
            self.position(&key, key_span)?;
        } else if !key.ty.is_text() && !matches!(key.ty, Type::Enum(_)) {
            return self.mismatch(&key, key_span, "a key", "the keys of a map are text");
        }
        let Some(item) = whole.ty.item() else {
            return Ok(part_of_text(&whole, Op::Character, vec![key.expr]).optional());
        };
        Ok(whole.part(folded(Expr::Index(Box::new(whole.expr.clone()), Box::new(key.expr))), item).optional())
    }

    fn position(&mut self, value: &Typed, span: Span) -> Checked<()> {
        if matches!(value.ty, Type::Int(_)) || value.is_absent() {
            return Ok(());
        }
        self.mismatch(value, span, "a position", "use a whole number; `//` divides to one")
    }

    pub(super) fn slice(
        &mut self,
        of: &resolve::Expr,
        from: &resolve::Expr,
        to: &resolve::Expr,
    ) -> Checked<Typed> {
        let whole = self.expr(of)?;
        let mut bound = |written: &resolve::Expr| {
            let value = self.expr(written)?;
            let value = self.single(value, Want::Number, written.span);
            self.position(&value, written.span)?;
            if !value.is_absent() {
                self.require_present(&value, written.span);
            }
            Ok(value.expr)
        };
        let (from, to) = (bound(from)?, bound(to)?);
        self.require_present(&whole, of.span);
        if whole.ty.is_own() {
            let expr =
                self.access(shape_of(&whole.ty), OwnOp::Slice, vec![whole.expr.clone(), from, to], of.span);
            return Ok(whole.computed(
                expr,
                with_shape(inner_type(&whole.ty, false), shape_of(&whole.ty)),
                whole.trust,
            ));
        }
        if whole.ty.is_text() {
            return Ok(part_of_text(&whole, Op::Substring, vec![from, to]));
        }
        self.list(&whole, of.span, "sliced")?;
        let expr = Expr::Slice(Box::new(whole.expr.clone()), Box::new(from), Box::new(to));
        Ok(whole.computed(expr, whole.ty.clone(), whole.trust))
    }

    fn list(&mut self, value: &Typed, span: Span, action: &str) -> Checked<()> {
        if value.ty.is_list() { Ok(()) } else { self.mismatch(value, span, action, "this takes a list") }
    }

    pub(super) fn reverse(&mut self, list: &Typed, span: Span) -> Checked<Typed> {
        let list = &self.listed(list.clone(), View::Keys, span);
        self.list(list, span, "reversed")?;
        self.require_present(list, span);
        Ok(list.computed(Expr::Reverse(Box::new(list.expr.clone())), list.ty.clone(), list.trust))
    }

    /// `map(attribute=…)`, `keys` or `values`.
    pub(super) fn project(&mut self, whole: &Typed, span: Span, call: &Call) -> Checked<Typed> {
        if whole.ty.is_own() && call.operation != Operation::Attribute {
            self.require_present(whole, span);
            return Ok(self.listed(
                whole.clone(),
                if call.operation == Operation::Keys { View::Keys } else { View::Values },
                span,
            ));
        }
        let whole = &self.listed(whole.clone(), View::Keys, span);
        if call.operation == Operation::Attribute {
            self.list(whole, span, "mapped")?;
        } else if !matches!(whole.ty, Type::Map(_)) {
            return self.mismatch(
                whole,
                span,
                "taken apart",
                "this takes a map, which is declared as `map(T)`",
            );
        }
        self.require_present(whole, span);
        let depth = self.loops.len();
        let mut each = whole.part(Expr::Item(depth), whole.ty.item().unwrap_or(&Type::Str));
        if call.operation == Operation::Keys {
            each = whole.key(depth);
        } else if call.operation == Operation::Attribute {
            for name in call.attribute_path() {
                each = self.field(each, span, &name, call.span)?;
            }
        }
        Ok(projected(whole, each))
    }

    /// A list of Rust values, with each as a single one of a known type.
    pub(super) fn singles(&self, list: Typed, want: Want, span: Span) -> Typed {
        let Some(item) = list.ty.item().filter(|item| list.ty.is_list() && item.required().is_own()) else {
            return list;
        };
        let each = self.single(list.part(Expr::Item(self.loops.len()), item), want, span);
        Typed { needs: list.needs.clone(), ..projected(&list, each) }
    }
}

/// The list of what `each` is for the items of `whole`.
fn projected(whole: &Typed, each: Typed) -> Typed {
    let item = if each.needs.is_empty() { each.ty } else { each.ty.optional() };
    let expr = Expr::Project(Box::new(whole.expr.clone()), Box::new(each.expr));
    whole.computed(expr, Type::List(Box::new(item)), each.trust)
}

/// A cut can undo an escape, as any filter can.
fn part_of_text(text: &Typed, op: Op, mut operands: Vec<Expr>) -> Typed {
    operands.insert(0, text.expr.clone());
    let trust = text.trust.changed();
    text.computed(Expr::Apply(op, operands), text_type(trust), trust)
}
