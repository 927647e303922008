//! Drops history and `priority` blocks until a request is within `max_input_tokens`.

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use prompt_core::output::chat::Part;
use prompt_core::tokens::{Tokenizer, tool_size};
use prompt_core::{Api, Message};

use crate::blocks::Blocks;
use crate::body::dialect_of;
use crate::data::Origin;
use crate::{Counter, RequestData, RequestError, corrections, current, target, turns};

/// What was removed from a request to make it fit.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Dropped {
    /// The messages that were removed from the conversation, oldest first.
    pub history: Vec<Message>,
    /// The text of each `priority` block that was removed, in the prompt's order.
    pub blocks: Vec<String>,
    /// Messages that were cut short or left out, as they were before. Most are a tool's output, or a bad reply.
    pub shortened: Vec<Message>,
    /// Where those blocks were, so that a tool can show them.
    pub places: Vec<Place>,
}

/// Where a dropped block stood.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Place {
    /// The position of its message in the request.
    pub message: usize,
    /// Its bytes in that message's text.
    pub text: Range<usize>,
}

impl Dropped {
    /// Whether the request already fitted.
    pub fn is_empty(&self) -> bool {
        self.history.is_empty() && self.blocks.is_empty() && self.shortened.is_empty()
    }
}

impl fmt::Display for Dropped {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted =
            |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        write!(
            f,
            "{} of history and {}",
            counted(self.history.len(), "message"),
            counted(self.blocks.len(), "priority block")
        )?;
        if self.shortened.is_empty() {
            Ok(())
        } else {
            write!(f, ", and parts of {}", counted(self.shortened.len(), "message"))
        }
    }
}

/// What to remove.
#[derive(Default)]
pub(crate) struct Cuts {
    parts: Vec<Part>,
    pub stretches: Vec<Range<usize>>,
    /// If that is not enough, the error to give unless shortening the rest makes it fit.
    too_long: Option<RequestError>,
}

impl RequestData {
    pub(crate) fn input_tokens(&self) -> Result<usize, RequestError> {
        let mut sent = Cow::Borrowed(self);
        current::reduce(&mut sent);
        Ok(sent.size(&self.chosen_counter()?))
    }

    pub(crate) fn size(&self, counter: &Counter) -> usize {
        let messages: usize = self.messages.iter().map(|message| counter.message(message)).sum();
        messages + self.tools_size(counter) + self.schema_size(counter)
    }

    pub(crate) fn fit(&mut self) -> Result<Dropped, RequestError> {
        let mut sent = Cow::Borrowed(&*self);
        current::reduce(&mut sent);
        let cuts = sent.cuts()?;
        // Copying a long history costs more than fitting it. But a request that cannot fit must stay as it was.
        let may_fail = cuts.as_ref().is_some_and(|cuts| cuts.too_long.is_some());
        let mut copy = (may_fail || matches!(sent, Cow::Owned(_))).then(|| sent.into_owned());
        let dropped = cuts.map(|cuts| copy.as_mut().unwrap_or(self).apply(cuts)).transpose()?;
        if let Some(fitted) = copy {
            *self = fitted;
        }
        Ok(dropped.unwrap_or_default())
    }

    /// All that `api` would be sent if there were no budget. It is copied only if anything has to change.
    pub(crate) fn unfitted(&self, api: Api) -> (Cow<'_, Self>, current::Ages) {
        let mut sent = Cow::Borrowed(self);
        target::keep_own_reasoning(&mut sent, api);
        target::suit_schema(&mut sent, api);
        let ages = current::reduce(&mut sent);
        (sent, ages)
    }

    /// The request as `api` is sent it.
    pub(crate) fn fitted(&self, api: Api) -> Result<(Cow<'_, Self>, Dropped), RequestError> {
        let (mut sent, _) = self.unfitted(api);
        let dropped = sent.cuts()?.map(|cuts| sent.to_mut().apply(cuts)).transpose()?.unwrap_or_default();
        if let Some(id) = self.settings().summary.as_ref().filter(|_| !dropped.history.is_empty()) {
            return Err(RequestError::new(format!(
                "the history does not fit, and `{id}` has not summarised it; send the request's `summary` first, or call `fit` to drop it"
            )));
        }
        if self.caches_history && (self.marks_openai_cache || prompt_provider::limits(api).marks_cache) {
            sent.to_mut().mark_history();
        }
        Ok((sent, dropped))
    }

