//! The tokens inside a tag, and a cursor over them.

use prompt_core::limits;

use super::typing::Notes;
use super::{Expr, Name, Wanted, advice};
use crate::diagnostics::Code;
use crate::diagnostics::Help;
use crate::diagnostics::Problem;
use crate::source::Span;

pub(crate) const LITERAL_HELP: &str = "if this is literal text, put it between `{% raw %}` and `{% endraw %}`, or set `verbatim: true` in the frontmatter";

pub(super) type Parsed<T> = Result<T, Box<Problem>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Name,
    Number,
    /// With its quotes.
    String,
    Symbol,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'s> {
    pub kind: Kind,
    pub text: &'s str,
    pub span: Span,
}

/// The length of the name that `text` starts with. A `-` belongs to it only between name characters.
pub(super) fn name_length(text: &str) -> usize {
    let mut length = 0;
    for (at, c) in text.char_indices() {
        match c {
            'a'..='z' | 'A'..='Z' | '_' => {}
            '0'..='9' if at > 0 => {}
            '-' if at > 0 && at == length => continue,
            _ if c.is_ascii() => break,
            _ if unicode_ident::is_xid_start(c) || (at > 0 && unicode_ident::is_xid_continue(c)) => {}
            _ => break,
        }
        length = at + c.len_utf8();
    }
    length
}

/// The kind and length of the token that `text` starts with. `None` is a string that is never closed.
pub(super) fn next_token(text: &str, after_dot: bool) -> Option<(Kind, usize)> {
    let digits = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    Some(match text.as_bytes() {
        [quote @ (b'"' | b'\''), rest @ ..] => {
            let mut escaped = false;
            let closes = |byte: &u8| {
                let closes = !escaped && byte == quote;
                escaped = !escaped && *byte == b'\\';
                closes
            };
            (Kind::String, rest.iter().take_while(|byte| **byte != b'\n').position(closes)? + 2)
        }
        [b'0'..=b'9', ..] => match (digits(0), &text.as_bytes()[digits(0)..]) {
            (whole, [b'.', b'0'..=b'9', ..]) if !after_dot => (Kind::Number, digits(whole + 1)),
            (whole, _) => (Kind::Number, whole),
        },
        [b'.', b'.', b'/', ..] => (Kind::Symbol, 3),
        [b'=' | b'!' | b'<' | b'>', b'=', ..]
        | [b'.' | b'/', b'/', ..]
        | [b':', b':', ..]
        | [b'*', b'*', ..]
        | [b'&', b'&', ..]
        | [b'|', b'|', ..] => (Kind::Symbol, 2),
        _ => match name_length(text) {
            0 => (Kind::Symbol, text.chars().next()?.len_utf8()),
            length => (Kind::Name, length),
        },
    })
}

impl Token<'_> {
    pub fn name(self) -> Name {
        Name { text: self.text.to_owned(), span: self.span }
    }

    /// The content of a string token.
    pub fn unquoted(self) -> Parsed<String> {
        let invalid = || {
            error(
                self.span,
                "invalid escape",
                "write `\\xFF` or `\\uFFFF` in hex, or the character itself; for a backslash, write `\\\\`",
            )
        };
        // A character past U+FFFF may be written as two `\u` escapes.
        let mut units: Vec<u16> = Vec::new();
        let mut rest = &self.text[1..self.text.len() - 1];
        while let Some((plain, escape)) = rest.split_once('\\') {
            units.extend(plain.encode_utf16());
            let octal = escape.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
            let number = |digits: std::ops::Range<usize>, radix: u32| {
                let text = escape.get(digits.clone()).filter(|text| !text.starts_with('+'));
                text.and_then(|text| Some((u16::from_str_radix(text, radix).ok()?, digits.end)))
                    .ok_or_else(invalid)
            };
            let (unit, length) = match escape.bytes().next() {
                Some(b'u') => number(1..5, 16)?,
                Some(b'x') => number(1..3, 16)?,
                Some(b'0'..=b'7') => number(0..octal, 8)?,
                Some(b'n') => (0x0A, 1),
                Some(b't') => (0x09, 1),
                Some(b'r') => (0x0D, 1),
                Some(b'b') => (0x08, 1),
                Some(b'f') => (0x0C, 1),
                Some(kept @ (b'\\' | b'"' | b'\'' | b'/')) => (kept.into(), 1),
                _ => (b'\\'.into(), 0),
            };
            units.push(unit);
            rest = &escape[length..];
        }
        units.extend(rest.encode_utf16());
        String::from_utf16(&units).map_err(|_| invalid())
    }
}

