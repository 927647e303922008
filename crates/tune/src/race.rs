//! Successive halving: score all candidates on a few cases, keep the better half, and double the cases.

use std::ops::Range;

/// The winner of a race.
pub(crate) struct Winner {
    pub candidate: usize,
    /// It has been scored on this many of the cases, from the first.
    pub cases: usize,
}

/// How many candidates are left in each round, with how many cases they will have been scored on. The last has one.
fn rounds(candidates: usize, first: usize, cases: usize) -> impl Iterator<Item = (usize, usize)> {
    std::iter::successors(Some((candidates, first.min(cases))), move |(left, seen)| {
        (*left > 1).then(|| (left.div_ceil(2), cases.min(seen * 2)))
    })
}

fn cost(candidates: usize, first: usize, cases: usize) -> usize {
    let mut before = 0;
    rounds(candidates, first, cases)
        .map(|(left, seen)| left * (seen - std::mem::replace(&mut before, seen)))
        .sum()
}

/// Finds the best of `candidates`, and asks at most `budget` cases in all. It is `None` if that is too few to start.
///
/// `score` gives the sum of one candidate's scores on a range of the `cases`. Among equals, the earlier one wins.
pub(crate) async fn race<E>(
    candidates: usize,
    cases: usize,
    budget: usize,
    mut score: impl AsyncFnMut(usize, Range<usize>) -> Result<f64, E>,
) -> Result<Option<Winner>, E> {
    let Some(first) = (1..=cases).take_while(|first| cost(candidates, *first, cases) <= budget).last() else {
        return Ok(None);
    };
    let (mut left, mut totals, mut before): (Vec<usize>, _, _) =
        ((0..candidates).collect(), vec![0.0; candidates], 0);
    for (count, seen) in rounds(candidates, first, cases) {
        left.sort_by(|a, b| f64::total_cmp(&totals[*b], &totals[*a]).then(a.cmp(b)));
        left.truncate(count);
        for &candidate in &left {
            totals[candidate] += score(candidate, before..seen).await?;
        }
        before = seen;
    }
    Ok(left.first().map(|candidate| Winner { candidate: *candidate, cases: before }))
}
