//! The errors that several checks share.

use prompt_core::program::types::Type;

use super::typed::Typed;
use super::{Lowerer, TypeOrigin, guards};
use crate::diagnostics::{Checked, Code, Problem, Reported};
use crate::source::Span;

impl Lowerer<'_> {
    pub(super) fn fail(&mut self, problem: Problem) -> Reported {
        self.report.fail(problem.through(&self.chain))
    }

    /// Reports `problem`, with the place that gave `value` its type.
    pub(super) fn fail_about(&mut self, value: &Typed, problem: Problem) -> Reported {
        self.fail(self.with_origin(problem, value))
    }

    pub(super) fn with_origin(&self, problem: Problem, value: &Typed) -> Problem {
        let Some(slot) = value.origin else { return problem };
        let TypeOrigin { span, is_inferred } = self.signature.origins[slot];
        let how = if is_inferred { "is inferred from this use" } else { "is declared here" };
        let part = format!("the type of `{}` {how}", self.signature.fields[slot].name);
        let elsewhere = Some(span).filter(|span| *span != problem.span);
        problem.see_if(elsewhere, &part)
    }

    /// Reports that `value`, which was written at `span`, cannot be used for `action`.
    pub(super) fn mismatch<T>(&mut self, value: &Typed, span: Span, action: &str, help: &str) -> Checked<T> {
        let ty =
            if matches!(value.ty, Type::Struct(_)) { "struct".to_owned() } else { format!("`{}`", value.ty) };
        let message = format!("`{}` has type {ty}, and cannot be {action}", self.sources.text(span));
        Err(self.fail_about(value, Problem::new(Code::TypeMismatch, span, message, help)))
    }

    /// Whether only a test that a `none` is present leads here. Such text is never written, and has no types to check.
    pub(super) fn is_unreachable(&self) -> bool {
        self.present.contains(&prompt_core::program::Expr::ABSENT)
    }

    pub(super) fn is_present(&self, value: &Typed) -> bool {
        value.needs.iter().all(|needed| self.present.contains(needed))
    }

    pub(super) fn require_present(&mut self, value: &Typed, span: Span) {
        if !self.is_present(value) && !self.present.contains(&guards::EVERYTHING) {
            let written = self.sources.text(span);
            let mut help =
                format!("put it inside `{{% if {written} is defined %}}`, or add `| default(\"…\")`");
            // `{{ first name }}` reads as the helper `first`, which few will have meant.
            if written.contains(' ') && written.split(' ').all(crate::naming::is_identifier) {
                help = format!("for one variable, write `{}`; otherwise {help}", written.replace(' ', "_"));
            }
            let message = format!("`{written}` may be absent here");
            self.fail_about(value, Problem::new(Code::UnguardedOptional, span, message, help));
        }
    }
}
