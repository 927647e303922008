//! The `eval` feature, on the committed recordings and on a scripted model.

use prompt_runtime::client::Caller;
use prompt_runtime::eval::{Case, Eval, Report, Verdict};
use prompt_runtime::{Api, Message, Role};

mod prompts {
    prompt_runtime::prompts!("prompts/commit-kind");
}

const EXAMPLES: &str = "prompts/commit-kind/_examples";

#[derive(serde::Deserialize)]
struct Vars {
    subject: String,
}

async fn score(eval: &Eval, edition: prompts::Edition) -> Report {
    let request = |Vars { subject }| prompts::Kind { subject: &subject }.edition(edition).request();
    eval.run_files("prompts/commit-kind", "kind", request).await.unwrap()
}

#[tokio::test]
async fn what_promptc_recorded_is_replayed() {
    let eval = Eval::new(Caller::new(Api::OpenAiCompatible), EXAMPLES).offline(true);
    let (new, old) =
        (score(&eval, prompts::Edition::Default).await, score(&eval, prompts::Edition::Terse).await);
    let comparison = new.compare(&old).unwrap();
    assert_eq!((new.cases.len(), new.errors(), old.errors()), (17, 0, 0));
    assert_eq!(
        (comparison.fixed.len(), comparison.broken.len(), comparison.verdict),
        (5, 2, Verdict::Unclear)
    );
    assert!(
        new.require(0.3).is_ok() && new.require(1.0).unwrap_err().to_string().contains("failed: "),
        "{new}"
    );
}

#[tokio::test]
async fn a_run_records_once_and_can_be_spawned() {
    let folder = tempfile::tempdir().unwrap();
    let script = vec![Message::new(Role::Assistant, r#"{"kind": "fix"}"#); 17];
    let eval = Eval::new(Caller::new(Api::OpenAi).script(script), folder.path());
    let missing = score(&eval.clone().offline(true), prompts::Edition::Default).await;
    assert!(missing.score().is_none() && missing.require(0.0).is_err());
    for _ in 0..2 {
        let eval = eval.clone();
        let report =
            tokio::spawn(async move { score(&eval, prompts::Edition::Default).await }).await.unwrap();
        assert_eq!((report.passed(), report.failed()), (7, 10));
    }
}

#[tokio::test]
async fn a_scripts_answers_are_kept_apart_and_copies_count_once() {
    let folder = tempfile::tempdir().unwrap();
    let cases = || (0..10).map(|_| Case::new("one", prompts::Kind { subject: "a" }.request(), |_| true));
    let scripted = Caller::new(Api::OpenAi).script([Message::new(Role::Assistant, r#"{"kind": "fix"}"#)]);
    let report = Eval::new(scripted, folder.path()).run(cases()).await;
    assert_eq!((report.passed(), report.copies(), report.called()), (1, 9, 1));
    assert_eq!(
        Eval::new(Caller::new(Api::OpenAi), folder.path()).offline(true).run(cases()).await.errors(),
        10
    );
    let another = Caller::new(Api::OpenAi).script([Message::new(Role::Assistant, "No.")]);
    assert_eq!(Eval::new(another, folder.path()).run(cases()).await.failed(), 1);
}
