//! The type of a variable that declares none, from how it is used.
//!
//! `uses` walks the resolved trees and gathers evidence in a [`Shape`] for each variable, field and
//! item. `solve` then chooses the types. Inference never fails: a conflict is left to lowering, which
//! reports it at the use that does not fit.

mod ambiguity;
mod parts;
mod solve;
mod uses;

use std::collections::HashMap;

use prompt_core::program::types::Type;

use crate::diagnostics::Report;
use crate::resolve::Node;
use crate::source::{Sources, Span};
use crate::types::Declaration;

pub(crate) struct Inferred {
    pub ty: Type,
    /// The use that decided the type, unless it was declared.
    pub because: Option<Span>,
    /// See `Field::is_tested_text`.
    pub is_tested_text: bool,
}

/// The type of each of `declarations`.
pub(crate) fn types(
    declarations: &[Declaration],
    trees: &[&[Node]],
    sources: &Sources,
    report: &mut Report,
) -> Vec<Inferred> {
    let shape = |declaration: &Declaration| Shape {
        declared: declaration.ty.clone(),
        of_default: declaration.type_of_default(),
        ..Shape::default()
    };
    let shapes = declarations.iter().map(shape).collect();
    let mut inference = Inference {
        shapes,
        loops: Vec::new(),
        locals: HashMap::new(),
        receiver: Vec::new(),
        pairs: Vec::new(),
        report,
    };
    if declarations.iter().any(|declaration| declaration.ty.is_none()) {
        for nodes in trees {
            inference.locals.clear();
            inference.nodes(nodes);
        }
        inference.solve();
        inference.report_ambiguous(sources);
    }
    let inferred = |(at, declaration): (usize, &Declaration)| Inferred {
        ty: inference.ty(at),
        is_tested_text: inference.is_tested_text(at),
        because: inference.shapes[at].because.filter(|_| declaration.ty.is_none()),
    };
    declarations.iter().enumerate().map(inferred).collect()
}

/// What is known of one variable, field or item. Shapes refer to one another by position.
#[derive(Default)]
struct Shape {
    declared: Option<Type>,
    of_default: Option<Type>,
    depth: usize,
    because: Option<Span>,
    tested: bool,
    valued: bool,
    /// A use takes it as one value, so it is no list.
    is_single: bool,
    /// The first use with `length` or after `in`.
    measured_at: Option<Span>,
    /// The first use with `json`.
    serialized_at: Option<Span>,
    optional: bool,
    scalar: Option<Type>,
    item: Option<usize>,
    /// Its items are found by key.
    is_map: bool,
    /// It is what an index gives.
    is_indexed: bool,
    /// In order of first use.
    fields: Vec<FieldShape>,
    field_shapes: HashMap<String, usize>,
}

struct FieldShape {
    name: String,
    /// As its first use spells it.
    written: String,
    shape: usize,
}

/// Two shapes that must be alike.
#[derive(Clone, Copy)]
struct Pair {
    left: usize,
    right: usize,
    relation: Relation,
}

#[derive(Clone, Copy, PartialEq)]
enum Relation {
    Equal,
    /// Compared by size, at this place.
    Ordered(Span),
    /// The left is looked for in the right.
    Contained,
}

struct Inference<'r> {
    shapes: Vec<Shape>,
    loops: Vec<Loop>,
    /// What each local may stand for.
    locals: HashMap<usize, Shapes>,
    receiver: Shapes,
    pairs: Vec<Pair>,
    report: &'r mut Report,
}

/// The places whose value an expression may be. `a or b` has two, and a computed value none.
type Shapes = Vec<usize>;

struct Loop {
    list: Shapes,
    item: Shapes,
}
