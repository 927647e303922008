use crate::Json;

/// The parameters of one workflow. Each generated `…Params` struct has this trait.
pub trait Params {
    /// The workflow's id.
    const WORKFLOW: &'static str;

    /// The parameters as a JSON object.
    fn into_json(self) -> Json;
}

/// A request to start or resume a run. A generated `…Params` struct converts to one.
#[derive(Clone, Debug)]
pub struct PlanRequest {
    pub(crate) workflow: String,
    pub(crate) params: Json,
    pub(crate) run_id: Option<String>,
    pub(crate) start_fresh: bool,
}

impl PlanRequest {
    /// A new run of `workflow`, with no parameters and a generated id.
    pub fn new(workflow: impl Into<String>) -> Self {
        Self { workflow: workflow.into(), params: Json::Null, run_id: None, start_fresh: true }
    }

    /// Gives the parameters, as a JSON object.
    #[must_use]
    pub fn params(self, params: Json) -> Self {
        Self { params, ..self }
    }

    /// Names the run. If it exists, it starts again, and its old state is kept under another name.
    #[must_use]
    pub fn run_id(self, run_id: impl Into<String>) -> Self {
        Self { run_id: Some(run_id.into()), ..self }
    }

    /// Goes on with an existing run. Any parameters must be those that it began with.
    #[must_use]
    pub fn resume(self, run_id: impl Into<String>) -> Self {
        Self { start_fresh: false, ..self.run_id(run_id) }
    }
}

impl<P: Params> From<P> for PlanRequest {
    fn from(params: P) -> Self {
        Self::new(P::WORKFLOW).params(params.into_json())
    }
}
