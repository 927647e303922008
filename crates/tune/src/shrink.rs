//! The search for a shorter prompt. It takes out one piece at a time, the largest first, and keeps each cut that the
//! cases do not miss.

use std::ops::Range;

use prompt_compiler::Example;
use prompt_eval::files::Side;

use crate::candidate::Candidate;
use crate::proposer;
use crate::search::{Search, Tally};

const FIRST_CASES: usize = 8;

pub(crate) async fn shortest(search: &mut Search<'_>, margin: f64) -> Result<Candidate, String> {
    let (guard, source) = (search.guard, &search.guard.source);
    let (mut original, mut best) = (guard.admit(source.clone())?, guard.admit(source.clone())?);
    // A cut that changes no case's request would always tie, though nothing has tested it.
    let sent: Vec<String> = search.cases.iter().map(|case| words(&guard.original, case)).collect();
    let is_tested = |cut: Candidate| {
        search.cases.iter().zip(&sent).any(|(case, sent)| words(&guard.side(&cut), case) != *sent)
    };
    let mut pieces = pieces(source, guard.head().len());
    pieces.retain(|piece| guard.admit(without(source, std::slice::from_ref(piece))).is_ok_and(is_tested));
    let mut cuts: Vec<Range<usize>> = Vec::new();
    for (number, piece) in pieces.iter().enumerate() {
        if cuts.iter().any(|cut| cut.start <= piece.start && piece.end <= cut.end) {
            continue;
        }
        let more = [&cuts[..], std::slice::from_ref(piece)].concat();
        let Ok(mut candidate) = guard.admit(without(source, &more)) else { continue };
        // The original takes a share too, and so does a rewrite.
        let share =
            search.cases_left() / (pieces.len() - number + 1 + usize::from(search.proposer.is_some()));
        if holds(search, &mut candidate, &mut original, share, margin).await? {
            (cuts, best) = (more, candidate);
            search.note_best(&best);
        }
    }
    if let Some(mut shorter) =
        proposer::shorten(search, &best).await?.filter(|new| new.source.len() < best.source.len())
        && holds(search, &mut shorter, &mut original, search.cases_left() / 2, margin).await?
    {
        best = shorter;
    }
    Ok(best)
}

/// What `side` sends for `case`, without the whitespace. Cutting a comment changes only that.
fn words(side: &Side<'_>, case: &Example) -> String {
    let messages = side.messages(case).unwrap_or_default();
    messages.iter().flat_map(|message| message.content.split_whitespace()).collect()
}

/// Whether `candidate` does about as well as `original`, on up to `most` cases. It stops as soon as it is clearly worse.
///
/// The search allows only half of the margin, since the final test must show that the loss is within all of it.
async fn holds(
    search: &mut Search<'_>,
    candidate: &mut Candidate,
    original: &mut Candidate,
    most: usize,
    margin: f64,
) -> Result<bool, String> {
    let most = most.max(FIRST_CASES).min(search.cases.len());
    let mut count = FIRST_CASES.min(most);
    loop {
        let cases: Vec<usize> = (0..count).collect();
        search.mark(original, &cases).await?;
        search.mark(candidate, &cases).await?;
        let tally = Tally::of(candidate, original, &cases);
        let excess = tally.lost - tally.gained - margin / 2.0 * count as f64;
        if tally.cases < count || excess > 1.5 * tally.noise() {
            return Ok(false);
        }
        if count == most {
            return Ok(excess <= 0.0);
        }
        count = most.min(count * 2);
    }
}

/// The sections, paragraphs and list items of `source` after `start`, the largest first. Each is whole lines.
fn pieces(source: &str, start: usize) -> Vec<Range<usize>> {
    let mut end = start;
    let lines: Vec<(Range<usize>, &str)> = source[start..]
        .split_inclusive('\n')
        .map(|line| {
            end += line.len();
            (end - line.len()..end, line)
        })
        .collect();
    let is_blank = |line: &str| line.trim().is_empty();
    let is_tag = |line: &str| ["{%", "{{#", "{{/", "{{>", "{{else"].iter().any(|start| line.contains(start));
    let level = |line: &str| {
        Some(line.len() - line.trim_start_matches('#').len())
            .filter(|count| *count > 0 && line[*count..].starts_with(' '))
    };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let is_item = |line: &str| {
        let rest = line.trim_start();
        let after_number = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        ["- ", "* ", "+ "].iter().any(|mark| rest.starts_with(mark))
            || (after_number.len() < rest.len() && after_number.starts_with(". "))
    };
    let mut found: Vec<Range<usize>> = Vec::new();
    for (at, (range, first)) in
        lines.iter().enumerate().filter(|(_, (_, line))| !is_blank(line) && !is_tag(line))
    {
        // A piece takes the blank lines after it, so that no gap is left.
        let mut add = |goes_on: &dyn Fn(&str) -> bool, takes_gap: bool| {
            let count = lines[at + 1..].iter().take_while(|(_, line)| goes_on(line)).count();
            let gap =
                lines[at + 1 + count..].iter().take_while(|(_, line)| takes_gap && is_blank(line)).count();
            found.push(range.start..lines[at + count + gap].0.end);
        };
        if let Some(own) = level(first) {
            add(
                &|line| {
                    level(line).is_none_or(|other| other > own) && !(is_tag(line) && line.contains("message"))
                },
                true,
            );
        }
        if is_item(first) {
            add(&|line| !is_blank(line) && !is_tag(line) && indent(line) > indent(first), false);
        }
        if at == 0 || is_blank(lines[at - 1].1) || is_tag(lines[at - 1].1) {
            add(&|line| !is_blank(line) && !is_tag(line), true);
        }
    }
    // A section's tags may hold a branch that no case reaches. Its paragraphs are still tried one by one.
    found.retain(|piece| !is_tag(&source[piece.clone()]));
    found.sort_by_key(|piece| (std::cmp::Reverse(piece.len()), piece.start));
    found.dedup();
    found
}

fn without(source: &str, cuts: &[Range<usize>]) -> String {
    source.char_indices().filter(|(at, _)| cuts.iter().all(|cut| !cut.contains(at))).map(|(_, c)| c).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_pieces_are_sections_paragraphs_and_items() {
        let source = "{% message \"system\" %}\n# A\nOne.\n\n- x\n  more\n- y\n\n# B\n{% endmessage %}\n";
        let pieces: Vec<&str> = super::pieces(source, 0).into_iter().map(|piece| &source[piece]).collect();
        assert_eq!(
            pieces,
            [
                "# A\nOne.\n\n- x\n  more\n- y\n\n",
                "- x\n  more\n- y\n\n",
                "- x\n  more\n",
                "# A\nOne.\n\n",
                "- y\n",
                "# B\n"
            ]
        );
    }
}
