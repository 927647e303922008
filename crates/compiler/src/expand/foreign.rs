//! What other tools' file formats say in ways that we do not read.

use crate::diagnostics::{Code, Report};
use crate::formats::Data;
use crate::source::{Span, paths};

/// Each key, the one of ours that does its work, and how to write that.
const DOTPROMPT_KEYS: [(&str, &str, &str); 4] = [
    (
        "input",
        "variables",
        "declare its types and defaults under `variables`, as in `variables: {city: str, days: {type: u32, default: 3}}`",
    ),
    ("output", "reply", "declare it under `reply`, as in `reply: {city: str, days: u32}`"),
    (
        "config",
        "request",
        "put the settings under `request`, as in `request: {temperature: 0.2, max_tokens: 400}`",
    ),
    ("tools", "request", "define each under `[tools]` in prompts.toml, and write `request: {tools: [name]}`"),
];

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
    for (key, ours, help) in DOTPROMPT_KEYS.into_iter().filter(|_| paths::has_extension(path, "prompt")) {
        if let Some(entry) = frontmatter.entry(key).filter(|_| frontmatter.get(ours).is_none()) {
            report.raise(
                Code::ForeignSyntax,
                entry.key_span,
                format!("Dotprompt's `{key}` has no effect here"),
                help,
            );
        }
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
