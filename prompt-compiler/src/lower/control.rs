//! Conditions and loops.

use prompt_core::program::types::Type;
use prompt_core::program::{Expr, Node};

use super::Lowerer;
use super::guards::{EVERYTHING, Test};
use super::text::append;
use crate::diagnostics::Checked;
use crate::resolve::{self, Branch, Loop};

impl Lowerer<'_> {
    /// Branches that build-time values rule out are checked like the rest, then dropped.
    pub(super) fn branches(&mut self, branches: &[Branch], otherwise: &[resolve::Node], out: &mut Vec<Node>) {
        let known = self.present.len();
        let (mut kept, mut last) = (Vec::new(), None);
        let all = branches.iter().map(|branch| (Some(&branch.test), &branch.body[..]));
        for (test, body) in all.chain([(None, otherwise)]) {
            let before = self.prefix.position();
            let test = test.map_or(Ok(Test::ALWAYS), |test| self.test(test));
            // After an error in a test, what it guards is unknown; assume the best.
            let shown = test.as_ref().map_or_else(|_| vec![EVERYTHING], |test| test.when_true.clone());
            let body = self.assuming(shown, |lowerer| lowerer.nodes(body));
            let Ok(test) = test else { continue };
            self.present.extend(test.when_false);
            match test.expr.constant() {
                None if last.is_none() => kept.push((test.expr, body)),
                Some(_) if last.is_none() && test.expr.is_true() => last = Some(body),
                None | Some(_) => self.prefix.rewind(before),
            }
        }
        self.present.truncate(known);
        let last = last.unwrap_or_default();
        if kept.is_empty() {
            last.into_iter().for_each(|node| append(out, node));
        } else {
            out.push(Node::If(kept, last));
        }
    }

    pub(super) fn each(&mut self, each: &Loop) -> Checked<Node> {
        let list = self.expr(&each.list);
        let item = list.clone().and_then(|list| match &list.ty {
            Type::List(item) => Ok(list.part(Expr::Item(self.loops.len()), item)),
            _ => self.mismatch(&list, each.list.span, "looped over", "loop over a list"),
        });
        self.loops.push(item);
        let shown = list.as_ref().map(|list| list.needs.clone()).unwrap_or_default();
        let body = self.assuming(shown, |lowerer| lowerer.nodes(&each.body));
        self.loops.pop();
        let otherwise = self.nodes(&each.otherwise);
        Ok(Node::For(list?.expr, body, otherwise))
    }

    /// Runs `lower` where the optionals in `present` are known to be.
    pub(super) fn assuming<T>(&mut self, present: Vec<Expr>, lower: impl FnOnce(&mut Self) -> T) -> T {
        let known = self.present.len();
        self.present.extend(present);
        let result = lower(self);
        self.present.truncate(known);
        result
    }
}