    pub(crate) fn chosen_counter(&self) -> Result<Counter, RequestError> {
        let name = self.setup.settings.tokenizer.as_deref().unwrap_or(Tokenizer::ENCODINGS[0]);
        self.counter.clone().or_else(|| Counter::tokenizer(name)).ok_or_else(|| RequestError {
            api: None,
            is_too_long: false,
            cause: "there is nothing to count tokens with; turn on the `tokens` feature of `prompt-runtime`, or give the request a `counter`".to_owned(),
        })
    }

    fn tools_size(&self, counter: &Counter) -> usize {
        let offered = self.offered().unwrap_or_default().into_iter();
        offered
            .map(|tool| {
                tool_size(&tool.name, &tool.description, tool.schema.longest_json(dialect_of), |text| {
                    counter.text(text)
                })
            })
            .sum()
    }

    fn schema_size(&self, counter: &Counter) -> usize {
        self.sent_schema().map_or(0, |schema| counter.text(schema.longest_json(dialect_of)))
    }

    /// `None` if the request fits already.
    pub(crate) fn cuts(&self) -> Result<Option<Cuts>, RequestError> {
        let Some(most) = self.setup.settings.max_input_tokens.map(|most| most as usize) else {
            return Ok(None);
        };
        let counter = self.chosen_counter()?;
        let mut sizes: Vec<usize> = self.messages.iter().map(|message| counter.message(message)).collect();
        let fixed = self.tools_size(&counter) + self.schema_size(&counter);
        if sizes.iter().sum::<usize>() + fixed <= most {
            return Ok(None);
        }
        let end = self.corrections_start();
        sizes.truncate(end);
        let total = sizes.iter().sum::<usize>() + fixed;
        if total <= most {
            return Ok(Some(Cuts::default()));
        }

        let (messages, origins) = (&self.messages[..end], &self.origins[..end]);
        let mut blocks = Blocks::of(messages, origins, &counter);
        let others = total - blocks.size_without(0);
        let mut stretches = turns::droppable(messages, origins);
        let droppable = |stretch: &Range<usize>| {
            stretch.clone().filter(|at| turns::is_droppable(&self.messages[*at], &self.origins[*at]))
        };
        let stretch_sizes: Vec<usize> =
            stretches.iter().map(|stretch| droppable(stretch).map(|at| sizes[at]).sum()).collect();
        let history: usize = stretch_sizes.iter().sum();

        let oversized = blocks.put_oversized_first(most.saturating_sub(others - history));
        let early = blocks.count_before(self.history_priority, self.history_end(), oversized);
        if let Some(count) = blocks.fewest_to_drop(oversized..=early, |size| others + size <= most) {
            return Ok(Some(Cuts { parts: blocks.parts(count), ..Cuts::default() }));
        }
        if let Some(room) = most.checked_sub(others - history + blocks.size_without(early)) {
            stretches.truncate(stretches_to_drop(&stretch_sizes, room, most));
            return Ok(Some(Cuts { parts: blocks.parts(early), stretches, too_long: None }));
        }
        if let Some(count) =
            blocks.fewest_to_drop(early..=blocks.count(), |size| others - history + size <= most)
        {
            return Ok(Some(Cuts { parts: blocks.parts(count), stretches, too_long: None }));
        }
        stretches.iter().flat_map(droppable).for_each(|at| sizes[at] = 0);
        blocks.sizes_without(blocks.count()).for_each(|(at, size)| sizes[at] = size);
        let too_long = Some(self.too_long(&sizes, &counter, most));
        Ok(Some(Cuts { parts: blocks.parts(blocks.count()), stretches, too_long }))
    }

