//! The procedural macro behind `prompt_runtime::prompts!`. Depend on `prompt-runtime` instead.

mod location;

use proc_macro::TokenStream;
use proc_macro2::{Span, TokenTree};
use prompt_compiler::codegen::{self, Features};
use prompt_compiler::{Diagnostic, Options};
use quote::{format_ident, quote, quote_spanned};
use syn::LitStr;
use syn::parse::{ParseStream, Parser as _};

use crate::location::Location;

/// Takes the runtime crate's `$crate`, the path of a set, and the runtime's features that are on.
#[doc(hidden)]
#[proc_macro]
pub fn expand(input: TokenStream) -> TokenStream {
    let call = |input: ParseStream<'_>| {
        let (runtime, path) = (input.parse::<TokenTree>()?, input.parse::<LitStr>()?);
        let mut on = Vec::new();
        while !input.is_empty() {
            on.push(input.parse::<LitStr>()?.value());
        }
        let is_on = |feature: &str| on.iter().any(|name| name == feature);
        expand_set(
            &runtime,
            &path,
            Features { reload: is_on("reload"), workflow: is_on("workflow"), reply: is_on("reply") },
            is_on("schemars"),
        )
    };
    call.parse(input).unwrap_or_else(|error| error.into_compile_error().into())
}

fn expand_set(
    runtime: &TokenTree,
    path: &LitStr,
    features: Features,
    has_schemars: bool,
) -> syn::Result<TokenStream> {
    let fail = |message: String| syn::Error::new(path.span(), message);
    let location = Location::of(&path.value()).map_err(fail)?;
    let mut options = Options::default();
    // rustc normalizes each identifier that it lexes.
    options.to_nfc =
        Some(|name| name.parse::<TokenStream>().map_or(name.to_owned(), |tokens| tokens.to_string()));
    options.lacks_replies = !features.reply;
    let set = prompt_compiler::compile(&location.disk, &options);
    if let Some(path) = set.own_reply_type().filter(|_| features.reply && !has_schemars) {
        return Err(fail(format!(
            "`{path}` is the type of a reply or of a tool's arguments, which needs prompt-runtime's `schemars` feature"
        )));
    }

    let code = codegen::generate(&set, features) + &location.tracking(&set);

    let private = format_ident!("{}", codegen::PRIVATE_MODULE);
    let base = location.disk.shown();
    let diagnostics = set.diagnostics.iter().map(|diagnostic| raise(diagnostic, &base, path.span()));
    let mut tokens: TokenStream = quote!(use #runtime::#private as __p; #(#diagnostics)*).into();
    tokens.extend([code
        .parse::<TokenStream>()
        .map_err(|cause| fail(format!("generated code does not parse: {cause}")))?]);
    Ok(tokens)
}

fn raise(diagnostic: &Diagnostic, base: &str, span: Span) -> proc_macro2::TokenStream {
    let text = diagnostic.render(base, false);
    // rustc writes the severity itself.
    let text = text.split_once(": ").map_or(text.as_str(), |(_, rest)| rest);
    if diagnostic.is_error {
        return quote_spanned!(span=> ::core::compile_error!(#text););
    }
    // Deprecation is the only warning that a macro can raise on stable Rust.
    quote_spanned!(span=> const _: () = { #[deprecated(note = #text)] const PROMPT: () = (); PROMPT };)
}
