//! Divides a set's prompts among modules. rustc lints, and makes machine code, one module at a time. So after an
//! edit it does that only for the module that has changed.

use super::writer::{Writer as _, commas};
use super::{Generator, stable_hash};
use crate::compilation::Prompt;

/// More modules would cost more in files and in linking than they save.
const MOST_GROUPS: usize = 32;
const PROMPTS_IN_A_GROUP: usize = 8;

pub(super) const IMPORT_ALL: &str = "#[allow(unused_imports)] use super::*;";

impl Generator<'_> {
    /// The module of `prompt`. It goes by a hash, so that adding a prompt moves no other, unless the set has doubled.
    pub(super) fn group_of(&self, prompt: &Prompt) -> usize {
        stable_hash(&prompt.struct_name) as usize % self.group_count()
    }

    fn group_count(&self) -> usize {
        self.prompts.len().div_ceil(PROMPTS_IN_A_GROUP).next_power_of_two().min(MOST_GROUPS)
    }

    /// Writes the modules, and gives the paths of their public items.
    pub(super) fn groups(&self, out: &mut String) -> Vec<String> {
        let mut groups: Vec<Vec<&Prompt>> = vec![Vec::new(); self.group_count()];
        self.prompts.iter().for_each(|prompt| groups[self.group_of(prompt)].push(prompt));
        let mut paths = Vec::new();
        for (number, prompts) in groups.iter().enumerate() {
            out.block(format_args!("pub(super) mod __group{number}"), |out| {
                out.line(IMPORT_ALL);
                prompts.iter().for_each(|prompt| self.prompt(out, prompt));
            });
            let names = prompts
                .iter()
                .flat_map(|prompt| prompt.type_names().into_iter().chain([&*prompt.struct_name]));
            paths.push(format!("__group{number}::{{{}}}", commas(names.map(str::to_owned))));
        }
        paths
    }
}
