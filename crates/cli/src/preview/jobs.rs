//! Work that outlasts a question from the page. The page asks how far it has got, until it has ended.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use prompt_core::Value;
use tokio::task::AbortHandle;

use crate::output::Outcome;

type Json = Value<'static>;

/// How many jobs can still be asked about. Each tab of the browser has one or two at a time.
const MOST_JOBS: usize = 32;

/// The latest jobs, by number.
#[derive(Default)]
pub struct Jobs(BTreeMap<usize, Job>);

struct Job {
    state: State,
    task: AbortHandle,
}

/// What a job last said of itself.
#[derive(Clone, Default)]
pub struct State(Arc<Mutex<Json>>);

impl State {
    pub fn set(&self, json: Json) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = json;
    }
}

impl Jobs {
    /// Starts `work`, and gives its number. Its state is `first` until it sets another.
    pub fn start<F: Future<Output = ()> + Send + 'static>(
        &mut self,
        first: Json,
        work: impl FnOnce(State) -> F,
    ) -> usize {
        let (number, state) = (self.0.last_key_value().map_or(0, |(last, _)| last + 1), State::default());
        self.0.retain(|earlier, _| earlier + MOST_JOBS > number);
        state.set(first);
        let task = tokio::spawn(work(state.clone())).abort_handle();
        self.0.insert(number, Job { state, task });
        number
    }

    pub fn progress(&self, asked: &Json) -> Outcome<Json> {
        Ok(self.job(asked)?.state.0.lock().unwrap_or_else(PoisonError::into_inner).clone())
    }

    /// Dropping the job closes its connections, so the model stops too.
    pub fn stop(&self, asked: &Json) -> Outcome<Json> {
        self.job(asked)?.task.abort();
        self.progress(asked)
    }

    fn job(&self, asked: &Json) -> Outcome<&Job> {
        let number = if let Some(Value::Int(number)) = asked.get("job") {
            usize::try_from(*number).ok()
        } else {
            None
        };
        Ok(number.and_then(|number| self.0.get(&number)).ok_or("this run is no longer known")?)
    }
}
