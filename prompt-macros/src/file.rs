//! Gives generated code to rustc as a file, so that an error shows its line and suggests names.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher as _};
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

/// Builds with other features, or of other targets, may still need the files before the newest.
const MOST_KEPT: usize = 16;

/// Writes `code`, which is one `part` of the set in `folder`, among the build's outputs, and returns its path.
///
/// It is `None` where no such file can serve. rust-analyzer, for one, has no folder for outputs.
pub fn write(folder: &Path, part: &str, code: &str) -> Option<String> {
    let arguments: Vec<String> =
        std::env::args_os().map(|each| each.to_string_lossy().into_owned()).collect();
    // An `async` block records its file for a panic, which would put a path of this machine in a release binary.
    let is_optimised =
        arguments.iter().any(|each| each.strip_prefix("opt-level=").is_some_and(|level| level != "0"));
    if is_optimised && code.contains("__p::Box::pin(async move") {
        return None;
    }
    let outputs = arguments.iter().skip_while(|each| *each != "--out-dir").nth(1)?;
    let home = std::path::absolute(outputs).ok()?.join("prompts").join(hash(&(folder, part)));
    // The name comes from the content, so builds that run at once can never read one another's code.
    let path = home.join(format!("{}.rs", hash(&code)));
    if !path.is_file() {
        create(&home, &path, code).ok()?;
    }
    path.into_os_string().into_string().ok()
}

fn hash(value: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

fn create(home: &Path, path: &Path, code: &str) -> io::Result<()> {
    fs::create_dir_all(home)?;
    let dated = |entry: fs::DirEntry| Some((entry.metadata().ok()?.modified().ok()?, entry.path()));
    let mut earlier: Vec<(SystemTime, PathBuf)> = home.read_dir()?.flatten().filter_map(dated).collect();
    earlier.sort_unstable();
    for (_, old) in earlier.iter().rev().skip(MOST_KEPT) {
        let _ = fs::remove_file(old);
    }

    let draft = path.with_extension(std::process::id().to_string());
    let mut file = fs::File::create(&draft)?;
    file.write_all(code.as_bytes())?;
    // To cargo, a source that is newer than the start of its build calls for another build.
    file.set_modified(SystemTime::now() - Duration::from_secs(24 * 60 * 60))?;
    drop(file);
    fs::rename(draft, path)
}
