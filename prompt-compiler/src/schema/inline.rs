//! A schema written in a workflow.

use super::{DATA, NAMED_SCHEMAS, TYPES, follow, is_schema, unknown_type};
use crate::diagnostics::{Code, Report};
use crate::formats::{Data, Entry, Kind};

/// `schema` as JSON. It may refer only to parts of itself.
pub(crate) fn inline(schema: &Data, report: &mut Report) -> String {
    if !is_schema(schema) {
        report.raise(
            Code::Workflow,
            schema.span,
            "`success_schema` must be a JSON Schema",
            "write it like `{type: object, required: [key]}`",
        );
    }
    let mut pending = vec![schema];
    while let Some(part) = pending.pop() {
        pending.extend(part.items());
        for Entry { key, value, .. } in part.entries() {
            match (key.as_str(), value.text()) {
                ("$ref", Some(target))
                    if target.strip_prefix('#').and_then(|pointer| follow(schema, pointer)).is_none() =>
                {
                    report.raise(
                        Code::Schema,
                        value.span,
                        format!("`{target}` refers to nothing"),
                        "refer to a part of this schema, as `#/$defs/name`",
                    );
                }
                ("type", Some(name)) if !TYPES.contains(&name) => report.add(unknown_type(name, value.span)),
                ("required" | "enum", _) if !matches!(value.kind, Kind::List(_)) => {
                    report.raise(
                        Code::Schema,
                        value.span,
                        format!("`{key}` must be a list"),
                        format!("write `{key}: [a, b]`"),
                    );
                }
                (key, _) if NAMED_SCHEMAS.contains(&key) => {
                    pending.extend(value.entries().iter().map(|entry| &entry.value))
                }
                (key, _) if !DATA.contains(&key) => pending.push(value),
                _ => {}
            }
        }
    }
    schema.typed().to_json()
}
