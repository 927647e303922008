//! The size of a template's own text, on its longest or shortest path.

use std::borrow::Cow;

use prompt_core::filters::Effect;
use prompt_core::output::chat::SEPARATOR;
use prompt_core::program::{Expr, Node};

use super::Subject;
use super::cases::Case;
use super::paths::VALUE;

/// The template's own text along the path that `measure` finds longest, or shortest.
pub(super) fn path(
    subject: &Subject<'_>,
    case: &Case<'_>,
    longest: bool,
    measure: &dyn Fn(&str) -> usize,
) -> String {
    let text = Extreme { text: &subject.program.text, case, longest, measure }.nodes(subject.nodes);
    let has_messages = !matches!(subject.nodes, [Node::Trim(_)]);
    text.strip_prefix(SEPARATOR).filter(|_| has_messages).unwrap_or(&text).replace(VALUE, "")
}

struct Extreme<'e> {
    text: &'e str,
    case: &'e Case<'e>,
    longest: bool,
    measure: &'e dyn Fn(&str) -> usize,
}

impl Extreme<'_> {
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

    fn nodes(&self, nodes: &[Node]) -> String {
        nodes.iter().map(|node| self.node(node)).collect()
    }

    fn node(&self, node: &Node) -> String {
        match node {
            Node::Text(from, to) => self.text[*from..*to].to_owned(),
            Node::Print(expr) => self.print(expr),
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
                // Escapes can double at each level of nesting, and past the limit the exact size is moot.
                for call in filters {
                    let is_worth_it = text.len() <= prompt_core::limits::FILE_BYTES
                        || call.filter.row.effect == Effect::Truncates;
                    if let Some(call) = call.constant().filter(|_| is_worth_it) {
                        call.apply(&mut text, 0);
                    }
                }
                text
            }
            Node::Trim(body) => self.nodes(body).trim().to_owned(),
            Node::Message(_, body) | Node::Suffix(body) => format!("{SEPARATOR}{}", self.nodes(body)),
            Node::Cache => String::new(),
        }
    }

    fn print(&self, expr: &Expr) -> String {
        let text = |literal: Option<Cow<'_, str>>| format!("{VALUE}{}{VALUE}", literal.unwrap_or_default());
        self.pick(super::printed(expr).into_iter().map(text))
    }
}
