//! The output buffer that both back ends write through.
//!
//! It owns its `String`, and its slow paths take and return that `String` by value. The address of
//! the buffer's header then never escapes, so the optimiser keeps the length in a register.

use std::fmt::{self, Write as _};
use std::mem::take;

use crate::filters::Filter;
use crate::scalar::Scalar;

#[derive(Debug)]
pub struct Writer<'t> {
    pub(crate) buffer: String,
    text: &'t str,
}

impl<'t> Writer<'t> {
    /// Appends to `buffer`, taking fixed pieces from `text`.
    #[inline]
    pub fn new(buffer: String, text: &'t str) -> Self {
        Self { buffer, text }
    }

    #[inline]
    pub fn is_unallocated(&self) -> bool {
        self.buffer.capacity() == 0
    }

    /// Sizes a buffer that has no memory yet. The caller's own is left alone: `size` is an upper
    /// bound, so reserving it could grow a buffer that already has room for the real output.
    #[inline]
    pub fn reserve(&mut self, size: usize) {
        if self.is_unallocated() {
            self.buffer = String::with_capacity(size);
        }
    }

    #[inline]
    pub fn finish(self) -> String {
        self.buffer
    }

    #[inline]
    pub fn position(&self) -> usize {
        self.buffer.len()
    }

    #[inline]
    fn spare(&self) -> usize {
        self.buffer.capacity() - self.buffer.len()
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn push(&mut self, text: &str) {
        // Checking first lets the optimiser drop the growth path from `push_str`.
        if text.len() <= self.spare() {
            self.buffer.push_str(text);
        } else {
            self.buffer = grow(take(&mut self.buffer), text);
        }
    }

    /// Writes a piece of the fixed text.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn text(&mut self, from: usize, to: usize) {
        self.push(&self.text[from..to]);
    }

    /// Writes `separator` before every item but the first.
    #[inline]
    pub fn separate(&mut self, index: usize, separator: &str) {
        if index > 0 {
            self.push(separator);
        }
    }

    #[inline]
    pub fn unsigned(&mut self, number: u64) {
        self.push(itoa::Buffer::new().format(number));
    }

    #[inline]
    pub fn signed(&mut self, number: i64) {
        if number < 0 {
            self.push("-");
        }
        self.unsigned(number.unsigned_abs());
    }

    pub fn print(&mut self, value: Scalar<'_>) {
        match value {
            Scalar::None => {}
            Scalar::Text(text) => self.push(text),
            Scalar::Bool(flag) => self.push(if flag { "true" } else { "false" }),
            Scalar::Int(number) => match i64::try_from(number) {
                Ok(number) => self.signed(number),
                Err(_) => self.push(itoa::Buffer::new().format(number)),
            },
            Scalar::BigInt(number) => self.push(itoa::Buffer::new().format(number)),
            Scalar::F32(number) => self.show(&number),
            Scalar::F64(number) => self.show(&number),
            Scalar::Shown(value) => self.show(value),
        }
    }

    fn show(&mut self, value: &dyn fmt::Display) {
        // A `String` never refuses a write, and `Display` may fail only when its writer does.
        let _ = write!(self.buffer, "{value}");
    }

    pub fn json(&mut self, value: Scalar<'_>) {
        let start = self.position();
        if !value.is_defined() || value.float().is_some_and(|number| !number.is_finite()) {
            return self.push("null");
        }
        self.print(value);
        if matches!(value, Scalar::Text(_) | Scalar::Shown(_)) {
            self.filter(start, &[Filter::<&str>::Quote]);
        }
    }

    /// Filters what was written since `start`.
    pub fn filter<S: AsRef<str>>(&mut self, start: usize, filters: &[Filter<S>]) {
        for filter in filters {
            filter.apply(&mut self.buffer, start);
        }
    }
}

#[cold]
#[inline(never)]
fn grow(mut buffer: String, text: &str) -> String {
    buffer.push_str(text);
    buffer
}
