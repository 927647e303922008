//! A lock between processes, whose file is there only while it is held, and whose wait is bounded.

use std::collections::BTreeMap;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

const LONGEST_WAIT: Duration = Duration::from_secs(3);
const PAUSE: Duration = Duration::from_millis(2);

/// The locks that this process has lately found held. Its calls share one wait for each, so retries on a
/// stuck lock fail at once, and do not take up every thread.
static HELD: Mutex<BTreeMap<PathBuf, Sightings>> = Mutex::new(BTreeMap::new());

struct Sightings {
    first: Instant,
    last: Instant,
}

pub(super) struct Lock {
    path: PathBuf,
    _file: File,
}

impl Lock {
    pub fn take(path: PathBuf) -> io::Result<Self> {
        let held = || HELD.lock().unwrap_or_else(PoisonError::into_inner);
        loop {
            let file = File::options().create(true).append(true).read(true).open(&path)?;
            match file.try_lock() {
                Ok(()) if is_still_at(&file, &path) => {
                    held().remove(&path);
                    return Ok(Self { path, _file: file });
                }
                Ok(()) => continue,
                Err(TryLockError::WouldBlock) => {}
                Err(TryLockError::Error(cause)) => return Err(cause),
            }
            let (now, mut held) = (Instant::now(), held());
            held.retain(|_, seen| now - seen.last < LONGEST_WAIT);
            let seen = held.entry(path.clone()).or_insert(Sightings { first: now, last: now });
            seen.last = now;
            if now - seen.first > LONGEST_WAIT {
                return Err(io::Error::new(
                    io::ErrorKind::TimedOut,
                    format!("another process has held its lock for over {LONGEST_WAIT:?}"),
                ));
            }
            drop(held);
            std::thread::sleep(PAUSE);
        }
    }
}

/// The last holder may have removed the file between our opening and locking it.
#[cfg(unix)]
fn is_still_at(file: &File, path: &Path) -> bool {
    use std::os::unix::fs::MetadataExt as _;
    fs::metadata(path).is_ok_and(|named| file.metadata().is_ok_and(|open| open.ino() == named.ino()))
}

#[cfg(not(unix))]
fn is_still_at(_: &File, _: &Path) -> bool {
    true
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Elsewhere there is no telling a removed file from its successor, so it stays.
        if cfg!(unix) {
            let _ = fs::remove_file(&self.path);
        }
    }
}
