//! The names in a workflow. They are read from its text, since a half-typed one does not compile.

use std::ops::Range;

use serde_json::Value;

use crate::compiled::File;
use crate::complete::all;
use crate::hover::code;
use crate::{Completion, CompletionKind, Hover, Workspace, indent, is_name_part, line_start, word_at};

/// A workflow's text.
#[derive(Clone, Copy)]
pub(crate) struct Workflow<'t> {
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
        let is_in_folder = self.path.parent().is_some_and(|folder| folder.ends_with("workflows"));
        (is_in_folder && self.has_extension(&["yml", "yaml"])).then_some(Workflow { text: self.text })
    }
}

impl<'t> Workflow<'t> {
    fn line(self, start: usize) -> &'t str {
        self.text[start..].split('\n').next().unwrap_or_default()
    }

    /// The starts of the lines below the one that `at` is in, but for blank lines and comments.
    fn lines_below(self, at: usize) -> impl Iterator<Item = usize> {
        let starts = self.text[at..].match_indices('\n').map(move |(offset, _)| at + offset + 1);
        starts.filter(move |start| self.line(*start).trim_start().starts_with(|c| c != '#'))
    }

    /// The word after the key or the mark that ends at `end`.
    fn word_after(self, end: usize) -> Range<usize> {
        let start = self.text.len() - self.text[end..].trim_start_matches([' ', '"', '\'']).len();
        start..self.text.len() - self.text[start..].trim_start_matches(is_id_part).len()
    }

    /// The end of each `mark`.
    fn ends(self, mark: &'static str) -> impl Iterator<Item = usize> {
        self.text.match_indices(mark).map(|(at, mark)| at + mark.len())
    }

    /// The end of each `key` that is a step's own, and not one in its input or its schema.
    fn step_keys(self, key: &'static str) -> Vec<usize> {
        let Some(steps) =
            self.ends("steps:").find(|end| *end == line_start(self.text, *end) + "steps:".len())
        else {
            return Vec::new();
        };
        let end = self.lines_below(steps).find(|start| self.line(*start).starts_with(is_name_part));
        let depth = self.lines_below(steps).next().map_or(0, |first| indent(self.line(first))) + "- ".len();
        let is_own = |end: &usize| {
            let lead = &self.text[line_start(self.text, *end)..end - key.len()];
            let inside = lead.trim_start_matches("steps:").trim_start_matches([' ', '-', '[']);
            if inside.starts_with('{') {
                let braces = inside.matches('{').count().saturating_sub(inside.matches('}').count());
                braces == 1 && indent(lead) <= depth && inside.trim_end().ends_with(['{', ','])
            } else {
                inside.is_empty() && (lead.len() == depth || (lead.contains('-') && indent(lead) < depth))
            }
        };
        self.ends(key).filter(|at| (steps..end.unwrap_or(usize::MAX)).contains(at)).filter(is_own).collect()
    }

    /// The word that each step has under `key`.
    fn step_words(self, key: &'static str) -> Vec<Range<usize>> {
        self.step_keys(key)
            .into_iter()
            .map(|end| self.word_after(end))
            .filter(|word| !word.is_empty())
            .collect()
    }

    pub fn step_ids(self) -> Vec<Range<usize>> {
        self.step_words("id:")
    }

    /// The keys of the `params` block, where each has a line of its own.
    fn params(self) -> Vec<Range<usize>> {
        let start = format!("\n{}", self.text).find("\nparams:").unwrap_or(self.text.len());
        let block: Vec<usize> = self.lines_below(start).take_while(|at| indent(self.line(*at)) > 0).collect();
        let depth = block.first().map(|at| indent(self.line(*at)));
        block
            .into_iter()
            .filter(|at| Some(indent(self.line(*at))) == depth)
            .map(|at| self.word_after(at))
            .collect()
    }

    fn declarations(self, sort: Sort) -> Vec<Range<usize>> {
        match sort {
            Sort::Step => self.step_ids(),
            Sort::Capture => self.step_words("capture_as:"),
            Sort::Param => self.params(),
        }
    }

    /// The items of the `deps` that ends at `end`, in brackets or one to a line.
    fn deps(self, end: usize) -> Vec<Range<usize>> {
        let rest = &self.text[end..];
        if rest.trim_start().starts_with('[') {
            let marks = rest.split(']').next().unwrap_or_default().match_indices(['[', ',', '\n']);
            return marks.map(|(at, _)| self.word_after(end + at + 1)).collect();
        }
        let depth = end - "deps:".len() - line_start(self.text, end);
        let is_item = |line: &str| indent(line) >= depth && line[indent(line)..].starts_with('-');
        let items = self.lines_below(end).take_while(|start| is_item(self.line(*start)));
        items.map(|start| self.word_after(start + indent(self.line(start)) + 1)).collect()
    }

    fn uses(self, sort: Sort) -> Vec<Range<usize>> {
        let roots = self.ends("{{").map(|end| self.word_after(end));
        let is_params = |root: &Range<usize>| self.text[root.clone()] == *"params";
        match sort {
            Sort::Step => self.step_keys("deps:").into_iter().flat_map(|end| self.deps(end)).collect(),
            Sort::Capture => roots.filter(|root| !is_params(root)).collect(),
            Sort::Param => roots
                .filter(|root| is_params(root) && self.text[root.end..].starts_with(['.', '[']))
                .map(|root| self.word_after(root.end + 1))
                .collect(),
        }
    }

    pub fn named_at(self, at: usize) -> Option<Named> {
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
    pub fn is_taken(self, named: &Named, name: &str) -> bool {
        let mut all = self.declarations(named.sort).into_iter().chain(self.uses(named.sort));
        self.text[named.at_cursor.clone()] != *name && all.any(|range| self.text[range] == *name)
    }

    /// Shows the param or the step that declares the name at `at`.
    pub fn hover(self, at: usize) -> Option<Hover> {
        const MOST_LINES: usize = 16;
        let Named { at_cursor, declaration, sort, .. } = self.named_at(at)?;
        let mut start = line_start(self.text, declaration?.start);
        if sort != Sort::Param {
            let first = self.lines_below(self.ends("steps:").next()?).next();
            let depth = first.map_or(0, |first| indent(self.line(first)));
            while start > 0 && indent(self.line(start)) > depth {
                start = line_start(self.text, start - 1);
            }
        }
        let depth = indent(self.line(start));
        let inner = self.lines_below(start).take_while(|below| indent(self.line(*below)) > depth);
        let lines: Vec<&str> =
            [start].into_iter().chain(inner).take(MOST_LINES).map(|at| &self.line(at)[depth..]).collect();
        let what = match sort {
            Sort::Step => "A step:",
            Sort::Capture => "The result of this step:",
            Sort::Param => "A parameter of the workflow:",
        };
        Some(Hover { range: at_cursor, markdown: format!("{what}\n\n{}", code(&lines.join("\n"))) })
    }

    /// The ids of the steps, but for the one that `at` is in.
    pub fn other_steps(self, at: usize) -> Vec<&'t str> {
        let mut ids = self.step_ids();
        if let Some(own) = ids.iter().rposition(|id| id.start < at) {
            ids.remove(own);
        }
        ids.into_iter().map(|id| &self.text[id]).collect()
    }

    /// The text of the placeholder that `at` is in, as far as `at`.
    pub fn open_placeholder(self, at: usize) -> Option<&'t str> {
        let (_, inside) = self.text[line_start(self.text, at)..at].rsplit_once("{{")?;
        (!inside.contains("}}")).then_some(inside.trim())
    }

    fn names(self, sort: Sort) -> impl Iterator<Item = &'t str> {
        self.declarations(sort).into_iter().filter(|name| !name.is_empty()).map(move |name| &self.text[name])
    }
}

impl Workspace {
    /// What can stand at `at`, after `inside` in a workflow's placeholder.
    pub(crate) fn in_placeholder(&self, file: &File<'_>, inside: &str, at: usize) -> Vec<Completion> {
        let workflow = Workflow { text: file.text };
        match inside.strip_suffix('.') {
            None if inside.is_empty() => {
                all(workflow.names(Sort::Capture).chain(["params", "workflow"]), CompletionKind::Variable)
            }
            None if inside.ends_with('|') => all(["default", "from_json"], CompletionKind::Function),
            None => Vec::new(),
            Some("params") => all(workflow.names(Sort::Param), CompletionKind::Variable),
            Some(path) => all(self.promised_keys(file, path, at).unwrap_or_default(), CompletionKind::Field),
        }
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
        let Some(workflow) = other.and_then(|other| other.workflow()) else { continue };
        let starts = workflow.step_words("call:").into_iter().map(|word| word.start);
        let words = starts.map(|start| word_at(workflow.text, start, is_call_part));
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
