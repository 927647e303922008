//! Finds what a set holds. Each format of set gives the same plans.

pub(crate) mod folder;
pub(crate) mod plan;
pub(crate) mod registry;

use prompt_core::limits;

use crate::config::{Config, Named};
use crate::diagnostics::Code;
use crate::discover::plan::{Kind, Plan};
use crate::loader::Loader;
use crate::source::Span;

/// A move between a registry's steps.
#[derive(Debug)]
#[non_exhaustive]
pub struct Transition {
    /// `None` for an entry.
    pub from: Option<String>,
    /// What brings it about.
    pub label: String,
    /// `None` for an end.
    pub to: Option<String>,
}

#[derive(Default)]
pub(crate) struct Found {
    pub plans: Vec<Plan>,
    /// The editions that a registry lists.
    pub editions: Vec<Named>,
    pub transitions: Vec<Transition>,
    pub fallback: Option<Span>,
}

pub(crate) fn single_file(loader: &mut Loader<'_>, config: &Config, path: &str) -> Found {
    let span = loader.span_of_path(path);
    let file = loader.require(&config.root, path, span, &[]);
    let name = crate::source::paths::split(path).1;
    Found {
        plans: vec![Plan::new(
            crate::source::paths::stem(name).unwrap_or(name).to_owned(),
            span,
            file,
            Kind::IMPLIED_STEP,
        )],
        ..Found::default()
    }
}

pub(crate) fn too_many(loader: &mut Loader<'_>, span: Span) {
    loader.report.raise(
        Code::Limit,
        span,
        format!("the set has more than {} prompts", limits::PROMPTS),
        "split it into several sets",
    );
}

/// Reports the listed `editions` that `plan` has no file for.
fn note_missing_editions<'e>(
    loader: &mut Loader<'_>,
    plan: &Plan,
    editions: impl Iterator<Item = &'e str>,
    file_for: impl Fn(&str) -> String,
) {
    for name in
        editions.filter(|name| *name != "default" && !plan.editions.iter().any(|(has, _)| has == name))
    {
        let message = format!("`{}` has no `{name}` edition, so its own file serves", plan.id);
        loader.report.raise(Code::MissingEdition, plan.span, message, format!("add `{}`", file_for(name)));
    }
}
