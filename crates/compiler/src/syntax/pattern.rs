//! The patterns of `when` and `if let`, as Rust and askama spell them.

use super::operand::literal;
use super::tokens::{Cursor, Kind, Parsed, error};
use super::{Binding, Name, Pattern, PatternKind};

pub(super) fn pattern(cursor: &mut Cursor<'_, '_>) -> Parsed<Pattern> {
    let start = cursor.peek().span;
    let kind = if cursor.eat("_") {
        PatternKind::Wildcard
    } else if cursor.peek().text != "None"
        && let Some(value) = literal(cursor)?
    {
        PatternKind::Literal(value)
    } else {
        variant(cursor)?
    };
    Ok(Pattern { span: start.to(cursor.last), kind })
}

fn variant(cursor: &mut Cursor<'_, '_>) -> Parsed<PatternKind> {
    let mut path = vec![cursor.name("a variant, such as `Some(x)` or `Read { path }`")?.text];
    while cursor.eat("::") {
        path.push(cursor.name("a name after `::`")?.text);
    }
    cursor.eat("with");
    let closer = match cursor.peek().text {
        "(" => ")",
        "{" => "}",
        _ => return Ok(PatternKind::Variant { path, bindings: Vec::new(), arity: None }),
    };
    cursor.next();
    let (mut bindings, mut count) = (Vec::new(), 0);
    while !cursor.eat(closer) {
        if cursor.eat(".") {
            cursor.expect(".")?;
            cursor.expect(closer)?;
            return Ok(PatternKind::Variant { path, bindings, arity: None });
        }
        let first = binding_name(cursor)?;
        let binding = match closer {
            ")" => Binding { field: count.to_string(), name: first, is_shorthand: false },
            _ if cursor.eat(":") => {
                Binding { field: first.text, name: binding_name(cursor)?, is_shorthand: false }
            }
            _ => Binding { field: first.text.clone(), name: first, is_shorthand: true },
        };
        bindings.extend(Some(binding).filter(|binding| binding.name.text != "_"));
        count += 1;
        if cursor.peek().text != closer {
            cursor.expect(",")?;
        }
    }
    Ok(PatternKind::Variant { path, bindings, arity: (closer == ")").then_some(count) })
}

fn binding_name(cursor: &mut Cursor<'_, '_>) -> Parsed<Name> {
    let (token, next) = (cursor.peek(), cursor.second().text);
    let is_pattern = matches!(token.kind, Kind::Number | Kind::String)
        || matches!(token.text, "true" | "false" | "(")
        || token.text.starts_with(char::is_uppercase)
        || matches!(next, "(" | "::");
    if is_pattern {
        return Err(error(
            token.span,
            "a pattern inside a pattern is not supported",
            "give the field a name here, and test or `match` that inside",
        ));
    }
    cursor.name("a name for the field")
}
