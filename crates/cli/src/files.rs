//! The one way in which `promptc` writes a file.

use std::io::{self, Write as _};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// Gives `path` this content, and creates its folder if need be. After a kill or a full disk, the file is
/// the old one or the new one. It keeps its permissions, and a symbolic link keeps pointing to it.
pub fn write(path: &Path, content: impl AsRef<[u8]>) -> io::Result<()> {
    let path = behind_links(path)?;
    // Replacing a file needs leave only for its folder.
    if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
        return Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only"));
    }
    path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
    let mut file = AtomicWriteFile::open(&path)?;
    file.write_all(content.as_ref())?;
    file.commit()
}

/// Unlike `canonicalize`, this also follows a link to a file that does not exist yet.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..prompt_core::limits::NESTING {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path.pop();
        path.push(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}
