//! Runs a scanner down every path at once. Paths that leave it in the same state merge, so the
//! cost follows the number of states, and not the number of paths.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;
use std::ops::Range;

use prompt_core::filters::Effect;
use prompt_core::output::chat::SEPARATOR;
use prompt_core::program::{Expr, FilterCall, Node};
use prompt_core::value::scalar::AsScalar as _;

use super::Subject;
use super::cases::Case;
use super::printed::{self, Printed, Slots, Straight};

/// Stands for a run-time value. It is a noncharacter, so no phrase holds it.
pub(super) const VALUE: &str = "\u{FDD0}";
const MOST_STATES: usize = 4096;
/// The states that one walk may meet in all, which it keeps until it ends.
const MOST_NUMBERED: usize = 1 << 17;
/// Locals can double at each level, and under a filter each use must be followed anew.
const MOST_LOCAL_READS: usize = 1 << 16;

pub(super) trait Scanner {
    type State: Clone + Eq + Hash + Default;

    fn feed(&mut self, state: &Self::State, text: &str) -> Self::State;
}

pub(super) trait Search: Scanner {
    /// Whether text that ends in `state` has what is sought.
    fn found(&mut self, state: &Self::State) -> bool;
}

/// The states in which a path can end, or `None` if there are too many.
pub(super) fn ends<S: Scanner>(
    scanner: &mut S,
    subject: &Subject<'_>,
    case: &Case<'_>,
) -> Option<Vec<S::State>> {
    // The walk knows states only by number. Every user builds it, and so it is compiled once and not for each scanner.
    let (mut states, mut numbers) = (vec![S::State::default()], HashMap::from([(S::State::default(), 0)]));
    let mut feed = |from: usize, text: &str| {
        let state = scanner.feed(&states[from], text);
        if states.len() > MOST_NUMBERED {
            return from;
        }
        *numbers.entry(state.clone()).or_insert_with(|| {
            states.push(state);
            states.len() - 1
        })
    };
    let ends = numbered_ends(&mut feed, subject, case)?;
    (states.len() <= MOST_NUMBERED).then(|| ends.into_iter().map(|end| states[end].clone()).collect())
}

/// Takes the number of a state and some text, and gives the number of the state after that text.
type Feed<'f> = &'f mut dyn FnMut(usize, &str) -> usize;

fn numbered_ends(scanner: Feed<'_>, subject: &Subject<'_>, case: &Case<'_>) -> Option<HashSet<usize>> {
    let mut walk = Walk {
        scanner,
        text: &subject.program.text,
        case,
        filters: Vec::new(),
        iterations: HashMap::new(),
        slots: Slots::of(subject.nodes),
        locals: HashMap::new(),
        local_reads: 0,
    };
    let ends = walk.nodes(subject.nodes, HashSet::from([Default::default()]))?;
    Some(ends.into_iter().map(|(state, _)| state).collect())
}

/// Where in `text` one line of `nodes` has what is sought all by itself.
pub(super) fn locate<S: Search>(scanner: &mut S, text: &str, nodes: &[Node]) -> Option<Range<usize>> {
    nodes.iter().find_map(|node| match *node {
        Node::Text(mut from, to) => text[from..to].split_inclusive('\n').find_map(|line| {
            let at = from;
            from += line.len();
            shortest_match(scanner, line).map(|found| at + found.start..at + found.end)
        }),
        _ => node.children().into_iter().find_map(|nodes| locate(scanner, text, nodes)),
    })
}

/// A scanner says only whether there is a match, so this narrows the line from both ends.
fn shortest_match<S: Search>(scanner: &mut S, line: &str) -> Option<Range<usize>> {
    const LONGEST_LINE: usize = 16 << 10;
    let mut has = |text: &str| {
        let state = scanner.feed(&S::State::default(), text);
        scanner.found(&state)
    };
    (line.len() <= LONGEST_LINE && has(line)).then(|| {
        let cuts: Vec<usize> = line.char_indices().map(|(at, _)| at).chain([line.len()]).collect();
        let last = cuts.partition_point(|end| !has(&line[..*end])).min(cuts.len() - 1);
        let first = cuts[..last].partition_point(|start| has(&line[*start..cuts[last]])).saturating_sub(1);
        cuts[first]..cuts[last]
    })
}

