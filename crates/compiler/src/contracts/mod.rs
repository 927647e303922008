//! Contracts: what must hold of a composed prompt on every path through it.

mod cases;
mod paths;
mod pattern;
mod phrase;
mod printed;
mod sections;
mod size;
#[cfg(feature = "tools")]
mod stats;

use std::ops::Range;

use prompt_core::program::{Node, Program};
use prompt_core::tokens::OVERHEAD;
pub use prompt_core::tokens::Tokenizer;

use self::cases::Case;
use self::paths::{Scanner, Search};
use self::pattern::Pattern;
use self::phrase::Phrase;
use self::sections::Sections;
use self::size::Path;
#[cfg(feature = "tools")]
pub use self::stats::Size;

use crate::diagnostics::Code;
use crate::formats::{Data, Reader};
use crate::source::Span;

const KEYS: [&str; 8] = [
    "sections",
    "require",
    "require_patterns",
    "forbid",
    "forbid_patterns",
    "min_chars",
    "max_chars",
    "max_tokens",
];

#[derive(Default)]
pub(crate) struct Contract(Vec<(Clause, Span)>);

enum Clause {
    Sections(Vec<(String, Span)>),
    /// With `true`, it is required; with `false`, forbidden.
    Phrase(String, bool),
    Pattern(Box<Pattern>, bool),
    MinChars(usize),
    MaxChars(usize),
    MaxTokens(usize),
    Budget(Budget),
}

/// `max_input_tokens`, and what else takes a part of it.
#[derive(Clone, Copy)]
pub(crate) struct Budget {
    pub most: usize,
    /// By the tools and the schema.
    pub taken: usize,
    /// For a summary.
    pub reserved: usize,
    pub measure: Measure,
}

/// How the size of a text is taken. No token is shorter than a byte, so what fits in bytes fits in
/// tokens, and loading the tokenizer takes most of a second.
#[derive(Clone, Copy)]
pub(crate) enum Measure {
    Bytes,
    Tokens(Tokenizer),
}

impl Measure {
    pub fn of(self, text: &str) -> usize {
        match self {
            Self::Bytes => text.len(),
            Self::Tokens(tokenizer) => tokenizer.count(text),
        }
    }
}

/// One variant of a prompt.
pub(crate) struct Subject<'s> {
    pub program: &'s Program,
    pub nodes: &'s [Node],
    pub tokenizer: &'s str,
}

pub(crate) struct Breach {
    pub code: Code,
    /// Follows the variant's name.
    pub message: String,
    pub help: String,
    pub clause: Span,
    /// What is forbidden, as a range of the program's text, if it lies within one line.
    pub found: Option<Range<usize>>,
}

impl Breach {
    fn new(clause: Span, message: String, help: &str) -> Self {
        Self { code: Code::BrokenContract, message, help: help.to_owned(), clause, found: None }
    }
}

impl Contract {
    pub fn read(reader: &mut Reader<'_>, data: &Data) -> Self {
        reader.map(data, "contract");
        reader.only_keys(data, &KEYS, "contract key");
        let mut clauses = Vec::new();
        if let Some(list) = data.get("sections") {
            let names =
                reader.texts(list, "sections").into_iter().map(|(name, span)| (name.to_owned(), span));
            clauses.push((Clause::Sections(names.collect()), list.span));
        }
        for (phrases, patterns, required) in
            [("require", "require_patterns", true), ("forbid", "forbid_patterns", false)]
        {
            clauses.extend(
                reader
                    .texts_at(data, phrases)
                    .into_iter()
                    .map(|(text, span)| (Clause::Phrase(text.to_owned(), required), span)),
            );
            for (source, span) in reader.texts_at(data, patterns) {
                match Pattern::new(source) {
                    Ok(pattern) => clauses.push((Clause::Pattern(Box::new(pattern), required), span)),
                    Err(cause) => reader.raise(
                        span,
                        format!("invalid regex: {cause}"),
                        "use the syntax of Rust's `regex` crate",
                    ),
                }
            }
        }
        type SizeClause = fn(usize) -> Clause;
        let sizes: [(&str, SizeClause); 3] = [
            ("min_chars", Clause::MinChars),
            ("max_chars", Clause::MaxChars),
            ("max_tokens", Clause::MaxTokens),
        ];
        for (key, clause) in sizes {
            clauses.extend(reader.count_at(data, key).map(|(count, span)| (clause(count), span)));
        }
        if let Some(budget) = data.get("max_tokens").filter(|_| !cfg!(feature = "tokens")) {
            reader.raise(
                budget.span,
                "`max_tokens` needs a tokenizer, which this build lacks",
                "turn on the `tokens` feature of `prompt-runtime`, or use `max_chars`",
            );
        }
        Self(clauses)
    }

    /// That what a request cannot drop fits in `budget`.
    pub fn budget(budget: Budget, span: Span) -> Self {
        Self(vec![(Clause::Budget(budget), span)])
    }

