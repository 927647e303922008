use std::sync::Arc;

use prompt_core::codec::Codec as _;
use prompt_core::names;
use prompt_core::program::workflow::{Library, Workflow, default_driver};
use serde::Serialize;
use serde_json::json;

use crate::{Error, ErrorKind, Json};

/// A set's workflows and driver prompts. The generated `workflows()` returns it.
#[derive(Clone, Debug)]
pub struct Workflows(Arc<Library>);

/// What there is to know of a workflow before running it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct WorkflowInfo {
    /// Its file's stem.
    pub id: String,
    /// Its `name`, or else its id.
    pub name: String,
    /// Its `description` or `summary`.
    #[serde(rename = "desc")]
    pub description: Option<String>,
    /// Its `version`, as spelt.
    pub version: Option<String>,
    /// The driver that it names or begins with.
    pub driver_version: Option<String>,
    /// For each parameter, `{desc, required, default, type}`.
    pub params: Json,
}

/// The instructions that tell a model how to drive a run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct DriverPrompt {
    /// Its name in `prompts.yml`.
    pub version: String,
    /// `sha256:<hex>` of `prompt_md`.
    pub hash: String,
    /// The whole file.
    pub prompt_md: String,
}

impl From<Library> for Workflows {
    fn from(library: Library) -> Self {
        Self(Arc::new(library))
    }
}

impl Workflows {
    #[doc(hidden)]
    pub fn decode(code: &'static str) -> Self {
        Self::from(Library::decode(code).expect("generated code was edited; generate it again"))
    }

    /// Every workflow, in order of file name.
    pub fn list(&self) -> Vec<WorkflowInfo> {
        let info = |workflow: &Workflow| {
            let params = workflow.params.iter().map(|param| {
                let default = param.default.as_ref().map(Json::from);
                (param.name.clone(), json!({ "desc": param.description, "required": param.required, "default": default, "type": param.ty.name() }))
            });
            WorkflowInfo {
                id: workflow.id.clone(),
                name: workflow.name.clone(),
                description: workflow.description.clone(),
                version: workflow.version.clone(),
                driver_version: workflow.driver_version.clone(),
                params: Json::Object(params.collect()),
            }
        };
        self.0.workflows.iter().map(info).collect()
    }

    /// A workflow's YAML.
    pub fn source(&self, id: &str) -> Result<&str, Error> {
        Ok(&self.get(id)?.source)
    }

    /// A driver prompt. Without a version, `stable`, or else the last in `prompts.yml`.
    pub fn driver_prompt(&self, version: Option<&str>) -> Result<DriverPrompt, Error> {
        let version = version
            .unwrap_or_else(|| default_driver(self.0.drivers.iter().map(|driver| driver.version.as_str())));
        let driver = self.0.drivers.iter().find(|driver| driver.version == version).ok_or_else(|| {
            let hint = names::hint(version, self.0.drivers.iter().map(|driver| driver.version.as_str()));
            Error::new(ErrorKind::UnknownVersion, format!("unknown driver version `{version}`; {hint}"))
        })?;
        Ok(DriverPrompt {
            version: driver.version.clone(),
            hash: driver.hash.clone(),
            prompt_md: driver.text.clone(),
        })
    }

    pub(crate) fn get(&self, id: &str) -> Result<&Workflow, Error> {
        self.0.workflows.iter().find(|workflow| workflow.id == id).ok_or_else(|| {
            let hint = names::hint(id, self.0.workflows.iter().map(|workflow| workflow.id.as_str()));
            Error::new(ErrorKind::UnknownWorkflow, format!("unknown workflow `{id}`; {hint}"))
        })
    }
}
