//! A turn, read as a stream of events.

use std::ops::ControlFlow;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use futures_core::Stream;
use prompt_call::Request;
use prompt_reply::Parser;

use crate::{Answer, Error, ErrorKind, Progress, Response, Sink};

/// One step of a turn.
#[derive(Clone, Debug, PartialEq)]
pub enum Event<T, C> {
    /// Something has happened, and the turn goes on.
    Progress(Progress),
    /// The turn has ended, and the conversation has its messages. This is the last event.
    Done(Box<Response<Answer<T, C>>>),
}

/// A turn as an async [`Stream`]. It ends after `Done` or an error.
///
/// The turn goes on only while you read it, so a slow reader slows the reading of the response.
#[must_use]
pub struct Events<T, P, C, F> {
    /// `None` once it has ended.
    turn: Option<Pin<Box<F>>>,
    sink: Arc<Sink>,
    /// It makes a new parser after each restart.
    request: Request<T, P, C>,
    parser: Parser<T, P>,
}

/// Only the future is ever pinned, and that is in a box.
impl<T, P, C, F> Unpin for Events<T, P, C, F> {}

impl<T, P, C, F: Future<Output = Result<Response<Answer<T, C>>, Error>>> Events<T, P, C, F> {
    pub(crate) fn new(request: Request<T, P, C>, sink: Arc<Sink>, turn: F) -> Self {
        Self { turn: Some(Box::pin(turn)), sink, parser: request.parser(), request }
    }

    /// The next event, or `None` after the last.
    pub async fn next(&mut self) -> Option<Result<Event<T, C>, Error>> {
        std::future::poll_fn(|context| Pin::new(&mut *self).poll_next(context)).await
    }

    /// The reply so far: the partial value of a typed reply, or else its text without any reasoning at its start.
    pub fn partial(&self) -> &P {
        self.parser.partial()
    }

    /// Reads the rest of the turn, and gives its response. `show` gets each event before that, with the reply so far.
    pub async fn watch(
        mut self,
        mut show: impl FnMut(Progress, &P),
    ) -> Result<Response<Answer<T, C>>, Error> {
        while let Some(event) = self.next().await {
            match event? {
                Event::Progress(progress) => show(progress, self.partial()),
                Event::Done(response) => return Ok(*response),
            }
        }
        Err(Error::new(ErrorKind::BadRequest, "this turn's last event has been read already"))
    }
}

impl<T, P, C, F: Future<Output = Result<Response<Answer<T, C>>, Error>>> Stream for Events<T, P, C, F> {
    type Item = Result<Event<T, C>, Error>;

    fn poll_next(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.get_mut();
        let Some(turn) = &mut this.turn else { return Poll::Ready(None) };
        Poll::Ready(Some(match ready!(this.sink.poll_next(turn.as_mut(), context)) {
            ControlFlow::Continue(progress) => {
                follow(&mut this.parser, &this.request, &progress);
                Ok(Event::Progress(progress))
            }
            ControlFlow::Break(outcome) => {
                this.turn = None;
                outcome.map(|response| Event::Done(Box::new(response)))
            }
        }))
    }
}

/// Keeps `parser` at the reply so far.
pub(crate) fn follow<T, P, C>(parser: &mut Parser<T, P>, request: &Request<T, P, C>, progress: &Progress) {
    match progress {
        Progress::Text(text) => parser.push(text),
        Progress::Restart { .. } => *parser = request.parser(),
        _ => {}
    }
}

impl<T, P, C, F> std::fmt::Debug for Events<T, P, C, F> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Events").field("has_ended", &self.turn.is_none()).finish_non_exhaustive()
    }
}
