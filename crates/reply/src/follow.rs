//! Keeps the partial value in step with the tape.
//!
//! The follower walks the tokens as they arrive, beside the schema. It goes into a list or an object
//! only where nothing that comes later can change how it is read, and otherwise waits for the value's
//! end and has the fitter read it. So what it shows, the final value also has. At the first value that
//! does not fit, it stops.

use prompt_schema::{Id, JSON_KEY, Kind, ROOT, Tag, WRAPPER_KEY};

use crate::compiled::Compiled;
use crate::fit::{Fitted, Fitter, Path, exact, is_null};
use crate::partial::{Event, Part, Partial, Step};
use crate::scan::Scanner;
use crate::scan::tape::{Node, TokenKind, Tokens};

#[derive(Debug, Default)]
pub(crate) struct Follower<P> {
    pub value: P,
    /// The first token of the candidate being followed.
    root: Option<usize>,
    /// Whether `value` is from that candidate, rather than an earlier one.
    is_current: bool,
    /// The next token to read.
    cursor: usize,
    open: Vec<Container>,
    /// To the value at the cursor, once `shape` is known.
    path: Vec<Step>,
    /// What the value at the cursor is to be, once its key has been read.
    next: Option<Next>,
    /// How far the object at the cursor has been searched for its tag.
    searched: usize,
}

#[derive(Clone, Copy, Debug)]
enum Next {
    Shape { id: Id, is_optional: bool },
    Skipped,
}

#[derive(Debug)]
struct Container {
    token: usize,
    shape: Id,
    /// How many items or keys it has had.
    count: usize,
    /// The length of its path.
    depth: usize,
}

