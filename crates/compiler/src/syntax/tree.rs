//! The syntax tree.

use std::rc::Rc;

use prompt_core::value::operation::Op;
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
    History {
        span: Span,
        priority: Option<Expr>,
    },
    Priority {
        span: Span,
        level: Expr,
        body: Vec<Node>,
    },
    Media(Expr),
    Include(Include),
    Match {
        span: Span,
        subject: Expr,
        arms: Vec<Arm>,
    },
    Set {
        name: Name,
        value: Expr,
    },
    /// `{% set name %}…{% endset %}`
    Capture {
        name: Name,
        body: Vec<Node>,
    },
    With(Box<With>),
    Macro(Rc<Macro>),
    /// `{% block %}`, which is a macro with no parameters that is called where it stands.
    Block(Rc<Macro>),
    Extends(Include),
    Import {
        file: Include,
        names: Imported,
    },
    /// The place of an editor's cursor.
    Typing(Box<super::Typing>),
    /// A tag with a mistake and, if it opens a block, what that holds.
    Error {
        reported: Reported,
        body: Vec<Node>,
    },
}

#[derive(Clone, Debug)]
pub(crate) struct Branch {
    pub test: Expr,
    /// For `if let`, what `test` must match.
    pub pattern: Option<Pattern>,
    pub body: Vec<Node>,
}

#[derive(Clone, Debug)]
pub(crate) struct Loop {
    /// `key, value` in Jinja, and `|value key|` in Handlebars.
    pub names: Vec<Name>,
    /// Whether it is `{{#each}}`, where bare names are the item's fields.
    pub is_context: bool,
    pub list: Expr,
    /// `for … if test`
    pub test: Option<Expr>,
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
    /// A partial's context, and its named values.
    pub arguments: Vec<Argument>,
}

#[derive(Clone, Debug)]
pub(crate) struct Arm {
    /// Any one of them. `else` has none.
    pub patterns: Vec<Pattern>,
    pub body: Vec<Node>,
}

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub span: Span,
    pub kind: PatternKind,
}

#[derive(Clone, Debug)]
pub(crate) enum PatternKind {
    Wildcard,
    Literal(Value<'static>),
    Variant {
        path: Vec<String>,
        bindings: Vec<Binding>,
        /// How many fields it has, where they are all listed by position.
        arity: Option<usize>,
    },
}

/// A name for one field of a variant.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    /// Its name, or its position.
    pub field: String,
    pub name: Name,
    /// Whether one word is both, as in `Read { path }`.
    pub is_shorthand: bool,
}

/// Names that hold for one body.
#[derive(Clone, Debug)]
pub(crate) struct With {
    /// For `{{#with}}`: the value whose fields bare names are. The body is skipped if it is false.
    pub context: Option<Argument>,
    /// For `{% with %}`.
    pub values: Vec<Argument>,
    pub body: Vec<Node>,
    pub otherwise: Vec<Node>,
}

#[derive(Clone, Debug)]
pub(crate) struct Macro {
    /// From its opening tag to its closing one.
    pub span: Span,
    pub name: Name,
    pub params: Vec<Param>,
    pub body: Vec<Node>,
}

#[derive(Clone, Debug)]
pub(crate) struct Param {
    pub name: Name,
    pub default: Option<Expr>,
}

#[derive(Clone, Debug)]
pub(crate) enum Imported {
    /// `import "file" as name`
    Module(Name),
    /// `from "file" import name as alias`
    Names(Vec<Alias>),
}

#[derive(Clone, Debug)]
pub(crate) struct Alias {
    pub name: Name,
    pub alias: Name,
}

impl Include {
    pub(super) fn new(span: Span, path: String) -> Self {
        Self { span, path, is_partial: false, indent: None, arguments: Vec::new() }
    }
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
    Arithmetic(Box<Expr>, Op, Box<Expr>),
    /// `a ~ b`
    Concat(Vec<Expr>),
    /// `value if test else otherwise`
    Conditional {
        value: Box<Expr>,
        test: Box<Expr>,
        otherwise: Option<Box<Expr>>,
    },
    /// `of[from:to]`
    Slice {
        of: Box<Expr>,
        from: Option<Box<Expr>>,
        to: Option<Box<Expr>>,
    },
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
            Self::Match { arms, .. } => arms.iter().map(|arm| &arm.body[..]).collect(),
            Self::With(with) => vec![&with.body, &with.otherwise],
            Self::Macro(definition) | Self::Block(definition) => vec![&definition.body],
            Self::Capture { body, .. }
            | Self::Filter { body, .. }
            | Self::Message { body, .. }
            | Self::Priority { body, .. }
            | Self::Error { body, .. } => vec![body],
            Self::Text(_)
            | Self::Print(_)
            | Self::Brace(_)
            | Self::Actions { .. }
            | Self::Cache(_)
            | Self::History { .. }
            | Self::Media(_)
            | Self::Include(_)
            | Self::Set { .. }
            | Self::Extends(_)
            | Self::Typing(_)
            | Self::Import { .. } => Vec::new(),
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

impl Pattern {
    /// `true` for `Some(…)`, `false` for `None`, and otherwise neither.
    pub fn is_some(&self) -> Option<bool> {
        match &self.kind {
            PatternKind::Variant { path, .. } if *path == ["Some"] => Some(true),
            PatternKind::Variant { path, .. } if *path == ["None"] => Some(false),
            PatternKind::Literal(Value::None) => Some(false),
            PatternKind::Wildcard | PatternKind::Literal(_) | PatternKind::Variant { .. } => None,
        }
    }
}
