//! What `709bff7` documented and stored. `crates/cli/tests/cli/evals.rs` replays all its recordings.

#[allow(clippy::all)]
mod released {
    include!("709bff7/program.rs");
}

#[tokio::test]
async fn the_client_budgets_and_evals_give_the_released_output() {
    super::assert_same_lines(&released::output().await.unwrap(), include_str!("709bff7/output.txt"));
}
