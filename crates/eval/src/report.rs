//! What an eval found, and how that compares with a baseline.

use std::fmt;
use std::time::Duration;

use prompt_client::Usage;

use crate::statistics;

/// The text of a report lists this many failures, and as many errors.
const MOST_LISTED: usize = 10;
const LONGEST_QUOTE: usize = 300;

/// The results of all the cases. Its `Display` is the report that `promptc eval` prints.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Report {
    /// In the order in which the cases were given.
    pub cases: Vec<CaseResult>,
}

/// The results of one case.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CaseResult {
    /// The case's name.
    pub name: String,
    /// One for each time that it was asked.
    pub trials: Vec<Trial>,
}

/// One asking of one case.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trial {
    /// How it went.
    pub outcome: Outcome,
    /// What the model said, with a line for each call of a tool.
    pub said: String,
    /// What it cost when it was recorded.
    pub usage: Usage,
    /// How long it took when it was recorded.
    pub latency: Duration,
    /// Whether history or `priority` blocks were dropped from its request, to fit `max_input_tokens`.
    pub is_trimmed: bool,
}

/// How a trial went.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Outcome {
    /// The answer was right.
    Passed,
    /// The answer was wrong, unreadable or refused, for this reason.
    Failed(String),
    /// There was no answer, for this reason. It says nothing about the prompt.
    Error(String),
}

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
    /// What the test says, at 5%.
    pub verdict: Verdict,
    /// If that is unclear, about how many cases in all would settle it.
    pub cases_needed: Option<usize>,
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

/// Why a report does not meet what was asked of it. Its `Debug` is its text, so that a failed test reads well.
#[derive(Clone, PartialEq, Eq)]
pub struct Shortfall(String);

impl Trial {
    #[doc(hidden)]
    pub fn unanswered(cause: String) -> Self {
        Self {
            outcome: Outcome::Error(cause),
            said: String::new(),
            usage: Usage::default(),
            latency: Duration::ZERO,
            is_trimmed: false,
        }
    }

    /// This trial, failed if there is a `fault`.
    #[doc(hidden)]
    #[must_use]
    pub fn failing(self, fault: Option<String>) -> Self {
        Self { outcome: fault.map_or(self.outcome, Outcome::Failed), ..self }
    }
}

impl CaseResult {
    /// The share of its trials that passed, or `None` if any had no answer.
    pub fn score(&self) -> Option<f64> {
        self.error().is_none().then(|| self.passes() as f64 / self.trials.len().max(1) as f64)
    }

    /// Why a trial had no answer, if one had none.
    pub fn error(&self) -> Option<&str> {
        self.trials.iter().find_map(|trial| {
            if let Outcome::Error(cause) = &trial.outcome { Some(cause.as_str()) } else { None }
        })
    }

    /// Why the first trial that failed did so, and what the model said. A case with an error has no failure.
    pub fn failure(&self) -> Option<(&str, &str)> {
        let mut trials = self.trials.iter().filter(|_| self.error().is_none());
        trials.find_map(|trial| {
            if let Outcome::Failed(cause) = &trial.outcome {
                Some((cause.as_str(), trial.said.as_str()))
            } else {
                None
            }
        })
    }

    fn passes(&self) -> usize {
        self.trials.iter().filter(|trial| trial.outcome == Outcome::Passed).count()
    }
}

impl Report {
    /// How many cases passed every time.
    pub fn passed(&self) -> usize {
        self.cases.len() - self.failed() - self.errors()
    }

    /// How many cases were answered, and failed at least once.
    pub fn failed(&self) -> usize {
        self.cases.iter().filter_map(CaseResult::failure).count()
    }

    /// How many cases went unanswered at least once. They are in no score.
    pub fn errors(&self) -> usize {
        self.cases.iter().filter_map(CaseResult::error).count()
    }

    /// How many cases lost some of their request to `max_input_tokens`.
    pub fn trimmed(&self) -> usize {
        self.cases.iter().filter(|case| case.trials.iter().any(|trial| trial.is_trimmed)).count()
    }

    /// The mean of the cases' scores, from 0 to 1, or `None` if no case has one.
    pub fn score(&self) -> Option<f64> {
        // Whole numbers are added, so that rounding cannot put a score just under a minimum that it meets.
        let scored = || self.cases.iter().filter(|case| case.error().is_none());
        let trials: usize = scored().map(|case| case.trials.len()).sum();
        (trials > 0).then(|| scored().map(CaseResult::passes).sum::<usize>() as f64 / trials as f64)
    }

    /// The low and high ends of the score's 95% interval.
    pub fn interval(&self) -> Option<[f64; 2]> {
        Some(statistics::interval(self.score()?, self.cases.len() - self.errors()))
    }

    /// The tokens of all the trials, as they were recorded.
    pub fn usage(&self) -> Usage {
        let mut usage = Usage::default();
        self.cases.iter().flat_map(|case| &case.trials).for_each(|trial| usage += trial.usage);
        usage
    }

