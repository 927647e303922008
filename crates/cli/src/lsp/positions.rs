//! Between paths and byte offsets, and the protocol's URIs, lines and UTF-16 columns.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use prompt_ide::{Edit, Location, Problem, Workspace};
use serde_json::{Value, json};

pub fn path_of(uri: &Value) -> Option<PathBuf> {
    let path = prompt_core::names::percent_decoded(uri.as_str()?.strip_prefix("file://")?);
    // On Windows, `/c:/a` is `c:/a`.
    Some(path.strip_prefix('/').filter(|_| cfg!(windows)).unwrap_or(&path).into())
}

pub fn uri_of(path: &Path) -> String {
    let path = path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
    let encoded = |byte: u8| {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            char::from(byte).to_string()
        } else {
            format!("%{byte:02X}")
        }
    };
    format!("file:///{}", path.trim_start_matches('/').bytes().map(encoded).collect::<String>())
}

/// A file's text, with where its lines start.
pub struct Lines {
    pub text: Rc<str>,
    starts: Vec<usize>,
}

pub struct Position {
    pub line: usize,
    pub character: usize,
}

impl Lines {
    pub fn position(&self, at: usize) -> Position {
        let line = self.starts.partition_point(|start| *start <= at) - 1;
        Position {
            line,
            character: self.text.get(self.starts[line]..at).map_or(0, |before| before.encode_utf16().count()),
        }
    }

    /// A position past the end of its line, or of the file, is that end.
    pub fn offset(&self, position: &Value) -> usize {
        let [line, mut units] = ["line", "character"].map(|key| position[key].as_u64().unwrap_or(0));
        let Some(&start) = usize::try_from(line).ok().and_then(|line| self.starts.get(line)) else {
            return self.text.len();
        };
        let before = self.text[start..].chars().take_while(|c| {
            *c != '\n' && units.checked_sub(c.len_utf16() as u64).inspect(|left| units = *left).is_some()
        });
        start + before.map(char::len_utf8).sum::<usize>()
    }

    pub fn range(&self, range: &Range<usize>) -> Value {
        let [start, end] = [range.start, range.end]
            .map(|at| self.position(at))
            .map(|at| json!({ "line": at.line, "character": at.character }));
        json!({ "start": start, "end": end })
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

    fn range(&self, location: &Location) -> Value {
        self.lines(&location.path).range(&location.range)
    }

    pub fn location(&self, location: &Location) -> Value {
        json!({ "uri": uri_of(&location.path), "range": self.range(location) })
    }

    pub fn edits(&self, edits: &[Edit]) -> Value {
        let mut changes: HashMap<String, Vec<Value>> = HashMap::new();
        for Edit { location, text } in edits {
            let text = text.replace('\n', self.workspace.line_end(&location.path));
            changes
                .entry(uri_of(&location.path))
                .or_default()
                .push(json!({ "range": self.range(location), "newText": text }));
        }
        json!({ "changes": changes })
    }

    pub fn diagnostic(&self, Problem { diagnostic, location, related }: &Problem) -> Value {
        json!({
            "range": self.range(location),
            "severity": if diagnostic.is_error { 1 } else { 2 },
            "code": diagnostic.code.as_str(),
            "source": "promptc",
            "message": format!("{}\n{}", diagnostic.message, diagnostic.help),
            "relatedInformation": related.iter().map(|(place, part)| json!({ "location": self.location(place), "message": part })).collect::<Value>(),
        })
    }
}
