//! JSON Schemas, embedded with their references resolved.

use std::collections::HashMap;
use std::rc::Rc;

use prompt_core::{Value, limits, names};

use crate::diagnostics::Code;
use crate::diagnostics::{Problem, Report};
use crate::formats::{self, Data, Entry, Kind};
use crate::loader::Session;
use crate::source::Span;
use crate::source::files;

/// Keywords whose value maps names of the user's choosing to schemas.
const NAMED_SCHEMAS: [&str; 6] =
    ["properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"];
/// Keywords whose value is data, where `$ref` means nothing.
const DATA: [&str; 4] = ["const", "enum", "default", "examples"];
const TYPES: [&str; 7] = ["object", "array", "string", "number", "integer", "boolean", "null"];
const MOST_NODES: usize = 100_000;

/// The schema in the file at `path`, or the part of it called `name`, as JSON that stands alone.
pub(crate) fn embed(
    session: &mut Session<'_>,
    root: &str,
    (path, named_at): (&str, Span),
    name: Option<(&str, Span)>,
) -> Option<String> {
    let mut resolver = Resolver {
        session,
        root,
        open: Vec::new(),
        recursive: HashMap::new(),
        pending: Vec::new(),
        nodes: 0,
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
            let found = places.into_iter().find(|pointer| follow(&file, pointer).is_some());
            if found.is_none() {
                let maps = [file.get("definitions"), file.get("$defs"), Some(&*file)];
                let keys =
                    maps.into_iter().flatten().flat_map(Data::entries).filter(|entry| entry.value.is_map());
                let help = resolver.session.report.hint(name, keys.map(|entry| entry.key.as_str()));
                resolver.session.report.raise(
                    Code::Schema,
                    span,
                    format!("`{path}` has no schema `{name}`"),
                    help,
                );
            }
            found?
        }
    };
    let mut schema = resolver.expand(&(path.to_owned(), pointer), named_at, 0)?;
    let mut definitions = Vec::new();
    while let Some((target, span)) = resolver.pending.pop() {
        definitions.push((resolver.recursive.get(&target)?.clone(), resolver.expand(&target, span, 0)?));
    }
    if let (Value::Map(fields), false) = (&mut schema, definitions.is_empty()) {
        fields.push(("$defs".into(), Value::map(definitions)));
    }
    Some(schema.to_json())
}

/// A schema written in a workflow, as JSON. It may refer only to parts of itself.
pub(crate) fn inline(schema: &Data, report: &mut Report) -> String {
    if !is_schema(schema) {
        report.raise(
            Code::Workflow,
            schema.span,
            "`success_schema` must be a JSON Schema",
            "write it like `{type: object, required: [key]}`",
        );
    }
    let mut pending = vec![schema];
    while let Some(part) = pending.pop() {
        pending.extend(part.items());
        for Entry { key, value, .. } in part.entries() {
            match (key.as_str(), value.text()) {
                ("$ref", Some(target))
                    if target.strip_prefix('#').and_then(|pointer| follow(schema, pointer)).is_none() =>
                {
                    report.raise(
                        Code::Schema,
                        value.span,
                        format!("`{target}` refers to nothing"),
                        "refer to a part of this schema, as `#/$defs/name`",
                    );
                }
                ("type", Some(name)) if !TYPES.contains(&name) => report.add(unknown_type(name, value.span)),
                ("required" | "enum", _) if !matches!(value.kind, Kind::List(_)) => {
                    report.raise(
                        Code::Schema,
                        value.span,
                        format!("`{key}` must be a list"),
                        format!("write `{key}: [a, b]`"),
                    );
                }
                (key, _) if NAMED_SCHEMAS.contains(&key) => {
                    pending.extend(value.entries().iter().map(|entry| &entry.value))
                }
                (key, _) if !DATA.contains(&key) => pending.push(value),
                _ => {}
            }
        }
    }
    schema.typed().to_json()
}

fn is_schema(data: &Data) -> bool {
    data.is_map() || data.flag().is_some()
}

fn unknown_type(name: &str, span: Span) -> Problem {
    let help = names::hint(name, TYPES.into_iter());
    Problem::new(Code::Schema, span, format!("unknown JSON Schema type `{name}`"), help)
}

/// A file's path, and a JSON pointer into it.
type Target = (String, String);

struct Resolver<'r, 's> {
    session: &'r mut Session<'s>,
    root: &'r str,
    /// The references being expanded.
    open: Vec<Target>,
    /// Those that lead back to themselves, which go under `$defs` by these names.
    recursive: HashMap<Target, String>,
    pending: Vec<(Target, Span)>,
    nodes: usize,
}

impl Resolver<'_, '_> {
    fn load(&mut self, path: &str, named_at: Span) -> Option<Rc<Data>> {
        let session = &mut *self.session;
        let file = session.require(self.root, path, named_at, &[])?;
        let parsed = session.schemas.entry(file.file).or_insert_with(|| {
            formats::json::parse(&session.sources.whole(file), file, Code::Schema, &mut session.report)
                .map(Rc::new)
        });
        session.report.errors += usize::from(parsed.is_none());
        parsed.clone()
    }

