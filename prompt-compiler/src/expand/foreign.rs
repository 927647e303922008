//! What other tools' file formats say in ways that we do not read.

use crate::diagnostics::{Code, Report};
use crate::formats::Data;
use crate::source::{Span, paths};

pub(super) fn report(path: &str, frontmatter: &Data, text: &str, body: Span, report: &mut Report) {
    if paths::has_extension(path, "prompty")
        && let Some(line) = role_line(text, body)
    {
        let help =
            "put each part between `{% message \"system\" %}`, or another role, and `{% endmessage %}`";
        report.raise(
            Code::ForeignSyntax,
            line,
            "Prompty's role lines are text here, so this is all one message",
            help,
        );
    }
    if paths::has_extension(path, "prompt")
        && let Some(input) = frontmatter.entry("input")
        && frontmatter.get("variables").is_none()
    {
        let help =
            "declare them under `variables`, as in `variables: {city: str, days: {type: u32, default: 3}}`";
        report.raise(
            Code::ForeignSyntax,
            input.key_span,
            "Dotprompt's `input` types and defaults have no effect here",
            help,
        );
    }
}

/// The first line such as `system:` or `# user[name="a"]:`.
fn role_line(text: &str, body: Span) -> Option<Span> {
    const ROLES: [&str; 6] = ["system", "developer", "user", "assistant", "function", "tool"];
    let mut at = 0;
    text[body.range()].split_inclusive('\n').find_map(|line| {
        let span = body.part(at..at + line.trim_end().len());
        at += line.len();
        let head = line.trim().trim_start_matches('#').strip_suffix(':')?;
        let role = head.split_once('[').map_or(head, |(role, _)| role).trim();
        ROLES.iter().any(|known| role.eq_ignore_ascii_case(known)).then_some(span)
    })
}
