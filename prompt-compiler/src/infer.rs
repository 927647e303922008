//! The type of a variable that declares none, from how it is used. Conflicts are left to lowering,
//! which reports them at the use that does not fit.

use std::collections::HashMap;
use std::sync::Arc;

use prompt_core::program::types::{Field, IntType, StructType, Type};
use prompt_core::value::scalar::Comparison::{Ge, Gt, Le, Lt};
use prompt_core::{Value, limits};

use crate::diagnostics::{Problem, Report};
use crate::source::Span;
use crate::syntax::{Expr, ExprKind, FilterKind, Node};
use crate::types::Declaration;

/// Each variable's type and, where that was inferred, the use that decided it.
pub(crate) fn types(
    declarations: &[Declaration],
    trees: &[&[Node]],
    report: &mut Report,
) -> Vec<(Type, Option<Span>)> {
    let shapes = declarations
        .iter()
        .map(|declaration| Shape {
            declared: declaration.ty.clone(),
            of_default: declaration.type_of_default(),
            ..Shape::default()
        })
        .collect();
    let mut inference =
        Inference { shapes, loops: Vec::new(), compared: Vec::new(), ordered: Vec::new(), report };
    if declarations.iter().any(|declaration| declaration.ty.is_none()) {
        trees.iter().for_each(|nodes| inference.nodes(nodes));
        inference.share_between_compared();
        inference.make_ordered_numeric();
    }
    (0..declarations.len())
        .map(|at| (inference.ty(at), inference.shapes[at].because.filter(|_| declarations[at].ty.is_none())))
        .collect()
}

/// What is known of one variable, field or item. Shapes refer to one another by position.
#[derive(Default)]
struct Shape {
    declared: Option<Type>,
    of_default: Option<Type>,
    depth: usize,
    because: Option<Span>,
    tested: bool,
    valued: bool,
    optional: bool,
    scalar: Option<Type>,
    item: Option<usize>,
    fields: Vec<(String, usize)>,
    positions: HashMap<String, usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Tested,
    Valued,
    /// Says nothing of the type, as with `json` or `is defined`.
    Any,
}

struct Inference<'r> {
    shapes: Vec<Shape>,
    loops: Vec<Option<usize>>,
    /// Pairs that must be alike. With `true`, the second is what the first is looked for in.
    compared: Vec<(usize, usize, bool)>,
    /// Pairs compared by size.
    ordered: Vec<(usize, usize, Span)>,
    report: &'r mut Report,
}