    fn expand(&mut self, target: &Target, span: Span, depth: usize) -> Option<Value<'static>> {
        if self.open.contains(target) {
            if !self.recursive.contains_key(target) {
                self.recursive.insert(target.clone(), format!("recursive{}", self.recursive.len() + 1));
                self.pending.push((target.clone(), span));
            }
            return Some(Value::map([("$ref", format!("#/$defs/{}", self.recursive[target]))]));
        }
        let (path, pointer) = target;
        let file = self.load(path, span)?;
        let Some(schema) = follow(&file, pointer) else {
            let (parent, last) = pointer.rsplit_once('/').unwrap_or(("", pointer));
            let beside = follow(&file, parent).map_or(&[][..], Data::entries);
            let help = self.session.report.hint(last, beside.iter().map(|entry| entry.key.as_str()));
            self.session.report.raise(
                Code::Schema,
                span,
                format!("`{path}` has nothing at `#{pointer}`"),
                help,
            );
            return None;
        };
        if !is_schema(schema) {
            let message = format!("`{path}#{pointer}` is not a schema");
            let problem = Problem::new(Code::Schema, span, message, "refer to a JSON object");
            self.session.report.add(problem.see(schema.span, "it is this"));
            return None;
        }
        self.open.push(target.clone());
        let value = self.schema(schema, path, depth);
        self.open.pop();
        value
    }

    /// Goes on after a reference to nothing, so that all of them are reported.
    fn all<T>(
        &mut self,
        parts: &[T],
        mut one: impl FnMut(&mut Self, &T) -> Option<Value<'static>>,
    ) -> Option<Vec<Value<'static>>> {
        let results: Vec<Option<Value<'static>>> = parts.iter().map(|part| one(self, part)).collect();
        results.into_iter().collect()
    }

    fn schema(&mut self, data: &Data, path: &str, depth: usize) -> Option<Value<'static>> {
        self.nodes += 1 + data.text().map_or(0, str::len) / 256;
        if depth > limits::NESTING || self.nodes >= MOST_NODES {
            let message = format!(
                "with its references resolved, a schema passes {} levels or {MOST_NODES} nodes",
                limits::NESTING
            );
            if std::mem::replace(&mut self.nodes, MOST_NODES * 2) < MOST_NODES * 2 {
                self.session.report.add(Problem::new(Code::Limit, data.span, message, "simplify the schema"));
            }
            return None;
        }
        let entries = match &data.kind {
            Kind::Scalar(..) => return Some(data.typed()),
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
            return Some(Value::map(fields));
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
        Some(Value::map(fields))
    }

    fn keyword(
        &mut self,
        Entry { key, value, .. }: &Entry,
        path: &str,
        depth: usize,
    ) -> Option<Value<'static>> {
        match (key.as_str(), value.text()) {
            ("$ref", Some(reference)) if reference.contains("://") => {
                self.session.report.raise(
                    Code::Schema,
                    value.span,
                    format!("`{reference}` is not a file of the set"),
                    "a build fetches nothing; copy the schema into the set",
                );
                None
            }
            ("$ref", Some(reference)) => {
                let (file, pointer) = reference.split_once('#').unwrap_or((reference, ""));
                let file = if file.is_empty() {
                    path.to_owned()
                } else {
                    files::join(files::split(path).0, &percent_decoded(file))
                };
                self.expand(&(file, pointer.to_owned()), value.span, depth)
            }
            // Providers have dialects, such as Gemini's capitals, so only a slip is refused.
            ("type", Some(name))
                if names::closest(name, TYPES).is_some_and(|near| !near.eq_ignore_ascii_case(name)) =>
            {
                self.session.report.add(unknown_type(name, value.span));
                None
            }
            // Only checked, since what is used is inlined.
            ("$defs" | "definitions", _) if self.open.len() > 1 => Some(Value::None),
            (key, _) if NAMED_SCHEMAS.contains(&key) => {
                let before = (self.recursive.clone(), self.pending.len());
                let schemas = self
                    .all(value.entries(), |resolver, entry| resolver.schema(&entry.value, path, depth + 1))?;
                if matches!(key, "$defs" | "definitions") {
                    self.recursive = before.0;
                    self.pending.truncate(before.1);
                }
                Some(Value::map(value.entries().iter().map(|entry| entry.key.clone()).zip(schemas)))
            }
            (key, _) if DATA.contains(&key) => {
                self.nodes += value.span.range().len() / 32;
                Some(value.typed())
            }
            _ => self.schema(value, path, depth),
        }
    }
}

fn follow<'d>(data: &'d Data, pointer: &str) -> Option<&'d Data> {
    if pointer.is_empty() {
        return Some(data);
    }
    percent_decoded(pointer).strip_prefix('/')?.split('/').try_fold(data, |data, part| {
        data.get(&part.replace("~1", "/").replace("~0", "~"))
            .or_else(|| data.items().get(part.parse::<usize>().ok()?))
    })
}

fn percent_decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)))
        {
            Some((byte, rest)) => bytes.extend([byte].into_iter().chain(rest.bytes())),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