impl<P: Partial + Default> Follower<P> {
    #[inline]
    pub fn follow(&mut self, compiled: &Compiled, scanner: &Scanner, source: &str) {
        let tokens = Tokens { tape: &scanner.tape, source };
        let open = scanner.open.as_ref().map(|(candidate, _)| candidate);
        if open.is_none_or(|candidate| Some(candidate.root()) != self.root) {
            // A whole answer may have come in one chunk, with stray brackets after it.
            self.advance(compiled, &tokens);
            let first = scanner.candidates.partition_point(|candidate| Some(candidate.root()) <= self.root);
            for candidate in scanner.candidates[first..].iter().chain(open) {
                self.root = Some(candidate.root());
                (self.open, self.path, self.next) = (Vec::new(), Vec::new(), None);
                if candidate.is_set_apart()
                    || tokens
                        .get(candidate.root())
                        .is_some_and(|node| node.kind() == TokenKind::Object || self.cursor == 0)
                {
                    (self.cursor, self.is_current) = (candidate.root(), false);
                    self.next = Some(Next::Shape { id: ROOT, is_optional: false });
                    self.advance(compiled, &tokens);
                }
            }
        } else {
            self.advance(compiled, &tokens);
        }
        if let Some(text) =
            scanner.open.as_ref().and_then(|(_, reader)| reader.open_text(source, &scanner.tape))
            && self.cursor == scanner.tape.tokens.len()
            && let Some(Next::Shape { id, .. }) = self.next.or_else(|| self.next_item(compiled))
            && matches!(compiled.schema[compiled.schema.present(id)].kind, Kind::Text)
        {
            self.emit(compiled, Part::Text(text));
        }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn emit(&mut self, compiled: &Compiled, part: Part<'_>) {
        if !self.is_current {
            // The last answer stays until another has something to show.
            if self.path.is_empty() && matches!(part, Part::List | Part::Object) {
                return;
            }
            (self.value, self.is_current) = (P::default(), true);
        }
        self.value.grow(&self.path, Event { part, schema: &compiled.schema });
    }

    #[inline]
    fn advance(&mut self, compiled: &Compiled, tokens: &Tokens<'_>) {
        while self.step(compiled, tokens).is_some() {}
    }

    /// `None` if there is nothing more to do yet.
    #[inline]
    fn step(&mut self, compiled: &Compiled, tokens: &Tokens<'_>) -> Option<()> {
        if let Some(container) = self.open.last()
            && tokens.get(container.token)?.end() == Some(self.cursor)
        {
            self.open.pop();
            self.end_value();
            return Some(());
        }
        let node = tokens.get(self.cursor)?;
        match self.next.or_else(|| self.next_item(compiled)) {
            Some(Next::Shape { id, is_optional }) => self.value_at(compiled, tokens, node, id, is_optional),
            Some(Next::Skipped) => self.pass(node),
            None => self.key(compiled, node),
        }
    }

    #[inline]
    fn end_value(&mut self) {
        self.next = None;
        self.path.truncate(self.open.last().map_or(0, |container| container.depth));
    }

    #[inline]
    fn pass(&mut self, node: Node<'_>) -> Option<()> {
        self.cursor = node.end()?;
        self.end_value();
        Some(())
    }

    /// Begins the next item, if a list is open.
    #[inline]
    fn next_item(&mut self, compiled: &Compiled) -> Option<Next> {
        let container = self.open.last_mut()?;
        let Kind::List(item) = compiled.schema[container.shape].kind else { return None };
        self.path.push(Step::Item(container.count));
        container.count += 1;
        self.next = Some(Next::Shape { id: item, is_optional: false });
        self.next
    }

    #[inline]
    fn key(&mut self, compiled: &Compiled, key: Node<'_>) -> Option<()> {
        let container = self.open.last_mut()?;
        self.next = Some(match &compiled.schema[container.shape].kind {
            Kind::Struct(shape) => {
                let in_order = Some(container.count)
                    .filter(|at| shape.fields.get(*at).is_some_and(|field| key.is(&field.key)));
                let at = in_order.or_else(|| {
                    shape
                        .position(key.text())
                        .filter(|at| shape.extra.is_none() || key.is(&shape.fields[*at].key))
                });
                at.map_or(Next::Skipped, |at| {
                    let field = &shape.fields[at];
                    self.path.push(Step::Field(at, container.shape));
                    Next::Shape { id: field.shape, is_optional: !field.is_required }
                })
            }
            Kind::Map(value) if !key.is(JSON_KEY) => {
                self.path.push(Step::Key(key.text().into()));
                Next::Shape { id: *value, is_optional: false }
            }
            _ => Next::Skipped,
        });
        container.count += 1;
        self.cursor += 1;
        Some(())
    }

    #[inline]
    fn value_at(
        &mut self,
        compiled: &Compiled,
        tokens: &Tokens<'_>,
        node: Node<'_>,
        id: Id,
        is_optional: bool,
    ) -> Option<()> {
        let schema = &compiled.schema;
        let mut shape = schema.present(id);
        if Some(node.index) == self.root
            && node.kind() == TokenKind::Object
            && tokens.get(node.index + 1)?.text() == WRAPPER_KEY
        {
            self.cursor += 2;
            return Some(());
        }
        if let (Kind::Union(union), TokenKind::Object) = (&schema[shape].kind, node.kind())
            && let Some(tag) = &union.tag
            && let Some(arm) = self.arm(tokens, node, tag)?
        {
            self.path.push(Step::Arm(arm));
            shape = union.arms[arm];
        }
        let part = match (&schema[shape].kind, node.kind()) {
            (Kind::Text, TokenKind::Text | TokenKind::Decoded) => Part::Text(node.text()),
            (Kind::Struct(_) | Kind::Map(_), TokenKind::Object) => Part::Object,
            (Kind::List(_), TokenKind::List) => Part::List,
            _ if is_optional && is_null(node) => return self.pass(node),
            _ => {
                return match exact(node, &schema[shape], |value| self.emit(compiled, Part::Whole(&value))) {
                    Some(()) => self.pass(node),
                    None => self.whole(compiled, node, id),
                };
            }
        };
        self.emit(compiled, part);
        if !node.is_container() {
            return self.pass(node);
        }
        self.open.push(Container { token: node.index, shape, count: 0, depth: self.path.len() });
        (self.cursor, self.next) = (self.cursor + 1, None);
        Some(())
    }

    /// The arm that the object `node` names. The outer `None` is to wait, and the inner that it names none.
    fn arm(&mut self, tokens: &Tokens<'_>, node: Node<'_>, tag: &Tag) -> Option<Option<usize>> {
        self.searched = self.searched.max(node.index + 1);
        while node.end().is_none_or(|end| self.searched < end) {
            let (key, value) = (tokens.get(self.searched)?, tokens.get(self.searched + 1)?);
            if key.text() == tag.key {
                self.searched = 0;
                return Some(Fitter::tagged_arm(tag, value.text()));
            }
            self.searched = value.end()?;
        }
        Some(None)
    }

    fn whole(&mut self, compiled: &Compiled, node: Node<'_>, id: Id) -> Option<()> {
        let length = node.end()? - node.index + node.text().len();
        // A container is also ended when it breaks or is cut short, and then the final value is an error.
        match Fitter::new(compiled, length).fit(node, id, &Path::Root) {
            Some(value) => self.emit_all(compiled, &value, id),
            None => self.open.clear(),
        }
        self.pass(node)
    }

    /// Tells of `value` part by part, as if it had streamed.
    fn emit_all(&mut self, compiled: &Compiled, value: &Fitted<'_>, id: Id) {
        let part = |follower: &mut Self, step: Step, value: &Fitted<'_>, id: Id| {
            follower.path.push(step);
            follower.emit_all(compiled, value, id);
            follower.path.pop();
        };
        match (value, &compiled.schema[compiled.schema.present(id)].kind) {
            (Fitted::Absent, _) => {}
            (Fitted::Text(text), Kind::Text) => self.emit(compiled, Part::Text(text)),
            (Fitted::Arm(arm, value), Kind::Union(union)) => {
                part(self, Step::Arm(*arm), value, union.arms[*arm])
            }
            (Fitted::List(items), Kind::List(item)) => {
                self.emit(compiled, Part::List);
                items.iter().enumerate().for_each(|(at, value)| part(self, Step::Item(at), value, *item));
            }
            (Fitted::Map(entries), Kind::Map(shape)) => {
                self.emit(compiled, Part::Object);
                entries
                    .iter()
                    .for_each(|(key, value)| part(self, Step::Key(key.as_str().into()), value, *shape));
            }
            (Fitted::Struct(shape, values), _) => {
                self.emit(compiled, Part::Object);
                for (at, (field, value)) in shape.fields.iter().zip(values).enumerate() {
                    part(self, Step::Field(at, compiled.schema.present(id)), value, field.shape);
                }
            }
            _ => self.emit(compiled, Part::Whole(value)),
        }
    }
}
