//! Includes, imports and inheritance: all that brings in another file.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::scope::Binding;
use super::{ExprKind, Node, Resolver};
use crate::diagnostics::{Checked, Code, Help, Problem};
use crate::expand::Document;
use crate::source::Span;
use crate::syntax::{self, Argument, Imported, Include, Macro};

/// The blocks of a template and of those that it extends.
#[derive(Default)]
pub(super) struct Blocks {
    /// By name, the most derived first.
    versions: HashMap<String, Vec<Rc<Macro>>>,
    /// The blocks being resolved, each with its position among the versions.
    open: Vec<(String, usize)>,
    rendered: HashSet<String>,
}

impl Resolver<'_, '_> {
    /// Resolves a whole file in this frame, with all that it extends.
    pub(super) fn template(&mut self, nodes: &[syntax::Node]) -> Vec<Node> {
        let outer = std::mem::take(&mut self.blocks);
        let mut out = Vec::with_capacity(nodes.len());
        self.derived(nodes, &mut out);
        let Blocks { versions, rendered, .. } = std::mem::replace(&mut self.blocks, outer);
        let mut known: Vec<&str> = rendered.iter().map(String::as_str).collect();
        known.sort_unstable();
        // With one version only, it overrides nothing. Otherwise a block round it was overridden.
        for (name, versions) in versions
            .iter()
            .filter(|(name, _)| !rendered.contains(*name) && self.variables.incomplete.is_none())
        {
            if let [only] = &versions[..]
                && nodes
                    .iter()
                    .any(|node| matches!(node, syntax::Node::Block(block) if Rc::ptr_eq(block, only)))
            {
                let message = format!("no template that this one extends has the block `{name}`");
                self.loader.report.raise(
                    Code::DroppedText,
                    only.name.span,
                    message,
                    Help::hint(name, known.iter().copied()),
                );
            }
        }
        out
    }

    fn derived(&mut self, nodes: &[syntax::Node], out: &mut Vec<Node>) {
        self.register(nodes, true);
        let mut parent = None;
        for node in nodes {
            match (node, parent) {
                (syntax::Node::Extends(tag), None) => parent = Some(tag),
                (_, None) => self.node(node, out),
                (syntax::Node::Block(_), Some(_)) => {}
                (_, Some(_)) => self.without_output(node, true, out),
            }
        }
        if let Some(tag) = parent {
            self.enter(tag, out, |resolver, document, body| resolver.derived(&document.nodes, body));
        }
    }

    /// Notes the blocks in `nodes`, and the macros at a file's top, which may be called before they stand.
    fn register(&mut self, nodes: &[syntax::Node], is_top: bool) {
        for node in nodes {
            if let syntax::Node::Macro(definition) = node
                && is_top
                && self.lookup(&definition.name.text).is_none()
            {
                self.define(&definition.name, Binding::Macro(definition.clone(), self.frame));
            }
            if let syntax::Node::Block(block) = node {
                let versions = self.blocks.versions.entry(block.name.text.clone()).or_default();
                let twin = versions
                    .last()
                    .filter(|other| other.span.file == block.span.file)
                    .map(|other| other.name.span);
                versions.push(block.clone());
                if let Some(twin) = twin {
                    let message = format!("the block `{}` is defined twice", block.name.text);
                    self.fail(
                        Problem::new(Code::Syntax, block.name.span, message, "rename one")
                            .see(twin, "first defined here"),
                    );
                }
            }
            for inner in node.children() {
                self.register(inner, false);
            }
        }
    }

    /// Resolves `node` for the names that it defines. With `warns`, text that it would print is reported.
    fn without_output(&mut self, node: &syntax::Node, warns: bool, out: &mut Vec<Node>) {
        let mut resolved = Vec::new();
        self.node(node, &mut resolved);
        if let Some(span) = self.silence(&mut resolved).filter(|_| warns) {
            let message = "this is outside every block of a template that extends another, so the model will not see it";
            self.loader.report.raise(
                Code::DroppedText,
                span,
                message,
                "move it into a `{% block %}`, or make it a `{# comment #}`",
            );
        }
        out.extend(resolved);
    }

    /// Keeps only what sets a local, and returns the place of the first output that is dropped.
    fn silence(&self, nodes: &mut Vec<Node>) -> Option<Span> {
        let mut dropped = None;
        nodes.retain_mut(|node| {
            let (keep, output) = match node {
                Node::Set { .. } | Node::Exhaustive { .. } => (true, None),
                Node::If { branches, otherwise, .. } => {
                    let bodies = branches.iter_mut().map(|branch| &mut branch.body).chain([otherwise]);
                    (true, bodies.filter_map(|body| self.silence(body)).min())
                }
                Node::Included { body, .. } => (true, self.silence(body)),
                Node::Text(span) => {
                    let visible = self.loader.sources.text(*span).trim_start().len();
                    (false, (visible > 0).then(|| span.at(span.end as usize - visible..span.end as usize)))
                }
                Node::Print(expr) => (false, Some(expr.span)),
                Node::For(each) => (false, Some(each.list.span)),
                Node::Filter { body, .. } => (false, self.silence(body)),
                Node::Message { span, .. }
                | Node::Cache(span)
                | Node::History { span, .. }
                | Node::Priority { span, .. } => (false, Some(*span)),
                Node::Media(media) => (false, Some(media.span)),
            };
            dropped = dropped.or(output);
            keep
        });
        dropped
    }

