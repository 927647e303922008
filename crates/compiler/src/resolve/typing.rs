//! Notes what is in reach at an editor's cursor.

use super::scope::Binding;
use super::{Expr, LOOP_VALUES, Node, Resolver};
use crate::source::Span;
use crate::syntax::{self, Typing};

impl Resolver<'_, '_> {
    pub(super) fn typing(&mut self, typing: &Typing, out: &mut Vec<Node>) {
        let is_in_loop = self.enclosing_loop(0).is_some();
        let names = self.visible().flat_map(|frame| frame.names.keys().cloned());
        let locals: Vec<String> = names.chain(is_in_loop.then(|| "loop".to_owned())).collect();
        let members: Vec<String> = match typing.subject.as_ref().map(|subject| &subject.kind) {
            Some(syntax::ExprKind::Name(name)) => match self.lookup(name) {
                Some(Binding::Module(frame)) => self.frames[frame].names.keys().cloned().collect(),
                None if name == "loop" => LOOP_VALUES.map(|(name, _)| name.to_owned()).into(),
                _ => Vec::new(),
            },
            _ => Vec::new(),
        };

        // Lowering notes the type of each expression by its place, so these get places that no other has.
        let at = typing.span.range().start;
        let (context_at, subject_at) = (typing.span, typing.span.at(0..at));
        let mut typed =
            |resolver: &mut Self, value: Expr, span: Span| resolver.keep(Expr { span, ..value }, out);
        if let Some(kind) = self.context(0) {
            typed(self, Expr { span: context_at, kind }, context_at);
        }
        if let Some(subject) = typing.subject.as_ref().filter(|_| members.is_empty()) {
            let value = self.expr(subject);
            typed(self, value, subject_at);
        }
        if let Some(index) = &mut self.variables.index {
            index.locals.extend(locals);
            index.members.extend(members);
            (index.context, index.subject) = (Some(context_at), Some(subject_at));
        }
    }
}
