//! A request, made ready for an API's encoder.

use std::borrow::Cow;

use prompt_core::{Api, Message, Role, Value, names};
use prompt_provider::{SchemaMode, body, is_tool_name};
use prompt_reply::Stop;
use prompt_reply::untyped::{Compiled, json_parser};
use prompt_schema::{Dialect, Schema};

use crate::data::Origin;
use crate::{Post, RequestData, RequestError, Server, Tool};

const IN_FIXED_PLACES: [&str; 13] = [
    "model",
    "max_tokens",
    "temperature",
    "top_p",
    "stop",
    "reasoning",
    "tool_choice",
    "seed",
    "schema",
    "extra",
    "tools",
    "max_input_tokens",
    "tokenizer",
];

pub(crate) fn dialect_of(api: Api) -> &'static Dialect {
    &prompt_provider::limits(api).dialect
}

impl RequestData {
    pub(crate) fn body(&self, api: Api) -> Result<String, RequestError> {
        Ok(self.fitted(api)?.0.write(api).map_err(|cause| RequestError::refused_by(api, cause))?.json)
    }

    pub(crate) fn post(&self, api: Api) -> Result<Post, RequestError> {
        let (fitted, dropped) = self.fitted(api)?;
        let body = fitted.write(api).map_err(|cause| RequestError::refused_by(api, cause))?;
        Ok(Post {
            api,
            body: body.json,
            safe_default: body.safe_default,
            request: fitted.into_owned(),
            dropped,
            server: Server::Unknown,
            is_streamed: false,
            is_recorded: false,
        })
    }

