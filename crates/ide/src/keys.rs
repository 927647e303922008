//! Keys and values in frontmatter, `prompts.toml`, the registry, workflows and examples.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use prompt_compiler::language::{self, KeyPath, Tree};
use serde_json::Value;

use crate::compiled::File;
use crate::complete::{all, is_path_part, templates_below};
use crate::{Completion, CompletionKind, Completions, Workspace, word_at, workflow};

static CONFIG: LazyLock<Value> = LazyLock::new(|| crate::CONFIG_SCHEMA.parse().unwrap_or_default());
static REGISTRY: LazyLock<Value> = LazyLock::new(|| crate::REGISTRY_SCHEMA.parse().unwrap_or_default());

/// The part of `schema` that is for the place that `keys` lead to.
fn within(keys: &[&str], schema: &'static Value) -> Option<&'static Value> {
    let resolved = |part: &'static Value| {
        part["$ref"]
            .as_str()
            .and_then(|reference| schema.pointer(reference.trim_start_matches('#')))
            .unwrap_or(part)
    };
    keys.iter().try_fold(schema, |part, key| {
        part["properties"].get(key).or(part.get("additionalProperties")).map(resolved)
    })
}

fn schema_of(file: &File<'_>) -> Option<&'static Value> {
    [(prompt_compiler::CONFIG_FILE, &CONFIG), (prompt_compiler::REGISTRY_FILE, &REGISTRY)]
        .into_iter()
        .find(|(name, _)| file.path.ends_with(name))
        .map(|(_, schema)| &**schema)
}

/// What the option `word` is for.
pub(crate) fn description(file: &File<'_>, word: &Range<usize>) -> Option<String> {
    let schema = schema_of(file)?;
    let path = KeyPath::after(file.name, &file.text[..word.start]).filter(|path| !path.is_value)?;
    let keys: Vec<&str> = path.keys.iter().map(String::as_str).collect();
    let option = within(&keys, schema)?["properties"].get(&file.text[word.clone()])?;
    option["description"].as_str().map(str::to_owned)
}

pub(crate) fn completions(workspace: &Workspace, file: &File<'_>, place: &KeyPath, at: usize) -> Completions {
    let mut range = word_at(file.text, at, workflow::is_id_part);
    let path: Vec<&str> = place.keys.iter().map(String::as_str).collect();
    let set = &file.compiled.set;
    let keys = |keys: &[&'static str]| all(keys.iter().copied(), CompletionKind::Key);
    let ids = |kind: CompletionKind| all(file.prompts().map(|prompt| &prompt.program.id), kind);
    let workflow = file.workflow_around(at);
    if let Some(items) =
        workflow.as_ref().and_then(|workflow| workspace.in_placeholder(file, workflow, range.start))
    {
        return Completions { items, range };
    }
    let example_of = file.compiled.examples_in(file.name);
    let items = match (&path[..], place.is_value) {
        ([_], false) if example_of.is_some() => keys(&prompt_compiler::CASE_KEYS),
        ([_, "vars"], false) if example_of.is_some() => {
            let prompts = file.prompts().filter(|prompt| Some(prompt.program.id.as_str()) == example_of);
            prompts
                .flat_map(|prompt| &prompt.program.variables)
                .map(|field| Completion::of_field(field, CompletionKind::Variable))
                .collect()
        }
        _ if example_of.is_some() => Vec::new(),
        (["request", "tools"], _) => all(set.tools.iter().map(|tool| &tool.name), CompletionKind::Value),
        (["request", "apis"], _) => {
            all(prompt_core::Api::ALL.iter().map(|api| api.as_str()), CompletionKind::Value)
        }
        (["lints"], false) => all(
            prompt_compiler::Code::ALL
                .iter()
                .filter(|code| code.lint_level().is_some())
                .map(|code| code.as_str()),
            CompletionKind::Key,
        ),
        (["variables" | "rename" | "contracts"], false) if file.has_extension(&["toml"]) => {
            ids(CompletionKind::Key)
        }
        (["entryStep"] | ["entryStepMapping", _] | [.., "transitions", _, "target"], true) => {
            ids(CompletionKind::Value)
        }
        (["fallback"] | ["steps", _, "path" | "promptPath"], true) if !file.is_template() => {
            range = word_at(file.text, at, is_path_part);
            templates_below(&folder_of_paths(file, at), &file.path)
        }
        ([.., "description" | "default" | "optional" | "volatile"], true) => Vec::new(),
        (["variables" | "reply" | "types" | "structs", ..] | ["tools", _, "params", ..], true) => all(
            language::type_names().map(str::to_owned).chain(set.shared_types.iter().map(ToString::to_string)),
            CompletionKind::Type,
        ),
        (["variables" | "reply", _, ..], false) if file.is_template() => keys(language::DECLARATION_KEYS),
        (["request"], false) if file.is_template() => keys(language::REQUEST_KEYS),
        ([], false) if file.is_template() => all(language::frontmatter_keys(), CompletionKind::Key),
        (["contract"], false) if file.is_template() => from_schema(&["contracts", "*"], false, Some(&CONFIG)),
        ([], false) if workflow.is_some() => keys(language::WORKFLOW_KEYS),
        (["steps"], false) if workflow.is_some() => keys(language::STEP_KEYS),
        (["steps", "deps"], _) => {
            all(workflow.iter().flat_map(|workflow| workflow.other_steps(at)), CompletionKind::Value)
        }
        (["steps", "call"], true) => {
            range = word_at(file.text, at, workflow::is_call_part);
            all(workflow::known_calls(file, &range), CompletionKind::Function)
        }
        _ => from_schema(&path, place.is_value, schema_of(file)),
    };
    Completions { range, items }
}

/// The folder that the paths in `prompts.toml` or a registry start from.
fn folder_of_paths(file: &File<'_>, at: usize) -> PathBuf {
    let root = file.compiled.folder.join(&file.compiled.set.root);
    if file.has_extension(&["toml"]) {
        return root;
    }
    let base = Tree::around(file.name, file.text, at).and_then(|tree| tree.get("basePath")?.text.clone());
    root.join(base.as_deref().unwrap_or("prompts"))
}

fn from_schema(keys: &[&str], is_value: bool, schema: Option<&'static Value>) -> Vec<Completion> {
    let Some(part) = schema.and_then(|schema| within(keys, schema)) else { return Vec::new() };
    if is_value {
        let listed =
            [&part["enum"], &part["items"]["enum"]].into_iter().filter_map(Value::as_array).flatten();
        return all(listed.filter_map(Value::as_str), CompletionKind::Value);
    }
    let key = |(key, option): (&String, &Value)| Completion {
        about: option["description"].as_str().unwrap_or_default().to_owned(),
        ..Completion::new(key, CompletionKind::Key)
    };
    part["properties"].as_object().into_iter().flatten().map(key).collect()
}
