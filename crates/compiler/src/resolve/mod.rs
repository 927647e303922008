//! Turns a syntax tree into a resolved one: puts partials and macros in place, and finds what each name refers to.
//!
//! It knows no types. A name that refers to nothing becomes an error node.

mod calls;
mod control;
mod expr;
mod files;
mod macros;
mod names;
mod scope;
mod tree;
mod typing;
mod variables;

use std::cell::Cell;
use std::rc::Rc;

use prompt_core::limits;

use self::files::Blocks;
use self::scope::{Binding, Frame};

pub(crate) use self::names::{LOOP_VALUES, SUBTRACT};
pub(crate) use self::tree::{
    Branch, Call, Expr, ExprKind, FieldName, IfForm, Loop, LoopKind, Merge, Method, Node,
};

pub(crate) use self::variables::{Mention, Site, Variable, Variables};
use crate::config::Config;
use crate::diagnostics::{Code, Problem, Reported};
use crate::discover::plan::Kind;
use crate::expand::{Document, Extent, Templates};
use crate::formats::Data;
use crate::loader::Loader;
use crate::source::Span;
use crate::syntax;

/// What is known of a prompt at build time.
pub(crate) struct Fixed<'f> {
    pub id: &'f str,
    pub name: &'f str,
    pub kind: Kind,
    /// Whether its files override a prompt that is already built, and so can add no variable.
    pub is_override: bool,
    /// What `REPLY_FORMAT` describes.
    pub reply: Option<&'f crate::reply::ReplyType>,
    /// The reply's type has an error, so `REPLY_FORMAT` needs none of its own.
    pub reply_error: Option<Reported>,
    /// The variables in `bind` that the frontmatter has values for.
    pub bound: Vec<(&'f str, &'f Data)>,
}

pub(crate) struct Resolver<'r, 's> {
    loader: &'r mut Loader<'s>,
    config: &'r Config,
    templates: &'r Templates<'r>,
    variables: &'r mut Variables,
    fixed: Fixed<'r>,
    frames: Vec<Frame>,
    /// The position of the current one.
    frame: usize,
    /// How many loops enclose this point, in any frame.
    loops: usize,
    /// The depths of those whose `@key` has been read.
    keyed_loops: std::collections::HashSet<usize>,
    /// For each local, the `if`s that have set it since it was last read.
    unread_merges: Vec<Vec<Rc<Cell<bool>>>>,
    blocks: Blocks,
    /// The macros and blocks being expanded.
    calls: Vec<Rc<syntax::Macro>>,
    /// The includes and calls that lead here, outermost first.
    chain: Vec<Span>,
    /// How many blocks, calls and operands round a call enclose this point.
    depth: usize,
    operand_depth: usize,
    pub bytes: usize,
    /// Nodes and expressions.
    pub parts: usize,
    expansions: usize,
    too_large: Option<Reported>,
    pub tests_model: bool,
}

impl<'r, 's> Resolver<'r, 's> {
    pub fn new(
        loader: &'r mut Loader<'s>,
        config: &'r Config,
        templates: &'r Templates<'r>,
        variables: &'r mut Variables,
        fixed: Fixed<'r>,
    ) -> Self {
        for (name, _) in &fixed.bound {
            if let Some(index) = variables.position(name) {
                variables.all[index].bound = true;
            }
        }
        Self {
            loader,
            config,
            templates,
            variables,
            fixed,
            frames: Vec::new(),
            frame: 0,
            loops: 0,
            keyed_loops: std::collections::HashSet::new(),
            unread_merges: Vec::new(),
            blocks: Blocks::default(),
            calls: Vec::new(),
            chain: Vec::new(),
            depth: 0,
            operand_depth: 0,
            bytes: 0,
            parts: 0,
            expansions: 0,
            too_large: None,
            tests_model: false,
        }
    }

    /// `extent` is that of `document` with its includes.
    pub fn document(&mut self, document: &Document, extent: Extent) -> Vec<Node> {
        self.variables.sources.push(self.loader.sources.path(document.body).to_owned());
        self.templates.included_paths(document.body, &mut self.variables.sources);
        self.variables.incomplete = self.variables.incomplete.or(extent.error);
        let was_within = self.bytes <= limits::COMPOSED_BYTES;
        self.bytes = self.bytes.saturating_add(extent.bytes);
        if self.bytes <= limits::COMPOSED_BYTES {
            let nodes = self.in_frame(None, |resolver| resolver.template(&document.nodes));
            // Half of a prompt that is too large would only slow the later stages.
            return if self.too_large.is_some() { Vec::new() } else { nodes };
        }
        if extent.bytes > limits::FILE_BYTES {
            let message =
                format!("with its includes, this prompt is larger than {} MiB", limits::COMPOSED_BYTES >> 20);
            self.fail(Problem::new(Code::Limit, document.body, message, "include less, or fewer times"));
        } else if was_within {
            let message = format!("with the suffix, `{}` is too large", self.fixed.id);
            self.fail(Problem::new(Code::Limit, document.body, message, "include less"));
        }
        Vec::new()
    }

    /// Reports an error that leaves part of the template unread.
    fn fail(&mut self, problem: Problem) -> Reported {
        let reported = self.loader.report.fail(problem.through(&self.chain));
        self.variables.incomplete = Some(reported);
        reported
    }

