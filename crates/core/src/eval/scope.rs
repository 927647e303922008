//! What an expression can read.
//!
//! Each pass of a loop has a scope on the stack, which points to the one outside it. So an item can
//! borrow from a list that was only just computed.

use std::cell::{OnceCell, RefCell};

use super::Callable;
use super::lazy::{Lazy, Redeem};
use crate::program::Program;
use crate::{Value, ValueProblem};

/// What stays the same throughout one rendering.
pub(super) struct Run<'r> {
    pub program: &'r Program,
    pub variables: &'r [Value<'r>],
    pub functions: &'static [&'static [Callable]],
    /// What takes the tickets in `variables`.
    pub lazy_variables: Option<&'r dyn Redeem>,
    /// What keeps the results of functions. Most renderings call none.
    pub lazy_results: OnceCell<Lazy<'static>>,
    pub has_stand_ins: bool,
    pub problems: RefCell<Vec<ValueProblem>>,
    pub reached: RefCell<std::collections::BTreeSet<usize>>,
}

impl<'r> Run<'r> {
    pub fn new(program: &'r Program, variables: &'r [Value<'r>]) -> Self {
        Self {
            program,
            variables,
            functions: &[],
            lazy_variables: None,
            lazy_results: OnceCell::new(),
            has_stand_ins: false,
            reached: RefCell::default(),
            problems: RefCell::default(),
        }
    }
}

pub(super) struct Scope<'s> {
    pub run: &'s Run<'s>,
    outer: Option<&'s Scope<'s>>,
    /// How many loops enclose it.
    depth: usize,
    /// The innermost of those.
    pass: Pass<'s>,
    /// By slot. Most scopes keep nothing, so this is made on first use.
    locals: OnceCell<Vec<OnceCell<Value<'static>>>>,
}

/// One pass of a loop.
#[derive(Clone, Copy)]
pub(super) struct Pass<'p> {
    pub item: &'p Value<'p>,
    /// Empty unless the loop is over a map.
    pub key: &'p str,
    pub index: usize,
    pub length: usize,
}

impl<'s> Scope<'s> {
    pub fn new(run: &'s Run<'s>) -> Self {
        let pass = Pass { item: &Value::None, key: "", index: 0, length: 0 };
        Self { run, outer: None, depth: 0, pass, locals: OnceCell::new() }
    }

    /// A scope with locals of its own, in the same loops.
    pub fn inner(&self) -> Scope<'_> {
        Scope {
            run: self.run,
            outer: Some(self),
            depth: self.depth,
            pass: self.pass,
            locals: OnceCell::new(),
        }
    }

    /// Calls `visit` for each item of a list, or entry of a map. Returns whether there were any.
    #[inline]
    pub fn each<'c>(&self, collection: &'c Value<'c>, mut visit: impl FnMut(&Scope<'_>, Pass<'c>)) -> bool {
        let (items, entries) = match collection {
            Value::Map(entries) => (&[][..], &entries[..]),
            other => (other.as_list().unwrap_or_default(), &[][..]),
        };
        let length = items.len() + entries.len();
        let keyed =
            items.iter().map(|item| ("", item)).chain(entries.iter().map(|(key, item)| (&**key, item)));
        for (index, (key, item)) in keyed.enumerate() {
            let pass = Pass { item, key, index, length };
            visit(&Scope { depth: self.depth + 1, pass, ..self.inner() }, pass);
        }
        length > 0
    }

    /// The loop at `depth`, counted from the outermost.
    #[inline]
    pub fn pass(&self, depth: usize) -> &Pass<'s> {
        let mut scope = self;
        while let Some(outer) = scope.outer.filter(|_| scope.depth > depth + 1) {
            scope = outer;
        }
        &scope.pass
    }

    pub fn keep(&self, slot: usize, value: Value<'static>) {
        let slots = self.locals.get_or_init(|| vec![OnceCell::new(); self.run.program.locals]);
        slots[slot].get_or_init(|| value);
    }

    pub fn local(&self, slot: usize) -> Option<&Value<'static>> {
        std::iter::successors(Some(self), |scope| scope.outer)
            .find_map(|scope| scope.locals.get()?[slot].get())
    }
}
