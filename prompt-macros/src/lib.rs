//! The procedural macro behind `prompt_runtime::prompts!`. Depend on `prompt-runtime` instead.

mod location;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use prompt_compiler::codegen::{self, Features};
use prompt_compiler::{Diagnostic, Options};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::{Error, LitStr, Result, parse_macro_input};

use crate::location::Location;

/// Takes the runtime crate's `$crate`, the path of a set, and the runtime's features that are on.
#[doc(hidden)]
#[proc_macro]
pub fn expand(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand_set(&parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}

struct Input {
    runtime: TokenTree,
    path: LitStr,
    features: Vec<String>,
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let runtime = input.parse()?;
        let path = input
            .parse()
            .map_err(|cause| Error::new(cause.span(), "expected the path of a set, in quotes"))?;
        let mut features = Vec::new();
        while !input.is_empty() {
            features.push(input.parse::<LitStr>()?.value());
        }
        Ok(Self { runtime, path, features })
    }
}

fn expand_set(Input { runtime, path, features }: &Input) -> Result<TokenStream> {
    let fail = |message: String| Error::new(path.span(), message);
    let is_on = |feature: &str| features.iter().any(|name| name == feature);
    let features = Features { reload: is_on("reload"), workflow: is_on("workflow"), reply: is_on("reply") };
    let location = Location::of(&path.value()).map_err(fail)?;
    let mut options = Options::default();
    // rustc normalizes each identifier that it lexes.
    options.to_nfc =
        Some(|name| name.parse::<TokenStream>().map_or(name.to_owned(), |tokens| tokens.to_string()));
    let set = prompt_compiler::compile(&location.disk, &options);
    if let Some(path) = set.own_reply_type().filter(|_| !is_on("schemars")) {
        return Err(fail(format!(
            "`{path}` is the type of a reply or of a tool's arguments, which needs prompt-runtime's `schemars` feature"
        )));
    }

    let base = location.disk.shown();
    let diagnostics = set.diagnostics.iter().map(|diagnostic| raise(diagnostic, &base, path.span()));
    let is_grouped = codegen::suits_groups(&set);
    let code = if is_grouped {
        codegen::generate_in_groups(&set, features)
    } else {
        codegen::generate(&set, features)
    };
    let code = lexed(&code).map_err(fail)?;
    let private = Ident::new(codegen::PRIVATE_MODULE, Span::call_site());
    let mut items = quote! { use #runtime::#private as __p; #code };
    if is_grouped {
        // The groups name one another through this module. A function that calls the macro could not serve.
        items = quote! { #[allow(unused_imports)] pub use __set::*; mod __set { #items } };
    }
    let tracking = location.tracking(&set);
    Ok(quote! { #(#diagnostics)* #items #tracking })
}

/// This goes straight to rustc's lexer. proc-macro2's would read it all first, and macros run unoptimised.
fn lexed(code: &str) -> std::result::Result<TokenStream, String> {
    let tokens = code.parse::<proc_macro::TokenStream>();
    tokens.map(TokenStream::from).map_err(|cause| format!("generated code does not parse: {cause}"))
}

fn raise(diagnostic: &Diagnostic, base: &str, span: Span) -> TokenStream {
    let text = diagnostic.render_for_rustc(base);
    if diagnostic.is_error {
        return Error::new(span, text).into_compile_error();
    }
    // Deprecation is the only warning that a macro can raise on stable Rust.
    quote_spanned! { span => const _: () = { #[deprecated(note = #text)] const PROMPT: () = (); PROMPT }; }
}
