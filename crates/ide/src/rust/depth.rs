//! How deeply Rust source is nested. syn recurses once for each level, so this is measured before it parses.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

/// rustc itself gives up far sooner, unless a crate raises its `recursion_limit`.
pub(super) const DEEPEST: usize = 1000;

/// Whether brackets, type arguments or prefixes such as `&` are nested more than [`DEEPEST`] levels.
pub(super) fn is_too_deep(tokens: &TokenStream) -> bool {
    let mut pending = vec![(tokens.clone(), 0)];
    while let Some((tokens, outer)) = pending.pop() {
        // `levels` has, for each open `<`, the prefixes that stand before the current type.
        let (mut levels, mut depth, mut follows_name) = (vec![0], outer, false);
        for token in tokens {
            let punctuation = if let TokenTree::Punct(mark) = &token { mark.as_char() } else { ' ' };
            match (&token, punctuation) {
                (TokenTree::Group(group), _) if group.delimiter() == Delimiter::Brace => {
                    pending.push((group.stream(), depth + 1));
                    (levels, depth) = (vec![0], outer);
                }
                (TokenTree::Group(group), _) => pending.push((group.stream(), depth + 1)),
                (_, ';') => (levels, depth) = (vec![0], outer),
                (_, '<') if follows_name => {
                    levels.push(0);
                    depth += 1;
                }
                (_, '>') if levels.len() > 1 => depth -= levels.pop().unwrap_or(0) + 1,
                (_, '&' | '*' | '!' | '-') => {
                    levels.last_mut().into_iter().for_each(|prefixes| *prefixes += 1);
                    depth += 1;
                }
                (_, ',') => depth -= levels.last_mut().map_or(0, std::mem::take),
                _ => {}
            }
            if depth > DEEPEST {
                return true;
            }
            follows_name = matches!(token, TokenTree::Ident(_)) || punctuation == ':';
        }
    }
    false
}
