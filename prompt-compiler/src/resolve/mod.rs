//! Turns a syntax tree into a resolved one: puts partials in place, and finds what each name refers to.
//!
//! It knows no types. A name that refers to nothing becomes an error node.

mod calls;
mod expr;
mod names;
mod tree;
mod variables;

use prompt_core::limits;

pub(crate) use self::tree::{Branch, Call, Expr, ExprKind, FieldName, Loop, Node};
pub(crate) use self::variables::{Mention, Variable, Variables};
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
    /// The variables in `bind` that the frontmatter has values for.
    pub bound: Vec<(&'f str, &'f Data)>,
}

pub(crate) struct Resolver<'r, 's> {
    loader: &'r mut Loader<'s>,
    config: &'r Config,
    templates: &'r Templates<'r>,
    variables: &'r mut Variables,
    fixed: Fixed<'r>,
    loops: Vec<LoopScope>,
    /// The include tags that lead here, outermost first.
    chain: Vec<Span>,
    blocks: usize,
    bytes: usize,
    pub tests_model: bool,
}

struct LoopScope {
    item: Option<String>,
    /// Whether bare names are the item's fields.
    is_context: bool,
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
            loops: Vec::new(),
            chain: Vec::new(),
            blocks: 0,
            bytes: 0,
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
            return self.nodes(&document.nodes);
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

    fn nodes(&mut self, nodes: &[syntax::Node]) -> Vec<Node> {
        let mut resolved = Vec::with_capacity(nodes.len());
        for node in nodes {
            resolved.extend(self.node(node));
        }
        resolved
    }

    /// The body of a block. Each file is within the limit, but together they may not be.
    fn block(&mut self, nodes: &[syntax::Node]) -> Vec<Node> {
        if let Some(tag) = self.chain.last().filter(|_| self.blocks >= limits::NESTING) {
            self.variables.incomplete = Some(self.loader.report.fail(Problem::too_deep(*tag, "blocks")));
            return Vec::new();
        }
        self.blocks += 1;
        let resolved = self.nodes(nodes);
        self.blocks -= 1;
        resolved
    }

    fn node(&mut self, node: &syntax::Node) -> Option<Node> {
        Some(match node {
            syntax::Node::Text(span) => Node::Text(*span),
            syntax::Node::Cache(span) => Node::Cache(*span),
            syntax::Node::Print(expr) => Node::Print(self.expr(expr)),
            syntax::Node::Brace(span) => self.brace(*span),
            syntax::Node::Actions { context, expr, .. } if self.declares(context) => {
                Node::Print(self.expr(expr))
            }
            syntax::Node::Actions { span, context, .. } => {
                self.variables.actions.push(self.mention(context.clone(), *span));
                Node::Text(*span)
            }
            syntax::Node::If { branches, otherwise } => {
                let branch = |branch: &syntax::Branch| Branch {
                    test: self.expr(&branch.test),
                    body: self.block(&branch.body),
                };
                Node::If { branches: branches.iter().map(branch).collect(), otherwise: self.block(otherwise) }
            }
            syntax::Node::For(each) => Node::For(Box::new(self.each(each))),
            syntax::Node::Filter { calls, body } => {
                let calls = calls.iter().filter_map(|call| self.block_filter(call).ok()?).collect();
                Node::Filter { calls, body: self.block(body) }
            }
            syntax::Node::Message { span, role, body } => {
                Node::Message { span: *span, role: *role, body: self.block(body) }
            }
            syntax::Node::Include(tag) => self.include(tag)?,
            // Its names cannot be resolved without the loop or test that failed to parse.
            syntax::Node::Error { reported, .. } => {
                self.variables.incomplete = Some(*reported);
                return None;
            }
        })
    }

    fn each(&mut self, each: &syntax::Loop) -> Loop {
        let list = self.expr(&each.list);
        let item = each.item.as_ref().map(|item| prompt_core::names::normalize(&item.text));
        self.loops.push(LoopScope { item, is_context: each.is_context });
        let body = self.block(&each.body);
        self.loops.pop();
        Loop { list, body, otherwise: self.block(&each.otherwise) }
    }

    fn include(&mut self, tag: &syntax::Include) -> Option<Node> {
        let partial = self.templates.partial(tag)?;
        if partial.frontmatter.get("variables").is_some() {
            self.variables.declaring_partials.insert(partial.body, partial.clone());
        }
        self.chain.push(tag.span);
        let body = self.nodes(&partial.nodes);
        self.chain.pop();
        Some(Node::Included { tag: tag.span, indent: tag.indent, body })
    }
}
