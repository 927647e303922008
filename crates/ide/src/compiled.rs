//! One set, compiled with the editor's text, and one file in it.

use std::collections::HashMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};

use prompt_compiler::{Compilation, Cursor, Diagnostic, DirEntry, Disk, Files, Place, Prompt, Region, Typed};
use prompt_core::program::own::OwnType;
use prompt_core::program::shape::{Member, find};
use prompt_core::program::types::{StructType, Type};

use crate::discover::normalized;
use crate::workspace::Buffers;
use crate::{Edit, Location, Problem, StampedDisk};

pub(crate) struct Compiled {
    pub folder: PathBuf,
    pub set: Compilation,
    /// The position in `set.files` of each file that was read.
    pub files: HashMap<PathBuf, usize>,
    pub disk: StampedDisk,
    pub rust: std::sync::Arc<crate::RustSource>,
}

/// One file of a set.
pub(crate) struct File<'w> {
    pub compiled: &'w Compiled,
    pub path: PathBuf,
    /// As the set names it.
    pub name: &'w str,
    pub text: &'w str,
}

struct Overlay<'o> {
    folder: &'o Path,
    disk: &'o StampedDisk,
    buffers: &'o Buffers,
}

impl Files for Overlay<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let unsaved = self.buffers.get(&normalized(&self.folder.join(path)));
        unsaved.map_or_else(|| self.disk.read(path), |text| Ok(text.as_bytes().to_vec()))
    }

    fn list(&self, dir: &str) -> io::Result<Vec<DirEntry>> {
        let folder = normalized(&self.folder.join(dir));
        // An unsaved file may be in folders that are not on disk either.
        let unsaved: Vec<DirEntry> = self
            .buffers
            .keys()
            .filter_map(|path| {
                let mut parts = path.strip_prefix(&folder).ok()?.iter();
                Some(DirEntry { name: parts.next()?.to_str()?.to_owned(), is_dir: parts.next().is_some() })
            })
            .filter(|entry| !entry.is_dir || !folder.join(&entry.name).exists())
            .collect();
        let mut entries = match self.disk.list(dir) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound && !unsaved.is_empty() => Vec::new(),
            listed => listed?,
        };
        for entry in unsaved {
            if entries.iter().all(|known| known.name != entry.name) {
                entries.push(entry);
            }
        }
        Ok(entries)
    }
}

impl Compiled {
    pub fn new(folder: &Path, buffers: &Buffers) -> Self {
        Self::with_cursor(folder, buffers, None)
    }

    pub fn with_cursor(folder: &Path, buffers: &Buffers, cursor: Option<Cursor>) -> Self {
        let mut options = crate::options_with_examples(folder);
        let rust = crate::RustSource::of_set(folder);
        options.rust = Some(rust.clone());
        options.outlines = true;
        options.cursor = cursor;
        let disk = StampedDisk::new(Disk::at(folder));
        let set = prompt_compiler::compile(&Overlay { folder, disk: &disk, buffers }, &options);
        let files = set
            .files
            .iter()
            .enumerate()
            .map(|(at, (name, _))| (normalized(&folder.join(name)), at))
            .collect();
        Self { folder: folder.to_owned(), set, files, disk, rust }
    }

    pub fn file(&self, path: &Path) -> Option<File<'_>> {
        let (name, text) = &self.set.files[*self.files.get(path)?];
        Some(File { compiled: self, path: path.to_owned(), name, text: text.as_deref()? })
    }

    /// The file that the set calls `name`.
    pub fn file_named(&self, name: &str) -> Option<File<'_>> {
        self.file(&self.path_of(name))
    }

    pub fn path_of(&self, name: &str) -> PathBuf {
        normalized(&self.folder.join(name))
    }

    pub fn locate(&self, file: &str, range: Range<usize>) -> Location {
        Location { path: self.path_of(file), range }
    }

    pub fn location(&self, region: &Region) -> Location {
        self.locate(&region.file, region.range.clone())
    }

    /// The id of the prompt whose examples are in `file`, if it is such a file.
    pub fn examples_in<'f>(&self, file: &'f str) -> Option<&'f str> {
        let folder = prompt_compiler::join_path(&self.set.root, prompt_compiler::EXAMPLES_FOLDER);
        Some(file.strip_prefix(&folder)?.strip_prefix('/')?.rsplit_once('.')?.0)
    }

    pub fn errors(&self) -> usize {
        self.set.diagnostics.iter().filter(|diagnostic| diagnostic.is_error).count()
    }

    pub fn problem(&self, diagnostic: &Diagnostic) -> Problem {
        let place = |place: &Place| self.locate(&place.file, place.range.clone());
        let included =
            diagnostic.included_from.iter().map(|tag| (place(tag), "included from here".to_owned()));
        let related = diagnostic
            .related
            .iter()
            .map(|(other, part)| (place(other), part.clone()))
            .chain(included)
            .collect();
        Problem { diagnostic: diagnostic.clone(), location: place(&diagnostic.place), related }
    }
}

impl<'w> File<'w> {
    pub fn touches(&self, region: &Region, at: usize) -> bool {
        *region.file == *self.name && (region.range.start..=region.range.end).contains(&at)
    }

    pub fn prompts(&self) -> impl Iterator<Item = &'w Prompt> + use<'w> {
        self.compiled.set.prompts.iter()
    }

    /// The prompts that this file is a part of.
    pub fn users(&self) -> impl Iterator<Item = &'w Prompt> + use<'w> {
        let name = self.name;
        self.prompts().filter(move |prompt| prompt.sources.iter().any(|source| source == name))
    }

    pub fn has_extension(&self, extensions: &[&str]) -> bool {
        self.name
            .rsplit_once('.')
            .is_some_and(|(_, own)| extensions.iter().any(|each| each.eq_ignore_ascii_case(own)))
    }

    pub fn is_template(&self) -> bool {
        !self.has_extension(&["toml", "json", "yml", "yaml"])
    }

    /// The type of each expression in this file.
    pub fn types(&self) -> impl Iterator<Item = &'w Typed> + use<'w> {
        let name = self.name;
        self.users().flat_map(|prompt| &prompt.outline.types).filter(move |typed| *typed.region.file == *name)
    }

    /// The struct that stands before the dot before `word`.
    pub fn owner_of(&self, word: &Range<usize>) -> Option<&'w StructType> {
        let end = self.text.get(..word.start)?.strip_suffix('.')?.len();
        self.types().filter(|typed| typed.region.range.end == end).find_map(|typed| {
            if let Type::Struct(named) = typed.ty.required() { Some(&**named) } else { None }
        })
    }

    /// The field or method of a Rust type that `word` names.
    pub fn rust_member(&self, word: &Range<usize>) -> Option<Member> {
        let name = self.text.get(word.clone())?;
        let of = |own: &OwnType| {
            let ty = own.site.shape.unwrapped().definition()?;
            let members = if self.text[word.end..].starts_with('(') { &ty.methods } else { &ty.fields };
            find(members, name).cloned()
        };
        let Some(before) = self.text[..word.start].strip_suffix('.') else {
            self.site_at(word.start)?;
            return self.users().find_map(|prompt| of(prompt.program.owner.as_ref()?));
        };
        let mut owners = self.types().filter(|typed| typed.region.range.end == before.len());
        owners.find_map(|typed| if let Type::Own(own) = typed.ty.required() { of(own) } else { None })
    }

    pub fn location(&self, range: Range<usize>) -> Location {
        Location { path: self.path.clone(), range }
    }

    pub fn edit(&self, range: Range<usize>, text: impl Into<String>) -> Edit {
        Edit { location: self.location(range), text: text.into() }
    }
}
