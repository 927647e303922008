//! The `priority` blocks of a request, and its size as they are dropped.

use std::collections::{HashMap, HashSet};
use std::ops::{Range, RangeInclusive};

use prompt_core::output::chat::Part;
use prompt_core::{Message, Role};

use crate::Counter;
use crate::data::Origin;

/// More tokens than a block can add beyond its own: a message's overhead, and tokens that span the block's ends.
const ESTIMATE_MARGIN: usize = 8;

pub(crate) struct Blocks<'r> {
    messages: &'r [Message],
    counter: &'r Counter,
    /// The parts of all blocks, in the prompt's order. Each has its message's position as it is now.
    parts: Vec<Part>,
    /// The first part of each block, in the order in which blocks are dropped.
    order: Vec<Part>,
    /// Each block's position in `order`.
    ranks: HashMap<usize, usize>,
}

impl<'r> Blocks<'r> {
    pub fn of(messages: &'r [Message], origins: &[Origin], counter: &'r Counter) -> Self {
        let mut parts: Vec<Part> = Vec::new();
        for (message, origin) in origins.iter().enumerate() {
            if let Origin::Prompt(own) = origin {
                parts.extend(own.iter().map(|part| Part { message, ..part.clone() }));
            }
        }
        let mut order = parts.clone();
        order.dedup_by_key(|part| part.block);
        order.sort_by(|a, b| a.priority.total_cmp(&b.priority).then(b.block.cmp(&a.block)));
        if let Some(kept) = last_question(messages, &parts, &order) {
            order.retain(|part| part.block != kept);
            parts.retain(|part| part.block != kept);
        }
        Self { messages, counter, parts, ranks: ranks(&order), order }
    }

    pub fn count(&self) -> usize {
        self.order.len()
    }

    /// Moves the blocks that would not fit in `room` even alone to the front of the order, and says how many there are.
    pub fn put_oversized_first(&mut self, room: usize) -> usize {
        let bare: HashMap<usize, usize> = self.sizes_without(self.count()).collect();
        let least: usize = bare.values().sum();
        let is_oversized = |own: &&[Part]| {
            // Counting a whole message for each block would take quadratic time, so most are passed on an estimate.
            let estimate = own
                .iter()
                .map(|part| self.counter.part(&self.messages[part.message], part) + ESTIMATE_MARGIN);
            let added = |part: &Part| self.size_with_only(part).saturating_sub(bare[&part.message]);
            least + estimate.sum::<usize>() > room && least + own.iter().map(added).sum::<usize>() > room
        };
        let blocks = self.parts.chunk_by(|a, b| a.block == b.block).filter(|_| least <= room);
        let oversized: HashSet<usize> = blocks.filter(is_oversized).map(|own| own[0].block).collect();
        self.order.sort_by_key(|part| !oversized.contains(&part.block));
        self.ranks = ranks(&self.order);
        oversized.len()
    }

    /// The size of the message that holds `kept`, without its other blocks.
    fn size_with_only(&self, kept: &Part) -> usize {
        let others =
            self.parts.iter().filter(|part| part.message == kept.message && part.block != kept.block);
        let mut message = self.messages[kept.message].clone();
        cut(&mut message, &mut Vec::new(), &others.cloned().collect::<Vec<Part>>());
        self.counter.message(&message)
    }

    /// How many blocks go before a history that has this `priority`, and ends before the message at `end`.
    /// The first `oversized` always do.
    pub fn count_before(&self, priority: f64, end: usize, oversized: usize) -> usize {
        let is_before =
            |block: &Part| block.priority < priority || (block.priority == priority && block.message >= end);
        oversized + self.order[oversized..].partition_point(is_before)
    }

    /// The parts of the first `count` blocks to be dropped, in the prompt's order.
    pub fn parts(&self, count: usize) -> Vec<Part> {
        self.parts.iter().filter(|part| self.ranks[&part.block] < count).cloned().collect()
    }

    /// The position and size of each message that has blocks, once `count` blocks are dropped.
    pub fn sizes_without(&self, count: usize) -> impl Iterator<Item = (usize, usize)> {
        self.parts.chunk_by(|a, b| a.message == b.message).map(move |parts| {
            let gone: Vec<Part> =
                parts.iter().filter(|part| self.ranks[&part.block] < count).cloned().collect();
            let mut message = self.messages[parts[0].message].clone();
            cut(&mut message, &mut Vec::new(), &gone);
            (parts[0].message, self.counter.message(&message))
        })
    }

