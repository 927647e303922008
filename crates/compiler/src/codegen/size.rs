//! The statements that size the output, so that rendering allocates once.
//!
//! They run before anything is written, and give an upper bound for all that is stored in a field.

use prompt_core::filters::Growth;
use prompt_core::output::chat::SEPARATOR;
use prompt_core::program::own::OwnOp;
use prompt_core::program::types::Type;
use prompt_core::program::{Expr, FilterCall, Node};

use super::function::Function;
use super::operand::{Element, Operand};
use super::runs::{Run, runs};
use super::writer::Writer as _;

/// A number of bytes: a constant, and the terms known only at run time.
#[derive(Default)]
struct Size {
    fixed: usize,
    terms: Vec<String>,
}

impl Size {
    fn sum(&self) -> String {
        match self.terms.as_slice() {
            [] => self.fixed.to_string(),
            [only] => format!("{} + {only}", self.fixed),
            terms => format!("__p::sum(&[{}, {}])", self.fixed, terms.join(", ")),
        }
    }

    /// Adds what `add` does for each item of `list`, and `separator` bytes for each.
    fn add_each(&mut self, list: &Operand, separator: usize, add: fn(&mut Self, &Operand)) {
        let mut each = Self { fixed: separator, terms: Vec::new() };
        add(&mut each, &list.item("item"));
        self.terms.push(if each.terms.is_empty() {
            format!("{}.len() * {}", list.slice(), each.fixed)
        } else {
            format!("{}.iter().map(|item| {}).sum::<usize>()", list.slice(), each.sum())
        });
    }

    fn add_printed(&mut self, value: &Operand) {
        match value.ty() {
            Some(ty) if ty.is_text() && !value.optional => self.terms.push(format!("{}.len()", value.code)),
            Some(Type::Int(int)) => {
                self.fixed += int.max().ilog10() as usize + 1 + usize::from(int.min() < 0)
            }
            Some(Type::Enum(named)) => self.fixed += named.values.iter().map(String::len).max().unwrap_or(0),
            Some(Type::Bool) => self.fixed += "false".len(),
            _ => self.terms.push(format!("{}.size()", value.scalar())),
        }
    }

    fn add_json(&mut self, value: &Operand) {
        self.fixed += "null".len();
        if value.is_scalar() {
            self.terms.push(format!("__p::json_capacity({})", value.scalar()));
        } else if let Some(Type::Struct(named)) = value.ty() {
            for field in &named.fields {
                self.fixed += field.key().len() + "\"\":,".len();
                self.fixed += field.default.as_ref().map_or(0, |default| default.to_json().len());
                self.add_json(&value.field(field));
            }
        } else {
            self.add_each(value, ",".len(), Self::add_json);
            if let Some(key) = value.element().key {
                self.add_each(
                    &Operand::of_elements(&value.slice(), Element { item: key, key: None }),
                    ":".len(),
                    Self::add_json,
                );
            }
        }
    }
}

/// What is allowed for a value that cannot be sized without computing it.
const GUESS: usize = 128;

/// Whether `expr` can be evaluated once more, before the text, at next to no cost and with no effect.
pub(super) fn is_cheap(expr: &Expr) -> bool {
    match expr {
        // rustc would report a mistake in the pattern once more.
        Expr::Own(access) if matches!(access.op, OwnOp::Payload(..)) => false,
        Expr::Join(..)
        | Expr::Json(_)
        | Expr::Filter(..)
        | Expr::Block(_)
        | Expr::Local(_)
        | Expr::Reverse(_)
        | Expr::Select(..) => false,
        Expr::Own(access) if matches!(access.op, OwnOp::Method(_) | OwnOp::Call(_) | OwnOp::Serialize) => {
            false
        }
        Expr::Const(_)
        | Expr::Variable(_)
        | Expr::Item(_)
        | Expr::Loop(..)
        | Expr::Field(..)
        | Expr::Default(..)
        | Expr::Length(_)
        | Expr::Defined(_)
        | Expr::Not(_)
        | Expr::All(_)
        | Expr::Any(_)
        | Expr::Compare(..)
        | Expr::In(..)
        | Expr::Key(_)
        | Expr::Choose(..)
        | Expr::Or(..)
        | Expr::And(..)
        | Expr::Apply(..)
        | Expr::Index(..)
        | Expr::Slice(..)
        | Expr::Project(..)
        | Expr::Own(_) => expr.operands().into_iter().all(is_cheap),
    }
}

/// A list with all the items of `list`, and perhaps more.
fn unordered(list: &Expr) -> &Expr {
    if let Expr::Select(whole, _) | Expr::Reverse(whole) = list { unordered(whole) } else { list }
}

