//! Checks that each prompt which is named as a `summary` can make one.

use prompt_core::program::Node;

use crate::compilation::{Compilation, Prompt};
use crate::diagnostics::{Code, Report};
use crate::inputs::Inputs;

pub(super) fn check(report: &mut Report, set: &Compilation) {
    for prompt in &set.prompts {
        let Some((id, span)) = prompt.settings.summary.as_ref().zip(prompt.summary_span) else { continue };
        let Some(summary) = set.summary_of(prompt) else {
            let help = report.hint(id, set.prompts.iter().map(|prompt| prompt.program.id.as_str()));
            report.raise(
                Code::Frontmatter,
                span,
                format!("there is no prompt `{id}` to make the summary"),
                help,
            );
            continue;
        };
        if let Some(Fault { cause, help }) = fault(prompt, summary).filter(|_| !summary.broken) {
            report.raise(
                Code::BrokenContract,
                span,
                format!("`{id}` cannot make the summary: {cause}"),
                help,
            );
        }
    }
}

struct Fault {
    cause: String,
    help: &'static str,
}

fn fault(prompt: &Prompt, summary: &Prompt) -> Option<Fault> {
    let program = &summary.program;
    let found = |cause: &str, help: &'static str| Some(Fault { cause: cause.to_owned(), help });
    if let Some(variable) = program.variables.first() {
        return found(
            &format!("it has the variable `{}`", variable.name),
            "remove it; a summary gets only the history",
        );
    }
    for body in &program.bodies {
        if !body.nodes.iter().any(|node| node.contains(&|node| matches!(node, Node::History))) {
            return found("it has no `{% history %}`", "add that where the messages to summarise should go");
        }
        let inputs = Inputs { has_stand_ins: false, ..Inputs::example(body, &Vec::new()) };
        if inputs.text(program).is_err() {
            return found("it calls Rust", "give it fixed text");
        }
    }
    match (summary.settings.max_tokens, prompt.settings.max_input_tokens) {
        (None, _) => {
            found("it has no `max_tokens`", "set that in its `request`, so that there is known to be room")
        }
        (Some(size), Some(budget)) if size >= budget => found(
            &format!("its `max_tokens` is {size}, and `{}` may send only {budget}", prompt.program.id),
            "lower its `max_tokens`, or raise `max_input_tokens`",
        ),
        _ => None,
    }
}
