//! One value in JSON, or something near it. The reader can stop at any byte and go on later, and it
//! decides nothing until it has seen enough, so where chunks divide makes no difference.

use prompt_core::limits::NESTING;

use super::ending::{Ending, Wanted};
use super::string::{OpenString, Progress, ends_value, opening, plain_run};
use super::tape::{Tape, TokenKind};
use crate::error::{RepairKind, RepairSet};
use crate::position::Lead;

#[derive(Debug, Default)]
pub(crate) struct Reader {
    at: usize,
    open: Vec<Container>,
    expect: Expect,
    string: Option<OpenString>,
    /// Whether a line has ended since the last token.
    is_on_new_line: bool,
    /// Whether the bracket stands in a sentence, and no key in quotes has yet shown it to be JSON.
    is_tentative: bool,
    /// Whether it is in a Markdown quote, so that each of its lines starts with `>`.
    is_quoted: bool,
    pub repairs: RepairSet,
}

#[derive(Clone, Copy, Debug)]
struct Container {
    token: usize,
    is_object: bool,
    is_doubled: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Expect {
    /// A key or an item, or the closing bracket.
    First,
    /// The same, after a comma.
    Next,
    Colon,
    #[default]
    Value,
    /// A comma or the closing bracket.
    Separator,
}

/// Why the reader stops: the value has ended, or with `None`, more of the reply is needed.
type Pause = Option<Ending>;

/// The bytes that end a word, and the first byte of full-width punctuation, which may.
static ENDS_WORD: [bool; 256] = {
    let (mut table, ends, mut at) = ([false; 256], b" \t\r\n,:[]{}\"`<\xEF", 0);
    while at < ends.len() {
        table[ends[at] as usize] = true;
        at += 1;
    }
    table
};

impl Reader {
    pub fn new(at: usize, lead: Lead) -> Self {
        let (is_tentative, is_quoted) =
            (lead == Lead::Sentence, matches!(lead, Lead::Quote | Lead::QuotedFence));
        Self { at, is_tentative, is_quoted, ..Self::default() }
    }

    /// How far the reply has been read.
    #[inline]
    pub fn position(&self) -> usize {
        self.string.as_ref().map_or(self.at, |string| string.at)
    }

    /// The text so far of the string being read.
    #[inline]
    pub fn open_text<'t>(&self, source: &'t str, tape: &'t Tape) -> Option<&'t str> {
        self.string.as_ref().map(|string| string.text(source, tape))
    }

    /// Reads on in `source`, which `is_end` if no more will come.
    pub fn read(&mut self, source: &str, is_end: bool, tape: &mut Tape) -> Pause {
        let pause = loop {
            if let Err(pause) = self.step(source, is_end, tape) {
                break pause;
            }
        };
        let is_whole = self.expect == Expect::Separator && self.string.is_none() && self.at == source.len();
        let ending =
            pause.or(is_end.then_some(if is_whole { Ending::LacksBrackets } else { Ending::CutShort }))?;
        while !self.open.is_empty() {
            self.close(tape);
        }
        Some(ending)
    }

    #[inline]
    fn step(&mut self, source: &str, is_end: bool, tape: &mut Tape) -> Result<(), Pause> {
        if self.string.is_some() {
            return self.read_string(source, is_end, tape);
        }
        let byte = *source.as_bytes().get(self.at).ok_or(None)?;
        let is_object = self.open.last().is_some_and(|container| container.is_object);
        match (byte, self.expect) {
            (b' ' | b'\t' | b'\r', _) => self.at += 1,
            (0xC2, _) if source[self.at..].starts_with('\u{A0}') => self.at += 2,
            (b'\n', _) => (self.at, self.is_on_new_line) = (self.at + 1, true),
            (b',', Expect::Separator) => self.pass_mark(source, Expect::Next),
            (b':', Expect::Colon) => {
                self.is_tentative &= tape.tokens.last().is_some_and(|key| key.kind == TokenKind::Word);
                self.pass_mark(source, Expect::Value);
            }
            (b'>', _) if self.is_quoted && self.is_on_new_line => self.at += 1,
            (0xEF, Expect::Colon) if source[self.at..].starts_with('：') => {
                self.pass_wide_mark(Expect::Value)
            }
            // In `[1，200]` it could part the digits of one number.
            (0xEF, Expect::Separator)
                if source[self.at..].starts_with('，')
                    && (is_object || source[..self.at].ends_with(['"', '}', ']'])) =>
            {
                self.pass_wide_mark(Expect::Next)
            }
            (b'/' | b'#', _) if !self.is_tentative => return self.comment(source),
            (b'}' | b']', Expect::First | Expect::Next | Expect::Separator)
                if is_object == (byte == b'}') =>
            {
                return self.closer(source, tape);
            }
            // `REPLY_FORMAT` marks an optional key so.
            (b'?', Expect::Colon) => {
                self.repairs.add(RepairKind::QuestionMark);
                self.at += 1;
            }
            (_, Expect::Colon) => return Err(Some(Ending::Broken(Wanted::Colon))),
            // A fence, a closing tag or a stop token.
            (b'`' | b'<', Expect::Separator) => return self.end_mark(source, is_end),
            (_, Expect::Separator) => return self.missing_comma(source, is_object),
            (b'{', Expect::First) if is_object && source[..self.at].ends_with('{') => return self.doubled(),
            (b'{' | b'[', Expect::First | Expect::Next) if is_object => {
                return Err(Some(Ending::Broken(Wanted::Key)));
            }
            (b'{' | b'[', _) => return self.opener(byte == b'{', tape),
            (b'"', _) if self.plain_strings(source.as_bytes(), is_object, tape) => {}
            _ => return self.scalar(source, is_end, is_object && self.expect != Expect::Value, tape),
        }
        Ok(())
    }

