//! Trimming that stops at any byte that came from a value.

use crate::filters::{Filter, leading_space};
use crate::output::writer::Writer;

/// Where a stretch of output began, and where its first and last value bytes lie.
#[derive(Clone, Copy, Debug)]
pub struct Edges {
    pub start: usize,
    first: usize,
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
        let bytes = out.buffer.as_bytes();
        let solid = |byte: Option<&u8>| byte.is_some_and(u8::is_ascii_graphic);
        let front = self.first == self.start || solid(bytes.get(self.start));
        let back = self.last == bytes.len() || solid(bytes.last());
        if front && back { 0 } else { self.trim(&mut out.buffer) }
    }

    fn trim(&self, out: &mut String) -> usize {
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

    /// Filters this stretch, and tells `outer` which part of the result it may not trim.
    pub fn filter<S: AsRef<str>>(self, out: &mut Writer, filters: &[Filter<S>], outer: &mut Self) {
        let (front, back) = (self.loose_front(&out.buffer), self.loose_back(&out.buffer));
        let has_value = self.first != usize::MAX;
        let most_front = if self.start + front == self.first { front } else { usize::MAX };
        let most_back = if has_value && self.last + back == out.position() { back } else { usize::MAX };
        out.filter(self.start, filters);
        let result = &out.buffer[self.start..];
        let from = self.start + leading_space(result).min(most_front);
        let to = out.position() - trailing_space(result).min(most_back);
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
