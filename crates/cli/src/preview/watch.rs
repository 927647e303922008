//! The set as it is on disk, and each prompt as it last compiled.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::SystemTime;

use prompt_compiler::{Compilation, Disk, Prompt, RECORDINGS_FOLDER};
use prompt_ide::{RustSource, StampedDisk};

use super::jobs::Jobs;
use crate::arguments::Provider;
use crate::output::Outcome;
use crate::set::Set;

pub struct Watched {
    pub disk: Disk,
    pub provider: Provider,
    pub jobs: Jobs,
    pub set: Arc<Set>,
    /// It differs after each change, and from that of any earlier server.
    pub version: String,
    /// What the last compilation read.
    read: Option<StampedDisk>,
    rust: Option<Arc<RustSource>>,
    /// When a recording was last added, replaced or removed.
    recorded: Option<SystemTime>,
    /// By id, where each prompt last had no errors.
    good: HashMap<String, (Arc<Set>, usize)>,
}

/// One prompt, in the set that it compiled in.
pub struct Good<'w> {
    pub set: &'w Set,
    pub prompt: &'w Prompt,
    /// Whether its files have errors now.
    pub is_stale: bool,
}

impl Watched {
    pub fn new(disk: Disk, provider: Provider) -> Self {
        let set = Arc::new(Set { compiled: Compilation::default(), base: String::new() });
        Self {
            disk,
            provider,
            jobs: Jobs::default(),
            recorded: None,
            set,
            version: String::new(),
            read: None,
            rust: None,
            good: HashMap::new(),
        }
    }

    /// Compiles the set again if anything that it read has changed.
    pub fn refresh(&mut self) {
        let folders =
            crate::eval::examples_folder(&self.disk, &self.set.compiled).join(RECORDINGS_FOLDER).read_dir();
        let recorded = folders
            .into_iter()
            .flatten()
            .filter_map(|folder| folder.ok()?.metadata().ok()?.modified().ok())
            .max();
        if std::mem::replace(&mut self.recorded, recorded) != recorded {
            self.version = format!("{:?}", SystemTime::now());
        }
        let rust = RustSource::of_set(self.disk.folder());
        let has_same_types =
            self.rust.replace(rust.clone()).is_some_and(|earlier| Arc::ptr_eq(&earlier, &rust));
        if has_same_types && self.read.as_ref().is_some_and(|read| read.changed().is_empty()) {
            return;
        }
        let (files, mut options) =
            (StampedDisk::new(self.disk.clone()), prompt_ide::options_with_examples(self.disk.folder()));
        options.traces = true;
        self.set =
            Arc::new(Set { compiled: prompt_compiler::compile(&files, &options), base: self.disk.shown() });
        self.read = Some(files);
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
        self.set.compiled.prompt(id)
    }

    /// The prompts to list: those of now, or if they cannot be told, those that last compiled.
    pub fn listed(&self) -> Vec<&Prompt> {
        let now = &self.set.compiled;
        if !now.prompts.is_empty() && !now.is_config_unreadable {
            return now.prompts.iter().collect();
        }
        let mut earlier: Vec<&(Arc<Set>, usize)> = self.good.values().collect();
        earlier.sort_by_key(|(_, at)| *at);
        earlier.into_iter().map(|(set, at)| &set.compiled.prompts[*at]).collect()
    }

    /// The prompt as its files have it now. What is paid for, scored or compared must not be an earlier text.
    pub fn sound(&self, id: &str) -> Outcome<Good<'_>> {
        Some(self.good(id)?)
            .filter(|good| !good.is_stale)
            .ok_or_else(|| format!("`{id}` has errors now; mend them first").into())
    }

    pub fn good(&self, id: &str) -> Outcome<Good<'_>> {
        let (set, at) =
            self.good.get(id).ok_or_else(|| format!("`{id}` has errors, so there is no text to show yet"))?;
        Ok(Good { set, prompt: &set.compiled.prompts[*at], is_stale: !Arc::ptr_eq(set, &self.set) })
    }
}
