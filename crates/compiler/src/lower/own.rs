//! The user's own types and functions.
//!
//! Nothing is known of such a value, not even whether it is an `Option`. So wherever an optional would
//! be allowed, it is unwrapped, which leaves any other value as it is. Once a test has shown the
//! unwrapped value to be present, that is what its name reads. To meet a value of a known type, it is
//! converted, and rustc checks that it can be.

use std::sync::Arc;

use prompt_core::program::Expr;
use prompt_core::program::own::{Access, Function, OwnOp, OwnType, Site, VariantPattern, View, Want};
use prompt_core::program::shape::Shape;
use prompt_core::program::types::{IntType, Type};

use super::Lowerer;
use super::typed::{Trust, Typed, text_type};
use crate::diagnostics::{Checked, Code, Problem};
use crate::naming;
use crate::resolve::{self, FieldName, Method};
use crate::source::Span;
use crate::types::members::{self, Found, shape_of};

/// Methods that Rust lacks, or whose result it could not loop over by reference.
const ALWAYS_BUILT_IN: [&str; 7] = ["is_some", "is_none", "keys", "values", "upper", "lower", "strip"];

impl Lowerer<'_> {
    /// `shape` is that of the first operand.
    pub(super) fn access(&self, shape: Shape, op: OwnOp, operands: Vec<Expr>, span: Span) -> Expr {
        let site =
            Site { written: self.sources.text(span).to_owned(), place: self.sources.position(span), shape };
        Expr::Own(Box::new(Access { op, operands, site }))
    }

    /// What `op` gives for `value`, as a `ty`.
    pub(super) fn ask(&self, value: Typed, op: OwnOp, ty: Type, span: Span) -> Typed {
        Typed { expr: self.access(shape_of(&value.ty), op, vec![value.expr], span), ty, ..value }
    }

    /// The shape that was `found`. If there is no such member, this reports it.
    fn shape_or_report(&mut self, found: Found) -> Shape {
        found.map_err(|problem| self.fail(*problem)).unwrap_or_default()
    }

    /// For a Rust value, the content of its `Option`, which may be absent.
    pub(super) fn unwrapped(&self, value: Typed, span: Span) -> Typed {
        if !value.ty.is_own() || value.expr.own_op() == Some(&OwnOp::Unwrap) {
            return value;
        }
        let ty = with_shape(value.ty.clone(), shape_of(&value.ty).unwrapped());
        let mut value = self.ask(value, OwnOp::Unwrap, ty, span);
        value.needs.push(value.expr.clone());
        value
    }

    /// `value`, unwrapped if a test has shown it to be present.
    pub(super) fn guarded(&self, value: Typed, span: Span) -> Typed {
        let is_shown = |known: &Expr| matches!(known, Expr::Own(access) if access.op == OwnOp::Unwrap && access.operands[0] == value.expr);
        if value.ty.is_own() && self.present.iter().any(is_shown) {
            self.unwrapped(value, span)
        } else {
            value
        }
    }

    /// A Rust value as a single one of a known type. Any other is left as it is.
    pub(super) fn single(&self, value: Typed, want: Want, span: Span) -> Typed {
        if !value.ty.is_own() {
            return value;
        }
        let ty = match want {
            Want::Printable => Type::Display,
            Want::Text => text_type(value.trust),
            Want::Number => Type::Int(IntType::I64),
            Want::Flag => Type::Bool,
        };
        let trust = if matches!(want, Want::Number | Want::Flag) { Trust::Trusted } else { value.trust };
        Typed { trust, ..self.ask(value, OwnOp::Scalar(want), ty, span) }
    }

    /// The same, where it may be absent and is to meet a value of type `other`.
    pub(super) fn single_like(&self, value: Typed, other: &Type, span: Span) -> Typed {
        self.single(self.unwrapped(value, span), want_like(other), span)
    }

    /// A Rust value as a list. Any other is left as it is.
    pub(super) fn listed(&self, value: Typed, view: View, span: Span) -> Typed {
        if !value.ty.is_own() {
            return value;
        }
        let ty =
            Type::List(Box::new(with_shape(inner_type(&value.ty, false), shape_of(&value.ty).item(view))));
        self.ask(value, OwnOp::Items(view), ty, span)
    }

    /// The field `name` of a Rust value, or with `op`, of one of its variants.
    pub(super) fn member(&mut self, owner: Typed, op: OwnOp, name: &str, span: Span) -> Typed {
        let variant = if let OwnOp::Payload(variant, _) = &op { variant.name() } else { name };
        let ty = inner_type(&owner.ty, is_marked(&owner.ty, name) || is_marked(&owner.ty, variant));
        let shape = self.shape_or_report(match op {
            OwnOp::Payload(..) => members::variant(&shape_of(&owner.ty), variant, Some(name), span),
            _ => members::field(&shape_of(&owner.ty), name, span),
        });
        let ty = with_shape(ty, shape);
        // A field that has only a position cannot be named as untrusted, so it is as its owner is.
        let trust =
            if name.parse::<usize>().is_ok() { owner.trust.max(Trust::of(&ty)) } else { Trust::of(&ty) };
        Typed { trust, ..self.ask(owner, op, ty, span) }
    }

    pub(super) fn own_field(
        &mut self,
        owner: Typed,
        base: Span,
        field: &FieldName,
        span: Span,
    ) -> Checked<Typed> {
        if field.is_key {
            let key = self.literal(&field.written.clone().into(), span)?;
            return self.index(owner, base, key, span);
        }
        let name = if naming::is_identifier(&field.written) { &field.written } else { &field.name };
        if !naming::is_identifier(name)
            && !name.parse::<u32>().is_ok_and(|position| position.to_string() == *name)
        {
            return self.mismatch(
                &owner,
                base,
                &format!("asked for the field `{name}`"),
                "a Rust field has a name or a position",
            );
        }
        Ok(self.member(owner, OwnOp::Field(name.clone()), name, span))
    }

    pub(super) fn own_index(&self, whole: Typed, key: Typed, span: Span, key_span: Span) -> Typed {
        let name = key.expr.constant().and_then(|key| key.as_str()).unwrap_or_default();
        let ty = inner_type(&whole.ty, is_marked(&whole.ty, name));
        let (whole, key) = (self.unwrapped(whole, span), self.single(key, Want::Printable, key_span));
        let shape = shape_of(&whole.ty);
        let ty = with_shape(ty, shape.item(View::Values));
        let expr = self.access(shape, OwnOp::Index, vec![whole.expr, key.expr], span);
        Typed { expr, trust: whole.trust.max(Trust::of(&ty)), ty, ..whole }.optional()
    }

    /// Calls a Rust method, or else prepares for its built-in meaning, which it returns.
    pub(super) fn method<'m>(
        &mut self,
        method: &'m Method,
        span: Span,
    ) -> Checked<Result<Typed, &'m resolve::Expr>> {
        let input = self.expr(&method.input)?;
        // Under a test, a name is already the content of its `Option`.
        if method.name == "unwrap"
            && let Expr::Own(access) = &input.expr
            && matches!(&access.op, OwnOp::Method(name) if name == "as_ref" || name == "as_deref")
            && access.operands[0].own_op() == Some(&OwnOp::Unwrap)
        {
            let ty = with_shape(input.ty.clone(), access.site.shape.clone());
            return Ok(Ok(Typed { expr: access.operands[0].clone(), ty, ..input }));
        }
        if input.ty.is_own()
            && !ALWAYS_BUILT_IN.contains(&method.name.as_str())
            && naming::is_identifier(&method.name)
        {
            // It can read any field.
            let ty = inner_type(
                &input.ty,
                input.trust != Trust::Trusted && !matches!(method.name.as_str(), "len" | "is_empty"),
            );
            let ty = with_shape(
                ty,
                self.shape_or_report(members::method(&shape_of(&input.ty), &method.name, span)),
            );
            return Ok(Ok(Typed {
                trust: Trust::of(&ty),
                ..self.ask(input, OwnOp::Method(method.name.clone()), ty, span)
            }));
        }
        self.receiver = input;
        method.builtin.as_ref().map(Err).map_err(|problem| self.fail(problem.clone()))
    }

    pub(super) fn function(
        &mut self,
        name: &str,
        path: &str,
        arguments: &[resolve::Expr],
        span: Span,
    ) -> Checked<Typed> {
        let values: Vec<Checked<Typed>> = arguments.iter().map(|argument| self.argument(argument)).collect();
        let values: Vec<Typed> = values.into_iter().collect::<Checked<_>>()?;
        let is_untrusted = values.iter().any(|value| value.trust != Trust::Trusted);
        let types = values.iter().map(|value| {
            Some(value.ty.clone()).filter(|ty| !(ty.is_number() && value.expr.constant().is_some()))
        });
        let op = OwnOp::Call(Function {
            name: name.to_owned(),
            path: path.to_owned(),
            arguments: types.collect(),
        });
        let ty = inner_type(&Type::opaque(), is_untrusted);
        let expr =
            self.access(Shape::Unknown, op, values.into_iter().map(|value| value.expr).collect(), span);
        Ok(Typed { trust: Trust::of(&ty), ..Typed::new(expr, ty) })
    }

    fn argument(&mut self, written: &resolve::Expr) -> Checked<Typed> {
        let value = self.expr(written)?;
        self.require_present(&value, written.span);
        if value.is_test_only || (value.ty.item().is_some() && !is_stored(&value.expr)) {
            let message = format!(
                "`{}` is computed by the template, and has no Rust type to be passed as",
                self.sources.text(written.span)
            );
            return Err(self.fail(Problem::new(
                Code::TypeMismatch,
                written.span,
                message,
                "pass the list that it is made from",
            )));
        }
        Ok(value)
    }

    /// The variant that `path` names, for a `subject` that is a Rust value.
    pub(super) fn variant(
        &mut self,
        subject: &Typed,
        path: &[String],
        arity: Option<usize>,
        span: Span,
    ) -> Checked<VariantPattern> {
        let declared = if let Type::Own(own) = &subject.ty {
            own.path.split('<').next().unwrap_or_default()
        } else {
            ""
        };
        let path = match path {
            [name] if name == "Ok" || name == "Err" => format!("::core::result::Result::{name}"),
            [name] if !declared.is_empty() => format!("{declared}::{name}"),
            [ty, name] if declared.rsplit("::").next() == Some(ty) => format!("{declared}::{name}"),
            _ => path.join("::"),
        };
        if !crate::types::own::is_path(&path) {
            let help = "only rustc knows this value's type, so spell the variant by its path, as in `crate::Action::Wait`";
            return Err(self.fail(Problem::new(
                Code::TypeMismatch,
                span,
                format!("`{path}` does not say which enum it belongs to"),
                help,
            )));
        }
        let variant = VariantPattern { path, arity };
        self.shape_or_report(members::variant(&shape_of(&subject.ty), variant.name(), None, span));
        Ok(variant)
    }
}

