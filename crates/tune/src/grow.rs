//! The search for a higher score.
//!
//! It goes in generations. Each makes a few challengers from the best wording so far, and races them. The first
//! generation adds an example for each value of the reply's enums, and later ones add cases that still fail. With a
//! proposer, one more challenger has its text rewritten. The race's winner takes over unless it does worse.

use std::collections::HashSet;

use crate::candidate::Candidate;
use crate::examples::{Worked, with_examples};
use crate::proposer;
use crate::race::race;
use crate::search::{Search, Tally};
use crate::split::lot;

const GENERATIONS: usize = 4;
const CHALLENGERS: usize = 3;
/// How many examples a generation adds, beyond one for each value of an enum.
const STEP: usize = 5;
/// An enum may have hundreds of values, and a prompt with an example of each would be too long to read.
const MOST_TO_COVER: usize = 40;

struct Wording<'s> {
    /// The template without the examples.
    base: String,
    examples: Vec<Worked<'s>>,
    candidate: Candidate,
}

pub(crate) async fn best(search: &mut Search<'_>) -> Result<Candidate, String> {
    let original = search.guard.admit(search.guard.source.clone())?;
    let mut best = Wording { base: original.source.clone(), examples: Vec::new(), candidate: original };
    let first: Vec<usize> =
        (0..search.cases.len()).take(search.cases_left().div_ceil(2 * GENERATIONS + 1)).collect();
    search.mark(&mut best.candidate, &first).await?;
    for generation in 0..GENERATIONS {
        search.note_best(&best.candidate);
        let mut challengers = challengers(search, &best, generation).await?;
        let quoted: HashSet<usize> = challengers
            .iter()
            .chain([&best])
            .flat_map(|each| &each.examples)
            .map(|example| example.at)
            .collect();
        let cases: Vec<usize> = (0..search.cases.len()).filter(|at| !quoted.contains(at)).collect();
        // A fifth is kept for the cases that the best so far has not been asked.
        let budget = search.cases_left() / (GENERATIONS - generation) * 4 / 5;
        let count = challengers.len();
        let score = async |at: usize, range| search.mark(&mut challengers[at].candidate, &cases[range]).await;
        let Some(winner) = race(count, cases.len(), budget, score).await? else { continue };
        let (challenger, cases) = (challengers.swap_remove(winner.candidate), &cases[..winner.cases]);
        let unasked = cases.iter().copied().filter(|at| !best.candidate.marks.contains_key(at));
        let unasked: Vec<usize> = unasked.take(budget.div_ceil(4)).collect();
        search.mark(&mut best.candidate, &unasked).await?;
        // The cases that became examples were failures of the best so far, and are left out here. That favours it, so a tie goes to the challenger.
        let tally = Tally::of(&challenger.candidate, &best.candidate, cases);
        let has_failures = best.candidate.marks.values().any(|mark| mark.cause.is_some());
        if tally.gained > tally.lost || (has_failures && tally.gained == tally.lost) {
            best = challenger;
        }
    }
    search.note_best(&best.candidate);
    Ok(best.candidate)
}

async fn challengers<'s>(
    search: &mut Search<'s>,
    best: &Wording<'s>,
    generation: usize,
) -> Result<Vec<Wording<'s>>, String> {
    let (guard, mut found) = (search.guard, Vec::new());
    let mut add = |base: &Candidate, examples: Vec<Worked<'s>>| {
        let is_new = |new: &Candidate| {
            found.iter().chain([best]).all(|other: &Wording<'_>| other.candidate.source != new.source)
        };
        if let Some(candidate) = with_examples(guard, base, &examples).filter(is_new) {
            found.push(Wording { base: base.source.clone(), examples, candidate });
        }
    };
    let base = guard.admit(best.base.clone())?;
    if let Some(rewritten) = proposer::rewrite(search, &base, &best.candidate, generation).await? {
        add(&rewritten, best.examples.clone());
    }
    for number in 0..CHALLENGERS {
        add(&base, more_examples(search, best, &base, 2 + generation * CHALLENGERS + number));
    }
    Ok(found)
}

/// The examples of `best` and a few more. Each `salt` gives another choice, in another order.
fn more_examples<'s>(
    search: &Search<'s>,
    best: &Wording<'s>,
    base: &Candidate,
    salt: usize,
) -> Vec<Worked<'s>> {
    let (side, marks) = (search.guard.side(base), &best.candidate.marks);
    let has_failed = |at: usize| marks.get(&at).is_some_and(|mark| mark.cause.is_some());
    let mut order: Vec<usize> =
        (0..search.cases.len()).filter(|at| best.examples.iter().all(|example| example.at != *at)).collect();
    order.sort_by_cached_key(|at| (!has_failed(*at), lot(search.cases[*at], salt)));

    let mut examples = best.examples.clone();
    let mut covered: HashSet<String> = examples.iter().flat_map(|example| example.labels.clone()).collect();
    let known = |at: &usize| {
        Worked::of(&side, *at, search.cases[*at], marks.get(at).filter(|mark| mark.cause.is_none()))
    };
    // One that breaks a contract or cannot be written is passed over, so that it does not sink the others.
    let is_usable =
        |example: &Worked<'s>| with_examples(search.guard, base, std::slice::from_ref(example)).is_some();
    for example in order.iter().filter_map(known) {
        if examples.len() < MOST_TO_COVER
            && example.labels.iter().any(|label| !covered.contains(label))
            && is_usable(&example)
        {
            covered.extend(example.labels.clone());
            examples.push(example);
        }
    }
    if examples.len() == best.examples.len() {
        // If no answer of a failing case is known, those that passed are all that there is to show.
        let is_wanted = |at: &&usize| has_failed(**at) || best.examples.is_empty();
        examples.extend(order.iter().filter(is_wanted).filter_map(known).filter(is_usable).take(STEP));
    }
    if examples.len() > best.examples.len() {
        examples.sort_by_cached_key(|example| lot(example.case, salt));
    }
    examples
}
