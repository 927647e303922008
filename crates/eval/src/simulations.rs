//! Seeded simulations of the statistics. Run them with `--nocapture` to see the rates.

use fastrand::Rng;

use crate::statistics::{SIGNIFICANCE, cases_needed, holm, interval, p_value};

const RUNS: usize = 2000;
const SIZES: [usize; 4] = [15, 50, 200, 1000];

/// Cases differ in how hard they are. Each has its own chance to pass, and the mean of those is `score`.
fn chance(random: &mut Rng, score: f64) -> f64 {
    random.f64().powf(1.0 / score - 1.0)
}

fn passes(random: &mut Rng, chance: f64, repeats: usize) -> i64 {
    (0..repeats).filter(|_| random.f64() < chance).count() as i64
}

fn rate(mut happens: impl FnMut(&mut Rng) -> bool) -> f64 {
    let mut random = Rng::with_seed(7);
    (0..RUNS).filter(|_| happens(&mut random)).count() as f64 / RUNS as f64
}

/// Three standard errors of a simulated rate near 5% or 95%.
fn allowance() -> f64 {
    3.0 * (0.05 * 0.95 / RUNS as f64).sqrt()
}

#[test]
fn equal_prompts_are_rarely_called_different() {
    for (cases, repeats) in SIZES.into_iter().flat_map(|cases| [(cases, 1), (cases, 3)]) {
        let called = rate(|random| {
            let difference = |_| {
                let chance = chance(random, 0.7);
                passes(random, chance, repeats) - passes(random, chance, repeats)
            };
            p_value(&(0..cases).map(difference).collect::<Vec<i64>>()) < SIGNIFICANCE
        });
        println!("{cases} cases, {repeats} times each: called different in {called:.3}");
        assert!(
            called <= SIGNIFICANCE + allowance() && (cases < 200 || called > 0.02),
            "{cases} {repeats} {called}"
        );
    }
}

#[test]
fn a_run_over_twenty_unchanged_prompts_rarely_calls_any_different() {
    for cases in [15, 50, 200] {
        let mut unadjusted = 0;
        let called = rate(|random| {
            let mut prompt = || {
                let difference = |_| {
                    let chance = chance(random, 0.7);
                    passes(random, chance, 1) - passes(random, chance, 1)
                };
                p_value(&(0..cases).map(difference).collect::<Vec<i64>>())
            };
            let p_values: Vec<f64> = (0..20).map(|_| prompt()).collect();
            unadjusted += usize::from(p_values.iter().any(|p| *p < SIGNIFICANCE));
            holm(&p_values).iter().any(|p| *p < SIGNIFICANCE)
        });
        println!(
            "20 prompts of {cases} cases: {called:.3}, and {:.3} unadjusted",
            unadjusted as f64 / RUNS as f64
        );
        assert!(called <= SIGNIFICANCE && unadjusted > RUNS / 10, "{cases} {called} {unadjusted}");
    }
    assert_eq!(holm(&[0.25, 0.125, 0.5, 0.15625]), [0.5, 0.5, 0.5, 0.5]);
}

#[test]
fn the_interval_holds_the_true_score() {
    for (cases, repeats) in SIZES.into_iter().flat_map(|cases| [(cases, 1), (cases, 3)]) {
        let held = rate(|random| {
            // With few cases, how often any interval holds a score swings with that score. So each run draws its own.
            let score = 0.1 + 0.8 * random.f64();
            let case = |_| {
                let chance = chance(random, score);
                passes(random, chance, repeats)
            };
            let [low, high] =
                interval((0..cases).map(case).sum::<i64>() as f64 / (cases * repeats) as f64, cases);
            (low..=high).contains(&score)
        });
        println!("{cases} cases, {repeats} times each: held in {held:.3}");
        // Wilson's interval takes each case as all or nothing. A mean of repeats varies less, so it is held more often.
        assert!(
            held >= 0.95 - allowance() && (repeats > 1 || held <= 0.95 + 2.0 * allowance()),
            "{cases} {repeats} {held}"
        );
    }
}

#[test]
fn the_advised_number_of_cases_finds_the_difference() {
    let seen = [vec![1.0; 5], vec![-1.0; 2], vec![0.0; 33]].concat();
    let cases = cases_needed(&seen, SIGNIFICANCE);
    let found = rate(|random| {
        p_value(&(0..cases).map(|_| seen[random.usize(..seen.len())] as i64).collect::<Vec<i64>>())
            < SIGNIFICANCE
    });
    assert!((0.7..0.9).contains(&found), "{cases} {found}");
}

#[test]
fn the_test_agrees_with_trying_every_sign() {
    let mut random = Rng::with_seed(7);
    for _ in 0..200 {
        let differences: Vec<i64> = (0..10).map(|_| random.i64(-3..=4)).collect();
        let flipped = |signs: u32| {
            differences
                .iter()
                .enumerate()
                .map(|(at, each)| if signs >> at & 1 == 1 { -each } else { *each })
                .sum::<i64>()
                .abs()
        };
        let exact = (0..1024).filter(|signs| flipped(*signs) >= flipped(0)).count() as f64 / 1024.0;
        assert!((p_value(&differences) - exact).abs() < 1e-9, "{differences:?}");
    }
}

#[test]
fn a_loss_beyond_the_margin_is_rarely_accepted() {
    let mut random = fastrand::Rng::with_seed(35);
    for (cases, fixed_share) in [(73, 0.0), (120, 0.0), (120, 0.03), (120, 0.15), (400, 0.05)] {
        let mut accepted = |loss: f64| {
            let mut difference = |_| match random.f64() {
                drawn if drawn < fixed_share => 1.0,
                drawn if drawn < 2.0 * fixed_share + loss => -1.0,
                _ => 0.0,
            };
            let mut run = || {
                crate::statistics::loses_at_most(&(0..cases).map(&mut difference).collect::<Vec<f64>>(), 0.05)
            };
            (0..2000).filter(|_| run()).count() as f64 / 2000.0
        };
        let (beyond, none) = (accepted(0.0501), accepted(0.0));
        println!(
            "{cases} cases, {fixed_share} fixed: accepts {beyond} of losses past the margin, and {none} of no loss"
        );
        assert!(beyond <= 0.05 && none > beyond);
    }
}
