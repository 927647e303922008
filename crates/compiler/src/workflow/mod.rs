//! Workflows and their driver prompts.

mod graph;
mod input;
mod params;

use std::collections::HashMap;

use prompt_core::Value;
use prompt_core::program::workflow::{DRIVER_TOOL, Driver, Input, Library, Step, Workflow, default_driver};

use crate::config::Config;
use crate::diagnostics::Code;
use crate::diagnostics::Help;
use crate::diagnostics::Problem;
use crate::fingerprint;
use crate::formats::{self, Data, Reader};
use crate::loader::Loader;
use crate::schema;
use crate::source::Span;
use crate::source::paths;

pub(crate) const TOP_KEYS: [&str; 9] =
    ["steps", "params", "driver_version", "name", "description", "summary", "version", "id", "workflow"];
pub(crate) const STEP_KEYS: [&str; 8] =
    ["id", "call", "deps", "input_template", "capture_as", "success_schema", "rationale", "name"];
/// How other tools spell what changes a run. Ignored like other unknown keys, they would change it unseen.
const FOREIGN_STEP_KEYS: [(&[&str], Option<&str>); 4] = [
    (&["depends_on", "dependsOn", "depends", "dependencies", "needs", "after"], Some("deps")),
    (&["input", "inputs", "args", "arguments", "with"], Some("input_template")),
    (&["capture", "register", "save_as"], Some("capture_as")),
    (&["when", "if", "foreach", "for_each"], None),
];
const BOOTSTRAP: &str = "__driver_bootstrap";
const ANNOUNCE: &str = "__driver_announce";

#[derive(Default)]
pub(crate) struct Found {
    pub library: Library,
    /// Where each workflow is.
    pub places: Vec<Span>,
}

/// The names of the drivers, whether or not their files could be read.
#[derive(Default)]
struct Versions {
    names: Vec<String>,
    /// The index has an error, so any name may be in it.
    are_unknown: bool,
}

/// A step whose `deps` are not yet resolved.
struct Draft {
    step: Step,
    span: Span,
    deps: Vec<(String, Span)>,
    references: Vec<input::Reference>,
}

pub(crate) fn find(loader: &mut Loader<'_>, config: &Config) -> Found {
    let (drivers, versions) = drivers(loader, config);
    let mut found = Found { library: Library { workflows: Vec::new(), drivers }, places: Vec::new() };
    let dir = paths::join(&config.root, "workflows");
    for entry in loader.list(&dir).iter().filter(|entry| !entry.is_dir && !entry.name.starts_with('.')) {
        let Some((id, extension)) = entry.name.rsplit_once('.') else { continue };
        if !matches!(extension.to_ascii_lowercase().as_str(), "yml" | "yaml")
            || config.excludes(&format!("workflows/{}", entry.name))
        {
            continue;
        }
        let path = paths::join(&dir, &entry.name);
        let place = loader.span_of_path(&path);
        if let Ok(file) = loader.require(&config.root, &path, place, &[]) {
            let workflow = parse(loader, file).map(|data| read(loader, id, file, &data, &versions));
            found.places.extend(workflow.as_ref().map(|_| place));
            found.library.workflows.extend(workflow);
        }
    }
    found
}

fn parse(loader: &mut Loader<'_>, file: Span) -> Option<Data> {
    let parsed = formats::yaml::parse(&loader.sources.whole(file), file, Code::Workflow, &mut 0);
    parsed.map_err(|problems| problems.into_iter().for_each(|problem| loader.report.add(problem))).ok()
}

