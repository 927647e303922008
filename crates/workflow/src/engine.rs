use prompt_core::program::workflow::Workflow;
use serde_json::value::RawValue;

use crate::instruction::Answer;
use crate::run::{self, Head, Record, Run, now};
use crate::{
    Error, ErrorKind, Json, PlanRequest, Progress, Revision, Store, Workflows, snapshot, transition,
};

const LONGEST_RUN_ID: usize = 128;
/// A write is lost only to another that succeeds, so this many in a row means a faulty store.
const ATTEMPTS: usize = 1000;

/// Plans and advances runs. It keeps nothing in memory, so any number of engines can share a store.
///
/// For a workflow `close` with one step of that name:
///
/// ```
/// # mod prompts { prompt_runtime::prompts!("../../prompt-runtime/prompts"); }
/// use prompt_runtime::workflow::{Engine, MemoryStore, json};
///
/// let engine = Engine::new(prompts::workflows(), MemoryStore::new());
/// let run = engine.plan(prompts::CloseParams { issue: 7 })?;
/// assert_eq!(run.instruction.unwrap().input, json!({"number": 7}));
/// assert!(engine.next("close", &run.run_id, "close", &json!({}))?.instruction.is_none());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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
        self.answer_plan(plan.into()).map(|answer| answer.progress)
    }

    pub(crate) fn answer_plan(&self, plan: PlanRequest) -> Result<Answer, Error> {
        let run_id = plan.run_id.unwrap_or_else(|| format!("{}-{:012x}", now() / 1000, run::random() >> 16));
        let answer = if plan.start_fresh {
            let workflow = self.workflows.get(&plan.workflow)?;
            let name = name_of(&workflow.id, &run_id)?;
            let params =
                snapshot::written(&transition::check_params(workflow, &plan.params)?, "the parameters")?;
            let head = Head::new(workflow, &run_id, params);
            self.start(&name, &head)?;
            Answer::of(workflow, &mut Run::new(&*self.store, &name, head, Revision(0)), 0)?
        } else {
            let (mut run, workflow) = self.open(&plan.workflow, &run_id)?;
            let has_params =
                !plan.params.is_null() && plan.params.as_object().is_none_or(|params| !params.is_empty());
            if has_params
                && Some(transition::check_params(&workflow, &plan.params)?)
                    != snapshot::parsed(&run.head.params)
            {
                let message = format!(
                    "the run `{run_id}` began with other params; resume it without any, or start afresh"
                );
                return Err(Error::new(ErrorKind::InvalidParams, message));
            }
            let done = run.done(workflow.steps.len(), None)?;
            Answer::of(&workflow, &mut run, done)?
        };
        tracing::info!(workflow = plan.workflow, run_id, resumed = !plan.start_fresh, "plan");
        Ok(answer)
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
        self.answer_next(workflow, run_id, step_id, &snapshot::written(snapshot, "the snapshot")?)
            .map(|answer| answer.progress)
    }

    /// `given` is within the limits.
    pub(crate) fn answer_next(
        &self,
        workflow_id: &str,
        run_id: &str,
        step_id: &str,
        given: &RawValue,
    ) -> Result<Answer, Error> {
        for _ in 0..ATTEMPTS {
            let (mut run, workflow) = self.open(workflow_id, run_id)?;
            let done =
                run.done(workflow.steps.len(), workflow.steps.iter().position(|step| step.id == step_id))?;
            let last = done.checked_sub(1).map(|index| run.step(index)).transpose()?;
            let began = last.as_ref().map_or(run.head.started_at, |record| record.finished_at);
            let (index, record): (usize, Record) =
                transition::advance(&workflow, done, last.as_deref(), step_id, given, now())?;
            if run.head.steps_id.is_none() {
                run.upgrade(&workflow)?;
                continue;
            }
            let payload_bytes = record.snapshot.get().len();
            // A repeat is written too: whoever wrote it first may have died before it was durable.
            if run.record(index, record)? {
                let duration_ms = now().saturating_sub(began);
                tracing::info!(
                    workflow = workflow.id,
                    run_id,
                    step = step_id,
                    duration_ms,
                    payload_bytes,
                    repeated = index < done,
                    "next"
                );
                return Answer::of(&workflow, &mut run, index + 1);
            }
        }
        Err(contended(run_id))
    }

    fn start(&self, name: &str, head: &Head) -> Result<(), Error> {
        let store = &*self.store;
        for _ in 0..ATTEMPTS {
            let old = run::load(store, name)?;
            if let Some(old) = &old {
                Head::parse(&old.bytes, name)
                    .map_or(Ok(()), |other| check_owner(&other, &head.workflow, &head.run_id))?;
                // No run id has a `~`, so these names are never a live run's. The copy names the old steps.
                let mut copy = 1;
                while !run::save(store, &format!("{name}~{copy}"), None, &old.bytes)? {
                    copy += 1;
                }
            }
            if run::save(store, name, old.map(|old| old.revision), &run::to_bytes(head)?)? {
                return Ok(());
            }
        }
        Err(contended(&head.run_id))
    }

    /// The run, and the workflow that it began with, which the set may no longer have.
    fn open(&self, workflow: &str, run_id: &str) -> Result<(Run<'_>, Workflow), Error> {
        let current = self.workflows.get(workflow);
        let may_have_been = workflow.len() <= LONGEST_RUN_ID
            && !workflow.contains(|c: char| c == '/' || c == '\\' || c.is_control());
        let run = if current.is_ok() || may_have_been {
            Run::open(&*self.store, &name_of(workflow, run_id)?)?
        } else {
            None
        };
        let Some(run) = run else {
            current?;
            return Err(Error::new(
                ErrorKind::UnknownRun,
                format!("`{workflow}` has no run `{run_id}`; give the `run_id` that plan returned"),
            ));
        };
        check_owner(&run.head, workflow, run_id)?;
        run.workflow(current).map(|workflow| (run, workflow))
    }
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine").finish_non_exhaustive()
    }
}

fn name_of(workflow: &str, run_id: &str) -> Result<String, Error> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | '.' | '-');
    if !(1..=LONGEST_RUN_ID).contains(&run_id.len()) || !run_id.chars().all(is_allowed) {
        return Err(Error::new(
            ErrorKind::InvalidRunId,
            format!(
                "a run id must have 1 to {LONGEST_RUN_ID} characters from A-Z, a-z, 0-9, `_`, `.` and `-`"
            ),
        ));
    }
    Ok(format!("{workflow}__{run_id}"))
}

/// `a` with `b__c` is stored like `a__b` with `c`, and some file systems ignore case.
fn check_owner(run: &Head, workflow: &str, run_id: &str) -> Result<(), Error> {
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
