//! The output buffer that both back ends write through.
//!
//! It owns its `String`, and its slow paths take and return that `String` by value. The address of
//! the buffer's header then never escapes, so the optimiser keeps the length in a register.

use std::fmt::{self, Write as _};
use std::mem::take;

use crate::filters::Filter;
use crate::scalar::Scalar;

const DIGITS: &str = "\
    00010203040506070809101112131415161718192021222324252627282930313233343536373839404142434445464748495051525354555657585960616263646566676869707172737475767778798081828384858687888990919293949596979899";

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

    /// Most numbers in prompts are short, and copies of a fixed width need no call to `memcpy`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unsigned(&mut self, number: u64) {
        if number >= 1_000_000 || self.spare() < 6 {
            self.buffer = long_number(take(&mut self.buffer), number);
            return;
        }
        let number = number as u32;
        if number < 100 {
            return self.first_digits(number);
        }
        if number < 10_000 {
            self.first_digits(number / 100);
        } else {
            self.first_digits(number / 10_000);
            self.digits(number / 100 % 100);
        }
        self.digits(number % 100);
    }

    /// Two characters of `DIGITS`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn digits(&mut self, pair: u32) {
        self.push_pair(pair as usize * 2);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn push_pair(&mut self, at: usize) {
        // The caller has made sure of the room. Saying so again leaves no growth path to compile.
        if let Some(pair) = DIGITS.get(at..at + 2).filter(|_| self.spare() >= 2) {
            self.buffer.push_str(pair);
        }
    }

    /// Writes two characters and takes one back if need be, which costs less than a branch that
    /// the processor cannot predict.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn first_digits(&mut self, pair: u32) {
        let is_single = usize::from(pair < 10);
        self.push_pair(pair as usize * 2 + is_single);
        self.buffer.truncate(self.buffer.len() - is_single);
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
            Scalar::U128(number) => self.push(itoa::Buffer::new().format(number)),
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

#[inline(never)]
fn long_number(mut buffer: String, number: u64) -> String {
    buffer.push_str(itoa::Buffer::new().format(number));
    buffer
}

#[cold]
#[inline(never)]
fn grow(mut buffer: String, text: &str) -> String {
    buffer.push_str(text);
    buffer
}

#[cfg(test)]
mod tests {
    use super::Writer;

    #[test]
    fn numbers_print_as_rust_prints_them() {
        for number in (-1_100..12_000).chain(999_000..1_001_000).chain([99_999, 100_000, i64::MIN, i64::MAX])
        {
            let mut out = Writer::new(String::with_capacity(number.unsigned_abs() as usize % 16), "");
            out.signed(number);
            assert_eq!(out.finish(), number.to_string());
        }
    }
}
