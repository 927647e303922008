//! Looks for a regex.
//!
//! Following every path needs a matcher that can stop and resume, which `regex` does not offer.
//! Its parser supplies the syntax; this is a Thompson automaton over that, made deterministic as it goes.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::paths::{Scanner, Search};

const MOST_STEPS: usize = 10_000;
const MOST_REMEMBERED: usize = 1 << 13;

pub(super) struct Pattern {
    pub source: String,
    steps: Vec<Step>,
    start: usize,
    /// For the step before each optional pass of a bounded repetition, a number for that repetition.
    repetitions: HashMap<usize, usize>,
    /// One contract may cover many prompts, which then share the work.
    learned: RefCell<Learned>,
}

enum Step {
    Accept,
    Take(Vec<(char, char)>, usize),
    Look(Look, usize),
    Fork(Vec<usize>),
}

impl Pattern {
    pub fn new(source: &str) -> Result<Self, String> {
        let hir = regex_syntax::ParserBuilder::new()
            .nest_limit(prompt_core::limits::NESTING as u32)
            .build()
            .parse(source);
        let hir =
            hir.map_err(|error| error.to_string().rsplit("error: ").next().unwrap_or_default().to_owned())?;
        let mut pattern = Self {
            source: source.to_owned(),
            steps: vec![Step::Accept],
            start: 0,
            repetitions: HashMap::new(),
            learned: RefCell::default(),
        };
        pattern.start = pattern.compile(&hir, 0).ok_or("it is too large")?;
        Ok(pattern)
    }

    fn add(&mut self, step: Step) -> Option<usize> {
        self.steps.push(step);
        (self.steps.len() <= MOST_STEPS).then_some(self.steps.len() - 1)
    }

    /// Adds the steps that match `hir` and go on to `next`, and returns the first.
    fn compile(&mut self, hir: &Hir, next: usize) -> Option<usize> {
        match hir.kind() {
            HirKind::Empty => self.add(Step::Fork(vec![next])),
            HirKind::Literal(bytes) => String::from_utf8_lossy(&bytes.0)
                .chars()
                .rev()
                .try_fold(next, |next, c| self.add(Step::Take(vec![(c, c)], next))),
            HirKind::Class(Class::Unicode(class)) => {
                self.add(Step::Take(class.iter().map(|range| (range.start(), range.end())).collect(), next))
            }
            HirKind::Class(Class::Bytes(class)) => self.add(Step::Take(
                class.iter().map(|range| (range.start().into(), range.end().into())).collect(),
                next,
            )),
            HirKind::Look(look) => self.add(Step::Look(*look, next)),
            HirKind::Capture(group) => self.compile(&group.sub, next),
            HirKind::Concat(parts) => {
                parts.iter().rev().try_fold(next, |next, part| self.compile(part, next))
            }
            HirKind::Alternation(parts) => {
                let starts = parts.iter().map(|part| self.compile(part, next)).collect::<Option<_>>()?;
                self.add(Step::Fork(starts))
            }
            HirKind::Repetition(repeat) => {
                let mut rest = next;
                if let Some(most) = repeat.max {
                    let mut repetition = None;
                    for _ in repeat.min..most {
                        let once = self.compile(&repeat.sub, rest)?;
                        rest = self.add(Step::Fork(vec![once, next]))?;
                        self.repetitions.insert(rest, *repetition.get_or_insert(rest));
                    }
                } else {
                    rest = self.add(Step::Accept)?;
                    self.steps[rest] = Step::Fork(vec![self.compile(&repeat.sub, rest)?, next]);
                }
                (0..repeat.min).try_fold(rest, |rest, _| self.compile(&repeat.sub, rest))
            }
        }
    }

    /// The steps that `state` reaches without taking a character, when `next` comes next.
    fn reachable(&self, state: &Matching, next: Option<char>) -> HashSet<usize> {
        let (mut reached, mut pending) = (HashSet::new(), [&state.steps[..], &[self.start]].concat());
        while let Some(at) = pending.pop() {
            match &self.steps[at] {
                _ if !reached.insert(at) => {}
                Step::Fork(targets) => pending.extend(targets),
                Step::Look(look, target) if looks(*look, state.previous, next) => pending.push(*target),
                _ => {}
            }
        }
        reached
    }

