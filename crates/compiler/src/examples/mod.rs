//! `_examples/<id>.yml`: named values for a prompt, and perhaps a reply, or what a good answer is.

mod checks;
mod csv;
mod exact;
mod expect;
mod form;
mod judges;
mod rows;
mod runs;
mod sample;
mod values;

pub(crate) use self::checks::Subject;
pub use self::checks::{Checks, ExpectedCall, JUDGED};
pub use self::exact::inexact_because;
pub use self::expect::Expect;
pub use self::form::form_fields;
pub(crate) use self::judges::unescaped_in_judge;
pub(crate) use self::rows::{has_rows, read as read_rows};
pub use self::runs::{Run, Stub};

use prompt_core::{Message, Value, names};

pub use self::sample::sample;
use self::values::ValueReader;
use crate::diagnostics::Code;
use crate::formats::{Data, Entry, Kind, Reader, yaml};
use crate::loader::Loader;
use crate::source::Span;

/// The folder of a set's examples and snapshots, below its root.
pub const EXAMPLES_FOLDER: &str = "_examples";

/// The folder of recorded responses, below the examples.
pub use prompt_core::names::RECORDINGS_FOLDER;

/// The keys that an example may have.
pub const CASE_KEYS: [&str; 9] =
    ["vars", "reply", "history", "expect", "expect_calls", "forbid_calls", "tools", "max_rounds", "judge"];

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
    /// Those of the variables that only its judge has, such as a reference answer.
    pub judges_values: Vec<(String, Value<'static>)>,
    /// A field of a Rust type that `json` would write, and that the values lack. That will do for a snapshot, but not for a score.
    pub missing_field: Option<String>,
    /// A reply for the parser to read.
    pub reply: Option<String>,
    /// The conversation before the prompt.
    pub history: Vec<Message>,
    /// What a good answer is.
    pub checks: Checks,
}

impl Example {
    /// A hash of its values and its history. Their order, its name and its place in its file play no part.
    pub fn hash(&self) -> [u8; 32] {
        let mut values: Vec<(String, Value<'_>)> =
            self.values.iter().map(|(name, value)| (names::normalize(name), value.clone())).collect();
        values.sort_by(|(a, _), (b, _)| a.cmp(b));
        let history = serde_json::to_string(&self.history).unwrap_or_default();
        hmac_sha256::Hash::hash((Value::map(values).to_json() + &history).as_bytes())
    }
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

pub(crate) fn read(loader: &mut Loader<'_>, file: Span, subject: &Subject<'_>) -> Vec<Written> {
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
            found.push(written(reader, entry.clone(), loader.sources.path(file), subject));
        }
    }
    found
}

/// Reads one example, or a row that has been laid out as one.
fn written(reader: &mut Reader<'_>, entry: Entry, file: &str, subject: &Subject<'_>) -> Written {
    let (start, data) = (reader.report.checkpoint(), &entry.value);
    reader.only_keys(data, &CASE_KEYS, "key");
    let given = reader.map_at(data, "vars");
    let mut value_reader = ValueReader { reader, type_uses: &subject.type_uses, missing_field: None };
    let (mut values, mut judges_values) = (Vec::new(), Vec::new());
    for each in given {
        let judge = data.get("judge").and_then(Data::text);
        match judge.and_then(|id| subject.judges_variable(Some(id), &names::normalize(&each.key))) {
            Some(field) => {
                judges_values.push((each.key.clone(), value_reader.field(each, std::slice::from_ref(field))))
            }
            None => values.push((each.key.clone(), value_reader.field(each, subject.variables))),
        }
    }
    let missing_field = value_reader.missing_field;
    let is_malformed = reader.report.error_since(start).is_some();
    let example = Example {
        name: entry.key.clone(),
        file: file.to_owned(),
        values,
        judges_values,
        missing_field,
        reply: data
            .get("reply")
            .map(|reply| reply.text().map_or_else(|| reply.typed().to_json(), str::to_owned)),
        history: data.get("history").map(|list| history(reader, list)).unwrap_or_default(),
        checks: Checks::read(reader, data, subject),
    };
    Written { example, entry, is_malformed }
}

fn history(reader: &mut Reader<'_>, list: &Data) -> Vec<Message> {
    let help = "write it like `[{role: user, content: Hello.}]`";
    if !matches!(list.kind, Kind::List(_)) {
        reader.raise(list.span, "`history` must be a list of messages", help);
    }
    let message = |data: &Data| {
        let field = |Entry { key, value, .. }: &Entry| {
            (key.clone(), if key == "content" { value.spelt() } else { value.typed() })
        };
        let json = Value::map(data.entries().iter().map(field)).to_json();
        serde_json::from_str(&json)
            .map_err(|cause| reader.raise(data.span, format!("this is not a message: {cause}"), help))
            .ok()
    };
    list.items().iter().filter_map(message).collect()
}
