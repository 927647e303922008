//! What to tell someone who names a filter, test, helper or function that we lack.

use prompt_core::names;

use super::{Builtin, Position};
use crate::diagnostics::{Code, Help, Problem};
use crate::syntax::{Call, ExprKind, LITERAL_HELP};

const IN_RUST: &str = "compute the value in Rust, and pass it in";

/// Other engines' names for filters that we have.
const RENAMED: [(&[&str], &str); 2] = [
    (&["e", "escape", "escape_xml", "forceescape", "escape_html"], "xml"),
    (&["d", "unwrap_or", "unwrap_or_default"], "default"),
];

/// What other engines and languages have, by name, and what does the same here.
const SUBSTITUTES: &[(&[&str], &str)] = &[
    (&["count", "len", "size"], "use the filter: `| length`"),
    (&["get"], "write `m[key] | default(…)`"),
    (&["dictsort", "sort", "sorted"], "sort it in Rust; a map keeps the order that it is given in"),
    (
        &["format", "fmt", "floatformat"],
        "for a number with two decimals, write `| fixed(2)`; join texts with `~`",
    ),
    (
        &["unwrap", "as_ref", "as_deref", "expect"],
        "remove it; under a test such as `{% if x %}`, `x` is the content",
    ),
    (&["strip"], "use the filter: `| trim`"),
    (&["truncate", "truncatechars", "truncatewords"], "use the filter: `| limit(2000)`"),
    (&["json_encode", "to_json", "dump", "pprint", "toJSON", "jsonify"], "use the filter: `| json`"),
    (&["upcase", "uppercase", "to_uppercase"], "use the filter: `| upper`"),
    (&["downcase", "lowercase", "to_lowercase"], "use the filter: `| lower`"),
    (&["int", "float", "string", "list", "as_str"], "remove it, and declare the variable with that type"),
    (
        &["select", "reject", "selectattr", "rejectattr", "where"],
        "choose the items in the loop: `{% for x in xs if x.ok %}`",
    ),
    (
        &["mapping", "iterable", "sequence", "number", "object", "boolean"],
        "a variable has one type, which is known at build time; remove the test",
    ),
    (
        &["equalto", "sameas", "equals", "ifEquals", "unlessEquals"],
        "compare with `==`, or with `(eq a b)` in `#if`",
    ),
    (&["empty", "blank"], "empty text and lists are false, so write `not x`"),
    (&["range"], "loop over a list, such as `[1, 2, 3]`; `loop.index` counts its items"),
    (
        &["role", "system", "user", "assistant"],
        "put the text between `{% message \"system\" %}`, or another role, and `{% endmessage %}`",
    ),
    (&["history"], "loop over the turns, with `{% message %}` and `{% endmessage %}` round each"),
    (&["media", "image"], "a message holds only text; add media to the request body"),
    (&["section"], "write the section's text here, or use `{% include \"_section.md\" %}`"),
    (
        &["raise_exception", "throw"],
        "rendering cannot fail; check the value in Rust, or declare it as an `enum(…)`",
    ),
    (&["namespace"], "use `loop.first`, `loop.last` or `length`, or compute the value in Rust"),
    (&["caller"], "pass the text as an argument"),
    (
        &["now", "date", "strftime_now", "datetime"],
        "rendering reads no clock; pass the date in as a variable",
    ),
    (
        &["if", "end", "template", "define"],
        "Go's actions are not supported; write `{% if name %}…{% endif %}` or `{% include \"path\" %}`",
    ),
];

pub(crate) fn unknown(position: Position, call: &Call) -> Problem {
    let written = call.name.text.as_str();
    let what = match position {
        Position::Method if !call.arguments.is_empty() => format!("the method `.{written}()` with arguments"),
        Position::Filter => format!("the filter `{written}`"),
        Position::Test => format!("the test `is {written}`"),
        Position::Helper => format!("the helper `{written}`"),
        Position::Method => format!("the method `.{written}()`"),
        Position::Function => format!("the function `{written}()`"),
    };
    let mut help = substitute(position, written).unwrap_or_else(|| fallback(position, call).into());
    if matches!(position, Position::Helper | Position::Function) {
        help = help.reworded(|help| format!("{help}\n{LITERAL_HELP}"));
    }
    Problem::new(Code::Syntax, call.name.span, format!("{what} is not supported"), help)
}

fn substitute(position: Position, written: &str) -> Option<Help> {
    if let Some((_, ours)) = RENAMED.iter().find(|(names, _)| names.contains(&written)) {
        return Some(Help::near(written, ours));
    }
    if let Some((_, help)) = SUBSTITUTES.iter().find(|(names, _)| names.contains(&written)) {
        return Some((*help).into());
    }
    if let Some(other) = super::all().find(|builtin| builtin.signature.names.contains(&written)) {
        return Some(other.usage().into());
    }
    let alike = super::all().filter(|builtin| builtin.position == position).map(Builtin::name);
    names::closest(written, alike).map(|near| Help::near(written, near))
}

fn fallback(position: Position, call: &Call) -> String {
    let word = |argument: &crate::syntax::Argument| {
        if let ExprKind::Name(word) = &argument.value.kind { Some(word.clone()) } else { None }
    };
    match (position, call.arguments.iter().map(word).collect::<Option<Vec<String>>>()) {
        (Position::Helper, Some(words)) => {
            format!("for one variable, write `{}_{}`; otherwise {IN_RUST}", call.name.text, words.join("_"))
        }
        (Position::Test, _) => format!("write a comparison, or {IN_RUST}"),
        (Position::Filter | Position::Function, _) => {
            format!("name your own Rust function under `[functions]` in prompts.toml, or {IN_RUST}")
        }
        (Position::Helper | Position::Method, _) => IN_RUST.to_owned(),
    }
}

pub(crate) fn not_for_blocks(span: crate::source::Span, name: &str) -> Problem {
    let help = "apply it to a value; a block takes `json`, and any filter from text to text but `fence`";
    Problem::new(Code::Syntax, span, format!("`{name}` cannot filter a block"), help)
}
