//! The state of one compilation: what has been read, and what was wrong with it.

use std::collections::HashMap;
use std::io;
use std::rc::Rc;

use prompt_core::limits;

use crate::Options;
use crate::diagnostics::Code;
use crate::diagnostics::{Problem, Report};
use crate::expand::document::Document;
use crate::formats::Data;
use crate::source::encoding;
use crate::source::files::{self, DirEntry, Files};
use crate::source::{Sources, Span};

/// The outcome of reading a file.
#[derive(Clone, Copy)]
pub(crate) enum Read {
    Text(Span),
    Absent,
    /// There, but unreadable. The cause is already reported.
    Failed,
}

pub(crate) struct Session<'s> {
    pub files: &'s dyn Files,
    pub options: &'s Options,
    pub sources: Sources,
    pub report: Report,
    /// The files that were read, in order, with their text where they had any.
    pub read: Vec<(String, Option<Span>)>,
    pub documents: HashMap<u32, Rc<Document>>,
    pub schemas: HashMap<u32, Option<Rc<Data>>>,
    reads: HashMap<String, Read>,
    listings: HashMap<String, Rc<[DirEntry]>>,
}

impl<'s> Session<'s> {
    pub fn new(files: &'s dyn Files, options: &'s Options) -> Self {
        Self {
            files,
            options,
            sources: Sources::default(),
            report: Report::default(),
            read: Vec::new(),
            documents: HashMap::new(),
            schemas: HashMap::new(),
            reads: HashMap::new(),
            listings: HashMap::new(),
        }
    }

    /// A span that stands for a whole file or folder, whose text is not at hand.
    pub fn span_of_path(&mut self, path: &str) -> Span {
        self.sources.add(if path.is_empty() { "." } else { path }, "".into())
    }

    pub fn read(&mut self, path: &str) -> Read {
        let outcome = self.reads.get(path).copied().unwrap_or_else(|| {
            let outcome = self.read_anew(path);
            self.reads.insert(path.to_owned(), outcome);
            outcome
        });
        // Each prompt that reaches an unreadable file is broken, not only the first.
        self.report.errors += usize::from(matches!(outcome, Read::Failed));
        outcome
    }

    fn read_anew(&mut self, path: &str) -> Read {
        let bytes = match self.files.read(path) {
            Ok(bytes) => bytes,
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Read::Absent;
            }
            Err(cause) => {
                let span = self.span_of_path(path);
                self.report.raise(
                    Code::MissingFile,
                    span,
                    format!("cannot read this file: {cause}"),
                    "check its permissions, and that it is a plain file",
                );
                return Read::Failed;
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
        let span = text
            .map(|text| self.sources.add(path, text.into()))
            .map_err(|problem| self.report.add(problem))
            .ok();
        self.read.push((path.to_owned(), span));
        span.map_or(Read::Failed, Read::Text)
    }

    /// Reads a file that `named_at` asks for, and that must lie inside `root`.
    pub fn require(&mut self, root: &str, path: &str, named_at: Span, chain: &[Span]) -> Option<Span> {
        let problem = if files::below(root, path).is_none() {
            let help =
                "move the file into the set, or set `root` in prompts.toml to a folder that holds both";
            Problem::new(Code::OutsideRoot, named_at, format!("`{path}` is outside the set"), help)
        } else if self.is_folder(path) {
            Problem::new(Code::MissingFile, named_at, format!("`{path}` is a folder"), "name a file in it")
        } else {
            match self.read(path) {
                Read::Text(span) => return Some(span),
                Read::Failed => return None,
                Read::Absent => {
                    let (dir, name) = files::split(path);
                    let beside = self.list(dir);
                    let asking = files::split(self.sources.path(named_at)).1;
                    let others =
                        beside.iter().map(|entry| entry.name.as_str()).filter(|other| *other != asking);
                    let help = match self.report.closest(name, others) {
                        Some(near) => format!("create it, or did you mean `{near}`?"),
                        None => "create the file, or correct the path".to_owned(),
                    };
                    Problem::new(Code::MissingFile, named_at, format!("`{path}` does not exist"), help)
                }
            }
        };
        self.report.add(problem.through(chain));
        None
    }

    fn is_folder(&mut self, path: &str) -> bool {
        let (dir, name) = files::split(path);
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
        entries.sort();
        self.listings.entry(dir.to_owned()).or_insert(entries.into()).clone()
    }

    /// The file at `path`, whatever the case of its extension.
    pub fn find(&mut self, path: &str) -> Option<String> {
        let (dir, name) = files::split(path);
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
        found.map(|entry| files::join(dir, &entry.name))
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
        found.sort();
        found
    }
}
