//! Looks for lines in order, outside code fences.

use super::paths::Scanner;
use prompt_core::markdown::{Fence, marks};

pub(super) struct Sections<'s>(Vec<&'s str>);

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Reading {
    found: usize,
    fence: Fence,
    /// The line so far, reduced to what could still matter.
    line: String,
}

fn title(line: &str) -> &str {
    line.trim_start().trim_start_matches('#').trim_start()
}

impl<'s> Sections<'s> {
    pub fn new(names: impl Iterator<Item = &'s str>) -> Self {
        Self(names.map(|name| title(name).trim_end()).collect())
    }

    /// How many of the sections a text that ends in `reading` has.
    pub fn found(&self, reading: &Reading) -> usize {
        let mut reading = reading.clone();
        self.end_line(&mut reading);
        reading.found
    }

    fn end_line(&self, reading: &mut Reading) {
        let line = std::mem::take(&mut reading.line);
        if reading.fence.is_prose(&line) && self.0.get(reading.found) == Some(&title(&line).trim_end()) {
            reading.found += 1;
        }
    }

    /// A short line that ends the same way as `line` would, so that paths merge.
    fn reduced(&self, line: &str, found: usize) -> String {
        const OTHER: &str = "\0";
        let (wanted, title) = (self.0.get(found).copied().unwrap_or_default(), title(line));
        match marks(line) {
            _ if line.trim().is_empty() => String::new(),
            _ if title.is_empty() => if line.ends_with('#') { "#" } else { "# " }.to_owned(),
            _ if wanted.starts_with(title) && !line.trim_start().starts_with('#') => title.to_owned(),
            _ if wanted.starts_with(title) => format!("# {title}"),
            _ if title.trim_end() == wanted => format!("# {wanted} "),
            Some((mark, length, rest)) => {
                let rest = match rest {
                    "" => "",
                    _ if rest.contains('`') => " `",
                    _ if rest.trim().is_empty() => " ",
                    _ => OTHER,
                };
                format!("{}{rest}", mark.to_string().repeat(length.min(64)))
            }
            None => OTHER.to_owned(),
        }
    }
}

impl Scanner for Sections<'_> {
    type State = Reading;

    fn feed(&mut self, reading: &Reading, text: &str) -> Reading {
        let mut reading = reading.clone();
        for (index, part) in text.split('\n').enumerate() {
            if index > 0 {
                self.end_line(&mut reading);
            }
            reading.line.push_str(part);
        }
        Reading { line: self.reduced(&reading.line, reading.found), ..reading }
    }
}
