//! Conditions that a template tests more than once, and so cannot differ along one path.

use prompt_core::Value;
use prompt_core::program::own::OwnOp;
use prompt_core::program::types::Type;
use prompt_core::program::{Expr, Node};
use prompt_core::value::scalar::{AsScalar, Comparison};

use super::Subject;

/// Past this, conditions count as independent. That can refuse a sound prompt, but never pass a broken one.
const MOST_CASES: usize = 64;
const MOST_CONDITIONS: usize = 1024;

/// Values assumed for some conditions and enum variables.
#[derive(Clone, Default)]
pub(crate) struct Case<'p>(Vec<(&'p Expr, Value<'p>)>);

impl Case<'_> {
    fn assumed(&self, expr: &Expr) -> Option<&Value<'_>> {
        self.0.iter().find(|(known, _)| *known == expr).map(|(_, value)| value)
    }

    /// Whether `test` is true, if this case settles it.
    pub fn decides(&self, test: &Expr) -> Option<bool> {
        let chain = |parts: &[Expr], decisive: bool| {
            let results: Vec<Option<bool>> = parts.iter().map(|part| self.decides(part)).collect();
            if results.contains(&Some(decisive)) {
                Some(decisive)
            } else {
                (!results.contains(&None)).then_some(!decisive)
            }
        };
        match test {
            Expr::Const(_) => Some(test.is_true()),
            _ if self.0.is_empty() => None,
            Expr::Not(inner) => self.decides(inner).map(|result| !result),
            Expr::All(parts) => chain(parts, false),
            Expr::Any(parts) => chain(parts, true),
            Expr::Compare(left, comparison, right) => match (self.assumed(left), &**right) {
                (Some(value @ Value::Text(_)), Expr::Const(other)) => {
                    Some(value.scalar().compare(*comparison, other.scalar()))
                }
                _ => self.assumed(test).map(|value| value.scalar().is_true()),
            },
            _ => self.assumed(test).map(|value| value.scalar().is_true()),
        }
    }

    /// The bodies of an `if` that can be taken.
    pub fn open<'n>(&self, branches: &'n [(Expr, Vec<Node>)], otherwise: &'n [Node]) -> Vec<&'n [Node]> {
        let mut open = Vec::new();
        for (test, body) in branches {
            match self.decides(test) {
                Some(false) => {}
                Some(true) => return [open, vec![body.as_slice()]].concat(),
                None => open.push(body.as_slice()),
            }
        }
        [open, vec![otherwise]].concat()
    }
}

/// Cases that between them cover every path.
pub(super) fn all<'p>(subject: &Subject<'p>) -> Vec<Case<'p>> {
    let mut conditions = Conditions { subject, found: Vec::new() };
    conditions.nodes(subject.nodes);
    let mut cases = vec![Case::default()];
    for (expr, values, _) in conditions.found.into_iter().filter(|(.., count)| *count > 1) {
        if cases.len() * values.len() <= MOST_CASES {
            let extend = |case: &Case<'p>| {
                values
                    .iter()
                    .map(|value| Case([&case.0[..], &[(expr, value.clone())]].concat()))
                    .collect::<Vec<_>>()
            };
            cases = cases.iter().flat_map(extend).collect();
        }
    }
    cases
}

struct Conditions<'c, 'p> {
    subject: &'c Subject<'p>,
    /// Each with its possible values, and how often it is tested.
    found: Vec<(&'p Expr, Vec<Value<'p>>, usize)>,
}

impl<'p> Conditions<'_, 'p> {
    fn nodes(&mut self, nodes: &'p [Node]) {
        for node in nodes {
            match node {
                Node::If(branches, _) => branches.iter().for_each(|(test, _)| self.test(test)),
                Node::For(list, ..) => self.test(list),
                Node::Text(..)
                | Node::Print(_)
                | Node::Filter(..)
                | Node::Trim(_)
                | Node::Message(..)
                | Node::Suffix(_)
                | Node::Priority(..)
                | Node::Cache
                | Node::History
                | Node::Media(_)
                | Node::Probe(_)
                | Node::Let(..) => {}
            }
            node.children().into_iter().for_each(|nodes| self.nodes(nodes));
        }
    }

    fn test(&mut self, test: &'p Expr) {
        match test {
            Expr::Not(inner) => self.test(inner),
            Expr::All(parts) | Expr::Any(parts) => parts.iter().for_each(|part| self.test(part)),
            Expr::Compare(left, Comparison::Eq | Comparison::Ne, right)
                if matches!(**right, Expr::Const(_)) && self.values(left).is_some() =>
            {
                self.count(left, self.values(left).unwrap_or_default());
            }
            _ if is_same_in_every_iteration(test) => self.count(test, vec![true.into(), false.into()]),
            _ => {}
        }
    }

    fn values(&self, expr: &Expr) -> Option<Vec<Value<'p>>> {
        let Expr::Variable(index) = expr else { return None };
        let Type::Enum(named) = &self.subject.program.variables[*index].ty else { return None };
        Some(named.values.iter().map(Value::from).collect())
    }

    fn count(&mut self, expr: &'p Expr, values: Vec<Value<'p>>) {
        match self.found.iter().position(|(known, ..)| *known == expr) {
            Some(at) => self.found[at].2 += 1,
            None if self.found.len() < MOST_CONDITIONS => self.found.push((expr, values, 1)),
            None => {}
        }
    }
}

fn is_same_in_every_iteration(expr: &Expr) -> bool {
    !matches!(expr, Expr::Item(_) | Expr::Key(_) | Expr::Loop(..) | Expr::Local(_))
        && !matches!(expr.own_op(), Some(OwnOp::Method(_) | OwnOp::Call(_)))
        && expr.operands().into_iter().all(is_same_in_every_iteration)
}
