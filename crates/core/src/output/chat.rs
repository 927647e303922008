//! Message boundaries, kept as positions beside the text so that no value can forge one.

use std::collections::BTreeSet;
use std::ops::Range;

#[cfg(feature = "tools")]
use crate::filters::{Call, Effect, table::REVERSE_TEXT};
use crate::output::writer::Writer;
use crate::value::scalar::Scalar;
use crate::{Attachment, Media, Message, Role};

pub const SEPARATOR: &str = "\n\n";

/// Where the messages and cache points of one rendering lie.
#[derive(Debug, Default)]
pub struct Marks {
    messages: Vec<(Role, Range<usize>)>,
    cache_points: Vec<usize>,
    /// Each with the index of its message. Its offset is in the whole text.
    media: Vec<(usize, Attachment)>,
    history: Option<usize>,
    /// How many of the cache points came before `{% history %}`.
    points_before_history: usize,
    probes: Vec<Probed>,
    history_priority: f64,
    /// Their ranges are in the whole text and the whole list of media.
    parts: Vec<Part>,
    /// The `priority` block that has begun and not ended. Blocks do not nest.
    open: Option<Part>,
    pub(crate) reached: BTreeSet<usize>,
}

/// What one `priority` block wrote in one message.
#[derive(Clone, Debug)]
pub struct Part {
    /// The block's number. Later blocks have higher numbers.
    pub block: usize,
    pub priority: f64,
    pub message: usize,
    pub text: Range<usize>,
    /// Positions in the message's list of media.
    pub media: Range<usize>,
}

/// Where in the messages a `Node::Probe` stood.
#[derive(Clone, Copy, Debug)]
pub struct Probed {
    pub probe: usize,
    pub message: usize,
    pub offset: usize,
}

/// A rendering as messages.
#[derive(Debug, Default)]
pub struct Rendered {
    pub messages: Vec<Message>,
    /// How many of them stand before `{% history %}`.
    pub history: Option<usize>,
    pub history_priority: f64,
    /// Whether a `{% cache %}` stands right after `{% history %}`.
    pub caches_history: bool,
    /// With no history, that tag ends the message before. This is that message, if nothing else marks its end.
    pub marked_for_history: Option<usize>,
    /// What may be dropped, in order.
    pub parts: Vec<Part>,
    /// The probes that have a place, in order.
    pub probes: Vec<Probed>,
    /// Those too that were inside a filter or a value.
    pub reached: BTreeSet<usize>,
}

impl Rendered {
    /// Where the history goes if no tag says: before the last `user` message.
    pub fn usual_history(&self) -> usize {
        self.messages.iter().rposition(|message| message.role == Role::User).unwrap_or(self.messages.len())
    }
}

impl Marks {
    /// Cuts `text` into messages. With a `role`, the whole text is one message.
    pub fn split(mut self, text: String, role: Option<Role>) -> Rendered {
        self.messages.extend(role.map(|role| (role, 0..text.len())));
        let mut messages = self.cut(text);
        let (mut caches_history, mut marked_for_history) = (false, None);
        for (number, &point) in self.cache_points.iter().enumerate() {
            // A point between messages, or at the start of one, ends the message before it.
            let index = self.messages.iter().rposition(|(_, range)| range.start < point.min(range.end));
            let ends_history = number >= self.points_before_history && index < self.history;
            caches_history |= ends_history;
            let Some(index) = index else { continue };
            let (range, points) = (&self.messages[index].1, &mut messages[index].cache_points);
            let offset = point.min(range.end) - range.start;
            if points.last() != Some(&offset) {
                points.push(offset);
                marked_for_history = marked_for_history.or(ends_history.then_some(index));
            }
        }
        let in_message = |part: Part| {
            let (_, range) = self.messages.get(part.message)?;
            let text = |offset: usize| offset.clamp(range.start, range.end) - range.start;
            let all = self.media_of(part.message);
            let media = |at: usize| at.clamp(all.start, all.end) - all.start;
            Some(Part {
                text: text(part.text.start)..text(part.text.end),
                media: media(part.media.start)..media(part.media.end),
                ..part
            })
        };
        let parts = self.parts.iter().cloned().filter_map(in_message).collect();
        for (index, Attachment { offset, media }) in self.media {
            if let Some((_, range)) = self.messages.get(index) {
                messages[index]
                    .media
                    .push(Attachment { offset: offset.clamp(range.start, range.end) - range.start, media });
            }
        }
        let within = |probed: Probed| {
            let (_, range) = self.messages.get(probed.message)?;
            Some(Probed { offset: probed.offset.clamp(range.start, range.end) - range.start, ..probed })
        };
        Rendered {
            messages,
            history: self.history,
            history_priority: self.history_priority,
            caches_history,
            marked_for_history,
            parts,
            probes: self.probes.into_iter().filter_map(within).collect(),
            reached: self.reached,
        }
    }

