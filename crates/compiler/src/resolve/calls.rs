//! Calls of filters, tests, helpers and methods.

use prompt_core::value::operation::Op;
use prompt_core::value::scalar::Comparison;

use super::expr::{compare, index, undefined};
use super::scope::Binding;
use super::{Call, Expr, ExprKind, Method, Resolver};
use crate::builtins::{self, Builtin, Meaning, Operation, Operator, Position};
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
        if let Some(function) = self.function(call, Some(input), given) {
            return Ok(function);
        }
        let builtin = self.find(position, call)?;
        let input = self.expr(input);
        self.apply(builtin, input, call, given)
    }

    /// The one of `[functions]` that `call` names, if it does.
    fn function(
        &mut self,
        call: &syntax::Call,
        input: Option<&syntax::Expr>,
        given: &[Argument],
    ) -> Option<ExprKind> {
        let path = self.config.functions.get(&call.name.text)?.clone();
        let arguments = input
            .into_iter()
            .chain(given.iter().map(|argument| &argument.value))
            .map(|argument| self.expr(argument))
            .collect();
        Some(ExprKind::Function { name: call.name.text.clone(), path, arguments })
    }

    fn apply(
        &mut self,
        builtin: Builtin,
        input: Expr,
        call: &syntax::Call,
        given: &[Argument],
    ) -> Checked<ExprKind> {
        let mut arguments = self.arguments(builtin, call, given)?;
        let number = |number: i128| Expr { span: call.span, kind: ExprKind::Literal(number.into()) };
        let apply = |operation, input, arguments| {
            ExprKind::Builtin(
                Box::new(input),
                Box::new(Call { span: call.span, builtin, operation, arguments }),
            )
        };
        Ok(match builtin.meaning {
            Meaning::Operation(operation) => apply(operation, input, arguments),
            Meaning::Operator(Operator::Identity) => input.kind,
            Meaning::Operator(Operator::Fixed) => {
                // The product asks for a number, and widens an `f32` as Rust's own formatting does.
                let one = Box::new(Expr { span: call.span, kind: ExprKind::Literal(1.0_f64.into()) });
                let number = input.wrap(|input| ExprKind::Arithmetic(input, Op::Multiply, one));
                apply(Operation::Text(&prompt_core::filters::table::FIXED), number, arguments)
            }
            Meaning::Operator(Operator::Contains) => {
                ExprKind::In(Box::new(arguments.remove(0)), Box::new(input))
            }
            Meaning::Operator(Operator::Lookup) => index(input, arguments.remove(0)),
            Meaning::Operator(Operator::At(position)) => index(input, number(position)),
            Meaning::Operator(Operator::HasRemainder(remainder)) => {
                let divisor = Box::new(arguments.pop().unwrap_or(number(2)));
                compare(
                    input.wrap(|input| ExprKind::Arithmetic(input, Op::Remainder, divisor)),
                    Comparison::Eq,
                    number(remainder),
                )
            }
            Meaning::Operator(Operator::IsEmpty) => compare(
                input.wrap(|input| apply(Operation::Length, *input, arguments)),
                Comparison::Eq,
                number(0),
            ),
            Meaning::Operator(Operator::Items) => {
                return self.invalid(
                    call.span,
                    "`items` has a value only in a loop with two names",
                    builtin.usage(),
                );
            }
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

    /// `f(a)`
    pub(super) fn call(&mut self, call: &syntax::Call) -> Checked<ExprKind> {
        match self.callee(&call.name.text) {
            Some(binding) => self.call_macro(binding, call),
            None if call.name.text == "super" && call.arguments.is_empty() => {
                self.parent_block(call.span).map(ExprKind::Block)
            }
            // A file that could not be read may define it.
            None => self.function(call, None, &call.arguments).ok_or_else(|| {
                self.variables
                    .incomplete
                    .unwrap_or_else(|| self.fail(builtins::unknown(Position::Function, call)))
            }),
        }
    }

    /// `a.f(b)`, which is a macro where `a` is an imported file, or Tera's `self`.
    pub(super) fn method(&mut self, input: &syntax::Expr, call: &syntax::Call) -> Checked<ExprKind> {
        if let Some(module) = self.module(input) {
            let binding = self.member(module, &call.name)?;
            return self.call_macro(binding, call);
        }
        let is_self = matches!(&input.kind, syntax::ExprKind::Name(name) if name == "self");
        match self.callee(&call.name.text) {
            Some(binding @ Binding::Macro(..)) if is_self => self.call_macro(binding, call),
            _ if call.arguments.is_empty() => Ok(self.bare_method(input, call)),
            _ => self.builtin(Position::Method, input, call, &call.arguments),
        }
    }

    fn bare_method(&mut self, input: &syntax::Expr, call: &syntax::Call) -> ExprKind {
        let input = self.expr(input);
        let found = builtins::find(Position::Method, &call.name.text)
            .ok_or_else(|| Box::new(builtins::unknown(Position::Method, call)));
        let builtin = found
            .and_then(|builtin| builtin.bind(call, &[]).map(|_| builtin))
            .map_err(|problem| *problem)
            .map(|builtin| {
                let receiver = Expr { span: input.span, kind: ExprKind::Receiver };
                Expr {
                    span: input.span.to(call.span),
                    kind: self.apply(builtin, receiver, call, &[]).unwrap_or_else(ExprKind::Error),
                }
            });
        ExprKind::Method(Box::new(Method { input, name: call.name.text.clone(), builtin }))
    }

    /// The frame of the imported file that `expr` names.
    pub(super) fn module(&self, expr: &syntax::Expr) -> Option<usize> {
        let syntax::ExprKind::Name(name) = &expr.kind else { return None };
        if let Binding::Module(frame) = self.lookup(name)? { Some(frame) } else { None }
    }

    /// `(f a b)`, whose first argument is the input.
    pub(super) fn helper(&mut self, call: &syntax::Call) -> Checked<ExprKind> {
        if let Some(function) = self.function(call, None, &call.arguments) {
            return Ok(function);
        }
        let builtin = self.find(Position::Helper, call)?;
        match call.arguments.split_first() {
            Some((Argument { name: None, value }, rest)) => self.builtin(Position::Helper, value, call, rest),
            _ => self.invalid(call.span, &format!("`{}` needs a value", call.name.text), builtin.usage()),
        }
    }

    /// A filter of `{% filter %}`, or `None` for one that does nothing.
    pub(super) fn block_filter(&mut self, call: &syntax::Call) -> Checked<Option<Call>> {
        if self.config.functions.contains_key(&call.name.text) {
            return self.invalid(
                call.span,
                "a function cannot filter a block",
                "capture the block with `{% set text %}`, and pass that",
            );
        }
        let builtin = self.find(Position::Filter, call)?;
        let arguments = self.arguments(builtin, call, &call.arguments)?;
        Ok(match builtin.meaning {
            Meaning::Operation(operation) => Some(Call { span: call.span, builtin, operation, arguments }),
            Meaning::Operator(Operator::Identity) => None,
            Meaning::Operator(_) => {
                return Err(self.fail(builtins::not_for_blocks(call.span, &call.name.text)));
            }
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
