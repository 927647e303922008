//! The prompts that a binary holds, by id.

pub mod embedded;
mod info;

pub use self::info::{Info, Variable};
use crate::catalog::embedded::{Entry, Set};
use crate::eval::Callable;
use crate::eval::bind::{Arguments, Extra};
use crate::program::{Program, Variant, position};
use crate::{Error, ErrorKind, Message, Value, names};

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

    /// `values` for `program`, with the set's functions.
    #[doc(hidden)]
    #[inline]
    pub fn bind<'a, K: AsRef<str>, V: Into<Value<'a>>>(
        &self,
        program: &'a Program,
        values: impl IntoIterator<Item = (K, V)>,
    ) -> Result<Arguments<'a>, Error> {
        let mut arguments = program.bind(values, self.extra)?;
        arguments.functions = self.functions;
        Ok(arguments)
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
        Ok(Info::new(self.entry(id.as_ref())?, self.variant()?))
    }

    /// Renders the prompt `id`. One error lists every missing, unknown and mistyped value.
    pub fn render<'a, K: AsRef<str>, V: Into<Value<'a>>>(
        &self,
        id: impl AsRef<str>,
        values: impl IntoIterator<Item = (K, V)>,
    ) -> Result<String, Error> {
        let program = self.entry(id.as_ref())?.program();
        program.render(self.variant()?, &self.bind(program, values)?)
    }

    /// Renders the prompt `id` as chat messages.
    pub fn messages<'a, K: AsRef<str>, V: Into<Value<'a>>>(
        &self,
        id: impl AsRef<str>,
        values: impl IntoIterator<Item = (K, V)>,
    ) -> Result<Vec<Message>, Error> {
        let program = self.entry(id.as_ref())?.program();
        program.messages(self.variant()?, &self.bind(program, values)?)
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
        program.render(self.variant()?, &self.clone().ignore_extra().bind(program, values)?)
    }

    #[doc(hidden)]
    pub fn programs(&self) -> impl Iterator<Item = &'static Program> + use<> {
        self.entries.iter().map(|entry| entry.program())
    }

    #[doc(hidden)]
    pub fn edition_names(&self) -> &'static [&'static str] {
        self.set.editions
    }

    #[doc(hidden)]
    pub fn owns(&self, entry: &Entry) -> bool {
        std::ptr::eq(self.set, entry.set)
    }

    #[doc(hidden)]
    #[inline]
    pub fn variant(&self) -> Result<Variant, Error> {
        if self.edition.is_none() && self.model.is_none() {
            return Ok(Variant::default());
        }
        Variant::named(self.edition.as_deref(), self.model.as_deref(), self.set.editions, self.set.models)
    }

    fn index(&self, id: &str) -> Result<usize, usize> {
        self.entries.binary_search_by(|entry| {
            // Most ids differ in their first byte, which spares a call to `memcmp`.
            entry.id.bytes().next().cmp(&id.bytes().next()).then_with(|| entry.id.cmp(id))
        })
    }

    #[doc(hidden)]
    pub fn entry(&self, id: &str) -> Result<&'static Entry, Error> {
        let index = self
            .index(id)
            .or_else(|_| position(ErrorKind::UnknownPrompt, id, &self.ids().collect::<Vec<_>>()))?;
        Ok(self.entries[index])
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
