//! The fix for a misspelt name, and whether it is certain enough for `promptc check --fix`.

use std::collections::HashSet;
use std::ops::Range;
use std::path::PathBuf;

use prompt_compiler::{Class, Code, Diagnostic, Prompt, language};
use prompt_core::names::{self, VARIABLE_PREFIX};

use crate::compiled::{Compiled, File};
use crate::{Edit, Fix, Workspace};

impl Workspace {
    /// The edits of the certain fixes in every set, in order. Each is inside a line, and they do not overlap.
    pub fn certain_edits(&self) -> Vec<Edit> {
        let mut all: Vec<Edit> = Vec::new();
        for set in self.sets() {
            let in_file = |diagnostic: &Diagnostic| set.file_named(&diagnostic.place.file)?.typo(diagnostic);
            let certain = set.set.diagnostics.iter().filter_map(in_file).filter(|fix| fix.is_certain);
            all.extend(self.well_typed(set, certain.collect()).flat_map(|fix| fix.edits));
        }
        in_order(all)
    }

    /// Leaves out a fix that would put a value of the wrong type on its line, since it is not what was meant.
    fn well_typed(&self, set: &Compiled, fixes: Vec<Fix>) -> impl Iterator<Item = Fix> {
        let edits = in_order(fixes.iter().flat_map(|fix| fix.edits.clone()).collect());
        let trial = (!edits.is_empty()).then(|| self.compile_with(set, &edits));
        let problems = trial.iter().flat_map(|trial| &trial.set.diagnostics);
        let mistyped: HashSet<(PathBuf, usize)> = problems
            .filter(|problem| problem.code == Code::TypeMismatch)
            .map(|problem| (set.path_of(&problem.place.file), problem.place.line))
            .collect();
        let is_mistyped = move |Edit { location, .. }: &Edit| {
            let line = self.text(&location.path)[..location.range.start].matches('\n').count() + 1;
            mistyped.contains(&(location.path.clone(), line))
        };
        fixes.into_iter().filter(move |fix| !fix.edits.iter().any(&is_mistyped))
    }
}

impl File<'_> {
    /// Whether the prompt has a name besides `right`, such as a loop's item, that `wrong` is one slip from.
    fn has_rival(&self, diagnostic: &Diagnostic, wrong: &str, right: &str) -> bool {
        let is_rival = |name: &str| {
            let name = names::normalize(name);
            name != right
                && name != names::normalize(wrong)
                && names::closest_within(wrong, [&*name], 1).is_some()
        };
        let is_in_tags = |source: &String| {
            self.compiled.file_named(source).is_some_and(|file| {
                let parts = language::highlights(file.name, file.text);
                parts
                    .into_iter()
                    .any(|part| part.class == Class::Variable && is_rival(&file.text[part.range]))
            })
        };
        self.prompts_with(diagnostic).iter().any(|prompt| {
            prompt.outline.sites.iter().any(|site| is_rival(&site.name))
                || prompt.sources.iter().any(is_in_tags)
        })
    }

    pub(crate) fn typo(&self, diagnostic: &Diagnostic) -> Option<Fix> {
        let fix = diagnostic.fix.as_ref()?;
        let wrong = self.text.get(fix.range.clone())?;
        let right = fix.text.strip_prefix(VARIABLE_PREFIX).unwrap_or(&fix.text);
        // A variable that is used elsewhere may be meant, or may only be like one that is not yet declared.
        let is_unused = |prompt: &&Prompt| {
            prompt.outline.sites.iter().all(|site| {
                site.name != right
                    || site.is_declaration
                    || self.compiled.examples_in(&site.region.file).is_some()
            })
        };

        // A tag that does not parse may hold another use.
        let hides_uses = |other: &Diagnostic| other.code == Code::Syntax && other.place.file == self.name;
        // The compiler judges one place. For a variable, the rest of the set may still cast doubt on it.
        let is_certain = fix.is_certain
            && (diagnostic.code != Code::UndeclaredVariable
                || (!self.compiled.set.diagnostics.iter().any(hides_uses)
                    && self.sites().any(|site| site.name == right)
                    && self.prompts_with(diagnostic).iter().all(is_unused)
                    && !self
                        .sites()
                        .any(|site| site.name == wrong && *site.region.file != *diagnostic.place.file)
                    && !self.has_rival(diagnostic, wrong, right)));
        // An undeclared name is reported only where a file first has it.
        let repeats = self.sites().filter(|site| {
            diagnostic.code == Code::UndeclaredVariable
                && *site.region.file == *self.name
                && self.text.get(site.region.range.clone()) == Some(wrong)
        });
        let mut ranges: Vec<Range<usize>> =
            repeats.map(|site| site.region.range.clone()).chain([fix.range.clone()]).collect();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup();
        let edits = ranges.into_iter().map(|range| self.edit(range, &fix.text)).collect();
        Some(Fix { title: format!("Change to `{}`", fix.text), edits, is_certain })
    }
}

/// `edits` by place, without any that overlaps an earlier one.
fn in_order(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.sort_by_key(|edit| (edit.location.path.clone(), edit.location.range.start));
    edits
        .dedup_by(|a, b| a.location.path == b.location.path && a.location.range.start < b.location.range.end);
    edits
}