    /// `sizes` has what must stay of each message.
    fn too_long(&self, sizes: &[usize], counter: &Counter, most: usize) -> RequestError {
        let named = |(at, size): (usize, &usize)| {
            (*size, format!("message {} (`{}`)", at + 1, self.messages[at].role))
        };
        let mut parts: Vec<(usize, String)> = sizes.iter().enumerate().map(named).collect();
        parts.extend([
            (self.tools_size(counter), "the tools".to_owned()),
            (self.schema_size(counter), "the reply's schema".to_owned()),
        ]);
        let total: usize = parts.iter().map(|(size, _)| size).sum();
        parts.sort_by_key(|(size, _)| std::cmp::Reverse(*size));
        let largest: Vec<String> = parts
            .iter()
            .take(3)
            .filter(|(size, _)| *size > 0)
            .map(|(size, name)| format!("{size} in {name}"))
            .collect();
        let cause = format!(
            "`{}` needs {total} tokens that cannot be dropped, but `max_input_tokens` is {most}: {}; shorten that text, put it in a `{{% priority %}}` block, or raise the limit",
            self.id,
            largest.join(", ")
        );
        RequestError { api: None, is_too_long: true, cause }
    }

    fn apply(&mut self, cuts: Cuts) -> Result<Dropped, RequestError> {
        let (mut dropped, counter) = (self.remove(&cuts), self.chosen_counter()?);
        let (start, most) =
            (self.corrections_start(), self.setup.settings.max_input_tokens.unwrap_or(u32::MAX) as usize);
        if let Some(too_long) = cuts.too_long {
            let room = most.saturating_sub(self.tools_size(&counter) + self.schema_size(&counter));
            dropped.shortened = self.shorten(start, room, &counter).ok_or(too_long)?;
        }
        if start < self.messages.len() && self.size(&counter) > most {
            let whole = self.messages.split_off(start);
            self.origins.truncate(start);
            let short = corrections::shortened(&whole, most.saturating_sub(self.size(&counter)), &counter);
            dropped.shortened.extend(whole.into_iter().filter(|message| !short.contains(message)));
            short.into_iter().for_each(|message| self.push(message));
        }
        Ok(dropped)
    }

    fn remove(&mut self, cuts: &Cuts) -> Dropped {
        let mut dropped = Dropped::default();
        for block in cuts.parts.chunk_by(|a, b| a.block == b.block) {
            let texts: Vec<&str> =
                block.iter().map(|part| &self.messages[part.message].content[part.text.clone()]).collect();
            dropped.blocks.push(texts.join("\n\n"));
            dropped
                .places
                .extend(block.iter().map(|part| Place { message: part.message, text: part.text.clone() }));
        }
        for gone in cuts.parts.chunk_by(|a, b| a.message == b.message) {
            if let Origin::Prompt(parts) = &mut self.origins[gone[0].message] {
                crate::blocks::cut(&mut self.messages[gone[0].message], parts, gone);
            }
        }

        let mut goes = vec![false; self.messages.len()];
        for at in cuts.stretches.iter().cloned().flatten() {
            goes[at] = turns::is_droppable(&self.messages[at], &self.origins[at]);
        }
        let (mut for_messages, mut for_origins) = (goes.iter(), goes.iter());
        dropped.history.reserve(goes.len());
        dropped.history.extend(self.messages.extract_if(.., |_| for_messages.next() == Some(&true)));
        self.origins.retain(|_| for_origins.next() == Some(&false));
        dropped
    }
}

/// How many of the oldest stretches to drop, so that the rest fit in `room`.
///
/// Dropping as little as possible would change the start of every request, and the provider's cache would never
/// be hit. So the excess is rounded up to a whole number of steps. As the conversation grows, the cut then stays
/// where it is until one more step has been added, and nothing has to be remembered between requests.
fn stretches_to_drop(sizes: &[usize], room: usize, budget: usize) -> usize {
    let mut step = budget / 3;
    // Halving keeps the step the same from turn to turn, though the room changes a little.
    while step > room / 2 {
        step /= 2;
    }
    let excess = sizes.iter().sum::<usize>().saturating_sub(room);
    let wanted = excess.next_multiple_of(step.max(1));
    let mut dropped = 0;
    let is_needed = |size: &&usize| {
        // Once the rest fits, a large stretch is not given up just to complete a step.
        let goes = dropped < excess || (dropped < wanted && **size <= step);
        dropped += **size;
        goes
    };
    sizes.iter().take_while(is_needed).count()
}
