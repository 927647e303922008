//! The prompts that a binary holds, by id.

pub mod contents;
pub mod embedded;
mod info;

use self::contents::{bind, entry, variant};
pub use self::info::{Info, Variable};
use crate::catalog::embedded::{Entry, Set};
use crate::eval::Callable;
use crate::eval::bind::Extra;
use crate::{Error, Message, Value, names};

/// The values for a prompt that has no variables.
pub const NO_VALUES: [(&str, &str); 0] = [];

/// A set's prompts by id, for when the id or the values are known only at run time.
///
/// The generated `catalog()` function returns one. Value names may have any spelling of the
/// variable, and text serves for a number, a boolean or an enum.
///
/// ```
/// # mod prompts { prompt_runtime::prompts!("../../prompt-runtime/prompts"); }
/// let catalog = prompts::catalog();
/// assert_eq!(catalog.render("fix_issue", [("issue_number", "7")])?, "Fix issue #7.");
/// assert!(catalog.render("fix_issue", [("issue_number", "seven")]).is_err());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Catalog {
    set: &'static Set,
    entries: &'static [&'static Entry],
    fallback: Option<&'static Entry>,
    edition: Option<String>,
    model: Option<String>,
    extra: Extra,
    functions: &'static [&'static [Callable]],
}

impl Catalog {
    /// `entries` must be sorted by id.
    #[doc(hidden)]
    #[inline]
    pub fn new(
        set: &'static Set,
        entries: &'static [&'static Entry],
        fallback: Option<&'static Entry>,
    ) -> Self {
        Self { set, entries, fallback, edition: None, model: None, extra: Extra::Refuse, functions: &[] }
    }

    #[doc(hidden)]
    pub fn with_functions(self, functions: &'static [&'static [Callable]]) -> Self {
        Self { functions, ..self }
    }

    /// Chooses an edition, by name or by the set's `Edition`.
    #[must_use]
    pub fn edition(self, edition: impl AsRef<str>) -> Self {
        Self { edition: Some(edition.as_ref().to_owned()), ..self }
    }

    /// Chooses a model, by name or by the set's `Model`.
    #[must_use]
    pub fn model(self, model: impl AsRef<str>) -> Self {
        Self { model: Some(model.as_ref().to_owned()), ..self }
    }

    /// Ignores values that a prompt has no use for, where the default is to refuse them.
    #[must_use]
    pub fn ignore_extra(self) -> Self {
        Self { extra: Extra::Ignore, ..self }
    }

    /// The ids of all prompts, sorted.
    pub fn ids(&self) -> impl ExactSizeIterator<Item = &'static str> + use<> {
        self.entries.iter().map(|entry| entry.id)
    }

    /// What is known about the prompt `id`.
    pub fn info(&self, id: impl AsRef<str>) -> Result<Info, Error> {
        Ok(entry(self, id.as_ref())?.info(variant(self)?))
    }

    /// Renders the prompt `id`. One error lists every missing, unknown and mistyped value.
    pub fn render<'a, K: AsRef<str>, V: Into<Value<'a>>>(
        &self,
        id: impl AsRef<str>,
        values: impl IntoIterator<Item = (K, V)>,
    ) -> Result<String, Error> {
        let program = entry(self, id.as_ref())?.program();
        program.render(variant(self)?, &bind(self, program, values)?)
    }

    /// Renders the prompt `id` as chat messages.
    pub fn messages<'a, K: AsRef<str>, V: Into<Value<'a>>>(
        &self,
        id: impl AsRef<str>,
        values: impl IntoIterator<Item = (K, V)>,
    ) -> Result<Vec<Message>, Error> {
        let program = entry(self, id.as_ref())?.program();
        program.messages(variant(self)?, &bind(self, program, values)?)
    }

    /// Renders the prompt `id`, or else the set's `fallback` with `id` and `name` as its `STEP_ID`
    /// and `STEP_NAME`. Extra values are ignored, since the caller cannot know which will serve.
    pub fn render_or_fallback<'a, K: AsRef<str>, V: Into<Value<'a>>>(
        &self,
        id: impl AsRef<str>,
        name: &str,
        values: impl IntoIterator<Item = (K, V)>,
    ) -> Result<String, Error> {
        let id = id.as_ref();
        let (Err(_), Some(fallback)) = (self.index(id), self.fallback) else {
            return self.clone().ignore_extra().render(id, values);
        };
        let mut values: Vec<(String, Value<'_>)> =
            values.into_iter().map(|(k, v)| (names::normalize(k.as_ref()), v.into())).collect();
        values.retain(|(key, _)| key != "step_id" && key != "step_name");
        values.extend([("step_id".to_owned(), id.into()), ("step_name".to_owned(), name.into())]);
        let program = fallback.program();
        program.render(variant(self)?, &bind(&self.clone().ignore_extra(), program, values)?)
    }

    fn index(&self, id: &str) -> Result<usize, usize> {
        self.entries.binary_search_by(|entry| {
            // Most ids differ in their first byte, which spares a call to `memcmp`.
            entry.id.bytes().next().cmp(&id.bytes().next()).then_with(|| entry.id.cmp(id))
        })
    }
}

impl std::fmt::Debug for Catalog {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.ids()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::codec::Codec as _;
    use crate::program::Program;

    #[test]
    fn a_call_decodes_only_the_prompt_that_it_needs() {
        static SET: Set = Set {
            editions: &[],
            models: &[],
            tools: "",
            own_replies: &[],
            own_arguments: &[],
            summaries: &[],
        };
        let entry = |id, code| &*Box::leak(Box::new(Entry { set: &SET, id, text: "", code }));
        let entries = vec![entry("a", "would panic"), entry("b", Program::default().encode().leak())];
        assert_eq!(Catalog::new(&SET, entries.leak(), None).render("b", NO_VALUES), Ok(String::new()));
    }
}