fn are_cheap(calls: &[FilterCall]) -> bool {
    calls.iter().flat_map(|call| &call.arguments).all(is_cheap)
}

impl Function<'_> {
    pub fn reserve(&mut self, nodes: &[Node]) {
        let mut size = Size::default();
        self.is_repeat = true;
        let (statements, ()) =
            self.aside(|function| function.inline_scope(|function| function.size(nodes, &mut size)));
        self.is_repeat = false;
        if statements.is_empty() {
            self.line(format_args!("out.reserve({});", size.sum()));
        } else {
            let sum = size.sum();
            self.short_block(
                "if out.is_unallocated()",
                format_args!("let mut size = 0; {statements} out.reserve(size + {sum});"),
            );
        }
    }

    /// Writes statements that add the size of `nodes` to the variable `size`.
    fn add_size(&mut self, nodes: &[Node]) {
        self.add_size_by(|function, size| function.size(nodes, size));
    }

    fn add_size_by(&mut self, measure: impl FnOnce(&mut Self, &mut Size)) {
        let mut size = Size::default();
        self.inline_scope(|function| measure(function, &mut size));
        self.line(format_args!("size += {};", size.sum()));
    }

    /// Adds to `size` what one expression can say, and writes statements for the rest.
    fn size(&mut self, nodes: &[Node], size: &mut Size) {
        for Run { range, is_outlined } in runs(nodes) {
            if is_outlined {
                self.outlined(|function| {
                    function.add_size_by(|function, size| function.run_size(&nodes[range], size))
                });
            } else {
                self.run_size(&nodes[range], size);
            }
        }
    }

    fn run_size(&mut self, nodes: &[Node], size: &mut Size) {
        for node in nodes {
            match node {
                Node::Text(from, to) => size.fixed += to - from,
                Node::Print(expr) => self.print_size(expr, size),
                Node::If(branches, otherwise) if self.is_worth_testing(node) => {
                    self.branches(branches, otherwise, &Self::add_size)
                }
                Node::If(..) => {
                    let (before, mut most) = (size.fixed, size.fixed);
                    for body in node.children() {
                        size.fixed = before;
                        self.size(body, size);
                        most = most.max(size.fixed);
                    }
                    size.fixed = most;
                }
                Node::For(list, body, otherwise) => match unordered(list) {
                    list if is_cheap(list) => self.each(list, body, otherwise, &Self::add_size),
                    _ => size.fixed += GUESS,
                },
                Node::Filter(calls, body)
                    if are_cheap(calls)
                        && calls.iter().any(|call| !matches!(call.filter.row.growth, Growth::None)) =>
                {
                    self.block("size +=", |function| {
                        function.line("let mut size = 0;");
                        function.add_size(body);
                        let calls = function.filter_calls(calls);
                        function.line(format_args!("__p::filter_capacity({calls}, size, __p::Scalar::None)"));
                    });
                    self.line(";");
                }
                Node::Filter(_, body) | Node::Trim(body) | Node::Priority(_, body) => self.size(body, size),
                Node::Message(_, body) | Node::Suffix(body) => {
                    size.fixed += SEPARATOR.len();
                    self.size(body, size);
                }
                Node::Cache | Node::History | Node::Media(_) | Node::Probe(_) | Node::Let(..) => {}
            }
        }
    }

    /// Counting every branch of an `if` is quicker than testing twice, unless loops multiply the excess.
    fn is_worth_testing(&self, node: &Node) -> bool {
        let multiplies =
            self.loops.len() > 1 || node.contains(&|node| matches!(node, Node::For(..) | Node::Filter(..)));
        multiplies && node.operands().into_iter().all(is_cheap)
    }

    fn print_size(&mut self, expr: &Expr, size: &mut Size) {
        if is_cheap(expr) {
            size.add_printed(&self.operand(expr));
        } else if let Expr::Join(list, separator) = expr
            && is_cheap(list)
        {
            size.add_each(&self.operand(list), separator.len(), Size::add_printed);
        } else if let Expr::Block(nodes) = expr {
            self.size(nodes, size);
        } else if let Expr::Json(value) = expr
            && is_cheap(value)
        {
            size.add_json(&self.operand(value));
        } else if let Expr::Filter(value, calls) = expr
            && are_cheap(calls)
        {
            let mut inner = Size::default();
            self.print_size(value, &mut inner);
            let sample =
                if is_cheap(value) { self.operand(value).scalar() } else { "__p::Scalar::None".to_owned() };
            size.terms.push(format!(
                "__p::filter_capacity({}, {}, {sample})",
                self.filter_calls(calls),
                inner.sum()
            ));
        } else {
            size.fixed += GUESS;
        }
    }
}
