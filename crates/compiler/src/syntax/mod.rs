//! Template text to a syntax tree. Jinja and Handlebars spellings give the same nodes.
//!
//! Parsing never fails: a tag with a mistake becomes an error node. The parser knows no variable,
//! filter or helper, so the tree says only what was written, and where.

mod actions;
mod advice;
mod blocks;
mod expression;
mod handlebars;
#[cfg(feature = "tools")]
mod highlight;
mod jinja;
mod operand;
mod pattern;
mod scan;
mod tokens;
mod tree;
mod typing;
mod whitespace;

#[cfg(feature = "tools")]
pub use self::highlight::{Class, Highlight};
#[cfg(feature = "tools")]
pub(crate) use self::highlight::{highlights, tags};
pub(crate) use self::jinja::{BLOCKS, OTHER_TAGS};
pub(crate) use self::tokens::LITERAL_HELP;
pub(crate) use self::tree::{
    Alias, Argument, Arm, Binding, Branch, Call, Expr, ExprKind, Imported, Include, Loop, Macro, Name, Node,
    Param, Pattern, PatternKind, With,
};
pub use self::typing::Wanted;
pub(crate) use self::typing::{Typing, find as find_typing};
pub(crate) use self::whitespace::Whitespace;
use crate::diagnostics::Report;
use crate::source::Span;

/// What a file's name says of its syntax.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Dialect {
    Mixed,
    Handlebars,
}

/// Parses the part of `source` that `span` covers, going on after each error. An editor gives its `cursor`.
pub(crate) fn parse(
    source: &str,
    span: Span,
    mode: Whitespace,
    dialect: Dialect,
    cursor: Option<usize>,
    report: &mut Report,
) -> Vec<Node> {
    let mut pieces = scan::scan(source, span, dialect, cursor, report);
    whitespace::apply(source, &mut pieces, mode);
    blocks::nest(pieces, source, report)
}
