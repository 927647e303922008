//! Reads a set's files, each once, and reports those that cannot be read.

use std::collections::HashMap;
use std::io;
use std::rc::Rc;

use prompt_core::limits;

use crate::diagnostics::{Checked, Code, Help, Problem, Report};
use crate::formats::{self, Data};
use crate::source::files::{DirEntry, Files};
use crate::source::{Sources, Span, encoding, paths};

/// The span of a file's text, or `None` where there is no such file.
pub(crate) type Read = Checked<Option<Span>>;

/// Where an editor's cursor is.
#[derive(Clone, Debug)]
pub struct Cursor {
    /// The file, as the set names it.
    pub file: String,
    /// The offset in bytes.
    pub at: usize,
}

pub(crate) struct Loader<'s> {
    pub cursor: Option<Cursor>,
    pub rust: Option<std::sync::Arc<dyn prompt_core::program::shape::RustTypes>>,
    files: &'s dyn Files,
    pub sources: Sources,
    pub report: Report,
    /// The files that were read, in order, with their text where they had any.
    pub read: Vec<(String, Option<Span>)>,
    reads: HashMap<String, Read>,
    listings: HashMap<String, Rc<[DirEntry]>>,
    /// By file.
    parsed_json: HashMap<u32, Checked<Rc<Data>>>,
}

impl<'s> Loader<'s> {
    pub fn new(files: &'s dyn Files) -> Self {
        Self {
            files,
            cursor: None,
            rust: None,
            sources: Sources::default(),
            report: Report::default(),
            read: Vec::new(),
            parsed_json: HashMap::new(),
            reads: HashMap::new(),
            listings: HashMap::new(),
        }
    }

    /// A span that stands for a whole file or folder, whose text is not at hand.
    pub fn span_of_path(&mut self, path: &str) -> Span {
        self.sources.add(if path.is_empty() { "." } else { path }, "".into())
    }

    pub fn read(&mut self, path: &str) -> Read {
        if let Some(known) = self.reads.get(path) {
            return *known;
        }
        let outcome = self.read_anew(path);
        self.reads.insert(path.to_owned(), outcome);
        outcome
    }

    /// The JSON in `file`, whose faults are reported under `code`.
    pub fn json(&mut self, file: Span, code: Code) -> Checked<Rc<Data>> {
        let parse =
            || formats::json::parse(&self.sources.whole(file), file, code, &mut self.report).map(Rc::new);
        self.parsed_json.entry(file.file).or_insert_with(parse).clone()
    }

