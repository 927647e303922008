//! Expressions as Rust. They call the same leaf functions as the evaluator.

use prompt_core::Value;
use prompt_core::program::types::{IntType, Type};
use prompt_core::program::{Expr, LoopValue};

use super::function::Function;
use super::literal::literal;
use super::operand::{Form, Operand};
use super::writer::Writer as _;
use crate::naming::field_name;

const COUNT: &Type = &Type::Int(IntType::USIZE);

impl Function<'_> {
    /// Writes the statements that `expr` needs, and returns its value.
    pub fn operand(&mut self, expr: &Expr) -> Operand {
        match expr {
            // Its items are only ever used as scalars, for which `display` is the plainest type.
            Expr::Const(list @ Value::List(_)) => {
                Operand::stored(literal(list, None), &Type::List(Box::new(Type::Display)))
            }
            Expr::Const(value) => Operand::of_scalar(format!("__p::scalar(&{})", literal(value, None))),
            Expr::Variable(index) => {
                let field = &self.program.variables[*index];
                Operand::stored(format!("self.{}", field_name(&field.name)), &field.ty)
            }
            Expr::Item(depth) => self.loops[*depth].clone(),
            Expr::Loop(depth, value) => match value {
                LoopValue::Index => Operand::stored(format!("(index{depth} + 1)"), COUNT),
                LoopValue::Index0 => Operand::stored(format!("index{depth}"), COUNT),
                LoopValue::Length => Operand::stored(format!("list{depth}.len()"), COUNT),
                LoopValue::First => Operand::stored(format!("(index{depth} == 0)"), &Type::Bool),
                LoopValue::Last => {
                    Operand::stored(format!("(index{depth} + 1 == list{depth}.len())"), &Type::Bool)
                }
            },
            Expr::Field(base, index, _) => {
                let base = self.operand(base);
                let Some(Type::Struct(named)) = base.ty() else { return base };
                base.field(&named.fields[*index])
            }
            Expr::Default(value, fallback) => self.default(value, fallback),
            Expr::Length(of) => match self.operand(of) {
                text if text.is_scalar() => Operand::stored(format!("{}.length()", text.scalar()), COUNT),
                list => Operand::stored(format!("{}.len()", list.slice()), COUNT),
            },
            Expr::Join(..) | Expr::Json(_) | Expr::Filter(..) => {
                self.capture(|function| function.print(expr))
            }
            Expr::Defined(_)
            | Expr::Not(_)
            | Expr::All(_)
            | Expr::Any(_)
            | Expr::Compare(..)
            | Expr::In(..) => Operand::stored(format!("({})", self.test(expr)), &Type::Bool),
        }
    }

    /// The text that `write` writes.
    fn capture(&mut self, write: impl FnOnce(&mut Self)) -> Operand {
        let name = self.declare();
        self.block("", |function| {
            function.line("let mut out = __p::Writer::new(__p::String::new());");
            write(function);
            function.line(format_args!("{name} = out.finish();"));
        });
        Operand::stored(name, &Type::String)
    }

    fn default(&mut self, value: &Expr, fallback: &Expr) -> Operand {
        let value = self.operand(value);
        if value.is_scalar() {
            return Operand::of_scalar(format!("{}.or({})", value.scalar(), self.operand(fallback).scalar()));
        }
        match fallback.constant() {
            Some(list) => {
                let code = format!("{}.copied().unwrap_or({})", value.option(), literal(list, value.ty()));
                Operand { code, optional: false, ..value }
            }
            None => Operand {
                code: format!("{}.or({})", value.option(), self.operand(fallback).option()),
                optional: true,
                ..value
            },
        }
    }

    /// An expression of type `bool`, which needs no statements before it.
    pub fn test(&mut self, expr: &Expr) -> String {
        self.expression(|function| match expr {
            Expr::Const(_) => expr.is_true().to_string(),
            Expr::Not(of) => format!("!({})", function.test(of)),
            Expr::All(parts) => function.chain(parts, "&&"),
            Expr::Any(parts) => function.chain(parts, "||"),
            Expr::Defined(of) => match function.operand(of) {
                Operand { code, form: Form::Scalar, .. } => format!("{code}.is_defined()"),
                stored => format!("{}.is_some()", stored.option()),
            },
            Expr::Compare(left, comparison, right) => {
                let (left, right) = (function.operand(left).scalar(), function.operand(right).scalar());
                format!("{left}.compare(__p::Comparison::{comparison:?}, {right})")
            }
            Expr::In(part, whole) => {
                let (part, whole) = (function.operand(part).scalar(), function.operand(whole));
                if whole.is_scalar() {
                    return format!("{}.contains({part})", whole.scalar());
                }
                let each = whole.item("each").scalar();
                format!("{}.iter().any(|each| {each}.compare(__p::Comparison::Eq, {part}))", whole.slice())
            }
            Expr::Variable(_)
            | Expr::Item(_)
            | Expr::Loop(..)
            | Expr::Field(..)
            | Expr::Default(..)
            | Expr::Length(_)
            | Expr::Join(..)
            | Expr::Json(_)
            | Expr::Filter(..) => truth(&function.operand(expr)),
        })
    }

    /// Halving keeps the tree shallow however many parts there are.
    fn chain(&mut self, parts: &[Expr], operator: &str) -> String {
        if let [only] = parts {
            return self.test(only);
        }
        let (left, right) = parts.split_at(parts.len() / 2);
        format!("({}) {operator} ({})", self.chain(left, operator), self.chain(right, operator))
    }
}

fn truth(value: &Operand) -> String {
    match value.ty() {
        Some(Type::List(_)) => format!("!{}.is_empty()", value.slice()),
        Some(Type::Struct(_)) => format!("{}.is_some()", value.option()),
        Some(Type::Bool) if !value.optional => value.code.clone(),
        _ => format!("{}.is_true()", value.scalar()),
    }
}
