//! Cuts a template into text and tags.

use std::cell::Cell;

use prompt_core::limits;
use prompt_core::names::VARIABLE_PREFIX;

use super::blocks::Tag;
use super::tokens::{self, Cursor, Kind, LITERAL_HELP, Parsed, Token, error, unsupported};
use super::{Dialect, Include, Node, actions, expression, handlebars, jinja, typing};
use crate::diagnostics::{Code, Problem, Report, Reported};
use crate::source::Span;

/// A tag, with the text before it. The last piece has only text.
#[derive(Debug)]
pub(super) struct Piece {
    pub text: Span,
    pub span: Span,
    pub tag: Tag,
    pub before: Marker,
    pub after: Marker,
    /// Whether Jinja counts it as a block tag or comment, as against a placeholder.
    pub is_block: bool,
}

/// What a tag asks for the whitespace on one side of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Marker {
    None,
    Trim,
    Keep,
}

impl Marker {
    fn of(byte: Option<&u8>) -> Self {
        match byte {
            Some(b'-' | b'~') => Self::Trim,
            Some(b'+') => Self::Keep,
            _ => Self::None,
        }
    }

    fn width(self) -> usize {
        usize::from(self != Self::None)
    }
}

pub(super) fn scan(
    source: &str,
    span: Span,
    dialect: Dialect,
    cursor: Option<usize>,
    report: &mut Report,
) -> Vec<Piece> {
    // A prompt's body leaves out the whitespace at its end, where the cursor may be.
    let end =
        cursor.filter(|at| source.get(span.end as usize..*at).is_some_and(|rest| rest.trim().is_empty()));
    let source = &source[..end.unwrap_or(span.end as usize)];
    let start = span.start as usize;
    let mut scanner = Scanner {
        source,
        span,
        dialect,
        cursor: cursor.filter(|at| source.is_char_boundary(*at)).map(|at| span.at(at..at)),
        looks_like_handlebars: None,
        text_start: start,
        pieces: Vec::new(),
        absent: Vec::new(),
        tokens: Cell::new(0),
        report,
    };
    let mut at = start;
    while let Some(ahead) = source[at..].find('{') {
        let opener = at + ahead;
        at = scanner.opener(opener);
        if scanner.tokens.get() + scanner.pieces.len() > limits::PARTS {
            let message = format!(
                "by this point the file has more than {} tags, and names and operators in them",
                limits::PARTS
            );
            let problem = Problem::new(
                Code::Limit,
                span.at(opener..opener + 1),
                message,
                "use a loop, or pass the text as a value",
            );
            scanner.report.add(problem);
            return Vec::new();
        }
    }
    scanner.push(source.len()..source.len(), Tag::Nothing, false, [Marker::None; 2]);
    scanner.pieces
}

struct Scanner<'s, 'r> {
    source: &'s str,
    span: Span,
    dialect: Dialect,
    /// An editor's, until its tag is found.
    cursor: Option<Span>,
    /// Decided when it first matters.
    looks_like_handlebars: Option<bool>,
    text_start: usize,
    pieces: Vec<Piece>,
    /// Closers known not to occur again, so that many unclosed tags cost one search.
    absent: Vec<&'static str>,
    /// How many have been read.
    tokens: Cell<usize>,
    report: &'r mut Report,
}

