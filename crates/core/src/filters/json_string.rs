//! Text as a JSON string. Most of a request's body is written here.

/// The bytes that are searched for escapes at once, which is one for each bit of a `u64`.
const BLOCK: usize = 64;

/// It has no branch, so that the optimiser can test many bytes with one instruction.
pub(super) fn needs_json_escape(byte: u8) -> bool {
    (byte < b' ') | (byte == b'"') | (byte == b'\\')
}

/// Appends `text` as a JSON string.
///
/// Source code has an escape every few bytes, and a search that starts again after each one must wait for the one
/// before. So this finds all the escapes of a block at once, as the bits of a number, and then visits those bits.
pub(crate) fn push_json_string(out: &mut String, text: &str) {
    out.push('"');
    let mut copied = 0;
    for (number, block) in text.as_bytes().chunks(BLOCK).enumerate() {
        let mut escapes = escapes_in(block);
        while escapes != 0 {
            let at = number * BLOCK + escapes.trailing_zeros() as usize;
            escapes &= escapes - 1;
            push_start(out, &text[copied..], at - copied);
            push_json_escape(out, text.as_bytes()[at]);
            copied = at + 1;
        }
    }
    out.push_str(&text[copied..]);
    out.push('"');
}

/// Bit `n` is set if byte `n` needs an escape.
fn escapes_in(block: &[u8]) -> u64 {
    // Multiplying by this moves the lowest bit of each of a word's bytes into its top byte.
    const GATHER: u64 = 0x0102_0408_1020_4080;
    let Ok(whole) = <&[u8; BLOCK]>::try_from(block) else {
        return block.iter().rev().fold(0, |bits, byte| bits << 1 | u64::from(needs_json_escape(*byte)));
    };
    let mut flags = [0; BLOCK];
    for (flag, byte) in flags.iter_mut().zip(whole) {
        *flag = u8::from(needs_json_escape(*byte));
    }
    let words = flags.as_chunks::<8>().0.iter().rev();
    words.fold(0, |bits, word| bits << 8 | u64::from_le_bytes(*word).wrapping_mul(GATHER) >> 56)
}

/// Appends `text[..length]`. A copy of a fixed width needs no call to `memcpy`, so it is quicker to copy too much and
/// then take some back.
fn push_start(out: &mut String, text: &str, length: usize) {
    const WIDTH: usize = 32;
    match text.get(..WIDTH).filter(|_| length <= WIDTH) {
        Some(window) => {
            let end = out.len() + length;
            out.push_str(window);
            out.truncate(end);
        }
        None => out.push_str(&text[..length]),
    }
}

/// What follows the backslash in each byte's escape. A `match` would be a branch that the processor often guesses wrong.
static LETTERS: [u8; 256] = {
    let mut letters = [b'u'; 256];
    letters[b'"' as usize] = b'"';
    letters[b'\\' as usize] = b'\\';
    letters[b'\n' as usize] = b'n';
    letters[b'\r' as usize] = b'r';
    letters[b'\t' as usize] = b't';
    letters[0x08] = b'b';
    letters[0x0c] = b'f';
    letters
};

#[inline]
pub(super) fn push_json_escape(out: &mut String, byte: u8) {
    // The mask changes nothing. It shows the optimiser that the letter is one byte of UTF-8.
    let letter = char::from(LETTERS[usize::from(byte)] & 0x7f);
    out.push('\\');
    out.push(letter);
    if letter == 'u' {
        push_code(out, byte);
    }
}

#[cold]
fn push_code(out: &mut String, byte: u8) {
    out.extend(
        [0, 0, byte >> 4, byte & 15].into_iter().filter_map(|digit| char::from_digit(digit.into(), 16)),
    );
}

#[cfg(test)]
mod tests {
    use super::{BLOCK, push_json_string};

    #[test]
    fn every_character_at_every_place_is_written_as_serde_json_writes_it() {
        for special in ('\0'..='\u{a2}').chain(['\u{71c}', '€', '🦀']) {
            for filler in ["a", "é", "🦀", "\n"] {
                for before in 0..2 * BLOCK + 2 {
                    let text = format!("{}{special}{}{special}", "x".repeat(before), filler.repeat(40));
                    let mut out = String::new();
                    push_json_string(&mut out, &text);
                    assert_eq!(out, serde_json::to_string(&text).unwrap());
                }
            }
        }
    }
}
