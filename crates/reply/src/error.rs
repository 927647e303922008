//! Why a reply was refused, and what was mended in one that was not.

use std::fmt;

/// A reply that has no reading, or more than one.
///
/// For a prompt with `reply: {summary: str, verdict: enum(approve|reject)}`:
///
/// ```
/// # mod prompts { prompt_runtime::prompts!("../../prompt-runtime/prompts"); }
/// let error = prompts::Review::parse(r#"{"summary": "Fine.", "verdict": "maybe"}"#).unwrap_err();
/// assert_eq!(error.problems()[0].path, "verdict");
/// assert!(error.feedback().contains(r#"expected "approve" or "reject""#));
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    kind: ErrorKind,
    problems: Vec<Problem>,
}

/// The sort of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// Nothing outside reasoning is an answer, as when the model refuses.
    NoAnswer,
    /// The answer stops before its end.
    Incomplete,
    /// There are two different answers.
    Ambiguous,
    /// The answer cannot be read, or does not fit its type.
    Invalid,
    /// The reply passes 16 MiB or 64 levels.
    TooLarge,
}

/// One fault in a reply.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// Whether the value is of another kind altogether.
    pub(crate) is_mismatch: bool,
    /// Where it is, as in `findings[2].line`. It is empty for the whole reply.
    pub path: String,
    /// What is wrong.
    pub message: String,
}

/// One departure from strict JSON, or from the type, that left a single reading.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Repair {
    /// Where it is, as in [`Problem::path`]. It is empty for syntax, which is listed once a kind.
    pub path: String,
    /// What was mended.
    pub kind: RepairKind,
}

macro_rules! repairs {
    ($($variant:ident $text:literal,)*) => {
        /// The sort of a [`Repair`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[non_exhaustive]
        pub enum RepairKind {
            $(#[doc = concat!("The parser ", $text, ".")] $variant,)*
        }

        impl RepairKind {
            const ALL: &[Self] = &[$(Self::$variant),*];

            fn text(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)*
                }
            }
        }
    };
}

repairs! {
    Surroundings "left out the text round the answer",
    TrailingComma "dropped a trailing comma",
    MissingComma "added a missing comma",
    Comment "dropped a comment",
    Quotes "read other quotes as double ones",
    InnerQuote "kept an unescaped quote inside a string",
    Unquoted "read a word without quotes",
    Literal "read a literal that JSON spells otherwise",
    RawControl "kept a raw line break or tab inside a string",
    Backslash "kept a backslash that escapes nothing",
    QuestionMark "dropped a question mark after a key",
    DoubledBraces "read doubled braces as single ones",
    MissingBrackets "added the closing brackets",
    Converted "converted a value to its type",
    Case "matched a name in another case",
    OneForList "took one item as a list",
    Unwrapped "took the value out of a wrapper",
    JsonInString "read JSON inside a string",
    UnknownKey "dropped an unknown key",
    RepeatedKey "dropped a repeat of a key and its value",
    FullWidth "read full-width punctuation as JSON's",
}

/// The repairs to one answer's syntax.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct RepairSet(u32);

impl RepairSet {
    pub fn add(&mut self, kind: RepairKind) {
        self.0 |= 1 << kind as u32;
    }

    pub fn kinds(self) -> impl Iterator<Item = RepairKind> {
        RepairKind::ALL.iter().copied().filter(move |kind| self.0 & 1 << *kind as u32 != 0)
    }
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self {
            kind,
            problems: vec![Problem { path: String::new(), message: message.into(), is_mismatch: false }],
        }
    }

    pub(crate) fn invalid(problems: Vec<Problem>) -> Self {
        Self { kind: ErrorKind::Invalid, problems }
    }

    /// The sort of error.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// Every problem, up to the first hundred.
    pub fn problems(&self) -> &[Problem] {
        &self.problems
    }

    /// The text of a message that asks the model again.
    pub fn feedback(&self) -> String {
        let list: String = self.problems.iter().map(|problem| format!("- {problem}\n")).collect();
        let ask = match self.kind {
            ErrorKind::Incomplete | ErrorKind::TooLarge => {
                "Send the whole answer again, and keep it shorter."
            }
            _ => "Send the whole answer again, corrected, as one JSON value and nothing else.",
        };
        format!("Your last reply could not be used:\n{list}{ask}")
    }
}

fn write_at(f: &mut fmt::Formatter<'_>, path: &str, text: &str) -> fmt::Result {
    if path.is_empty() { f.write_str(text) } else { write!(f, "`{path}`: {text}") }
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_at(f, &self.path, &self.message)
    }
}

impl fmt::Display for Repair {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_at(f, &self.path, self.kind.text())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("cannot read the reply:")?;
        let separator = if self.problems.len() == 1 { " " } else { "\n  " };
        self.problems.iter().try_for_each(|problem| write!(f, "{separator}{problem}"))
    }
}

impl std::error::Error for Error {}

/// The start of `text`, in quotes and on one line.
pub(crate) fn excerpt(text: &str) -> String {
    let end = text.char_indices().nth(40).map_or(text.len(), |(at, _)| at);
    format!("{}{}", serde_json::Value::from(&text[..end]), if end < text.len() { "…" } else { "" })
}
