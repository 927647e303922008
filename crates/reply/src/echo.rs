//! A schema or `REPLY_FORMAT` that a model has written back. That is no answer, and no rival to one.

use prompt_schema::{Id, Kind, ROOT, Schema, folded};

use crate::compiled::Compiled;
use crate::scan::tape::{Node, TokenKind};

pub(crate) fn is_echo<'t>(compiled: &Compiled, node: Node<'t>) -> bool {
    // The parser takes off up to three wrappers, so an echo may be inside them too.
    let inside = |node: &Node<'t>| {
        let mut values = node.children().filter(|child| child.is_container());
        values.next().filter(|_| node.children().nth(2).is_none() && values.next().is_none())
    };
    let mut layers = std::iter::successors(Some(node), inside).take(4);
    is_schema(compiled, node) || layers.any(|layer| names_types(&compiled.schema, ROOT, layer, 0))
}

/// Whether it is a JSON Schema, where the answer is not one.
fn is_schema(compiled: &Compiled, node: Node<'_>) -> bool {
    let is_foreign = |key: &str| node.get(key).is_some() && !compiled.keys.contains(&folded(key));
    let is_typed =
        || node.get("type").is_some_and(|name| matches!(name.text(), "object" | "array" | "string"));
    let takes_any = crate::choose::root_is(&compiled.schema, |kind| matches!(kind, Kind::Any | Kind::Map(_)));
    let is_schema = (["properties", "items", "enum"].into_iter().any(is_foreign) && is_typed())
        || ["anyOf", "oneOf"].into_iter().any(is_foreign);
    !takes_any && is_schema
}

/// Whether every value in `node` is the name of its own type, as in `{"path": "string"}`.
fn names_types(schema: &Schema, id: Id, node: Node<'_>, depth: usize) -> bool {
    let inner = |id: Id, node: Node<'_>| {
        depth < prompt_core::limits::NESTING && names_types(schema, id, node, depth + 1)
    };
    let name = node.text().trim_end_matches(" | null");
    match (&schema[schema.present(id)].kind, node.kind()) {
        (Kind::Struct(shape), TokenKind::Object) => {
            // An arm's tag is the same in the format as in an answer.
            let is_tag = |id: Id| matches!(&schema[id].kind, Kind::Choice(values) if values.len() == 1);
            let fields = node
                .entries()
                .map(|(key, value)| (shape.position(key.text()).map(|at| shape.fields[at].shape), value));
            let mut open = fields.filter(|(id, _)| !id.is_some_and(is_tag)).peekable();
            open.peek().is_some() && open.all(|(id, value)| id.is_some_and(|id| inner(id, value)))
        }
        (Kind::List(item), TokenKind::List) => {
            let mut items = node.children();
            items.next().is_some_and(|only| inner(*item, only)) && items.next().is_none()
        }
        (Kind::Union(union), _) if depth < 4 => union.arms.iter().any(|arm| inner(*arm, node)),
        (Kind::List(_), _) => name.starts_with("Array<"),
        (Kind::Text, _) => name == "string",
        (Kind::Integer(_) | Kind::Number { .. }, _) => matches!(name, "integer" | "number"),
        (Kind::Bool, _) => name == "boolean",
        (Kind::Choice(values), _) => values.len() > 1 && name.split('|').count() == values.len(),
        _ => false,
    }
}

/// The length of the copy of `format` that `text` starts with. It is seldom JSON, since it has `|` and `Array<…>`.
pub(crate) fn copy_of(format: &str, text: &str) -> Option<usize> {
    let shape = format.get(format.find('{')?..=format.rfind('}')?)?;
    let counts = |c: &char| !c.is_whitespace() && *c != ',';
    let mut written = text.char_indices().filter(|(_, c)| counts(c));
    shape
        .chars()
        .filter(counts)
        .try_fold(0, |_, wanted| written.next().filter(|(_, c)| *c == wanted).map(|(at, _)| at + 1))
}
