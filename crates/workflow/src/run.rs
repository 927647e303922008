//! The stored form of a run. Users keep these, so every released format must go on opening.
//!
//! Format 1 is one entry, with the steps inside it. Format 2 adds the workflow that the run began with,
//! and `steps_id`. Where that is set, the head never changes again: each step is an entry of its own, and
//! creating it is what records the step. Two who race to do so cannot both succeed. A run without `steps_id`
//! is rewritten in that form before it takes another step.

use std::collections::HashMap;
use std::hash::{BuildHasher as _, RandomState};
use std::rc::Rc;
use std::time::{SystemTime, UNIX_EPOCH};

use prompt_core::codec::Codec as _;
use prompt_core::program::workflow::Workflow;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use crate::store::STEPS;
use crate::{Error, ErrorKind, Revision, Store, StoredRun};

const FORMAT_VERSION: u64 = 2;

#[derive(Serialize, Deserialize)]
pub(crate) struct Head {
    pub format_version: u64,
    pub workflow: String,
    pub run_id: String,
    pub fingerprint: String,
    pub params: Box<RawValue>,
    /// Milliseconds since the Unix epoch, like every time here.
    pub started_at: u64,
    /// The workflow, in the encoding that generated code has it in.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub definition: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub steps_id: Option<String>,
    pub steps: Vec<Record>,
}

/// A finished step. Its snapshot is parsed only when a placeholder reads it.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Record {
    pub id: String,
    pub finished_at: u64,
    pub snapshot: Box<RawValue>,
}

/// A run in a store. It reads each step only when asked, and once.
pub(crate) struct Run<'s> {
    store: &'s dyn Store,
    pub name: String,
    pub head: Head,
    pub revision: Revision,
    steps: HashMap<usize, Slot>,
}

#[derive(Clone, Default)]
struct Slot {
    /// `None` where the entry is not there, or is torn.
    record: Option<Rc<Record>>,
    revision: Option<Revision>,
}

