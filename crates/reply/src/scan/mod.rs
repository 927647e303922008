//! Finds every bracketed value in a reply, outside its reasoning.
//!
//! Each byte is read once: after a value, whole or broken, the search goes on from where it ended. So
//! stray brackets cost no more than other text, and nothing inside a value is taken for another.

mod ending;
mod reader;
mod string;
pub(crate) mod tape;

use prompt_core::message::{BARE_REASONING, REASONING_TAGS, follows_bare_opener};

pub(crate) use self::ending::Ending;
use self::reader::Reader;
use self::tape::Tape;
use crate::error::RepairSet;
use crate::position::{Lead, lead_of};

/// The languages of a fence that may hold the answer anywhere inside it.
const DATA_LANGUAGES: [&str; 8] = ["", "json", "jsonc", "json5", "jsonl", "text", "txt", "plaintext"];

/// A value that may be the answer. Prose can have one every few bytes, so it is kept small.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate {
    root: u32,
    start: u32,
    end: u32,
    pub ending: Ending,
    pub repairs: RepairSet,
    pub lead: Lead,
}

impl Candidate {
    /// Whether nothing before it makes it a part of a sentence.
    pub fn is_set_apart(&self) -> bool {
        self.lead != Lead::Sentence
    }

    /// Its first token.
    pub fn root(&self) -> usize {
        self.root as usize
    }

    pub fn start(&self) -> usize {
        self.start as usize
    }

    pub fn end(&self) -> usize {
        self.end as usize
    }
}

#[derive(Debug, Default)]
pub(crate) struct Scanner {
    pub tape: Tape,
    pub candidates: Vec<Candidate>,
    /// The value being read.
    pub open: Option<(Candidate, Reader)>,
    /// Where the last reasoning ended.
    pub after_reasoning: usize,
    pub is_too_deep: bool,
    /// The tag that ends the reasoning being read.
    pub reasoning: Option<&'static str>,
    at: usize,
    fence: Option<Fence>,
    /// Whether it is settled if the reply starts with reasoning that has no tags.
    is_past_start: bool,
    /// The length that the reply must reach before it is worth another look.
    wanted_length: usize,
}

#[derive(Clone, Copy, Debug)]
struct Fence {
    body: usize,
    /// In another language, only a value at the very start can be the answer.
    is_code: bool,
    /// Whether that start is past, as it is at once in a fence of reasoning.
    has_bracket: bool,
}

impl Scanner {
    /// Makes room for the tokens in what is left of a reply of `length` bytes, so that the tape is seldom moved.
    pub fn reserve(&mut self, length: usize) {
        const BYTES_PER_TOKEN: usize = 3;
        self.tape.tokens.reserve(length.saturating_sub(self.position()) / BYTES_PER_TOKEN);
    }

    /// How far the reply has been read.
    #[inline]
    fn position(&self) -> usize {
        self.open.as_ref().map_or(self.at, |(_, reader)| reader.position())
    }

    /// Reads on in `source`, which is the whole reply so far.
    #[inline]
    pub fn advance(&mut self, source: &str, is_end: bool) {
        if source.len() < self.wanted_length && !is_end {
            return;
        }
        self.is_past_start = self.is_past_start || self.bare_reasoning(source, is_end);
        while self.is_past_start && !self.is_too_deep && self.step(source, is_end).is_some() {}
        // A long word or comment is read from its start each time, so wait until it is half as long again.
        let unread = source.len() - self.position();
        self.wanted_length = if unread > 256 { source.len() + unread / 2 } else { 0 };
    }

    /// Passes reasoning whose markers were stripped. Returns `false` if more of the reply is needed to tell.
    #[cold]
    fn bare_reasoning(&mut self, source: &str, is_end: bool) -> bool {
        let ((open, close), start) = (BARE_REASONING, source.trim_start());
        let Some(rest) = start.strip_prefix(open) else { return is_end || !open.starts_with(start) };
        match rest.split_once(close) {
            Some((_, answer)) => self.after_reasoning = source.len() - answer.len(),
            None if !is_end => return false,
            None => self.reasoning = rest.bytes().next().is_some_and(follows_bare_opener).then_some(close),
        }
        self.at = self.after_reasoning;
        true
    }

