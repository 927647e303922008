//! Every text filter. The compiler, both back ends, fingerprints and the manual all read these rows.

use super::json_string::needs_json_escape;
use super::{Constant, Effect, Growth, Param, ParamKind, Row, Signature, TextFilter, text};

macro_rules! table {
    ($($(#[$doc:meta])* $id:ident = $row:expr;)*) => {
        $($(#[$doc])* pub static $id: TextFilter = TextFilter { id: stringify!($id), row: $row };)*

        /// Where two share a name, templates get the first.
        pub static ALL: &[&TextFilter] = &[$(&$id),*];
    };
}

table! {
    UPPER = Row {
        signature: Signature {
            names: &["upper"],
            params: &[],
            doc: "Upper case, as in Rust.",
            example: ["{{ 'Straße' | upper }}", "STRASSE"],
        },
        escapes: false,
        effect: Effect::PerCharacter,
        growth: Growth::Copying(text::case_growth),
        apply: text::upper,
    };
    LOWER = Row {
        signature: Signature {
            names: &["lower"],
            params: &[],
            doc: "Lower case, as in Rust.",
            example: ["{{ 'ΟΔΟΣ' | lower }}", "οδος"],
        },
        escapes: false,
        effect: Effect::PerCharacter,
        growth: Growth::Copying(text::case_growth),
        apply: text::lower,
    };
    CAPITALIZE = Row {
        signature: Signature {
            names: &["capitalize"],
            params: &[],
            doc: "The first character in upper case, and the rest in lower.",
            example: ["{{ 'fix IT' | capitalize }}", "Fix it"],
        },
        escapes: false,
        effect: Effect::Rewrites,
        growth: Growth::Copying(text::case_growth),
        apply: text::capitalize,
    };
    TITLE = Row {
        signature: Signature {
            names: &["title"],
            params: &[],
            doc: "Capitalizes each word. Whitespace and ASCII punctuation separate words.",
            example: ["{{ 'fix-IT now' | title }}", "Fix-It Now"],
        },
        escapes: false,
        effect: Effect::Rewrites,
        growth: Growth::Copying(text::case_growth),
        apply: text::title,
    };
    REPLACE = Row {
        signature: Signature {
            names: &["replace"],
            params: &[
                Param { names: &["old", "from"], kind: ParamKind::Printable, default: None },
                Param { names: &["new", "to"], kind: ParamKind::Printable, default: None },
            ],
            doc: "Replaces every `old` with `new`.",
            example: ["{{ 'a_b' | replace('_', ' ') }}", "a b"],
        },
        escapes: false,
        effect: Effect::Rewrites,
        growth: Growth::Copying(text::replace_growth),
        apply: text::replace,
    };
    TRIM = Row {
        signature: Signature {
            names: &["trim"],
            params: &[],
            doc: "Drops the whitespace at both ends.",
            example: ["[{{ ' a b ' | trim }}]", "[a b]"],
        },
        escapes: false,
        effect: Effect::KeepsWords,
        growth: Growth::None,
        apply: text::trim,
    };
    INDENT = Row {
        signature: Signature {
            names: &["indent"],
            params: &[Param {
                names: &["width"],
                kind: ParamKind::Count { least: 0, most: 256 },
                default: Some(Constant::Count(4)),
            }],
            doc: "Indents every line but the first and empty ones.",
            example: [r"{{ 'a\nb' | indent(2) }}", "a\n  b"],
        },
        escapes: false,
        effect: Effect::KeepsWords,
        growth: Growth::Copying(|text, [width, ..]| width.count() * text::count(text, |byte| byte == b'\n')),
        apply: text::indent,
    };
    XML = Row {
        signature: Signature {
            names: &["xml"],
            params: &[],
            doc: "Escapes `&`, `<`, `>` and `\"`.",
            example: ["{{ '</doc>' | xml }}", "&lt;/doc&gt;"],
        },
        escapes: true,
        effect: Effect::PerCharacter,
        growth: Growth::Copying(|text, _| 5 * text::count(text, |byte| text::xml_entity(byte).is_some())),
        apply: text::xml,
    };
    FENCE = Row {
        signature: Signature {
            names: &["fence"],
            params: &[Param { names: &["language"], kind: ParamKind::InfoString, default: Some(Constant::Text("")) }],
            doc: "Wraps the value in more backticks than any run inside it. It stands alone and unindented on \
                its line, outside `filter` blocks.",
            example: ["{{ 'ls' | fence('sh') }}", "```sh\nls\n```"],
        },
        escapes: true,
        effect: Effect::KeepsWords,
        growth: Growth::InPlace(|text, [language, ..]| 2 * text::fence_length(text) + language.size() + 2),
        apply: text::fence,
    };
    LIMIT = limit(text::limit);
    /// `limit` on a block: a final newline stays, so that what follows still starts its own line.
    LIMIT_BLOCK = limit(text::limit_block);
    /// What Handlebars does to a partial that stands indented on its own line.
    INDENT_PARTIAL = Row {
        signature: Signature {
            names: &["indent"],
            params: &[Param { names: &["prefix"], kind: ParamKind::Text, default: None }],
            doc: "Puts `prefix` before every line.",
            example: ["a\n  {{> two_lines}}", "a\n  b\n  c"],
        },
        escapes: false,
        effect: Effect::KeepsWords,
        growth: Growth::Copying(|text, [prefix, ..]| prefix.size() * text.lines().count()),
        apply: text::indent_partial,
    };
    /// What `fixed` does to a number that has been printed.
    FIXED = Row {
        signature: Signature {
            names: &["fixed"],
            params: &[Param { names: &["decimals"], kind: ParamKind::Count { least: 0, most: 15 }, default: None }],
            doc: "Prints a number with exactly that many decimals, as Rust's `{:.2}` does.",
            example: ["{{ 0.5 | fixed(2) }}", "0.50"],
        },
        escapes: false,
        effect: Effect::Rewrites,
        growth: Growth::Copying(|text, [decimals, ..]| text.len() + decimals.count() + 1),
        apply: text::fixed,
    };
    /// `reverse` on text.
    REVERSE_TEXT = Row {
        signature: Signature {
            names: &["reverse"],
            params: &[],
            doc: "Reverses the characters.",
            example: ["{{ 'ab' | reverse }}", "ba"],
        },
        escapes: false,
        effect: Effect::Rewrites,
        growth: Growth::Copying(|text, _| text.len()),
        apply: text::reverse,
    };
    /// What `json` does when it is given `indent`.
    INDENT_JSON = Row {
        signature: Signature {
            names: &["json"],
            params: &[Param { names: &["indent"], kind: ParamKind::Count { least: 0, most: 16 }, default: None }],
            doc: "Lays out compact JSON.",
            example: ["{{ [1] | json(indent=1) }}", "[\n 1\n]"],
        },
        escapes: false,
        effect: Effect::KeepsWords,
        growth: Growth::Copying(|text, [width, ..]| text.len() * (1 + width.count())),
        apply: text::json_lines,
    };
    /// What `fence` adds for untrusted text inside tags. `names` has a space between names, or is empty for any tag.
    ESCAPE_CLOSING_TAGS = Row {
        signature: Signature {
            names: &["fence"],
            params: &[Param { names: &["names"], kind: ParamKind::Text, default: None }],
            doc: "Writes `</name` as `<\\/name`.",
            example: ["{{ 'a' | fence }}", "```\na\n```"],
        },
        escapes: true,
        effect: Effect::KeepsWords,
        growth: Growth::Copying(|text, _| text.len() / 2),
        apply: text::escape_closing_tags,
    };
    /// What `xml` adds for untrusted text inside quotes, where a last backslash would escape the closing one.
    ESCAPE_LAST_BACKSLASH = Row {
        signature: Signature {
            names: &["xml"],
            params: &[],
            doc: "Writes a backslash that ends the text as `&#92;`.",
            example: ["{{ 'a' | xml }}", "a"],
        },
        escapes: true,
        effect: Effect::KeepsWords,
        growth: Growth::InPlace(|_, _| "&#92;".len()),
        apply: text::escape_last_backslash,
    };
    /// What `json` adds for untrusted text where the template has written the quotes itself.
    INSIDE_QUOTES = Row {
        signature: Signature {
            names: &["json"],
            params: &[],
            doc: "Makes JSON the content of a JSON string.",
            example: ["{{ 'a' | json }}", "\"a\""],
        },
        escapes: true,
        effect: Effect::KeepsWords,
        growth: Growth::Copying(|text, _| 2 + 5 * text::count(text, needs_json_escape)),
        apply: text::inside_quotes,
    };
    /// What `json` adds for untrusted text, so that the text can close no tag.
    ESCAPE_TAGS = Row {
        signature: Signature {
            names: &["json"],
            params: &[],
            doc: "Writes `</` as `<\\/`, which means the same in JSON.",
            example: ["{{ 'a' | json }}", "\"a\""],
        },
        escapes: true,
        effect: Effect::KeepsWords,
        growth: Growth::Copying(|text, _| text.len() / 2),
        apply: text::escape_tags,
    };
    /// `json` on text that is being written.
    QUOTE = Row {
        signature: Signature {
            names: &["json"],
            params: &[],
            doc: "Makes text a JSON string.",
            example: ["{{ 'a' | upper | json }}", "\"A\""],
        },
        escapes: true,
        effect: Effect::KeepsWords,
        growth: Growth::Copying(|text, _| 2 + 5 * text::count(text, needs_json_escape)),
        apply: text::quote,
    };
}

/// The filters that the compiler adds to an escape. They follow from a variable's type, and not from the template.
pub static GUARDS: [&TextFilter; 4] =
    [&ESCAPE_TAGS, &ESCAPE_CLOSING_TAGS, &ESCAPE_LAST_BACKSLASH, &INSIDE_QUOTES];

const fn limit(apply: fn(&mut String, usize, &super::Arguments<'_>)) -> Row {
    const LENGTH: ParamKind = ParamKind::Length { least: super::truncate::TRUNCATED.len() + 1 };
    Row {
        signature: Signature {
            names: &["limit"],
            params: &[
                Param { names: &["length"], kind: LENGTH, default: None },
                Param {
                    names: &["keep"],
                    kind: ParamKind::OneOf(&["start", "end", "ends"]),
                    default: Some(Constant::Text("start")),
                },
            ],
            doc: "Keeps a value or block to `length` characters, its `[truncated]` mark included. It cuts at a \
                line end if that keeps half of them. For a log, give `keep=\"end\"` or `\"ends\"`.",
            example: ["{{ 'a very long line of text' | limit(17) }}", "a very[truncated]"],
        },
        escapes: false,
        effect: Effect::Truncates,
        growth: Growth::None,
        apply,
    }
}
