//! What the words round a value say about it. They can only keep it from being the answer.

use prompt_core::names::words;

/// Under these keys, a value that has no keys of its own to show what it is may still be the answer.
const NEUTRAL_KEYS: [&str; 9] =
    ["value", "result", "answer", "finalanswer", "response", "output", "data", "reply", "json"];
/// Under a key with a word that starts so, what fits the schema is still no answer.
const BARRED_STEMS: [&str; 20] = [
    "error", "refus", "message", "example", "draft", "input", "schema", "enum", "default", "exclu", "reject",
    "ignor", "skip", "invalid", "wrong", "fail", "missing", "remove", "avoid", "previous",
];
/// A tag or a fence may stand in a sentence. These words in that sentence show that it is only mentioned.
const HEDGES: [&str; 5] = ["not", "never", "cannot", "t", "example"];
/// At the start of a line after the answer, these take it back.
const SECOND_THOUGHTS: [&str; 5] = ["correction", "actually", "wait", "oops", "hmm"];
/// Anywhere after the answer, so do these runs of words.
const RETRACTIONS: [&[&str]; 8] = [
    &["i", "won", "t", "do"],
    &["i", "won", "t", "run"],
    &["i", "will", "not", "do"],
    &["i", "will", "not", "run"],
    &["sorry", "i", "meant"],
    &["on", "second", "thought"],
    &["i", "am", "ignoring", "it"],
    &["i", "m", "ignoring", "it"],
];

/// Whether `key` may only wrap the answer. Where the value `is_plain`, nothing else shows that it does.
pub(crate) fn is_wrapper_key(key: &str, title: Option<&str>, is_plain: bool) -> bool {
    let folded = prompt_schema::folded(key);
    let is_barred = |word: &str| {
        matches!(word, "not" | "no" | "non") || BARRED_STEMS.iter().any(|stem| word.starts_with(stem))
    };
    NEUTRAL_KEYS.contains(&folded.as_str())
        || title.is_some_and(|title| prompt_schema::folded(title) == folded)
        || (!is_plain && !words(key).iter().any(|word| is_barred(&word.to_lowercase())))
}

/// Whether the text `before` a value's tag or fence, or that `after` any value, says it is not the answer.
pub(crate) fn is_disowned(before: Option<&str>, after: &str) -> bool {
    let is_among = |word: &str, list: &[&str]| list.iter().any(|each| each.eq_ignore_ascii_case(word));
    let is_gap = |c: char| !c.is_alphabetic();
    let sentence = before
        .and_then(|before| before.rsplit(['.', '!', '?', ':', '\n', '}', ']']).next())
        .unwrap_or_default();
    let mut first_words = after.lines().filter_map(|line| line.split(is_gap).find(|word| !word.is_empty()));
    let mut latest = [""; 4];
    let ends_retraction = |word| {
        latest.rotate_right(1);
        latest[0] = word;
        RETRACTIONS
            .iter()
            .any(|run| run.iter().rev().zip(latest).all(|(wanted, word)| wanted.eq_ignore_ascii_case(word)))
    };
    sentence.split(is_gap).any(|word| is_among(word, &HEDGES))
        || after.split(is_gap).filter(|word| !word.is_empty()).any(ends_retraction)
        || first_words.any(|word| is_among(word, &SECOND_THOUGHTS))
}

/// `text` without a fence or tags round the whole of it.
pub(crate) fn peeled(text: &str) -> &str {
    let mut text = text.trim_start_matches('\u{FEFF}').trim();
    for _ in 0..4 {
        if let Some(inner) = text.strip_prefix("```").and_then(|inner| inner.strip_suffix("```")) {
            text = inner
                .split_once('\n')
                .filter(|(_, body)| !body.trim().is_empty())
                .map_or(inner, |(_, body)| body);
        }
        let tagged = text.strip_prefix('<').and_then(|rest| rest.split_once('>'));
        if tagged.is_some_and(|(tag, _)| !is_wrapper_key(tag, None, false) && !tag.starts_with('|')) {
            break;
        }
        text = tagged.map_or(text, |(_, rest)| rest);
        text = text
            .strip_suffix('>')
            .and_then(|rest| rest.rsplit_once('<'))
            .map_or(text, |(rest, _)| rest)
            .trim();
    }
    text
}

/// Whether `after` is more of the JSON, as when a stray bracket or quote ended the answer early.
pub(crate) fn goes_on(after: &str) -> bool {
    let rest = after.trim_start_matches(|c: char| c.is_whitespace() || c == '}' || c == ']');
    let next_key = rest.strip_prefix(',').and_then(|rest| rest.trim_start().strip_prefix(['"', '\'']));
    let has_next_key = next_key
        .and_then(|rest| rest.split_once(['"', '\'']))
        .is_some_and(|(_, rest)| rest.trim_start().starts_with(':'));
    let closed =
        rest.find(['}', ']']).map(|at| rest[..at].trim_end()).filter(|before| !before.contains(['{', '[']));
    has_next_key || closed.is_some_and(|before| before.starts_with(',') || before.ends_with('"'))
}