pub(super) fn want_like(ty: &Type) -> Want {
    match ty {
        Type::Bool => Want::Flag,
        _ if ty.is_number() => Want::Number,
        _ if ty.is_text() || matches!(ty, Type::Enum(_)) => Want::Text,
        _ => Want::Printable,
    }
}

fn is_marked(ty: &Type, name: &str) -> bool {
    matches!(ty, Type::Own(own) if own.untrusted_fields.iter().any(|field| field == name))
}

/// The type of what is read from a value of type `outer`.
pub(super) fn inner_type(outer: &Type, is_untrusted: bool) -> Type {
    let Type::Own(outer) = outer else { return Type::opaque() };
    Type::Own(Arc::new(OwnType {
        path: String::new(),
        is_untrusted: outer.is_untrusted || is_untrusted,
        untrusted_fields: outer.untrusted_fields.clone(),
        site: Site::default(),
    }))
}

pub(super) fn with_shape(mut ty: Type, shape: Shape) -> Type {
    if let Type::Own(own) = &mut ty
        && (shape.is_known() || own.site.shape.is_known())
    {
        Arc::make_mut(own).site.shape = shape;
    }
    ty
}

/// Whether a list lies in memory as a slice of its items.
fn is_stored(list: &Expr) -> bool {
    if let Expr::Slice(whole, ..) = list {
        return is_stored(whole);
    }
    matches!(list, Expr::Const(_) | Expr::Variable(_) | Expr::Item(_) | Expr::Field(..) | Expr::Index(..))
}
