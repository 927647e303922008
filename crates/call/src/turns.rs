//! Which messages of a conversation may be dropped, and which of them go together.

use std::ops::Range;

use prompt_core::{Message, Role};

use crate::data::Origin;

/// Whether this message can go at all. The prompt's own messages, all `system` messages and the summary stay.
pub(crate) fn is_droppable(message: &Message, origin: &Origin) -> bool {
    message.role != Role::System
        && !message.is_summary()
        && matches!(origin, Origin::History | Origin::Pushed)
}

/// The position of the user's message that began the current turn, unless the prompt began it.
pub(crate) fn task(messages: &[Message], origins: &[Origin]) -> Option<usize> {
    let start = turn_starts(messages, origins).pop()?;
    (messages.get(start)?.is_from_user() && !origins[start].is_prompt()).then_some(start)
}

/// The stretches of `messages` that may be dropped, oldest first.
///
/// A turn begins at a message from the user, and a round begins at a message from the model. An earlier turn
/// goes whole. The current turn keeps its first message, so it loses one round at a time, and so does a turn
/// that the prompt itself began. The last round stays, and so does the last round that called tools.
pub(crate) fn droppable(messages: &[Message], origins: &[Origin]) -> Vec<Range<usize>> {
    let starts = turn_starts(messages, origins);
    let mut stretches = Vec::with_capacity(starts.len());
    for (number, &start) in starts.iter().enumerate() {
        let next = starts.get(number + 1).copied();
        let end = next.unwrap_or(messages.len());
        let is_the_prompts = (start..end)
            .any(|at| messages[at].role == Role::User && matches!(origins[at], Origin::Prompt(_)));
        if next.is_some() && !is_the_prompts {
            stretches.push(start..end);
            continue;
        }
        let rounds: Vec<usize> = (start..end).filter(|at| messages[*at].role == Role::Assistant).collect();
        let last_calls = rounds.iter().rfind(|at| !messages[**at].tool_calls.is_empty());
        let kept = next.or(last_calls.or(rounds.last()).copied()).unwrap_or(end);
        let ends = rounds.iter().skip(1).copied().chain([end]);
        stretches
            .extend(rounds.iter().zip(ends).map(|(from, to)| *from..to).filter(|round| round.end <= kept));
    }
    stretches
}

fn turn_starts(messages: &[Message], origins: &[Origin]) -> Vec<usize> {
    let last_round = messages.iter().rposition(|message| message.role == Role::Assistant);
    let mut starts = vec![0];
    for at in (1..messages.len()).filter(|at| messages[*at].is_from_user()) {
        // The prompt's own message follows every history, so it adds to a turn that the model has not finished.
        // So does any message after a tool's output that the model has still to read.
        let before =
            messages[..at].iter().rfind(|message| !message.is_summary() && message.role != Role::System);
        // A call that the user has interrupted is sent with a result.
        let role =
            before.map(|message| if message.tool_calls.is_empty() { message.role } else { Role::Tool });
        let is_mid_turn = match (role, &origins[at]) {
            (Some(Role::Tool | Role::User), Origin::Prompt(_)) => true,
            (Some(Role::Tool), _) => Some(at) > last_round,
            _ => false,
        };
        if !is_mid_turn {
            starts.push(at);
        }
    }
    starts
}
