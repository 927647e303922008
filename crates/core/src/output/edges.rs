//! Trimming that stops at any byte that came from a value.
//!
//! A prompt, and each of its messages, loses the whitespace at its ends. A value must still arrive
//! byte for byte, so only the template's own whitespace may go. Which bytes those are is known only
//! while rendering, since branches are skipped and values can be empty:
//!
//! ```text
//! template   {{ a }}\n{{ b }}\n{{ c }}     with a = "", b = " x ", c = ""
//! written    \n x \n
//!              ^^^ first..last: from the first byte of any value to the last
//! result      x
//! ```
//!
//! So an [`Edges`] is opened for each region that will be trimmed, and is told of every value written
//! in it. Closing it trims from the region's start up to `first`, and from its end back to `last`.
//!
//! A filter block moves bytes about, so positions inside it mean nothing afterwards. It gets an
//! `Edges` of its own, which measures how much template whitespace stood outside the values before
//! the filter ran. At most that much of the result may be trimmed; the rest counts as one value.

use crate::filters::{Call, leading_space};
use crate::output::writer::Writer;

/// Where a region of output began, and where its first and last value bytes lie.
#[derive(Clone, Copy, Debug)]
pub struct Edges {
    pub start: usize,
    /// The start of the first value, or `usize::MAX` while there is none.
    first: usize,
    /// The end of the last value, or `start` while there is none.
    last: usize,
}

impl Edges {
    #[inline]
    pub fn open(out: &Writer) -> Self {
        let start = out.position();
        Self { start, first: usize::MAX, last: start }
    }

    /// Records that `from..to` of the output is a value.
    #[inline]
    pub fn value(&mut self, from: usize, to: usize) {
        if from < to {
            self.first = self.first.min(from);
            self.last = to;
        }
    }

    /// Trims both ends, and returns how many bytes left the front.
    #[inline]
    pub fn close(&self, out: &mut Writer) -> usize {
        // Most regions begin and end with a value or a visible character, and need no search.
        let bytes = out.buffer.as_bytes();
        let is_visible = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
        let front = self.first == self.start || is_visible(bytes.get(self.start));
        let back = self.last == bytes.len() || is_visible(bytes.last());
        if front && back { 0 } else { out.apart(|out| self.trim(&mut out.buffer)) }
    }

    fn trim(self, out: &mut String) -> usize {
        out.truncate(out.len() - self.loose_back(out));
        let front = self.loose_front(out);
        out.drain(self.start..self.start + front);
        front
    }

    fn loose_front(self, out: &str) -> usize {
        leading_space(&out[self.start..self.first.min(out.len())])
    }

    fn loose_back(self, out: &str) -> usize {
        trailing_space(&out[self.last..])
    }

    /// Filters this region, and tells `outer` which part of the result it may not trim.
    pub fn filter(self, out: &mut Writer, filters: &[Call<'_>], outer: &mut Self) {
        let (front, back) = (self.loose_front(&out.buffer), self.loose_back(&out.buffer));
        let has_value = self.first != usize::MAX;
        // Where the whitespace ends at visible template text, no value needs protecting on that side.
        let most_front = if self.start + front == self.first { front } else { usize::MAX };
        let most_back = if has_value && self.last + back == out.position() { back } else { usize::MAX };
        out.filter(self.start, filters);
        let result = &out.buffer[self.start..];
        let from = self.start + leading_space(result).min(most_front);
        let to = out.position() - trailing_space(result).min(most_back);
        // A filter that changed the whitespace itself can leave the old lengths inside a character.
        if out.buffer.is_char_boundary(from) && out.buffer.is_char_boundary(to) {
            outer.value(from, to);
        } else {
            outer.value(self.start, out.position());
        }
    }
}

fn trailing_space(text: &str) -> usize {
    text.len() - text.trim_end().len()
}
