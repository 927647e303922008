//! `promptc eval`.

mod arguments;
pub mod formats;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indicatif::ProgressBar;
use prompt_compiler::{Compilation, Disk, EXAMPLES_FOLDER, Prompt};
use prompt_core::Api;
use prompt_core::program::Variant;
use prompt_eval::Session;
use prompt_eval::files::{Cases, Differences, Side, recorded};
use prompt_runtime::client::Caller;
use prompt_runtime::eval::{Comparison, Report, Verdict};

use self::arguments::Format;
pub use self::arguments::{Arguments, Scoring};
use crate::coverage::Coverage;
use crate::output::{self, Failure, Outcome};
use crate::set::Set;

/// What to run for one prompt.
struct Plan<'s> {
    cases: Cases<'s>,
    baseline: Option<Side<'s>>,
    /// Why the baseline that was asked for is not run.
    no_verdict: Option<String>,
    differences: Differences,
}

/// What that gave.
struct Scored {
    id: String,
    report: Report,
    /// How many cases there are without `--limit`.
    available: usize,
    /// How many are left out as worked examples.
    quoted: usize,
    against: Option<Against>,
    no_verdict: Option<String>,
    unreached: Vec<String>,
    /// Each reason for the command to fail.
    shortfalls: Vec<String>,
}

impl Scored {
    fn errors(&self) -> usize {
        self.report.errors() + self.against.as_ref().map_or(0, |against| against.baseline.errors())
    }
}

struct Against {
    baseline: Report,
    comparison: Comparison,
    differences: Differences,
}

pub fn examples_folder(disk: &Disk, set: &Compilation) -> PathBuf {
    disk.folder().join(&set.root).join(EXAMPLES_FOLDER)
}

pub fn run(arguments: &Arguments) -> Outcome {
    let scored = match score_all(arguments) {
        Err(failure) if matches!(arguments.format, Format::Junit) => {
            let cause = failure.message();
            let _ = output::print(&formats::junit_of_refusal(&cause));
            return Err(cause.into());
        }
        outcome => outcome?,
    };
    let printed = output::print_foreign(&match arguments.format {
        Format::Text => formats::text(&scored),
        Format::Json => formats::json(&scored),
        Format::Junit => formats::junit(&scored),
    });
    // A reader that has gone away must not turn a failure into a success.
    let shortfalls =
        scored.iter().flat_map(|each| each.shortfalls.iter().map(|cause| format!("`{}` {cause}", each.id)));
    let shortfalls: Vec<String> = shortfalls.collect();
    if shortfalls.is_empty() { printed } else { Err(Failure::Message(shortfalls.join("; "))) }
}

/// The set with its cases. Its errors are shown, and so are the warnings about cases.
pub fn open(disk: &Disk) -> Outcome<Set> {
    let mut options = prompt_ide::options_with_examples(disk.folder());
    options.traces = true;
    let set = Set::compile(disk, &options);
    set.show(
        set.compiled
            .diagnostics
            .iter()
            .filter(|found| found.is_error || found.code == prompt_compiler::Code::IgnoredColumn),
    )?;
    Ok(set)
}

