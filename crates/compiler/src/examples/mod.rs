//! `_examples/<id>.yml`: named values for a prompt, and perhaps a reply.

mod form;
mod sample;

pub use self::form::form_fields;

use prompt_core::program::types::{Field, Type};
use prompt_core::{Value, names};

pub use self::sample::sample;
use crate::diagnostics::Code;
use crate::formats::{Data, Entry, Kind, Reader, yaml};
use crate::loader::Loader;
use crate::source::Span;

/// The folder of a set's examples and snapshots, below its root.
pub const EXAMPLES_FOLDER: &str = "_examples";

/// Named values for one prompt.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Example {
    /// Its name.
    pub name: String,
    /// The file that it is in, relative to the set.
    pub file: String,
    /// Each variable's name and value.
    pub values: Vec<(String, Value<'static>)>,
    /// A reply for the parser to read.
    pub reply: Option<String>,
}

/// An example, with where it is written.
pub(crate) struct Written {
    pub example: Example,
    pub entry: Entry,
    /// Whether its layout is wrong, as with `var:` for `vars:`. Its values would then all seem to be missing.
    pub is_malformed: bool,
}

/// Whether `name` can be part of a snapshot's file name on any system.
pub fn is_example_name(name: &str) -> bool {
    name.starts_with(char::is_alphanumeric)
        && name.len() <= 80
        && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | ' '))
}

pub(crate) fn read(loader: &mut Loader<'_>, file: Span, variables: &[Field]) -> Vec<Written> {
    let data = match yaml::parse(&loader.sources.whole(file), file, Code::Example, &mut 0) {
        Ok(data) => data,
        Err(problems) => {
            problems.into_iter().for_each(|problem| loader.report.add(problem));
            return Vec::new();
        }
    };
    let reader = &mut Reader { report: &mut loader.report, code: Code::Example };
    let entries = if data.is_null() { None } else { reader.map(&data, "a file of examples") };
    let (mut found, mut names) = (Vec::new(), std::collections::HashSet::new());
    for entry in entries.unwrap_or_default() {
        let Entry { key, key_span, value } = entry;
        if !is_example_name(key) || !names.insert(key.to_lowercase()) {
            reader.raise(*key_span, format!("`{key}` cannot name an example"), "it names files too, so use letters, digits, spaces, `_` and `-`, and make it differ from the others in more than case");
        } else if value.is_null() || reader.map(value, key).is_some() {
            let start = reader.report.checkpoint();
            reader.only_keys(value, &["vars", "reply"], "key");
            let values = reader
                .map_at(value, "vars")
                .iter()
                .map(|given| (given.key.clone(), value_of_field(given, variables)))
                .collect();
            let reply = value
                .get("reply")
                .map(|reply| reply.text().map_or_else(|| reply.typed().to_json(), str::to_owned));
            let example =
                Example { name: key.clone(), file: loader.sources.path(file).to_owned(), values, reply };
            let is_malformed = reader.report.error_since(start).is_some();
            found.push(Written { example, entry: entry.clone(), is_malformed });
        }
    }
    found
}

fn value_of_field(entry: &Entry, fields: &[Field]) -> Value<'static> {
    let name = names::normalize(&entry.key);
    let field = fields.iter().find(|field| field.name == name && !field.is_tested_text);
    field.map_or_else(|| entry.value.typed(), |field| value_of(&entry.value, &field.ty))
}

/// Text keeps its spelling, so that `1.50` and `no` are as they were written.
fn value_of(data: &Data, ty: &Type) -> Value<'static> {
    match (&data.kind, ty.required()) {
        (Kind::List(items), Type::List(item) | Type::Vec(item)) => {
            items.iter().map(|each| value_of(each, item)).collect()
        }
        (Kind::Map(entries), Type::Map(item)) => {
            Value::map(entries.iter().map(|entry| (entry.key.clone(), value_of(&entry.value, item))))
        }
        (Kind::Map(entries), Type::Struct(named)) => {
            Value::map(entries.iter().map(|entry| (entry.key.clone(), value_of_field(entry, &named.fields))))
        }
        (_, Type::Str | Type::Untrusted | Type::String | Type::Display | Type::Enum(_)) => data.spelt(),
        _ => data.typed(),
    }
}
