//! A prompt's recorded results. Nothing here calls a model.

use prompt_compiler::{Compilation, EXAMPLES_FOLDER, Example, Prompt, join_path};
use prompt_core::{Value, object};
use prompt_eval::files::{Cases, Differences, Side, recorded};
use prompt_runtime::eval::{CaseResult, Report};

use super::rendering::chosen;
use super::text;
use super::watch::Watched;
use crate::diff::git::Head;
use crate::eval::examples_folder;
use crate::output::{Outcome, counted};

type Json = Value<'static>;

/// The page shows no more changed cases than this.
const MOST_CHANGED: usize = 200;

/// One wording on one model.
struct Row {
    label: String,
    model: String,
    report: Report,
    /// Why it cannot be a baseline, if it cannot.
    misfit: Option<String>,
}

pub fn results(watched: &Watched, asked: &Json) -> Outcome<Json> {
    let good = watched.sound(text(asked, "id"))?;
    let (set, prompt) = (&good.set.compiled, good.prompt);
    let own_files = format!("{}.", join_path(&set.root, &format!("{EXAMPLES_FOLDER}/{}", prompt.program.id)));
    if let Some(fault) =
        set.diagnostics.iter().find(|found| found.is_error && found.place.file.starts_with(&own_files))
    {
        return Err(format!(
            "There is no score while a file of cases has an error.\n{}",
            fault.render(&good.set.base, false)
        )
        .into());
    }
    let rows = rows(watched, set, prompt);
    let named = |key: &str| rows.iter().find(|row| row.label == text(asked, key));
    // The verdict is about the wording in the form, unless another is chosen.
    let own =
        format!("{} · ", super::describe::variant_name(&prompt.variants[chosen(asked, "variant", prompt)]));
    let own_rows = || rows.iter().filter(|row| row.label.starts_with(&own));
    let is_scored = |row: &&Row| row.report.score().is_some();
    // The model that the button would ask comes first.
    let asked_model = watched.provider.api_model.as_ref().or(prompt.settings.model.as_ref());
    let own_row = own_rows().filter(is_scored).min_by_key(|row| Some(&row.model) != asked_model);
    let new = named("new").filter(is_scored).or(own_row);
    let is_before_edit = |row: &&Row| {
        row.label.starts_with("git HEAD · ")
            && new.is_some_and(|new| new.model == row.model && new.label != row.label)
    };
    let old = named("old")
        .filter(is_scored)
        .or_else(|| rows.iter().filter(is_scored).find(is_before_edit))
        .or_else(|| rows.iter().filter(is_scored).find(|row| new.is_some_and(|new| new.label != row.label)));
    let plotted = |Row { label, report, .. }: &Row| {
        object! { "label": &**label, "score": report.score(), "interval": report.interval().map(Value::from), "scored": report.passed() + report.failed() }
    };
    let lacking = |Row { label, report, .. }: &Row| {
        let cause = report.cases.iter().find_map(CaseResult::error)?;
        Some(format!(
            "{label}: {} of {} have no score: {cause}",
            report.errors(),
            counted(report.cases.len(), "case")
        ))
    };
    let cases = Cases::of(Side { set, prompt, variant: Default::default(), model: None }, usize::MAX).all;
    let fields = prompt_compiler::form_fields(&prompt.program);
    let failure = |(case, result): (&&Example, &CaseResult)| {
        let (cause, _) = result.failure().filter(|_| result.copy_of.is_none())?;
        Some(object! {
            "name": &*case.name,
            "cause": cause,
            "rounds": crate::eval::formats::rounds(result),
            "values": super::form::filled(&Value::map(case.values.clone()), &fields),
            "history": serde_json::to_string(&case.history).ok().filter(|_| !case.history.is_empty()),
        })
    };
    Ok(object! {
        "cases": cases.len(),
        "failures": new.iter().flat_map(|row| cases.iter().zip(&row.report.cases)).filter_map(failure).collect::<Json>(),
        "rows": rows.iter().filter(is_scored).map(plotted).collect::<Json>(),
        "missing": rows.iter().filter(|row| is_scored(row) || row.label.starts_with(&own)).filter_map(lacking).collect::<Json>(),
        "compared": new.zip(old).map(|(new, old)| compared(&cases, new, old)),
    })
}

