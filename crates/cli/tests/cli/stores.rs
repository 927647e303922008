//! The rules that every store keeps.

use std::collections::HashMap;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use prompt_compiler::{Memory, Options};
use prompt_runtime::workflow::{
    Engine, ErrorKind, FileStore, MemoryStore, PlanRequest, PostgresStore, Revision, RunState, Runs, Store,
    StoredRun, Workflows, json,
};

use crate::{database, folder, run};

const WORKFLOW: &str = include_str!("../../../../tests/fixtures/runs/w.yml");
const FORMAT_1: &str = include_str!("../../../../tests/fixtures/runs/version-1.json");

/// A store with the two methods of the first release, and no others.
#[derive(Default)]
struct FirstRelease(Mutex<HashMap<String, StoredRun>>);

impl Store for FirstRelease {
    fn load(&self, name: &str) -> io::Result<Option<StoredRun>> {
        Ok(self.0.lock().unwrap().get(name).cloned())
    }

    fn save(&self, name: &str, expected: Option<Revision>, bytes: &[u8]) -> io::Result<bool> {
        let mut runs = self.0.lock().unwrap();
        let is_current = runs.get(name).map(|run| run.revision) == expected;
        if is_current {
            runs.insert(
                name.to_owned(),
                StoredRun::new(bytes.to_vec(), Revision(expected.map_or(0, |old| old.0 + 1))),
            );
        }
        Ok(is_current)
    }
}

#[test]
fn a_store_written_for_the_first_release() {
    keeps_runs(&(Arc::new(FirstRelease::default()) as _));
}

#[test]
fn memory() {
    keeps_and_prunes_runs(Arc::new(MemoryStore::new()));
}

#[test]
fn files() {
    let dir = folder(&[]);
    keeps_and_prunes_runs(Arc::new(FileStore::new(dir.path())));
    let count = |name: &str| dir.path().join(name).read_dir().unwrap().count();
    assert_eq!((count(".work"), count("steps")), (0, 0), "locks or steps are left over");
}

#[test]
#[ignore = "needs .ci/with-postgres"]
fn postgres() {
    let url = database("stores");
    keeps_and_prunes_runs(Arc::new(PostgresStore::connect(&url).unwrap()));
    let unverified = PostgresStore::connect(&url.replace("require", "verify-full")).unwrap_err();
    assert!(unverified.to_string().contains("certificate"), "{unverified}");
    let (status, _, error) =
        run(&folder(&[]), &format!("runs list --store {}", url.replace("secret", "guess")));
    assert!(status == 1 && error.contains("password authentication") && !error.contains("guess"), "{error}");
}

fn engine(yaml: &str, store: &Arc<dyn Store>) -> Engine {
    let set = prompt_compiler::compile(&Memory::from_iter([("workflows/w.yml", yaml)]), &Options::default());
    Engine::new(Workflows::from(set.library), store.clone())
}

fn keeps_runs(store: &Arc<dyn Store>) {
    assert!(store.save("w__r", None, b"first").unwrap() && !store.save("w__r", None, b"second").unwrap());
    let first = store.load("w__r").unwrap().unwrap();
    assert_eq!(first.bytes, b"first");
    assert!(store.save("w__r", Some(first.revision), FORMAT_1.as_bytes()).unwrap());
    assert!(!store.save("w__r", Some(first.revision), b"late").unwrap());

    let old = engine(WORKFLOW, store);
    let resume = |id: &str| old.plan(PlanRequest::new("w").resume(id)).unwrap();
    assert_eq!(resume("r").instruction.unwrap().input, json!({"text": "K: Crash"}));
    assert!(old.next("w", "r", "say", &json!(1)).unwrap().done && resume("r").done);
    assert_eq!(Runs::new(store.clone()).show("w__r").unwrap()["steps"][0]["snapshot"]["title"], "Crash");

    let start = || old.plan(PlanRequest::new("w").params(json!({"key": "K"})).run_id("new")).unwrap();
    let begun = start();
    let refusal = |step: &str, snapshot| old.next("w", "new", step, &snapshot).unwrap_err().kind();
    assert_eq!(refusal("say", json!(1)), ErrorKind::OutOfOrder);
    assert_eq!(refusal("fetch", json!("x".repeat(9 << 20))), ErrorKind::Limit);
    assert_eq!(resume("new"), begun);

    let deployed = engine("steps: [{id: other, call: t}]", store);
    for _ in 0..2 {
        let next = deployed.next("w", "new", "fetch", &json!({"title": "a\0é"})).unwrap();
        assert_eq!(next.instruction.unwrap().input, json!({"text": "K: a\0é"}));
    }
    assert_eq!(refusal("fetch", json!("another")), ErrorKind::OutOfOrder);
    assert_eq!(start(), begun);
    assert_eq!(Runs::new(store.clone()).show("w__new~1").unwrap()["steps"][0]["id"], "fetch");
}

fn keeps_and_prunes_runs(store: Arc<dyn Store>) {
    keeps_runs(&store);
    let runs = Runs::new(store);
    let states = || runs.list().unwrap().iter().map(|run| run.state).collect::<Vec<_>>();
    assert_eq!(states(), [RunState::Open, RunState::Copy, RunState::Finished]);
    assert_eq!(runs.prune(Duration::from_secs(3600)).unwrap(), []);
    assert_eq!(runs.prune(Duration::ZERO).unwrap().len(), 2);
    assert_eq!(states(), [RunState::Open]);
}
