//! The commonest body: fixed text with a few `&str` values in it. One call writes all of it, which is
//! far less for rustc to check after each edit than a statement for each piece.

use prompt_core::program::types::Type;
use prompt_core::program::{Expr, Node};

use super::function::Function;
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
        let (mut end, mut places, mut values) = (0, Vec::new(), Vec::new());
        for node in nodes {
            match node {
                Node::Text(from, to) if *from == end => end = *to,
                Node::Print(value @ Expr::Variable(at))
                    if matches!(self.fields[*at].ty, Type::Str | Type::Untrusted) =>
                {
                    places.push(end.to_string());
                    values.push(self.operand(value).code);
                }
                _ => return None,
            }
        }
        (end == self.program.text.len() && values.len() <= MOST_VALUES)
            .then(|| format!("[{}], [{}]", commas(places), commas(values)))
    }
}
