//! Sets aside the cases that give the verdict, and divides the calls between them and the search.

use std::collections::HashSet;

use prompt_compiler::Example;
use prompt_eval::Comparison;

use crate::{Goal, Tuning};

/// With fewer cases, even a wording that fixes them all could be luck.
const FEWEST_FOR_A_SCORE: usize = 6;
const FEWEST_FOR_THE_SEARCH: usize = 4;

pub(crate) struct Split<'s> {
    /// The search's cases, in an order that depends only on their values.
    pub training: Vec<&'s Example>,
    pub held_out: Vec<&'s Example>,
    /// What the final test leaves for the search.
    pub search_calls: usize,
    /// The most responses that one case takes.
    pub case_cost: usize,
}

/// A number that looks random, and depends only on the case's values and on `salt`. This is SplitMix64.
pub(crate) fn lot(case: &Example, salt: usize) -> u64 {
    let hash = case.hash()[..8].iter().fold(0, |sum, byte| sum << 8 | u64::from(*byte));
    let mut mixed = hash.wrapping_add((salt as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15));
    mixed = (mixed ^ (mixed >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ (mixed >> 31)
}

impl<'s> Split<'s> {
    pub fn of(tuning: &Tuning<'s>) -> Result<Self, String> {
        let mut seen = HashSet::new();
        let mut all = tuning.cases.all.clone();
        all.retain(|case| seen.insert((case.hash(), case.checks.identity())));
        all.sort_by_cached_key(|case| lot(case, 1));
        let case_cost = all.iter().map(|case| case.checks.most_calls()).max().unwrap_or(1) * tuning.repeat;
        let (mut held_out, training): (Vec<&Example>, Vec<&Example>) =
            all.iter().partition(|case| lot(case, 0) % 5 < 2);

        let fewest = match tuning.goal {
            Goal::Score => FEWEST_FOR_A_SCORE,
            Goal::Tokens { margin } => Comparison::cases_for_margin(margin),
        };
        if held_out.len() < fewest || training.len() < FEWEST_FOR_THE_SEARCH {
            return Err(format!(
                "there are too few cases for a verdict: {} of {} are held out, and that must be at least {fewest}; write about {} cases",
                held_out.len(),
                all.len(),
                fewest * 3
            ));
        }
        let least = 2 * (fewest + 2 * FEWEST_FOR_THE_SEARCH) * case_cost;
        if tuning.calls < least {
            return Err(format!("{} calls are too few for a verdict; allow at least {least}", tuning.calls));
        }
        // Both wordings are asked each held-out case, and that may take up to half of the calls.
        held_out.truncate(fewest.max(tuning.calls / (4 * case_cost)));
        Ok(Self {
            search_calls: tuning.calls - 2 * held_out.len() * case_cost,
            training,
            held_out,
            case_cost,
        })
    }
}
