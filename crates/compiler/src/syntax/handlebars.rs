//! Handlebars' blocks and helpers.

use super::blocks::{Divider, Opener, Tag};
use super::operand::{self, operand};
use super::tokens::{Cursor, Kind, Parsed, unsupported};
use super::{Argument, Branch, Call, Expr, ExprKind, Loop, Name, With, advice};

/// The name of the block that `{{#word}}` opens, if `word` can be one.
pub(super) fn block_name(word: &str) -> Option<&'static str> {
    let known = ["#if", "#unless", "#each", "#with"].into_iter().find(|name| name[1..] == *word);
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
        "if" => Tag::Open(Opener::If(branch(argument(cursor)?)), "#if"),
        "unless" => Tag::Open(Opener::If(branch(argument(cursor)?.negated())), "#unless"),
        "each" => {
            let (list, names) = (argument(cursor)?, block_params(cursor, 2)?);
            let each =
                Loop { names, is_context: true, list, test: None, body: Vec::new(), otherwise: Vec::new() };
            Tag::Open(Opener::For(Box::new(each)), "#each")
        }
        "with" => {
            let context = Some(Argument { value: argument(cursor)?, name: block_params(cursor, 1)?.pop() });
            let with = With { context, values: Vec::new(), body: Vec::new(), otherwise: Vec::new() };
            Tag::Open(Opener::With(Box::new(with)), "#with")
        }
        other => {
            return Err(unsupported(
                word.span,
                format!("`{{{{#{other}}}}}` is not supported"),
                advice::block(other),
            ));
        }
    })
}

fn branch(test: Expr) -> Box<Branch> {
    Box::new(Branch { test, pattern: None, body: Vec::new() })
}

/// The names in `as |a b|`, of which there may be `most`.
fn block_params(cursor: &mut Cursor<'_, '_>, most: usize) -> Parsed<Vec<Name>> {
    let mut names = Vec::new();
    if cursor.eat("as") {
        cursor.expect("|")?;
        while names.is_empty() || (names.len() < most && cursor.peek().kind == Kind::Name) {
            names.push(cursor.name("a name for the item")?);
        }
        cursor.expect("|")?;
    }
    Ok(names)
}

fn otherwise(cursor: &mut Cursor<'_, '_>) -> Parsed<Tag> {
    let word = cursor.next();
    let else_if = |test: Expr| Tag::Divide(Divider::ElseIf(branch(test)));
    match cursor.peek() {
        next if next.kind == Kind::End => Ok(Tag::Divide(Divider::Else)),
        _ if word.text == "^" => Err(unsupported(
            word.span,
            "inverted sections (`{{^name}}`) are not supported",
            "use `{{#unless name}}`",
        )),
        _ if cursor.eat("unless") => Ok(else_if(argument(cursor)?.negated())),
        _ => cursor.expect("if").and_then(|()| argument(cursor)).map(else_if),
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
    let arguments = arguments(cursor)?;
    let span = name.span.to(cursor.last);
    Ok(Expr { span, kind: ExprKind::Helper(Box::new(Call { span, name, arguments })) })
}

/// The arguments of a helper or a partial.
pub(super) fn arguments(cursor: &mut Cursor<'_, '_>) -> Parsed<Vec<Argument>> {
    let mut arguments = Vec::new();
    while cursor.peek().kind != Kind::End && cursor.peek().text != ")" {
        arguments.push(operand::argument(cursor, argument)?);
    }
    Ok(arguments)
}
