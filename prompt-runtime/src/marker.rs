use prompt_core::message::REASONING_TAGS;

/// Finds a marker in a streamed reply, wherever the chunks divide it.
///
/// ```
/// let mut detector = prompt_runtime::MarkerDetector::last_line("<done/>");
/// assert!(!detector.push("I will not write `<done/>` yet.\n<do"));
/// assert!(detector.push("ne/>\n"));
/// ```
#[derive(Clone, Debug)]
pub struct MarkerDetector {
    marker: Vec<u8>,
    search: Search,
}

#[derive(Clone, Debug)]
enum Search {
    Anywhere {
        /// The end of the reply so far, too short to hold the marker.
        tail: Vec<u8>,
        found: bool,
    },
    LastLine(Lines),
}

#[derive(Clone, Debug, Default)]
struct Lines {
    /// The line so far, from its first visible byte outside reasoning.
    line: Vec<u8>,
    /// The length of `line` without the whitespace at its end.
    visible: usize,
    /// Whether the last whole line that is not blank is the marker.
    was_marker: bool,
    /// The tag that ends the open reasoning.
    reasoning: Option<&'static str>,
    /// The run of backticks or tildes that opened a fence.
    fence: Vec<u8>,
}

impl MarkerDetector {
    /// A detector that finds the marker anywhere, even in a sentence about it. An empty marker is never found.
    pub fn new(marker: impl Into<String>) -> Self {
        Self {
            marker: marker.into().into_bytes(),
            search: Search::Anywhere { tail: Vec::new(), found: false },
        }
    }

    /// A detector that finds the marker only as the last line that is not blank, outside reasoning and
    /// fences. More text can undo that, so ask [`found`](Self::found) once the reply has ended.
    pub fn last_line(marker: impl Into<String>) -> Self {
        Self { marker: marker.into().trim().into(), search: Search::LastLine(Lines::default()) }
    }

    /// Takes the next chunk, as text or as bytes that may split a character, and returns [`found`](Self::found).
    pub fn push(&mut self, chunk: impl AsRef<[u8]>) -> bool {
        let marker = &self.marker;
        match &mut self.search {
            _ if marker.is_empty() => {}
            Search::Anywhere { found: true, .. } => {}
            Search::Anywhere { tail, found } => {
                tail.extend_from_slice(chunk.as_ref());
                *found = tail.windows(marker.len()).any(|window| window == marker);
                tail.drain(..tail.len().saturating_sub(marker.len() - 1));
            }
            Search::LastLine(lines) => chunk.as_ref().iter().for_each(|byte| lines.push(*byte, marker)),
        }
        self.found()
    }

    /// Whether the reply so far has the marker.
    pub fn found(&self) -> bool {
        match &self.search {
            Search::Anywhere { found, .. } => *found,
            Search::LastLine(lines) => lines.ends_in(&self.marker),
        }
    }

    /// Forgets the reply, ready for the next.
    pub fn reset(&mut self) {
        self.search = match self.search {
            Search::Anywhere { .. } => Search::Anywhere { tail: Vec::new(), found: false },
            Search::LastLine(_) => Search::LastLine(Lines::default()),
        };
    }
}

impl Lines {
    fn ends_in(&self, marker: &[u8]) -> bool {
        let is_marker =
            if self.visible == 0 { self.was_marker } else { self.line[..self.visible] == *marker };
        is_marker && self.reasoning.is_none() && self.fence.is_empty()
    }

    fn push(&mut self, byte: u8, marker: &[u8]) {
        if byte == b'\n' {
            return self.end_line(marker);
        }
        if !byte.is_ascii_whitespace() {
            self.visible = self.line.len() + 1;
        }
        self.line.extend((self.visible > 0).then_some(byte));
        if !self.fence.is_empty() || byte.is_ascii_alphanumeric() {
            return;
        }
        let ends_with = |tag: &str| self.line.ends_with(tag.as_bytes());
        match self.reasoning {
            Some(close) if ends_with(close) => *self = Self::default(),
            Some(_) => {}
            // Some servers leave out the opening tag.
            None if REASONING_TAGS.iter().any(|(_, close)| ends_with(close)) => *self = Self::default(),
            None => {
                self.reasoning =
                    REASONING_TAGS.iter().find(|(open, _)| ends_with(open)).map(|(_, close)| *close)
            }
        }
    }

    fn end_line(&mut self, marker: &[u8]) {
        self.was_marker = self.ends_in(marker);
        let line = &self.line[..self.visible];
        let run =
            line.chunk_by(|a, b| a == b).next().filter(|run| run.len() >= 3 && matches!(run[0], b'`' | b'~'));
        match run.filter(|_| self.reasoning.is_none()) {
            Some(run) if self.fence.is_empty() && !line[run.len()..].contains(&b'`') => {
                self.fence = run.to_vec()
            }
            Some(run) if run == line && run.starts_with(&self.fence) => self.fence.clear(),
            _ => {}
        }
        self.line.clear();
        self.visible = 0;
    }
}
