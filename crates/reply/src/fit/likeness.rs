//! Which absent field an unknown key may stand for. Dropping such a key would lose a part of the answer.
//!
//! Comparing each unknown key with each absent field takes quadratic time. So every field is filed under
//! the signs by which a key could point to it, and a key looks up its own signs.

use std::collections::HashMap;

use prompt_core::names::{closest_within, words};
use prompt_schema::{Field, Kind, Schema, folded};

/// Only so much of a key counts for a near miss.
const LONGEST_KEY: usize = 64;

#[derive(PartialEq, Eq, Hash)]
enum Sign {
    /// As `email_address` shares with `email`.
    Word(String),
    /// As `po_num` is of `po_number`.
    Start(String),
    /// As `reason` starts `reasoning`.
    Whole(String),
    /// The key with at most one letter left out. Two keys that are one edit apart have one in common.
    Near(String),
    /// A key of the struct that the field holds.
    Inside(String),
}

pub(super) struct Likeness<'s>(HashMap<Sign, &'s Field>);

fn word_signs(key: &str) -> impl Iterator<Item = Sign> {
    // A plural is the same word.
    words(key).into_iter().map(|word| word.to_lowercase()).map(|word| {
        Sign::Word(word.strip_suffix('s').filter(|stem| stem.len() > 2).unwrap_or(&word).to_owned())
    })
}

fn near_signs(folded: &str) -> impl Iterator<Item = Sign> {
    let without = |(at, c): (usize, char)| [&folded[..at], &folded[at + c.len_utf8()..]].concat();
    let shorter = folded.char_indices().filter(|_| folded.len() <= LONGEST_KEY).map(without);
    shorter.chain([folded.to_owned()]).map(Sign::Near)
}

impl<'s> Likeness<'s> {
    pub fn of(schema: &'s Schema, absent: impl Iterator<Item = &'s Field>) -> Self {
        let mut fields = HashMap::new();
        for field in absent {
            let key = &field.folded;
            let starts = (4..key.len().min(LONGEST_KEY))
                .filter_map(|end| Some(Sign::Start(key.get(..end)?.to_owned())));
            let inner = match &schema[schema.present(field.shape)].kind {
                Kind::Struct(inner) => &inner.fields[..],
                _ => &[],
            };
            let signs =
                word_signs(&field.key).chain(starts).chain(near_signs(key).filter(|_| field.key.len() > 4));
            let signs = signs.chain([Sign::Whole(key.clone())]);
            for sign in signs.chain(inner.iter().map(|inner| Sign::Inside(inner.folded.clone()))) {
                fields.entry(sign).or_insert(field);
            }
        }
        Self(fields)
    }

    /// What to tell the model, if `key` may stand for one of the fields.
    pub fn advice(&self, key: &str) -> Option<String> {
        if self.0.is_empty() {
            return None;
        }
        let (folded, field) = (folded(key), |sign: Sign| self.0.get(&sign).map(|field| &*field.key));
        let near = closest_within(key, near_signs(&folded).filter_map(field), 1);
        let meant =
            near.or_else(|| field(Sign::Start(folded.clone()))).or_else(|| word_signs(key).find_map(field));
        let mut starts = (5..folded.len().min(LONGEST_KEY)).filter_map(|end| folded.get(..end));
        let meant = meant.or_else(|| starts.find_map(|start| field(Sign::Whole(start.to_owned()))));
        let advice = meant.map(|meant| format!("did you mean `{meant}`?"));
        advice.or_else(|| field(Sign::Inside(folded)).map(|outer| format!("it belongs in `{outer}`")))
    }
}
