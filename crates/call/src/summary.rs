//! Plans the summary that makes room in a request.

use prompt_core::tokens::{SUMMARY_HEADING, summary_size};
use prompt_core::{Api, Message, Purpose, Role};

use crate::current::Ages;
use crate::data::Origin;
use crate::shorten::left_out;
use crate::{Counter, Request, RequestData, RequestError, turns};

/// A request for a summary of a conversation's oldest messages. A `Caller` sends these by itself.
///
/// With your own HTTP client, send its `request` until that gives a reply, and push what
/// [`into_message`](Self::into_message) makes of the reply.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Summary {
    /// The summary's prompt, with the last summary and the messages that are about to go as its history.
    pub request: Request,
    keeps: usize,
}

impl Summary {
    /// The message that stands in for the summarised ones. It must be the next that the conversation gets.
    pub fn into_message(self, reply: &str) -> Message {
        let mut message = Message::new(Role::User, format!("{SUMMARY_HEADING}{}", reply.trim()));
        message.purpose = Purpose::Summary { keeps: self.keeps };
        let RequestData { messages, origins, .. } = self.request.data;
        let said = messages.into_iter().zip(origins).filter(|(_, origin)| matches!(origin, Origin::Pushed));
        message.author = said.filter_map(|(said, _)| said.author).reduce(|earlier, mut last| {
            last.usage += earlier.usage;
            last
        });
        message
    }
}

impl RequestData {
    /// The next summary that this request needs, if `api` could not be sent it without dropping history.
    ///
    /// It takes the oldest messages until the rest fill half of the room, so the next summary is many turns away and
    /// the provider's cache lasts. If the summary's own request cannot hold that many, it takes fewer, and the next
    /// call goes on from there.
    pub(crate) fn summary(&self, api: Api) -> Result<Option<Summary>, RequestError> {
        let Some((summariser, most)) = self.summariser.as_ref().zip(self.settings().max_input_tokens) else {
            return Ok(None);
        };
        let (sent, ages) = self.unfitted(api);
        let Some(needed) = sent.cuts()?.and_then(|cuts| Some(cuts.stretches.last()?.end)) else {
            return Ok(None);
        };
        if !(0..needed).any(|at| sent.is_droppable(at)) {
            return Ok(None);
        }
        let counter = self.chosen_counter()?;
        let mut request = summariser.for_summary_of(self, most);
        let reserved = summary_size(request.settings().max_tokens.unwrap_or(0), |text| counter.text(text));
        let wanted = needed.max(sent.half_way((most as usize).saturating_sub(reserved), &counter));
        let budget = request.settings().max_input_tokens.unwrap_or(most) as usize;
        let end = sent.longest_start(wanted, &ages, budget.saturating_sub(request.size(&counter)), &counter);

        let keeps =
            (0..end).filter(|at| sent.is_summarised(*at)).filter_map(|at| ages[at]).min().unwrap_or(0);
        // A result that came late has moved up, so a message that it passed is covered too.
        let is_covered =
            |at: &usize| sent.is_summarised(*at) && (*at < end || ages[*at].is_some_and(|age| age >= keeps));
        let covered: Vec<&Message> =
            (0..ages.len()).filter(is_covered).map(|at| &sent.messages[at]).collect();
        let bare = request.clone();
        request.add_to_summarise(covered.iter().copied());
        // Images cannot be shortened, and nor can the number of a round's calls. One text can.
        if request.clone().fit().is_err() {
            let (last, others): (Vec<&Message>, Vec<&Message>) =
                covered.iter().partition(|message| message.is_summary());
            request = bare;
            request.add_to_summarise(last.into_iter().chain([&as_one_text(&others)]));
        }
        Ok(Some(Summary { request: request.into(), keeps }))
    }

    fn is_droppable(&self, at: usize) -> bool {
        turns::is_droppable(&self.messages[at], &self.origins[at])
    }

