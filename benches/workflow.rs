//! The cost of `next`: `cargo bench --features peers --bench workflow`.
//!
//! Each case records the last step of a run, where the stored run is at its largest. The peer for
//! the file store is a bare durable write of as many bytes.

use std::io::Write as _;
use std::sync::Arc;

use criterion::{BatchSize, Criterion};
use prompt_compiler::{Memory, Options};
use prompt_runtime::workflow::{Engine, FileStore, MemoryStore, PlanRequest, Store, Workflows, json};

fn main() {
    let mut criterion = Criterion::default()
        .sample_size(30)
        .warm_up_time(std::time::Duration::from_millis(500))
        .configure_from_args();
    for steps in [100, 1000] {
        let step = |id: usize| {
            format!(
                "- {{id: {id}, call: t, capture_as: c{id}, deps: [{}], input_template: {{x: '{{{{c{0}.text}}}}'}}}}\n",
                id - 1
            )
        };
        let yaml = format!(
            "steps:\n- {{id: 0, call: t, capture_as: c0}}\n{}",
            (1..steps).map(step).collect::<String>()
        );
        let workflows = Workflows::new(
            prompt_compiler::compile(&Memory::from_iter([("workflows/w.yml", yaml)]), &Options::default())
                .library,
        );
        let snapshot = json!({"text": "x".repeat(100)});

        let memory = Arc::new(MemoryStore::new());
        let engine = Engine::new(workflows.clone(), memory.clone());
        engine.plan(PlanRequest::new("w").run_id("r")).unwrap();
        (0..steps - 1).for_each(|id| drop(engine.next("w", "r", &id.to_string(), &snapshot).unwrap()));
        let before_last = memory.load("w__r").unwrap().unwrap().bytes;

        let folder = tempfile::tempdir().unwrap();
        let stores: [(&str, Arc<dyn Store>); 2] =
            [("memory", memory), ("file", Arc::new(FileStore::new(folder.path())))];
        for (name, store) in stores {
            let engine = Engine::new(workflows.clone(), store.clone());
            let rewind = || {
                assert!(
                    store
                        .save("w__r", store.load("w__r").unwrap().map(|stored| stored.revision), &before_last)
                        .unwrap()
                )
            };
            let last = |()| assert!(engine.next("w", "r", &(steps - 1).to_string(), &snapshot).unwrap().done);
            criterion.bench_function(&format!("next/{steps}/{name}"), |bencher| {
                bencher.iter_batched(rewind, last, BatchSize::PerIteration)
            });
        }
        let write = || {
            let mut file = std::fs::File::create(folder.path().join("bare")).unwrap();
            file.write_all(&before_last).and_then(|()| file.sync_all()).unwrap();
        };
        criterion.bench_function(&format!("next/{steps}/bare write"), |bencher| bencher.iter(write));
    }
}
