//! The procedural macros behind `prompt_runtime::prompts!` and `prompt!`. Depend on `prompt-runtime` instead.

mod file;
mod inline;
mod location;

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use prompt_compiler::codegen::{self, Features};
use prompt_compiler::{Compilation, Diagnostic, Files, Options};
use quote::{quote, quote_spanned};
use syn::parse::{Parse, ParseStream};
use syn::{Error, LitStr, Result, parse_macro_input};

use crate::location::Location;

/// Takes the runtime crate's `$crate`, its features that are on, and the path of a set.
#[doc(hidden)]
#[proc_macro]
pub fn expand(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand_set(&parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}

/// The same, with a struct and its text in place of the path.
#[doc(hidden)]
#[proc_macro]
pub fn expand_inline(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    inline::expand(&parse_macro_input!(input)).unwrap_or_else(Error::into_compile_error).into()
}

/// The runtime crate, as the user's crate has it.
struct Runtime {
    name: TokenTree,
    features: Vec<String>,
}

struct Input {
    runtime: Runtime,
    path: LitStr,
}

impl Parse for Runtime {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (name, mut features) = (input.parse()?, Vec::new());
        while input.parse::<Option<syn::Token![;]>>()?.is_none() {
            features.push(input.parse::<LitStr>()?.value());
        }
        Ok(Self { name, features })
    }
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let not_text = |cause: Error| Error::new(cause.span(), "expected the path of a set, in quotes");
        Ok(Self { runtime: input.parse()?, path: input.parse().map_err(not_text)? })
    }
}

fn expand_set(Input { runtime, path }: &Input) -> Result<TokenStream> {
    let features = Features {
        reload: runtime.has("reload"),
        workflow: runtime.has("workflow"),
        reply: runtime.has("reply"),
        docs: runtime.has("doc"),
    };
    let location = Location::of(&path.value()).map_err(|message| Error::new(path.span(), message))?;
    let set = runtime.compile(&location.disk, path.span())?;
    let items =
        runtime.items(&set, features, &|part, code| file::write(location.disk.folder(), part, code))?;
    let (diagnostics, tracking) =
        (diagnostics(&set, &location.disk.shown(), path.span()), location.tracking(&set));
    Ok(quote! { #diagnostics #items #tracking })
}

impl Runtime {
    fn has(&self, feature: &str) -> bool {
        self.features.iter().any(|name| name == feature)
    }

    fn compile(&self, files: &dyn Files, span: Span) -> Result<Compilation> {
        let mut options = Options::default();
        // rustc normalizes each identifier that it lexes.
        options.to_nfc =
            Some(|name| name.parse::<TokenStream>().map_or(name.to_owned(), |tokens| tokens.to_string()));
        let set = prompt_compiler::compile(files, &options);
        match set.own_reply_type().filter(|_| !self.has("schemars")) {
            Some(path) => Err(Error::new(
                span,
                format!(
                    "`{path}` is the type of a reply or of a tool's arguments, which needs prompt-runtime's `schemars` feature"
                ),
            )),
            None => Ok(set),
        }
    }

    fn items(&self, set: &Compilation, features: Features, file: codegen::Filer<'_>) -> Result<TokenStream> {
        // This goes straight to rustc's lexer. proc-macro2's would read it all first, and macros run unoptimised.
        let lexed = |code: &str| {
            code.parse::<proc_macro::TokenStream>()
                .map(TokenStream::from)
                .map_err(|cause| Error::new(Span::call_site(), cause))
        };
        let module = codegen::generate_module(set, features, file);
        let (attributes, items, exports) =
            (lexed(&module.attributes)?, lexed(&module.items)?, lexed(&module.exports)?);
        let (runtime, private) = (&self.name, Ident::new(codegen::PRIVATE_MODULE, Span::call_site()));
        Ok(quote! { #attributes mod __set { use #runtime::#private as __p; #items } #exports })
    }
}

fn diagnostics(set: &Compilation, base: &str, span: Span) -> TokenStream {
    let raise = |diagnostic: &Diagnostic| {
        let text = diagnostic.render_for_rustc(base);
        if diagnostic.is_error {
            return Error::new(span, text).into_compile_error();
        }
        // Deprecation is the only warning that a macro can raise on stable Rust.
        quote_spanned! { span => const _: () = { #[deprecated(note = #text)] const PROMPT: () = (); PROMPT }; }
    };
    set.diagnostics.iter().map(raise).collect()
}