/// With whether a message has been written.
type State = (usize, bool);
type States = HashSet<State>;

/// One pass of a loop. A local's text may be printed under different filters.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Pass {
    each: *const Node,
    filters: Vec<&'static str>,
}

struct Walk<'w> {
    scanner: Feed<'w>,
    text: &'w str,
    case: &'w Case<'w>,
    /// The enclosing blocks' filters that change letters, outermost first.
    filters: Vec<FilterCall>,
    /// Where one pass of a loop's body leads from each state. Without this, nested loops would double the work.
    iterations: HashMap<(Pass, State), States>,
    slots: Slots<'w>,
    /// Where printing each slot leads from each state, outside any filter.
    locals: HashMap<(usize, State), States>,
    local_reads: usize,
}

impl<'w> Walk<'w> {
    fn feed(&mut self, states: &States, text: &str) -> States {
        let mut text = text.to_owned();
        printed::apply(self.filters.iter().rev(), &mut text);
        states.iter().map(|(state, started)| ((self.scanner)(*state, &text), *started)).collect()
    }

    fn nodes(&mut self, nodes: &'w [Node], mut states: States) -> Option<States> {
        // Text and values that follow one another are fed as one, since each feed has a cost of its own.
        let mut straight = String::new();
        for node in nodes {
            match node {
                Node::Text(from, to) => straight.push_str(&self.text[*from..*to]),
                Node::Print(expr) if matches!(self.slots.printed(expr, self.case), Printed::Value) => {
                    straight.push_str(VALUE)
                }
                _ => {
                    states = self.feed_any(states, &std::mem::take(&mut straight));
                    states = self.node(node, states).filter(|states| states.len() <= MOST_STATES)?;
                }
            }
        }
        Some(self.feed_any(states, &straight))
    }

    fn feed_any(&mut self, states: States, text: &str) -> States {
        if text.is_empty() { states } else { self.feed(&states, text) }
    }

    fn node(&mut self, node: &'w Node, states: States) -> Option<States> {
        Some(match node {
            Node::Text(from, to) => self.feed(&states, &self.text[*from..*to]),
            Node::Print(expr) => self.print(expr, states)?,
            Node::If(branches, otherwise) => {
                let mut ends = HashSet::new();
                for body in self.case.open(branches, otherwise) {
                    ends.extend(self.nodes(body, states.clone())?);
                }
                ends
            }
            Node::For(list, body, otherwise) => {
                let has_items = self.case.decides(list);
                let mut ends =
                    if has_items == Some(false) { HashSet::new() } else { self.repeat(node, body, &states)? };
                if has_items != Some(true) {
                    ends.extend(self.nodes(otherwise, states)?);
                }
                ends
            }
            Node::Filter(filters, body) => {
                let mut ends = self.filtered_whole(filters, &states, |straight| straight.nodes(body));
                ends.extend(
                    self.filtered(filters, Some(body), states, |walk, states| walk.nodes(body, states))?,
                );
                ends
            }
            Node::Trim(body) => self.nodes(body, states)?,
            // The block may be kept or dropped.
            Node::Priority(_, body) => self.nodes(body, states.clone())?.into_iter().chain(states).collect(),
            Node::Message(_, body) | Node::Suffix(body) => {
                let (later, first): (States, States) = states.into_iter().partition(|(_, started)| *started);
                let mut states = self.feed(&later, SEPARATOR);
                states.extend(first.into_iter().map(|(state, _)| (state, true)));
                self.nodes(body, states)?
            }
            Node::Cache | Node::History | Node::Media(_) | Node::Probe(_) | Node::Let(..) => states,
        })
    }

    fn print(&mut self, expr: &'w Expr, states: States) -> Option<States> {
        let mut ends = HashSet::new();
        match self.slots.printed(expr, self.case) {
            Printed::Value => return Some(self.feed(&states, VALUE)),
            Printed::Literal(text) => return Some(self.feed(&states, &text)),
            Printed::Joined(separator) => {
                ends.extend(self.feed(&states, VALUE));
                ends.extend(self.feed(&states, &format!("{VALUE}{separator}{VALUE}")));
            }
            Printed::Nodes(nodes) => return self.nodes(nodes, states),
            Printed::Filtered(input, filters) => {
                ends = self.filtered_whole(filters, &states, |straight| straight.print(input));
                ends.extend(self.filtered(filters, None, states, |walk, states| walk.print(input, states))?);
            }
            Printed::OneOf(choices) => {
                for choice in choices {
                    ends.extend(self.print(choice, states.clone())?);
                }
            }
            Printed::Local(slot, value) => {
                for state in states {
                    ends.extend(self.local(slot, value, state)?);
                }
            }
        }
        Some(ends)
    }

