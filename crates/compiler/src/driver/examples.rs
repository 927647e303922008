//! Gives each prompt its examples, and checks them against it.

use std::collections::HashMap;

use prompt_core::{ValueProblem, names};
use prompt_schema::{Field, Kind, ROOT};

use crate::compilation::{Compilation, Prompt, ReplyCheck};
use crate::diagnostics::{Code, Help, Problem, Report};
use crate::examples::{self, EXAMPLES_FOLDER, JUDGED, RECORDINGS_FOLDER, Subject, Written};
use crate::formats::Data;
use crate::inputs::Inputs;
use crate::loader::Loader;
use crate::outline::Site;
use crate::reply::ReplyType;
use crate::source::{Span, paths};

pub(super) fn add(loader: &mut Loader<'_>, set: &mut Compilation, check_reply: ReplyCheck) {
    // A registry that cannot be read says nothing of which prompts there are.
    if set.prompts.is_empty() && loader.report.any_error().is_some() {
        return;
    }
    let folder = paths::join(&set.root, EXAMPLES_FOLDER);
    let ids: Vec<String> = set.prompts.iter().map(|prompt| prompt.program.id.clone()).collect();
    let positions: HashMap<&str, usize> = ids.iter().map(String::as_str).zip(0..).collect();
    let recordings = paths::join(&folder, RECORDINGS_FOLDER);
    let can_judge = |at: &usize| set.prompts[*at].program.variables.iter().any(|field| field.name == JUDGED);
    let judges: Vec<usize> = (0..ids.len()).filter(can_judge).collect();
    let mut barren: Vec<(usize, String)> = Vec::new();
    for path in loader.walk(&folder, &|inner| inner == recordings) {
        let is_yaml = ["yml", "yaml"].iter().any(|extension| paths::has_extension(&path, extension));
        // Spreadsheets and editors keep lock files and backups beside what they have open.
        let is_hidden =
            [".", "~$"].iter().any(|mark| paths::split(&path).1.starts_with(mark)) || path.ends_with('~');
        let Some(name) = paths::below(&folder, &path).filter(|_| !is_hidden) else { continue };
        let id = name.rsplit_once('.').map_or(name, |(id, _)| id);
        if !is_yaml && !examples::has_rows(&path) {
            barren.extend(named_after(name, &positions).map(|position| (position, path.clone())));
            continue;
        }
        let start = loader.report.checkpoint();
        let Ok(Some(file)) = loader.read(&path) else { continue };
        let Some(&position) = positions.get(id) else {
            let help = loader.report.hint(id, ids.iter().map(String::as_str));
            loader.report.raise(
                Code::Example,
                file.at(0..0),
                format!("there is no prompt `{id}` for these examples"),
                help,
            );
            continue;
        };
        let (prompt, mut found, mut sites) = (&set.prompts[position], Vec::new(), Vec::new());
        let offered = set.tools_of(prompt);
        let mut subject = Subject::new(&prompt.program, prompt.reply.as_ref(), offered);
        subject.judges = judges.iter().map(|at| &set.prompts[*at].program).collect();
        let mut add = |report: &mut Report, written: Written| {
            if !prompt.broken && !written.is_malformed {
                check(report, prompt, &written, check_reply);
                check_judge(report, set, prompt, &written);
            }
            found.push(written.example);
        };
        if is_yaml {
            for written in examples::read(loader, file, &subject) {
                let given = written.entry.value.get("vars").map_or(&[][..], Data::entries);
                sites.extend(given.iter().map(|entry| {
                    let region =
                        loader.sources.region(loader.sources.narrowed(entry.key_span, &entry.key, false));
                    Site { name: names::normalize(&entry.key), region, is_declaration: false }
                }));
                add(&mut loader.report, written);
            }
        } else if !prompt.broken {
            examples::read_rows(loader, file, &subject, &mut add);
        }
        if found.is_empty() && !prompt.broken && loader.report.error_since(start).is_none() {
            let message = format!("this file has no example or case for `{id}`");
            loader.report.raise(Code::Example, file.at(0..0), message, "add one, or remove the file");
        }
        let prompt = &mut set.prompts[position];
        prompt.outline.sites.extend(sites);
        if is_yaml { &mut prompt.examples } else { &mut prompt.rows }.extend(found);
    }
    for (position, path) in barren {
        let Prompt { program, examples, rows, .. } = &set.prompts[position];
        // A file such as `p.csv.bak` does no harm beside the file that it is a copy of.
        let is_copy = !paths::below(&folder, &path).is_some_and(|name| {
            name.rsplit_once('.').map_or(name, |(id, _)| id).eq_ignore_ascii_case(&program.id)
        });
        if !is_copy || (examples.is_empty() && rows.is_empty()) {
            let message = format!("this file is named after `{}`, but its cases cannot be read", program.id);
            let span = loader.span_of_path(&path);
            loader.report.raise(
                Code::Example,
                span,
                message,
                "save it as `.csv`, `.jsonl`, `.json` or `.yml`, or move it out of this folder",
            );
        }
    }
}

/// The prompt whose id is the file's `name`, in any case and without its extensions. Snapshots are named after examples.
fn named_after(name: &str, positions: &HashMap<&str, usize>) -> Option<usize> {
    let ends = name.rmatch_indices('.').map(|(at, _)| at).chain([name.len()]);
    let mut stems = ends.map(|end| &name[..end]).filter(|_| !paths::has_extension(name, "snap"));
    stems
        .find_map(|stem| positions.get(stem).or_else(|| positions.get(stem.to_lowercase().as_str())).copied())
}

/// A judge must take the case's values and the answer, and reply with `pass`.
fn check_judge(
    report: &mut Report,
    set: &Compilation,
    prompt: &Prompt,
    Written { example, entry, .. }: &Written,
) {
    let Some((id, data)) = example.checks.judge.as_ref().zip(entry.value.get("judge")) else { return };
    let Some(judge) = set.prompts.iter().find(|prompt| prompt.program.id == *id) else {
        let help = report.hint(id, set.prompts.iter().map(|prompt| prompt.program.id.as_str()));
        return report.raise(
            Code::Example,
            data.span,
            format!("there is no prompt `{id}` to judge this"),
            help,
        );
    };
    let Some(body) = judge.program.bodies.first() else { return };
    let has_verdict = judge.reply.as_ref().and_then(ReplyType::shapes).is_some_and(|schema| {
        let is_verdict = |field: &Field| {
            &*field.key == "pass" && field.is_required && matches!(schema[field.shape].kind, Kind::Bool)
        };
        matches!(&schema[ROOT].kind, Kind::Struct(object) if object.fields.iter().any(is_verdict))
    });
    let (cause, help) = if !has_verdict {
        ("its reply has no `pass`".to_owned(), "give it `reply: {reason: str, pass: bool}`")
    } else if judge.program.variables.iter().all(|field| field.name != JUDGED) {
        ("it never sees the answer".to_owned(), "put `{{ output }}` in it")
    } else if let Err(cause) = example.judges_inputs(body, "").text(&judge.program) {
        (cause.to_string(), "a judge gets the case's variables, and the answer as the text `output`")
    } else if let Some(name) =
        examples::unescaped_in_judge(&judge.program, body, example, &prompt.program.variables)
    {
        let help = "declare it as `untrusted` in the judge, and escape it with `xml`, `json` or `fence`";
        (format!("`{name}` can close the tags or the fence round it"), help)
    } else {
        return;
    };
    report.raise(Code::Example, data.span, format!("`{id}` cannot judge this: {cause}"), help);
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
