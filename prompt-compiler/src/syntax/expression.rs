//! Jinja's operators, from the loosest to the tightest.

use prompt_core::value::scalar::Comparison;

use super::operand::{call, operand, postfix};
use super::tokens::{Cursor, Kind, Parsed};
use super::{Call, Expr, ExprKind, handlebars};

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
    let right = filtered(cursor)?;
    Ok(left.wrap(right.span, |left| ExprKind::Compare(left, operator, Box::new(right))))
}

fn test(cursor: &mut Cursor<'_, '_>, subject: Expr) -> Parsed<Expr> {
    cursor.next();
    let negate = cursor.eat("not");
    let call = call(cursor.name("a test such as `defined`")?, cursor)?;
    let test = subject.wrap(call.span, |subject| ExprKind::Test(subject, Box::new(call)));
    Ok(if negate { test.negated() } else { test })
}

fn filtered(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    let depth = cursor.depth();
    let mut expr = if cursor.eat("(") {
        let inner = expression(cursor)?;
        cursor.expect(")")?;
        postfix(inner, cursor)?
    } else {
        operand(cursor)?
    };
    while cursor.eat("|") {
        cursor.descend()?;
        let call = filter(cursor)?;
        expr = expr.wrap(call.span, |value| ExprKind::Filter(value, Box::new(call)));
    }
    cursor.ascend(depth);
    Ok(expr)
}

pub(super) fn filter(cursor: &mut Cursor<'_, '_>) -> Parsed<Call> {
    call(cursor.name("a filter")?, cursor)
}
