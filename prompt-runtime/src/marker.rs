/// Finds a marker in a streamed reply, wherever the chunks divide it.
///
/// ```
/// let mut detector = prompt_runtime::MarkerDetector::new("<done/>");
/// assert!(!detector.push("All tests pass. <do"));
/// assert!(detector.push("ne/>"));
/// ```
#[derive(Clone, Debug)]
pub struct MarkerDetector {
    marker: Vec<u8>,
    /// The end of the reply so far, too short to hold the marker.
    tail: Vec<u8>,
    found: bool,
}

impl MarkerDetector {
    /// A detector that has seen nothing. An empty marker is never found.
    pub fn new(marker: impl Into<String>) -> Self {
        Self { marker: marker.into().into_bytes(), tail: Vec::new(), found: false }
    }

    /// Takes the next chunk, as text or as bytes that may split a character, and returns [`found`](Self::found).
    pub fn push(&mut self, chunk: impl AsRef<[u8]>) -> bool {
        if !self.found && !self.marker.is_empty() {
            self.tail.extend_from_slice(chunk.as_ref());
            self.found = self.tail.windows(self.marker.len()).any(|window| window == self.marker);
            self.tail.drain(..self.tail.len().saturating_sub(self.marker.len() - 1));
        }
        self.found
    }

    /// Whether the marker has appeared.
    pub fn found(&self) -> bool {
        self.found
    }

    /// Forgets the reply, ready for the next.
    pub fn reset(&mut self) {
        self.tail.clear();
        self.found = false;
    }
}
