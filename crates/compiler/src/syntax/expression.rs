//! Jinja's operators, from the loosest to the tightest.

use prompt_core::Value;
use prompt_core::value::operation::Op;
use prompt_core::value::scalar::Comparison;

use super::operand::{call, operand, postfix};
use super::tokens::{Cursor, Kind, Parsed};
use super::{Argument, Call, Expr, ExprKind, Wanted, handlebars};

/// The inside of `{{ … }}`.
pub(super) fn placeholder(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    let expr = if handlebars::starts_call(cursor) { handlebars::call(cursor)? } else { expression(cursor)? };
    cursor.end()?;
    Ok(expr)
}

pub(super) fn expression(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    let depth = cursor.descend()?;
    let mut expr = disjunction(cursor)?;
    if cursor.eat("if") {
        let test = Box::new(disjunction(cursor)?);
        let otherwise = if cursor.eat("else") { Some(Box::new(expression(cursor)?)) } else { None };
        expr = expr.wrap(cursor.last, |value| ExprKind::Conditional { value, test, otherwise });
    }
    cursor.ascend(depth);
    Ok(expr)
}

pub(super) fn disjunction(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    chain(cursor, &["or", "||"], ExprKind::Any, |cursor| {
        chain(cursor, &["and", "&&"], ExprKind::All, negation)
    })
}

fn chain(
    cursor: &mut Cursor<'_, '_>,
    words: &[&str],
    make: fn(Vec<Expr>) -> ExprKind,
    part: fn(&mut Cursor<'_, '_>) -> Parsed<Expr>,
) -> Parsed<Expr> {
    let first = part(cursor)?;
    if !words.contains(&cursor.peek().text) {
        return Ok(first);
    }
    let start = first.span;
    let mut parts = vec![first];
    while words.iter().any(|word| cursor.eat(word)) {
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
    let left = sum(cursor)?;
    let operator = match cursor.peek().text {
        "==" => Comparison::Eq,
        "!=" => Comparison::Ne,
        "<" => Comparison::Lt,
        "<=" => Comparison::Le,
        ">" => Comparison::Gt,
        ">=" => Comparison::Ge,
        "in" | "not" => {
            let negate = cursor.eat("not");
            cursor.expect("in")?;
            let whole =
                sum(cursor).inspect_err(|_| _ = cursor.notes.subject.get_or_insert_with(|| left.clone()))?;
            let expr = left.wrap(whole.span, |part| ExprKind::In(part, Box::new(whole)));
            return Ok(if negate { expr.negated() } else { expr });
        }
        _ => return Ok(left),
    };
    cursor.next();
    cursor.want(Wanted::Name, Some(&left));
    let right = sum(cursor)?;
    Ok(left.wrap(right.span, |left| ExprKind::Compare(left, operator, Box::new(right))))
}

fn sum(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    arithmetic(cursor, &[("+", Op::Add), ("-", Op::Subtract)], |cursor| {
        chain(cursor, &["~"], ExprKind::Concat, product)
    })
}

fn product(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    arithmetic(
        cursor,
        &[("*", Op::Multiply), ("/", Op::Divide), ("//", Op::FloorDivide), ("%", Op::Remainder)],
        filtered,
    )
}

fn arithmetic(
    cursor: &mut Cursor<'_, '_>,
    operators: &[(&str, Op)],
    part: fn(&mut Cursor<'_, '_>) -> Parsed<Expr>,
) -> Parsed<Expr> {
    let (depth, mut expr) = (cursor.depth(), part(cursor)?);
    while let Some((_, op)) = operators.iter().find(|(sign, _)| cursor.eat(sign)) {
        cursor.descend()?;
        let right = part(cursor)?;
        expr = expr.wrap(right.span, |left| ExprKind::Arithmetic(left, *op, Box::new(right)));
    }
    cursor.ascend(depth);
    Ok(expr)
}

fn filtered(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    let (depth, mut expr) = (cursor.depth(), unary(cursor)?);
    while matches!(cursor.peek().text, "|" | "is") {
        cursor.descend()?;
        if cursor.next().text == "is" {
            expr = test(cursor, expr)?;
        } else {
            let call = filter(cursor)
                .inspect_err(|_| _ = cursor.notes.subject.get_or_insert_with(|| first_item(&expr)))?;
            expr = expr.wrap(call.span, |value| ExprKind::Filter(value, Box::new(call)));
        }
    }
    cursor.ascend(depth);
    Ok(expr)
}

/// `list[0]`, whose fields a filter's `attribute` names.
fn first_item(list: &Expr) -> Expr {
    let end = list.span.at(list.span.range().end..list.span.range().end);
    let zero = Expr { span: end, kind: ExprKind::Literal(Value::Int(0)) };
    Expr { span: list.span, kind: ExprKind::Index(Box::new(list.clone()), Box::new(zero)) }
}

pub(super) fn filter(cursor: &mut Cursor<'_, '_>) -> Parsed<Call> {
    cursor.want(Wanted::Filter, None);
    call(cursor.name("a filter")?, cursor)
}

fn test(cursor: &mut Cursor<'_, '_>, subject: Expr) -> Parsed<Expr> {
    let negate = cursor.eat("not");
    cursor.want(Wanted::Test, None);
    let mut call = call(cursor.name("a test such as `defined`")?, cursor)?;
    // A test's one argument needs no parentheses.
    let is_operand = match cursor.peek().kind {
        Kind::Name => !matches!(cursor.peek().text, "and" | "or" | "not" | "if" | "else" | "in" | "is"),
        Kind::Number | Kind::String => true,
        Kind::Symbol | Kind::End => false,
    };
    if is_operand && call.span == call.name.span {
        call.arguments.push(Argument { name: None, value: operand(cursor)? });
        call.span = call.span.to(cursor.last);
    }
    let test = subject.wrap(call.span, |subject| ExprKind::Test(subject, Box::new(call)));
    Ok(if negate { test.negated() } else { test })
}

fn unary(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    let sign = cursor.peek();
    if cursor.eat("(") {
        let inner = expression(cursor)?;
        cursor.expect(")")?;
        return postfix(Expr { span: sign.span.to(cursor.last), ..inner }, cursor);
    }
    let is_minus = sign.text == "-" && cursor.second().kind != Kind::Number;
    if !is_minus && sign.text != "!" {
        return operand(cursor);
    }
    cursor.next();
    let depth = cursor.descend()?;
    let inner = Box::new(unary(cursor)?);
    cursor.ascend(depth);
    let zero = || Box::new(Expr { span: sign.span, kind: ExprKind::Literal(Value::Int(0)) });
    let kind =
        if is_minus { ExprKind::Arithmetic(zero(), Op::Subtract, inner) } else { ExprKind::Not(inner) };
    Ok(Expr { span: sign.span.to(cursor.last), kind })
}
