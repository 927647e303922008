//! What discovery hands to the rest of the compiler, whatever the format of the set.

use crate::config::Named;
use crate::diagnostics::{Checked, Reported};
use crate::source::Span;
use crate::types::Declaration;

/// What to build one prompt from.
pub(crate) struct Plan {
    pub id: String,
    /// The registry's key, or else the start of the file.
    pub span: Span,
    pub file: Checked<Span>,
    pub editions: Vec<Named>,
    pub name: Option<String>,
    pub description: Option<String>,
    /// `None` where the variables are inferred, unless frontmatter declares them.
    pub declarations: Option<Vec<Declaration>>,
    pub output_schema: Option<prompt_core::Value<'static>>,
    pub kind: Kind,
    /// An error that was found while planning it.
    pub error: Option<Reported>,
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
    pub fn new(id: String, span: Span, file: Checked<Span>, kind: Kind) -> Self {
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
            error: file.err(),
        }
    }

    pub fn for_unknown_ids(file: Span) -> Self {
        Self::new("(fallback)".to_owned(), file.at(0..0), Ok(file), Kind::UnknownIds)
    }
}
