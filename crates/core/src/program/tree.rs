//! The nodes and expressions of a program.

use super::own::{Access, OwnOp};
use crate::filters::{Call, TextFilter};
use crate::value::operation::Op;
use crate::value::scalar::{AsScalar as _, Comparison, Scalar};
use crate::{Role, Value};

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// A range of `Program::text`.
    Text(usize, usize),
    Print(Expr),
    /// Each test with its body, and the body of `else`.
    If(Vec<(Expr, Vec<Node>)>, Vec<Node>),
    /// The list or map, the body, and what stands in where it is empty.
    For(Expr, Vec<Node>, Vec<Node>),
    Filter(Vec<FilterCall>, Vec<Node>),
    /// Drops the template's own whitespace at both ends.
    Trim(Vec<Node>),
    Message(Role, Vec<Node>),
    /// Joins whichever `user` message turned out to be the last.
    Suffix(Vec<Node>),
    Cache,
    /// Where a request puts the conversation so far.
    History,
    /// Nodes that a request may drop to fit its budget, lowest priority first. Round `History`, it gives that its priority.
    Priority(Expr, Vec<Node>),
    /// An image or a document, as its text.
    Media(Expr),
    /// Notes that the evaluator came here. Only a program that is made for tracing has any.
    Probe(usize),
    /// Keeps a value in a slot, until the end of the enclosing loop's pass or `Expr::Block`.
    Let(usize, Expr),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Const(Value<'static>),
    Variable(usize),
    /// The item of the loop at this depth, counted from the outermost.
    Item(usize),
    Loop(usize, LoopValue),
    /// A struct, and the position and name of one of its fields.
    Field(Box<Expr>, usize, String),
    Default(Box<Expr>, Box<Expr>),
    Length(Box<Expr>),
    Join(Box<Expr>, String),
    Json(Box<Expr>),
    Filter(Box<Expr>, Vec<FilterCall>),
    Defined(Box<Expr>),
    Not(Box<Expr>),
    All(Vec<Expr>),
    Any(Vec<Expr>),
    Compare(Box<Expr>, Comparison, Box<Expr>),
    /// Whether the first is in the second.
    In(Box<Expr>, Box<Expr>),
    /// What a `Node::Let` has kept. It is absent until then.
    Local(usize),
    /// The key of the map's entry that the loop at this depth is at.
    Key(usize),
    /// The text that the nodes write.
    Block(Vec<Node>),
    /// A test, the value if it is true, and the value otherwise.
    Choose(Box<Expr>, Box<Expr>, Box<Expr>),
    /// The first if it is true, and otherwise the second.
    Or(Box<Expr>, Box<Expr>),
    /// The first if it is false, and otherwise the second.
    And(Box<Expr>, Box<Expr>),
    Apply(Op, Vec<Expr>),
    /// A list's item at a position, or a map's value for a key.
    Index(Box<Expr>, Box<Expr>),
    /// A list from one position to another, either of which may be absent.
    Slice(Box<Expr>, Box<Expr>, Box<Expr>),
    Reverse(Box<Expr>),
    /// The items of the first that pass the second, which reads them as a loop's body does.
    Select(Box<Expr>, Box<Expr>),
    /// A list of what the second gives for each item of the first, which it reads as a loop's body does.
    Project(Box<Expr>, Box<Expr>),
    Own(Box<Access>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct FilterCall {
    pub filter: &'static TextFilter,
    /// One for each of the filter's parameters.
    pub arguments: Vec<Expr>,
}

impl FilterCall {
    pub fn bare(filter: &'static TextFilter) -> Self {
        Self { filter, arguments: Vec::new() }
    }

    /// The call, if all its arguments are known at build time.
    pub fn constant(&self) -> Option<Call<'_>> {
        let arguments: Option<Vec<Scalar<'_>>> =
            self.arguments.iter().map(|argument| Some(argument.constant()?.scalar())).collect();
        Some(self.filter.with(&arguments?))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoopValue {
    Index,
    Index0,
    First,
    Last,
    Length,
}

impl Node {
    /// Whether it marks a place in the conversation, and so cannot be a part of a value.
    pub fn is_mark(&self) -> bool {
        matches!(
            self,
            Self::Message(..)
                | Self::Suffix(_)
                | Self::Cache
                | Self::History
                | Self::Media(_)
                | Self::Priority(..)
        )
    }

    /// The lists of nodes directly inside this one.
    pub fn children(&self) -> Vec<&[Node]> {
        match self {
            Self::Text(..)
            | Self::Print(_)
            | Self::Cache
            | Self::History
            | Self::Media(_)
            | Self::Probe(_)
            | Self::Let(..) => Vec::new(),
            Self::If(branches, otherwise) => {
                branches.iter().map(|(_, body)| body.as_slice()).chain([otherwise.as_slice()]).collect()
            }
            Self::For(_, body, otherwise) => vec![body, otherwise],
            Self::Filter(_, body)
            | Self::Trim(body)
            | Self::Message(_, body)
            | Self::Suffix(body)
            | Self::Priority(_, body) => {
                vec![body]
            }
        }
    }

    /// The expressions directly inside this node.
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Print(expr)
            | Self::For(expr, ..)
            | Self::Let(_, expr)
            | Self::Media(expr)
            | Self::Priority(expr, _) => vec![expr],
            Self::If(branches, _) => branches.iter().map(|(test, _)| test).collect(),
            Self::Filter(calls, _) => calls.iter().flat_map(|call| &call.arguments).collect(),
            Self::Text(..)
            | Self::Trim(_)
            | Self::Message(..)
            | Self::Suffix(_)
            | Self::Cache
            | Self::History
            | Self::Probe(_) => Vec::new(),
        }
    }

    /// The expressions directly inside `nodes`, and inside the nodes in those.
    pub fn expressions(nodes: &[Self]) -> Vec<&Expr> {
        let (mut pending, mut found): (Vec<&Self>, Vec<&Expr>) = (nodes.iter().collect(), Vec::new());
        while let Some(node) = pending.pop() {
            pending.extend(node.children().into_iter().flatten());
            found.extend(node.operands());
        }
        found
    }

    /// Whether this node, or one anywhere inside it, passes `test`.
    pub fn contains(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.children().into_iter().flatten().any(|child| child.contains(test))
    }
}

impl Expr {
    pub const ABSENT: Self = Self::Const(Value::None);

    pub fn constant(&self) -> Option<&Value<'static>> {
        if let Self::Const(value) = self { Some(value) } else { None }
    }

    /// What it asks of a Rust value, if it does.
    pub fn own_op(&self) -> Option<&OwnOp> {
        if let Self::Own(access) = self { Some(&access.op) } else { None }
    }

    /// The expressions directly inside this one.
    pub fn operands(&self) -> Vec<&Self> {
        match self {
            Self::Const(_)
            | Self::Variable(_)
            | Self::Item(_)
            | Self::Loop(..)
            | Self::Local(_)
            | Self::Key(_) => Vec::new(),
            Self::Own(access) => access.operands.iter().collect(),
            Self::Block(nodes) => Node::expressions(nodes),
            Self::Choose(a, b, c) | Self::Slice(a, b, c) => vec![a, b, c],
            Self::Field(a, ..)
            | Self::Length(a)
            | Self::Join(a, _)
            | Self::Json(a)
            | Self::Defined(a)
            | Self::Not(a)
            | Self::Reverse(a) => vec![a],
            Self::Default(a, b)
            | Self::Compare(a, _, b)
            | Self::In(a, b)
            | Self::Or(a, b)
            | Self::And(a, b)
            | Self::Index(a, b)
            | Self::Select(a, b)
            | Self::Project(a, b) => vec![a, b],
            Self::Filter(a, calls) => {
                [&**a].into_iter().chain(calls.iter().flat_map(|call| &call.arguments)).collect()
            }
            Self::All(parts) | Self::Any(parts) | Self::Apply(_, parts) => parts.iter().collect(),
        }
    }
}
