//! An expression with all that checking knows of it.

use prompt_core::Value;
use prompt_core::filters::TextFilter;
use prompt_core::filters::table::{FENCE, QUOTE, XML};
use prompt_core::program::Expr;
use prompt_core::program::types::{IntType, Type};

pub(super) const COUNT: Type = Type::Int(IntType::USIZE);

#[derive(Clone, Debug)]
pub(super) struct Typed {
    pub expr: Expr,
    /// Never optional: see `needs`.
    pub ty: Type,
    /// The optionals that must be present for this to have a value.
    pub needs: Vec<Expr>,
    pub trust: Trust,
    /// The field of the prompt that it comes from.
    pub origin: Option<usize>,
    /// It stands for operands of unlike types, as in `items or note`, and has only their truth.
    pub is_test_only: bool,
}

/// Whether a value holds untrusted text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Trust {
    #[default]
    Trusted,
    /// It can be printed where its escapes suit the delimiters, but another filter could undo them.
    Escaped(Escapes),
    Unescaped,
}

/// The escapes that were the last filter of the untrusted parts of a text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Escapes {
    pub xml: bool,
    pub json: bool,
    pub fence: bool,
}

impl Trust {
    pub fn of(ty: &Type) -> Self {
        // A Rust value that is read from another is as trusted as its own name says.
        let is_untrusted = |ty: &Type| match ty {
            Type::Own(own) if own.path.is_empty() => own.is_untrusted,
            Type::Own(own) => own.has_untrusted(),
            _ => *ty == Type::Untrusted,
        };
        if ty.contains(&is_untrusted) { Self::Unescaped } else { Self::Trusted }
    }

    /// The trust of a text that may hold both.
    pub fn max(self, other: Self) -> Self {
        match (self, other) {
            (Self::Trusted, only) | (only, Self::Trusted) => only,
            (Self::Escaped(a), Self::Escaped(b)) => Self::Escaped(Escapes {
                xml: a.xml || b.xml,
                json: a.json || b.json,
                fence: a.fence || b.fence,
            }),
            _ => Self::Unescaped,
        }
    }

    /// After a change that may undo an escape.
    pub fn changed(self) -> Self {
        if self == Self::Trusted { self } else { Self::Unescaped }
    }

    pub fn after(self, filter: &TextFilter) -> Self {
        if self == Self::Trusted || !filter.row.escapes {
            return self.changed();
        }
        Self::Escaped(Escapes { xml: *filter == XML, json: *filter == QUOTE, fence: *filter == FENCE })
    }
}

impl Typed {
    pub fn new(expr: Expr, ty: Type) -> Self {
        Self { expr, ty, needs: Vec::new(), trust: Trust::Trusted, origin: None, is_test_only: false }
    }

    /// `none`, or a parameter that was given no value.
    pub fn absent() -> Self {
        Self::new(Expr::ABSENT, Type::Str).optional()
    }

    pub fn is_absent(&self) -> bool {
        self.expr == Expr::ABSENT
    }

    /// This value, needing a test of its own.
    pub fn optional(self) -> Self {
        let is_known = self.expr.constant().is_some() && !self.is_absent();
        Self { needs: if is_known { Vec::new() } else { vec![self.expr.clone()] }, ..self }
    }

    /// A field or item of this value.
    pub fn part(&self, expr: Expr, ty: &Type) -> Self {
        let needs = if ty.is_optional() { vec![expr.clone()] } else { Vec::new() };
        // The items of a computed list have no type that says how far they are trusted.
        let is_item = self.ty.item().is_some() && matches!(ty.required(), Type::Own(_) | Type::Display);
        Self {
            needs,
            trust: if is_item { self.trust.max(Trust::of(ty)) } else { Trust::of(ty) },
            origin: self.origin,
            ..Self::new(expr, ty.required().clone())
        }
    }

    /// The key of this map that the loop at `depth` is at. It is trusted no more than the values are.
    pub fn key(&self, depth: usize) -> Self {
        self.part(Expr::Key(depth), &text_type(self.trust))
    }

    /// Something computed from this value, which is always present.
    pub fn computed(&self, expr: Expr, ty: Type, trust: Trust) -> Self {
        Self { trust, origin: self.origin, ..Self::new(folded(expr), ty) }
    }
}

/// `expr`, or its value where that is known at build time.
pub(super) fn folded(expr: Expr) -> Expr {
    let is_operation = match &expr {
        Expr::Length(_)
        | Expr::Join(..)
        | Expr::Json(_)
        | Expr::Filter(..)
        | Expr::Defined(_)
        | Expr::Not(_)
        | Expr::Compare(..)
        | Expr::In(..)
        | Expr::Choose(..)
        | Expr::Or(..)
        | Expr::And(..)
        | Expr::Apply(..)
        | Expr::Index(..)
        | Expr::Slice(..)
        | Expr::Reverse(_) => true,
        // Fingerprints cover the folded program, so what a release left unfolded must stay so.
        Expr::Const(_)
        | Expr::Variable(_)
        | Expr::Item(_)
        | Expr::Loop(..)
        | Expr::Field(..)
        | Expr::Default(..)
        | Expr::All(_)
        | Expr::Any(_)
        | Expr::Local(_)
        | Expr::Key(_)
        | Expr::Block(_)
        | Expr::Select(..)
        | Expr::Project(..)
        | Expr::Own(_) => false,
    };
    let is_known = is_operation && expr.operands().into_iter().all(|operand| operand.constant().is_some());
    if is_known { Expr::Const(expr.evaluate()) } else { expr }
}

pub(super) fn literal_type(value: &Value<'_>) -> Option<Type> {
    Some(match value {
        Value::Bool(_) => Type::Bool,
        Value::Int(_) | Value::U128(_) => Type::Int(IntType::I64),
        Value::F32(_) | Value::F64(_) => Type::F64,
        Value::Text(_) => Type::Str,
        Value::List(items) => {
            let item = items.first().map_or(Some(Type::Str), literal_type).filter(Type::is_scalar)?;
            items
                .iter()
                .all(|each| literal_type(each).as_ref() == Some(&item))
                .then(|| Type::List(Box::new(item)))?
        }
        _ => return None,
    })
}

/// The type of computed text.
pub(super) fn text_type(trust: Trust) -> Type {
    if trust == Trust::Unescaped { Type::Untrusted } else { Type::Str }
}
