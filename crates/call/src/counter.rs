//! Counts the tokens of a request's parts, and remembers the counts.

use std::hash::BuildHasher as _;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use prompt_core::Message;
use prompt_core::output::chat::Part;
use prompt_core::tokens::{OVERHEAD, Tokenizer};

/// A counter forgets all its counts when it holds this many, which take about 8 MB.
const MOST_REMEMBERED: usize = 200_000;

/// Counts tokens for [`Request::fit`](crate::Request::fit).
///
/// It remembers the count of each text, and its clones share that memory. So keep one for the whole
/// conversation, and each message is counted only once.
///
/// ```
/// use prompt_runtime::reply::Counter;
///
/// // This overestimates most text. Call your model's own tokenizer here if you have it.
/// let counter = Counter::new(|text| text.len().div_ceil(2)).media_tokens(800);
/// ```
#[derive(Clone)]
#[must_use]
pub struct Counter {
    shared: Arc<Shared<Count>>,
    media_tokens: usize,
}

type Count = dyn Fn(&str) -> usize + Send + Sync;

struct Shared<F: ?Sized> {
    /// It has a random seed, so no text can be written to get another's count.
    hasher: foldhash::quality::RandomState,
    /// By the hash of the text.
    counts: Mutex<foldhash::HashMap<u64, usize>>,
    count: F,
}

impl Counter {
    /// A counter that calls `count` for the number of tokens in a text.
    pub fn new(count: impl Fn(&str) -> usize + Send + Sync + 'static) -> Self {
        Self {
            shared: Arc::new(Shared { hasher: Default::default(), counts: Mutex::default(), count }),
            media_tokens: 1600,
        }
    }

    /// Sets how many tokens each image or document counts as. The default is 1,600, which is a large image.
    pub fn media_tokens(self, media_tokens: usize) -> Self {
        Self { media_tokens, ..self }
    }

    /// The counter for one of the names that `tokenizer` takes in `prompts.toml`, such as `o200k_base`.
    ///
    /// It is `None` for any other name, and for all names without the `tokens` feature.
    pub fn tokenizer(name: &str) -> Option<Self> {
        static ALL: LazyLock<[Option<Counter>; 4]> = LazyLock::new(|| {
            Tokenizer::ENCODINGS.map(|name| {
                Tokenizer::new(name).map(|tokenizer| Counter::new(move |text| tokenizer.count(text)))
            })
        });
        ALL[Tokenizer::ENCODINGS.iter().position(|known| *known == name)?].clone()
    }

    pub(crate) fn text(&self, text: &str) -> usize {
        if text.is_empty() {
            return 0;
        }
        let Shared { hasher, counts, count } = &*self.shared;
        let (key, counts) = (hasher.hash_one(text), || counts.lock().unwrap_or_else(PoisonError::into_inner));
        if let Some(known) = counts().get(&key) {
            return *known;
        }
        // The lock is free while the user's function runs. The cap keeps sums from overflowing.
        let size = count(text).min(u32::MAX as usize);
        let mut counts = counts();
        if counts.len() >= MOST_REMEMBERED {
            counts.clear();
        }
        counts.insert(key, size);
        size
    }

    /// The size of one `priority` block's part of `message`, by itself.
    pub(crate) fn part(&self, message: &Message, part: &Part) -> usize {
        self.text(&message.content[part.text.clone()]) + self.media(part.media.len())
    }

    fn media(&self, count: usize) -> usize {
        count * self.media_tokens.min(u32::MAX as usize)
    }

    pub(crate) fn message(&self, message: &Message) -> usize {
        if message.is_empty() {
            return 0;
        }
        let mut size = OVERHEAD + self.text(&message.content) + self.media(message.media.len());
        for call in &message.tool_calls {
            size += OVERHEAD + self.text(&call.id) + self.text(&call.name) + self.text(&call.arguments);
        }
        if let Some(result) = &message.tool_result {
            size += self.text(&result.id) + self.text(&result.name);
        }
        for echo in &message.echoes {
            // An echo is sent in place of the text that it holds, and that text is counted already.
            let held = message.content.get(echo.offset..echo.offset.saturating_add(echo.length));
            size += self.text(&echo.json).saturating_sub(self.text(held.unwrap_or_default()));
        }
        size
    }
}

impl std::fmt::Debug for Counter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Counter").field("media_tokens", &self.media_tokens).finish_non_exhaustive()
    }
}
