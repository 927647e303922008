//! What goes into the compiler beside the files, and what comes out.

use std::collections::HashMap;
use std::sync::Arc;

use prompt_core::program::Program;
use prompt_core::program::types::Type;
use prompt_core::program::workflow::Library;

use crate::diagnostics::Code;
use crate::diagnostics::Diagnostic;
use crate::diagnostics::Level;
use crate::discover::Transition;
#[cfg(feature = "tools")]
use crate::examples::Example;
#[cfg(feature = "tools")]
use crate::outline::{Outline, Site, Traced};
use crate::reply::{ReplyType, Tool};
use crate::source::files::Memory;
use crate::source::paths;

/// How to compile. Everything that affects the output lives in `prompts.toml` instead.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// Lint levels that take precedence over `[lints]`; later ones win.
    pub levels: Vec<(Code, Level)>,
    /// Compiles this file as the only prompt, whether or not the set names it.
    pub only_file: Option<String>,
    /// Checks the files as overrides of a set that is already built.
    pub built_in: Option<Arc<BuiltIn>>,
    /// Gives an identifier in Unicode normal form C, so that two that rustc takes for one are reported.
    /// The caller brings it, since a macro can ask rustc and so spare every build the tables.
    pub to_nfc: Option<fn(&str) -> String>,

    /// Gives each prompt its outline, for an editor.
    pub outlines: bool,
    /// Makes each outline say what can be named there.
    pub cursor: Option<crate::loader::Cursor>,
    /// The source of the crate that holds the set. Fingerprints and generated code must not depend on it.
    pub rust: Option<Arc<dyn prompt_core::program::shape::RustTypes>>,
    /// Gives each prompt its traced program.
    pub traces: bool,
    /// Reads and checks `_examples`, with this to say what is wrong with a reply.
    pub examples: Option<ReplyCheck>,
}

/// Holds a reply to a JSON Schema. The caller brings it, so that the macro builds no parser.
pub type ReplyCheck = fn(&prompt_schema::Json, &str) -> Result<(), String>;

/// A set as a binary holds it.
#[derive(Debug)]
pub struct BuiltIn {
    /// Its source files.
    pub files: Memory,
    /// Its editions, whose positions the binary's `Edition` relies on.
    pub editions: &'static [&'static str],
    /// Its prompts, by id.
    pub programs: HashMap<String, &'static Program>,
}

/// A compiled set.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Compilation {
    /// In the registry's order, or else by path.
    pub prompts: Vec<Prompt>,
    /// The template for unknown ids.
    pub fallback: Option<Prompt>,
    /// The names of the editions, `default` first.
    pub editions: Vec<String>,
    /// The names of the models, the default first.
    pub models: Vec<String>,
    /// Workflows and drivers.
    pub library: Library,
    /// A registry's transitions.
    pub transitions: Vec<Transition>,
    /// The tools that requests can offer.
    pub tools: Vec<Tool>,
    /// Every problem, in order of file and position.
    pub diagnostics: Vec<Diagnostic>,
    /// The encoding for token counts.
    pub tokenizer: String,
    /// The folder of the set's files, relative to its `prompts.toml`.
    pub root: String,
    /// Every file that was read, with its text if it had any.
    pub files: Vec<(String, Option<Arc<str>>)>,
    /// Whether `prompts.toml` could not be read. Nothing else is then checked, and `prompts` is a guess.
    pub is_config_unreadable: bool,
    /// Whether a block tag takes the line break after it and the indent before it, as under `whitespace = "trim"`.
    pub trims_blocks: bool,
    pub(crate) include_paths: Vec<String>,
    pub(crate) completion_marker: Option<String>,
    pub(crate) derives: Vec<String>,
    pub(crate) is_owned: bool,
    /// The names of the user's functions.
    pub functions: Vec<String>,
    pub(crate) has_functions: bool,
    /// The types of `[structs]` and `[enums]`.
    pub shared_types: Vec<Type>,
    /// Where each declared struct names its fields, if outlines were asked for.
    #[cfg(feature = "tools")]
    pub struct_fields: Vec<Vec<Site>>,
    /// For each workflow, the name of its parameter struct, unless that collides.
    pub(crate) parameter_structs: Vec<Option<String>>,
    pub(crate) unread_marks: Vec<UnreadMark>,
    /// For each Rust type that a declaration names, the first such place.
    pub(crate) type_places: HashMap<String, String>,
}

/// A name in the `untrusted` list of a Rust type that no prompt reads, so that generated code must check it.
#[derive(Debug)]
pub(crate) struct UnreadMark {
    pub path: String,
    pub name: String,
    pub site: prompt_core::program::own::Site,
}

