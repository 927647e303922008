//! Jinja's statements, and askama's.

use prompt_core::Role;

use super::blocks::{Divider, Opener, Tag};
use super::expression::{disjunction, expression, filter};
use super::operand::{argument, operand};
use super::pattern::pattern;
use super::tokens::{Cursor, Kind, Parsed, error, unsupported};
use super::{Alias, Branch, Expr, Imported, Include, Loop, Macro, Node, Param, Wanted, With, advice};
use crate::diagnostics::Help;
use crate::source::Span;

pub(crate) const BLOCKS: [&str; 11] =
    ["if", "for", "filter", "message", "match", "set", "with", "macro", "block", "raw", "priority"];
pub(crate) const OTHER_TAGS: [&str; 11] =
    ["elif", "else", "when", "include", "extends", "import", "from", "call", "cache", "history", "media"];
/// Those of other engines, whose closing tags need no error of their own.
const FOREIGN_BLOCKS: [&str; 11] = [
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
];

/// `word`, if a tag that starts with it may have a closing tag.
pub(super) fn block_name(word: &str) -> Option<&'static str> {
    BLOCKS.into_iter().chain(FOREIGN_BLOCKS).find(|name| *name == word && !matches!(word, "set" | "raw"))
}

/// The inside of `{% … %}`, whose whole span is `span`.
pub(super) fn statement(cursor: &mut Cursor<'_, '_>, span: Span) -> Parsed<Tag> {
    cursor.want(Wanted::Tag(None), None);
    let word = cursor.take(Kind::Name, "a tag such as `if`")?;
    let tag = match word.text {
        "if" => Tag::Open(Opener::If(branch(cursor)?), "if"),
        "elif" => Tag::Divide(Divider::ElseIf(branch(cursor)?)),
        "else" if cursor.eat("if") => Tag::Divide(Divider::ElseIf(branch(cursor)?)),
        "else" => Tag::Divide(Divider::Else),
        "for" => Tag::Open(Opener::For(each(cursor)?), "for"),
        "match" => Tag::Open(Opener::Match(expression(cursor)?), "match"),
        "when" => Tag::Divide(Divider::When(cursor.separated("|", |cursor| {
            cursor.want(Wanted::Choice, None);
            if cursor.peek().text == "(" {
                return Err(error(
                    cursor.peek().span,
                    "a tuple is not supported",
                    "in place of a `match` on two values, write `if a and b`",
                ));
            }
            pattern(cursor)
        })?)),
        "set" | "let" => set(cursor)?,
        "with" => Tag::Open(Opener::With(with(cursor)?), "with"),
        "filter" => Tag::Open(Opener::Filter(cursor.separated("|", filter)?), "filter"),
        "message" => Tag::Open(Opener::Message(role(cursor)?), "message"),
        "macro" => Tag::Open(Opener::Macro(head(cursor, span)?), "macro"),
        "block" => Tag::Open(Opener::Block(head(cursor, span)?), "block"),
        "call" => Tag::Leaf(Node::Print(operand(cursor)?)),
        "include" => Tag::Leaf(Node::Include(file(cursor, span)?)),
        "extends" => Tag::Leaf(Node::Extends(file(cursor, span)?)),
        "import" => {
            let file = file(cursor, span)?;
            cursor.expect("as")?;
            Tag::Leaf(Node::Import { file, names: Imported::Module(cursor.name("a name for the file")?) })
        }
        "from" => {
            let file = file(cursor, span)?;
            cursor.expect("import")?;
            let names =
                cursor.separated(",", alias).inspect_err(|_| cursor.notes.import = Some(file.clone()))?;
            Tag::Leaf(Node::Import { file, names: Imported::Names(names) })
        }
        "cache" => Tag::Leaf(Node::Cache(span)),
        "history" => Tag::Leaf(Node::History { span, priority: history_priority(cursor)? }),
        "priority" => Tag::Open(Opener::Priority(expression(cursor)?), "priority"),
        "media" => Tag::Leaf(Node::Media(expression(cursor)?)),
        "raw" => Tag::Raw,
        "endcall" => Tag::EndCall,
        "endwhen" => Tag::Nothing,
        closer if closer.starts_with("end") => Tag::Close(closer.to_owned()),
        other => {
            let hint = || Help::hint(other, BLOCKS.into_iter().chain(OTHER_TAGS));
            let fix = advice::tag(other).map_or_else(hint, Help::from);
            return Err(unsupported(word.span, format!("`{{% {other} %}}` is not supported"), fix));
        }
    };
    // These words change nothing here: every file sees the prompt's variables, and every block its loops.
    match (word.text, cursor.peek().text) {
        ("include" | "import" | "from", "with") if cursor.second().text == "context" => {
            _ = (cursor.next(), cursor.next())
        }
        ("endmacro" | "endblock", _) | ("block", "scoped") if cursor.peek().kind == Kind::Name => {
            _ = cursor.next()
        }
        _ => {}
    }
    cursor.end()?;
    Ok(tag)
}

