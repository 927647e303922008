//! Conversions between [`Value`] and `serde_json`.

use std::borrow::Cow;

use serde_json::Value as Json;

use crate::{Catalog, Error, ErrorKind, Message, Value};

impl<'a> From<&'a Json> for Value<'a> {
    fn from(json: &'a Json) -> Self {
        match json {
            Json::Null => Self::None,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(number) => match number.as_i128() {
                Some(whole) => Self::Int(whole),
                None => number.as_f64().into(),
            },
            Json::String(text) => Self::Text(Cow::Borrowed(text)),
            Json::Array(items) => items.iter().collect(),
            Json::Object(fields) => Self::map(fields),
        }
    }
}

impl From<&Value<'_>> for Json {
    fn from(value: &Value<'_>) -> Self {
        match value {
            Value::Text(text) => text.as_ref().into(),
            Value::List(items) => items.iter().map(Self::from).collect(),
            Value::Map(fields) => fields.iter().map(|(k, v)| (k.as_ref(), Self::from(v))).collect(),
            // Through text, so that an `f32` keeps the digits that it prints with.
            scalar => serde_json::from_str(&scalar.to_json()).unwrap_or_default(),
        }
    }
}

fn fields(values: &impl serde::Serialize) -> Result<Vec<(Cow<'static, str>, Value<'static>)>, Error> {
    let cause = match super::from_serde(values) {
        Ok(Value::Map(fields)) => return Ok(fields),
        Ok(Value::None) => return Ok(Vec::new()),
        Ok(_) => "they must be a struct or a map".to_owned(),
        Err(cause) => cause.to_string(),
    };
    Err(Error::new(ErrorKind::InvalidValues, format!("cannot read the values: {cause}")))
}

impl Catalog {
    /// Like [`render`](Self::render), with the values as the fields of a serializable struct or map.
    pub fn render_serde(&self, id: impl AsRef<str>, values: &impl serde::Serialize) -> Result<String, Error> {
        self.render(id, fields(values)?)
    }

    /// Like [`messages`](Self::messages), with the values as for [`render_serde`](Self::render_serde).
    pub fn messages_serde(
        &self,
        id: impl AsRef<str>,
        values: &impl serde::Serialize,
    ) -> Result<Vec<Message>, Error> {
        self.messages(id, fields(values)?)
    }
}
