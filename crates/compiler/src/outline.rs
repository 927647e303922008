//! What an editor and the preview ask about a prompt. The macro asks for none of it.

use prompt_core::program::types::Type;
use prompt_core::program::{Node, Program, Variant};

use crate::lower::ProbeKind;
use crate::source::Region;

/// Where a prompt's names are, in all its files.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Outline {
    /// Its step in the registry, or its file.
    pub origin: Option<Region>,
    /// The key or the step under which it declares its variables.
    pub declarations: Option<Region>,
    /// Each declaration and use of a variable.
    pub sites: Vec<Site>,
    /// Each include, call of a macro and use of a local.
    pub links: Vec<Link>,
    /// Each local that a pattern names after its field, as in `Read { path }`.
    pub shorthands: Vec<Region>,
    /// The type of each expression.
    pub types: Vec<Typed>,
    /// What can be named at the cursor, if the options gave one.
    pub at_cursor: AtCursor,
    /// Whether its step has `useStdin`, so that it can name `input_text` without declaring it.
    pub may_read_stdin: bool,
}

/// What is in reach at an editor's cursor.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct AtCursor {
    /// The locals and macros in scope.
    pub locals: Vec<String>,
    /// The type of the value whose fields bare names are, as in `{{#each}}`.
    pub context: Option<Type>,
    /// The type of the value before the dot, or of the other side of a comparison.
    pub subject: Option<Type>,
    /// What may follow the dot, where `loop` or an imported file stands before it.
    pub members: Vec<String>,
}

/// The name of a variable or a field in a file.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Site {
    /// In snake case.
    pub name: String,
    /// The name alone, as it is spelt there.
    pub region: Region,
    /// Whether it is declared there.
    pub is_declaration: bool,
}

/// A name, and what it refers to.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Link {
    /// The name or the tag.
    pub from: Region,
    /// The definition or the file.
    pub to: Region,
}

/// An expression, and its type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Typed {
    /// The expression.
    pub region: Region,
    /// Its type.
    pub ty: Type,
}

/// A program that also says which branches it takes, and where each piece of its text is from.
#[derive(Debug)]
#[non_exhaustive]
pub struct Traced {
    /// It has the same variables and bodies as the prompt's own.
    pub program: Program,
    /// What each of its probes stands for.
    pub probes: Vec<Probe>,
}

impl Traced {
    /// The probes of one variant, in the template's order.
    pub fn probes_of(&self, variant: Variant) -> Vec<&Probe> {
        let (mut pending, mut probes): (Vec<&Node>, _) =
            (self.program.body(variant).nodes.iter().rev().collect(), Vec::new());
        while let Some(node) = pending.pop() {
            pending.extend(node.children().into_iter().flatten().rev());
            if let Node::Probe(at) = node {
                probes.push(&self.probes[*at]);
            }
        }
        probes
    }
}

/// A piece or a branch of a template.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Probe {
    /// Its text, placeholder or test.
    pub region: Region,
    /// Which of those it is.
    pub kind: ProbeKind,
}
