//! Whether one report is better than another, by more than chance would explain.

use std::collections::HashSet;
use std::fmt;

use crate::report::{CaseResult, Report, Shortfall, mixture};
use crate::statistics::{self, SIGNIFICANCE};

/// One report beside that of a baseline, over the cases that both have scored.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The positions of the cases that now pass more often.
    pub fixed: Vec<usize>,
    /// The positions of the cases that now pass less often.
    pub broken: Vec<usize>,
    /// The chance of a difference this large between two equal prompts.
    pub p: f64,
    /// The same, allowing for the other comparisons of its run. See [`Comparison::adjust`].
    pub adjusted_p: f64,
    /// What the test says, at 5%.
    pub verdict: Verdict,
    /// If that is unclear, about how many cases in all would settle it.
    pub cases_needed: Option<usize>,
    /// For each case, its score less the baseline's.
    differences: Vec<f64>,
}

/// Whether a prompt beats its baseline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It passes more cases, by more than chance would explain.
    Better,
    /// It passes fewer cases, by more than chance would explain.
    Worse,
    /// The difference may be chance.
    Unclear,
}

impl Report {
    /// Compares this with `baseline`, which must have run the same cases in the same order, as many times.
    pub fn compare(&self, baseline: &Self) -> Result<Comparison, Shortfall> {
        let shape = |case: &CaseResult| (case.name.clone(), case.trials.len());
        if !self.cases.iter().map(shape).eq(baseline.cases.iter().map(shape)) {
            return Err(Shortfall(
                "the two reports differ in their cases, their order or their repeats".to_owned(),
            ));
        }
        if let Some(cause) = mixture(self.sources().chain(baseline.sources())) {
            return Err(Shortfall(format!(
                "{cause}, so the sides differ in more than wording; run both with `fresh`"
            )));
        }
        let (mut fixed, mut broken, mut passes, mut differences) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        let mut seen = HashSet::new();
        for (at, (new, old)) in self.cases.iter().zip(&baseline.cases).enumerate() {
            let Some((new_score, old_score)) = new.score().zip(old.score()) else { continue };
            // Cases that share their responses and their results on both sides are one piece of evidence.
            if !seen.insert((new.evidence(), old.evidence())) {
                continue;
            }
            let difference = new.passes() as i64 - old.passes() as i64;
            fixed.extend((difference > 0).then_some(at));
            broken.extend((difference < 0).then_some(at));
            passes.push(difference);
            differences.push(new_score - old_score);
        }
        let p = statistics::p_value(&passes);
        let mut comparison = Comparison {
            fixed,
            broken,
            p,
            adjusted_p: p,
            verdict: Verdict::Unclear,
            cases_needed: None,
            differences,
        };
        Comparison::adjust([&mut comparison]);
        Ok(comparison)
    }
}

impl Comparison {
    /// Whether a paired 95% interval shows that at most `margin` of the baseline's score is lost.
    pub fn loses_at_most(&self, margin: f64) -> bool {
        statistics::loses_at_most(&self.differences, margin)
    }

    /// The fewest cases that can show [that](Self::loses_at_most), if the two sides agree on every one.
    pub fn cases_for_margin(margin: f64) -> usize {
        statistics::cases_for_margin(margin)
    }

    /// Makes the 5% hold for all of `comparisons` together, by Holm's method.
    ///
    /// Of twenty unchanged prompts, one would otherwise often be called `worse`.
    pub fn adjust<'c>(comparisons: impl IntoIterator<Item = &'c mut Self>) {
        let all: Vec<&mut Self> = comparisons.into_iter().collect();
        let adjusted = statistics::holm(&all.iter().map(|each| each.p).collect::<Vec<f64>>());
        let significance = SIGNIFICANCE / all.len() as f64;
        for (comparison, p) in all.into_iter().zip(adjusted) {
            let differences = &comparison.differences;
            comparison.verdict = match differences.iter().sum::<f64>() {
                _ if p >= SIGNIFICANCE => Verdict::Unclear,
                0.0.. => Verdict::Better,
                _ => Verdict::Worse,
            };
            let is_open = comparison.verdict == Verdict::Unclear && !differences.is_empty();
            comparison.cases_needed = is_open.then(|| statistics::cases_needed(differences, significance));
            comparison.adjusted_p = p;
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shown = |p: f64| if p < 0.001 { "p < 0.001".to_owned() } else { format!("p = {p:.3}") };
        write!(
            f,
            "{}: {} fixed, {} broken, {}",
            self.verdict,
            self.fixed.len(),
            self.broken.len(),
            shown(self.p)
        )?;
        if shown(self.adjusted_p) != shown(self.p) {
            write!(f, " ({} with the run's other comparisons)", shown(self.adjusted_p))?;
        }
        match self.cases_needed {
            Some(count) if self.p >= 1.0 && self.fixed.len() == self.broken.len() => {
                write!(
                    f,
                    "; about {count} cases would show a difference of {} in the score",
                    statistics::SMALL_DIFFERENCE
                )
            }
            Some(count) => write!(f, "; about {count} cases would settle it"),
            None => Ok(()),
        }
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Better => "better",
            Self::Worse => "worse",
            Self::Unclear => "unclear",
        })
    }
}
