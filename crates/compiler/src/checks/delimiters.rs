//! Which tags, quotes and fences a template's own text has left open.
//!
//! Lowering feeds this the text in order. After an `if` or a `for`, different things may be open on different paths,
//! so it keeps one state for each distinct path.

use std::collections::HashMap;
use std::rc::Rc;

use prompt_core::markdown::Fence;

/// Real templates have one or two.
const MOST_PATHS: usize = 32;
/// Enough of a line to tell whether it is a fence.
const LONGEST_LINE: usize = 100;
/// Prose can name tags that it never closes. Past this many, any tag counts as open.
const MOST_TAGS: usize = 32;

/// Something that stands round a value.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Delimiter {
    /// The name is empty if a placeholder writes it.
    Tag(String),
    /// The value comes right after `<` or `</`, inside another tag.
    TagName,
    /// After `=`, between `<name` and `>`.
    TagHead,
    /// An XML comment or a CDATA section.
    Comment,
    Quote(Quote),
    /// Three double quotes.
    TripleQuote,
    Fence,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Quote {
    Single,
    Backtick,
    /// Double quotes inside a tag's head.
    Attribute,
    /// Double quotes round a string of JSON.
    Json,
    /// Any other double quotes.
    Double,
}

/// What may be open at one point of a template.
#[derive(Clone)]
pub(crate) struct Delimiters {
    paths: Vec<Path>,
    /// The tags that are open on any path, outermost first.
    tags: Vec<String>,
    whole: Rc<Whole>,
}

/// What only the whole template shows. Prose may mention a delimiter without opening or closing it.
#[derive(Default)]
struct Whole {
    /// The tags that it closes more often than it opens. Any of those may be the real end, so none counts.
    overclosed: Vec<String>,
    ends_a_comment: bool,
}

/// `<name` or `</name`.
struct Tag<'t> {
    name: &'t str,
    is_closing: bool,
}

/// What is open on one path, apart from tags.
#[derive(Clone, Default, PartialEq)]
struct Path {
    fence: Fence,
    /// The line so far if it may be a fence, and otherwise a letter that stands for it.
    line: String,
    quote: Option<Quote>,
    /// Whether that quote is round an attribute's value, which may go on in the next line.
    is_attribute: bool,
    /// A quote that an earlier line left open. It counts only if the text after a value closes it.
    carried: Option<char>,
    /// The mark of three backticks or quotes that are open, and that Markdown would not take for a fence.
    triple: Option<char>,
    /// The text that ends the open comment or CDATA section.
    comment_end: Option<&'static str>,
    is_in_tag_head: bool,
    /// Whether a double quote here would start a string of JSON.
    expects_json: bool,
    /// The last character, where that is punctuation, or else `a` or a space.
    last: Option<char>,
    /// Whether the text ends with `<` or `</`.
    expects_tag_name: bool,
}

impl Default for Delimiters {
    fn default() -> Self {
        Self {
            paths: vec![Path::default()],
            tags: Vec::new(),
            whole: Rc::new(Whole { ends_a_comment: true, ..Whole::default() }),
        }
    }
}

impl Delimiters {
    /// The state at the start of a template whose own text is `pieces`.
    pub fn of_template(pieces: &[&str]) -> Self {
        let mut surplus: HashMap<&str, isize> = HashMap::new();
        for tag in pieces.iter().flat_map(|piece| tags(piece)) {
            *surplus.entry(tag.name).or_default() += if tag.is_closing { 1 } else { -1 };
        }
        let overclosed =
            surplus.into_iter().filter(|(_, count)| *count > 0).map(|(name, _)| name.to_owned()).collect();
        let ends_a_comment = pieces.iter().any(|piece| piece.contains("-->") || piece.contains("]]>"));
        Self { whole: Rc::new(Whole { overclosed, ends_a_comment }), ..Self::default() }
    }

    /// The state at the start of another text of the same template.
    pub fn restarted(&self) -> Self {
        Self { whole: self.whole.clone(), ..Self::default() }
    }

    pub fn read(&mut self, text: &str) {
        self.read_tags(text);
        let mut paths = std::mem::take(&mut self.paths);
        paths.iter_mut().for_each(|path| path.read(text));
        self.add_paths(paths);
    }

    /// Passes a value, which the compiler takes to open and close nothing.
    pub fn read_value(&mut self) {
        self.read("a");
    }

    /// Adds what is open on the paths of `other`.
    pub fn join(&mut self, other: Self) {
        self.join_tags(&other);
        self.add_paths(other.paths);
    }

