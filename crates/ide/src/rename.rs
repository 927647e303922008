//! Renames a variable wherever it is written, in the spelling of each place.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::path::Path;

use prompt_compiler::{Code, Prompt, Region};
use prompt_core::names::{self, VARIABLE_PREFIX};

use crate::compiled::{Compiled, File};
use crate::navigate::Variable;
use crate::workflow::{Workflow, is_id_part};
use crate::{Edit, Location, Workspace, is_name_part, word_at};

/// Why a place that [`Workspace::renamable`] passes over cannot be renamed.
pub const NOT_RENAMABLE: &str = "only these can be renamed: a variable, a local or a macro that a prompt uses, and a \
                                 workflow's step, capture or param";

impl Workspace {
    /// The name at `at`, if it is a variable's, a local's or a macro's, or that of a workflow's step, capture or param.
    pub fn renamable(&self, path: &Path, at: usize) -> Option<Range<usize>> {
        let file = self.file(path)?;
        match file.workflow() {
            Some(workflow) => Some(workflow.named_at(at)?.at_cursor),
            None => file
                .site_at(at)
                .map(|site| site.region.range.clone())
                .or_else(|| file.local_at(at).map(|_| word_at(file.text, at, is_name_part))),
        }
    }

    /// The edits that change the name at `at`, or why none would keep the set as it is.
    pub fn rename(&self, path: &Path, at: usize, new: &str) -> Result<Vec<Edit>, String> {
        let file = self.file(path).ok_or(NOT_RENAMABLE)?;
        if !new.starts_with(char::is_alphabetic) || !new.chars().all(is_id_part) {
            return Err(format!("`{new}` cannot be a name; use letters, digits, `_` and `-`"));
        }
        match file.workflow() {
            Some(workflow) => self.rename_in_workflow(&file, &workflow, at, new),
            None if file.variable_at(at).is_some() => self.rename_variable(&file, at, new),
            None => self.rename_local(&file, at, new),
        }
    }

    fn rename_in_workflow(
        &self,
        file: &File<'_>,
        workflow: &Workflow<'_>,
        at: usize,
        new: &str,
    ) -> Result<Vec<Edit>, String> {
        let named = workflow.named_at(at).ok_or(NOT_RENAMABLE)?;
        if workflow.is_taken(&named, new) {
            return Err(format!("the workflow already has a `{new}`"));
        }
        let edits: Vec<Edit> =
            named.declaration.into_iter().chain(named.uses).map(|range| file.edit(range, new)).collect();
        if self.compile_with(file.compiled, &edits).errors() > file.compiled.errors() {
            return Err(format!("with `{new}` in its place, the workflow would not compile"));
        }
        Ok(edits)
    }

    fn rename_local(&self, file: &File<'_>, at: usize, new: &str) -> Result<Vec<Edit>, String> {
        let (set, old) = (file.compiled, &file.text[word_at(file.text, at, is_name_part)]);
        file.local_at(at).ok_or(NOT_RENAMABLE)?;
        // An alias keeps its own name.
        let is_old = |location: &Location| self.text(&location.path).get(location.range.clone()) == Some(old);
        let places = self.references(&file.path, at, true).into_iter().filter(is_old);
        self.keeping_meaning(
            set,
            places.map(|location| Edit { location, text: new.to_owned() }).collect(),
            new,
        )
    }

    fn rename_variable(&self, file: &File<'_>, at: usize, new: &str) -> Result<Vec<Edit>, String> {
        let Variable { site, prompts, sites } = file.variable_at(at).ok_or(NOT_RENAMABLE)?;
        let (set, name) = (file.compiled, names::normalize(new));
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
        if let Some(unread) = unread_use(set, &prompts, &site.name) {
            return Err(format!("`{unread}` has an error, and may use `{}`; mend it first", site.name));
        }
        let mut edits = Vec::new();
        for location in
            file.joined(sites.iter().map(|site| &site.region)).into_iter().map(|place| set.location(place))
        {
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
        self.keeping_meaning(set, edits, new)
    }

    /// A loop's item, a keyword or `bind` could take the `new` name, which only compiling shows.
    fn keeping_meaning(&self, set: &Compiled, mut edits: Vec<Edit>, new: &str) -> Result<Vec<Edit>, String> {
        // `Read { path }` must go on reading the field `path`.
        let shorthands = set.set.prompts.iter().flat_map(|prompt| &prompt.outline.shorthands);
        let shorthands: Vec<Location> = shorthands.map(|region| set.location(region)).collect();
        for Edit { location, text } in edits.iter_mut().filter(|edit| shorthands.contains(&edit.location)) {
            *text = format!("{}: {text}", &self.text(&location.path)[location.range.clone()]);
        }
        let renamed = self.compile_with(set, &edits);
        if renamed.errors() > set.errors()
            || !renamed.set.prompts.iter().map(names_in).eq(set.set.prompts.iter().map(names_in))
        {
            return Err(format!(
                "with `{new}` in its place, something else would change its meaning, or break"
            ));
        }
        Ok(edits)
    }
}

/// A file of `prompts` that could not be read in full, and that spells `name` where no use of it is known.
fn unread_use<'s>(set: &'s Compiled, prompts: &[&Prompt], name: &str) -> Option<&'s str> {
    let is_theirs = |file: &str| {
        prompts.iter().any(|prompt| {
            prompt.sources.iter().any(|source| source == file)
                || set.examples_in(file) == Some(&prompt.program.id)
        })
    };
    let errors = set.set.diagnostics.iter().filter(|diagnostic| diagnostic.is_error);
    let faulty: HashSet<&str> = errors
        .filter(|error| match error.code {
            Code::Syntax | Code::Frontmatter | Code::Example => is_theirs(&error.place.file),
            code => code == Code::Config,
        })
        .map(|error| error.place.file.as_str())
        .collect();
    let has_unknown_use = |file: &str, text: &str| {
        let sites = set.set.prompts.iter().flat_map(|prompt| &prompt.outline.sites);
        let known: HashSet<&Region> = sites
            .filter(|site| site.name == name && *site.region.file == *file)
            .map(|site| &site.region)
            .collect();
        let words = text.split(|c| !is_id_part(c)).map(|word| word.trim_matches('-'));
        words.filter(|word| names::normalize(word) == name).count() > known.len()
    };
    let mut files = set.set.files.iter().filter_map(|(file, text)| Some((file.as_str(), text.as_deref()?)));
    files.find(|(file, text)| faulty.contains(file) && has_unknown_use(file, text)).map(|(file, _)| file)
}

/// What the names in a prompt refer to, whatever they are called.
#[derive(PartialEq)]
struct Names {
    variables: usize,
    sites: usize,
    /// For each link, a number that stands for its target.
    targets: Vec<usize>,
}

fn names_in(prompt: &Prompt) -> Names {
    let mut numbers = HashMap::new();
    let targets =
        prompt.outline.links.iter().enumerate().map(|(at, link)| *numbers.entry(&link.to).or_insert(at));
    Names {
        variables: prompt.program.variables.len(),
        sites: prompt.outline.sites.len(),
        targets: targets.collect(),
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
