//! Where the compiler gets its files.

use std::collections::BTreeMap;
use std::io::{self, Read as _};
use std::path::{Path, PathBuf};

use prompt_core::limits;

use super::paths::join;

/// One name in a folder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DirEntry {
    /// The name alone, without its folder.
    pub name: String,
    /// Whether it is a folder.
    pub is_dir: bool,
}

/// A source of files.
pub trait Files {
    /// The bytes of a file. It may stop once it has more than the size limit.
    fn read(&self, path: &str) -> io::Result<Vec<u8>>;

    /// What a folder holds, in any order.
    fn list(&self, dir: &str) -> io::Result<Vec<DirEntry>>;
}

/// The files below a folder on disk.
#[derive(Clone, Debug)]
pub struct Disk(PathBuf);

impl Disk {
    /// The set at `path`: a folder, its `steps_registry.json` or a `prompts.toml`.
    pub fn open(path: &Path) -> Result<Self, String> {
        let shown = path.display();
        let metadata = path.metadata().map_err(|cause| format!("cannot open the set `{shown}`: {cause}"))?;
        match (path.file_name().and_then(|name| name.to_str()), path.parent()) {
            _ if metadata.is_dir() => Ok(Self::at(path)),
            (Some(crate::CONFIG_FILE | crate::REGISTRY_FILE), Some(folder)) => Ok(Self::at(folder)),
            _ => Err(format!(
                "`{shown}` is not a set; give a folder, its `steps_registry.json` or a `prompts.toml`"
            )),
        }
    }

    /// The files below `folder`, which need not exist.
    pub fn at(folder: &Path) -> Self {
        Self(if folder.as_os_str().is_empty() { Path::new(".") } else { folder }.to_owned())
    }

    /// The set's folder.
    pub fn folder(&self) -> &Path {
        &self.0
    }

    /// The set's folder as diagnostics show it: from the working directory, or not at all if it is
    /// an absolute path outside.
    pub fn shown(&self) -> String {
        let working = std::env::current_dir().unwrap_or_default();
        let relative = if self.0.is_relative() { Ok(self.0.as_path()) } else { self.0.strip_prefix(working) };
        relative.map(|path| join("", &path.to_string_lossy())).unwrap_or_default()
    }

    /// Whether `link` leads back to a folder on the way to it.
    fn loops(&self, dir: &str, link: &Path) -> bool {
        let Ok(target) = link.canonicalize() else { return true };
        Path::new(dir)
            .ancestors()
            .any(|above| self.0.join(above).canonicalize().is_ok_and(|real| real.starts_with(&target)))
    }
}

impl Files for Disk {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        let path = self.0.join(path);
        let metadata = path.metadata()?;
        if !metadata.is_file() {
            // Opening a pipe or a device could block for ever.
            return Err(io::Error::other("it is not a regular file"));
        }
        let most = limits::FILE_BYTES as u64 + 1;
        let mut bytes = Vec::with_capacity(metadata.len().min(most) as usize + 1);
        std::fs::File::open(path)?.take(most).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn list(&self, dir: &str) -> io::Result<Vec<DirEntry>> {
        let mut entries = Vec::new();
        for entry in self.0.join(dir).read_dir()? {
            let entry = entry?;
            let kind = entry.file_type()?;
            let linked_dir = kind.is_symlink() && entry.path().is_dir();
            if !(linked_dir && self.loops(dir, &entry.path())) {
                let name = entry.file_name().to_string_lossy().into_owned();
                entries.push(DirEntry { name, is_dir: linked_dir || kind.is_dir() });
            }
        }
        Ok(entries)
    }
}

/// Files held in memory.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Memory(BTreeMap<String, Vec<u8>>);

impl<P: Into<String>, B: Into<Vec<u8>>> FromIterator<(P, B)> for Memory {
    fn from_iter<I: IntoIterator<Item = (P, B)>>(files: I) -> Self {
        Self(files.into_iter().map(|(path, bytes)| (path.into(), bytes.into())).collect())
    }
}

impl Files for Memory {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.0.get(path).cloned().ok_or_else(|| io::ErrorKind::NotFound.into())
    }

    fn list(&self, dir: &str) -> io::Result<Vec<DirEntry>> {
        let prefix = if dir.is_empty() { String::new() } else { format!("{dir}/") };
        let below = self.0.range(prefix.clone()..).map_while(|(path, _)| path.strip_prefix(&prefix));
        let mut entries: Vec<DirEntry> = below
            .map(|rest| {
                let name = rest.split('/').next().unwrap_or(rest);
                DirEntry { name: name.to_owned(), is_dir: name != rest }
            })
            .filter(|entry| !matches!(entry.name.as_str(), "" | "." | ".."))
            .collect();
        entries.dedup();
        Ok(entries)
    }
}
