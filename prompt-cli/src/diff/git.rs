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

impl Tree {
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
        self.object(path, "blob").map(|(_, content)| content)
    }

    fn list(&self, dir: &str) -> io::Result<Vec<DirEntry>> {
        const LINK: &str = "120000";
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
                is_dir: linked.is_some() || about.contains(" tree "),
            })
        };
        Ok(String::from_utf8_lossy(&listing).split('\0').filter_map(entry).collect())
    }
}

/// The set in a folder as `HEAD` has it. Git takes a process for each file, so those that are unchanged are read from disk.
pub struct Head {
    tree: Tree,
    disk: Disk,
    changed: HashSet<String>,
}

impl Head {
    pub fn open(disk: &Disk) -> Outcome<Self> {
        let tree = Tree::open_from(disk.folder(), "HEAD", ".")
            .map_err(|_| "this set is not in a git repository's `HEAD`")?;
        let lists = [
            &["diff", "--name-only", "--no-renames", "--relative", "-z", "HEAD", "--", "."][..],
            &["ls-files", "--others", "-z"],
        ];
        let listed = [line(disk.folder(), lists[0])?, line(disk.folder(), lists[1])?].concat();
        Ok(Self { tree, disk: disk.clone(), changed: listed.split('\0').map(str::to_owned).collect() })
    }
}

impl Files for Head {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        if self.changed.contains(path) || path.starts_with("..") {
            self.tree.read(path)
        } else {
            self.disk.read(path)
        }
    }

    fn list(&self, dir: &str) -> io::Result<Vec<DirEntry>> {
        self.tree.list(dir)
    }
}
