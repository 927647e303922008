//! Listing, showing and pruning what a store holds.

use std::collections::HashMap;
use std::time::Duration;

use serde::Serialize;
use serde_json::json;

use crate::run::{self, Run};
use crate::{Error, ErrorKind, Json, Store, Workflows, snapshot};

/// The runs in a store.
pub struct Runs {
    store: Box<dyn Store>,
    workflows: Workflows,
}

/// One stored run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RunInfo {
    /// What it is stored as: `<workflow>__<run_id>`, and for an old copy, `~` and a number.
    pub name: String,
    /// Where it stands.
    pub state: RunState,
    /// How many of its steps are done.
    pub steps_done: usize,
    /// How many its workflow has, if that is known.
    pub steps: Option<usize>,
    /// When it began or last recorded a step, in milliseconds since the Unix epoch.
    pub updated_at: Option<u64>,
}

/// Where a stored run stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RunState {
    /// It waits for a step.
    Open,
    /// Every step is done.
    Finished,
    /// It was kept when its run was started afresh.
    Copy,
    /// It is in format 1, and its workflow is not at hand.
    Unknown,
    /// It cannot be read.
    Damaged,
}

impl Runs {
    /// The runs in `store`.
    pub fn new(store: impl Store + 'static) -> Self {
        Self {
            store: Box::new(store),
            workflows: Workflows::from(prompt_core::program::workflow::Library::default()),
        }
    }

    /// Gives the workflows, without which there is no telling whether a run in format 1 is finished.
    #[must_use]
    pub fn workflows(self, workflows: Workflows) -> Self {
        Self { workflows, ..self }
    }

    /// Every run and old copy, by name.
    pub fn list(&self) -> Result<Vec<RunInfo>, Error> {
        self.names()?
            .iter()
            .filter_map(|name| self.read(name).transpose())
            .map(|read| Ok(read?.info))
            .collect()
    }

    /// All that is recorded of the run called `name`.
    pub fn show(&self, name: &str) -> Result<Json, Error> {
        let unknown = || {
            Error::new(
                ErrorKind::UnknownRun,
                format!("there is no run `{name}`; a run's name is `<workflow>__<run_id>`"),
            )
        };
        let mut run = Run::open(&*self.store, name)?.ok_or_else(unknown)?;
        let info = self.info(&mut run)?;
        let step = |index: usize| {
            run.step(index).map(|record| json!({ "id": record.id, "finished_at": record.finished_at, "snapshot": snapshot::parsed(&record.snapshot) }))
        };
        let steps: Vec<Json> = (0..info.steps_done).map(step).collect::<Result<_, _>>()?;
        let head = &run.head;
        Ok(json!({
            "name": name, "workflow": head.workflow, "run_id": head.run_id, "state": info.state, "format_version": head.format_version,
            "fingerprint": head.fingerprint, "params": snapshot::parsed(&head.params), "started_at": head.started_at, "steps": steps,
        }))
    }

    /// The finished runs and old copies that have not changed for `age`.
    pub fn older_than(&self, age: Duration) -> Result<Vec<RunInfo>, Error> {
        Ok(self.list()?.into_iter().filter(|info| info.is_prunable(age)).collect())
    }

    /// Removes those, and returns them. Servers can go on meanwhile.
    pub fn prune(&self, age: Duration) -> Result<Vec<RunInfo>, Error> {
        // A start that was cut short leaves a copy that names the steps of the live run.
        let (mut owners, mut old): (HashMap<String, usize>, Vec<String>) = Default::default();
        for name in self.names()? {
            let Some(Read { info, run: Some(run) }) = self.read(&name)? else { continue };
            run.head.steps_id.into_iter().for_each(|id| *owners.entry(id).or_default() += 1);
            old.extend(info.is_prunable(age).then_some(name));
        }
        let mut removed = Vec::new();
        for name in old {
            let Some(Read { info, run: Some(mut run) }) =
                self.read(&name)?.filter(|read| read.info.is_prunable(age))
            else {
                continue;
            };
            // The head goes first, since without its steps it would look open.
            if run::remove(&*self.store, &name, run.revision)? {
                if let Some(count) = run.head.steps_id.as_ref().and_then(|id| owners.get_mut(id)) {
                    *count -= 1;
                    run.remove_steps(if *count == 0 { info.steps_done + 1 } else { 0 })?;
                }
                removed.push(info);
            }
        }
        Ok(removed)
    }

    fn names(&self) -> Result<Vec<String>, Error> {
        let mut names = self
            .store
            .names()
            .map_err(|cause| Error::new(ErrorKind::Store, format!("cannot list the runs: {cause}")))?;
        names.retain(|name| !name.starts_with(crate::store::STEPS));
        names.sort();
        Ok(names)
    }

    fn read(&self, name: &str) -> Result<Option<Read<'_>>, Error> {
        let read = Run::open(&*self.store, name).and_then(|run| {
            run.map(|mut run| Ok(Read { info: self.info(&mut run)?, run: Some(run) })).transpose()
        });
        match read {
            Err(error) if error.kind() == ErrorKind::DamagedRun => {
                let info = RunInfo {
                    name: name.to_owned(),
                    state: RunState::Damaged,
                    steps_done: 0,
                    steps: None,
                    updated_at: None,
                };
                Ok(Some(Read { info, run: None }))
            }
            other => other,
        }
    }

    fn info(&self, run: &mut Run<'_>) -> Result<RunInfo, Error> {
        let steps = match run.workflow(self.workflows.get(&run.head.workflow)) {
            Err(error) if error.kind() == ErrorKind::DamagedRun => return Err(error),
            workflow => workflow.ok().map(|workflow| workflow.steps.len()),
        };
        let steps_done = run.done(steps.unwrap_or(0), None)?;
        let last = steps_done.checked_sub(1).map(|index| run.step(index)).transpose()?;
        let state = match steps {
            _ if run.name.rsplit_once('~').is_some_and(|(_, number)| number.parse::<u64>().is_ok()) => {
                RunState::Copy
            }
            Some(steps) if steps == steps_done => RunState::Finished,
            Some(_) => RunState::Open,
            None => RunState::Unknown,
        };
        Ok(RunInfo {
            name: run.name.clone(),
            state,
            steps_done,
            steps,
            updated_at: Some(last.map_or(run.head.started_at, |record| record.finished_at)),
        })
    }
}

struct Read<'s> {
    info: RunInfo,
    /// `None` if it is damaged.
    run: Option<Run<'s>>,
}

impl RunInfo {
    fn is_prunable(&self, age: Duration) -> bool {
        let is_old =
            self.updated_at.is_some_and(|then| Duration::from_millis(run::now().saturating_sub(then)) >= age);
        is_old && matches!(self.state, RunState::Finished | RunState::Copy)
    }
}

impl std::fmt::Debug for Runs {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Runs").finish_non_exhaustive()
    }
}
