//! A template file, parsed once however many prompts use it.

use std::rc::Rc;

use super::{Templates, foreign};
use crate::diagnostics::{Code, Problem, Report, Reported};
use crate::formats::{Data, Reader, frontmatter};
use crate::loader::Loader;
use crate::source::files::Files as _;
use crate::source::{Span, encoding, paths};
use crate::syntax::{self, Dialect, Node, Whitespace};

pub(crate) struct Document {
    pub frontmatter: Rc<Data>,
    /// Without the whitespace that its use drops from its ends.
    pub body: Span,
    pub nodes: Vec<Node>,
    /// With an error, some of its placeholders or declarations may be unknown.
    pub error: Option<Reported>,
}

/// A file, split but not yet parsed.
#[derive(Clone)]
pub(super) struct File {
    frontmatter: Rc<Data>,
    body: Span,
    is_verbatim: bool,
    error: Option<Reported>,
}

/// What a file is read for, which decides the whitespace at its ends.
#[derive(Clone, Copy)]
pub(crate) enum Purpose {
    Prompt,
    /// `{% include %}`
    Include,
    /// `{{> partial}}`
    Partial,
}

impl Templates<'_> {
    /// The document in the file that `file` covers.
    pub fn document(&mut self, loader: &mut Loader<'_>, file: Span, purpose: Purpose) -> Rc<Document> {
        let File { frontmatter, body, is_verbatim, error } = self.file(loader, file);
        let text = loader.sources.whole(file);
        let body = self.kept(&text, body, purpose);
        let parse = || {
            let start = loader.report.checkpoint();
            let nodes = if is_verbatim {
                vec![Node::Text(body)]
            } else {
                syntax::parse(
                    &text,
                    body,
                    self.config.whitespace,
                    dialect(loader.sources.path(file)),
                    loader
                        .cursor
                        .as_ref()
                        .filter(|cursor| cursor.file == loader.sources.path(file))
                        .map(|cursor| cursor.at),
                    &mut loader.report,
                )
            };
            Rc::new(Document { frontmatter, body, nodes, error: error.or(loader.report.error_since(start)) })
        };
        self.documents.entry(body).or_insert_with(parse).clone()
    }

    fn file(&mut self, loader: &mut Loader<'_>, file: Span) -> File {
        if let Some(known) = self.files.get(&file.file) {
            return known.clone();
        }
        let start = loader.report.checkpoint();
        let (text, path) = (loader.sources.whole(file), loader.sources.path(file).to_owned());
        report_hidden_characters(&text, file, &mut loader.report);
        let (own, body) = frontmatter::split(&text, file, &mut loader.report);
        frontmatter::report_typos(&own, &mut loader.report);
        foreign::report(&path, &own, &text, body, &mut loader.report);
        if own.entries().is_empty() {
            frontmatter::report_misplaced(&text, body, &mut loader.report);
        }
        let frontmatter = Rc::new(self.built_in_frontmatter(loader, &own, body).unwrap_or(own));
        let is_verbatim = self.is_verbatim(&path, &frontmatter, &mut loader.report);
        let split = File { frontmatter, body, is_verbatim, error: loader.report.error_since(start) };
        self.files.entry(file.file).or_insert(split).clone()
    }

    /// The part of `body` that is a template.
    fn kept(&self, text: &str, body: Span, purpose: Purpose) -> Span {
        let inner = &text[body.range()];
        let first_line = inner[..inner.len() - inner.trim_start().len()].rfind('\n').map_or(0, |at| at + 1);
        // Blank lines below frontmatter only set it apart.
        let start = if body.start > 0 { first_line } else { 0 };
        match (purpose, self.config.whitespace) {
            // Jinja drops one newline from the end of every template.
            (Purpose::Prompt, _) if self.config.keeps_ends => {
                body.part(0..inner.strip_suffix('\n').unwrap_or(inner).len())
            }
            // A partial on the first line passes that line's indentation to the others.
            (Purpose::Prompt, _) if inner.trim_start().starts_with("{{>") => {
                body.part(first_line..inner.trim_end().len())
            }
            (Purpose::Prompt, _) => trimmed(text, body),
            (Purpose::Partial, _) => body.part(start..inner.len()),
            (Purpose::Include, Whitespace::Lines) => {
                body.part(first_line..inner.trim_end().len().max(first_line))
            }
            (Purpose::Include, Whitespace::Keep | Whitespace::Trim) => {
                body.part(start..inner.strip_suffix('\n').unwrap_or(inner).len().max(start))
            }
        }
    }

    /// The template in a string of `prompts.toml`.
    pub fn inline_document(&self, loader: &mut Loader<'_>, text: &str, within: Span) -> Rc<Document> {
        let start = loader.report.checkpoint();
        let body = trimmed(text, loader.sources.embed(text, within));
        let nodes =
            syntax::parse(text, body, self.config.whitespace, Dialect::Mixed, None, &mut loader.report);
        let error = loader.report.error_since(start);
        Rc::new(Document { frontmatter: Rc::new(Data::empty_map(within)), body, nodes, error })
    }

    fn is_verbatim(&self, path: &str, frontmatter: &Data, report: &mut Report) -> bool {
        let relative = paths::below(&self.config.root, path).unwrap_or(path);
        Reader { report, code: Code::Frontmatter }
            .flag_at(frontmatter, "verbatim")
            .unwrap_or_else(|| self.config.verbatim.iter().any(|glob| glob.matches(relative)))
    }

    /// An override replaces a body only, so that it cannot loosen the declarations or the contract.
    fn built_in_frontmatter(&self, loader: &mut Loader<'_>, own: &Data, body: Span) -> Option<Data> {
        let original = String::from_utf8(self.built_in?.read(loader.sources.path(body)).ok()?).ok()?;
        let (text, path) = (loader.sources.whole(body), loader.sources.path(body).to_owned());
        if original == *text {
            return None;
        }
        let file = loader.sources.add(&path, original.as_str().into());
        let (built_in, built_in_body) = frontmatter::split(&original, file, &mut loader.report);
        if text[body.range()].trim().is_empty() && !original[built_in_body.range()].trim().is_empty() {
            loader.report.raise(
                Code::MissingFile,
                body,
                "this override has no text",
                "finish saving it, or delete it to use the built-in prompt",
            );
        }
        if !own.entries().is_empty() && own.spelt() != built_in.spelt() {
            let problem = Problem::new(
                Code::Frontmatter,
                own.span,
                "an override's frontmatter has no effect",
                "rebuild to change it",
            );
            loader.report.add(problem.as_warning());
        }
        Some(built_in)
    }
}

fn report_hidden_characters(text: &str, file: Span, report: &mut Report) {
    for (at, character, kind) in encoding::hidden_characters(text) {
        let message =
            format!("U+{:04X}, {kind}, is invisible here but reaches the model", u32::from(character));
        report.raise(Code::HiddenCharacter, file.at(at..at + character.len_utf8()), message, "delete it");
    }
}

pub(crate) fn dialect(path: &str) -> Dialect {
    if paths::has_extension(path, "hbs") || paths::has_extension(path, "handlebars") {
        Dialect::Handlebars
    } else {
        Dialect::Mixed
    }
}

fn trimmed(text: &str, span: Span) -> Span {
    let inner = &text[span.range()];
    let start = span.end as usize - inner.trim_start().len();
    span.at(start..start + inner.trim().len())
}
