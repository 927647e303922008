//! What a prompt's files say about its requests.

use std::borrow::Cow;
use std::sync::Arc;

use prompt_core::Api;
use prompt_provider::{SchemaMode, Settings};

use crate::compiled::Compiled;

#[derive(Clone, Debug, Default)]
pub struct Setup {
    pub(crate) settings: Settings,
    pub(crate) schema: Option<Arc<Compiled>>,
    /// All the tools of the set, and then those that were added at run time.
    pub(crate) tools: Vec<Tool>,
}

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

    #[must_use]
    pub fn described_by(self, prompt: impl Into<Cow<'static, str>>) -> Self {
        Self { prompt: Some(prompt.into()), ..self }
    }
}

impl Setup {
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    pub fn new(schema: Option<Arc<Compiled>>, tools: Vec<Tool>) -> Self {
        Self { settings: Settings::default(), schema, tools }
    }

    #[must_use]
    pub fn sampling(
        mut self,
        model: Option<&str>,
        max_tokens: Option<u32>,
        temperature: Option<f64>,
        top_p: Option<f64>,
    ) -> Self {
        self.settings =
            Settings { model: model.map(str::to_owned), max_tokens, temperature, top_p, ..self.settings };
        self
    }

    #[must_use]
    pub fn budget(mut self, max_input_tokens: Option<u32>, tokenizer: Option<&str>) -> Self {
        self.settings =
            Settings { max_input_tokens, tokenizer: tokenizer.map(str::to_owned), ..self.settings };
        self
    }

    #[must_use]
    pub fn lists(mut self, stop: &[&str], tools: &[&str]) -> Self {
        self.settings = Settings { stop: texts(stop), tools: texts(tools), ..self.settings };
        self
    }

    #[must_use]
    pub fn steering(
        mut self,
        reasoning: Option<&str>,
        tool_choice: Option<&str>,
        seed: Option<i64>,
        schema: SchemaMode,
        extra: &[(Api, &str)],
    ) -> Self {
        let (reasoning, tool_choice) = (reasoning.map(str::to_owned), tool_choice.map(str::to_owned));
        let extra = extra.iter().map(|(api, json)| (*api, (*json).to_owned())).collect();
        self.settings = Settings { reasoning, tool_choice, seed, schema, extra, ..self.settings };
        self
    }
}

pub(crate) fn texts(all: impl IntoIterator<Item: AsRef<str>>) -> Vec<String> {
    all.into_iter().map(|text| text.as_ref().to_owned()).collect()
}
