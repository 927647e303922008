//! A report as text.

use std::fmt;

use crate::Report;

/// The text of a report lists this many failures, and as many errors.
const MOST_LISTED: usize = 10;
const LONGEST_QUOTE: usize = 300;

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
        if let Some(always) = self.always().filter(|_| self.cases.iter().any(|case| case.trials.len() > 1)) {
            write!(f, "\nalways {always:.2}: that share of the cases passed every time")?;
        }
        if let Some(latency) = self.latency() {
            write!(f, "\n{}; median latency {} ms", self.usage(), latency.as_millis())?;
        }
        write!(f, "\n{} called, {} replayed", self.called(), self.replayed())?;
        if let Some(model) = self.served_model() {
            write!(f, "; served by {}", one_line(&model))?;
        }
        if self.copies() > 0 {
            write!(f, "\n{} of the cases are copies of others, and are not counted", self.copies())?;
        }
        if self.trimmed() > 0 {
            write!(f, "\nin {} of the cases, text was dropped to fit `max_input_tokens`", self.trimmed())?;
        }
        for (case, (cause, said)) in
            self.counted().filter_map(|case| Some((case, case.failure()?))).take(MOST_LISTED)
        {
            let times = if case.trials.len() > 1 {
                format!(" ({} of {} times)", case.trials.len() - case.passes(), case.trials.len())
            } else {
                String::new()
            };
            write!(f, "\nfailed: {}{times}: {}", one_line(&case.name), one_line(cause))?;
            if case.failed_run().len() < 2 {
                write!(f, "\n  said: {}", one_line(said))?;
                continue;
            }
            for (round, number) in case.failed_run().iter().zip(1..) {
                write!(f, "\n  round {number}: {}", one_line(&round.said))?;
                round.results.iter().try_for_each(|result| write!(f, "\n    got: {}", one_line(result)))?;
            }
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
