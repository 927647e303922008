//! Marks that copying from a web page or a chat leaves, which a parser's own message would not name.

use crate::diagnostics::Code;
use crate::diagnostics::Problem;
use crate::source::Span;

const NO_BREAK_SPACE: char = '\u{A0}';

/// `problem`, a failure to parse the part of `source` that `span` covers, or else its likely cause.
pub(super) fn cause(problem: Problem, source: &str, span: Span) -> Problem {
    let (start, text) = (span.start as usize, &source[span.range()]);
    if problem.code == Code::Limit {
        return problem;
    }
    if text.trim_start().starts_with("```") {
        let at = start + text.len() - text.trim_start().len();
        let help = "remove the first and last lines of backticks";
        return Problem::new(problem.code, span.at(at..at + 3), "this is inside a Markdown code fence", help);
    }
    // YAML notices only on the line after.
    let noticed = (problem.span.start as usize).saturating_sub(start);
    let before = text.get(..noticed).unwrap_or(text);
    let from = before.rmatch_indices('\n').nth(1).map_or(0, |(at, _)| at + 1);
    let to = text[before.len()..].find('\n').map_or(text.len(), |ahead| before.len() + ahead);
    let separates = |at: &usize| {
        let earlier = text[..*at].trim_end_matches(' ');
        earlier.is_empty() || earlier.ends_with([':', '=', ',', '\n'])
    };
    match text[from..to].match_indices(NO_BREAK_SPACE).map(|(at, _)| from + at).find(separates) {
        Some(at) => Problem::new(
            problem.code,
            span.at(start + at..start + at + NO_BREAK_SPACE.len_utf8()),
            "this is U+00A0, a no-break space",
            "type a plain space in its place",
        ),
        None => problem,
    }
}
