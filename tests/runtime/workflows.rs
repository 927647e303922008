use std::sync::Arc;
use std::{fs, io};

use prompt_compiler::{Compilation, Memory, Options};
use prompt_runtime::workflow::{
    Engine, ErrorKind, FileStore, MemoryStore, PlanRequest, Revision, Store, StoredRun, Workflows, json,
};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::triage;

const SMALL: &str = include_str!("../fixtures/runs/w.yml");

fn compile(yaml: &str) -> Compilation {
    prompt_compiler::compile(&Memory::from_iter([("workflows/w.yml", yaml)]), &Options::default())
}

fn engine(yaml: &str, store: impl Store + 'static) -> Engine {
    Engine::new(Workflows::from(compile(yaml).library), store)
}

fn small_run() -> PlanRequest {
    PlanRequest::new("w").params(json!({"key": "K"})).run_id("r")
}

#[test]
fn a_typed_run_goes_to_its_end() {
    let engine = Engine::new(triage::workflows(), MemoryStore::new());
    let first = engine
        .plan(PlanRequest::from(triage::TriageIssueParams { issue: 4, similar: None }).run_id("r"))
        .unwrap();
    assert_eq!(first.instruction.unwrap().input, json!({"version": "stable"}));
    let next = |step: &str, result| {
        engine
            .next("triage_issue", "r", step, &result)
            .map(|progress| progress.instruction.map(|each| each.input))
            .map_err(|error| error.kind())
    };
    next("__driver_bootstrap", json!({})).unwrap();
    assert_eq!(next("__driver_announce", json!({})), Ok(Some(json!({"number": 4}))));
    assert_eq!(next("search", json!([])), Err(ErrorKind::OutOfOrder));
    assert_eq!(next("fetch", json!({})), Err(ErrorKind::InvalidSnapshot));
    assert_eq!(next("fetch", json!({"title": "x".repeat(8 << 20)})), Err(ErrorKind::Limit));
    for _ in 0..2 {
        assert_eq!(
            next("fetch", json!({"title": "{{params.issue}}"})),
            Ok(Some(json!({"query": "{{params.issue}}", "limit": 5})))
        );
    }
    assert_eq!(next("fetch", json!({"title": "other"})), Err(ErrorKind::OutOfOrder));
    next("search", json!([1, 2])).unwrap();
    assert_eq!(
        next("classify", json!({"kind": "bug", "priority": 2})),
        Ok(Some(json!({"number": 4, "labels": ["bug", "p2"]})))
    );
    assert_eq!(next("label", json!(null)), Ok(Some(json!({"text": "#4 is a bug. Similar issues: [1,2]."}))));
    assert_eq!(next("report", json!(null)), Ok(None));
}

#[test]
fn a_version_1_run_file_opens() {
    let dir = tempfile::tempdir().unwrap();
    fs::write(dir.path().join("w__r.json"), include_str!("../fixtures/runs/version-1.json")).unwrap();
    let engine = engine(SMALL, FileStore::new(dir.path()));
    assert_eq!(
        engine.plan(PlanRequest::new("w").resume("r")).unwrap().instruction.unwrap().input,
        json!({"text": "K: Crash"})
    );
    assert!(engine.next("w", "r", "say", &json!({})).unwrap().done);
}

#[test]
fn a_version_2_run_opens_without_its_workflow() {
    let engine = engine("steps: [{id: other, call: t}]", FileStore::new("tests/fixtures/runs/version-2"));
    assert_eq!(
        engine.plan(PlanRequest::new("w").resume("open")).unwrap().instruction.unwrap().input,
        json!({"text": "K: Crash"})
    );
    assert!(engine.plan(PlanRequest::new("w").resume("finished")).unwrap().done);
}

