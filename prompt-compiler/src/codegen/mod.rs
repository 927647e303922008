//! The Rust back end.
//!
//! It writes source text rather than tokens. Macros run unoptimised, so one string for rustc's own
//! lexer is far quicker than a call for each token, and `promptc generate` needs the text anyway.
//! The text names the runtime's hidden module as `__p`, which the caller must import.

mod body;
mod edges;
mod expr;
mod prompt;
mod room;
mod set;
mod types;
mod workflow;

use crate::Compilation;

/// The name of the runtime's hidden module. Committed code names it, so its contents stay compatible.
pub const PRIVATE_MODULE: &str = "__v1";

/// The features of `prompt-runtime` that the code may rely on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// Adds `overrides()`, and with it the set's source files.
    pub reload: bool,
    /// Adds `workflows()` and the parameter structs.
    pub workflow: bool,
}

/// Appends formatted text to a `String`, which cannot fail.
macro_rules! emit {
    ($out:expr, $($format:tt)*) => {{
        let _ = std::fmt::Write::write_fmt(&mut $out, format_args!($($format)*));
    }};
}
use emit;

/// The items for `set`. A broken prompt still has its struct.
pub fn generate(set: &Compilation, features: Features) -> String {
    let mut out = String::new();
    let generator =
        Generator { set, features, prompts: set.prompts.iter().filter(|prompt| !prompt.collides).collect() };
    set.shared_types.iter().for_each(|ty| generator.named_type(&mut out, ty));
    for (index, prompt) in generator.prompts.iter().enumerate() {
        generator.prompt(&mut out, index, prompt);
    }
    generator.set_items(&mut out);
    if features.workflow {
        generator.workflows(&mut out);
    }
    out
}

struct Generator<'g> {
    set: &'g Compilation,
    features: Features,
    prompts: Vec<&'g crate::Prompt>,
}

/// `text` as one line of Markdown that means nothing to rustdoc: no links, HTML, lists or doctests.
fn plain_markdown(text: &str) -> String {
    let mut plain = String::new();
    for word in text.split_whitespace() {
        for c in word.chars() {
            if matches!(c, '\\' | '`' | '[' | ']' | '<' | '>' | '*' | '_' | '~' | ':' | '|')
                || (plain.is_empty() && c.is_ascii_punctuation())
            {
                plain.push('\\');
            }
            plain.push(c);
        }
        plain.push(' ');
    }
    plain.pop();
    plain
}

/// A doc attribute: `description` if there is one, and otherwise `fallback`, which is Markdown.
fn doc(description: Option<&str>, fallback: &str) -> String {
    match description.map(plain_markdown).filter(|text| !text.is_empty()) {
        Some(text) => format!("#[doc = {:?}]", format!(" {text}")),
        None => format!("#[doc = {:?}]", format!(" {fallback}")),
    }
}

/// `text` as inline code in Markdown.
fn code(text: &str) -> String {
    format!("`{}`", text.replace(['`', '\n'], " "))
}
