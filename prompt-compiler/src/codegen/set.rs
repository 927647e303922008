//! The items that a set has once.

use super::types::enumeration;
use super::{Generator, emit, prompt};
use crate::naming::variant_name;

impl Generator<'_> {
    pub(super) fn set_items(&self, out: &mut String) {
        let set = self.set;
        let ids = self.prompts.iter().map(|prompt| (prompt.struct_name.clone(), prompt.program.id.as_str()));
        enumeration(
            out,
            "StepId",
            "The ids of the set's prompts.",
            "UnknownPrompt",
            ids,
            &["PartialOrd", "Ord"],
        );
        for (name, about, error, values) in [
            ("Edition", "The set's editions.", "UnknownEdition", &set.editions),
            ("Model", "The set's models. The first is the default.", "UnknownModel", &set.models),
        ] {
            enumeration(
                out,
                name,
                about,
                error,
                values.iter().map(|value| (variant_name(value), value.as_str())),
                &[],
            );
            emit!(
                *out,
                "impl __p::Choice for {name} {{ fn index(self) -> usize {{ {} }} }}\n",
                if values.is_empty() { "match self {}" } else { "self as usize" }
            );
        }
        if let Some(marker) = &set.completion_marker {
            emit!(
                *out,
                "/// The text with which a reply says that the work is done.\npub const COMPLETION_MARKER: &str = {marker:?};\n"
            );
        }
        self.catalog(out);
        if self.features.reload {
            let files: String = set
                .files
                .iter()
                .filter_map(|(path, text)| Some(format!("({path:?}, {:?}), ", text.as_ref()?)))
                .collect();
            emit!(
                *out,
                "/// A handle that renders these prompts from the files in `folder`, where it has good ones.
                #[must_use] pub fn overrides(folder: impl __p::AsRef<__p::Path>) -> __p::Overrides {{ __p::overrides(catalog(), &[{files}], folder.as_ref()) }}\n"
            );
        }
    }

    fn catalog(&self, out: &mut String) {
        let count = self.prompts.len();
        let mut sorted: Vec<(&str, usize)> =
            self.prompts.iter().map(|prompt| prompt.program.id.as_str()).zip(0..).collect();
        sorted.sort_unstable();
        let entries: String = sorted.into_iter().map(|(_, index)| format!("&__PROMPT_{index}, ")).collect();
        let mut fallback = "__p::None".to_owned();
        if let Some(prompt) = &self.set.fallback {
            prompt::entry(out, count, &prompt.program);
            fallback = format!("__p::Some(&__PROMPT_{count})");
        }
        emit!(
            *out,
            "static __SET: __p::Set = __p::Set::new(Edition::NAMES_, Model::NAMES_, {});
            /// The set's prompts by id, for values known only at run time.
            #[must_use] pub fn catalog() -> __p::Catalog {{
                static ENTRIES: [&__p::Entry; {count}] = [{entries}];
                __p::Catalog::new(&__SET, &ENTRIES, {fallback})
            }}\n",
            count + 1,
        );
    }
}