#[test]
fn text_is_read_as_json_only_where_structure_is_needed() {
    let yaml = r#"steps:
  - {id: a, call: t, capture_as: a, success_schema: {type: object, required: [n]}}
  - {id: b, call: t, capture_as: b}
  - {id: c, call: t, capture_as: c}
  - {id: d, call: t, input_template: ["{{a}}", "{{b.n}}", "{{c}}", "{{c | from_json}}"]}"#;
    let engine = engine(yaml, MemoryStore::new());
    engine.plan(PlanRequest::new("w").run_id("r")).unwrap();
    let last = ["a", "b", "c"].map(|step| engine.next("w", "r", step, &json!(r#"{"n": 1}"#)).unwrap());
    assert_eq!(last[2].instruction.as_ref().unwrap().input, json!([{"n": 1}, 1, r#"{"n": 1}"#, {"n": 1}]));
}

#[test]
fn a_torn_last_step_is_asked_for_again() {
    let dir = tempfile::tempdir().unwrap();
    let engine = engine(SMALL, FileStore::new(dir.path()));
    let before = engine.plan(small_run()).unwrap();
    let after = engine.next("w", "r", "fetch", &json!({"title": "T"})).unwrap();
    let entry = dir.path().join("steps").read_dir().unwrap().next().unwrap().unwrap().path().join("1.json");
    let whole = fs::read(&entry).unwrap();
    for length in [0, whole.len() / 2] {
        fs::write(&entry, &whole[..length]).unwrap();
        assert_eq!(engine.plan(PlanRequest::new("w").resume("r")).unwrap(), before);
        assert_eq!(engine.next("w", "r", "fetch", &json!({"title": "T"})).unwrap(), after);
    }
}

#[test]
fn damage_and_change_are_errors_that_harm_nothing() {
    let dir = tempfile::tempdir().unwrap();
    let (store, file) = (FileStore::new(dir.path()), dir.path().join("w__r.json"));
    let first = engine(SMALL, store.clone());
    first.plan(small_run()).unwrap();
    first.plan(small_run().run_id("other")).unwrap();
    let kind = |engine: &Engine, run: &str| engine.next("w", run, "fetch", &json!({})).unwrap_err().kind();
    fs::write(&file, include_str!("../fixtures/runs/version-1.json")).unwrap();
    assert_eq!(kind(&engine(&SMALL.replace("get", "put"), store.clone()), "r"), ErrorKind::WorkflowChanged);
    assert_eq!(
        (kind(&first, "none"), kind(&first, "../r")),
        (ErrorKind::UnknownRun, ErrorKind::InvalidRunId)
    );
    fs::write(&file, "{\"format_ver").unwrap();
    assert_eq!(kind(&first, "r"), ErrorKind::DamagedRun);
    let other = engine(&format!("# a comment\n{SMALL}"), store)
        .next("w", "other", "fetch", &json!({}))
        .unwrap()
        .instruction
        .unwrap();
    assert_eq!(
        (other.input, other.unresolved),
        (json!({"text": "K: {{ticket.title}}"}), vec!["ticket.title".to_owned()])
    );
    first.plan(small_run()).unwrap();
    assert_eq!(fs::read_to_string(dir.path().join("w__r~1.json")).unwrap(), "{\"format_ver");
}

#[test]
fn a_step_that_is_not_stored_is_not_acknowledged() {
    struct Full(Arc<MemoryStore>);
    impl Store for Full {
        fn load(&self, name: &str) -> io::Result<Option<StoredRun>> {
            self.0.load(name)
        }
        fn save(&self, _: &str, _: Option<Revision>, _: &[u8]) -> io::Result<bool> {
            Err(io::ErrorKind::StorageFull.into())
        }
    }
    let store = Arc::new(MemoryStore::new());
    let before = engine(SMALL, store.clone()).plan(small_run()).unwrap();
    let full = engine(SMALL, Full(store));
    assert_eq!(full.next("w", "r", "fetch", &json!({})).unwrap_err().kind(), ErrorKind::Store);
    assert_eq!(full.plan(PlanRequest::new("w").resume("r")).unwrap(), before);
}

proptest! {
    #![proptest_config(Config { cases: 300, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() })]

    /// Each edge is a dep or, where flagged, only a use of a capture.
    #[test]
    fn random_graphs_run_in_order_or_are_cycles(edges in prop::collection::vec((0..8_usize, 0..8_usize, any::<bool>()), 0..9)) {
        let step = |id: usize| {
            let of = |by_capture: bool| edges.iter().filter(move |edge| edge.0 == id && edge.2 == by_capture).map(|edge| edge.1);
            let uses: Vec<String> = of(true).map(|dep| format!("{{{{c{dep}}}}}")).collect();
            format!("- {{id: {id}, call: t, capture_as: c{id}, deps: {:?}, input_template: {uses:?}}}\n", of(false).collect::<Vec<_>>())
        };
        let yaml = format!("steps:\n{}", (0..8).map(step).collect::<String>());
        let mut wanted: Vec<usize> = Vec::new();
        while let Some(id) = (0..8).find(|id| !wanted.contains(id) && edges.iter().all(|edge| edge.0 != *id || wanted.contains(&edge.1))) {
            wanted.push(id);
        }
        let has_cycle = compile(&yaml).diagnostics.iter().any(|each| each.code.as_str() == "dependency-cycle");
        prop_assert_eq!(has_cycle, wanted.len() < 8);
        if !has_cycle {
            let engine = engine(&yaml, MemoryStore::new());
            let mut progress = engine.plan(PlanRequest::new("w").run_id("r")).unwrap();
            for id in wanted {
                let instruction = progress.instruction.unwrap();
                prop_assert_eq!((&instruction.step_id, instruction.unresolved.len()), (&id.to_string(), 0));
                progress = engine.next("w", "r", &instruction.step_id, &json!(id)).unwrap();
            }
            prop_assert!(progress.done);
        }
    }
}

#[cfg(unix)]
#[test]
fn only_its_owner_can_read_a_run() {
    use std::os::unix::fs::PermissionsExt as _;

    use prompt_runtime::workflow::Store as _;

    let folder = tempfile::tempdir().unwrap();
    for name in ["w__r", "steps/1/1"] {
        assert!(FileStore::new(folder.path()).save(name, None, b"{}").unwrap());
        let mode = folder.path().join(format!("{name}.json")).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o777, 0o600);
    }
}
