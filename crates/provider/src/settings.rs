//! A request's settings, which mean the same for every API.

use prompt_core::codec::{Codec, Reader};
use prompt_core::{Api, Value};

/// What `[request]`, a prompt's `request` and a request's methods have set.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Settings {
    /// The provider's name for the model.
    pub model: Option<String>,
    /// The most tokens that the reply may have.
    pub max_tokens: Option<u32>,
    /// The most tokens that are sent.
    pub max_input_tokens: Option<u32>,
    /// The id of the prompt that summarises history which no longer fits.
    pub summary: Option<String>,
    /// The set's tokenizer, unless it is the default one.
    pub tokenizer: Option<String>,
    /// The temperature for sampling.
    pub temperature: Option<f64>,
    /// The share of probability that is sampled from.
    pub top_p: Option<f64>,
    /// The texts at which the model stops.
    pub stop: Vec<String>,
    /// The names of the tools on offer.
    pub tools: Vec<String>,
    /// How hard the model thinks, in the API's own word.
    pub reasoning: Option<String>,
    /// `auto`, `none`, `required`, or a tool's name.
    pub tool_choice: Option<String>,
    /// The seed for sampling.
    pub seed: Option<i64>,
    /// How the reply's type is asked for.
    pub schema: SchemaMode,
    /// JSON objects to merge into an API's body, in order.
    pub extra: Vec<(Api, String)>,
}

/// How a request asks for its reply's type. The reply is checked against that type in every mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum SchemaMode {
    /// The schema is sent, for the server to enforce.
    #[default]
    Strict,
    /// The request asks only for JSON.
    Json,
    /// The request asks for no format.
    None,
}

impl SchemaMode {
    /// Each mode, with the name that `schema` takes for it.
    pub const NAMED: [(&str, Self); 3] =
        [("strict", Self::Strict), ("json", Self::Json), ("none", Self::None)];
}

/// Writes all that treats every setting alike. A setting that is not listed in the call below stops the build.
macro_rules! for_each_setting {
    ($($name:ident),*) => {
        impl Settings {
            /// The name and the value of each setting that is set.
            pub fn entries(&self) -> Vec<(&'static str, Value<'_>)> {
                let usual = Self::default();
                [$((self.$name != usual.$name).then(|| (stringify!($name), self.$name.shown()))),*].into_iter().flatten().collect()
            }

            /// The names of the settings that are not the same in `other`.
            pub fn differences(&self, other: &Self) -> Vec<&'static str> {
                [$((self.$name != other.$name).then_some(stringify!($name))),*].into_iter().flatten().collect()
            }
        }

        impl Codec for Settings {
            fn write(&self, out: &mut String) {
                $(self.$name.write(out);)*
            }
            fn read(input: &mut Reader<'_>) -> Option<Self> {
                Some(Self { $($name: Codec::read(input)?),* })
            }
        }
    };
}

for_each_setting!(
    model,
    max_tokens,
    max_input_tokens,
    tokenizer,
    temperature,
    top_p,
    stop,
    reasoning,
    tool_choice,
    seed,
    schema,
    extra,
    tools,
    summary
);

/// A setting's value, as a diff or a fingerprint has it.
trait Shown {
    fn shown(&self) -> Value<'_>;
}

impl<T: Clone + Into<Value<'static>>> Shown for Option<T> {
    fn shown(&self) -> Value<'_> {
        self.clone().map_or(Value::None, Into::into)
    }
}

impl Shown for Vec<String> {
    fn shown(&self) -> Value<'_> {
        self.iter().collect()
    }
}

impl Shown for SchemaMode {
    fn shown(&self) -> Value<'_> {
        Self::NAMED.iter().find(|(_, mode)| mode == self).map(|(name, _)| *name).into()
    }
}

impl Shown for Vec<(Api, String)> {
    fn shown(&self) -> Value<'_> {
        self.iter().map(|(api, json)| Value::from([api.as_str(), json.as_str()])).collect()
    }
}

impl Codec for SchemaMode {
    fn write(&self, out: &mut String) {
        (*self as usize).write(out);
    }
    fn read(input: &mut Reader<'_>) -> Option<Self> {
        let position = usize::read(input)?;
        Self::NAMED.into_iter().map(|(_, mode)| mode).find(|mode| *mode as usize == position)
    }
}

impl Settings {
    /// The tool that `tool_choice` names, if it names one.
    pub fn chosen_tool(&self) -> Option<&str> {
        self.tool_choice.as_deref().filter(|choice| !["auto", "none", "required"].contains(choice))
    }
}