    /// Whether a summary is shown the message at `at`, if it reaches that far.
    fn is_summarised(&self, at: usize) -> bool {
        self.is_droppable(at) || self.messages[at].is_summary()
    }

    /// This summary's prompt, with the budget and the counter of `owner`. It is never offered tools.
    fn for_summary_of(&self, owner: &Self, most: u32) -> Self {
        let mut request = Self { counter: owner.counter.clone(), ..self.clone() };
        let settings = &mut request.setup.settings;
        settings.max_input_tokens = Some(settings.max_input_tokens.map_or(most, |own| own.min(most)));
        settings.model = settings.model.take().or_else(|| owner.settings().model.clone());
        (settings.summary, settings.tool_choice, settings.tools) = (None, None, Vec::new());
        request
    }

    /// Where to cut, so that the history after it takes half of what the rest of the request leaves of `budget`.
    fn half_way(&self, budget: usize, counter: &Counter) -> usize {
        let end = self.corrections_start();
        let stretches = turns::droppable(&self.messages[..end], &self.origins[..end]);
        let size = |at: usize| counter.message(&self.messages[at]);
        let sizes: Vec<usize> = stretches
            .iter()
            .map(|stretch| stretch.clone().filter(|at| self.is_droppable(*at)).map(size).sum())
            .collect();
        let mut left: usize = sizes.iter().sum();
        let last_summary: usize = (0..end).filter(|at| self.messages[*at].is_summary()).map(size).sum();
        let room = budget.saturating_sub(self.size(counter) - left - last_summary);
        let mut cut = 0;
        for (stretch, size) in stretches.iter().zip(sizes) {
            if left <= room / 2 {
                break;
            }
            (cut, left) = (stretch.end, left - size);
        }
        cut
    }

    /// The latest end, up to `wanted`, whose messages fit in `room`. If none does, it is the earliest that takes a new
    /// message. An end never parts a call from its results.
    fn longest_start(&self, wanted: usize, ages: &Ages, room: usize, counter: &Counter) -> usize {
        let after_summary = self.messages.iter().rposition(Message::is_summary).map_or(0, |at| at + 1);
        let (mut size, mut has_new, mut best) = (0, false, None);
        for at in (0..wanted).filter(|at| self.is_summarised(*at)) {
            size += counter.message(&self.messages[at]);
            has_new |= at >= after_summary && ages[at].is_some();
            if size > room && best.is_some() {
                break;
            }
            let next = self.messages.get(at + 1);
            if has_new && next.is_none_or(|next| next.role != Role::Tool && !next.is_empty()) {
                best = Some(at + 1);
            }
        }
        best.filter(|_| size > room).unwrap_or(wanted)
    }

    fn add_to_summarise<'m>(&mut self, messages: impl Iterator<Item = &'m Message>) {
        let plain = |message: &Message| {
            let mut plain = message.clone();
            (plain.purpose, plain.echoes, plain.cache_points) = (Purpose::Ordinary, Vec::new(), Vec::new());
            plain
        };
        let (at, messages): (usize, Vec<Message>) = (self.history_end(), messages.map(plain).collect());
        self.origins.splice(at..at, std::iter::repeat_n(Origin::ToSummarise, messages.len()));
        self.messages.splice(at..at, messages);
        // If the history came last, a model would go on with it.
        if !self.origins.last().is_some_and(Origin::is_prompt) {
            self.messages.push(Message::new(Role::User, "Now write the summary."));
            self.origins.push(Origin::Prompt(Vec::new()));
        }
    }
}

fn as_one_text(messages: &[&Message]) -> Message {
    let line = |message: &&Message| {
        let calls: String =
            message.tool_calls.iter().map(|call| format!("\n{}({})", call.name, call.arguments)).collect();
        format!("{}: {}{calls}{}\n\n", message.role, message.content, left_out(message))
    };
    Message::new(Role::User, messages.iter().map(line).collect::<String>())
}
