//! Adds and removes declarations, in the style of the file that has them.

use std::ops::Range;

use prompt_compiler::Prompt;
use prompt_compiler::language::Tree;
use prompt_core::program::types::Type;

use crate::compiled::File;
use crate::{Edit, Workspace, indent, line_start};

/// A declaration that leaves the type to be inferred, in any of the formats.
const UNTYPED: &str = "{}";

impl Workspace {
    /// Declares `name` in each of `prompts`, with the type that its uses give it where that is a simple one.
    pub(crate) fn declare(&self, file: &File<'_>, prompts: &[&Prompt], name: &str) -> Option<Vec<Edit>> {
        let untyped: Option<Vec<Edit>> =
            prompts.iter().map(|prompt| file.declaration(prompt, name, UNTYPED)).collect();
        let trial = self.compile_with(file.compiled, &untyped?);
        let typed = |prompt: &&Prompt| {
            let tried = trial.set.prompt(&prompt.program.id)?;
            let field = tried.program.variables.iter().find(|field| field.name == name)?;
            let is_simple =
                !field.is_tested_text && (matches!(field.ty, Type::Str | Type::Bool) || field.ty.is_number());
            file.declaration(prompt, name, &if is_simple { field.ty.to_string() } else { UNTYPED.to_owned() })
        };
        prompts.iter().map(typed).collect()
    }

    /// Removes the declaration whose name is at `name`, and its values in examples.
    pub(crate) fn undeclare(&self, file: &File<'_>, name: Range<usize>) -> Option<Vec<Edit>> {
        let sites = file.variable_at(name.start + 1).map(|variable| variable.sites).unwrap_or_default();
        let mut edits = vec![file.removal(name)?];
        for site in sites.iter().filter(|site| file.compiled.examples_in(&site.region.file).is_some()) {
            let examples = file.compiled.file(&file.compiled.location(&site.region).path)?;
            edits.push(examples.removal(site.region.range.clone())?);
        }
        Some(edits).filter(|edits| self.compile_with(file.compiled, edits).errors() <= file.compiled.errors())
    }
}

impl File<'_> {
    pub(crate) fn is_toml(&self) -> bool {
        self.has_extension(&["toml"]) || self.text.starts_with("+++")
    }

    fn is_yaml(&self) -> bool {
        !self.is_toml() && !self.has_extension(&["json"])
    }

    /// Adds `name` to the declarations of `prompt`. A list of names takes no `ty`.
    fn declaration(&self, prompt: &Prompt, name: &str, ty: &str) -> Option<Edit> {
        let key = prompt.outline.declarations.as_ref()?;
        let file = self.compiled.file(&self.compiled.location(key).path)?;
        let mut after = key.range.end;
        if file.has_extension(&["json"]) {
            // In a registry, the place is that of the step.
            let tree = Tree::of(file.name, file.text)?;
            let step = *tree.trail(key.range.start).last()?;
            after = step.get("uvVariables").or(step.get("variables"))?.key_range.as_ref()?.end;
        }
        file.entry_after(after, name, ty)
    }

    /// Adds `name` to a workflow's `params`, whose key ends at `after`.
    pub(crate) fn declare_param(&self, after: usize, name: &str) -> Option<Edit> {
        self.entry_after(after, name, UNTYPED)
    }

    /// Adds `name` at the start of the list, map or table whose key ends at `after`.
    fn entry_after(&self, after: usize, name: &str, ty: &str) -> Option<Edit> {
        let quoted = |text: &str| {
            if self.is_yaml() || text == UNTYPED { text.to_owned() } else { format!("\"{text}\"") }
        };
        let entry = if self.is_toml() {
            format!("{name} = {}", quoted(ty))
        } else {
            format!("{}: {}", quoted(name), quoted(ty))
        };
        let rest = self.text.get(after..)?.trim_start_matches(['"', '\'', ' ']);
        if rest.starts_with(']') {
            let end = self.text.len() - rest.len() + rest.find('\n').unwrap_or(rest.len());
            return Some(self.edit(end..end, format!("\n{entry}")));
        }
        let value = rest.strip_prefix([':', '='])?.trim_start();
        let at = self.text.len() - value.len();
        let comma = if value.get(1..)?.trim_start().starts_with([']', '}']) { "" } else { ", " };
        let margin = " ".repeat(indent(&self.text[line_start(self.text, at)..]));
        Some(match value.chars().next()? {
            '[' => self.edit(at + 1..at + 1, format!("{}{comma}", quoted(name))),
            '{' => self.edit(at + 1..at + 1, format!("{entry}{comma}")),
            '-' => self.edit(at..at, format!("- {name}\n{margin}")),
            _ => self.edit(at..at, format!("{entry}\n{margin}")),
        })
    }

    /// Removes the entry whose name is at `name`.
    fn removal(&self, name: Range<usize>) -> Option<Edit> {
        let (text, tree) = (self.text, Tree::of(self.name, self.text)?);
        let [.., parent, entry] = tree.trail(name.start)[..] else { return None };
        let (extent, line) = (entry.extent(), line_start(text, entry.extent().start));
        if !text[..extent.start].trim_end().ends_with([',', '[', '{']) {
            let starts_line = text[line..extent.start].trim_start_matches([' ', '-']).is_empty();
            let end = text[extent.end..].find('\n').map_or(text.len(), |at| extent.end + at + 1);
            return starts_line.then(|| self.edit(line..end, ""));
        }
        // Between brackets, one comma goes with it.
        let mut siblings = parent.children.iter().map(Tree::extent);
        let previous = siblings.clone().rfind(|other| other.start < extent.start);
        let range = match (siblings.find(|other| other.start > extent.start), previous) {
            (Some(next), _) => extent.start..next.start,
            (None, Some(previous)) => previous.end..extent.end,
            (None, None) => extent.start..extent.end + usize::from(text[extent.end..].starts_with(',')),
        };
        Some(self.edit(range, ""))
    }
}
