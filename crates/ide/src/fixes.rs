//! Edits that mend a diagnostic.

use std::ops::Range;
use std::path::Path;

use prompt_compiler::language::Fence;
use prompt_compiler::{Class, Code, Diagnostic, Prompt, language};

use crate::compiled::File;
use crate::{Edit, Workspace, line_start};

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
        let mut fixes: Vec<Fix> = here.flat_map(|diagnostic| self.fixes_for(&file, diagnostic)).collect();
        fixes.dedup();
        fixes
    }

    fn fixes_for(&self, file: &File<'_>, diagnostic: &Diagnostic) -> Vec<Fix> {
        let range = diagnostic.place.range.clone();
        let Some(written) = file.written(diagnostic) else { return Vec::new() };
        let one = |title: &str, edits: Option<Vec<Edit>>| {
            Vec::from_iter(edits.filter(|edits| !edits.is_empty()).map(|edits| Fix::possible(title, edits)))
        };
        let others = match diagnostic.code {
            Code::UndeclaredVariable => {
                let Some(name) = &diagnostic.declare else { return Vec::from_iter(file.typo(diagnostic)) };
                let edits = match (file.workflow(), diagnostic.related.first()) {
                    (Some(_), Some((key, _))) => {
                        file.declare_param(key.range.end, name).map(|edit| vec![edit])
                    }
                    _ => self.declare(file, &file.prompts_with(diagnostic), name),
                };
                one(&format!("Declare `{name}`"), edits)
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
        let is_accepted = |form: FilterForm, filter: &str| {
            let text = form.apply(&file.text[range.clone()], filter, None);
            let changed = range.start..range.start + text.len();
            let trial = self.compile_with(file.compiled, &[file.edit(range.clone(), text)]);
            !trial.set.diagnostics.iter().any(|problem| {
                problem.is_error
                    && problem.place.file == file.name
                    && changed.contains(&problem.place.range.start)
            })
        };
        // Which of the two is enough depends on the delimiters round the value.
        let forms = [FilterForm::Pipe, FilterForm::GroupedPipe, FilterForm::Helper];
        forms.into_iter().find(|form| is_accepted(*form, "xml") || is_accepted(*form, "json"))
    }
}

impl Fix {
    fn possible(title: &str, edits: Vec<Edit>) -> Self {
        Self { title: title.to_owned(), edits, is_certain: false }
    }
}

impl<'w> File<'w> {
    pub(crate) fn written(&self, diagnostic: &Diagnostic) -> Option<&'w str> {
        self.text.get(diagnostic.place.range.clone()).filter(|written| !written.is_empty())
    }

    pub(crate) fn prompts_with(&self, diagnostic: &Diagnostic) -> Vec<&'w Prompt> {
        self.prompts().filter(|prompt| diagnostic.prompts.contains(&prompt.program.id)).collect()
    }

    /// The placeholder that starts with the value at `range`.
    fn placeholder(&self, range: &Range<usize>) -> Option<Range<usize>> {
        let tag = language::tag_at(self.name, self.text, range.start)?;
        let opener = self.text[tag.start..range.start].trim_end().trim_end_matches(TRIM_MARKS);
        matches!(opener, "{{" | "{{{").then_some(tag)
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
        let indent = &self.text[line_start(self.text, start)..start];
        let left = mark(inner.starts_with(TRIM_MARKS), !indent.is_empty() && indent.trim().is_empty());
        let right = mark(inner.ends_with(TRIM_MARKS), self.text[end..].starts_with('\n'));
        let (open, close) =
            (format!("{{%{left} if {written} is defined %}}"), format!("{{% endif {right}%}}"));
        let edits = vec![self.edit(start..start, open), self.edit(end..end, close)];
        (!language::is_handlebars(self.name)).then_some(edits)
    }
}
