//! Where a set is, and how cargo learns that the build depends on it.

use std::path::Path;

use proc_macro2::TokenStream;
use prompt_compiler::{Compilation, Disk};
use quote::quote;

pub struct Location {
    pub disk: Disk,
    /// The environment variables in the path.
    variables: Vec<String>,
}

impl Location {
    /// `written` is relative to the crate's `Cargo.toml`, and may hold `$NAME` or `${NAME}`.
    pub fn of(written: &str) -> Result<Self, String> {
        let mut parts = written.split('$');
        let mut path = parts.next().unwrap_or_default().to_owned();
        let mut variables = Vec::new();
        for part in parts {
            let braced = part.strip_prefix('{').and_then(|rest| rest.split_once('}'));
            let bare = || {
                part.split_at(
                    part.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(part.len()),
                )
            };
            let (name, rest) = braced.unwrap_or_else(bare);
            let unset =
                |_| format!("the set's path uses `${name}`, which the build's environment does not set");
            path += &std::env::var(name).map_err(unset)?;
            path += rest;
            variables.push(name.to_owned());
        }
        let manifest = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_else(|| ".".into());
        let absolute =
            std::path::absolute(Path::new(&manifest).join(&path)).map_err(|cause| cause.to_string())?;
        let explain = |cause: String| {
            format!(
                "missing-file: {}\nhelp: the path is relative to the crate's Cargo.toml",
                cause.replace(&absolute.display().to_string(), &path)
            )
        };
        Ok(Self { disk: Disk::open(&absolute).map_err(explain)?, variables })
    }

    /// Items that make cargo rebuild when a file or variable changes. They add nothing to a binary.
    pub fn tracking(&self, set: &Compilation) -> TokenStream {
        let files =
            set.files.iter().map(|(path, _)| self.disk.folder().join(path).to_string_lossy().into_owned());
        let variables = &self.variables;
        quote! { const _: fn() = || { #(::core::include_bytes!(#files);)* #(::core::env!(#variables);)* }; }
    }
}
