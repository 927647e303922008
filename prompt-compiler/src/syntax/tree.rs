//! The syntax tree.

use prompt_core::value::scalar::Comparison;
use prompt_core::{Role, Value};

use crate::diagnostics::Reported;
use crate::source::Span;

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Text(Span),
    Print(Expr),
    /// `{name}`: a placeholder or text, depending on what the prompt declares.
    Brace(Span),
    /// `{{ context… }}` after a `$`: GitHub's text unless the prompt declares the context's name.
    Actions {
        span: Span,
        context: String,
        expr: Expr,
    },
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
    Include(Include),
    /// A tag with a mistake and, if it opens a block, what that holds.
    Error {
        reported: Reported,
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
    pub item: Option<Name>,
    /// Whether it is `{{#each}}`, where bare names are the item's fields.
    pub is_context: bool,
    pub list: Expr,
    pub body: Vec<Node>,
    pub otherwise: Vec<Node>,
}

#[derive(Clone, Debug)]
pub(crate) struct Include {
    pub span: Span,
    pub path: String,
    /// Whether it is Handlebars' `{{> path}}`.
    pub is_partial: bool,
    /// The indentation of a partial that stands alone on its line.
    pub indent: Option<Span>,
}

/// A name as written.
#[derive(Clone, Debug)]
pub(crate) struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub(crate) struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub(crate) enum ExprKind {
    Literal(Value<'static>),
    Name(String),
    /// `this`, or that many `../` above it. `usize::MAX` is `@root`.
    Context(usize),
    /// `@index` and its like, that many loops out.
    LoopData(usize, Name),
    /// `a.b`
    Field(Box<Expr>, Name),
    /// `a[b]`
    Index(Box<Expr>, Box<Expr>),
    /// `f(a)`
    Call(Box<Call>),
    /// `(f a)`
    Helper(Box<Call>),
    /// `a.f()`
    Method(Box<Expr>, Box<Call>),
    /// `a | f`
    Filter(Box<Expr>, Box<Call>),
    /// `a is f`
    Test(Box<Expr>, Box<Call>),
    Not(Box<Expr>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Compare(Box<Expr>, Comparison, Box<Expr>),
    In(Box<Expr>, Box<Expr>),
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    /// The name with its arguments.
    pub span: Span,
    pub name: Name,
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug)]
pub(crate) struct Argument {
    pub name: Option<Name>,
    pub value: Expr,
}

impl Node {
    /// The lists of nodes directly inside this one.
    pub fn children(&self) -> Vec<&[Self]> {
        match self {
            Self::If { branches, otherwise } => {
                branches.iter().map(|branch| &branch.body[..]).chain([&otherwise[..]]).collect()
            }
            Self::For(each) => vec![&each.body, &each.otherwise],
            Self::Filter { body, .. } | Self::Message { body, .. } | Self::Error { body, .. } => vec![body],
            Self::Text(_)
            | Self::Print(_)
            | Self::Brace(_)
            | Self::Actions { .. }
            | Self::Cache(_)
            | Self::Include(_) => Vec::new(),
        }
    }
}

impl Expr {
    pub fn literal(&self) -> Option<&Value<'static>> {
        if let ExprKind::Literal(value) = &self.kind { Some(value) } else { None }
    }

    /// An expression that starts with this one and ends at `end`.
    pub(super) fn wrap(self, end: Span, make: impl FnOnce(Box<Self>) -> ExprKind) -> Self {
        Self { span: self.span.to(end), kind: make(Box::new(self)) }
    }

    pub(super) fn negated(self) -> Self {
        let span = self.span;
        self.wrap(span, ExprKind::Not)
    }
}
