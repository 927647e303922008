//! Edits that mend a diagnostic.

use std::collections::HashSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use prompt_compiler::language::Fence;
use prompt_compiler::{Class, Code, Diagnostic, Prompt, language};
use prompt_core::names::{self, VARIABLE_PREFIX};

use crate::compiled::{Compiled, File};
use crate::{Edit, Workspace, is_name_part};

/// Next to a placeholder's braces, each drops the whitespace on that side.
const TRIM_MARKS: [char; 2] = ['-', '~'];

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

/// How a filter is added to a value.
#[derive(Clone, Copy)]
enum FilterForm {
    Pipe,
    GroupedPipe,
    /// For a value that is itself a call of a Handlebars helper.
    Helper,
}

impl FilterForm {
    fn apply(self, value: &str, filter: &str, argument: Option<&str>) -> String {
        let in_brackets = argument.map(|text| format!("({text:?})")).unwrap_or_default();
        let after_space = argument.map(|text| format!(" {text:?}")).unwrap_or_default();
        match self {
            Self::Pipe => format!("{value} | {filter}{in_brackets}"),
            Self::GroupedPipe => format!("({value}) | {filter}{in_brackets}"),
            Self::Helper => format!("{filter} ({value}){after_space}"),
        }
    }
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
        here.flat_map(|diagnostic| self.fixes_for(&file, diagnostic)).collect()
    }

    /// The edits of the certain fixes in every set, in order. Each is inside a line, and they do not overlap.
    pub fn certain_edits(&self) -> Vec<Edit> {
        let mut all: Vec<Edit> = Vec::new();
        for set in self.sets() {
            let in_file = |diagnostic: &Diagnostic| {
                set.file(&set.locate(&diagnostic.place.file, 0..0).path)?.typo(diagnostic)
            };
            let certain = set.set.diagnostics.iter().filter_map(in_file).filter(|fix| fix.is_certain);
            all.extend(self.well_typed(set, certain.collect()).flat_map(|fix| fix.edits));
        }
        in_order(all)
    }

    /// Leaves out a fix that would put a value of the wrong type on its line, since it is not what was meant.
    fn well_typed(&self, set: &Compiled, fixes: Vec<Fix>) -> impl Iterator<Item = Fix> {
        let edits = in_order(fixes.iter().flat_map(|fix| fix.edits.clone()).collect());
        let trial = (!edits.is_empty()).then(|| self.compile_with(set, &edits));
        let problems = trial.iter().flat_map(|trial| &trial.set.diagnostics);
        let mistyped: HashSet<(PathBuf, usize)> = problems
            .filter(|problem| problem.code == Code::TypeMismatch)
            .map(|problem| (set.locate(&problem.place.file, 0..0).path, problem.place.line))
            .collect();
        let is_mistyped = move |Edit { location, .. }: &Edit| {
            let line = self.text(&location.path)[..location.range.start].matches('\n').count() + 1;
            mistyped.contains(&(location.path.clone(), line))
        };
        fixes.into_iter().filter(move |fix| !fix.edits.iter().any(&is_mistyped))
    }

    fn fixes_for(&self, file: &File<'_>, diagnostic: &Diagnostic) -> Vec<Fix> {
        let range = diagnostic.place.range.clone();
        let Some(written) = file.written(diagnostic) else { return Vec::new() };
        let one = |title: &str, edits: Option<Vec<Edit>>| {
            Vec::from_iter(edits.filter(|edits| !edits.is_empty()).map(|edits| Fix::possible(title, edits)))
        };
        let others = match diagnostic.code {
            Code::UndeclaredVariable if file.workflow().is_some() => {
                // Only a param's problem says where its like are declared.
                let name = diagnostic.message.split('`').nth(1).unwrap_or_default();
                let edit =
                    diagnostic.related.first().and_then(|(key, _)| file.declare_param(key.range.end, name));
                one(&format!("Declare `{name}`"), edit.map(|edit| vec![edit]))
            }
            Code::UndeclaredVariable => {
                let name = names::normalize(written.rsplit(['.', '/']).next().unwrap_or(written));
                one(&format!("Declare `{name}`"), self.declare(file, &file.prompts_with(diagnostic), &name))
            }
            Code::UnusedVariable => one("Remove the declaration", self.undeclare(file, range)),
            Code::UnguardedOptional => {
                one(&format!("Write it only if `{written}` is defined"), file.guard(range, written))
            }
            Code::SingleBrace => {
                let name = written.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
                one(
                    "Make it a placeholder",
                    name.map(|name| vec![file.edit(range, format!("{{{{ {name} }}}}"))]),
                )
            }
            Code::UnescapedUntrusted => {
                // A second escape would compile, and garble the text. Only the author can reorder filters.
                let form = self.filter_form(file, &range).filter(|form| !file.has_escape(&range, *form));
                form.map(|form| file.escapes(range, form)).unwrap_or_default()
            }
            _ => Vec::new(),
        };
        file.typo(diagnostic).into_iter().chain(others).collect()
    }

    /// The plainest way to filter the value at `range` that the compiler accepts as escaping all of it.
    fn filter_form(&self, file: &File<'_>, range: &Range<usize>) -> Option<FilterForm> {
        [FilterForm::Pipe, FilterForm::GroupedPipe, FilterForm::Helper].into_iter().find(|form| {
            let text = form.apply(&file.text[range.clone()], "xml", None);
            let changed = range.start..range.start + text.len();
            let trial = self.compile_with(file.compiled, &[file.edit(range.clone(), text)]);
            !trial.set.diagnostics.iter().any(|problem| {
                problem.is_error
                    && problem.place.file == file.name
                    && changed.contains(&problem.place.range.start)
            })
        })
    }
}

