//! What an API refuses, as data, and the checks that read it.

use prompt_core::Role;
use prompt_schema::{Dialect, Subset};

use crate::{SchemaMode, Settings};

#[derive(Debug)]
pub struct Limits {
    pub dialect: Dialect,
    pub needs_model_in_body: bool,
    pub needs_max_tokens: bool,
    pub fewest_tokens: u32,
    pub hottest: f64,
    pub most_stops: usize,
    pub takes_blank_stop: bool,
    pub has_seed: bool,
    pub has_json_mode: bool,
    pub most_tools: usize,
    /// These three count over all the strict schemas of a request.
    pub most_strict_tools: usize,
    pub most_optional_fields: usize,
    pub most_unions: usize,
    pub call_ids: CallIds,
    /// Without it, a typed reply is asked for as JSON, and its format is sent as text.
    pub takes_schema: bool,
    pub schema_beside_tools: SchemaBesideTools,
    pub forces_calls_while_reasoning: bool,
    pub takes_user_after_results: bool,
    /// Whether the system messages stand apart, and the others must start with the user's.
    pub needs_user_first: bool,
    pub needs_result_names: bool,
    pub takes_schema_after_assistant: bool,
    /// Whether cache points are sent unasked.
    pub marks_cache: bool,
    pub media_roles: &'static [Role],
    /// The types of media that it takes, or with none, any but `refused_media`.
    pub media_types: &'static [&'static str],
    pub refused_media: &'static [&'static str],
    pub needs_media_type: bool,
    pub takes_pdf_url: bool,
    /// Which of its models refuse `temperature` and `top_p`.
    pub models_without_sampling: Option<&'static str>,
    /// Which of them refuse tools together with a reply's schema.
    pub models_without_tools_and_schema: Option<&'static str>,
}

/// Which ids of tool calls an API takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallIds {
    /// Any of up to this many bytes.
    UpTo(usize),
    /// Letters, digits, `_` and `-`.
    Plain,
    /// Exactly nine letters or digits.
    NineCharacters,
    /// Only those that it gave itself. Other calls are sent with none.
    ItsOwn,
}

impl CallIds {
    pub fn takes(self, id: &str) -> bool {
        match self {
            _ if id.is_empty() => false,
            Self::UpTo(most) => id.len() <= most,
            Self::Plain => is_plain(id),
            Self::NineCharacters => id.len() == 9 && id.bytes().all(|byte| byte.is_ascii_alphanumeric()),
            Self::ItsOwn => true,
        }
    }

    /// An id that the API takes, for the call with this number.
    pub fn numbered(self, number: usize) -> String {
        if self == Self::NineCharacters { format!("c{number:08}") } else { format!("call_{number}") }
    }
}

/// What an API does with a request that has both tools and a format for the reply.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SchemaBesideTools {
    Works,
    /// The model cannot call the tools, and nothing says so.
    HidesTools,
    Refused,
}

/// Whether every API takes `name` for a tool.
pub fn is_tool_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_') && name.len() <= 64 && is_plain(name)
}

fn is_plain(name: &str) -> bool {
    name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

impl Limits {
    /// Why the API would refuse `settings`. One that is missing is no fault yet, since it can still be set.
    pub fn check(&self, settings: &Settings) -> Result<(), String> {
        for (name, value, most) in
            [("temperature", settings.temperature, self.hottest), ("top_p", settings.top_p, 1.0)]
        {
            if let Some(value) = value.filter(|value| !(0.0..=most).contains(value)) {
                return Err(format!("`{name}` is {value}, and must be from 0 to {most}"));
            }
        }
        if settings.max_tokens.is_some_and(|count| count < self.fewest_tokens) {
            return Err(format!("`max_tokens` must be at least {}", self.fewest_tokens));
        }
        for (name, is_lacking) in [
            ("stop", self.most_stops == 0 && !settings.stop.is_empty()),
            ("seed", !self.has_seed && settings.seed.is_some()),
            ("schema: json", !self.has_json_mode && settings.schema == SchemaMode::Json),
        ] {
            if is_lacking {
                return Err(format!("it has no `{name}`; remove that setting"));
            }
        }
        let is_forced =
            settings.tool_choice.as_deref().is_some_and(|choice| !["auto", "none"].contains(&choice));
        if is_forced && !self.forces_calls_while_reasoning && settings.reasoning.as_deref() != Some("none") {
            return Err(
                "`tool_choice` cannot force a call while the model reasons; set `reasoning` to `none`"
                    .to_owned(),
            );
        }
        if settings.stop.len() > self.most_stops {
            return Err(format!(
                "`stop` has {} texts, and may have {}",
                settings.stop.len(),
                self.most_stops
            ));
        }
        if !self.takes_blank_stop && settings.stop.iter().any(|text| text.trim().is_empty()) {
            return Err("a text in `stop` is blank; remove it".to_owned());
        }
        if settings.tools.len() > self.most_tools {
            return Err(format!(
                "there are {} tools, and may be {}; offer fewer",
                settings.tools.len(),
                self.most_tools
            ));
        }
        Ok(())
    }

    /// What only some of the API's models would refuse.
    pub fn doubts(&self, settings: &Settings, has_schema: bool) -> Vec<String> {
        let has_sampling = settings.temperature.is_some() || settings.top_p.is_some();
        let sampling = self.models_without_sampling.filter(|_| has_sampling);
        let together =
            self.models_without_tools_and_schema.filter(|_| has_schema && !settings.tools.is_empty());
        let sampling = sampling.map(|models| format!("{models} refuse `temperature` and `top_p`"));
        sampling
            .into_iter()
            .chain(together.map(|models| format!("{models} refuse tools together with a reply's schema")))
            .chain(settings.reasoning.as_ref().map(|_| "some models refuse `reasoning`".to_owned()))
            .collect()
    }

    pub fn check_media_role(&self, role: Role) -> Result<(), String> {
        let cause = || match self.media_roles {
            [] => "it takes no images or documents; remove the media".to_owned(),
            _ => format!("a message from the {role} cannot have media; move it to a `user` message"),
        };
        self.media_roles.contains(&role).then_some(()).ok_or_else(cause)
    }

    /// Why the API would refuse these strict schemas in one request.
    pub fn check_together(&self, schemas: &[&Subset]) -> Result<(), String> {
        let optional: usize = schemas.iter().map(|subset| subset.optional_fields).sum();
        let unions: usize = schemas.iter().map(|subset| subset.unions).sum();
        for (count, most, what) in
            [(optional, self.most_optional_fields, "optional fields"), (unions, self.most_unions, "unions")]
        {
            if count > most {
                return Err(format!(
                    "the schema has {count} {what}, and may have {most}; simplify it, or set `schema` to `none`"
                ));
            }
        }
        Ok(())
    }
}