    /// Passes a comma or a colon, and the space that nearly always follows.
    #[inline]
    fn pass_mark(&mut self, source: &str, expect: Expect) {
        self.at += 1 + usize::from(source.as_bytes().get(self.at + 1) == Some(&b' '));
        self.expect = expect;
    }

    fn pass_wide_mark(&mut self, expect: Expect) {
        self.repairs.add(RepairKind::FullWidth);
        (self.at, self.expect) = (self.at + '，'.len_utf8(), expect);
    }

    /// A short cut for most keys and values: strings with no escape, each followed at once by punctuation.
    /// It reads as many as come in a row, begins one that is not so, and says whether it has moved on.
    #[inline]
    fn plain_strings(&mut self, source: &[u8], is_object: bool, tape: &mut Tape) -> bool {
        let (mut at, mut expect) = (self.at, self.expect);
        while !self.open.is_empty() && source.get(at) == Some(&b'"') {
            let (length, is_key) = (plain_run(source, at + 1, b'"'), is_object && expect != Expect::Value);
            expect = match source[at + 1 + length..] {
                [b'"', b':', ..] if is_key => Expect::Value,
                [b'"', b',', ..] if !is_key => Expect::Next,
                [b'"', mark, ..] if !is_key && ends_value(mark) => Expect::Separator,
                // It may be a triple quote.
                _ if length == 0 => break,
                _ => {
                    (self.at, self.is_on_new_line) = (at, false);
                    self.open_string(1, "\"", is_key).at += length;
                    return true;
                }
            };
            tape.push(TokenKind::Text, at + 1, at + 1 + length);
            self.is_tentative &= !is_key;
            at += length + 2;
            if expect == Expect::Separator {
                break;
            }
            at += 1;
            if source.get(at) == Some(&b' ') {
                at += 1;
            }
        }
        let has_read = at > self.at;
        self.is_on_new_line &= !has_read;
        (self.at, self.expect) = (at, expect);
        has_read
    }

    #[inline]
    fn scalar(&mut self, source: &str, is_end: bool, is_key: bool, tape: &mut Tape) -> Result<(), Pause> {
        let rest = &source.as_bytes()[self.at..];
        if !rest[0].is_ascii_alphanumeric()
            && let Some((opener, closer)) = opening(&source[self.at..])
        {
            // It may yet be a triple quote.
            if rest.len() < 3 && !is_end && rest.iter().all(|byte| *byte == rest[0]) {
                return Err(None);
            }
            if opener != "\"" {
                self.repairs.add(RepairKind::Quotes);
            }
            self.open_string(opener.len(), closer, is_key);
            return Ok(());
        }
        let word_from = |from: usize| {
            from + rest[from..].iter().take_while(|byte| !ENDS_WORD[usize::from(**byte)]).count()
        };
        let mut length = word_from(0);
        while rest.get(length) == Some(&0xEF) && !source[self.at + length..].starts_with(['：', '，']) {
            length = word_from(length + 1);
        }
        if length == rest.len() && !is_end {
            return Err(None);
        }
        if length == 0 {
            return Err(Some(Ending::Broken(if is_key { Wanted::Key } else { Wanted::Value })));
        }
        tape.push(TokenKind::Word, self.at, self.at + length);
        self.at += length;
        // `{"a": 1, ...}` is read to its end, so that it can be told from a broken answer.
        let is_ellipsis = is_key && matches!(&source[self.at - length..self.at], "..." | "…");
        if is_ellipsis {
            tape.push(TokenKind::Word, self.at - length, self.at);
        } else if is_key {
            self.repairs.add(RepairKind::Unquoted);
        }
        self.after(is_key && !is_ellipsis)
    }

