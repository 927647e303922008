//! The commonest body: fixed text with a few strings or fields in it. One call writes all of it, which is
//! far less for rustc to check after each edit than a statement for each piece.

use prompt_core::program::types::Type;
use prompt_core::program::{Expr, Node};

use super::body::is_field_read;
use super::function::Function;
use super::operand::Operand;
use super::trimming::Trimming;
use super::writer::commas;

/// With more, the optimiser would not unroll the loop in `fill`.
const MOST_VALUES: usize = 8;

impl Function<'_> {
    /// The last two arguments of `fill`, if `nodes` are so simple and have all the prompt's text in order.
    pub fn flat(&mut self, mut nodes: &[Node]) -> Option<String> {
        if let [Node::Trim(body)] = nodes
            && !Trimming(&self.program.text).needs_trimming(body)
        {
            nodes = body;
        }
        let is_text = |value: &Expr| {
            let Expr::Variable(at) = value else { return false };
            matches!(self.fields[*at].ty, Type::Str | Type::Untrusted)
        };
        let (mut end, mut places, mut values) = (0, Vec::new(), Vec::new());
        for node in nodes {
            match node {
                Node::Text(from, to) if *from == end => end = *to,
                Node::Print(value) if is_text(value) || is_field_read(value) => {
                    places.push(end.to_string());
                    values.push(value);
                }
                _ => return None,
            }
        }
        if end != self.program.text.len() || values.len() > MOST_VALUES {
            return None;
        }
        // An array has one type of item.
        let are_texts = values.iter().all(|value| is_text(value));
        let code = |value: Operand| if are_texts { value.code } else { value.scalar() };
        let values = commas(values.into_iter().map(|value| code(self.operand(value))));
        // With no item, rustc could not tell the type.
        Some(format!("[{}], [{}]", commas(places), if values.is_empty() { "\"\"; 0" } else { &values }))
    }
}
