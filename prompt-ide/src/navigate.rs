//! Definitions and references.

use std::collections::HashSet;
use std::path::Path;

use prompt_compiler::{Prompt, Region, Site};

use crate::workspace::{Compiled, File};
use crate::{Location, Workspace, discover, is_name_part, word_at};

/// One variable, in every prompt that shares a declaration or a use of it with another.
pub(crate) struct Variable<'w> {
    /// The site at the cursor.
    pub site: &'w Site,
    pub prompts: Vec<&'w Prompt>,
    pub sites: Vec<&'w Site>,
}

impl<'w> File<'w> {
    pub(crate) fn site_at(&self, at: usize) -> Option<&'w Site> {
        self.prompts().flat_map(|prompt| &prompt.outline.sites).find(|site| self.touches(&site.region, at))
    }

    pub(crate) fn variable_at(&self, at: usize) -> Option<Variable<'w>> {
        let site = self.site_at(at)?;
        let sites_in =
            |prompt: &'w Prompt| prompt.outline.sites.iter().filter(|other| other.name == site.name);
        let mut variable = Variable { site, prompts: Vec::new(), sites: vec![site] };
        let (mut regions, mut others): (HashSet<&Region>, Vec<&Prompt>) =
            ([&site.region].into(), self.prompts().collect());
        loop {
            let joined: Vec<&Prompt> = others
                .extract_if(.., |prompt| sites_in(prompt).any(|site| regions.contains(&site.region)))
                .collect();
            if joined.is_empty() {
                return Some(variable);
            }
            variable.sites.extend(
                joined.iter().copied().flat_map(sites_in).filter(|site| regions.insert(&site.region)),
            );
            variable.prompts.extend(joined);
        }
    }
}

fn distinct(set: &Compiled, regions: impl Iterator<Item = Region>) -> Vec<Location> {
    let mut seen = HashSet::new();
    regions.map(|region| set.location(&region)).filter(|location| seen.insert(location.clone())).collect()
}

impl Workspace {
    /// Where the name at `at` is declared. In Rust, that of a generated struct leads to its prompt.
    pub fn definitions(&self, path: &Path, at: usize) -> Vec<Location> {
        if discover::is_rust(path) {
            return self
                .prompts_named_at(path, at)
                .into_iter()
                .map(|(set, prompt)| set.locate(&prompt.file, 0..0))
                .collect();
        }
        let Some(file) = self.file(path) else { return Vec::new() };
        if file.has_extension(&["yml", "yaml"])
            && file.text.is_char_boundary(at)
            && let Some(range) = crate::workflow::definition(file.text, at)
        {
            return vec![Location { path: path.to_owned(), range }];
        }
        if let Some(site) = file.site_at(at) {
            let users = file
                .prompts()
                .filter(|prompt| prompt.outline.sites.iter().any(|other| other.region == site.region));
            // An inferred variable is defined by its first use.
            let first = |prompt: &Prompt| {
                prompt
                    .outline
                    .sites
                    .iter()
                    .filter(|other| other.name == site.name)
                    .min_by_key(|other| !other.is_declaration)
                    .map(|first| first.region.clone())
            };
            return distinct(file.compiled, users.filter_map(first));
        }
        let links = file
            .prompts()
            .flat_map(|prompt| &prompt.outline.links)
            .filter(|link| file.touches(&link.from, at));
        let steps = file.prompts().filter(|prompt| {
            !file.is_template()
                && prompt.outline.origin.as_ref().is_some_and(|origin| file.touches(origin, at))
        });
        let innermost = links.min_by_key(|link| link.from.range.len()).map(|link| link.to.clone());
        distinct(
            file.compiled,
            innermost
                .into_iter()
                .chain(steps.map(|prompt| Region { file: prompt.file.as_str().into(), range: 0..0 })),
        )
    }

    /// Every use of the name at `at`. Elsewhere in a partial, the tags that include it.
    pub fn references(&self, path: &Path, at: usize, with_declarations: bool) -> Vec<Location> {
        let Some(file) = self.file(path) else { return self.definitions(path, at) };
        if let Some(variable) = file.variable_at(at) {
            let sites = variable.sites.iter().filter(|site| with_declarations || !site.is_declaration);
            return distinct(file.compiled, sites.map(|site| site.region.clone()));
        }
        let links = || file.prompts().flat_map(|prompt| &prompt.outline.links);
        let here = links().find(|link| {
            file.touches(&link.from, at) || (!link.to.range.is_empty() && file.touches(&link.to, at))
        });
        let target =
            here.map_or_else(|| Region { file: file.name.into(), range: 0..0 }, |link| link.to.clone());
        let declaration = Some(target.clone()).filter(|target| with_declarations && !target.range.is_empty());
        distinct(
            file.compiled,
            declaration
                .into_iter()
                .chain(links().filter(|link| link.to == target).map(|link| link.from.clone())),
        )
    }

    /// The prompts whose struct has the name at `at` in a Rust file, from the sets of that file's package.
    fn prompts_named_at(&self, path: &Path, at: usize) -> Vec<(&Compiled, &Prompt)> {
        let text = self.text(path);
        let name = &text[word_at(&text, at, is_name_part)];
        let (own, package) = (
            discover::named_in(path, &text),
            path.ancestors().find(|above| above.join("Cargo.toml").is_file()),
        );
        let nearness = |set: &Compiled| {
            (own.contains(&set.folder), package.is_some_and(|package| set.folder.starts_with(package)))
        };
        let mut found: Vec<(&Compiled, &Prompt)> = self
            .sets()
            .flat_map(|set| {
                set.set
                    .prompts
                    .iter()
                    .filter(|prompt| prompt.struct_name == name)
                    .map(move |prompt| (set, prompt))
            })
            .collect();
        let nearest = found.iter().map(|(set, _)| nearness(set)).max();
        found.retain(|(set, _)| Some(nearness(set)) == nearest);
        found
    }
}
