//! The ways to make a call.

use std::ops::ControlFlow;
use std::pin::pin;
use std::sync::Arc;

use prompt_call::{Conversation, Request};
use prompt_reply::Calls;

use crate::{Answer, Caller, Error, ErrorKind, Events, Progress, Response, Sink};

type Answered<T, C> = Result<Response<Answer<T, C>>, Error>;

impl Caller {
    /// Sends `request`, and gives its reply. If the model calls a tool instead, that is an error.
    pub async fn reply<T, P, C: Calls>(&self, mut request: Request<T, P, C>) -> Result<Response<T>, Error> {
        let response = self.ask(&mut request).await?;
        let usage = response.usage;
        response.try_map(|answer| match answer {
            Answer::Reply(value) => Ok(value),
            Answer::Calls(_) => Err(Error::new(
                ErrorKind::BadReply,
                "the model called a tool; use `ask` for a request that offers tools",
            )
            .with_usage(usage)),
        })
    }

    /// Sends `request`, and adds to it what the model said, with any feedback that it was given.
    ///
    /// What is left out to fit `max_input_tokens` stays in `request`, and the response lists it.
    /// After an error, or if the future is dropped, `request` is as it was.
    pub async fn ask<T, P, C: Calls>(
        &self,
        request: &mut Request<T, P, C>,
    ) -> Result<Response<Answer<T, C>>, Error> {
        let sink = Sink::default();
        let ended = watched(self.call(request.clone(), &sink, false), &sink, drop).await?;
        ended.messages.into_iter().for_each(|message| request.push(message));
        Ok(ended.response)
    }

    /// The same, with `show` called on the partial value as it grows. It starts empty again if the model is asked again.
    pub async fn stream<T, P, C: Calls>(
        &self,
        request: &mut Request<T, P, C>,
        mut show: impl FnMut(&P),
    ) -> Result<Response<Answer<T, C>>, Error> {
        let (sink, mut parser) = (Sink::default(), request.parser());
        let follow = |progress| {
            crate::events::follow(&mut parser, request, &progress);
            if matches!(progress, Progress::Text(_)) {
                show(parser.partial());
            }
        };
        let ended = watched(self.call(request.clone(), &sink, true), &sink, follow).await?;
        ended.messages.into_iter().for_each(|message| request.push(message));
        Ok(ended.response)
    }

    /// Takes the model's next turn in `conversation`, and adds to it all that was said.
    ///
    /// The conversation goes at the prompt's `{% history %}`. If it no longer fits and the prompt names a `summary`, its
    /// oldest messages are summarised first. After an error, or if the future is dropped, it is as it was.
    ///
    /// ```
    /// # mod prompts { prompt_runtime::prompts!("../../prompt-runtime/prompts"); }
    /// use prompt_runtime::client::{Caller, Conversation};
    ///
    /// # async fn run(caller: Caller) -> Result<(), Box<dyn std::error::Error>> {
    /// let mut chat = Conversation::default();
    /// chat.say("I have mended the leak.");
    /// let response = caller.turn(prompts::Review { diff: "+fn main() {}" }.request(), &mut chat).await?;
    /// # Ok(()) }
    /// ```
    pub async fn turn<T, P, C: Calls>(
        &self,
        request: Request<T, P, C>,
        conversation: &mut Conversation,
    ) -> Result<Response<Answer<T, C>>, Error> {
        let sink = Sink::default();
        let ended = watched(self.call(request.conversation(conversation), &sink, false), &sink, drop).await?;
        conversation.extend(ended.messages);
        Ok(ended.response)
    }

    /// The same turn, streamed, as an async stream of events.
    pub fn stream_turn<'c, T, P, C: Calls>(
        &'c self,
        request: Request<T, P, C>,
        conversation: &'c mut Conversation,
    ) -> Events<T, P, C, impl Future<Output = Answered<T, C>> + use<'c, T, P, C>> {
        let sink = Arc::new(Sink::default());
        let (given, whole) = (sink.clone(), request.clone().conversation(conversation));
        Events::new(request, sink, async move {
            let ended = self.call(whole, &given, true).await?;
            conversation.extend(ended.messages);
            Ok(ended.response)
        })
    }
}

/// Runs `call`, and gives `show` all that it puts in `sink`.
async fn watched<F: Future>(call: F, sink: &Sink, mut show: impl FnMut(Progress)) -> F::Output {
    let mut call = pin!(call);
    loop {
        match sink.next(&mut call).await {
            ControlFlow::Continue(progress) => show(progress),
            ControlFlow::Break(outcome) => return outcome,
        }
    }
}
