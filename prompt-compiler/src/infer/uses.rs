//! What each use of a value says of its type.

use prompt_core::program::LoopValue;
use prompt_core::program::types::{IntType, Type};
use prompt_core::value::scalar::Comparison;
use prompt_core::{Value, limits};

use super::{FieldShape, Inference, Pair, Relation, Shape};
use crate::builtins::Operation;
use crate::diagnostics::Problem;
use crate::resolve::{Call, Expr, ExprKind, FieldName, Node};
use crate::source::Span;

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Tested,
    Valued,
    /// With `length`, or after `in`.
    Measured,
    Serialized,
    /// Says nothing of the type, as with `is defined`.
    Any,
}

impl Inference<'_> {
    pub(super) fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Text(_) | Node::Cache(_) => {}
                Node::Print(expr) => _ = self.expr(expr, Use::Valued),
                Node::If { branches, otherwise } => {
                    for branch in branches {
                        self.expr(&branch.test, Use::Tested);
                        self.nodes(&branch.body);
                    }
                    self.nodes(otherwise);
                }
                Node::For(each) => {
                    let item = self.item(&each.list);
                    self.loops.push(item);
                    self.nodes(&each.body);
                    self.loops.pop();
                    self.nodes(&each.otherwise);
                }
                Node::Filter { calls, body } => {
                    for call in calls {
                        self.all(&call.arguments, Use::Valued);
                    }
                    self.nodes(body);
                }
                Node::Message { body, .. } | Node::Included { body, .. } => self.nodes(body),
            }
        }
    }

    fn all(&mut self, exprs: &[Expr], how: Use) {
        for expr in exprs {
            self.expr(expr, how);
        }
    }

    /// Records a use, and returns the shape of the place that `expr` reads, if it is one.
    fn expr(&mut self, expr: &Expr, how: Use) -> Option<usize> {
        let at = self.place(expr, how)?;
        let shape = &mut self.shapes[at];
        shape.because.get_or_insert(expr.span);
        shape.valued |= !matches!(how, Use::Tested | Use::Any);
        match how {
            Use::Tested => shape.tested = true,
            Use::Valued => shape.is_single = true,
            Use::Measured => _ = shape.measured_at.get_or_insert(expr.span),
            Use::Serialized => _ = shape.serialized_at.get_or_insert(expr.span),
            Use::Any => {}
        }
        Some(at)
    }

    fn place(&mut self, expr: &Expr, how: Use) -> Option<usize> {
        match &expr.kind {
            ExprKind::Variable(index) => return Some(*index),
            ExprKind::Item(depth) => return *self.loops.get(*depth)?,
            ExprKind::Field(base, name) => return self.field(base, name, expr.span),
            ExprKind::Builtin(input, call) => return self.builtin(input, call, how),
            ExprKind::Defined(of) => {
                let at = self.expr(of, Use::Any)?;
                self.shapes[at].optional = true;
            }
            ExprKind::Not(of) => _ = self.expr(of, Use::Tested),
            ExprKind::All(parts) | ExprKind::Any(parts) => self.all(parts, Use::Tested),
            ExprKind::Compare(left, comparison, right) => self.compare(left, *comparison, right, expr.span),
            ExprKind::In(part, whole) => self.search(part, whole, expr.span),
            ExprKind::Literal(_)
            | ExprKind::Loop(..)
            | ExprKind::Model
            | ExprKind::Undeclared
            | ExprKind::Error(_) => {}
        }
        None
    }

    fn builtin(&mut self, input: &Expr, call: &Call, how: Use) -> Option<usize> {
        match call.operation {
            Operation::Default => return self.default(input, &call.arguments[0], how),
            Operation::Join => _ = self.item(input),
            Operation::Length => _ = self.expr(input, Use::Measured),
            Operation::Json => _ = self.expr(input, Use::Serialized),
            Operation::Text(_) => _ = self.expr(input, Use::Valued),
        }
        self.all(&call.arguments, Use::Valued);
        None
    }

    fn default(&mut self, input: &Expr, fallback: &Expr, how: Use) -> Option<usize> {
        let (at, other) = (self.expr(input, how), self.expr(fallback, how));
        let left = at?;
        self.shapes[left].optional = true;
        if let Some(Value::Text(_)) = fallback.literal() {
            (self.shapes[left].valued, self.shapes[left].is_single) = (true, true);
        }
        self.pairs.extend(other.map(|right| Pair { left, right, relation: Relation::Equal }));
        at
    }

    fn compare(&mut self, left: &Expr, comparison: Comparison, right: &Expr, span: Span) {
        let relation = if comparison.is_equality() { Relation::Equal } else { Relation::Ordered(span) };
        match (self.expr(left, Use::Valued), self.expr(right, Use::Valued)) {
            (Some(left), Some(right)) => self.pairs.push(Pair { left, right, relation }),
            (Some(at), None) => self.suggest(at, evident_type(right), span),
            (None, Some(at)) => self.suggest(at, evident_type(left), span),
            (None, None) => {}
        }
    }

    fn search(&mut self, part: &Expr, whole: &Expr, span: Span) {
        match (self.expr(part, Use::Valued), self.expr(whole, Use::Measured)) {
            (Some(left), Some(right)) => self.pairs.push(Pair { left, right, relation: Relation::Contained }),
            (Some(at), None) => self.suggest(at, evident_type(whole), span),
            // Only a list can hold a number.
            (None, Some(_)) if evident_type(part).is_some_and(|ty| ty.is_number()) => {
                if let Some(item) = self.item(whole) {
                    self.suggest(item, evident_type(part), span);
                }
            }
            (None, _) => {}
        }
    }

    fn child(
        &mut self,
        parent: usize,
        span: Span,
        declared: impl FnOnce(&Type) -> Option<Type>,
    ) -> Option<usize> {
        let shape = &mut self.shapes[parent];
        if shape.depth >= limits::NESTING {
            self.report.add(Problem::too_deep(span, "fields and lists"));
            return None;
        }
        if shape.item.is_none() && shape.fields.is_empty() {
            shape.because = Some(span);
        }
        let child = Shape {
            declared: shape.declared.as_ref().and_then(|ty| declared(ty.required())),
            depth: shape.depth + 1,
            ..Shape::default()
        };
        self.shapes.push(child);
        Some(self.shapes.len() - 1)
    }

    fn item(&mut self, list: &Expr) -> Option<usize> {
        let at = self.expr(list, Use::Any)?;
        if self.shapes[at].item.is_none() {
            self.shapes[at].item = self.child(at, list.span, |ty| {
                if let Type::List(item) = ty { Some((**item).clone()) } else { None }
            });
        }
        self.shapes[at].item
    }

    fn field(&mut self, base: &Expr, FieldName { name, written }: &FieldName, span: Span) -> Option<usize> {
        let at = self.expr(base, Use::Any)?;
        if let Some(known) = self.shapes[at].field_shapes.get(name) {
            return Some(*known);
        }
        let field = self.child(at, span, |ty| match ty {
            Type::Struct(named) => {
                named.fields.iter().find(|field| field.name == *name).map(|field| field.ty.clone())
            }
            _ => None,
        })?;
        self.shapes[at].fields.push(FieldShape {
            name: name.clone(),
            written: written.clone(),
            shape: field,
        });
        self.shapes[at].field_shapes.insert(name.to_owned(), field);
        Some(field)
    }
}

/// The type that a comparison with `expr` implies.
fn evident_type(expr: &Expr) -> Option<Type> {
    if let Some(value) = expr.literal() {
        return match value.as_list().and_then(<[_]>::first).unwrap_or(value) {
            Value::Int(_) => Some(Type::Int(IntType::I64)),
            Value::F64(_) => Some(Type::F64),
            Value::Bool(_) => Some(Type::Bool),
            Value::Text(_) => Some(Type::Str),
            _ => None,
        };
    }
    if let ExprKind::Loop(_, LoopValue::First | LoopValue::Last) = expr.kind {
        return Some(Type::Bool);
    }
    let is_count = matches!(&expr.kind, ExprKind::Builtin(_, call) if call.operation == Operation::Length);
    (is_count || matches!(expr.kind, ExprKind::Loop(..))).then_some(Type::Int(IntType::I64))
}
