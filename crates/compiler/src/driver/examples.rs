//! Gives each prompt its examples, and checks them against it.

use std::collections::HashMap;

use prompt_core::{ValueProblem, names};

use crate::compilation::{Compilation, Prompt, ReplyCheck};
use crate::diagnostics::{Code, Help, Problem, Report};
use crate::examples::{self, EXAMPLES_FOLDER, Written};
use crate::formats::Data;
use crate::inputs::Inputs;
use crate::loader::Loader;
use crate::outline::Site;
use crate::source::{Span, paths};

pub(super) fn add(loader: &mut Loader<'_>, set: &mut Compilation, check_reply: ReplyCheck) {
    // A registry that cannot be read says nothing of which prompts there are.
    if set.prompts.is_empty() && loader.report.any_error().is_some() {
        return;
    }
    let folder = paths::join(&set.root, EXAMPLES_FOLDER);
    let ids: Vec<String> = set.prompts.iter().map(|prompt| prompt.program.id.clone()).collect();
    let positions: HashMap<&str, usize> = ids.iter().map(String::as_str).zip(0..).collect();
    for path in loader.walk(&folder, &|_| false) {
        let is_yaml = ["yml", "yaml"].iter().any(|extension| paths::has_extension(&path, extension))
            && !paths::split(&path).1.starts_with('.');
        let Some((id, _)) =
            paths::below(&folder, &path).filter(|_| is_yaml).and_then(|name| name.rsplit_once('.'))
        else {
            continue;
        };
        let Ok(Some(file)) = loader.read(&path) else { continue };
        let Some(prompt) = positions.get(id).map(|at| &mut set.prompts[*at]) else {
            let help = loader.report.hint(id, ids.iter().map(String::as_str));
            loader.report.raise(
                Code::Example,
                file.at(0..0),
                format!("there is no prompt `{id}` for these examples"),
                help,
            );
            continue;
        };
        for written in examples::read(loader, file, &prompt.program.variables) {
            let given = written.entry.value.get("vars").map_or(&[][..], Data::entries);
            prompt.outline.sites.extend(given.iter().map(|entry| {
                let region =
                    loader.sources.region(loader.sources.narrowed(entry.key_span, &entry.key, false));
                Site { name: names::normalize(&entry.key), region, is_declaration: false }
            }));
            if !prompt.broken && !written.is_malformed {
                check(&mut loader.report, prompt, &written, check_reply);
            }
            prompt.examples.push(written.example);
        }
    }
}

/// The last key or item along `path`, such as `items[2].title`, that `vars` has.
fn place_of(path: &str, vars: &Data) -> Option<Span> {
    let (mut data, mut place) = (vars, None);
    for part in path.split(['.', '[', ']']).filter(|part| !part.is_empty()) {
        let entry =
            data.entries().iter().find(|entry| names::normalize(&entry.key) == names::normalize(part));
        match (entry, part.parse().ok().and_then(|at: usize| data.items().get(at))) {
            (Some(entry), _) => (data, place) = (&entry.value, Some(entry.key_span)),
            (None, Some(item)) => (data, place) = (item, Some(item.span)),
            (None, None) => break,
        }
    }
    place
}

fn check(
    report: &mut Report,
    prompt: &Prompt,
    Written { example, entry, .. }: &Written,
    check_reply: ReplyCheck,
) {
    let program = &prompt.program;
    let rendered = program
        .bodies
        .iter()
        .try_for_each(|body| Inputs::example(body, &example.values).text(program).map(drop));
    for problem in rendered.as_ref().err().into_iter().flat_map(|error| error.problems()) {
        let span =
            entry.value.get("vars").and_then(|vars| place_of(problem.name(), vars)).unwrap_or(entry.key_span);
        let help = match problem {
            ValueProblem::Mistyped { .. } => "correct the value, or the variable's type".to_owned(),
            _ if problem.name().contains(['.', '[']) => {
                "give each of the struct's fields once, and no other".to_owned()
            }
            _ => format!(
                "the variables of `{}` are {}",
                program.id,
                names::listed(program.variables.iter().map(|field| field.name.as_str()))
            ),
        };
        let help = match problem {
            ValueProblem::Unknown { name, suggestion: Some(near), .. } => {
                Help::near(name.rsplit('.').next().unwrap_or(name), near).reworded(|_| help)
            }
            _ => help.into(),
        };
        let variable = match problem {
            ValueProblem::Unknown { suggestion: Some(near), .. } => near,
            other => other.name().split(['.', '[']).next().unwrap_or_default(),
        };
        let in_prompt =
            prompt.variable_spans.iter().find(|(name, _)| name == variable).map(|(_, span)| *span);
        let problem = Problem::new(Code::Example, span, format!("in `{}`, {problem}", example.name), help);
        report.add(problem.see_if(in_prompt, &format!("the prompt has `{variable}` here")));
    }
    let Some((reply, key)) = example.reply.as_ref().zip(entry.value.entry("reply")) else { return };
    match prompt.reply.as_ref().map(|ty| ty.json().map(|json| check_reply(json, reply))) {
        None => report.raise(
            Code::Example,
            key.key_span,
            format!("`{}` has no reply type", program.id),
            "give it `reply` in its frontmatter, or remove this",
        ),
        Some(None) => report.raise(
            Code::Example,
            key.key_span,
            "only your crate can read a reply of its own type",
            "test this reply in Rust",
        ),
        Some(Some(Err(cause))) => {
            report.raise(Code::Example, key.key_span, cause, "correct the reply, or the prompt's type")
        }
        Some(Some(Ok(()))) => {}
    }
}
