//! The check that no two generated types or variants share a name.

use std::collections::HashMap;

use crate::diagnostics::Code;
use crate::diagnostics::{Problem, Report};
use crate::naming::{RESERVED, field_name, variant_name};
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
        let key = identity(name, report);
        let Some((first_owner, first)) = self.0.get(&key) else {
            return self.0.insert(key, (owner.to_owned(), span)).is_none();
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

/// What rustc compares, which takes `é` and `e` with an accent after it for the same letter.
fn identity(name: &str, report: &Report) -> String {
    match report.to_nfc {
        Some(to_nfc) if !name.is_ascii() => to_nfc(name),
        _ => name.to_owned(),
    }
}

/// Takes the Rust name of each field, and returns whether all were free.
pub(crate) fn claim_fields<'f>(fields: impl Iterator<Item = (&'f str, Span)>, report: &mut Report) -> bool {
    let mut taken = Namespace::default();
    let help = "they differ only in how an accent is encoded; type both the same way";
    let others = fields.filter(|(name, _)| !name.is_ascii());
    others
        .filter(|(name, span)| !taken.claim(&field_name(name), &format!("`{name}`"), *span, help, report))
        .count()
        == 0
}
