//! Problems as users see them.

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::diagnostics::Code;
use crate::source::Place;

/// One problem in a set.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it stops the build. Otherwise it is a warning.
    pub is_error: bool,
    /// Its kind.
    pub code: Code,
    /// What is wrong.
    pub message: String,
    /// Where.
    pub place: Place,
    /// The other places involved, each with its part.
    pub related: Vec<(Place, String)>,
    /// The include tags that lead here, innermost first.
    pub included_from: Vec<Place>,
    /// How to fix it.
    pub help: String,
    /// The edit that the help suggests, where a name is misspelt.
    pub fix: Option<super::Fix>,
    /// The variable or parameter whose declaration would mend it.
    pub declare: Option<String>,
    /// The ids of the prompts that it was found in.
    pub prompts: Vec<String>,
}

impl Place {
    fn shown(&self, base: &str) -> String {
        format!("{}:{}:{}", self.path(base), self.line, self.column)
    }

    fn snippet(&self, kind: AnnotationKind) -> Option<Snippet<'_, annotate_snippets::Annotation<'_>>> {
        let snippet = Snippet::source(&self.excerpt).line_start(self.line);
        (!self.excerpt.is_empty()).then(|| snippet.annotation(kind.span(self.highlight.clone())))
    }
}

impl Diagnostic {
    /// `error` or `warning`.
    pub fn severity(&self) -> &'static str {
        if self.is_error { "error" } else { "warning" }
    }

    /// The diagnostic laid out as rustc's are, where the set is the folder `base`.
    pub fn render(&self, base: &str, colour: bool) -> String {
        self.render_at(if self.is_error { Level::ERROR } else { Level::WARNING }, base, colour)
    }

    /// The same without the severity, for rustc to write.
    pub fn render_for_rustc(&self, base: &str) -> String {
        self.render_at(Level::ERROR.no_name(), base, false)
    }

    fn render_at(&self, level: Level<'_>, base: &str, colour: bool) -> String {
        let title = format!("{}: {}: {}", self.place.shown(base), self.code.as_str(), self.message);
        let mut first = Group::with_title(level.primary_title(title))
            .elements(self.place.snippet(AnnotationKind::Primary));
        for place in &self.included_from {
            first = first.element(Level::NOTE.message(format!("included from {}", place.shown(base))));
        }
        let mut groups = vec![first.element(Level::HELP.message(&self.help))];
        for (place, part) in &self.related {
            let title = Level::NOTE.secondary_title(format!("{}: {part}", place.shown(base)));
            groups.push(Group::with_title(title).elements(place.snippet(AnnotationKind::Context)));
        }
        if colour { Renderer::styled() } else { Renderer::plain() }.render(&groups)
    }
}
