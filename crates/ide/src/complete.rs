//! Completion in templates.
//!
//! A half-typed tag does not parse, so the text before the cursor says what is wanted. To learn a type,
//! or which names are in scope, a whole tag that asks just that is put before it, and the set compiled.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use prompt_compiler::{CURSOR, Disk, Files as _, language};
use prompt_core::Role;
use prompt_core::names::{STDIN, VARIABLE_PREFIX};
use prompt_core::program::types::{Field, Type};

use crate::compiled::{Compiled, File};
use crate::hover::{about_field, about_filter};
use crate::symbols::named_after;
use crate::workflow::is_id_part;
use crate::{Workspace, is_name_part, keys, word_at};

/// What could stand at the cursor.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Completions {
    /// What an item replaces.
    pub range: Range<usize>,
    /// The items, the likeliest first.
    pub items: Vec<Completion>,
}

/// One word that could stand at the cursor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    /// The word.
    pub label: String,
    /// What it is.
    pub kind: CompletionKind,
    /// Its type, if it has one.
    pub detail: String,
    /// More about it, in Markdown.
    pub about: String,
}

/// The sorts of [`Completion`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum CompletionKind {
    Variable,
    Field,
    Value,
    Function,
    Keyword,
    File,
    Key,
    Type,
}

impl Completion {
    pub(crate) fn new(label: impl Into<String>, kind: CompletionKind) -> Self {
        Self { label: label.into(), kind, detail: String::new(), about: String::new() }
    }

    pub(crate) fn of_field(field: &Field, kind: CompletionKind) -> Self {
        Self { detail: field.ty.to_string(), about: about_field(field), ..Self::new(field.key(), kind) }
    }
}

pub(crate) fn all(labels: impl IntoIterator<Item: Into<String>>, kind: CompletionKind) -> Vec<Completion> {
    labels.into_iter().map(|label| Completion::new(label, kind)).collect()
}

/// The tag that the cursor is in.
struct Tag<'w> {
    workspace: &'w Workspace,
    file: &'w File<'w>,
    start: usize,
    cursor: usize,
}

/// The tag that opens a block.
struct Block<'t> {
    start: usize,
    word: &'t str,
    rest: &'t str,
}

impl Workspace {
    /// What could stand at `at`.
    pub fn completions(&self, path: &Path, at: usize) -> Completions {
        let Some(file) = self.file(path).filter(|file| file.text.is_char_boundary(at)) else {
            return Completions::default();
        };
        // Half-typed frontmatter may not yet be a map, which the compiler takes for a rule and some text.
        let is_in_front = file.text.starts_with("---\n")
            && !file.text[..at].contains("\n---")
            && file.text[at..].contains("\n---");
        let body = if is_in_front { at + 1 } else { language::body_start(file.text) };
        let mut found = match ["{{", "{%"].iter().filter_map(|opener| file.text[..at].rfind(opener)).max() {
            _ if !file.is_template() || at < body => keys::completions(self, &file, at),
            Some(start) if start >= body && !has_closer(&file.text[start + 2..at]) => {
                Tag { workspace: self, file: &file, start, cursor: at }.completions()
            }
            _ => self.in_single_braces(&file, at),
        };
        drop_what_is_typed(&mut found, file.text);
        let mut seen = HashSet::new();
        found.items.retain(|item| seen.insert(item.label.clone()));
        found
    }

    /// Outside a tag, only `{uv-name}` and `{input_text}` are completed.
    fn in_single_braces(&self, file: &File<'_>, at: usize) -> Completions {
        let start = word_at(file.text, at, is_id_part).start;
        let typed = &file.text[start..at];
        let has_prefix = typed.starts_with(VARIABLE_PREFIX);
        let may_be_stdin = !typed.is_empty() && STDIN.starts_with(typed);
        let mut items = match file.text[..start].strip_suffix('{') {
            Some(before) if has_prefix || may_be_stdin => {
                Tag { workspace: self, file, start: before.len(), cursor: at }.names()
            }
            _ => Vec::new(),
        };
        items.retain(
            |item| if has_prefix { item.kind == CompletionKind::Variable } else { item.label == STDIN },
        );
        Completions { range: word_at(file.text, at, is_name_part), items }
    }
}

