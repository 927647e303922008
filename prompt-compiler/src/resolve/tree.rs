//! The resolved tree. Partials are in place, and every name has become what it refers to.

use prompt_core::program::LoopValue;
use prompt_core::value::scalar::Comparison;
use prompt_core::{Role, Value};

use crate::builtins::{Builtin, Operation};
use crate::diagnostics::Reported;
use crate::source::Span;

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Text(Span),
    Print(Expr),
    If {
        branches: Vec<Branch>,
        otherwise: Vec<Node>,
    },
    For(Box<Loop>),
    Filter {
        calls: Vec<Call>,
        body: Vec<Node>,
    },
    Message {
        span: Span,
        role: Role,
        body: Vec<Node>,
    },
    Cache(Span),
    /// What the tag at `tag` stands for.
    Included {
        tag: Span,
        indent: Option<Span>,
        body: Vec<Node>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Branch {
    pub test: Expr,
    pub body: Vec<Node>,
}

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub list: Expr,
    pub body: Vec<Node>,
    pub otherwise: Vec<Node>,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Literal(Value<'static>),
    /// A position in [`Variables`](super::Variables).
    Variable(usize),
    /// The item of the loop at this depth, counted from the outermost.
    Item(usize),
    Loop(usize, LoopValue),
    Model,
    Field(Box<Expr>, FieldName),
    /// A built-in, with its input.
    Builtin(Box<Expr>, Box<Call>),
    Defined(Box<Expr>),
    Not(Box<Expr>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Compare(Box<Expr>, Comparison, Box<Expr>),
    In(Box<Expr>, Box<Expr>),
    /// A name that is not declared. It is reported once all uses are known, with the likeliest fix.
    Undeclared,
    Error(Reported),
}

#[derive(Clone, Debug)]
pub(crate) struct FieldName {
    /// In snake case.
    pub name: String,
    pub written: String,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    pub span: Span,
    pub builtin: Builtin,
    pub operation: Operation,
    /// One for each parameter, with the defaults filled in.
    pub arguments: Vec<Expr>,
}

impl Node {
    /// The lists of nodes directly inside this one.
    pub fn children(&self) -> Vec<&[Self]> {
        match self {
            Self::If { branches, otherwise } => {
                branches.iter().map(|branch| &branch.body[..]).chain([&otherwise[..]]).collect()
            }
            Self::For(each) => vec![&each.body, &each.otherwise],
            Self::Filter { body, .. } | Self::Message { body, .. } | Self::Included { body, .. } => {
                vec![body]
            }
            Self::Text(_) | Self::Print(_) | Self::Cache(_) => Vec::new(),
        }
    }
}

impl Expr {
    pub fn literal(&self) -> Option<&Value<'static>> {
        if let ExprKind::Literal(value) = &self.kind { Some(value) } else { None }
    }
}
