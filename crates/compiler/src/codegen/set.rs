//! The items that a set has once.

use super::enums::{Enum, Variant};
use super::function::Function;
use super::places::placed;
use super::writer::{Writer as _, commas};
use super::{Generator, prompt};
use crate::compilation::UnreadMark;
use crate::naming::field_name;

impl Generator<'_> {
    pub(super) fn set_items(&self, out: &mut String) {
        let set = self.set;
        let ids = self
            .prompts
            .iter()
            .map(|prompt| Variant { name: prompt.struct_name.clone(), text: &prompt.program.id });
        let about = "The ids of the set's prompts.";
        Enum {
            name: "StepId",
            about,
            error: "UnknownPrompt",
            variants: ids.collect(),
            derives: &["PartialOrd", "Ord"],
        }
        .write(out);
        for (name, about, error, values) in [
            ("Edition", "The set's editions.", "UnknownEdition", &set.editions),
            ("Model", "The set's models. The first is the default.", "UnknownModel", &set.models),
        ] {
            Enum { name, about, error, variants: Variant::for_each(values), derives: &[] }.write(out);
            let index = if values.is_empty() { "match self {}" } else { "self as usize" };
            out.implement("Choice", name, "fn index(self) -> usize", index);
        }
        if let Some(marker) = &set.completion_marker {
            out.line("#[doc = \" The text with which a reply says that the work is done.\"]");
            out.line(format_args!("pub const COMPLETION_MARKER: &str = {marker:?};"));
        }
        for UnreadMark { path, name, site } in &set.unread_marks {
            let check = if name.starts_with(char::is_uppercase) {
                format!("matches!(value, {}::{name} {{ .. }})", path.split('<').next().unwrap_or_default())
            } else {
                format!("&value.{}", field_name(name))
            };
            let (path, check) = (self.own_type(path), placed(&check, site));
            out.line(format_args!("const _: () = {{ #[allow(dead_code)] fn untrusted<'a>(value: &'a {path}) {{ let _ = {check}; }} }};"));
        }
        self.catalog(out);
        #[cfg(feature = "reload")]
        if self.features.reload {
            let files =
                set.files.iter().filter_map(|(path, text)| Some(format!("({path:?}, {:?})", text.as_ref()?)));
            out.line(
                "#[doc = \" A handle that renders these prompts from the files in `folder`, where it has good ones.\"]",
            );
            out.short_block(
                "#[must_use] pub fn overrides(folder: impl __p::AsRef<__p::Path>) -> __p::Overrides",
                format_args!("__p::overrides(catalog(), &[{}], folder.as_ref())", commas(files)),
            );
        }
    }

    fn catalog(&self, out: &mut String) {
        let count = self.prompts.len();
        let mut by_id: Vec<usize> = (0..count).collect();
        by_id.sort_unstable_by_key(|index| &self.prompts[*index].program.id);
        let mut fallback = "__p::None".to_owned();
        if let Some(prompt) = &self.set.fallback {
            prompt::entry(out, count, &prompt.program);
            fallback = format!("__p::Some(&__PROMPT_{count})");
        }
        out.line(format_args!(
            "static __SET: __p::Set = __p::Set::new(Edition::NAMES_, Model::NAMES_, {});",
            count + 1
        ));
        out.line("#[doc = \" The set's prompts by id, for values known only at run time.\"]");
        out.block("#[must_use] pub fn catalog() -> __p::Catalog", |out| {
            let entries = commas(by_id.into_iter().map(|index| format!("&__PROMPT_{index}")));
            out.line(format_args!("static ENTRIES: [&__p::Entry; {count}] = [{entries}];"));
            out.line(format_args!("__p::Catalog::new(&__SET, &ENTRIES, {fallback})"));
            #[cfg(feature = "reply")]
            if self.features.reply {
                self.setups(out);
            }
            if self.set.has_functions {
                out.line(".with_functions(&[");
                for prompt in self.prompts.iter().copied().chain(&self.set.fallback) {
                    Function::new(out, &prompt.program, &[]).callables();
                }
                out.line("])");
            }
        });
    }
}
