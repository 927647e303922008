//! The table of one prompt's variables, and what resolution learns of each.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use prompt_core::program::own::OwnType;

use crate::diagnostics::Reported;
use crate::expand::Document;
use crate::source::Span;
use crate::types::Declaration;

/// A name in a template.
pub(crate) struct Mention {
    pub name: String,
    pub span: Span,
    /// The include tags that lead there.
    pub chain: Vec<Span>,
}

/// The variables of one prompt, over all its editions: first the declared, then the inferred.
#[derive(Default)]
pub(crate) struct Variables {
    pub all: Vec<Variable>,
    positions: HashMap<String, usize>,
    /// The Rust type whose fields they are, if one is.
    pub owner: Option<OwnType>,
    /// Where they are declared. `None` means that they are inferred.
    pub declared_at: Option<Span>,
    /// The first use in each file of each name that is not declared.
    pub undeclared: Vec<Mention>,
    /// For each of those by its place, the local in scope there that it most likely misspells.
    pub near_locals: HashMap<Span, String>,
    pub(super) mentioned: HashSet<(u32, String)>,
    pub single_braces: Vec<Mention>,
    /// GitHub Actions expressions that stay text, by their context.
    pub actions: Vec<Mention>,
    /// Names such as `n-1`, each with those of its parts that must be variables for it to be a mistake.
    pub hyphens: Vec<(Mention, Vec<String>)>,
    /// The included files that have frontmatter, by their body.
    pub partials: HashMap<Span, Rc<Document>>,
    /// Some text could not be read, so a variable may be used after all.
    pub incomplete: Option<Reported>,
    /// The paths of the files that the prompt is made of.
    pub sources: Vec<String>,
    /// Kept only for an editor.
    pub index: Option<Index>,
}

/// Where each name is declared and used.
#[derive(Default)]
pub(crate) struct Index {
    pub sites: Vec<Site>,
    /// From an include, a call or a local to what it names.
    pub links: Vec<[Span; 2]>,
    /// Each local that a pattern names after its field, as in `Read { path }`.
    pub shorthands: Vec<Span>,
    /// These four are as in [`AtCursor`](crate::AtCursor), with a place for each type.
    pub locals: Vec<String>,
    pub context: Option<Span>,
    pub subject: Option<Span>,
    pub members: Vec<String>,
}

pub(crate) struct Site {
    /// As it is written.
    pub name: String,
    pub span: Span,
    pub is_declaration: bool,
}

pub(crate) struct Variable {
    pub declaration: Declaration,
    pub is_declared: bool,
    pub used: bool,
    /// Filled in at build time, in at least one edition.
    pub bound: bool,
}

impl Variables {
    pub fn position(&self, name: &str) -> Option<usize> {
        self.positions.get(name).copied()
    }

    pub fn note_site(&mut self, name: &str, span: Span, is_declaration: bool) {
        if let Some(index) = &mut self.index {
            index.sites.push(Site { name: name.to_owned(), span, is_declaration });
        }
    }

    pub(super) fn note_link(&mut self, from: Span, to: Span) {
        if let Some(index) = &mut self.index {
            index.links.push([from, to]);
        }
    }

    pub fn add(&mut self, declaration: Declaration, is_declared: bool) -> usize {
        self.positions.insert(declaration.name.clone(), self.all.len());
        self.all.push(Variable { declaration, is_declared, used: false, bound: false });
        self.all.len() - 1
    }
}
