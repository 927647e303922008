mod file;
mod lock;
mod memory;
#[cfg(feature = "postgres")]
mod postgres;
#[cfg(feature = "postgres")]
mod tls;

use std::io;
use std::sync::Arc;

pub use file::FileStore;
pub use memory::MemoryStore;
#[cfg(feature = "postgres")]
pub use postgres::PostgresStore;

/// How the name of a step's entry starts. No run's name has a `/`.
pub(crate) const STEPS: &str = "steps/";

/// Identifies one state of a stored run: a counter, a hash, or a database's row version.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Revision(pub u64);

/// A run as a store has it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoredRun {
    /// The run, as JSON.
    pub bytes: Vec<u8>,
    /// What [`Store::save`] must be given to replace it.
    pub revision: Revision,
}

impl StoredRun {
    /// For implementations of [`Store::load`].
    pub fn new(bytes: Vec<u8>, revision: Revision) -> Self {
        Self { bytes, revision }
    }
}

/// Where runs live. One conditional write is all that the engine needs to share it safely; in SQL,
/// `UPDATE … WHERE name = ? AND revision = ?`, or an `INSERT` that may conflict.
pub trait Store: Send + Sync {
    /// The run called `name`, if there is one.
    fn load(&self, name: &str) -> io::Result<Option<StoredRun>>;

    /// Writes `bytes` only if the run is still at `expected`, where `None` means that it does not
    /// exist. Returns whether it did. A write must be atomic, and durable before this returns.
    fn save(&self, name: &str, expected: Option<Revision>, bytes: &[u8]) -> io::Result<bool>;

    /// The name of every run. It may leave out the entries of steps, which are called `steps/<id>/<number>`. Only [`Runs`](crate::Runs) needs this.
    fn names(&self) -> io::Result<Vec<String>> {
        Err(io::Error::new(io::ErrorKind::Unsupported, "this store cannot list its runs"))
    }

    /// Removes an entry only if it is still at `expected`, and returns whether it did. Only pruning needs this.
    fn remove(&self, name: &str, expected: Revision) -> io::Result<bool> {
        let _ = (name, expected);
        Err(io::Error::new(io::ErrorKind::Unsupported, "this store cannot remove a run"))
    }
}

impl<S: Store + ?Sized> Store for Arc<S> {
    fn load(&self, name: &str) -> io::Result<Option<StoredRun>> {
        S::load(self, name)
    }

    fn save(&self, name: &str, expected: Option<Revision>, bytes: &[u8]) -> io::Result<bool> {
        S::save(self, name, expected, bytes)
    }

    fn names(&self) -> io::Result<Vec<String>> {
        S::names(self)
    }

    fn remove(&self, name: &str, expected: Revision) -> io::Result<bool> {
        S::remove(self, name, expected)
    }
}
