//! The arguments of `promptc eval`.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueEnum, value_parser};
use prompt_eval::{Eval, Session};
use prompt_runtime::client::Caller;

use crate::arguments::Provider;

#[derive(Args)]
#[command(
    after_help = "Exit status: 1 if a case gets no answer, the verdict is `worse`, or a score is under --min-score."
)]
pub struct Arguments {
    pub set: PathBuf,
    /// The prompt's id (default: every prompt that has cases)
    pub id: Option<String>,
    #[command(flatten)]
    pub scoring: Scoring,
    /// Compare with another set, or REV:path in git
    #[arg(long, value_name = "SIDE")]
    pub against: Option<String>,
    /// Compare with this edition
    #[arg(long, value_name = "EDITION")]
    pub against_edition: Option<String>,
    /// Compare with another of the provider's models
    #[arg(long, value_name = "NAME")]
    pub against_api_model: Option<String>,
    /// Then remove the recordings that no case uses
    #[arg(long)]
    pub prune: bool,
    /// Fail if a prompt scores under this, from 0 to 1
    #[arg(long, value_name = "SCORE", value_parser = score)]
    pub min_score: Option<f64>,
    #[arg(long, value_enum, default_value_t)]
    pub format: Format,
}

// How cases are asked. `tune` takes these too.
#[derive(Args)]
pub struct Scoring {
    #[command(flatten)]
    pub provider: Provider,
    /// The edition to score (default: the prompt's own file)
    #[arg(long)]
    pub edition: Option<String>,
    /// Which of the set's `models` to render for (default: the first)
    #[arg(long)]
    pub model: Option<String>,
    /// Call nothing, and fail if a recording is missing
    #[arg(long, conflicts_with = "fresh")]
    pub offline: bool,
    /// Call again, and replace the recordings
    #[arg(long)]
    pub fresh: bool,
    /// The most calls in flight
    #[arg(long, value_name = "N", default_value = "4")]
    pub jobs: NonZeroUsize,
    /// How many times to ask each case
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = value_parser!(u32).range(1..=i64::from(prompt_eval::files::MOST_REPEATS)))]
    pub repeat: u32,
    /// Take a sample of N of each prompt's cases, the same at every run
    #[arg(long, value_name = "N")]
    pub limit: Option<NonZeroUsize>,
}

impl Scoring {
    pub fn session(&self, caller: Caller, examples: &Path) -> Arc<Session> {
        let eval = Eval::new(caller, examples)
            .offline(self.offline)
            .fresh(self.fresh)
            .jobs(self.jobs.get())
            .repeat(self.repeat);
        Session::new(eval, false)
    }
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub enum Format {
    #[default]
    Text,
    Json,
    Junit,
}

fn score(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|score| (0.0..=1.0).contains(score))
        .ok_or("expected a number from 0 to 1, such as 0.9")
}