    /// The median time of an answer, as it was recorded.
    pub fn latency(&self) -> Option<Duration> {
        let answered = self
            .cases
            .iter()
            .flat_map(|case| &case.trials)
            .filter(|trial| !matches!(trial.outcome, Outcome::Error(_)));
        let mut times: Vec<Duration> = answered.map(|trial| trial.latency).collect();
        times.sort_unstable();
        times.get(times.len() / 2).copied()
    }

    /// Fails, with the whole report as its message, if any case is an error or the score is under `least`.
    pub fn require(&self, least: f64) -> Result<(), Shortfall> {
        match self.score() {
            _ if self.errors() > 0 => Err(Shortfall(format!("some cases got no answer\n{self}"))),
            Some(score) if score >= least => Ok(()),
            Some(_) => Err(Shortfall(format!("the score is under {least}\n{self}"))),
            None => Err(Shortfall("there are no cases".to_owned())),
        }
    }

    /// Compares this with `baseline`, which must have run the same cases in the same order, as many times.
    pub fn compare(&self, baseline: &Self) -> Result<Comparison, Shortfall> {
        let shape = |case: &CaseResult| (case.name.clone(), case.trials.len());
        if !self.cases.iter().map(shape).eq(baseline.cases.iter().map(shape)) {
            return Err(Shortfall(
                "the two reports differ in their cases, their order or their repeats".to_owned(),
            ));
        }
        let (mut fixed, mut broken, mut passes, mut scores) =
            (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (at, (new, old)) in self.cases.iter().zip(&baseline.cases).enumerate() {
            let Some((new_score, old_score)) = new.score().zip(old.score()) else { continue };
            let difference = new.passes() as i64 - old.passes() as i64;
            fixed.extend((difference > 0).then_some(at));
            broken.extend((difference < 0).then_some(at));
            passes.push(difference);
            scores.push(new_score - old_score);
        }
        let p = statistics::p_value(&passes);
        let verdict = match passes.iter().sum::<i64>() {
            _ if p >= statistics::SIGNIFICANCE => Verdict::Unclear,
            1.. => Verdict::Better,
            _ => Verdict::Worse,
        };
        let cases_needed =
            (verdict == Verdict::Unclear && !scores.is_empty()).then(|| statistics::cases_needed(&scores));
        Ok(Comparison { fixed, broken, p, verdict, cases_needed })
    }

    /// The score and the counts, on one line.
    pub fn summary(&self) -> String {
        let counts =
            format!("{} passed, {} failed, {} with no answer", self.passed(), self.failed(), self.errors());
        match self.score().zip(self.interval()) {
            Some((score, [low, high])) => {
                format!("score {score:.2} (95% interval {low:.2} to {high:.2}): {counts}")
            }
            None => format!("no score: {counts}"),
        }
    }
}

/// A model's text must not move a terminal's cursor, or pass for a line of the report.
fn one_line(text: &str) -> String {
    let text = text.lines().map(str::trim).collect::<Vec<&str>>().join(" ");
    let shown = text
        .chars()
        .take(LONGEST_QUOTE)
        .map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() });
    shown.chain(text.chars().nth(LONGEST_QUOTE).map(|_| "…".to_owned())).collect()
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.summary())?;
        if let Some(latency) = self.latency() {
            let Usage { input_tokens, cached_tokens, output_tokens, .. } = self.usage();
            write!(
                f,
                "\n{input_tokens} tokens in ({cached_tokens} cached), {output_tokens} out; median latency {} ms",
                latency.as_millis()
            )?;
        }
        if self.trimmed() > 0 {
            write!(f, "\nin {} of the cases, text was dropped to fit `max_input_tokens`", self.trimmed())?;
        }
        for (case, (cause, said)) in
            self.cases.iter().filter_map(|case| Some((case, case.failure()?))).take(MOST_LISTED)
        {
            let times = if case.trials.len() > 1 {
                format!(" ({} of {} times)", case.trials.len() - case.passes(), case.trials.len())
            } else {
                String::new()
            };
            write!(
                f,
                "\nfailed: {}{times}: {}\n  said: {}",
                one_line(&case.name),
                one_line(cause),
                one_line(said)
            )?;
        }
        for (case, cause) in
            self.cases.iter().filter_map(|case| Some((case, case.error()?))).take(MOST_LISTED)
        {
            write!(f, "\nerror: {}: {}", one_line(&case.name), one_line(cause))?;
        }
        match self.failed().saturating_sub(MOST_LISTED) + self.errors().saturating_sub(MOST_LISTED) {
            0 => Ok(()),
            more => write!(f, "\nand {more} more that did not pass"),
        }
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let p = if self.p < 0.001 { "p < 0.001".to_owned() } else { format!("p = {:.3}", self.p) };
        write!(f, "{}: {} fixed, {} broken, {p}", self.verdict, self.fixed.len(), self.broken.len())?;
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

impl fmt::Display for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Shortfall {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Shortfall {}
