//! How names are spelt and compared.

/// What a registry puts before a variable's name.
pub const VARIABLE_PREFIX: &str = "uv-";
/// The variable that standard input fills.
pub const STDIN: &str = "input_text";
/// The folder of an eval's recorded responses, below `_examples`.
pub const RECORDINGS_FOLDER: &str = "_recordings";

/// The words of a name, split at punctuation and at changes of case.
pub fn words(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for part in name.split(|c: char| c.is_whitespace() || c.is_ascii_punctuation()) {
        let mut start = 0;
        let (mut previous, mut after_lowercase) = (' ', false);
        for (at, current) in part.char_indices() {
            if at > 0 && current.is_uppercase() {
                let rest = &part[at + current.len_utf8()..];
                let ends_plural = previous.is_uppercase()
                    && rest.strip_prefix('s').is_some_and(|after| !after.starts_with(char::is_lowercase));
                if after_lowercase || (rest.starts_with(char::is_lowercase) && !ends_plural) {
                    words.push(&part[start..at]);
                    start = at;
                }
            }
            after_lowercase = current.is_lowercase() || (after_lowercase && current.is_numeric());
            previous = current;
        }
        if !part.is_empty() {
            words.push(&part[start..]);
        }
    }
    words
}

/// The one spelling of a variable or field: snake case, without a leading `uv-`.
pub fn normalize(name: &str) -> String {
    let name = name.strip_prefix(VARIABLE_PREFIX).unwrap_or(name);
    if is_plain_snake_case(name.as_bytes()) {
        return name.to_owned();
    }
    words(name).join("_").to_lowercase()
}

/// Whether two names are the same but for their case and what parts their words, as serde's `rename_all` leaves them.
pub fn is_same_in_any_case(a: &str, b: &str) -> bool {
    letters(a).eq(letters(b))
}

fn letters(name: &str) -> impl Iterator<Item = char> {
    name.chars().filter(|c| !matches!(c, '_' | '-')).flat_map(char::to_lowercase)
}

fn is_plain_snake_case(mut name: &[u8]) -> bool {
    let mut after_separator = true;
    while let [byte, rest @ ..] = name {
        match byte {
            b'a'..=b'z' | b'0'..=b'9' => after_separator = false,
            b'_' if !after_separator => after_separator = true,
            _ => return false,
        }
        name = rest;
    }
    !after_separator
}

/// The candidate that `name` most likely misspells.
pub fn closest<'c>(name: &str, candidates: impl IntoIterator<Item = &'c str>) -> Option<&'c str> {
    let length = name.chars().count();
    closest_within(name, candidates, (length / 3).clamp(usize::from(length > 1), 4))
}

/// The nearest candidate at most `edits` away, whatever its case and punctuation.
pub fn closest_within<'c>(
    name: &str,
    candidates: impl IntoIterator<Item = &'c str>,
    edits: usize,
) -> Option<&'c str> {
    nearest(name, &mut candidates.into_iter(), edits)
}

// Not generic, so that it is compiled once for its many callers.
fn nearest<'c>(name: &str, candidates: &mut dyn Iterator<Item = &'c str>, edits: usize) -> Option<&'c str> {
    const LONGEST_COMPARED: usize = 200;
    let letters = |text: &str| -> String { letters(text).take(LONGEST_COMPARED).collect() };
    let wanted = letters(name);
    let length = wanted.chars().count();
    candidates
        .filter_map(|candidate| {
            let offered = letters(candidate);
            let near = length.abs_diff(offered.chars().count()) <= edits;
            let distance = near
                .then(|| strsim::osa_distance(&wanted, &offered))
                .filter(|distance| *distance <= edits)?;
            // `u46` is one edit from both `u16` and `u64`, and the one with the same letters is likelier.
            let is_swap =
                wanted.len() == offered.len() && wanted.chars().all(|letter| offered.contains(letter));
            Some(((distance, !is_swap), candidate))
        })
        .min_by_key(|(rank, _)| *rank)
        .map(|(_, candidate)| candidate)
}

/// The first few `names` as "`a`, `b`, `c`".
pub fn listed<'n>(names: impl IntoIterator<Item = &'n str>) -> String {
    first_few(&mut names.into_iter())
}

fn first_few(names: &mut dyn Iterator<Item = &str>) -> String {
    const SHOWN: usize = 16;
    let mut shown: Vec<String> = names.take(SHOWN).map(|n| format!("`{n}`")).collect();
    if names.next().is_some() {
        shown.push("…".to_owned());
    }
    shown.join(", ")
}

/// What to tell someone who wrote `name` where one of `known` belongs.
pub fn hint<'n>(name: &str, known: impl Iterator<Item = &'n str> + Clone) -> String {
    match closest(name, known.clone()) {
        Some(near) => format!("did you mean `{near}`?"),
        None => choices(known),
    }
}

/// Names what is allowed in place of a name that is not.
pub fn choices<'n>(known: impl IntoIterator<Item = &'n str>) -> String {
    match listed(known) {
        none if none.is_empty() => "there are none".to_owned(),
        some => format!("expected one of {some}"),
    }
}

/// A part of a URL, such as a `$ref`, with each `%41` as its byte.
pub fn percent_decoded(text: &str) -> String {
    let mut parts = text.split('%');
    let mut bytes = parts.next().unwrap_or_default().as_bytes().to_vec();
    for part in parts {
        match part.split_at_checked(2).and_then(|(hex, rest)| Some((u8::from_str_radix(hex, 16).ok()?, rest)))
        {
            Some((byte, rest)) => bytes.extend([byte].into_iter().chain(rest.bytes())),
            None => bytes.extend([b'%'].into_iter().chain(part.bytes())),
        }
    }
    String::from_utf8_lossy(&bytes).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_variable_agree() {
        for name in ["uv-issue_number", "ISSUE_NUMBER", "issueNumber", "issue-number", "_issue__number"] {
            assert_eq!(normalize(name), "issue_number");
        }
        assert_eq!(normalize("HTTPServer2Url"), "http_server2_url");
        assert_eq!(normalize("userIDs"), "user_ids");
        assert_eq!(normalize("URLsToVisit"), "urls_to_visit");
        assert_eq!(normalize("top3URL"), "top3_url");
        assert_eq!(normalize("S3URL"), "s3url");
        assert_eq!(normalize("uv_index"), "uv_index");
        assert_eq!(normalize("GrößeMax"), "größe_max");
    }

    #[test]
    fn suggests_only_near_names() {
        assert_eq!(closest("topci", ["budget", "topic"]), Some("topic"));
        assert_eq!(closest("deadline", ["budget", "topic"]), None);
        assert_eq!(closest("b", ["a"]), None);
    }
}