impl Head {
    pub fn new(workflow: &Workflow, run_id: &str, params: Box<RawValue>) -> Self {
        Self {
            format_version: FORMAT_VERSION,
            workflow: workflow.id.clone(),
            run_id: run_id.to_owned(),
            fingerprint: workflow.fingerprint.clone(),
            params,
            started_at: now(),
            definition: Some(Workflow { source: String::new(), ..workflow.clone() }.encode()),
            steps_id: Some(format!("{:011x}{:016x}", now(), random())),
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
            Ok(head)
                if head.format_version == 1
                    || (head.format_version == FORMAT_VERSION && head.definition.is_some()) =>
            {
                return Ok(head);
            }
            Ok(_) => "it is in no known format".to_owned(),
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
}

impl<'s> Run<'s> {
    pub fn new(store: &'s dyn Store, name: &str, head: Head, revision: Revision) -> Self {
        Self { store, name: name.to_owned(), head, revision, steps: HashMap::new() }
    }

    pub fn open(store: &'s dyn Store, name: &str) -> Result<Option<Self>, Error> {
        load(store, name)?
            .map(|stored| Ok(Self::new(store, name, Head::parse(&stored.bytes, name)?, stored.revision)))
            .transpose()
    }

    /// The workflow that it began with. Format 1 has no copy, and needs the `current` one to be the same.
    pub fn workflow(&self, current: Result<&Workflow, Error>) -> Result<Workflow, Error> {
        let Head { workflow, run_id, fingerprint, steps, .. } = &self.head;
        let workflow = match &self.head.definition {
            Some(encoded) => Workflow::decode(encoded).ok_or_else(|| damaged(&self.name, "its workflow cannot be read by this release"))?,
            None => Some(current?).filter(|current| current.fingerprint == *fingerprint).cloned().ok_or_else(|| {
                Error::new(ErrorKind::WorkflowChanged, format!("the workflow `{workflow}` has changed since the run `{run_id}` began; restore it, or plan a new run"))
            })?,
        };
        let follows = steps.len() <= workflow.steps.len()
            && steps.iter().zip(&workflow.steps).all(|(record, step)| record.id == step.id);
        if follows { Ok(workflow) } else { Err(damaged(&self.name, "its steps are not the workflow's")) }
    }

    /// The name of the entry of the step at `index`, if steps are kept apart.
    fn entry(&self, index: usize) -> Option<String> {
        self.head.steps_id.as_ref().map(|id| format!("{STEPS}{id}/{}", index + 1))
    }

    fn slot(&mut self, index: usize) -> Result<Slot, Error> {
        let Some(name) = self.entry(index) else {
            return Ok(Slot { record: self.head.steps.get(index).cloned().map(Rc::new), revision: None });
        };
        if let Some(known) = self.steps.get(&index) {
            return Ok(known.clone());
        }
        let read = |stored: StoredRun| Slot {
            record: serde_json::from_slice(&stored.bytes).ok().map(Rc::new),
            revision: Some(stored.revision),
        };
        let slot = load(self.store, &name)?.map(read).unwrap_or_default();
        Ok(self.steps.entry(index).or_insert(slot).clone())
    }

    /// The step at `index`, which is known to be done.
    pub fn step(&mut self, index: usize) -> Result<Rc<Record>, Error> {
        self.slot(index)?
            .record
            .ok_or_else(|| damaged(&self.name, &format!("its step {} cannot be read", index + 1)))
    }

    /// How many of the workflow's `total` steps are done. A right `guess` saves the search.
    pub fn done(&mut self, total: usize, guess: Option<usize>) -> Result<usize, Error> {
        if self.head.steps_id.is_none() {
            return Ok(self.head.steps.len());
        }
        // Entries are created in order, so those that exist are the first so many.
        let (mut least, mut most) = (0, total);
        let mut guesses = guess.into_iter().flat_map(|count| [count.saturating_sub(1), count]);
        while least < most {
            let index = guesses.find(|index| (least..most).contains(index)).unwrap_or(least.midpoint(most));
            if self.slot(index)?.revision.is_some() { least = index + 1 } else { most = index }
        }
        if least > 0 && self.slot(least - 1)?.record.is_none() {
            tracing::warn!(run = ?self.name, step = least, "the last step's entry is torn, so that step is asked for again");
            return Ok(least - 1);
        }
        Ok(least)
    }

    /// Writes the step at `index`. Returns `false` if someone else has written first.
    pub fn record(&mut self, index: usize, record: Record) -> Result<bool, Error> {
        let name = self.entry(index).ok_or_else(|| damaged(&self.name, "it has no place for its steps"))?;
        let is_saved = save(self.store, &name, self.slot(index)?.revision, &to_bytes(&record)?)?;
        self.steps.insert(index, Slot { record: Some(Rc::new(record)), revision: None });
        Ok(is_saved)
    }

    /// Writes a run that is one entry again, with its steps apart. The head changes last, so a kill leaves one or the other.
    pub fn upgrade(self, workflow: &Workflow) -> Result<(), Error> {
        let old = self.head;
        let head = Head { started_at: old.started_at, ..Head::new(workflow, &old.run_id, old.params) };
        let mut new = Self::new(self.store, &self.name, head, self.revision);
        let count = old.steps.len();
        for (index, record) in old.steps.into_iter().enumerate() {
            new.record(index, record)?;
        }
        if save(new.store, &new.name, Some(new.revision), &to_bytes(&new.head)?)? {
            Ok(())
        } else {
            new.steps.clear();
            new.remove_steps(count)
        }
    }

    /// Removes the entries of the first `count` steps, which no head may name any more.
    pub fn remove_steps(&mut self, count: usize) -> Result<(), Error> {
        for index in (0..count).rev() {
            if let Some((name, revision)) = self.entry(index).zip(self.slot(index)?.revision) {
                remove(self.store, &name, revision)?;
            }
            self.steps.remove(&index);
        }
        Ok(())
    }
}

pub(crate) fn to_bytes(value: &impl Serialize) -> Result<Vec<u8>, Error> {
    let mut bytes =
        serde_json::to_vec(value).map_err(|cause| Error::new(ErrorKind::Store, cause.to_string()))?;
    bytes.push(b'\n');
    Ok(bytes)
}

pub(crate) fn load(store: &dyn Store, name: &str) -> Result<Option<StoredRun>, Error> {
    store.load(name).map_err(|cause| Error::new(ErrorKind::Store, format!("cannot read `{name}`: {cause}")))
}

pub(crate) fn save(
    store: &dyn Store,
    name: &str,
    expected: Option<Revision>,
    bytes: &[u8],
) -> Result<bool, Error> {
    store.save(name, expected, bytes).map_err(|cause| {
        Error::new(ErrorKind::Store, format!("cannot store `{name}`: {cause}; mend that and repeat the call"))
    })
}

pub(crate) fn remove(store: &dyn Store, name: &str, expected: Revision) -> Result<bool, Error> {
    store
        .remove(name, expected)
        .map_err(|cause| Error::new(ErrorKind::Store, format!("cannot remove `{name}`: {cause}")))
}

pub(crate) fn damaged(name: &str, cause: &str) -> Error {
    Error::new(
        ErrorKind::DamagedRun,
        format!(
            "the stored run `{name}` is damaged ({cause}); restore it, or plan it afresh, which keeps the damaged copy"
        ),
    )
}

pub(crate) fn now() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as u64)
}

pub(crate) fn random() -> u64 {
    RandomState::new().hash_one(now())
}
