//! A template file, parsed once however many prompts use it.

use std::rc::Rc;

use super::Templates;
use crate::diagnostics::{Code, Problem, Report, Reported};
use crate::formats::{Data, Reader, frontmatter};
use crate::loader::Loader;
use crate::source::files::Files as _;
use crate::source::{Span, encoding, paths};
use crate::syntax::{self, Dialect, Node};

pub(crate) struct Document {
    pub frontmatter: Data,
    /// Without the whitespace at its ends.
    pub body: Span,
    pub nodes: Vec<Node>,
    /// With an error, some of its placeholders or declarations may be unknown.
    pub error: Option<Reported>,
}

impl Templates<'_> {
    /// The document in the file that `file` covers.
    pub fn document(&mut self, loader: &mut Loader<'_>, file: Span) -> Rc<Document> {
        if let Some(known) = self.documents.get(&file.file) {
            return known.clone();
        }
        let start = loader.report.checkpoint();
        let (text, path) = (loader.sources.whole(file), loader.sources.path(file).to_owned());
        report_hidden_characters(&text, file, &mut loader.report);
        let (own, body) = frontmatter::split(&text, file, &mut loader.report);
        frontmatter::report_typos(&own, &mut loader.report);
        let frontmatter = self.built_in_frontmatter(loader, &own, body).unwrap_or(own);
        let body = trimmed(&text, body);
        let nodes = if self.is_verbatim(&path, &frontmatter, &mut loader.report) {
            vec![Node::Text(body)]
        } else {
            syntax::parse(&text, body, self.config.whitespace, dialect(&path), &mut loader.report)
        };
        let document =
            Rc::new(Document { frontmatter, body, nodes, error: loader.report.error_since(start) });
        self.documents.insert(file.file, document.clone());
        document
    }

    /// The template in a string of `prompts.toml`.
    pub fn inline_document(&self, loader: &mut Loader<'_>, text: &str, within: Span) -> Rc<Document> {
        let start = loader.report.checkpoint();
        let body = trimmed(text, loader.sources.embed(text, within));
        let nodes = syntax::parse(text, body, self.config.whitespace, Dialect::Mixed, &mut loader.report);
        let error = loader.report.error_since(start);
        Rc::new(Document { frontmatter: Data::empty_map(within), body, nodes, error })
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

fn dialect(path: &str) -> Dialect {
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
