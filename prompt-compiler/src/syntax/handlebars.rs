//! Handlebars' blocks and helpers.

use super::blocks::{Opener, Tag};
use super::operand::{self, operand};
use super::tokens::{Cursor, Kind, Parsed, unsupported};
use super::{Call, Expr, ExprKind, Loop, advice};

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
            let mut item = None;
            if cursor.eat("as") {
                cursor.expect("|")?;
                item = Some(cursor.name("a name for the item")?);
                cursor.expect("|")?;
            }
            let each = Loop { is_context: true, item, list, body: Vec::new(), otherwise: Vec::new() };
            Tag::Open(Opener::For(Box::new(each)), "#each")
        }
        other => {
            return Err(unsupported(
                word.span,
                format!("`{{{{#{other}}}}}` is not supported"),
                &advice::block(other),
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
    let name = cursor.name("a helper such as `eq`")?;
    let mut arguments = Vec::new();
    while cursor.peek().kind != Kind::End && cursor.peek().text != ")" {
        arguments.push(operand::argument(cursor, argument)?);
    }
    let span = name.span.to(cursor.last);
    Ok(Expr { span, kind: ExprKind::Helper(Box::new(Call { span, name, arguments })) })
}
