//! How a value ends.

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    Closed,
    /// Nothing is missing but closing brackets.
    LacksBrackets,
    CutShort,
    Broken(Wanted),
    TooDeep,
}

/// What should have stood where a value breaks.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Wanted {
    Colon,
    Key,
    Value,
    Backslash,
    DoubledBrace,
    LeftOut,
    Comma,
    CommaOrBrace,
    CommaOrBracket,
}

impl Wanted {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Colon => "a key and `:`",
            Self::Key => "a key",
            Self::Value => "a value",
            Self::Backslash => "a backslash before a quote inside a string",
            Self::DoubledBrace => "`}}`",
            Self::LeftOut => "the values that this comment stands for",
            Self::Comma => "`,`",
            Self::CommaOrBrace => "`,` or `}`",
            Self::CommaOrBracket => "`,` or `]`",
        }
    }
}
