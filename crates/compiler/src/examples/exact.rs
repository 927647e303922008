//! Whether the tools render a prompt exactly as the user's program does.
//!
//! They read the user's types from source, and cannot run any of it. A score for some other text would mislead.

use std::collections::HashSet;

use prompt_core::program::own::{Access, OwnOp};
use prompt_core::program::shape::{Layout, Shape};
use prompt_core::program::{Expr, Node, Program};

/// Why the text of `program` may differ from what the user's crate renders, if it may.
pub fn inexact_because(program: &Program) -> Option<String> {
    let all = accesses(program);
    let call = all.iter().find_map(|access| match &access.op {
        OwnOp::Method(name) => Some(name),
        OwnOp::Call(function) => Some(&function.name),
        _ => None,
    });
    let call = call.map(|name| format!("calls `{name}` in your Rust code"));
    call.or_else(|| all.into_iter().find_map(doubt))
}

/// The names of the user's structs and enums, by what a prompt does with them.
#[derive(Default)]
pub(super) struct TypeUses {
    /// Those that it prints or compares. An example may give such a value as the text to show.
    pub printed: HashSet<String>,
    /// Those that it writes as JSON, with all their fields.
    pub serialized: HashSet<String>,
}

impl TypeUses {
    pub fn of(program: &Program) -> Self {
        let mut uses = Self::default();
        for Access { op, site, .. } in accesses(program) {
            match op {
                OwnOp::Scalar(_) => {
                    uses.printed.extend(site.shape.unwrapped().definition().map(|ty| ty.name))
                }
                OwnOp::Serialize => uses.serialized.extend(types_in_json(&site.shape).into_iter().flatten()),
                _ => {}
            }
        }
        uses
    }
}

fn accesses(program: &Program) -> Vec<&Access> {
    let mut pending: Vec<&Expr> =
        program.bodies.iter().flat_map(|body| Node::expressions(&body.nodes)).collect();
    let mut found = Vec::new();
    while let Some(expr) = pending.pop() {
        match expr {
            Expr::Own(access) => found.push(&**access),
            Expr::Block(nodes) => pending.extend(Node::expressions(nodes)),
            _ => {}
        }
        pending.extend(expr.operands());
    }
    found
}

fn doubt(Access { op, site, .. }: &Access) -> Option<String> {
    let (shape, written) = (site.shape.unwrapped(), &site.written);
    let definition = shape.definition();
    let is_sure = match (op, &shape, &definition) {
        (_, Shape::Unknown, _) => {
            return Some(format!("reads `{written}`, whose type cannot be told from your source"));
        }
        (OwnOp::Unwrap, ..) => true,
        (OwnOp::Serialize, ..) => types_in_json(&shape).is_some(),
        (OwnOp::Field(_) | OwnOp::Is(_) | OwnOp::Payload(..) | OwnOp::Covers(..), _, Some(ty)) => {
            ty.layout != Layout::Unknown
        }
        // A newtype may be a collection, which is false when it is empty.
        (OwnOp::Truth, _, Some(ty)) => {
            ty.layout != Layout::Unknown && ty.fields.iter().all(|field| field.name != "0")
        }
        (_, _, Some(_)) => false,
        // Rust sorts these by their `Ord`.
        (OwnOp::Items(_), Shape::Set(key) | Shape::Map(key, _), _) => matches!(**key, Shape::Scalar(_)),
        _ => true,
    };
    (!is_sure).then(|| format!("uses `{written}` through a trait that your Rust code implements"))
}

/// The names of the structs and enums in the JSON of `shape`, or `None` if that JSON is not known.
fn types_in_json(shape: &Shape) -> Option<Vec<String>> {
    let mut names = Vec::new();
    // A type may hold itself.
    let (mut pending, mut seen) = (vec![shape.clone()], HashSet::new());
    while let Some(shape) = pending.pop() {
        match &shape {
            Shape::Unknown => return None,
            Shape::Scalar(_) => {}
            Shape::Option(inner) | Shape::List(inner) => pending.push((**inner).clone()),
            Shape::Set(key) | Shape::Map(key, _) if !matches!(**key, Shape::Scalar(_)) => return None,
            Shape::Set(_) => {}
            Shape::Map(_, value) => pending.push((**value).clone()),
            Shape::Tuple(items) => pending.extend(items.iter().cloned()),
            Shape::Named(_, id) if !seen.insert(*id) => {}
            Shape::Named(..) => {
                let ty = shape.definition().filter(|ty| ty.layout != Layout::Unknown)?;
                let fields = ty.fields.iter().chain(ty.variants.iter().flat_map(|variant| &variant.fields));
                pending.extend(fields.filter(|field| !field.is_skipped).map(|field| field.shape.clone()));
                names.push(ty.name);
            }
        }
    }
    Some(names)
}