/// The set as it was last committed.
pub fn at_head(watched: &Watched) -> Option<Compilation> {
    let options = prompt_ide::options_with_types(watched.disk.folder());
    Some(prompt_compiler::compile(&Head::open(&watched.disk).ok()?, &options))
}

/// Each variant, and the prompt at `HEAD`, on each model that has recordings here.
fn rows(watched: &Watched, set: &Compilation, prompt: &Prompt) -> Vec<Row> {
    let (id, examples) = (&prompt.program.id, examples_folder(&watched.disk, set));
    let models = recorded::models(&examples, Some(id));
    let head = (!models.is_empty()).then(|| at_head(watched)).flatten();
    let earlier = head
        .iter()
        .flat_map(|set| set.prompts.iter().map(move |old| (set, old)))
        .find(|(_, old)| old.program.id == *id && !old.broken);

    let mut rows: Vec<Row> = Vec::new();
    for recorded in &models {
        let own = Side { set, prompt, variant: Default::default(), model: Some(&recorded.model) };
        let cases = Cases::of(own, usize::MAX);
        let variants = recorded::variants(prompt)
            .zip(&prompt.variants)
            .map(|(variant, names)| (super::describe::variant_name(names), Side { variant, ..own }));
        let first = rows.len();
        for (name, side) in
            variants.chain(earlier.map(|(set, prompt)| ("git HEAD".to_owned(), Side { set, prompt, ..own })))
        {
            // The most repeats that are recorded for as many cases as a single run is.
            let replay = |repeats: u32| recorded::replay(&examples, &cases, &side, recorded.api, repeats).0;
            let once = replay(1);
            let report = (2..=recorded.repeats)
                .rev()
                .map(replay)
                .find(|report| report.errors() == once.errors())
                .unwrap_or(once);
            let is_unedited = name == "git HEAD" && rows.get(first).is_some_and(|row| row.report == report);
            if !is_unedited {
                let has_one_api = models.iter().all(|other| other.api == recorded.api);
                let api = if has_one_api { String::new() } else { format!(" ({})", recorded.api) };
                rows.push(Row {
                    label: format!("{name} · {}{api}", recorded.model),
                    model: recorded.model.clone(),
                    report,
                    misfit: Differences::between(&cases, &side).err(),
                });
            }
        }
    }
    rows
}

fn compared(cases: &[&Example], new: &Row, old: &Row) -> Json {
    // The test needs as many repeats on each side.
    let repeats =
        [new, old].iter().filter_map(|row| Some(row.report.cases.first()?.trials.len())).min().unwrap_or(1);
    let [after, before] = [new, old].map(|row| {
        let mut report = row.report.clone();
        report.cases.iter_mut().for_each(|case| case.trials.truncate(repeats));
        report
    });
    let misfit = new.misfit.clone().or_else(|| old.misfit.clone());
    let comparison = match misfit
        .map_or_else(|| after.compare(&before).map_err(|cause| cause.to_string()), Err)
    {
        Ok(comparison) => comparison,
        Err(cause) => {
            return object! { "new": &*new.label, "old": &*old.label, "verdict": format!("no verdict: {cause}"), "changed": Vec::<Json>::new(), "hidden": 0 };
        }
    };
    let answer = |case: &CaseResult| {
        let (cause, said) =
            case.failure().unwrap_or(("", case.trials.first().map_or("", |trial| &trial.said)));
        object! { "said": said, "cause": cause }
    };
    let changed =
        comparison.broken.iter().map(|at| (*at, false)).chain(comparison.fixed.iter().map(|at| (*at, true)));
    let shown = |(at, is_fixed): (usize, bool)| {
        object! { "name": &*cases[at].name, "values": Value::map(cases[at].values.clone()).to_json(), "isFixed": is_fixed, "old": answer(&before.cases[at]), "new": answer(&after.cases[at]) }
    };
    object! {
        "new": &*new.label,
        "old": &*old.label,
        "verdict": comparison.to_string(),
        "changed": changed.take(MOST_CHANGED).map(shown).collect::<Json>(),
        "hidden": (comparison.fixed.len() + comparison.broken.len()).saturating_sub(MOST_CHANGED),
    }
}