fn branch(cursor: &mut Cursor<'_, '_>) -> Parsed<Box<Branch>> {
    let mut matched = None;
    // A variable may be called `let`, and then an operator follows it.
    let is_pattern = cursor.second().text.starts_with(char::is_uppercase) || cursor.ahead(2).text == "::";
    if is_pattern && cursor.eat("let") {
        matched = Some(pattern(cursor)?);
        cursor.expect("=")?;
    }
    Ok(Box::new(Branch { test: expression(cursor)?, pattern: matched, body: Vec::new() }))
}

fn each(cursor: &mut Cursor<'_, '_>) -> Parsed<Box<Loop>> {
    let in_parentheses = cursor.eat("(");
    let names = cursor.separated(",", |cursor| cursor.name("a name for the item"))?;
    if let Some(third) = names.get(2) {
        return Err(error(
            third.span,
            "a loop unpacks at most two names",
            "name the item, and use its fields: `item.2`",
        ));
    }
    if in_parentheses {
        cursor.expect(")")?;
    }
    cursor.expect("in")?;
    let list = disjunction(cursor)?;
    let mut each =
        Loop { names, is_context: false, list, test: None, body: Vec::new(), otherwise: Vec::new() };
    if cursor.eat("if") {
        each.test = Some(expression(cursor).inspect_err(|_| cursor.notes.in_loop = Some(each.clone()))?);
    }
    Ok(Box::new(each))
}

fn set(cursor: &mut Cursor<'_, '_>) -> Parsed<Tag> {
    let name = cursor.name("a name")?;
    if cursor.peek().text == "." {
        let help = "a value cannot change; use `loop.first`, `loop.last` or `length`, or compute it in Rust";
        return Err(error(
            cursor.peek().span,
            "setting a field, as of a `namespace()`, is not supported",
            help,
        ));
    }
    Ok(if cursor.eat("=") {
        Tag::Leaf(Node::Set { name, value: expression(cursor)? })
    } else {
        Tag::Open(Opener::Capture(name), "set")
    })
}

fn with(cursor: &mut Cursor<'_, '_>) -> Parsed<Box<With>> {
    let value = |cursor: &mut Cursor<'_, '_>| {
        if cursor.second().text == "=" {
            argument(cursor, expression)
        } else {
            Err(cursor.unexpected("`name = value`"))
        }
    };
    let values = if cursor.peek().kind == Kind::End { Vec::new() } else { cursor.separated(",", value)? };
    Ok(Box::new(With { context: None, values, body: Vec::new(), otherwise: Vec::new() }))
}

fn history_priority(cursor: &mut Cursor<'_, '_>) -> Parsed<Option<Expr>> {
    if !cursor.eat("priority") {
        return Ok(None);
    }
    cursor.expect("=")?;
    expression(cursor).map(Some)
}

fn role(cursor: &mut Cursor<'_, '_>) -> Parsed<Role> {
    cursor.want(Wanted::Role, None);
    let token = cursor.take(Kind::String, "a role such as `\"system\"`")?;
    let name = token.unquoted()?;
    Role::IN_TEMPLATES.into_iter().find(|role| role.as_str() == name).ok_or_else(|| {
        error(
            token.span,
            format!("unknown role `{name}`"),
            Help::hint(&name, Role::IN_TEMPLATES.into_iter().map(Role::as_str)),
        )
    })
}

/// A macro's or a block's name, and any parameters.
fn head(cursor: &mut Cursor<'_, '_>, span: Span) -> Parsed<Box<Macro>> {
    let (name, mut params) = (cursor.name("a name")?, Vec::new());
    if cursor.eat("(") {
        while !cursor.eat(")") {
            let name = cursor.name("a parameter's name")?;
            params.push(Param {
                name,
                default: if cursor.eat("=") { Some(expression(cursor)?) } else { None },
            });
            if cursor.peek().text != ")" {
                cursor.expect(",")?;
            }
        }
    }
    Ok(Box::new(Macro { span, name, params, body: Vec::new() }))
}

fn file(cursor: &mut Cursor<'_, '_>, span: Span) -> Parsed<Include> {
    cursor.want(Wanted::Path, None);
    if cursor.peek().kind == Kind::Name || matches!(cursor.second().text, "~" | "+") {
        let fix =
            "files are read at build time: put the path in quotes, and choose between paths with `{% if %}`";
        return Err(error(cursor.peek().span, "a computed path is not supported", fix));
    }
    Ok(Include::new(span, cursor.take(Kind::String, "a path in quotes")?.unquoted()?))
}

fn alias(cursor: &mut Cursor<'_, '_>) -> Parsed<Alias> {
    cursor.want(Wanted::Member, None);
    let name = cursor.name("a macro's name")?;
    Ok(Alias { alias: if cursor.eat("as") { cursor.name("a name")? } else { name.clone() }, name })
}
