//! The items that a set has once.

use std::collections::HashSet;

use prompt_core::Value;
use prompt_core::catalog::embedded;
use prompt_core::codec::Codec as _;

use super::Generator;
use super::enums::{Enum, Variant};
use super::places::placed;
use super::writer::{Writer as _, commas};
use crate::compilation::{Prompt, UnreadMark};
use crate::naming::{field_name, type_name};
use crate::reply::{ReplyType, Tool};

impl Generator<'_> {
    /// Gives the names of the public ones.
    pub(super) fn set_items(&self, out: &mut String) -> Vec<String> {
        let set = self.set;
        let mut names: Vec<&str> = vec!["StepId", "Edition", "Model", "catalog"];
        names.extend(set.shared_types.iter().map(type_name));
        // The groups get the fallback answers from this import too.
        out.line("#[allow(unused_imports)] use __p::{OwnFallback as _, own::Probed as _};");
        self.part(out, "types", |out| {
            self.aliases(out);
            set.shared_types.iter().for_each(|ty| self.named_type(out, ty));
            self.unread_marks(out);
        });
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
            names.push("COMPLETION_MARKER");
            out.line(format_args!("pub const COMPLETION_MARKER: &str = {marker:?};"));
        }
        self.part(out, "statics", |out| self.set_static(out));
        self.catalog(out);
        #[cfg(feature = "reload")]
        if self.features.reload {
            names.push("overrides");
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
        names.into_iter().map(str::to_owned).collect()
    }

    fn unread_marks(&self, out: &mut String) {
        for UnreadMark { path, name, site } in &self.set.unread_marks {
            let check = if name.starts_with(char::is_uppercase) {
                format!("matches!(value, {}::{name} {{ .. }})", path.split('<').next().unwrap_or_default())
            } else {
                format!("&value.{}", field_name(name))
            };
            let (path, check) = (self.own_type(path), placed(&check, site));
            out.line(format_args!("const _: () = {{ #[allow(dead_code)] fn untrusted<'a>(value: &'a {path}) {{ let _ = {check}; }} }};"));
        }
    }

    fn set_static(&self, out: &mut String) {
        let own = |name: &str, ty: &ReplyType| match self.reply_type(ty) {
            ReplyType::Own(path) if self.features.reply => {
                Some(format!("({name:?}, __p::reply::json_of::<{path}>)"))
            }
            _ => None,
        };
        let replies =
            self.prompts.iter().filter_map(|prompt| own(&prompt.program.id, prompt.reply.as_ref()?));
        let arguments = self.set.tools.iter().filter_map(|tool| own(&tool.name, &tool.params));
        let named: HashSet<&String> =
            self.prompts.iter().filter_map(|prompt| prompt.settings.summary.as_ref()).collect();
        let summaries =
            self.prompts.iter().filter(|prompt| self.features.reply && named.contains(&prompt.program.id));
        let embed = |tool: &Tool| embedded::Tool {
            name: tool.name.clone(),
            description: tool.description.clone(),
            prompt: tool.prompt.clone(),
            schema: tool.params.json().map(Value::to_json),
        };
        let tools: Vec<embedded::Tool> =
            self.set.tools.iter().filter(|_| self.features.reply).map(embed).collect();
        out.line(format_args!(
            "static __SET: __p::Set = __p::Set {{ editions: Edition::NAMES_, models: Model::NAMES_, tools: {:?}, own_replies: &[{}], own_arguments: &[{}], summaries: &[{}] }};",
            tools.encode(),
            commas(replies),
            commas(arguments),
            commas(summaries.map(|prompt| format!("&{}", self.path_of(prompt, "PROMPT")))),
        ));
    }

    /// The path of one of `prompt`'s statics.
    fn path_of(&self, prompt: &Prompt, item: &str) -> String {
        let module = self.file.map(|_| format!("__group{}::", self.group_of(prompt))).unwrap_or_default();
        format!("{module}__{item}_{}", prompt.struct_name)
    }

    fn catalog(&self, out: &mut String) {
        let mut by_id = self.prompts.clone();
        by_id.sort_unstable_by_key(|prompt| &prompt.program.id);
        let with_calls = self.prompts.iter().filter(|prompt| self.has_callables(prompt));
        let mut functions: Vec<String> = with_calls.map(|prompt| self.path_of(prompt, "CALLS")).collect();
        let mut fallback = "__p::None";
        if let Some(prompt) = &self.set.fallback {
            self.entry(out, "__FALLBACK", &prompt.program);
            fallback = "__p::Some(&__FALLBACK)";
            if self.has_callables(prompt) {
                self.part(out, "fallback", |out| self.callables(out, "__FALLBACK_CALLS", &prompt.program));
                functions.push("__FALLBACK_CALLS".to_owned());
            }
        }
        out.line("#[doc = \" The set's prompts by id, for values known only at run time.\"]");
        out.block("#[must_use] pub fn catalog() -> __p::Catalog", |out| {
            let entries = commas(by_id.iter().map(|prompt| format!("&{}", self.path_of(prompt, "PROMPT"))));
            out.line(format_args!("static __ENTRIES: [&__p::Entry; {}] = [{entries}];", by_id.len()));
            if !functions.is_empty() {
                out.line(format_args!(
                    "static __FUNCTIONS: &[&[__p::Callable]] = &[{}];",
                    commas(functions.iter().cloned())
                ));
            }
            out.line(format_args!("__p::Catalog::new(&__SET, &__ENTRIES, {fallback})"));
            if !functions.is_empty() {
                out.line(".with_functions(__FUNCTIONS)");
            }
        });
    }
}
