//! The files beside a step's own that are its editions.

use std::collections::HashMap;

use super::{Located, Registry};
use crate::config::Named;
use crate::discover;
use crate::source::paths;

/// The `<name>` of `f_<name>.md`.
pub(super) fn name_of(path: &str) -> Option<&str> {
    let (stem, extension) = paths::split(path).1.rsplit_once('.')?;
    stem.strip_prefix("f_").filter(|_| extension.eq_ignore_ascii_case("md"))
}

impl Registry<'_, '_> {
    pub(super) fn add_editions(&mut self, steps: &mut [Located], listed: &[Named]) {
        let claimed = self.reached.clone();
        let mut steps_in: HashMap<String, usize> = HashMap::new();
        for step in steps.iter() {
            *steps_in.entry(paths::split(&step.path).0.to_owned()).or_default() += 1;
        }
        for step in steps
            .iter_mut()
            .filter(|step| !step.path.is_empty() && paths::below(&self.config.root, &step.path).is_some())
        {
            let dir = paths::split(&step.path).0;
            // `f_brief.md` beside `a.md` and `b.md` would belong to neither.
            let by_prefix = name_of(&step.path).is_some() || steps_in.get(dir) == Some(&1);
            let stem = paths::stem(&step.path).unwrap_or(&step.path);
            let prefixed = |name: &str| paths::join(dir, &format!("f_{name}.md"));
            let suffixed = |name: &str| format!("{stem}.{name}.md");

            let mut candidates: Vec<(String, String)> = Vec::new();
            for (name, _) in listed {
                let adapted = step.adaptation.as_ref().map(|adaptation| format!("{name}_{adaptation}"));
                let mut names = adapted.iter().chain([name]).filter(|_| by_prefix);
                let path = names.find_map(|name| self.loader.find(&prefixed(name)));
                candidates.extend(
                    path.or_else(|| self.loader.find(&suffixed(name))).map(|path| (name.clone(), path)),
                );
            }
            let adapted = format!("f_{}_", step.edition);
            let beside = self.loader.list(dir);
            let from = beside.partition_point(|entry| entry.name < adapted);
            for entry in
                beside[from..].iter().take_while(|entry| by_prefix && entry.name.starts_with(&adapted))
            {
                candidates.extend(
                    name_of(&entry.name).map(|name| (name.to_owned(), paths::join(dir, &entry.name))),
                );
            }
            for (name, path) in candidates {
                if !claimed.contains(&path) && !step.plan.editions.iter().any(|(known, _)| *known == name) {
                    match self.reach(&path, step.plan.span) {
                        Ok(file) => step.plan.editions.push((name, file)),
                        Err(error) => step.plan.error = Some(error),
                    }
                }
            }
            let others = listed.iter().map(|(name, _)| name.as_str()).filter(|name| *name != step.edition);
            let file_for =
                |name: &str| if name_of(&step.path).is_some() { prefixed(name) } else { suffixed(name) };
            discover::note_missing_editions(self.loader, &step.plan, others, file_for);
        }
    }
}
