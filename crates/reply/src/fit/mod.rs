//! Holds a value on the tape to a shape, and converts it where that loses nothing.

mod fitted;
mod likeness;
mod objects;
mod rules;
mod scalars;
mod unions;

use std::fmt::Write as _;

use prompt_core::Value;
use prompt_core::limits::NESTING;
use prompt_schema::{Id, JSON_KEY, Kind, Schema};

pub use self::fitted::Fitted;
pub(crate) use self::scalars::{exact, is_null};
use crate::compiled::Compiled;
use crate::error::{Problem, Repair, RepairKind, excerpt};
use crate::scan::read_whole;
use crate::scan::tape::{Node, TokenKind, Tokens};

const MOST_PROBLEMS: usize = 100;
/// Unions and nullables nest beside the value's own levels. So many must fit a thread's stack, which is
/// why a debug build forces nothing inline.
const MOST_DEPTH: usize = 4 * NESTING;
/// Unions inside unions can try each value many times.
const TRIES_PER_BYTE: usize = 32;

pub(crate) struct Fitter<'s> {
    compiled: &'s Compiled,
    pub schema: &'s Schema,
    pub problems: Vec<Problem>,
    pub repairs: Vec<Repair>,
    depth: usize,
    tries_left: usize,
    /// Whether a limit was reached, so that some readings were never tried.
    pub gave_up: bool,
}

/// The way from the root to a value. It is spelt out only for a problem or a repair.
#[derive(Clone, Copy)]
pub(crate) enum Path<'p> {
    Root,
    Key(&'p Path<'p>, &'p str),
    Item(&'p Path<'p>, usize),
}

/// What one try at a reading gave.
pub(crate) struct Attempt<'s> {
    pub value: Option<Fitted<'s>>,
    pub problems: Vec<Problem>,
    pub repairs: Vec<Repair>,
}

impl Path<'_> {
    fn spelt(&self) -> String {
        let (Self::Key(outer, _) | Self::Item(outer, _)) = self else { return String::new() };
        let mut text = outer.spelt();
        // A `String` refuses no write.
        let _ = match self {
            Self::Key(_, key)
                if !key.is_empty()
                    && key.len() <= 64
                    && key.chars().all(|c| c.is_alphanumeric() || c == '_' || c == '-') =>
            {
                write!(text, "{}{key}", if text.is_empty() { "" } else { "." })
            }
            Self::Key(_, key) => write!(text, "[{}]", excerpt(key)),
            Self::Item(_, index) => write!(text, "[{index}]"),
            Self::Root => Ok(()),
        };
        text
    }
}

impl<'s> Fitter<'s> {
    /// For a reply of `length` bytes.
    pub fn new(compiled: &'s Compiled, length: usize) -> Self {
        let tries_left = (length + 1000) * TRIES_PER_BYTE;
        Self {
            compiled,
            schema: &compiled.schema,
            problems: Vec::new(),
            repairs: Vec::new(),
            depth: 0,
            tries_left,
            gave_up: false,
        }
    }

    #[cold]
    pub fn fail<T>(&mut self, path: &Path<'_>, message: impl Into<String>) -> Option<T> {
        if self.problems.len() < MOST_PROBLEMS {
            self.problems.push(Problem { path: path.spelt(), message: message.into(), is_mismatch: false });
        }
        None
    }

    #[cold]
    pub fn repair(&mut self, path: &Path<'_>, kind: RepairKind) {
        self.repairs.push(Repair { path: path.spelt(), kind });
    }

