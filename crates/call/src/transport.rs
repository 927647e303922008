//! The one trait that sends a request.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::pin::Pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll};
use std::time::Duration;

use prompt_core::{Api, ToolCall};
use prompt_provider::response::{Completion, Error};

use crate::{Dropped, RequestData};

/// Sends one request, and gives its response.
///
/// HTTP, a script and an eval's recordings each implement it. Implement it yourself to reach another service, or to
/// wrap another transport in a log or a rate limit. The caller above it asks again after a bad reply.
///
/// ```
/// use prompt_call::{Post, Sending, Sink, Transport};
/// use prompt_runtime::{Message, Role};
///
/// struct Parrot;
///
/// impl Transport for Parrot {
///     fn send<'a>(&'a self, post: &'a Post, _: &'a Sink) -> Sending<'a> {
///         let last = post.request.messages().last().map_or("", |message| &message.content);
///         Box::pin(async move { Ok(Message::new(Role::Assistant, last).into()) })
///     }
/// }
/// ```
pub trait Transport: Send + Sync {
    /// Sends `post`. It may give `sink` each piece of the response as that arrives. If it gives none, the caller shows
    /// the whole response at its end.
    fn send<'a>(&'a self, post: &'a Post, sink: &'a Sink) -> Sending<'a>;

    /// What answers. An eval notes it, so that it never takes one server's answers for another's.
    fn server(&self) -> Server {
        Server::Unknown
    }
}

/// What [`Transport::send`] gives. Make one with `Box::pin(async move { … })`.
pub type Sending<'a> = Pin<Box<dyn Future<Output = Result<Completion, Error>> + Send + 'a>>;

/// A request that is ready for one API.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Post {
    /// The format of the body.
    pub api: Api,
    /// The JSON text. It does not have the keys that ask for a stream.
    pub body: String,
    /// The request as the body has it, after fitting.
    pub request: RequestData,
    /// What was left out to keep to `max_input_tokens`.
    pub dropped: Dropped,
    /// Where it goes.
    pub server: Server,
    /// Whether the program wants the response piece by piece.
    pub is_streamed: bool,
    /// Whether the response will be stored, so that it must not hold a key.
    pub is_recorded: bool,
    pub(crate) safe_default: std::ops::Range<usize>,
}

impl Post {
    /// The body without the keys that cannot change the answer, such as `store`. A recording is found by this.
    pub fn question(&self) -> String {
        let parts = self.body.get(..self.safe_default.start).zip(self.body.get(self.safe_default.end..));
        parts.map_or_else(|| self.body.clone(), |(before, after)| [before, after].concat())
    }

    /// The provider's name for the model that is asked.
    pub fn model(&self) -> Option<&str> {
        self.request.settings().model.as_deref()
    }
}

/// What answers a transport's requests.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Server {
    /// The host with this name.
    Host(String),
    /// A script for tests. The text tells one script from another.
    Script(String),
    /// The transport does not say.
    Unknown,
}

/// Something that happens before a call has ended.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Progress {
    /// The next piece of the reply.
    Text(String),
    /// The next piece of the model's reasoning.
    Reasoning(String),
    /// A call of a tool has begun.
    Call {
        /// The id that the whole call will have.
        id: String,
        /// The tool's name.
        name: String,
    },
    /// What was shown so far is void, since the model is asked again or a fallback takes over.
    Restart {
        /// Why.
        cause: Error,
    },
    /// A request failed before it showed anything, and will be sent again.
    Wait {
        /// Why.
        cause: Error,
        /// How long it will be until then.
        time: Duration,
    },
    /// Older messages are being summarised.
    Summary,
}

/// Takes a call's [`Progress`] to whoever is reading it.
#[derive(Debug, Default)]
pub struct Sink {
    state: Mutex<State>,
}

#[derive(Debug, Default)]
struct State {
    unread: VecDeque<Progress>,
    pieces: usize,
}

impl Sink {
    /// Hands `progress` over. The reader takes it before this returns, so a slow reader slows the sender.
    pub async fn give(&self, progress: Progress) {
        let is_piece = matches!(progress, Progress::Text(_) | Progress::Reasoning(_) | Progress::Call { .. });
        self.state().pieces += usize::from(is_piece);
        self.state().unread.push_back(progress);
        // The reader is what polls this future, and it empties the sink before it polls again.
        let mut has_yielded = false;
        std::future::poll_fn(|context| {
            if std::mem::replace(&mut has_yielded, true) {
                return Poll::Ready(());
            }
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await;
    }

    /// Gives each of these that is not empty: more `reasoning`, more `text`, and the `calls` that have begun.
    pub async fn give_pieces(&self, reasoning: &str, text: &str, calls: &[ToolCall]) {
        if !reasoning.is_empty() {
            self.give(Progress::Reasoning(reasoning.to_owned())).await;
        }
        if !text.is_empty() {
            self.give(Progress::Text(text.to_owned())).await;
        }
        for call in calls {
            self.give(Progress::Call { id: call.id.clone(), name: call.name.clone() }).await;
        }
    }

    /// Runs `sending`, which must be giving to this sink, until it has given something or has ended.
    /// A transport uses this to watch the one that it wraps.
    pub async fn next<F: Future + Unpin>(&self, sending: &mut F) -> ControlFlow<F::Output, Progress> {
        std::future::poll_fn(|context| self.poll_next(Pin::new(&mut *sending), context)).await
    }

    /// The same, for a stream that is written by hand.
    pub fn poll_next<F: Future>(
        &self,
        sending: Pin<&mut F>,
        context: &mut Context<'_>,
    ) -> Poll<ControlFlow<F::Output, Progress>> {
        let unread = || self.state().unread.pop_front().map(ControlFlow::Continue);
        if let Some(progress) = unread() {
            return Poll::Ready(progress);
        }
        match sending.poll(context) {
            Poll::Ready(outcome) => Poll::Ready(ControlFlow::Break(outcome)),
            Poll::Pending => unread().map_or(Poll::Pending, Poll::Ready),
        }
    }

    /// How many pieces of text, reasoning and calls it has been given. A request that has shown one cannot be sent
    /// again unnoticed.
    pub fn pieces(&self) -> usize {
        self.state().pieces
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
