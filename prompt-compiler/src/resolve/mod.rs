//! Puts partials in place, and resolves every name to a variable, a loop or a build-time value.

mod names;

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use prompt_core::limits;

use crate::config::Config;
use crate::diagnostics::Code;
use crate::diagnostics::Problem;
use crate::discover::plan::Kind;
use crate::expand::document::Document;
use crate::formats::Data;
use crate::loader::Session;
use crate::source::Span;
use crate::syntax::{Loop, Node};
use crate::types::Declaration;

pub(crate) use crate::expand::includes::Includes;

/// A name, its place, and the include tags that lead there.
type Mention = (String, Span, Vec<Span>);

/// The variables of one prompt, over all its editions: first the declared, then the inferred.
#[derive(Default)]
pub(crate) struct Variables {
    pub all: Vec<Variable>,
    positions: HashMap<String, usize>,
    /// Where they are declared. `None` means that they are inferred.
    pub declared_at: Option<Span>,
    /// The first use in each file of each name that is not declared.
    pub undeclared: Vec<Mention>,
    mentioned: HashSet<(u32, String)>,
    pub single_braces: Vec<Mention>,
    /// GitHub Actions expressions that stay text, by their context.
    pub actions: Vec<Mention>,
    /// The included files that declare variables, by their body.
    pub declaring_partials: HashMap<Span, Rc<Document>>,
    /// Some text could not be read, so a variable may be used after all.
    pub incomplete: bool,
    /// The paths of the files that the prompt is made of.
    pub sources: Vec<String>,
}

pub(crate) struct Variable {
    pub declaration: Declaration,
    pub is_declared: bool,
    pub used: bool,
    /// Filled in at build time, in at least one edition.
    pub bound: bool,
}

impl Variables {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    pub fn add(&mut self, declaration: Declaration, is_declared: bool) -> usize {
        self.positions.insert(declaration.name.clone(), self.all.len());
        self.all.push(Variable { declaration, is_declared, used: false, bound: false });
        self.all.len() - 1
    }
}

/// What is known of a prompt at build time.
pub(crate) struct Fixed<'f> {
    pub id: &'f str,
    pub name: &'f str,
    pub kind: Kind,
    /// The variables in `bind` that the frontmatter has values for.
    pub bound: Vec<(&'f str, &'f Data)>,
}

pub(crate) struct Composer<'c, 's> {
    session: &'c mut Session<'s>,
    config: &'c Config,
    includes: &'c mut Includes,
    variables: &'c mut Variables,
    fixed: Fixed<'c>,
    /// The name of each enclosing loop's item; `None` for `{{#each}}`.
    loops: Vec<Option<String>>,
    chain: Vec<Span>,
    blocks: usize,
    bytes: usize,
    pub tests_model: bool,
}

impl<'c, 's> Composer<'c, 's> {
    pub fn new(
        session: &'c mut Session<'s>,
        config: &'c Config,
        includes: &'c mut Includes,
        variables: &'c mut Variables,
        fixed: Fixed<'c>,
    ) -> Self {
        for (name, _) in &fixed.bound {
            variables.position(name).inspect(|index| variables.all[*index].bound = true);
        }
        Self {
            session,
            config,
            includes,
            variables,
            fixed,
            loops: Vec::new(),
            chain: Vec::new(),
            blocks: 0,
            bytes: 0,
            tests_model: false,
        }
    }

    pub fn compose(&mut self, document: &Document) -> Vec<Node> {
        let extent = self.includes.resolve(self.session, self.config, document, &mut Vec::new());
        self.variables.sources.push(self.session.sources.path(document.body).to_owned());
        self.includes.paths(document.body, &mut self.variables.sources);
        self.variables.incomplete |= extent.damaged;
        self.session.report.errors += usize::from(extent.damaged);
        self.bytes = self.bytes.saturating_add(extent.bytes);
        if self.bytes <= limits::COMPOSED_BYTES {
            return self.nodes(&document.nodes);
        }
        if extent.bytes > limits::FILE_BYTES {
            let message =
                format!("with its includes, this prompt is larger than {} MiB", limits::COMPOSED_BYTES >> 20);
            self.session.report.raise(Code::Limit, document.body, message, "include less, or fewer times");
        } else if self.bytes - extent.bytes <= limits::COMPOSED_BYTES {
            self.session.report.raise(
                Code::Limit,
                document.body,
                format!("with the suffix, `{}` is too large", self.fixed.id),
                "include less",
            );
        }
        self.variables.incomplete = true;
        Vec::new()
    }

    fn raise(&mut self, problem: Problem) {
        self.session.report.add(problem.through(&self.chain));
    }

    fn nodes(&mut self, nodes: &[Node]) -> Vec<Node> {
        let mut composed = Vec::with_capacity(nodes.len());
        for node in nodes {
            if let Some(node) = self.node(node) {
                composed.push(node);
            }
        }
        composed
    }

    /// The body of a block. Each file is within the limit, but together they may not be.
    fn block(&mut self, nodes: &[Node]) -> Vec<Node> {
        if let Some(tag) = self.chain.last().filter(|_| self.blocks >= limits::NESTING) {
            self.session.report.add(Problem::too_deep(*tag, "blocks"));
            self.variables.incomplete = true;
            return Vec::new();
        }
        self.blocks += 1;
        let composed = self.nodes(nodes);
        self.blocks -= 1;
        composed
    }

    fn node(&mut self, node: &Node) -> Option<Node> {
        Some(match node {
            Node::Text(_) | Node::Cache(_) | Node::Included(..) => node.clone(),
            Node::Print(expr) => Node::Print(self.expr(expr)),
            Node::Brace(span) => self.brace(*span),
            Node::Actions(_, context, expr) if self.declares(context) => Node::Print(self.expr(expr)),
            Node::Actions(span, context, _) => {
                self.variables.actions.push((context.clone(), *span, self.chain.clone()));
                Node::Text(*span)
            }
            Node::If(branches, otherwise) => Node::If(
                branches.iter().map(|(test, body)| (self.expr(test), self.block(body))).collect(),
                self.block(otherwise),
            ),
            Node::For(each) => {
                let list = self.expr(&each.list);
                self.loops.push(each.name.clone());
                let body = self.block(&each.body);
                self.loops.pop();
                Node::For(Box::new(Loop { name: None, list, body, otherwise: self.block(&each.otherwise) }))
            }
            Node::Filter(filters, body) => Node::Filter(filters.clone(), self.block(body)),
            Node::Message(span, role, body) => Node::Message(*span, *role, self.block(body)),
            Node::Include(tag) => {
                let partial = self.includes.partials.get(&tag.span)?.clone();
                if partial.frontmatter.get("variables").is_some() {
                    self.variables.declaring_partials.insert(partial.body, partial.clone());
                }
                self.chain.push(tag.span);
                let body = self.nodes(&partial.nodes);
                self.chain.pop();
                Node::Included(tag.span, body)
            }
        })
    }
}