    fn media_of(&self, message: usize) -> Range<usize> {
        let before = |message: usize| self.media.partition_point(|(index, _)| *index < message);
        before(message)..before(message + 1)
    }

    /// A first message that is most of `text` keeps its buffer, and the others are copied.
    fn cut(&self, mut text: String) -> Vec<Message> {
        let is_kept = |range: &Range<usize>| range.start == 0 && range.len() > text.len() / 2;
        let copy = |(role, range): &(Role, Range<usize>)| {
            Message::new(*role, if is_kept(range) { "" } else { &text[range.clone()] })
        };
        let mut messages: Vec<Message> = self.messages.iter().map(copy).collect();
        if let Some(at) = self.messages.iter().position(|(_, range)| is_kept(range)) {
            text.truncate(self.messages[at].1.end);
            messages[at].content = text;
        }
        messages
    }

    /// The positions inside messages, which move with the text.
    fn points(&mut self) -> impl Iterator<Item = &mut usize> {
        let media = self.media.iter_mut().map(|(_, each)| &mut each.offset);
        let parts = self.parts.iter_mut().flat_map(|part| [&mut part.text.start, &mut part.text.end]);
        self.cache_points
            .iter_mut()
            .chain(media)
            .chain(parts)
            .chain(self.probes.iter_mut().map(|each| &mut each.offset))
    }
}

/// Follows the messages of one rendering. Without `marks` it only joins them, and allocates nothing.
#[derive(Debug)]
pub struct Chat<'m> {
    marks: Option<&'m mut Marks>,
    count: usize,
    start: usize,
    last_user: Option<(usize, Range<usize>)>,
}

impl<'m> Chat<'m> {
    #[inline]
    pub fn new(marks: Option<&'m mut Marks>) -> Self {
        Self { marks, count: 0, start: 0, last_user: None }
    }

    #[inline]
    pub fn open(&mut self, out: &mut Writer) {
        out.separate(self.count, SEPARATOR);
        self.start = out.position();
    }

    #[inline]
    pub fn close(&mut self, role: Role, end: usize) {
        if role == Role::User {
            self.last_user = Some((self.count, self.start..end));
        }
        self.count += 1;
        if let Some(marks) = &mut self.marks {
            marks.messages.push((role, self.start..end));
        }
    }

    #[inline]
    pub fn cache(&mut self, position: usize) {
        if let Some(marks) = &mut self.marks {
            marks.cache_points.push(position);
        }
    }

    pub fn probe(&mut self, offset: usize, probe: usize) {
        if let Some(marks) = &mut self.marks {
            marks.probes.push(Probed { probe, message: self.count, offset });
        }
    }

    pub fn probes(&self) -> usize {
        self.marks.as_ref().map_or(0, |marks| marks.probes.len())
    }