    /// `None` if more of the reply is needed.
    #[inline]
    fn step(&mut self, source: &str, is_end: bool) -> Option<()> {
        if let Some((candidate, reader)) = &mut self.open {
            let ending = reader.read(source, is_end, &mut self.tape)?;
            self.at = reader.position();
            self.is_too_deep = ending == Ending::TooDeep;
            self.candidates.push(Candidate {
                end: self.at as u32,
                ending,
                repairs: reader.repairs,
                ..*candidate
            });
            self.open = None;
            return Some(());
        }
        // The last byte starts `◁`.
        let marks: &[u8] = if self.reasoning.is_some() { b"<[\xE2" } else { b"{[<`\xE2" };
        let found = source.as_bytes()[self.at..].iter().position(|byte| marks.contains(byte));
        self.at = found.map_or(source.len(), |offset| self.at + offset);
        let rest = &source[self.at..];
        let is_undecided = |mark: &str| !is_end && rest.len() < mark.len() && mark.starts_with(rest);
        if found.is_none()
            || is_undecided("```")
            || REASONING_TAGS.iter().any(|(open, close)| is_undecided(open) || is_undecided(close))
        {
            return None;
        }
        if let Some(close) = self.reasoning {
            self.at += if rest.starts_with(close) { close.len() } else { first_length(rest) };
            if rest.starts_with(close) {
                (self.reasoning, self.after_reasoning) = (None, self.at);
            }
        } else if rest.starts_with("```") {
            self.fence(rest, is_end)?;
        } else if self.is_mentioned_tag(source, is_end)? {
            self.at += 1;
        } else if !self.tag(rest) {
            self.bracket(source);
        }
        Some(())
    }

    /// Whether a tag of reasoning stands here in inline code. `None` if that cannot be told yet.
    fn is_mentioned_tag(&self, source: &str, is_end: bool) -> Option<bool> {
        let (before, rest) = source.split_at(self.at);
        let mut tags = REASONING_TAGS.iter().flat_map(|(open, close)| [open, close]);
        match before.ends_with('`').then(|| tags.find_map(|tag| rest.strip_prefix(tag))).flatten() {
            Some("") if !is_end => None,
            after => Some(after.is_some_and(|after| after.starts_with('`'))),
        }
    }

    fn fence(&mut self, rest: &str, is_end: bool) -> Option<()> {
        let after = rest.trim_start_matches('`');
        let language =
            &after[..after.find(|c: char| !c.is_ascii_alphanumeric()).or(is_end.then_some(after.len()))?];
        self.at += rest.len() - after.len() + language.len();
        let is_reasoning = ["think", "thought", "reasoning"].iter().any(|word| language.starts_with(word));
        let is_code = !DATA_LANGUAGES.iter().any(|known| known.eq_ignore_ascii_case(language));
        self.fence = (self.fence.is_none() || !language.is_empty()).then_some(Fence {
            body: self.at,
            is_code,
            has_bracket: is_reasoning,
        });
        Some(())
    }

    /// Passes a tag of reasoning, if `rest` starts with one.
    fn tag(&mut self, rest: &str) -> bool {
        let found =
            REASONING_TAGS.iter().find(|(open, close)| rest.starts_with(open) || rest.starts_with(close));
        let Some((open, close)) = found else { return false };
        if rest.starts_with(open) {
            self.at += open.len();
            self.reasoning = Some(*close).filter(|_| self.fence.is_none_or(|fence| !fence.is_code));
        } else {
            self.at += close.len();
            // Some servers leave out the opening tag, so all before this one was reasoning. `<|end|>` also ends answers.
            if *close != "<|end|>" {
                self.candidates.clear();
                (self.after_reasoning, self.fence) = (self.at, None);
            }
        }
        true
    }

    fn bracket(&mut self, source: &str) {
        let (before, rest) = source.split_at(self.at);
        self.at += first_length(rest);
        if !rest.starts_with(['{', '[']) {
            return;
        }
        let starts_fence = self.fence.as_mut().is_some_and(|fence| {
            !std::mem::replace(&mut fence.has_bracket, true)
                && before[fence.body..].trim_matches(|c: char| c.is_whitespace() || c == '>').is_empty()
        });
        let is_index = rest.starts_with('[')
            && before.ends_with(|c: char| c.is_ascii_alphanumeric() || matches!(c, '!' | '_' | ')' | '&'));
        if !starts_fence && (is_index || self.fence.is_some_and(|fence| fence.is_code)) {
            return;
        }
        let lead = match lead_of(&before[self.after_reasoning.min(before.len())..]) {
            Lead::Quote if self.fence.is_some() => Lead::QuotedFence,
            _ if starts_fence => Lead::Line,
            lead => lead,
        };
        let start = before.len();
        let candidate = Candidate {
            root: self.tape.tokens.len() as u32,
            start: start as u32,
            end: start as u32,
            ending: Ending::CutShort,
            repairs: RepairSet::default(),
            lead,
        };
        self.open = Some((candidate, Reader::new(start, lead)));
    }
}

fn first_length(text: &str) -> usize {
    text.chars().next().map_or(0, char::len_utf8)
}

/// The one value that is all of `text`, and the repairs that it needs.
pub(crate) fn read_whole(text: &str) -> Option<(Tape, RepairSet)> {
    let (mut tape, mut reader) = (Tape::default(), Reader::new(0, Lead::Line));
    let is_closed = reader.read(text, true, &mut tape) == Some(Ending::Closed);
    (is_closed && text[reader.position()..].trim().is_empty()).then_some((tape, reader.repairs))
}
