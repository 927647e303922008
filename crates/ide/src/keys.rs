//! Keys and values in frontmatter, `prompts.toml`, the registry, workflows and examples.
//!
//! Half-typed text does not parse, so the keys that lead to the cursor are read from the lines above it.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::LazyLock;

use prompt_compiler::language;
use serde_json::Value;

use crate::compiled::File;
use crate::complete::{all, is_path_part, templates_below};
use crate::{Completion, CompletionKind, Completions, Workspace, indent, line_start, word_at, workflow};

static CONFIG: LazyLock<Value> = LazyLock::new(|| crate::CONFIG_SCHEMA.parse().unwrap_or_default());
static REGISTRY: LazyLock<Value> = LazyLock::new(|| crate::REGISTRY_SCHEMA.parse().unwrap_or_default());

/// Where a word stands.
struct Context<'t> {
    /// The keys that enclose it, outermost first. For a value, the last is its own.
    path: Vec<&'t str>,
    is_value: bool,
}

fn bare(key: &str) -> &str {
    key.trim().trim_start_matches("- ").trim_matches(['"', '\'', ' '])
}

impl<'t> Context<'t> {
    fn at(file: &File<'t>, start: usize) -> Self {
        let (above, line) = file.text[..start].split_at(line_start(file.text, start));
        let is_toml = file.is_toml();
        let mut path: Vec<&str> = Vec::new();
        if is_toml && line.starts_with('[') {
            return Self {
                path: line
                    .trim_start_matches('[')
                    .split('.')
                    .filter(|key| !key.is_empty())
                    .map(bare)
                    .collect(),
                is_value: false,
            };
        } else if is_toml {
            let header = above.lines().rev().find_map(|line| line.strip_prefix('[')?.split(']').next());
            path.extend(header.into_iter().flat_map(|header| header.splitn(2, '.')).map(bare));
        } else {
            let mut depth = indent(line) + if line.trim_start().starts_with('-') { 1 } else { 0 };
            for outer in above.lines().rev().filter(|outer| !outer.trim_start().starts_with(['-', '#'])) {
                if let Some((key, _)) = outer.split_once(':').filter(|_| indent(outer) < depth) {
                    depth = indent(outer);
                    path.insert(0, bare(key));
                }
            }
        }
        // On its own line, each `{` goes one key deeper, and a comma starts the next key.
        let (separator, mut key, mut from) = (if is_toml { "=" } else { ":" }, None, 0);
        let mut lists = 0_usize;
        for (at, mark) in line.match_indices([':', '=', '{', '}', ',', '[', ']']) {
            match mark {
                "[" => lists += 1,
                "]" => lists = lists.saturating_sub(1),
                "{" => {
                    lists = 0;
                    path.extend(key.take());
                }
                "}" => key = path.pop(),
                "," if lists == 0 => key = None,
                _ if mark == separator && key.is_none() => key = Some(bare(&line[from..at])),
                _ => {}
            }
            from = at + 1;
        }
        path.extend(key);
        Self { path, is_value: key.is_some() }
    }

    /// The part of `schema` that is for this place.
    fn within(&self, schema: &'static Value) -> Option<&'static Value> {
        let resolved = |part: &'static Value| {
            part["$ref"]
                .as_str()
                .and_then(|reference| schema.pointer(reference.trim_start_matches('#')))
                .unwrap_or(part)
        };
        self.path.iter().try_fold(schema, |part, key| {
            part["properties"].get(key).or(part.get("additionalProperties")).map(resolved)
        })
    }
}

fn schema_of(file: &File<'_>) -> Option<&'static Value> {
    [(prompt_compiler::CONFIG_FILE, &CONFIG), (prompt_compiler::REGISTRY_FILE, &REGISTRY)]
        .into_iter()
        .find(|(name, _)| file.path.ends_with(name))
        .map(|(_, schema)| &**schema)
}

/// What the option `word` is for.
pub(crate) fn description(file: &File<'_>, word: &Range<usize>) -> Option<String> {
    let context = Context::at(file, word.start);
    let option = context.within(schema_of(file)?).filter(|_| !context.is_value)?["properties"]
        .get(&file.text[word.clone()])?;
    option["description"].as_str().map(str::to_owned)
}

pub(crate) fn completions(workspace: &Workspace, file: &File<'_>, at: usize) -> Completions {
    let mut range = word_at(file.text, at, workflow::is_id_part);
    let context = Context::at(file, range.start);
    let set = &file.compiled.set;
    let keys = |keys: &[&'static str]| all(keys.iter().copied(), CompletionKind::Key);
    let ids = |kind: CompletionKind| all(file.prompts().map(|prompt| &prompt.program.id), kind);
    let workflow = file.workflow();
    if let Some(inside) = workflow.and_then(|workflow| workflow.open_placeholder(range.start)) {
        return Completions { items: workspace.in_placeholder(file, inside, at), range };
    }
    let example_of = file.compiled.examples_in(file.name);
    let items = match (&context.path[..], context.is_value) {
        ([_], false) if example_of.is_some() => keys(&["vars", "reply"]),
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
            templates_below(&folder_of_paths(file), &file.path)
        }
        ([.., "description" | "default" | "optional" | "volatile"], true) => Vec::new(),
        (["variables" | "reply" | "types" | "structs", ..] | ["tools", _, "params", ..], true) => all(
            language::type_names().map(str::to_owned).chain(set.shared_types.iter().map(ToString::to_string)),
            CompletionKind::Type,
        ),
        (["variables" | "reply", _, ..], false) if file.is_template() => keys(language::DECLARATION_KEYS),
        (["request"], false) if file.is_template() => keys(language::REQUEST_KEYS),
        ([], false) if file.is_template() => all(language::frontmatter_keys(), CompletionKind::Key),
        (["contract"], false) if file.is_template() => {
            from_schema(Context { path: vec!["contracts", "*"], is_value: false }, Some(&CONFIG))
        }
        ([], false) if workflow.is_some() => keys(language::WORKFLOW_KEYS),
        (["steps"], false) if workflow.is_some() => keys(language::STEP_KEYS),
        (["steps", "deps"], _) => {
            all(workflow.into_iter().flat_map(|workflow| workflow.other_steps(at)), CompletionKind::Value)
        }
        (["steps", "call"], true) => {
            range = word_at(file.text, at, workflow::is_call_part);
            all(workflow::known_calls(file, &range), CompletionKind::Function)
        }
        _ => from_schema(context, schema_of(file)),
    };
    Completions { range, items }
}

/// The folder that the paths in `prompts.toml` or a registry start from.
fn folder_of_paths(file: &File<'_>) -> PathBuf {
    let root = file.compiled.folder.join(&file.compiled.set.root);
    if file.has_extension(&["toml"]) {
        return root;
    }
    let base = file.text.split_once("\"basePath\"").and_then(|(_, rest)| rest.split('"').nth(1));
    root.join(base.unwrap_or("prompts"))
}

fn from_schema(context: Context<'_>, schema: Option<&'static Value>) -> Vec<Completion> {
    let Some(part) = schema.and_then(|schema| context.within(schema)) else { return Vec::new() };
    if context.is_value {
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
