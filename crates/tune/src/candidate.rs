//! Compiles a new wording, and refuses one that would change more than the words.

use std::collections::{BTreeSet, HashMap};

use prompt_compiler::{Compilation, Memory, Options, Prompt, language};
use prompt_core::program::{Body, Node, Program};
use prompt_eval::files::Side;

use crate::search::Mark;

/// A wording that has passed the [`Guard`].
pub(crate) struct Candidate {
    /// The whole file.
    pub source: String,
    set: Compilation,
    /// Where the prompt is in `set`.
    position: usize,
    /// By the position of each of the search's cases that it has been asked.
    pub marks: HashMap<usize, Mark>,
}

/// Holds each candidate to the original.
pub(crate) struct Guard<'s> {
    pub original: Side<'s>,
    /// The file that is tuned, relative to the set.
    pub file: String,
    pub source: String,
    options: Options,
    /// What the original is warned of, without the examples' own warnings.
    warnings: Vec<prompt_compiler::Code>,
}

impl<'s> Guard<'s> {
    pub fn new(original: Side<'s>, options: Options) -> Result<Self, String> {
        let Side { set, prompt, variant, .. } = original;
        let body = prompt.program.body(variant);
        let composed =
            prompt.program.bodies.iter().zip(&prompt.variants).find(|(each, _)| std::ptr::eq(*each, body));
        let file = composed.map_or(&prompt.file, |(_, composed)| &composed.file).clone();
        if variant.edition != 0 && file == prompt.file {
            return Err(format!(
                "this edition shares `{file}` with the prompt's own wording, which would change untested; give the edition a file of its own"
            ));
        }
        if let Some(other) = set
            .prompts
            .iter()
            .find(|other| other.program.id != prompt.program.id && other.sources.contains(&file))
        {
            return Err(format!(
                "`{}` is made of `{file}` too, and would change untested; give this prompt a file of its own",
                other.program.id
            ));
        }
        let text = set.files.iter().find(|(path, _)| *path == file).and_then(|(_, text)| text.as_deref());
        let source =
            text.ok_or_else(|| format!("`{}` has no file of its own", prompt.program.id))?.to_owned();
        let mut guard = Self { original, file, source, options, warnings: Vec::new() };
        guard.warnings = guard.compile(&guard.source).diagnostics.iter().map(|found| found.code).collect();
        Ok(guard)
    }

    fn compile(&self, source: &str) -> Compilation {
        prompt_compiler::compile(&self.files(source), &self.options)
    }

    /// The set with `source` as the file, and with probes that show what a case reaches.
    pub fn compile_with_traces(&self, source: &str) -> Compilation {
        let mut options = self.options.clone();
        options.traces = true;
        prompt_compiler::compile(&self.files(source), &options)
    }

    fn files(&self, source: &str) -> Memory {
        let files = self.original.set.files.iter().filter_map(|(path, text)| {
            Some((path.as_str(), if *path == self.file { source } else { text.as_deref()? }))
        });
        files.collect()
    }

    /// The frontmatter, which no candidate may change.
    pub fn head(&self) -> &str {
        &self.source[..language::body_start(&self.source)]
    }

    /// The candidate whose whole file is `source`, or all that is wrong with it.
    pub fn admit(&self, source: String) -> Result<Candidate, String> {
        if source[..language::body_start(&source)] != *self.head() {
            return Err("the frontmatter has changed; leave it as it is".to_owned());
        }
        let (set, original) = (self.compile(&source), self.original.prompt);
        // A warning may be about an escape or a dropped variable, so a new one counts as an error.
        let mut known = self.warnings.clone();
        let is_new = |found: &&prompt_compiler::Diagnostic| {
            found.is_error
                || known.iter().position(|code| *code == found.code).map(|at| known.remove(at)).is_none()
        };
        let problems: Vec<String> =
            set.diagnostics.iter().filter(is_new).map(|found| found.render("", false)).collect();
        if !problems.is_empty() {
            return Err(problems.join("\n\n"));
        }
        let position = set
            .prompts
            .iter()
            .position(|prompt| prompt.program.id == original.program.id)
            .ok_or("the prompt is gone")?;
        self.check_interface(&set.prompts[position])?;
        Ok(Candidate { source, set, position, marks: HashMap::new() })
    }

    /// The user's Rust must still build, and the model must still get all that it got.
    fn check_interface(&self, prompt: &Prompt) -> Result<(), String> {
        let (old, new) = (&self.original.prompt.program, &prompt.program);
        let typed = |program: &Program| -> BTreeSet<String> {
            let typed = program
                .variables
                .iter()
                .map(|field| format!("`{}: {}` {:?}", field.name, field.ty, field.default));
            typed.collect()
        };
        if typed(old) != typed(new) {
            let names: Vec<String> =
                old.variables.iter().map(|field| format!("`{}: {}`", field.name, field.ty)).collect();
            return Err(format!("the variables have changed; they must be exactly {}", names.join(", ")));
        }
        let (before, after) = (old.body(self.original.variant), new.body(self.original.variant));
        let read = new.variables_in(after);
        if let Some(name) = old.variables_in(before).into_iter().find(|name| !read.contains(name)) {
            return Err(format!("the variable `{name}` is no longer used; keep it"));
        }
        let mut names = read.into_iter();
        if let Some(name) = names.find(|name| prints(old, before, name) && !prints(new, after, name)) {
            return Err(format!("the variable `{name}` is no longer printed; keep it"));
        }
        if let Some(file) = self.original.prompt.sources.iter().find(|file| !prompt.sources.contains(file)) {
            return Err(format!("`{file}` is no longer included; keep it"));
        }
        let has_history =
            |nodes: &[Node]| nodes.iter().any(|node| node.contains(&|node| matches!(node, Node::History)));
        if has_history(&before.nodes) != has_history(&after.nodes) {
            return Err("`{% history %}` has come or gone; keep it as it is".to_owned());
        }
        prompt_compiler::inexact_because(new)
            .map_or(Ok(()), |cause| Err(format!("it {cause}; use only what the original uses")))
    }

    pub fn side<'c>(&'c self, candidate: &'c Candidate) -> Side<'c> {
        Side { set: &candidate.set, prompt: &candidate.set.prompts[candidate.position], ..self.original }
    }
}

/// Whether `body` can show the variable `name` to the model, and does not only test it.
fn prints(program: &Program, body: &Body, name: &str) -> bool {
    let shows = |node: &Node| {
        let is_output = match node {
            Node::Print(_) | Node::Media(_) | Node::Let(..) => true,
            Node::For(..) => node.contains(&|inner| matches!(inner, Node::Print(_) | Node::Media(_))),
            _ => false,
        };
        let alone = || Body { nodes: vec![node.clone()], fingerprint: String::new(), ..*body };
        is_output && program.variables_in(&alone()).contains(&name)
    };
    body.nodes.iter().any(|node| node.contains(&shows))
}
