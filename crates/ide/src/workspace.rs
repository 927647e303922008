//! The sets that an editor has open, and the unsaved text of their files.

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use prompt_compiler::{Diagnostic, Disk, Files as _, Highlight, language};

use crate::compiled::{Compiled, File};
use crate::discover::{self, normalized};
use crate::{Edit, Location};

/// Every set below some folders.
#[derive(Default)]
pub struct Workspace {
    roots: Vec<PathBuf>,
    pub(crate) buffers: Buffers,
    /// The buffers whose lines end in CRLF in the editor. Here they all end in LF.
    crlf_buffers: HashSet<PathBuf>,
    sets: Vec<Set>,
}

pub(crate) type Buffers = HashMap<PathBuf, Arc<str>>;

struct Set {
    folder: PathBuf,
    /// Empty since the last change to one of its files.
    compiled: OnceCell<Compiled>,
    /// The files that it read when last compiled. Some may lie outside its folder.
    known: std::cell::RefCell<Vec<PathBuf>>,
}

/// A diagnostic, with its places in the workspace.
#[derive(Clone, Debug, PartialEq)]
pub struct Problem {
    /// The compiler's own words.
    pub diagnostic: Diagnostic,
    /// Where it is.
    pub location: Location,
    /// The other places involved, each with its part.
    pub related: Vec<(Location, String)>,
}

impl Workspace {
    /// Every set below `roots`, which are absolute.
    pub fn new(roots: Vec<PathBuf>) -> Self {
        let mut workspace = Self { roots, ..Self::default() };
        workspace.rescan();
        workspace
    }

    /// The one set in `folder`, which is absolute.
    pub fn of_set(folder: &Path) -> Self {
        let mut workspace = Self::default();
        workspace.add_sets(vec![folder.to_owned()]);
        workspace
    }

    /// Adds or removes a folder to search.
    pub fn set_root(&mut self, root: PathBuf, is_present: bool) {
        self.roots.retain(|known| *known != root);
        self.roots.extend(is_present.then_some(root));
        self.rescan();
    }

    fn rescan(&mut self) {
        self.sets.clear();
        self.add_sets(self.roots.iter().flat_map(|root| discover::sets_below(root)).collect());
        self.buffers
            .keys()
            .cloned()
            .collect::<Vec<PathBuf>>()
            .iter()
            .for_each(|path| self.find_sets_of(path));
    }

    fn add_sets(&mut self, folders: Vec<PathBuf>) {
        for folder in folders.iter().map(|folder| normalized(folder)) {
            // A registry is no set of its own where a `prompts.toml` elsewhere has it for its root.
            let registry = folder.join(prompt_compiler::REGISTRY_FILE);
            let is_root = || {
                !folder.join(prompt_compiler::CONFIG_FILE).is_file()
                    && registry.is_file()
                    && self.file(&registry).is_some()
            };
            if self.sets.iter().all(|set| set.folder != folder) && !is_root() {
                self.sets.push(Set { folder, compiled: OnceCell::new(), known: Default::default() });
            }
        }
    }

    /// A file may be opened with no workspace round it.
    fn find_sets_of(&mut self, path: &Path) {
        if discover::is_rust(path) {
            self.add_sets(discover::named_in(path, &self.text(path)));
        } else if self.sets.iter().all(|set| !path.starts_with(&set.folder)) {
            let package = path.ancestors().find(|above| above.join("Cargo.toml").is_file());
            let named = package
                .filter(|package| !self.roots.iter().any(|root| package.starts_with(root)))
                .map(discover::sets_below);
            self.add_sets(
                path.ancestors()
                    .find(|above| discover::is_marked(above))
                    .map(Path::to_owned)
                    .into_iter()
                    .chain(named.into_iter().flatten())
                    .collect(),
            );
        }
    }

    /// Takes the editor's text for a file.
    pub fn edit(&mut self, path: &Path, text: &str) {
        let path = normalized(path);
        if text.contains("\r\n") {
            self.crlf_buffers.insert(path.clone());
        } else {
            self.crlf_buffers.remove(&path);
        }
        let text = prompt_compiler::decode(text.into()).unwrap_or_else(|_| text.to_owned());
        if self.buffers.insert(path.clone(), text.into()).is_none() {
            self.find_sets_of(&path);
        }
        self.forget(&path);
    }

    /// Goes back to the file on disk.
    pub fn close(&mut self, path: &Path) {
        self.buffers.remove(&normalized(path));
        self.forget(&normalized(path));
    }

    /// Takes note that a file on disk was saved, added or removed.
    pub fn touch(&mut self, path: &Path) {
        let path = normalized(path);
        let is_mark =
            path.ends_with(prompt_compiler::CONFIG_FILE) || path.ends_with(prompt_compiler::REGISTRY_FILE);
        if (is_mark && !path.is_file()) || self.sets.iter().any(|set| !set.folder.is_dir()) {
            self.rescan();
        } else if is_mark {
            self.add_sets(path.parent().map(Path::to_owned).into_iter().collect());
        } else if discover::is_rust(&path) {
            self.find_sets_of(&path);
            self.forget_changed_types();
        }
        self.forget(&path);
    }

