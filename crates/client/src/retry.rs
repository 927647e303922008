//! Whether to send a request again, and when.

use std::time::{Duration, SystemTime};

use backon::{BackoffBuilder as _, ExponentialBackoff, ExponentialBuilder};
use reqwest::header::HeaderMap;

use crate::Error;

/// A program that is told to wait longer is better off with the error.
const LONGEST_WAIT: Duration = Duration::from_secs(120);

#[derive(Clone, Copy)]
pub(crate) enum Advice {
    GiveUp,
    BackOff,
    Wait(Duration),
}

impl Advice {
    pub fn of(error: &Error, headers: &HeaderMap) -> Self {
        let header = |name: &str| headers.get(name)?.to_str().ok();
        let number = |name: &str, per_second: f64| {
            Duration::try_from_secs_f64(header(name)?.parse::<f64>().ok()? / per_second).ok()
        };
        let date =
            || httpdate::parse_http_date(header("retry-after")?).ok()?.duration_since(SystemTime::now()).ok();
        let wait = number("retry-after-ms", 1000.0)
            .or_else(|| number("retry-after", 1.0))
            .or_else(date)
            .or(error.wait());
        match (header("x-should-retry").and_then(|flag| flag.parse().ok()).unwrap_or(error.may_pass()), wait)
        {
            (true, Some(wait)) if wait <= LONGEST_WAIT => Self::Wait(wait),
            (true, None) => Self::BackOff,
            _ => Self::GiveUp,
        }
    }
}

pub(crate) struct Waits(ExponentialBackoff);

impl Waits {
    pub fn new(retries: u32) -> Self {
        let waits = ExponentialBuilder::new()
            .with_min_delay(Duration::from_millis(400))
            .with_max_delay(Duration::from_secs(8));
        Self(waits.with_jitter().with_max_times(retries as usize).build())
    }

    /// How long to wait, or `None` to give up.
    pub fn next(&mut self, advice: Advice) -> Option<Duration> {
        match (advice, self.0.next()?) {
            (Advice::GiveUp, _) => None,
            (Advice::Wait(wait), _) | (Advice::BackOff, wait) => Some(wait),
        }
    }
}
