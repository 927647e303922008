//! Splits a prompt file into its frontmatter and its body.

use std::collections::HashSet;

use prompt_core::{Role, names};

use crate::diagnostics::Code;
use crate::diagnostics::{Help, Problem, Report};
use crate::formats::{self, Data, Entry, Kind};
use crate::source::Span;
use prompt_core::markdown::Fence;

/// The keys that change what is compiled, and so must be valid.
pub(crate) const INTERPRETED: [&str; 8] =
    ["variables", "customVariables", "contract", "verbatim", "suffix", "output_schema", "reply", "request"];

/// The frontmatter, as a map, and the span of the body. `file` covers all of `text`.
pub(crate) fn split(text: &str, file: Span, report: &mut Report) -> (Data, Span) {
    let none = Data::empty_map(file.at(0..0));
    let mut lines = lines(text, 0).skip_while(|(_, line)| line.trim().is_empty());
    let Some((opener_at, opener)) = lines.next() else { return (none, file) };
    let delimiter = opener.trim_end();
    let separator = match delimiter {
        "---" => ':',
        "+++" => '=',
        _ => return (none, file),
    };
    let start = opener_at + opener.len();
    let (mut has_key, mut is_empty) = (false, true);
    for (at, line) in lines {
        if line.trim_end() != delimiter {
            has_key = has_key || key_of(line.trim_start(), separator).is_some();
            is_empty = is_empty && line.trim().is_empty();
            continue;
        }
        let (inside, body) = (file.at(start..at), file.at(at + line.len()..text.len()));
        return match (has_key, separator) {
            (false, _) => (none, if is_empty { body } else { file }),
            (true, ':') => (yaml(text, inside, report), body),
            (true, _) => {
                (formats::toml::parse(text, inside, Code::Frontmatter, report).unwrap_or(none), body)
            }
        };
    }
    if !has_key {
        return (none, file);
    }
    let help = format!("add a `{delimiter}` line after the last key; for a rule, write `***`");
    report.raise(
        Code::Frontmatter,
        file.at(opener_at..opener_at + 3),
        "this frontmatter is never closed",
        help,
    );
    (none, file.at(text.len()..text.len()))
}

/// Other tools have keys of their own, so a misspelling of ours would otherwise be ignored unseen.
pub(crate) fn report_typos(frontmatter: &Data, report: &mut Report) {
    for entry in frontmatter.entries().iter().filter(|entry| !INTERPRETED.contains(&entry.key.as_str())) {
        let (what, written, span, near) = match entry.value.text().filter(|_| entry.key == "role") {
            Some(role) => {
                let near = names::closest_within(role, Role::IN_TEMPLATES.map(Role::as_str), 1);
                ("role", role, entry.value.span, near.filter(|near| !near.eq_ignore_ascii_case(role)))
            }
            None => {
                // Other tools have keys such as `replay` and `requests`, which seldom hold a map.
                let keys = INTERPRETED
                    .into_iter()
                    .filter(|key| entry.value.is_map() || !matches!(*key, "reply" | "request"));
                ("key", entry.key.as_str(), entry.key_span, names::closest_within(&entry.key, keys, 1))
            }
        };
        if let Some(near) = near {
            let message = format!("the {what} `{written}` has no effect");
            report.raise(Code::LooseFrontmatter, span, message, Help::near(written, near));
        }
    }
}

/// Reports frontmatter that is not at the top of its file, and so is text in `body`.
///
/// Prompts also show frontmatter as an example. So a block below comments, a heading or a licence counts
/// if it has any key in lower case, but one below a few other lines only if it has a key that changes the build.
pub(crate) fn report_misplaced(text: &str, body: Span, report: &mut Report) {
    const MOST_PROSE_LINES: usize = 3;
    const COMMENTS: [(&str, &str); 4] = [("<!--", "-->"), ("{#", "#}"), ("{{!", "}}"), ("/*", "*/")];
    const MOST_LICENCE_LINES: usize = 40;
    let (mut prose, mut open_comment, mut is_licence) = (0, None, false);
    let mut rest = lines(&text[body.range()], body.start as usize);
    let (at, delimiter) = loop {
        let Some((at, whole)) = rest.next() else { return };
        let line = whole.trim();
        if open_comment.is_none() && matches!(line, "---" | "+++") {
            break (at + whole.len() - whole.trim_start().len(), line);
        }
        let comment = open_comment.or(COMMENTS.iter().find(|(opener, _)| line.starts_with(opener)));
        open_comment = comment.filter(|(_, closer)| !line.contains(closer));
        prose += usize::from(comment.is_none() && !line.is_empty() && !line.starts_with(['#', '/']));
        is_licence |=
            prose <= 1 && ["Copyright", "SPDX-", "Licensed under"].iter().any(|word| line.contains(word));
        let most = if is_licence { MOST_LICENCE_LINES } else { MOST_PROSE_LINES };
        if prose > most || (comment.is_none() && Fence::after([line]).is_open()) {
            return;
        }
    };
    let counts = |key: &str| {
        (INTERPRETED.contains(&key) && !matches!(key, "reply" | "request"))
            || key == "role"
            || ((prose == 0 || is_licence) && key.starts_with(|c: char| c.is_ascii_lowercase()))
    };
    let mut has_our_key = false;
    for (_, line) in rest {
        if line.trim() == delimiter {
            if has_our_key {
                let message = "this frontmatter is not at the top, so it has no effect and reaches the model";
                let help = "move it to the first line, and a comment into it after `#`; if it is an example, put it in a code fence";
                report.raise(Code::LooseFrontmatter, body.at(at..at + delimiter.len()), message, help);
            }
            return;
        }

        has_our_key |= key_of(line.trim_start(), if delimiter == "---" { ':' } else { '=' })
            .is_some_and(|(key, _)| counts(key));
    }
}

