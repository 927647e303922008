//! What `limit` keeps of a text that is too long.

pub const TRUNCATED: &str = "[truncated]";

/// Cuts `out[start..]` to `most` characters. Where its end is cut, `ending` follows the mark.
pub(super) fn truncate(out: &mut String, start: usize, most: usize, keep: Option<&str>, ending: &str) {
    let text = &out[start..];
    if text.len() <= most || text.chars().nth(most).is_none() {
        return;
    }
    // Only a length from a variable can be this short. The mark is cut too, so that the length holds.
    if most <= TRUNCATED.len() {
        return out.replace_range(start.., &TRUNCATED[..most]);
    }
    let allowed = most - TRUNCATED.len();
    let (head, tail) = match keep {
        Some("end") => (0, last_lines(text, allowed)),
        Some("ends") => (first_lines(text, allowed / 2), last_lines(text, allowed - allowed / 2)),
        _ => (first_lines(text, allowed.saturating_sub(ending.len())), 0),
    };
    out.replace_range(start + head..out.len() - tail, TRUNCATED);
    if tail == 0 {
        out.push_str(ending);
    }
}

/// The bytes in at most `allowed` characters from the start, up to a line end if that keeps half.
fn first_lines(text: &str, allowed: usize) -> usize {
    let fits = &text[..text.char_indices().nth(allowed).map_or(0, |(at, _)| at)];
    fits.rfind('\n').map(|at| &fits[..=at]).filter(|lines| is_enough(lines, allowed)).unwrap_or(fits).len()
}

/// The same from the end. Whole lines come with the newline before them, which ends the mark's line.
fn last_lines(text: &str, allowed: usize) -> usize {
    let fits = &text[text.char_indices().rev().take(allowed).last().map_or(text.len(), |(at, _)| at)..];
    fits.find('\n').map(|at| &fits[at..]).filter(|lines| is_enough(lines, allowed)).unwrap_or(fits).len()
}

fn is_enough(kept: &str, allowed: usize) -> bool {
    2 * kept.chars().count() >= allowed && !kept.trim().is_empty()
}
