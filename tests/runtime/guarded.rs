//! A test of a Rust value gives what its content says, and guards what stands under it.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use prompt_runtime::Prompt as _;

mod set {
    prompt_runtime::prompts!("tests/fixtures/guarded");
}

#[derive(Clone)]
pub struct Job {
    owner: String,
    is_ready: bool,
}

pub struct Owner<'a>(&'a str);

#[derive(Default)]
pub struct Queue {
    jobs: Vec<Job>,
    calls: AtomicUsize,
}

impl Queue {
    fn head(&self) -> Job {
        self.calls.fetch_add(1, Ordering::Relaxed);
        self.jobs[0].clone()
    }

    fn sorted(&self) -> Vec<Job> {
        self.calls.fetch_add(10, Ordering::Relaxed);
        self.jobs.iter().rev().cloned().collect()
    }
}

impl Job {
    fn owner(&self) -> Owner<'_> {
        Owner(&self.owner)
    }
}

impl Owner<'_> {
    fn initial(&self) -> &str {
        &self.0[..1]
    }
}

pub fn queue_of(owners: &str) -> Queue {
    let job = |owner: &str| Job { owner: owner.trim_matches('-').to_owned(), is_ready: owner != "-" };
    Queue { jobs: owners.split_whitespace().map(job).collect(), ..Queue::default() }
}

#[test]
fn an_override_runs_a_method_once_and_only_where_it_is_reached() {
    let folder = tempfile::tempdir().unwrap();
    let edited =
        include_str!("../fixtures/guarded/queue.md").replace("Empty.", "Idle.").replace("Next", "Then");
    std::fs::write(folder.path().join("queue.md"), edited).unwrap();
    let handle = set::overrides(folder.path());
    assert_eq!(handle.reload().changed, ["queue"]);
    for (owners, text, calls) in [("", "Idle.", 10), ("Ann - Bo", "Then: A\n B A", 11)] {
        let queue = queue_of(owners);
        assert_eq!(handle.render(&set::Queue { queue: &queue }), text);
        assert_eq!(queue.calls.into_inner(), calls);
    }
}

#[test]
fn the_catalog_runs_a_method_of_a_result_only_where_it_is_reached() {
    for (owner, text) in [("", "none"), ("Ann", "A")] {
        assert_eq!(set::catalog().render("found", [("owner", owner)]).unwrap(), text);
    }
}

pub struct Tested {
    outcome: Result<u8, String>,
    maybe_outcome: Option<Result<(), ()>>,
    flag: AtomicBool,
    count: Arc<AtomicUsize>,
    cell: Cell<Option<bool>>,
    shared: Rc<RefCell<Vec<Job>>>,
    locked: Mutex<Option<Arc<Vec<Job>>>>,
    once: OnceLock<String>,
    twice: Option<Option<u8>>,
    fields: serde_json::Map<String, serde_json::Value>,
    name: std::ffi::OsString,
    wrapped: std::num::Wrapping<u8>,
}

#[test]
fn results_atomics_cells_and_other_collections_test_as_their_content() {
    for (is_on, text) in [(false, ""), (true, "abcdefghijkl")] {
        let (count, word) = (u8::from(is_on), if is_on { "a" } else { "" });
        let tested = Tested {
            outcome: if is_on { Ok(0) } else { Err("boom".into()) },
            maybe_outcome: Some(is_on.then_some(()).ok_or(())),
            flag: is_on.into(),
            count: Arc::new(usize::from(count).into()),
            cell: Some(is_on).into(),
            shared: Rc::new(queue_of(word).jobs.into()),
            locked: Some(Arc::new(queue_of(word).jobs)).into(),
            once: word.to_owned().into(),
            twice: Some(Some(count)),
            fields: word.chars().map(|key| (key.into(), 0.into())).collect(),
            name: word.into(),
            wrapped: std::num::Wrapping(count),
        };
        assert_eq!(set::Truth(&tested).edition(set::Edition::Brief).messages()[0].content, text);
    }
}

#[test]
fn a_view_can_cross_threads_when_its_values_can() {
    let queue = queue_of("");
    let (plain, own) = (set::Found { owner: "" }, set::Queue { queue: &queue });
    let (plain, own) = (plain.edition(set::Edition::Brief), own.edition(set::Edition::Brief));
    let text =
        std::thread::scope(|scope| scope.spawn(move || plain.render() + &own.render()).join().unwrap());
    assert_eq!(text, "noneEmpty.");
}

#[derive(serde::Serialize, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[serde(rename_all = "lowercase", rename_all_fields = "SCREAMING-KEBAB-CASE")]
pub enum Plan {
    Trial,
    PayAsYouGo { per_call: u8 },
    Free,
}

#[derive(serde::Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Account {
    is_admin: bool,
    last_login: Result<u8, String>,
    plans: std::collections::HashSet<Plan>,
    seats: std::collections::HashMap<u32, u8>,
}

#[test]
fn the_catalog_gives_what_rust_gives_whatever_the_case_and_the_order() {
    let account = Account {
        is_admin: true,
        last_login: Err("never".into()),
        plans: [Plan::Free, Plan::PayAsYouGo { per_call: 2 }, Plan::Trial].into(),
        seats: [(10, 1), (2, 1)].into(),
    };
    let text = set::Account(&account).render();
    assert_eq!(text, "admin, new: trial 2 other 2,10");
    assert_eq!(set::catalog().render_serde("account", &account).unwrap(), text);
    // serde_json sorts the keys as text.
    let error = set::catalog().render_serde("account", &serde_json::json!(account)).unwrap_err();
    assert!(error.to_string().contains("number keys are out of order"), "{error}");
    let given = serde_json::json!({"ids": [10, 2], "names": {"10": "a", "2": "b"}});
    assert_eq!(set::catalog().render_serde("sorted", &given).unwrap(), "2,10 2,10");
}

#[test]
fn a_method_with_no_key_is_an_error() {
    let error =
        set::catalog().render_serde("queue", &serde_json::json!({"queue": {"jobs": []}})).unwrap_err();
    assert!(error.to_string().contains("`queue.sorted()` has no value"), "{error}");
}