/// One prompt, with all its variants.
#[derive(Debug)]
#[non_exhaustive]
pub struct Prompt {
    /// What the back ends run. A broken prompt has its variables and no bodies.
    pub program: Program,
    /// The name of its struct.
    pub struct_name: String,
    /// Its own file, relative to the set.
    pub file: String,
    /// One for each of the program's bodies.
    pub variants: Vec<Composed>,
    /// The type of its reply.
    pub reply: Option<ReplyType>,
    /// The settings of its requests.
    pub settings: prompt_provider::Settings,
    /// Whether its own file names a `model`, and does not just take that of the set.
    pub has_own_model: bool,
    /// Its examples, if those were asked for.
    #[cfg(feature = "tools")]
    pub examples: Vec<Example>,
    /// The rows of its CSV and JSON Lines files, if examples were asked for.
    #[cfg(feature = "tools")]
    pub rows: Vec<Example>,
    /// Where its names are, if that was asked for.
    #[cfg(feature = "tools")]
    pub outline: Outline,
    /// Its program with probes, if that was asked for and it has no errors.
    #[cfg(feature = "tools")]
    pub traced: Option<Traced>,
    /// Whether it has errors.
    pub broken: bool,
    /// Where its file starts, and where its `max_input_tokens` is set.
    pub(crate) budget: Option<[crate::source::Span; 2]>,
    /// Where its `summary` is named.
    pub(crate) summary_span: Option<crate::source::Span>,
    /// Whether a name that it needs is taken, so that no code can be generated for it.
    pub(crate) collides: bool,
    /// Where each variable is declared or first used, if examples were asked for.
    #[cfg(feature = "tools")]
    pub(crate) variable_spans: Vec<(String, crate::source::Span)>,
    /// The files that it is made of.
    pub sources: Vec<String>,
}

#[cfg(feature = "tools")]
impl Prompt {
    /// The examples and rows that say what a good answer is.
    pub fn cases(&self) -> impl Iterator<Item = &Example> {
        self.examples.iter().chain(&self.rows).filter(|example| !example.checks.is_empty())
    }
}

/// One edition of a prompt for one model.
#[derive(Debug)]
#[non_exhaustive]
pub struct Composed {
    /// `None` for the prompt's own file.
    pub edition: Option<String>,
    /// `None` where the text is the same for every model.
    pub model: Option<String>,
    /// The edition's file, relative to the set.
    pub file: String,
    /// The template with its partials and suffix in place, as the fingerprint covers it.
    pub template: String,
}

impl Compilation {
    /// The prompt with this id.
    pub fn prompt(&self, id: &str) -> Option<&Prompt> {
        self.prompts.iter().find(|prompt| prompt.program.id == id)
    }

    /// The prompt that `prompt` names as its `summary`, if the set has it.
    pub fn summary_of(&self, prompt: &Prompt) -> Option<&Prompt> {
        self.prompt(prompt.settings.summary.as_ref()?)
    }

    /// The tools that the requests of `prompt` offer, in the set's order.
    pub fn tools_of<'c>(&'c self, prompt: &'c Prompt) -> impl Iterator<Item = &'c Tool> {
        self.tools.iter().filter(|tool| prompt.settings.tools.contains(&tool.name))
    }

    /// The first of `cases` whose checks do not fit the reply or the tools of `prompt`, with the cause.
    #[cfg(feature = "tools")]
    pub fn misfit<'e>(&self, prompt: &Prompt, cases: &[&'e Example]) -> Option<(&'e Example, String)> {
        let subject =
            crate::examples::Subject::new(&prompt.program, prompt.reply.as_ref(), self.tools_of(prompt));
        cases.iter().find_map(|case| Some((*case, subject.misfit(&case.checks)?)))
    }

    /// Whether anything stops the build.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.is_error)
    }

    /// The folders that `prefix` may mean at the start of an include in `file`, in the order that they are tried.
    #[cfg(feature = "tools")]
    pub fn include_folders(&self, file: &str, prefix: &str) -> Vec<String> {
        let is_allowed = |folder: &String| {
            let mut tops = self.include_paths.iter().chain([&self.root]);
            tops.any(|top| top == folder || paths::below(top, folder).is_some())
        };
        let searched = paths::searched(paths::split(file).0, &self.root, &self.include_paths);
        let mut folders: Vec<String> =
            searched.map(|folder| paths::join(folder, prefix)).filter(is_allowed).collect();
        folders.dedup();
        folders
    }

    /// One of the user's own types that is a reply or a tool's arguments, if there is any.
    pub fn own_reply_type(&self) -> Option<&str> {
        let mut all = self
            .prompts
            .iter()
            .flat_map(|prompt| &prompt.reply)
            .chain(self.tools.iter().map(|tool| &tool.params));
        all.find_map(|ty| if let ReplyType::Own(path) = ty { Some(path.as_str()) } else { None })
    }

    /// The errors that keep `prompt` from rendering.
    pub fn errors_in<'c>(&'c self, prompt: &'c Prompt) -> impl Iterator<Item = &'c Diagnostic> {
        self.diagnostics.iter().filter(move |diagnostic| {
            let file = &diagnostic.place.file;
            let own = diagnostic.prompts.contains(&prompt.program.id) || prompt.sources.contains(file);
            prompt.broken
                && diagnostic.is_error
                && (own || (file == crate::CONFIG_FILE && diagnostic.prompts.is_empty()))
        })
    }
}

impl Prompt {
    /// The names of the structs and enums that are generated for its variables.
    pub fn type_names(&self) -> Vec<&str> {
        let mut types = Vec::new();
        self.program.variables.iter().for_each(|field| crate::naming::generated_types(&field.ty, &mut types));
        types.into_iter().map(crate::naming::type_name).collect()
    }
}

impl Composed {
    /// `id`, with the edition and model where they matter.
    pub fn label(&self, id: &str) -> String {
        let edition = self.edition.iter().map(|name| format!("edition {name}"));
        let parts: Vec<String> =
            edition.chain(self.model.iter().map(|name| format!("model {name}"))).collect();
        if parts.is_empty() { id.to_owned() } else { format!("{id} ({})", parts.join(", ")) }
    }
}
