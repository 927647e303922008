//! Registry sets: `steps_registry.json` names the prompts.

mod editions;
mod retry;
mod transitions;

use std::collections::HashSet;

use super::{Found, Kind, Plan};
use crate::config::Config;
use crate::diagnostics::{Checked, Code};
use crate::formats::{self, Data, Entry, Reader};
use crate::loader::Loader;
use crate::schema;
use crate::source::Span;
use crate::source::paths;
use crate::types::Declarer;

const TOP_KEYS: [&str; 16] = [
    "version",
    "agentId",
    "basePath",
    "c1",
    "steps",
    "editions",
    "pathTemplate",
    "pathTemplateNoAdaptation",
    "entryStep",
    "entryStepMapping",
    "validators",
    "validationSteps",
    "completionSteps",
    "failurePatterns",
    "completionPatterns",
    "schemasBase",
];
const STEP_KEYS: [&str; 19] = [
    "stepId",
    "name",
    "description",
    "path",
    "promptPath",
    "address",
    "c1",
    "c2",
    "c3",
    "edition",
    "adaptation",
    "variables",
    "uvVariables",
    "useStdin",
    "usesStdin",
    "runner",
    "transitions",
    "outputSchemaRef",
    "type",
];

struct Registry<'r, 's> {
    loader: &'r mut Loader<'s>,
    config: &'r Config,
    top: &'r Data,
    base: String,
    fallback: Option<Span>,
    /// The paths of the files that something names.
    reached: HashSet<String>,
    /// The `c1` folders, in which a file that nothing reaches is an orphan.
    categories: Vec<String>,
}

/// A step's plan, with what is needed to find its editions.
struct Located {
    plan: Plan,
    path: String,
    edition: String,
    adaptation: Option<String>,
}

pub(crate) fn find(loader: &mut Loader<'_>, config: &Config, file: Span, fallback: Option<Span>) -> Found {
    let Ok(data) = loader.json(file, Code::Registry) else {
        return Found::default();
    };
    let mut reader = Reader { report: &mut loader.report, code: Code::Registry };
    let top = &reader.correct_keys(&data, &TOP_KEYS);
    if top.get("steps").is_none() {
        reader.raise(
            top.span.at(top.span.start as usize..top.span.start as usize + 1),
            "the registry has no `steps`",
            "write `{\"steps\": {\"<id>\": {\"path\": \"<file>.md\"}}}`",
        );
    }
    let base = paths::join(&config.root, reader.text_at(top, "basePath").unwrap_or("prompts"));
    let mut editions: Vec<(String, Span)> = match top.get("editions") {
        Some(map) if map.is_map() => {
            map.entries().iter().map(|entry| (entry.key.clone(), entry.key_span)).collect()
        }
        _ => {
            reader.texts_at(top, "editions").into_iter().map(|(name, span)| (name.to_owned(), span)).collect()
        }
    };
    editions.extend(config.editions.iter().cloned());
    let entries = reader.map_at(top, "steps");
    let mut registry =
        Registry { loader, config, top, base, fallback, reached: HashSet::new(), categories: Vec::new() };
    registry.reached.extend(fallback.map(|file| registry.loader.sources.path(file).to_owned()));

    let steps: Vec<Entry> = entries.iter().filter_map(|entry| registry.corrected(entry)).collect();
    let mut located: Vec<Located> = steps.iter().filter_map(|step| registry.step(step)).collect();
    let mut implied = registry.system(&steps);
    implied.extend(registry.retry_prompts(&steps));
    registry.add_editions(&mut located, &editions);
    registry.report_orphans();
    let transitions = transitions::read(&mut registry.reader(), top, &steps);
    Found {
        plans: located.into_iter().map(|step| step.plan).chain(implied).collect(),
        editions,
        transitions,
        fallback,
    }
}

