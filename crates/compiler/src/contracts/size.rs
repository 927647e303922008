//! The size of a template's own text, on its longest or shortest path.

use std::cell::RefCell;
use std::collections::HashMap;

use prompt_core::output::chat::SEPARATOR;
use prompt_core::program::{Expr, Node};

use super::Subject;
use super::cases::Case;
use super::paths::VALUE;
use super::printed::{self, Printed, Slots};

/// The template's own text along the path that `measure` finds longest, or shortest.
pub(super) fn path(
    subject: &Subject<'_>,
    case: &Case<'_>,
    longest: bool,
    measure: &dyn Fn(&str) -> usize,
) -> String {
    let text = Extreme {
        text: &subject.program.text,
        case,
        longest,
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
    longest: bool,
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
        let picked = if self.longest {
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
            Node::Filter(filters, body) => {
                let mut text = self.nodes(body);
                printed::apply(filters.iter(), &mut text);
                text
            }
            Node::Trim(body) => self.nodes(body).trim().to_owned(),
            Node::Message(_, body) | Node::Suffix(body) => format!("{SEPARATOR}{}", self.nodes(body)),
            Node::Cache | Node::History | Node::Media(_) | Node::Probe(_) | Node::Let(..) => String::new(),
        }
    }

    fn print(&self, expr: &'e Expr) -> String {
        match self.slots.printed(expr, self.case) {
            Printed::Value | Printed::Joined(_) => String::new(),
            Printed::Literal(text) => text.into_owned(),
            Printed::OneOf(choices) => self.pick(choices.into_iter().map(|choice| self.print(choice))),
            Printed::Nodes(nodes) => self.nodes(nodes),
            Printed::Filtered(input, filters) => {
                let mut text = self.print(input);
                printed::apply(filters.iter(), &mut text);
                text
            }
            Printed::Local(slot, value) => {
                let known = self.locals.borrow().get(&slot).cloned();
                let text = known.unwrap_or_else(|| self.print(value));
                self.locals.borrow_mut().entry(slot).or_insert_with(|| text.clone());
                text
            }
        }
    }
}