    pub fn join_tags(&mut self, other: &Self) {
        let count = |tags: &[String], name: &String| tags.iter().filter(|tag| *tag == name).count();
        for name in &other.tags {
            if count(&self.tags, name) < count(&other.tags, name) {
                self.open_tag(name);
            }
        }
    }

    /// All that is open on any path, at a value that the text `next` follows.
    pub fn open(&self, next: &str) -> Vec<Delimiter> {
        let mut all: Vec<Delimiter> = Vec::new();
        for path in &self.paths {
            let found = [
                (path.fence.is_open() || path.triple == Some('`')).then_some(Delimiter::Fence),
                (path.triple == Some('\'')).then_some(Delimiter::Quote(Quote::Single)),
                (path.triple == Some('"')).then_some(Delimiter::TripleQuote),
                path.quote.map(Delimiter::Quote),
                (path.carried.filter(|mark| next.trim_start().starts_with(*mark)))
                    .map(|mark| Delimiter::Quote(if mark == '"' { Quote::Double } else { Quote::Single })),
                (path.is_in_tag_head && path.last == Some('=')).then_some(Delimiter::TagHead),
                path.comment_end.filter(|_| self.whole.ends_a_comment).map(|_| Delimiter::Comment),
                // The text's own `<` has just opened a tag with no name.
                (path.expects_tag_name && self.tags.iter().any(|name| !name.is_empty()))
                    .then_some(Delimiter::TagName),
            ];
            for delimiter in found.into_iter().flatten() {
                all.extend((!all.contains(&delimiter)).then_some(delimiter));
            }
        }
        // A value that is itself a tag's name is not inside that tag.
        let is_name = self.paths.iter().all(|path| path.expects_tag_name)
            && self.tags.last().is_some_and(String::is_empty);
        all.extend(self.tags[..self.tags.len() - usize::from(is_name)].iter().cloned().map(Delimiter::Tag));
        all
    }

    /// Whether the last character on every path is a double quote that opens something.
    pub fn follows_opening_quote(&self) -> bool {
        self.paths.iter().all(|path| path.last == Some('"') && path.quote.is_some())
    }

    fn add_paths(&mut self, paths: Vec<Path>) {
        for path in paths {
            if !self.paths.contains(&path) {
                self.paths.push(path);
            }
        }
        if self.paths.len() > MOST_PATHS {
            // The paths on which a value can close something are the ones to keep.
            self.paths
                .sort_by_key(|path| !path.fence.is_open() && path.quote.is_none() && path.triple.is_none());
            self.paths.truncate(MOST_PATHS);
        }
    }

    fn read_tags(&mut self, text: &str) {
        for Tag { name, is_closing } in tags(text) {
            let last = |name: &str| self.tags.iter().rposition(|tag| tag == name);
            match last(name)
                .filter(|_| !self.whole.overclosed.iter().any(|tag| tag == name))
                .or_else(|| last(""))
            {
                _ if !is_closing => self.open_tag(name),
                Some(open) => _ = self.tags.remove(open),
                None => {}
            }
        }
    }

    fn open_tag(&mut self, name: &str) {
        if self.tags.len() < MOST_TAGS {
            self.tags.push(name.to_owned());
        } else if !self.tags.contains(&String::new()) {
            self.tags.push(String::new());
        }
    }
}

/// The tags that `text` opens or closes. An empty one, such as `<br/>`, does neither.
fn tags(text: &str) -> impl Iterator<Item = Tag<'_>> {
    text.match_indices('<').filter_map(|(at, _)| {
        let rest = &text[at + 1..];
        let (is_closing, rest) = rest.strip_prefix('/').map_or((false, rest), |rest| (true, rest));
        let after = rest.trim_start_matches(is_in_name);
        // A placeholder may finish a name that reaches the end of the text.
        let name = if after.is_empty() { "" } else { &rest[..rest.len() - after.len()] };
        let is_empty_tag = after.find(['<', '>']).is_some_and(|end| after[..=end].ends_with("/>"));
        ((after.is_empty() || starts_name(rest)) && !is_empty_tag).then_some(Tag { name, is_closing })
    })
}

fn starts_name(text: &str) -> bool {
    text.starts_with(|first: char| first.is_alphabetic() || first == '_')
}

fn is_in_name(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | ':' | '.')
}

