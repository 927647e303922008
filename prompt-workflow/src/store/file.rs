use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher as _};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use super::{Revision, Store, StoredRun};

/// Keeps each run as `<folder>/<workflow>__<run_id>.json`. Several processes may share the folder.
///
/// A write goes to a temporary file, is flushed to disk, and then takes the run's name, all under a
/// lock that the system releases if the process dies. Locks and temporary files live in `.work/`.
#[derive(Clone, Debug)]
pub struct FileStore {
    folder: PathBuf,
}

impl FileStore {
    /// A store in `folder`, which the first write creates.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self { folder: folder.into() }
    }

    fn path(&self, name: &str) -> io::Result<PathBuf> {
        if name.contains(['/', '\\']) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "a run's name cannot hold a path"));
        }
        Ok(self.folder.join(format!("{name}.json")))
    }

    fn replace(&self, name: &str, expected: Option<Revision>, bytes: &[u8]) -> io::Result<bool> {
        let (path, work) = (self.path(name)?, self.folder.join(".work"));
        create_durably(&std::path::absolute(&work)?)?;
        let lock =
            File::options().create(true).append(true).read(true).open(work.join(format!("{name}.lock")))?;
        lock.lock()?;
        if self.load(name)?.map(|stored| stored.revision) != expected {
            return Ok(false);
        }
        let temporary = work.join(format!("{name}.new"));
        let written = File::create(&temporary).and_then(|mut file| {
            file.write_all(bytes)?;
            file.sync_all()
        });
        written
            .and_then(|()| fs::rename(&temporary, path))
            .inspect_err(|_| drop(fs::remove_file(&temporary)))?;
        sync_folder(&self.folder).map(|()| true)
    }

    fn in_folder(&self, cause: io::Error) -> io::Error {
        io::Error::new(cause.kind(), format!("{cause}, in {}", self.folder.display()))
    }
}

impl Store for FileStore {
    fn load(&self, name: &str) -> io::Result<Option<StoredRun>> {
        match fs::read(self.path(name)?) {
            Ok(bytes) => {
                // Revisions are never stored, so the hash need not be the same between releases.
                let mut hasher = DefaultHasher::new();
                hasher.write(&bytes);
                Ok(Some(StoredRun::new(bytes, Revision(hasher.finish()))))
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(self.in_folder(cause)),
        }
    }

    fn save(&self, name: &str, expected: Option<Revision>, bytes: &[u8]) -> io::Result<bool> {
        self.replace(name, expected, bytes).map_err(|cause| self.in_folder(cause))
    }
}

fn create_durably(folder: &Path) -> io::Result<()> {
    let Some(parent) = folder.parent().filter(|_| !folder.is_dir()) else { return Ok(()) };
    create_durably(parent)?;
    fs::create_dir_all(folder)?;
    sync_folder(parent)
}

/// A new name is durable only once its folder is. Windows cannot open a folder as a file.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder.join("."))?.sync_all() } else { Ok(()) }
}
