//! Values as a flat list of tokens, which can grow while a reply streams.

#[derive(Debug, Default)]
pub(crate) struct Tape {
    pub tokens: Vec<Token>,
    /// The text of the strings that have escapes.
    pub decoded: String,
}

/// A container is followed by its items, or by its keys and values in turn.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: TokenKind,
    /// A range of the reply or of `decoded`. For a container, `end` is the index of the token after
    /// its last part, or 0 while it is open.
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum TokenKind {
    Text,
    Decoded,
    /// A string whose escapes have two readings, or none.
    Unclear,
    /// Anything without quotes: a number, a literal, a bare key.
    Word,
    List,
    Object,
}

/// A tape with the text that it points into.
#[derive(Clone, Copy)]
pub(crate) struct Tokens<'t> {
    pub tape: &'t Tape,
    pub source: &'t str,
}

/// One value on a tape.
#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    tokens: &'t Tokens<'t>,
    pub index: usize,
}

impl Tape {
    /// A reply is at most 16 MiB, so its offsets fit.
    #[inline]
    pub fn push(&mut self, kind: TokenKind, start: usize, end: usize) {
        self.tokens.push(Token { kind, start: start as u32, end: end as u32 });
    }
}

impl<'t> Tokens<'t> {
    #[inline]
    pub fn get(&'t self, index: usize) -> Option<Node<'t>> {
        (index < self.tape.tokens.len()).then_some(Node { tokens: self, index })
    }
}

impl<'t> Node<'t> {
    #[inline]
    fn token(self) -> Token {
        self.tokens.tape.tokens[self.index]
    }

    #[inline]
    pub fn kind(self) -> TokenKind {
        self.token().kind
    }

    #[inline]
    pub fn is_container(self) -> bool {
        matches!(self.kind(), TokenKind::List | TokenKind::Object)
    }

    #[inline]
    pub fn is_string(self) -> bool {
        matches!(self.kind(), TokenKind::Text | TokenKind::Decoded)
    }

    /// The text of a string or a word.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn text(self) -> &'t str {
        let Token { kind, start, end } = self.token();
        match kind {
            TokenKind::Text | TokenKind::Word => &self.tokens.source[start as usize..end as usize],
            TokenKind::Decoded | TokenKind::Unclear => {
                &self.tokens.tape.decoded[start as usize..end as usize]
            }
            TokenKind::List | TokenKind::Object => "",
        }
    }

    /// Whether its text is `other`. Keys and choices are short, so two words at each end mostly tell.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn is(self, other: &str) -> bool {
        fn ends<const N: usize>(bytes: &[u8]) -> [Option<[u8; N]>; 2] {
            [bytes.first_chunk().copied(), bytes.last_chunk().copied()]
        }
        let Token { kind, start, end } = self.token();
        if kind != TokenKind::Text {
            return self.text() == other;
        }
        let (own, other) = (&self.tokens.source.as_bytes()[start as usize..end as usize], other.as_bytes());
        own.len() == other.len()
            && match own.len() {
                2..4 => ends::<2>(own) == ends(other),
                4..8 => ends::<4>(own) == ends(other),
                8..=16 => ends::<8>(own) == ends(other),
                _ => own == other,
            }
    }

    /// The index after this value, unless it is still open.
    #[inline]
    pub fn end(self) -> Option<usize> {
        if self.is_container() {
            Some(self.token().end as usize).filter(|end| *end > 0)
        } else {
            Some(self.index + 1)
        }
    }

    /// A list's items, or an object's keys and values in turn.
    #[inline]
    pub fn children(self) -> impl Iterator<Item = Self> + Clone {
        let (mut next, end) = (self.index + 1, self.end().unwrap_or(usize::MAX));
        std::iter::from_fn(move || {
            let child = self.tokens.get(next).filter(|_| next < end)?;
            next = child.end().unwrap_or(end);
            Some(child)
        })
    }

    /// An object's keys, each with its value. Any other value has none.
    #[inline]
    pub fn entries(self) -> impl Iterator<Item = (Self, Self)> + Clone {
        let end = if self.kind() == TokenKind::Object { self.end().unwrap_or(usize::MAX) } else { 0 };
        // A key is always one token.
        let mut next = self.index + 2;
        std::iter::from_fn(move || {
            let value = self.tokens.get(next).filter(|_| next < end)?;
            let key = Self { index: next - 1, ..self };
            next = value.end().map_or(end, |after| after + 1);
            Some((key, value))
        })
    }

    pub fn get(self, key: &str) -> Option<Self> {
        self.entries().find(|(name, _)| name.text() == key).map(|(_, value)| value)
    }

    /// The value of `key`, if that is the only one.
    pub fn only(self, key: &str) -> Option<Self> {
        let mut entries = self.entries();
        entries
            .next()
            .filter(|(name, _)| name.text() == key && entries.next().is_none())
            .map(|(_, value)| value)
    }

    /// This value and all that are inside it, keys included.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.end().unwrap_or(self.tokens.tape.tokens.len()))
            .filter_map(|index| self.tokens.get(index))
    }
}
