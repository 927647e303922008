//! Jinja's statements and operators.

use prompt_core::value::scalar::Comparison;
use prompt_core::{Role, Value, names};

use super::expression::{filter, operand};
use super::tokens::{Cursor, Kind, Parsed, error, unsupported};
use super::{Expr, ExprKind, Include, Node, Opener, Tag, handlebars};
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
    ["if", "for", "filter", "message", "macro", "block", "call", "with", "autoescape", "trans"]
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
            let name = cursor.take(Kind::Name, "a name for the item")?;
            if cursor.peek().text == "," {
                return Err(error(
                    cursor.peek().span,
                    "unpacking in `for` is not supported",
                    "loop over a list of structs, and use their fields",
                ));
            }
            cursor.expect("in")?;
            Tag::Open(Opener::For(Some(names::normalize(name.text)), expression(cursor)?), "for")
        }
        "include" if cursor.peek().kind == Kind::Name => {
            let fix = "includes are read at build time: put the path in quotes, and choose between paths with `{% if %}`";
            return Err(error(cursor.peek().span, "a computed path in `include` is not supported", fix));
        }
        "include" => {
            let path = cursor.take(Kind::String, "a path in quotes")?.unquoted()?;
            Tag::Leaf(Node::Include(Include { span, path, guess_name: false }))
        }
        "filter" => {
            let mut filters = Vec::from_iter(filter(cursor)?);
            while cursor.eat("|") {
                cursor.descend()?;
                filters.extend(filter(cursor)?);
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
            let fix = match other {
                "set" | "with" => "compute the value in Rust and pass it in".to_owned(),
                "macro" | "call" | "import" | "from" | "extends" | "block" => {
                    "share text with `{% include %}`".to_owned()
                }
                _ => names::hint(other, TAGS.into_iter()),
            };
            return Err(unsupported(word.span, format!("`{{% {other} %}}` is not supported"), &fix));
        }
    };
    cursor.end()?;
    Ok(tag)
}

/// The inside of `{{ … }}`.
pub(super) fn placeholder(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    let expr = if handlebars::starts_call(cursor) { handlebars::call(cursor)? } else { expression(cursor)? };
    cursor.end()?;
    Ok(expr)
}

pub(super) fn expression(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    let depth = cursor.descend()?;
    let expr = chain(cursor, "or", ExprKind::Any, |cursor| chain(cursor, "and", ExprKind::All, negation));
    cursor.ascend(depth);
    expr
}

fn chain(
    cursor: &mut Cursor<'_, '_>,
    word: &str,
    make: fn(Vec<Expr>) -> ExprKind,
    part: fn(&mut Cursor<'_, '_>) -> Parsed<Expr>,
) -> Parsed<Expr> {
    let first = part(cursor)?;
    if cursor.peek().text != word {
        return Ok(first);
    }
    let start = first.span;
    let mut parts = vec![first];
    while cursor.eat(word) {
        parts.push(part(cursor)?);
    }
    Ok(Expr { span: start.to(cursor.last), kind: make(parts) })
}

fn negation(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    if cursor.second().kind == Kind::End || !cursor.eat("not") {
        return comparison(cursor);
    }
    let depth = cursor.descend()?;
    let inner = negation(cursor)?;
    cursor.ascend(depth);
    Ok(inner.negated())
}

fn comparison(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    let left = filtered(cursor)?;
    let operator = match cursor.peek().text {
        "==" => Comparison::Eq,
        "!=" => Comparison::Ne,
        "<" => Comparison::Lt,
        "<=" => Comparison::Le,
        ">" => Comparison::Gt,
        ">=" => Comparison::Ge,
        "is" => return test(cursor, left),
        "in" | "not" => {
            let negate = cursor.eat("not");
            cursor.expect("in")?;
            let whole = filtered(cursor)?;
            let expr = left.wrap(whole.span, |part| ExprKind::In(part, Box::new(whole)));
            return Ok(if negate { expr.negated() } else { expr });
        }
        _ => return Ok(left),
    };
    cursor.next();
    Ok(compare(left, operator, filtered(cursor)?))
}

pub(super) fn compare(left: Expr, operator: Comparison, right: Expr) -> Expr {
    match (operator, &right.kind) {
        (Comparison::Eq, ExprKind::Literal(Value::None)) => {
            left.wrap(right.span, ExprKind::Defined).negated()
        }
        (Comparison::Ne, ExprKind::Literal(Value::None)) => left.wrap(right.span, ExprKind::Defined),
        _ => left.wrap(right.span, |left| ExprKind::Compare(left, operator, Box::new(right))),
    }
}

fn test(cursor: &mut Cursor<'_, '_>, subject: Expr) -> Parsed<Expr> {
    cursor.next();
    let negate = cursor.eat("not");
    let name = cursor.take(Kind::Name, "`defined` or `none`")?;
    let wants_absent = match name.text {
        "defined" => negate,
        "none" | "None" | "undefined" => !negate,
        other => {
            return Err(error(
                name.span,
                format!("the test `is {other}` is not supported"),
                "use `is defined`, `is none` or a comparison",
            ));
        }
    };
    let defined = subject.wrap(name.span, ExprKind::Defined);
    Ok(if wants_absent { defined.negated() } else { defined })
}

fn filtered(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    let depth = cursor.depth();
    let mut expr = if cursor.eat("(") {
        let inner = expression(cursor)?;
        cursor.expect(")")?;
        inner
    } else {
        operand(cursor)?
    };
    while cursor.eat("|") {
        cursor.descend()?;
        if let Some(call) = filter(cursor)? {
            expr = expr.wrap(call.span, |value| ExprKind::Filter(value, Box::new(call)));
        }
    }
    cursor.ascend(depth);
    Ok(expr)
}
