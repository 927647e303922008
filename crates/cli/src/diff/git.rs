//! A set as a git revision has it, read without touching the work tree.

use std::collections::HashSet;
use std::io::{self, Write as _};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use prompt_compiler::{CONFIG_FILE, DirEntry, Disk, Files, REGISTRY_FILE};

use crate::output::Outcome;

pub struct Tree {
    /// Where git runs.
    directory: PathBuf,
    commit: String,
    /// From the top of the repository.
    pub folder: String,
    /// Each with its path from the top of the repository.
    submodules: Vec<(String, Tree)>,
}

fn git(directory: &Path, arguments: &[&str], input: &str) -> io::Result<Vec<u8>> {
    let mut child = Command::new("git")
        .current_dir(directory)
        .args(arguments)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()?;
    child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes())).transpose()?;
    let done = child.wait_with_output()?;
    if done.status.success() {
        Ok(done.stdout)
    } else {
        Err(io::Error::other(String::from_utf8_lossy(&done.stderr).trim().to_owned()))
    }
}

fn line(directory: &Path, arguments: &[&str]) -> io::Result<String> {
    git(directory, arguments, "").map(|bytes| String::from_utf8_lossy(&bytes).trim().to_owned())
}

/// The submodules of `commit`, as it pins them.
fn submodules(directory: &Path, commit: &str) -> io::Result<Vec<(String, Tree)>> {
    git(directory, &["cat-file", "-e", &format!("{commit}:.gitmodules")], "")?;
    let top = PathBuf::from(line(directory, &["rev-parse", "--show-toplevel"])?);
    let submodule = |row: &str| {
        let (pinned, path) = row.strip_prefix("160000 commit ")?.split_once('\t')?;
        let directory = top.join(path);
        let submodules = submodules(&directory, pinned).unwrap_or_default();
        Some((
            path.to_owned(),
            Tree { directory, commit: pinned.to_owned(), folder: String::new(), submodules },
        ))
    };
    Ok(line(directory, &["ls-tree", "-r", "-d", "-z", "--full-tree", commit])?
        .split('\0')
        .filter_map(submodule)
        .collect())
}

impl Tree {
    /// The submodule that `path` lies in, and the path from its top.
    fn in_submodule(&self, path: &str) -> Option<(&Self, String)> {
        let path = prompt_compiler::join_path(&self.folder, path);
        self.submodules.iter().find_map(|(top, tree)| {
            Some((tree, Path::new(&path).strip_prefix(top).ok()?.to_str()?.to_owned()))
        })
    }

    /// `path` is relative to the working directory, like any other set's, or else to the top.
    pub fn open(revision: &str, path: &str) -> Outcome<Self> {
        Self::open_from(Path::new("."), revision, path)
    }

    pub fn open_from(directory: &Path, revision: &str, path: &str) -> Outcome<Self> {
        let failed = |cause: io::Error| {
            format!("`{revision}:{path}` is no set, and git cannot read the revision `{revision}`: {cause}")
        };
        let commit =
            line(directory, &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{tree}}")])
                .map_err(failed)?;
        let path =
            [CONFIG_FILE, REGISTRY_FILE].iter().find_map(|name| path.strip_suffix(name)).unwrap_or(path);
        let starts = [line(directory, &["rev-parse", "--show-prefix"])?, String::new()];
        let trees = starts.map(|start| Self {
            directory: directory.to_owned(),
            commit: commit.clone(),
            folder: prompt_compiler::join_path(&start, path),
            submodules: submodules(directory, &commit).unwrap_or_default(),
        });
        Ok(trees
            .into_iter()
            .find(|tree| tree.list("").is_ok())
            .ok_or_else(|| format!("the revision `{revision}` has no folder `{path}`"))?)
    }

    /// The id and content of the object at `path`, following links, if it is of this `kind`.
    fn object(&self, path: &str, kind: &str) -> io::Result<(String, Vec<u8>)> {
        let name = format!("{}:{}\n", self.commit, prompt_compiler::join_path(&self.folder, path));
        let answer = git(&self.directory, &["cat-file", "--batch", "--follow-symlinks"], &name)
            .map_err(|_| io::ErrorKind::NotFound)?;
        let mut parts = answer.splitn(2, |byte| *byte == b'\n');
        let header = String::from_utf8_lossy(parts.next().unwrap_or_default());
        match (header.split(' ').collect::<Vec<&str>>().as_slice(), parts.next()) {
            ([id, found, _], Some([content @ .., b'\n'])) if *found == kind => {
                Ok(((*id).to_owned(), content.to_vec()))
            }
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }
}

impl Files for Tree {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if let Some((submodule, path)) = self.in_submodule(path) {
            return submodule.read(&path);
        }
        self.object(path, "blob").map(|(_, content)| content)
    }

    fn list(&self, dir: &str) -> io::Result<Vec<DirEntry>> {
        const LINK: &str = "120000";
        if let Some((submodule, dir)) = self.in_submodule(dir) {
            return submodule.list(&dir);
        }
        let (id, _) = self.object(dir, "tree")?;
        let listing = git(&self.directory, &["ls-tree", "-z", "--full-tree", &id], "")?;
        let above: Vec<String> = if listing.windows(LINK.len()).any(|mode| mode == LINK.as_bytes()) {
            let here = prompt_compiler::join_path(&self.folder, dir);
            (0..=here.split('/').count())
                .filter_map(|up| Some(self.object(&format!("./{dir}/{}", "../".repeat(up)), "tree").ok()?.0))
                .collect()
        } else {
            Vec::new()
        };
        let entry = |row: &str| {
            let (about, name) = row.split_once('\t')?;
            let linked = about
                .starts_with(LINK)
                .then(|| self.object(&format!("./{dir}/{name}"), "tree").ok())
                .flatten();
            let is_loop = linked.as_ref().is_some_and(|(target, _)| above.contains(target));
            (!is_loop).then(|| DirEntry {
                name: name.to_owned(),
                is_dir: linked.is_some() || !about.contains(" blob "),
            })
        };
        Ok(String::from_utf8_lossy(&listing).split('\0').filter_map(entry).collect())
    }
}

/// The set in a folder as `HEAD` has it. Git takes a process for each file, so those that are unchanged are read from disk.
pub struct Head {
    tree: Tree,
    disk: Disk,
    /// The plain files that git tracks, and that are as `HEAD` has them. What a link leads to may have changed.
    unchanged: HashSet<String>,
}

impl Head {
    pub fn open(disk: &Disk) -> Outcome<Self> {
        let tree = Tree::open_from(disk.folder(), "HEAD", ".")
            .map_err(|_| "this set is not in a git repository's `HEAD`")?;
        let tracked = line(disk.folder(), &["ls-files", "--stage", "-z"])?;
        let plain =
            tracked.split('\0').filter(|row| row.starts_with("100")).filter_map(|row| row.split_once('\t'));
        let mut unchanged: HashSet<String> = plain.map(|(_, path)| path.to_owned()).collect();
        let changed = line(
            disk.folder(),
            &["diff", "--name-only", "--no-renames", "--relative", "-z", "HEAD", "--", "."],
        )?;
        changed.split('\0').for_each(|path| _ = unchanged.remove(path));
        Ok(Self { tree, disk: disk.clone(), unchanged })
    }
}

impl Files for Head {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if self.unchanged.contains(path) { self.disk.read(path) } else { self.tree.read(path) }
    }

    fn list(&self, dir: &str) -> io::Result<Vec<DirEntry>> {
        self.tree.list(dir)
    }
}
