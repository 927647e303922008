//! The names in a workflow. They are read from its tree, since a half-typed one does not compile.

use std::ops::Range;

use prompt_compiler::language::{self, Tree};
use prompt_compiler::{Class, Highlight};
use serde_json::Value;

use crate::compiled::File;
use crate::complete::all;
use crate::hover::code;
use crate::{Completion, CompletionKind, Hover, Workspace, indent, is_name_part, line_start, word_at};

pub(crate) struct Workflow<'t> {
    tree: Tree,
    text: &'t str,
}

/// Everywhere that one step, capture or param is named.
pub(crate) struct Named {
    pub at_cursor: Range<usize>,
    pub declaration: Option<Range<usize>>,
    pub uses: Vec<Range<usize>>,
    sort: Sort,
}

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    Step,
    Capture,
    Param,
}

pub(crate) fn is_id_part(c: char) -> bool {
    is_name_part(c) || c == '-'
}

impl<'w> File<'w> {
    pub(crate) fn workflow(&self) -> Option<Workflow<'w>> {
        self.workflow_around(0)
    }

    /// The workflow, without the line that `at` is in if that keeps it from parsing.
    pub(crate) fn workflow_around(&self, at: usize) -> Option<Workflow<'w>> {
        let is_in_folder = self.path.parent().is_some_and(|folder| folder.ends_with("workflows"));
        let read =
            || Workflow { tree: Tree::around(self.name, self.text, at).unwrap_or_default(), text: self.text };
        (is_in_folder && self.has_extension(&["yml", "yaml"])).then(read)
    }
}

impl<'t> Workflow<'t> {
    fn entries(&self, key: &str) -> &[Tree] {
        self.tree.get(key).map_or(&[], |block| &block.children)
    }

    /// `range` without its quotes.
    fn word(&self, range: &Range<usize>) -> Range<usize> {
        let quotes = usize::from(
            range.len() > 1 && self.text.get(range.clone()).is_some_and(|text| text.starts_with(['"', '\''])),
        );
        let end = (range.end - quotes).min(self.text.len());
        (range.start + quotes).min(end)..end
    }

    /// The word that each step has under `key`.
    fn step_words(&self, key: &str) -> Vec<Range<usize>> {
        let values = self.entries("steps").iter().filter_map(|step| step.get(key));
        values.filter(|value| value.text.is_some()).map(|value| self.word(&value.range)).collect()
    }

    pub fn step_ids(&self) -> Vec<Range<usize>> {
        self.step_words("id")
    }

    fn declarations(&self, sort: Sort) -> Vec<Range<usize>> {
        match sort {
            Sort::Step => self.step_ids(),
            Sort::Capture => self.step_words("capture_as"),
            Sort::Param => self
                .entries("params")
                .iter()
                .flat_map(|param| &param.key_range)
                .map(|key| self.word(key))
                .collect(),
        }
    }

    fn uses(&self, sort: Sort) -> Vec<Range<usize>> {
        if sort == Sort::Step {
            let deps = self.entries("steps").iter().filter_map(|step| step.get("deps"));
            return deps.flat_map(|deps| &deps.children).map(|dep| self.word(&dep.range)).collect();
        }
        // A path starts with a capture, or with `params` and then a param, after a dot or in brackets.
        let words = language::highlights("", self.text);
        let text = |word: &Highlight| &self.text[word.range.clone()];
        let named = |(at, word): (usize, &Highlight)| match (sort, text(word)) {
            _ if word.class != Class::Variable => None,
            (Sort::Param, "params") => Some(self.word(&words.get(at + 2)?.range)),
            (Sort::Capture, name) if name != "params" => Some(word.range.clone()),
            _ => None,
        };
        words.iter().enumerate().filter_map(named).collect()
    }

    pub fn named_at(&self, at: usize) -> Option<Named> {
        [Sort::Step, Sort::Capture, Sort::Param].into_iter().find_map(|sort| {
            let (declarations, mut uses) = (self.declarations(sort), self.uses(sort));
            let is_touched =
                |range: &&Range<usize>| !range.is_empty() && (range.start..=range.end).contains(&at);
            let at_cursor = declarations.iter().chain(&uses).find(is_touched)?.clone();
            let is_same = |range: &Range<usize>| self.text[range.clone()] == self.text[at_cursor.clone()];
            uses.retain(is_same);
            Some(Named { declaration: declarations.into_iter().find(is_same), uses, sort, at_cursor })
        })
    }

    /// Whether another of the same sort as `named` is called `name`.
    pub fn is_taken(&self, named: &Named, name: &str) -> bool {
        let mut all = self.declarations(named.sort).into_iter().chain(self.uses(named.sort));
        self.text[named.at_cursor.clone()] != *name && all.any(|range| self.text[range] == *name)
    }

