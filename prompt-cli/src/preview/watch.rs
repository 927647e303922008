//! The set as it is on disk, and each prompt as it last compiled.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io;
use std::rc::Rc;
use std::time::SystemTime;

use prompt_compiler::{Compilation, DirEntry, Disk, Files, Prompt};

use crate::output::Outcome;
use crate::set::Set;

pub struct Watched {
    pub disk: Disk,
    pub set: Rc<Set>,
    /// It differs after each change, and from that of any earlier server.
    pub version: String,
    /// Each file and folder that the compiler asked for, as it then was.
    stamps: Vec<(String, Option<Stamp>)>,
    /// By id, where each prompt last had no errors.
    good: HashMap<String, (Rc<Set>, usize)>,
}

#[derive(PartialEq)]
struct Stamp {
    modified: SystemTime,
    length: u64,
}

/// One prompt, in the set that it compiled in.
pub struct Good<'w> {
    pub set: &'w Set,
    pub prompt: &'w Prompt,
    /// Whether its files have errors now.
    pub is_stale: bool,
}

struct Stamping<'s> {
    disk: &'s Disk,
    stamps: RefCell<Vec<(String, Option<Stamp>)>>,
}

fn stamp(disk: &Disk, path: &str) -> Option<Stamp> {
    let metadata = disk.folder().join(path).metadata().ok()?;
    Some(Stamp { modified: metadata.modified().ok()?, length: metadata.len() })
}

impl Files for Stamping<'_> {
    fn read(&self, path: &str) -> io::Result<Vec<u8>> {
        self.stamps.borrow_mut().push((path.to_owned(), stamp(self.disk, path)));
        self.disk.read(path)
    }

    fn list(&self, dir: &str) -> io::Result<Vec<DirEntry>> {
        self.stamps.borrow_mut().push((dir.to_owned(), stamp(self.disk, dir)));
        self.disk.list(dir)
    }
}

impl Watched {
    pub fn new(disk: Disk) -> Self {
        let set = Rc::new(Set { compiled: Compilation::default(), base: String::new() });
        Self { disk, set, version: String::new(), stamps: Vec::new(), good: HashMap::new() }
    }

    /// Compiles the set again if anything that it read has changed.
    pub fn refresh(&mut self) {
        if !self.stamps.is_empty() && self.stamps.iter().all(|(path, then)| stamp(&self.disk, path) == *then)
        {
            return;
        }
        let (files, mut options) =
            (Stamping { disk: &self.disk, stamps: RefCell::default() }, prompt_ide::options_with_examples());
        options.traces = true;
        self.set =
            Rc::new(Set { compiled: prompt_compiler::compile(&files, &options), base: self.disk.shown() });
        self.stamps = files.stamps.into_inner();
        self.version = format!("{:?}", SystemTime::now());
        // A broken registry or `prompts.toml` can hide prompts that are still there.
        if !self.set.compiled.has_errors() {
            self.good.clear();
        }
        for (at, prompt) in self.set.compiled.prompts.iter().enumerate().filter(|(_, prompt)| !prompt.broken)
        {
            self.good.insert(prompt.program.id.clone(), (self.set.clone(), at));
        }
    }

    pub fn current(&self, id: &str) -> Option<&Prompt> {
        self.set.compiled.prompts.iter().find(|prompt| prompt.program.id == id)
    }

    /// The prompts to list: those of now, or if there are none, those that last compiled.
    pub fn listed(&self) -> Vec<&Prompt> {
        let mut earlier: Vec<&(Rc<Set>, usize)> =
            self.good.values().filter(|_| self.set.compiled.prompts.is_empty()).collect();
        earlier.sort_by_key(|(_, at)| *at);
        self.set
            .compiled
            .prompts
            .iter()
            .chain(earlier.into_iter().map(|(set, at)| &set.compiled.prompts[*at]))
            .collect()
    }

    pub fn good(&self, id: &str) -> Outcome<Good<'_>> {
        let (set, at) =
            self.good.get(id).ok_or_else(|| format!("`{id}` has errors, so there is no text to show yet"))?;
        Ok(Good { set, prompt: &set.compiled.prompts[*at], is_stale: !Rc::ptr_eq(set, &self.set) })
    }
}
