//! A template file, parsed once however many prompts use it.

use std::rc::Rc;

use crate::config::Config;
use crate::diagnostics::Code;
use crate::formats::frontmatter;
use crate::formats::{Data, Reader};
use crate::loader::Session;
use crate::source::Span;
use crate::source::encoding;
use crate::source::files;
use crate::syntax::{self, Node};

pub(crate) struct Document {
    pub frontmatter: Data,
    /// Without the whitespace at its ends.
    pub body: Span,
    pub nodes: Vec<Node>,
    /// It has errors, so some of its placeholders or declarations may be unknown.
    pub damaged: bool,
}

impl Session<'_> {
    /// The document in the file that `file` covers.
    pub fn document(&mut self, file: Span, config: &Config) -> Rc<Document> {
        if let Some(known) = self.documents.get(&file.file) {
            self.report.errors += usize::from(known.damaged);
            return known.clone();
        }
        let errors = self.report.errors;
        let text = self.sources.whole(file);
        for (at, character, kind) in encoding::hidden_characters(&text) {
            let message =
                format!("U+{:04X}, {kind}, is invisible here but reaches the model", u32::from(character));
            self.report.raise(
                Code::HiddenCharacter,
                file.at(at..at + character.len_utf8()),
                message,
                "delete it",
            );
        }
        let (mut frontmatter, body) = frontmatter::split(&text, file, &mut self.report);
        frontmatter::report_slips(&frontmatter, &mut self.report);
        let path = self.sources.path(file).to_owned();
        if let Some(built_in) = self.built_in_frontmatter(&path, &text, &frontmatter, body) {
            frontmatter = built_in;
        }
        let own_choice =
            Reader { report: &mut self.report, code: Code::Frontmatter }.flag_at(&frontmatter, "verbatim");
        let relative = files::below(&config.root, &path).unwrap_or(&path);
        let verbatim =
            own_choice.unwrap_or_else(|| config.verbatim.iter().any(|glob| glob.matches(relative)));
        let body = trimmed(&text, body);
        let nodes = if verbatim {
            vec![Node::Text(body)]
        } else {
            syntax::parse(
                &text,
                body,
                config.whitespace,
                [".hbs", ".handlebars"]
                    .iter()
                    .any(|extension| path.to_ascii_lowercase().ends_with(extension)),
                &mut self.report,
            )
        };
        let document = Rc::new(Document { frontmatter, body, nodes, damaged: self.report.errors > errors });
        self.documents.insert(file.file, document.clone());
        document
    }

    /// The template in a string of `prompts.toml`.
    pub fn inline_document(&mut self, text: &str, within: Span, config: &Config) -> Rc<Document> {
        let errors = self.report.errors;
        let body = trimmed(text, self.sources.embed(text, within));
        let nodes = syntax::parse(text, body, config.whitespace, false, &mut self.report);
        Rc::new(Document {
            frontmatter: Data::empty_map(within),
            body,
            nodes,
            damaged: self.report.errors > errors,
        })
    }
}

fn trimmed(text: &str, span: Span) -> Span {
    let inner = &text[span.range()];
    let start = span.end as usize - inner.trim_start().len();
    span.at(start..start + inner.trim().len())
}
