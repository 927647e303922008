//! The Rust back end.
//!
//! It writes source text rather than tokens. Macros run unoptimised, so one string for rustc's own
//! lexer is far quicker than a call for each token, and `promptc generate` needs the text anyway.
//! The text names the runtime's hidden module as `__p`, which the caller must import.

mod body;
mod calls;
mod choice;
mod docs;
mod enums;
mod expr;
mod flat;
mod function;
mod groups;
mod lists;
mod literal;
mod operand;
mod own;
mod places;
mod print;
mod prompt;
mod reflect;
#[cfg(feature = "reply")]
mod reply;
mod runs;
mod set;
mod size;
mod structs;
mod trimming;
#[cfg(feature = "workflow")]
mod workflow;
mod writer;

use self::writer::{Writer as _, commas};
use crate::compilation::{Compilation, Prompt};

/// The name of the runtime's hidden module. Its number tells code from another release.
pub const PRIVATE_MODULE: &str = "__v4";

/// The lints that rustc skips in a macro's expansion, but not in a file.
pub const LINTS: &str = "unused, unreachable_code, unreachable_pub, nonstandard_style, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction";

/// Any other derive may name what is in scope only where the user calls the macro.
const STD_DERIVES: [&str; 9] =
    ["Debug", "Clone", "Copy", "Default", "PartialEq", "Eq", "PartialOrd", "Ord", "Hash"];

/// What the code has beyond rendering. Most of it relies on a feature of `prompt-runtime`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// Adds `overrides()`, and with it the set's source files.
    pub reload: bool,
    /// Adds `workflows()` and the parameter structs.
    pub workflow: bool,
    /// Adds `request()`, `parse()` and `parser()`, and the modules `replies` and `tools`.
    pub reply: bool,
    /// Puts each template in its struct's rustdoc. Any other build is quicker without that second copy of the text.
    pub docs: bool,
}

/// The items for `set`, in one piece. A broken prompt still has its struct.
pub fn generate(set: &Compilation, features: Features) -> String {
    let (generator, mut out) = (Generator::new(set, features, None), String::new());
    generator.prompts.iter().for_each(|prompt| generator.prompt(&mut out, prompt));
    generator.shared_items(&mut out);
    out
}

/// Takes the name of a part and its code, and gives the path of a file that has that code, if it can make one.
pub type Filer<'f> = &'f dyn Fn(&str, &str) -> Option<String>;

/// The code of a set, laid out so that rustc redoes little of it after an edit. It is for a module called `__set`.
pub struct Module {
    /// What stands before `mod`.
    pub attributes: String,
    /// What stands inside it.
    pub items: String,
    /// What stands beside the module, and makes its public items those of the caller.
    pub exports: String,
}

/// The items for `set`, as the macro gives them.
pub fn generate_module(set: &Compilation, features: Features, file: Filer<'_>) -> Module {
    let (generator, mut items) = (Generator::new(set, features, Some(file)), String::new());
    // A glob is slow to resolve, so only code that may name the caller's imports gets one.
    if generator.has_places || set.derives.iter().any(|path| !STD_DERIVES.contains(&path.as_str())) {
        items.line(groups::IMPORT_ALL);
    }
    let mut paths = generator.groups(&mut items);
    paths.extend(generator.shared_items(&mut items));
    // The docs of a binary show private modules too, and would otherwise list only the paths.
    let inline = if features.docs { "#[doc(inline)] " } else { "" };
    Module {
        attributes: if generator.has_places { format!("#[allow({LINTS})]") } else { String::new() },
        items,
        exports: format!("{inline}#[allow(unused_imports)] pub use __set::{{{}}};", commas(paths)),
    }
}

struct Generator<'g> {
    set: &'g Compilation,
    features: Features,
    prompts: Vec<&'g Prompt>,
    /// With it, the prompts are in modules of their own.
    file: Option<Filer<'g>>,
    /// Whether the code names the user's types or functions, so that rustc may find mistakes in it.
    has_places: bool,
}

impl<'g> Generator<'g> {
    fn new(set: &'g Compilation, features: Features, file: Option<Filer<'g>>) -> Self {
        let prompts = set.prompts.iter().filter(|prompt| !prompt.collides).collect();
        Self { set, features, prompts, file, has_places: set.has_functions || !set.type_places.is_empty() }
    }

    /// Writes all that is no single prompt's, and gives the names of the public items.
    fn shared_items(&self, out: &mut String) -> Vec<String> {
        let mut names = self.set_items(out);
        #[cfg(feature = "workflow")]
        if self.features.workflow {
            self.workflows(out);
            names
                .extend(self.set.parameter_structs.iter().flatten().cloned().chain(["workflows".to_owned()]));
        }
        #[cfg(feature = "reply")]
        if self.features.reply {
            names.extend(self.reply_modules(out));
        }
        names
    }
}

/// FNV-1a. Committed code must come out the same with any version of Rust, which std's hasher does not promise.
fn stable_hash(text: &str) -> u64 {
    let hash = text
        .bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    hash ^ (hash >> 32)
}
