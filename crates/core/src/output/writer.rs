//! The output buffer that both back ends write through.

use std::fmt::{self, Write as _};
use std::hint::select_unpredictable;
use std::mem::{ManuallyDrop, take};

use crate::filters::{Call, table};
use crate::value::scalar::Scalar;

/// `000` to `999`, from the second byte. With the padding round them, no ten bits lead to either end, so
/// the optimiser drops most of the checks on a slice.
const TRIPLES: &str = {
    const BYTES: [u8; 3080] = {
        let (mut bytes, mut at) = ([b'0'; 3080], 0);
        while at < 3000 {
            bytes[1 + at] += (at / 3 / [100, 10, 1][at % 3] % 10) as u8;
            at += 1;
        }
        bytes
    };
    match std::str::from_utf8(&BYTES) {
        Ok(text) => text,
        Err(_) => unreachable!(),
    }
};

const MILLION: u64 = 1_000_000;
const BILLION: u64 = 1_000_000_000;

/// Every writer must end in `finish`.
///
/// It is quick because it can stay in registers, which it does only if no call that is left out of line
/// is given its address. So all such calls go through `apart`.
#[derive(Debug)]
pub struct Writer {
    /// A destructor would give each write an unwinding path, which slows release builds.
    pub(crate) buffer: ManuallyDrop<String>,
}

impl Writer {
    /// Appends to `buffer`.
    #[inline]
    pub fn new(buffer: String) -> Self {
        Self { buffer: ManuallyDrop::new(buffer) }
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
            *self = Self::new(String::with_capacity(size));
        }
    }

    #[inline]
    pub fn finish(self) -> String {
        ManuallyDrop::into_inner(self.buffer)
    }

    #[inline]
    pub fn position(&self) -> usize {
        self.buffer.len()
    }

    #[inline]
    fn spare(&self) -> usize {
        self.buffer.capacity() - self.buffer.len()
    }

    /// Runs `work` on the writer, moved to another place meanwhile.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn apart<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut moved = Self::new(take(&mut self.buffer));
        let result = work(&mut moved);
        *self = moved;
        result
    }

    #[inline]
    pub fn push(&mut self, text: &str) {
        if text.len() <= self.spare() {
            self.buffer.push_str(text);
        } else {
            self.apart(|out| out.grow_and_push(text));
        }
    }

    #[cold]
    fn grow_and_push(&mut self, text: &str) {
        self.buffer.push_str(text);
    }

    /// Writes a piece of a prompt's fixed text.
    #[inline]
    pub fn text(&mut self, text: &str, from: usize, to: usize) {
        self.push(&text[from..to]);
    }

    /// The same, and then `value`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn text_and(&mut self, text: &str, from: usize, to: usize, value: &str) {
        self.text(text, from, to);
        self.push(value);
    }

    /// The same, for a value of the user's own type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn text_and_scalar(&mut self, text: &str, from: usize, to: usize, value: Scalar<'_>) {
        self.text(text, from, to);
        self.print_inline(value);
    }

    /// Writes `separator` before every item but the first.
    #[inline]
    pub fn separate(&mut self, index: usize, separator: &str) {
        if index > 0 {
            self.push(separator);
        }
    }

    /// Copies of a fixed width need no call to `memcpy`, so digits are written three at a time.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn unsigned(&mut self, number: u64) {
        if number >= 1000 * BILLION || self.spare() < 12 {
            return self.push(long_number(&mut itoa::Buffer::new(), number));
        }
        let (first, scale) = match number {
            ..MILLION => select_unpredictable(number < 1000, (number, 1), (number / 1000, 1000)),
            MILLION..BILLION => (number / MILLION, MILLION),
            BILLION.. => (number / BILLION, BILLION),
        };
        // All that follows waits for the length, so it must not wait for the division.
        let zeros = usize::from(number < 100 * scale) + usize::from(number < 10 * scale);
        // Writing too much and taking some back costs less than a branch on the number's length.
        let end = self.position() + 3 - zeros;
        self.digits(first as u32, zeros, 4);
        self.buffer.truncate(end);
        if number >= 1000 {
            let mut rest = (number - first * scale) as u32;
            if number >= MILLION {
                if number >= BILLION {
                    rest = self.leading_triple(rest, 1_000_000);
                }
                rest = self.leading_triple(rest, 1000);
            }
            self.leading_triple(rest, 1);
        }
    }

    /// Writes how many times `unit` goes into `number`, and returns what is left.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn leading_triple(&mut self, number: u32, unit: u32) -> u32 {
        self.digits(number / unit, 0, 3);
        number % unit
    }

    /// Writes `count` bytes, from the digits of `triple` after the first `skipped`.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn digits(&mut self, triple: u32, skipped: usize, count: usize) {
        let at = 1 + (triple % 1024) as usize * 3 + skipped;
        // The caller has made sure of the room. Saying so again leaves no growth path to compile.
        assert!(count <= self.spare());
        self.buffer.push_str(&TRIPLES[at..at + count]);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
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
            Scalar::Path(path) => self.show(&path.display()),
            Scalar::Shown(value) => self.show(value),
        }
    }

    /// `print`, for a value whose kind the optimiser knows, as it does for a field of the user's type.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn print_inline(&mut self, value: Scalar<'_>) {
        match value {
            Scalar::Text(text) => self.push(text),
            Scalar::Int(number @ 0..=0xFFFF_FFFF_FFFF_FFFF) => self.unsigned(number as u64),
            _ => self.apart(|out| out.print(value)),
        }
    }

    fn show(&mut self, value: &dyn fmt::Display) {
        // Owned here, the buffer is freed if the user's `Display` panics.
        let mut buffer: String = take(&mut self.buffer);
        // A `String` never refuses a write, and `Display` may fail only when its writer does.
        let _ = write!(buffer, "{value}");
        *self = Self::new(buffer);
    }

    #[inline]
    pub fn json(&mut self, value: Scalar<'_>) {
        self.apart(|out| out.print_json(value));
    }

    fn print_json(&mut self, value: Scalar<'_>) {
        if let Scalar::Text(text) = value {
            return crate::filters::push_json_string(&mut self.buffer, text);
        }
        let start = self.position();
        if !value.is_defined() || value.float().is_some_and(|number| !number.is_finite()) {
            return self.push("null");
        }
        self.print(value);
        if matches!(value, Scalar::Path(_) | Scalar::Shown(_)) {
            self.filter(start, &[table::QUOTE.with(&[])]);
        }
    }

    /// Filters what was written since `start`.
    #[inline]
    pub fn filter(&mut self, start: usize, filters: &[Call<'_>]) {
        self.apart(|out| filters.iter().for_each(|filter| filter.apply(&mut out.buffer, start)));
    }
}

#[inline(never)]
fn long_number(buffer: &mut itoa::Buffer, number: u64) -> &str {
    buffer.format(number)
}

#[cfg(test)]
mod tests {
    use super::Writer;

    #[test]
    fn numbers_print_as_rust_prints_them() {
        for number in (-1_100..12_000)
            .chain(999_000..1_001_000)
            .chain([i64::MIN, i64::MAX])
            .chain((5..19).flat_map(|digits| [-1, 0, 1_002].map(|near| 10_i64.pow(digits) + near)))
        {
            for capacity in [number.unsigned_abs() as usize % 16, 32] {
                let mut out = Writer::new(String::with_capacity(capacity));
                out.signed(number);
                assert_eq!(out.finish(), number.to_string());
            }
        }
    }
}
