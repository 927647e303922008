//! A schema in a file of the set, with its references resolved.
//!
//! A first pass follows no reference, but checks each schema that one names and notes what refers to
//! what. The second inlines every reference, except that one on a cycle goes under `$defs`, once.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use prompt_core::{Value, limits, names};

use super::cycles::on_cycles;
use super::keywords::{self, COUNTS, ONE_SCHEMA, SCHEMA_LISTS, is_exclusive_flag};
use super::{DATA, NAMED_SCHEMAS, TYPES, follow, is_schema, percent_decoded, unknown_type};
use crate::diagnostics::{Checked, Code, Help, Problem, Reported};
use crate::formats::{Data, Entry, Kind};
use crate::loader::Loader;
use crate::source::{Span, paths};

const MOST_NODES: usize = 100_000;

/// The schema in the file at `path`, or the part of it called `name`, as JSON that stands alone.
pub(crate) fn embed(
    loader: &mut Loader<'_>,
    root: &str,
    (path, named_at): (&str, Span),
    name: Option<(&str, Span)>,
) -> Checked<Value<'static>> {
    let mut resolver = Resolver {
        loader,
        root,
        noted: None,
        recursive: HashSet::new(),
        names: HashMap::new(),
        pending: Vec::new(),
        nodes: 0,
        too_large: None,
        is_in_data: false,
    };
    let file = resolver.load(path, named_at)?;
    let pointer = match name {
        None => String::new(),
        Some((name, span)) => {
            let key = name.replace('~', "~0").replace('/', "~1");
            let places = [
                name.trim_start_matches('#').to_owned(),
                format!("/definitions/{key}"),
                format!("/$defs/{key}"),
                format!("/{key}"),
            ];
            let Some(found) = places.into_iter().find(|pointer| follow(&file, pointer).is_some()) else {
                let maps = [file.get("definitions"), file.get("$defs"), Some(&*file)];
                let keys =
                    maps.into_iter().flatten().flat_map(Data::entries).filter(|entry| entry.value.is_map());
                let help = resolver.loader.report.hint(name, keys.map(|entry| entry.key.as_str()));
                return Err(resolver.fail(span, format!("`{path}` has no schema `{name}`"), help));
            };
            found
        }
    };
    let root = Target { path: path.to_owned(), pointer };
    resolver.recursive = on_cycles(&resolver.survey(&root, named_at)?);
    resolver.nodes = 0;
    let mut schema = resolver.expand(&root, named_at, 0)?;
    let mut definitions = Vec::new();
    while let Some((target, span)) = resolver.pending.pop() {
        definitions.push((resolver.names[&target].clone(), resolver.expand(&target, span, 1)?));
    }
    if let (Value::Map(fields), false) = (&mut schema, definitions.is_empty()) {
        fields.push(("$defs".into(), Value::map(definitions)));
    }
    Ok(schema)
}

/// What a reference names.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Target {
    path: String,
    pointer: String,
}

struct Resolver<'r, 's> {
    loader: &'r mut Loader<'s>,
    root: &'r str,
    /// In the first pass, the references in the schema being read.
    noted: Option<Vec<Reference>>,
    recursive: HashSet<Target>,
    /// The name under `$defs` of each recursive target that is used.
    names: HashMap<Target, String>,
    /// Those that have a name, but are not written yet.
    pending: Vec<(Target, Span)>,
    nodes: usize,
    too_large: Option<Reported>,
    /// Whether this is below a keyword that is not known to hold schemas, such as `example`.
    is_in_data: bool,
}

struct Reference {
    target: Target,
    span: Span,
    /// Whether it stands in `$defs` or `definitions`, which are checked but left out.
    is_in_definition: bool,
}

impl Resolver<'_, '_> {
    /// Checks `root` and all that it leads to, and returns what each of them refers to.
    fn survey(&mut self, root: &Target, named_at: Span) -> Checked<HashMap<Target, Vec<Target>>> {
        let (mut graph, mut pending, mut outcome) = (HashMap::new(), vec![(root.clone(), named_at)], Ok(()));
        while let Some((target, span)) = pending.pop() {
            if graph.contains_key(&target) {
                continue;
            }
            self.noted = Some(Vec::new());
            outcome = outcome.and(self.expand(&target, span, 0).map(drop));
            let noted = self.noted.take().unwrap_or_default();
            let checked = noted.iter().filter(|each| !each.is_in_definition || target == *root);
            pending.extend(checked.map(|each| (each.target.clone(), each.span)));
            graph.insert(
                target,
                noted.into_iter().filter(|each| !each.is_in_definition).map(|each| each.target).collect(),
            );
        }
        outcome.map(|()| graph)
    }