/// An item replaces only what follows the last hyphen, so one such as `uv-id` must not repeat what precedes that.
fn drop_what_is_typed(found: &mut Completions, text: &str) {
    let before = text.get(..found.range.start).unwrap_or_default();
    let typed = before[word_at(before, before.len(), is_id_part)].trim_start_matches('-');
    let without_prefix = typed.strip_prefix(VARIABLE_PREFIX).unwrap_or(typed);
    for item in &mut found.items {
        if let Some(rest) = item.label.strip_prefix(typed).or(item.label.strip_prefix(without_prefix)) {
            item.label = rest.to_owned();
        }
    }
}

fn has_closer(text: &str) -> bool {
    text.contains("}}") || text.contains("%}")
}

/// The name with its fields and indexes that `text` ends in.
fn last_operand(text: &str) -> &str {
    let text = text.trim_end();
    text[text.trim_end_matches(|c| is_name_part(c) || ".[]@/-".contains(c)).len()..]
        .trim_start_matches(['[', '-'])
}

impl Tag<'_> {
    fn completions(&self) -> Completions {
        let text = self.file.text;
        let inside = &text[self.start + 2..self.cursor];
        let inner = inside.trim_start_matches(['-', '+', '~']).trim_start();
        let first = inner.split(|c| !is_name_part(c)).next().unwrap_or_default();
        let is_statement = text[self.start..].starts_with("{%");
        let quote = ['"', '\''].into_iter().find(|quote| inside.matches(*quote).count() % 2 == 1);
        if inner.starts_with('>')
            || (is_statement && quote.is_some() && matches!(first, "include" | "extends" | "import" | "from"))
        {
            let range = word_at(text, self.cursor, is_path_part);
            return Completions { items: self.includes(&text[range.start..self.cursor]), range };
        }
        let range = word_at(text, self.cursor, is_name_part);
        let before = text[self.start + 2..range.start.max(self.start + 2)]
            .trim_start_matches(['-', '+', '~'])
            .trim_start();
        let lead = before.trim_end_matches(['"', '\'']).trim_end();
        let listed = lead
            .rsplit_once(" in [")
            .filter(|(_, items)| !items.contains(']'))
            .map(|(left, _)| left.trim_end_matches(" not"));
        let compared = lead.strip_suffix("==").or(lead.strip_suffix("!=")).or(listed);
        let items = match (before, first) {
            ("", _) if is_statement => {
                let closers = self.open_blocks().pop().map(|block| format!("end{}", block.word));
                all(
                    language::BLOCK_TAGS
                        .iter()
                        .chain(language::OTHER_TAGS)
                        .map(|tag| (*tag).to_owned())
                        .chain(closers),
                    CompletionKind::Keyword,
                )
            }
            ("#" | "/", _) => all(["if", "unless", "each", "with"], CompletionKind::Keyword),
            (_, "from") if is_statement && before.contains(" import") => self.macros_in(before),
            (_, "message") if is_statement => values(Role::ALL.map(Role::as_str), quote),
            (_, "when") if is_statement => self.matched().map(|ty| choices(&ty, quote)).unwrap_or_default(),
            _ if quote.is_some() && lead.ends_with("attribute=") => {
                self.item_fields(last_operand(lead.split('|').next().unwrap_or_default()))
            }
            _ if before.ends_with('.') && quote.is_none() => {
                self.fields(last_operand(&before[..before.len() - 1]))
            }
            _ if quote.is_some() || compared.is_some() => {
                let choices = compared
                    .and_then(|left| self.type_of(last_operand(left), self.start))
                    .map(|ty| choices(&ty, quote))
                    .unwrap_or_default();
                choices
                    .into_iter()
                    .chain(quote.is_none().then(|| self.names()).into_iter().flatten())
                    .collect()
            }
            _ if lead.ends_with('|') || (is_statement && lead == "filter") => self.filters(false),
            _ if lead.ends_with(" is") || lead.ends_with(" is not") => self.filters(true),
            _ => self.names(),
        };
        Completions { range, items }
    }

    /// The set with a tag that reads `operand` at `place`, and where in the file that operand is.
    fn probe(&self, operand: &str, place: usize) -> (Compiled, Range<usize>) {
        let (open, close) = if language::is_handlebars(self.file.name) {
            ("{{#if ", "}}{{/if}}")
        } else {
            ("{% set promptc_probe = ", " %}")
        };
        // In the test of `{% for a in b if … %}`, the item is already in scope.
        let head = self.file.text[place..self.cursor].split_once(" if ").map(|(head, _)| head);
        let (open, close) = match head
            .filter(|head| head.trim_start_matches(['{', '%', '-', '+', ' ']).starts_with("for "))
        {
            Some(head) => (format!("{head} %}}{open}"), format!("{close}{{% endfor %}}")),
            None => (open.to_owned(), close.to_owned()),
        };
        let probe = format!("{open}{operand}{close}");
        let rest = self.file.text[self.cursor..].split(['\n', '{']).next().unwrap_or_default();
        // A tag that is not closed would swallow those after it.
        let kept = if has_closer(rest) { self.cursor } else { self.start };
        let edit = self.file.edit(place..self.cursor, probe + &self.file.text[place..kept]);
        (
            self.workspace.compile_with(self.file.compiled, &[edit]),
            place + open.len()..place + open.len() + operand.len(),
        )
    }

    fn type_in(&self, set: &Compiled, range: &Range<usize>) -> Option<Type> {
        let mut types = set.set.prompts.iter().flat_map(|prompt| &prompt.outline.types);
        types
            .find(|typed| *typed.region.file == *self.file.name && typed.region.range == *range)
            .map(|typed| typed.ty.required().clone())
    }

    fn type_of(&self, operand: &str, place: usize) -> Option<Type> {
        let (set, range) = self.probe(operand, place);
        self.type_in(&set, &range)
    }

    /// The blocks that are open before this tag, outermost first.
    fn open_blocks(&self) -> Vec<Block<'_>> {
        let (text, mut open) = (&self.file.text[..self.start], Vec::<Block<'_>>::new());
        for (start, _) in text.match_indices("{%") {
            let tag =
                text[start + 2..].split("%}").next().unwrap_or_default().trim_matches(['-', '+', '~']).trim();
            let (word, rest) = tag.split_at(tag.find(|c| !is_name_part(c)).unwrap_or(tag.len()));
            if let Some(at) = open.iter().rposition(|block| word.strip_prefix("end") == Some(block.word)) {
                open.truncate(at);
            } else if language::BLOCK_TAGS.contains(&word) && !(word == "set" && rest.contains('=')) {
                open.push(Block { start, word, rest: rest.trim() });
            }
        }
        open
    }

    /// The type of what the innermost open `match` is on.
    fn matched(&self) -> Option<Type> {
        let block = self.open_blocks().into_iter().rfind(|block| block.word == "match")?;
        self.type_of(block.rest, block.start)
    }

    /// The files that an include can name, in the folder that `typed` has reached.
    fn includes(&self, typed: &str) -> Vec<Completion> {
        let (set, prefix) = (self.file.compiled, typed.trim_end_matches(|c| c != '/'));
        let below = |folder: &String| templates_below(&set.path_of(folder), &self.file.path);
        let folders = set.set.include_folders(self.file.name, prefix);
        let mut labels: Vec<String> =
            folders.iter().flat_map(below).map(|item| format!("{prefix}{}", item.label)).collect();
        labels.sort_by_key(|label| !is_partial(label));
        all(labels, CompletionKind::File)
    }

    /// The macros of the file that `tag` names.
    fn macros_in(&self, tag: &str) -> Vec<Completion> {
        let (set, name) = (self.file.compiled, tag.split(['"', '\'']).nth(1).unwrap_or_default());
        let folders = set.set.include_folders(self.file.name, "");
        let text = folders
            .iter()
            .map(|folder| self.workspace.text(&set.folder.join(folder).join(name)))
            .find(|text| !text.is_empty())
            .unwrap_or_default();
        all(
            named_after(&["macro"], name, &text).into_iter().map(|range| &text[range]),
            CompletionKind::Function,
        )
    }

    fn fields(&self, operand: &str) -> Vec<Completion> {
        let mut tags =
            self.file.text[..self.start].split("{%").filter_map(|rest| Some(rest.split_once("%}")?.0));
        let imports_it = |tag: &&str| {
            tag.trim_matches(['-', '+', ' '])
                .strip_prefix("import ")
                .is_some_and(|rest| rest.ends_with(&format!(" as {operand}")))
        };
        if let Some(import) = tags.find(imports_it) {
            return self.macros_in(import);
        }
        match self.type_of(operand, self.start) {
            Some(Type::Struct(named)) => {
                named.fields.iter().map(|field| Completion::of_field(field, CompletionKind::Field)).collect()
            }
            _ if operand == "loop" => all(language::loop_fields(), CompletionKind::Field),
            _ => Vec::new(),
        }
    }

    fn item_fields(&self, list: &str) -> Vec<Completion> {
        self.fields(&format!("{list}[0]"))
    }

    fn names(&self) -> Vec<Completion> {
        let (set, range) = self.probe(CURSOR, self.start);
        let Some(file) = set.file(&self.file.path) else { return Vec::new() };
        let mut locals: Vec<&String> = file.users().flat_map(|prompt| &prompt.outline.in_scope).collect();
        locals.sort();
        let mut items = all(locals, CompletionKind::Variable);
        if let Some(Type::Struct(context)) = self.type_in(&set, &range) {
            items.extend(
                context.fields.iter().map(|field| Completion::of_field(field, CompletionKind::Field)),
            );
        }
        // An inferred variable that is only the word being typed is no suggestion.
        let is_known = |prompt: &prompt_compiler::Prompt, field: &Field| {
            prompt
                .outline
                .sites
                .iter()
                .any(|site| site.name == field.name && !self.file.touches(&site.region, self.cursor))
        };
        for prompt in self.file.users() {
            let fields = prompt.program.variables.iter().filter(|field| is_known(prompt, field));
            items.extend(fields.map(|field| Completion::of_field(field, CompletionKind::Variable)));
            items.extend(
                prompt.outline.may_read_stdin.then(|| Completion::new(STDIN, CompletionKind::Variable)),
            );
            items.extend(prompt.reply.iter().map(|_| Completion::new("REPLY_FORMAT", CompletionKind::Value)));
        }
        items
            .extend((!set.set.models.is_empty()).then(|| Completion::new("model", CompletionKind::Variable)));
        items.extend(all(["STEP_ID", "STEP_NAME"], CompletionKind::Value));
        items
    }

    fn filters(&self, are_tests: bool) -> Vec<Completion> {
        let built_in = language::filters(are_tests).map(|signature| Completion {
            about: about_filter(signature),
            ..Completion::new(signature.names[0], CompletionKind::Function)
        });
        all(&self.file.compiled.set.functions, CompletionKind::Function).into_iter().chain(built_in).collect()
    }
}

