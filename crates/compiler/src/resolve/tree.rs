//! The resolved tree. Partials, macros and inherited blocks are in place, and every name has become what it refers to.

use std::cell::Cell;
use std::rc::Rc;

use prompt_core::program::LoopValue;
use prompt_core::value::operation::Op;
use prompt_core::value::scalar::Comparison;
use prompt_core::{Role, Value};

use crate::builtins::{Builtin, Operation};
use crate::diagnostics::{Problem, Reported};
use crate::source::Span;
use crate::syntax::Pattern;

#[derive(Clone, Debug)]
pub(crate) enum Node {
    Text(Span),
    Print(Expr),
    If {
        branches: Vec<Branch>,
        otherwise: Vec<Node>,
        merges: Vec<Merge>,
        form: IfForm,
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
    History {
        span: Span,
        priority: Option<Expr>,
    },
    /// A block that a request may drop to fit its budget.
    Priority {
        span: Span,
        level: Expr,
        body: Vec<Node>,
    },
    Media(Expr),
    /// Gives a local its value. Each has a number, which no other in the prompt's file has.
    Set {
        local: usize,
        value: Expr,
    },
    /// That a `match` has a pattern for every value, or with `is_open`, an `else` for the rest.
    Exhaustive {
        span: Span,
        subject: Expr,
        patterns: Vec<Pattern>,
        is_open: bool,
    },
    /// What the tag at `tag` stands for.
    Included {
        tag: Span,
        indent: Option<Span>,
        body: Vec<Node>,
    },
}

/// How an `if` was written, so that `promptc test` can name its branches.
#[derive(Clone, Debug)]
pub(crate) enum IfForm {
    Plain,
    /// Its `otherwise` is no `else`, but the `if` that an `elif let` starts.
    ElifLet,
    /// A `match`, with a place in each `when`. Its last arm is its `otherwise`.
    Match(Vec<Span>),
}

#[derive(Clone, Debug)]
pub(crate) struct Branch {
    pub test: Expr,
    pub body: Vec<Node>,
}

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    pub list: Expr,
    pub kind: LoopKind,
    pub reads_key: bool,
    pub test: Option<Expr>,
    pub body: Vec<Node>,
    pub otherwise: Vec<Node>,
}

/// What a loop makes of a map.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LoopKind {
    /// `for key in map`
    Items,
    /// `for key, value in map`
    Entries,
    /// `{{#each map}}`, whose item is the value.
    Values,
}

/// A local that some branch of an `if` sets.
#[derive(Clone, Debug)]
pub(crate) struct Merge {
    pub local: usize,
    /// Whether anything after the `if` reads it. That is known only once the rest is resolved.
    pub is_read: Rc<Cell<bool>>,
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
    /// The key of the loop at this depth. Over a list, that is the index.
    Key {
        depth: usize,
        implies_map: bool,
    },
    Local(usize),
    Model,
    /// The text that the nodes write.
    Block(Vec<Node>),
    Conditional {
        test: Box<Expr>,
        value: Box<Expr>,
        otherwise: Box<Expr>,
    },
    Arithmetic(Box<Expr>, Op, Box<Expr>),
    Index(Box<Expr>, Box<Expr>),
    /// A bound that is left out is the literal `none`.
    Slice {
        of: Box<Expr>,
        from: Box<Expr>,
        to: Box<Expr>,
    },
    /// Whether the value matches.
    Matches(Box<Expr>, Box<Pattern>),
    /// The field with this name or position, of a value that matches.
    Payload(Box<Expr>, Box<Pattern>, String),
    Field(Box<Expr>, FieldName),
    /// A method with no arguments.
    Method(Box<Method>),
    /// In [`Method::builtin`], the value that it is called on.
    Receiver,
    /// One of `[functions]`.
    Function {
        name: String,
        path: String,
        arguments: Vec<Expr>,
    },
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

/// Whether `a.title()` is the built-in or a Rust method depends on the type of `a`.
#[derive(Clone, Debug)]
pub(crate) struct Method {
    pub input: Expr,
    pub name: String,
    /// What it means for any but a Rust type.
    pub builtin: Result<Expr, Problem>,
}

#[derive(Clone, Debug)]
pub(crate) struct FieldName {
    /// In snake case.
    pub name: String,
    pub written: String,
    /// Whether it was written as `a["b"]`.
    pub is_key: bool,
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
            Self::If { branches, otherwise, .. } => {
                branches.iter().map(|branch| &branch.body[..]).chain([&otherwise[..]]).collect()
            }
            Self::For(each) => vec![&each.body, &each.otherwise],
            // The second path is the one on which the block is dropped.
            Self::Priority { body, .. } => vec![body, &[]],
            Self::Filter { body, .. } | Self::Message { body, .. } | Self::Included { body, .. } => {
                vec![body]
            }
            Self::Text(_)
            | Self::Print(_)
            | Self::Cache(_)
            | Self::History { .. }
            | Self::Media(_)
            | Self::Set { .. }
            | Self::Exhaustive { .. } => Vec::new(),
        }
    }

    /// The nodes whose text a placeholder or a `set` takes, through any filters.
    pub fn captured(&self) -> Option<&[Self]> {
        let (Self::Print(expr) | Self::Set { value: expr, .. }) = self else { return None };
        let mut expr = expr;
        while let ExprKind::Builtin(input, _) = &expr.kind {
            expr = input;
        }
        if let ExprKind::Block(nodes) = &expr.kind { Some(nodes) } else { None }
    }
}

impl FieldName {
    pub fn new(written: &str) -> Self {
        Self { name: prompt_core::names::normalize(written), written: written.to_owned(), is_key: false }
    }

    /// The position that it spells, as in `pair.0`.
    pub fn position(&self) -> Option<i128> {
        self.written.parse().ok().filter(|_| !self.is_key)
    }
}

impl Expr {
    pub fn absent(span: Span) -> Self {
        Self { span, kind: ExprKind::Literal(Value::None) }
    }

    /// What `make` builds round this expression, at the same place.
    pub fn wrap(self, make: impl FnOnce(Box<Self>) -> ExprKind) -> Self {
        Self { span: self.span, kind: make(Box::new(self)) }
    }

    pub fn literal(&self) -> Option<&Value<'static>> {
        if let ExprKind::Literal(value) = &self.kind { Some(value) } else { None }
    }
}

impl Call {
    /// The fields that `map(attribute="a.b")` reads, outermost first.
    pub fn attribute_path(&self) -> Vec<FieldName> {
        let path = self.arguments.first().and_then(Expr::literal).and_then(Value::as_str);
        path.unwrap_or_default().splitn(prompt_core::limits::NESTING, '.').map(FieldName::new).collect()
    }
}
