//! What each use of a value says of its type.

use prompt_core::Value;
use prompt_core::program::LoopValue;
use prompt_core::program::types::{IntType, Type};
use prompt_core::value::operation::Op;
use prompt_core::value::scalar::Comparison;

use super::{Inference, Loop, Pair, Relation, Shapes};
use prompt_core::filters::ParamKind;

use crate::builtins::Operation;
use crate::resolve::{self, Call, Expr, ExprKind, LoopKind, Node};
use crate::source::Span;
use crate::syntax::{Pattern, PatternKind};

const INTEGER: Type = Type::Int(IntType::I64);

/// The most places that one local stands for. Any others are typed by their own uses.
const MOST_ALIASES: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Use {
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
                Node::History { priority, .. } => {
                    priority.iter().for_each(|level| self.number(level, INTEGER))
                }
                Node::Priority { level, body, .. } => {
                    self.number(level, INTEGER);
                    self.nodes(body);
                }
                Node::Print(expr) | Node::Media(expr) => _ = self.expr(expr, Use::Valued),
                Node::Set { local, value } => {
                    let shapes = self.expr(value, Use::Any);
                    let known = self.locals.entry(*local).or_default();
                    known.extend(shapes);
                    known.sort_unstable();
                    known.dedup();
                    known.truncate(MOST_ALIASES);
                }
                Node::Exhaustive { subject, patterns, .. } => {
                    patterns.iter().for_each(|pattern| _ = self.matches(subject, pattern))
                }
                Node::If { branches, otherwise, .. } => {
                    for branch in branches {
                        self.expr(&branch.test, Use::Tested);
                        self.nodes(&branch.body);
                    }
                    self.nodes(otherwise);
                }
                Node::For(each) => self.each(each),
                Node::Filter { calls, body } => {
                    calls.iter().for_each(|call| self.arguments(call));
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

    fn each(&mut self, each: &resolve::Loop) {
        let list = self.expr(&each.list, Use::Any);
        let item = if each.kind == LoopKind::Entries {
            self.values(&list, each.list.span)
        } else {
            self.items(&list, each.list.span)
        };
        self.loops.push(Loop { list, item });
        self.all(each.test.as_slice(), Use::Tested);
        self.nodes(&each.body);
        self.loops.pop();
        self.nodes(&each.otherwise);
    }

    /// Records a use, and returns the places that `expr` reads.
    pub(super) fn expr(&mut self, expr: &Expr, how: Use) -> Shapes {
        let shapes = self.places(expr, how);
        for at in &shapes {
            let shape = &mut self.shapes[*at];
            shape.because.get_or_insert(expr.span);
            shape.valued |= !matches!(how, Use::Tested | Use::Any);
            match how {
                Use::Tested => shape.tested = true,
                Use::Valued => shape.is_single = true,
                Use::Measured => _ = shape.measured_at.get_or_insert(expr.span),
                Use::Serialized => _ = shape.serialized_at.get_or_insert(expr.span),
                Use::Any => {}
            }
        }
        shapes
    }

    fn places(&mut self, expr: &Expr, how: Use) -> Shapes {
        match &expr.kind {
            ExprKind::Variable(index) => return vec![*index],
            ExprKind::Item(depth) => {
                return self.loops.get(*depth).map(|each| each.item.clone()).unwrap_or_default();
            }
            ExprKind::Local(local) => return self.locals.get(local).cloned().unwrap_or_default(),
            ExprKind::Field(base, name) => {
                let owners = self.expr(base, Use::Any);
                return self.fields(&owners, name, expr.span);
            }
            ExprKind::Builtin(input, call) => return self.builtin(input, call, how),
            ExprKind::Conditional { test, value, otherwise } => {
                self.expr(test, Use::Tested);
                return [self.expr(value, how), self.expr(otherwise, how)].concat();
            }
            ExprKind::All(parts) | ExprKind::Any(parts) if matches!(how, Use::Tested | Use::Serialized) => {
                self.all(parts, Use::Tested)
            }
            ExprKind::All(parts) => {
                let Some((last, tests)) = parts.split_last() else { return Vec::new() };
                self.all(tests, Use::Tested);
                return self.expr(last, how);
            }
            ExprKind::Any(parts) => {
                let shapes: Shapes = parts.iter().flat_map(|part| self.expr(part, how)).collect();
                shapes.iter().for_each(|at| self.shapes[*at].tested = true);
                return shapes;
            }
            ExprKind::Index(of, key) => return self.index(of, key),
            ExprKind::Slice { of, from, to } => {
                self.number(from, INTEGER);
                self.number(to, INTEGER);
                return self.expr(of, if how == Use::Tested { Use::Measured } else { how });
            }
            ExprKind::Payload(subject, pattern, _) => return self.matches(subject, pattern),
            ExprKind::Matches(subject, pattern) => _ = self.matches(subject, pattern),
            ExprKind::Key { depth, implies_map: true } => {
                let maps = self.loops.get(*depth).map(|each| each.list.clone()).unwrap_or_default();
                self.values(&maps, expr.span);
            }
            ExprKind::Method(method) => {
                self.receiver = self.expr(&method.input, Use::Any);
                return method.builtin.as_ref().map(|builtin| self.expr(builtin, how)).unwrap_or_default();
            }
            ExprKind::Receiver => return self.receiver.clone(),
            ExprKind::Function { arguments, .. } => self.all(arguments, Use::Valued),
            ExprKind::Block(nodes) => self.nodes(nodes),
            ExprKind::Arithmetic(left, _, right) => {
                let has_fraction =
                    [left, right].into_iter().any(|side| matches!(side.literal(), Some(Value::F64(_))));
                for side in [left, right] {
                    self.number(side, if has_fraction { Type::F64 } else { INTEGER });
                }
            }
            ExprKind::Defined(of) => _ = self.optional(of, Use::Any),
            ExprKind::Not(of) => _ = self.expr(of, Use::Tested),
            ExprKind::Compare(left, comparison, right) => self.compare(left, *comparison, right, expr.span),
            ExprKind::In(part, whole) => self.search(part, whole, expr.span),
            ExprKind::Literal(_)
            | ExprKind::Loop(..)
            | ExprKind::Key { .. }
            | ExprKind::Model
            | ExprKind::Undeclared
            | ExprKind::Error(_) => {}
        }
        Vec::new()
    }

    /// Records that `expr` may be absent. What an index gives always may, which says nothing of the items.
    fn optional(&mut self, expr: &Expr, how: Use) -> Shapes {
        let shapes = self.expr(expr, how);
        if !matches!(expr.kind, ExprKind::Index(..)) {
            for at in &shapes {
                let shape = &mut self.shapes[*at];
                shape.optional |= !(shape.is_indexed
                    && matches!(expr.kind, ExprKind::Local(_) | ExprKind::Receiver | ExprKind::Method(_)));
            }
        }
        shapes
    }

    fn number(&mut self, expr: &Expr, ty: Type) {
        let shapes = self.expr(expr, Use::Valued);
        self.suggest_each(&shapes, Some(ty), expr.span);
    }

    fn suggest_each(&mut self, shapes: &[usize], ty: Option<Type>, span: Span) {
        shapes.iter().for_each(|at| self.suggest(*at, ty.clone(), span));
    }

    fn relate(&mut self, left: &[usize], right: &[usize], relation: Relation) {
        for left in left.iter().copied().take(MOST_ALIASES) {
            self.pairs.extend(right.iter().take(MOST_ALIASES).map(|right| Pair {
                left,
                right: *right,
                relation,
            }));
        }
    }

    fn matches(&mut self, subject: &Expr, pattern: &Pattern) -> Shapes {
        if let PatternKind::Literal(value) = &pattern.kind {
            let shapes = self.expr(subject, Use::Valued);
            self.suggest_each(&shapes, literal_type(value), pattern.span);
            return shapes;
        }
        self.expr(subject, Use::Any);
        if pattern.is_some().is_some() { self.optional(subject, Use::Any) } else { Vec::new() }
    }

    /// A key that is not evidently a number is text, so what it indexes is a map.
    fn index(&mut self, of: &Expr, key: &Expr) -> Shapes {
        let (wholes, keys) = (self.expr(of, Use::Any), self.expr(key, Use::Valued));
        let is_number = |ty: Option<&Type>| ty.is_some_and(|ty| ty.required().is_number());
        let is_position = is_number(evident_type(key).as_ref())
            || matches!(key.kind, ExprKind::Key { implies_map: false, .. })
            || keys
                .iter()
                .map(|at| &self.shapes[*at])
                .any(|key| is_number(key.declared.as_ref().or(key.scalar.as_ref())));
        let items = if is_position { self.items(&wholes, of.span) } else { self.values(&wholes, of.span) };
        items.iter().for_each(|at| self.shapes[*at].is_indexed = true);
        items
    }

    fn builtin(&mut self, input: &Expr, call: &Call, how: Use) -> Shapes {
        match call.operation {
            Operation::Default => return self.default(input, &call.arguments[0], how),
            Operation::Reverse => return self.expr(input, how),
            Operation::Join => {
                let lists = self.expr(input, Use::Any);
                self.items(&lists, input.span);
            }
            Operation::Attribute => {
                let lists = self.expr(input, Use::Any);
                let mut shapes = self.items(&lists, input.span);
                for name in call.attribute_path() {
                    shapes = self.fields(&shapes, &name, call.span);
                }
                return self.list_of(shapes);
            }
            Operation::Keys | Operation::Values => {
                let maps = self.expr(input, Use::Any);
                let values = self.values(&maps, input.span);
                return self.list_of(if call.operation == Operation::Values { values } else { Vec::new() });
            }
            Operation::Length => _ = self.expr(input, Use::Measured),
            Operation::Json => _ = self.expr(input, Use::Serialized),
            Operation::Apply(Op::Abs) => self.number(input, INTEGER),
            Operation::Apply(Op::Round) => self.number(input, Type::F64),
            Operation::Text(_) | Operation::Apply(_) => _ = self.expr(input, Use::Valued),
        }
        self.arguments(call);
        Vec::new()
    }

    fn arguments(&mut self, call: &Call) {
        for (at, argument) in call.arguments.iter().enumerate() {
            match call.builtin.signature.params.get(at).map(|param| param.kind) {
                Some(ParamKind::Length { .. }) => self.number(argument, Type::Int(IntType::USIZE)),
                _ => _ = self.expr(argument, Use::Valued),
            }
        }
    }

    fn default(&mut self, input: &Expr, fallback: &Expr, how: Use) -> Shapes {
        let (shapes, others) = (self.optional(input, how), self.expr(fallback, how));
        if let Some(Value::Text(_)) = fallback.literal() {
            for at in &shapes {
                (self.shapes[*at].valued, self.shapes[*at].is_single) = (true, true);
            }
        }
        self.relate(&shapes, &others, Relation::Equal);
        shapes
    }

    fn compare(&mut self, left: &Expr, comparison: Comparison, right: &Expr, span: Span) {
        let relation = if comparison.is_equality() { Relation::Equal } else { Relation::Ordered(span) };
        let mut side = |side: &Expr, other: &Expr| {
            let is_condition = matches!(side.kind, ExprKind::All(_) | ExprKind::Any(_))
                && evident_type(other).is_none_or(|ty| ty == Type::Bool);
            self.expr(side, if is_condition { Use::Tested } else { Use::Valued })
        };
        let (a, b) = (side(left, right), side(right, left));
        self.relate(&a, &b, relation);
        self.suggest_each(&a, evident_type(right), span);
        self.suggest_each(&b, evident_type(left), span);
    }

    fn search(&mut self, part: &Expr, whole: &Expr, span: Span) {
        let (parts, wholes) = (self.expr(part, Use::Valued), self.expr(whole, Use::Measured));
        self.relate(&parts, &wholes, Relation::Contained);
        self.suggest_each(&parts, evident_type(whole), span);
        // Only a list can hold a number.
        if let Some(number) = evident_type(part).filter(Type::is_number) {
            let items = self.items(&wholes, whole.span);
            self.suggest_each(&items, Some(number), span);
        }
    }
}

/// The type that a comparison with `expr` implies.
fn evident_type(expr: &Expr) -> Option<Type> {
    if let Some(value) = expr.literal() {
        return literal_type(value.as_list().and_then(<[_]>::first).unwrap_or(value));
    }
    if let ExprKind::Loop(_, LoopValue::First | LoopValue::Last) = expr.kind {
        return Some(Type::Bool);
    }
    if let ExprKind::Method(method) = &expr.kind {
        return evident_type(method.builtin.as_ref().ok()?);
    }
    if let ExprKind::Arithmetic(_, Op::Divide, _) = expr.kind {
        return Some(Type::F64);
    }
    let is_count = matches!(&expr.kind, ExprKind::Builtin(_, call) if call.operation == Operation::Length);
    (is_count || matches!(expr.kind, ExprKind::Loop(..) | ExprKind::Arithmetic(..))).then_some(INTEGER)
}

fn literal_type(value: &Value<'_>) -> Option<Type> {
    match value {
        Value::Int(_) => Some(INTEGER),
        Value::F64(_) => Some(Type::F64),
        Value::Bool(_) => Some(Type::Bool),
        Value::Text(_) => Some(Type::Str),
        _ => None,
    }
}
