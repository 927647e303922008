//! Names, literals and filters: what both spellings share.

use prompt_core::filters::{Filter, TRUNCATED};
use prompt_core::program::LoopValue;
use prompt_core::{Value, names};

use super::tokens::{Cursor, Kind, Parsed, error, unsupported};
use super::{Expr, ExprKind, FilterCall, FilterKind, jinja};

const FILTERS: [&str; 13] = [
    "default", "join", "length", "upper", "lower", "trim", "indent", "safe", "json", "tojson", "fence",
    "xml", "limit",
];
const WIDEST_INDENT: usize = 256;

/// A literal, or a name with its fields.
pub(super) fn operand(cursor: &mut Cursor<'_, '_>) -> Parsed<Expr> {
    let start = cursor.peek().span;
    if let Some(value) = literal(cursor)? {
        return Ok(Expr { span: start.to(cursor.last), kind: ExprKind::Literal(value) });
    }
    let kind = root(cursor)?;
    let mut expr = Expr { span: start.to(cursor.last), kind };
    let depth = cursor.depth();
    loop {
        let bracket = cursor.peek().text == "[" && cursor.peek().span.start == cursor.last.end;
        if !bracket && !cursor.eat(".") {
            cursor.ascend(depth);
            return Ok(expr);
        }
        cursor.descend()?;
        let bracket = cursor.eat("[");
        let name = match cursor.peek().kind {
            Kind::String if bracket => cursor.next().unquoted()?,
            Kind::Number => cursor.next().text.to_owned(),
            Kind::Name if !bracket || cursor.last.start > expr.span.end => cursor.next().text.to_owned(),
            _ if bracket && cursor.peek().text == ":" => {
                let fix = "to shorten text, write `| limit(2000)`; otherwise cut the value in Rust";
                return Err(unsupported(cursor.peek().span, "slices are not supported", fix));
            }
            _ if bracket => {
                return Err(unsupported(
                    cursor.peek().span,
                    "computed indexes and slices are not supported",
                    "name the field: `a.b` or `a[\"b\"]`",
                ));
            }
            _ => return Err(cursor.unexpected("a field name")),
        };
        if bracket {
            cursor.expect("]")?;
        } else if let Some(filter) = filter_for(&name).filter(|_| cursor.peek().text == "(") {
            let message = format!("calls such as `.{name}()` are not supported");
            return Err(error(cursor.last, message, format!("use the filter: `| {filter}`")));
        }
        expr = expr.wrap(cursor.last, |base| ExprKind::Field(base, name));
    }
}

fn root(cursor: &mut Cursor<'_, '_>) -> Parsed<ExprKind> {
    let start = cursor.peek().span;
    let is_data = cursor.eat("@");
    let mut up = 0;
    while cursor.eat("../") {
        up += 1;
    }
    if is_data {
        let name = cursor.take(Kind::Name, "a name after `@`")?;
        return match name.text {
            "index" => Ok(ExprKind::LoopData(up, LoopValue::Index0)),
            "first" => Ok(ExprKind::LoopData(up, LoopValue::First)),
            "last" => Ok(ExprKind::LoopData(up, LoopValue::Last)),
            "root" => Ok(ExprKind::Context(usize::MAX)),
            other => Err(unsupported(
                name.span,
                format!("`@{other}` is not supported"),
                "use `@index`, `@first`, `@last` or `@root`",
            )),
        };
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
        return Err(unsupported(start.to(cursor.last), message, &format!("write `{name}`")));
    }
    let explicit = cursor.eat("./") || up > 0;
    Ok(match cursor.take(Kind::Name, "a name")?.text {
        "this" => ExprKind::Context(up),
        name if explicit => {
            ExprKind::Field(Box::new(Expr { span: start, kind: ExprKind::Context(up) }), name.to_owned())
        }
        name => ExprKind::Name(name.to_owned()),
    })
}

fn literal(cursor: &mut Cursor<'_, '_>) -> Parsed<Option<Value<'static>>> {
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
        let item = if cursor.peek().text == "[" { None } else { literal(cursor)? };
        items.push(item.ok_or_else(|| cursor.unexpected("text or a number in this list"))?);
        if cursor.peek().text != "]" {
            cursor.expect(",")?;
        }
    }
    Ok(Value::List(items))
}