    fn reference(&mut self, target: Target, span: Span, depth: usize) -> Checked<Value<'static>> {
        if let Some(noted) = &mut self.noted {
            noted.push(Reference { target, span, is_in_definition: false });
            return Ok(Value::Map(Vec::new()));
        }
        // A root that is only a reference is still written out, since providers want to see its type.
        if !self.recursive.contains(&target) || depth == 1 {
            return self.expand(&target, span, depth);
        }
        let number = self.names.len() + 1;
        let name = self.names.entry(target).or_insert_with_key(|target| {
            self.pending.push((target.clone(), span));
            format!("recursive{number}")
        });
        Ok(Value::map([("$ref", format!("#/$defs/{name}"))]))
    }

    fn load(&mut self, path: &str, named_at: Span) -> Checked<Rc<Data>> {
        let file = self.loader.require(self.root, path, named_at, &[])?;
        self.loader.json(file, Code::Schema)
    }

    fn fail(&mut self, span: Span, message: String, help: impl Into<Help>) -> Reported {
        self.loader.report.fail(Problem::new(Code::Schema, span, message, help))
    }

    fn expand(&mut self, target: &Target, span: Span, depth: usize) -> Checked<Value<'static>> {
        let Target { path, pointer } = target;
        let file = self.load(path, span)?;
        let Some(schema) = follow(&file, pointer) else {
            let (parent, last) = pointer.rsplit_once('/').unwrap_or(("", pointer));
            let beside = follow(&file, parent).map_or(&[][..], Data::entries);
            let help = self.loader.report.hint(last, beside.iter().map(|entry| entry.key.as_str()));
            return Err(self.fail(span, format!("`{path}` has nothing at `#{pointer}`"), help));
        };
        if !is_schema(schema) {
            let message = format!("`{path}#{pointer}` is not a schema");
            let problem = Problem::new(Code::Schema, span, message, "refer to a JSON object");
            return Err(self.loader.report.fail(problem.see(schema.span, "it is this")));
        }
        self.schema(schema, path, depth)
    }

    /// Goes on after a reference to nothing, so that all of them are reported.
    fn all<T>(
        &mut self,
        parts: &[T],
        mut one: impl FnMut(&mut Self, &T) -> Checked<Value<'static>>,
    ) -> Checked<Vec<Value<'static>>> {
        let results: Vec<Checked<Value<'static>>> = parts.iter().map(|part| one(self, part)).collect();
        results.into_iter().collect()
    }

    fn schema(&mut self, data: &Data, path: &str, depth: usize) -> Checked<Value<'static>> {
        self.nodes += 1 + data.text().map_or(0, str::len) / 256;
        if self.too_large.is_none() && (depth > limits::NESTING || self.nodes >= MOST_NODES) {
            let message = format!(
                "with its references resolved, a schema passes {} levels or {MOST_NODES} nodes",
                limits::NESTING
            );
            let problem = Problem::new(Code::Limit, data.span, message, "simplify the schema");
            self.too_large = Some(self.loader.report.fail(problem));
        }
        self.too_large.map_or(Ok(()), Err)?;
        let entries = match &data.kind {
            Kind::Scalar(..) => return Ok(data.typed()),
            Kind::List(items) => {
                return self
                    .all(items, |resolver, item| resolver.schema(item, path, depth + 1))
                    .map(Value::List);
            }
            Kind::Map(entries) => entries,
        };
        let values = self.all(entries, |resolver, entry| resolver.keyword(entry, path, depth + 1))?;
        let mut fields: Vec<(String, Value<'static>)> =
            entries.iter().map(|entry| entry.key.clone()).zip(values).collect();
        // Definitions are inlined where they are used, and an inner `$id` would rebase `#/$defs/…`.
        fields.retain(|(key, _)| {
            !matches!(key.as_str(), "$defs" | "definitions")
                && (depth == 0 || !matches!(key.as_str(), "$id" | "$schema"))
        });
        let Some(at) = fields.iter().position(|(key, _)| key == "$ref") else {
            return Ok(Value::map(fields));
        };
        let is_note = |key: &str| matches!(key, "description" | "title" | "$comment" | "$id" | "$schema");
        match fields.remove(at).1 {
            Value::Map(inner) if fields.iter().all(|(key, _)| is_note(key)) => {
                let inherited: Vec<_> =
                    inner.into_iter().filter(|(key, _)| fields.iter().all(|(own, _)| own != key)).collect();
                fields.extend(inherited.into_iter().map(|(key, value)| (key.into_owned(), value)));
            }
            referred => match fields.iter_mut().find(|(key, _)| key == "allOf") {
                Some((_, Value::List(parts))) => parts.push(referred),
                _ => fields.push(("allOf".to_owned(), Value::List(vec![referred]))),
            },
        }
        Ok(Value::map(fields))
    }

    fn keyword(
        &mut self,
        Entry { key, value, .. }: &Entry,
        path: &str,
        depth: usize,
    ) -> Checked<Value<'static>> {
        match (key.as_str(), value.text()) {
            ("$ref", Some(reference)) if reference.contains("://") => {
                let message = format!("`{reference}` is not a file of the set");
                Err(self.fail(value.span, message, "a build fetches nothing; copy the schema into the set"))
            }
            ("$ref", Some(reference)) => {
                let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
                let file = if file.is_empty() {
                    path.to_owned()
                } else {
                    paths::join(paths::split(path).0, &percent_decoded(file))
                };
                self.reference(Target { path: file, pointer: pointer.to_owned() }, value.span, depth)
            }
            // Providers have dialects, such as Gemini's capitals, so only a slip is refused.
            ("type", Some(name))
                if names::closest(name, TYPES).is_some_and(|near| !near.eq_ignore_ascii_case(name)) =>
            {
                Err(self.loader.report.fail(unknown_type(name, value.span)))
            }
            // Definitions are only checked, since what is used is inlined.
            ("$defs" | "definitions", _) if self.noted.is_none() => Ok(Value::None),
            (key, _) if NAMED_SCHEMAS.contains(&key) => {
                let before = self.noted.as_ref().map_or(0, Vec::len);
                let schemas = self
                    .all(value.entries(), |resolver, entry| resolver.schema(&entry.value, path, depth + 1))?;
                for reference in self.noted.iter_mut().flat_map(|noted| &mut noted[before..]) {
                    reference.is_in_definition |= matches!(key, "$defs" | "definitions");
                }
                Ok(Value::map(value.entries().iter().map(|entry| entry.key.clone()).zip(schemas)))
            }
            (key, _) if DATA.contains(&key) => {
                self.check_limit(key, value);
                self.nodes += value.span.range().len() / 32;
                Ok(value.typed())
            }
            (key, _) => {
                self.check_limit(key, value);
                let holds_schemas = ONE_SCHEMA.contains(&key) || SCHEMA_LISTS.contains(&key);
                let was_in_data = self.is_in_data;
                self.is_in_data |= !holds_schemas;
                let result = self.schema(value, path, depth);
                self.is_in_data = was_in_data;
                result
            }
        }
    }

    /// Warns of a limit that no reply would be held to.
    fn check_limit(&mut self, key: &str, value: &Data) {
        // Gemini writes its counts in quotes, and a null stands for a keyword that is absent.
        let is_quoted_count =
            COUNTS.contains(&key) && value.text().is_some_and(|text| text.parse::<usize>().is_ok());
        let is_dialect = is_quoted_count || value.is_null() || is_exclusive_flag(key, value);
        if let Some(wanted) =
            keywords::wanted(key, value).filter(|_| !is_dialect && !self.is_in_data && self.noted.is_some())
        {
            let message =
                format!("`{key}` has a value that JSON Schema does not allow, so no reply is held to it");
            self.loader.report.raise(Code::IgnoredKeyword, value.span, message, format!("make it {wanted}"));
        }
    }
}
