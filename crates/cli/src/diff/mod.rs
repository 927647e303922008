//! `promptc diff`.

pub mod git;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::time::Duration;

use prompt_compiler::{Compilation, Disk, Options, Prompt};

use prompt_core::program::types::Type;
use similar::TextDiff;

use crate::output::{self, Failure, Outcome};
use crate::set::Set;

/// A prompt's id, and the label of one thing about it.
type Key = (String, String);

pub fn run(old: &str, new: &str, exit_code: bool) -> Outcome {
    let (old, new) = (open(old, &Options::default())?, open(new, &Options::default())?);
    let (mut before, mut after) = (texts(&old.compiled), texts(&new.compiled));
    // A prompt that comes or goes is shown by its text alone.
    let details = |set: &Compilation| {
        let model =
            set.models.first().map(|name| ((String::new(), "default model".to_owned()), name.clone()));
        variables(set).chain(roles(set)).chain(model).collect::<BTreeMap<Key, String>>()
    };
    let mut new_details = details(&new.compiled);
    for (key, old_ones) in details(&old.compiled) {
        if let Some(new_ones) = new_details.remove(&key) {
            before.insert(key.clone(), old_ones);
            after.insert(key, new_ones);
        }
    }
    let broken: BTreeSet<&str> = [&old, &new]
        .iter()
        .flat_map(|set| &set.compiled.prompts)
        .filter(|each| each.broken)
        .map(|each| each.program.id.as_str())
        .collect();
    let keys: BTreeSet<&Key> =
        before.keys().chain(after.keys()).filter(|(id, _)| !broken.contains(id.as_str())).collect();
    let (mut report, mut counts) = (String::new(), BTreeMap::new());
    for key @ (_, label) in keys {
        let change = match (before.get(key), after.get(key)) {
            (None, _) => "added",
            (_, None) => "removed",
            (a, b) if a == b => continue,
            _ => "changed",
        };
        *counts.entry(change).or_insert(0_usize) += 1;
        let lines = |side: Option<&String>| {
            side.map(|text| format!("{}\n", text.trim_end_matches('\n'))).unwrap_or_default()
        };
        let (a, b) = (lines(before.get(key)), lines(after.get(key)));
        let diff = TextDiff::configure().timeout(Duration::from_secs(2)).diff_lines(&a, &b);
        report +=
            &format!("{change} {label}\n{}\n", coloured(&diff.unified_diff().context_radius(2).to_string()));
    }
    counts.extend((!broken.is_empty()).then_some(("with errors, not compared", broken.len())));
    let summary: Vec<String> = counts.iter().map(|(change, count)| format!("{count} {change}")).collect();
    output::print(&format!(
        "{report}{}\n",
        if summary.is_empty() { "no changes".to_owned() } else { summary.join(", ") }
    ))?;
    [old.require_sound(), new.require_sound()].into_iter().collect::<Outcome>()?;
    if exit_code && !summary.is_empty() { Err(Failure::Reported) } else { Ok(()) }
}

/// A set on disk, or `REV:path` in git.
pub fn open(side: &str, options: &Options) -> Outcome<Set> {
    match side.split_once(':').filter(|_| !Path::new(side).exists()) {
        Some((revision, path)) => {
            let tree = git::Tree::open(revision, path)?;
            Ok(Set {
                compiled: prompt_compiler::compile(&tree, options),
                base: format!("{revision}:{}", tree.folder),
            })
        }
        None => Ok(Set::compile(&Disk::open(Path::new(side))?, options)),
    }
}

/// Everything that a model could see.
fn texts(set: &Compilation) -> BTreeMap<Key, String> {
    let mut texts = BTreeMap::new();
    for prompt in set.prompts.iter().chain(&set.fallback) {
        let id = &prompt.program.id;
        texts.extend(
            prompt.variants.iter().map(|variant| ((id.clone(), variant.label(id)), variant.template.clone())),
        );
        texts.extend(
            crate::setup::described(set, prompt)
                .map(|setup| ((id.clone(), format!("{id} (request)")), setup)),
        );
    }
    texts.extend(
        set.library
            .workflows
            .iter()
            .map(|each| ((String::new(), format!("workflow {}", each.id)), each.source.clone())),
    );
    texts.extend(
        set.library
            .drivers
            .iter()
            .map(|each| ((String::new(), format!("driver {}", each.version)), each.text.clone())),
    );
    texts
}

/// The role of each variant that is one message. Message tags show in the text.
fn roles(set: &Compilation) -> impl Iterator<Item = (Key, String)> {
    set.prompts.iter().flat_map(|prompt| {
        let id = &prompt.program.id;
        prompt.variants.iter().zip(&prompt.program.bodies).filter_map(|(variant, body)| {
            Some(((id.clone(), format!("{} (role)", variant.label(id))), body.role?.to_string()))
        })
    })
}

/// Each prompt's variables and their fields, a line each and sorted.
fn variables(set: &Compilation) -> impl Iterator<Item = (Key, String)> {
    fn describe(path: &str, ty: &Type, lines: &mut BTreeSet<String>) {
        match ty {
            Type::Optional(inner) => describe(&format!("{path}?"), inner, lines),
            Type::List(item) | Type::Vec(item) => describe(&format!("{path}[]"), item, lines),
            Type::Map(value) => describe(&format!("{path}[key]"), value, lines),
            Type::Struct(named) => named
                .fields
                .iter()
                .for_each(|field| describe(&format!("{path}.{}", field.name), &field.ty, lines)),
            Type::Enum(named) => _ = lines.insert(format!("{path}: {named}\n")),
            scalar => _ = lines.insert(format!("{path}: {scalar}\n")),
        }
    }
    let of_prompt = |prompt: &Prompt| {
        let (id, mut lines) = (&prompt.program.id, BTreeSet::new());
        prompt.program.variables.iter().for_each(|field| describe(&field.name, &field.ty, &mut lines));
        ((id.clone(), format!("{id} (variables)")), lines.into_iter().collect())
    };
    set.prompts.iter().map(of_prompt)
}

fn coloured(diff: &str) -> String {
    let colour = output::wants_colour(&std::io::stdout());
    let paint = |line: &str| match line.chars().next().filter(|_| colour) {
        Some('+') => format!("\x1b[32m{line}\x1b[0m\n"),
        Some('-') => format!("\x1b[31m{line}\x1b[0m\n"),
        _ => format!("{line}\n"),
    };
    diff.lines().map(paint).collect()
}
