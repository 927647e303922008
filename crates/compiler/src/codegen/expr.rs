//! Expressions as Rust. They call the same leaf functions as the evaluator.

use prompt_core::Value;
use prompt_core::program::types::{IntType, Type};
use prompt_core::program::{Expr, LoopValue};

use super::function::Function;
use super::literal::literal;
use super::operand::Operand;
use super::writer::{Writer as _, commas};
use crate::naming::field_name;

const COUNT: &Type = &Type::Int(IntType::USIZE);

impl Function<'_> {
    /// Writes the statements that `expr` needs, and returns its value.
    pub fn operand(&mut self, expr: &Expr) -> Operand {
        if let Some((_, value)) = self.bound.iter().find(|(known, _)| known == expr) {
            return value.clone();
        }
        match expr {
            // Its items are only ever used as scalars, for which `display` is the plainest type.
            Expr::Const(list @ Value::List(_)) => {
                Operand::stored(literal(list, None), &Type::List(Box::new(Type::Display)))
            }
            Expr::Const(Value::None) => Operand::absent(),
            Expr::Const(value) => Operand::of_scalar(format!("__p::scalar(&{})", literal(value, None))),
            Expr::Variable(index) => {
                let field = &self.fields[*index];
                let place = if let (Some(_), Type::Own(own)) = (&self.program.owner, &field.ty) {
                    format!(
                        "self.0{}",
                        super::places::placed(
                            &format!(".{}", super::places::checked(&field_name(field.key()))),
                            &own.site
                        )
                    )
                } else {
                    format!("self.{}", field_name(&field.name))
                };
                Operand::stored(place, &field.ty)
            }
            Expr::Item(depth) => self.loops[*depth].item.clone(),
            Expr::Key(depth) => self.loops[*depth].key.clone().unwrap_or_else(Operand::absent),
            Expr::Local(slot) => self.locals.get(slot).cloned().unwrap_or_else(Operand::absent),
            Expr::Choose(test, yes, no) => {
                let test = self.test(test);
                self.choose(&test, |function| function.operand(yes), no)
            }
            Expr::Or(first, second) | Expr::And(first, second) => {
                let first = self.operand(first);
                let is_kept =
                    format!("{}({})", if matches!(expr, Expr::And(..)) { "!" } else { "" }, first.is_true());
                self.choose(&is_kept, |_| first, second)
            }
            Expr::Apply(op, operands) => {
                let scalars =
                    (0..3).map(|at| self.operand(operands.get(at).unwrap_or(&Expr::ABSENT)).scalar());
                Operand::of_scalar(format!("__p::Op::{op:?}.apply({})", commas(scalars)))
            }
            Expr::Own(access) => self.access(access),
            Expr::Index(of, key) => self.index(of, key),
            Expr::Slice(of, from, to) => self.slice(of, from, to),
            Expr::Reverse(of) => self.reverse(of),
            Expr::Select(of, test) => self.select(of, test),
            Expr::Project(of, each) => self.project(of, each),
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
            Expr::Join(..) | Expr::Json(_) | Expr::Filter(..) | Expr::Block(_) => {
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

    /// An expression of type `bool`, which needs no statements before it.
    pub fn test(&mut self, expr: &Expr) -> String {
        self.expression(|function| match expr {
            Expr::Const(_) => expr.is_true().to_string(),
            Expr::Not(of) => format!("!({})", function.test(of)),
            Expr::All(parts) => function.chain(parts, "&&"),
            Expr::Any(parts) => function.chain(parts, "||"),
            Expr::Defined(of) => function.operand(of).is_defined(),
            Expr::Compare(left, comparison, right) => {
                let (left, right) = (function.operand(left).scalar(), function.operand(right).scalar());
                format!("{left}.compare(__p::Comparison::{comparison:?}, {right})")
            }
            Expr::In(part, whole) => {
                let (part, whole) = (function.operand(part).scalar(), function.operand(whole));
                if whole.is_scalar() {
                    return format!("{}.contains({part})", whole.scalar());
                }
                let element = whole.element().at("each");
                let each = element.key.unwrap_or(element.item).scalar();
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
            | Expr::Filter(..)
            | Expr::Local(_)
            | Expr::Key(_)
            | Expr::Block(_)
            | Expr::Choose(..)
            | Expr::Or(..)
            | Expr::And(..)
            | Expr::Apply(..)
            | Expr::Index(..)
            | Expr::Slice(..)
            | Expr::Reverse(_)
            | Expr::Select(..)
            | Expr::Project(..)
            | Expr::Own(_) => function.operand(expr).is_true(),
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
