//! The procedural macro behind `prompt_runtime::prompts!`. Depend on `prompt-runtime` instead.
//!
//! Its input is a few literals, so it does without `syn` and `quote`, which every user would have to build.

mod location;

use proc_macro::{Delimiter, Group, Literal, Span, TokenStream, TokenTree};
use prompt_compiler::codegen::{self, Features};
use prompt_compiler::{Diagnostic, Options};

use crate::location::Location;

/// Takes the runtime crate's `$crate`, the path of a set, and the runtime's features that are on.
#[doc(hidden)]
#[proc_macro]
pub fn expand(input: TokenStream) -> TokenStream {
    let tokens: Vec<TokenTree> = input.into_iter().map(unwrapped).collect();
    let [runtime, path, on @ ..] = &tokens[..] else {
        return error("call `prompts!` in place of this macro", Span::call_site());
    };
    let on: Vec<String> = on.iter().filter_map(string).collect();
    expand_set(runtime, path, &on).unwrap_or_else(|message| error(&message, path.span()))
}

/// `macro_rules!` hands on a literal inside a group that has no brackets.
fn unwrapped(token: TokenTree) -> TokenTree {
    match &token {
        TokenTree::Group(group) => group.stream().into_iter().next().map_or(token, unwrapped),
        _ => token,
    }
}

fn string(token: &TokenTree) -> Option<String> {
    litrs::StringLit::try_from(token).ok().map(litrs::StringLit::into_value)
}

fn expand_set(runtime: &TokenTree, path: &TokenTree, on: &[String]) -> Result<TokenStream, String> {
    let is_on = |feature: &str| on.iter().any(|name| name == feature);
    let features = Features { reload: is_on("reload"), workflow: is_on("workflow"), reply: is_on("reply") };
    let location = Location::of(&string(path).ok_or("expected the path of a set, in quotes")?)?;
    let mut options = Options::default();
    // rustc normalizes each identifier that it lexes.
    options.to_nfc =
        Some(|name| name.parse::<TokenStream>().map_or(name.to_owned(), |tokens| tokens.to_string()));

    let set = prompt_compiler::compile(&location.disk, &options);
    if let Some(path) = set.own_reply_type().filter(|_| !is_on("schemars")) {
        return Err(format!(
            "`{path}` is the type of a reply or of a tool's arguments, which needs prompt-runtime's `schemars` feature"
        ));
    }

    let base = location.disk.shown();
    let mut tokens: TokenStream =
        set.diagnostics.iter().map(|diagnostic| raise(diagnostic, &base, path.span())).collect();
    if codegen::suits_groups(&set) {
        // The groups name one another through this module. A function that calls the macro could not serve.
        let items = items(runtime, &codegen::generate_in_groups(&set, features))?;
        tokens.extend([lexed("#[allow(unused_imports)] pub use __set::*; mod __set")]);
        tokens.extend([TokenTree::from(Group::new(Delimiter::Brace, items))]);
    } else {
        tokens.extend([items(runtime, &codegen::generate(&set, features))?]);
    }
    tokens.extend([parsed(&location.tracking(&set))?]);
    Ok(tokens)
}

/// `code`, after the import of the `runtime`'s hidden module.
fn items(runtime: &TokenTree, code: &str) -> Result<TokenStream, String> {
    let mut tokens = lexed("use");
    tokens.extend([runtime.clone()]);
    tokens.extend([lexed(&format!("::{} as __p;", codegen::PRIVATE_MODULE)), parsed(code)?]);
    Ok(tokens)
}

fn parsed(code: &str) -> Result<TokenStream, String> {
    code.parse().map_err(|cause| format!("generated code does not parse: {cause}"))
}

fn raise(diagnostic: &Diagnostic, base: &str, span: Span) -> TokenStream {
    let text = diagnostic.render(base, false);
    // rustc writes the severity itself.
    let text = text.split_once(": ").map_or(text.as_str(), |(_, rest)| rest);
    if diagnostic.is_error {
        return error(text, span);
    }
    // Deprecation is the only warning that a macro can raise on stable Rust.
    let note = Literal::string(text);
    spanned(
        lexed(&format!("const _: () = {{ #[deprecated(note = {note})] const PROMPT: () = (); PROMPT }};")),
        span,
    )
}

fn error(message: &str, span: Span) -> TokenStream {
    spanned(lexed(&format!("::core::compile_error! {{ {} }}", Literal::string(message))), span)
}

/// For code that is written in this file, and so always lexes.
fn lexed(code: &str) -> TokenStream {
    code.parse().unwrap_or_default()
}

/// `tokens`, as if they were all written at `span`.
fn spanned(tokens: TokenStream, span: Span) -> TokenStream {
    let place = |mut token: TokenTree| {
        if let TokenTree::Group(group) = &token {
            token = Group::new(group.delimiter(), spanned(group.stream(), span)).into();
        }
        token.set_span(span);
        token
    };
    tokens.into_iter().map(place).collect()
}
