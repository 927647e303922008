//! Finds what a set holds. Each format of set gives the same plans.

pub(crate) mod folder;
pub(crate) mod registry;
pub(crate) mod workflow;

use prompt_core::limits;

use crate::config::{Config, Named};
use crate::declare::Declaration;
use crate::session::Session;
use crate::source::Span;
use crate::{Code, Transition};

#[derive(Default)]
pub(crate) struct Found {
    pub plans: Vec<Plan>,
    /// The editions that a registry lists.
    pub editions: Vec<Named>,
    pub transitions: Vec<Transition>,
    pub fallback: Option<Span>,
}

/// What to build one prompt from.
pub(crate) struct Plan {
    pub id: String,
    /// The registry's key, or else the start of the file.
    pub span: Span,
    /// `None` if it is missing or unreadable.
    pub file: Option<Span>,
    pub editions: Vec<Named>,
    pub name: Option<String>,
    pub description: Option<String>,
    /// `None` where the variables are inferred, unless frontmatter declares them.
    pub declarations: Option<Vec<Declaration>>,
    pub output_schema: Option<String>,
    pub kind: Kind,
    /// Errors were found while planning it.
    pub broken: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Folder,
    /// In a registry set, where `input_text` needs no declaration.
    Step {
        may_read_stdin: bool,
        uses_fallback: bool,
    },
    /// The fallback itself, whose `STEP_ID` and `STEP_NAME` are variables.
    UnknownIds,
}

impl Kind {
    /// A prompt of a registry set that no step describes.
    pub const IMPLIED_STEP: Self = Self::Step { may_read_stdin: true, uses_fallback: false };
}

impl Plan {
    pub fn new(id: String, span: Span, file: Option<Span>, kind: Kind) -> Self {
        Self {
            id,
            span,
            file,
            editions: Vec::new(),
            name: None,
            description: None,
            declarations: None,
            output_schema: None,
            kind,
            broken: file.is_none(),
        }
    }

    pub fn for_unknown_ids(file: Span) -> Self {
        Self::new("(fallback)".to_owned(), file.at(0..0), Some(file), Kind::UnknownIds)
    }
}

pub(crate) fn single_file(session: &mut Session<'_>, config: &Config, path: &str) -> Found {
    let span = session.span_of_path(path);
    let file = session.require(&config.root, path, span, &[]);
    let name = crate::files::split(path).1;
    Found {
        plans: vec![Plan::new(folder::stem(name).unwrap_or(name).to_owned(), span, file, Kind::IMPLIED_STEP)],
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
