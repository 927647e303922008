//! `prompt!`: a set of one prompt, whose file is a literal.

use proc_macro2::{Ident, TokenStream};
use prompt_compiler::codegen::Features;
use prompt_compiler::{CONFIG_FILE, Memory, Place};
use quote::{format_ident, quote};
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, LitStr, Result, Token, Visibility};

use crate::Runtime;

pub struct Input {
    runtime: Runtime,
    attributes: Vec<Attribute>,
    visibility: Visibility,
    name: Ident,
    text: LitStr,
}

impl Parse for Input {
    fn parse(input: ParseStream<'_>) -> Result<Self> {
        let (runtime, attributes, visibility) =
            (input.parse()?, input.call(Attribute::parse_outer)?, input.parse()?);
        input.parse::<Token![struct]>()?;
        let name = input.parse()?;
        input.parse::<Token![=]>()?;
        let text = input.parse()?;
        input.parse::<Option<Token![;]>>()?;
        Ok(Self { runtime, attributes, visibility, name, text })
    }
}

pub fn expand(Input { runtime, attributes, visibility, name, text }: &Input) -> Result<TokenStream> {
    let (file, config) = (format!("{name}.md"), format!("[rename]\n'{name}' = '{name}'"));
    let files = Memory::from_iter([(file.as_str(), text.value().as_str()), (CONFIG_FILE, &config)]);
    let mut set = runtime.compile(&files, text.span())?;
    for diagnostic in &mut set.diagnostics {
        let related = diagnostic.related.iter_mut().map(|(place, _)| place);
        related.chain([&mut diagnostic.place]).for_each(|place| move_into(text, place));
    }

    let (start, features) =
        (text.span().unwrap(), Features { reply: runtime.has("reply"), docs: true, ..Features::default() });
    let (in_file, in_literal) =
        (format!(" // {file}:"), format!(" // {}:{}, in its text at ", start.file(), start.line()));
    let write = |part: &str, code: &str| {
        crate::file::write(file.as_ref(), part, &code.replace(&in_file, &in_literal))
    };
    let (diagnostics, items) =
        (crate::diagnostics(&set, "", text.span()), runtime.items(&set, features, &write)?);

    // The module keeps the set's own items, such as `StepId`, apart from those of other inline prompts.
    let module = format_ident!("__prompt_{name}");
    let prompt = set.prompts.first();
    let types = prompt.iter().flat_map(|prompt| prompt.type_names()).map(|name| format_ident!("{name}"));
    let has_replies = features.reply
        && prompt.is_some_and(|prompt| prompt.reply.as_ref().is_some_and(|ty| ty.json().is_some()));
    let replies =
        has_replies.then(|| quote! { #[allow(unused_imports)] #visibility use #module::replies::*; });
    Ok(quote! {
        #diagnostics
        #[allow(non_snake_case)] mod #module { #[allow(unused_imports)] use super::*; #items }
        #(#attributes)* #[allow(unused_imports)] #visibility use #module::#name;
        #(#[allow(unused_imports)] #visibility use #module::#types;)*
        #replies
    })
}

/// Turns a place in the literal's text into one in the Rust file.
fn move_into(literal: &LitStr, place: &mut Place) {
    let (start, written) = (literal.span().unwrap(), literal.token().to_string());
    let opener = written.find('"').map_or(0, |at| at + 1);
    // An escape shifts all that follows it, so the place is then only that of the literal.
    let is_verbatim = written[opener..].starts_with(&literal.value());
    (place.line, place.column) = match place.line {
        _ if !is_verbatim => (start.line(), start.column()),
        1 => (start.line(), start.column() + opener + place.column - 1),
        line => (start.line() + line - 1, place.column),
    };
    place.file = start.file();
}
