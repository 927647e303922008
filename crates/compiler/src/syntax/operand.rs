//! Literals, names, fields and calls: what both spellings share.

use prompt_core::Value;

use super::expression::expression;
use super::tokens::{Cursor, Kind, Parsed, error, unsupported};
use super::{Argument, Call, Expr, ExprKind, Name, Wanted};

/// A literal or a name, with what follows it directly.
pub(super) fn operand(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    let start = cursor.peek().span;
    let kind = match literal(cursor)? {
        Some(value) => ExprKind::Literal(value),
        None => root(cursor)?,
    };
    postfix(Expr { span: start.to(cursor.last), kind }, cursor)
}

/// The fields, indexes and method calls after `expr`.
pub(super) fn postfix(mut expr: Expr, cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    let depth = cursor.depth();
    loop {
        if cursor.touches("[") {
            cursor.descend()?;
            expr = index(expr, cursor)?;
        } else if cursor.eat(".") || cursor.eat("::") {
            cursor.descend()?;
            expr = member(expr, cursor)?;
        } else {
            cursor.ascend(depth);
            return Ok(expr);
        }
    }
}

fn index(base: Expr, cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    cursor.expect("[")?;
    if cursor.peek().text == "::" {
        return Err(unsupported(
            cursor.peek().span,
            "a slice with a step is not supported",
            "for `[::-1]`, write `| reverse`",
        ));
    }
    let bound = |cursor: &mut Cursor<'_, '_>| expression(cursor).map(Box::new);
    let from = if cursor.peek().text == ":" { None } else { Some(bound(cursor)?) };
    if cursor.peek().text == "]"
        && let Some(index) = from
    {
        return Ok(base.wrap(cursor.next().span, |base| ExprKind::Index(base, index)));
    }
    cursor.expect(":")?;
    let to = if cursor.peek().text == "]" { None } else { Some(bound(cursor)?) };
    cursor.expect("]")?;
    Ok(base.wrap(cursor.last, |of| ExprKind::Slice { of, from, to }))
}

/// What follows a dot. Handlebars puts brackets round a name that needs them: `a.[b]`.
fn member(base: Expr, cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    let in_brackets = cursor.eat("[");
    cursor.want(Wanted::Member, Some(&base));
    let name = match cursor.peek().kind {
        Kind::String if in_brackets => Name { span: cursor.peek().span, text: cursor.next().unquoted()? },
        Kind::Name | Kind::Number => cursor.next().name(),
        Kind::String | Kind::Symbol | Kind::End => return Err(cursor.unexpected("a field name")),
    };
    if in_brackets {
        cursor.expect("]")?;
    } else if cursor.touches("(") {
        let call = call(name, cursor)?;
        return Ok(base.wrap(call.span, |base| ExprKind::Method(base, Box::new(call))));
    }
    Ok(base.wrap(cursor.last, |base| ExprKind::Field(base, name)))
}

/// `name` with the arguments in the parentheses that follow, if any do.
pub(super) fn call(name: Name, cursor: &mut Cursor<'_, '_>) -> Parsed<Call> {
    let mut arguments = Vec::new();
    if cursor.eat("(") {
        while !cursor.eat(")") {
            arguments.push(argument(cursor, expression)?);
            if cursor.peek().text != ")" && !cursor.eat(",") {
                return Err(cursor.unexpected("`,` or `)`"));
            }
        }
    }
    Ok(Call { span: name.span.to(cursor.last), name, arguments })
}

/// What `value` parses, after `name=` if that is there.
pub(super) fn argument(
    cursor: &mut Cursor<'_, '_>,
    value: fn(&mut Cursor<'_, '_>) -> Parsed<Expr>,
) -> Parsed<Argument> {
    let mut name = None;
    if cursor.peek().kind == Kind::Name && cursor.second().text == "=" {
        name = Some(cursor.next().name());
        cursor.next();
        if name.as_ref().is_some_and(|name| name.text == "attribute") {
            cursor.want(Wanted::Member, None);
        }
    }
    Ok(Argument { name, value: value(cursor)? })
}

fn root(cursor: &mut Cursor<'_, '_>) -> Parsed<ExprKind> {
    let start = cursor.peek().span;
    let is_data = cursor.eat("@");
    let mut up = 0;
    while cursor.eat("../") {
        up += 1;
    }
    if is_data {
        let name = cursor.name("a name after `@`")?;
        return Ok(if name.text == "root" {
            ExprKind::Context(usize::MAX)
        } else {
            ExprKind::LoopData(up, name)
        });
    }
    if cursor.peek().text == "." && cursor.second().kind == Kind::End && cursor.eat(".") {
        return Ok(ExprKind::Context(up));
    }
    let dialect = match cursor.peek().text {
        "." => Some("Go's"),
        "$" => Some("Go's or Semantic Kernel's"),
        _ => None,
    };
    if let Some(dialect) = dialect.filter(|_| cursor.second().kind == Kind::Name) {
        let (sign, name) = (cursor.next().text, cursor.next().text);
        let message = format!("`{sign}{name}` is {dialect} spelling of a name, which is not supported");
        return Err(unsupported(start.to(cursor.last), message, format!("write `{name}`")));
    }
    let explicit = cursor.eat("./") || up > 0;
    let name = cursor.name("a name")?;
    Ok(if name.text == "this" {
        ExprKind::Context(up)
    } else if explicit {
        ExprKind::Field(Box::new(Expr { span: start, kind: ExprKind::Context(up) }), name)
    } else if cursor.touches("(") {
        ExprKind::Call(Box::new(call(name, cursor)?))
    } else {
        ExprKind::Name(name.text)
    })
}

pub(super) fn literal(cursor: &mut Cursor<'_, '_>) -> Parsed<Option<Value<'static>>> {
    let negative = cursor.second().kind == Kind::Number && cursor.eat("-");
    let token = cursor.peek();
    let value = match (token.kind, token.text) {
        (Kind::String, _) => token.unquoted()?.into(),
        (Kind::Number, digits) => {
            let text = format!("{}{digits}", if negative { "-" } else { "" });
            let float = || {
                text.parse()
                    .ok()
                    .filter(|number: &f64| text.contains('.') && number.is_finite())
                    .map(Value::F64)
            };
            text.parse()
                .ok()
                .map(Value::Int)
                .or_else(float)
                .ok_or_else(|| error(token.span, "this number is too large", "put it in quotes"))?
        }
        (_, "true" | "True") => true.into(),
        (_, "false" | "False") => false.into(),
        (_, "none" | "None" | "null") => Value::None,
        (_, "[") => return list(cursor).map(Some),
        _ => return Ok(None),
    };
    cursor.next();
    Ok(Some(value))
}

fn list(cursor: &mut Cursor<'_, '_>) -> Parsed<Value<'static>> {
    cursor.next();
    let mut items = Vec::new();
    while !cursor.eat("]") {
        cursor.want(Wanted::Choice, None);
        let item = if cursor.peek().text == "[" { None } else { literal(cursor)? };
        items.push(item.ok_or_else(|| {
            error(
                cursor.peek().span,
                "a list of anything but literals is not supported",
                "write each value out, as in `x == a or x == b`, or pass the list in",
            )
        })?);
        if cursor.peek().text != "]" {
            cursor.expect(",")?;
        }
    }
    Ok(Value::List(items))
}
