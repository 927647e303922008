//! A request's settings, and the values that each API refuses.

use prompt_core::{Api, Role};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub model: Option<String>,
    pub max_tokens: Option<u32>,
    pub temperature: Option<f64>,
    pub top_p: Option<f64>,
    pub stop: Vec<String>,
    /// The names of the tools on offer.
    pub tools: Vec<String>,
}

/// Whether every API takes `name` for a tool.
pub fn is_tool_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic())
        && name.len() <= 64
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
}

/// Why `api` would refuse media in a message of this `role`.
pub fn check_media_role(api: Api, role: Role) -> Result<(), String> {
    match (api, role) {
        (_, Role::User) | (Api::Anthropic, Role::Tool) | (Api::Gemini, Role::Assistant) => Ok(()),
        _ => Err(format!("a message from the {role} cannot have media; move it to a `user` message")),
    }
}

impl Settings {
    /// Why `api` would refuse these. One that is missing is no fault yet, since it can still be set.
    pub fn check(&self, api: Api) -> Result<(), String> {
        let hottest = if api == Api::Anthropic { 1.0 } else { 2.0 };
        for (name, value, most) in [("temperature", self.temperature, hottest), ("top_p", self.top_p, 1.0)] {
            if let Some(value) = value.filter(|value| !(0.0..=most).contains(value)) {
                return Err(format!("`{name}` is {value}, and must be from 0 to {most}"));
            }
        }
        let fewest_tokens = if api == Api::OpenAiResponses { 16 } else { 1 };
        if self.max_tokens.is_some_and(|count| count < fewest_tokens) {
            return Err(format!("`max_tokens` must be at least {fewest_tokens}"));
        }
        let most_stops = match api {
            Api::OpenAiResponses if !self.stop.is_empty() => {
                return Err("it has no `stop`; remove that setting".to_owned());
            }
            Api::OpenAi => 4,
            Api::Gemini => 5,
            _ => usize::MAX,
        };
        if self.stop.len() > most_stops {
            return Err(format!("`stop` has {} texts, and may have {most_stops}", self.stop.len()));
        }
        if api == Api::Anthropic && self.stop.iter().any(|text| text.trim().is_empty()) {
            return Err("a text in `stop` is blank; remove it".to_owned());
        }
        Ok(())
    }
}