/// The drivers that could be read, and the names of all.
fn drivers(loader: &mut Loader<'_>, config: &Config) -> (Vec<Driver>, Versions) {
    let index = ["prompts.yml", "prompts.yaml"]
        .into_iter()
        .find_map(|name| loader.find(&paths::join(&config.root, name)).filter(|_| !config.excludes(name)));
    let Some(index) = index else { return Default::default() };
    let unknown = (Vec::new(), Versions { names: Vec::new(), are_unknown: true });
    let Ok(Some(file)) = loader.read(&index) else { return unknown };
    let Some(data) = parse(loader, file) else { return unknown };
    let mut reader = Reader { report: &mut loader.report, code: Code::Workflow };
    if data.get("versions").is_none() {
        reader.raise(
            file.at(0..0),
            "there is no `versions` map",
            "map each driver version to its file, or `exclude` this file in prompts.toml",
        );
        return unknown;
    }
    let entries = reader.map_at(&data, "versions");
    let paths: Vec<_> =
        entries.iter().filter_map(|entry| Some((entry, reader.text(&entry.value, &entry.key)?))).collect();
    let mut drivers = Vec::new();
    for (entry, path) in paths {
        if let Ok(file) =
            loader.require(&config.root, &paths::join(&config.root, path), entry.value.span, &[])
        {
            let text = loader.sources.text(file).to_owned();
            drivers.push(Driver { version: entry.key.clone(), hash: fingerprint::fingerprint(&text), text });
        }
    }
    (drivers, Versions { names: entries.iter().map(|entry| entry.key.clone()).collect(), are_unknown: false })
}

fn read(loader: &mut Loader<'_>, id: &str, file: Span, data: &Data, versions: &Versions) -> Workflow {
    let mut reader = Reader { report: &mut loader.report, code: Code::Workflow };
    let top = reader.correct_keys(data, &TOP_KEYS);
    let mut text = |key: &str| reader.text_at(&top, key).map(str::to_owned);
    let mut workflow = Workflow {
        id: id.to_owned(),
        name: text("name").unwrap_or_else(|| id.to_owned()),
        description: text("description").or_else(|| text("summary")),
        version: text("version"),
        driver_version: text("driver_version"),
        source: loader.sources.text(file).to_owned(),
        ..Workflow::default()
    };
    let items = top.get("steps").map_or(&[][..], Data::items);
    if items.is_empty() {
        let span = top.get("steps").map_or(file.at(0..0), |steps| steps.span);
        reader.raise(
            span,
            "a workflow needs a list of `steps`",
            "add `steps:` with at least one `- {id: …, call: …}`",
        );
    }
    let mut drafts: Vec<Draft> = items.iter().filter_map(|item| draft(loader, item, versions)).collect();

    let fetches_driver = drafts.iter().any(|draft| calls_driver(&draft.step.call));
    let wants_bootstrap = !versions.names.is_empty() && !fetches_driver;
    if wants_bootstrap || workflow.driver_version.is_some() {
        let version = workflow
            .driver_version
            .get_or_insert_with(|| default_driver(versions.names.iter().map(String::as_str)).to_owned());
        let span = top.get("driver_version").map_or(file.at(0..0), |data| data.span);
        check_version(loader, version, span, versions);
        if wants_bootstrap {
            drafts.splice(0..0, bootstrap(version, file.at(0..0)));
        }
    }
    workflow.params =
        params::read(&mut Reader { report: &mut loader.report, code: Code::Workflow }, &top, &drafts);
    let mut positions: HashMap<String, usize> = HashMap::new();
    for (position, draft) in drafts.iter().enumerate() {
        let first = *positions.entry(draft.step.id.clone()).or_insert(position);
        if first != position {
            let problem = Problem::new(
                Code::Workflow,
                draft.span,
                format!("two steps have the id `{}`", draft.step.id),
                "give each step its own id",
            );
            loader.report.add(problem.see(drafts[first].span, "the first is here"));
        }
    }
    workflow.steps =
        graph::order(drafts, &positions, if wants_bootstrap { 2 } else { 0 }, &mut loader.report);
    workflow.fingerprint = fingerprint::fingerprint(&fingerprint::workflow(&workflow));
    workflow
}

fn calls_driver(call: &str) -> bool {
    call == DRIVER_TOOL || call == DRIVER_TOOL.replace('.', "_")
}