    /// The version of the block `name` at `level`, where 0 is the most derived.
    pub(super) fn inherited(&mut self, name: &str, level: usize, span: Span) -> Checked<Vec<Node>> {
        let Some(block) = self.blocks.versions.get(name).and_then(|versions| versions.get(level)).cloned()
        else {
            return self.invalid(
                span,
                &format!("no template that this one extends has the block `{name}`"),
                "remove `super()`",
            );
        };
        self.blocks.rendered.insert(name.to_owned());
        self.blocks.open.push((name.to_owned(), level));
        let body = self.expand(&block, span, Some(self.frame), |_, _| {});
        self.blocks.open.pop();
        body
    }

    /// `super()`
    pub(super) fn parent_block(&mut self, span: Span) -> Checked<Vec<Node>> {
        match self.blocks.open.last().cloned() {
            Some((name, level)) => self.inherited(&name, level + 1, span),
            None => {
                self.invalid(span, "`super()` has a value only inside a block", "move it into `{% block %}`")
            }
        }
    }

    pub(super) fn include(&mut self, tag: &Include, out: &mut Vec<Node>) {
        let local = |argument: &Argument| {
            let value = self.expr(&argument.value);
            ExprKind::Local(self.keep(value, out))
        };
        let values: Vec<ExprKind> = tag.arguments.iter().map(local).collect();
        self.nested(|resolver| {
            for (at, (argument, value)) in tag.arguments.iter().zip(values).enumerate() {
                match &argument.name {
                    Some(name) => resolver.define(name, Binding::Value(value)),
                    None if at == 0 => resolver.current().context = Some(value),
                    None => {
                        _ = resolver.invalid::<()>(
                            argument.value.span,
                            "a partial takes one context",
                            "write `name=value` for the others",
                        )
                    }
                }
            }
            resolver.enter(tag, out, |resolver, document, body| *body = resolver.template(&document.nodes));
        });
    }

    pub(super) fn import(&mut self, file: &Include, imported: &Imported, out: &mut Vec<Node>) {
        // An imported file's blocks override nothing, even where it is also the file that is extended.
        let outer = std::mem::take(&mut self.blocks);
        let module = self.in_frame(None, |resolver| {
            resolver.enter(file, out, |resolver, document, body| {
                resolver.register(&document.nodes, true);
                for node in &document.nodes {
                    resolver.without_output(node, false, body);
                }
            });
            resolver.frame
        });
        self.blocks = outer;
        match imported {
            Imported::Module(name) => self.define(name, Binding::Module(module)),
            Imported::Names(aliases) => {
                for each in aliases {
                    let binding = self
                        .member(module, &each.name)
                        .unwrap_or_else(|error| Binding::Value(ExprKind::Error(error)));
                    self.define(&each.alias, binding);
                }
            }
        }
    }

    /// What the imported file with the frame `module` calls `name`.
    pub(super) fn member(&mut self, module: usize, name: &syntax::Name) -> Checked<Binding> {
        if let Some(definition) = self.frames[module].defined_at.get(&name.text) {
            self.variables.note_link(name.span, *definition);
        }
        let defined = &self.frames[module].names;
        match (defined.get(&name.text), self.variables.incomplete) {
            (Some(Binding::Local(local)), _) => Ok(Binding::Value(ExprKind::Local(*local))),
            (Some(binding), _) => Ok(binding.clone()),
            (None, Some(earlier)) => Err(earlier),
            (None, None) => {
                let mut known: Vec<&str> = defined.keys().map(String::as_str).collect();
                known.sort_unstable();
                let help = Help::hint(&name.text, known.into_iter());
                self.invalid(name.span, &format!("the imported file does not define `{}`", name.text), help)
            }
        }
    }

    /// Adds what `resolve` makes of the file that `tag` names.
    fn enter(
        &mut self,
        tag: &Include,
        out: &mut Vec<Node>,
        resolve: impl FnOnce(&mut Self, &Document, &mut Vec<Node>),
    ) {
        let Some(document) = self.templates.partial(tag) else { return };
        self.variables.note_link(tag.span, document.body.at(0..0));
        if !document.frontmatter.entries().is_empty() {
            self.variables.partials.insert(document.body, document.clone());
        }
        // Outside a macro, the file was counted before anything was expanded.
        if !self.calls.is_empty() && self.spend(document.body, tag.span).is_err() {
            return;
        }
        let mut body = Vec::new();
        self.chain.push(tag.span);
        if self.chain.len() > 2 * prompt_core::limits::NESTING {
            self.fail(Problem::too_deep(tag.span, "includes and macros"));
        } else {
            resolve(self, &document, &mut body);
        }
        self.chain.pop();
        out.push(Node::Included { tag: tag.span, indent: tag.indent, body });
    }
}
