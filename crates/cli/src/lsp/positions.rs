//! Between paths and byte offsets, and the protocol's URIs, lines and UTF-16 columns.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use ls_types::{self as lsp, Position, Uri};
use prompt_ide::{Edit, Location, Problem, Workspace};
use url::Url;

pub fn path_of(uri: &serde_json::Value) -> Option<PathBuf> {
    Url::parse(uri.as_str()?).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

pub fn uri_of(path: &Path) -> Option<Uri> {
    Uri::from_file_path(path)
}

/// A file's text, with where its lines start.
pub struct Lines {
    pub text: std::sync::Arc<str>,
    starts: Vec<usize>,
}

impl Lines {
    pub fn position(&self, at: usize) -> Position {
        let line = self.starts.partition_point(|start| *start <= at) - 1;
        let before = self.text.get(self.starts[line]..at).unwrap_or_default();
        Position::new(line as u32, before.encode_utf16().count() as u32)
    }

    /// A position past the end of its line, or of the file, is that end.
    pub fn offset(&self, position: Position) -> usize {
        let mut units = position.character;
        let Some(&start) = self.starts.get(position.line as usize) else {
            return self.text.len();
        };
        let before = self.text[start..].chars().take_while(|c| {
            *c != '\n' && units.checked_sub(c.len_utf16() as u32).inspect(|left| units = *left).is_some()
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }

    pub fn range(&self, range: &Range<usize>) -> lsp::Range {
        lsp::Range::new(self.position(range.start), self.position(range.end))
    }
}

/// The lines of each file that one answer names.
pub struct Positions<'w> {
    workspace: &'w Workspace,
    files: RefCell<HashMap<PathBuf, Rc<Lines>>>,
}

impl<'w> Positions<'w> {
    pub fn new(workspace: &'w Workspace) -> Self {
        Self { workspace, files: RefCell::default() }
    }

    pub fn lines(&self, path: &Path) -> Rc<Lines> {
        let read = || {
            let text = self.workspace.text(path);
            Rc::new(Lines {
                starts: [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect(),
                text,
            })
        };
        self.files.borrow_mut().entry(path.to_owned()).or_insert_with(read).clone()
    }

    fn range(&self, location: &Location) -> lsp::Range {
        self.lines(&location.path).range(&location.range)
    }

    pub fn location(&self, location: &Location) -> Option<lsp::Location> {
        Some(lsp::Location::new(uri_of(&location.path)?, self.range(location)))
    }

    pub fn edits(&self, edits: &[Edit]) -> Option<lsp::WorkspaceEdit> {
        let mut changes: HashMap<Uri, Vec<lsp::TextEdit>> = HashMap::new();
        for Edit { location, text } in edits {
            let text = text.replace('\n', self.workspace.line_end(&location.path));
            changes
                .entry(uri_of(&location.path)?)
                .or_default()
                .push(lsp::TextEdit::new(self.range(location), text));
        }
        Some(lsp::WorkspaceEdit::new(changes))
    }

    pub fn diagnostic(&self, Problem { diagnostic, location, related }: &Problem) -> lsp::Diagnostic {
        let related = related.iter().filter_map(|(place, part)| {
            Some(lsp::DiagnosticRelatedInformation { location: self.location(place)?, message: part.clone() })
        });
        lsp::Diagnostic {
            range: self.range(location),
            severity: Some(if diagnostic.is_error {
                lsp::DiagnosticSeverity::ERROR
            } else {
                lsp::DiagnosticSeverity::WARNING
            }),
            code: Some(lsp::NumberOrString::String(diagnostic.code.as_str().to_owned())),
            source: Some("promptc".to_owned()),
            message: format!("{}\n{}", diagnostic.message, diagnostic.help),
            related_information: Some(related.collect()),
            ..Default::default()
        }
    }
}
