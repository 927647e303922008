//! An interval for one score, and a paired test between two.

use std::collections::BTreeMap;

use statrs::distribution::{Binomial, ContinuousCDF as _, Discrete as _, Normal};

/// The chance that the test calls two equal prompts different.
pub const SIGNIFICANCE: f64 = 0.05;
/// The chance of finding a real difference, for which more cases are advised.
const POWER: f64 = 0.8;
/// Where two prompts score the same, the advice is for finding a difference of this size.
pub const SMALL_DIFFERENCE: f64 = 0.05;

fn quantile(probability: f64) -> f64 {
    Normal::standard().inverse_cdf(probability)
}

/// Wilson's 95% interval for a mean `score` over so many `cases`.
pub fn interval(score: f64, cases: usize) -> [f64; 2] {
    let (z, n) = (quantile(1.0 - SIGNIFICANCE / 2.0), cases as f64);
    let spread = z * (score * (1.0 - score) / n + z * z / (4.0 * n * n)).sqrt();
    let [low, high] = [-spread, spread].map(|side| (score + z * z / (2.0 * n) + side) / (1.0 + z * z / n));
    // Rounding must not leave a score of 0 or 1 outside its own interval.
    [low.clamp(0.0, score), high.clamp(score, 1.0)]
}

/// The two-sided p-value of an exact paired test. Each of `differences` is one case's passes, less the baseline's.
///
/// If the prompts are equal, each difference is as likely to have had the other sign. So we take the sum of the
/// differences on the lighter side, and find the chance that random signs give a sum as small. The cases whose
/// differences have one size add a binomial count of that size, and the sum's distribution is built from those.
/// With no repeats every size is 1, and this is McNemar's exact test.
pub fn p_value(differences: &[i64]) -> f64 {
    const NEGLIGIBLE: f64 = 1e-30;
    let side = |sign: i64| {
        differences
            .iter()
            .filter(|each| each.signum() == sign)
            .map(|each| each.unsigned_abs() as usize)
            .sum::<usize>()
    };
    let lighter = side(1).min(side(-1));
    let mut counts: BTreeMap<usize, u64> = BTreeMap::new();
    differences
        .iter()
        .filter(|each| **each != 0)
        .for_each(|each| *counts.entry(each.unsigned_abs() as usize).or_default() += 1);

    // The chance of each sum up to `lighter`.
    let mut chances = vec![1.0];
    for (size, count) in counts {
        let Ok(binomial) = Binomial::new(0.5, count) else { return 1.0 };
        let mut next = vec![0.0; lighter + 1];
        let likely: Vec<(usize, f64)> =
            chances.into_iter().enumerate().filter(|(_, chance)| *chance > NEGLIGIBLE).collect();
        let terms = (0..=count).map(|taken| (taken as usize * size, binomial.pmf(taken)));
        for (added, chance) in
            terms.take_while(|(added, _)| *added <= lighter).filter(|(_, chance)| *chance > NEGLIGIBLE)
        {
            for (sum, before) in likely.iter().take_while(|(sum, _)| sum + added <= lighter) {
                next[sum + added] += before * chance;
            }
        }
        chances = next;
    }
    (2.0 * chances.iter().sum::<f64>()).min(1.0)
}

/// Holm's adjustment of `p_values`. The smallest is multiplied by their number, the next by one less, and so on.
/// None may end below one that was smaller.
pub fn holm(p_values: &[f64]) -> Vec<f64> {
    let mut order: Vec<usize> = (0..p_values.len()).collect();
    order.sort_by(|a, b| p_values[*a].total_cmp(&p_values[*b]));
    let (mut adjusted, mut highest) = (p_values.to_vec(), 0.0_f64);
    for (rank, at) in order.into_iter().enumerate() {
        highest = highest.max(p_values[at] * (p_values.len() - rank) as f64);
        adjusted[at] = highest.min(1.0);
    }
    adjusted
}

/// About how many cases in all would show a difference of the size seen. `differences` are those of the scores.
pub fn cases_needed(differences: &[f64], significance: f64) -> usize {
    let count = differences.len().max(1) as f64;
    let mean = (differences.iter().sum::<f64>() / count).abs();
    let effect = if mean < 1e-9 { SMALL_DIFFERENCE } else { mean };
    let square = differences.iter().map(|each| each * each).sum::<f64>() / count;
    let variance = if square > 0.0 { square } else { effect };
    let z = quantile(1.0 - significance / 2.0) + quantile(POWER);
    ((z * z * variance / (effect * effect)).ceil() as usize).max(differences.len() + 1)
}

/// Whether a paired 95% interval shows that at most `margin` of the score is lost. Each of `differences` is one case's
/// score, less the baseline's.
///
/// This is Tango's score test. It supposes that exactly `margin` is lost, and finds how many standard errors the cases
/// are from that. The error comes from the likeliest share of fixed cases under that supposition, which is the root of a
/// quadratic. So it holds even where no case differs, and the usual interval would have no width.
pub fn loses_at_most(differences: &[f64], margin: f64) -> bool {
    let cases = differences.len() as f64;
    let fixed: f64 = differences.iter().map(|difference| difference.max(0.0)).sum();
    let broken = fixed - differences.iter().sum::<f64>();
    let linear = (2.0 * cases - broken + fixed) * margin - broken - fixed;
    let constant = -fixed * margin * (1.0 - margin);
    let likeliest = ((linear * linear - 8.0 * cases * constant).sqrt() - linear) / (4.0 * cases);
    let error = (cases * (2.0 * likeliest + margin * (1.0 - margin))).sqrt();
    (cases * margin - (broken - fixed)) / error >= quantile(1.0 - SIGNIFICANCE / 2.0)
}

/// The fewest cases with which `loses_at_most` holds if no case differs.
pub fn cases_for_margin(margin: f64) -> usize {
    (quantile(1.0 - SIGNIFICANCE / 2.0).powi(2) * (1.0 - margin) / margin).ceil() as usize
}
