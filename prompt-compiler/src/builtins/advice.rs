//! What to tell someone who names a filter, test, helper or function that we lack.

use prompt_core::names;

use super::Position;
use crate::diagnostics::{Code, Problem};
use crate::syntax::{LITERAL_HELP, Name};

/// What Jinja, Tera or Python calls our filters.
const OTHER_NAMES: [(&[&str], &str); 6] = [
    (&["e", "escape", "escape_xml"], "xml"),
    (&["d"], "default"),
    (&["count", "len", "size"], "length"),
    (&["strip"], "trim"),
    (&["truncate"], "limit"),
    (&["json_encode", "to_json"], "json"),
];

pub(crate) fn unknown(position: Position, name: &Name) -> Problem {
    let written = name.text.as_str();
    let ours =
        OTHER_NAMES.iter().find(|(theirs, _)| theirs.contains(&written)).map_or(written, |(_, ours)| ours);
    let known = super::all().filter(|builtin| builtin.position == position).map(super::Builtin::name);
    let as_filter =
        super::find(Position::Filter, ours).map(|filter| format!("use the filter: `| {}`", filter.name()));
    let (message, help) = match position {
        Position::Filter => (format!("unknown filter `{written}`"), names::hint(ours, known)),
        Position::Test => (format!("the test `is {written}` is not supported"), names::hint(written, known)),
        Position::Helper => {
            let fix = as_filter.unwrap_or_else(|| names::hint(written, known));
            (format!("the helper `{written}` is not supported"), format!("{fix}\n{LITERAL_HELP}"))
        }
        Position::Method | Position::Function => (
            format!("calls such as `{written}()` are not supported"),
            as_filter.unwrap_or_else(|| format!("compute the value in Rust\n{LITERAL_HELP}")),
        ),
    };
    Problem::new(Code::Syntax, name.span, message, help)
}
