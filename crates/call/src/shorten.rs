//! The last resort of fitting: the middle is cut out of messages that must stay and are too large.

use prompt_core::filters::table::LIMIT;
use prompt_core::value::scalar::Scalar;
use prompt_core::{Message, Role, object};

use crate::data::Origin;
use crate::{Counter, RequestData};

/// A text that is cut to fewer characters than this tells a model nothing.
const SHORTEST: usize = 60;
/// Hardly any token is longer. It bounds the work on a very large text.
const LONGEST_TOKEN: usize = 32;

impl RequestData {
    /// Shortens the first `end` messages to `room` tokens, and gives those that it changed as they were before.
    ///
    /// Every text is cut to the same length, so the largest lose the most. It tries the tools' outputs alone first. The
    /// user's messages and the prompt's are never cut.
    pub(crate) fn shorten(&mut self, end: usize, room: usize, counter: &Counter) -> Option<Vec<Message>> {
        self.shorten_texts(end, room, counter).or_else(|| {
            // An image cannot be cut, so the tools' images go whole.
            let whole = self.messages.clone();
            for message in self.messages[..end]
                .iter_mut()
                .filter(|message| message.role == Role::Tool && !message.media.is_empty())
            {
                message.content += &left_out(message);
                message.media.clear();
            }
            self.shorten_texts(end, room, counter)?;
            Some(
                whole
                    .into_iter()
                    .zip(&self.messages)
                    .filter(|(before, now)| before != *now)
                    .map(|(before, _)| before)
                    .collect(),
            )
        })
    }

    fn shorten_texts(&mut self, end: usize, room: usize, counter: &Counter) -> Option<Vec<Message>> {
        let is_output =
            |message: &Message, origin: &Origin| message.role == Role::Tool && !origin.is_prompt();
        let is_not_the_users = |message: &Message, origin: &Origin| match origin {
            Origin::Prompt(_) => false,
            Origin::ToSummarise => true,
            Origin::History | Origin::Pushed => message.role != Role::System && !message.is_from_user(),
        };
        [is_output, is_not_the_users].into_iter().find_map(|may_cut| {
            let (chosen, others): (Vec<usize>, Vec<usize>) =
                (0..end).partition(|at| may_cut(&self.messages[*at], &self.origins[*at]));
            let room =
                room.checked_sub(others.iter().map(|at| counter.message(&self.messages[*at])).sum())?;
            // A sixteenth is left free, for feedback on a bad reply.
            let fits = |length: usize, room: usize| {
                chosen
                    .iter()
                    .map(|at| counter.message(&cut(&self.messages[*at], SHORTEST + length)))
                    .sum::<usize>()
                    <= room
            };
            let length =
                greatest(room.saturating_mul(LONGEST_TOKEN), |length| fits(length, room - room / 16));
            let length = length.or_else(|| fits(0, room).then_some(0))?;
            let replace = |at: &usize| {
                let short = cut(&self.messages[*at], SHORTEST + length);
                (short != self.messages[*at]).then(|| std::mem::replace(&mut self.messages[*at], short))
            };
            Some(chosen.iter().filter_map(replace).collect())
        })
    }
}

/// What a model is told in place of the media of `message`.
pub(crate) fn left_out(message: &Message) -> String {
    if message.media.is_empty() {
        String::new()
    } else {
        format!("\n[{} images or documents are left out]", message.media.len())
    }
}

/// `message` with at most `length` characters in its text, and in the arguments of each call.
pub(crate) fn cut(message: &Message, length: usize) -> Message {
    let mut short = message.clone();
    keep_ends(&mut short.content, length);
    let is_changed = short.content != message.content;
    if is_changed {
        let end = short.content.len();
        short.cache_points.truncate(1);
        short
            .cache_points
            .iter_mut()
            .chain(short.media.iter_mut().map(|each| &mut each.offset))
            .for_each(|at| *at = end);
    }
    // An echo is signed and knows its place in the text, so it goes whole.
    if is_changed || short.echoes.iter().any(|echo| echo.json.len() > length) {
        short.echoes.clear();
    }
    for call in short.tool_calls.iter_mut().filter(|call| call.arguments.chars().nth(length).is_some()) {
        keep_ends(&mut call.arguments, length);
        call.arguments = object! { "shortened": &*call.arguments }.to_json();
    }
    short
}

/// Cuts the middle out of `text`, so that it has at most `length` characters with the mark.
fn keep_ends(text: &mut String, length: usize) {
    LIMIT.with(&[Scalar::Int(length as i128), Scalar::Text("ends")]).apply(text, 0);
}

/// A number up to `most` that `fits`, and that a binary search finds to be the greatest.
pub(crate) fn greatest(most: usize, fits: impl Fn(usize) -> bool) -> Option<usize> {
    let (mut low, mut high) = (0, most);
    if !fits(low) {
        return None;
    }
    while low < high {
        let middle = high - (high - low) / 2;
        if fits(middle) { low = middle } else { high = middle - 1 }
    }
    Some(low)
}
