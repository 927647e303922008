//! Cargo's manifests: which crates there are, and where their path dependencies lie.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use prompt_compiler::language::Tree;

use crate::discover::normalized;

#[derive(Clone)]
pub(super) struct Package {
    pub folder: PathBuf,
    manifest: Tree,
}

impl Package {
    pub fn at(folder: &Path) -> Option<Self> {
        let text = prompt_compiler::decode(std::fs::read(folder.join("Cargo.toml")).ok()?).ok()?;
        Some(Self { folder: folder.to_owned(), manifest: Tree::of("Cargo.toml", &text)? })
    }

    /// The packages that may name `set`: the nearest above it, and the members of its workspace.
    pub fn around(set: &Path) -> Vec<Self> {
        let Some(nearest) = set.ancestors().find_map(Self::at) else { return Vec::new() };
        let listed = nearest.get(&["workspace", "members"]).into_iter().flat_map(|members| &members.children);
        let folders = listed.filter_map(|member| member.text.as_deref()).flat_map(|member| {
            match member.strip_suffix("/*") {
                Some(parent) => entries(&nearest.folder.join(parent)),
                None => vec![nearest.folder.join(member)],
            }
        });
        let members: Vec<Self> = folders.filter_map(|folder| Self::at(&folder)).collect();
        [vec![nearest], members].concat()
    }

    fn get(&self, keys: &[&str]) -> Option<&Tree> {
        keys.iter().try_fold(&self.manifest, |table, key| table.get(key))
    }

    fn text(&self, keys: &[&str]) -> Option<&str> {
        self.get(keys)?.text.as_deref()
    }

    pub fn library(&self) -> PathBuf {
        self.folder.join(self.text(&["lib", "path"]).unwrap_or("src/lib.rs"))
    }

    /// The first file of each of its crates.
    pub fn roots(&self) -> Vec<PathBuf> {
        let listed = ["bin", "example", "test", "bench"]
            .into_iter()
            .filter_map(|kind| self.get(&[kind]))
            .flat_map(|all| &all.children);
        let listed = listed.filter_map(|target| Some(self.folder.join(target.get("path")?.text.as_ref()?)));
        let found = ["src/bin", "examples", "tests", "benches"]
            .into_iter()
            .flat_map(|folder| entries(&self.folder.join(folder)));
        let found = found.map(|path| if path.is_dir() { path.join("main.rs") } else { path });
        let all = [self.library(), self.folder.join("src/main.rs")].into_iter().chain(listed).chain(found);
        let mut roots: Vec<PathBuf> =
            all.filter(|path| path.is_file() && crate::discover::is_rust(path)).collect();
        roots.sort();
        roots.dedup();
        roots
    }

    /// By the name that code uses, the folder of each path dependency, and of its own library.
    pub fn dependencies(&self) -> HashMap<String, PathBuf> {
        let workspace =
            || self.folder.ancestors().filter_map(Self::at).find(|above| above.get(&["workspace"]).is_some());
        let locate = |entry: &Tree| {
            let folder = match entry.get("workspace") {
                Some(_) => workspace().and_then(|top| {
                    Some(top.folder.join(top.text(&["workspace", "dependencies", &entry.key, "path"])?))
                })?,
                None => self.folder.join(entry.get("path")?.text.as_ref()?),
            };
            Some((entry.key.replace('-', "_"), normalized(&folder)))
        };
        let own = self
            .text(&["lib", "name"])
            .or(self.text(&["package", "name"]))
            .map(|name| (name.replace('-', "_"), self.folder.clone()));
        own.into_iter()
            .chain(self.get(&["dependencies"]).into_iter().flat_map(|all| &all.children).filter_map(locate))
            .collect()
    }
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).collect()
}
