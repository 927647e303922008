//! The check that no two generated types or variants share a name.

use std::collections::HashMap;

use crate::diagnostics::Code;
use crate::diagnostics::{Problem, Report};
use crate::naming::{RESERVED, variant_name};
use crate::source::Span;

/// The names taken in one Rust namespace.
#[derive(Default)]
pub(crate) struct Namespace(HashMap<String, (String, Span)>);

impl Namespace {
    /// Takes the type name `name` for `owner`. Returns whether it was free.
    pub fn claim_type(&mut self, name: &str, owner: &str, span: Span, report: &mut Report) -> bool {
        if RESERVED.contains(&name) {
            report.raise(
                Code::NameCollision,
                span,
                format!("{owner} would be called `{name}`, which every set generates"),
                "choose another name",
            );
            return false;
        }
        self.claim(
            name,
            owner,
            span,
            "give a prompt another name under `[rename]` in prompts.toml, as `\"<id>\" = \"NewName\"`",
            report,
        )
    }

    /// Takes the enum variant for `value`. Returns whether it was free.
    pub fn claim_variant(&mut self, value: &str, span: Span, report: &mut Report) -> bool {
        self.claim(&variant_name(value), &format!("`{value}`"), span, "remove or respell one of them", report)
    }

    pub fn claim(&mut self, name: &str, owner: &str, span: Span, help: &str, report: &mut Report) -> bool {
        let Some((first_owner, first)) = self.0.get(name) else {
            return self.0.insert(name.to_owned(), (owner.to_owned(), span)).is_none();
        };
        let problem = Problem::new(
            Code::NameCollision,
            span,
            format!("{owner} and {first_owner} would both be called `{name}`"),
            help,
        );
        report.add(problem.see(*first, format!("{first_owner} is here")));
        false
    }
}
