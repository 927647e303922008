//! The parser, and the ways to make one.

use std::fmt;
use std::sync::Arc;

use crate::build::Build;
use crate::choose::choose;
use crate::compiled::Compiled;
use crate::error::{Error, ErrorKind, Repair, RepairKind, excerpt};
use crate::fit::Fitted;
use crate::follow::Follower;
use crate::partial::Partial;
use crate::prose::peeled;
use crate::reasoning::{Lead, reply_in};
use crate::scan::Scanner;

const MOST_BYTES: usize = 16 << 20;

/// Why the model stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// It chose to. Closing brackets may then be missing.
    Finished,
    /// It reached a limit, or the stream broke.
    CutOff,
    /// The caller cannot tell.
    Unknown,
}

/// The calls of a set's tools. Generated code implements it for `tools::Call`.
pub trait Calls: Sized {
    /// The call of the tool `name`, with `arguments` read as a reply is.
    fn parse(name: &str, arguments: &str) -> Result<Self, Error>;

    /// The call of a tool that has no Rust type, if this type can hold one.
    #[doc(hidden)]
    fn __from_json(_name: &str, _arguments: serde_json::Value) -> Option<Self> {
        None
    }
}

/// The calls of a set that has no tools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoTools {}

/// A reply, and what was mended to read it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Parsed<T> {
    /// The reply.
    pub value: T,
    /// Empty for strict JSON of the right type.
    pub repairs: Vec<Repair>,
    /// Whether there was more round the answer than reasoning, a fence or tags.
    pub has_prose: bool,
}

/// Reads one reply as it streams, in time that is linear in its length.
///
/// For a prompt with `reply: {summary: str, verdict: enum(approve|reject)}`:
///
/// ```
/// # mod prompts { prompt_runtime::prompts!("../../prompt-runtime/prompts"); }
/// use prompt_runtime::reply::Stop;
///
/// let mut parser = prompts::Review::parser();
/// parser.push(r#"{"summary": "It le"#);
/// assert_eq!(parser.partial().summary.as_deref(), Some("It le"));
/// parser.push(r#"aks.", "verdict": "reject"}"#);
/// assert_eq!(parser.finish(Stop::Finished)?.summary, "It leaks.");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Parser<T, P> {
    reading: Reading<T, P>,
    text: String,
    /// The start of a character that the next chunk ends.
    split: Vec<u8>,
    /// What no more of the reply can mend.
    refusal: Option<Error>,
    lead: Lead,
    scanner: Scanner,
    follower: Follower<P>,
}

/// Functions stand in for bounds, which would otherwise have to be public.
enum Reading<T, P> {
    Typed {
        compiled: Arc<Compiled>,
        build: Builder<T>,
        follow: fn(&mut Follower<P>, &Compiled, &Scanner, &str),
    },
    Plain {
        build: fn(&str) -> T,
        follow: fn(&mut P, &str),
    },
}

