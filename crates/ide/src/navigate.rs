//! Definitions and references.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use prompt_compiler::{CONFIG_FILE, Link, Prompt, REGISTRY_FILE, Region, Site, language};

use crate::compiled::{Compiled, File};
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
        self.sites().find(|site| self.touches(&site.region, at))
    }

    pub(crate) fn sites(&self) -> impl Iterator<Item = &'w Site> + use<'w> {
        self.prompts().flat_map(|prompt| &prompt.outline.sites)
    }

    pub(crate) fn variable_at(&self, at: usize) -> Option<Variable<'w>> {
        let site = self.site_at(at).or_else(|| {
            // After a `set` in a branch, the name may still hold the variable.
            let joined: HashSet<&Region> = self.joined([&self.local_at(at)?.to]).into_iter().collect();
            self.sites().find(|site| joined.contains(&site.region))
        })?;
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

    /// The link from or to the local or the macro that is named at `at`.
    pub(crate) fn local_at(&self, at: usize) -> Option<&'w Link> {
        let mut links = self.prompts().flat_map(|prompt| &prompt.outline.links);
        links.find(|link| {
            !link.to.range.is_empty() && (self.touches(&link.from, at) || self.touches(&link.to, at))
        })
    }

    /// `start` and every place that links join to it. A name that is set again is one name, as is one that is imported.
    pub(crate) fn joined(&self, start: impl IntoIterator<Item = &'w Region>) -> Vec<&'w Region> {
        let mut neighbours: HashMap<&Region, Vec<&Region>> = HashMap::new();
        for link in self.prompts().flat_map(|prompt| &prompt.outline.links) {
            if !link.to.range.is_empty() {
                neighbours.entry(&link.to).or_default().push(&link.from);
                neighbours.entry(&link.from).or_default().push(&link.to);
            }
        }
        let (mut found, mut next): (Vec<&Region>, usize) = (start.into_iter().collect(), 0);
        let mut seen: HashSet<&Region> = found.iter().copied().collect();
        while let Some(region) = found.get(next) {
            found.extend(neighbours.remove(region).into_iter().flatten().filter(|other| seen.insert(other)));
            next += 1;
        }
        found
    }

    /// Where `prompts.toml` defines the type that is named at `at`.
    fn shared_type_at(&self, at: usize) -> Option<Region> {
        let name = &self.text[word_at(self.text, at, is_name_part)];
        self.compiled.set.shared_types.iter().find(|ty| ty.to_string() == name)?;
        let config = self.compiled.file_named(CONFIG_FILE)?.text;
        let start = [("structs.", "]"), ("\n", " ="), ("\n", "=")].iter().find_map(|(before, after)| {
            Some(config.find(&format!("{before}{name}{after}"))? + before.len())
        })?;
        Some(Region { file: CONFIG_FILE.into(), range: start..start + name.len() })
    }

    /// Where the field at `at` is declared. A struct is known by its fields, in a file that its prompt reads.
    fn field_declarations(&self, at: usize) -> Vec<Region> {
        let word = word_at(self.text, at, is_name_part);
        let Some(owner) = self.owner_of(&word) else { return Vec::new() };
        let name = prompt_core::names::normalize(&self.text[word]);
        let is_alike = |sites: &&Vec<Site>| {
            sites.iter().map(|site| &site.name).eq(owner.fields.iter().map(|field| &field.name))
        };
        let declared = self.compiled.set.struct_fields.iter().filter(is_alike).flatten();
        let (own, others): (Vec<Region>, Vec<Region>) =
            declared.filter(|site| site.name == name).map(|site| site.region.clone()).partition(|region| {
                self.users().flat_map(|prompt| &prompt.sources).any(|file| **file == *region.file)
            });
        let is_shared =
            |region: &Region| [CONFIG_FILE, REGISTRY_FILE].iter().any(|name| region.file.ends_with(name));
        if own.is_empty() { others.into_iter().filter(is_shared).collect() } else { own }
    }

    /// The file that is named at `at` by its path or by its prompt's id.
    fn named_in_settings(&self, at: usize) -> Option<&'w str> {
        let word = &self.text[word_at(self.text, at, crate::complete::is_path_part)];
        // In a table's header, the id follows a dot.
        let ids = [word, word.split_once('.').map_or(word, |(_, id)| id)];
        let prompt = self.prompts().find(|prompt| !self.is_template() && ids.contains(&&*prompt.program.id));
        let path = word.trim_start_matches(['.', '/']);
        let files =
            self.compiled.set.files.iter().filter(|(_, text)| text.is_some()).map(|(name, _)| name.as_str());
        let file = files
            .filter(|name| Path::new(name).ends_with(path) && !path.is_empty())
            .min_by_key(|name| name.len());
        file.or(prompt.map(|prompt| prompt.file.as_str()))
    }
}

fn whole(file: &str) -> Region {
    Region { file: file.into(), range: 0..0 }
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
        if let Some(named) = file.workflow().and_then(|workflow| workflow.named_at(at)) {
            return named.declaration.map(|range| file.location(range)).into_iter().collect();
        }
        if let Some(member) = file.rust_member(&crate::word_at(file.text, at, crate::is_name_part)) {
            return vec![Location { path: member.file, range: member.range }];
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
        let mut found: Vec<Region> = file.field_declarations(at);
        if found.is_empty() {
            found.extend(innermost.into_iter().chain(steps.map(|prompt| whole(&prompt.file))));
        }
        if found.is_empty() {
            let is_in_settings = !file.is_template() || at < language::body_start(file.text);
            let named = || file.shared_type_at(at).or_else(|| file.named_in_settings(at).map(whole));
            found.extend(is_in_settings.then(named).flatten());
        }
        distinct(file.compiled, found.into_iter())
    }

    /// Every use of the name at `at`. Elsewhere in a partial, the tags that include it.
    pub fn references(&self, path: &Path, at: usize, with_declarations: bool) -> Vec<Location> {
        let Some(file) = self.file(path) else { return self.definitions(path, at) };
        if let Some(named) = file.workflow().and_then(|workflow| workflow.named_at(at)) {
            let declaration = named.declaration.filter(|_| with_declarations);
            return declaration.into_iter().chain(named.uses).map(|range| file.location(range)).collect();
        }
        if let Some(variable) = file.variable_at(at) {
            let sites = variable.sites.iter().filter(|site| with_declarations || !site.is_declaration);
            return distinct(file.compiled, file.joined(sites.map(|site| &site.region)).into_iter().cloned());
        }
        if let Some(local) = file.local_at(at) {
            let places = file.joined([&local.to]).into_iter();
            return distinct(
                file.compiled,
                places.filter(|place| with_declarations || **place != local.to).cloned(),
            );
        }
        let links = || file.prompts().flat_map(|prompt| &prompt.outline.links);
        let here = links().find(|link| file.touches(&link.from, at));
        let target = here.map_or_else(|| whole(file.name), |link| link.to.clone());
        distinct(file.compiled, links().filter(|link| link.to == target).map(|link| link.from.clone()))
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
