//! What every search needs: its cases, their marks, and the count of what it has spent.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use prompt_compiler::Example;
use prompt_eval::files::{Cases, Side};
use prompt_eval::{Report, Session};

use crate::candidate::{Candidate, Guard};
use crate::split::Split;
use crate::{Progress, Tuning};

pub(crate) struct Search<'s> {
    pub guard: &'s Guard<'s>,
    /// The held-out cases are not here, so no part of the search can see them.
    pub cases: &'s [&'s Example],
    pub proposer: Option<&'s str>,
    pub session: &'s Arc<Session>,
    pub progress: Progress,
    /// How many wordings other than the original it has scored.
    pub tried: usize,
    calls: usize,
    case_cost: usize,
    show: &'s (dyn Fn(Progress) + Sync),
}

/// How one candidate did on one case.
#[derive(Clone)]
pub(crate) struct Mark {
    pub score: f64,
    pub said: String,
    /// Why it failed, if it did.
    pub cause: Option<String>,
}

/// A candidate beside a rival, on the cases that both have been asked.
#[derive(Default)]
pub(crate) struct Tally {
    pub cases: usize,
    pub gained: f64,
    pub lost: f64,
}

impl Tally {
    pub fn of(candidate: &Candidate, rival: &Candidate, cases: &[usize]) -> Self {
        let mut tally = Self::default();
        for (new, old) in cases.iter().filter_map(|at| candidate.marks.get(at).zip(rival.marks.get(at))) {
            tally.cases += 1;
            tally.gained += (new.score - old.score).max(0.0);
            tally.lost += (old.score - new.score).max(0.0);
        }
        tally
    }

    /// About how far the net result would stray between two equal wordings.
    pub fn noise(&self) -> f64 {
        (self.gained + self.lost).sqrt()
    }
}

pub(crate) fn stopped(who: &str, cause: &str) -> String {
    format!("{who} no answer: {cause}; the next tuning with these flags goes on from the recordings")
}

impl<'s> Search<'s> {
    pub fn new(
        tuning: &'s Tuning<'s>,
        guard: &'s Guard<'s>,
        split: &'s Split<'s>,
        session: &'s Arc<Session>,
        show: &'s (dyn Fn(Progress) + Sync),
    ) -> Self {
        Self {
            guard,
            cases: &split.training,
            proposer: tuning.proposer.as_deref(),
            session,
            progress: Progress { spent: 0, best: None },
            tried: 0,
            calls: split.search_calls,
            case_cost: split.case_cost,
            show,
        }
    }

    /// How many more times it can ask a case.
    pub fn cases_left(&self) -> usize {
        self.calls.saturating_sub(self.progress.spent) / self.case_cost
    }

    pub async fn report(&mut self, side: &Side<'_>, cases: &[&'s Example]) -> Report {
        let (done, Self { progress, show, .. }) = (AtomicUsize::new(0), &*self);
        let tick = || {
            show(Progress { spent: progress.spent + done.fetch_add(1, Ordering::Relaxed) + 1, ..*progress })
        };
        let report =
            Cases::chosen(self.guard.original, cases.to_vec()).score(side, self.session, &tick).await;
        self.progress.spent += report.called() + report.replayed();
        report
    }

    /// Asks `candidate` those of `cases` that it has not been asked, as far as the calls go. It gives their total score.
    pub async fn mark(&mut self, candidate: &mut Candidate, cases: &[usize]) -> Result<f64, String> {
        let new: Vec<usize> = cases
            .iter()
            .copied()
            .filter(|at| !candidate.marks.contains_key(at))
            .take(self.cases_left())
            .collect();
        let is_first = candidate.marks.is_empty() && !new.is_empty();
        self.tried += usize::from(is_first && candidate.source != self.guard.source);
        let asked: Vec<&Example> = new.iter().map(|at| self.cases[*at]).collect();
        let report = self.report(&self.guard.side(candidate), &asked).await;
        for (at, case) in new.into_iter().zip(&report.cases) {
            // A wording that is too long for the model has only itself to blame.
            if let Some(cause) = case.error().filter(|cause| !cause.starts_with("context-too-long")) {
                return Err(stopped("a case got", cause));
            }
            let said = case.failure().map(|(_, said)| said).or(case.trials.first().map(|trial| &*trial.said));
            let cause = case.failure().map(|(cause, _)| cause).or(case.error()).map(str::to_owned);
            candidate.marks.insert(
                at,
                Mark { score: case.score().unwrap_or(0.0), said: said.unwrap_or_default().to_owned(), cause },
            );
        }
        Ok(cases.iter().filter_map(|at| candidate.marks.get(at)).map(|mark| mark.score).sum())
    }

    pub fn note_best(&mut self, best: &Candidate) {
        let total: f64 = best.marks.values().map(|mark| mark.score).sum();
        self.progress.best = (!best.marks.is_empty()).then(|| total / best.marks.len() as f64);
        (self.show)(self.progress);
    }
}
