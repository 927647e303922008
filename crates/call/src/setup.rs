//! What a prompt's files say about its requests.

use std::borrow::Cow;
use std::sync::Arc;

use prompt_core::catalog::embedded::{self, Entry, Memo, OwnSchema, Set, decoded};
use prompt_provider::Settings;
use prompt_reply::untyped::Compiled;

/// All of a request that does not depend on the prompt's values.
#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub(crate) settings: Settings,
    pub(crate) schema: Option<Arc<Compiled>>,
    /// All the tools of the set, and then those that were added at run time.
    pub(crate) tools: Vec<Tool>,
}

/// A tool that a request may offer.
#[derive(Clone, Debug)]
pub struct Tool {
    pub(crate) name: Cow<'static, str>,
    /// Empty until the prompt that describes it has been given its values.
    pub(crate) description: Cow<'static, str>,
    pub(crate) schema: Arc<Compiled>,
    /// The id of the prompt that describes it.
    pub(crate) prompt: Option<Cow<'static, str>>,
    pub(crate) is_from_run_time: bool,
}

impl Tool {
    /// `schema` is that of its arguments.
    pub fn new(
        name: impl Into<Cow<'static, str>>,
        description: impl Into<Cow<'static, str>>,
        schema: Arc<Compiled>,
    ) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
            schema,
            prompt: None,
            is_from_run_time: false,
        }
    }
}

impl Setup {
    /// `schema` is that of the reply. `settings` say which of `tools` are on offer.
    pub fn new(settings: Settings, schema: Option<Arc<Compiled>>, tools: Vec<Tool>) -> Self {
        Self { settings, schema, tools }
    }

    /// That of a prompt that is built into the program.
    pub(crate) fn of(entry: &'static Entry) -> Self {
        static KNOWN: Memo<Setup> = Memo::new();
        let read = || {
            let program = entry.program();
            let settings =
                if program.settings.is_empty() { Settings::default() } else { decoded(&program.settings) };
            let schema = schema_of(program.output_schema.as_deref(), entry.set.own_replies, entry.id);
            Self { settings, schema, tools: tools_of(entry.set).to_vec() }
        };
        KNOWN.get(entry, read).clone()
    }
}

fn tools_of(set: &'static Set) -> &'static [Tool] {
    static DECLARED: Memo<Vec<embedded::Tool>> = Memo::new();
    static COMPILED: Memo<Vec<Tool>> = Memo::new();
    let compile = |tool: &'static embedded::Tool| {
        let schema = schema_of(tool.schema.as_deref(), set.own_arguments, &tool.name)?;
        Some(Tool {
            prompt: tool.prompt.as_deref().map(Cow::Borrowed),
            ..Tool::new(&tool.name, &tool.description, schema)
        })
    };
    COMPILED.get(set, || DECLARED.get(set, || decoded(set.tools)).iter().filter_map(compile).collect())
}

/// The schema that the compiler has `written`, or else that of the user's own type for `name`.
fn schema_of(written: Option<&str>, own: &[(&str, OwnSchema)], name: &str) -> Option<Arc<Compiled>> {
    let of_own_type = || own.iter().find(|(known, _)| *known == name).map(|(_, schema)| schema());
    written.map(str::to_owned).or_else(of_own_type).map(|json| Compiled::from_text(&json))
}
