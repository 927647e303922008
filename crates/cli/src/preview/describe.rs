//! The set and its prompts, as the page lists them and builds its forms.

use std::collections::HashMap;
use std::path::Path;

use prompt_compiler::{Composed, Diagnostic, EXAMPLES_FOLDER, Example, Prompt, join_path};
use prompt_core::eval::bind::Extra;
use prompt_core::program::types::{Field, Type};
use prompt_core::program::workflow::Workflow;
use prompt_core::{Value, object};

use super::form;
use super::watch::Watched;
use crate::output::Outcome;

type Json = Value<'static>;

/// Where the prompt's examples may be. A file that does not parse gives no example to ask.
pub fn example_files(watched: &Watched, id: &str) -> [String; 2] {
    ["yml", "yaml"].map(|extension| {
        join_path(&watched.set.compiled.root, &format!("{EXAMPLES_FOLDER}/{id}.{extension}"))
    })
}

pub fn set(watched: &Watched) -> Json {
    let set = &watched.set.compiled;
    // Each problem is sent once, and a prompt lists the positions of its own.
    let mut by_name: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, diagnostic) in set.diagnostics.iter().enumerate() {
        let files = [&diagnostic.place.file]
            .into_iter()
            .filter(|_| diagnostic.prompts.is_empty() || diagnostic.code == prompt_compiler::Code::Syntax);
        diagnostic.prompts.iter().chain(files).for_each(|name| by_name.entry(name).or_default().push(at));
    }
    let entry = |prompt: &Prompt| {
        let examples = example_files(watched, &prompt.program.id);
        let names = [&prompt.program.id].into_iter().chain(&prompt.sources).chain(&examples);
        let mut problems: Vec<usize> =
            names.filter_map(|name| by_name.get(name.as_str())).flatten().copied().collect();
        problems.sort_unstable();
        problems.dedup();
        let files = prompt.variants.iter().map(|variant| &variant.file).chain(&prompt.sources);
        let names: Json = [&prompt.program.name].into_iter().chain(files).cloned().collect();
        object! { "id": &*prompt.program.id, "description": prompt.program.description.as_deref(), "names": names, "problems": problems }
    };
    let problem = |diagnostic: &Diagnostic| object! { "isError": diagnostic.is_error, "text": diagnostic.render(&watched.set.base, false) };
    let folder = std::path::absolute(watched.disk.folder()).unwrap_or_default();
    let moves = (!set.transitions.is_empty()).then(|| {
object! { "id": super::graph::TRANSITIONS, "description": "How the registry's steps follow one another.", "names": Vec::<String>::new(), "problems": Vec::<usize>::new() }
});
    object! {
        "version": &*watched.version,
        "name": folder.file_name().unwrap_or_default().to_string_lossy().into_owned(),
        "folder": folder.to_string_lossy().into_owned(),
        "prompts": watched.listed().into_iter().map(entry).collect::<Json>(),
        "graphs": set.library.workflows.iter().map(|each| workflow(each, &set.diagnostics)).chain(moves).collect::<Json>(),
        "problems": set.diagnostics.iter().map(problem).collect::<Json>(),
    }
}

/// The ids of the prompts that have all of `words` in their text, with its partials, in any case.
pub fn mentioning(watched: &Watched, words: &str) -> Json {
    let words = words.to_lowercase();
    let has_all = |variant: &Composed| {
        let text = variant.template.to_lowercase();
        words.split_whitespace().all(|word| text.contains(word))
    };
    let good = watched.listed().into_iter().filter_map(|prompt| watched.good(&prompt.program.id).ok());
    good.filter(|good| good.prompt.variants.iter().any(has_all))
        .map(|good| good.prompt.program.id.clone())
        .collect()
}

fn workflow(workflow: &Workflow, diagnostics: &[Diagnostic]) -> Json {
    let is_own = |at: &usize| {
        Path::new(&diagnostics[*at].place.file)
            .with_extension("")
            .ends_with(Path::new("workflows").join(&workflow.id))
    };
    let problems: Vec<usize> = (0..diagnostics.len()).filter(is_own).collect();
    object! { "id": &*workflow.id, "description": workflow.description.as_deref(), "names": [workflow.name.clone()], "problems": problems }
}

pub fn prompt(watched: &Watched, id: &str) -> Outcome<Json> {
    let good = watched.good(id).ok();
    let prompt = good
        .as_ref()
        .map(|good| good.prompt)
        .or(watched.current(id))
        .ok_or_else(|| format!("there is no prompt `{id}`"))?;
    let (program, fields) = (&prompt.program, prompt_compiler::form_fields(&prompt.program));
    let example = |example: &Example| {
        object! {
            "name": &*example.name,
            "values": form::filled(&Value::map(example.values.clone()), &fields),
            "fits": program.bind(example.values.clone(), Extra::Ignore).is_ok(),
            "reply": example.reply.as_deref(),
            "history": serde_json::to_string(&example.history).ok().filter(|_| !example.history.is_empty()),
        }
    };
    let variants = prompt.variants.iter().map(variant_name);
    let files = example_files(watched, id);
    Ok(object! {
        "id": id,
        "file": join_path(&watched.set.base, &prompt.file),
        "struct": &*prompt.struct_name,
        "description": program.description.as_deref(),
        "hasCompiled": good.is_some(),
        "isStale": good.as_ref().is_some_and(|good| good.is_stale),
        "fields": fields.iter().map(field).collect::<Json>(),
        "variants": variants.collect::<Json>(),
        "examples": prompt.examples.iter().map(example).collect::<Json>(),
        "hasBrokenExamples": watched.set.compiled.diagnostics.iter().any(|problem| files.contains(&problem.place.file)),
        "sample": form::filled(&Value::map(prompt_compiler::sample(program).unwrap_or_default()), &fields),
        "canRun": watched.provider.api.is_some(),
        "hasReply": prompt.reply.is_some(),
    })
}

pub fn variant_name(variant: &Composed) -> String {
    let parts: Vec<&str> =
        [&variant.edition, &variant.model].into_iter().flatten().map(String::as_str).collect();
    if parts.is_empty() { "default".to_owned() } else { parts.join(" · ") }
}

fn field(field: &Field) -> Json {
    object! { "name": &*field.name, "description": field.description.as_deref(), "default": field.default.as_ref().map(Value::to_json), "initial": field.default.as_ref().map(|value| form::to_form(value, &field.ty)), "type": ty(&field.ty) }
}

fn ty(written: &Type) -> Json {
    let (kind, inner): (&str, Json) = match written {
        Type::Str | Type::Untrusted | Type::String | Type::Display => ("text", Value::None),
        Type::Own(_) if written.is_media() => ("text", Value::None),
        Type::Own(_) => ("json", Value::None),
        Type::Bool => ("flag", Value::None),
        Type::Int(_) | Type::F32 | Type::F64 => ("number", Value::None),
        Type::Enum(named) => ("choice", named.values.clone().into()),
        Type::Optional(inner) => ("optional", ty(inner)),
        Type::List(item) | Type::Vec(item) => ("list", ty(item)),
        Type::Map(item) => ("map", ty(item)),
        Type::Struct(named) => ("struct", named.fields.iter().map(field).collect()),
    };
    let name = match written {
        Type::Own(own) if own.path.is_empty() => "as JSON".to_owned(),
        _ if kind == "json" => format!("{written}, as JSON"),
        _ => written.to_string(),
    };
    object! { "kind": kind, "name": name, "inner": inner }
}