    /// Begins the string whose opening quote, of `length` bytes, is next.
    #[inline]
    fn open_string(&mut self, length: usize, closer: &'static str, is_key: bool) -> &mut OpenString {
        self.expect = if is_key { Expect::Colon } else { Expect::Value };
        self.string.insert(OpenString::new(
            self.at + length,
            closer,
            is_key,
            self.is_tentative || self.is_quoted,
        ))
    }

    #[inline]
    fn read_string(&mut self, source: &str, is_end: bool, tape: &mut Tape) -> Result<(), Pause> {
        let Some(string) = &mut self.string else { return Ok(()) };
        match string.read(source, is_end, tape, &mut self.repairs) {
            Progress::Waiting => Err(None),
            Progress::Broken => Err(Some(Ending::Broken(Wanted::Backslash))),
            Progress::Closed => {
                self.at = string.at;
                self.string = None;
                self.after(self.expect == Expect::Colon)
            }
        }
    }

    /// Moves on from a key or a value.
    #[inline]
    fn after(&mut self, is_key: bool) -> Result<(), Pause> {
        self.expect = if is_key { Expect::Colon } else { Expect::Separator };
        self.is_on_new_line = false;
        if self.open.is_empty() { Err(Some(Ending::Closed)) } else { Ok(()) }
    }

    fn opener(&mut self, is_object: bool, tape: &mut Tape) -> Result<(), Pause> {
        if self.open.len() >= NESTING {
            return Err(Some(Ending::TooDeep));
        }
        self.open.push(Container { token: tape.tokens.len(), is_object, is_doubled: false });
        tape.push(if is_object { TokenKind::Object } else { TokenKind::List }, self.at, 0);
        (self.at, self.expect) = (self.at + 1, Expect::First);
        Ok(())
    }

    fn doubled(&mut self) -> Result<(), Pause> {
        let container = self
            .open
            .last_mut()
            .filter(|container| !container.is_doubled)
            .ok_or(Some(Ending::Broken(Wanted::Key)))?;
        container.is_doubled = true;
        self.repairs.add(RepairKind::DoubledBraces);
        self.at += 1;
        Ok(())
    }

    #[inline]
    fn closer(&mut self, source: &str, tape: &mut Tape) -> Result<(), Pause> {
        if self.open.last().is_some_and(|container| container.is_doubled) {
            if *source.as_bytes().get(self.at + 1).ok_or(None)? != b'}' {
                return Err(Some(Ending::Broken(Wanted::DoubledBrace)));
            }
            self.at += 1;
        }
        if self.expect == Expect::Next {
            self.repairs.add(RepairKind::TrailingComma);
        }
        self.at += 1;
        self.close(tape);
        self.after(false)
    }

    fn close(&mut self, tape: &mut Tape) {
        if let Some(container) = self.open.pop() {
            tape.tokens[container.token].end = tape.tokens.len() as u32;
        }
    }

    fn comment(&mut self, source: &str) -> Result<(), Pause> {
        let rest = &source[self.at..];
        let length = match rest.as_bytes() {
            [b'#', ..] | [b'/', b'/', ..] => rest.find('\n'),
            [b'/', b'*', ..] => rest[2..].find("*/").map(|at| at + 4),
            [b'/'] => None,
            _ => return Err(Some(Ending::Broken(Wanted::Value))),
        };
        let comment = &rest[..length.ok_or(None)?];
        // As in `[1, 2, /* ... */]`, it stands for what was left out.
        let words = comment.trim_start_matches(['/', '*', '#', ' ']);
        if words.starts_with('…') || words.starts_with("...") {
            return Err(Some(Ending::Broken(Wanted::LeftOut)));
        }
        self.at += comment.len();
        self.repairs.add(RepairKind::Comment);
        Ok(())
    }

    fn end_mark(&self, source: &str, is_end: bool) -> Result<(), Pause> {
        let rest = &source[self.at..];
        if rest.len() < 3 && !is_end {
            return Err(None);
        }
        let is_mark = ["```", "</", "<|"].iter().any(|mark| rest.starts_with(mark));
        Err(Some(if is_mark { Ending::LacksBrackets } else { Ending::Broken(Wanted::Comma) }))
    }

    /// A comma may be missing at the end of a line, or before a quote or a brace. In `[1 200]` it may not.
    fn missing_comma(&mut self, source: &str, is_object: bool) -> Result<(), Pause> {
        let rest = &source[self.at..];
        let is_apart = self.is_on_new_line
            || rest.starts_with(['"', '\''])
            || (rest.starts_with('{') && source[..self.at].trim_end().ends_with('}'));
        if !is_apart || rest.starts_with(['}', ']', ':']) {
            return Err(Some(Ending::Broken(if is_object {
                Wanted::CommaOrBrace
            } else {
                Wanted::CommaOrBracket
            })));
        }
        self.repairs.add(RepairKind::MissingComma);
        self.expect = Expect::Next;
        Ok(())
    }
}