fn score_all(arguments: &Arguments) -> Outcome<Vec<Scored>> {
    let disk = Disk::open(&arguments.set)?;
    let set = open(&disk)?;
    let other = arguments
        .against
        .as_ref()
        .map(|side| crate::diff::open(side, &prompt_ide::options_with_types(disk.folder())))
        .transpose()?;

    let examples = examples_folder(&disk, &set.compiled);
    let prompts = chosen(&set, arguments.id.as_deref())?;
    let (api, model) = api_and_model(&arguments.scoring, arguments.id.as_deref(), &examples, &prompts)?;
    let caller = arguments.scoring.provider.caller_for(api);
    let plans = prompts
        .into_iter()
        .map(|prompt| plan(arguments, &set, other.as_ref(), prompt, model.as_deref(), &caller));
    let plans: Vec<Plan<'_>> = plans.collect::<Outcome<_>>()?;

    let session = arguments.scoring.session(caller, &examples);
    let trials: usize =
        plans.iter().map(|plan| plan.cases.all.len() * (1 + usize::from(plan.baseline.is_some()))).sum();
    let bar = ProgressBar::new(trials as u64 * u64::from(arguments.scoring.repeat));
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let score_plans = || -> Outcome<Vec<Scored>> {
        bar.reset();
        plans.iter().map(|plan| runtime.block_on(score(&set, plan, &session, &|| bar.inc(1)))).collect()
    };
    let mut scored = score_plans()?;
    if session.has_replayed_outdated() {
        output::log(
            "the server now has another model under this name, so the recorded cases are asked again",
        );
        scored = score_plans()?;
    }
    bar.finish_and_clear();
    Comparison::adjust(scored.iter_mut().filter_map(|each| Some(&mut each.against.as_mut()?.comparison)));
    for each in &mut scored {
        each.shortfalls = shortfalls(each, arguments.min_score);
    }

    // After an outage, the old recordings may be the only ones that there are.
    if arguments.prune && scored.iter().any(|each| each.errors() > 0 || each.no_verdict.is_some()) {
        output::log("nothing is pruned, since some cases have no answer");
    } else if arguments.prune {
        let mut used = session.used();
        for Plan { cases, baseline, .. } in &plans {
            let all = Cases::of(cases.owner, usize::MAX);
            used.extend(
                baseline.iter().flat_map(|side| {
                    recorded::replay(&examples, &all, side, api, arguments.scoring.repeat).1
                }),
            );
        }
        let ids: Vec<&str> = scored.iter().map(|each| each.id.as_str()).collect();
        let removed = recorded::prune(&examples, &set.compiled, arguments.id.as_deref(), &ids, used)?;
        output::log(&format!("removed {}", output::counted(removed, "unused recording")));
    }
    Ok(scored)
}

/// A replay needs no `--api` or `--api-model` where the recordings leave no choice.
pub fn api_and_model(
    arguments: &Scoring,
    id: Option<&str>,
    examples: &Path,
    prompts: &[&Prompt],
) -> Outcome<(Api, Option<String>)> {
    let provider = &arguments.provider;
    if let Some(api) = provider.api {
        return Ok((api, provider.api_model.clone()));
    }
    match &recorded::models(examples, id)[..] {
        [first, rest @ ..] if arguments.offline && rest.iter().all(|other| other.api == first.api) => {
            let has_no_model = prompts.iter().any(|prompt| prompt.settings.model.is_none());
            Ok((
                first.api,
                provider.api_model.clone().or((has_no_model && rest.is_empty()).then(|| first.model.clone())),
            ))
        }
        _ => Err("name the API with --api, or in PROMPTC_API".into()),
    }
}

pub fn chosen<'s>(set: &'s Set, id: Option<&str>) -> Outcome<Vec<&'s Prompt>> {
    let mut prompts = match id {
        Some(id) => vec![crate::render::find(set, id)?],
        None => set.compiled.prompts.iter().collect(),
    };
    prompts.retain(|prompt| prompt.cases().next().is_some());
    if prompts.is_empty() {
        let id = id.unwrap_or("<id>");
        return Err(format!("there are no cases; give an example in {EXAMPLES_FOLDER}/{id}.yml an `expect`, or add {EXAMPLES_FOLDER}/{id}.csv").into());
    }
    Ok(prompts)
}

