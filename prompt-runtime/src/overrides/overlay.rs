//! A folder on disk laid over the embedded files.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, ErrorKind};

use prompt_compiler::{CONFIG_FILE, DirEntry, Disk, Files, Memory, REGISTRY_FILE};

/// What the disk answered for each path that a compilation asked about.
#[derive(Default)]
pub(super) struct Snapshot {
    files: BTreeMap<String, Result<Vec<u8>, ErrorKind>>,
    folders: BTreeMap<String, Vec<DirEntry>>,
}

fn listing(disk: &Disk, dir: &str) -> Vec<DirEntry> {
    let mut entries = disk.list(dir).unwrap_or_default();
    entries.sort();
    entries
}

impl Snapshot {
    pub fn is_current(&self, disk: &Disk) -> bool {
        self.files.iter().all(|(path, seen)| disk.read(path).map_err(|cause| cause.kind()) == *seen)
            && self.folders.iter().all(|(dir, seen)| listing(disk, dir) == *seen)
    }

    pub fn overrides(&self, path: &str) -> bool {
        self.files.get(path).is_some_and(Result::is_ok)
    }

    pub fn overrides_anything(&self) -> bool {
        self.files.values().any(Result::is_ok)
    }
}

pub(super) struct Overlay<'o> {
    disk: &'o Disk,
    embedded: &'o Memory,
    seen: RefCell<Snapshot>,
}

impl<'o> Overlay<'o> {
    pub fn new(disk: &'o Disk, embedded: &'o Memory) -> Self {
        Self { disk, embedded, seen: RefCell::default() }
    }

    pub fn finish(self) -> Snapshot {
        self.seen.into_inner()
    }
}

impl Files for Overlay<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        // These fix the structs and the contracts, which only a rebuild can change.
        if matches!(path.rsplit('/').next(), Some(CONFIG_FILE | REGISTRY_FILE)) {
            return self.embedded.read(path);
        }
        let read = self.disk.read(path);
        self.seen.borrow_mut().files.insert(path.to_owned(), read.as_ref().cloned().map_err(io::Error::kind));
        match read {
            Err(cause) if matches!(cause.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => {
                self.embedded.read(path)
            }
            read => read,
        }
    }

    fn list(&self, dir: &str) -> io::Result<Vec<DirEntry>> {
        let on_disk = listing(self.disk, dir);
        let mut entries = [self.embedded.list(dir)?, on_disk.clone()].concat();
        self.seen.borrow_mut().folders.insert(dir.to_owned(), on_disk);
        entries.sort();
        entries.dedup();
        Ok(entries)
    }
}
