//! What to say about the word under the pointer.

use std::ops::Range;
use std::path::Path;

use prompt_compiler::{Class, Prompt, Size, Tokenizer, language};
use prompt_core::filters::Signature;
use prompt_core::program::types::{Field, Type};

use crate::compiled::File;
use crate::{Workspace, is_name_part, keys, word_at};

/// A note on some text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hover {
    /// The text that it is about.
    pub range: Range<usize>,
    /// The note, in Markdown.
    pub markdown: String,
}

/// The user's words as Markdown that means nothing more.
fn plain(text: &str) -> String {
    text.chars()
        .flat_map(|c| ['\\'].into_iter().filter(move |_| "\\`*_[]<>#|&!~".contains(c)).chain([c]))
        .collect()
}

pub(crate) fn code(text: &str) -> String {
    let fence = "`".repeat(prompt_core::filters::fence_length(text));
    format!("{fence}\n{text}\n{fence}")
}

pub(crate) fn about_filter(signature: &Signature) -> String {
    let [template, result] = signature.example;
    format!("{}\n\n{}\n\ngives\n\n{}", signature.doc, code(template), code(result))
}

pub(crate) fn about_field(field: &Field) -> String {
    let default = field.default.iter().map(|value| format!("The default is {}.", plain(&value.to_json())));
    field.description.iter().map(|text| plain(text)).chain(default).collect::<Vec<String>>().join("\n\n")
}

fn declaration(name: &str, ty: &Type, field: Option<&Field>) -> String {
    format!("{}\n\n{}", code(&format!("{name}: {ty}")), field.map(about_field).unwrap_or_default())
        .trim_end()
        .to_owned()
}

impl Workspace {
    /// The type and description of a value, the size of a partial or a prompt, or what a filter or an option does.
    pub fn hover(&self, path: &Path, at: usize) -> Option<Hover> {
        let file = self.file(path).filter(|file| file.text.is_char_boundary(at))?;
        let word = word_at(file.text, at, is_name_part);
        let about_word = |markdown: String| Hover { range: word.clone(), markdown };
        let member = file.rust_member(&word).map(|member| {
            let declared = code(&format!("{}: {}", member.name, member.written));
            about_word(format!("{declared}\n\n{}", member.docs).trim_end().to_owned())
        });
        member
            .or_else(|| file.variable(at))
            .or_else(|| file.workflow().and_then(|workflow| workflow.hover(at)))
            .or_else(|| file.filter(&word).map(about_word))
            .or_else(|| file.expression(at, &word))
            .or_else(|| file.included(at))
            .or_else(|| keys::description(&file, &word).map(about_word))
            .or_else(|| file.prompt(at).map(about_word))
    }
}

impl File<'_> {
    fn variable(&self, at: usize) -> Option<Hover> {
        let site = self.site_at(at)?;
        let users = self
            .prompts()
            .filter(|prompt| prompt.outline.sites.iter().any(|other| other.region == site.region));
        let mut notes: Vec<(String, Vec<&str>)> = Vec::new();
        for (prompt, field) in users.filter_map(|prompt| {
            Some((prompt, prompt.program.variables.iter().find(|field| field.name == site.name)?))
        }) {
            let note = declaration(&field.name, &field.ty, Some(field));
            match notes.iter_mut().find(|(known, _)| *known == note) {
                Some((_, ids)) => ids.push(&prompt.program.id),
                None => notes.push((note, vec![&prompt.program.id])),
            }
        }
        let parts = notes.iter().take(5).map(|(note, ids)| {
            format!("{note}\n\nA variable of {}.", prompt_core::names::listed(ids.iter().copied()))
        });
        Some(Hover {
            range: site.region.range.clone(),
            markdown: parts.collect::<Vec<String>>().join("\n\n---\n\n"),
        })
        .filter(|_| !notes.is_empty())
    }

    fn filter(&self, word: &Range<usize>) -> Option<String> {
        language::highlights(self.name, self.text)
            .iter()
            .find(|part| part.range == *word && part.class == Class::Function)?;
        language::filters(false)
            .chain(language::filters(true))
            .find(|signature| signature.names.contains(&&self.text[word.clone()]))
            .map(about_filter)
    }

    /// The expression that ends with the word, such as `user.name`.
    fn expression(&self, at: usize, word: &Range<usize>) -> Option<Hover> {
        let typed = self
            .types()
            .filter(|typed| self.touches(&typed.region, at) && typed.region.range.end == word.end)
            .min_by_key(|typed| typed.region.range.len())?;
        let name = prompt_core::names::normalize(&self.text[word.clone()]);
        let field =
            self.owner_of(word).and_then(|owner| owner.fields.iter().find(|field| field.name == name));
        Some(Hover {
            range: typed.region.range.clone(),
            markdown: declaration(self.text.get(typed.region.range.clone())?, &typed.ty, field),
        })
    }

    fn tokenizer(&self) -> Option<Tokenizer> {
        Tokenizer::new(&self.compiled.set.tokenizer)
    }

    fn included(&self, at: usize) -> Option<Hover> {
        let link = self
            .users()
            .flat_map(|prompt| &prompt.outline.links)
            .find(|link| link.to.range.is_empty() && self.touches(&link.from, at))?;
        let partial = self.compiled.file(&self.compiled.location(&link.to).path)?;
        let body = partial.text[language::body_start(partial.text)..].trim();
        let start: Vec<&str> = body.lines().take(12).collect();
        let markdown = format!(
            "{}: {} tokens as written\n\n{}",
            plain(partial.name),
            self.tokenizer()?.count(body),
            code(&start.join("\n"))
        );
        Some(Hover { range: link.from.range.clone(), markdown })
    }

    /// Over its frontmatter's first line, a heading, or its step in the registry.
    fn prompt(&self, at: usize) -> Option<String> {
        let line = crate::line_start(self.text, at);
        let is_it = |prompt: &&Prompt| match &prompt.outline.origin {
            _ if self.is_template() => {
                prompt.variants.iter().any(|variant| variant.file == self.name)
                    && (line == 0 || self.text[line..].starts_with('#'))
            }
            origin => origin.as_ref().is_some_and(|origin| self.touches(origin, at)),
        };
        let (prompt, tokenizer) = (self.prompts().find(is_it)?, self.tokenizer()?);
        let sizes = prompt.program.bodies.iter().zip(&prompt.variants).take(12).map(|(body, variant)| {
            format!(
                "- {}: {} tokens of fixed text\n",
                plain(&variant.label(&prompt.program.id)),
                Size::of(&prompt.program, body, &tokenizer).tokens
            )
        });
        let description = plain(prompt.program.description.as_deref().unwrap_or_default());
        Some(format!(
            "{}\n\n{description}\n\n{}",
            code(&format!("struct {}", prompt.struct_name)),
            sizes.collect::<String>()
        ))
    }
}
