//! Template text to a tree. Jinja and Handlebars spellings give the same nodes.

mod blocks;
mod expression;
mod handlebars;
mod jinja;
mod scan;
mod tokens;
mod whitespace;

use prompt_core::program::LoopValue;
use prompt_core::value::scalar::Comparison;
use prompt_core::{Role, Value};

use crate::diagnostics::Report;
use crate::source::Span;

pub(crate) use whitespace::Whitespace;

/// Parses the part of `source` that `span` covers, going on after each error.
pub(crate) fn parse(
    source: &str,
    span: Span,
    mode: Whitespace,
    handlebars: bool,
    report: &mut Report,
) -> Vec<Node> {
    let mut pieces = scan::scan(source, span, handlebars, report);
    whitespace::apply(source, &mut pieces, mode);
    blocks::nest(pieces, report)
}

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Text(Span),
    Print(Expr),
    /// `{name}`: a placeholder or text, depending on what the prompt declares.
    Brace(Span),
    /// `{{ context… }}` after a `$`: GitHub's text unless the prompt declares the context's name.
    Actions(Span, String, Expr),
    If(Vec<(Expr, Vec<Node>)>, Vec<Node>),
    For(Box<Loop>),
    Filter(Vec<FilterCall>, Vec<Node>),
    Message(Span, Role, Vec<Node>),
    Cache(Span),
    Include(Include),
    /// An include, once composition has put the partial in its place.
    Included(Span, Vec<Node>),
}

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    /// `None` for `{{#each}}`, where bare names are the item's fields.
    pub name: Option<String>,
    pub list: Expr,
    pub body: Vec<Node>,
    pub otherwise: Vec<Node>,
}

#[derive(Clone, Debug)]
pub(crate) struct Include {
    pub span: Span,
    pub path: String,
    /// Handlebars names a partial without its extension.
    pub guess_name: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Literal(Value<'static>),
    /// A name as written.
    Name(String),
    /// `this`, or that many `../` above it. `usize::MAX` is `@root`.
    Context(usize),
    /// `@index` and its like, that many loops out.
    LoopData(usize, LoopValue),
    Field(Box<Expr>, String),
    Filter(Box<Expr>, Box<FilterCall>),
    Defined(Box<Expr>),
    Not(Box<Expr>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Compare(Box<Expr>, Comparison, Box<Expr>),
    In(Box<Expr>, Box<Expr>),
    // Composition resolves names, contexts and loop data to the following.
    Variable(usize),
    Item(usize),
    Loop(usize, LoopValue),
    Model,
    /// Already reported.
    Invalid,
}

#[derive(Clone, Debug)]
pub(crate) struct FilterCall {
    pub span: Span,
    pub kind: FilterKind,
}

#[derive(Clone, Debug)]
pub(crate) enum FilterKind {
    Default(Expr),
    Join(String),
    Length,
    Json,
    Text(prompt_core::filters::Filter<String>),
}

/// What one pair of delimiters holds.
#[derive(Debug)]
enum Tag {
    /// A node that needs no closing tag.
    Leaf(Node),
    Open(Opener, &'static str),
    ElseIf(Expr),
    Else,
    Close(String),
    Raw,
    /// A comment, or a tag with an error.
    Nothing,
}

#[derive(Debug)]
enum Opener {
    If(Expr),
    For(Option<String>, Expr),
    Filter(Vec<FilterCall>),
    Message(Role),
    /// A block with an error, kept so that its closing tag is no second error.
    Invalid,
}

impl Node {
    /// The lists of nodes directly inside this one.
    pub fn children(&self) -> Vec<&[Self]> {
        match self {
            Self::If(branches, otherwise) => {
                branches.iter().map(|(_, body)| &body[..]).chain([&otherwise[..]]).collect()
            }
            Self::For(each) => vec![&each.body, &each.otherwise],
            Self::Filter(_, body) | Self::Message(_, _, body) | Self::Included(_, body) => vec![body],
            Self::Text(_)
            | Self::Print(_)
            | Self::Brace(_)
            | Self::Actions(..)
            | Self::Cache(_)
            | Self::Include(_) => Vec::new(),
        }
    }
}

impl Expr {
    fn wrap(self, end: Span, make: impl FnOnce(Box<Self>) -> ExprKind) -> Self {
        Self { span: self.span.to(end), kind: make(Box::new(self)) }
    }

    fn negated(self) -> Self {
        let span = self.span;
        self.wrap(span, ExprKind::Not)
    }
}