    /// Forgets each set whose crate has changed, and says whether there was one.
    fn forget_changed_types(&mut self) -> bool {
        let stale = self
            .sets
            .iter_mut()
            .filter(|set| set.compiled.get().is_some_and(|compiled| compiled.rust.has_changed()));
        stale.filter_map(|set| set.compiled.take()).count() > 0
    }

    /// Looks for changes on disk that the editor has not told of, and says whether there were any.
    pub fn poll(&mut self) -> bool {
        let mut changed = Vec::new();
        for set in &mut self.sets {
            let own = set.compiled.get().map(|compiled| compiled.disk.changed()).unwrap_or_default();
            if !own.is_empty() {
                set.compiled.take();
            }
            changed.extend(own);
        }
        changed.iter().for_each(|path| self.touch(path));
        self.forget_changed_types() || !changed.is_empty()
    }

    fn forget(&mut self, path: &Path) {
        for set in self.sets.iter_mut().filter(|set| {
            path.starts_with(&set.folder) || set.known.borrow().iter().any(|known| path.starts_with(known))
        }) {
            set.compiled.take();
        }
    }

    pub(crate) fn sets(&self) -> impl Iterator<Item = &Compiled> {
        self.sets.iter().map(|set| {
            set.compiled.get_or_init(|| {
                let compiled = Compiled::new(&set.folder, &self.buffers);
                let outside = compiled.files.keys().filter(|path| !path.starts_with(&set.folder)).cloned();
                set.known
                    .replace(outside.chain([normalized(&set.folder.join(&compiled.set.root))]).collect());
                compiled
            })
        })
    }

    /// `path` in the innermost set that reads it.
    pub(crate) fn file(&self, path: &Path) -> Option<File<'_>> {
        let path = normalized(path);
        self.sets()
            .filter_map(|set| set.file(&path))
            .max_by_key(|file| file.compiled.folder.as_os_str().len())
    }

    /// `set` as it would be after `edits`, which do not overlap.
    pub(crate) fn compile_with(&self, set: &Compiled, edits: &[Edit]) -> Compiled {
        let (mut buffers, mut edits) = (self.buffers.clone(), edits.to_vec());
        edits.sort_by_key(|edit| (edit.location.path.clone(), std::cmp::Reverse(edit.location.range.start)));
        for in_file in edits.chunk_by(|a, b| a.location.path == b.location.path) {
            let path = &in_file[0].location.path;
            let mut text = self.text(path).to_string();
            for Edit { location, text: new } in in_file {
                if text.get(location.range.clone()).is_some() {
                    text.replace_range(location.range.clone(), new);
                }
            }
            buffers.insert(path.clone(), text.into());
        }
        Compiled::new(&set.folder, &buffers)
    }

    /// The text that positions in `path` count in.
    pub fn text(&self, path: &Path) -> Arc<str> {
        let saved =
            || prompt_compiler::decode(Disk::at(path.parent()?).read(path.file_name()?.to_str()?).ok()?).ok();
        self.buffers.get(&normalized(path)).cloned().unwrap_or_else(|| saved().unwrap_or_default().into())
    }

    /// What ends a line of the file, in the editor or else on disk.
    pub fn line_end(&self, path: &Path) -> &'static str {
        let path = normalized(path);
        let is_crlf = if self.buffers.contains_key(&path) {
            self.crlf_buffers.contains(&path)
        } else {
            std::fs::read_to_string(&path).is_ok_and(|text| text.contains("\r\n"))
        };
        if is_crlf { "\r\n" } else { "\n" }
    }

    /// Every problem in every set, by file.
    pub fn problems(&self) -> BTreeMap<PathBuf, Vec<Problem>> {
        let mut found: BTreeMap<PathBuf, Vec<Problem>> = BTreeMap::new();
        for (at, set) in self.sets().enumerate() {
            for problem in set.set.diagnostics.iter().map(|diagnostic| set.problem(diagnostic)) {
                let in_file = found.entry(problem.location.path.clone()).or_default();
                // Two sets may share a partial.
                let is_known = at > 0
                    && in_file.iter().any(|known| {
                        known.location == problem.location
                            && known.diagnostic.message == problem.diagnostic.message
                    });
                in_file.extend((!is_known).then_some(problem));
            }
        }
        found
    }

    /// The parts of each tag in a template.
    pub fn highlights(&self, path: &Path) -> Vec<Highlight> {
        self.file(path)
            .filter(File::is_template)
            .map(|file| language::highlights(file.name, file.text))
            .unwrap_or_default()
    }
}
