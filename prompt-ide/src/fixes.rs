//! Edits that mend a diagnostic.

use std::ops::Range;
use std::path::Path;

use prompt_compiler::{Code, Diagnostic, Prompt, language};
use prompt_core::names;

use crate::compiled::File;
use crate::{Edit, Workspace, indent, is_name_part, line_start};

/// One way to mend a problem.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    /// What it does.
    pub title: String,
    /// The edits, which may be in other files.
    pub edits: Vec<Edit>,
    /// Whether nothing else could have been meant.
    pub is_certain: bool,
}

impl Workspace {
    /// The fixes for the problems that touch `range`.
    pub fn fixes(&self, path: &Path, range: Range<usize>) -> Vec<Fix> {
        let Some(file) = self.file(path) else { return Vec::new() };
        let touches = |other: &Range<usize>| other.start <= range.end && range.start <= other.end;
        let here = file
            .compiled
            .set
            .diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.place.file == file.name && touches(&diagnostic.place.range));
        here.flat_map(|diagnostic| file.fixes(diagnostic)).collect()
    }

    /// The certain fixes in every set. Each is one edit inside a line, and they do not overlap.
    pub fn certain_fixes(&self) -> Vec<Fix> {
        let mut all: Vec<Fix> = Vec::new();
        for set in self.sets() {
            let in_file = |diagnostic: &Diagnostic| {
                set.file(&set.locate(&diagnostic.place.file, 0..0).path).map(|file| file.fixes(diagnostic))
            };
            all.extend(set.set.diagnostics.iter().filter_map(in_file).flatten().filter(|fix| fix.is_certain));
        }
        all.dedup_by(|a, b| {
            a.edits[0].location.path == b.edits[0].location.path
                && a.edits[0].location.range.start < b.edits[0].location.range.end
        });
        all
    }
}

impl<'w> File<'w> {
    fn fixes(&self, diagnostic: &Diagnostic) -> Vec<Fix> {
        let range = diagnostic.place.range.clone();
        let Some(written) = self.text.get(range.clone()).filter(|written| !written.is_empty()) else {
            return Vec::new();
        };
        let prompts: Vec<&Prompt> =
            self.prompts().filter(|prompt| diagnostic.prompts.contains(&prompt.program.id)).collect();
        let fix = |title: String, edits: Vec<Edit>| Fix { title, edits, is_certain: false };
        let mut fixes: Vec<Fix> = self.typo(diagnostic, written, &prompts).into_iter().collect();
        match diagnostic.code {
            Code::UndeclaredVariable => {
                let name = names::normalize(written.rsplit(['.', '/']).next().unwrap_or(written));
                let edits: Option<Vec<Edit>> =
                    prompts.iter().map(|prompt| self.declaration(prompt, &name)).collect();
                fixes.extend(edits.map(|edits| fix(format!("Declare `{name}`"), edits)));
            }
            Code::UnusedVariable => fixes
                .extend(self.removal(range).map(|edit| fix("Remove the declaration".to_owned(), vec![edit]))),
            Code::UnescapedUntrusted => {
                let escape = |filter: &str| {
                    fix(
                        format!("Escape it with `{filter}`"),
                        vec![self.edit(range.end..range.end, format!(" | {filter}"))],
                    )
                };
                let stands_alone = self.text[line_start(self.text, range.start)..range.start].trim() == "{{"
                    && self.text[range.end..].lines().next().is_some_and(|rest| rest.trim() == "}}");
                fixes.extend(
                    ["fence", "xml", "json"].into_iter().skip(usize::from(!stands_alone)).map(escape),
                );
            }
            Code::UnguardedOptional => fixes.extend(
                self.guard(range, written)
                    .map(|edits| fix(format!("Write it only if `{written}` is defined"), edits)),
            ),
            _ => {}
        }
        fixes
    }

    /// Puts the placeholder that starts with the value `written`, at `range`, inside a test of that value.
    fn guard(&self, range: Range<usize>, written: &str) -> Option<Vec<Edit>> {
        let start = self.text[..range.start].trim_end().strip_suffix("{{")?.len();
        let end = range.end + self.text[range.end..].find("}}")? + "}}".len();
        let (open, close) = (format!("{{% if {written} is defined %}}"), "{% endif %}");
        let edits = vec![self.edit(start..start, open), self.edit(end..end, close)];
        (!language::is_handlebars(self.name)).then_some(edits)
    }