    pub fn size_without(&self, count: usize) -> usize {
        self.sizes_without(count).map(|(_, size)| size).sum()
    }

    /// The lowest of `counts` at which the size `fits`, if the highest does.
    ///
    /// Tokens can span a block's ends, so the sizes of blocks do not add up. A binary search counts the text
    /// that would really be sent, and gives only a count that it has seen to fit.
    pub fn fewest_to_drop(
        &self,
        counts: RangeInclusive<usize>,
        fits: impl Fn(usize) -> bool,
    ) -> Option<usize> {
        let (mut low, mut high) = counts.into_inner();
        if !fits(self.size_without(high)) {
            return None;
        }
        while low < high {
            let middle = low.midpoint(high);
            if fits(self.size_without(middle)) { high = middle } else { low = middle + 1 }
        }
        Some(high)
    }
}

fn ranks(order: &[Part]) -> HashMap<usize, usize> {
    order.iter().enumerate().map(|(rank, part)| (part.block, rank)).collect()
}

/// The block that must stay because the user would otherwise say nothing in the current turn, if there is one.
/// It is the one with something to say that would be dropped last.
fn last_question(messages: &[Message], parts: &[Part], order: &[Part]) -> Option<usize> {
    let is_users = |at: &usize| messages[*at].is_from_user() && !messages[*at].is_empty();
    let end = (0..messages.len()).rfind(is_users)? + 1;
    let start =
        messages[..end].iter().rposition(|message| matches!(message.role, Role::Assistant | Role::Tool));
    let mut speaking = HashSet::new();
    for at in (start.unwrap_or(0)..end).filter(is_users) {
        let own = &parts[parts.partition_point(|part| part.message < at)
            ..parts.partition_point(|part| part.message <= at)];
        let mut rest = messages[at].clone();
        cut(&mut rest, &mut Vec::new(), own);
        if !rest.is_empty() {
            return None;
        }
        let speaks = |part: &&Part| {
            !part.media.is_empty() || !messages[at].content[part.text.clone()].trim().is_empty()
        };
        speaking.extend(own.iter().filter(speaks).map(|part| part.block));
    }
    // After a tool's output, the model has that to answer.
    let follows_output = start.is_some_and(|at| messages[at].role == Role::Tool);
    order.iter().map(|part| part.block).rfind(|block| speaking.contains(block)).filter(|_| !follows_output)
}

/// Removes the parts in `gone` from `message`, and from its list of `parts`. What follows them moves up.
pub(crate) fn cut(message: &mut Message, parts: &mut Vec<Part>, gone: &[Part]) {
    let text = Gaps::new(gone.iter().map(|part| part.text.clone()));
    let media = Gaps::new(gone.iter().map(|part| part.media.clone()));
    let starts = [0].into_iter().chain(gone.iter().map(|part| part.text.end));
    let ends = gone.iter().map(|part| part.text.start).chain([message.content.len()]);
    message.content = starts.zip(ends).map(|(start, end)| &message.content[start..end]).collect();

    let mut positions = 0..;
    message.media.retain(|_| positions.next().is_some_and(|at| media.moved(at) != media.moved(at + 1)));
    for offset in message.cache_points.iter_mut().chain(message.media.iter_mut().map(|each| &mut each.offset))
    {
        *offset = text.moved(*offset);
    }
    message.cache_points.dedup();
    parts.retain(|part| gone.binary_search_by_key(&part.block, |part| part.block).is_err());
    for part in parts {
        part.text = text.moved(part.text.start)..text.moved(part.text.end);
        part.media = media.moved(part.media.start)..media.moved(part.media.end);
    }
}

/// Ranges that are removed, in order. Each has the total length of those before it.
struct Gaps(Vec<(Range<usize>, usize)>);

impl Gaps {
    fn new(ranges: impl Iterator<Item = Range<usize>>) -> Self {
        let mut total = 0;
        let with_total = |range: Range<usize>| {
            total += range.len();
            (range.clone(), total - range.len())
        };
        Self(ranges.map(with_total).collect())
    }

    /// Where `position` is once the ranges are gone.
    fn moved(&self, position: usize) -> usize {
        let last = self.0[..self.0.partition_point(|(range, _)| range.start < position)].last();
        position - last.map_or(0, |(range, before)| before + position.min(range.end) - range.start)
    }
}
