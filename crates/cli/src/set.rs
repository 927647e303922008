//! A compiled set, and the printing of its diagnostics.

use std::path::Path;

use prompt_compiler::{Compilation, Diagnostic, Disk, Options};

use crate::output::{self, Failure, Outcome};

pub struct Set {
    pub compiled: Compilation,
    /// The set's folder, as diagnostics show it.
    pub base: String,
}

impl Set {
    pub fn open(path: &Path) -> Outcome<Self> {
        Ok(Self::compile(&Disk::open(path)?, &Options::default()))
    }

    pub fn compile(disk: &Disk, options: &Options) -> Self {
        let mut options = options.clone();
        options.to_nfc = prompt_ide::options().to_nfc;
        // Under `--watch`, the crate may have changed since the options were made.
        options.rust = options.rust.map(|_| prompt_ide::RustSource::of_set(disk.folder()) as _);
        Self { compiled: prompt_compiler::compile(disk, &options), base: disk.shown() }
    }

    /// The text of a file that the set has read.
    pub fn text(&self, file: &str) -> Option<&str> {
        self.compiled.files.iter().find(|(name, _)| name == file)?.1.as_deref()
    }

    /// Prints `diagnostics`, and fails if any is an error.
    pub fn show<'d>(&self, diagnostics: impl IntoIterator<Item = &'d Diagnostic>) -> Outcome {
        let colour = output::wants_colour(&std::io::stderr());
        let mut failed = false;
        for diagnostic in diagnostics {
            output::log(&format!("{}\n", diagnostic.render(&self.base, colour)));
            failed |= diagnostic.is_error;
        }
        if failed { Err(Failure::Reported) } else { Ok(()) }
    }

    /// Prints the errors, and fails if there are any.
    pub fn require_sound(&self) -> Outcome {
        self.show(self.compiled.diagnostics.iter().filter(|diagnostic| diagnostic.is_error))
    }
}
