//! `promptc tune`.

use std::path::PathBuf;

use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressStyle};
use prompt_compiler::{Disk, join_path};
use prompt_core::program::Variant;
use prompt_core::{Value, object};
use prompt_eval::Verdict;
use prompt_eval::files::{Cases, Side};
use prompt_tune::{Progress, Tuned, Tuning};

use crate::arguments::Format;
use crate::eval::{self, Scoring};
use crate::output::{self, Outcome};

#[derive(Args)]
#[command(after_help = "Exit status: 0 for any verdict.")]
pub struct Arguments {
    set: PathBuf,
    /// The prompt's id
    id: String,
    #[command(flatten)]
    scoring: Scoring,
    /// What to look for
    #[arg(long, value_enum, default_value = "score")]
    goal: Goal,
    /// With --goal tokens, the most of the score that may be lost
    #[arg(long, value_name = "SCORE", default_value_t = 0.05, value_parser = margin)]
    margin: f64,
    /// The most calls, with those of judges, the proposer and the final test
    #[arg(long, value_name = "N", default_value_t = 1000)]
    calls: usize,
    /// A model of the same API that rewrites the text
    #[arg(long, value_name = "MODEL")]
    proposer: Option<String>,
    /// Change the prompt's file, if the verdict is `better`
    #[arg(long)]
    write: bool,
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
}

#[derive(Clone, Copy, ValueEnum)]
enum Goal {
    /// A wording that passes more cases
    Score,
    /// A shorter wording that scores as well
    Tokens,
}

fn margin(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|margin| (0.001..1.0).contains(margin))
        .ok_or("expected a number from 0.001 to under 1, such as 0.05")
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (disk, scoring) = (Disk::open(&arguments.set)?, &arguments.scoring);
    let set = eval::open(&disk)?;
    let (examples, prompts) =
        (eval::examples_folder(&disk, &set.compiled), eval::chosen(&set, Some(&arguments.id))?);
    let (api, model) = eval::api_and_model(scoring, Some(&arguments.id), &examples, &prompts)?;
    let compiled = &set.compiled;
    let variant = Variant::named(
        scoring.edition.as_deref(),
        scoring.model.as_deref(),
        &compiled.editions,
        &compiled.models,
    )?;
    let side = Side { set: compiled, prompt: prompts[0], variant, model: model.as_deref() };
    let (cases, caller) =
        (Cases::of(side, scoring.limit.map_or(usize::MAX, usize::from)), scoring.provider.caller_for(api));
    cases.rehearse(&side, &caller).map_err(|cause| format!("cannot score `{}`: {cause}", arguments.id))?;

    let tuning = Tuning {
        cases,
        options: prompt_ide::options_with_types(disk.folder()),
        goal: match arguments.goal {
            Goal::Score => prompt_tune::Goal::Score,
            Goal::Tokens => prompt_tune::Goal::Tokens { margin: arguments.margin },
        },
        calls: arguments.calls,
        repeat: scoring.repeat as usize,
        proposer: arguments.proposer.clone(),
    };
    let session = scoring.session(caller, &examples);
    session.limit_calls(arguments.calls);
    let bar = ProgressBar::new(arguments.calls as u64)
        .with_style(ProgressStyle::with_template("{wide_bar} {pos}/{len} calls {msg}")?);
    let show = |Progress { spent, best }| {
        bar.set_position(spent as u64);
        best.into_iter().for_each(|best| bar.set_message(format!("best so far {best:.2}")));
    };
    let tuned = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?
        .block_on(tuning.run(&session, &show));
    bar.finish_and_clear();
    let tuned = tuned?;

    let shown = join_path(&set.base, &tuned.file);
    let printed = output::print_foreign(&match arguments.format {
        Format::Text => text(&tuned, tuning.goal, &shown, session.calls()),
        Format::Json => json(&tuned, session.calls()).to_indented_json(2) + "\n",
    });
    match (arguments.write, tuned.verdict) {
        (true, Verdict::Better) => {
            write(&disk.folder().join(&tuned.file), &tuned)
                .map_err(|cause| format!("did not write `{shown}`: {cause}"))?;
            output::log(&format!("wrote {shown}"));
        }
        (true, _) => output::log("nothing is written, since the verdict is not `better`"),
        (false, _) => {}
    }
    printed
}

/// The file keeps its byte order mark and its line ends.
fn write(path: &std::path::Path, tuned: &Tuned) -> Result<(), String> {
    let saved = std::fs::read_to_string(path).map_err(|cause| format!("{cause}; apply the diff yourself"))?;
    let text = saved.trim_start_matches('\u{FEFF}');
    if text.replace("\r\n", "\n") != tuned.original {
        return Err("it has changed since the search began; apply the diff yourself".to_owned());
    }
    let source =
        if text.contains("\r\n") { tuned.source.replace('\n', "\r\n") } else { tuned.source.clone() };
    crate::files::write(path, saved[..saved.len() - text.len()].to_owned() + &source)
        .map_err(|cause| cause.to_string())
}

fn text(tuned: &Tuned, goal: prompt_tune::Goal, file: &str, calls: usize) -> String {
    let Tuned { original, source, before, after, p, verdict, .. } = tuned;
    let diff = match goal {
        _ if original != source => {
            similar::TextDiff::from_lines(original, source).unified_diff().header(file, file).to_string()
        }
        _ if tuned.tried > 0 => "No wording beat the original.\n".to_owned(),
        prompt_tune::Goal::Score => {
            "No other wording could be tried. A worked example needs a case whose whole answer is known, \
             and whose values are all in the last user message.\n"
                .to_owned()
        }
        prompt_tune::Goal::Tokens { .. } => {
            "No other wording could be tried. A cut needs a paragraph that the cases reach, with no value in it.\n"
                .to_owned()
        }
    };
    let reason = match goal {
        prompt_tune::Goal::Score => format!("p = {p:.3}"),
        prompt_tune::Goal::Tokens { margin } => {
            let not = if tuned.is_within_margin { "" } else { "not " };
            format!("a loss of more than {margin} is {not}ruled out")
        }
    };
    format!(
        "{diff}\nOn {} that the search never saw:\nbefore: {}\nafter:  {}\ntokens: {} before, {} after\n{}\n{verdict}: {reason}\n",
        output::counted(before.report.counted().count(), "case"),
        before.report.summary(),
        after.report.summary(),
        before.tokens,
        after.tokens,
        output::counted(calls, "call"),
    )
}

fn json(Tuned { source, before, after, p, verdict, .. }: &Tuned, calls: usize) -> Value<'static> {
    let held_out = object! {
        "cases": before.report.counted().count(),
        "before": before.report.score(),
        "after": after.report.score(),
        "p": *p,
        "intervals": object! { "before": before.report.interval().map(Value::from), "after": after.report.interval().map(Value::from) },
    };
    object! {
        "verdict": verdict.to_string(),
        "calls": calls,
        "held_out": held_out,
        "tokens": object! { "before": before.tokens, "after": after.tokens },
        "source": &**source,
    }
}