    fn advance(&self, state: &Matching, c: char) -> Matching {
        let reached = self.reachable(state, Some(c));
        if reached.contains(&0) {
            return Matching { steps: vec![0], previous: None };
        }
        let take = |at: usize| match &self.steps[at] {
            Step::Take(ranges, target) => ranges
                .get(ranges.partition_point(|(_, end)| *end < c))
                .filter(|(start, _)| *start <= c)
                .map(|_| *target),
            _ => None,
        };
        // One character stands for all that look-arounds cannot tell apart.
        let previous = match c {
            '\n' | '\r' => c,
            _ if !regex_syntax::is_word_character(c) => ' ',
            _ if c.is_ascii() => 'a',
            _ => 'é',
        };
        let mut steps: Vec<usize> = reached.into_iter().filter_map(take).collect();
        steps.sort_unstable();
        steps.reverse();
        steps.dedup();
        // In `a.{0,200}b`, only the latest `a` matters. Its step has the most passes left, and the highest number.
        let mut seen = HashSet::new();
        steps.retain(|step| self.repetitions.get(step).is_none_or(|repetition| seen.insert(*repetition)));
        Matching { steps, previous: Some(previous) }
    }

    pub fn matcher(&self) -> Matcher<'_> {
        Matcher(self)
    }
}

fn looks(look: Look, before: Option<char>, after: Option<char>) -> bool {
    let words = |ascii: bool| {
        [before, after]
            .map(|c| c.is_some_and(|c| regex_syntax::is_word_character(c) && (c.is_ascii() || !ascii)))
    };
    let ([was, is], [was_ascii, is_ascii]) = (words(false), words(true));
    let in_crlf = (before, after) == (Some('\r'), Some('\n'));
    match look {
        Look::Start => before.is_none(),
        Look::End => after.is_none(),
        Look::StartLF => matches!(before, None | Some('\n')),
        Look::EndLF => matches!(after, None | Some('\n')),
        Look::StartCRLF => matches!(before, None | Some('\n' | '\r')) && !in_crlf,
        Look::EndCRLF => matches!(after, None | Some('\n' | '\r')) && !in_crlf,
        Look::WordAscii => was_ascii != is_ascii,
        Look::WordAsciiNegate => was_ascii == is_ascii,
        Look::WordUnicode => was != is,
        Look::WordUnicodeNegate => was == is,
        Look::WordStartAscii => !was_ascii && is_ascii,
        Look::WordEndAscii => was_ascii && !is_ascii,
        Look::WordStartUnicode => !was && is,
        Look::WordEndUnicode => was && !is,
        Look::WordStartHalfAscii => !was_ascii,
        Look::WordEndHalfAscii => !is_ascii,
        Look::WordStartHalfUnicode => !was,
        Look::WordEndHalfUnicode => !is,
    }
}

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Matching {
    steps: Vec<usize>,
    previous: Option<char>,
}

/// The deterministic automaton, as far as it has been needed.
#[derive(Default)]
struct Learned {
    states: Vec<Matching>,
    numbers: HashMap<Matching, u16>,
    /// Where each ASCII character leads from each state, in a row that any byte can index. Macros run
    /// unoptimised, where hashing is slow.
    ascii_moves: Vec<[u16; 256]>,
    other_moves: HashMap<(u16, char), u16>,
}

const NOT_LEARNED: u16 = u16::MAX;

impl Learned {
    fn number(&mut self, state: Matching) -> u16 {
        if self.states.len() > MOST_REMEMBERED {
            *self = Self::default();
        }
        *self.numbers.entry(state).or_insert_with_key(|state| {
            self.states.push(state.clone());
            self.ascii_moves.push([NOT_LEARNED; 256]);
            self.states.len() as u16 - 1
        })
    }

    fn learn(&mut self, pattern: &Pattern, from: u16, c: char) -> u16 {
        if let Some(known) = self.other_moves.get(&(from, c)) {
            return *known;
        }
        let before = self.states.len();
        let next = self.number(pattern.advance(&self.states[from as usize], c));
        match self.states.len() < before {
            // All was forgotten, so `from` means nothing now.
            true => {}
            false if c.is_ascii() => self.ascii_moves[from as usize][c as usize] = next,
            false => _ = self.other_moves.insert((from, c), next),
        }
        next
    }
}

pub(super) struct Matcher<'p>(&'p Pattern);

impl Scanner for Matcher<'_> {
    type State = Matching;

    fn feed(&mut self, state: &Matching, text: &str) -> Matching {
        let learned = &mut *self.0.learned.borrow_mut();
        let (mut at, bytes, mut read) = (learned.number(state.clone()), text.as_bytes(), 0);
        let length = bytes.len();
        loop {
            // This loop makes no calls, since unoptimised ones would cost many times its work.
            let moves = learned.ascii_moves.as_slice();
            while read < length {
                let next = moves[at as usize][bytes[read] as usize];
                if next == NOT_LEARNED {
                    break;
                }
                at = next;
                read += 1;
            }
            let Some(c) = text[read..].chars().next() else { return learned.states[at as usize].clone() };
            at = learned.learn(self.0, at, c);
            read += c.len_utf8();
        }
    }
}

impl Search for Matcher<'_> {
    fn found(&mut self, state: &Matching) -> bool {
        self.0.reachable(state, None).contains(&0)
    }
}
