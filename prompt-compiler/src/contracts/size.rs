//! The size of a template's own text, on its longest or shortest path.

use prompt_core::Value;
use prompt_core::filters::Filter;
use prompt_core::output::chat::SEPARATOR;
use prompt_core::program::{Body, Expr, Node, Program};

use super::Subject;
use super::cases::Case;
use super::paths::VALUE;
use super::sections::Fence;

/// Counts tokens in one encoding.
pub struct Tokenizer(fn(&str) -> usize);

impl Tokenizer {
    /// The default comes first.
    pub(crate) const ENCODINGS: [&str; 4] = ["o200k_base", "cl100k_base", "p50k_base", "r50k_base"];

    /// `None` for an unknown encoding, and for all without the `tokens` feature.
    pub fn new(encoding: &str) -> Option<Self> {
        #[cfg(feature = "tokens")]
        let counters: &[fn(&str) -> usize] = &[
            |text| tiktoken_rs::o200k_base_singleton().encode_ordinary(text).len(),
            |text| tiktoken_rs::cl100k_base_singleton().encode_ordinary(text).len(),
            |text| tiktoken_rs::p50k_base_singleton().encode_ordinary(text).len(),
            |text| tiktoken_rs::r50k_base_singleton().encode_ordinary(text).len(),
        ];
        #[cfg(not(feature = "tokens"))]
        let counters: &[fn(&str) -> usize] = &[];
        Self::ENCODINGS
            .iter()
            .zip(counters)
            .find(|(name, _)| **name == encoding)
            .map(|(_, count)| Self(*count))
    }

    /// The number of tokens in `text`.
    pub fn count(&self, text: &str) -> usize {
        // The tokenizer's regex overflows on a very long run of one kind of character, so those are cut.
        const LONGEST_RUN: usize = 16 << 10;
        let (mut count, mut counted, mut run_start, mut in_space) = (0, 0, 0, false);
        for (at, c) in text.char_indices() {
            if std::mem::replace(&mut in_space, c.is_whitespace()) != in_space {
                run_start = at;
            } else if at - run_start >= LONGEST_RUN {
                count += (self.0)(&text[counted..at]);
                (counted, run_start) = (at, at);
            }
        }
        count + (self.0)(&text[counted..])
    }
}

/// The figures that `promptc stats` shows for one variant: its own text, longest path, loops once.
#[derive(Debug)]
#[non_exhaustive]
pub struct Size {
    /// Characters.
    pub chars: usize,
    /// Tokens.
    pub tokens: usize,
    /// Markdown headings outside code fences.
    pub sections: Vec<String>,
    /// Characters before the first value or condition.
    pub prefix_chars: usize,
    /// Tokens before the first value or condition.
    pub prefix_tokens: usize,
}

impl Size {
    /// Measures one of `program`'s bodies.
    pub fn of(program: &Program, body: &Body, tokenizer: &Tokenizer) -> Self {
        let subject = Subject { program, nodes: &body.nodes, tokenizer: "" };
        let longest = |measure: &dyn Fn(&str) -> usize| path(&subject, &Case::default(), true, measure);
        let (text, prefix) = (longest(&|text| text.chars().count()), program.static_prefix(body));
        let mut fence = Fence::default();
        let headings = text.lines().filter(|line| fence.is_prose(line) && line.starts_with('#'));
        Self {
            chars: text.chars().count(),
            tokens: tokenizer.count(&longest(&|text| tokenizer.count(text))),
            sections: headings
                .filter_map(|line| Some(line.trim_start_matches('#').strip_prefix(' ')?.trim().to_owned()))
                .collect(),
            prefix_chars: prefix.chars().count(),
            prefix_tokens: tokenizer.count(&prefix),
        }
    }
}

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
        let measured = choices.map(|text| ((self.measure)(&text.replace(VALUE, "")), text));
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
                for filter in filters {
                    if text.len() <= prompt_core::limits::FILE_BYTES
                        || matches!(filter, Filter::LimitBlock(_))
                    {
                        filter.apply(&mut text, 0);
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
        match expr {
            Expr::Const(Value::Text(text)) => format!("{VALUE}{text}{VALUE}"),
            Expr::Const(value) => value.to_json(),
            Expr::Default(value, fallback) => {
                self.pick([self.print(value), self.print(fallback)].into_iter())
            }
            _ => VALUE.to_owned(),
        }
    }
}
