//! `promptc test`.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use prompt_compiler::{Disk, EXAMPLES_FOLDER, Example, Files as _, Inputs, Prompt, join_path};
use prompt_core::Message;
use prompt_core::output::chat::Rendered;
use prompt_reply::untyped::json_parser;
use prompt_runtime::reply::Stop;
use similar::TextDiff;

use crate::coverage::Coverage;
use crate::output::{self, Failure, Outcome, counted};
use crate::set::Set;

const TEXT_END: &str = ".snap";
/// No example's name starts so.
const SETUP: &str = "_request.snap";
const REPLY_END: &str = ".reply.snap";

/// What the examples give.
#[derive(Default)]
struct Results<'s> {
    /// By path.
    snapshots: BTreeMap<String, String>,
    coverage: Coverage<'s>,
}

pub fn run(path: &Path, updates: bool) -> Outcome {
    let disk = Disk::open(path)?;
    let mut options = prompt_ide::options_with_examples(disk.folder());
    options.traces = true;
    let set = Set::compile(&disk, &options);
    set.require_sound()?;
    let folder = join_path(&set.compiled.root, EXAMPLES_FOLDER);
    let mut results = Results::default();
    for prompt in &set.compiled.prompts {
        prompt.examples.iter().try_for_each(|example| results.add(&folder, prompt, example))?;
        if let Some(setup) =
            crate::setup::described(&set.compiled, prompt).filter(|_| !prompt.examples.is_empty())
        {
            results.snapshots.insert(format!("{}/{SETUP}", join_path(&folder, &prompt.program.id)), setup);
        }
    }
    let mut changes = 0;
    let saved = saved_below(&disk, &folder, 0);
    for name in saved.iter().chain(results.snapshots.keys()).collect::<BTreeSet<&String>>() {
        // Git may have changed the line ends.
        let read = |bytes: Vec<u8>| prompt_compiler::decode(bytes).unwrap_or_default();
        let (old, new) = (disk.read(name).ok().map(read), results.snapshots.get(name));
        if old.as_ref() != new {
            changes += 1;
            let shown = join_path(&set.base, name);
            if updates {
                update(&disk.folder().join(name), &shown, new)
            } else {
                show_change(&shown, old.as_ref(), new)
            }?;
        }
    }
    output::print(&unreached(&set, &results))?;
    let examples: usize = set.compiled.prompts.iter().map(|prompt| prompt.examples.len()).sum();
    let verdict = match (changes, updates) {
        _ if examples == 0 && changes == 0 => {
            format!("add some in {}/<id>.yml", join_path(&set.base, &folder))
        }
        (0, _) => "all are as recorded".to_owned(),
        (_, true) => format!("{changes} updated"),
        (_, false) => format!("{changes} changed; if that is right, run this with --update"),
    };
    output::log(&format!(
        "{}, {}: {verdict}",
        counted(examples, "example"),
        counted(results.snapshots.len(), "snapshot")
    ));
    if changes > 0 && !updates { Err(Failure::Reported) } else { Ok(()) }
}

impl<'s> Results<'s> {
    fn add(&mut self, folder: &str, prompt: &'s Prompt, example: &Example) -> Outcome {
        let program = &prompt.program;
        let stem = format!("{}/{}", join_path(folder, &program.id), example.name);
        if !stem.starts_with(folder) {
            return Err(format!("the id `{}` cannot name a folder of snapshots", program.id).into());
        }

        for (body, composed) in program.bodies.iter().zip(&prompt.variants) {
            let inputs = Inputs::example(body, &example.values);
            let marks = [(".", &composed.edition), ("@", &composed.model)].map(|(mark, name)| {
                name.as_ref().map(|name| format!("{mark}{}", name.replace(['/', '\\', ':'], "_")))
            });
            let name = format!("{stem}{}{TEXT_END}", marks.into_iter().flatten().collect::<String>());
            self.snapshots.insert(name, transcript(&inputs.conversation(program)?));
            self.coverage.add(prompt, &inputs)?;
        }
        if let Some((ty, reply)) = prompt.reply.as_ref().zip(example.reply.as_ref()) {
            self.snapshots.insert(
                format!("{stem}{REPLY_END}"),
                json_parser(prompt_eval::files::schema_of(ty)?).parse(reply, Stop::Unknown)? + "\n",
            );
        }
        Ok(())
    }
}

/// The messages, and the place of the history unless that is the usual one.
pub fn transcript(conversation: &Rendered) -> String {
    let mut parts: Vec<String> = conversation.messages.iter().map(shown).collect();
    if let Some(at) = conversation.history.filter(|at| *at != conversation.usual_history()) {
        parts.insert(at, "=== ‹history›\n".to_owned());
    }
    parts.concat()
}

/// A message with all that a change to it could move.
fn shown(message: &Message) -> String {
    let media = message.media.iter().map(|each| (each.offset, format!("‹{:?}›", each.media)));
    let mut marks: Vec<(usize, String)> =
        message.cache_points.iter().map(|point| (*point, "‹cache›".to_owned())).chain(media).collect();
    marks.sort_by_key(|(offset, _)| *offset);
    let mut text = message.content.clone();
    marks.iter().rev().for_each(|(offset, mark)| text.insert_str(*offset, mark));
    // Git changes line ends, and takes a file with a NUL for binary.
    format!("=== {}\n{}\n", message.role, text.replace('\r', "‹CR›").replace('\0', "‹NUL›"))
}

fn saved_below(disk: &Disk, folder: &str, depth: usize) -> Vec<String> {
    let entries =
        disk.list(folder).unwrap_or_default().into_iter().filter(|_| depth < prompt_core::limits::NESTING);
    let paths = entries.flat_map(|entry| {
        let path = join_path(folder, &entry.name);
        if entry.is_dir { saved_below(disk, &path, depth + 1) } else { vec![path] }
    });
    paths.filter(|path| path.ends_with(TEXT_END)).collect()
}

fn update(path: &Path, shown: &str, text: Option<&String>) -> Outcome {
    let done = match text {
        Some(text) => crate::files::write(path, text),
        None => std::fs::remove_file(path),
    };
    done.map_err(|cause| format!("cannot change `{shown}`: {cause}"))?;
    output::print(&format!("{} {shown}\n", if text.is_some() { "wrote" } else { "removed" }))
}

fn show_change(shown: &str, old: Option<&String>, new: Option<&String>) -> Outcome {
    output::print(&match (old, new) {
        (Some(old), Some(new)) => {
            TextDiff::from_lines(old, new).unified_diff().header(shown, "now").to_string()
        }
        (None, _) => format!("{shown} is not recorded yet\n"),
        (_, None) => format!("{shown} has no example\n"),
    })
}

/// A line for each prompt with no example, and for each branch of the others that none takes.
fn unreached(set: &Set, results: &Results<'_>) -> String {
    let (tested, untested): (Vec<&Prompt>, Vec<&Prompt>) =
        set.compiled.prompts.iter().partition(|prompt| !prompt.examples.is_empty());
    let probes = tested.iter().flat_map(|prompt| &prompt.traced).flat_map(|traced| &traced.probes);
    let branches = results.coverage.unreached(set, probes, "example").into_iter().map(|line| line + "\n");
    untested
        .iter()
        .map(|prompt| format!("`{}` has no example\n", prompt.program.id))
        .chain(branches)
        .collect()
}