    /// Moves the probes after the first `count` to where they will be once `filters` have run on `text`, which is at `start`.
    ///
    /// Most filters keep the order of the text, so a place goes to the end of what the text before it becomes.
    #[cfg(feature = "tools")]
    pub fn filter_probes(&mut self, count: usize, start: usize, text: &str, filters: &[Call<'_>]) {
        const MOST_WORK: usize = 32 << 20;
        let Some(marks) = self.marks.as_mut().filter(|marks| marks.probes.len() > count) else { return };
        if (marks.probes.len() - count).saturating_mul(text.len()) > MOST_WORK
            || filters.iter().any(|call| *call.filter == REVERSE_TEXT)
        {
            return marks.probes.truncate(count);
        }
        let mut text = text.to_owned();
        for call in filters {
            let filtered = |text: &str| {
                let mut text = text.to_owned();
                call.apply(&mut text, 0);
                text
            };
            let result = filtered(&text);
            let shared = |text: &str| {
                text.chars()
                    .zip(result.chars())
                    .take_while(|(a, b)| a == b)
                    .map(|(c, _)| c.len_utf8())
                    .sum::<usize>()
            };
            for probed in &mut marks.probes[count..] {
                let (before, after) =
                    text.split_at_checked(probed.offset.saturating_sub(start)).unwrap_or((&text, ""));
                probed.offset = start
                    + match call.filter.row.effect {
                        Effect::Truncates if result.ends_with(after) && !result.starts_with(before) => {
                            result.len() - after.len()
                        }
                        Effect::Truncates => shared(before),
                        _ => shared(&filtered(before)),
                    };
            }
            text = result;
        }
    }

    pub fn history(&mut self) {
        if let Some(marks) = &mut self.marks {
            marks.history = Some(self.count);
            marks.points_before_history = marks.cache_points.len();
            marks.history_priority = marks.open.as_ref().map_or(0.0, |block| block.priority);
        }
    }

    pub fn open_block(&mut self, position: usize, priority: Scalar<'_>) {
        if let Some(marks) = &mut self.marks {
            // A priority that is not a number is the lowest. Adding zero makes -0 and 0 the same.
            let priority =
                priority.float().filter(|number| !number.is_nan()).unwrap_or(f64::NEG_INFINITY) + 0.0;
            let (block, media) = (marks.parts.len(), marks.media.len());
            marks.open = Some(Part {
                block,
                priority,
                message: self.count,
                text: position..position,
                media: media..media,
            });
        }
    }

    /// A block lies within one message or round whole messages. It has a part in each of them.
    pub fn close_block(&mut self, position: usize) {
        let Some(marks) = &mut self.marks else { return };
        let Some(open) = marks.open.take() else { return };
        let whole =
            Part { text: open.text.start..position, media: open.media.start..marks.media.len(), ..open };
        if whole.message < self.count {
            for message in whole.message..self.count {
                marks.parts.push(Part { message, text: marks.messages[message].1.clone(), ..whole.clone() });
            }
        } else if !whole.text.is_empty() || !whole.media.is_empty() {
            marks.parts.push(whole);
        }
    }

    /// `media` is a [`Media`], or its text.
    pub fn media(&mut self, offset: usize, media: Scalar<'_>) {
        if let Some(marks) = &mut self.marks {
            marks.media.push((self.count, Attachment { offset, media: Media::url(media.printed()) }));
        }
    }

    /// Moves the cache points and media of a region that lost `removed` bytes at `start` and now ends at `end`.
    pub fn trimmed(&mut self, start: usize, removed: usize, end: usize) {
        let points = self.marks.iter_mut().flat_map(|marks| marks.points());
        for point in points.filter(|point| **point > start) {
            *point = point.saturating_sub(removed).clamp(start, end);
        }
    }

    /// Moves what was written since `start` to the end of the last `user` message, or into a new one.
    ///
    /// Which message that is depends on loops and conditions, so the suffix is written last. The
    /// messages after the `user` one are then copied behind it, and their marks shifted to match.
    pub fn suffix(&mut self, out: &mut Writer, start: usize) {
        if out.position() == start {
            return;
        }
        let Some((index, user)) = self.last_user.clone() else {
            let separator = if self.count > 0 { SEPARATOR } else { "" };
            out.buffer.insert_str(start, separator);
            self.start = start + separator.len();
            return self.close(Role::User, out.position());
        };
        if !user.is_empty() {
            out.buffer.insert_str(start, SEPARATOR);
        }
        let added = out.position() - start;
        out.buffer.extend_from_within(user.end..start);
        out.buffer.drain(user.end..start);
        if let Some(marks) = &mut self.marks {
            marks.messages[index].1.end += added;
            for (_, later) in &mut marks.messages[index + 1..] {
                *later = later.start + added..later.end + added;
            }
            for point in marks.points().filter(|point| **point > user.end) {
                *point += added;
            }
        }
    }
}
