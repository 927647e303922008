//! Ways to write `untrusted` that would protect nothing. Each is an error.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};

use prompt_core::names;
use prompt_core::program::own::Site;
use prompt_core::program::types::{Field, Type};

use crate::compilation::{Compilation, UnreadMark};
use crate::config::Config;
use crate::diagnostics::{Code, Help, Report};
use crate::formats::frontmatter::INTERPRETED;
use crate::formats::{Data, Entry};
use crate::loader::Loader;
use crate::usage::{ROOT, Usage};

const WORD: &str = "untrusted";

/// Reports `untrusted` under a key of `frontmatter` that nothing reads.
pub(super) fn check_frontmatter(report: &mut Report, frontmatter: &Data, fields: &[Field]) {
    for entry in frontmatter.entries().iter().filter(|entry| !INTERPRETED.contains(&entry.key.as_str())) {
        if let Some(stray) = stray_mark(entry, fields) {
            report.raise(
                Code::Frontmatter,
                stray.key_span,
                "`untrusted` has no effect here",
                "make it the variable's type under `variables`, as in `variables: {page: untrusted}`",
            );
        }
    }
}

/// `entry`, or one inside it, if that is `untrusted: …`, or gives a variable that type.
fn stray_mark<'e>(entry: &'e Entry, fields: &[Field]) -> Option<&'e Entry> {
    let is_variable = |name: &str| {
        fields.iter().any(|field| field.name == names::normalize(name) && !field.ty.has_untrusted())
    };
    let spells_it =
        |text: &str| names::closest_within(text.trim_matches(['[', ']', '?', ' ']), [WORD], 1).is_some();
    let is_type =
        |data: &Data| data.get("type").or(data.items().first()).unwrap_or(data).text().is_some_and(spells_it);
    let is_declaration = |item: &Data| {
        item.text()
            .and_then(|text| text.split_once(':'))
            .is_some_and(|(name, ty)| is_variable(name.trim()) && spells_it(ty))
    };
    let key_spells_it = spells_it(&entry.key) || names::words(&entry.key).contains(&WORD);
    if key_spells_it
        || (is_type(&entry.value) && is_variable(&entry.key))
        || entry.value.items().iter().any(is_declaration)
    {
        return Some(entry);
    }
    let mut inner = entry.value.entries().iter().chain(entry.value.items().iter().flat_map(Data::entries));
    inner.find_map(|inner| stray_mark(inner, fields))
}

/// Checks the names in the `untrusted` lists of Rust types, and returns those that only rustc can check.
///
/// A name that some prompt reads from the type is a real one, or that prompt will not build. Any other
/// must be a field or a variant of the type itself, since nothing says where else to look for it.
pub(super) fn check_marks(loader: &mut Loader<'_>, config: &Config, set: &Compilation) -> Vec<UnreadMark> {
    let marks = std::mem::take(&mut config.named_types.borrow_mut().marks);
    // A broken prompt reads nothing, so its names would all seem to be wrong.
    if marks.is_empty() || set.prompts.iter().any(|prompt| prompt.broken) {
        return Vec::new();
    }
    let (read, mut seen, mut unread) = (names_read(set), HashSet::new(), Vec::new());
    for mark in marks.iter().filter(|mark| seen.insert(*mark)) {
        let Some(read) = read.get(&mark.path).filter(|read| !read.contains(&mark.name)) else { continue };
        let is_unmarked =
            |name: &&str| !marks.iter().any(|other| other.path == mark.path && other.name == *name);
        match names::closest_within(&mark.name, read.iter().map(String::as_str).filter(is_unmarked), 1) {
            Some(near) => loader.report.raise(
                Code::TypeMismatch,
                mark.span,
                format!(
                    "`untrusted` lists `{}`, which nothing reads, and so leaves `{near}` unprotected",
                    mark.name
                ),
                Help::near(&mark.name, near),
            ),
            None => unread.push(UnreadMark {
                path: mark.path.clone(),
                name: mark.name.clone(),
                site: Site {
                    written: format!("`untrusted` lists `{}`", mark.name),
                    place: loader.sources.position(mark.span),
                    ..Site::default()
                },
            }),
        }
    }
    unread
}

/// For each Rust type that a prompt takes, the fields, methods, variants and keys that are read from it at any depth.
fn names_read(set: &Compilation) -> HashMap<String, Vec<String>> {
    let read: RefCell<HashMap<String, Vec<String>>> = RefCell::default();
    for program in set.prompts.iter().chain(&set.fallback).map(|prompt| &prompt.program) {
        let usage = Usage::of(program);
        for field in &program.variables {
            let names = usage.next(ROOT, &field.name).map(|part| usage.names_below(part)).unwrap_or_default();
            if let Some(owner) = &program.owner {
                let names = names.into_iter().chain([field.key().to_owned()]);
                read.borrow_mut().entry(owner.path.clone()).or_default().extend(names);
                continue;
            }
            field.ty.contains(&|ty| {
                if let Type::Own(own) = ty {
                    read.borrow_mut().entry(own.path.clone()).or_default().extend(names.clone());
                }
                false
            });
        }
    }
    let mut read = read.into_inner();
    for names in read.values_mut() {
        names.sort_unstable();
        names.dedup();
    }
    read
}