pub(super) fn error(span: Span, message: impl Into<String>, help: impl Into<Help>) -> Box<Problem> {
    Problem::new(Code::Syntax, span, message, help).into()
}

/// An error in what may never have been meant as a tag.
pub(super) fn unsupported(span: Span, message: impl Into<String>, fix: impl Into<Help>) -> Box<Problem> {
    error(span, message, fix.into().reworded(|fix| format!("{fix}\n{LITERAL_HELP}")))
}

pub(super) struct Cursor<'t, 's> {
    /// Ends with an `End` token.
    tokens: &'t [Token<'s>],
    pub last: Span,
    depth: usize,
    pub notes: Notes,
}

impl<'t, 's> Cursor<'t, 's> {
    pub fn new(tokens: &'t [Token<'s>]) -> Self {
        Self { tokens, last: tokens[0].span, depth: 0, notes: Notes::default() }
    }

    /// If the tokens end here, notes for an editor what should come next. The first note holds.
    pub fn want(&mut self, wanted: Wanted, subject: Option<&Expr>) {
        if self.peek().kind == Kind::End && self.notes.wanted.is_none() {
            (self.notes.wanted, self.notes.subject) = (Some(wanted), subject.cloned());
        }
    }

    pub fn peek(&self) -> Token<'s> {
        self.tokens[0]
    }

    pub fn second(&self) -> Token<'s> {
        self.ahead(1)
    }

    pub fn ahead(&self, count: usize) -> Token<'s> {
        self.tokens[count.min(self.tokens.len() - 1)]
    }

    /// One or more of what `parse` reads, with `separator` between.
    pub fn separated<T>(
        &mut self,
        separator: &str,
        parse: fn(&mut Cursor<'_, '_>) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut all = vec![parse(self)?];
        while self.eat(separator) {
            all.push(parse(self)?);
        }
        Ok(all)
    }

    pub fn next(&mut self) -> Token<'s> {
        let token = self.peek();
        if token.kind != Kind::End {
            self.tokens = &self.tokens[1..];
        }
        self.last = token.span;
        token
    }

    /// Whether the next token is `text`, with no space before it.
    pub fn touches(&self, text: &str) -> bool {
        self.peek().text == text && self.peek().span.start == self.last.end
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.peek().text == text;
        if found {
            self.next();
        }
        found
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { Err(self.unexpected(&format!("`{text}`"))) }
    }

    pub fn take(&mut self, kind: Kind, what: &str) -> Parsed<Token<'s>> {
        if self.peek().kind == kind { Ok(self.next()) } else { Err(self.unexpected(what)) }
    }

    pub fn name(&mut self, what: &str) -> Parsed<Name> {
        self.take(Kind::Name, what).map(Token::name)
    }

    pub fn end(&mut self) -> Parsed<()> {
        self.take(Kind::End, "an operator, a filter or the end of the tag").map(drop)
    }

    /// Goes one level deeper into an expression, and returns the depth to go back to.
    pub fn descend(&mut self) -> Parsed<usize> {
        self.depth += 1;
        if self.depth > limits::NESTING {
            Err(Problem::too_deep(self.peek().span, "expressions").into())
        } else {
            Ok(self.depth - 1)
        }
    }

    pub fn depth(&self) -> usize {
        self.depth
    }

    pub fn ascend(&mut self, depth: usize) {
        self.depth = depth;
    }

    /// Names the construct that the next token begins, where it is one that we lack.
    pub fn unexpected(&self, expected: &str) -> Box<Problem> {
        let Token { text, span, kind } = self.peek();
        match advice::token(text) {
            Some((construct, fix)) => unsupported(span, format!("{construct} is not supported"), fix),
            None if kind == Kind::End => unsupported(
                span,
                format!("expected {expected} before the end of the tag"),
                "complete the tag",
            ),
            None => unsupported(
                span,
                format!("expected {expected}, found `{text}`"),
                format!("write {expected} in its place"),
            ),
        }
    }
}
