//! Expressions.

use prompt_core::Value;
use prompt_core::value::scalar::Comparison;

use super::{Branch, Expr, ExprKind, FieldName, IfForm, Node, Resolver};
use crate::builtins::Position;
use crate::diagnostics::{Checked, Code, Help, Problem};
use crate::source::Span;
use crate::syntax;

impl Resolver<'_, '_> {
    pub(super) fn expr(&mut self, expr: &syntax::Expr) -> Expr {
        self.operand_depth += 1;
        self.parts += 1;
        let kind = self.kind(expr).unwrap_or_else(ExprKind::Error);
        self.operand_depth -= 1;
        Expr { span: expr.span, kind }
    }

    /// A placeholder that gives text is put in place, so that every check sees that text where it stands.
    pub(super) fn print(&mut self, expr: &syntax::Expr, out: &mut Vec<Node>) {
        if let syntax::ExprKind::Conditional { value, test, otherwise } = &expr.kind {
            let (test, mut body, mut rest) = (self.expr(test), Vec::new(), Vec::new());
            self.print(value, &mut body);
            otherwise.iter().for_each(|otherwise| self.print(otherwise, &mut rest));
            return out.push(Node::If {
                branches: vec![Branch { test, body }],
                otherwise: rest,
                merges: Vec::new(),
                form: IfForm::Plain,
            });
        }
        let mut value = self.expr(expr);
        // Handlebars' `and` and `or` give a boolean, where Jinja's give an operand.
        if matches!(
            (&expr.kind, &value.kind),
            (syntax::ExprKind::Helper(_), ExprKind::All(_) | ExprKind::Any(_))
        ) {
            value = value.wrap(ExprKind::Not).wrap(ExprKind::Not);
        }
        let Expr { span, kind } = value;
        if let ExprKind::Block(nodes) = kind {
            out.extend(nodes);
        } else {
            out.push(Node::Print(Expr { span, kind }));
        }
    }

    fn or_absent(&mut self, bound: Option<&syntax::Expr>, span: Span) -> Box<Expr> {
        bound.map_or_else(|| Box::new(Expr::absent(span)), |bound| self.boxed(bound))
    }

    pub(super) fn boxed(&mut self, expr: &syntax::Expr) -> Box<Expr> {
        Box::new(self.expr(expr))
    }

    fn kind(&mut self, expr: &syntax::Expr) -> Checked<ExprKind> {
        let span = expr.span;
        Ok(match &expr.kind {
            syntax::ExprKind::Literal(value) => ExprKind::Literal(value.clone()),
            syntax::ExprKind::Name(written) => self.name(written, span)?,
            syntax::ExprKind::Context(up) => self.this(*up, span)?,
            syntax::ExprKind::LoopData(up, name) => self.loop_data(*up, name, span)?,
            syntax::ExprKind::Field(base, name) => self.field(base, name, span)?,
            syntax::ExprKind::Index(base, key) => index(self.expr(base), self.expr(key)),
            syntax::ExprKind::Slice { of, from, to } => ExprKind::Slice {
                of: self.boxed(of),
                from: self.or_absent(from.as_deref(), span),
                to: self.or_absent(to.as_deref(), span),
            },
            syntax::ExprKind::Arithmetic(left, op, right) => {
                ExprKind::Arithmetic(self.boxed(left), *op, self.boxed(right))
            }
            syntax::ExprKind::Conditional { value, test, otherwise } => ExprKind::Conditional {
                value: self.boxed(value),
                test: self.boxed(test),
                otherwise: self.or_absent(otherwise.as_deref(), span),
            },
            syntax::ExprKind::Concat(parts) => {
                let mut nodes = Vec::new();
                parts.iter().for_each(|part| self.print(part, &mut nodes));
                ExprKind::Block(nodes)
            }
            syntax::ExprKind::Filter(input, call) => {
                self.builtin(Position::Filter, input, call, &call.arguments)?
            }
            syntax::ExprKind::Test(input, call) => {
                self.builtin(Position::Test, input, call, &call.arguments)?
            }
            syntax::ExprKind::Method(input, call) => self.method(input, call)?,
            syntax::ExprKind::Helper(call) => self.helper(call)?,
            syntax::ExprKind::Call(call) => self.call(call)?,
            syntax::ExprKind::Not(of) => ExprKind::Not(self.boxed(of)),
            syntax::ExprKind::All(parts) => ExprKind::All(parts.iter().map(|part| self.expr(part)).collect()),
            syntax::ExprKind::Any(parts) => ExprKind::Any(parts.iter().map(|part| self.expr(part)).collect()),
            syntax::ExprKind::Compare(left, comparison, right) => {
                compare(self.expr(left), *comparison, self.expr(right))
            }
            syntax::ExprKind::In(part, whole) => ExprKind::In(self.boxed(part), self.boxed(whole)),
        })
    }

    pub(super) fn invalid<T>(&mut self, span: Span, message: &str, help: impl Into<Help>) -> Checked<T> {
        Err(self.fail(Problem::new(Code::Syntax, span, message, help)))
    }
}

/// A comparison with `none` is a test of presence.
pub(super) fn compare(left: Expr, comparison: Comparison, right: Expr) -> ExprKind {
    match (comparison, right.literal()) {
        (Comparison::Eq, Some(Value::None)) => undefined(left),
        (Comparison::Ne, Some(Value::None)) => ExprKind::Defined(Box::new(left)),
        _ => ExprKind::Compare(Box::new(left), comparison, Box::new(right)),
    }
}

pub(super) fn undefined(of: Expr) -> ExprKind {
    ExprKind::Not(Box::new(Expr { span: of.span, kind: ExprKind::Defined(Box::new(of)) }))
}

pub(super) fn index(of: Expr, key: Expr) -> ExprKind {
    match key.literal().and_then(Value::as_str) {
        Some(name) => ExprKind::Field(Box::new(of), FieldName { is_key: true, ..FieldName::new(name) }),
        None => ExprKind::Index(Box::new(of), Box::new(key)),
    }
}
