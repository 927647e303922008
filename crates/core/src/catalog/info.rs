use crate::Value;
use crate::catalog::embedded::Entry;
use crate::program::types::Field;
use crate::program::{Program, Variant};

/// What the compiler knew about a prompt, for one edition and model.
///
/// ```
/// # mod prompts { prompt_runtime::prompts!("../../prompt-runtime/prompts"); }
/// use prompt_runtime::Prompt;
///
/// let info = prompts::FixIssue { issue_number: 7 }.info();
/// assert_eq!(info.id(), "fix_issue");
/// assert_eq!(info.static_prefix(), "Fix issue #");
/// ```
#[derive(Clone, Copy)]
pub struct Info {
    program: &'static Program,
    variant: Variant,
}

impl Entry {
    /// What is known about this prompt in `variant`.
    pub fn info(&'static self, variant: Variant) -> Info {
        Info { program: self.program(), variant }
    }
}

impl Info {
    /// The step's key in the registry, or the file's path without its extensions.
    pub fn id(&self) -> &'static str {
        &self.program.id
    }

    /// The step's or the frontmatter's `name`, or else the id.
    pub fn name(&self) -> &'static str {
        &self.program.name
    }

    /// The step's or the frontmatter's `description`.
    pub fn description(&self) -> Option<&'static str> {
        self.program.description.as_deref()
    }

    /// The frontmatter of the prompt's own file, as a map. Every scalar is text, spelt as in the file.
    pub fn frontmatter(&self) -> &'static Value<'static> {
        &self.program.frontmatter
    }

    /// The variables, in the order of the struct's fields.
    pub fn variables(&self) -> impl ExactSizeIterator<Item = Variable> + use<> {
        self.program.variables.iter().map(Variable)
    }

    /// `sha256:<hex>` of the composed template, with its partials and suffix.
    pub fn fingerprint(&self) -> &'static str {
        &self.program.body(self.variant).fingerprint
    }

    /// The text with which every rendering begins, whatever the values.
    pub fn static_prefix(&self) -> String {
        self.program.static_prefix(self.program.body(self.variant))
    }

    /// The JSON Schema for the model's reply, as JSON that refers to no other file.
    pub fn output_schema(&self) -> Option<&'static str> {
        self.program.output_schema.as_deref()
    }
}

impl std::fmt::Debug for Info {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Info")
            .field("id", &self.id())
            .field("fingerprint", &self.fingerprint())
            .finish_non_exhaustive()
    }
}

/// One variable of a prompt.
#[derive(Clone, Copy, Debug)]
pub struct Variable(&'static Field);

impl Variable {
    /// Its name in snake case.
    pub fn name(&self) -> &'static str {
        &self.0.name
    }

    /// Its type as a declaration spells it, such as `u32`, `str?` or `[Claim]`.
    pub fn type_name(&self) -> String {
        self.0.ty.to_string()
    }

    /// Whether a value must be given.
    pub fn is_required(&self) -> bool {
        !self.0.ty.is_optional()
    }

    /// What serves when no value is given.
    pub fn default_value(&self) -> Option<&'static Value<'static>> {
        self.0.default.as_ref()
    }

    /// Its declaration's `description`.
    pub fn description(&self) -> Option<&'static str> {
        self.0.description.as_deref()
    }
}
