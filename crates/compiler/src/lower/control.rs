//! Conditions and loops.

use prompt_core::program::own::{OwnOp, View};
use prompt_core::program::types::Type;
use prompt_core::program::{Expr, LoopValue, Node};

use super::guards::{EVERYTHING, Test};
use super::locals::Outcome;
use super::text::append;
use super::typed::{COUNT, Typed};
use super::{Lowerer, ProbeKind};
use crate::diagnostics::Checked;
use crate::resolve::{self, Branch, IfForm, Loop, LoopKind, Merge};

/// What the body of a loop reads.
#[derive(Clone)]
pub(super) struct Pass {
    pub item: Checked<Typed>,
    pub key: Checked<Typed>,
}

impl Lowerer<'_> {
    /// Branches that build-time values rule out are checked like the rest, then dropped.
    pub(super) fn branches(
        &mut self,
        branches: &[Branch],
        otherwise: &[resolve::Node],
        merges: &[Merge],
        form: &IfForm,
        out: &mut Vec<Node>,
    ) {
        let known = self.present.len();
        let mut tests: Vec<Expr> = Vec::new();
        // One for each test, and then one for `else`.
        let mut outcomes: Vec<Outcome> = Vec::new();
        let all = branches.iter().map(|branch| (Some(&branch.test), &branch.body[..]));
        let start = self.output.delimiters.clone();
        for (at, (test, body)) in all.chain([(None, otherwise)]).enumerate() {
            let earlier_branches = std::mem::replace(&mut self.output.delimiters, start.clone());
            let before = self.prefix.position();
            let probe = match (form, test) {
                (IfForm::Match(whens), _) if at < whens.len() => self.probe(whens[at], ProbeKind::Branch),
                (_, Some(test)) => self.probe(test.span, ProbeKind::Branch),
                (IfForm::ElifLet, None) => None,
                (_, None) => branches
                    .last()
                    .filter(|_| !body.is_empty())
                    .and_then(|last| self.probe(last.test.span, ProbeKind::Otherwise)),
            };
            let test =
                test.filter(|_| !self.is_unreachable()).map_or(Ok(Test::ALWAYS), |test| self.test(test));
            // After an error in a test, what it guards is unknown; assume the best.
            let shown = test.as_ref().map_or_else(|_| vec![EVERYTHING], |test| test.when_true.clone());
            let mut outcome = self.assuming(shown, |lowerer| lowerer.branch(body, merges));
            outcome.nodes.splice(0..0, probe);
            self.output.join(earlier_branches.filter(|_| at > 0));
            let test = test.unwrap_or(Test::UNKNOWN);
            self.present.extend(test.when_false);
            let is_open = outcomes.len() == tests.len();
            match test.expr.constant() {
                None if is_open => {
                    tests.push(test.expr);
                    outcomes.push(outcome);
                }
                Some(_) if is_open && test.expr.is_true() => outcomes.push(outcome),
                None | Some(_) => self.prefix.rewind(before),
            }
        }
        self.present.truncate(known);
        let after = self.merge(merges, &mut outcomes);
        let last = outcomes.pop().map(|last| last.nodes).unwrap_or_default();
        if tests.is_empty() {
            last.into_iter().for_each(|node| append(out, node));
        } else {
            out.push(Node::If(
                tests.into_iter().zip(outcomes.into_iter().map(|outcome| outcome.nodes)).collect(),
                last,
            ));
        }
        out.extend(after);
    }

    pub(super) fn each(&mut self, each: &Loop, out: &mut Vec<Node>) {
        let list = self.expr(&each.list);
        if list.as_ref().is_ok_and(Typed::is_absent) {
            return self.extend(&each.otherwise, out);
        }
        let view = match each.kind {
            LoopKind::Items => View::Keys,
            LoopKind::Entries => View::Entries,
            LoopKind::Values if each.reads_key => View::Keyed,
            LoopKind::Values => View::Values,
        };
        let has_pairs = |list: &Typed| (list.ty.is_own() && view == View::Keyed) || view == View::Entries;
        let is_paired = list.as_ref().is_ok_and(has_pairs);
        let list = list.map(|list| self.listed(self.unwrapped(list, each.list.span), view, each.list.span));
        let pass = list.clone().and_then(|list| self.pass(&list, each, is_paired));
        self.loops.push(pass.unwrap_or_else(|error| Pass { item: Err(error), key: Err(error) }));
        let mut shown = list.as_ref().map(|list| list.needs.clone()).unwrap_or_default();
        let test = each.test.as_ref().map(|test| self.assuming(shown.clone(), |lowerer| lowerer.test(test)));
        shown.extend(
            test.iter().flat_map(|test| {
                test.as_ref().map_or_else(|_| vec![EVERYTHING], |test| test.when_true.clone())
            }),
        );
        let start = self.output.delimiters.clone();
        let mut body = self.assuming(shown, |lowerer| lowerer.nodes(&each.body));
        body.splice(0..0, self.probe(each.list.span, ProbeKind::Branch));
        self.loops.pop();
        let after_body = std::mem::replace(&mut self.output.delimiters, start);
        let mut otherwise = self.nodes(&each.otherwise);
        self.output.join(after_body);
        if !each.otherwise.is_empty() {
            otherwise.splice(0..0, self.probe(each.list.span, ProbeKind::Otherwise));
        }
        let Ok(Typed { expr: list, .. }) = list else { return };
        let list =
            if let Some(Ok(test)) = test { Expr::Select(Box::new(list), Box::new(test.expr)) } else { list };
        out.push(Node::For(list, body, otherwise));
    }

    /// Where `is_paired`, an item that is a Rust value is a key with its value.
    fn pass(&mut self, list: &Typed, each: &Loop, is_paired: bool) -> Checked<Pass> {
        let depth = self.loops.len();
        let Some(item) = list.ty.item().map(|item| list.part(Expr::Item(depth), item)) else {
            return self.mismatch(list, each.list.span, "looped over", "loop over a list or a map");
        };
        let key = Ok(list.key(depth));
        Ok(match (&list.ty, each.kind) {
            (Type::Map(_), LoopKind::Items) => Pass { item: key.clone(), key },
            (Type::Map(_), _) => Pass { item: Ok(item), key },
            _ if is_paired && item.ty.is_own() => {
                let mut half =
                    |at: &str| Ok(self.member(item.clone(), OwnOp::Field(at.to_owned()), at, each.list.span));
                Pass { key: half("0"), item: half("1") }
            }
            (_, LoopKind::Entries) => {
                return self.mismatch(
                    list,
                    each.list.span,
                    "looped over with two names",
                    "two names take a map, which is declared as `map(T)`",
                );
            }
            _ => Pass { item: Ok(item), key: Ok(Typed::new(Expr::Loop(depth, LoopValue::Index0), COUNT)) },
        })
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