fn check_version(loader: &mut Loader<'_>, version: &str, span: Span, versions: &Versions) {
    if !versions.are_unknown && !versions.names.iter().any(|known| known == version) {
        let help = match versions.names[..] {
            [] => "add a prompts.yml whose `versions` maps it to a file".into(),
            _ => Help::hint(version, versions.names.iter().map(String::as_str))
                .reworded(|hint| format!("choose a version from prompts.yml: {hint}")),
        };
        loader.report.raise(Code::Workflow, span, format!("unknown driver version `{version}`"), help);
    }
}

fn draft(loader: &mut Loader<'_>, item: &Data, versions: &Versions) -> Option<Draft> {
    let mut reader = Reader { report: &mut loader.report, code: Code::Workflow };
    reader.map(item, "a step")?;
    let item = &reader.correct_keys(item, &STEP_KEYS);
    for entry in item.entries() {
        if let Some((_, ours)) = FOREIGN_STEP_KEYS.iter().find(|(keys, _)| keys.contains(&entry.key.as_str()))
        {
            let help = match ours {
                Some(ours) => Help::near(&entry.key, ours),
                None => "every step runs exactly once; remove the key".into(),
            };
            reader.raise(entry.key_span, format!("a step has no key `{}`", entry.key), help);
        }
    }
    for key in
        ["id", "call"].into_iter().filter(|key| item.get(key).is_none_or(|data| data.text() == Some("")))
    {
        reader.raise(item.span, format!("this step has no `{key}`"), format!("add `{key}: …`"));
    }
    let mut text = |key: &str| reader.text_at(item, key).map(str::to_owned);
    let (id, call, capture_as, rationale) =
        (text("id")?, text("call").unwrap_or_default(), text("capture_as"), text("rationale"));
    if let Some(name @ ("params" | "workflow")) = capture_as.as_deref() {
        reader.raise(
            item.get("capture_as")?.span,
            format!("`{name}` cannot name a capture"),
            "placeholders already use it; choose another name",
        );
    }
    let deps = reader.texts_at(item, "deps").into_iter().map(|(dep, span)| (dep.to_owned(), span)).collect();
    let success_schema = item.get("success_schema").map(|data| schema::inline(data, reader.report));
    let template = item.get("input_template");
    let fixed_version = template
        .and_then(|input| input.get("version"))
        .filter(|_| calls_driver(&call) && !versions.names.is_empty());
    if let Some((version, span)) =
        fixed_version.and_then(|data| Some((data.text().filter(|text| !text.contains("{{"))?, data.span)))
    {
        check_version(loader, version, span, versions);
    }
    let mut references = Vec::new();
    let input = template.map_or(Input::Map(Vec::new()), |data| input::read(loader, data, &mut references));
    let step = Step { id, call, deps: Vec::new(), input, capture_as, success_schema, rationale };
    Some(Draft { step, span: item.get("id")?.span, deps, references })
}

fn bootstrap(version: &str, span: Span) -> [Draft; 2] {
    let draft = |id: &str,
                 call: &str,
                 (key, text): (&str, String),
                 capture_as: Option<&str>,
                 deps: Vec<(String, Span)>| {
        let input = Input::Map(vec![(key.to_owned(), Input::Fixed(Value::from(text)))]);
        let capture_as = capture_as.map(str::to_owned);
        let step = Step {
            id: id.to_owned(),
            call: call.to_owned(),
            deps: Vec::new(),
            input,
            capture_as,
            success_schema: None,
            rationale: None,
        };
        Draft { step, span, deps, references: Vec::new() }
    };
    let announcement =
        format!("The `{version}` driver prompt is loaded. Follow it for the rest of this run.");
    [
        draft(BOOTSTRAP, DRIVER_TOOL, ("version", version.to_owned()), Some("__driver"), Vec::new()),
        draft(ANNOUNCE, "prompt.say", ("text", announcement), None, vec![(BOOTSTRAP.to_owned(), span)]),
    ]
}
