//! The race against stand-in wordings whose true scores are known. The verdicts are tested through `promptc`.

use std::convert::Infallible;

use crate::race::race;

#[test]
fn the_race_gets_most_of_the_gain_for_half_the_calls() {
    const CASES: usize = 120;
    for candidates in [4, 16] {
        let mut random = fastrand::Rng::with_seed(7);
        let (mut raced, mut exhaustive) = (0.0, 0.0);
        for _ in 0..2000 {
            // The original scores 0.6, and each candidate gains up to 0.3.
            let gains: Vec<f64> = (0..candidates).map(|_| 0.3 * random.f64()).collect();
            let mut results =
                |gain: &f64| (0..CASES).map(|_| f64::from(random.f64() < 0.6 + gain)).collect::<Vec<f64>>();
            let results: Vec<Vec<f64>> = gains.iter().map(&mut results).collect();
            let total = |at: &usize| results[*at].iter().sum::<f64>();
            exhaustive += gains[(0..candidates).max_by(|a, b| total(a).total_cmp(&total(b))).unwrap()];

            let mut calls = 0;
            let score = async |at: usize, cases: std::ops::Range<usize>| {
                calls += cases.len();
                Ok::<f64, Infallible>(results[at][cases].iter().sum())
            };
            let Ok(winner) =
                futures_executor::block_on(race(candidates, CASES, candidates * CASES / 2, score));
            raced += gains[winner.unwrap().candidate];
            assert!(calls <= candidates * CASES / 2);
        }
        println!("{candidates} candidates: {:.1}% of the gain", 100.0 * raced / exhaustive);
        assert!(raced >= 0.9 * exhaustive);
    }
}
