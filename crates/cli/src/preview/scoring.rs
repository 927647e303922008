//! The button that scores the current wording, and the one at `HEAD` if that differs.

use std::sync::atomic::{AtomicUsize, Ordering};

use prompt_compiler::{Compilation, Inputs};
use prompt_core::program::Variant;
use prompt_core::{Api, Value, object};
use prompt_eval::files::{Cases, Differences, Side, recorded};
use prompt_eval::{CaseResult, Eval, Session};

use super::evals::at_head;
use super::rendering::chosen;
use super::text;
use super::watch::Watched;
use crate::eval::examples_folder;
use crate::output::Outcome;

type Json = Value<'static>;

/// All that the work needs, since the files may change while it runs.
struct Subject {
    set: std::sync::Arc<crate::set::Set>,
    head: Option<Compilation>,
    id: String,
    variant: Variant,
    api: Api,
    model: Option<String>,
}

impl Subject {
    fn of(watched: &Watched, asked: &Json) -> Outcome<Self> {
        let prompt = watched.sound(text(asked, "id"))?.prompt;
        Ok(Self {
            set: watched.set.clone(),
            head: at_head(watched),
            id: prompt.program.id.clone(),
            variant: Inputs::example(&prompt.program.bodies[chosen(asked, "variant", prompt)], &Vec::new())
                .variant,
            api: watched.provider.api.ok_or("start `promptc preview` with --api to score a prompt")?,
            model: watched.provider.api_model.clone(),
        })
    }

    /// The cases, and the wordings to score on them.
    fn sides(&self) -> Result<(Cases<'_>, Vec<Side<'_>>), String> {
        let side = |set| {
            let prompt = Compilation::prompt(set, &self.id).filter(|prompt| !prompt.broken)?;
            Some(Side { set, prompt, variant: self.variant, model: self.model.as_deref() })
        };
        let own = side(&self.set.compiled).ok_or("the prompt is gone")?;
        let cases = Cases::of(own, usize::MAX);
        let wording = |side: &Side<'_>| {
            (side.prompt.program.body(side.variant).fingerprint.clone(), side.prompt.settings.clone())
        };
        let earlier = self.head.as_ref().and_then(side).filter(|old| wording(old) != wording(&own));
        let earlier = earlier.filter(|old| Differences::between(&cases, old).is_ok());
        Ok((cases, [own].into_iter().chain(earlier).collect()))
    }
}

/// The fewest and the most calls that scoring would take. A run's rounds and its judge are known only once it is asked.
pub fn cost(watched: &Watched, asked: &Json) -> Outcome<Json> {
    let subject = Subject::of(watched, asked)?;
    let ((cases, sides), examples) =
        (subject.sides()?, examples_folder(&watched.disk, &subject.set.compiled));
    let (mut fewest, mut most) = (0, 0);
    for side in &sides {
        cases.rehearse(side, &watched.provider.caller_for(subject.api))?;
        let (report, _) = recorded::replay(&examples, &cases, side, subject.api, 1);
        for (case, _) in cases.all.iter().zip(&report.cases).filter(|(_, result)| result.error().is_some()) {
            fewest += 1;
            most += case.checks.most_calls();
        }
    }
    Ok(object! { "fewest": fewest, "most": most, "hasBaseline": sides.len() > 1 })
}

pub fn start(watched: &mut Watched, asked: &Json) -> Outcome<Json> {
    let subject = Subject::of(watched, asked)?;
    let eval = Eval::new(
        watched.provider.caller_for(subject.api),
        examples_folder(&watched.disk, &subject.set.compiled),
    );
    let job = watched.jobs.start(object! { "done": 0, "total": 0 }, |state| async move {
        let (cases, sides) = match subject.sides() {
            Ok(found) => found,
            Err(cause) => return state.set(object! { "isOver": true, "error": cause }),
        };
        let (session, done, total) =
            (Session::new(eval, false), AtomicUsize::new(0), cases.all.len() * sides.len());
        let tick = || state.set(object! { "done": done.fetch_add(1, Ordering::Relaxed) + 1, "total": total });
        let mut error = None;
        for side in &sides {
            let report = cases.score(side, &session, &tick).await;
            error = error.or(report.cases.iter().find_map(CaseResult::error).map(str::to_owned));
        }
        state.set(object! { "isOver": true, "error": error });
    });
    Ok(object! { "job": job })
}
