//! Jinja's statements.

use prompt_core::{Role, names};

use super::blocks::{Opener, Tag};
use super::expression::{expression, filter};
use super::tokens::{Cursor, Kind, Parsed, error, unsupported};
use super::{Include, Loop, Node, advice};
use crate::source::Span;

const TAGS: [&str; 14] = [
    "if",
    "elif",
    "else",
    "endif",
    "for",
    "endfor",
    "include",
    "filter",
    "endfilter",
    "raw",
    "endraw",
    "message",
    "endmessage",
    "cache",
];

/// `word`, if a tag that starts with it may have a closing tag.
pub(super) fn block_name(word: &str) -> Option<&'static str> {
    [
        "if",
        "for",
        "filter",
        "message",
        "macro",
        "block",
        "call",
        "with",
        "autoescape",
        "trans",
        "blocktrans",
        "unless",
        "case",
        "switch",
        "capture",
        "comment",
        "verbatim",
        "chat",
        "generation",
    ]
    .into_iter()
    .find(|name| *name == word)
}

/// The inside of `{% … %}`, whose whole span is `span`.
pub(super) fn statement(cursor: &mut Cursor<'_, '_>, span: Span) -> Parsed<Tag> {
    let word = cursor.take(Kind::Name, "a tag such as `if`")?;
    let tag = match word.text {
        "if" => Tag::Open(Opener::If(expression(cursor)?), "if"),
        "elif" => Tag::ElseIf(expression(cursor)?),
        "else" if cursor.peek().text == "if" => {
            return Err(error(word.span, "Jinja spells `else if` as `elif`", "write `{% elif … %}`"));
        }
        "else" => Tag::Else,
        "for" => {
            let item = Some(cursor.name("a name for the item")?);
            if cursor.peek().text == "," {
                return Err(error(
                    cursor.peek().span,
                    "unpacking in `for` is not supported",
                    "loop over a list of structs, and use their fields",
                ));
            }
            cursor.expect("in")?;
            let each = Loop {
                item,
                is_context: false,
                list: expression(cursor)?,
                body: Vec::new(),
                otherwise: Vec::new(),
            };
            Tag::Open(Opener::For(Box::new(each)), "for")
        }
        "include" if cursor.peek().kind == Kind::Name => {
            let fix = "includes are read at build time: put the path in quotes, and choose between paths with `{% if %}`";
            return Err(error(cursor.peek().span, "a computed path in `include` is not supported", fix));
        }
        "include" => {
            let path = cursor.take(Kind::String, "a path in quotes")?.unquoted()?;
            Tag::Leaf(Node::Include(Include { span, path, is_partial: false, indent: None }))
        }
        "filter" => {
            let mut filters = vec![filter(cursor)?];
            while cursor.eat("|") {
                cursor.descend()?;
                filters.push(filter(cursor)?);
            }
            Tag::Open(Opener::Filter(filters), "filter")
        }
        "message" => {
            let token = cursor.take(Kind::String, "a role in quotes")?;
            let name = token.unquoted()?;
            let unknown = || {
                error(
                    token.span,
                    format!("unknown role `{name}`"),
                    names::hint(&name, Role::ALL.into_iter().map(Role::as_str)),
                )
            };
            Tag::Open(
                Opener::Message(
                    Role::ALL.into_iter().find(|role| role.as_str() == name).ok_or_else(unknown)?,
                ),
                "message",
            )
        }
        "cache" => Tag::Leaf(Node::Cache(span)),
        "raw" => Tag::Raw,
        // The opening tag is the error.
        "endset" => Tag::Nothing,
        closer if closer.starts_with("end") => Tag::Close(closer.to_owned()),
        other => {
            let fix = advice::tag(other).map_or_else(|| names::hint(other, TAGS.into_iter()), str::to_owned);
            return Err(unsupported(word.span, format!("`{{% {other} %}}` is not supported"), &fix));
        }
    };
    cursor.end()?;
    Ok(tag)
}
