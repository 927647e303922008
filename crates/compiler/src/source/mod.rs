//! The text of every file read, and positions in it.

pub(crate) mod encoding;
pub(crate) mod files;
pub(crate) mod paths;

use std::cell::OnceCell;
use std::ops::Range;
use std::sync::Arc;

/// A position in a file, with the line around it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// Relative to the set.
    pub file: String,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    /// The bytes that it covers in the file's text, as [`decode`](crate::decode) gives that.
    pub range: Range<usize>,
    pub(crate) excerpt: String,
    pub(crate) highlight: Range<usize>,
}

impl Place {
    /// The file's path, where the set is the folder `base`.
    pub fn path(&self, base: &str) -> String {
        paths::join(base, &self.file)
    }
}

/// Some bytes of a file's text, as [`decode`](crate::decode) gives that.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Region {
    /// Relative to the set.
    pub file: Arc<str>,
    /// It is `0..0` for the file as a whole.
    pub range: Range<usize>,
}

/// A range of bytes in one source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Span {
    pub file: u32,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// The span of `range` in the same source.
    pub fn at(self, range: Range<usize>) -> Self {
        Self { file: self.file, start: range.start as u32, end: range.end as u32 }
    }

    /// The span of `range`, counted from this span's start.
    pub fn part(self, range: Range<usize>) -> Self {
        self.at(self.start as usize + range.start..self.start as usize + range.end)
    }

    pub fn to(self, last: Self) -> Self {
        Self { end: last.end.max(self.end), ..self }
    }

    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

struct Source {
    path: Arc<str>,
    text: Arc<str>,
    /// For the content of a YAML or TOML string: where that string stands in its file.
    within: Option<Span>,
    /// For each byte of such content, its offset in the file.
    alignment: OnceCell<Vec<u32>>,
    index: OnceCell<Index>,
}

/// Finds a line and column without rereading the file, however long its lines.
struct Index {
    line_starts: Vec<usize>,
    chars_before_block: Vec<usize>,
}

const BLOCK: usize = 256;
/// Bytes shown either side of a position in a very long line.
const CONTEXT: usize = 120;

/// Where block `number` starts, which is never inside a character.
fn block_start(text: &str, number: usize) -> usize {
    (0..=number * BLOCK).rfind(|at| text.is_char_boundary(*at)).unwrap_or(0)
}

impl Index {
    fn new(text: &str) -> Self {
        let line_starts = [0].into_iter().chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        let mut chars_before_block = vec![0];
        for number in 0..text.len() / BLOCK {
            let block = &text[block_start(text, number)..block_start(text, number + 1)];
            chars_before_block.push(chars_before_block[number] + block.chars().count());
        }
        Self { line_starts, chars_before_block }
    }

    fn chars_before(&self, text: &str, at: usize) -> usize {
        self.chars_before_block[at / BLOCK] + text[block_start(text, at / BLOCK)..at].chars().count()
    }
}

#[derive(Default)]
pub(crate) struct Sources(Vec<Source>);

impl Sources {
    /// Adds a file, and returns the span of all of it.
    pub fn add(&mut self, path: &str, text: Arc<str>) -> Span {
        let span = Span { file: self.0.len() as u32, start: 0, end: text.len() as u32 };
        self.0.push(Source {
            path: path.into(),
            text,
            within: None,
            alignment: OnceCell::new(),
            index: OnceCell::new(),
        });
        span
    }

    /// Adds the content of the string at `within`, so that positions in it lead back to the file.
    pub fn embed(&mut self, text: &str, within: Span) -> Span {
        let path = self.path(within).to_owned();
        let span = self.add(&path, text.into());
        self.0[span.file as usize].within = Some(within);
        span
    }

    pub fn path(&self, span: Span) -> &str {
        &self.0[span.file as usize].path
    }

    /// The whole text of the source that `span` is in.
    pub fn whole(&self, span: Span) -> Arc<str> {
        self.0[span.file as usize].text.clone()
    }

