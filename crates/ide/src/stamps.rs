//! Notices when a file that the compiler read, or looked for, changes on disk.

use std::cell::RefCell;
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use prompt_compiler::{DirEntry, Disk, Files};

/// A set's files, which remember how each file and folder was when it was asked for.
pub struct StampedDisk {
    disk: Disk,
    stamps: RefCell<Vec<(PathBuf, Option<Stamp>)>>,
}

#[derive(PartialEq)]
struct Stamp {
    modified: SystemTime,
    length: u64,
}

fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    Some(Stamp { modified: metadata.modified().ok()?, length: metadata.len() })
}

impl StampedDisk {
    /// The files of `disk`, of which none has been asked for yet.
    pub fn new(disk: Disk) -> Self {
        Self { disk, stamps: RefCell::default() }
    }

    /// Those that have been saved, added or removed since they were asked for.
    pub fn changed(&self) -> Vec<PathBuf> {
        let stamps = self.stamps.borrow();
        stamps.iter().filter(|(path, then)| stamp(path) != *then).map(|(path, _)| path.clone()).collect()
    }

    fn note(&self, path: &str) {
        let path = self.disk.folder().join(path);
        let now = stamp(&path);
        self.stamps.borrow_mut().push((path, now));
    }
}

impl Files for StampedDisk {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.note(path);
        self.disk.read(path)
    }

    fn list(&self, dir: &str) -> io::Result<Vec<DirEntry>> {
        self.note(dir);
        self.disk.list(dir)
    }
}