impl<'s> Scanner<'s, '_> {
    fn push(
        &mut self,
        range: std::ops::Range<usize>,
        tag: Tag,
        is_block: bool,
        [before, after]: [Marker; 2],
    ) -> usize {
        let text = self.span.at(self.text_start..range.start);
        self.text_start = range.end;
        self.pieces.push(Piece { text, span: self.span.at(range), tag, before, after, is_block });
        self.text_start
    }

    fn find(&mut self, from: usize, closer: &'static str) -> Option<usize> {
        let found =
            if self.absent.contains(&closer) { return None } else { self.source[from..].find(closer) };
        if found.is_none() {
            self.absent.push(closer);
        }
        found.map(|ahead| from + ahead)
    }

    /// If the cursor is in the tag that starts at `at`, and whose inside starts at `from`, adds its nodes.
    fn note_cursor(&mut self, at: usize, from: usize, is_statement: bool) {
        let nodes = self.cursor.and_then(|cursor| typing::nodes(self.source, from, cursor, is_statement));
        for node in nodes.into_iter().flatten() {
            self.cursor = None;
            self.push(at..at, Tag::Leaf(node), false, [Marker::None; 2]);
        }
    }

    /// Reads what the `{` at `at` begins, and returns where to go on.
    fn opener(&mut self, at: usize) -> usize {
        let (before, rest) = self.source.split_at(at);
        match &rest.as_bytes()[1..] {
            [b'{', ..] if before.ends_with('\\') && at > self.text_start && self.is_escape(before) => {
                // Handlebars drops one backslash; if there was only one, the braces are text.
                self.push(at - 1..at, Tag::Nothing, false, [Marker::None; 2]);
                if before.ends_with("\\\\") { self.braces(at) } else { at + 2 }
            }
            [b'{', ..] if before.ends_with('$') => self.actions(at).unwrap_or_else(|| self.braces(at)),
            [b'{', ..] => self.braces(at),
            [b'%', ..] => self.statement(at),
            [b'#', b' ' | b'\t' | b'\n' | b'-', ..] => self.comment(at),
            [b'#', ..] => self.tight_comment(at),
            _ => {
                if let Some(tag) =
                    self.cursor.and_then(|cursor| typing::single_brace(self.source, at + 1, cursor))
                {
                    self.push(at..at, tag, false, [Marker::None; 2]);
                }
                // After the prefix, a name may start with digits.
                let (name, digits) = match rest[1..].strip_prefix(VARIABLE_PREFIX) {
                    Some(name) => (name, name.bytes().take_while(u8::is_ascii_digit).count()),
                    None => (&rest[1..], 0),
                };
                let length = digits + tokens::name_length(&name[digits..]);
                let end = rest.len() - name.len() + length;
                if length > 0 && rest[end..].starts_with('}') {
                    let node = Node::Brace(self.span.at(at..at + end + 1));
                    return self.push(at..at + end + 1, Tag::Leaf(node), false, [Marker::None; 2]);
                }
                at + 1
            }
        }
    }

    /// Whether the backslash that ends `before` is Handlebars' escape, and not part of a Windows path.
    fn is_escape(&mut self, before: &str) -> bool {
        if self.dialect == Dialect::Handlebars {
            return true;
        }
        let follows_name = before
            .trim_end_matches('\\')
            .ends_with(|c: char| c.is_alphanumeric() || matches!(c, ':' | '}' | '%' | '.'));
        let body = &self.source[self.span.range()];
        !follows_name
            && *self.looks_like_handlebars.get_or_insert_with(|| {
                ["{{#", "{{>", "{{!", "{{~"].iter().any(|sign| body.contains(sign)) && !body.contains("{%")
            })
    }

    fn unclosed(&mut self, at: usize, opener: &str, closer: &str) -> Reported {
        let span = self.span.at(at..at + opener.len());
        self.report.fail(*unsupported(
            span,
            format!("this `{opener}` is never closed"),
            format!("add `{closer}`"),
        ))
    }

    fn comment(&mut self, at: usize) -> usize {
        let Some(end) = self.find(at + 2, "#}") else {
            self.unclosed(at, "{#", "#}");
            return at + 2;
        };
        let bytes = self.source.as_bytes();
        let marker = |byte: Option<&u8>| Marker::of(byte.filter(|byte| **byte != b'~'));
        self.push(at..end + 2, Tag::Nothing, true, [marker(bytes.get(at + 2)), marker(bytes.get(end - 1))])
    }

    /// `{#note#}` is a comment in Jinja. Here it is text, as `{#anchor}` and `${#array}` must be.
    fn tight_comment(&mut self, at: usize) -> usize {
        let rest = &self.source[at + 2..];
        let inner = &rest[..rest.find(['\n', '}', '{']).unwrap_or(rest.len())];
        if inner.ends_with('#') && rest[inner.len()..].starts_with('}') && !self.source[..at].ends_with('$') {
            let help = "write `{# … #}` with a space after `{#`, or put it in `{% raw %}` if it is text";
            let span = self.span.at(at..at + inner.len() + 3);
            self.report.raise(
                Code::ForeignSyntax,
                span,
                "this is no comment here, so it reaches the model",
                help,
            );
        }
        at + 1
    }

    /// Tokens from `from` to `closer`, with the closing marker and the end of the tag. On failure,
    /// how far they reached.
    fn tokens(&self, from: usize, closer: &str) -> Result<(Vec<Token<'s>>, Marker, usize), usize> {
        let (mut found, mut at): (Vec<Token<'s>>, usize) = (Vec::new(), from);
        loop {
            let rest = self.source[at..].trim_start();
            at = self.source.len() - rest.len();
            let marker = Marker::of(rest.as_bytes().first().filter(|byte| closer == "%}" || **byte != b'+'));
            if rest[marker.width()..].starts_with(closer) {
                self.tokens.set(self.tokens.get() + found.len());
                found.push(Token { kind: Kind::End, text: "", span: self.span.at(at..at + closer.len()) });
                return Ok((found, marker, at + marker.width() + closer.len()));
            }
            if found.len() > limits::PARTS {
                self.tokens.set(found.len());
                return Err(at);
            }
            if rest.is_empty() || rest.starts_with("{{") || rest.starts_with("{%") || rest.starts_with("}}") {
                return Err(at);
            }
            // A lone quote is an apostrophe in what is probably text.
            let (kind, length) = tokens::next_token(rest, found.last().is_some_and(|last| last.text == "."))
                .unwrap_or((Kind::Symbol, 1));
            found.push(Token { kind, text: &rest[..length], span: self.span.at(at..at + length) });
            at += length;
        }
    }

    /// Parses a tag. After an error, a tag that opens a block still opens one.
    fn parsed(&mut self, result: Parsed<Tag>, opens: Option<&'static str>) -> Tag {
        result.unwrap_or_else(|problem| Tag::error(self.report.fail(*problem), opens))
    }

    fn statement(&mut self, at: usize) -> usize {
        let before = Marker::of(self.source.as_bytes().get(at + 2));
        let from = at + 2 + before.width();
        #[cfg(feature = "tools")]
        self.note_cursor(at, from, true);
        let opens = jinja::block_name(first_word(&self.source[from..]));
        let (tokens, after, end) = match self.tokens(from, "%}") {
            Ok(found) => found,
            Err(reached) => {
                let reported = self.unclosed(at, "{%", "%}");
                let word = first_word(&self.source[from..]);
                let closes =
                    word.strip_prefix("end").and_then(jinja::block_name).map(|_| Tag::Close(word.to_owned()));
                let tag = closes.unwrap_or(Tag::error(reported, opens));
                return self.push(at..reached, tag, false, [Marker::None; 2]);
            }
        };
        let tag = self.parsed(jinja::statement(&mut Cursor::new(&tokens), self.span.at(at..end)), opens);
        let is_raw = matches!(tag, Tag::Raw);
        self.push(at..end, tag, true, [before, after]);
        if is_raw { self.raw(at, end) } else { end }
    }

    fn raw(&mut self, opener: usize, mut at: usize) -> usize {
        while let Some(found) = self.find(at, "{%") {
            let before = Marker::of(self.source.as_bytes().get(found + 2));
            at = found + 2 + before.width();
            if first_word(&self.source[at..]) == "endraw"
                && let Ok((tokens, after, end)) = self.tokens(at, "%}")
                && tokens.len() == 2
            {
                return self.push(found..end, Tag::Nothing, true, [before, after]);
            }
        }
        self.report.add(*error(
            self.span.at(opener..self.text_start),
            "this `raw` is never closed",
            "add `{% endraw %}`",
        ));
        self.source.len()
    }

    /// `${{ … }}` that GitHub Actions would read.
    fn actions(&mut self, at: usize) -> Option<usize> {
        let inner = self.source[at + 2..].trim_start_matches([' ', '\t', '\n', '!', '(']);
        let word = first_word(inner);
        let is_call = inner[word.len()..].trim_start().starts_with('(');
        if is_call && actions::FUNCTIONS.contains(&word.to_ascii_lowercase().as_str()) {
            return Some(self.tokens(at + 2, "}}").map_or(at + 2, |(_, _, end)| end));
        }
        if !actions::CONTEXTS.contains(&word) {
            return None;
        }
        let Ok((tokens, _, end)) = self.tokens(at + 2, "}}") else { return Some(at + 2) };
        let Ok(expr) = expression::placeholder(&mut Cursor::new(&tokens)) else { return Some(end) };
        let node = Node::Actions { span: self.span.at(at..end), context: word.to_owned(), expr };
        Some(self.push(at..end, Tag::Leaf(node), false, [Marker::None; 2]))
    }

    fn braces(&mut self, at: usize) -> usize {
        let bytes = self.source.as_bytes();
        let before = Marker::of(bytes.get(at + 2).filter(|byte| **byte != b'+'));
        let from = at + 2 + before.width();
        let rest = &self.source[from..];
        if rest.starts_with("{{") {
            let message = "`{{{{`, a Handlebars raw block, is not supported";
            self.report.add(*error(self.span.at(at..from + 2), message, LITERAL_HELP));
            return from + 2;
        }
        if !rest.starts_with('!') {
            #[cfg(feature = "tools")]
            self.note_cursor(at, from + usize::from(rest.starts_with('{')), false);
        }
        if rest.starts_with(['!', '>']) {
            return self.comment_or_partial(at, from, before);
        }
        let triple = rest.starts_with('{');
        let found = if triple { self.tokens(from + 1, "}}}") } else { self.tokens(from, "}}") };
        let (tokens, after, end) = match found {
            Ok(found) => found,
            // A brace of the text, as in JSON, just before a placeholder.
            Err(_) if triple && before == Marker::None => return at + 1,
            Err(reached) => {
                let reported = self.unclosed(at, "{{", "}}");
                return self.push(at..reached, Tag::error(reported, None), false, [Marker::None; 2]);
            }
        };
        let mut cursor = Cursor::new(&tokens);
        let (result, is_block) = match handlebars::block(&mut cursor) {
            Some(result) => (result, true),
            None => (expression::placeholder(&mut cursor).map(|expr| Tag::Leaf(Node::Print(expr))), false),
        };
        let opens = (tokens[0].text == "#").then(|| handlebars::block_name(tokens[1].text)).flatten();
        let tag = self.parsed(result, opens);
        self.push(at..end, tag, is_block, [before, after])
    }

    fn comment_or_partial(&mut self, at: usize, from: usize, before: Marker) -> usize {
        let is_long = self.source[from..].starts_with("!--");
        let mut search = from + 1;
        let (inner, after, end) = loop {
            let Some(close) = self.find(search, "}}") else {
                self.unclosed(at, "{{", "}}");
                return from + 1;
            };
            let inner = &self.source[from + 1..close];
            let (inner, after) =
                inner.strip_suffix('~').map_or((inner, Marker::None), |inner| (inner, Marker::Trim));
            if !is_long || inner.ends_with("--") {
                break (inner.trim(), after, close + 2);
            }
            search = close + 1;
        };
        let span = self.span.at(at..end);
        let tag = if self.source[from..].starts_with('!') {
            Ok(Tag::Nothing)
        } else {
            self.partial(span, from + 1, inner)
        };
        let tag = self.parsed(tag, None);
        self.push(at..end, tag, true, [before, after])
    }

    /// `inner` is the trimmed text from `from` to the end of the tag.
    fn partial(&self, span: Span, from: usize, inner: &str) -> Parsed<Tag> {
        let quoted = ['"', '\''].into_iter().find_map(|quote| inner.strip_prefix(quote)?.split_once(quote));
        let path =
            quoted.map_or_else(|| inner.split_whitespace().next().unwrap_or_default(), |(path, _)| path);
        let path_end = self.source.len() - self.source[from..].trim_start().len()
            + path.len()
            + 2 * usize::from(quoted.is_some());
        let is_computed = quoted.is_none() && (path.is_empty() || path.contains(['(', '=', '@']));
        let Some((tokens, ..)) = self.tokens(path_end, "}}").ok().filter(|_| !is_computed) else {
            return Err(unsupported(
                span,
                "a partial with a computed name is not supported",
                "write `{{> path}}`, and choose between paths with `#if`",
            ));
        };
        let mut cursor = Cursor::new(&tokens);
        let arguments = handlebars::arguments(&mut cursor)?;
        cursor.end()?;
        Ok(Tag::Leaf(Node::Include(Include {
            is_partial: true,
            arguments,
            ..Include::new(span, path.to_owned())
        })))
    }
}

fn first_word(text: &str) -> &str {
    let text = text.trim_start();
    &text[..tokens::name_length(text)]
}
