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

pub use self::groups::suits_groups;
use crate::compilation::{Compilation, Prompt};

/// The name of the runtime's hidden module. Its number tells code from another release.
pub const PRIVATE_MODULE: &str = "__v3";

/// The lints that rustc skips in a macro's expansion, but not in a file.
pub const LINTS: &str = "unused, unreachable_code, unreachable_pub, nonstandard_style, clippy::all, clippy::pedantic, clippy::nursery, clippy::restriction";

/// Whether the code for `set` names the user's types or functions, so that rustc may find mistakes in it.
pub fn has_places(set: &Compilation) -> bool {
    set.has_functions || !set.type_places.is_empty()
}

/// The features of `prompt-runtime` that the code may rely on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// Adds `overrides()`, and with it the set's source files.
    pub reload: bool,
    /// Adds `workflows()` and the parameter structs.
    pub workflow: bool,
    /// Adds `request()`, `parse()` and `parser()`, and the modules `replies` and `tools`.
    pub reply: bool,
}

/// The items for `set`. A broken prompt still has its struct.
pub fn generate(set: &Compilation, features: Features) -> String {
    generate_in_parts(set, features, false, &|_, code| code)
}

/// Takes the number of a part and its code, and gives what to write in its place.
pub type Filer<'f> = &'f dyn Fn(usize, String) -> String;

/// The same, with each part passed through `file`. With `is_grouped`, which needs a set that [`suits_groups`],
/// the items must be all that a module holds, beside `__p`.
pub fn generate_in_parts(set: &Compilation, features: Features, is_grouped: bool, file: Filer<'_>) -> String {
    let (mut out, mut groups) = (String::new(), String::new());
    let prompts = set.prompts.iter().filter(|prompt| !prompt.collides).collect();
    let generator = Generator { set, features, prompts, is_grouped };
    set.shared_types.iter().for_each(|ty| generator.named_type(&mut out, ty));
    if is_grouped {
        generator.groups(&mut groups, file);
    } else {
        for (index, prompt) in generator.prompts.iter().enumerate() {
            generator.prompt(&mut out, index, prompt);
        }
    }
    generator.set_items(&mut out);
    #[cfg(feature = "workflow")]
    if features.workflow {
        generator.workflows(&mut out);
    }
    #[cfg(feature = "reply")]
    if features.reply {
        generator.replies(&mut out);
    }
    groups + &file(0, out)
}

struct Generator<'g> {
    set: &'g Compilation,
    features: Features,
    prompts: Vec<&'g Prompt>,
    is_grouped: bool,
}
