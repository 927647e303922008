//! The tools, which read one folder and nothing outside it.

use std::io::{self, BufRead as _, BufReader, Read as _};
use std::path::{Path, PathBuf};

use crate::prompts::tools::Call;

const MOST_LINES: usize = 400;
const MOST_BYTES: u64 = 4 << 20;

/// The folder that the tools may read.
#[derive(Debug)]
pub struct Project {
    root: PathBuf,
}

impl Project {
    /// It is an error if there is no such folder.
    pub fn open(folder: &Path) -> Result<Self, String> {
        folder
            .canonicalize()
            .map(|root| Self { root })
            .map_err(|cause| format!("cannot open `{}`: {cause}", folder.display()))
    }

    /// The tool's output.
    pub fn run(&self, call: &Call) -> io::Result<String> {
        let mut lines: Vec<String> = match call {
            Call::ListFolder(list) => {
                let names = self
                    .inside(&list.path)?
                    .read_dir()?
                    .map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned()));
                let mut names: Vec<String> = names.collect::<io::Result<_>>()?;
                names.sort();
                names
            }
            Call::ReadFile(read) => {
                let file = BufReader::new(std::fs::File::open(self.inside(&read.path)?)?.take(MOST_BYTES));
                let numbered = file.lines().zip(1_usize..).skip(read.first_line.saturating_sub(1));
                numbered
                    .take(MOST_LINES + 1)
                    .map(|(line, number)| Ok(format!("{number}: {}", line?)))
                    .collect::<io::Result<_>>()?
            }
        };
        if lines.len() > MOST_LINES {
            lines.splice(MOST_LINES.., ["(there is more)".to_owned()]);
        }
        Ok(lines.join("\n"))
    }

    fn inside(&self, path: &str) -> io::Result<PathBuf> {
        let path = self.root.join(path).canonicalize()?;
        if path.starts_with(&self.root) {
            Ok(path)
        } else {
            Err(io::Error::other("that is outside the project"))
        }
    }
}
