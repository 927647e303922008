//! The user's own types, read from the source of the crate that holds a set.
//!
//! rustc is the judge of those types. So wherever a macro, `cfg` or a dependency from a registry could
//! change an answer, the answer is that nothing is known.

mod attributes;
mod definition;
mod depth;
mod index;
mod package;
mod resolve;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use prompt_core::program::shape::{Definition, RustTypes, Shape};

use self::index::{Index, TypeRef};

/// The crate that holds one set. It is read when a prompt first names one of its types.
pub struct RustSource {
    set: PathBuf,
    index: Mutex<Option<Index>>,
}

impl std::fmt::Debug for RustSource {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("RustSource").field(&self.set).finish()
    }
}

impl RustSource {
    /// The source for the set in `folder`. It is read again only after one of its files has changed.
    pub fn of_set(folder: &Path) -> Arc<Self> {
        static KNOWN: Mutex<BTreeMap<PathBuf, Arc<RustSource>>> = Mutex::new(BTreeMap::new());
        let set = crate::discover::normalized(&std::path::absolute(folder).unwrap_or_default());
        let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
        let current = known.get(&set).filter(|source| !source.has_changed()).cloned();
        let source = current.unwrap_or_else(|| Arc::new(Self { set: set.clone(), index: Mutex::default() }));
        known.insert(set, source.clone());
        source
    }

    /// Whether a file that was read has changed since.
    pub fn has_changed(&self) -> bool {
        self.lock().as_ref().is_some_and(Index::has_changed)
    }

    fn lock(&self) -> MutexGuard<'_, Option<Index>> {
        self.index.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl RustTypes for RustSource {
    fn shape(self: Arc<Self>, path: &str) -> Shape {
        let mut index = self.lock();
        let index = index.get_or_insert_with(|| Index::of_set(&self.set));
        let (Some(root), Ok(ty)) = (index.home, syn::parse_str(path)) else { return Shape::Unknown };
        resolve::Resolver { index, source: self.clone() }.shape(root, &TypeRef::of(&ty, &[]), 0)
    }

    fn exceeded_limit(&self) -> Option<String> {
        let file = self.lock().as_ref()?.too_deep.clone()?;
        Some(format!("`{}` is nested more than {} levels deep", file.display(), depth::DEEPEST))
    }

    fn definition(self: Arc<Self>, id: usize) -> Definition {
        let definition = |index: &mut Index| resolve::Resolver { index, source: self.clone() }.definition(id);
        self.lock().as_mut().map(definition).unwrap_or_default()
    }
}