    fn local(&mut self, slot: usize, value: &'w Expr, state: State) -> Option<States> {
        let key = self.filters.is_empty().then_some((slot, state));
        if let Some(known) = key.as_ref().and_then(|key| self.locals.get(key)) {
            return Some(known.clone());
        }
        self.local_reads += 1;
        if self.local_reads > MOST_LOCAL_READS {
            return None;
        }
        let ends = self.print(value, HashSet::from([state]))?;
        self.locals.extend(key.map(|key| (key, ends.clone())));
        Some(ends)
    }

    /// The states after what `walk` reads has gone through `filters`. For a block, that is its `body`.
    fn filtered(
        &mut self,
        filters: &[FilterCall],
        body: Option<&[Node]>,
        states: States,
        walk: impl FnOnce(&mut Self, States) -> Option<States>,
    ) -> Option<States> {
        let outer = self.filters.len();
        self.filters.extend(
            filters.iter().rev().filter(|call| call.filter.row.effect == Effect::PerCharacter).cloned(),
        );
        let mut ends = walk(self, states.clone())?;
        self.filters.truncate(outer);
        // Where the text may not survive, it is there on one path and a mere value on another.
        if filters.iter().any(|call| self.may_lose_text(call, body)) {
            let ends_in_line = body.is_none()
                || matches!(body.and_then(<[Node]>::last), Some(Node::Text(from, to)) if !self.text[*from..*to].ends_with('\n'));
            ends.extend(self.feed(&states, &format!("{VALUE}{}", if ends_in_line { "" } else { "\n" })));
        }
        Some(ends)
    }

    /// Most filters must see all of their input, so their result can be known only where that has no branches.
    fn filtered_whole(
        &mut self,
        filters: &[FilterCall],
        states: &States,
        input: impl FnOnce(&mut Straight<'_, 'w>) -> Option<String>,
    ) -> States {
        let is_known =
            |call: &FilterCall| call.constant().is_some() && call.filter.row.effect != Effect::Truncates;
        let Some(mut text) = filters
            .iter()
            .all(is_known)
            .then(|| input(&mut Straight::new(&self.slots, self.case, self.text)))
            .flatten()
        else {
            return HashSet::new();
        };
        printed::apply(filters.iter(), &mut text);
        self.feed(states, &text)
    }

    fn may_lose_text(&self, call: &FilterCall, body: Option<&[Node]>) -> bool {
        match call.filter.row.effect {
            Effect::PerCharacter | Effect::KeepsWords => false,
            Effect::Truncates => body.is_none_or(|body| {
                self.may_exceed(body, call.arguments[0].constant().map_or(0, |most| most.scalar().count()))
            }),
            Effect::Rewrites => true,
        }
    }

    /// The states after one or more passes of `body`.
    fn repeat(&mut self, node: &Node, body: &'w [Node], states: &States) -> Option<States> {
        let (mut ends, mut pending): (States, Vec<_>) = (HashSet::new(), states.iter().cloned().collect());
        let pass = Pass { each: node, filters: self.filters.iter().map(|call| call.filter.id).collect() };
        while let Some(state) = pending.pop() {
            let key = (pass.clone(), state);
            if !self.iterations.contains_key(&key) {
                let next = self.nodes(body, HashSet::from([state]))?;
                self.iterations.insert(key.clone(), next);
            }
            pending.extend(self.iterations[&key].iter().filter(|next| ends.insert(**next)).copied());
            if ends.len() > MOST_STATES {
                return None;
            }
        }
        Some(ends)
    }

    fn may_exceed(&self, body: &[Node], most: usize) -> bool {
        let size = |node: &Node| {
            if let Node::Text(from, to) = node { Some(self.text[*from..*to].chars().count()) } else { None }
        };
        body.iter().map(size).sum::<Option<usize>>().is_none_or(|size| size > most)
    }
}
