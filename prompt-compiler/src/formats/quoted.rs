//! YAML 1.2 wants every line of a quoted string indented. libyaml, and so Ruby and Python, neither
//! asks for that nor writes it. Indenting such lines changes no value, since folding drops the spaces.

use std::borrow::Cow;
use std::collections::HashMap;

/// How the parser names the fault.
pub(super) const FAULT: &str = "invalid indentation in quoted scalar";

pub(super) struct Indented<'t> {
    original: &'t str,
    pub text: Cow<'t, str>,
    /// Spaces to add, by offset in the original.
    wanted: HashMap<usize, usize>,
    /// For each insertion: where it ends in `text`, and where it is in the original.
    ends: Vec<(usize, usize)>,
}

impl<'t> Indented<'t> {
    pub fn new(original: &'t str) -> Self {
        Self { original, text: original.into(), wanted: HashMap::new(), ends: Vec::new() }
    }

    /// Indents the string that opens at `quote`, and every closing quote that stands alone.
    pub fn repair(&mut self, quote: usize) {
        const DEEPEST: usize = 256;
        let depth = |line: &str| (line.len() - line.trim_start_matches([' ', '-']).len() + 1).min(DEEPEST);
        let (mut at, mut last_depth, mut string_depth) = (0, 0, 0);
        let end = quote + length(self.original.get(quote..).unwrap_or_default());
        for line in self.original.split_inclusive('\n') {
            match line.trim_end() {
                "" => {}
                _ if at > quote && at < end => drop(self.wanted.insert(at, string_depth)),
                "'" | "\"" => drop(self.wanted.insert(at, last_depth)),
                _ => last_depth = depth(line),
            }
            if at <= quote {
                string_depth = (quote - at + 1).min(DEEPEST);
            }
            at += line.len();
        }
        let (mut text, mut copied) = (String::new(), 0);
        self.ends.clear();
        let mut places: Vec<usize> = self.wanted.keys().copied().collect();
        places.sort_unstable();
        for at in places {
            text += &self.original[copied..at];
            text += &" ".repeat(self.wanted[&at]);
            self.ends.push((text.len(), at));
            copied = at;
        }
        self.text = (text + &self.original[copied..]).into();
    }

    pub fn original_offset(&self, offset: usize) -> usize {
        let passed = self.ends.partition_point(|(end, _)| *end <= offset);
        let (end, at) = passed.checked_sub(1).map_or((0, 0), |last| self.ends[last]);
        (at + offset - end).min(self.ends.get(passed).map_or(self.original.len(), |(_, next)| *next))
    }
}

/// The length of the quoted string that `text` starts with, or 0 if it is never closed.
fn length(text: &str) -> usize {
    let (bytes, mut at) = (text.as_bytes(), 1);
    loop {
        match (bytes.first(), bytes.get(at..).unwrap_or_default()) {
            (_, []) => return 0,
            (Some(b'"'), [b'\\', ..]) | (Some(b'\''), [b'\'', b'\'', ..]) => at += 2,
            (quote, rest) if quote == rest.first() => return at + 1,
            _ => at += 1,
        }
    }
}
