//! Searches for a better wording of one prompt, and tests it on cases that the search never saw.
//!
//! It does no I/O of its own. The compiler checks each candidate in memory, and an eval's [`Session`] scores it.
//! Use it through `promptc tune`. This crate may change in any release.

mod candidate;
mod examples;
mod grow;
mod proposer;
mod race;
mod reach;
mod search;
mod shrink;
#[cfg(test)]
mod simulations;
mod split;

use std::sync::Arc;

use prompt_compiler::{Example, Options};
use prompt_eval::files::{Cases, Side};
use prompt_eval::{Report, Session, Verdict};

use self::candidate::{Candidate, Guard};
use self::search::Search;
use self::split::Split;

/// What makes a wording better.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// It passes more cases.
    Score,
    /// It has fewer tokens, and loses at most `margin` of the score.
    Tokens {
        /// From 0 to 1.
        margin: f64,
    },
}

/// What to tune, and how much to spend.
#[derive(Debug)]
pub struct Tuning<'s> {
    /// The prompt as it is, with its cases.
    pub cases: Cases<'s>,
    /// How to compile the set.
    pub options: Options,
    /// What to look for.
    pub goal: Goal,
    /// The most responses to use. Replayed ones count too, so that a second run takes the same way as the first.
    pub calls: usize,
    /// How many times the session asks each case.
    pub repeat: usize,
    /// The model that rewrites the text, if one should.
    pub proposer: Option<String>,
}

/// How far the search has got.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The responses that it has used.
    pub spent: usize,
    /// The score of the best wording so far, on the search's own cases.
    pub best: Option<f64>,
}

/// The winner, and the evidence for it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Tuned {
    /// The file that it is for, relative to the set.
    pub file: String,
    /// That file as it is.
    pub original: String,
    /// The same with the winner's wording. It is the original if nothing beat that.
    pub source: String,
    /// How many other wordings were scored.
    pub tried: usize,
    /// The original on the held-out cases.
    pub before: Evidence,
    /// The winner on the same cases.
    pub after: Evidence,
    /// The chance of a difference this large between two equal wordings.
    pub p: f64,
    /// With [`Goal::Tokens`], whether the evidence rules out a loss larger than the margin.
    pub is_within_margin: bool,
    /// Whether the winner has met the goal, by more than luck would explain.
    pub verdict: Verdict,
}

/// One wording on the held-out cases.
#[derive(Debug)]
#[non_exhaustive]
pub struct Evidence {
    /// Its results.
    pub report: Report,
    /// The mean size of its requests.
    pub tokens: usize,
}

impl Tuning<'_> {
    /// Searches, and then compares the winner with the original. It spends nothing if no verdict would be possible.
    pub async fn run(
        &self,
        session: &Arc<Session>,
        show: &(dyn Fn(Progress) + Sync),
    ) -> Result<Tuned, String> {
        let (split, guard) = (Split::of(self)?, Guard::new(self.cases.owner, self.options.clone())?);
        let mut search = Search::new(self, &guard, &split, session, show);
        let winner = match self.goal {
            Goal::Score => grow::best(&mut search).await?,
            Goal::Tokens { margin } => shrink::shortest(&mut search, margin).await?,
        };
        let side = guard.side(&winner);
        // Two cases with other values may still ask the same question.
        let held_out: Vec<&Example> =
            split.held_out.iter().copied().filter(|case| !side.quotes(case)).collect();
        let before = evidence(&mut search, &self.cases.owner, &held_out).await?;
        let after = evidence(&mut search, &side, &held_out).await?;
        let comparison = after.report.compare(&before.report).map_err(|cause| cause.to_string())?;
        let is_within_margin =
            matches!(self.goal, Goal::Tokens { margin } if comparison.loses_at_most(margin));
        let verdict = match self.goal {
            Goal::Score => comparison.verdict,
            Goal::Tokens { .. } if after.tokens < before.tokens && is_within_margin => Verdict::Better,
            Goal::Tokens { .. } if comparison.verdict == Verdict::Worse => Verdict::Worse,
            Goal::Tokens { .. } => Verdict::Unclear,
        };
        let (Candidate { source, .. }, tried) = (winner, search.tried);
        Ok(Tuned {
            file: guard.file,
            original: guard.source,
            source,
            tried,
            before,
            after,
            p: comparison.p,
            is_within_margin,
            verdict,
        })
    }
}

async fn evidence<'s>(
    search: &mut Search<'s>,
    side: &Side<'_>,
    cases: &[&'s Example],
) -> Result<Evidence, String> {
    let report = search.report(side, cases).await;
    if let Some(cause) = report.cases.iter().find_map(prompt_eval::CaseResult::error) {
        return Err(search::stopped("a case got", cause));
    }
    let size = |case: &&Example| side.first_request(case)?.input_tokens().map_err(|cause| cause.to_string());
    let total: usize = cases.iter().map(size).sum::<Result<usize, String>>()?;
    Ok(Evidence { report, tokens: total.div_ceil(cases.len().max(1)) })
}
