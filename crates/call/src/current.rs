//! From all of a conversation to the part that is still sent. The last summary replaces what it stands in for, and
//! a call that the user interrupted gets a result.

use std::borrow::Cow;

use prompt_core::{Message, Purpose, Role};

use crate::data::Origin;
use crate::{RequestData, turns};

/// For each message that is sent, how many messages follow it in the whole conversation. A summary's `keeps` is such a
/// number. It is `None` for a message that has no place of its own there: the prompt's, a summary, or a made-up result.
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
    let is_spoken = |at: usize| request.messages[at].is_from_user() && !request.origins[at].is_prompt();
    let may_interrupt = |at: usize| {
        is_spoken(at)
            && (request.messages[at - 1].role == Role::Tool
                || !request.messages[at - 1].tool_calls.is_empty())
    };
    if !request.messages.iter().any(Message::is_summary) && !(1..ages.len()).any(may_interrupt) {
        return ages;
    }
    let task = turns::task(&request.messages, &request.origins);
    let request = request.to_mut();
    let all = request.messages.drain(..).zip(request.origins.drain(..)).zip(ages);
    let items = all.map(|((message, origin), age)| Item { message, origin, age }).collect();
    let mut ages = Vec::new();
    for Item { message, origin, age } in with_all_results(after_summary(items, task)) {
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

/// `items` with a result for each call that the user spoke after. A result that came late moves up to its call.
fn with_all_results(items: Vec<Item>) -> Vec<Item> {
    let (mut done, mut rest) = (Vec::with_capacity(items.len()), items.into_iter().peekable());
    while let Some(asking) = rest.next() {
        let (calls, origin) = (asking.message.tool_calls.clone(), asking.origin.clone());
        done.push(asking);
        if calls.is_empty() {
            continue;
        }
        let mut round: Vec<Item> =
            std::iter::from_fn(|| rest.next_if(|item| item.message.role != Role::Assistant)).collect();
        if round.iter().any(|item| item.message.is_from_user() && item.age.is_some()) {
            for call in &calls {
                let answers = |item: &Item| {
                    item.message.tool_result.as_ref().is_some_and(|result| result.id == call.id)
                };
                if !round.iter().any(answers) {
                    round.push(Item {
                        message: Message::tool_error(call, "(interrupted)"),
                        origin: origin.clone(),
                        age: None,
                    });
                }
            }
            round.sort_by_key(|item| item.message.role != Role::Tool);
        }
        done.extend(round);
    }
    done
}
