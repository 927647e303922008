use std::fs::{self, File};
use std::hash::{DefaultHasher, Hasher as _};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use super::lock::Lock;
use super::{Revision, STEPS, Store, StoredRun};

/// Keeps each run as `<folder>/<workflow>__<run_id>.json`, and its steps below `<folder>/steps/`.
/// Several processes may share the folder. On Unix, only its owner can read a new file.
///
/// A write goes to a temporary file, is flushed to disk, and then takes its name, all under a lock that
/// the system releases if the process dies. Locks and temporary files live in `.work/` while they are in use.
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
        let is_step = |rest: &str| {
            rest.split_once('/').is_some_and(|(id, number)| {
                [id, number]
                    .iter()
                    .all(|part| !part.is_empty() && part.chars().all(|c| c.is_ascii_hexdigit()))
            })
        };
        if name.contains(['/', '\\']) && !name.strip_prefix(STEPS).is_some_and(is_step) {
            return Err(io::Error::new(io::ErrorKind::InvalidInput, "a run's name cannot hold a path"));
        }
        Ok(self.folder.join(format!("{name}.json")))
    }

    /// The entry's file in `.work/`.
    fn work_file(&self, name: &str, extension: &str) -> PathBuf {
        self.folder.join(".work").join(format!("{}.{extension}", name.replace('/', "-")))
    }

    /// The entry's lock, if it is at `expected`.
    fn lock_at(&self, name: &str, expected: Option<Revision>) -> io::Result<Option<Lock>> {
        create_durably(&std::path::absolute(self.folder.join(".work"))?)?;
        let lock = Lock::take(self.work_file(name, "lock"))?;
        Ok((self.read(name)?.map(|stored| stored.revision) == expected).then_some(lock))
    }

    fn read(&self, name: &str) -> io::Result<Option<StoredRun>> {
        match fs::read(self.path(name)?) {
            Ok(bytes) => {
                // Revisions are never stored, so the hash need not be the same between releases.
                let mut hasher = DefaultHasher::new();
                hasher.write(&bytes);
                Ok(Some(StoredRun::new(bytes, Revision(hasher.finish()))))
            }
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(cause) => Err(cause),
        }
    }

    fn replace(&self, name: &str, expected: Option<Revision>, bytes: &[u8]) -> io::Result<bool> {
        let (path, temporary) = (std::path::absolute(self.path(name)?)?, self.work_file(name, "new"));
        let Some(_lock) = self.lock_at(name, expected)? else { return Ok(false) };
        let folder = path.parent().unwrap_or(&self.folder);
        create_durably(folder)?;
        let written = create_private(&temporary).and_then(|mut file| {
            if let Ok(old) = path.metadata() {
                file.set_permissions(old.permissions())?;
            }
            file.write_all(bytes)?;
            file.sync_all()
        });
        written
            .and_then(|()| fs::rename(&temporary, &path))
            .inspect_err(|_| drop(fs::remove_file(&temporary)))?;
        sync_folder(folder).map(|()| true)
    }

    fn delete(&self, name: &str, expected: Revision) -> io::Result<bool> {
        let path = self.path(name)?;
        let Some(_lock) = self.lock_at(name, Some(expected))? else { return Ok(false) };
        fs::remove_file(&path)?;
        // These fail, as they should, where there is no such file, or where the folder has more steps.
        let _ = fs::remove_file(self.work_file(name, "new"));
        let _ = path.parent().filter(|_| name.starts_with(STEPS)).map(fs::remove_dir);
        Ok(true)
    }

    fn in_folder(&self, cause: io::Error) -> io::Error {
        io::Error::new(cause.kind(), format!("{cause}, in {}", self.folder.display()))
    }
}

impl Store for FileStore {
    fn load(&self, name: &str) -> io::Result<Option<StoredRun>> {
        self.read(name).map_err(|cause| self.in_folder(cause))
    }

    fn save(&self, name: &str, expected: Option<Revision>, bytes: &[u8]) -> io::Result<bool> {
        self.replace(name, expected, bytes).map_err(|cause| self.in_folder(cause))
    }

    fn names(&self) -> io::Result<Vec<String>> {
        let entries = match self.folder.read_dir() {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
            entries => entries
                .and_then(Iterator::collect::<io::Result<Vec<fs::DirEntry>>>)
                .map_err(|cause| self.in_folder(cause))?,
        };
        let name = |entry: &fs::DirEntry| Some(entry.file_name().to_str()?.strip_suffix(".json")?.to_owned());
        Ok(entries.iter().filter_map(name).filter(|name| name.contains("__")).collect())
    }

    fn remove(&self, name: &str, expected: Revision) -> io::Result<bool> {
        self.delete(name, expected).map_err(|cause| self.in_folder(cause))
    }
}

/// A run holds whatever its tools returned, so only its owner may read it.
fn create_private(path: &Path) -> io::Result<File> {
    // One that a kill left behind would keep its own permissions.
    let _ = fs::remove_file(path);
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true).create_new(true).open(path)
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