impl Fix {
    fn possible(title: &str, edits: Vec<Edit>) -> Self {
        Self { title: title.to_owned(), edits, is_certain: false }
    }
}

impl<'w> File<'w> {
    fn written(&self, diagnostic: &Diagnostic) -> Option<&'w str> {
        self.text.get(diagnostic.place.range.clone()).filter(|written| !written.is_empty())
    }

    fn prompts_with(&self, diagnostic: &Diagnostic) -> Vec<&'w Prompt> {
        self.prompts().filter(|prompt| diagnostic.prompts.contains(&prompt.program.id)).collect()
    }

    /// The placeholder that starts with the value at `range`.
    fn placeholder(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let before = self.text[..range.start].trim_end();
        let start = before.strip_suffix(TRIM_MARKS).unwrap_or(before).strip_suffix("{{")?.len();
        let parts = language::highlights(self.name, self.text);
        let is_quoted =
            |at: usize| parts.iter().any(|part| part.class == Class::String && part.range.contains(&at));
        let mut closers = self.text[range.end..].match_indices("}}").map(|(at, _)| range.end + at);
        let end = closers.find(|at| !is_quoted(*at))? + "}}".len();
        let is_triple = self.text[..start].ends_with('{') && self.text[end..].starts_with('}');
        Some(if is_triple { start - 1..end + 1 } else { start..end })
    }

    /// Whether the value at `range` already passes through one of the filters that [`Self::escapes`] offers.
    fn has_escape(&self, range: &Range<usize>, form: FilterForm) -> bool {
        language::highlights(self.name, self.text).into_iter().any(|part| {
            let is_inner_helper =
                matches!(form, FilterForm::Helper) && self.text[..part.range.start].trim_end().ends_with('(');
            range.contains(&part.range.start)
                && (part.class == Class::Function || is_inner_helper)
                && matches!(&self.text[part.range], "fence" | "xml" | "json")
        })
    }

    /// The filters that suit what stands round the value at `range`. Delimiters that one writes itself are removed.
    fn escapes(&self, range: Range<usize>, form: FilterForm) -> Vec<Fix> {
        let Range { start, end } = self.placeholder(&range).unwrap_or(range.clone());
        let escape = |name: &str, argument: Option<&str>, delimiters: &[Range<usize>]| {
            let filter = self.edit(range.clone(), form.apply(&self.text[range.clone()], name, argument));
            let removals = delimiters.iter().map(|delimiter| self.edit(delimiter.clone(), ""));
            Fix::possible(&format!("Escape it with `{name}`"), [filter].into_iter().chain(removals).collect())
        };
        let (before, after) = (&self.text[..start], &self.text[end..]);
        // `xml` keeps line breaks and backticks, so a value could close a fence round it.
        let is_in_fence = Fence::after(before.lines()).is_open();
        if before.ends_with('"') && after.starts_with('"') {
            let (json, xml) =
                (escape("json", None, &[start - 1..start, end..end + 1]), escape("xml", None, &[]));
            return match (before.ends_with("=\""), is_in_fence) {
                (_, true) => vec![json],
                (true, false) => vec![xml, json],
                (false, false) => vec![json, xml],
            };
        }
        let stands_alone = self.text[start..range.start].trim_end() == "{{"
            && self.text[range.end..end].trim_start() == "}}"
            && (before.is_empty() || before.ends_with('\n'))
            && (after.is_empty() || after.starts_with('\n'));
        let [above, below] =
            [before.lines().next_back(), after.lines().nth(1)].map(Option::unwrap_or_default);
        if stands_alone
            && is_in_fence
            && Fence::after([above]).is_open()
            && !Fence::after([above, below]).is_open()
        {
            let language = above.trim_start_matches([' ', '`', '~']).trim();
            return vec![escape(
                "fence",
                Some(language).filter(|language| !language.is_empty()),
                &[start - above.len() - 1..start, end..end + 1 + below.len()],
            )];
        }
        let names: &[&str] = match (before.trim_end().ends_with('>'), is_in_fence) {
            // No one filter keeps a value inside both a tag and a fence.
            (true, true) => &[],
            (true, false) => &["xml"],
            (false, true) => &["json"],
            (false, false) if stands_alone => &["fence", "xml", "json"],
            (false, false) => &["xml", "json"],
        };
        names.iter().map(|name| escape(name, None, &[])).collect()
    }

    /// Puts the placeholder that starts with the value `written`, at `range`, inside a test of that value.
    fn guard(&self, range: Range<usize>, written: &str) -> Option<Vec<Edit>> {
        let Range { start, end } = self.placeholder(&range)?;
        // The new tags must treat the whitespace beside them as the placeholder did.
        let mark = |trims: bool, is_at_line_edge: bool| match trims {
            true => "-",
            false if is_at_line_edge && self.compiled.set.trims_blocks => "+",
            false => "",
        };
        let inner = self.text[start..end].trim_start_matches('{').trim_end_matches('}');
        let indent = self.text[..start].rsplit('\n').next().unwrap_or_default();
        let left = mark(inner.starts_with(TRIM_MARKS), !indent.is_empty() && indent.trim().is_empty());
        let right = mark(inner.ends_with(TRIM_MARKS), self.text[end..].starts_with('\n'));
        let (open, close) =
            (format!("{{%{left} if {written} is defined %}}"), format!("{{% endif {right}%}}"));
        let edits = vec![self.edit(start..start, open), self.edit(end..end, close)];
        (!language::is_handlebars(self.name)).then_some(edits)
    }

    /// Whether the prompt has a name besides `right`, such as a loop's item, that `wrong` is one slip from.
    fn has_rival(&self, diagnostic: &Diagnostic, wrong: &str, right: &str) -> bool {
        let is_rival = |name: &str| {
            let name = names::normalize(name);
            name != right
                && name != names::normalize(wrong)
                && names::closest_within(wrong, [&*name], 1).is_some()
        };
        let is_in_tags = |source: &String| {
            self.compiled.file(&self.compiled.locate(source, 0..0).path).is_some_and(|file| {
                let parts = language::highlights(file.name, file.text);
                parts
                    .into_iter()
                    .any(|part| part.class == Class::Variable && is_rival(&file.text[part.range]))
            })
        };
        self.prompts_with(diagnostic).iter().any(|prompt| {
            prompt.outline.sites.iter().any(|site| is_rival(&site.name))
                || prompt.sources.iter().any(is_in_tags)
        })
    }

    fn typo(&self, diagnostic: &Diagnostic) -> Option<Fix> {
        let written = self.written(diagnostic)?;
        let right = names::suggestion(&diagnostic.help).or_else(|| names::suggestion(&diagnostic.message))?;
        let wrong = misspelling(right, written, &diagnostic.message)?;
        let start = diagnostic.place.range.start + written.rfind(wrong)?;
        // A variable that is used elsewhere may be meant, or may only be like one that is not yet declared.
        let is_unused = |prompt: &&Prompt| {
            prompt.outline.sites.iter().all(|site| {
                site.name != right
                    || site.is_declaration
                    || self.compiled.examples_in(&site.region.file).is_some()
            })
        };
        // `item2` is no typo for `item1`, and where another file spells it the same, the declaration may be wrong.
        let digits = |name: &str| name.matches(char::is_numeric).collect::<String>();
        let is_slip = names::closest_within(wrong, [right], 1).is_some() && digits(wrong) == digits(right);

        // A tag that does not parse may hold another use.
        let hides_uses = |other: &Diagnostic| other.code == Code::Syntax && other.place.file == self.name;
        let is_certain = match diagnostic.code {
            Code::UndeclaredVariable => {
                is_slip
                    && !self.compiled.set.diagnostics.iter().any(hides_uses)
                    && self.sites().any(|site| site.name == right)
                    && self.prompts_with(diagnostic).iter().all(is_unused)
                    && !self
                        .sites()
                        .any(|site| site.name == wrong && *site.region.file != *diagnostic.place.file)
                    && !self.has_rival(diagnostic, wrong, right)
            }
            Code::Syntax | Code::Config => {
                diagnostic.is_error && is_slip && !diagnostic.message.contains("no prompt")
            }
            _ => false,
        };
        let first = start..start + wrong.len();
        // An undeclared name is reported only where a file first has it.
        let repeats = self.sites().filter(|site| {
            diagnostic.code == Code::UndeclaredVariable
                && *site.region.file == *self.name
                && self.text.get(site.region.range.clone()) == Some(wrong)
        });
        let mut ranges: Vec<Range<usize>> =
            repeats.map(|site| site.region.range.clone()).chain([first]).collect();
        ranges.sort_by_key(|range| range.start);
        ranges.dedup();
        // Between single braces, only the prefix makes it a placeholder.
        let keeps_prefix = diagnostic.code == Code::UndeclaredVariable && wrong.starts_with(VARIABLE_PREFIX);
        let right = if keeps_prefix { format!("{VARIABLE_PREFIX}{right}") } else { right.to_owned() };
        let edits = ranges.into_iter().map(|range| self.edit(range, &right)).collect();
        Some(Fix { title: format!("Change to `{right}`"), edits, is_certain })
    }
}

/// `edits` by place, without any that overlaps an earlier one.
fn in_order(mut edits: Vec<Edit>) -> Vec<Edit> {
    edits.sort_by_key(|edit| (edit.location.path.clone(), edit.location.range.start));
    edits
        .dedup_by(|a, b| a.location.path == b.location.path && a.location.range.start < b.location.range.end);
    edits
}

/// The part of `written` that should be `right`. The place of a problem may be more than that, as in `user.nmae`.
fn misspelling<'t>(right: &str, written: &'t str, message: &'t str) -> Option<&'t str> {
    const MOST_EDITS: usize = 4;
    let quoted = message.split('`').skip(1).step_by(2).filter(|quote| written.contains(quote));
    let paths = written.split(|c| !is_name_part(c) && !"-.".contains(c));
    let words = quoted.chain(paths.clone()).chain(paths.flat_map(|path| path.split('.')));
    names::closest_within(right, words.filter(|word| !word.is_empty() && *word != right), MOST_EDITS)
}
