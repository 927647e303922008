//! The compiled form of a prompt, which the evaluator runs and the Rust back end translates.
//!
//! Partials, the suffix, models and whitespace modes are already resolved. Every operation is
//! total: an absent optional prints nothing, has no items, and has absent fields.

pub mod types;
pub mod workflow;

use std::borrow::Cow;

use crate::filters::{Call, TextFilter};
use crate::program::types::Field;
use crate::value::scalar::{AsScalar as _, Comparison, Scalar};
use crate::{Error, ErrorKind, Role, Value, names};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    pub frontmatter: Value<'static>,
    pub variables: Vec<Field>,
    pub output_schema: Option<String>,
    /// All the fixed text of all the bodies, each piece once.
    pub text: Cow<'static, str>,
    /// The prompt's own file for the default model comes first.
    pub bodies: Vec<Body>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Body {
    pub edition: usize,
    /// `None` where the text is the same for every model.
    pub model: Option<usize>,
    /// The role of the whole text, or `None` where message tags divide it.
    pub role: Option<Role>,
    pub fingerprint: String,
    pub nodes: Vec<Node>,
}

/// A choice of edition and model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Variant {
    /// 0 is the prompt's own file; `n + 1` is the set's edition `n`.
    pub edition: usize,
    pub model: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// A range of [`Program::text`].
    Text(usize, usize),
    Print(Expr),
    /// Each test with its body, and the body of `else`.
    If(Vec<(Expr, Vec<Node>)>, Vec<Node>),
    /// The list, the body, and what stands in for an empty list.
    For(Expr, Vec<Node>, Vec<Node>),
    Filter(Vec<FilterCall>, Vec<Node>),
    /// Drops the template's own whitespace at both ends.
    Trim(Vec<Node>),
    Message(Role, Vec<Node>),
    /// Joins whichever `user` message turned out to be the last.
    Suffix(Vec<Node>),
    Cache,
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

impl Program {
    /// The body for `variant`, or the prompt's own where it has no such edition.
    pub fn body(&self, variant: Variant) -> &Body {
        static EMPTY: Body =
            Body { edition: 0, model: None, role: None, fingerprint: String::new(), nodes: Vec::new() };
        let find = |edition: usize| {
            self.bodies
                .iter()
                .find(|body| body.edition == edition && body.model.is_none_or(|model| model == variant.model))
        };
        find(variant.edition).or_else(|| find(0)).unwrap_or(&EMPTY)
    }

    /// The names of the variables that `body` reads, in the order of the fields.
    pub fn variables_in(&self, body: &Body) -> Vec<&str> {
        let (mut nodes, mut exprs): (Vec<&Node>, Vec<&Expr>) = (body.nodes.iter().collect(), Vec::new());
        while let Some(node) = nodes.pop() {
            nodes.extend(node.children().into_iter().flatten());
            exprs.extend(node.operands());
        }
        let mut is_read = vec![false; self.variables.len()];
        while let Some(expr) = exprs.pop() {
            exprs.extend(expr.operands());
            if let Expr::Variable(index) = expr {
                is_read[*index] = true;
            }
        }
        self.variables
            .iter()
            .zip(is_read)
            .filter_map(|(field, is_read)| is_read.then_some(field.name.as_str()))
            .collect()
    }

    /// The fixed text with which every rendering of `body` begins.
    pub fn static_prefix(&self, body: &Body) -> String {
        let mut prefix = String::new();
        self.extend_prefix(&body.nodes, &mut prefix, &mut false);
        prefix.trim().to_owned()
    }