impl Path {
    fn read(&mut self, text: &str) {
        let mut rest = text;
        while let Some(next) = rest.chars().next() {
            if let Some(after) = self.triple(next, rest) {
                rest = after;
                continue;
            }
            self.markup(next, rest);
            rest = &rest[next.len_utf8()..];
            if next == '\n' {
                self.end_line();
                continue;
            }
            match self.line.chars().next() {
                None if matches!(next, '`' | '~') => self.line.push(next),
                None if !next.is_whitespace() => self.line.push('a'),
                Some('`' | '~') if self.line.len() < LONGEST_LINE => self.line.push(next),
                _ => {}
            }
            self.quotes(next, rest);
            self.last = Some(match next {
                _ if next.is_ascii_punctuation() => next,
                _ if next.is_whitespace() => ' ',
                _ => 'a',
            });
        }
        if !text.is_empty() {
            self.expects_tag_name = text.ends_with('<') || text.ends_with("</");
        }
    }

    fn end_line(&mut self) {
        self.fence.is_prose(&self.line);
        self.line.clear();
        self.carried = match self.quote.take_if(|_| !self.is_attribute) {
            Some(Quote::Single) => Some('\''),
            Some(Quote::Double | Quote::Json) => Some('"'),
            _ => self.carried,
        };
        self.is_in_tag_head &= self.quote.is_some() || matches!(self.last, Some('"' | '\''));
        self.last = None;
    }

    /// If `text` starts with three of `mark` that open or close a block, reads them and gives the rest.
    fn triple<'t>(&mut self, mark: char, text: &'t str) -> Option<&'t str> {
        let after_three = ["```", "'''", "\"\"\""].iter().find_map(|three| text.strip_prefix(three))?;
        let rest = after_three.trim_start_matches(mark);
        // Only a language may follow the marks that open a block. Otherwise the sentence is about them.
        let ends_line =
            rest.trim_start_matches(char::is_alphanumeric).trim_start_matches(' ').starts_with('\n');
        let is_fence = self.fence.is_open() || (mark == '`' && !self.line.starts_with('a'));
        self.triple = match self.triple {
            Some(open) if open == mark => None,
            None if !is_fence && self.quote.is_none() && (ends_line || rest.is_empty()) => Some(mark),
            _ => return None,
        };
        self.line.push('a');
        Some(rest)
    }

    /// Follows tags' heads and comments. `text` starts with `next`.
    fn markup(&mut self, next: char, text: &str) {
        match (self.comment_end, next) {
            (Some(end), _) => self.comment_end = Some(end).filter(|end| !text.starts_with(end)),
            (None, '<') if text.starts_with("<!--") => self.comment_end = Some("-->"),
            (None, '<') if text.starts_with("<![CDATA[") => self.comment_end = Some("]]>"),
            (None, '<') if self.quote.is_none() => self.is_in_tag_head = starts_name(&text[1..]),
            (None, '>') if self.quote.is_none() => self.is_in_tag_head = false,
            (None, _) => {}
        }
    }

    /// Follows quotes and backticks within a line. `rest` comes after `next`.
    fn quotes(&mut self, next: char, rest: &str) {
        // An apostrophe, as in "it's" or "the '90s", opens nothing. Nor does the mark for inches.
        let starts_word =
            self.last.is_none_or(|last| " =([{:,".contains(last) || (rest.is_empty() && last != 'a'));
        let is_year = self.last != Some('=') && rest.starts_with(|after: char| after.is_ascii_digit());
        let ends_word = !rest.starts_with(char::is_alphanumeric);
        let before = self.quote;
        if before.is_none() && ends_word && self.carried.take_if(|mark| *mark == next).is_some() {
            return;
        }
        if before.is_none() {
            self.is_attribute =
                self.last == Some('=') && (next == '\'' || (next == '"' && self.is_in_tag_head));
        }
        self.quote = match (before, next) {
            (_, '`') if self.last == Some('`') => before,
            (None, '`') => Some(Quote::Backtick),
            (None, '\'') if starts_word && !is_year => Some(Quote::Single),
            (None, '"') if self.is_attribute => Some(Quote::Attribute),
            (None, '"') if self.expects_json => Some(Quote::Json),
            (None, '"') if starts_word => Some(Quote::Double),
            (Some(Quote::Backtick), '`') | (Some(Quote::Attribute), '"') => None,
            (Some(Quote::Single), '\'') if ends_word => None,
            (Some(Quote::Json | Quote::Double), '"') if self.last != Some('\\') => None,
            _ => before,
        };
        if self.quote.is_none() && !next.is_whitespace() {
            self.expects_json = match next {
                '{' | '[' => true,
                ':' => self.expects_json || self.last == Some('"'),
                ',' => self.expects_json,
                _ => before == Some(Quote::Json),
            };
        }
    }
}