pub(crate) fn is_path_part(c: char) -> bool {
    is_name_part(c) || "./-".contains(c)
}

fn is_partial(path: &str) -> bool {
    path.starts_with('_') || path.contains("/_")
}

/// The templates in `top` and below it, partials first, but for `own`.
pub(crate) fn templates_below(top: &Path, own: &Path) -> Vec<Completion> {
    const MOST_FOLDERS: usize = 200;
    let disk = Disk::at(top);
    let (mut folders, mut found, mut visited) = (vec![String::new()], Vec::new(), 0);
    while let Some(folder) = folders.get(visited).filter(|_| visited < MOST_FOLDERS).cloned() {
        visited += 1;
        let entries = disk.list(&folder).unwrap_or_default().into_iter();
        for entry in entries
            .filter(|entry| !entry.name.starts_with('.') && entry.name != prompt_compiler::EXAMPLES_FOLDER)
        {
            if entry.is_dir { &mut folders } else { &mut found }
                .push(prompt_compiler::join_path(&folder, &entry.name));
        }
    }
    found.retain(|name| {
        ![".toml", ".json", ".yml", ".yaml"].iter().any(|end| name.ends_with(end))
            && disk.folder().join(name) != own
    });
    found.sort_by_key(|name| (!is_partial(name), name.clone()));
    all(found, CompletionKind::File)
}

fn choices(ty: &Type, quote: Option<char>) -> Vec<Completion> {
    if let Type::Enum(named) = ty {
        values(named.values.iter().map(String::as_str), quote)
    } else {
        Vec::new()
    }
}

/// Each text, in quotes unless one is already open.
fn values<'v>(texts: impl IntoIterator<Item = &'v str>, quote: Option<char>) -> Vec<Completion> {
    all(
        texts.into_iter().map(|text| if quote.is_some() { text.to_owned() } else { format!("{text:?}") }),
        CompletionKind::Value,
    )
}
