//! The size of a template's own text, on its longest or shortest path.

use std::cell::RefCell;
use std::collections::HashMap;

use prompt_core::filters::Effect;
use prompt_core::output::chat::SEPARATOR;
use prompt_core::program::{Expr, FilterCall, Node};

use super::Subject;
use super::cases::Case;
use super::paths::VALUE;
use super::printed::{self, Printed, Slots};

/// Which path through a template to measure.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Path {
    Longest,
    Shortest,
    /// The longest, with every `priority` block dropped. Each message starts with [`MESSAGE`].
    Undroppable,
}

/// A noncharacter, which no prompt has a use for.
pub(super) const MESSAGE: &str = "\u{FDD1}";

/// The template's own text along `path`, as `measure` finds it.
pub(super) fn path(
    subject: &Subject<'_>,
    case: &Case<'_>,
    path: Path,
    measure: &dyn Fn(&str) -> usize,
) -> String {
    let text = Extreme {
        text: &subject.program.text,
        case,
        path,
        measure,
        slots: Slots::of(subject.nodes),
        locals: RefCell::default(),
    }
    .nodes(subject.nodes);
    let has_messages = !matches!(subject.nodes, [Node::Trim(_)]);
    text.strip_prefix(SEPARATOR).filter(|_| has_messages).unwrap_or(&text).replace(VALUE, "")
}

struct Extreme<'e> {
    text: &'e str,
    case: &'e Case<'e>,
    path: Path,
    measure: &'e dyn Fn(&str) -> usize,
    slots: Slots<'e>,
    /// The text of each slot that has been printed.
    locals: RefCell<HashMap<usize, String>>,
}

impl<'e> Extreme<'e> {
    fn pick(&self, choices: impl Iterator<Item = String>) -> String {
        let choices: Vec<String> = choices.collect();
        if let [only] = &choices[..] {
            return only.clone();
        }
        let measured = choices.into_iter().map(|text| ((self.measure)(&text.replace(VALUE, "")), text));
        let picked = if self.path != Path::Shortest {
            measured.max_by_key(|(size, _)| *size)
        } else {
            measured.min_by_key(|(size, _)| *size)
        };
        picked.map(|(_, text)| text).unwrap_or_default()
    }

    fn nodes(&self, nodes: &'e [Node]) -> String {
        nodes.iter().map(|node| self.node(node)).collect()
    }

    fn node(&self, node: &'e Node) -> String {
        match node {
            Node::Text(from, to) => self.text[*from..*to].to_owned(),
            Node::Print(expr) => format!("{VALUE}{}{VALUE}", self.print(expr)),
            Node::If(branches, otherwise) => {
                self.pick(self.case.open(branches, otherwise).into_iter().map(|body| self.nodes(body)))
            }
            Node::For(list, body, otherwise) => {
                let open = [(body, true), (otherwise, false)]
                    .into_iter()
                    .filter(|(_, has_items)| self.case.decides(list) != Some(!has_items));
                self.pick(open.map(|(body, _)| self.nodes(body)))
            }
            Node::Filter(filters, body) => self.filtered(filters, self.nodes(body)),
            Node::Priority(_, body) if self.path == Path::Longest => self.nodes(body),
            Node::Priority(..) => String::new(),
            Node::Message(_, body) if self.path == Path::Undroppable => {
                format!("{MESSAGE}{}", self.nodes(body))
            }
            Node::Trim(body) => self.nodes(body).trim().to_owned(),
            Node::Message(_, body) | Node::Suffix(body) => format!("{SEPARATOR}{}", self.nodes(body)),
            Node::Cache | Node::History | Node::Media(_) | Node::Probe(_) | Node::Let(..) => String::new(),
        }
    }

    fn filtered(&self, filters: &[FilterCall], mut text: String) -> String {
        let may_cut_all =
            |call: &FilterCall| call.filter.row.effect == Effect::Truncates && call.constant().is_none();
        if self.path != Path::Longest && filters.iter().any(may_cut_all) {
            return String::new();
        }
        printed::apply(filters.iter(), &mut text);
        text
    }

    fn print(&self, expr: &'e Expr) -> String {
        match self.slots.printed(expr, self.case) {
            Printed::Value | Printed::Joined(_) => String::new(),
            Printed::Literal(text) => text.into_owned(),
            Printed::OneOf(choices) => self.pick(choices.into_iter().map(|choice| self.print(choice))),
            Printed::Nodes(nodes) => self.nodes(nodes),
            Printed::Filtered(input, filters) => self.filtered(filters, self.print(input)),
            Printed::Local(slot, value) => {
                let known = self.locals.borrow().get(&slot).cloned();
                let text = known.unwrap_or_else(|| self.print(value));
                self.locals.borrow_mut().entry(slot).or_insert_with(|| text.clone());
                text
            }
        }
    }
}