    fn read_anew(&mut self, path: &str) -> Read {
        let bytes = match self.files.read(path) {
            Ok(bytes) => bytes,
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(None);
            }
            Err(cause) => {
                let span = self.span_of_path(path);
                let message = format!("cannot read this file: {cause}");
                let help = "check its permissions, and that it is a plain file";
                return Err(self.report.fail(Problem::new(Code::MissingFile, span, message, help)));
            }
        };
        let text = if bytes.len() > limits::FILE_BYTES {
            let message = format!("the file is larger than {} MiB", limits::FILE_BYTES >> 20);
            Err(Problem::new(
                Code::Limit,
                self.span_of_path(path),
                message,
                "split it, or pass the text as a value",
            ))
        } else {
            encoding::decode(bytes).map_err(|fault| {
                let at = fault.before.len();
                let span = self.sources.add(path, format!("{}\u{FFFD}", fault.before).into()).at(at..at + 3);
                Problem::new(Code::Encoding, span, fault.cause, "save the file as UTF-8")
            })
        };
        let span =
            text.map(|text| self.sources.add(path, text.into())).map_err(|problem| self.report.fail(problem));
        self.read.push((path.to_owned(), span.ok()));
        span.map(Some)
    }

    /// Reads a file that `named_at` asks for, and that must lie inside `root`.
    pub fn require(&mut self, root: &str, path: &str, named_at: Span, chain: &[Span]) -> Checked<Span> {
        let problem = if paths::below(root, path).is_none() {
            let help = "move the file into the set, or name its folder in prompts.toml, as `root` or under `include_paths`";
            Problem::new(Code::OutsideRoot, named_at, format!("`{path}` is outside the set"), help)
        } else if self.is_folder(path) {
            Problem::new(Code::MissingFile, named_at, format!("`{path}` is a folder"), "name a file in it")
        } else {
            match self.read(path)? {
                Some(span) => return Ok(span),
                None => {
                    let (dir, name) = paths::split(path);
                    let beside = self.list(dir);
                    // An include is also sought at the root.
                    let partials = self.list(if name.starts_with('_') { root } else { dir });
                    let asking = paths::split(self.sources.path(named_at)).1;
                    let others = beside
                        .iter()
                        .chain(partials.iter())
                        .map(|entry| entry.name.as_str())
                        .filter(|other| ![asking, name].contains(other));
                    let help = match self.report.closest(name, others) {
                        Some(near) => Help::near(name, near).reworded(|hint| format!("create it, or {hint}")),
                        None => "create the file, or correct the path".into(),
                    };
                    Problem::new(Code::MissingFile, named_at, format!("`{path}` does not exist"), help)
                }
            }
        };
        Err(self.report.fail(problem.through(chain)))
    }

    fn is_folder(&mut self, path: &str) -> bool {
        let (dir, name) = paths::split(path);
        let entries = self.list(dir);
        entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).is_ok_and(|at| entries[at].is_dir)
    }

    /// What `dir` holds, sorted by name. A folder that is not there holds nothing.
    pub fn list(&mut self, dir: &str) -> Rc<[DirEntry]> {
        if let Some(known) = self.listings.get(dir) {
            return known.clone();
        }
        let mut entries = self.files.list(dir).unwrap_or_else(|cause| {
            if !matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) {
                let span = self.span_of_path(dir);
                self.report.raise(
                    Code::MissingFile,
                    span,
                    format!("cannot read this folder: {cause}"),
                    "check its permissions",
                );
            }
            Vec::new()
        });
        entries.sort_unstable();
        self.listings.entry(dir.to_owned()).or_insert(entries.into()).clone()
    }

    /// The file at `path`, whatever the case of its extension.
    pub fn find(&mut self, path: &str) -> Option<String> {
        let (dir, name) = paths::split(path);
        let entries = self.list(dir);
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let from = entries.partition_point(|entry| entry.name.as_str() < stem);
        let alike = || {
            entries[from..]
                .iter()
                .take_while(|entry| entry.name.starts_with(stem))
                .filter(|entry| !entry.is_dir)
        };
        let found = alike()
            .find(|entry| entry.name == name)
            .or_else(|| alike().find(|entry| entry.name.eq_ignore_ascii_case(name)));
        found.map(|entry| paths::join(dir, &entry.name))
    }

    /// Every file below `dir`, in order of path, passing over the folders that `skip` names.
    pub fn walk(&mut self, dir: &str, skip: &dyn Fn(&str) -> bool) -> Vec<String> {
        let (mut found, mut pending, mut visited) = (Vec::new(), vec![dir.to_owned()], 0);
        while let Some(dir) = pending.pop() {
            // Links can multiply a few folders without forming a loop.
            visited += 1;
            if visited > limits::PROMPTS * 2 {
                let span = self.span_of_path(&dir);
                self.report.raise(
                    Code::Limit,
                    span,
                    format!("more than {} folders", visited - 1),
                    "point `root` at a smaller folder",
                );
                return Vec::new();
            }
            for entry in self.list(&dir).iter() {
                let path = if dir.is_empty() { entry.name.clone() } else { format!("{dir}/{}", entry.name) };
                match entry.is_dir {
                    true if skip(&path) => {}
                    true => pending.push(path),
                    false => found.push(path),
                }
            }
        }
        found.sort_unstable();
        found
    }
}
