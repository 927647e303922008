//! What an eval found.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use prompt_client::Usage;

use crate::statistics;

/// The results of all the cases. Its `Display` is the report that `promptc eval` prints.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
#[must_use]
pub struct Report {
    /// In the order in which the cases were given. Copies are here too, though no figure counts them.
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
    /// The position of an earlier case that has the same request and the same checks.
    pub copy_of: Option<usize>,
}

/// One asking of one case.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Trial {
    /// How it went.
    pub outcome: Outcome,
    /// What the model said last, with a line for each call of a tool.
    pub said: String,
    /// Each response, in order. A case with no `tools` has one.
    pub rounds: Vec<Round>,
    /// What it cost when it was recorded.
    pub usage: Usage,
    /// How long it took when it was recorded.
    pub latency: Duration,
    /// Whether history or `priority` blocks were dropped from its request, to fit `max_input_tokens`.
    pub is_trimmed: bool,
    pub(crate) sources: Vec<Source>,
}

/// One response in a run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Round {
    /// What the model said, with a line for each call of a tool.
    pub said: String,
    /// The results that it was then sent.
    pub results: Vec<String>,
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

/// Where one response came from.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Source {
    /// The path of its recording, which is a hash of the request.
    pub request: PathBuf,
    /// Whether this run paid for it.
    pub is_called: bool,
    pub asked_model: String,
    pub asked_host: Option<String>,
    pub served_model: Option<String>,
    pub served_host: Option<String>,
}

/// Says how `sources` disagree, if two were asked of the same model and were answered by different ones.
pub(crate) fn mixture<'s>(sources: impl Iterator<Item = &'s Source>) -> Option<String> {
    let (mut models, mut hosts) = (HashMap::new(), HashMap::new());
    for Source { asked_model, asked_host, served_model, served_host, .. } in sources {
        if let Some(served) = served_model
            && let first = *models.entry((asked_model, asked_host)).or_insert(served)
            && first != served
        {
            return Some(format!("`{asked_model}` was served by two models, `{first}` and `{served}`"));
        }
        if served_host
            .as_ref()
            .is_some_and(|host| *hosts.entry((asked_model, asked_host)).or_insert(host) != host)
        {
            return Some(format!("`{asked_model}` was served by two hosts"));
        }
    }
    None
}

/// Why a report does not meet what was asked of it. Its `Debug` is its text, so that a failed test reads well.
#[derive(Clone, PartialEq, Eq)]
pub struct Shortfall(pub(crate) String);

impl Trial {
    /// A trial that has made no call.
    pub(crate) fn new(outcome: Outcome) -> Self {
        Self {
            outcome,
            said: String::new(),
            rounds: Vec::new(),
            usage: Usage::default(),
            latency: Duration::ZERO,
            is_trimmed: false,
            sources: Vec::new(),
        }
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

    /// The run of the first trial that failed.
    pub fn failed_run(&self) -> &[Round] {
        self.trials
            .iter()
            .find(|trial| matches!(trial.outcome, Outcome::Failed(_)))
            .map_or(&[], |trial| &trial.rounds)
    }

    /// What was asked, and how often the answer passed. Two cases that share this tell nothing more than one does.
    pub(crate) fn evidence(&self) -> (Vec<PathBuf>, usize) {
        (
            self.trials
                .iter()
                .flat_map(|trial| &trial.sources)
                .map(|source| source.request.clone())
                .collect(),
            self.passes(),
        )
    }

    pub(crate) fn passes(&self) -> usize {
        self.trials.iter().filter(|trial| trial.outcome == Outcome::Passed).count()
    }
}

impl Report {
    /// Marks the copies among `cases`. `checks` has a text for each, which is equal where their checks are.
    pub(crate) fn new(cases: Vec<CaseResult>, checks: &[String]) -> Self {
        let mut report = Self { cases };
        if let Some(cause) = mixture(report.sources()) {
            let cause = format!(
                "{cause}, and one score cannot mix them; run the eval with `fresh`, against a model that stays the same"
            );
            report
                .cases
                .iter_mut()
                .flat_map(|case| &mut case.trials)
                .for_each(|trial| trial.outcome = Outcome::Error(cause.clone()));
        }
        let mut firsts = HashMap::new();
        for (at, case) in report.cases.iter_mut().enumerate().filter(|(_, case)| case.error().is_none()) {
            case.copy_of = Some(*firsts.entry((&checks[at], case.evidence())).or_insert(at))
                .filter(|first| *first != at);
        }
        report
    }

    /// The cases that the figures count, which is all but the copies.
    pub fn counted(&self) -> impl Iterator<Item = &CaseResult> {
        self.cases.iter().filter(|case| case.copy_of.is_none())
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &Source> {
        self.cases.iter().flat_map(|case| &case.trials).flat_map(|trial| &trial.sources)
    }

    /// How many cases repeat an earlier one.
    pub fn copies(&self) -> usize {
        self.cases.len() - self.counted().count()
    }

    /// How many responses came from the model in this run, with those of judges.
    pub fn called(&self) -> usize {
        self.responses(true)
    }

    /// How many responses came from recordings.
    pub fn replayed(&self) -> usize {
        self.responses(false)
    }

    fn responses(&self, is_called: bool) -> usize {
        let sources = self.sources().filter(|source| source.is_called == is_called);
        sources.map(|source| &source.request).collect::<HashSet<&PathBuf>>().len()
    }

    /// The model that answered the cases, as its server named it. Old recordings do not say.
    pub fn served_model(&self) -> Option<String> {
        let answers =
            self.cases.iter().flat_map(|case| &case.trials).filter_map(|trial| trial.sources.first());
        let names: BTreeSet<&str> = answers.filter_map(|source| source.served_model.as_deref()).collect();
        (!names.is_empty()).then(|| Vec::from_iter(names).join(", "))
    }

    /// How many cases passed every time.
    pub fn passed(&self) -> usize {
        self.counted().count() - self.failed() - self.errors()
    }

    /// How many cases were answered, and failed at least once.
    pub fn failed(&self) -> usize {
        self.counted().filter_map(CaseResult::failure).count()
    }

    /// How many cases went unanswered at least once. They are in no score.
    pub fn errors(&self) -> usize {
        self.counted().filter_map(CaseResult::error).count()
    }

    /// How many cases lost some of their request to `max_input_tokens`.
    pub fn trimmed(&self) -> usize {
        self.counted().filter(|case| case.trials.iter().any(|trial| trial.is_trimmed)).count()
    }

    /// The mean of the cases' scores, from 0 to 1, or `None` if no case has one.
    pub fn score(&self) -> Option<f64> {
        // Whole numbers are added, so that rounding cannot put a score just under a minimum that it meets.
        let scored = || self.counted().filter(|case| case.error().is_none());
        let trials: usize = scored().map(|case| case.trials.len()).sum();
        (trials > 0).then(|| scored().map(CaseResult::passes).sum::<usize>() as f64 / trials as f64)
    }

    /// The share of the answered cases that passed every time. Without repeats, it is the score.
    pub fn always(&self) -> Option<f64> {
        self.score().map(|_| self.passed() as f64 / (self.passed() + self.failed()) as f64)
    }

    /// The low and high ends of the score's 95% interval.
    pub fn interval(&self) -> Option<[f64; 2]> {
        Some(statistics::interval(self.score()?, self.passed() + self.failed()))
    }

    /// The tokens of all the trials, as they were recorded.
    pub fn usage(&self) -> Usage {
        let mut usage = Usage::default();
        self.counted().flat_map(|case| &case.trials).for_each(|trial| usage += trial.usage);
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
