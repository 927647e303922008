//! Finds the sets in a workspace.

use std::path::{Component, Path, PathBuf};

use prompt_compiler::{CONFIG_FILE, REGISTRY_FILE};

const SKIPPED: [&str; 5] = ["target", "node_modules", ".git", ".venv", "__pycache__"];
/// An editor may be opened on a home folder.
const MOST_FOLDERS: usize = 20_000;

/// `path` without `.` and `..`. Links are left alone, since the editor names files through them.
pub(crate) fn normalized(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for part in path.components() {
        match part {
            Component::CurDir => {}
            Component::ParentDir if result.file_name().is_some() => _ = result.pop(),
            _ => result.push(part),
        }
    }
    result
}

pub(crate) fn is_marked(folder: &Path) -> bool {
    [CONFIG_FILE, REGISTRY_FILE].iter().any(|name| folder.join(name).is_file())
}

/// The folders below `root` that have a `prompts.toml` or a registry, or that a `prompts!` names.
pub(crate) fn sets_below(root: &Path) -> Vec<PathBuf> {
    let (mut found, mut folders, mut visited) = (Vec::new(), vec![root.to_owned()], 0);
    while let Some(folder) = folders.get(visited).filter(|_| visited < MOST_FOLDERS).cloned() {
        visited += 1;
        for entry in folder.read_dir().into_iter().flatten().flatten() {
            let (name, path) = (entry.file_name(), entry.path());
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                folders.extend((!SKIPPED.iter().any(|skipped| name == *skipped)).then_some(path));
            } else if name == CONFIG_FILE || name == REGISTRY_FILE {
                found.push(folder.clone());
            } else if is_rust(&path) && path.is_file() {
                found.extend(named_in(&path, &std::fs::read_to_string(&path).unwrap_or_default()));
            }
        }
    }
    found
}

pub(crate) fn is_rust(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "rs")
}

/// The sets that the Rust file at `path` compiles.
pub(crate) fn named_in(path: &Path, source: &str) -> Vec<PathBuf> {
    let code = source
        .lines()
        .filter(|line| !line.trim_start().starts_with("//"))
        .flat_map(|line| line.split("prompts!").skip(1));
    let written = code.filter_map(|rest| {
        rest.trim_start_matches(['(', '{', '[', ' ']).strip_prefix('"')?.split('"').next()
    });
    let folder = |written: &str| {
        let package = path.ancestors().find(|above| above.join("Cargo.toml").is_file())?;
        let set = normalized(&package.join(written.trim_start_matches("$CARGO_MANIFEST_DIR/")));
        Some(prompt_compiler::Disk::open(&set).ok()?.folder().to_owned())
    };
    written.filter_map(folder).collect()
}
