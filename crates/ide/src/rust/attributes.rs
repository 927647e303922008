//! What the attributes of a type, a field or a variant say.

use std::collections::HashMap;

use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Lit, Meta, Token};

/// These add no method that takes only `self`, beyond those that any type may have.
const PLAIN_DERIVES: [&str; 13] = [
    "Debug",
    "Clone",
    "Copy",
    "Default",
    "PartialEq",
    "Eq",
    "PartialOrd",
    "Ord",
    "Hash",
    "Serialize",
    "Deserialize",
    "JsonSchema",
    "Error",
];
const PLAIN_ATTRIBUTES: [&str; 12] = [
    "allow",
    "expect",
    "warn",
    "deny",
    "must_use",
    "non_exhaustive",
    "repr",
    "deprecated",
    "error",
    "default",
    "inline",
    "doc",
];

#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub docs: String,
    /// Each key of `#[serde(…)]`, with its value if that is a string.
    pub serde: HashMap<String, Option<String>>,
    pub path: Option<String>,
    pub derives: Vec<String>,
    pub has_schemars: bool,
    /// Whether it has `cfg` or `cfg_attr`.
    pub is_conditional: bool,
    /// Whether an attribute may be a macro, which can change the item in any way.
    pub may_be_rewritten: bool,
}

impl Attributes {
    pub fn of(attributes: &[Attribute]) -> Self {
        let mut found = Self::default();
        attributes.iter().for_each(|attribute| found.add(&attribute.meta));
        found.docs = found.docs.trim().to_owned();
        found
    }

    fn add(&mut self, meta: &Meta) {
        let inner = || {
            let parsed = meta
                .require_list()
                .and_then(|list| list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated));
            parsed.into_iter().flatten()
        };
        match name_of(meta).as_str() {
            "doc" => {
                self.docs += &text_of(meta)
                    .map(|line| format!("{}\n", line.strip_prefix(' ').unwrap_or(&line)))
                    .unwrap_or_default()
            }
            "serde" => self.serde.extend(inner().map(|option| (name_of(&option), text_of(&option)))),
            "derive" => self.derives.extend(inner().map(|derive| name_of(&derive))),
            "path" => self.path = text_of(meta),
            "schemars" | "validate" | "garde" => self.has_schemars = true,
            "cfg" => self.is_conditional = true,
            "cfg_attr" => {
                self.is_conditional = true;
                inner().skip(1).for_each(|meta| self.add(&meta));
            }
            other => self.may_be_rewritten |= !PLAIN_ATTRIBUTES.contains(&other),
        }
    }

    /// Whether a macro here may add methods, or `Deref`.
    pub fn may_add_members(&self) -> bool {
        self.may_be_rewritten || self.derives.iter().any(|derive| !PLAIN_DERIVES.contains(&derive.as_str()))
    }

    pub fn serde_text(&self, key: &str) -> Option<&str> {
        self.serde.get(key)?.as_deref()
    }

    /// Whether serde does here only what `known` says, in every build.
    pub fn has_only(&self, known: &[&str]) -> bool {
        let is_read = |(key, value): (&String, &Option<String>)| {
            known.contains(&key.as_str()) && (value.is_some() || !key.starts_with("rename"))
        };
        !self.is_conditional && self.serde.iter().all(is_read)
    }

    /// What serde calls the member `name`, where its owner's `rename_all` is `rule`.
    pub fn key(&self, name: &str, rule: Option<&str>, is_variant: bool) -> String {
        if let Some(renamed) = self.serde_text("rename") {
            return renamed.to_owned();
        }
        // Serde takes a variant to be in Pascal case, and a field in snake case.
        let starts_word = |(at, c): (usize, char)| {
            (at > 0 && c.is_uppercase()).then_some('_').into_iter().chain([c.to_ascii_lowercase()])
        };
        let snake: String =
            if is_variant { name.char_indices().flat_map(starts_word).collect() } else { name.to_owned() };
        let with_first = |word: &str, change: fn(&char) -> char| -> String {
            word.chars().take(1).map(|first| change(&first)).chain(word.chars().skip(1)).collect()
        };
        let pascal = if is_variant {
            name.to_owned()
        } else {
            name.split('_').map(|word| with_first(word, char::to_ascii_uppercase)).collect()
        };
        match rule {
            Some("lowercase") if is_variant => name.to_ascii_lowercase(),
            Some("UPPERCASE") => name.to_ascii_uppercase(),
            Some("PascalCase") => pascal,
            Some("camelCase") => with_first(&pascal, char::to_ascii_lowercase),
            Some("snake_case") => snake,
            Some("SCREAMING_SNAKE_CASE") => snake.to_ascii_uppercase(),
            Some("kebab-case") => snake.replace('_', "-"),
            Some("SCREAMING-KEBAB-CASE") => snake.to_ascii_uppercase().replace('_', "-"),
            _ => name.to_owned(),
        }
    }
}

fn name_of(meta: &Meta) -> String {
    meta.path().segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

fn text_of(meta: &Meta) -> Option<String> {
    let Expr::Lit(literal) = &meta.require_name_value().ok()?.value else { return None };
    if let Lit::Str(text) = &literal.lit { Some(text.value()) } else { None }
}