    pub fn check(&self, subject: &Subject<'_>) -> Vec<Breach> {
        let check = |(clause, span): &(Clause, Span)| {
            // Treating conditions as independent is quick, and a clause that is met even so is met.
            let breach = clause.check(*span, subject, &Case::default())?;
            match cases::all(subject) {
                cases if cases.len() > 1 => cases.iter().find_map(|case| clause.check(*span, subject, case)),
                _ => Some(breach),
            }
        };
        self.0.iter().filter_map(check).collect()
    }
}

impl Clause {
    fn check(&self, span: Span, subject: &Subject<'_>, case: &Case<'_>) -> Option<Breach> {
        let chars = |text: &str| text.chars().count();
        let too_long = |size: usize, most: usize, unit: &str| {
            (size > most).then(|| {
                Breach::new(
                    span,
                    format!("has {size} {unit} on its longest path, over the limit of {most}"),
                    "shorten the text, or raise the limit",
                )
            })
        };
        match self {
            Self::Sections(names) => {
                let mut scanner = Sections::new(names.iter().map(|(name, _)| name.as_str()));
                let Some(ends) = paths::ends(&mut scanner, subject, case) else {
                    return Some(too_complex(span));
                };
                let found = ends.iter().map(|end| scanner.found(end)).min()?;
                let (name, span) = names.get(found)?;
                let after = found
                    .checked_sub(1)
                    .map_or_else(String::new, |before| format!(" after `{}`", names[before].0));
                let paths =
                    if ends.iter().all(|end| scanner.found(end) == found) { "" } else { " on some paths" };
                Some(Breach::new(
                    *span,
                    format!("lacks the section `{name}`{after}{paths}"),
                    "give it a line of its own, outside code fences and `priority` blocks, in the contract's order",
                ))
            }
            Self::Phrase(text, required) => {
                search(&mut Phrase(text), &format!("{text:?}"), *required, span, subject, case)
            }
            Self::Pattern(pattern, required) => search(
                &mut pattern.matcher(),
                &format!("a match for `{}`", pattern.source),
                *required,
                span,
                subject,
                case,
            ),
            Self::MaxChars(most) => {
                too_long(chars(&size::path(subject, case, Path::Longest, &chars)), *most, "characters")
            }
            Self::MaxTokens(most) => {
                if size::path(subject, case, Path::Longest, &|text| Measure::Bytes.of(text)).len() <= *most {
                    return None;
                }
                let tokenizer = Tokenizer::new(subject.tokenizer)?;
                let tokens = |text: &str| tokenizer.count(text);
                too_long(
                    tokens(&size::path(subject, case, Path::Longest, &tokens)),
                    *most,
                    &format!("tokens ({})", subject.tokenizer),
                )
            }
            Self::Budget(Budget { most, taken, reserved, measure }) => {
                let tokens = |text: &str| -> usize {
                    let messages = text.split(size::MESSAGE).filter(|message| !message.trim().is_empty());
                    messages.map(|message| OVERHEAD + measure.of(message)).sum()
                };
                let text = tokens(&size::path(subject, case, Path::Undroppable, &tokens));
                let summary =
                    if *reserved > 0 { format!(", {reserved} for the summary") } else { String::new() };
                let message = format!(
                    "needs {} tokens that cannot be dropped ({text} of fixed text, {taken} of tools and schema{summary}), but `max_input_tokens` is {most}",
                    text + taken + reserved
                );
                let help = "shorten the text, put some in a `{% priority %}` block, offer fewer tools, or raise the limit";
                (text + taken + reserved > *most).then(|| Breach::new(span, message, help))
            }
            Self::MinChars(least) => {
                let size = chars(&size::path(subject, case, Path::Shortest, &chars));
                (size < *least).then(|| {
                    Breach::new(
                        span,
                        format!("has {size} characters on its shortest path, under the minimum of {least}"),
                        "restore the missing text, or lower the minimum",
                    )
                })
            }
        }
    }
}

fn search<S: Scanner + Search>(
    scanner: &mut S,
    what: &str,
    required: bool,
    span: Span,
    subject: &Subject<'_>,
    case: &Case<'_>,
) -> Option<Breach> {
    let Some(ends) = paths::ends(scanner, subject, case) else { return Some(too_complex(span)) };
    let broken = ends.iter().filter(|end| scanner.found(end) != required).count();
    let paths = if broken < ends.len() { " on some paths" } else { "" };
    let (verb, help) = if required {
        (
            "lacks",
            "add it, with the same line breaks, outside any condition, loop, `limit` or `priority` block",
        )
    } else {
        ("holds the forbidden", "remove it from the prompt, its partials or the suffix")
    };
    (broken > 0).then(|| {
        let what = if required { what } else { what.trim_start_matches("a ") };
        let found =
            (!required).then(|| paths::locate(scanner, &subject.program.text, subject.nodes)).flatten();
        Breach { found, ..Breach::new(span, format!("{verb} {what}{paths}"), help) }
    })
}

fn too_complex(clause: Span) -> Breach {
    Breach {
        code: Code::Limit,
        ..Breach::new(
            clause,
            "has too many distinct paths for this clause".to_owned(),
            "simplify the pattern",
        )
    }
}
