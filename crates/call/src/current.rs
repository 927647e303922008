//! From all of a conversation to the part that is still sent. The last summary replaces what it stands in for, and
//! a call that the user interrupted gets a result.

use std::borrow::Cow;

use prompt_core::{Message, Purpose, Role, ToolCall};

use crate::data::Origin;
use crate::{RequestData, turns};

/// For each message that is sent, how many messages follow it in the whole conversation. A summary's `keeps` is such a
/// number. It is `None` for a message that has no place of its own there: the prompt's, a summary, or a made-up call or result.
pub(crate) type Ages = Vec<Option<usize>>;

struct Item {
    message: Message,
    origin: Origin,
    age: Option<usize>,
}

/// Leaves in `request` only what is still sent.
pub(crate) fn reduce(request: &mut Cow<'_, RequestData>) -> Ages {
    let mut later = request.origins.iter().filter(|origin| !origin.is_prompt()).count();
    let age = |origin: &Origin| {
        later -= usize::from(!origin.is_prompt());
        (!origin.is_prompt()).then_some(later)
    };
    let ages: Ages = request.origins.iter().map(age).collect();
    let has_summary = request.messages.iter().any(Message::is_summary);
    if !has_summary && results_follow_calls(&request.messages) {
        return ages;
    }
    let task = turns::task(&request.messages, &request.origins);
    let request = request.to_mut();
    let all = request.messages.drain(..).zip(request.origins.drain(..)).zip(ages);
    let items = all.map(|((message, origin), age)| Item { message, origin, age }).collect();
    let mut ages = Vec::new();
    for Item { message, origin, age } in with_results_in_place(after_summary(items, task), has_summary) {
        request.messages.push(message);
        request.origins.push(origin);
        ages.push(age);
    }
    ages
}

/// `items` with the last summary in place of what it stands in for. The message at `task` stays word for word.
fn after_summary(mut items: Vec<Item>, task: Option<usize>) -> Vec<Item> {
    let oldest_kept = |item: &Item| match item.message.purpose {
        Purpose::Summary { keeps } => Some(item.age?.saturating_add(keeps)),
        _ => None,
    };
    let Some((at, oldest)) =
        items.iter().enumerate().rev().find_map(|(at, item)| Some((at, oldest_kept(item)?)))
    else {
        return items;
    };
    let is_covered = |item: &Item| item.age.is_some_and(|age| age > oldest);
    let last_covered = items.iter().rposition(is_covered);
    let place = last_covered
        .map_or_else(|| items.iter().position(|item| item.age.is_some()).unwrap_or(at), |last| last + 1);
    let mut message = items[at].message.clone();
    message.purpose = Purpose::Summary { keeps: 0 };
    let summary = Item { message, origin: items[last_covered.unwrap_or(place)].origin.clone(), age: None };

    let is_sent = |(at, item): &(usize, Item)| {
        !item.message.is_summary()
            && (!is_covered(item) || item.message.role == Role::System || Some(*at) == task)
    };
    let later = (place..).zip(items.split_off(place)).filter(is_sent).map(|(_, item)| item);
    items
        .into_iter()
        .enumerate()
        .filter(is_sent)
        .map(|(_, item)| item)
        .chain([summary])
        .chain(later)
        .collect()
}

/// Whether each call is followed by its one result, and nothing else is.
fn results_follow_calls(messages: &[Message]) -> bool {
    let mut waiting: Vec<&str> = Vec::new();
    messages.iter().all(|message| match &message.tool_result {
        Some(result) => waiting.iter().position(|id| *id == result.id).map(|at| waiting.remove(at)).is_some(),
        None => {
            let was_clear = waiting.is_empty();
            waiting.extend(message.tool_calls.iter().map(|call| call.id.as_str()));
            was_clear
        }
    })
}

/// `items` in an order that every API takes. A conversation cannot be edited, so no order of events may break it.
///
/// Results move up to their calls, and a call that the user spoke after gets one. A result that comes twice, or after
/// the model has spoken again, is sent after a copy of its call.
fn with_results_in_place(items: Vec<Item>, has_summary: bool) -> Vec<Item> {
    let (mut done, mut rest) = (Vec::<Item>::with_capacity(items.len()), items.into_iter().peekable());
    while rest.peek().is_some() {
        let asking = rest.next_if(|item| item.message.role == Role::Assistant);
        let mut waiting = asking.as_ref().map(|item| item.message.tool_calls.clone()).unwrap_or_default();
        done.extend(asking);
        let mut others = Vec::new();
        while let Some(item) = rest.next_if(|item| item.message.role != Role::Assistant) {
            match item
                .message
                .tool_result
                .as_ref()
                .and_then(|result| waiting.iter().position(|call| call.id == result.id))
            {
                Some(at) => {
                    waiting.remove(at);
                    done.push(item);
                }
                None => others.push(item),
            }
        }
        if let Some(spoken) = others.iter().find(|item| item.message.is_from_user() && item.age.is_some()) {
            done.extend(waiting.iter().map(|call| spoken.beside(Message::tool_error(call, "(interrupted)"))));
        }
        for item in others {
            if let Some(result) = &item.message.tool_result {
                let earlier = done
                    .iter()
                    .rev()
                    .flat_map(|item| &item.message.tool_calls)
                    .find(|call| call.id == result.id);
                // With no summary that could have taken the call, there never was one, and `body` says so.
                let arguments = earlier.map(|call| &*call.arguments).or(has_summary.then_some("{}"));
                let name = earlier.map_or(&result.name, |call| &call.name);
                let call = arguments.map(|arguments| ToolCall::new(&result.id, name, arguments));
                done.extend(
                    call.map(|call| item.beside(Message::new(Role::Assistant, "").with_tool_call(call))),
                );
            }
            done.push(item);
        }
    }
    done
}

impl Item {
    /// A `message` that we have made up, to go with this one.
    fn beside(&self, message: Message) -> Self {
        Self { message, origin: self.origin.clone(), age: None }
    }
}
