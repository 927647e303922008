use prompt_core::markdown::Fence;
use prompt_core::message::{BARE_REASONING, REASONING_TAGS, follows_bare_opener};

/// Finds a marker at the end of a streamed reply, wherever the chunks divide it.
///
/// A marker in reasoning or in a code fence does not count. More text after the marker takes it back,
/// so ask [`found`](Self::found) once the reply has ended.
///
/// ```
/// let mut detector = prompt_runtime::MarkerDetector::new("<done/>");
/// assert!(!detector.push("I will not write `<done/>` yet.\nNow it is fixed. <do"));
/// assert!(detector.push("ne/>\n"));
/// ```
#[derive(Clone, Debug)]
pub struct MarkerDetector {
    marker: Vec<u8>,
    needs_own_line: bool,
    reply: Reply,
}

#[derive(Clone, Debug, Default)]
struct Reply {
    /// The text since the last reasoning, from its first visible byte.
    tail: Vec<u8>,
    /// The length of `tail` without the whitespace at its end.
    visible: usize,
    /// Where in `tail` the current line starts.
    line: usize,
    /// Whether some reasoning has ended.
    is_past_start: bool,
    /// The tag that ends the open reasoning.
    reasoning: Option<&'static str>,
    fence: Fence,
}

impl MarkerDetector {
    /// A detector that finds the marker where it ends the reply. An empty marker is never found.
    pub fn new(marker: impl Into<String>) -> Self {
        Self { marker: marker.into().trim().into(), needs_own_line: false, reply: Reply::default() }
    }

    /// A detector that also needs the marker to stand alone on its line.
    pub fn last_line(marker: impl Into<String>) -> Self {
        Self { needs_own_line: true, ..Self::new(marker) }
    }

    /// Takes the next chunk, as text or as bytes that may split a character, and returns [`found`](Self::found).
    pub fn push(&mut self, chunk: impl AsRef<[u8]>) -> bool {
        chunk.as_ref().iter().for_each(|byte| self.reply.push(*byte));
        self.found()
    }

    /// Whether the reply so far ends with the marker.
    pub fn found(&self) -> bool {
        let Reply { tail, visible, reasoning, fence, .. } = &self.reply;
        let Some(before) = tail[..*visible].strip_suffix(&self.marker[..]) else { return false };
        let starts_line =
            || before.iter().rfind(|byte| !b" \t\r".contains(byte)).is_none_or(|byte| *byte == b'\n');
        !self.marker.is_empty()
            && reasoning.is_none()
            && !fence.is_open()
            && (!self.needs_own_line || starts_line())
    }

    /// Forgets the reply, ready for the next.
    pub fn reset(&mut self) {
        self.reply = Reply::default();
    }
}

impl Reply {
    fn push(&mut self, byte: u8) {
        if !self.is_past_start && self.tail == BARE_REASONING.0.as_bytes() && follows_bare_opener(byte) {
            self.reasoning = Some(BARE_REASONING.1);
        }
        if byte.is_ascii_whitespace() && self.tail.is_empty() {
            return;
        }
        self.tail.push(byte);
        if byte == b'\n' {
            if self.reasoning.is_none() {
                self.fence.is_prose(&String::from_utf8_lossy(&self.tail[self.line..]));
            }
            self.line = self.tail.len();
        }
        if byte.is_ascii_whitespace() {
            return;
        }
        self.visible = self.tail.len();
        let ends_with = |tag: &str| !self.fence.is_open() && self.tail.ends_with(tag.as_bytes());
        let ends_reasoning = match self.reasoning {
            Some(close) => ends_with(close),
            // Some servers leave out the opening tag.
            None => REASONING_TAGS.iter().chain([&BARE_REASONING]).any(|(_, close)| ends_with(close)),
        };
        if ends_reasoning {
            *self = Self { is_past_start: true, ..Self::default() };
        } else if self.reasoning.is_none() {
            // Inside a line, an opening tag is only mentioned. If it does close, the arm above sees that.
            let opens =
                |tag: &str| ends_with(tag) && self.tail[self.line..].trim_ascii_start() == tag.as_bytes();
            self.reasoning = REASONING_TAGS.iter().find(|(open, _)| opens(open)).map(|(_, close)| *close);
        }
    }
}
