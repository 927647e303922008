//! What to tell someone who writes a tag or an operator that we lack.

const MESSAGE: &str = "write `{% message \"system\" %}`, or another role, and end it with `{% endmessage %}`";

/// For `{% word %}`.
pub(super) fn tag(word: &str) -> Option<&'static str> {
    Some(match word {
        "elseif" | "elsif" => "write `{% elif … %}`",
        "unless" => "write `{% if not … %}`",
        "case" | "switch" => "write `{% match a %}`, with `{% when \"x\" %}` for each case",
        "assign" | "capture" => "write `{% set name = value %}`, or `{% set name %}…{% endset %}`",
        "set_global" | "do" => "compute the value in Rust and pass it in",
        "break" | "continue" => "choose the items: `{% for x in xs if x.ok %}`, or `{% for x in xs[:5] %}`",
        "autoescape" => "nothing is escaped unasked; write `{% filter xml %}`, or remove the tag",
        "trans" | "blocktrans" => "keep each language in an edition, and remove the tag",
        "comment" => "write `{# … #}`",
        "verbatim" => "write `{% raw %}`",
        "render" | "partial" => "write `{% include \"path\" %}`",
        "chat" | "role" | "system" | "user" | "assistant" => MESSAGE,
        "generation" => "it only marks text for training; remove it",
        _ => return None,
    })
}

/// For `{{#word}}`.
pub(super) fn block(word: &str) -> String {
    match word {
        "role" | "message" | "chat" | "system" | "user" | "assistant" => MESSAGE.to_owned(),
        "ifEquals" | "ifeq" | "if_eq" | "eq" | "is" | "compare" => "write `{{#if (eq a b)}}`".to_owned(),
        "unlessEquals" | "ne" | "isnt" => "write `{{#if (ne a b)}}`".to_owned(),
        "*" | ">" => "put the text in a file of its own, and write `{{> path}}`".to_owned(),
        "raw" | "block" => "write `{% raw %}` and `{% endraw %}`".to_owned(),
        _ => format!(
            "for a Mustache section, write `{{{{#each {word}}}}}` for a list, or `{{{{#if {word}}}}}`"
        ),
    }
}

/// The construct that the token `text` begins, and what to write in its place.
pub(super) fn token(text: &str) -> Option<(&'static str, &'static str)> {
    Some(match text {
        "**" => ("raising to a power", "multiply, or compute the value in Rust"),
        "=" => ("assignment here", "to compare, write `==`"),
        "?" => ("a `?` operator", "write `a if c else b`, or `a | default(b)`"),
        ":" => (
            "an argument or format after `:`",
            "give a filter its arguments in parentheses: `a | default(\"x\")`",
        ),
        "{" => ("a map literal", "write it as text, or pass it in and use `| json`"),
        "," => (
            "a tuple",
            "write a list, such as `[\"a\", \"b\"]`, or a placeholder for each value; in place of a `match` on two values, write `if a and b`",
        ),
        "(" => ("a call here", "write the name directly before `(`"),
        "&" => ("`&` before a name", "remove it; values are borrowed, and never escaped"),
        "$" => ("a name with `$`", "remove the `$`"),
        ";" => ("a second statement", "give each a tag of its own"),
        "“" | "”" | "‘" | "’" | "`" => {
            ("this kind of quote", "strings need straight quotes: write `\"`")
        }
        "recursive" => ("a recursive loop", "flatten the tree in Rust, and give each item its depth"),
        "ignore" => {
            ("`ignore missing`", "includes are read at build time, so create the file, which may be empty")
        }
        "without" | "only" => ("a choice of context", "remove it; an include sees the same variables"),
        _ => return None,
    })
}
