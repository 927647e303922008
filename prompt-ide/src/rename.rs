//! Renames a variable wherever it is written, in the spelling of each place.

use std::ops::Range;
use std::path::Path;

use prompt_core::names::{self, VARIABLE_PREFIX};

use crate::navigate::Variable;
use crate::workspace::Compiled;
use crate::{Edit, Workspace};

impl Workspace {
    /// The name at `at`, if it is a variable's.
    pub fn renamable(&self, path: &Path, at: usize) -> Option<Range<usize>> {
        Some(self.file(path)?.site_at(at)?.region.range.clone())
    }

    /// The edits that rename the variable at `at`, or why none would keep the prompts as they are.
    pub fn rename(&self, path: &Path, at: usize, new: &str) -> Result<Vec<Edit>, String> {
        let found = self.file(path).and_then(|file| Some((file.variable_at(at)?, file)));
        let (Variable { site, prompts, sites }, file) = found.ok_or("only a variable can be renamed")?;
        let (set, name) = (file.compiled, names::normalize(new));
        if !new.starts_with(char::is_alphabetic) || !new.chars().all(|c| crate::is_name_part(c) || c == '-') {
            return Err(format!("`{new}` cannot name a variable; use letters, digits, `_` and `-`"));
        }
        if let Some(prompt) = prompts.iter().find(|prompt| prompt.program.owner.is_some()) {
            return Err(format!(
                "in `{}` this is a field of a Rust type; rename it there",
                prompt.program.id
            ));
        }
        if let Some(prompt) = prompts
            .iter()
            .find(|prompt| name != site.name && prompt.outline.sites.iter().any(|other| other.name == name))
        {
            return Err(format!("`{}` already has a variable `{name}`", prompt.program.id));
        }
        let mut edits = Vec::new();
        for location in sites.iter().map(|site| set.location(&site.region)) {
            let old = set
                .file(&location.path)
                .and_then(|file| file.text.get(location.range.clone()))
                .filter(|old| names::normalize(old) == site.name);
            let old = old.ok_or_else(|| {
                format!("`{}` spells it in a way that cannot be renamed", location.path.display())
            })?;
            let text = if Some(old) == file.text.get(site.region.range.clone())
                && !old.starts_with(VARIABLE_PREFIX)
            {
                new.to_owned()
            } else {
                spelt_like(old, new)
            };
            edits.push(Edit { location, text });
        }
        // A loop's item, a keyword or `bind` could take the new name, which only compiling shows.
        let shape = |set: &Compiled| -> Vec<[usize; 2]> {
            set.set
                .prompts
                .iter()
                .map(|prompt| [prompt.outline.sites.len(), prompt.program.variables.len()])
                .collect()
        };
        let renamed = self.compile_with(set, &edits);
        if renamed.errors() > set.errors() || shape(&renamed) != shape(set) {
            return Err(format!(
                "with `{new}` in its place, a prompt would change its meaning; choose another name"
            ));
        }
        Ok(edits)
    }
}

/// `new` in the case of `old`, and with its prefix.
fn spelt_like(old: &str, new: &str) -> String {
    let (prefix, old) = old.strip_prefix(VARIABLE_PREFIX).map_or(("", old), |rest| (VARIABLE_PREFIX, rest));
    let snake = names::normalize(new);
    let capitalized = |word: &str| {
        word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)).collect::<String>()
    };
    let name = match (old.contains(char::is_lowercase), old.contains(char::is_uppercase)) {
        (false, true) => snake.to_uppercase(),
        (true, true) => snake
            .split('_')
            .enumerate()
            .map(|(at, word)| {
                if at > 0 || old.starts_with(char::is_uppercase) {
                    capitalized(word)
                } else {
                    word.to_owned()
                }
            })
            .collect(),
        (_, false) => snake,
    };
    format!("{prefix}{}", if old.contains('-') { name.replace('_', "-") } else { name })
}
