//! A bad reply and our feedback on it, in the room that the first request left.
//!
//! The model must be asked again with all that it had before. So these messages never displace any other.

use prompt_core::{Message, Role};

use crate::shorten::{cut, greatest};
use crate::{Counter, RequestData};

impl RequestData {
    /// The position of the first of the bad replies, each with our feedback, that end the request.
    /// Once the conversation has gone on, they are history like any other.
    pub(crate) fn corrections_start(&self) -> usize {
        let is_correction = |at: &usize| {
            let is_answered = self.messages.get(at + 1).is_some_and(Message::is_feedback);
            let is_bad_reply = self.messages[*at].role == Role::Assistant && is_answered;
            !self.origins[*at].is_prompt() && (is_bad_reply || self.messages[*at].is_feedback())
        };
        (0..self.messages.len()).rev().take_while(is_correction).last().unwrap_or(self.messages.len())
    }
}

/// The last bad reply in `corrections` and its feedback, shortened to `room` tokens. It is empty if nothing would fit.
pub(crate) fn shortened(corrections: &[Message], room: usize, counter: &Counter) -> Vec<Message> {
    let last =
        &corrections[corrections.iter().rposition(|message| message.role == Role::Assistant).unwrap_or(0)..];
    let cut_to = |length: usize| -> Vec<Message> {
        let shorten = |message: &Message| {
            if message.role == Role::Assistant { cut(message, length) } else { message.clone() }
        };
        last.iter().map(shorten).filter(|message| !message.is_empty()).collect()
    };
    let size = |messages: &[Message]| messages.iter().map(|message| counter.message(message)).sum::<usize>();
    if size(last) <= room {
        return last.to_vec();
    }
    let texts = last
        .iter()
        .flat_map(|message| message.tool_calls.iter().map(|call| &call.arguments).chain([&message.content]));
    let longest = texts.map(String::len).max().unwrap_or(0);
    greatest(longest, |length| size(&cut_to(length)) <= room).map(cut_to).unwrap_or_default()
}