fn lines(text: &str, offset: usize) -> impl Iterator<Item = (usize, &str)> {
    text.split_inclusive('\n')
        .scan(offset, |next, line| Some((std::mem::replace(next, *next + line.len()), line)))
}

/// The key that `line` starts with, and the rest of the line.
fn key_of(line: &str, separator: char) -> Option<(&str, &str)> {
    let (key, rest) = line.split_once(separator)?;
    let key = key.trim_end();
    let quoted = ['"', '\''].into_iter().find_map(|quote| key.strip_prefix(quote)?.strip_suffix(quote));
    let is_name =
        !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || matches!(c, '_' | '-' | '.' | '$'));
    quoted.or((is_name && !rest.starts_with("//")).then_some(key)).map(|key| (key, rest))
}

fn yaml(text: &str, span: Span, report: &mut Report) -> Data {
    match formats::yaml::parse(text, span, Code::Frontmatter, &mut 0) {
        Ok(data) if data.is_map() => data,
        Err(problems) if problems.iter().any(|problem| problem.code == Code::Limit) => {
            problems.into_iter().for_each(|problem| report.add(problem));
            Data::empty_map(span)
        }
        _ => Data { span, kind: Kind::Map(key_by_key(text, span, report)) },
    }
}

/// Reads each top-level key alone, so that one invalid value does not take the others with it.
fn key_by_key(text: &str, span: Span, report: &mut Report) -> Vec<Entry> {
    let all = lines(&text[span.range()], span.start as usize);
    let mut starts: Vec<usize> =
        all.filter(|(_, line)| key_of(line, ':').is_some()).map(|(at, _)| at).collect();
    starts.insert(0, span.start as usize);
    starts.push(span.end as usize);
    let (mut entries, mut seen, mut aliased) = (Vec::new(), HashSet::new(), 0);
    for pair in starts.windows(2) {
        let chunk = span.at(pair[0]..pair[1]);
        let (key, rest) = key_of(&text[chunk.range()], ':').unwrap_or_default();
        let key_span = span.at(pair[0]..pair[0] + key.len());
        // Other tools' keys may be loose, but not so loose that they swallow one of ours.
        let is_ours =
            |line: &str| key_of(line.trim_start(), ':').is_some_and(|(key, _)| INTERPRETED.contains(&key));
        let strict = text[chunk.range()].lines().any(is_ours);
        let problem = match formats::yaml::parse(text, chunk, Code::Frontmatter, &mut aliased) {
            _ if !key.is_empty() && !seen.insert(key) => Problem::new(
                Code::Frontmatter,
                key_span,
                format!("`{key}` is defined twice"),
                "remove one of them",
            ),
            Ok(Data { kind: Kind::Map(found), .. }) => {
                entries.extend(found);
                continue;
            }
            parsed => {
                if !strict && !key.is_empty() {
                    let value = Data {
                        span: span.at(pair[1] - rest.len()..pair[1]),
                        kind: Kind::Scalar(rest.trim().to_owned(), false),
                    };
                    entries.push(Entry { key: key.to_owned(), key_span, value });
                }
                let not_a_key = || {
                    Problem::new(
                        Code::Frontmatter,
                        chunk,
                        "invalid YAML: expected `key: value`",
                        "put a space after the colon",
                    )
                };
                parsed.err().and_then(|problems| problems.into_iter().next()).unwrap_or_else(not_a_key)
            }
        };
        if strict || problem.code == Code::Limit {
            report.add(problem);
        } else if key.is_empty() {
            let help = "make it a `key: value` line; if this is no frontmatter, write the rule as `***`";
            report.raise(
                Code::LooseFrontmatter,
                chunk,
                "this text is in the frontmatter, and will not reach the model",
                help,
            );
        } else {
            let message = format!("`{key}` is read as text ({})", problem.message);
            let mut problem = Problem::new(Code::LooseFrontmatter, key_span, message, problem.help);
            // Where the closing line is missing, a later Markdown rule stands in for it.
            let mut later = lines(&text[chunk.range()], pair[0]).skip(1);
            if let Some((at, line)) = later.find(|(_, line)| !line.starts_with([' ', '\t', '\n', '-'])) {
                let part =
                    "this is part of it, and will not reach the model; to end the frontmatter, write `---`";
                problem = problem.see(span.at(at..at + line.len()), part);
            }
            report.add(problem);
        }
    }
    entries
}
