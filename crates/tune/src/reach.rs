//! Finds the text that no case reaches. A change there would always tie, though nothing has tested it.

use std::collections::BTreeSet;

use prompt_compiler::Example;
use prompt_core::program::{Expr, Node};
use prompt_eval::files::Side;

/// What `side` sends for `case`, without the whitespace, which filters and trimming may change.
pub(crate) fn words(side: &Side<'_>, case: &Example) -> String {
    let messages = side.messages(case).unwrap_or_default();
    messages.iter().flat_map(|message| message.content.split_whitespace()).collect()
}

/// Refuses `new` unless the lines that none of `cases` reaches are the same as in `old`.
pub(crate) fn keeps_untested_lines(old: &Side<'_>, new: &Side<'_>, cases: &[&Example]) -> Result<(), String> {
    match untested_lines(old, cases).symmetric_difference(&untested_lines(new, cases)).next() {
        Some(line) => Err(format!("no case tests {line:?}, so do not add it, change it or take it out")),
        None => Ok(()),
    }
}

fn untested_lines<'s>(side: &Side<'s>, cases: &[&Example]) -> BTreeSet<&'s str> {
    let (program, mut texts) = (&side.prompt.program, Vec::new());
    collect_texts(&program.body(side.variant).nodes, &program.text, &mut texts);
    let sent: Vec<String> = cases.iter().map(|case| words(side, case)).collect();
    let is_untested = |line: &&str| {
        let line: String = line.split_whitespace().collect();
        !sent.iter().any(|words| words.contains(&line))
    };
    texts.into_iter().flat_map(str::lines).map(str::trim).filter(is_untested).collect()
}

fn collect_texts<'t>(nodes: &[Node], text: &'t str, found: &mut Vec<&'t str>) {
    for node in nodes {
        if let Node::Text(from, to) = node {
            found.push(&text[*from..*to]);
        }
        node.children().into_iter().for_each(|inner| collect_texts(inner, text, found));
        let mut pending = node.operands();
        while let Some(expr) = pending.pop() {
            match expr {
                Expr::Block(inner) => collect_texts(inner, text, found),
                _ => pending.extend(expr.operands()),
            }
        }
    }
}