impl Registry<'_, '_> {
    fn reader(&mut self) -> Reader<'_> {
        Reader { report: &mut self.loader.report, code: Code::Registry }
    }

    fn corrected(&mut self, entry: &Entry) -> Option<Entry> {
        self.reader().map(&entry.value, &entry.key)?;
        let corrected = self.reader().correct_keys(&entry.value, &STEP_KEYS);
        if let Some(stray) = corrected.entry("untrusted") {
            let help = "make it the variable's type, as in `\"variables\": [\"page: untrusted\"]`";
            self.reader().raise(stray.key_span, "`untrusted` has no effect here", help);
        }
        Some(Entry { key: entry.key.clone(), key_span: entry.key_span, value: self.with_address(&corrected) })
    }

    /// `step` with the coordinates in its `address`, where Climpt 1.14 has them, as keys of its own.
    fn with_address(&mut self, step: &Data) -> Data {
        let Some(address) =
            step.get("address").filter(|address| self.reader().map(address, "address").is_some())
        else {
            return step.clone();
        };
        let address = self.reader().correct_keys(address, &["c1", "c2", "c3", "edition", "adaptation"]);
        Data { span: step.span, kind: formats::Kind::Map([address.entries(), step.entries()].concat()) }
    }

    /// Reads `path`, and records that something reaches it.
    fn reach(&mut self, path: &str, named_at: Span) -> Checked<Span> {
        self.reached.insert(path.to_owned());
        self.loader.require(&self.config.root, path, named_at, &[])
    }

    /// The path that C3L coordinates name, by the registry's template.
    fn path_for(&mut self, step: &Data, edition: &str, adaptation: Option<&str>) -> Option<String> {
        let top = self.top;
        let mut reader = self.reader();
        let c1 = reader.text_at(step, "c1").or_else(|| reader.text_at(top, "c1"))?;
        let (c2, c3) = (reader.text_at(step, "c2")?, reader.text_at(step, "c3")?);
        let template = match adaptation {
            Some(_) => {
                reader.text_at(top, "pathTemplate").unwrap_or("{c1}/{c2}/{c3}/f_{edition}_{adaptation}.md")
            }
            None => {
                reader.text_at(top, "pathTemplateNoAdaptation").unwrap_or("{c1}/{c2}/{c3}/f_{edition}.md")
            }
        };
        let parts = [
            ("{c1}", c1),
            ("{c2}", c2),
            ("{c3}", c3),
            ("{edition}", edition),
            ("{adaptation}", adaptation.unwrap_or_default()),
        ];
        let category = paths::join(&self.base, c1);
        if !self.categories.contains(&category) {
            self.categories.push(category);
        }
        Some(paths::join(
            &self.base,
            &parts.into_iter().fold(template.to_owned(), |path, (hole, part)| path.replace(hole, part)),
        ))
    }

    fn step(&mut self, entry: &Entry) -> Option<Located> {
        let step = &entry.value;
        if step.get("runner").is_some() {
            return None;
        }
        let start = self.loader.report.checkpoint();
        self.loader.report.prompt = Some(entry.key.clone());
        let edition = self.reader().text_at(step, "edition").unwrap_or("default");
        let located = self.locate(entry, edition);
        let (path, named_at) = located.clone().unwrap_or((String::new(), entry.key_span));
        let exists = self.loader.find(&path);
        let fallback = self.fallback.filter(|_| located.is_ok() && exists.is_none());
        let path = exists.unwrap_or(path);
        let file = match fallback {
            Some(fallback) => {
                let message = format!("`{path}` does not exist, so the fallback stands in");
                self.loader.report.raise(
                    Code::FallbackUsed,
                    named_at,
                    message,
                    "create the file, or allow this lint",
                );
                Ok(fallback)
            }
            None => located.and_then(|_| self.reach(&path, named_at)),
        };
        let uses_fallback = fallback.is_some();

        let mut reader = self.reader();
        let may_read_stdin =
            reader.flag_at(step, "useStdin").or_else(|| reader.flag_at(step, "usesStdin")).unwrap_or(false);
        let mut plan =
            Plan::new(entry.key.clone(), entry.key_span, file, Kind::Step { may_read_stdin, uses_fallback });
        plan.name = reader.text_at(step, "name").map(str::to_owned);
        plan.description = reader.text_at(step, "description").map(str::to_owned);
        let mut named = self.config.named_types.borrow_mut();
        let mut declarer = Declarer::new(&mut self.loader.report, Code::Registry, &mut named);
        let lists = ["variables", "uvVariables"].into_iter().filter_map(|key| step.get(key));
        plan.declarations = Some(lists.flat_map(|list| declarer.declarations(list)).collect());
        let schema = self.output_schema(step);
        plan.error = plan.error.or(schema.as_ref().err().copied()).or(self.loader.report.error_since(start));
        plan.output_schema = schema.ok().flatten();
        self.loader.report.prompt = None;
        let adaptation = step.get("adaptation").and_then(Data::text).map(str::to_owned);
        Some(Located { plan, path, edition: edition.to_owned(), adaptation })
    }

    /// The path of a step's file, and the place that names it.
    fn locate(&mut self, entry: &Entry, edition: &str) -> Checked<(String, Span)> {
        let step = &entry.value;
        let written = |key: &str| step.entry(key).filter(|path| !matches!(path.value.text(), Some("" | ".")));
        if let Some(path) = written("path").or(written("promptPath")) {
            let Some(written) = path.value.text() else {
                let message = format!("`{}` must be text", path.key);
                return Err(self.reader().fail(path.value.span, message, "write it like `\"…\"`, in quotes"));
            };
            return Ok((paths::join(&self.base, written), path.value.span));
        }
        let Some(plain) = self.path_for(step, edition, None) else {
            let message = format!("the step `{}` names no file", entry.key);
            return Err(self.reader().fail(
                entry.key_span,
                message,
                "give it a `path`, or an `address` with `c1`, `c2` and `c3`",
            ));
        };
        let adaptation = self.reader().text_at(step, "adaptation");
        let adapted = adaptation.and_then(|name| self.path_for(step, edition, Some(name)));
        let adapted = adapted
            .filter(|adapted| self.loader.find(adapted).is_some() || self.loader.find(&plain).is_none());
        Ok((adapted.unwrap_or(plain), entry.key_span))
    }

    fn output_schema(&mut self, step: &Data) -> Checked<Option<prompt_core::Value<'static>>> {
        let Some(reference) = step.get("outputSchemaRef") else { return Ok(None) };
        let Some((file, name)) =
            reference.get("file").and_then(|file| Some(((file.text()?, file.span), reference.get("schema"))))
        else {
            return Err(self.reader().fail(
                reference.span,
                "`outputSchemaRef` names no `file`",
                "write `{\"file\": \"<name>.json\", \"schema\": \"<key>\"}`",
            ));
        };
        let folder = self.schemas_folder();
        let name = name.and_then(|name| Some((name.text()?, name.span)));
        schema::embed(self.loader, &self.config.root, (&paths::join(&folder, file.0), file.1), name).map(Some)
    }

    /// Climpt spells `schemasBase` from the repository's root, so its first folders may lie above the set.
    fn schemas_folder(&mut self) -> String {
        let (top, root) = (self.top, &self.config.root);
        let written = paths::join("", self.reader().text_at(top, "schemasBase").unwrap_or("schemas"));
        let tails = written
            .match_indices('/')
            .map(|(at, _)| &written[at + 1..])
            .filter(|_| paths::below("", &written).is_some());
        let mut folders = [written.as_str()].into_iter().chain(tails).map(|tail| paths::join(root, tail));
        folders
            .find(|folder| !self.loader.list(folder).is_empty())
            .unwrap_or_else(|| paths::join(root, &written))
    }

    /// `system.md`, if no step names it.
    fn system(&mut self, steps: &[Entry]) -> Vec<Plan> {
        let path = self.loader.find(&paths::join(&self.base, "system.md"));
        let Some(path) =
            path.filter(|path| !self.reached.contains(path) && steps.iter().all(|step| step.key != "system"))
        else {
            return Vec::new();
        };
        let span = self.loader.span_of_path(&path);
        vec![Plan::new("system".to_owned(), span, self.reach(&path, span), Kind::IMPLIED_STEP)]
    }

    fn report_orphans(&mut self) {
        for category in std::mem::take(&mut self.categories) {
            if paths::below(&self.config.root, &category).is_none() {
                continue;
            }
            for path in self.loader.walk(&category, &|_| false) {
                let is_excluded =
                    self.config.excludes(paths::below(&self.config.root, &path).unwrap_or(&path));
                if editions::name_of(&path).is_some() && !self.reached.contains(&path) && !is_excluded {
                    let span = self.loader.span_of_path(&path);
                    self.loader.report.raise(
                        Code::OrphanFile,
                        span,
                        "no step, edition or retry prompt reaches this file",
                        "add a step or an edition for it, or delete it",
                    );
                }
            }
        }
    }
}
