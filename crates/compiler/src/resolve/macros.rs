//! Calls of macros, which are expanded where they stand.

use std::rc::Rc;

use prompt_core::limits;

use super::scope::Binding;
use super::{Expr, ExprKind, Node, Resolver};
use crate::builtins;
use crate::diagnostics::{Checked, Code, Problem};
use crate::source::Span;
use crate::syntax::{self, Macro};

impl Resolver<'_, '_> {
    /// The text of calling what `binding` names.
    pub(super) fn call_macro(&mut self, binding: Binding, call: &syntax::Call) -> Checked<ExprKind> {
        let (definition, frame) = match binding {
            Binding::Macro(definition, frame) => (definition, frame),
            Binding::Value(ExprKind::Error(error)) => return Err(error),
            Binding::Local(_) | Binding::Value(_) | Binding::Module(_) => {
                return self.invalid(
                    call.name.span,
                    &format!("`{}` is no macro", call.name.text),
                    "remove the parentheses",
                );
            }
        };
        self.variables.note_link(call.name.span, definition.name.span);
        for name in call.arguments.iter().filter_map(|argument| argument.name.as_ref()) {
            let param = definition.params.iter().find(|param| param.name.text == name.text);
            param.into_iter().for_each(|param| self.variables.note_link(name.span, param.name.span));
        }
        let names: Vec<[&str; 1]> =
            definition.params.iter().map(|param| [param.name.text.as_str()]).collect();
        let names: Vec<&[&str]> = names.iter().map(|names| &names[..]).collect();
        let bound = builtins::bind(&names, call, &call.arguments)
            .map_err(|problem| self.fail(problem.see(definition.name.span, "the macro is defined here")))?;
        let given: Vec<Option<Expr>> =
            bound.into_iter().map(|given| given.map(|given| self.expr(given))).collect();
        let body = self.expand(&definition, call.span, Some(frame), |resolver, out| {
            for (param, given) in definition.params.iter().zip(given) {
                let value = given.or_else(|| param.default.as_ref().map(|default| resolver.expr(default)));
                resolver.set(&param.name, value.unwrap_or(Expr::absent(call.span)), out);
            }
        })?;
        Ok(ExprKind::Block(body))
    }

    /// The body of a macro or a block that is called at `span`, after what `prepare` adds.
    pub(super) fn expand(
        &mut self,
        definition: &Rc<Macro>,
        span: Span,
        parent: Option<usize>,
        prepare: impl FnOnce(&mut Self, &mut Vec<Node>),
    ) -> Checked<Vec<Node>> {
        if let Some(from) = self.calls.iter().position(|open| Rc::ptr_eq(open, definition)) {
            let names: Vec<&str> =
                self.calls[from..].iter().chain([definition]).map(|each| each.name.text.as_str()).collect();
            let message = format!("these call one another: {}", names.join(" -> "));
            let help = "macros are expanded at build time, so they cannot recurse; flatten the data in Rust";
            return Err(self.fail(Problem::new(Code::IncludeCycle, span, message, help)));
        }
        self.spend(definition.span, span)?;
        self.calls.push(definition.clone());
        self.chain.push(span);
        let body = self.in_frame(parent, |resolver| {
            resolver.deeper(span, |resolver, out| {
                prepare(resolver, out);
                resolver.extend(&definition.body, out);
            })
        });
        self.chain.pop();
        self.calls.pop();
        Ok(vec![Node::Included { tag: span, indent: None, body }])
    }

    /// Counts one more copy of the text at `source`, for the call at `span`.
    pub(super) fn spend(&mut self, source: Span, span: Span) -> Checked<()> {
        self.bytes = self.bytes.saturating_add(source.range().len());
        self.expansions += 1;
        if self.too_large.is_none()
            && (self.bytes > limits::COMPOSED_BYTES || self.expansions > limits::EXPANSIONS)
        {
            let message = format!(
                "with its macros expanded, this prompt passes {} MiB or {} calls",
                limits::COMPOSED_BYTES >> 20,
                limits::EXPANSIONS
            );
            let outermost = self.chain.first().copied().unwrap_or(span);
            self.too_large = Some(self.loader.report.fail(Problem::new(
                Code::Limit,
                outermost,
                message,
                "call them fewer times, or use a loop",
            )));
            self.variables.incomplete = self.too_large;
        }
        self.too_large.map_or(Ok(()), Err)
    }
}