/// Our filter for what Jinja, Tera or Python calls `name`.
fn filter_for(name: &str) -> Option<&'static str> {
    match name {
        "e" | "escape" | "escape_xml" => Some("xml"),
        "d" => Some("default"),
        "count" | "len" | "size" => Some("length"),
        "strip" => Some("trim"),
        "truncate" => Some("limit"),
        "json_encode" | "to_json" => Some("json"),
        _ => FILTERS.into_iter().find(|known| *known == name),
    }
}

/// One filter with its argument. `safe` gives nothing, since it does nothing.
pub(super) fn filter(cursor: &mut Cursor<'_, '_>) -> Parsed<Option<FilterCall>> {
    let name = cursor.take(Kind::Name, "a filter")?;
    if !FILTERS.contains(&name.text) {
        return Err(error(
            name.span,
            format!("unknown filter `{}`", name.text),
            names::hint(filter_for(name.text).unwrap_or(name.text), FILTERS.into_iter()),
        ));
    }
    let mut argument = None;
    if cursor.eat("(") && !cursor.eat(")") {
        // Tera names its arguments, as Jinja may.
        let keyword = (name.text, cursor.peek().text, cursor.second().text);
        if matches!(keyword, ("default", "value", "=") | ("join", "sep", "=") | ("indent", "width", "=")) {
            cursor.next();
            cursor.next();
        }
        argument = Some(jinja::expression(cursor)?);
        if cursor.peek().text == "," {
            return Err(error(
                cursor.peek().span,
                format!("a second argument to `{}` is not supported", name.text),
                "remove it",
            ));
        }
        cursor.expect(")")?;
    }
    let span = name.span.to(cursor.last);
    let usage = |example: &str| {
        Err(error(span, format!("wrong argument for `{}`", name.text), format!("write it like `{example}`")))
    };
    let (text, count) = match argument.as_ref().map(|expr| &expr.kind) {
        None => (Some(String::new()), None),
        Some(ExprKind::Literal(Value::Text(text))) => (Some(text.to_string()), None),
        Some(ExprKind::Literal(Value::Int(number))) => {
            (None, u32::try_from(*number).ok().map(|count| count as usize))
        }
        Some(_) => (None, None),
    };
    let kind = match (name.text, argument, text, count) {
        ("default", Some(fallback), ..) => FilterKind::Default(fallback),
        ("default", ..) => return usage("default(\"nobody\")"),
        ("join", _, Some(separator), _) => FilterKind::Join(separator),
        ("join", ..) => return usage("join(\", \")"),
        ("indent", None, ..) => FilterKind::Text(Filter::Indent(4)),
        ("indent", _, _, Some(width @ ..=WIDEST_INDENT)) => FilterKind::Text(Filter::Indent(width)),
        ("indent", ..) => return usage("indent(4)"),
        ("fence", _, Some(language), _) if !language.contains(['`', '\n', '\r']) => {
            FilterKind::Text(Filter::Fence(language))
        }
        ("fence", ..) => return usage("fence(\"rust\")"),
        ("limit", _, _, Some(most)) if most > TRUNCATED.len() => FilterKind::Text(Filter::Limit(most)),
        ("limit", _, _, Some(most)) => {
            let help = format!("use at least {}", TRUNCATED.len() + 1);
            return Err(error(
                span,
                format!("`limit({most})` leaves no room beside its `{TRUNCATED}` mark"),
                help,
            ));
        }
        ("limit", ..) => return usage("limit(2000)"),
        (bare, Some(_), ..) => return usage(bare),
        ("length", ..) => FilterKind::Length,
        ("json" | "tojson", ..) => FilterKind::Json,
        ("upper", ..) => FilterKind::Text(Filter::Upper),
        ("lower", ..) => FilterKind::Text(Filter::Lower),
        ("trim", ..) => FilterKind::Text(Filter::Trim),
        ("xml", ..) => FilterKind::Text(Filter::Xml),
        _ => return Ok(None),
    };
    Ok(Some(FilterCall { span, kind }))
}
