//! What differs when the files are overrides of a set that a binary already holds.

use std::collections::HashSet;

use prompt_core::program::own::{Access, OwnOp};
use prompt_core::program::types::Field;
use prompt_core::program::{Program, Variant};

use crate::compilation::BuiltIn;
use crate::config::Config;
use crate::diagnostics::{Code, Report};
use crate::discover::plan::Plan;
use crate::source::Span;
use crate::types::{Declaration, Origin};
use crate::usage::Usage;

/// Reports the files that no struct could ever render, as when a name is misspelt.
pub(crate) fn report_unmatched(report: &mut Report, built_in: &BuiltIn, plans: &[Plan]) {
    let mut ids: Vec<&str> = built_in.programs.keys().map(String::as_str).collect();
    ids.sort_unstable();
    for plan in plans {
        if !built_in.programs.contains_key(&plan.id) {
            let help = report.hint(&plan.id, ids.iter().copied());
            let message = format!("there is no built-in prompt `{}` to override", plan.id);
            report.raise(Code::OrphanFile, plan.span, message, help);
        }
        for (name, file) in
            plan.editions.iter().filter(|(name, _)| !built_in.editions.contains(&name.as_str()))
        {
            let help = report.hint(name, built_in.editions.iter().copied());
            let message = format!("there is no built-in edition `{name}` to override");
            report.raise(Code::OrphanFile, file.at(0..0), message, help);
        }
    }
}

/// Exactly the fields that the binary's struct has.
pub(crate) fn as_built(
    mut declared: Vec<Declaration>,
    fields: &[Field],
    plan: &Plan,
    config: &Config,
) -> Vec<Declaration> {
    declared.retain(|declaration| {
        config.bind.contains(&declaration.name) || fields.iter().any(|field| field.name == declaration.name)
    });
    let built = |field: &Field| {
        let original = declared.iter().find(|declaration| declaration.name == field.name);
        let unwritten =
            Declaration { origin: Origin::BuiltIn, ..Declaration::new(field.name.clone(), plan.span) };
        Declaration { ty: Some(field.ty.clone()), ..original.cloned().unwrap_or(unwritten) }
    };
    let mut all: Vec<Declaration> = fields.iter().map(built).collect();
    all.extend(declared.into_iter().map(|declaration| Declaration { ty: None, ..declaration }));
    all
}

/// Reports the variables that an override's edition drops. A file that was cut short usually drops
/// some, and another edition's use of them must not hide that.
pub(crate) fn report_dropped(
    report: &mut Report,
    built: &Program,
    program: &Program,
    edition: usize,
    file: Span,
) {
    let help = "finish saving the file, or use the variable as the built-in prompt does";
    for body in program.bodies.iter().filter(|body| body.edition == edition) {
        let used: HashSet<&str> = program.variables_in(body).into_iter().collect();
        let original = built.body(Variant { edition, model: body.model.unwrap_or(0) });
        for name in built.variables_in(original).into_iter().filter(|name| !used.contains(name)) {
            let message = format!("this override drops `{name}`");
            report.raise(Code::UnusedVariable, file.at(0..0), message, help);
        }
    }
}

/// Reports what an override asks of a Rust value that the binary has no code for.
pub(crate) fn report_new_uses(report: &mut Report, built: &Program, program: &Program, file: Span) {
    // A prompt that nothing overrides is compiled again all the same.
    if program.bodies == built.bodies && program.text == built.text {
        return;
    }
    if let Some(Access { op, site, .. }) = Usage::of(program).first_beyond(&Usage::of(built)) {
        let (fault, help) = match op {
            OwnOp::Index | OwnOp::Slice => (
                "indexes or slices a Rust value, which an override cannot",
                "loop over it, or change the prompt itself and build again",
            ),
            _ => (
                "uses a Rust value in a way that the built-in prompt does not",
                "use only the fields, methods and functions that it uses, or build again",
            ),
        };
        report.raise(
            Code::TypeMismatch,
            file.at(0..0),
            format!("`{}` at {} {fault}", site.written, site.place),
            help,
        );
    }
}
