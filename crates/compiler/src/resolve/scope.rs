//! Which names are in scope.
//!
//! As in Jinja, a loop's pass, a macro, a block and an included file each have a frame, and an `if`
//! has none. Frames are never removed, so that a macro can keep the one it was defined in.

use std::cell::Cell;
use std::collections::HashMap;
use std::rc::Rc;

use prompt_core::names;

use super::{Expr, ExprKind, Merge, Node, Resolver};
use crate::syntax::{Macro, Name};

#[derive(Default)]
pub(super) struct Frame {
    pub parent: Option<usize>,
    /// By their exact name. Only variables are the same in any case.
    pub names: HashMap<String, Binding>,
    /// Where each of those is defined. Kept only for an editor.
    pub defined_at: HashMap<String, crate::source::Span>,
    /// The value whose fields bare names are, as in `{{#each}}`.
    pub context: Option<ExprKind>,
    /// The depth of the loop whose body this is.
    pub loop_depth: Option<usize>,
    /// For each `if` that is open in this frame, the locals that its branches set.
    open_ifs: Vec<Vec<usize>>,
    /// What must come before the outermost of those.
    before_if: Vec<Node>,
}

#[derive(Clone)]
pub(super) enum Binding {
    /// A name that `set` may give another value.
    Local(usize),
    Value(ExprKind),
    /// With the frame that it was defined in.
    Macro(Rc<Macro>, usize),
    /// An imported file, by its frame.
    Module(usize),
}

impl Resolver<'_, '_> {
    /// Runs `resolve` in a new frame, whose outer one is `parent`.
    pub(super) fn in_frame<T>(&mut self, parent: Option<usize>, resolve: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.frame, self.frames.len());
        self.frames.push(Frame { parent, ..Frame::default() });
        let result = resolve(self);
        self.frame = outer;
        result
    }

    pub(super) fn nested<T>(&mut self, resolve: impl FnOnce(&mut Self) -> T) -> T {
        self.in_frame(Some(self.frame), resolve)
    }

    pub(super) fn current(&mut self) -> &mut Frame {
        &mut self.frames[self.frame]
    }

    /// This frame and those outside it.
    pub(super) fn visible(&self) -> impl Iterator<Item = &Frame> {
        std::iter::successors(Some(&self.frames[self.frame]), |frame| Some(&self.frames[frame.parent?]))
    }

    pub(super) fn lookup(&self, name: &str) -> Option<Binding> {
        self.visible().find_map(|frame| frame.names.get(name)).cloned()
    }

    /// What a call of `name` refers to. A value cannot be called, so it hides no macro further out.
    pub(super) fn callee(&self, name: &str) -> Option<Binding> {
        let mut bindings = self.visible().filter_map(|frame| frame.names.get(name));
        bindings.find(|binding| matches!(binding, Binding::Macro(..))).cloned().or_else(|| self.lookup(name))
    }

    pub(super) fn define(&mut self, name: &Name, binding: Binding) {
        if self.variables.index.is_some() {
            self.current().defined_at.insert(name.text.clone(), name.span);
        }
        self.current().names.insert(name.text.clone(), binding);
    }

    /// Runs `resolve` with `values` in scope. It gets no frame, so that a `set` in it outlasts it.
    pub(super) fn with_values<T>(
        &mut self,
        values: Vec<(&Name, ExprKind)>,
        resolve: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let mut hidden = Vec::new();
        for (name, value) in values {
            let (key, frame) = (name.text.clone(), self.current());
            hidden.push((frame.names.remove_entry(&key), frame.defined_at.remove_entry(&key), key));
            self.define(name, Binding::Value(value));
        }
        let result = resolve(self);
        let frame = self.current();
        for (binding, defined_at, key) in hidden.into_iter().rev() {
            frame.names.remove(&key);
            frame.names.extend(binding);
            frame.defined_at.remove(&key);
            frame.defined_at.extend(defined_at);
        }
        result
    }

    /// What `binding` gives as a value, if it is one.
    pub(super) fn value_of(&mut self, binding: Binding) -> Option<ExprKind> {
        let kind = match binding {
            Binding::Local(local) => ExprKind::Local(local),
            Binding::Value(kind) => kind,
            Binding::Macro(..) | Binding::Module(_) => return None,
        };
        if let ExprKind::Local(local) = kind {
            self.unread_merges[local].drain(..).for_each(|is_read| is_read.set(true));
        }
        Some(kind)
    }

    /// A new local with no name, which holds `value`.
    pub(super) fn keep(&mut self, value: Expr, out: &mut Vec<Node>) -> usize {
        self.unread_merges.push(Vec::new());
        let local = self.unread_merges.len() - 1;
        out.push(Node::Set { local, value });
        local
    }

    pub(super) fn set(&mut self, name: &Name, value: Expr, out: &mut Vec<Node>) {
        let known = self.current().names.get(&name.text).cloned();
        let local = match known {
            Some(Binding::Local(local)) => {
                let first = self.current().defined_at.get(&name.text).copied();
                first.into_iter().for_each(|first| self.variables.note_link(name.span, first));
                local
            }
            _ if self.current().open_ifs.is_empty() => {
                let local = self.keep(value, out);
                self.define(name, Binding::Local(local));
                return;
            }
            // Where no branch sets it, the name keeps the meaning that it has now.
            _ => {
                let (earlier, mut nodes) = (self.shadowed(name), Vec::new());
                let local = self.keep(earlier, &mut nodes);
                self.current().before_if.extend(nodes);
                self.define(name, Binding::Local(local));
                local
            }
        };
        for assigned in self.current().open_ifs.iter_mut().filter(|assigned| !assigned.contains(&local)) {
            assigned.push(local);
        }
        out.push(Node::Set { local, value });
    }

    /// What `name` refers to before it is set, or an absent value where that is nothing.
    fn shadowed(&mut self, name: &Name) -> Expr {
        let key = names::normalize(&name.text);
        let is_known = self.lookup(&name.text).is_some() || self.variables.position(&key).is_some();
        let kind = is_known.then(|| self.name(&name.text, name.span).unwrap_or_else(ExprKind::Error));
        kind.map_or(Expr::absent(name.span), |kind| Expr { span: name.span, kind })
    }

    /// Adds the `if` whose branches and `else` come from `resolve`, and notes what they set.
    pub(super) fn push_if(
        &mut self,
        form: super::IfForm,
        out: &mut Vec<Node>,
        resolve: impl FnOnce(&mut Self) -> (Vec<super::Branch>, Vec<Node>),
    ) {
        self.current().open_ifs.push(Vec::new());
        let (branches, otherwise) = resolve(self);
        let assigned = self.current().open_ifs.pop().unwrap_or_default();
        if self.current().open_ifs.is_empty() {
            out.append(&mut self.current().before_if);
        }
        let merge = |local: usize| {
            let is_read = Rc::new(Cell::new(false));
            self.unread_merges[local].push(is_read.clone());
            Merge { local, is_read }
        };
        out.push(Node::If { branches, otherwise, merges: assigned.into_iter().map(merge).collect(), form });
    }
}