    fn typo(&self, diagnostic: &Diagnostic, written: &str, prompts: &[&Prompt]) -> Option<Fix> {
        let right = names::suggestion(&diagnostic.help).or_else(|| names::suggestion(&diagnostic.message))?;
        // The place may be more than the word, as in `user.nmae`. The word is then one that the message quotes.
        let quoted = diagnostic
            .message
            .split('`')
            .skip(1)
            .step_by(2)
            .flat_map(|quote| [quote].into_iter().chain(quote.rsplit('/').next()));
        let is_word =
            |text: &&str| !text.is_empty() && text.chars().all(|c| is_name_part(c) || "-.".contains(c));
        let quoted: Vec<&str> =
            quoted.filter(|quote| is_word(quote) && *quote != right && written.contains(quote)).collect();
        let wrong = names::closest(right, quoted.iter().copied()).or(quoted.last().copied());
        let wrong = wrong.or(written
            .split([' ', '"', '\'', '{', '}', '%'])
            .find(|word| is_word(word))
            .filter(|word| names::closest(word, [right]).is_some()))?;
        let start = diagnostic.place.range.start + written.rfind(wrong)?;
        // A variable that is used elsewhere may be meant, or may only be like one that is not yet declared.
        let is_unused = |prompt: &&Prompt| {
            prompt.outline.sites.iter().all(|site| {
                site.name != right
                    || site.is_declaration
                    || site.region.file.contains(prompt_compiler::EXAMPLES_FOLDER)
            })
        };
        // `item2` is no typo for `item1`, and where another file spells it the same, the declaration may be wrong.
        let digits = |name: &str| name.matches(char::is_numeric).collect::<String>();
        let is_slip = names::closest_within(wrong, [right], 1).is_some() && digits(wrong) == digits(right);
        let mut sites = self.compiled.set.prompts.iter().flat_map(|prompt| &prompt.outline.sites);
        let is_certain = match diagnostic.code {
            Code::UndeclaredVariable => {
                is_slip
                    && prompts.iter().all(is_unused)
                    && !sites.any(|site| site.name == wrong && *site.region.file != *diagnostic.place.file)
            }
            Code::Syntax | Code::Config => {
                diagnostic.is_error && is_slip && !diagnostic.message.contains("no prompt")
            }
            _ => false,
        };
        Some(Fix {
            title: format!("Change to `{right}`"),
            edits: vec![self.edit(start..start + wrong.len(), right)],
            is_certain,
        })
    }

    /// Adds `name` to the declarations of `prompt`, in the style that they have.
    fn declaration(&self, prompt: &Prompt, name: &str) -> Option<Edit> {
        let key = prompt.outline.declarations.as_ref()?;
        let file = self.compiled.file(&self.compiled.location(key).path)?;
        let mut after = key.range.end;
        if file.has_extension(&["json"]) {
            let next_step = self
                .prompts()
                .flat_map(|other| &other.outline.origin)
                .map(|origin| origin.range.start)
                .filter(|start| *start > after)
                .min();
            let step = file.text.get(after..next_step.unwrap_or(file.text.len()))?;
            after += ["\"uvVariables\"", "\"variables\""]
                .iter()
                .find_map(|key| Some(step.find(key)? + key.len()))?;
        }
        let value = file
            .text
            .get(after..)?
            .trim_start_matches(['"', '\'', ' '])
            .strip_prefix([':', '='])?
            .trim_start();
        let (at, is_yaml) = (file.text.len() - value.len(), file.is_template());
        let quoted = |text: &str| if is_yaml { text.to_owned() } else { format!("\"{text}\"") };
        let comma = if value.get(1..)?.trim_start().starts_with([']', '}']) { "" } else { ", " };
        let margin = " ".repeat(indent(&file.text[line_start(file.text, at)..]));
        Some(match value.chars().next()? {
            '[' => file.edit(at + 1..at + 1, format!("{}{comma}", quoted(name))),
            '{' => file.edit(
                at + 1..at + 1,
                format!(
                    "{}{} {}{comma}",
                    quoted(name),
                    if file.has_extension(&["toml"]) { " =" } else { ":" },
                    quoted("str")
                ),
            ),
            '-' => file.edit(at..at, format!("- {name}\n{margin}")),
            _ => file.edit(at..at, format!("{name}: str\n{margin}")),
        })
    }

    /// Removes the declaration whose name is at `name`.
    fn removal(&self, name: Range<usize>) -> Option<Edit> {
        let (text, line) = (self.text, line_start(self.text, name.start));
        let before = text[..name.start].trim_end();
        if self.is_template()
            && text[line..name.start].trim_start_matches([' ', '-']).is_empty()
            && !before.ends_with([',', '[', '{'])
        {
            let depth = indent(&text[line..]);
            let own = text[line..]
                .split_inclusive('\n')
                .enumerate()
                .take_while(|(at, next)| *at == 0 || indent(next) > depth);
            return Some(self.edit(line..line + own.map(|(_, next)| next.len()).sum::<usize>(), ""));
        }
        let (mut depth, mut in_quotes) = (0_usize, false);
        let (end, mark) = text[name.start..].char_indices().find(|(_, c)| {
            in_quotes ^= *c == '"';
            let is_end = !in_quotes && depth == 0 && matches!(c, ',' | ']' | '}');
            depth = (depth + usize::from(!in_quotes && matches!(c, '[' | '{')))
                .saturating_sub(usize::from(!in_quotes && matches!(c, ']' | '}')));
            is_end
        })?;
        let end = name.start + end;
        Some(match mark {
            ',' => self.edit(name.start..text.len() - text[end + 1..].trim_start().len(), ""),
            _ => self.edit(
                before.strip_suffix(',').map_or(name.start, str::len)..text[..end].trim_end().len(),
                "",
            ),
        })
        .filter(|_| before.ends_with([',', '[', '{']))
    }
}
