//! Completion in templates. The parser says what is wanted at the cursor, and the outline what is in reach.

use std::collections::HashSet;
use std::ops::Range;
use std::path::Path;

use prompt_compiler::language::{self, KeyPath, Typing, Wanted};
use prompt_compiler::{AtCursor, Cursor, Disk, Files as _};
use prompt_core::Role;
use prompt_core::names::{STDIN, VARIABLE_PREFIX};
use prompt_core::program::shape::{Member, Shape};
use prompt_core::program::types::{Field, Type};

use crate::compiled::{Compiled, File};
use crate::hover::{about_field, about_filter};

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
    cursor: usize,
}

impl Workspace {
    /// What could stand at `at`.
    pub fn completions(&self, path: &Path, at: usize) -> Completions {
        let Some(file) = self.file(path).filter(|file| file.text.is_char_boundary(at)) else {
            return Completions::default();
        };
        let mut found =
            match KeyPath::after(file.name, &file.text[..word_at(file.text, at, is_id_part).start]) {
                Some(path) => keys::completions(self, &file, &path, at),
                None => language::typing(file.name, file.text, at)
                    .map(|typing| Tag { workspace: self, file: &file, cursor: at }.completions(typing))
                    .unwrap_or_default(),
            };
        drop_what_is_typed(&mut found, file.text);
        let mut seen = HashSet::new();
        found.items.retain(|item| seen.insert(item.label.clone()));
        found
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

impl Tag<'_> {
    fn completions(&self, Typing { wanted, is_in_quotes, .. }: Typing) -> Completions {
        let text = self.file.text;
        let items = match wanted {
            Wanted::Path => {
                let range = word_at(text, self.cursor, is_path_part);
                return Completions { items: self.includes(&text[range.start..self.cursor]), range };
            }
            Wanted::Tag(closer) => {
                let words = language::BLOCK_TAGS.iter().chain(language::OTHER_TAGS).copied();
                all(words.chain(closer.as_deref()), CompletionKind::Keyword)
            }
            Wanted::BlockHelper => all(["if", "unless", "each", "with"], CompletionKind::Keyword),
            Wanted::Role => values(Role::IN_TEMPLATES.map(Role::as_str), is_in_quotes),
            Wanted::Filter => self.filters(false),
            Wanted::Test => self.filters(true),
            Wanted::SingleBrace => self.in_single_braces(),
            Wanted::Member => {
                self.in_reach(|reach| [members(&reach.members), fields(reach.subject.as_ref())].concat())
            }
            Wanted::Name if !is_in_quotes => self.names(),
            Wanted::Name | Wanted::Choice => {
                self.in_reach(|reach| choices(reach.subject.as_ref(), is_in_quotes))
            }
        };
        Completions { range: word_at(text, self.cursor, is_name_part), items }
    }

    /// What `items` makes of the cursor's place in each prompt that this file is a part of.
    fn in_reach(&self, items: impl Fn(&AtCursor) -> Vec<Completion>) -> Vec<Completion> {
        let cursor = Cursor { file: self.file.name.to_owned(), at: self.cursor };
        let compiled =
            Compiled::with_cursor(&self.file.compiled.folder, &self.workspace.buffers, Some(cursor));
        compiled.set.prompts.iter().flat_map(|prompt| items(&prompt.outline.at_cursor)).collect()
    }

    /// Outside a tag, only `{uv-name}` and `{input_text}` are completed.
    fn in_single_braces(&self) -> Vec<Completion> {
        let typed = &self.file.text[word_at(self.file.text, self.cursor, is_id_part).start..self.cursor];
        let fits = |item: &Completion| match typed.starts_with(VARIABLE_PREFIX) {
            true => item.kind == CompletionKind::Variable,
            false => item.label == STDIN && STDIN.starts_with(typed),
        };
        self.names().into_iter().filter(fits).collect()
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

    fn names(&self) -> Vec<Completion> {
        let mut items = self.in_reach(|reach| {
            let mut locals = reach.locals.clone();
            locals.sort();
            let choices = choices(reach.subject.as_ref(), false);
            [choices, all(locals, CompletionKind::Variable), fields(reach.context.as_ref())].concat()
        });
        // An inferred variable that is only the word being typed is no suggestion.
        let is_known = |prompt: &prompt_compiler::Prompt, field: &Field| {
            prompt
                .outline
                .sites
                .iter()
                .any(|site| site.name == field.name && !self.file.touches(&site.region, self.cursor))
        };
        for prompt in self.file.users() {
            items
                .extend(prompt.program.owner.iter().flat_map(|owner| rust_members(&owner.site.shape, false)));
            let fields = prompt.program.variables.iter().filter(|field| is_known(prompt, field));
            items.extend(fields.map(|field| Completion::of_field(field, CompletionKind::Variable)));
            items.extend(
                prompt.outline.may_read_stdin.then(|| Completion::new(STDIN, CompletionKind::Variable)),
            );
            items.extend(prompt.reply.iter().map(|_| Completion::new("REPLY_FORMAT", CompletionKind::Value)));
        }
        items.extend(
            (!self.file.compiled.set.models.is_empty())
                .then(|| Completion::new("model", CompletionKind::Variable)),
        );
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

fn members(names: &[String]) -> Vec<Completion> {
    all(names, CompletionKind::Field)
}

fn rust_members(shape: &Shape, with_methods: bool) -> Vec<Completion> {
    let ty = shape.unwrapped().definition().unwrap_or_default();
    let item = |member: &Member, label: String, kind| Completion {
        label,
        kind,
        detail: member.written.clone(),
        about: member.docs.clone(),
    };
    let fields = ty.fields.iter().map(|field| item(field, field.name.clone(), CompletionKind::Field));
    let methods = ty.methods.iter().filter(|_| with_methods);
    fields
        .chain(methods.map(|method| item(method, format!("{}()", method.name), CompletionKind::Function)))
        .collect()
}

fn fields(ty: Option<&Type>) -> Vec<Completion> {
    if let Some(Type::Own(own)) = ty {
        return rust_members(&own.site.shape, true);
    }
    let Some(Type::Struct(named)) = ty else { return Vec::new() };
    named.fields.iter().map(|field| Completion::of_field(field, CompletionKind::Field)).collect()
}

fn choices(ty: Option<&Type>, is_in_quotes: bool) -> Vec<Completion> {
    if let Some(Type::Enum(named)) = ty {
        values(named.values.iter().map(String::as_str), is_in_quotes)
    } else if let Some(Type::Own(own)) = ty.filter(|_| !is_in_quotes) {
        let variants = own.site.shape.definition().unwrap_or_default().variants;
        // Only a declared type lends its path to a variant.
        all(
            variants.into_iter().filter(|_| !own.path.is_empty()).map(|variant| variant.name),
            CompletionKind::Value,
        )
    } else {
        Vec::new()
    }
}

/// Each text, in quotes unless one is already open.
fn values<'v>(texts: impl IntoIterator<Item = &'v str>, is_in_quotes: bool) -> Vec<Completion> {
    all(
        texts.into_iter().map(|text| if is_in_quotes { text.to_owned() } else { format!("{text:?}") }),
        CompletionKind::Value,
    )
}
