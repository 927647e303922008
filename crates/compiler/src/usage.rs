//! All that a program asks of the user's own types, as a tree from each variable and each function.
//!
//! The evaluator cannot read a Rust value, so generated code offers it these parts. That is
//! how overrides and the catalog's functions work, and why an override can use no other part.

use std::collections::HashMap;

use prompt_core::program::own::{Access, OwnOp, Want};
use prompt_core::program::{Expr, Node, Program};

#[derive(Default)]
pub(crate) struct Usage<'p> {
    /// The first is the root, whose steps are variables and calls.
    pub parts: Vec<Part<'p>>,
    loops: Vec<Vec<Reach>>,
    locals: HashMap<usize, Vec<Reach>>,
}

/// One value, and the steps that lead on from it.
#[derive(Default)]
pub(crate) struct Part<'p> {
    pub steps: Vec<Step<'p>>,
    positions: HashMap<String, usize>,
    /// The literals that it is indexed by. They all share one step.
    keys: Vec<String>,
}

pub(crate) struct Step<'p> {
    key: String,
    /// `None` for a step through a generated type.
    pub access: Option<&'p Access>,
    /// What each use as a scalar wants. They share one step, whose `access` is only the first.
    pub wants: Vec<Want>,
    /// Whether it is taken from the content of an `Option`, where the value is one.
    pub is_unwrapped: bool,
    pub to: usize,
}

/// A part that an expression may give.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Reach {
    part: usize,
    /// How many computed lists it lies in.
    lists: usize,
    is_unwrapped: bool,
}

pub(crate) const ROOT: usize = 0;
/// The key of the step to a list's items. That to a variable or a declared field is its name.
pub(crate) const ITEM: &str = "[]";

impl<'p> Usage<'p> {
    pub fn of(program: &'p Program) -> Self {
        let mut usage = Self { parts: vec![Part::default()], ..Self::default() };
        for body in &program.bodies {
            usage.nodes(&body.nodes, program);
        }
        usage
    }

    pub fn next(&self, from: usize, key: &str) -> Option<usize> {
        let part = &self.parts[from];
        Some(part.steps[*part.positions.get(key)?].to)
    }

    /// The fields, methods, variants and literal keys that are read from `part`, at any depth.
    pub fn names_below(&self, part: usize) -> Vec<String> {
        let mut names = self.parts[part].keys.clone();
        for step in &self.parts[part].steps {
            match step.access.map(|access| &access.op) {
                Some(OwnOp::Field(name) | OwnOp::Method(name)) => names.push(name.clone()),
                Some(OwnOp::Is(variant)) => names.push(variant.name().to_owned()),
                Some(OwnOp::Payload(variant, field)) => {
                    names.extend([variant.name().to_owned(), field.clone()])
                }
                Some(OwnOp::Covers(variants, _)) => {
                    names.extend(variants.iter().map(|each| each.name().to_owned()))
                }
                _ => {}
            }
            names.extend(self.names_below(step.to));
        }
        names
    }