fn plan<'s>(
    arguments: &'s Arguments,
    set: &'s Set,
    other: Option<&'s Set>,
    prompt: &'s Prompt,
    model: Option<&'s str>,
    caller: &Caller,
) -> Outcome<Plan<'s>> {
    let id = &prompt.program.id;
    let variant = |set: &Compilation, edition: Option<&String>| {
        Variant::named(
            edition.map(String::as_str),
            arguments.scoring.model.as_deref(),
            &set.editions,
            &set.models,
        )
    };
    let side = Side {
        set: &set.compiled,
        prompt,
        variant: variant(&set.compiled, arguments.scoring.edition.as_ref())?,
        model,
    };
    let mut cases = Cases::of(side, arguments.scoring.limit.map_or(usize::MAX, usize::from));
    cases.rehearse(&side, caller).map_err(|cause| format!("cannot score `{id}`: {cause}"))?;
    let alone =
        |cases, no_verdict| Plan { cases, baseline: None, no_verdict, differences: Differences::default() };
    if other.is_none() && arguments.against_edition.is_none() && arguments.against_api_model.is_none() {
        return Ok(alone(cases, None));
    }

    let old = other.unwrap_or(set);
    if arguments.id.is_none()
        && !old.compiled.has_errors()
        && old.compiled.prompts.iter().all(|prompt| prompt.program.id != *id)
    {
        output::log(&format!("`{id}` is not in the baseline, so it is only scored"));
        return Ok(alone(cases, None));
    }
    let baseline = Side {
        set: &old.compiled,
        prompt: crate::render::find(old, id)
            .map_err(|cause| format!("in the baseline, {}", cause.message()))?,
        variant: variant(
            &old.compiled,
            arguments.against_edition.as_ref().or(arguments.scoring.edition.as_ref()),
        )?,
        model: arguments.against_api_model.as_deref().or(model),
    };
    cases.leave_out_quoted(&baseline);
    let differences = match Differences::between(&cases, &baseline) {
        Ok(differences) => differences,
        Err(cause) => return Ok(alone(cases, Some(cause))),
    };
    cases
        .rehearse(&baseline, caller)
        .map_err(|cause| format!("cannot score the baseline of `{id}`: {cause}"))?;
    Ok(Plan { cases, baseline: Some(baseline), no_verdict: None, differences })
}

async fn score(
    set: &Set,
    Plan { cases, baseline, no_verdict, differences }: &Plan<'_>,
    session: &Arc<Session>,
    done: &(dyn Fn() + Sync),
) -> Outcome<Scored> {
    let report = cases.score(&cases.owner, session, done).await;
    let (mut against, mut no_verdict) = (None, no_verdict.clone());
    if let Some(side) = baseline {
        let baseline = cases.score(side, session, done).await;
        match report.compare(&baseline) {
            Ok(comparison) => {
                against = Some(Against { comparison, baseline, differences: differences.clone() })
            }
            Err(cause) => no_verdict = Some(cause.to_string()),
        }
    }
    Ok(Scored {
        id: cases.owner.prompt.program.id.clone(),
        report,
        available: cases.available,
        quoted: cases.quoted,
        against,
        no_verdict,
        shortfalls: Vec::new(),
        unreached: unreached(set, cases)?,
    })
}

/// The branches of the variant that was scored which no case takes.
fn unreached(set: &Set, Cases { owner, all, .. }: &Cases<'_>) -> Outcome<Vec<String>> {
    let Some(traced) = &owner.prompt.traced else { return Ok(Vec::new()) };
    let mut coverage = Coverage::default();
    all.iter().try_for_each(|case| coverage.add(owner.prompt, &owner.inputs(case)))?;
    Ok(coverage.unreached(set, traced.probes_of(owner.variant).into_iter(), "case"))
}

/// Each reason for the command to fail for this prompt.
fn shortfalls(scored: &Scored, least: Option<f64>) -> Vec<String> {
    let is_worse =
        scored.against.as_ref().is_some_and(|against| against.comparison.verdict == Verdict::Worse);
    let too_low = least.zip(scored.report.score()).filter(|(least, score)| score < least);
    let all = [
        (scored.errors() > 0)
            .then(|| format!("has {} with no answer", output::counted(scored.errors(), "case"))),
        scored.no_verdict.as_ref().map(|cause| format!("has no verdict: {cause}")),
        is_worse.then(|| "is worse than its baseline".to_owned()),
        too_low.map(|(least, score)| format!("scores {score:.3}, which is under {least}")),
    ];
    all.into_iter().flatten().collect()
}