    /// Shows the param or the step that declares the name at `at`.
    pub fn hover(&self, at: usize) -> Option<Hover> {
        const MOST_LINES: usize = 16;
        let Named { at_cursor, declaration, sort, .. } = self.named_at(at)?;
        // The trail is the workflow, its `steps` or `params`, and then the one that declares the name.
        let extent = self.tree.trail(declaration?.start).get(2)?.extent();
        let written = self.text.get(line_start(self.text, extent.start)..extent.end)?;
        let lines: Vec<&str> =
            written.lines().take(MOST_LINES).filter_map(|line| line.get(indent(written)..)).collect();
        let what = match sort {
            Sort::Step => "A step:",
            Sort::Capture => "The result of this step:",
            Sort::Param => "A parameter of the workflow:",
        };
        Some(Hover { range: at_cursor, markdown: format!("{what}\n\n{}", code(&lines.join("\n"))) })
    }

    /// The ids of the steps, but for the one that `at` is in.
    pub fn other_steps(&self, at: usize) -> Vec<&'t str> {
        let mut ids = self.step_ids();
        if let Some(own) = ids.iter().rposition(|id| id.start < at) {
            ids.remove(own);
        }
        ids.into_iter().map(|id| &self.text[id]).collect()
    }

    fn names(&self, sort: Sort) -> impl Iterator<Item = &'t str> {
        self.declarations(sort).into_iter().filter(|name| !name.is_empty()).map(move |name| &self.text[name])
    }
}

impl Workspace {
    /// What can stand at `at`, if that is in a placeholder.
    pub(crate) fn in_placeholder(
        &self,
        file: &File<'_>,
        workflow: &Workflow<'_>,
        at: usize,
    ) -> Option<Vec<Completion>> {
        let line = &file.text[line_start(file.text, at)..at];
        language::typing("", line, line.len())?;
        let inside = line.rsplit_once("{{")?.1.trim();
        Some(match inside.strip_suffix('.') {
            None if inside.is_empty() => {
                all(workflow.names(Sort::Capture).chain(["params", "workflow"]), CompletionKind::Variable)
            }
            None if inside.ends_with('|') => all(["default", "from_json"], CompletionKind::Function),
            None => Vec::new(),
            Some("params") => all(workflow.names(Sort::Param), CompletionKind::Variable),
            Some(path) => all(self.promised_keys(file, path, at).unwrap_or_default(), CompletionKind::Field),
        })
    }

    /// The keys that a `success_schema` names below `path`, which starts with a capture.
    fn promised_keys(&self, file: &File<'_>, path: &str, at: usize) -> Option<Vec<String>> {
        let steps = self.steps_without_line(file, at);
        let mut keys = path.split('.');
        let capture = keys.next();
        let step = steps.iter().find(|step| step.capture_as.as_deref() == capture)?;
        let schema: Value = step.success_schema.as_ref()?.parse().ok()?;
        let part = keys.fold(&schema, |part, key| part["properties"].get(key).unwrap_or(&part["items"]));
        let required = part["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
        let described = part["properties"].as_object().into_iter().flatten().map(|(key, _)| key.as_str());
        Some(required.chain(described).map(str::to_owned).collect())
    }

    /// The workflow's steps, as they compile without the line that is being typed.
    fn steps_without_line(&self, file: &File<'_>, at: usize) -> Vec<prompt_core::program::workflow::Step> {
        let line = word_at(file.text, at, |c| c != '\n');
        let workflows = self.compile_with(file.compiled, &[file.edit(line, "")]).set.library.workflows;
        let own = workflows
            .into_iter()
            .find(|workflow| file.path.file_stem().is_some_and(|stem| *stem == *workflow.id));
        own.map(|workflow| workflow.steps).unwrap_or_default()
    }
}

/// The tools that the set's workflows call, and the one that the server itself has for them.
pub(crate) fn known_calls<'w>(file: &File<'w>, typed: &Range<usize>) -> Vec<&'w str> {
    let mut calls = vec!["prompt.say"];
    for (name, _) in &file.compiled.set.files {
        let other = file.compiled.file_named(name);
        let Some(workflow) = other.and_then(|other| other.workflow_around(typed.start.min(other.text.len())))
        else {
            continue;
        };
        let words = workflow.step_words("call").into_iter();
        calls.extend(
            words
                .filter(|word| !word.is_empty() && (name != file.name || word != typed))
                .map(|word| &workflow.text[word]),
        );
    }
    calls.sort_unstable();
    calls
}

pub(crate) fn is_call_part(c: char) -> bool {
    is_id_part(c) || c == '.'
}
