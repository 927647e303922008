//! Divides a large set's items among modules. After an edit, rustc lints only the module that has changed.

use prompt_core::program::types::Type;

use super::Generator;
use super::writer::{Writer as _, commas};
use crate::compilation::{Compilation, Prompt};

/// A smaller set would gain too little.
const FEWEST_PROMPTS: usize = 128;
/// Each imports every shared type, so their number must not grow with the set.
const GROUPS: usize = 32;
/// Any other derive may name what is in scope only where the user calls the macro.
const STD_DERIVES: [&str; 9] =
    ["Debug", "Clone", "Copy", "Default", "PartialEq", "Eq", "PartialOrd", "Ord", "Hash"];

/// Whether `set` is worth dividing, and its items mean the same in any module.
pub fn suits_groups(set: &Compilation) -> bool {
    set.prompts.len() >= FEWEST_PROMPTS && set.derives.iter().all(|path| STD_DERIVES.contains(&path.as_str()))
}

impl Generator<'_> {
    pub(super) fn groups(&self, out: &mut String, file: super::Filer<'_>) {
        let size = self.prompts.len().div_ceil(GROUPS).max(1);
        for (group, prompts) in self.prompts.chunks(size).enumerate() {
            out.block(format_args!("mod __group{group}"), |out| {
                // A glob would bring in every other group's names too, which is slow.
                out.line(format_args!(
                    "#[allow(unused_imports)] use super::{{{}}};",
                    commas(self.outer_names(group * size, prompts))
                ));
                // Each group has a file of its own, since rustc checks all of a file again when its name changes.
                let mut code = String::new();
                for (at, prompt) in prompts.iter().enumerate() {
                    self.prompt(&mut code, group * size + at, prompt);
                }
                out.line(file(group + 1, code));
            });
            out.line(format_args!("#[allow(unused_imports)] pub use self::__group{group}::*;"));
        }
    }

    /// The set's items that the code of `prompts` may name. The first of them has the index `first`.
    fn outer_names(&self, first: usize, prompts: &[&Prompt]) -> Vec<String> {
        let mut names: Vec<String> = ["__p", "__SET", "Edition", "Model"].map(str::to_owned).into();
        names.extend(self.set.shared_types.iter().filter_map(|ty| match ty {
            Type::Struct(named) => Some(named.name.clone()),
            Type::Enum(named) => Some(named.name.clone()),
            _ => None,
        }));
        if self.features.reply {
            let has_schema = |prompt: &Prompt| prompt.reply.as_ref().is_some_and(|ty| ty.json().is_some());
            let typed = (first..).zip(prompts).filter(|(_, prompt)| has_schema(prompt));
            names.extend(typed.map(|(index, _)| format!("__REPLY_{index}")));
            names.extend((!self.set.tools.is_empty()).then(|| "__tools".to_owned()));
        }
        names
    }
}
