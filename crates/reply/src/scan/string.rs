//! One string, read in as many goes as it takes to arrive.

use super::tape::{Tape, TokenKind};
use crate::error::{RepairKind, RepairSet};

/// Each way to open a string, with its end. The longer come first.
const QUOTES: [(&str, &str); 7] =
    [("\"\"\"", "\"\"\""), ("'''", "'''"), ("\"", "\""), ("'", "'"), ("`", "`"), ("“", "”"), ("‘", "’")];

#[derive(Debug)]
pub(super) struct OpenString {
    closer: &'static str,
    /// Whether its first closing quote ends it, whatever follows.
    is_plain: bool,
    /// Whether it cannot go on past its line, since it may be a quotation in prose, or the next line starts with `>`.
    is_tentative: bool,
    /// How far the reply has been read.
    pub at: usize,
    /// The start of what has not been copied to the tape's `decoded`.
    copied: usize,
    /// Where its text starts in `decoded`, once it has an escape.
    decoded: Option<usize>,
    /// Where an unescaped quotation has begun inside it.
    quotation: Option<usize>,
    has_escape: bool,
    has_stray_backslash: bool,
    is_unclear: bool,
}

pub(super) enum Progress {
    Closed,
    /// More of the reply is needed.
    Waiting,
    Broken,
}

/// The quote that `rest` starts with, and its end.
pub(super) fn opening(rest: &str) -> Option<(&'static str, &'static str)> {
    QUOTES.into_iter().find(|(opener, _)| starts_with(rest, opener))
}

/// Whether a quote with `next` straight after it ends a value, whatever follows that.
#[inline]
pub(super) fn ends_value(next: u8) -> bool {
    matches!(next, b',' | b'}' | b']' | b'\n')
}

/// For the few bytes of a quote, this is much quicker than a call to compare memory.
#[inline]
fn starts_with(text: &str, quote: &str) -> bool {
    text.len() >= quote.len() && text.bytes().zip(quote.bytes()).all(|(a, b)| a == b)
}

