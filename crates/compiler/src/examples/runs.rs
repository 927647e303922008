//! What a case says about a whole run: `tools`, `forbid_calls` and `max_rounds`.

use super::checks::{CALL_FORM, ExpectedCall, Subject};
use super::expect::{Read, fault};
use crate::formats::{Data, Kind, Reader};

const STUB_FORM: &str = "write it like `[{name: read_file, arguments: {path: a.rs}, output: Hello.}]`";
const USUAL_ROUNDS: usize = 10;
const MOST_ROUNDS: usize = 1000;

/// How a case runs its prompt's loop.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The first that matches a call answers it.
    pub stubs: Vec<Stub>,
    /// The most times that the model is asked.
    pub max_rounds: usize,
}

/// One item of `tools`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stub {
    /// The calls that it answers.
    pub call: ExpectedCall,
    /// The tool's output, or why it failed.
    pub result: Result<String, String>,
}

/// The items of the list under `key`, or `None` if there is no such key. Each item may have only `keys`.
pub(super) fn listed(reader: &mut Reader<'_>, example: &Data, key: &str, keys: &[&str]) -> Option<Vec<Data>> {
    let list = example.get(key)?;
    if !matches!(list.kind, Kind::List(_)) {
        reader.raise(
            list.span,
            format!("`{key}` must be a list"),
            if key == "tools" { STUB_FORM } else { CALL_FORM },
        );
    }
    list.items().iter().for_each(|data| reader.only_keys(data, keys, "key"));
    Some(list.items().to_vec())
}

pub(super) fn max_rounds(reader: &mut Reader<'_>, example: &Data) -> usize {
    let Some((count, span)) = reader.count_at(example, "max_rounds") else { return USUAL_ROUNDS };
    if example.get("tools").is_none() {
        reader.raise(span, "a case with no `tools` has one round", "give it `tools`, or remove `max_rounds`");
    } else if !(1..=MOST_ROUNDS).contains(&count) {
        reader.raise(span, format!("`max_rounds` must be from 1 to {MOST_ROUNDS}"), "write it like `5`");
    }
    count
}

impl Subject<'_> {
    pub(super) fn stub(&self, data: &Data) -> Read<Stub> {
        // A tool may well print JSON, and YAML is the easier way to write that.
        let text = |value: &Data| value.text().map_or_else(|| value.typed().to_json(), str::to_owned);
        let result = match (data.get("output"), data.get("error")) {
            (Some(output), None) => Ok(text(output)),
            (None, Some(cause)) => Err(text(cause)),
            _ => return fault(data, "a stub needs either an `output` or an `error`".to_owned(), STUB_FORM),
        };
        Ok(Stub { call: self.call(data)?, result })
    }
}
