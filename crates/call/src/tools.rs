//! The tools of a request: those that prompts describe, those that are known only at run time, and their calls.

use prompt_core::Value;
use prompt_reply::untyped::{Compiled, unknown_tool, value_parser};
use prompt_reply::{Calls, Error, RepairKind, Stop};
use serde_json::Value as Json;

use crate::{Request, Tool};

/// A tool that is known only at run time. With serde, it reads an entry of an MCP server's list.
#[derive(Clone, Debug, PartialEq, serde::Deserialize)]
pub struct RuntimeTool {
    name: String,
    description: Option<String>,
    #[serde(rename = "inputSchema")]
    schema: Value<'static>,
}

impl RuntimeTool {
    /// `schema` is the JSON Schema of its arguments.
    pub fn new(name: impl Into<String>, description: impl Into<String>, schema: &Json) -> Self {
        Self {
            name: name.into(),
            description: Some(description.into()),
            schema: Value::from(schema).into_static(),
        }
    }
}

/// A call of one of the set's tools, or of one that was added at run time.
#[derive(Clone, Debug, PartialEq)]
pub enum AnyCall<C> {
    /// One of the set's.
    Typed(C),
    /// A [`RuntimeTool`].
    Runtime {
        /// The tool's name.
        name: String,
        /// Its arguments, which fit its schema.
        arguments: Json,
    },
}

impl<C: Calls> Calls for AnyCall<C> {
    fn parse(name: &str, arguments: &str) -> Result<Self, Error> {
        C::parse(name, arguments).map(Self::Typed)
    }

    fn __from_json(name: &str, arguments: Json) -> Option<Self> {
        Some(Self::Runtime { name: name.to_owned(), arguments })
    }
}

/// A prompt that describes a tool. The struct of each prompt that `[tools]` names is one.
pub trait ToolPrompt {
    /// The prompt's id, and its text.
    #[doc(hidden)]
    fn __describe(&self) -> (&'static str, String);
}

impl<D: ToolPrompt + ?Sized> ToolPrompt for &D {
    fn __describe(&self) -> (&'static str, String) {
        D::__describe(self)
    }
}

impl<T, P, C> Request<T, P, C> {
    /// Offers the tool that `prompt` describes, with the prompt's text as its description.
    pub fn tool(mut self, prompt: impl ToolPrompt) -> Self {
        let (id, description) = prompt.__describe();
        let (offered, tools) = (&mut self.data.setup.settings.tools, self.data.setup.tools.iter_mut());
        let mut is_known = false;
        for tool in tools.filter(|tool| tool.prompt.as_deref() == Some(id)) {
            (tool.description, is_known) = (description.clone().into(), true);
            offered.extend(offered.iter().all(|name| *name != tool.name).then(|| tool.name.to_string()));
        }
        // It is from another set, so `body` will say that there is no such tool.
        offered.extend((!is_known).then(|| id.to_owned()));
        self
    }

    /// Also offers `tools`. Their calls come back as [`AnyCall::Runtime`].
    pub fn runtime_tools(
        mut self,
        tools: impl IntoIterator<Item = RuntimeTool>,
    ) -> Request<T, P, AnyCall<C>> {
        for RuntimeTool { name, description, schema } in tools {
            self.data.setup.settings.tools.push(name.clone());
            let tool = Tool::new(name, description.unwrap_or_default(), Compiled::new(&schema));
            self.data.setup.tools.push(Tool { is_from_run_time: true, ..tool });
        }
        self.with_calls()
    }

    /// Reads a call, which must be of a tool that this request offers.
    pub fn parse_call(&self, name: &str, arguments: &str) -> Result<C, Error>
    where
        C: Calls,
    {
        let offered: Vec<&str> = self.data.setup.settings.tools.iter().map(String::as_str).collect();
        if !offered.contains(&name) {
            return Err(unknown_tool(name, &offered));
        }
        match self
            .data
            .setup
            .tools
            .iter()
            .find(|tool| tool.name == name && (tool.is_from_run_time || self.is_untyped))
        {
            Some(tool) => {
                C::__from_json(name, checked(tool, arguments)?).map_or_else(|| C::parse(name, arguments), Ok)
            }
            None => C::parse(name, arguments),
        }
    }
}

fn checked(tool: &Tool, arguments: &str) -> Result<Json, Error> {
    let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
    let parsed = value_parser(Some(tool.schema.clone())).parse_with_repairs(arguments, Stop::Unknown)?;
    // The parser drops a key that the schema does not list. Someone else's open schema still takes it.
    let is_open =
        tool.is_from_run_time && tool.schema.json.get("additionalProperties") != Some(&Value::Bool(false));
    let is_as_given = is_open && parsed.repairs.iter().all(|repair| repair.kind == RepairKind::UnknownKey);
    Ok(serde_json::from_str(arguments).ok().filter(|_| is_as_given).unwrap_or(parsed.value))
}