    pub fn text(&self, span: Span) -> &str {
        self.0[span.file as usize].text.get(span.range()).unwrap_or_default()
    }

    /// `span` in its file, where it is in the content of a string.
    fn in_file(&self, span: Span) -> Span {
        let source = &self.0[span.file as usize];
        let Some(within) = source.within else { return span };
        let offsets = source.alignment.get_or_init(|| align(&source.text, self.text(within)));
        let map = |at: u32| offsets.get(at as usize).map_or(within.end, |offset| within.start + offset);
        let end = map(span.end.saturating_sub(1).max(span.start)) + 1;
        self.in_file(Span { file: within.file, start: map(span.start), end })
    }

    pub fn region(&self, span: Span) -> Region {
        let span = self.in_file(span);
        let source = &self.0[span.file as usize];
        let boundary = |at: u32| {
            (at as usize..source.text.len())
                .find(|at| source.text.is_char_boundary(*at))
                .unwrap_or(source.text.len())
        };
        Region { file: source.path.clone(), range: boundary(span.start)..boundary(span.end.max(span.start)) }
    }

    /// The part of `span` that is `word`, which is searched for from the end if `is_last`.
    pub fn narrowed(&self, span: Span, word: &str, is_last: bool) -> Span {
        let found = if is_last { self.text(span).rfind(word) } else { self.text(span).find(word) };
        found.map_or(span, |at| span.part(at..at + word.len()))
    }

    /// `file:line:column`.
    pub fn position(&self, span: Span) -> String {
        let place = self.place(span);
        format!("{}:{}:{}", place.file, place.line, place.column)
    }

    pub fn place(&self, span: Span) -> Place {
        let span = self.in_file(span);
        let source = &self.0[span.file as usize];
        let text = &*source.text;
        let boundary =
            |at: usize| (0..=at.min(text.len())).rev().find(|at| text.is_char_boundary(*at)).unwrap_or(0);
        let index = source.index.get_or_init(|| Index::new(text));
        let start = boundary(span.start as usize);
        let line = index.line_starts.partition_point(|at| *at <= start);
        let line_start = index.line_starts[line - 1];
        let line_end = index.line_starts.get(line).map_or(text.len(), |next| next - 1);
        let from = boundary(start.saturating_sub(CONTEXT)).max(line_start);
        let to = boundary(start + CONTEXT).min(line_end);
        let lead = if from > line_start { "…" } else { "" };
        let shift = |at: usize| at - from + lead.len();
        if span.end == 0 {
            // The file as a whole, where no line would help.
            return Place {
                file: source.path.to_string(),
                line,
                column: 1,
                range: 0..0,
                excerpt: String::new(),
                highlight: 0..0,
            };
        }
        Place {
            file: source.path.to_string(),
            line,
            column: index.chars_before(text, start) - index.chars_before(text, line_start) + 1,
            range: start..boundary(span.end as usize).max(start),
            excerpt: format!("{lead}{}{}", &text[from..to], if to < line_end { "…" } else { "" }),
            highlight: shift(start)..shift(boundary(span.end as usize).clamp(start, to)),
        }
    }
}

/// Pairs each byte of a string's content with its offset in the string as written.
fn align(content: &str, written: &str) -> Vec<u32> {
    let mut offsets = Vec::with_capacity(content.len());
    let mut at = 0;
    for wanted in content.chars() {
        // Quotes, folding and indentation change only whitespace, or add characters of their own.
        if !wanted.is_whitespace() {
            let is_escape =
                |at: usize| ["\\u", "\\U", "\\x"].iter().any(|escape| written[at..].starts_with(escape));
            let found = written[at..]
                .char_indices()
                .find(|(skip, c)| *c == wanted || (!wanted.is_ascii() && is_escape(at + skip)));
            at = found.map_or(written.len(), |(skip, _)| at + skip);
        }
        offsets.extend(std::iter::repeat_n(at as u32, wanted.len_utf8()));
        if !wanted.is_whitespace() {
            at += written[at..].chars().next().map_or(0, char::len_utf8);
        }
    }
    offsets
}
