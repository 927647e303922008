//! Runs a program on run-time values.

pub mod bind;

use std::borrow::Cow;

use crate::eval::bind::Arguments;
use crate::filters::Call;
use crate::output::chat::{Chat, Marks};
use crate::output::edges::Edges;
use crate::output::writer::Writer;
use crate::program::{Expr, FilterCall, LoopValue, Node, Program, Variant};
use crate::value::scalar::{AsScalar, Comparison};
use crate::{Message, Value};

impl Program {
    pub fn render(&self, variant: Variant, arguments: &Arguments<'_>) -> String {
        self.run(variant, arguments, None)
    }

    pub fn messages(&self, variant: Variant, arguments: &Arguments<'_>) -> Vec<Message> {
        let mut marks = Marks::default();
        let text = self.run(variant, arguments, Some(&mut marks));
        marks.split(&text, self.body(variant).role)
    }

    fn run(&self, variant: Variant, arguments: &Arguments<'_>, marks: Option<&mut Marks>) -> String {
        let mut out = Writer::new(String::new());
        out.reserve(self.text.len() + arguments.0.iter().map(likely_size).sum::<usize>());
        let mut edges = Edges::open(&out);
        let scope = Scope { variables: &arguments.0, loops: Vec::new() };
        let mut machine = Machine { scope, text: &self.text, out, chat: Chat::new(marks) };
        machine.nodes(&self.body(variant).nodes, &mut edges);
        machine.out.finish()
    }
}

impl Expr {
    /// The value of an expression that reads no variable, for folding at build time.
    pub fn evaluate(&self) -> Value<'static> {
        let scope = Scope { variables: &[], loops: Vec::new() };
        scope.value(self).into_owned().into_static()
    }

    /// Whether a constant expression is true.
    pub fn is_true(&self) -> bool {
        Scope { variables: &[], loops: Vec::new() }.test(self)
    }
}

fn likely_size(value: &Value<'_>) -> usize {
    const PER_ITEM: usize = 64;
    match value {
        Value::List(items) => items.len() * PER_ITEM,
        Value::Text(text) => text.len(),
        _ => PER_ITEM / 4,
    }
}

struct Machine<'v, 'm> {
    scope: Scope<'v>,
    text: &'v str,
    out: Writer,
    chat: Chat<'m>,
}

impl<'v> Machine<'v, '_> {
    fn nodes(&mut self, nodes: &'v [Node], edges: &mut Edges) {
        for node in nodes {
            let start = self.out.position();
            match node {
                Node::Text(from, to) => self.out.text(self.text, *from, *to),
                Node::Print(expr) => {
                    match self.scope.place(expr) {
                        Value::Text(text) => self.out.push(text),
                        Value::Int(number @ 0..=0xFFFF_FFFF) => self.out.unsigned(*number as u64),
                        _ => self.scope.print(expr, &mut self.out),
                    }
                    edges.value(start, self.out.position());
                }
                Node::If(branches, otherwise) => {
                    let taken = branches.iter().find(|(test, _)| self.scope.test(test));
                    self.nodes(taken.map_or(otherwise, |(_, body)| body), edges);
                }
                Node::For(list, body, otherwise) => {
                    let items = self.scope.place(list).as_list().unwrap_or_default();
                    for index in 0..items.len() {
                        self.scope.loops.push((items, index));
                        self.nodes(body, edges);
                        self.scope.loops.pop();
                    }
                    if items.is_empty() {
                        self.nodes(otherwise, edges);
                    }
                }
                Node::Filter(filters, body) => {
                    let inner = self.region(body);
                    self.scope.with_calls(filters, |calls| inner.filter(&mut self.out, calls, edges));
                }
                Node::Trim(body) => {
                    // Every render comes here, and copying the edges out of `region` shows in a profile.
                    let mut inner = Edges::open(&self.out);
                    self.nodes(body, &mut inner);
                    let removed = inner.close(&mut self.out);
                    self.chat.trimmed(start, removed, self.out.position());
                    edges.value(start, self.out.position());
                }
                Node::Message(role, body) => {
                    self.chat.open(&mut self.out);
                    self.region(body);
                    self.chat.close(*role, self.out.position());
                }
                Node::Suffix(body) => {
                    self.region(body);
                    self.chat.suffix(&mut self.out, start);
                }
                Node::Cache => self.chat.cache(start),
            }
        }
    }

    fn region(&mut self, nodes: &'v [Node]) -> Edges {
        let mut edges = Edges::open(&self.out);
        self.nodes(nodes, &mut edges);
        edges
    }
}

struct Scope<'v> {
    variables: &'v [Value<'v>],
    loops: Vec<(&'v [Value<'v>], usize)>,
}

impl<'v> Scope<'v> {
    /// A stored value. Lists and structs are never computed, so this reaches all of them.
    #[inline]
    fn place(&self, expr: &'v Expr) -> &'v Value<'v> {
        let found = match expr {
            Expr::Variable(index) => self.variables.get(*index),
            Expr::Item(depth) => self.loops.get(*depth).and_then(|(items, index)| items.get(*index)),
            _ => self.inner_place(expr),
        };
        found.unwrap_or(&Value::None)
    }

