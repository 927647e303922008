//! Writes a prompt that is only fixed text and a few values, so that its generated code is one call.

use prompt_core::output::writer::Writer;
use prompt_core::value::scalar::Scalar;

/// A value that stands between two pieces of text.
pub trait Filling: Copy {
    /// No fewer bytes than it prints as, where that can be known.
    fn size(self) -> usize;

    /// Prints it.
    fn write(self, out: &mut Writer);
}

impl Filling for &str {
    #[inline]
    fn size(self) -> usize {
        self.len()
    }

    #[inline]
    fn write(self, out: &mut Writer) {
        out.push(self);
    }
}

impl Filling for Scalar<'_> {
    #[inline]
    fn size(self) -> usize {
        Scalar::size(self)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(self, out: &mut Writer) {
        out.print_inline(self);
    }
}

/// A writer with room for `size` bytes of text, and for `values`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn writer<V: Filling, const N: usize>(buffer: String, mut size: usize, values: &[V; N]) -> Writer {
    for value in values {
        size += value.size();
    }
    let mut out = Writer::new(buffer);
    out.reserve(size);
    out
}

/// Appends `text` to `buffer`, with each of `values` at its offset in `places`.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn fill<V: Filling, const N: usize>(
    buffer: String,
    text: &str,
    places: [usize; N],
    values: [V; N],
) -> String {
    let (mut out, mut from) = (writer(buffer, text.len(), &values), 0);
    for at in 0..N {
        out.text(text, from, places[at]);
        values[at].write(&mut out);
        from = places[at];
    }
    out.text(text, from, text.len());
    out.finish()
}

/// The same for a long text, where copying is nearly all of the work. Only the cutting is inlined, and that folds
/// to constants. So the optimiser has little to do for each prompt.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn fill_long<V: Filling, const N: usize>(
    buffer: String,
    text: &str,
    places: [usize; N],
    values: [V; N],
) -> String {
    let (mut pieces, mut from) = ([""; N], 0);
    for at in 0..N {
        pieces[at] = &text[from..places[at]];
        from = places[at];
    }
    interleave(buffer, text.len(), &pieces, &values, &text[from..])
}

/// Appends each of `pieces` with its value, and then `last`. Without the values, they have `size` bytes.
#[inline(never)]
fn interleave<V: Filling, const N: usize>(
    buffer: String,
    size: usize,
    pieces: &[&str; N],
    values: &[V; N],
    last: &str,
) -> String {
    let mut out = writer(buffer, size, values);
    for at in 0..N {
        out.push(pieces[at]);
        values[at].write(&mut out);
    }
    out.push(last);
    out.finish()
}
