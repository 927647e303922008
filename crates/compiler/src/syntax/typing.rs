//! The tag that an editor's cursor is in.
//!
//! A half-typed tag does not parse. So the usual parser reads the tokens before the word at the cursor, and
//! notes what it wanted where they ran out. That becomes a node of the tree, just before the tag itself.

use super::blocks::Tag;
use super::tokens::{self, Cursor, Kind, Token};
use super::{Expr, ExprKind, Imported, Include, Loop, Name, Node, expression, handlebars, jinja};
use crate::source::Span;

/// What could stand at the cursor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Wanted {
    /// The first word of a statement. It may be the word that closes the innermost block.
    Tag(Option<String>),
    /// The word after `{{#` or `{{/`.
    BlockHelper,
    /// A variable or a local. After `==`, it may also be a value of the other side's enum.
    Name,
    /// A name after a single `{`.
    SingleBrace,
    /// A field, or a macro of an imported file.
    Member,
    /// A value of an enum.
    Choice,
    /// A filter.
    Filter,
    /// A test.
    Test,
    /// The role of a message.
    Role,
    /// The path of a file.
    Path,
}

#[derive(Clone, Debug)]
pub(crate) struct Typing {
    /// Empty, at the cursor.
    pub span: Span,
    pub wanted: Wanted,
    pub is_in_quotes: bool,
    /// The value whose member or choice is wanted.
    pub subject: Option<Expr>,
}

/// What the parser notes where the tokens run out.
#[derive(Default)]
pub(super) struct Notes {
    pub wanted: Option<Wanted>,
    pub subject: Option<Expr>,
    /// The loop whose test is being typed, where its item is already in scope.
    pub in_loop: Option<Loop>,
    /// The file whose macros `from` imports.
    pub import: Option<Include>,
}

/// The nodes for the tag whose inside starts at `from`, if `cursor` is in it.
pub(super) fn nodes(source: &str, from: usize, cursor: Span, is_statement: bool) -> Option<Vec<Node>> {
    let source = &source[..cursor.range().start];
    let (mut found, mut rest, mut is_in_quotes) =
        (Vec::<Token<'_>>::new(), source.get(from..)?.trim_start(), false);
    while !rest.is_empty() && found.len() < prompt_core::limits::PARTS {
        if ["{{", "{%", "}}", "%}"].iter().any(|delimiter| rest.starts_with(delimiter)) {
            return None;
        }
        let Some((kind, length)) =
            tokens::next_token(rest, found.last().is_some_and(|last| last.text == "."))
        else {
            is_in_quotes = true;
            break;
        };
        let at = source.len() - rest.len();
        if kind != Kind::Name || length < rest.len() {
            found.push(Token { kind, text: &rest[..length], span: cursor.at(at..at + length) });
        }
        rest = rest[length..].trim_start();
    }
    if is_in_quotes && rest.contains('\n') {
        return None;
    }
    found.push(Token { kind: Kind::End, text: "", span: cursor });

    let mut parser = Cursor::new(&found);
    match (found[0].text, found.len()) {
        _ if is_statement => drop(jinja::statement(&mut parser, cursor)),
        (">", _) => parser.notes.wanted = Some(Wanted::Path),
        ("#" | "/", 2) => parser.notes.wanted = Some(Wanted::BlockHelper),
        _ if handlebars::block(&mut parser).is_some() => {}
        _ => drop(expression::placeholder(&mut parser)),
    }

    let Notes { wanted, mut subject, in_loop, import } = parser.notes;
    let mut nodes = Vec::new();
    if let Some(file) = import {
        // No name in a template is empty, so this one hides none.
        nodes
            .push(Node::Import { file, names: Imported::Module(Name { text: String::new(), span: cursor }) });
        subject = Some(Expr { span: cursor, kind: ExprKind::Name(String::new()) });
    }
    let typing = Typing { span: cursor, wanted: wanted.unwrap_or(Wanted::Name), is_in_quotes, subject };
    nodes.push(Node::Typing(Box::new(typing)));
    Some(match in_loop {
        Some(each) => vec![Node::For(Box::new(Loop { body: nodes, ..each }))],
        None => nodes,
    })
}

/// The node for a name that is being typed after the single brace that ends at `from`.
pub(super) fn single_brace(source: &str, from: usize, cursor: Span) -> Option<Tag> {
    let typed = source.get(from..cursor.range().start)?.trim_end_matches('-');
    let typing = Typing { span: cursor, wanted: Wanted::SingleBrace, is_in_quotes: false, subject: None };
    (!typed.is_empty() && tokens::name_length(typed) == typed.len())
        .then(|| Tag::Leaf(Node::Typing(Box::new(typing))))
}

/// The one such node in a tree.
pub(crate) fn find(nodes: &[Node]) -> Option<&Typing> {
    nodes.iter().find_map(|node| match node {
        Node::Typing(typing) => Some(&**typing),
        _ => node.children().into_iter().find_map(find),
    })
}