    /// A hash of all but the values and the history: the prompt's fingerprint, the settings, the tools and the schema.
    pub fn fingerprint(&self) -> String {
        let settings = &self.setup.settings;
        let tool = |tool: &&Tool| {
            Value::from([
                tool.name.to_string().into(),
                tool.description.to_string().into(),
                tool.schema.json.clone(),
            ])
        };
        let extra = settings.extra.iter().map(|(api, json)| Value::from([api.as_str(), json.as_str()]));
        let parts: [Value<'_>; 14] = [
            self.text_fingerprint.as_str().into(),
            settings.model.as_deref().into(),
            settings.max_tokens.into(),
            settings.temperature.into(),
            settings.top_p.into(),
            settings.stop.iter().collect(),
            settings.reasoning.as_deref().into(),
            settings.tool_choice.as_deref().into(),
            settings.seed.into(),
            SchemaMode::NAMED.iter().find(|(_, mode)| *mode == settings.schema).map(|(name, _)| *name).into(),
            extra.collect(),
            self.marks_openai_cache.into(),
            self.offered().unwrap_or_default().iter().map(tool).collect(),
            self.setup.schema.as_ref().map(|compiled| compiled.json.clone()).into(),
        ];
        // Fingerprints are stored, so the settings above keep their places. Any other follows if it is set.
        let is_later = |(name, _): &(&str, Value<'_>)| !IN_FIXED_PLACES.contains(name);
        let others = settings
            .entries()
            .into_iter()
            .filter(is_later)
            .map(|(name, value)| Value::from([name.into(), value]));
        let summary = self.summariser.as_ref().map(|summary| summary.fingerprint().into());
        let later = settings.max_input_tokens.map(Value::from).into_iter().chain(others).chain(summary);
        hmac_sha256::Hash::hash(parts.into_iter().chain(later).collect::<Value<'_>>().to_json().as_bytes())
            [..8]
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect()
    }

    /// The schema that the server is asked to enforce.
    pub(crate) fn sent_schema(&self) -> Option<&Compiled> {
        self.setup.schema.as_deref().filter(|_| self.setup.settings.schema == SchemaMode::Strict)
    }

    pub(crate) fn offered(&self) -> Result<Vec<&Tool>, String> {
        let mut offered: Vec<&Tool> = Vec::new();
        for name in &self.setup.settings.tools {
            let mut named = self.setup.tools.iter().filter(|tool| tool.name == *name);
            let known = self.setup.tools.iter().map(|tool| &*tool.name);
            let tool = named
                .next()
                .ok_or_else(|| format!("there is no tool `{name}`; {}", names::hint(name, known)))?;
            if named.next().is_some() {
                return Err(format!("two tools are called `{name}`; rename one of them"));
            }
            offered.extend(offered.iter().all(|other| other.name != *name).then_some(tool));
        }
        Ok(offered)
    }

    fn write(&self, api: Api) -> Result<body::Body, String> {
        // Only the prompt's own messages may be left out for being empty, and a model's that has nothing to add to a result.
        let is_empty_history = |at: &usize| {
            let message = &self.messages[*at];
            let follows_result =
                at.checked_sub(1).is_some_and(|before| self.messages[before].role == Role::Tool);
            let is_the_models =
                message.author.is_some() || (message.role == Role::Assistant && follows_result);
            // A conversation cannot be edited, so once the user has said more, an earlier blank is passed over.
            let is_spoken = |(message, origin): (&Message, &Origin)| {
                message.is_from_user() && !message.is_empty() && !origin.is_prompt()
            };
            let is_passed =
                || message.is_from_user() && self.messages.iter().zip(&self.origins).skip(*at).any(is_spoken);
            matches!(self.origins[*at], Origin::History)
                && message.is_empty()
                && !is_the_models
                && !is_passed()
        };
        if let Some(at) = (0..self.messages.len()).find(is_empty_history) {
            let number = at + 1;
            return Err(format!(
                "message {number} of the whole request comes from the history, and has no content; give it some, or remove it"
            ));
        }
        let mut messages = with_valid_arguments(&self.messages);
        let reply = self
            .sent_schema()
            .map(|compiled| compiled.subset(api, dialect_of))
            .transpose()
            .map_err(|cause| format!("in the reply, {cause}"))?;
        if let Some((compiled, sent)) = self.sent_schema().zip(reply).filter(|(_, sent)| sent.is_reshaped) {
            replace_format(&mut messages, &compiled.schema.format(), &Schema::read(&sent.json).format());
        }
        let tools = self.offered()?.into_iter().map(|tool| declared(tool, api)).collect::<Result<_, _>>()?;
        let request = body::Request {
            id: &self.id,
            messages,
            settings: &self.setup.settings,
            reply,
            tools,
            marks_cache: self.marks_openai_cache,
        };
        body::write(api, request)
    }
}

fn declared(tool: &Tool, api: Api) -> Result<body::Tool<'_>, String> {
    let Tool { name, description, schema, .. } = tool;
    if !is_tool_name(name) {
        return Err(format!("{name:?} cannot name a tool; use up to 64 ASCII letters, digits, `_` and `-`"));
    }
    if let Some(prompt) = tool.prompt.as_ref().filter(|_| description.is_empty()) {
        return Err(format!(
            "the prompt `{prompt}` describes the tool `{name}`, and needs its values; offer the tool with `Request::tool`"
        ));
    }
    // Someone else's schema is sent as it is. Strict mode would close its objects, and so change its meaning.
    let strict = schema.subset(api, dialect_of).ok().filter(|_| !tool.is_from_run_time);
    if strict.is_none() && schema.json.get("type").and_then(Value::as_str) != Some("object") {
        return Err(format!("the schema of the tool `{name}` must have `\"type\": \"object\"`"));
    }
    Ok(body::Tool { name, description, schema: &schema.json, strict })
}

/// Repairs the arguments of earlier calls, where they are not JSON and have one reading.
fn with_valid_arguments(messages: &[Message]) -> Cow<'_, [Message]> {
    let mut mended = Cow::Borrowed(messages);
    for (at, message) in messages.iter().enumerate() {
        for (number, call) in
            message.tool_calls.iter().enumerate().filter(|(_, call)| !body::is_object(&call.arguments))
        {
            let any_object = Compiled::new(&Value::map([("type", "object")]));
            if let Ok(json) = json_parser(any_object).parse(&call.arguments, Stop::Unknown) {
                mended.to_mut()[at].tool_calls[number].arguments =
                    Value::from_json(&json).map_or(json, |json| json.to_json());
            }
        }
    }
    mended
}

/// Makes `REPLY_FORMAT` describe the schema that is sent, where that has another form than the type.
fn replace_format(messages: &mut Cow<'_, [Message]>, format: &str, sent: &str) {
    for at in 0..messages.len() {
        let starts: Vec<usize> = messages[at].content.match_indices(format).map(|(start, _)| start).collect();
        if starts.is_empty() || messages[at].role == Role::Assistant {
            continue;
        }
        let message = &mut messages.to_mut()[at];
        message.content = message.content.replace(format, sent);
        for offset in
            message.cache_points.iter_mut().chain(message.media.iter_mut().map(|each| &mut each.offset))
        {
            let before = starts.iter().filter(|start| **start + format.len() <= *offset).count();
            *offset = *offset + before * sent.len() - before * format.len();
        }
    }
}