    fn mention(&self, name: String, span: Span) -> Mention {
        Mention { name, span, chain: self.chain.clone() }
    }

    fn extend(&mut self, nodes: &[syntax::Node], out: &mut Vec<Node>) {
        for node in nodes {
            self.node(node, out);
        }
    }

    /// The body of a block.
    fn block(&mut self, nodes: &[syntax::Node]) -> Vec<Node> {
        if let Some(span) = self.chain.last().copied() {
            return self.deeper(span, |resolver, out| resolver.extend(nodes, out));
        }
        // Outside any include or call, the parser has bounded the depth.
        let mut out = Vec::with_capacity(nodes.len());
        self.depth += 1;
        self.extend(nodes, &mut out);
        self.depth -= 1;
        out
    }

    /// What `resolve` adds, one level further in. `span` is to blame if that is too deep.
    fn deeper(&mut self, span: Span, resolve: impl FnOnce(&mut Self, &mut Vec<Node>)) -> Vec<Node> {
        let mut out = Vec::new();
        if self.depth + self.operand_depth >= limits::NESTING {
            let error =
                self.too_large.unwrap_or_else(|| self.loader.report.fail(Problem::too_deep(span, "blocks")));
            (self.too_large, self.variables.incomplete) = (Some(error), Some(error));
        } else {
            self.depth += 1;
            resolve(self, &mut out);
            self.depth -= 1;
        }
        out
    }

    /// A variable that declares no type takes `media` from this use.
    fn media(&mut self, written: &syntax::Expr) -> Node {
        let media = self.expr(written);
        if let ExprKind::Variable(index) = media.kind {
            let declaration = &mut self.variables.all[index].declaration;
            if !self.config.types.contains_key(&declaration.name) {
                declaration.ty.get_or_insert_with(prompt_core::program::types::Type::media);
            }
        }
        Node::Media(media)
    }

    fn node(&mut self, node: &syntax::Node, out: &mut Vec<Node>) {
        self.parts += 1;
        if let Some(outermost) = self.chain.first().filter(|_| self.parts > limits::PARTS) {
            let message = format!(
                "with its includes and macros, this prompt has more than {} tags, and names in them",
                limits::PARTS
            );
            let problem = Problem::new(Code::Limit, *outermost, message, "include less, or use a loop");
            self.too_large = self.too_large.or_else(|| Some(self.loader.report.fail(problem)));
            self.variables.incomplete = self.too_large;
            return;
        }
        match node {
            syntax::Node::Text(span) => out.push(Node::Text(*span)),
            syntax::Node::Cache(span) => out.push(Node::Cache(*span)),
            syntax::Node::History { span, priority } => out.push(Node::History {
                span: *span,
                priority: priority.as_ref().map(|level| self.expr(level)),
            }),
            syntax::Node::Priority { span, level, body } => {
                let level = self.expr(level);
                out.push(Node::Priority {
                    span: *span,
                    level,
                    body: self.nested(|resolver| resolver.block(body)),
                });
            }
            syntax::Node::Media(media) => out.push(self.media(media)),
            syntax::Node::Print(expr) => self.print(expr, out),
            syntax::Node::Brace(span) => out.push(self.brace(*span)),
            syntax::Node::Actions { context, expr, .. } if self.declares(context) => self.print(expr, out),
            syntax::Node::Actions { span, context, .. } => {
                self.variables.actions.push(self.mention(context.clone(), *span));
                out.push(Node::Text(*span));
            }
            syntax::Node::If { branches, otherwise } => self.conditions(branches, otherwise, out),
            syntax::Node::Match { span, subject, arms } => self.arms(*span, subject, arms, out),
            syntax::Node::For(each) => out.push(Node::For(Box::new(self.each(each)))),
            syntax::Node::With(with) => self.with(with, out),
            syntax::Node::Filter { calls, body } => {
                let calls = calls.iter().filter_map(|call| self.block_filter(call).ok()?).collect();
                out.push(Node::Filter { calls, body: self.nested(|resolver| resolver.block(body)) });
            }
            syntax::Node::Message { span, role, body } => {
                out.push(Node::Message { span: *span, role: *role, body: self.block(body) })
            }
            syntax::Node::Set { name, value } => {
                let value = self.expr(value);
                self.set(name, value, out);
            }
            syntax::Node::Capture { name, body } => {
                let kind = ExprKind::Block(self.nested(|resolver| resolver.block(body)));
                self.set(name, Expr { span: name.span, kind }, out);
            }
            syntax::Node::Macro(definition) => {
                self.define(&definition.name, Binding::Macro(definition.clone(), self.frame))
            }
            syntax::Node::Block(block) => {
                out.extend(self.inherited(&block.name.text, 0, block.name.span).unwrap_or_default())
            }
            syntax::Node::Typing(typing) => self.typing(typing, out),
            syntax::Node::Include(tag) => self.include(tag, out),
            syntax::Node::Import { file, names } => self.import(file, names, out),
            syntax::Node::Extends(tag) => {
                let help =
                    "a template extends one other, at its top; choose text with `{% if %}` inside a block";
                self.fail(Problem::new(Code::Syntax, tag.span, "`extends` cannot stand here", help));
            }
            // Its names cannot be resolved without the loop or test that failed to parse.
            syntax::Node::Error { reported, .. } => self.variables.incomplete = Some(*reported),
        }
    }
}