type Builder<T> = fn(Fitted<'_>) -> Result<T, String>;

impl<T, P: Partial + Default> Parser<T, P> {
    fn new(reading: Reading<T, P>) -> Self {
        Self {
            reading,
            text: String::new(),
            split: Vec::new(),
            refusal: None,
            lead: Lead::default(),
            scanner: Scanner::default(),
            follower: Follower::default(),
        }
    }

    pub(crate) fn typed(compiled: Arc<Compiled>, build: Builder<T>) -> Self {
        Self::new(Reading::Typed { compiled, build, follow: Follower::follow })
    }
}

impl<T, P> Parser<T, P> {
    /// Takes the next chunk, as text or as bytes that may split a character.
    pub fn push(&mut self, chunk: impl AsRef<[u8]>) {
        let (chunk, before) = (chunk.as_ref(), self.text.len());
        if self.refusal.is_none() && before + self.split.len() + chunk.len() > MOST_BYTES {
            self.refusal = Some(too_long());
        }
        if self.refusal.is_some() || self.scanner.is_too_deep {
            return;
        }
        match std::str::from_utf8(chunk) {
            Ok(text) if self.split.is_empty() => self.text.push_str(text),
            _ => self.push_split(chunk),
        }
        match &self.reading {
            Reading::Typed { compiled, follow, .. } => {
                self.scanner.advance(&self.text, false);
                follow(&mut self.follower, compiled, &self.scanner, &self.text);
            }
            Reading::Plain { follow, .. } => {
                let shown = self.lead.start(&self.text[..before]).map(|_| before);
                if let Some(from) = shown.or_else(|| self.lead.start(&self.text)) {
                    follow(&mut self.follower.value, &self.text[from..]);
                }
            }
        }
    }

    fn push_split(&mut self, chunk: &[u8]) {
        self.split.extend_from_slice(chunk);
        let valid = self.split.utf8_chunks().next().map_or("", |first| first.valid());
        self.text.push_str(valid);
        self.split.drain(..valid.len());
        if std::str::from_utf8(&self.split).is_err_and(|fault| fault.error_len().is_some()) {
            self.refusal = Some(Error::new(
                ErrorKind::Invalid,
                format!("byte {} of the reply is not UTF-8", self.text.len()),
            ));
        }
    }

    /// As much of the reply as has arrived. It costs nothing to ask for.
    ///
    /// Text grows, and any other value appears once it is whole. Nothing is taken back, unless the reply
    /// turns out to be an error, or another candidate for the answer begins.
    pub fn partial(&self) -> &P {
        &self.follower.value
    }

    /// The reply, now that it has ended.
    pub fn finish(self, stop: Stop) -> Result<T, Error> {
        self.finish_with_repairs(stop).map(|parsed| parsed.value)
    }

    /// The same, with the list of repairs.
    pub fn finish_with_repairs(mut self, stop: Stop) -> Result<Parsed<T>, Error> {
        let text = std::mem::take(&mut self.text);
        self.read(&text, stop)
    }

    /// `finish` for a whole reply, with no copy and no partial value.
    #[doc(hidden)]
    pub fn parse(self, text: &str, stop: Stop) -> Result<T, Error> {
        self.parse_with_repairs(text, stop).map(|parsed| parsed.value)
    }

    /// As [`parse`](Self::parse), with what was mended.
    pub fn parse_with_repairs(self, text: &str, stop: Stop) -> Result<Parsed<T>, Error> {
        if text.len() > MOST_BYTES { Err(too_long()) } else { self.read(text, stop) }
    }

    fn read(mut self, text: &str, stop: Stop) -> Result<Parsed<T>, Error> {
        if let Some(refusal) = self.refusal {
            // Deep brackets before the bad byte stop a stream first, so they come first however it is divided.
            if matches!(self.reading, Reading::Typed { .. }) {
                self.scanner.advance(text, true);
            }
            if !self.scanner.is_too_deep {
                return Err(refusal);
            }
        }
        match self.reading {
            Reading::Plain { .. } if stop == Stop::CutOff || !self.split.is_empty() => {
                Err(Error::new(ErrorKind::Incomplete, "the reply stops before its end"))
            }
            Reading::Plain { build, .. } => {
                Ok(Parsed { value: build(reply_in(text)), repairs: Vec::new(), has_prose: false })
            }
            Reading::Typed { compiled, build, .. } => {
                // The final value can then take the memory of the partial one.
                drop(self.follower);
                self.scanner.reserve(text.len());
                self.scanner.advance(text, true);
                if self.scanner.is_too_deep {
                    return Err(Error::new(
                        ErrorKind::TooLarge,
                        format!("brackets are nested more than {} deep", prompt_core::limits::NESTING),
                    ));
                }
                // Half a character shows that the reply was cut, whatever the caller says.
                let answer = choose(
                    &compiled,
                    text,
                    &self.scanner,
                    if self.split.is_empty() { stop } else { Stop::CutOff },
                )?;
                let has_prose = answer.repairs.iter().any(|repair| repair.kind == RepairKind::Surroundings)
                    && {
                        let rest = peeled(&text[self.scanner.after_reasoning..]);
                        !self
                            .scanner
                            .candidates
                            .iter()
                            .any(|each| text.get(each.start()..each.end()) == Some(rest))
                    };
                // What is built can then take the tape's memory.
                drop(self.scanner);
                let value = build(answer.value).map_err(|message| Error::new(ErrorKind::Invalid, message))?;
                Ok(Parsed { value, repairs: answer.repairs, has_prose })
            }
        }
    }
}

/// The schema that `parser` holds replies to, so that a request can send it.
pub fn schema_of<T, P>(parser: Parser<T, P>) -> Option<Arc<Compiled>> {
    if let Reading::Typed { compiled, .. } = parser.reading { Some(compiled) } else { None }
}

/// The error for a reply that parses, and that its request still cannot use.
pub fn invalid(cause: impl Into<String>) -> Error {
    Error::new(ErrorKind::Invalid, cause)
}

fn too_long() -> Error {
    Error::new(ErrorKind::TooLarge, format!("the reply is longer than {} MiB", MOST_BYTES >> 20))
}

impl<T, P: fmt::Debug> fmt::Debug for Parser<T, P> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Parser").field("partial", self.partial()).finish_non_exhaustive()
    }
}

