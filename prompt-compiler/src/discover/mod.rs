//! Finds what a set holds. Each format of set gives the same plans.

pub(crate) mod folder;
pub(crate) mod plan;
pub(crate) mod registry;

use prompt_core::limits;

use crate::Transition;
use crate::config::{Config, Named};
use crate::diagnostics::Code;
use crate::discover::plan::{Kind, Plan};
use crate::loader::Session;
use crate::source::Span;

#[derive(Default)]
pub(crate) struct Found {
    pub plans: Vec<Plan>,
    /// The editions that a registry lists.
    pub editions: Vec<Named>,
    pub transitions: Vec<Transition>,
    pub fallback: Option<Span>,
}

pub(crate) fn single_file(session: &mut Session<'_>, config: &Config, path: &str) -> Found {
    let span = session.span_of_path(path);
    let file = session.require(&config.root, path, span, &[]);
    let name = crate::source::files::split(path).1;
    Found {
        plans: vec![Plan::new(
            crate::source::files::stem(name).unwrap_or(name).to_owned(),
            span,
            file,
            Kind::IMPLIED_STEP,
        )],
        ..Found::default()
    }
}

pub(crate) fn too_many(session: &mut Session<'_>, span: Span) {
    session.report.raise(
        Code::Limit,
        span,
        format!("the set has more than {} prompts", limits::PROMPTS),
        "split it into several sets",
    );
}

/// Reports the listed `editions` that `plan` has no file for.
fn note_missing_editions<'e>(
    session: &mut Session<'_>,
    plan: &Plan,
    editions: impl Iterator<Item = &'e str>,
    file_for: impl Fn(&str) -> String,
) {
    for name in
        editions.filter(|name| *name != "default" && !plan.editions.iter().any(|(has, _)| has == name))
    {
        let message = format!("`{}` has no `{name}` edition, so its own file serves", plan.id);
        session.report.raise(Code::MissingEdition, plan.span, message, format!("add `{}`", file_for(name)));
    }
}
