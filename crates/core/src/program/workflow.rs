//! The compiled form of workflows and driver prompts.

use crate::Value;

/// The tool whose call hands the client its driver prompt.
pub const DRIVER_TOOL: &str = "think.driver_prompt";

/// The driver that serves when none is named: `stable`, or else the last of `versions`.
pub fn default_driver<'v>(versions: impl Iterator<Item = &'v str>) -> &'v str {
    const STABLE: &str = "stable";
    versions.reduce(|chosen, next| if chosen == STABLE { chosen } else { next }).unwrap_or(STABLE)
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Library {
    pub workflows: Vec<Workflow>,
    pub drivers: Vec<Driver>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Driver {
    pub version: String,
    pub hash: String,
    pub text: String,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workflow {
    pub id: String,
    pub name: String,
    pub description: Option<String>,
    pub version: Option<String>,
    pub driver_version: Option<String>,
    pub source: String,
    pub fingerprint: String,
    pub params: Vec<Param>,
    /// In the order in which they run.
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Param {
    pub name: String,
    pub description: Option<String>,
    pub required: bool,
    pub default: Option<Value<'static>>,
    pub ty: ParamType,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ParamType {
    Any,
    String,
    Integer,
    Number,
    Boolean,
    Array,
    Object,
}

impl ParamType {
    pub fn name(self) -> &'static str {
        match self {
            Self::Any => "any",
            Self::String => "string",
            Self::Integer => "integer",
            Self::Number => "number",
            Self::Boolean => "boolean",
            Self::Array => "array",
            Self::Object => "object",
        }
    }

    pub fn accepts(self, value: &Value<'_>) -> bool {
        matches!(
            (self, value),
            (Self::Any, _)
                | (Self::String, Value::Text(_))
                | (Self::Integer | Self::Number, Value::Int(_) | Value::U128(_))
                | (Self::Number, Value::F32(_) | Value::F64(_))
                | (Self::Boolean, Value::Bool(_))
                | (Self::Array, Value::List(_))
                | (Self::Object, Value::Map(_))
        )
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub id: String,
    pub call: String,
    /// The positions of the steps that this one waits for.
    pub deps: Vec<usize>,
    pub input: Input,
    pub capture_as: Option<String>,
    /// As JSON.
    pub success_schema: Option<String>,
    pub rationale: Option<String>,
}

/// A step's `input_template`.
#[derive(Clone, Debug, PartialEq)]
pub enum Input {
    Fixed(Value<'static>),
    /// A string as written, and as parsed.
    Template(String, Vec<Part>),
    List(Vec<Input>),
    Map(Vec<(String, Input)>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    Text(String),
    Placeholder(Placeholder),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Placeholder {
    /// With its braces, for when the data lacks the path.
    pub written: String,
    pub path: Vec<String>,
    pub default: Option<Value<'static>>,
    /// Whether it has `from_json`.
    pub reads_json: bool,
}

impl Input {
    /// The input with its placeholders as they were written.
    pub fn written(&self) -> Value<'_> {
        match self {
            Self::Fixed(value) => value.into(),
            Self::Template(written, _) => written.into(),
            Self::List(items) => items.iter().map(Self::written).collect(),
            Self::Map(fields) => Value::map(fields.iter().map(|(key, input)| (key, input.written()))),
        }
    }
}