/// How many bytes of `source`, from `start`, come before a `quote`, a backslash, a control character or the end.
///
/// It tests eight at once. Subtracting `n` from each byte of a word sets the top bit of the first that
/// is below `n`, and a byte that equals another is below 1 after an exclusive or with it.
#[inline]
pub(super) fn plain_run(source: &[u8], start: usize, quote: u8) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let below = |word: u64, n: u64| word.wrapping_sub(ONES * n) & !word & (ONES << 7);
    let mut at = start;
    loop {
        let word = word_at(source, at);
        let found = below(word, 0x20)
            | below(word ^ (ONES * u64::from(quote)), 1)
            | below(word ^ (ONES * u64::from(b'\\')), 1);
        if found != 0 {
            return at - start + found.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
}

/// The eight bytes from `at`, with the first lowest, and zeros past the end.
#[inline]
fn word_at(source: &[u8], at: usize) -> u64 {
    let rest = &source[at..];
    match (rest.first_chunk(), source.last_chunk()) {
        (Some(word), _) => u64::from_le_bytes(*word),
        (None, Some(last)) => u64::from_le_bytes(*last).unbounded_shr(8 * (8 - rest.len() as u32)),
        (None, None) => rest.iter().rev().fold(0, |word, byte| word << 8 | u64::from(*byte)),
    }
}

impl OpenString {
    pub fn new(start: usize, closer: &'static str, is_key: bool, is_tentative: bool) -> Self {
        Self {
            closer,
            is_plain: is_key || is_tentative || closer == "`",
            is_tentative,
            at: start,
            copied: start,
            decoded: None,
            quotation: None,
            has_escape: false,
            has_stray_backslash: false,
            is_unclear: false,
        }
    }

    /// Its text so far.
    #[inline]
    pub fn text<'t>(&self, source: &'t str, tape: &'t Tape) -> &'t str {
        self.decoded.map_or_else(|| &source[self.copied..self.at], |start| &tape.decoded[start..])
    }

    /// A string that a chunk divides is mostly plain, and then needs none of `read_in_full`.
    #[inline]
    pub fn read(&mut self, source: &str, is_end: bool, tape: &mut Tape, repairs: &mut RepairSet) -> Progress {
        if self.closer == "\"" && self.decoded.is_none() {
            self.at += plain_run(source.as_bytes(), self.at, b'"');
            match &source.as_bytes()[self.at..] {
                [] => return Progress::Waiting,
                [b'"', after @ ..] if self.surely_ends(after) => {
                    tape.push(TokenKind::Text, self.copied, self.at);
                    self.at += 1;
                    return Progress::Closed;
                }
                _ => {}
            }
        }
        self.read_in_full(source, is_end, tape, repairs)
    }

    /// Whether a closing quote with `after` behind it ends the string, whatever is still to come.
    #[inline]
    fn surely_ends(&self, after: &[u8]) -> bool {
        self.is_plain || (self.quotation.is_none() && after.first().copied().is_some_and(ends_value))
    }

    #[inline(never)]
    fn read_in_full(
        &mut self,
        source: &str,
        is_end: bool,
        tape: &mut Tape,
        repairs: &mut RepairSet,
    ) -> Progress {
        let bytes = source.as_bytes();
        let progress = loop {
            self.at += plain_run(bytes, self.at, self.closer.as_bytes()[0]);
            let rest = &source[self.at..];
            let Some(next) = rest.chars().next() else { break Progress::Waiting };
            if next == '\\' {
                if self.escape(source, tape, repairs).is_none() {
                    break Progress::Waiting;
                }
            } else if starts_with(rest, self.closer) {
                match self.quote(source, is_end) {
                    Some(progress) => break progress,
                    None => {
                        repairs.add(RepairKind::InnerQuote);
                        self.at += self.closer.len();
                    }
                }
            } else if self.closer.starts_with(rest) {
                break Progress::Waiting;
            } else if next == '\n' && self.is_tentative {
                break Progress::Broken;
            } else {
                if next < ' ' {
                    repairs.add(RepairKind::RawControl);
                }
                self.at += next.len_utf8();
            }
        };
        if self.decoded.is_some() {
            self.copy(source, tape);
        }
        if matches!(progress, Progress::Closed) {
            // In `C:\Users\new`, nothing tells whether `\n` is a line break.
            let is_foreign =
                || ["\\u{", "\\U000"].iter().any(|escape| self.text(source, tape).contains(escape));
            let is_unclear =
                self.is_unclear || (self.has_stray_backslash && (self.has_escape || is_foreign()));
            match self.decoded {
                Some(start) => tape.push(
                    if is_unclear { TokenKind::Unclear } else { TokenKind::Decoded },
                    start,
                    tape.decoded.len(),
                ),
                None => tape.push(TokenKind::Text, self.copied, self.at),
            }
            self.at += self.closer.len();
        }
        progress
    }

    fn copy(&mut self, source: &str, tape: &mut Tape) {
        self.decoded.get_or_insert(tape.decoded.len());
        tape.decoded.push_str(&source[self.copied..self.at]);
        self.copied = self.at;
    }

    /// Reads the escape at `at`, unless it is not all there yet.
    fn escape(&mut self, source: &str, tape: &mut Tape, repairs: &mut RepairSet) -> Option<()> {
        let rest = &source[self.at + 1..];
        let letter = rest.chars().next()?;
        let known = match letter {
            '"' | '/' | '\\' => Some((letter, 1)),
            'n' => Some(('\n', 1)),
            't' => Some(('\t', 1)),
            'r' => Some(('\r', 1)),
            'b' => Some(('\u{8}', 1)),
            'f' => Some(('\u{C}', 1)),
            'u' => self.unicode(rest.as_bytes())?,
            _ if letter == '\'' || self.closer.starts_with(letter) => {
                repairs.add(RepairKind::Quotes);
                Some((letter, letter.len_utf8()))
            }
            _ => None,
        };
        self.has_escape |= known.is_some() && matches!(letter, '\\' | 'n' | 't' | 'r' | 'b' | 'f' | 'u');
        if known.is_none() {
            self.has_stray_backslash = true;
            // Python's `\x41` and a line's continuation are escapes in other languages.
            self.is_unclear |= letter == '\n' || (letter == 'x' && self.closer != "\"");
            repairs.add(RepairKind::Backslash);
        }
        let (character, length) = known.unwrap_or(('\\', 0));
        self.copy(source, tape);
        tape.decoded.push(character);
        self.at += 1 + length;
        self.copied = self.at;
        Some(())
    }

    /// The character of the `\u` escape in `rest`, and its length. The outer `None` asks for more.
    fn unicode(&mut self, rest: &[u8]) -> Option<Option<(char, usize)>> {
        let unit = |from: usize, prefix: &[u8]| -> Option<Option<u16>> {
            let mut unit = 0;
            for at in 0..prefix.len() + 4 {
                let byte = *rest.get(from + at)?;
                match (prefix.get(at), char::from(byte).to_digit(16)) {
                    (Some(wanted), _) if *wanted == byte => {}
                    (None, Some(digit)) => unit = unit << 4 | digit as u16,
                    _ => return Some(None),
                }
            }
            Some(Some(unit))
        };
        let Some(first) = unit(0, b"u")? else { return Some(None) };
        let second = if (0xD800..0xDC00).contains(&first) { unit(5, b"\\u")? } else { None };
        let character = char::decode_utf16([first].into_iter().chain(second)).next().and_then(Result::ok);
        self.is_unclear |= character.is_none();
        Some(Some(character.map_or((char::REPLACEMENT_CHARACTER, 5), |character| {
            (character, if second.is_some() { 11 } else { 5 })
        })))
    }

    /// What the closing quote at `at` does, which is nothing if it is part of the text.
    ///
    /// It ends the string if what follows could follow a value. Otherwise it opens a quotation inside
    /// the string, which the next one ends, and whose quotes must hug its words. Where the text could also
    /// be read as two values, as in `"a" or "b"` or `"a "b", "c" d"`, the string is broken.
    fn quote(&mut self, source: &str, is_end: bool) -> Option<Progress> {
        let after = &source[self.at + self.closer.len()..];
        if self.surely_ends(after.as_bytes()) {
            return Some(Progress::Closed);
        }
        let next = after.trim_ascii_start();
        let beyond_comma =
            next.strip_prefix([',', '，']).filter(|_| self.quotation.is_some()).map(str::trim_ascii_start);
        if !is_end && (next.is_empty() || beyond_comma == Some("")) {
            return Some(Progress::Waiting);
        }
        let gap = &after[..after.len() - next.len()];
        let is_quote = |text: &str| text.starts_with(['"', '\'', '“', '‘']);
        if next.starts_with([':', '：']) || beyond_comma.is_some_and(is_quote) {
            return Some(Progress::Broken);
        }
        let before = &source[..self.at];
        let is_apostrophe = self.closer != "\"" && before.ends_with(char::is_alphanumeric);
        if let Some(start) = self.quotation {
            self.quotation.take_if(|_| !(is_apostrophe && after.starts_with(char::is_alphanumeric)));
            let has_words = !before.ends_with(char::is_whitespace)
                && before[start..].rfind(char::is_alphanumeric).is_some();
            return (!has_words).then_some(Progress::Broken);
        }
        let is_spaced =
            !gap.is_empty() && (next.starts_with(self.closer) || next.starts_with(['/', '#', '“']));
        if next.is_empty() || next.starts_with([',', '，', '}', ']']) || gap.contains('\n') || is_spaced {
            return Some(Progress::Closed);
        }
        if is_apostrophe {
            return None;
        }
        self.quotation = Some(self.at);
        (!gap.is_empty() || before.ends_with(char::is_alphanumeric)).then_some(Progress::Broken)
    }
}