impl Parser<String, String> {
    /// The parser of a prompt that has no reply type. It gives the text after any reasoning, unless that was cut off.
    pub fn text() -> Self {
        Self::new(Reading::Plain { build: str::to_owned, follow: String::push_str })
    }
}

/// Gives the reply as a JSON value. With no schema, that is its text.
pub fn value_parser(schema: Option<Arc<Compiled>>) -> Parser<serde_json::Value, serde_json::Value> {
    match schema {
        Some(compiled) => Parser::typed(compiled, |value| {
            serde_json::to_value(value.as_built()).map_err(|cause| cause.to_string())
        }),
        None => Parser::new(Reading::Plain { build: |text| text.into(), follow: append }),
    }
}

fn append(json: &mut serde_json::Value, more: &str) {
    match json {
        serde_json::Value::String(text) => *text += more,
        _ => *json = more.into(),
    }
}

/// Gives the reply's JSON as text, which keeps the order of its keys. With no schema, it gives the reply itself.
pub fn printed_parser(schema: Option<Arc<Compiled>>) -> Parser<String, serde_json::Value> {
    schema.map_or_else(|| Parser::new(Reading::Plain { build: str::to_owned, follow: append }), json_parser)
}

impl Calls for NoTools {
    fn parse(name: &str, _: &str) -> Result<Self, Error> {
        Err(unknown_tool(name, &[]))
    }
}

/// The parser of a generated type.
pub fn parser<T: Build, P: Partial + Default>(compiled: Arc<Compiled>) -> Parser<T, P> {
    Parser::typed(compiled, |value| {
        T::build(value).ok_or_else(|| "a number is too large for its Rust type".to_owned())
    })
}

/// A parser that gives the JSON that the generated type would write.
pub fn json_parser(compiled: Arc<Compiled>) -> Parser<String, serde_json::Value> {
    Parser::typed(compiled, |value| {
        serde_json::to_string_pretty(&value.as_built()).map_err(|cause| cause.to_string())
    })
}

/// Why `reply` does not fit `schema`, if it does not. The compiler checks an example's `reply` with this.
pub fn check_reply(schema: &prompt_schema::Json, reply: &str) -> Result<(), String> {
    json_parser(Compiled::new(schema))
        .parse(reply, Stop::Unknown)
        .map(drop)
        .map_err(|error| error.to_string())
}

/// Servers give no arguments at all for a tool that needs none.
pub fn parse_arguments<T, P>(parser: Parser<T, P>, arguments: &str) -> Result<T, Error> {
    parser.parse(if arguments.trim().is_empty() { "{}" } else { arguments }, Stop::Unknown)
}

/// The error for a call of a tool that is not among `known`.
pub fn unknown_tool(name: &str, known: &[&str]) -> Error {
    let known = if known.is_empty() {
        "there are no tools".to_owned()
    } else {
        format!("the tools are `{}`", known.join("`, `"))
    };
    Error::new(ErrorKind::Invalid, format!("there is no tool {}; {known}", excerpt(name)))
}