    #[inline(never)]
    fn inner_place(&self, expr: &'v Expr) -> Option<&'v Value<'v>> {
        match expr {
            Expr::Const(value) => Some(value),
            Expr::Field(base, index, _) => match self.place(base) {
                Value::Map(fields) => fields.get(*index).map(|(_, value)| value),
                _ => None,
            },
            Expr::Default(value, fallback) => match self.place(value) {
                Value::None => Some(self.place(fallback)),
                present => Some(present),
            },
            Expr::Variable(_)
            | Expr::Item(_)
            | Expr::Loop(..)
            | Expr::Length(_)
            | Expr::Join(..)
            | Expr::Json(_)
            | Expr::Filter(..)
            | Expr::Defined(_)
            | Expr::Not(_)
            | Expr::All(_)
            | Expr::Any(_)
            | Expr::Compare(..)
            | Expr::In(..) => None,
        }
    }

    fn value(&self, expr: &'v Expr) -> Cow<'v, Value<'v>> {
        Cow::Owned(match expr {
            Expr::Const(_) | Expr::Variable(_) | Expr::Item(_) | Expr::Field(..) => {
                return Cow::Borrowed(self.place(expr));
            }
            Expr::Default(value, fallback) => {
                let value = self.value(value);
                return if matches!(*value, Value::None) { self.value(fallback) } else { value };
            }
            Expr::Loop(depth, which) => {
                let (length, index) =
                    self.loops.get(*depth).map_or((0, 0), |(items, index)| (items.len(), *index));
                match which {
                    LoopValue::Index => (index + 1).into(),
                    LoopValue::Index0 => index.into(),
                    LoopValue::First => (index == 0).into(),
                    LoopValue::Last => (index + 1 == length).into(),
                    LoopValue::Length => length.into(),
                }
            }
            Expr::Length(of) => match &*self.value(of) {
                Value::List(items) => items.len().into(),
                other => other.scalar().length().into(),
            },
            Expr::Join(..) | Expr::Json(_) | Expr::Filter(..) => {
                let mut text = Writer::new(String::new());
                self.print(expr, &mut text);
                text.finish().into()
            }
            Expr::Defined(of) => (!matches!(*self.value(of), Value::None)).into(),
            Expr::Not(of) => (!self.test(of)).into(),
            Expr::All(tests) => tests.iter().all(|test| self.test(test)).into(),
            Expr::Any(tests) => tests.iter().any(|test| self.test(test)).into(),
            Expr::Compare(left, comparison, right) => {
                self.value(left).scalar().compare(*comparison, self.value(right).scalar()).into()
            }
            Expr::In(part, whole) => {
                let part = self.value(part);
                match &*self.value(whole) {
                    Value::List(items) => {
                        items.iter().any(|item| item.scalar().compare(Comparison::Eq, part.scalar())).into()
                    }
                    other => other.scalar().contains(part.scalar()).into(),
                }
            }
        })
    }

    #[inline]
    fn test(&self, expr: &'v Expr) -> bool {
        if let Value::Bool(flag) = self.place(expr) { *flag } else { self.is_true(expr) }
    }

    fn is_true(&self, expr: &'v Expr) -> bool {
        match &*self.value(expr) {
            Value::List(items) => !items.is_empty(),
            Value::Map(_) => true,
            Value::Object(object) => object.is_true,
            other => other.scalar().is_true(),
        }
    }

    /// Evaluates the arguments of `filters`, which must outlive the calls that borrow them.
    fn with_calls(&self, filters: &'v [FilterCall], run: impl FnOnce(&[Call<'_>])) {
        let evaluate = |call: &'v FilterCall| call.arguments.iter().map(|each| self.value(each)).collect();
        let values: Vec<Vec<Cow<'v, Value<'v>>>> = filters.iter().map(evaluate).collect();
        let calls = filters.iter().zip(&values).map(|(call, values)| {
            call.filter.with(&values.iter().map(|value| value.scalar()).collect::<Vec<_>>())
        });
        run(&calls.collect::<Vec<Call<'_>>>());
    }

    fn print(&self, expr: &'v Expr, out: &mut Writer) {
        match expr {
            Expr::Variable(_) | Expr::Item(_) | Expr::Field(..) => out.print(self.place(expr).scalar()),
            Expr::Join(list, separator) => {
                for (index, item) in self.place(list).as_list().unwrap_or_default().iter().enumerate() {
                    out.separate(index, separator);
                    out.print(item.scalar());
                }
            }
            Expr::Json(value) => self.value(value).write_json(out),
            Expr::Filter(value, filters) => {
                let start = out.position();
                self.print(value, out);
                self.with_calls(filters, |calls| out.filter(start, calls));
            }
            other => out.print(self.value(other).scalar()),
        }
    }
}
