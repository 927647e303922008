//! The compiled form of a prompt, which the evaluator runs and the Rust back end translates.
//!
//! Partials, the suffix, models and whitespace modes are already resolved. Every operation is
//! total: an absent optional prints nothing, has no items, and has absent fields.

pub mod own;
pub mod shape;
mod tree;
pub mod types;
pub mod workflow;

use std::borrow::Cow;

pub use self::tree::{Expr, FilterCall, LoopValue, Node};
use self::types::Field;
use crate::{Error, ErrorKind, Role, Value, names};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Program {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    pub frontmatter: Value<'static>,
    pub variables: Vec<Field>,
    pub output_schema: Option<String>,
    /// The encoded settings of its requests, whose type is in a later crate. It is empty if none is set.
    pub settings: String,
    /// All the fixed text of all the bodies, each piece once.
    pub text: Cow<'static, str>,
    /// The prompt's own file for the default model comes first.
    pub bodies: Vec<Body>,
    /// How many slots the bodies use for `Node::Let`.
    pub locals: usize,
    /// The Rust type whose fields are the variables, if one is.
    pub owner: Option<own::OwnType>,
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
        let mut exprs = Node::expressions(&body.nodes);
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
        prefix.trim_end().to_owned()
    }

    /// Returns whether `nodes` were fixed to their end.
    fn extend_prefix(&self, nodes: &[Node], prefix: &mut String, after_message: &mut bool) -> bool {
        let suffix_floats = matches!(nodes.last(), Some(Node::Suffix(_)));
        nodes.iter().all(|node| match node {
            Node::Text(from, to) => {
                prefix.push_str(&self.text[*from..*to]);
                true
            }
            Node::Cache | Node::Probe(_) | Node::Let(..) => true,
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
            Node::Print(_)
            | Node::If(..)
            | Node::For(..)
            | Node::Filter(..)
            | Node::Suffix(_)
            | Node::History
            | Node::Priority(..)
            | Node::Media(_) => false,
        })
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
        let hint = if kind == ErrorKind::UnknownModel && known.len() == 0 {
            "the set lists no `models` to vary its text by; the model that an API runs goes under `[request]`"
                .to_owned()
        } else {
            names::hint(name, known)
        };
        Error::new(kind, format!("unknown {what} `{name}`; {hint}"))
    })
}