    /// Returns whether `nodes` were fixed to their end.
    fn extend_prefix(&self, nodes: &[Node], prefix: &mut String, after_message: &mut bool) -> bool {
        let suffix_floats = matches!(nodes.last(), Some(Node::Suffix(_)));
        nodes.iter().all(|node| match node {
            Node::Text(from, to) => {
                prefix.push_str(&self.text[*from..*to]);
                true
            }
            Node::Cache => true,
            Node::Trim(inner) => {
                let mut own = String::new();
                let fixed = self.extend_prefix(inner, &mut own, after_message);
                prefix.push_str(own.trim());
                fixed
            }
            Node::Message(role, inner) => {
                if std::mem::replace(after_message, true) {
                    prefix.push_str(crate::output::chat::SEPARATOR);
                }
                self.extend_prefix(inner, prefix, after_message) && !(suffix_floats && *role == Role::User)
            }
            Node::Print(_) | Node::If(..) | Node::For(..) | Node::Filter(..) | Node::Suffix(_) => false,
        })
    }
}

impl Node {
    /// The lists of nodes directly inside this one.
    pub fn children(&self) -> Vec<&[Node]> {
        match self {
            Self::Text(..) | Self::Print(_) | Self::Cache => Vec::new(),
            Self::If(branches, otherwise) => {
                branches.iter().map(|(_, body)| body.as_slice()).chain([otherwise.as_slice()]).collect()
            }
            Self::For(_, body, otherwise) => vec![body, otherwise],
            Self::Filter(_, body) | Self::Trim(body) | Self::Message(_, body) | Self::Suffix(body) => {
                vec![body]
            }
        }
    }

    /// The expressions directly inside this node.
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Self::Print(expr) | Self::For(expr, ..) => vec![expr],
            Self::If(branches, _) => branches.iter().map(|(test, _)| test).collect(),
            Self::Filter(calls, _) => calls.iter().flat_map(|call| &call.arguments).collect(),
            Self::Text(..) | Self::Trim(_) | Self::Message(..) | Self::Suffix(_) | Self::Cache => Vec::new(),
        }
    }

    /// Whether this node, or one anywhere inside it, passes `test`.
    pub fn contains(&self, test: &dyn Fn(&Self) -> bool) -> bool {
        test(self) || self.children().into_iter().flatten().any(|child| child.contains(test))
    }
}

impl Expr {
    pub fn constant(&self) -> Option<&Value<'static>> {
        if let Self::Const(value) = self { Some(value) } else { None }
    }

    /// The expressions directly inside this one.
    pub fn operands(&self) -> Vec<&Self> {
        match self {
            Self::Const(_) | Self::Variable(_) | Self::Item(_) | Self::Loop(..) => Vec::new(),
            Self::Field(a, ..)
            | Self::Length(a)
            | Self::Join(a, _)
            | Self::Json(a)
            | Self::Defined(a)
            | Self::Not(a) => vec![a],
            Self::Default(a, b) | Self::Compare(a, _, b) | Self::In(a, b) => vec![a, b],
            Self::Filter(a, calls) => {
                [&**a].into_iter().chain(calls.iter().flat_map(|call| &call.arguments)).collect()
            }
            Self::All(parts) | Self::Any(parts) => parts.iter().collect(),
        }
    }
}

impl Variant {
    /// The variant with these names, in a set with these `editions` and `models`.
    pub fn named<S: AsRef<str>>(
        edition: Option<&str>,
        model: Option<&str>,
        editions: &[S],
        models: &[S],
    ) -> Result<Self, Error> {
        let edition = edition.map(|name| position(ErrorKind::UnknownEdition, name, editions));
        let model = model.map(|name| position(ErrorKind::UnknownModel, name, models));
        Ok(Self {
            edition: edition.transpose()?.map_or(0, |index| index + 1),
            model: model.transpose()?.unwrap_or(0),
        })
    }
}

/// Where `name` stands in `known`, or an error of `kind` that suggests a fix.
pub fn position<S: AsRef<str>>(kind: ErrorKind, name: &str, known: &[S]) -> Result<usize, Error> {
    let known = known.iter().map(AsRef::as_ref);
    known.clone().position(|each| each == name).ok_or_else(|| {
        let what = match kind {
            ErrorKind::UnknownEdition => "edition",
            ErrorKind::UnknownModel => "model",
            ErrorKind::UnknownPrompt => "prompt",
            _ => "value",
        };
        Error::new(kind, format!("unknown {what} `{name}`; {}", names::hint(name, known)))
    })
}
