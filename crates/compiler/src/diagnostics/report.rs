//! Collects problems while the compiler runs.

use std::collections::HashMap;

use prompt_core::{limits, names};

use crate::diagnostics::{Code, Diagnostic, Fix, Help, Level};
use crate::source::{Sources, Span};

/// Proof that an error has been reported. Only [`Report`] makes one, so a stage cannot fail in silence.
///
/// A cache keeps it in place of a result, and so passes the failure to each prompt that asks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Reported(());

pub(crate) type Checked<T> = Result<T, Reported>;

/// A moment in a run, to ask later whether anything has failed since.
#[derive(Clone, Copy, Default)]
pub(crate) struct Checkpoint(usize);

/// A diagnostic whose positions are still spans.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub code: Code,
    pub span: Span,
    pub message: String,
    pub help: Help,
    related: Vec<(Span, String)>,
    included_from: Vec<Span>,
    prompts: Vec<String>,
    warns: bool,
}

impl Problem {
    pub fn new(code: Code, span: Span, message: impl Into<String>, help: impl Into<Help>) -> Self {
        let (message, help) = (message.into(), help.into());
        Self {
            code,
            span,
            message,
            help,
            related: Vec::new(),
            included_from: Vec::new(),
            prompts: Vec::new(),
            warns: false,
        }
    }

    pub fn too_deep(span: Span, what: &str) -> Self {
        Self::new(
            Code::Limit,
            span,
            format!("more than {} levels of nested {what}", limits::NESTING),
            "flatten the nesting",
        )
    }

    pub fn see(mut self, span: Span, part: impl Into<String>) -> Self {
        self.related.push((span, part.into()));
        self
    }

    pub fn see_if(self, span: Option<Span>, part: &str) -> Self {
        match span {
            Some(span) => self.see(span, part),
            None => self,
        }
    }

    /// `chain` holds the include tags that lead here, outermost first.
    pub fn through(mut self, chain: &[Span]) -> Self {
        self.included_from = chain.iter().rev().copied().collect();
        self
    }

    /// Makes a warning of a code that is otherwise an error.
    pub fn as_warning(&self) -> Self {
        Self { warns: true, ..self.clone() }
    }
}

#[derive(Default)]
pub(crate) struct Report {
    problems: Vec<Problem>,
    seen: HashMap<(Code, Span, String), usize>,
    /// Later entries win.
    pub levels: Vec<(Code, Level)>,
    /// The prompt being compiled.
    pub prompt: Option<String>,
    /// How many errors were raised, repeats included.
    errors: usize,
    /// The options are unreadable, so whatever is found without them may be no problem at all.
    pub is_closed: bool,
    /// See `Options::to_nfc`. Every check of names has the report at hand, so it is kept here.
    pub to_nfc: Option<fn(&str) -> String>,
    wide_searches: usize,
}

impl Report {
    fn level_of(&self, code: Code) -> Level {
        let set = self.levels.iter().rev().find(|(lint, _)| *lint == code).map(|(_, level)| *level);
        set.or(code.lint_level()).unwrap_or(Level::Deny)
    }

    fn level(&self, problem: &Problem) -> Level {
        if problem.warns { Level::Warn } else { self.level_of(problem.code) }
    }

    pub fn denies(&self, code: Code) -> bool {
        self.level_of(code) == Level::Deny
    }

    /// Adds a problem. One in a partial is found once for each prompt and model, and kept once.
    pub fn add(&mut self, mut problem: Problem) {
        const MOST_RELATED: usize = 4;
        match self.level(&problem) {
            Level::Allow => return,
            Level::Warn => {}
            Level::Deny => self.errors += 1,
        }
        if self.is_closed {
            return;
        }
        let related = std::mem::take(&mut problem.related);
        let index = *self
            .seen
            .entry((problem.code, problem.span, problem.message.clone()))
            .or_insert(self.problems.len());
        if index == self.problems.len() {
            self.problems.push(problem);
        }
        let kept = &mut self.problems[index];
        for other in related {
            if kept.related.len() < MOST_RELATED && !kept.related.contains(&other) {
                kept.related.push(other);
            }
        }
        if kept.prompts.last() != self.prompt.as_ref() {
            kept.prompts.extend(self.prompt.clone());
        }
    }

    /// Adds a problem that is an error at any lint level, or whose lint is known to be denied.
    pub fn fail(&mut self, problem: Problem) -> Reported {
        debug_assert_eq!(self.level(&problem), Level::Deny);
        self.add(problem);
        Reported(())
    }

    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint(self.errors)
    }

    pub fn error_since(&self, checkpoint: Checkpoint) -> Option<Reported> {
        (self.errors > checkpoint.0).then_some(Reported(()))
    }

    pub fn any_error(&self) -> Option<Reported> {
        self.error_since(Checkpoint::default())
    }

    pub fn raise(&mut self, code: Code, span: Span, message: impl Into<String>, help: impl Into<Help>) {
        self.add(Problem::new(code, span, message, help));
    }

    /// The name that `name` most likely misspells. Searches of long lists are rationed, since
    /// thousands of errors against thousands of names would take quadratic time.
    pub fn closest<'n>(
        &mut self,
        name: &str,
        known: impl Iterator<Item = &'n str> + Clone,
    ) -> Option<&'n str> {
        const SHORT_LIST: usize = 32;
        const WIDE_SEARCHES: usize = 20;
        let wide = known.clone().nth(SHORT_LIST).is_some();
        self.wide_searches += usize::from(wide);
        if wide && self.wide_searches > WIDE_SEARCHES { None } else { names::closest(name, known) }
    }

    /// What to tell someone who wrote `name` where one of `known` belongs.
    pub fn hint<'n>(&mut self, name: &str, known: impl Iterator<Item = &'n str> + Clone) -> Help {
        match self.closest(name, known.clone()) {
            Some(near) => Help::near(name, near),
            None => names::choices(known).into(),
        }
    }

    pub fn finish(mut self, sources: &Sources) -> Vec<Diagnostic> {
        let mut diagnostics: Vec<Diagnostic> = std::mem::take(&mut self.problems)
            .into_iter()
            .map(|problem| Diagnostic {
                is_error: self.level(&problem) == Level::Deny,
                fix: Fix::of(&problem, self.level(&problem) == Level::Deny, sources),
                code: problem.code,
                message: problem.message,
                place: sources.place(problem.span),
                related: problem
                    .related
                    .into_iter()
                    .map(|(span, part)| (sources.place(span), part))
                    .collect(),
                included_from: problem.included_from.into_iter().map(|span| sources.place(span)).collect(),
                help: problem.help.text,
                declare: problem.help.declare,
                prompts: problem.prompts,
            })
            .collect();
        diagnostics.sort_by(|a, b| {
            (&a.place.file, a.place.line, a.place.column).cmp(&(&b.place.file, b.place.line, b.place.column))
        });
        diagnostics
    }
}
