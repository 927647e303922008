//! What a file or a workspace holds, for an editor's outline.

use std::ops::Range;
use std::path::Path;

use prompt_compiler::{Class, Highlight, language};

use crate::{Location, Workspace};

/// Something that can be gone to by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Symbol {
    /// Its name.
    pub name: String,
    /// What it is.
    pub kind: SymbolKind,
    /// Where it is.
    pub location: Location,
}

/// The sorts of [`Symbol`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum SymbolKind {
    Prompt,
    Variable,
    Macro,
    Heading,
    Step,
}

/// The name after each of `keywords` in the template `text`, which is the file `name`.
pub(crate) fn named_after(keywords: &[&str], name: &str, text: &str) -> Vec<Range<usize>> {
    let words = language::highlights(name, text);
    let is_wanted =
        |word: &Highlight| word.class == Class::Keyword && keywords.contains(&&text[word.range.clone()]);
    words.windows(2).filter(|pair| is_wanted(&pair[0])).map(|pair| pair[1].range.clone()).collect()
}

impl Workspace {
    /// The declarations, macros, blocks and headings in a template, or the steps in a registry or a workflow.
    pub fn symbols(&self, path: &Path) -> Vec<Symbol> {
        let Some(file) = self.file(path) else { return Vec::new() };
        let declared = file
            .prompts()
            .flat_map(|prompt| &prompt.outline.sites)
            .filter(|site| site.is_declaration)
            .map(|site| (&site.region, SymbolKind::Variable));
        let steps = file
            .prompts()
            .flat_map(|prompt| &prompt.outline.origin)
            .map(|origin| (origin, SymbolKind::Prompt));
        let mut found: Vec<_> = declared
            .chain(steps)
            .filter(|(region, _)| *region.file == *file.name)
            .map(|(region, kind)| (region.range.clone(), kind))
            .collect();
        if file.is_template() {
            let defined = named_after(&["macro", "block"], file.name, file.text);
            found.extend(defined.into_iter().map(|range| (range, SymbolKind::Macro)));
            let (mut at, mut fence) = (language::body_start(file.text), language::Fence::default());
            for line in file.text[at..].split_inclusive('\n') {
                found.extend(
                    (fence.is_prose(line)
                        && line.starts_with('#')
                        && line.trim_start_matches('#').starts_with(' '))
                    .then(|| (at..at + line.trim_end().len(), SymbolKind::Heading)),
                );
                at += line.len();
            }
        } else if let Some(workflow) = file.workflow() {
            found.extend(workflow.step_ids().into_iter().map(|range| (range, SymbolKind::Step)));
        }
        found.sort_by_key(|(range, _)| range.start);
        found.dedup();
        let symbol = |(range, kind): (Range<usize>, SymbolKind)| {
            let name = file.text.get(range.clone())?.trim_matches(['"', '#', ' ']).to_owned();
            (!name.is_empty()).then(|| Symbol { name, kind, location: file.location(range) })
        };
        found.into_iter().filter_map(symbol).collect()
    }

    /// Every prompt whose id or struct has `query` in its name.
    pub fn search(&self, query: &str) -> Vec<Symbol> {
        let query = query.to_lowercase();
        let prompts = self.sets().flat_map(|set| set.set.prompts.iter().map(move |prompt| (set, prompt)));
        let found = prompts.filter(|(_, prompt)| {
            [&prompt.program.id, &prompt.struct_name].iter().any(|name| name.to_lowercase().contains(&query))
        });
        found
            .map(|(set, prompt)| Symbol {
                name: prompt.program.id.clone(),
                kind: SymbolKind::Prompt,
                location: set.locate(&prompt.file, 0..0),
            })
            .collect()
    }
}
