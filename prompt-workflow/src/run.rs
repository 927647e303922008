//! The stored form of a run. Users keep these files, so every released format must go on opening.

use prompt_core::program::workflow::Workflow;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::{Error, ErrorKind, Json};

const FORMAT_VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Run {
    format_version: u64,
    pub workflow: String,
    pub run_id: String,
    fingerprint: String,
    pub params: Json,
    /// Milliseconds since the Unix epoch, like every time here.
    pub started_at: u64,
    pub steps: Vec<Record>,
}

/// A finished step. Its snapshot is parsed only when a placeholder reads it.
#[derive(Serialize, Deserialize)]
pub(crate) struct Record {
    pub id: String,
    pub finished_at: u64,
    pub snapshot: Box<RawValue>,
}

impl Run {
    pub fn new(workflow: &Workflow, run_id: &str, params: Json, now: u64) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            workflow: workflow.id.clone(),
            run_id: run_id.to_owned(),
            fingerprint: workflow.fingerprint.clone(),
            params,
            started_at: now,
            steps: Vec::new(),
        }
    }

    /// Reads the run that is stored as `name`.
    pub fn parse(bytes: &[u8], name: &str) -> Result<Self, Error> {
        #[derive(Deserialize)]
        struct Header {
            format_version: u64,
        }
        let cause = match serde_json::from_slice::<Self>(bytes) {
            Ok(run) if run.format_version == FORMAT_VERSION => return Ok(run),
            Ok(_) => "its format version is unknown".to_owned(),
            Err(cause) => cause.to_string(),
        };
        match serde_json::from_slice::<Header>(bytes) {
            Ok(Header { format_version }) if format_version > FORMAT_VERSION => Err(Error::new(
                ErrorKind::DamagedRun,
                format!(
                    "the run `{name}` has format version {format_version}, from a later release; upgrade to open it"
                ),
            )),
            _ => Err(damaged(name, &cause)),
        }
    }

    /// Checks that this run's steps are the start of `workflow`, as it is now.
    pub fn check_against(&self, workflow: &Workflow, name: &str) -> Result<(), Error> {
        if self.fingerprint != workflow.fingerprint {
            let message = format!(
                "the workflow `{}` has changed since the run `{}` began; restore it, or plan a new run",
                workflow.id, self.run_id
            );
            return Err(Error::new(ErrorKind::WorkflowChanged, message));
        }
        let follows = self.steps.len() <= workflow.steps.len()
            && self.steps.iter().zip(&workflow.steps).all(|(record, step)| record.id == step.id);
        if follows { Ok(()) } else { Err(damaged(name, "its steps are not the workflow's")) }
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>, Error> {
        let mut bytes =
            serde_json::to_vec(self).map_err(|cause| Error::new(ErrorKind::Store, cause.to_string()))?;
        bytes.push(b'\n');
        Ok(bytes)
    }
}

fn damaged(name: &str, cause: &str) -> Error {
    Error::new(
        ErrorKind::DamagedRun,
        format!(
            "the stored run `{name}` is damaged ({cause}); restore it, or plan it afresh, which keeps the damaged copy"
        ),
    )
}
