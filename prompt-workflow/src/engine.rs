use std::hash::{BuildHasher as _, RandomState};
use std::time::{SystemTime, UNIX_EPOCH};

use prompt_core::program::workflow::Workflow;

use crate::run::Run;
use crate::{
    Error, ErrorKind, Json, PlanRequest, Progress, Revision, Store, StoredRun, Workflows, transition,
};

const LONGEST_RUN_ID: usize = 128;
/// A write is lost only to another that succeeds, so this many in a row means a faulty store.
const ATTEMPTS: usize = 1000;

/// Plans and advances runs. It keeps nothing in memory, so any number of engines can share a store.
pub struct Engine {
    workflows: Workflows,
    store: Box<dyn Store>,
}

impl Engine {
    /// An engine for `workflows`, whose runs live in `store`.
    pub fn new(workflows: Workflows, store: impl Store + 'static) -> Self {
        Self { workflows, store: Box::new(store) }
    }

    /// The workflows that it runs.
    pub fn workflows(&self) -> &Workflows {
        &self.workflows
    }

    /// Starts or resumes a run, and returns the instruction that it waits for.
    pub fn plan(&self, plan: impl Into<PlanRequest>) -> Result<Progress, Error> {
        let plan: PlanRequest = plan.into();
        let workflow = self.workflows.get(&plan.workflow)?;
        let run_id = plan
            .run_id
            .unwrap_or_else(|| format!("{}-{:012x}", now() / 1000, RandomState::new().hash_one(now()) >> 16));
        let name = name_of(workflow, &run_id)?;
        let run = if plan.start_fresh {
            let run = Run::new(workflow, &run_id, transition::check_params(workflow, &plan.params)?, now());
            self.start(&name, &run)?;
            run
        } else {
            let (run, _) = self.open(workflow, &run_id, &name)?;
            let has_params =
                !plan.params.is_null() && plan.params.as_object().is_none_or(|params| !params.is_empty());
            if has_params && transition::check_params(workflow, &plan.params)? != run.params {
                return Err(Error::new(
                    ErrorKind::InvalidParams,
                    format!(
                        "the run `{run_id}` began with other params; resume it without any, or start afresh"
                    ),
                ));
            }
            run
        };
        tracing::info!(workflow = workflow.id, run_id, resumed = !plan.start_fresh, "plan");
        Ok(Progress::of(workflow, &run))
    }

    /// Records the result of a step, and returns what comes after. It returns only once the store
    /// has the step. Repeating the last call gives the same answer.
    pub fn next(
        &self,
        workflow: &str,
        run_id: &str,
        step_id: &str,
        snapshot: &Json,
    ) -> Result<Progress, Error> {
        let workflow = self.workflows.get(workflow)?;
        let name = name_of(workflow, run_id)?;
        for _ in 0..ATTEMPTS {
            let (mut run, revision) = self.open(workflow, run_id, &name)?;
            let began = run.steps.last().map_or(run.started_at, |record| record.finished_at);
            let is_new = transition::advance(workflow, &mut run, step_id, snapshot, now())?;
            // A repeat is written too: whoever wrote it first may have died before it was durable.
            if self.save(&name, Some(revision), &run.to_bytes()?)? {
                let payload_bytes = run.steps.last().map_or(0, |record| record.snapshot.get().len());
                tracing::info!(
                    workflow = workflow.id,
                    run_id,
                    step = step_id,
                    duration_ms = now().saturating_sub(began),
                    payload_bytes,
                    repeated = !is_new,
                    "next"
                );
                return Ok(Progress::of(workflow, &run));
            }
        }
        Err(contended(&name))
    }

    fn start(&self, name: &str, run: &Run) -> Result<(), Error> {
        for _ in 0..ATTEMPTS {
            let old = self.load(name)?;
            if let Some(old) = &old {
                Run::parse(&old.bytes, name)
                    .map_or(Ok(()), |other| check_owner(&other, &run.workflow, &run.run_id))?;
                // No run id has a `~`, so these names are never a live run's.
                let mut copy = 1;
                while !self.save(&format!("{name}~{copy}"), None, &old.bytes)? {
                    copy += 1;
                }
            }
            if self.save(name, old.map(|old| old.revision), &run.to_bytes()?)? {
                return Ok(());
            }
        }
        Err(contended(name))
    }

    fn open(&self, workflow: &Workflow, run_id: &str, name: &str) -> Result<(Run, Revision), Error> {
        let unknown = || {
            Error::new(
                ErrorKind::UnknownRun,
                format!("`{}` has no run `{run_id}`; give the `run_id` that plan returned", workflow.id),
            )
        };
        let stored = self.load(name)?.ok_or_else(unknown)?;
        let run = Run::parse(&stored.bytes, name)?;
        check_owner(&run, &workflow.id, run_id)?;
        run.check_against(workflow, name)?;
        Ok((run, stored.revision))
    }

    fn load(&self, name: &str) -> Result<Option<StoredRun>, Error> {
        self.store
            .load(name)
            .map_err(|cause| Error::new(ErrorKind::Store, format!("cannot read the run `{name}`: {cause}")))
    }

    fn save(&self, name: &str, expected: Option<Revision>, bytes: &[u8]) -> Result<bool, Error> {
        let failed = |cause| {
            Error::new(
                ErrorKind::Store,
                format!("cannot store the run `{name}`: {cause}; mend that and repeat the call"),
            )
        };
        self.store.save(name, expected, bytes).map_err(failed)
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine").finish_non_exhaustive()
    }
}

fn name_of(workflow: &Workflow, run_id: &str) -> Result<String, Error> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-');
    if !(1..=LONGEST_RUN_ID).contains(&run_id.len()) || !run_id.chars().all(is_allowed) {
        return Err(Error::new(
            ErrorKind::InvalidRunId,
            format!(
                "a run id must have 1 to {LONGEST_RUN_ID} characters from A-Z, a-z, 0-9, `_`, `.` and `-`"
            ),
        ));
    }
    Ok(format!("{}__{run_id}", workflow.id))
}

/// `a` with `b__c` is stored like `a__b` with `c`, and some file systems ignore case.
fn check_owner(run: &Run, workflow: &str, run_id: &str) -> Result<(), Error> {
    if run.workflow == workflow && run.run_id == run_id {
        return Ok(());
    }
    Err(Error::new(
        ErrorKind::InvalidRunId,
        format!(
            "the run `{}` of `{}` is stored under that name; choose another id",
            run.run_id, run.workflow
        ),
    ))
}

fn contended(name: &str) -> Error {
    Error::new(
        ErrorKind::Store,
        format!("the store refused {ATTEMPTS} writes of the run `{name}`; repeat the call"),
    )
}

fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}
