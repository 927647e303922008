//! Calls of filters, tests and helpers.

use super::expr::{compare, undefined};
use super::{Call, Expr, ExprKind, Resolver};
use crate::builtins::{self, Meaning, Operator, Position};
use crate::diagnostics::Checked;
use crate::syntax::{self, Argument};

impl Resolver<'_, '_> {
    /// The built-in that `call` names, applied to `input` and `given`.
    pub(super) fn builtin(
        &mut self,
        position: Position,
        input: &syntax::Expr,
        call: &syntax::Call,
        given: &[Argument],
    ) -> Checked<ExprKind> {
        let builtin = self.find(position, call)?;
        let input = self.expr(input);
        let mut arguments = self.arguments(builtin, call, given)?;
        Ok(match builtin.meaning {
            Meaning::Operation(operation) => ExprKind::Builtin(
                Box::new(input),
                Box::new(Call { span: call.span, builtin, operation, arguments }),
            ),
            Meaning::Operator(Operator::Identity) => input.kind,
            Meaning::Operator(Operator::Defined) => ExprKind::Defined(Box::new(input)),
            Meaning::Operator(Operator::Undefined) => undefined(input),
            Meaning::Operator(Operator::Not) => ExprKind::Not(Box::new(input)),
            Meaning::Operator(Operator::All) => ExprKind::All([input].into_iter().chain(arguments).collect()),
            Meaning::Operator(Operator::Any) => ExprKind::Any([input].into_iter().chain(arguments).collect()),
            Meaning::Operator(Operator::Compare(comparison)) => {
                compare(input, comparison, arguments.remove(0))
            }
        })
    }

    /// `(f a b)`, whose first argument is the input.
    pub(super) fn helper(&mut self, call: &syntax::Call) -> Checked<ExprKind> {
        let builtin = self.find(Position::Helper, call)?;
        match call.arguments.split_first() {
            Some((Argument { name: None, value }, rest)) => self.builtin(Position::Helper, value, call, rest),
            _ => self.invalid(call.span, &format!("`{}` needs a value", call.name.text), &builtin.usage()),
        }
    }

    /// A filter of `{% filter %}`, or `None` for one that does nothing.
    pub(super) fn block_filter(&mut self, call: &syntax::Call) -> Checked<Option<Call>> {
        let builtin = self.find(Position::Filter, call)?;
        let arguments = self.arguments(builtin, call, &call.arguments)?;
        Ok(match builtin.meaning {
            Meaning::Operation(operation) => Some(Call { span: call.span, builtin, operation, arguments }),
            Meaning::Operator(_) => None,
        })
    }

    fn find(&mut self, position: Position, call: &syntax::Call) -> Checked<builtins::Builtin> {
        builtins::find(position, &call.name.text).ok_or_else(|| self.fail(builtins::unknown(position, call)))
    }

    /// One argument for each parameter, with the defaults filled in.
    fn arguments(
        &mut self,
        builtin: builtins::Builtin,
        call: &syntax::Call,
        given: &[Argument],
    ) -> Checked<Vec<Expr>> {
        let bound = builtin.bind(call, given).map_err(|problem| self.fail(*problem))?;
        let argument = |(at, given): (usize, Option<&syntax::Expr>)| match given {
            Some(given) => self.expr(given),
            None => {
                Expr { span: call.span, kind: ExprKind::Literal(builtin.signature.params[at].default.into()) }
            }
        };
        Ok(bound.into_iter().enumerate().map(argument).collect())
    }
}