    /// A use that `built` does not offer.
    pub fn first_beyond(&self, built: &Usage<'_>) -> Option<&'p Access> {
        let mut pending = vec![(ROOT, Some(ROOT))];
        while let Some((ours, theirs)) = pending.pop() {
            for step in &self.parts[ours].steps {
                let known = theirs.and_then(|theirs| built.next(theirs, &step.key));
                let is_beyond = |access: &&Access| match &access.op {
                    OwnOp::Truth => false,
                    OwnOp::Index | OwnOp::Slice => true,
                    _ => known.is_none(),
                };
                if let Some(access) = step.access.filter(is_beyond) {
                    return Some(access);
                }
                pending.push((step.to, known));
            }
        }
        None
    }

    fn step(&mut self, from: Reach, key: String, access: Option<&'p Access>) -> Reach {
        let (to, part) = (self.parts.len(), &mut self.parts[from.part]);
        let at = *part.positions.entry(key.clone()).or_insert(part.steps.len());
        let is_new = at == part.steps.len();
        if is_new {
            part.steps.push(Step { key, access, wants: Vec::new(), is_unwrapped: from.is_unwrapped, to });
        }
        if let Some(Access { op: OwnOp::Index, operands, .. }) = access {
            part.keys.extend(operands[1].constant().and_then(|key| key.as_str()).map(str::to_owned));
        }
        let step = &mut part.steps[at];
        if let Some(Access { op: OwnOp::Scalar(want), .. }) = access {
            step.wants.push(*want);
        }
        let reach = Reach { part: step.to, lists: 0, is_unwrapped: false };
        if is_new {
            self.parts.push(Part::default());
        }
        reach
    }

    fn items(&mut self, lists: Vec<Reach>) -> Vec<Reach> {
        let item = |list: Reach| match list.lists.checked_sub(1) {
            Some(lists) => Reach { lists, ..list },
            None => self.step(list, ITEM.to_owned(), None),
        };
        lists.into_iter().map(item).collect()
    }

    fn in_loop<T>(&mut self, list: Vec<Reach>, walk: impl FnOnce(&mut Self) -> T) -> T {
        let items = self.items(list);
        self.loops.push(items);
        let result = walk(self);
        self.loops.pop();
        result
    }

    fn nodes(&mut self, nodes: &'p [Node], program: &Program) {
        for node in nodes {
            let values: Vec<Reach> =
                node.operands().into_iter().flat_map(|expr| self.expr(expr, program)).collect();
            if let Node::For(_, body, otherwise) = node {
                self.in_loop(values, |usage| usage.nodes(body, program));
                self.nodes(otherwise, program);
            } else if let Node::Let(slot, _) = node {
                self.locals.insert(*slot, values);
            } else {
                node.children().into_iter().for_each(|body| self.nodes(body, program));
            }
        }
    }

    fn expr(&mut self, expr: &'p Expr, program: &Program) -> Vec<Reach> {
        let root = Reach { part: ROOT, lists: 0, is_unwrapped: false };
        if let Expr::Block(nodes) = expr {
            self.nodes(nodes, program);
            return Vec::new();
        }
        if let Expr::Select(list, each) | Expr::Project(list, each) = expr {
            let list = self.expr(list, program);
            let each = self.in_loop(list.clone(), |usage| usage.expr(each, program));
            let listed = each.into_iter().map(|item| Reach { lists: item.lists + 1, ..item });
            return if matches!(expr, Expr::Select(..)) { list } else { listed.collect() };
        }
        let mut operands = expr
            .operands()
            .into_iter()
            .map(|operand| self.expr(operand, program))
            .collect::<Vec<_>>()
            .into_iter();
        let first = operands.next().unwrap_or_default();
        let mut reached = match expr {
            Expr::Variable(index) => vec![self.step(root, program.variables[*index].name.clone(), None)],
            Expr::Item(depth) => self.loops[*depth].clone(),
            Expr::Local(slot) => self.locals.get(slot).cloned().unwrap_or_default(),
            Expr::Field(_, _, name) => {
                first.into_iter().map(|owner| self.step(owner, name.clone(), None)).collect()
            }
            Expr::Index(..) => self.items(first),
            Expr::Slice(..) | Expr::Reverse(_) => first,
            Expr::Choose(..) => operands.flatten().collect(),
            Expr::Default(..) | Expr::Or(..) | Expr::And(..) => {
                first.into_iter().chain(operands.flatten()).collect()
            }
            Expr::Own(access) => match &access.op {
                OwnOp::Unwrap => first.into_iter().map(|each| Reach { is_unwrapped: true, ..each }).collect(),
                OwnOp::Call(_) => vec![self.step(root, access.op.key(), Some(access))],
                op => first.into_iter().map(|owner| self.step(owner, op.key(), Some(access))).collect(),
            },
            Expr::Const(_)
            | Expr::Key(_)
            | Expr::Loop(..)
            | Expr::Length(_)
            | Expr::Join(..)
            | Expr::Json(_)
            | Expr::Filter(..)
            | Expr::Defined(_)
            | Expr::Not(_)
            | Expr::All(_)
            | Expr::Any(_)
            | Expr::Compare(..)
            | Expr::In(..)
            | Expr::Apply(..)
            | Expr::Block(_)
            | Expr::Select(..)
            | Expr::Project(..) => Vec::new(),
        };
        reached.sort_unstable();
        reached.dedup();
        reached
    }
}