    /// Runs `read` apart, so that its problems and repairs can be kept or dropped.
    pub fn attempt(&mut self, read: impl FnOnce(&mut Self) -> Option<Fitted<'s>>) -> Attempt<'s> {
        let (problems, repairs) = (std::mem::take(&mut self.problems), std::mem::take(&mut self.repairs));
        let value = read(self);
        Attempt {
            value,
            problems: std::mem::replace(&mut self.problems, problems),
            repairs: std::mem::replace(&mut self.repairs, repairs),
        }
    }

    pub fn keep(&mut self, attempt: Attempt<'s>) -> Option<Fitted<'s>> {
        self.problems.extend(attempt.problems.into_iter().take(MOST_PROBLEMS - self.problems.len()));
        self.repairs.extend(attempt.repairs);
        attempt.value
    }

    /// Counts one more level, and one more try.
    #[inline]
    fn deeper<T>(&mut self, work: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth >= MOST_DEPTH || self.tries_left == 0 {
            self.gave_up = true;
            return None;
        }
        (self.depth, self.tries_left) = (self.depth + 1, self.tries_left - 1);
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// `None` comes with a problem, unless the fitter gave up.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn fit(&mut self, node: Node<'_>, id: Id, path: &Path<'_>) -> Option<Fitted<'s>> {
        self.exact(node, id, |value| value).or_else(|| self.fit_in_full(node, id, path))
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn exact<T>(&mut self, node: Node<'_>, id: Id, take: impl FnOnce(Fitted<'s>) -> T) -> Option<T> {
        let value = exact(node, &self.schema[id], take)?;
        self.tries_left = self.tries_left.saturating_sub(1);
        Some(value)
    }

    fn fit_in_full(&mut self, node: Node<'_>, id: Id, path: &Path<'_>) -> Option<Fitted<'s>> {
        let shape = &self.schema[id];
        let mut value = self.deeper(|fitter| fitter.of_kind(node, id, path));
        if !shape.rules.is_empty() {
            value.take_if(|value| !self.meets_rules(value, shape, path));
        }
        value
    }

    fn of_kind(&mut self, node: Node<'_>, id: Id, path: &Path<'_>) -> Option<Fitted<'s>> {
        match (&self.schema[id].kind, node.kind()) {
            (_, TokenKind::Unclear) => self.unclear(path),
            (Kind::Nullable(_), _) if is_null(node) => self.any(node, path),
            (Kind::Nullable(inner), _) => self.fit(node, *inner, path),
            (Kind::Union(union), _) => self.union(node, union, id, path),
            (Kind::Any, _) => match node.only(JSON_KEY) {
                Some(text) if text.is_string() => {
                    self.inside_string(text, path, |fitter, node| fitter.any(node, path))
                }
                _ => self.any(node, path),
            },
            (Kind::Struct(shape), TokenKind::Object) => self.structure(node, shape, path),
            (Kind::Map(value), TokenKind::Object | TokenKind::List) => self.map(node, id, *value, path),
            (Kind::List(item), TokenKind::List) => self.list(node, *item, path),
            (Kind::Struct(_) | Kind::Map(_) | Kind::List(_), _)
                if node.is_string() && node.text().trim_start().starts_with(['{', '[']) =>
            {
                self.repair(path, RepairKind::JsonInString);
                self.inside_string(node, path, |fitter, node| fitter.of_kind(node, id, path))
            }
            (Kind::List(item), _) if self.is_one_item(node, *item) => {
                self.repair(path, RepairKind::OneForList);
                Some(Fitted::List(vec![self.fit(node, *item, &Path::Item(path, 0))?]))
            }
            (_, TokenKind::List) if node.children().count() == 1 => {
                self.repair(path, RepairKind::Unwrapped);
                node.children().next().and_then(|only| self.deeper(|fitter| fitter.of_kind(only, id, path)))
            }
            (kind, _) => self.scalar(node, kind, path).or_else(|| self.mismatch(node, id, path)),
        }
    }

