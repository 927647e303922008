//! Expressions as Rust. They call the same leaf functions as the evaluator.

use prompt_core::Value;
use prompt_core::program::types::{Field, IntType, Type};
use prompt_core::program::{Expr, LoopValue};

use super::types::literal;
use crate::naming::field_name;

pub(super) struct Scope<'p> {
    variables: &'p [Field],
    /// The item type of each enclosing loop.
    pub loops: Vec<Type>,
}

/// A stored value: `code` is a place of type `ty` or, where `optional`, an `Option<&ty>`.
pub(super) struct Place {
    pub code: String,
    pub ty: Type,
    pub optional: bool,
}

impl Place {
    /// The Rust place `code`, whose type is `ty`.
    pub fn of(code: String, ty: &Type) -> Self {
        match ty {
            Type::Optional(inner) => {
                Self { code: format!("{code}.as_ref()"), ty: (**inner).clone(), optional: true }
            }
            _ => Self { code, ty: ty.clone(), optional: false },
        }
    }

    pub fn field(&self, field: &Field) -> Self {
        let name = field_name(&field.name);
        if !self.optional {
            return Self::of(format!("{}.{name}", self.code), &field.ty);
        }
        let inner = Self::of(format!("value.{name}"), &field.ty);
        Self { code: format!("{}.and_then(|value| {})", self.code, inner.option()), optional: true, ..inner }
    }

    fn option(&self) -> String {
        if self.optional { self.code.clone() } else { format!("__p::Some(&{})", self.code) }
    }

    pub fn scalar(&self) -> String {
        if self.optional {
            format!("__p::maybe({})", self.code)
        } else {
            format!("__p::scalar(&{})", self.code)
        }
    }

    /// For a list: its items, of which an absent list has none.
    pub fn items(&self) -> String {
        if self.optional { format!("{}.copied().unwrap_or_default()", self.code) } else { self.code.clone() }
    }
}

impl<'p> Scope<'p> {
    pub fn new(variables: &'p [Field]) -> Self {
        Self { variables, loops: Vec::new() }
    }

    /// `None` for what is computed, which is always a scalar.
    pub fn place(&self, expr: &Expr) -> Option<Place> {
        Some(match expr {
            Expr::Variable(index) => Place::of(
                format!("self.{}", field_name(&self.variables[*index].name)),
                &self.variables[*index].ty,
            ),
            Expr::Item(depth) => Place::of(format!("(*item{depth})"), self.loops.get(*depth)?),
            Expr::Loop(depth, LoopValue::Index) => {
                Place::of(format!("(index{depth} + 1)"), &Type::Int(IntType::USIZE))
            }
            Expr::Loop(depth, LoopValue::Index0) => {
                Place::of(format!("index{depth}"), &Type::Int(IntType::USIZE))
            }
            Expr::Field(base, index, _) => {
                let base = self.place(base)?;
                let Type::Struct(named) = &base.ty else { return None };
                base.field(named.fields.get(*index)?)
            }
            // Its items are only ever used as scalars, for which `display` is the plainest type.
            Expr::Const(list @ Value::List(_)) => {
                Place::of(literal(list, None), &Type::List(Box::new(Type::Display)))
            }
            Expr::Default(value, fallback) => {
                let value = self.place(value).filter(|value| !value.ty.is_scalar())?;
                match &**fallback {
                    Expr::Const(list) => Place {
                        code: format!(
                            "{}.copied().unwrap_or({})",
                            value.option(),
                            literal(list, Some(&value.ty))
                        ),
                        optional: false,
                        ..value
                    },
                    other => Place {
                        code: format!("{}.or({})", value.option(), self.place(other)?.option()),
                        optional: true,
                        ..value
                    },
                }
            }
            _ => return None,
        })
    }

    /// A slice of the list's items, and their type.
    pub fn list(&self, expr: &Expr) -> (String, Type) {
        match self.place(expr) {
            Some(ref place @ Place { ty: Type::List(ref item), .. }) => (place.items(), (**item).clone()),
            _ => (literal(&Value::List(Vec::new()), None), Type::Str),
        }
    }

    fn aggregate(&self, expr: &Expr) -> Option<Place> {
        self.place(expr).filter(|place| !place.ty.is_scalar())
    }

    /// An expression of type `Scalar`.
    pub fn scalar(&self, expr: &Expr) -> String {
        let value = match expr {
            Expr::Const(value) => literal(value, None),
            Expr::Default(value, fallback) => {
                return format!("{}.or({})", self.scalar(value), self.scalar(fallback));
            }
            Expr::Loop(depth, LoopValue::Length) => format!("list{depth}.len()"),
            Expr::Length(of) => match self.aggregate(of) {
                Some(list) => format!("{}.len()", list.items()),
                None => format!("{}.length()", self.scalar(of)),
            },
            Expr::Join(..) | Expr::Json(_) | Expr::Filter(..) => {
                let mut statements = String::new();
                self.print(expr, &mut statements);
                format!("{{ let mut out = __p::Writer::new(__p::String::new()); {statements} out.finish() }}")
            }
            _ => match self.place(expr) {
                Some(place) => return place.scalar(),
                None => format!("({})", self.test(expr)),
            },
        };
        format!("__p::scalar(&{value})")
    }

    /// An expression of type `bool`.
    pub fn test(&self, expr: &Expr) -> String {
        match expr {
            Expr::Const(_) => expr.holds().to_string(),
            Expr::Loop(depth, LoopValue::First) => format!("index{depth} == 0"),
            Expr::Loop(depth, LoopValue::Last) => format!("index{depth} + 1 == list{depth}.len()"),
            Expr::Not(of) => format!("!({})", self.test(of)),
            Expr::All(parts) => self.chain(parts, "&&"),
            Expr::Any(parts) => self.chain(parts, "||"),
            Expr::Defined(of) => match self.place(of) {
                Some(place) => format!("{}.is_some()", place.option()),
                None => format!("{}.is_defined()", self.scalar(of)),
            },
            Expr::Compare(left, comparison, right) => format!(
                "{}.compare(__p::Comparison::{comparison:?}, {})",
                self.scalar(left),
                self.scalar(right)
            ),
            Expr::In(part, whole) => match self.aggregate(whole) {
                Some(_) => {
                    let (items, item) = self.list(whole);
                    let each = Place::of("(*each)".to_owned(), &item).scalar();
                    format!(
                        "{items}.iter().any(|each| {each}.compare(__p::Comparison::Eq, {}))",
                        self.scalar(part)
                    )
                }
                None => format!("{}.contains({})", self.scalar(whole), self.scalar(part)),
            },
            _ => match self.place(expr) {
                Some(place @ Place { ty: Type::List(_), .. }) => format!("!{}.is_empty()", place.items()),
                Some(place @ Place { ty: Type::Struct(_), .. }) => format!("{}.is_some()", place.option()),
                Some(Place { code, ty: Type::Bool, optional: false }) => code,
                _ => format!("{}.is_true()", self.scalar(expr)),
            },
        }
    }

    /// Halving keeps the tree shallow however many parts there are.
    fn chain(&self, parts: &[Expr], operator: &str) -> String {
        match parts {
            [only] => self.test(only),
            _ => {
                let (left, right) = parts.split_at(parts.len() / 2);
                format!("({}) {operator} ({})", self.chain(left, operator), self.chain(right, operator))
            }
        }
    }
}
