//! `[request]`, and a prompt's `request` over it.

use prompt_core::Api;
use prompt_provider::{SchemaMode, Settings};

use super::Tool;
use crate::diagnostics::Help;
use crate::formats::{Data, Reader};
use crate::source::Span;

pub(crate) const KEYS: [&str; 14] = [
    "model",
    "max_input_tokens",
    "summary",
    "max_tokens",
    "temperature",
    "top_p",
    "stop",
    "tools",
    "tool_choice",
    "reasoning",
    "seed",
    "schema",
    "extra",
    "apis",
];

#[derive(Clone, Debug, Default)]
pub(crate) struct RequestOptions {
    pub settings: Settings,
    /// The APIs to check against.
    pub apis: Vec<Api>,
    /// The last table that was read.
    pub span: Option<Span>,
    /// Where `max_input_tokens` is set.
    pub budget: Option<Span>,
    /// Where `summary` is set.
    pub summary: Option<Span>,
}

impl RequestOptions {
    /// These options, with those under `request` in `outer` over them.
    pub fn under(&self, reader: &mut Reader<'_>, outer: &Data, tools: &[Tool]) -> Self {
        let mut options = self.clone();
        let Some(entry) =
            outer.entry("request").filter(|entry| reader.map(&entry.value, "request").is_some())
        else {
            return options;
        };
        let (data, settings) = (&entry.value, &mut options.settings);
        reader.only_keys(data, &KEYS, "setting");
        options.span = Some(entry.key_span);
        settings.model = reader.text_at(data, "model").map(str::to_owned).or(settings.model.take());
        for (key, setting) in
            [("max_tokens", &mut settings.max_tokens), ("max_input_tokens", &mut settings.max_input_tokens)]
        {
            if let Some((count, span)) = reader.count_at(data, key) {
                *setting = u32::try_from(count)
                    .map_err(|_| reader.raise(span, format!("`{key}` is too large"), "write it like `4000`"))
                    .ok();
            }
        }
        options.budget = data.get("max_input_tokens").map(|budget| budget.span).or(options.budget);
        settings.summary = reader.text_at(data, "summary").map(str::to_owned).or(settings.summary.take());
        options.summary = data.get("summary").map(|id| id.span).or(options.summary);
        settings.temperature = number(reader, data, "temperature").or(settings.temperature);
        settings.top_p = number(reader, data, "top_p").or(settings.top_p);
        if let Some(stop) = data.get("stop") {
            settings.stop = reader.texts(stop, "stop").into_iter().map(|(text, _)| text.to_owned()).collect();
        }
        if let Some(offered) = data.get("tools") {
            let known: Vec<&str> = tools.iter().map(|tool| tool.name.as_str()).collect();
            settings.tools =
                chosen(reader, offered, "tool", &known).into_iter().map(|at| known[at].to_owned()).collect();
        }
        read_steering(reader, data, settings, tools);
        if let Some(apis) = data.get("apis") {
            let known: Vec<&str> = Api::ALL.iter().map(|api| api.as_str()).collect();
            options.apis = chosen(reader, apis, "API", &known).into_iter().map(|at| Api::ALL[at]).collect();
        }
        options
    }
}

fn read_steering(reader: &mut Reader<'_>, data: &Data, settings: &mut Settings, tools: &[Tool]) {
    settings.reasoning = reader.text_at(data, "reasoning").map(str::to_owned).or(settings.reasoning.take());
    if let Some(choice) = data.get("tool_choice") {
        // Any other name may be that of a tool that is added at run time.
        let known =
            ["auto", "none", "required"].into_iter().chain(tools.iter().map(|tool| tool.name.as_str()));
        let name = reader.text(choice, "tool_choice").unwrap_or_default();
        if let Some(near) = prompt_core::names::closest_within(name, known, 1).filter(|near| *near != name) {
            reader.raise(choice.span, format!("unknown tool `{name}`"), Help::near(name, near));
        }
        settings.tool_choice = Some(name.to_owned());
    }
    if let Some(seed) = data.get("seed") {
        settings.seed = seed.text().and_then(|text| text.parse().ok());
        if settings.seed.is_none() {
            reader.raise(seed.span, "`seed` must be a whole number", "write it like `7`");
        }
    }
    if let Some(mode) = data.get("schema").filter(|mode| reader.text(mode, "schema").is_some()) {
        let found = chosen(reader, mode, "schema mode", &SchemaMode::NAMED.map(|(name, _)| name));
        settings.schema = found.first().map_or(settings.schema, |at| SchemaMode::NAMED[*at].1);
    }
    for entry in reader.map_at(data, "extra") {
        let names = Api::ALL.iter().map(|api| api.as_str());
        match entry.key.parse() {
            Ok(api) => settings
                .extra
                .extend(reader.map(&entry.value, &entry.key).map(|_| (api, entry.value.typed().to_json()))),
            Err(_) => reader.raise(
                entry.key_span,
                format!("unknown API `{}`", entry.key),
                Help::hint(&entry.key, names),
            ),
        }
    }
}

fn number(reader: &mut Reader<'_>, map: &Data, key: &str) -> Option<f64> {
    let data = map.get(key)?;
    let number =
        data.text().and_then(|text| text.parse().ok()).filter(|number: &f64| (0.0..=2.0).contains(number));
    if number.is_none() {
        reader.raise(data.span, format!("`{key}` must be a number from 0 to 2"), "write it like `0.2`");
    }
    number
}

/// The position in `known` of each name in `list`, once.
fn chosen(reader: &mut Reader<'_>, list: &Data, what: &str, known: &[&str]) -> Vec<usize> {
    let mut positions = Vec::new();
    for (name, span) in reader.texts(list, what) {
        match known.iter().position(|each| *each == name) {
            Some(at) => positions.extend((!positions.contains(&at)).then_some(at)),
            None if known.is_empty() => reader.raise(
                span,
                format!("unknown {what} `{name}`"),
                format!("add `[tools.{name}]` to prompts.toml"),
            ),
            None => reader.raise(
                span,
                format!("unknown {what} `{name}`"),
                Help::hint(name, known.iter().copied()),
            ),
        }
    }
    positions
}