    fn list(&mut self, node: Node<'_>, item: Id, path: &Path<'_>) -> Option<Fitted<'s>> {
        let shape = &self.schema[item];
        let holds_lists = matches!(self.schema[self.schema.present(item)].kind, Kind::List(_));
        self.items(node, path, |fitter, node, path| match (&shape.kind, node.kind()) {
            // A short cut for the commonest lists.
            (Kind::Struct(fields), TokenKind::Object) if shape.rules.is_empty() => {
                fitter.deeper(|fitter| fitter.structure(node, fields, path))
            }
            // `[1, 2]` for a list of lists could be one list or two.
            (_, kind) if holds_lists && kind != TokenKind::List && !is_null(node) => {
                fitter.mismatch(node, item, path)
            }
            _ => fitter.fit(node, item, path),
        })
    }

    #[cold]
    fn unclear<T>(&mut self, path: &Path<'_>) -> Option<T> {
        self.fail(
            path,
            "the backslashes in this string have no single reading; write each literal one as `\\\\`",
        )
    }

    /// Whether `node` can only mean a list of itself. `"a, b"` may mean two items, and `"none"` no item.
    fn is_one_item(&self, node: Node<'_>, item: Id) -> bool {
        let text = node.text().trim();
        let is_nothing =
            ["", "-", "none", "null", "n/a", "nothing"].iter().any(|word| text.eq_ignore_ascii_case(word));
        let is_nothing = is_nothing || text.starts_with("no ") || text.starts_with("No ");
        let is_several = text.contains([',', ';', '\n', '|', '、', '，'])
            || [" and ", " or ", " #"].iter().any(|joint| text.contains(joint));
        let is_open =
            matches!(self.schema[self.schema.present(item)].kind, Kind::Any | Kind::Map(_) | Kind::List(_));
        if node.is_container() {
            !is_open && node.children().next().is_some()
        } else {
            !is_open && !is_nothing && !is_several
        }
    }

    #[inline]
    fn items(
        &mut self,
        node: Node<'_>,
        path: &Path<'_>,
        mut fit: impl FnMut(&mut Self, Node<'_>, &Path<'_>) -> Option<Fitted<'s>>,
    ) -> Option<Fitted<'s>> {
        let (mut items, mut is_whole) = (Vec::with_capacity(node.children().count()), true);
        for (index, child) in node.children().enumerate() {
            match fit(self, child, &Path::Item(path, index)) {
                Some(item) => items.push(item),
                None if self.problems.len() >= MOST_PROBLEMS => return None,
                None => is_whole = false,
            }
        }
        is_whole.then_some(Fitted::List(items))
    }

    /// `node` as it stands.
    fn any(&mut self, node: Node<'_>, path: &Path<'_>) -> Option<Fitted<'s>> {
        self.deeper(|fitter| match node.kind() {
            TokenKind::Text | TokenKind::Decoded => Some(Fitted::Text(node.text().to_owned())),
            TokenKind::Unclear => fitter.unclear(path),
            TokenKind::Word => fitter
                .literal(node.text(), path)
                .or_else(|| fitter.fail(path, format!("expected a JSON value, found {}", found(node)))),
            TokenKind::List => fitter.items(node, path, Self::any),
            TokenKind::Object => fitter.entries(node.entries(), path, Self::any),
        })
    }

    /// What `fit` makes of the JSON that the string `node` holds.
    pub fn inside_string(
        &mut self,
        node: Node<'_>,
        path: &Path<'_>,
        fit: impl FnOnce(&mut Self, Node<'_>) -> Option<Fitted<'s>>,
    ) -> Option<Fitted<'s>> {
        let source = node.text();
        let Some((tape, repairs)) = read_whole(source) else {
            return self.fail(path, format!("the JSON in the string {} is broken", excerpt(source)));
        };
        repairs.kinds().for_each(|kind| self.repair(path, kind));
        let tokens = Tokens { tape: &tape, source };
        self.deeper(|fitter| fit(fitter, tokens.get(0)?))
    }

    #[cold]
    pub fn mismatch<T>(&mut self, node: Node<'_>, id: Id, path: &Path<'_>) -> Option<T> {
        let before = self.problems.len();
        self.fail::<()>(path, format!("expected {}, found {}", expected(self.schema, id), found(node)));
        self.problems[before..].iter_mut().for_each(|problem| problem.is_mismatch = true);
        None
    }
}

/// The shape `id` in a few words.
pub(crate) fn expected(schema: &Schema, id: Id) -> String {
    let simple = |id: Id| match &schema[schema.present(id)].kind {
        Kind::Any | Kind::Nullable(_) | Kind::Union(_) => "a JSON value".to_owned(),
        Kind::Never => "nothing".to_owned(),
        Kind::Null => "null".to_owned(),
        Kind::Bool => "true or false".to_owned(),
        Kind::Integer(int) if int.name() == "i64" => "a whole number of up to 18 digits".to_owned(),
        Kind::Integer(int) => format!("a whole number from {} to {}", int.min(), int.max()),
        Kind::Number { .. } => "a number".to_owned(),
        Kind::Text => "a string in quotes".to_owned(),
        Kind::Choice(values) => {
            values.iter().take(50).map(Value::to_json).collect::<Vec<String>>().join(" or ")
        }
        Kind::List(_) => "a list".to_owned(),
        Kind::Map(_) | Kind::Struct(_) => "an object".to_owned(),
    };
    let Kind::Union(union) = &schema[schema.present(id)].kind else { return simple(id) };
    let mut arms: Vec<String> = union.arms.iter().map(|arm| simple(*arm)).collect();
    arms.dedup();
    arms.join(" or ")
}

fn found(node: Node<'_>) -> String {
    match node.kind() {
        TokenKind::Object => "an object".to_owned(),
        TokenKind::List => format!("a list of {}", node.children().count()),
        TokenKind::Word if node.text().len() <= 40 && !node.text().contains(char::is_control) => {
            format!("`{}`", node.text())
        }
        TokenKind::Word | TokenKind::Text | TokenKind::Decoded | TokenKind::Unclear => excerpt(node.text()),
    }
}
