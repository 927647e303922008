//! Serde for messages. It is written out, since the derive would be a large part of a build with `json`.

use serde_core::de::Error as _;
use serde_core::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value as Json, json};

use super::{Attachment, Echo, Media, Message, Role, ToolCall, ToolResult};

impl Serialize for Media {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Media {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::url)
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let call = |call: &ToolCall| {
            without_empty([
                ("id", json!(call.id)),
                ("name", json!(call.name)),
                ("arguments", json!(call.arguments)),
                ("signature", json!(call.signature)),
            ])
        };
        let result = |result: &ToolResult| json!({ "id": result.id, "name": result.name, "is_error": result.is_error });
        without_empty([
            ("role", json!(self.role.as_str())),
            ("content", json!(self.content)),
            ("cache_points", json!(self.cache_points)),
            (
                "media",
                self.media.iter().map(|each| json!({ "offset": each.offset, "url": each.media })).collect(),
            ),
            ("tool_calls", self.tool_calls.iter().map(call).collect()),
            ("tool_result", self.tool_result.as_ref().map(result).into()),
            (
                "echoes",
                self.echoes
                    .iter()
                    .map(|echo| json!({ "api": echo.api.as_str(), "json": echo.json }))
                    .collect(),
            ),
        ])
        .serialize(serializer)
    }
}

fn without_empty<const N: usize>(entries: [(&str, Json); N]) -> Json {
    entries
        .into_iter()
        .filter(|(_, value)| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()))
        .collect()
}

impl<'de> Deserialize<'de> for Message {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let keys = ["role", "content", "cache_points", "media", "tool_calls", "tool_result", "echoes"];
        Fields::new(Json::deserialize(deserializer)?, &keys).and_then(message).map_err(D::Error::custom)
    }
}

fn message(mut fields: Fields) -> Result<Message, String> {
    let name: String = fields.required("role")?;
    let roles = [Role::System, Role::User, Role::Assistant, Role::Tool];
    let role = roles.into_iter().find(|role| role.as_str() == name);
    let role = role.ok_or_else(|| {
        format!(
            "unknown role `{name}`; {}",
            crate::names::hint(&name, roles.iter().map(|role| role.as_str()))
        )
    })?;
    let given: Option<String> = fields.optional("content")?;
    let (lacks_content, content) = (given.is_none(), given.unwrap_or_default());
    let result = |mut fields: Fields| -> Result<ToolResult, String> {
        Ok(ToolResult {
            id: fields.required("id")?,
            name: fields.optional("name")?.unwrap_or_default(),
            is_error: fields.optional("is_error")?.unwrap_or(false),
        })
    };
    let message = Message {
        role,
        cache_points: fields.optional("cache_points")?.unwrap_or_default(),
        media: fields.list("media", &["offset", "url"], |mut fields| {
            Ok(Attachment {
                offset: fields.optional("offset")?.unwrap_or(content.len()),
                media: fields.required("url")?,
            })
        })?,
        tool_calls: fields.list("tool_calls", &["id", "name", "arguments", "signature"], |mut fields| {
            Ok(ToolCall {
                id: fields.required("id")?,
                name: fields.required("name")?,
                arguments: fields.json_text("arguments")?,
                signature: fields.optional("signature")?,
            })
        })?,
        tool_result: fields
            .optional("tool_result")?
            .map(|json| Fields::new(json, &["id", "name", "is_error"]).and_then(result))
            .transpose()?,
        echoes: fields.list("echoes", &["api", "json"], |mut fields| {
            Ok(Echo {
                api: fields
                    .required::<String>("api")?
                    .parse()
                    .map_err(|cause: crate::Error| cause.to_string())?,
                json: fields.json_text("json")?,
            })
        })?,
        content,
    };
    if lacks_content && message.is_empty() {
        return Err(format!("a message from the {role} has no content; give it some, or remove it"));
    }
    Ok(message)
}

struct Fields(Map<String, Json>);

impl Fields {
    /// An unknown key is refused, since what it holds would not reach the model.
    fn new(json: Json, keys: &[&str]) -> Result<Self, String> {
        let Json::Object(fields) = json else {
            return Err(format!("expected an object with `{}`", keys.join("`, `")));
        };
        match fields.keys().find(|key| !keys.contains(&key.as_str())) {
            Some(key) => {
                Err(format!("unknown key `{key}`; {}", crate::names::hint(key, keys.iter().copied())))
            }
            None => Ok(Self(fields)),
        }
    }

    fn optional<T: for<'de> Deserialize<'de>>(&mut self, key: &str) -> Result<Option<T>, String> {
        serde_json::from_value(self.0.remove(key).unwrap_or_default())
            .map_err(|cause| format!("`{key}`: {cause}"))
    }

    fn required<T: for<'de> Deserialize<'de>>(&mut self, key: &str) -> Result<T, String> {
        self.optional(key)?.ok_or_else(|| format!("`{key}` is missing"))
    }

    /// JSON, given as itself or as text.
    fn json_text(&mut self, key: &str) -> Result<String, String> {
        self.required(key).map(|json: Json| json.as_str().map_or_else(|| json.to_string(), str::to_owned))
    }

    fn list<T>(
        &mut self,
        key: &str,
        keys: &[&str],
        read: impl Fn(Self) -> Result<T, String>,
    ) -> Result<Vec<T>, String> {
        let items: Vec<Json> = self.optional(key)?.unwrap_or_default();
        items
            .into_iter()
            .map(|item| Self::new(item, keys).and_then(&read).map_err(|cause| format!("in `{key}`: {cause}")))
            .collect()
    }
}
