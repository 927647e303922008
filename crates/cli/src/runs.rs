//! `promptc runs`.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use clap::{Args, Subcommand};
use prompt_runtime::workflow::{FileStore, PostgresStore, RunInfo, RunState, Runs, Store, Workflows};
use serde_json::json;

use crate::arguments::{Format, StoreAt};
use crate::output::{self, Outcome, counted};
use crate::set::Set;

const UNITS: [(char, u64); 5] = [('w', 604_800), ('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)];

#[derive(Args)]
pub struct Arguments {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    store: StoreAt,
}

#[derive(Subcommand)]
enum Action {
    /// List every run and old copy
    List {
        /// The set, which tells whether a run in format 1 is finished
        set: Option<PathBuf>,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Print all that is recorded of one run, as JSON
    Show {
        /// Its name in the list, or its workflow
        name: String,
        /// Its id, after a workflow
        run_id: Option<String>,
    },
    /// Remove finished runs and old copies
    Prune {
        /// The set, which tells whether a run in format 1 is finished
        set: Option<PathBuf>,
        /// Only those unchanged for this long, such as 30d, 12h, 15m or 0s
        #[arg(long, value_name = "AGE", value_parser = age)]
        older_than: Duration,
        /// Only say what would be removed
        #[arg(long)]
        dry_run: bool,
    },
}

fn age(text: &str) -> Result<Duration, String> {
    let seconds = UNITS
        .iter()
        .find_map(|(unit, seconds)| text.strip_suffix(*unit)?.parse::<u64>().ok()?.checked_mul(*seconds));
    seconds
        .map(Duration::from_secs)
        .ok_or_else(|| "write a whole number and one of w, d, h, m and s, such as 30d".to_owned())
}

pub fn open_store(at: &StoreAt) -> Outcome<Arc<dyn Store>> {
    Ok(match (at.store.as_deref().filter(|url| !url.is_empty()), &at.state_dir) {
        (Some(_), Some(_)) => {
            return Err("--state-dir and --store (or PROMPTC_STORE) name two stores; give one".into());
        }
        (Some(url), None) => {
            Arc::new(PostgresStore::connect(url).map_err(|cause| format!("cannot open the store: {cause}"))?)
        }
        (None, folder) => Arc::new(FileStore::new(folder.clone().unwrap_or_else(|| ".promptc/state".into()))),
    })
}

pub fn run(arguments: &Arguments) -> Outcome {
    let mut runs = Runs::new(open_store(&arguments.store)?);
    if let Action::List { set: Some(set), .. } | Action::Prune { set: Some(set), .. } = &arguments.action {
        runs = runs.workflows(Workflows::from(Set::open(set)?.compiled.library));
    }
    match &arguments.action {
        Action::List { format: Format::Json, .. } => output::print_json(&json!({ "runs": runs.list()? })),
        Action::List { .. } => output::print(&table(&runs.list()?)),
        Action::Show { name, run_id } => output::print_json(
            &runs.show(&run_id.as_ref().map_or(name.clone(), |id| format!("{name}__{id}")))?,
        ),
        Action::Prune { older_than, dry_run, .. } => {
            let (pruned, verb) = if *dry_run {
                (runs.older_than(*older_than)?, "would remove")
            } else {
                (runs.prune(*older_than)?, "removed")
            };
            output::print(&pruned.iter().map(|run| format!("{verb} {}\n", run.name)).collect::<String>())?;
            let unknown = runs.list()?.iter().filter(|run| run.state == RunState::Unknown).count();
            let kept = (unknown > 0).then(|| {
                format!(
                    "; kept {} in format 1, which need the set that they began with",
                    counted(unknown, "run")
                )
            });
            output::log(&format!("{verb} {}{}", counted(pruned.len(), "run"), kept.unwrap_or_default()));
            Ok(())
        }
    }
}

fn table(runs: &[RunInfo]) -> String {
    let now = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_secs();
    let ago = |then: u64| {
        let seconds = now.saturating_sub(then / 1000);
        let (unit, length) = UNITS[1..].iter().find(|(_, length)| seconds >= *length).unwrap_or(&('s', 1));
        format!("{}{unit} ago", seconds / length)
    };
    let row = |run: &RunInfo| {
        let steps =
            format!("{}/{}", run.steps_done, run.steps.map_or("?".to_owned(), |steps| steps.to_string()));
        [
            run.name.clone(),
            format!("{:?}", run.state).to_lowercase(),
            steps,
            run.updated_at.map(ago).unwrap_or_default(),
        ]
    };
    output::table(
        &[["NAME", "STATE", "STEPS", "CHANGED"].map(str::to_owned)]
            .into_iter()
            .chain(runs.iter().map(row))
            .collect::<Vec<[String; 4]>>(),
    )
}
