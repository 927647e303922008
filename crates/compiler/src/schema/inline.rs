//! A schema written in a workflow. What the engine's validator would refuse is found here, at its place.

use std::collections::HashSet;

use super::keywords::{self, ONE_SCHEMA, SCHEMA_LISTS, is_exclusive_flag, is_text};
use super::{NAMED_SCHEMAS, TYPES, follow, is_schema, unknown_type};
use crate::diagnostics::{Code, Help, Report};
use crate::formats::{Data, Entry, Kind};
use crate::source::Span;

const TEXTS: [&str; 6] = ["title", "description", "format", "$comment", "$id", "$ref"];
const FLAGS: [&str; 3] = ["deprecated", "readOnly", "writeOnly"];
/// The oldest first.
const DRAFTS: [&str; 5] = ["/draft-04/", "/draft-06/", "/draft-07/", "/draft/2019-09/", "/draft/2020-12/"];

struct Checker<'c> {
    root: &'c Data,
    report: &'c mut Report,
    /// A position in `DRAFTS`.
    draft: usize,
    pending: Vec<&'c Data>,
}

/// `schema` as JSON. It may refer only to parts of itself.
pub(crate) fn inline(schema: &Data, report: &mut Report) -> String {
    let mut checker = Checker { root: schema, report, draft: DRAFTS.len() - 1, pending: vec![schema] };
    if !is_schema(schema) {
        checker.report.raise(
            Code::Workflow,
            schema.span,
            "`success_schema` must be a JSON Schema",
            "write it like `{type: object, required: [key]}`",
        );
    }
    if let Some(named) = schema.get("$schema") {
        match DRAFTS.iter().position(|draft| {
            named.text().is_some_and(|url| url.contains(&format!("json-schema.org{draft}schema")))
        }) {
            Some(draft) => checker.draft = draft,
            None => checker.raise(
                named.span,
                "this names no draft of JSON Schema that is known",
                "remove it, which means draft 2020-12",
            ),
        }
    }
    let mut seen = HashSet::new();
    while let Some(part) = checker.pending.pop() {
        part.entries()
            .iter()
            .filter(|entry| seen.insert(entry.key_span))
            .for_each(|entry| checker.keyword(entry));
    }
    schema.typed().to_json()
}

fn is_list_of_names(data: &Data) -> bool {
    let mut seen = HashSet::new();
    matches!(data.kind, Kind::List(_))
        && data.items().iter().all(|name| is_text(name) && seen.insert(name.text()))
}

impl<'c> Checker<'c> {
    fn raise(&mut self, span: Span, message: impl Into<String>, help: impl Into<Help>) {
        self.report.raise(Code::Schema, span, message, help);
    }

    fn schema(&mut self, data: &'c Data, under: &str) {
        if is_schema(data) {
            return self.pending.push(data);
        }
        let example = data.text().filter(|name| TYPES.contains(name)).unwrap_or("string");
        self.raise(
            data.span,
            format!("`{under}` needs a schema here"),
            format!("write it like `{{type: {example}}}`"),
        );
    }

    /// Any keyword that is not known here holds data, as `example`, `default` and `const` do.
    fn keyword(&mut self, Entry { key, key_span, value }: &'c Entry) {
        let (key, is_list) = (key.as_str(), matches!(value.kind, Kind::List(_)));
        let wanted = match key {
            "items" if is_list && self.draft == DRAFTS.len() - 1 => {
                "one schema; for one for each position, use `prefixItems`"
            }
            "items" if is_list => return value.items().iter().for_each(|item| self.schema(item, key)),
            _ if ONE_SCHEMA.contains(&key) => return self.schema(value, key),
            _ if SCHEMA_LISTS.contains(&key) && value.items().is_empty() => "a list of at least one schema",
            _ if SCHEMA_LISTS.contains(&key) => {
                return value.items().iter().for_each(|item| self.schema(item, key));
            }
            _ if NAMED_SCHEMAS.contains(&key) && !value.is_map() => "a map from names to schemas",
            _ if NAMED_SCHEMAS.contains(&key) => {
                return value.entries().iter().for_each(|entry| self.named(key, entry));
            }
            _ if self.draft == 0 && is_exclusive_flag(key, value) => return,
            _ if TEXTS.contains(&key) && !is_text(value) => "text, in quotes",
            _ if FLAGS.contains(&key) && value.flag().is_none() => "true or false",
            "required" | "enum" if !is_list => {
                return self.raise(
                    value.span,
                    format!("`{key}` must be a list"),
                    format!("write `{key}: [a, b]`"),
                );
            }
            "examples" if !is_list && self.draft > 0 => "a list",
            "required" if !is_list_of_names(value) => "a list of different names, each of them text",
            "dependentRequired"
                if !value.is_map() || !value.entries().iter().all(|entry| is_list_of_names(&entry.value)) =>
            {
                "a map from names to lists of names"
            }
            "type" if !is_text(value) && (value.items().is_empty() || !is_list_of_names(value)) => {
                "a type's name, or a list of different ones, with `\"null\"` in quotes"
            }
            "type" => return self.types(value),
            "pattern" if is_text(value) => return self.pattern(value.text().unwrap_or_default(), value.span),
            "$ref" => return self.reference(value),
            _ => match keywords::wanted(key, value) {
                Some(wanted) => wanted,
                None => return,
            },
        };
        let span = if value.is_null() { *key_span } else { value.span };
        self.raise(
            span,
            format!("`{key}` has a value that JSON Schema does not allow"),
            format!("make it {wanted}"),
        );
    }

    fn named(&mut self, keyword: &str, entry: &'c Entry) {
        if keyword == "patternProperties" {
            self.pattern(&entry.key, entry.key_span);
        }
        if keyword != "dependencies" || !is_list_of_names(&entry.value) {
            self.schema(&entry.value, &entry.key);
        }
    }

    fn types(&mut self, value: &Data) {
        for (name, span) in
            value.items().iter().chain([value]).filter_map(|name| Some((name.text()?, name.span)))
        {
            if !TYPES.contains(&name) {
                self.report.add(unknown_type(name, span));
            }
        }
    }

    fn reference(&mut self, value: &Data) {
        let target = value.text().unwrap_or_default();
        match target.strip_prefix('#').and_then(|pointer| follow(self.root, pointer)) {
            Some(schema) => self.schema(schema, target),
            None => self.raise(
                value.span,
                format!("`{target}` refers to nothing"),
                "refer to a part of this schema, as `#/$defs/name`",
            ),
        }
    }

    fn pattern(&mut self, pattern: &str, span: Span) {
        // The validator takes JavaScript's lookaround, backreferences and control escapes, which this parser lacks.
        let plain = ["(?=", "(?!", "(?<=", "(?<!"]
            .iter()
            .fold(pattern.replace("\\\\", "_"), |text, group| text.replace(group, "(?:"));
        let plain =
            "123456789ck".chars().fold(plain, |text, letter| text.replace(&format!("\\{letter}"), "_"));
        if let Err(fault) = regex_syntax::ast::parse::Parser::new().parse(&plain) {
            self.raise(
                span,
                format!("this pattern does not parse: {}", fault.kind()),
                "correct it; a literal bracket needs a backslash",
            );
        }
    }
}