impl Inference<'_> {
    fn nodes(&mut self, nodes: &[Node]) {
        for node in nodes {
            match node {
                Node::Text(_) => {}
                Node::Print(expr) => _ = self.expr(expr, Use::Valued),
                Node::If(branches, otherwise) => {
                    for (test, body) in branches {
                        self.expr(test, Use::Tested);
                        self.nodes(body);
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
                other => other.children().into_iter().for_each(|nodes| self.nodes(nodes)),
            }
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

    fn field(&mut self, base: &Expr, name: &str, span: Span) -> Option<usize> {
        let at = self.expr(base, Use::Any)?;
        if let Some(known) = self.shapes[at].positions.get(name) {
            return Some(*known);
        }
        let field = self.child(at, span, |ty| match ty {
            Type::Struct(named) => {
                named.fields.iter().find(|field| field.name == name).map(|field| field.ty.clone())
            }
            _ => None,
        })?;
        self.shapes[at].fields.push((name.to_owned(), field));
        self.shapes[at].positions.insert(name.to_owned(), field);
        Some(field)
    }

    /// Records a use, and returns the shape of the place that `expr` reads, if it is one.
    fn expr(&mut self, expr: &Expr, how: Use) -> Option<usize> {
        let at = match &expr.kind {
            ExprKind::Variable(index) => *index,
            ExprKind::Item(depth) => (*self.loops.get(*depth)?)?,
            ExprKind::Field(base, name) => self.field(base, name, expr.span)?,
            ExprKind::Filter(value, call) => return self.filter(value, &call.kind, how),
            _ => {
                self.test(expr);
                return None;
            }
        };
        let shape = &mut self.shapes[at];
        shape.because.get_or_insert(expr.span);
        shape.tested |= how == Use::Tested;
        shape.valued |= how == Use::Valued;
        Some(at)
    }

    fn filter(&mut self, value: &Expr, filter: &FilterKind, how: Use) -> Option<usize> {
        match filter {
            FilterKind::Default(fallback) => {
                let (at, other) = (self.expr(value, how), self.expr(fallback, how));
                self.shapes[at?].optional = true;
                self.shapes[at?].valued |= matches!(fallback.kind, ExprKind::Literal(Value::Text(_)));
                self.compared.extend(other.map(|other| (at.unwrap_or(other), other, false)));
                return at;
            }
            FilterKind::Join(_) => _ = self.item(value),
            FilterKind::Length | FilterKind::Json | FilterKind::Text(_) => _ = self.expr(value, Use::Valued),
        }
        None
    }

    fn test(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::Defined(of) => {
                self.expr(of, Use::Any).into_iter().for_each(|at| self.shapes[at].optional = true)
            }
            ExprKind::Not(of) => _ = self.expr(of, Use::Tested),
            ExprKind::All(parts) | ExprKind::Any(parts) => {
                parts.iter().for_each(|part| _ = self.expr(part, Use::Tested))
            }
            ExprKind::Compare(left, _, right) | ExprKind::In(left, right) => {
                let is_search = matches!(expr.kind, ExprKind::In(..));
                match (self.expr(left, Use::Valued), self.expr(right, Use::Valued)) {
                    (Some(a), Some(b)) => {
                        self.compared.push((a, b, is_search));
                        if matches!(expr.kind, ExprKind::Compare(_, Lt | Le | Gt | Ge, _)) {
                            self.ordered.push((a, b, expr.span));
                        }
                    }
                    (Some(at), None) => self.suggest(at, evident_type(right), expr.span),
                    (None, Some(at)) if !is_search => self.suggest(at, evident_type(left), expr.span),
                    // Only a list can hold a number.
                    (None, Some(_)) if evident_type(left).is_some_and(|ty| ty.is_number()) => {
                        self.item(right).inspect(|item| self.suggest(*item, evident_type(left), expr.span));
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn suggest(&mut self, at: usize, ty: Option<Type>, span: Span) {
        let shape = &mut self.shapes[at];
        if ty.is_some()
            && (shape.scalar.is_none()
                || (ty == Some(Type::F64) && matches!(shape.scalar, Some(Type::Int(_)))))
        {
            (shape.scalar, shape.because) = (ty, Some(span));
        }
    }

    /// Gives a number's or a boolean's type to what it is compared with.
    fn share_between_compared(&mut self) {
        let mut peers: Vec<Vec<usize>> = vec![Vec::new(); self.shapes.len()];
        for &(a, b, is_search) in &self.compared {
            if let Some(b) = if is_search { self.shapes[b].item } else { Some(b) } {
                peers[a].push(b);
                peers[b].push(a);
            }
        }
        let known =
            |shape: &Shape| shape.declared.as_ref().or(shape.scalar.as_ref()).map(|ty| ty.required().clone());
        let mut pending: Vec<usize> = (0..peers.len()).collect();
        while let Some(at) = pending.pop() {
            let Some(ty) = known(&self.shapes[at]).filter(|ty| ty.is_number() || *ty == Type::Bool) else {
                continue;
            };
            for &peer in &peers[at] {
                if known(&self.shapes[peer]).is_none() {
                    self.shapes[peer].scalar = Some(ty.clone());
                    pending.push(peer);
                }
            }
        }
    }

    /// As text, `round < limit` would find "10" less than "9", so two untyped sides are numbers.
    fn make_ordered_numeric(&mut self) {
        if self.ordered.is_empty() {
            return;
        }
        for (a, b, span) in std::mem::take(&mut self.ordered) {
            if [a, b]
                .iter()
                .all(|at| self.shapes[*at].declared.is_none() && self.shapes[*at].scalar.is_none())
            {
                self.suggest(a, Some(Type::Int(IntType::I64)), span);
            }
        }
        self.share_between_compared();
    }

    fn ty(&self, at: usize) -> Type {
        let shape = &self.shapes[at];
        if let Some(declared) = &shape.declared {
            return declared.clone();
        }
        // Shapes are numbered by first use. Handlebars reads a list's `length` as a field.
        let is_list = shape
            .item
            .filter(|item| shape.fields.iter().all(|(name, field)| name == "length" || field > item));
        let scalar = shape.scalar.as_ref().or(shape.of_default.as_ref().filter(|_| shape.tested));
        let ty = match (is_list, scalar) {
            (Some(item), _) => Type::List(Box::new(self.ty(item))),
            _ if !shape.fields.is_empty() => {
                let fields = shape
                    .fields
                    .iter()
                    .map(|(name, field)| Field::new(name.clone(), self.ty(*field)))
                    .collect();
                let ty = Type::Struct(Arc::new(StructType { name: String::new(), shared: false, fields }));
                if shape.tested { ty.optional() } else { ty }
            }
            (_, Some(scalar)) => scalar.clone(),
            _ if shape.tested && !shape.valued => Type::Bool,
            _ => Type::Str,
        };
        if shape.optional { ty.optional() } else { ty }
    }
}

/// The type that a comparison with `expr` implies.
fn evident_type(expr: &Expr) -> Option<Type> {
    use prompt_core::program::LoopValue::{First, Last};
    match &expr.kind {
        ExprKind::Literal(value) => match value.as_list().and_then(<[_]>::first).unwrap_or(value) {
            Value::Int(_) => Some(Type::Int(IntType::I64)),
            Value::F64(_) => Some(Type::F64),
            Value::Bool(_) => Some(Type::Bool),
            Value::Text(_) => Some(Type::Str),
            _ => None,
        },
        ExprKind::Loop(_, First | Last) => Some(Type::Bool),
        ExprKind::Loop(..) => Some(Type::Int(IntType::I64)),
        ExprKind::Filter(_, call) if matches!(call.kind, FilterKind::Length) => Some(Type::Int(IntType::I64)),
        _ => None,
    }
}
