use std::collections::HashMap;
use std::io;
use std::sync::{Mutex, PoisonError};

use super::{Revision, Store, StoredRun};

/// Keeps runs until it is dropped.
#[derive(Debug, Default)]
pub struct MemoryStore(Mutex<HashMap<String, StoredRun>>);

impl MemoryStore {
    /// An empty store.
    pub fn new() -> Self {
        Self::default()
    }
}

impl Store for MemoryStore {
    fn load(&self, name: &str) -> io::Result<Option<StoredRun>> {
        Ok(self.0.lock().unwrap_or_else(PoisonError::into_inner).get(name).cloned())
    }

    fn save(&self, name: &str, expected: Option<Revision>, bytes: &[u8]) -> io::Result<bool> {
        let mut runs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_unchanged = runs.get(name).map(|stored| stored.revision) == expected;
        if is_unchanged {
            runs.insert(
                name.to_owned(),
                StoredRun::new(bytes.to_vec(), Revision(expected.map_or(0, |old| old.0 + 1))),
            );
        }
        Ok(is_unchanged)
    }

    fn names(&self) -> io::Result<Vec<String>> {
        Ok(self
            .0
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .keys()
            .filter(|name| !name.starts_with(super::STEPS))
            .cloned()
            .collect())
    }

    fn remove(&self, name: &str, expected: Revision) -> io::Result<bool> {
        let mut runs = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(runs.get(name).is_some_and(|stored| stored.revision == expected) && runs.remove(name).is_some())
    }
}
