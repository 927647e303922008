//! Handlebars' blocks and helpers.

use prompt_core::names;
use prompt_core::value::scalar::Comparison;

use super::expression::operand;
use super::tokens::{Cursor, Kind, Parsed, error, unsupported};
use super::{Expr, ExprKind, Opener, Tag, jinja};

/// The name of the block that `{{#word}}` opens, if `word` can be one.
pub(super) fn block_name(word: &str) -> Option<&'static str> {
    let known = ["#if", "#unless", "#each"].into_iter().find(|name| name[1..] == *word);
    known.or((!word.is_empty()).then_some("#block"))
}

/// The inside of `{{ … }}`, if it opens, divides or closes a block.
pub(super) fn block(cursor: &mut Cursor<'_, '_>) -> Option<Parsed<Tag>> {
    let tag = match cursor.peek().text {
        "#" => open(cursor),
        "/" => {
            cursor.next();
            cursor.take(Kind::Name, "a block's name").map(|name| Tag::Close(format!("/{}", name.text)))
        }
        "else" | "^" => otherwise(cursor),
        _ => return None,
    };
    Some(tag.and_then(|tag| cursor.end().map(|()| tag)))
}

fn open(cursor: &mut Cursor<'_, '_>) -> Parsed<Tag> {
    cursor.next();
    let word = cursor.next();
    Ok(match word.text {
        "if" => Tag::Open(Opener::If(argument(cursor)?), "#if"),
        "unless" => Tag::Open(Opener::If(argument(cursor)?.negated()), "#unless"),
        "each" => {
            let list = argument(cursor)?;
            let mut name = None;
            if cursor.eat("as") {
                cursor.expect("|")?;
                name = Some(names::normalize(cursor.take(Kind::Name, "a name for the item")?.text));
                cursor.expect("|")?;
            }
            Tag::Open(Opener::For(name, list), "#each")
        }
        other => {
            return Err(unsupported(
                word.span,
                format!("`{{{{#{other}}}}}` is not supported"),
                "the blocks are `#if`, `#unless` and `#each`",
            ));
        }
    })
}

fn otherwise(cursor: &mut Cursor<'_, '_>) -> Parsed<Tag> {
    let word = cursor.next();
    match cursor.peek() {
        next if next.kind == Kind::End => Ok(Tag::Else),
        _ if word.text == "^" => Err(unsupported(
            word.span,
            "inverted sections (`{{^name}}`) are not supported",
            "use `{{#unless name}}`",
        )),
        _ if cursor.eat("unless") => Ok(Tag::ElseIf(argument(cursor)?.negated())),
        _ => cursor.expect("if").and_then(|()| argument(cursor)).map(Tag::ElseIf),
    }
}

fn argument(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    if !cursor.eat("(") {
        return operand(cursor);
    }
    let depth = cursor.descend()?;
    let inner = call(cursor)?;
    cursor.ascend(depth);
    cursor.expect(")").map(|()| inner)
}

/// Whether the tag is a name followed by an argument, which in Jinja it cannot be.
pub(super) fn starts_call(cursor: &Cursor<'_, '_>) -> bool {
    let (first, second) = (cursor.peek(), cursor.second());
    let is_argument = match second.kind {
        Kind::Name => !matches!(second.text, "and" | "or" | "not" | "in" | "is" | "if"),
        Kind::Number | Kind::String => true,
        Kind::Symbol | Kind::End => {
            matches!(second.text, "@" | "../" | "(") && second.span.start > first.span.end
        }
    };
    first.kind == Kind::Name && first.text != "not" && is_argument
}

pub(super) fn call(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    const COMPARISONS: [(&str, Comparison); 6] = [
        ("eq", Comparison::Eq),
        ("ne", Comparison::Ne),
        ("gt", Comparison::Gt),
        ("gte", Comparison::Ge),
        ("lt", Comparison::Lt),
        ("lte", Comparison::Le),
    ];
    let helper = cursor.take(Kind::Name, "a helper such as `eq`")?;
    let comparison =
        COMPARISONS.into_iter().find(|(name, _)| *name == helper.text).map(|(_, comparison)| comparison);
    if comparison.is_none() && !matches!(helper.text, "and" | "or" | "not") {
        let fix = "a name has no spaces, and the helpers are `eq ne gt gte lt lte and or not`";
        return Err(unsupported(helper.span, format!("the helper `{}` is not supported", helper.text), fix));
    }
    let mut arguments = Vec::new();
    while cursor.peek().kind != Kind::End && cursor.peek().text != ")" {
        arguments.push(argument(cursor)?);
    }
    let span = helper.span.to(cursor.last);
    match (helper.text, comparison, arguments.len()) {
        (_, Some(comparison), 2) => Ok(jinja::compare(arguments.remove(0), comparison, arguments.remove(0))),
        ("not", _, 1) => Ok(arguments.remove(0).negated()),
        ("and", _, 2..) => Ok(Expr { span, kind: ExprKind::All(arguments) }),
        ("or", _, 2..) => Ok(Expr { span, kind: ExprKind::Any(arguments) }),
        (name, ..) => Err(error(
            span,
            format!("wrong number of arguments for `{name}`"),
            if name == "not" { "give it one" } else { "give it two" },
        )),
    }
}
